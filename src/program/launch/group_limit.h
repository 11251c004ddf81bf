/* A kernel may take fewer work-items in a group than its device does, and that is known only once
 * it is built. Its launch is then refused before it does anything, and the work is planned again
 * within that limit. Nothing is remembered, so one heavy kernel does not slow the others. */
#ifndef CLR_PROGRAM_LAUNCH_GROUP_LIMIT_H
#define CLR_PROGRAM_LAUNCH_GROUP_LIMIT_H

#include "program/kernel.h"

/* The most work-items that a plan may put in a group. */
size_t clr_most_in_group(const claret_device *device);
/* Whether this thread is planning again after a refusal. */
bool clr_is_replanning(void);

CLARET_MUST_USE claret_status clr_check_group(const clr_kernel *kernel, const clr_grid *grid);

/* Returns the outcome of `attempt`, an expression that plans and launches. It is evaluated again
 * after each refusal, so it must not change its inputs before it has launched each of its kernels
 * once. */
#define CLR_RETURN_FITTED(attempt)                                                                 \
    do {                                                                                           \
        size_t clr_outer_limit = clr_fitting_begin();                                              \
        for (;;) {                                                                                 \
            claret_status clr_outcome = (attempt);                                                 \
            if (clr_fitting_ends(clr_outcome, clr_outer_limit)) return clr_outcome;                \
        }                                                                                          \
    } while (0)

size_t clr_fitting_begin(void);
bool clr_fitting_ends(claret_status outcome, size_t outer_limit);

#endif
