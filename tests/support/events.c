/* Small steps with events and host functions, for tests that hold work back and let it go. */
#include "events.h"

#include "base/clock.h"

#include <signal.h>
#include <unistd.h>

enum { HANG_SECONDS = 500 };

static claret_kernel *kernel;

int run_event_tests_of(const struct CMUnitTest *tests, size_t count, int argc, char **argv)
{
    /* A timer of its own, since gates use the alarm. */
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, NULL, &timer) ||
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = HANG_SECONDS}, NULL))
        return EXIT_FAILURE;
    if (argc <= 2) unsetenv("CLARET_PROFILE"); /* a child gets it from its test */
    int status = run_tests_of(tests, count, argc, argv);
    claret_kernel_release(kernel);
    return status;
}

claret_event *new_user_event(void)
{
    claret_event *event;
    OK(claret_event_create(&event, claret_queue_context(shared_queue())));
    return event;
}

claret_event *new_marker(claret_queue *queue, claret_events after)
{
    claret_event *event;
    OK(claret_queue_marker(queue, COMMAND(.after = after, .event = &event)));
    return event;
}

void release_events(claret_events events)
{
    for (size_t i = 0; i < events.count; i++)
        claret_event_release(events.items[i]);
}

claret_queue *new_out_of_order_queue(void)
{
    if (!claret_device_describe(claret_queue_device(shared_queue()))->out_of_order)
        skip_because("the device has no out-of-order queues");
    return QUEUE(.out_of_order = true);
}

static void build_kernel(void)
{
    claret_program *program;
    OK(claret_program_from_text(
        &program, shared_queue(),
        "kernel void mix_in(global int *y, global const int *x, uint times, uint with_x, uint "
        "plus)\n"
        "{ size_t i = get_global_id(0); y[i] = as_int(y[i] * times + x[i] * with_x + plus); }\n",
        NULL));
    OK(claret_kernel_create(&kernel, program, NULL, NULL));
    claret_program_release(program);
}

claret_status mix(claret_queue *queue, claret_array *y, claret_array *x, mixture how,
                  claret_events after, claret_event **event)
{
    if (!kernel) build_kernel();
    return claret_launch(kernel, queue,
                         CLARET_ARGS(CLARET_NEXT(y), CLARET_NEXT(x), CLARET_NEXT(how.times),
                                     CLARET_NEXT(how.with_x), CLARET_NEXT(how.plus)),
                         CLARET_OPTIONS(claret_launch_options, .after = after, .event = event));
}

void mix_on_host(uint32_t *y, const uint32_t *x, mixture how)
{
    for (int i = 0; i < ITEMS; i++)
        y[i] = y[i] * how.times + x[i] * how.with_x + how.plus;
}

claret_event *add_after(claret_queue *queue, claret_array *y, uint32_t amount, claret_events after)
{
    claret_event *event;
    OK(mix(queue, y, y, (mixture){1, 0, amount}, after, &event));
    return event;
}

void count_free(void *user)
{
    ++*(atomic_int *)user;
}

claret_status count_call(void *const *data, void *user)
{
    (void)data;
    count_free(user);
    return CLARET_OK;
}

void count_end(claret_event *event, claret_status status, void *user)
{
    (void)event, (void)status;
    count_free(user);
}

void await_count(const atomic_int *count, int wanted)
{
    while (*count < wanted)
        clr_sleep_briefly();
}
