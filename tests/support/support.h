/* What the test programs share. Each takes an optional pattern of the tests to run. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "base/alloc.h"
#include "program/build.h"

#include <claret/claret.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

#include <cmocka.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Unlike cmocka's own, these are known not to return. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...) CLR_PRINTF(3);
_Noreturn void skip_because(const char *reason);
#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define REQUIRE(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

#define OK(call) ((call) ? FAIL("%s: %s", #call, claret_error_message()) : (void)0)
#define CL_OK(call) assert_int_equal(call, CL_SUCCESS)
/* The call gives `status`, with `words` in its message. */
#define FAILS(status, words, call) check_failure(call, status, words, __FILE__, __LINE__)
void check_failure(claret_status got, claret_status wanted, const char *words, const char *file,
                   int line);

static inline bool names_fork(claret_status status)
{
    return status == CLARET_ERROR_UNSUPPORTED && strstr(claret_error_message(), "fork");
}

/* process.c: running tests, in this process and in new ones. */

int run_tests_of(const struct CMUnitTest *tests, size_t count, int argc, char **argv);
#define RUN_TESTS(tests, argc, argv) run_tests_of(tests, CLR_COUNT(tests), argc, argv)

/* "NAME=value" sets a variable, and "NAME" removes it. */
#define ENV(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Runs one test in a new process, where child_role gives `role`, and fails if that does. */
void run_child(const char *test, const char *role, const char *const *environment);
/* The same in two steps. Children that run together share a log. */
pid_t start_child(const char *test, const char *role, const char *const *environment);
void await_child(pid_t child, const char *role);
/* NULL in the first process. */
const char *child_role(void);
/* Starts a test that needs a process to itself. */
#define IN_NEW_PROCESS(environment)                                                                \
    do {                                                                                           \
        if (child_role()) break;                                                                   \
        run_child(__func__, "alone", environment);                                                 \
        return;                                                                                    \
    } while (0)

typedef struct string {
    char text[PATH_MAX];
} string;

string formatted(const char *format, ...) CLR_PRINTF(1);
/* A path in a temporary folder, which children share and the first process removes. */
string scratch_path(const char *name);
/* Also makes the folders above it. */
void write_file(const char *path, const char *text);

/* arrays.c: small steps that fail the test when they go wrong. */

/* On the default device; lent, and open until the tests end. */
claret_queue *shared_queue(void);
void close_shared_queue(void);
claret_queue *new_queue(const claret_queue_options *options);
/* For what Rusticl 22 lacks or gets wrong, and no capability tells. */
void skip_on_early_rusticl(const char *reason);
/* These skip the test on a machine without a CPU device. */
const claret_device *cpu_device(void);
claret_queue *new_cpu_queue(void);

/* int32: first, first + 1, ... */
claret_array *new_ramp(claret_queue *queue, int64_t count, int32_t first);
claret_array *evaluate(claret_queue *queue, const char *text, claret_args args);
/* array += amount */
void add_to(claret_array *array, int amount);
/* Downloads the int32 array, and counts the elements that differ from a ramp; -1 on failure. */
int64_t count_off_ramp(const claret_array *array, int32_t first);
#define assert_ramp(array, first) assert_int_equal(count_off_ramp(array, first), 0)
void release_all(claret_array *const *arrays, size_t count);
#define RELEASE(...)                                                                               \
    release_all((claret_array *[]){__VA_ARGS__}, CLR_COUNT(((claret_array *[]){__VA_ARGS__})))

claret_pool_stats pool_stats(claret_pool *pool);
claret_queue_stats queue_stats(const claret_queue *queue);
claret_cache_info cache_info(void);
/* Compiled or loaded, by this process. */
uint64_t programs_built(void);
/* Gives the next pseudo-random number, and advances the seed. */
uint64_t next_random(uint64_t *seed);

/* raw.c: OpenCL as a caller would use it. */

/* A function that is not in the library's own table. */
#define RAW(name) ((__typeof__(name) *)raw_function(#name))
void *raw_function(const char *name);

/* Holds back all later work on the queue until it is opened. */
cl_event close_gate(claret_queue *queue);
void open_gate(cl_event gate);
/* Gives the queue's work a moment to run, as it would if nothing held it back. */
void give_time_to(claret_queue *queue);

/* Builds the source, runs its `kernel void answer(global int *out)` once, and reads `out`. */
claret_status run_source(int32_t *out, size_t count, claret_queue *queue, const clr_source *source);

/* spy.c: a layer between the library and the driver. */

void start_spying(void);
/* Makes the call of that number, counting from 1, fail with CL_OUT_OF_RESOURCES; 0 for none. */
void fail_opencl_call(long number);
/* The name of the call that was made to fail, or NULL. */
const char *failed_opencl_call(void);
/* The driver's handles taken since start_spying, less those given back. */
long handles_kept(void);
/* Waits until every handle and all device memory taken since start_spying have been given back. */
void assert_nothing_is_kept(void);

#endif
