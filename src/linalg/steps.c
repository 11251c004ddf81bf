/* Array calls whose results a clr_work holds, and whose first failure it keeps. */
#include "linalg/steps.h"

#include "linalg/operands.h"

#include <claret/linalg.h>
#include <claret/ops.h>
#include <string.h>

claret_status clr_steps_start(clr_work *work, claret_queue *queue, claret_arrays operands,
                              const char *call)
{
    if (!operands.count || !operands.items)
        return clr_fail(CLARET_ERROR_VALUE, "%s needs an operand", call);
    for (size_t i = 0; i < operands.count; i++) {
        const claret_array *operand = operands.items[i];
        if (!operand) return clr_fail(CLARET_ERROR_VALUE, "%s: an operand is NULL", call);
        if (!queue) queue = operand->queue;
        CLR_TRY(clr_check_operand(operand, queue, call));
    }
    return clr_work_start(work, queue, (claret_values){0});
}

claret_status clr_steps_finish(claret_array **out, clr_work *work, const claret_array *result)
{
    *out = (claret_array *)result;
    return clr_work_give(work, out, work->status);
}

void clr_steps_drop(clr_work *work, const claret_array *array)
{
    for (size_t i = work->count; i-- > 0;) {
        claret_value *held = &work->held[i];
        if (held->kind != CLARET_VALUE_ARRAY || held->as.array != array) continue;
        memmove(held, held + 1, (--work->count - i) * sizeof *held);
        claret_array_release((claret_array *)array);
        return;
    }
}

bool clr_steps_note(clr_work *work, claret_status status)
{
    if (!work->status) work->status = status;
    return !work->status;
}

claret_array *clr_steps_hold(clr_work *work, claret_status status)
{
    return clr_steps_note(work, clr_work_hold(work, &work->made, status)) ? work->made : NULL;
}

claret_array *clr_steps_apply(clr_work *work, claret_op op, claret_values operands)
{
    return CLR_STEP(work, claret_apply, work->queue, op, operands);
}

claret_array *clr_steps_reduce(clr_work *work, claret_reduction reduction,
                               const claret_array *array, claret_axes axes, bool keepdims)
{
    return CLR_STEP(work, claret_reduce, work->queue, reduction, claret_value_array(array),
                    CLARET_OPTIONS(claret_reduce_options, .axes = axes, .keepdims = keepdims));
}

claret_array *clr_steps_matmul(clr_work *work, const claret_array *a, const claret_array *b)
{
    return CLR_STEP(work, claret_matmul, work->queue, a, b);
}

static claret_array *on_queue(clr_work *work, const claret_array *array)
{
    claret_array *own;
    return CLR_STEP_DO(work, clr_work_array(&own, work, claret_value_array(array))) ? own : NULL;
}

claret_array *clr_steps_cast(clr_work *work, const claret_array *array, claret_dtype dtype)
{
    claret_array *own = on_queue(work, array);
    if (!own || own->dtype == dtype) return own;
    claret_array *cast = CLR_STEP(work, claret_cast, own, dtype);
    clr_steps_drop(work, own);
    return cast;
}

claret_array *clr_steps_copy(clr_work *work, const claret_array *array, claret_dtype dtype)
{
    claret_array *copy =
        CLR_STEP(work, clr_array_defer, work->queue, dtype, claret_array_shape(array), NULL);
    clr_steps_assign(work, copy, claret_value_array(array));
    return work->status ? NULL : copy;
}

claret_array *clr_steps_reshape(clr_work *work, const claret_array *array, claret_shape shape)
{
    claret_array *own = on_queue(work, array);
    claret_array *reshaped = CLR_STEP(work, claret_reshape, own, shape);
    clr_steps_drop(work, own);
    return reshaped;
}

void clr_steps_assign(clr_work *work, claret_array *target, claret_value value)
{
    if (work->status) return;
    work->status = target->queue == work->queue
                       ? claret_assign(target, value)
                       : claret_expr_store(work->queue, &(claret_store){target, value}, 1);
}

claret_array *clr_steps_view(clr_work *work, const claret_array *array, const clr_layout *layout)
{
    claret_array *own = on_queue(work, array);
    claret_array *view = CLR_STEP(work, clr_array_view, own, own->dtype, layout);
    clr_steps_drop(work, own);
    return view;
}

claret_array *clr_steps_index(clr_work *work, const claret_array *array, claret_indices indices)
{
    clr_layout layout;
    if (!CLR_STEP_DO(work, clr_layout_index(&layout, &array->layout, indices))) return NULL;
    return clr_steps_view(work, array, &layout);
}

claret_array *clr_steps_block(clr_work *work, const claret_array *array, int64_t top,
                              int64_t bottom, int64_t left, int64_t right)
{
    return clr_steps_index(work, array,
                           CLARET_INDICES(claret_ellipsis(), claret_slice(top, bottom, 1),
                                          claret_slice(left, right, 1)));
}

claret_array *clr_steps_transpose(clr_work *work, const claret_array *array)
{
    claret_array *own = on_queue(work, array);
    claret_array *swapped = CLR_STEP(work, claret_swapaxes, own, -2, -1);
    clr_steps_drop(work, own);
    return swapped;
}

claret_array *clr_steps_adjoint(clr_work *work, const claret_array *array)
{
    claret_array *swapped = clr_steps_transpose(work, array);
    if (!swapped || !clr_is_complex(swapped->dtype)) return swapped;
    claret_array *adjoint = CLR_STEP1(work, CONJ, swapped);
    clr_steps_drop(work, swapped);
    return adjoint;
}
