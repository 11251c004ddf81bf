/* Checks stacks of matrices, flattens their leading axes, and names the matrix that failed. */
#include "linalg/stacks.h"

#include "patterns/blas_library.h"

#include "linalg/operands.h"

#include <claret/ops.h>
#include <claret/transfer.h>

static const uint32_t no_failure = UINT32_MAX;

static claret_status widen_dtypes(clr_stack *stack, const claret_queue *queue,
                                  const claret_array *operand)
{
    CLR_TRY(clr_check_operand(operand, queue, stack->call));
    if (operand->dtype == CLARET_F16)
        return clr_fail(CLARET_ERROR_TYPE, "%s does not take float16; cast to float32 first",
                        stack->call);
    claret_dtype widest = queue->device->capabilities.info.fp64 ? CLARET_F64 : CLARET_F32;
    claret_dtype own = clr_is_inexact(operand->dtype) ? operand->dtype : widest;
    stack->result = stack->result ? clr_promote(stack->result, own) : own;
    stack->working = clr_promote(stack->result, widest);
    return clr_check_precision(queue, stack->result, stack->call);
}

claret_status clr_stack_join(clr_stack *stack, const clr_work *work, const claret_array *b,
                             int own_axes)
{
    CLR_TRY(widen_dtypes(stack, work->queue, b));
    claret_shape leading = {(size_t)(b->layout.ndim - own_axes), b->layout.shape};
    if (clr_shape_broadcast(stack->dims, &stack->ndim, leading)) {
        clr_error_prefix("%s: the axes before the last two do not match: ", stack->call);
        return CLARET_ERROR_VALUE;
    }
    CLR_TRY(clr_shape_check((claret_shape){stack->ndim, stack->dims}, 1));
    stack->count = clr_shape_count((claret_shape){stack->ndim, stack->dims});
    return CLARET_OK;
}

claret_status clr_stack_start(clr_stack *stack, clr_work *work, const char *call,
                              claret_queue *queue, const claret_array *a, bool must_be_square)
{
    if (!a) return clr_fail(CLARET_ERROR_VALUE, "%s: the matrix is NULL", call);
    const clr_layout *layout = &a->layout;
    if (layout->ndim < 2)
        return clr_fail(CLARET_ERROR_LINALG, "%s needs at least two dimensions, not shape %s", call,
                        clr_shape_format(clr_layout_shape(layout)).text);
    *stack = (clr_stack){.call = call,
                         .rows = layout->shape[layout->ndim - 2],
                         .columns = layout->shape[layout->ndim - 1]};
    if (must_be_square && stack->rows != stack->columns)
        return clr_fail(CLARET_ERROR_LINALG, "%s needs square matrices, not shape %s", call,
                        clr_shape_format(clr_layout_shape(layout)).text);
    CLR_TRY(clr_work_start(work, queue, CLARET_VALUES(claret_value_array(a))));
    return clr_stack_join(stack, work, a, 2);
}

/* The leading axes and then `own`, with strides of zero. */
static claret_status extend_shape(clr_layout *out, const clr_stack *stack, claret_shape own)
{
    *out = (clr_layout){.ndim = (int)stack->ndim};
    memcpy(out->shape, stack->dims, sizeof stack->dims);
    for (size_t axis = 0; axis < own.ndim; axis++)
        CLR_TRY(clr_layout_append(out, own.dims[axis], 0));
    return CLARET_OK;
}

claret_status clr_stack_empty(claret_array **out, clr_work *work, const clr_stack *stack,
                              claret_dtype dtype, claret_shape own)
{
    clr_layout whole;
    CLR_TRY(extend_shape(&whole, stack, own));
    return clr_work_empty(out, work, dtype, clr_layout_shape(&whole));
}

claret_status clr_stack_flatten(claret_array **out, clr_work *work, const clr_stack *stack,
                                const claret_array *array, int own_axes)
{
    claret_value value = claret_value_array(array);
    if (!clr_is_inexact(array->dtype)) value = clr_work_cast(work, value, stack->working);
    CLR_TRY(clr_work_array(out, work, value));
    const int64_t *own = array->layout.shape + array->layout.ndim - own_axes;
    clr_layout whole, spread;
    CLR_TRY(extend_shape(&whole, stack, (claret_shape){(size_t)own_axes, own}));
    CLR_TRY(clr_layout_broadcast(&spread, &(*out)->layout, clr_layout_shape(&whole)));
    claret_array *view;
    CLR_HOLD(work, clr_array_view, &view, *out, (*out)->dtype, &spread);
    CLR_HOLD(work, claret_reshape, out, view,
             CLARET_SHAPE(stack->count, own_axes > 0 ? own[0] : 1, own_axes > 1 ? own[1] : 1));
    return CLARET_OK;
}

claret_status clr_stack_result(claret_array **out, claret_array **flat, clr_work *work,
                               const clr_stack *stack, claret_dtype dtype, claret_shape own)
{
    CLR_TRY(clr_stack_empty(out, work, stack, dtype, own));
    return clr_stack_flatten(flat, work, stack, *out, (int)own.ndim);
}

bool clr_stack_suits_lapack(const clr_stack *stack, const clr_tuning *tuning, bool is_small)
{
    /* Fewer matrices would leave lanes and cores idle, and would not repay compiling a kernel. */
    enum { LEAST_CPU_STACK = 16 };
    return !tuning->gpu_shape && (!is_small || stack->count < LEAST_CPU_STACK) && clr_has_lapack();
}

claret_status clr_stack_transpose(claret_array **out, clr_work *work, const claret_array *flat)
{
    clr_layout layout;
    CLR_TRY(clr_layout_transpose(&layout, &flat->layout, CLARET_AXES(0, 2, 1)));
    return clr_work_hold(work, out, clr_array_view(out, flat, flat->dtype, &layout));
}

claret_status clr_stack_fail(const clr_stack *stack, int64_t index, const char *problem)
{
    if (!stack->ndim)
        return clr_fail(CLARET_ERROR_LINALG, "%s: the matrix %s", stack->call, problem);
    int64_t place[CLARET_MAX_DIMS];
    for (size_t axis = stack->ndim; axis--; index /= stack->dims[axis])
        place[axis] = index % stack->dims[axis];
    return clr_fail(CLARET_ERROR_LINALG, "%s: the matrix at %s %s", stack->call,
                    clr_shape_format((claret_shape){stack->ndim, place}).text, problem);
}

claret_status clr_failure_flag_create(claret_array **out, clr_work *work)
{
    CLR_HOLD(work, clr_allocate_alone, out, work->queue, CLARET_U32, 1);
    return claret_buffer_fill((*out)->buffer, work->queue, 0, sizeof no_failure, &no_failure,
                              sizeof no_failure, NULL);
}

claret_status clr_failure_flag_check(const claret_array *flag, const clr_stack *stack,
                                     const char *problem)
{
    uint32_t first;
    CLR_TRY(claret_download(flag, &first, sizeof first));
    return first == no_failure ? CLARET_OK : clr_stack_fail(stack, first, problem);
}
