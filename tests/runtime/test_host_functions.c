/* The caller's code on the library's threads: callbacks and host functions. */
#include "support/events.h"

#include <pthread.h>

typedef struct outcome {
    atomic_int calls;
    claret_status status;
    claret_event_state state;
    string message;
    pthread_t thread;
} outcome;

static void note_end(claret_event *event, claret_status status, void *user)
{
    outcome *seen = user;
    seen->status = status;
    seen->message = formatted("%s", status ? claret_error_message() : "");
    seen->state = claret_event_poll(event);
    seen->thread = pthread_self();
    seen->calls++;
}

static void check_outcome(outcome *seen, claret_status status, const char *words)
{
    await_count(&seen->calls, 1);
    assert_int_equal(seen->calls, 1);
    assert_int_equal(seen->status, status);
    assert_int_equal(seen->state, status ? CLARET_EVENT_FAILED : CLARET_EVENT_COMPLETE);
    assert_non_null(strstr(seen->message.text, words));
    assert_false(pthread_equal(seen->thread, pthread_self()));
}

TEST(a_callback_runs_once_however_and_whenever_its_event_ends)
{
    for (claret_status status = CLARET_OK; status <= CLARET_ERROR_VALUE; status++) {
        outcome seen[4] = {0};
        claret_event *user = new_user_event();
        claret_event *marker = new_marker(shared_queue(), CLARET_EVENTS(user));
        OK(claret_event_on_end(user, note_end, &seen[0]));
        OK(claret_event_on_end(marker, note_end, &seen[1]));
        give_time_to(shared_queue());
        assert_int_equal(seen[0].calls + seen[1].calls, 0);
        OK(status ? claret_event_fail(user, status, "the cause") : claret_event_complete(user));
        assert_int_equal(claret_event_wait(marker), status);
        OK(claret_event_on_end(user, note_end, &seen[2]));
        OK(claret_event_on_end(marker, note_end, &seen[3]));
        RELEASE_EVENTS(user, marker);
        for (int i = 0; i < 4; i++)
            check_outcome(&seen[i], status, status ? "the cause" : "");
    }
}

TEST(a_callback_hears_of_an_abandoned_user_event)
{
    outcome seen = {0};
    claret_event *user = new_user_event();
    OK(claret_event_on_end(user, note_end, &seen));
    claret_event_release(user);
    check_outcome(&seen, CLARET_ERROR_VALUE, "released without having been set");
}

/* On some drivers a wait returns before the callback in one run of three. */
TEST(a_wait_returns_after_the_callbacks)
{
    claret_array *y = new_ramp(shared_queue(), ITEMS, 0);
    atomic_int calls = 0;
    for (int i = 1; i <= 200; i++) {
        claret_event *event = add_after(shared_queue(), y, 1, NOTHING);
        OK(claret_event_on_end(event, count_end, &calls));
        OK(claret_event_on_end(event, count_end, &calls));
        OK(claret_event_wait(event));
        assert_int_equal(calls, 2 * i);
        claret_event_release(event);
    }
    RELEASE(y);
}

typedef struct relay {
    claret_array *y;
    claret_event *done;
    int rounds;
} relay;

static void go_round(claret_event *event, claret_status status, void *user)
{
    relay *r = user;
    claret_queue *queue = NULL;
    claret_event *next = NULL;
    bool good = !status && !claret_event_wait(event) && !count_off_ramp(r->y, ++r->rounds);
    if (good && r->rounds < 20)
        good = !claret_queue_open(&queue, NULL) &&
               !mix(queue, r->y, r->y, (mixture){1, 0, 1}, NOTHING, &next) &&
               !claret_event_on_end(next, go_round, r);
    else if (good)
        good = !claret_event_complete(r->done);
    if (!good && claret_event_fail(r->done, CLARET_ERROR_VALUE, claret_error_message())) abort();
    claret_event_release(next);
    claret_queue_release(queue);
}

TEST(a_callback_may_wait_launch_and_open_queues)
{
    relay r = {new_ramp(shared_queue(), ITEMS, 0), new_user_event(), 0};
    claret_event *first = add_after(shared_queue(), r.y, 1, NOTHING);
    OK(claret_event_on_end(first, go_round, &r));
    OK(claret_event_wait(r.done));
    assert_ramp(r.y, 20);
    RELEASE_EVENTS(first, r.done);
    RELEASE(r.y);
}

enum { MEETING = 12 };

static void meet_the_others(claret_event *event, claret_status status, void *arrived)
{
    count_end(event, status, arrived);
    await_count(arrived, MEETING);
}

TEST(a_callback_that_blocks_stops_no_other)
{
    atomic_int arrived = 0;
    claret_event *user = new_user_event();
    for (int i = 0; i < MEETING; i++)
        OK(claret_event_on_end(user, meet_the_others, &arrived));
    OK(claret_event_complete(user));
    OK(claret_event_wait(user));
    assert_int_equal(arrived, MEETING);
    RELEASE_EVENTS(user);
}

static claret_status double_it(void *const *data, void *unused)
{
    (void)unused;
    mix_on_host(data[0], data[0], (mixture){2, 0, 0});
    return CLARET_OK;
}

TEST(host_functions_run_in_order_with_kernels)
{
    claret_queue *queue = new_queue(NULL);
    claret_array *y = new_ramp(queue, ITEMS, 0);
    uint64_t before = queue_stats(queue).commands;
    for (int i = 0; i < 5; i++) {
        OK(mix(queue, y, y, (mixture){1, 0, 1}, NOTHING, NULL));
        OK(claret_queue_call(queue, double_it, NULL, HOST(.writes = CLARET_ARRAYS(y))));
    }
    int32_t host[ITEMS];
    OK(claret_download(y, host, sizeof host));
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(host[i], 32 * i + 62);
    assert_int_equal(queue_stats(queue).commands - before, 11);
    RELEASE(y);
    claret_queue_release(queue);
}

/* Of one array: reads the odd elements backwards and an empty view, and writes the even ones. */
static claret_status weave(void *const *data, void *unused)
{
    (void)unused;
    if (data[1]) return claret_error_set(CLARET_ERROR_VALUE, "an empty array has a pointer");
    for (int i = 0; i < ITEMS; i += 2)
        ((int32_t *)data[2])[i] = ((const int32_t *)data[0])[-i];
    return CLARET_OK;
}

TEST(a_host_function_sees_views_by_their_strides)
{
    claret_array *y = new_ramp(shared_queue(), ITEMS, 0), *odd, *even, *empty;
    claret_buffer *buffer = claret_array_buffer(y);
    claret_shape half = CLARET_SHAPE(ITEMS / 2);
    OK(claret_array_from_buffer(&odd, shared_queue(), buffer, 4 * (ITEMS - 1), CLARET_I32, half,
                                (int64_t[]){-8}));
    OK(claret_array_from_buffer(&even, shared_queue(), buffer, 0, CLARET_I32, half,
                                (int64_t[]){8}));
    OK(claret_empty(&empty, shared_queue(), CLARET_I32, CLARET_SHAPE(0), NULL));
    OK(claret_queue_call(shared_queue(), weave, NULL,
                         HOST(.reads = CLARET_ARRAYS(odd, empty), .writes = CLARET_ARRAYS(even))));
    RELEASE(odd, even, empty);
    int32_t host[ITEMS];
    OK(claret_download(y, host, sizeof host));
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(host[i], i % 2 ? i : ITEMS - 1 - i);
    RELEASE(y);
}

/* In any other order, PoCL frees the record of a map that is still queued. */
TEST(an_unmap_follows_a_map_of_the_same_memory_on_another_queue)
{
    for (int by_function = 0; by_function < 2; by_function++) {
        claret_queue *slow = new_cpu_queue(), *fast = new_cpu_queue();
        claret_array *x = new_ramp(fast, ITEMS, 0);
        atomic_int calls = 0;
        cl_event gate = close_gate(slow);
        OK(claret_queue_call(slow, count_call, &calls, HOST(.reads = CLARET_ARRAYS(x))));
        claret_mapping *mapping = NULL;
        if (by_function)
            OK(claret_queue_call(fast, count_call, &calls, HOST(.reads = CLARET_ARRAYS(x))));
        else
            OK(claret_array_map(&mapping, x, CLARET_ACCESS_READ, NULL));
        claret_mapping_release(mapping);
        claret_event *unmapped = new_marker(fast, NOTHING);
        give_time_to(fast);
        claret_event_state early = claret_event_poll(unmapped);
        open_gate(gate);
        assert_true(early < CLARET_EVENT_COMPLETE);
        OK(claret_queue_finish(slow));
        OK(claret_queue_finish(fast));
        assert_int_equal(calls, 1 + by_function);
        RELEASE_EVENTS(unmapped);
        RELEASE(x);
        claret_queue_release(slow);
        claret_queue_release(fast);
    }
}

typedef struct life {
    atomic_int frees, runs, may_return;
    int frees_while_running;
    claret_status status;
} life;

static claret_status live(void *const *data, void *user)
{
    (void)data;
    life *self = user;
    self->runs++;
    await_count(&self->may_return, 1);
    self->frees_while_running = self->frees;
    return self->status ? claret_error_set(self->status, "it broke") : CLARET_OK;
}

TEST(user_data_lives_until_the_function_has_run)
{
    life data = {0};
    claret_event *user = new_user_event(), *event;
    OK(claret_queue_call(shared_queue(), live, &data,
                         HOST(AFTER(user), .event = &event, .free_user = count_free)));
    claret_event *later = new_marker(shared_queue(), NOTHING);
    give_time_to(shared_queue());
    assert_state(event, CLARET_EVENT_QUEUED);
    assert_int_equal(data.runs + data.frees, 0);
    OK(claret_event_complete(user));
    await_count(&data.runs, 1);
    assert_state(event, CLARET_EVENT_RUNNING);
    assert_state(later, CLARET_EVENT_QUEUED);
    data.may_return = 1;
    OK(claret_event_wait(event));
    assert_true(data.runs == 1 && data.frees == 1 && data.frees_while_running == 0);
    RELEASE_EVENTS(user, event, later);
}

TEST(user_data_is_freed_once_after_a_failure_or_a_skip)
{
    claret_queue *queue = new_queue(NULL);
    life fails = {.may_return = 1, .status = CLARET_ERROR_FORMAT};
    life skipped = {.may_return = 1}, later = {.may_return = 1}, refused = {0};
    claret_event *event;
    char name[] = "parse";
    OK(claret_queue_call(queue, live, &fails,
                         HOST(.event = &event, .name = name, .free_user = count_free)));
    name[0] = 'X';
    OK(claret_queue_call(queue, live, &skipped, HOST(AFTER(event), .free_user = count_free)));
    OK(claret_queue_call(queue, live, &later, HOST(.free_user = count_free)));
    FAILS(CLARET_ERROR_VALUE, "NULL",
          claret_queue_call(queue, live, &refused, HOST(AFTER(NULL), .free_user = count_free)));
    FAILS(CLARET_ERROR_VALUE, "NULL",
          claret_queue_call(queue, live, &refused,
                            HOST(.reads = CLARET_ARRAYS(NULL), .free_user = count_free)));
    FAILS(CLARET_ERROR_LIMIT, "256 arrays",
          claret_queue_call(queue, live, &refused, HOST(.reads.count = 200, .writes.count = 57)));
    FAILS(CLARET_ERROR_FORMAT, "parse failed: it broke", claret_queue_finish(queue));
    OK(claret_queue_finish(queue));
    assert_true(fails.runs == 1 && skipped.runs == 0 && later.runs == 1 && refused.runs == 0);
    assert_true(fails.frees == 1 && skipped.frees == 1 && later.frees == 1 && refused.frees == 0);
    RELEASE_EVENTS(event);
    claret_queue_release(queue);
}

typedef struct neighbours {
    claret_queue *own, *behind, *apart;
    claret_array *written, *read; /* both on `apart` */
    claret_event *event, *follower;
} neighbours;

static bool is_refused(claret_status status)
{
    return status == CLARET_ERROR_VALUE && strstr(claret_error_message(), "cannot wait");
}

static claret_status try_waits(void *const *data, void *user)
{
    (void)data;
    const neighbours *n = user;
    int32_t host[ITEMS] = {0};
    cl_mem raw;
    const bool as_expected[] = {
        is_refused(claret_queue_finish(n->own)),
        is_refused(claret_event_wait(n->event)),
        is_refused(claret_event_wait(n->follower)),
        is_refused(claret_queue_finish(n->behind)),
        is_refused(claret_download(n->written, host, sizeof host)),
        is_refused(claret_array_write(n->read, host, NULL, NULL)),
        is_refused(claret_buffer_cl(&raw, claret_array_buffer(n->read), n->apart)),
        !count_off_ramp(n->read, 9),
        !claret_queue_finish(n->apart),
        !mix(n->own, n->written, n->written, (mixture){1, 0, 1}, NOTHING, NULL),
    };
    for (size_t i = 0; i < CLR_COUNT(as_expected); i++)
        if (!as_expected[i]) return clr_fail(CLARET_ERROR_VALUE, "call %zu went wrong", i);
    return CLARET_OK;
}

TEST(a_host_function_may_call_the_library_but_not_wait_for_itself)
{
    neighbours n = {.own = new_queue(NULL), .behind = new_queue(NULL), .apart = new_queue(NULL)};
    n.written = new_ramp(n.apart, ITEMS, 0);
    n.read = new_ramp(n.apart, ITEMS, 9);
    OK(mix(n.apart, n.written, n.written, (mixture){1, 0, 1}, NOTHING, NULL));
    claret_event *user = new_user_event();
    OK(claret_queue_call(n.own, try_waits, &n,
                         HOST(AFTER(user), .event = &n.event, .reads = CLARET_ARRAYS(n.read),
                              .writes = CLARET_ARRAYS(n.written))));
    OK(claret_queue_marker(n.behind, COMMAND(AFTER(n.event))));
    n.follower = new_marker(n.behind, NOTHING);
    OK(claret_event_complete(user));
    OK(claret_event_wait(n.follower));
    OK(claret_queue_finish(n.own));
    assert_ramp(n.written, 2);
    RELEASE_EVENTS(user, n.event, n.follower);
    RELEASE(n.written, n.read);
    claret_queue_release(n.own);
    claret_queue_release(n.behind);
    claret_queue_release(n.apart);
}

enum { RING = 3, BY_FINISH = 0, BY_EVENT, BY_DOWNLOAD, BY_HANDLE, WAYS };

typedef struct member {
    claret_queue *queue;
    claret_array *array;
    claret_event *event;
    const struct member *next;
    int way;
    atomic_int *running, *refusals;
} member;

static claret_status wait_for_next(void *const *data, void *user)
{
    (void)data;
    const member *self = user, *next = self->next;
    ++*self->running;
    await_count(self->running, RING);
    int32_t host[ITEMS];
    claret_buffer *buffer = claret_array_buffer(next->array);
    claret_status status = self->way == BY_FINISH  ? claret_queue_finish(next->queue)
                           : self->way == BY_EVENT ? claret_event_wait(next->event)
                           : self->way == BY_DOWNLOAD
                               ? claret_download(next->array, host, sizeof host)
                               : claret_buffer_cl(&(cl_mem){NULL}, buffer, next->queue);
    if (!is_refused(status)) return status;
    ++*self->refusals;
    return CLARET_OK;
}

TEST(of_host_functions_in_a_ring_of_waits_one_is_refused)
{
    for (int way = 0; way < WAYS; way++) {
        atomic_int running = 0, refusals = 0;
        member ring[RING];
        claret_event *start = new_user_event();
        for (int i = 0; i < RING; i++) {
            member *m = &ring[i];
            *m = (member){new_queue(NULL), .next = &ring[(i + 1) % RING], .way = (way + i) % WAYS,
                          .running = &running, .refusals = &refusals};
            m->array = new_ramp(m->queue, ITEMS, 0);
            OK(claret_queue_call(
                m->queue, wait_for_next, m,
                HOST(AFTER(start), .event = &m->event, .writes = CLARET_ARRAYS(m->array))));
            assert_true(claret_event_is_held(m->event));
        }
        OK(claret_event_complete(start));
        for (int i = 0; i < RING; i++)
            OK(claret_event_wait(ring[i].event));
        assert_int_equal(refusals, 1);
        for (int i = 0; i < RING; i++) {
            assert_false(claret_event_is_held(ring[i].event));
            RELEASE_EVENTS(ring[i].event);
            RELEASE(ring[i].array);
            claret_queue_release(ring[i].queue);
        }
        RELEASE_EVENTS(start);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_callback_runs_once_however_and_whenever_its_event_ends),
        cmocka_unit_test(a_callback_hears_of_an_abandoned_user_event),
        cmocka_unit_test(a_wait_returns_after_the_callbacks),
        cmocka_unit_test(a_callback_may_wait_launch_and_open_queues),
        cmocka_unit_test(a_callback_that_blocks_stops_no_other),
        cmocka_unit_test(host_functions_run_in_order_with_kernels),
        cmocka_unit_test(a_host_function_sees_views_by_their_strides),
        cmocka_unit_test(an_unmap_follows_a_map_of_the_same_memory_on_another_queue),
        cmocka_unit_test(user_data_lives_until_the_function_has_run),
        cmocka_unit_test(user_data_is_freed_once_after_a_failure_or_a_skip),
        cmocka_unit_test(a_host_function_may_call_the_library_but_not_wait_for_itself),
        cmocka_unit_test(of_host_functions_in_a_ring_of_waits_one_is_refused),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
