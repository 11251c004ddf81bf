/* New arrays with contents, and fills. */
#include "base/alloc.h"
#include "graph/graph.h"
#include "graph/trees/trees.h"
#include "patterns/map.h"
#include "runtime/deferral.h"

#include <claret/ops.h>
#include <claret/transfer.h>

/* A kernel receives a float16 as a float, which would not keep every NaN's bits. */
static claret_status record_fill(const claret_array *target, const void *element, size_t bytes)
{
    claret_dtype dtype = target->dtype;
    uint64_t words[2] = {0};
    memcpy(words, element, bytes);
    if (dtype == CLARET_F16 && words[0]) dtype = CLARET_U16;
    if (dtype == CLARET_BOOL && words[0] > 1) dtype = CLARET_U8;
    if (dtype == CLARET_C64) words[1] = words[0] >> 32;
    clr_statement fill;
    clr_statement_start(&fill, CLR_NODE_CAST, 0, 1);
    fill.target = clr_array_input(target);
    fill.target.dtype = dtype;
    fill.inputs[0] = (clr_input){CLR_INPUT_NUMBER, dtype, .bits = {words[0], words[1]}};
    return clr_graph_record_call(target->queue, &fill);
}

claret_status claret_fill(claret_array *target, const void *element, size_t bytes)
{
    CLR_REQUIRE(target);
    CLR_REQUIRE(element);
    CLR_TRY(clr_array_check_target(target, CLARET_SHAPE_0D));
    if (bytes != claret_dtype_size(target->dtype))
        return clr_fail(CLARET_ERROR_VALUE, "an element of %s has %zu bytes, not %zu",
                        claret_dtype_name(target->dtype), claret_dtype_size(target->dtype), bytes);
    if (clr_is_recordable(target->queue, target->dtype)) return record_fill(target, element, bytes);
    clr_announce_slow_call();
    if (bytes <= CLR_WIDEST_UNIT && bytes == claret_dtype_alignment(target->dtype))
        return clr_fill_unit(target->queue, target, element);
    claret_array *one;
    CLR_TRY(claret_upload(&one, target->queue, target->dtype, CLARET_SHAPE_0D, element));
    claret_status status = clr_copy(target->queue, target, one);
    claret_array_release(one);
    return status;
}

claret_status claret_zeros(claret_array **out, claret_queue *queue, claret_dtype dtype,
                           claret_shape shape, const claret_array_options *options)
{
    CLR_TRY(claret_empty_deferred(out, queue, dtype, shape, options));
    return clr_array_keep_if_ok(out, clr_is_recordable(queue, dtype) ? record_fill(*out, "", 1)
                                                                     : clr_clear(queue, *out));
}

claret_status claret_full(claret_array **out, claret_queue *queue, claret_dtype dtype,
                          claret_shape shape, claret_value value,
                          const claret_array_options *options)
{
    CLR_TRY(claret_empty_deferred(out, queue, dtype, shape, options));
    return clr_array_keep_if_ok(out, claret_assign(*out, value));
}

claret_status claret_copy(claret_array **out, const claret_array *array,
                          const claret_array_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    if (!options) return clr_record_cast(out, array, array->dtype, NULL);
    CLR_TRY(
        claret_empty_deferred(out, array->queue, array->dtype, claret_array_shape(array), options));
    return clr_array_keep_if_ok(out, clr_record_copy(array->queue, *out, array));
}

claret_status claret_reshape(claret_array **out, const claret_array *array, claret_shape shape)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    clr_layout layout;
    bool needs_copy;
    CLR_TRY(clr_layout_reshape(&layout, &needs_copy, &array->layout, shape));
    if (!needs_copy) return clr_array_view(out, array, array->dtype, &layout);
    claret_array *copy;
    CLR_TRY(claret_copy(&copy, array, NULL));
    claret_status status = clr_array_view(out, copy, array->dtype, &layout);
    claret_array_release(copy);
    return status;
}
