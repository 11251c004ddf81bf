/* Composes array calls without a check after each. The steps extend a clr_work (ops/work.h):
 *
 *     clr_work work;
 *     CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(CLARET_VALUE(a))));
 *     claret_array *gram = clr_steps_matmul(&work, clr_steps_adjoint(&work, a), a);
 *     return clr_steps_finish(out, &work, CLR_STEP2(&work, MULTIPLY, gram, 0.5));
 *
 * Each step records its operation at once, on the work's queue, and lends its result until the work
 * ends. The first failure sticks in `work->status`; that step and all later ones give NULL. So
 * check the status before looking into a result. */
#ifndef CLR_LINALG_STEPS_H
#define CLR_LINALG_STEPS_H

#include "array/array.h"
#include "ops/work.h"

/* Starts the work for a public call, whose operands must be arrays of numbers. A NULL queue is that
 * of the first. There is nothing to end until a step has been made. */
CLARET_MUST_USE claret_status clr_steps_start(clr_work *work, claret_queue *queue,
                                              claret_arrays operands, const char *call);
/* Ends the work. Unless a step has failed, `*out` gets its own reference to `result`. */
CLARET_MUST_USE claret_status clr_steps_finish(claret_array **out, clr_work *work,
                                               const claret_array *result);
/* Releases a result early, so that its memory can serve a later step. Other arrays are ignored. */
void clr_steps_drop(clr_work *work, const claret_array *array);

/* Makes a step of any call whose first parameter is its one output:
 *     CLR_STEP(&work, claret_tril, work.queue, CLARET_VALUE(a), 0)
 * After a failure the arguments are not evaluated. They must not be steps themselves. */
#define CLR_STEP(work, function, ...)                                                              \
    ((work)->status ? NULL : clr_steps_hold(work, function(&(work)->made, __VA_ARGS__)))
/* The same for a call that gives only a status. True while all is well. */
#define CLR_STEP_DO(work, call) clr_may_ignore(!(work)->status && clr_steps_note(work, call))
/* A function's value may be dropped without a warning, and an operator's may not. */
static inline bool clr_may_ignore(bool is_well)
{
    return is_well;
}
claret_array *clr_steps_hold(clr_work *work, claret_status status);
bool clr_steps_note(clr_work *work, claret_status status);

/* Steps that may be nested. Operands of the macros are arrays, numbers or values. */
claret_array *clr_steps_apply(clr_work *work, claret_op op, claret_values operands);
#define CLR_STEP1(work, op, x) clr_steps_apply(work, CLARET_OP_##op, CLARET_VALUES(CLARET_VALUE(x)))
#define CLR_STEP2(work, op, x, y)                                                                  \
    clr_steps_apply(work, CLARET_OP_##op, CLARET_VALUES(CLARET_VALUE(x), CLARET_VALUE(y)))
#define CLR_STEP3(work, op, x, y, z)                                                               \
    clr_steps_apply(work, CLARET_OP_##op,                                                          \
                    CLARET_VALUES(CLARET_VALUE(x), CLARET_VALUE(y), CLARET_VALUE(z)))
claret_array *clr_steps_reduce(clr_work *work, claret_reduction reduction,
                               const claret_array *array, claret_axes axes, bool keepdims);
claret_array *clr_steps_matmul(clr_work *work, const claret_array *a, const claret_array *b);
/* The same memory if it has that dtype, and otherwise a copy. Either is on the work's queue. */
claret_array *clr_steps_cast(clr_work *work, const claret_array *array, claret_dtype dtype);
/* Always a new array, in C order. */
claret_array *clr_steps_copy(clr_work *work, const claret_array *array, claret_dtype dtype);
claret_array *clr_steps_reshape(clr_work *work, const claret_array *array, claret_shape shape);
/* target[...] = value */
void clr_steps_assign(clr_work *work, claret_array *target, claret_value value);

/* Views, on the work's queue. A layout is trusted. */
claret_array *clr_steps_view(clr_work *work, const claret_array *array, const clr_layout *layout);
claret_array *clr_steps_index(clr_work *work, const claret_array *array, claret_indices indices);
/* array[..., top:bottom, left:right] */
claret_array *clr_steps_block(clr_work *work, const claret_array *array, int64_t top,
                              int64_t bottom, int64_t left, int64_t right);
/* Swaps the last two axes. The adjoint is also conjugated, which makes a complex one a copy. */
claret_array *clr_steps_transpose(clr_work *work, const claret_array *array);
claret_array *clr_steps_adjoint(clr_work *work, const claret_array *array);

#endif
