/* Reads and writes the elements of one matrix on the host, in any of LAPACK's four dtypes. */
#ifndef CLR_LINALG_SPECTRA_ELEMENTS_H
#define CLR_LINALG_SPECTRA_ELEMENTS_H

#include "linalg/lapack.h"

/* Consecutive floats or doubles. A complex element is two of them. */
typedef struct clr_reals {
    void *data;
    int64_t count;
    bool is_double;
} clr_reals;

clr_reals clr_reals_of_matrix(const clr_host_stack *stack, int64_t matrix);
/* Rows `top` up to `bottom` of one column. */
clr_reals clr_reals_of_column(const clr_host_stack *stack, int64_t matrix, int column, int top,
                              int bottom);

static inline double clr_reals_get(clr_reals reals, int64_t index)
{
    return reals.is_double ? ((double *)reals.data)[index] : ((float *)reals.data)[index];
}

static inline void clr_reals_set(clr_reals reals, int64_t index, double value)
{
    if (reals.is_double)
        ((double *)reals.data)[index] = value;
    else
        ((float *)reals.data)[index] = (float)value;
}

void clr_reals_fill(clr_reals reals, double value);
bool clr_reals_are_finite(clr_reals reals);
bool clr_reals_have_nan(clr_reals reals);

void clr_host_stack_set_identity(const clr_host_stack *stack, int64_t matrix);

#endif
