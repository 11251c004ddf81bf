/* Brings stacks of matrices to the host in LAPACK's order, and gives them back to the device. */
#include "linalg/lapack.h"

#include "base/alloc.h"
#include "patterns/tuning/tuning.h"

#include <claret/ops.h>
#include <claret/spectra.h>
#include <limits.h>

static _Thread_local uint64_t copy_count;

uint64_t claret_lapack_copy_count(void)
{
    return copy_count;
}

/* `axes` is 2 for matrices and 1 for vectors. */
static claret_status allocate(clr_host_stack *stack, claret_queue *queue, claret_dtype dtype,
                              claret_shape shape, size_t axes)
{
    size_t outer = shape.ndim - axes;
    int64_t rows = shape.dims[outer], columns = axes == 2 ? shape.dims[outer + 1] : 1;
    if (rows > INT_MAX || columns > INT_MAX || rows * columns > INT_MAX)
        return clr_fail(CLARET_ERROR_LIMIT,
                        "a matrix of shape %s is too large for LAPACK, whose integers have 32 bits",
                        clr_shape_format(CLARET_SHAPE(rows, columns)).text);
    int order[CLARET_MAX_DIMS];
    for (size_t axis = 0; axis < shape.ndim; axis++)
        order[axis] = (int)(axis < outer ? axis : shape.ndim - 1 - (axis - outer));
    CLR_TRY(clr_array_allocate(&stack->array, queue, dtype, shape, order));
    stack->count = clr_shape_count((claret_shape){outer, shape.dims});
    stack->matrix_bytes = rows * columns * stack->array->layout.item;
    stack->rows = (int)rows;
    stack->columns = (int)columns;
    stack->leading = CLR_MAX(stack->rows, 1);
    return CLARET_OK;
}

static claret_status map(clr_host_stack *stack, claret_access access)
{
    CLR_TRY(claret_array_map(&stack->mapping, stack->array, access, NULL));
    stack->data = claret_mapping_describe(stack->mapping)->data;
    return CLARET_OK;
}

claret_status clr_host_stack_of_matrices(clr_host_stack *stack, claret_queue *queue,
                                         claret_dtype dtype, claret_shape shape)
{
    CLR_TRY(allocate(stack, queue, dtype, shape, 2));
    return map(stack, CLARET_ACCESS_OVERWRITE);
}

claret_status clr_host_stack_of_vectors(clr_host_stack *stack, claret_queue *queue,
                                        claret_dtype dtype, claret_shape shape)
{
    CLR_TRY(allocate(stack, queue, dtype, shape, 1));
    return map(stack, CLARET_ACCESS_OVERWRITE);
}

claret_status clr_host_stack_copy(clr_host_stack *stack, claret_queue *queue, claret_dtype dtype,
                                  claret_shape shape, const claret_array *matrices)
{
    CLR_TRY(allocate(stack, queue, dtype, shape, 2));
    CLR_TRY(claret_assign(stack->array, claret_value_array(matrices)));
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, queue, CLR_PATTERN_MATRICES));
    copy_count += tuning.gpu_shape && stack->count && stack->matrix_bytes;
    return map(stack, CLARET_ACCESS_READ_WRITE);
}

claret_status clr_host_stack_finish(claret_array **out, clr_host_stack *stack, claret_status status)
{
    if (!status && stack->mapping) status = claret_mapping_unmap(stack->mapping, NULL);
    claret_mapping_release(stack->mapping);
    if (out && !status)
        *out = stack->array;
    else
        claret_array_release(stack->array);
    *stack = (clr_host_stack){0};
    return status;
}

claret_status clr_lapack_check(int info, const char *routine)
{
    enum { NO_MEMORY_FOR_WORK = -1010, NO_MEMORY_TO_TRANSPOSE = -1011 };
    if (info >= 0) return CLARET_OK;
    if (info == NO_MEMORY_FOR_WORK || info == NO_MEMORY_TO_TRANSPOSE)
        return clr_fail(CLARET_ERROR_MEMORY, "there is no host memory for LAPACK's %s", routine);
    return clr_fail(CLARET_ERROR_LINALG, "LAPACK's %s refused its argument %d", routine, -info);
}
