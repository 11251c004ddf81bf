/* Small steps with the caller's own programs, which fail the test when they go wrong. */
#ifndef TESTS_KERNELS_H
#define TESTS_KERNELS_H

#include "support.h"

#define PROGRAM_OPTIONS(...) CLARET_OPTIONS(claret_program_options, __VA_ARGS__)
#define KERNEL_OPTIONS(...) CLARET_OPTIONS(claret_kernel_options, __VA_ARGS__)
#define LAUNCH_OPTIONS(...) CLARET_OPTIONS(claret_launch_options, __VA_ARGS__)
#define NEXT CLARET_NEXT
#define ARG CLARET_ARG
#define ARGS CLARET_ARGS

#define assert_holds(text, words)                                                                  \
    (strstr(text, words) ? (void)0 : FAIL("no \"%s\" in:\n%s", words, text))
#define assert_ints(array, ...)                                                                    \
    check_ints(array, (const int32_t[]){__VA_ARGS__}, CLR_COUNT(((int32_t[]){__VA_ARGS__})),       \
               __FILE__, __LINE__)

void check_ints(const claret_array *array, const int32_t *wanted, size_t count, const char *file,
                int line);

/* These use the shared queue. */
claret_program *new_program(const char *text, const claret_program_options *options);
claret_kernel *new_kernel(claret_program *program, const char *name);
claret_kernel *kernel_from(const char *text, const char *name);
claret_array *new_array(claret_dtype dtype, int64_t count, const void *elements);
/* Runs the program's `kernel void answer(global int *out)`, and releases the program. */
int32_t answer_of(claret_program *program);

#endif
