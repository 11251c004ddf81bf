/* Builds and launches a kernel that is whole .cl files under a list of constants, with no skeleton
 * and no snippet. The layers of linear algebra, images and sparse matrices have such kernels. */
#ifndef CLR_PATTERNS_PLAIN_KERNEL_H
#define CLR_PATTERNS_PLAIN_KERNEL_H

#include "patterns/skeleton.h"
#include "program/kernel.h"

enum { CLR_PLAIN_MOST_CONSTANTS = 20, CLR_PLAIN_MOST_SOURCES = 8 };

typedef struct clr_plain_kernel {
    const char *entry;
    /* Profiles show "name (dtype)", or "name (dtype, up to capacity)". A NULL name is the entry. */
    const char *name;
    claret_dtype dtype;
    int capacity;

    /* The text is GROUP, the constants, the prelude, what `write` adds, and then the sources. */
    int group, lanes; /* 0 lanes are 1 */
    /* One without a name is not defined, and only tells kernels apart. */
    clr_constant constants[CLR_PLAIN_MOST_CONSTANTS];
    /* Optional. What it writes must follow from the entry and the constants. */
    void (*write)(clr_text *source, const void *details);
    const void *details;
    const char
        *sources[CLR_PLAIN_MOST_SOURCES]; /* static strings; those that are NULL are left out */
} clr_plain_kernel;

CLARET_MUST_USE claret_status clr_plain_launch(claret_queue *queue, const clr_tuning *tuning,
                                               const clr_plain_kernel *kernel, int64_t groups,
                                               const clr_argument *arguments, size_t count);

#endif
