/* Waiting and held work when things go wrong: interrupts, shortages, fork and exit. */
#include "support/allocations.h"
#include "support/events.h"

#include "base/clock.h"
#include "runtime/queue.h"

#include <sys/wait.h>
#include <unistd.h>

#define INTERRUPTED(call) FAILS(CLARET_ERROR_INTERRUPTED, "interrupted", call)

static bool every_second_time(void *checks)
{
    return ++*(int *)checks % 2 == 0;
}

/* Call this while `queue` is held back by work that writes `y`. */
static void interrupt_each_wait(claret_queue *queue, claret_array *y, claret_event *event,
                                int32_t *host)
{
    int checks = 0;
    claret_array *elsewhere;
    OK(claret_array_with_queue(&elsewhere, y, shared_queue()));
    claret_set_interrupt_check(every_second_time, &checks);
    INTERRUPTED(claret_queue_finish(queue));
    INTERRUPTED(claret_events_wait(CLARET_EVENTS(event, event)));
    INTERRUPTED(claret_download(elsewhere, host, sizeof(int32_t[ITEMS])));
    INTERRUPTED(claret_download(y, host, sizeof(int32_t[ITEMS])));
    INTERRUPTED(claret_array_write(y, host, NULL, NULL));
    claret_set_interrupt_check(NULL, NULL);
    assert_int_equal(checks, 10);
    RELEASE(elsewhere);
}

TEST(an_interrupted_wait_loses_no_work_and_touches_no_memory)
{
    enum { HELD, IN_DRIVER, ON_A_CARD };
    for (int stuck = HELD; stuck <= ON_A_CARD; stuck++) {
        claret_queue *queue = QUEUE(.out_of_order = stuck == IN_DRIVER);
        claret_array *y = new_ramp(queue, ITEMS, 1);
        if (stuck == ON_A_CARD) queue->timeline->runs_on_host = false;
        claret_event *user = new_user_event();
        cl_event gate = stuck == HELD ? NULL : close_gate(queue);
        claret_event *event = add_after(queue, y, 1, gate ? NOTHING : CLARET_EVENTS(user));
        int32_t host[ITEMS] = {0};
        interrupt_each_wait(queue, y, event, host);
        if (gate) open_gate(gate);
        OK(claret_event_complete(user));
        OK(claret_queue_finish(queue));
        OK(claret_queue_finish(shared_queue()));
        assert_memory_equal(host, (int32_t[ITEMS]){0}, sizeof host);
        assert_ramp(y, 2);
        RELEASE_EVENTS(user, event);
        RELEASE(y);
        claret_queue_release(queue);
    }
}

static void wait_for_count(claret_event *event, claret_status status, void *count)
{
    (void)event, (void)status;
    await_count(count, 1);
}

TEST(waits_for_a_callback_and_for_a_raw_handle_can_be_interrupted)
{
    claret_array *y = new_ramp(shared_queue(), ITEMS, 0);
    claret_event *user = new_user_event();
    claret_event *event = add_after(shared_queue(), y, 1, CLARET_EVENTS(user));
    atomic_int may_return = 0;
    int checks = 0;
    cl_mem raw;
    OK(claret_event_on_end(event, wait_for_count, &may_return));
    claret_set_interrupt_check(every_second_time, &checks);
    INTERRUPTED(claret_buffer_cl(&raw, claret_array_buffer(y), shared_queue()));
    OK(claret_event_fail(user, CLARET_ERROR_IO, "the cause"));
    INTERRUPTED(claret_event_wait(event));
    claret_set_interrupt_check(NULL, NULL);
    may_return = 1;
    FAILS(CLARET_ERROR_IO, "the cause", claret_queue_finish(shared_queue()));
    FAILS(CLARET_ERROR_IO, "the cause", claret_event_wait(event));
    RELEASE_EVENTS(user, event);
    RELEASE(y);
}

static bool set_the_event(void *event)
{
    if (claret_event_complete(event) && !strstr(claret_error_message(), "already")) abort();
    claret_error_set(CLARET_ERROR_IO, "from the check");
    return false;
}

TEST(a_check_may_call_the_library)
{
    claret_array *y = new_ramp(shared_queue(), ITEMS, 0);
    claret_event *user = new_user_event();
    OK(mix(shared_queue(), y, y, (mixture){1, 0, 1}, CLARET_EVENTS(user), NULL));
    claret_set_interrupt_check(set_the_event, user);
    claret_error_set(CLARET_ERROR_VALUE, "earlier");
    assert_ramp(y, 1);
    claret_set_interrupt_check(NULL, NULL);
    assert_string_equal(claret_error_message(), "earlier");
    RELEASE_EVENTS(user);
    RELEASE(y);
}

static claret_status wait_for_event(void *const *data, void *event)
{
    (void)data;
    return claret_event_wait(event);
}

TEST(the_check_does_not_run_in_a_host_function)
{
    int checks = 0;
    claret_event *user = new_user_event();
    claret_set_interrupt_check(every_second_time, &checks);
    OK(claret_queue_call(shared_queue(), wait_for_event, user, NULL));
    for (int i = 0; i < 4; i++)
        give_time_to(shared_queue());
    claret_set_interrupt_check(NULL, NULL);
    OK(claret_event_complete(user));
    OK(claret_queue_finish(shared_queue()));
    assert_int_equal(checks, 0);
    RELEASE_EVENTS(user);
}

static atomic_long events_made;
static __typeof__(clEnqueueNDRangeKernel) *enqueue_kernel;

static cl_int count_events(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                           const size_t *offset, const size_t *global, const size_t *local,
                           cl_uint count, const cl_event *list, cl_event *event)
{
    events_made += event != NULL;
    return enqueue_kernel(queue, kernel, dims, offset, global, local, count, list, event);
}

TEST(a_plain_launch_makes_no_event_and_allocates_nothing)
{
    skip_on_early_rusticl("a launch keeps its buffers alive by an event");
    IN_NEW_PROCESS(NULL);
    claret_queue *held = new_queue(NULL);
    claret_array *y = new_ramp(shared_queue(), ITEMS, 0);
    claret_event *user = new_user_event(), *warm = add_after(shared_queue(), y, 1, NOTHING);
    OK(claret_queue_marker(held, COMMAND(AFTER(user)))); /* another queue's trouble costs nothing */
    enqueue_kernel = clr_cl.EnqueueNDRangeKernel;
    clr_cl.EnqueueNDRangeKernel = count_events;
    clr_alloc_should_fail = count_down;
    for (int i = 0; i < 100; i++)
        OK(mix(shared_queue(), y, y, (mixture){1, 0, 1}, NOTHING, NULL));
    assert_true(allocations_left == 0 && events_made == 0);
    RELEASE_EVENTS(add_after(shared_queue(), y, 1, NOTHING), user, warm);
    assert_true(allocations_left < 0 && events_made == 1);
    assert_ramp(y, 102);
    RELEASE(y);
    claret_queue_release(held);
}

typedef struct handles {
    atomic_int ends; /* of callbacks, and of user data */
    int wanted_ends;
    claret_queue *queue;
    claret_array *y;
    claret_event *user, *sum;
    claret_profile *profile;
    char *table;
} handles;

static claret_status add_one(void *const *data, void *unused)
{
    (void)unused;
    mix_on_host(data[0], data[0], (mixture){1, 0, 1});
    return CLARET_OK;
}

static claret_status compute(handles *h)
{
    int32_t host[ITEMS] = {0};
    CLR_TRY(claret_queue_open(&h->queue, CLARET_OPTIONS(claret_queue_options, .profile = true)));
    CLR_TRY(claret_upload(&h->y, h->queue, CLARET_I32, CLARET_SHAPE(ITEMS), host));
    CLR_TRY(claret_event_create(&h->user, claret_queue_context(h->queue)));
    CLR_TRY(mix(h->queue, h->y, h->y, (mixture){1, 0, 2}, CLARET_EVENTS(h->user), &h->sum));
    CLR_TRY(claret_event_on_end(h->sum, count_end, &h->ends));
    h->wanted_ends++;
    CLR_TRY(claret_queue_call(
        h->queue, add_one, &h->ends,
        HOST(AFTER(h->sum), .writes = CLARET_ARRAYS(h->y), .free_user = count_free)));
    h->wanted_ends++;
    CLR_TRY(claret_event_complete(h->user));
    CLR_TRY(claret_download(h->y, host, sizeof host));
    assert_true(host[0] == 3 && host[ITEMS - 1] == 3);
    CLR_TRY(claret_profile_take(&h->profile, CLARET_QUEUES(h->queue)));
    return claret_profile_table(&h->table, h->profile);
}

static claret_status run_and_clean_up(void)
{
    handles h = {0};
    claret_status status = compute(&h);
    RELEASE_EVENTS(h.user, h.sum);
    RELEASE(h.y);
    claret_queue_release(h.queue);
    claret_profile_release(h.profile);
    claret_free(h.table);
    await_count(&h.ends, h.wanted_ends);
    return status;
}

static void check_nothing_is_kept(void)
{
    claret_pool *pool = claret_queue_pool(shared_queue());
    while (pool_stats(pool).active_blocks)
        clr_sleep_briefly();
    assert_nothing_is_kept();
}

TEST(held_work_survives_each_failed_allocation_and_opencl_call)
{
    skip_on_early_rusticl("a kernel keeps its buffer if the call that unbinds it is made to fail");
    IN_NEW_PROCESS(NULL);
    claret_pool_stop_holding(claret_queue_pool(shared_queue()));
    claret_array *warm = new_ramp(shared_queue(), ITEMS, 0); /* the kernel's handles stay */
    OK(mix(shared_queue(), warm, warm, (mixture){1, 0, 1}, NOTHING, NULL));
    assert_ramp(warm, 1); /* and so does the pinned memory of a download */
    RELEASE(warm);
    do
        OK(claret_queue_finish(shared_queue()));
    while (claret_queue_device(shared_queue())->allocated_bytes);
    start_spying();
    clr_alloc_should_fail = count_down;
    int failures = 0;
    for (long number = 1, left = 0; left <= 0; number++) {
        allocations_left = number;
        claret_status status = run_and_clean_up();
        left = atomic_exchange(&allocations_left, 0);
        if (status) FAILS(CLARET_ERROR_MEMORY, "out of host memory", status);
        failures += status != CLARET_OK;
        check_nothing_is_kept();
    }
    assert_true(failures > 12);
    for (long number = 1; number == 1 || failed_opencl_call(); number++) {
        fail_opencl_call(number);
        claret_status status = run_and_clean_up();
        fail_opencl_call(0);
        if (status) assert_non_null(strstr(claret_error_message(), "CL_OUT_OF_RESOURCES"));
        failures += status != CLARET_OK;
        check_nothing_is_kept();
    }
    assert_true(failures > 24);
}

static __typeof__(clEnqueueUnmapMemObject) *enqueue_unmap;
static atomic_int unmaps;

static cl_int refuse_second_unmap(cl_command_queue queue, cl_mem id, void *start, cl_uint count,
                                  const cl_event *list, cl_event *event)
{
    return ++unmaps == 2 ? CL_OUT_OF_RESOURCES
                         : enqueue_unmap(queue, id, start, count, list, event);
}

TEST(a_refused_unmap_is_tried_again)
{
    IN_NEW_PROCESS(NULL);
    claret_array *x = new_ramp(shared_queue(), ITEMS, 0), *y = new_ramp(shared_queue(), ITEMS, 0);
    enqueue_unmap = clr_cl.EnqueueUnmapMemObject;
    clr_cl.EnqueueUnmapMemObject = refuse_second_unmap;
    OK(claret_queue_call(shared_queue(), add_one, NULL, HOST(.writes = CLARET_ARRAYS(x, y))));
    assert_ramp(x, 1);
    assert_int_equal(unmaps, 3);
    RELEASE(x, y);
}

TEST(a_fork_with_work_held_gets_errors_and_spares_the_parent)
{
    claret_queue *queue = QUEUE(.profile = true);
    claret_event *user = new_user_event(), *event, *another;
    claret_profile *profile;
    atomic_int calls = 0;
    OK(claret_queue_call(queue, count_call, &calls, HOST(AFTER(user), .event = &event)));
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        alarm(60);
        bool refused = names_fork(claret_event_wait(event)) &&
                       names_fork(claret_event_complete(user)) &&
                       names_fork(claret_event_create(&another, claret_queue_context(queue))) &&
                       names_fork(claret_event_on_end(event, count_end, &calls)) &&
                       names_fork(claret_queue_call(queue, count_call, &calls, NULL)) &&
                       names_fork(claret_profile_take(&profile, CLARET_QUEUES(queue))) &&
                       claret_event_poll(event) == CLARET_EVENT_FAILED;
        RELEASE_EVENTS(user, event);
        _exit(!refused || calls);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    assert_int_equal(status, 0);
    OK(claret_event_complete(user));
    OK(claret_queue_finish(queue));
    assert_int_equal(calls, 1);
    RELEASE_EVENTS(user, event);
    claret_queue_release(queue);
}

static claret_status leave(void *const *data, void *unused)
{
    (void)data, (void)unused;
    exit(EXIT_SUCCESS);
}

static void finish_at_exit(void)
{
    atomic_int calls = 0;
    if (claret_queue_call(shared_queue(), count_call, &calls, NULL) ||
        claret_queue_finish(shared_queue()) || calls != 1)
        _exit(EXIT_FAILURE);
}

static bool is_role(const char *role)
{
    return strcmp(child_role(), role) == 0;
}

TEST(exit_with_work_held_is_clean)
{
    static const char *const roles[] = {"unset", "blocked", "busy", "inside", "handler"};
    for (size_t i = 0; i < CLR_COUNT(roles) && !child_role(); i++)
        run_child(__func__, roles[i], NULL);
    if (!child_role()) return;
    static atomic_int calls;
    static claret_event *user;
    static claret_array *y;
    claret_queue *queue = shared_queue();
    user = new_user_event();
    y = new_ramp(queue, ITEMS, 0);
    if (is_role("unset") || is_role("inside")) OK(claret_queue_marker(queue, COMMAND(AFTER(user))));
    if (is_role("blocked")) OK(claret_queue_call(queue, wait_for_event, user, NULL));
    if (is_role("handler")) atexit(finish_at_exit);
    for (int i = 0; i < 500; i++) {
        OK(claret_queue_call(queue, count_call, &calls, NULL));
        OK(mix(queue, y, y, (mixture){1, 0, 1}, NOTHING, NULL));
    }
    if (is_role("inside")) {
        OK(claret_queue_call(queue, leave, NULL, NULL));
        OK(claret_event_complete(user));
        OK(claret_queue_finish(queue));
        FAIL("the process outlived its exit");
    }
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupted_wait_loses_no_work_and_touches_no_memory),
        cmocka_unit_test(waits_for_a_callback_and_for_a_raw_handle_can_be_interrupted),
        cmocka_unit_test(a_check_may_call_the_library),
        cmocka_unit_test(the_check_does_not_run_in_a_host_function),
        cmocka_unit_test(a_plain_launch_makes_no_event_and_allocates_nothing),
        cmocka_unit_test(held_work_survives_each_failed_allocation_and_opencl_call),
        cmocka_unit_test(a_refused_unmap_is_tried_again),
        cmocka_unit_test(a_fork_with_work_held_gets_errors_and_spares_the_parent),
        cmocka_unit_test(exit_with_work_held_is_clean),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
