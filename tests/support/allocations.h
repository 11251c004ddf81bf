/* For clr_alloc_should_fail: the allocation that brings the count to zero fails. */
#ifndef TESTS_ALLOCATIONS_H
#define TESTS_ALLOCATIONS_H

#include <stdatomic.h>
#include <stdbool.h>

static atomic_long allocations_left;

static inline bool count_down(void)
{
    return --allocations_left == 0;
}

#endif
