/* What the methods of ufuncs share: their typing, and the device code of one step. */
#ifndef CLR_OPS_UFUNC_COMBINING_H
#define CLR_OPS_UFUNC_COMBINING_H

#include "ops/work.h"
#include "patterns/skeleton.h"

#include <claret/ufunc.h>

/* A kernel that applies one operation over and over. Its text can call
 *     Value combined(Value so_far, Operand next)
 * where both types are as they are stored. */
typedef struct clr_combining {
    claret_op op;
    claret_dtype value, operand, result; /* the operation takes two operands to a result */
    const char *source;
    const char *form; /* a macro that chooses a part of the source, and its name in profiles */
    int variant;      /* the macro's value */
} clr_combining;

/* The code points to `combining`. */
clr_code clr_combining_code(const clr_combining *combining);
/* Fails if the device lacks one of the dtypes. */
CLARET_MUST_USE claret_status clr_combining_check(const clr_work *work,
                                                  const clr_combining *combining);

/* Gives the operand in the dtype in which `method` combines its elements. `wanted` may be 0. */
CLARET_MUST_USE claret_status clr_type_combining(claret_expr **out, clr_work *work, claret_op op,
                                                 claret_value operand, claret_dtype wanted,
                                                 const char *method);

/* The tree that reduces such an operand, for an operation that may be reordered. */
CLARET_MUST_USE claret_status clr_reorderable_total(claret_expr **out, claret_op op,
                                                    claret_expr *operand,
                                                    const claret_reduce_options *options);

/* The value as a dense array of three axes: those before `axis`, that one, and those after. */
CLARET_MUST_USE claret_status clr_work_lines(claret_array **out, clr_work *work, claret_value value,
                                             claret_shape shape, int axis);

#endif
