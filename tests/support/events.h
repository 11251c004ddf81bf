/* What the tests of events, host functions, waits and profiles share. */
#ifndef TESTS_SUPPORT_EVENTS_H
#define TESTS_SUPPORT_EVENTS_H

#include "support.h"

enum { ITEMS = 64 };

#define COMMAND(...) CLARET_OPTIONS(claret_command_options, __VA_ARGS__)
#define HOST(...) CLARET_OPTIONS(claret_host_options, __VA_ARGS__)
#define QUEUE(...) new_queue(CLARET_OPTIONS(claret_queue_options, __VA_ARGS__))
#define AFTER(...) .after = CLARET_EVENTS(__VA_ARGS__)
#define NOTHING ((claret_events){0})
#define RELEASE_EVENTS(...) release_events(CLARET_EVENTS(__VA_ARGS__))
#define assert_state(event, state) assert_int_equal(claret_event_poll(event), state)

/* As RUN_TESTS, and a test that hangs ends the process. */
int run_event_tests_of(const struct CMUnitTest *tests, size_t count, int argc, char **argv);
#define RUN_EVENT_TESTS(tests, argc, argv) run_event_tests_of(tests, CLR_COUNT(tests), argc, argv)

/* In the shared queue's context. */
claret_event *new_user_event(void);
claret_event *new_marker(claret_queue *queue, claret_events after);
void release_events(claret_events events);
/* Skips the test on a device that has none. */
claret_queue *new_out_of_order_queue(void);

/* A kernel named mix_in, over int32: y = y * times + x * with_x + plus, wrapping around. */
typedef struct mixture {
    uint32_t times, with_x, plus;
} mixture;
claret_status mix(claret_queue *queue, claret_array *y, claret_array *x, mixture how,
                  claret_events after, claret_event **event);
void mix_on_host(uint32_t *y, const uint32_t *x, mixture how);
/* y += amount, by that kernel. */
claret_event *add_after(claret_queue *queue, claret_array *y, uint32_t amount, claret_events after);

/* A host function and a callback that add 1 to the atomic_int at `user`, as does count_free. */
claret_status count_call(void *const *data, void *user);
void count_end(claret_event *event, claret_status status, void *user);
void count_free(void *user);
/* Any thread may wait for a count. */
void await_count(const atomic_int *count, int wanted);

#endif
