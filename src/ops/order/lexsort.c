/* lexsort: a stable sort by each key in turn, which carries the order found so far. */
#include "ops/permute.h"
#include "ops/work.h"

#include <claret/ops.h>
#include <claret/sort.h>

/* `before` is NULL for the first key. */
static claret_status sort_by_one(claret_array **out, clr_work *work, claret_value key,
                                 claret_array *before, claret_axes axes)
{
    const claret_sort_options *options = CLARET_OPTIONS(claret_sort_options, .axis = axes);
    claret_array *keys;
    CLR_TRY(clr_work_array(&keys, work, key));
    if (before && !clr_shape_equal(claret_array_shape(keys), claret_array_shape(before)))
        return clr_fail(CLARET_ERROR_VALUE, "all keys need one shape, not %s and %s",
                        clr_shape_format(claret_array_shape(before)).text,
                        clr_shape_format(claret_array_shape(keys)).text);
    if (!keys->layout.ndim)
        return clr_work_hold(work, out,
                             claret_zeros(out, work->queue, CLARET_I64, CLARET_SHAPE_0D, NULL));
    if (!before)
        return clr_work_hold(work, out,
                             claret_argsort(out, work->queue, CLARET_VALUE(keys), options));
    int axis;
    CLR_TRY(clr_one_axis(&axis, axes, -1, claret_array_ndim(keys)));
    /* The order is known to be in range, and this gather does not wait to check that. */
    claret_array *places;
    CLR_HOLD(work, claret_swapaxes, &keys, keys, axis, -1);
    CLR_HOLD(work, claret_swapaxes, &places, before, axis, -1);
    CLR_HOLD(work, clr_permute, &keys, work->queue, keys, places);
    CLR_HOLD(work, claret_swapaxes, &keys, keys, axis, -1);
    return clr_work_hold(work, out,
                         claret_sort_by_key(NULL, out, work->queue, CLARET_VALUE(keys),
                                            CLARET_ARRAYS(before), options));
}

claret_status claret_lexsort(claret_array **out, claret_queue *queue, claret_values keys,
                             claret_axes axis)
{
    CLR_OUTPUT(out);
    if (!keys.count) return clr_fail(CLARET_ERROR_TYPE, "lexsort needs at least one key");
    CLR_REQUIRE(keys.items);
    claret_status status = CLARET_OK;
    /* A work for each key, so that memory does not grow with their number. */
    for (size_t i = 0; i < keys.count && !status; i++) {
        clr_work work;
        CLR_TRY(clr_work_start(&work, queue, keys));
        queue = work.queue;
        claret_array *before = *out;
        status = clr_work_give(&work, out, sort_by_one(out, &work, keys.items[i], before, axis));
        claret_array_release(before);
    }
    return status;
}
