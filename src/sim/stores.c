/* Checks values against the arrays that they are assigned to, and stores several at once. */
#include "sim/stores.h"

#include "base/alloc.h"
#include "memory/transfer/commands.h"
#include "patterns/map.h"
#include "runtime/deferral.h"
#include "runtime/mapped.h"
#include "sim/table/table.h"

static bool keeps_its_kind(claret_dtype from, claret_dtype to)
{
    if (!clr_is_number(from) || !clr_is_number(to)) return from == to;
    return clr_is_complex(from) ? clr_is_complex(to) : !clr_is_float(from) || clr_is_inexact(to);
}

claret_status clr_check_store(const char *name, const claret_array *target, claret_dtype dtype,
                              claret_shape shape)
{
    if (!keeps_its_kind(dtype, target->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s holds %s, and cannot take %s without a cast", name,
                        claret_dtype_name(target->dtype), claret_dtype_name(dtype));
    claret_status status = clr_array_check_target(target, shape);
    if (!status)
        status = clr_check_unmapped_early((clr_access){&target->buffer->resource, true},
                                          "store a value");
    if (status) clr_error_prefix("%s: ", name);
    return status;
}

static bool is_ready(const claret_store *store, const claret_store *all, size_t count)
{
    const claret_array *array = store->value.as.array;
    if (store->value.kind != CLARET_VALUE_ARRAY || array->dtype != store->target->dtype ||
        !clr_shape_equal(claret_array_shape(array), claret_array_shape(store->target)) ||
        !clr_layout_is_dense(&array->layout, NULL))
        return false;
    for (size_t i = 0; i < count; i++)
        if (claret_array_may_overlap(array, all[i].target)) return false;
    return true;
}

static claret_status prepare(clr_work *work, claret_store *store, const claret_store *all,
                             size_t count)
{
    if (is_ready(store, all, count)) {
        const claret_array *array = store->value.as.array;
        CLR_TRY(clr_array_check_queue(array, work->queue));
        return clr_check_unmapped_early((clr_access){&array->buffer->resource, false},
                                        "read a value");
    }
    claret_array *ready;
    CLR_TRY(clr_work_empty(&ready, work, store->target->dtype, claret_array_shape(store->target)));
    CLR_TRY(clr_work_assign(work, ready, store->value));
    store->value = claret_value_array(ready);
    return CLARET_OK;
}

/* The driver's copy has nothing to build or allocate. */
static claret_status copy(claret_queue *queue, const claret_array *target,
                          const claret_array *source)
{
    if (!claret_array_size(target)) return CLARET_OK;
    if (!clr_layout_is_dense(&target->layout, NULL)) return clr_copy(queue, target, source);
    return clr_buffer_copy(target->buffer, queue, claret_array_offset(target), source->buffer,
                           claret_array_offset(source), claret_array_bytes(target));
}

claret_status clr_store_together(clr_work *work, claret_store *stores, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CLR_TRY(prepare(work, &stores[i], stores, count));
    for (size_t i = 0; i < count; i++)
        CLR_TRY(clr_settle(&stores[i].value.as.array->buffer->resource, work->queue, false));
    for (size_t i = 0; i < count; i++)
        CLR_TRY(copy(work->queue, stores[i].target, stores[i].value.as.array));
    return CLARET_OK;
}

claret_array *clr_output_target(claret_args scope, const char *name)
{
    const claret_value *value = clr_find_arg(scope, name);
    return value && value->kind == CLARET_VALUE_ARRAY ? (claret_array *)value->as.array : NULL;
}

claret_status clr_check_outputs(const claret_bundle *outputs, claret_args scope)
{
    if (claret_bundle_find(outputs, ""))
        return clr_fail(CLARET_ERROR_SYNTAX, "the last value is not used; assign it to a name");
    for (size_t i = 0; i < claret_bundle_count(outputs); i++) {
        const char *name = claret_bundle_name(outputs, i);
        const claret_array *value = claret_bundle_array(outputs, i);
        const claret_array *target = clr_output_target(scope, name);
        if (target) CLR_TRY(clr_check_store(name, target, value->dtype, claret_array_shape(value)));
    }
    return CLARET_OK;
}

claret_status clr_store_outputs(claret_queue *queue, const claret_bundle *outputs,
                                claret_args scope)
{
    claret_store *stores = NULL;
    size_t count = 0, capacity = 0;
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < claret_bundle_count(outputs) && !status; i++) {
        const claret_array *value = claret_bundle_array(outputs, i);
        claret_array *target = clr_output_target(scope, claret_bundle_name(outputs, i));
        if (!target || target == value) continue; /* that one was written in place */
        status = clr_reserve(&stores, &capacity, count + 1, sizeof *stores);
        if (!status) stores[count++] = (claret_store){target, claret_value_array(value)};
    }
    clr_work work = {.queue = queue};
    if (!status) status = clr_store_together(&work, stores, count);
    free(stores);
    return clr_work_end(&work, status);
}
