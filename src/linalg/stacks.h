/* Stacks of matrices, as every decomposition takes them: checks, dtypes, and failures. */
#ifndef CLR_LINALG_STACKS_H
#define CLR_LINALG_STACKS_H

#include "ops/work.h"
#include "patterns/tuning/tuning.h"

/* The axes of a flat stack, which has exactly three. */
enum { CLR_STACK_MATRICES, CLR_STACK_ROWS, CLR_STACK_COLUMNS, CLR_STACK_AXES };

typedef struct clr_stack {
    const char *call; /* as messages name it */
    size_t ndim;      /* of the axes before the matrices' own */
    int64_t dims[CLARET_MAX_DIMS];
    int64_t count, rows, columns;
    claret_dtype result;  /* NumPy's: float32, float64 or complex */
    claret_dtype working; /* that in double precision, if the device has it */
} clr_stack;

/* Checks and describes `a`, and starts `work` on `queue`, or on a's if that is NULL. After a
 * failure there is nothing to end. */
CLARET_MUST_USE claret_status clr_stack_start(clr_stack *stack, clr_work *work, const char *call,
                                              claret_queue *queue, const claret_array *a,
                                              bool must_be_square);
/* Checks a further operand, and widens the dtypes and the leading axes to take it in. It has at
 * least `own_axes`, which are not part of the stack. */
CLARET_MUST_USE claret_status clr_stack_join(clr_stack *stack, const clr_work *work,
                                             const claret_array *b, int own_axes);

/* A new array in C order, with the stack's leading axes and then `own`. The work holds it. */
CLARET_MUST_USE claret_status clr_stack_empty(claret_array **out, clr_work *work,
                                              const clr_stack *stack, claret_dtype dtype,
                                              claret_shape own);
/* An array with 0, 1 or 2 axes of its own as a flat stack of numbers, columns or matrices. It is
 * broadcast, and integers become the working dtype. The work holds it. An array from
 * clr_stack_empty always gives a view. */
CLARET_MUST_USE claret_status clr_stack_flatten(claret_array **out, clr_work *work,
                                                const clr_stack *stack, const claret_array *array,
                                                int own_axes);
/* Does both: it makes a result, and a flat view of it. */
CLARET_MUST_USE claret_status clr_stack_result(claret_array **out, claret_array **flat,
                                               clr_work *work, const clr_stack *stack,
                                               claret_dtype dtype, claret_shape own);
/* A view of a flat stack with each matrix transposed. The work holds it. */
CLARET_MUST_USE claret_status clr_stack_transpose(claret_array **out, clr_work *work,
                                                  const claret_array *flat);

/* Whether a CPU had better leave it to LAPACK. `is_small` says that a kernel for small matrices
 * takes it. */
bool clr_stack_suits_lapack(const clr_stack *stack, const clr_tuning *tuning, bool is_small);

/* A CLARET_ERROR_LINALG that names the matrix at this flat index. `problem` is as "is singular". */
CLARET_MUST_USE claret_status clr_stack_fail(const clr_stack *stack, int64_t index,
                                             const char *problem);
/* A flag in which kernels note the first matrix that failed; see note_failure in scalars.cl. The
 * work holds it. */
CLARET_MUST_USE claret_status clr_failure_flag_create(claret_array **out, clr_work *work);
/* Waits for the flag, and fails as clr_stack_fail if it is set. */
CLARET_MUST_USE claret_status clr_failure_flag_check(const claret_array *flag,
                                                     const clr_stack *stack, const char *problem);

#endif
