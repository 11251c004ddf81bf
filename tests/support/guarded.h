/* For tests of kernels: a queue whose results and scratch start as rubbish and end in guard bytes,
 * and the lengths worth trying. */
#ifndef TESTS_GUARDED_H
#define TESTS_GUARDED_H

#include "support.h"

/* cmocka's set-up and tear-down for a test; the second fails if a guard byte has changed. */
int open_guarded_queue(void **state);
int close_guarded_queue(void **state);
#define GUARDED_TEST(name)                                                                         \
    cmocka_unit_test_setup_teardown(name, open_guarded_queue, close_guarded_queue)
claret_queue *guarded_queue(void);

bool is_simulated(void);

/* 0, 1, both sides of every tile size, and several tiles; a simulator gets few. Start from 0, and
 * stop at -1. */
int64_t next_length(int64_t length);
#define EACH_LENGTH(n) for (int64_t n = 0; (n) >= 0; (n) = next_length(n))

/* The memory is zeroed, and the result is never NULL. */
void *new_host(int64_t count, size_t size);
claret_array *upload(claret_dtype dtype, claret_shape shape, const void *host);
/* Also releases the array. */
void assert_holds(claret_array *array, const void *expected, int64_t count, const char *what);

#endif
