/* Events: their states and times, wait lists, user events, markers and barriers. */
#include "support/events.h"

#include "base/clock.h"
#include "runtime/queue.h"

TEST(a_marker_behind_an_unset_user_event_stays_queued)
{
    claret_queue *queue = new_queue(NULL);
    claret_event *user = new_user_event(), *marker = new_marker(queue, CLARET_EVENTS(user));
    claret_event *later = new_marker(queue, NOTHING);
    give_time_to(queue);
    assert_state(user, CLARET_EVENT_SUBMITTED);
    assert_state(marker, CLARET_EVENT_QUEUED);
    assert_state(later, CLARET_EVENT_QUEUED);
    OK(claret_event_complete(user));
    assert_state(user, CLARET_EVENT_COMPLETE);
    OK(claret_event_wait(later));
    assert_state(marker, CLARET_EVENT_COMPLETE);
    RELEASE_EVENTS(user, marker, later);
    claret_queue_release(queue);
}

TEST(polling_alone_takes_a_command_through_its_states)
{
    claret_array *y = new_ramp(shared_queue(), ITEMS, 0);
    cl_event gate = close_gate(shared_queue());
    claret_event *event = add_after(shared_queue(), y, 1, NOTHING);
    claret_event_state last = claret_event_poll(event);
    assert_in_range(last, CLARET_EVENT_QUEUED, CLARET_EVENT_SUBMITTED);
    open_gate(gate);
    for (; last != CLARET_EVENT_COMPLETE; clr_sleep_briefly()) {
        claret_event_state now = claret_event_poll(event);
        assert_in_range(now, last, CLARET_EVENT_COMPLETE);
        last = now;
    }
    assert_ramp(y, 1);
    RELEASE_EVENTS(event);
    RELEASE(y);
}

static void check_wait_list(claret_queue *queue)
{
    claret_queue *slow = new_queue(NULL), *fast = new_queue(NULL);
    claret_array *y = new_ramp(queue, ITEMS, 0);
    claret_event *warm = add_after(queue, y, 1, NOTHING);
    OK(claret_queue_finish(queue));
    cl_event gate = close_gate(slow);
    claret_event *first = new_marker(slow, NOTHING), *second = new_marker(fast, NOTHING);
    claret_event *sum = add_after(queue, y, 1, CLARET_EVENTS(first, second));
    claret_event *other = new_marker(fast, CLARET_EVENTS(first, second));
    give_time_to(queue);
    claret_event_state early[] = {claret_event_poll(sum), claret_event_poll(other)};
    open_gate(gate);
    assert_true(early[0] < CLARET_EVENT_RUNNING && early[1] < CLARET_EVENT_COMPLETE);
    OK(claret_events_wait(CLARET_EVENTS(sum, other)));
    assert_state(first, CLARET_EVENT_COMPLETE);
    assert_ramp(y, 2);
    RELEASE_EVENTS(warm, first, second, sum, other);
    RELEASE(y);
    claret_queue_release(slow);
    claret_queue_release(fast);
    claret_queue_release(queue);
}

TEST(a_command_waits_for_its_whole_wait_list)
{
    check_wait_list(new_queue(NULL));
    check_wait_list(new_out_of_order_queue());
}

TEST(an_out_of_order_queue_holds_back_only_what_depends)
{
    claret_queue *queue = new_out_of_order_queue();
    claret_array *held = new_ramp(queue, ITEMS, 0), *unrelated = new_ramp(queue, ITEMS, 0);
    claret_event *user = new_user_event(), *first = add_after(queue, held, 1, CLARET_EVENTS(user));
    claret_event *same_memory = add_after(queue, held, 2, NOTHING);
    claret_event *marker = new_marker(queue, NOTHING);
    claret_event *overtakes = add_after(queue, unrelated, 4, NOTHING);
    assert_ramp(unrelated, 4);
    OK(claret_queue_barrier(queue, NULL));
    claret_event *barred = add_after(queue, unrelated, 8, NOTHING);
    give_time_to(queue);
    assert_state(same_memory, CLARET_EVENT_QUEUED);
    assert_state(marker, CLARET_EVENT_QUEUED);
    assert_state(barred, CLARET_EVENT_QUEUED);
    OK(claret_event_complete(user));
    OK(claret_event_wait(marker));
    assert_state(same_memory, CLARET_EVENT_COMPLETE);
    assert_ramp(held, 3);
    assert_ramp(unrelated, 12);
    RELEASE_EVENTS(user, first, same_memory, marker, overtakes, barred);
    RELEASE(held, unrelated);
    claret_queue_release(queue);
}

TEST(a_long_chain_of_held_commands_takes_little_room)
{
    claret_queue *queue = new_out_of_order_queue();
    claret_event *user = new_user_event();
    OK(claret_queue_barrier(queue, COMMAND(AFTER(user))));
    for (int i = 0; i < 100000; i++) /* each follows all before it */
        OK(claret_queue_marker(queue, COMMAND(AFTER(user))));
    OK(claret_event_fail(user, CLARET_ERROR_IO, "enough"));
    FAILS(CLARET_ERROR_IO, "enough", claret_queue_finish(queue));
    RELEASE_EVENTS(user);
    claret_queue_release(queue);
}

TEST(held_work_outlives_its_handles_and_keeps_its_blocks)
{
    claret_queue *queue = new_queue(NULL);
    claret_array *x = new_ramp(queue, ITEMS, 0), *y = new_ramp(shared_queue(), ITEMS, 0);
    claret_event *user = new_user_event(), *event;
    OK(mix(queue, y, x, (mixture){0, 1, 7}, CLARET_EVENTS(user), &event));
    RELEASE_EVENTS(event); /* returns at once, though the command waits for this thread */
    RELEASE(x);
    claret_queue_release(queue);
    claret_array *next = new_ramp(shared_queue(), ITEMS, 1000); /* might take the block of x */
    OK(claret_event_complete(user));
    assert_ramp(y, 7);
    assert_ramp(next, 1000);
    RELEASE_EVENTS(user);
    RELEASE(y, next);
}

/* A card's new buffer is touched by a command, before it has any owner. */
TEST(a_held_queue_can_allocate_on_a_card)
{
    IN_NEW_PROCESS(NULL);
    claret_queue *queue = shared_queue();
    ((claret_device *)claret_queue_device(queue))->capabilities.runs_on_host = false;
    claret_event *user = new_user_event();
    OK(claret_queue_marker(queue, COMMAND(AFTER(user))));
    claret_array *y;
    OK(claret_empty(&y, queue, CLARET_I32, CLARET_SHAPE(ITEMS), NULL));
    OK(claret_event_complete(user));
    OK(claret_queue_finish(queue));
    assert_int_equal(pool_stats(claret_queue_pool(queue)).active_blocks, 1);
    RELEASE_EVENTS(user);
    RELEASE(y);
}

TEST(a_failure_skips_its_dependents_and_is_reported_once)
{
    claret_queue *queue = new_queue(NULL);
    claret_array *y = new_ramp(queue, ITEMS, 0);
    claret_event *user = new_user_event(), *first = add_after(queue, y, 1, CLARET_EVENTS(user));
    claret_event *second = add_after(queue, y, 2, CLARET_EVENTS(first));
    claret_event *only_later = add_after(queue, y, 4, NOTHING);
    claret_error_set(CLARET_ERROR_VALUE, "earlier");
    OK(claret_event_fail(user, CLARET_ERROR_IO, "no %s disk"));
    assert_string_equal(claret_error_message(), "earlier");
    OK(claret_event_wait(only_later));
    FAILS(CLARET_ERROR_IO, "failed: no %s disk", claret_queue_finish(queue));
    OK(claret_queue_finish(queue));
    assert_ramp(y, 4);
    assert_state(user, CLARET_EVENT_FAILED);
    assert_state(second, CLARET_EVENT_FAILED);
    FAILS(CLARET_ERROR_IO, "no %s disk", claret_event_wait(second));

    /* Drivers hang here, or run the command. */
    claret_event *too_late = add_after(queue, y, 8, CLARET_EVENTS(user));
    assert_state(too_late, CLARET_EVENT_FAILED);
    FAILS(CLARET_ERROR_IO, "disk", claret_download(y, (int32_t[ITEMS]){0}, sizeof(int32_t[ITEMS])));
    assert_ramp(y, 4);
    RELEASE_EVENTS(user, first, second, only_later, too_late);
    RELEASE(y);
    claret_queue_release(queue);
}

static claret_event *new_failed_marker(claret_queue *queue, const char *message)
{
    claret_event *user = new_user_event(), *marker = new_marker(queue, CLARET_EVENTS(user));
    OK(claret_event_fail(user, CLARET_ERROR_IO, message));
    claret_event_release(user);
    return marker;
}

TEST(waiting_for_an_event_reports_its_cause_and_no_other)
{
    claret_queue *queue = new_queue(NULL);
    claret_event *a = new_failed_marker(queue, "cause a"), *b = new_failed_marker(queue, "cause b");
    FAILS(CLARET_ERROR_IO, "cause a", claret_event_wait(a));
    FAILS(CLARET_ERROR_IO, "cause b", claret_queue_finish(queue));
    claret_event *c = new_failed_marker(queue, "cause c"), *d = new_failed_marker(queue, "cause d");
    claret_event *good = new_marker(queue, NOTHING);
    FAILS(CLARET_ERROR_IO, "cause d", claret_events_wait(CLARET_EVENTS(good, d, c)));
    OK(claret_queue_finish(queue));
    for (int i = 0; i < 20; i++)
        claret_event_release(new_failed_marker(queue, i ? "another" : "first"));
    FAILS(CLARET_ERROR_IO, "first (other commands failed too)", claret_queue_finish(queue));
    OK(claret_queue_finish(queue));
    RELEASE_EVENTS(a, b, c, d, good);
    claret_queue_release(queue);
}

TEST(a_cause_is_not_reported_again_by_what_it_had_already_doomed)
{
    claret_queue *queue = new_queue(NULL);
    claret_event *cause = new_user_event(), *slow = new_user_event();
    claret_event *first = new_marker(queue, CLARET_EVENTS(cause));
    claret_event *second = new_marker(queue, CLARET_EVENTS(first, slow));
    OK(claret_event_fail(cause, CLARET_ERROR_IO, "once"));
    FAILS(CLARET_ERROR_IO, "once", claret_event_wait(first));
    OK(claret_event_complete(slow));
    OK(claret_queue_finish(queue));
    assert_state(second, CLARET_EVENT_FAILED);
    RELEASE_EVENTS(cause, slow, first, second);
    claret_queue_release(queue);
}

TEST(a_result_that_lacks_a_skipped_step_is_reported_on_any_queue)
{
    claret_queue *first = new_queue(NULL), *second = new_queue(NULL);
    claret_array *x = new_ramp(first, ITEMS, 0), *y = new_ramp(shared_queue(), ITEMS, 0);
    claret_array *unrelated = new_ramp(shared_queue(), ITEMS, 5);
    claret_event *user = new_user_event(), *skipped = add_after(first, x, 1, CLARET_EVENTS(user));
    OK(mix(second, y, x, (mixture){0, 1, 10}, NOTHING, NULL));
    OK(claret_event_fail(user, CLARET_ERROR_IO, "no input"));
    assert_ramp(unrelated, 5);
    int32_t host[ITEMS];
    FAILS(CLARET_ERROR_IO, "no input", claret_download(y, host, sizeof host));
    assert_ramp(y, 10);
    FAILS(CLARET_ERROR_IO, "no input", claret_queue_finish(first));
    FAILS(CLARET_ERROR_IO, "no input", claret_queue_finish(second));
    RELEASE_EVENTS(user, skipped);
    RELEASE(x, y, unrelated);
    claret_queue_release(first);
    claret_queue_release(second);
}

TEST(a_reused_block_carries_no_failure)
{
    claret_queue *queue = new_queue(NULL);
    claret_array *y = new_ramp(queue, 3000, 0);
    claret_event *user = new_user_event(), *skipped = add_after(queue, y, 1, CLARET_EVENTS(user));
    RELEASE_EVENTS(user, skipped);
    RELEASE(y);
    uint64_t reuses = pool_stats(claret_queue_pool(queue)).reuses;
    y = new_ramp(shared_queue(), 3000, 3);
    assert_int_equal(pool_stats(claret_queue_pool(queue)).reuses, reuses + 1);
    assert_ramp(y, 3);
    FAILS(CLARET_ERROR_VALUE, "released without having been set", claret_queue_finish(queue));
    RELEASE(y);
    claret_queue_release(queue);
}

static void check_times(claret_event *event, uint64_t *not_before)
{
    claret_event_times times = {.size = sizeof times};
    OK(claret_event_get_times(&times, event));
    assert_true(times.queued <= times.submitted && times.submitted <= times.started);
    assert_true(*not_before <= times.started && times.started <= times.ended);
    *not_before = times.ended;
    claret_event_release(event);
}

TEST(a_profiled_command_has_times)
{
    skip_on_early_rusticl("it has no clock");
    claret_queue *queue = QUEUE(.profile = true);
    claret_array *y = new_ramp(queue, ITEMS, 0);
    claret_event *user = new_user_event(), *first = add_after(queue, y, 1, CLARET_EVENTS(user));
    claret_event *second = add_after(queue, y, 1, NOTHING);
    OK(claret_event_complete(user));
    uint64_t clock = 1;
    check_times(first, &clock);
    check_times(second, &clock);
    claret_event_times times = {.size = sizeof times};
    claret_event *plain = add_after(shared_queue(), y, 1, NOTHING);
    FAILS(CLARET_ERROR_VALUE, "profiling", claret_event_get_times(&times, plain));
    FAILS(CLARET_ERROR_VALUE, "profiling", claret_event_get_times(&times, user));
    RELEASE_EVENTS(user, plain);
    RELEASE(y);
    claret_queue_release(queue);
}

static void check_wrapped(cl_int outcome)
{
    claret_array *y = new_ramp(shared_queue(), ITEMS, 0);
    cl_event raw =
        RAW(clCreateUserEvent)(claret_context_cl(claret_queue_context(shared_queue())), NULL);
    claret_event *wrapped;
    OK(claret_event_wrap(&wrapped, raw));
    claret_event *sum = add_after(shared_queue(), y, 1, CLARET_EVENTS(wrapped));
    FAILS(CLARET_ERROR_VALUE, "only a user event", claret_event_complete(wrapped));
    claret_event_release(wrapped);
    cl_event theirs;
    OK(claret_event_cl(&theirs, sum));
    give_time_to(shared_queue());
    assert_true(clr_event_status(theirs) > CL_COMPLETE);
    CL_OK(RAW(clSetUserEventStatus)(raw, outcome));
    CL_OK(RAW(clReleaseEvent)(raw));
    CL_OK(RAW(clWaitForEvents)(1, &theirs));
    if (outcome) {
        FAILS(CLARET_ERROR_DRIVER, "wrapped event", claret_event_wait(sum));
        assert_true(claret_error_opencl_code() < 0);
    }
    assert_ramp(y, !outcome);
    RELEASE_EVENTS(sum);
    RELEASE(y);
}

TEST(raw_events_pass_both_ways)
{
    check_wrapped(CL_COMPLETE);
    IN_NEW_PROCESS(NULL); /* a failed event may spoil the driver's context */
    check_wrapped(CL_OUT_OF_RESOURCES);
}

TEST(misuse_is_refused)
{
    claret_queue *queue = shared_queue();
    const claret_device *device = claret_queue_device(queue);
    claret_context *context;
    claret_event *user = new_user_event(), *foreign, *event = user;
    OK(claret_context_create(&context, &device, 1));
    OK(claret_event_create(&foreign, context));
    FAILS(CLARET_ERROR_VALUE, "event 1 of the wait list is from another context",
          claret_queue_marker(queue, COMMAND(AFTER(user, foreign), .event = &event)));
    assert_null(event);
    FAILS(CLARET_ERROR_VALUE, "event 0", claret_queue_barrier(queue, COMMAND(AFTER(NULL))));
    FAILS(CLARET_ERROR_VALUE, "event 1", claret_events_wait(CLARET_EVENTS(user, NULL)));
    FAILS(CLARET_ERROR_VALUE, "NULL", claret_event_wait(NULL));
    FAILS(CLARET_ERROR_VALUE, "NULL", claret_event_on_end(user, NULL, NULL));
    FAILS(CLARET_ERROR_VALUE, "status 0", claret_event_fail(user, CLARET_OK, "fine"));
    OK(claret_event_complete(user));
    FAILS(CLARET_ERROR_VALUE, "already", claret_event_complete(user));
    FAILS(CLARET_ERROR_VALUE, "already", claret_event_fail(user, CLARET_ERROR_IO, NULL));
    OK(claret_event_wait(user));
    OK(claret_events_wait(NOTHING));
    OK(claret_queue_finish(queue));
    RELEASE_EVENTS(user, foreign, NULL);
    claret_context_release(context);
}

typedef struct reading {
    claret_array *array;
    claret_status status;
} reading;

static void *read_array(void *argument)
{
    reading *self = argument;
    int32_t host[ITEMS];
    self->status = claret_download(self->array, host, sizeof host);
    return NULL;
}

static claret_status read_on_another_thread(claret_array *array)
{
    reading other = {array, CLARET_OK};
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, read_array, &other) && !pthread_join(thread, NULL));
    return other.status;
}

TEST(a_report_to_one_thread_does_not_hide_spoiled_memory_from_another)
{
    claret_queue *queue = new_queue(NULL);
    claret_array *spoiled = new_ramp(queue, ITEMS, 0), *derived = new_ramp(queue, ITEMS, 0);
    claret_array *unrelated = new_ramp(queue, ITEMS, 0);
    claret_event *gate = new_user_event();
    OK(mix(queue, spoiled, spoiled, (mixture){1, 0, 5}, CLARET_EVENTS(gate), NULL));
    OK(claret_event_fail(gate, CLARET_ERROR_IO, "no input"));
    assert_int_equal(read_on_another_thread(unrelated), CLARET_ERROR_IO);
    assert_ramp(unrelated, 0);
    OK(mix(queue, derived, spoiled, (mixture){0, 1, 1}, NOTHING, NULL));
    int32_t host[ITEMS];
    FAILS(CLARET_ERROR_IO, "no input", claret_download(derived, host, sizeof host));
    assert_ramp(derived, 1);
    assert_int_equal(read_on_another_thread(spoiled), CLARET_ERROR_IO);
    add_to(spoiled, 5); /* by one who has been told */
    OK(read_on_another_thread(spoiled));
    RELEASE_EVENTS(gate);
    RELEASE(spoiled, derived, unrelated);
    claret_queue_release(queue);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_marker_behind_an_unset_user_event_stays_queued),
        cmocka_unit_test(polling_alone_takes_a_command_through_its_states),
        cmocka_unit_test(a_command_waits_for_its_whole_wait_list),
        cmocka_unit_test(an_out_of_order_queue_holds_back_only_what_depends),
        cmocka_unit_test(a_long_chain_of_held_commands_takes_little_room),
        cmocka_unit_test(held_work_outlives_its_handles_and_keeps_its_blocks),
        cmocka_unit_test(a_held_queue_can_allocate_on_a_card),
        cmocka_unit_test(a_failure_skips_its_dependents_and_is_reported_once),
        cmocka_unit_test(waiting_for_an_event_reports_its_cause_and_no_other),
        cmocka_unit_test(a_cause_is_not_reported_again_by_what_it_had_already_doomed),
        cmocka_unit_test(a_result_that_lacks_a_skipped_step_is_reported_on_any_queue),
        cmocka_unit_test(a_reused_block_carries_no_failure),
        cmocka_unit_test(a_profiled_command_has_times),
        cmocka_unit_test(raw_events_pass_both_ways),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(a_report_to_one_thread_does_not_hide_spoiled_memory_from_another),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
