/* Fills and inspects matrices on the host. LAPACK may loop for ever on what is not finite. */
#include "linalg/spectra/elements.h"

#include <math.h>

clr_reals clr_reals_of_column(const clr_host_stack *stack, int64_t matrix, int column, int top,
                              int bottom)
{
    claret_dtype dtype = stack->array->dtype;
    char *start = clr_host_stack_at(stack, matrix);
    if (!start) return (clr_reals){0};
    start += ((int64_t)column * stack->rows + top) * stack->array->layout.item;
    return (clr_reals){start, (int64_t)(bottom - top) * (clr_is_complex(dtype) ? 2 : 1),
                       clr_real_dtype(dtype) == CLARET_F64};
}

clr_reals clr_reals_of_matrix(const clr_host_stack *stack, int64_t matrix)
{
    return clr_reals_of_column(stack, matrix, 0, 0, stack->rows * stack->columns);
}

void clr_reals_fill(clr_reals reals, double value)
{
    for (int64_t i = 0; i < reals.count; i++)
        clr_reals_set(reals, i, value);
}

bool clr_reals_are_finite(clr_reals reals)
{
    for (int64_t i = 0; i < reals.count; i++)
        if (!isfinite(clr_reals_get(reals, i))) return false;
    return true;
}

bool clr_reals_have_nan(clr_reals reals)
{
    for (int64_t i = 0; i < reals.count; i++)
        if (isnan(clr_reals_get(reals, i))) return true;
    return false;
}

void clr_host_stack_set_identity(const clr_host_stack *stack, int64_t matrix)
{
    clr_reals_fill(clr_reals_of_matrix(stack, matrix), 0);
    for (int i = 0; stack->data && i < stack->rows && i < stack->columns; i++)
        clr_reals_set(clr_reals_of_column(stack, matrix, i, i, i + 1), 0, 1);
}
