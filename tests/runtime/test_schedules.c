/* Random programs over several queues give the answer of running each step in turn. */
#include "support/events.h"

enum { QUEUES = 4, ARRAYS = 5, STEPS = 120, ROUNDS = 3, SEEDS = 24, MOST_AFTER = 3 };

typedef struct program {
    uint64_t seed;
    bool with_failures;
    claret_queue *queues[QUEUES];
    bool has_skipped[QUEUES];
    claret_array *arrays[ARRAYS];
    uint32_t expected[ARRAYS][ITEMS];
    struct known_event {
        claret_event *event;
        bool fails, is_unset;
    } events[STEPS];
    size_t event_count;
    atomic_int callbacks, frees;
    int wanted_callbacks, wanted_frees;
} program;

typedef struct step {
    size_t queue, y, x;
    mixture how;
    claret_event *list[MOST_AFTER];
    claret_events after;
    bool is_skipped;
    claret_event **event;
} step;

static size_t pick(program *p, size_t count)
{
    return (size_t)(next_random(&p->seed) >> 8) % count;
}

static void choose_step(step *s, program *p)
{
    *s = (step){.queue = pick(p, QUEUES), .y = pick(p, ARRAYS), .x = pick(p, ARRAYS)};
    s->how = (mixture){(uint32_t)pick(p, 99) * 2 + 3, (uint32_t)pick(p, 99), (uint32_t)pick(p, 99)};
    s->after.items = s->list;
    while (p->event_count && s->after.count < MOST_AFTER && pick(p, 3) == 0) {
        size_t recent = p->event_count - 1 - pick(p, CLR_MIN(p->event_count, 8));
        s->list[s->after.count++] = p->events[recent].event;
        s->is_skipped |= p->events[recent].fails;
    }
    p->has_skipped[s->queue] |= s->is_skipped;
    if (pick(p, 2)) return;
    p->events[p->event_count] = (struct known_event){.fails = s->is_skipped};
    s->event = &p->events[p->event_count++].event;
}

typedef struct host_step {
    mixture how;
    atomic_int *frees;
} host_step;

static claret_status run_host_step(void *const *data, void *user)
{
    mix_on_host(data[1], data[0], ((host_step *)user)->how);
    return CLARET_OK;
}

static void free_host_step(void *user)
{
    count_free(((host_step *)user)->frees);
    free(user);
}

static void call_host(program *p, const step *s)
{
    host_step *user = malloc(sizeof *user);
    REQUIRE(user);
    *user = (host_step){s->how, &p->frees};
    p->wanted_frees++;
    OK(claret_queue_call(p->queues[s->queue], run_host_step, user,
                         HOST(.after = s->after, .event = s->event, .free_user = free_host_step,
                              .reads = CLARET_ARRAYS(p->arrays[s->x]),
                              .writes = CLARET_ARRAYS(p->arrays[s->y]))));
}

static void add_command(program *p)
{
    step s;
    choose_step(&s, p);
    claret_queue *queue = p->queues[s.queue];
    size_t kind = pick(p, 10);
    if (kind == 0)
        OK(claret_queue_marker(queue, COMMAND(.after = s.after, .event = s.event)));
    else if (kind == 1)
        OK(claret_queue_barrier(queue, COMMAND(.after = s.after, .event = s.event)));
    else if (kind < 4)
        call_host(p, &s);
    else
        OK(mix(queue, p->arrays[s.y], p->arrays[s.x], s.how, s.after, s.event));
    if (kind > 1 && !s.is_skipped) mix_on_host(p->expected[s.y], p->expected[s.x], s.how);
    if (!s.event || pick(p, 3)) return;
    OK(claret_event_on_end(*s.event, count_end, &p->callbacks));
    p->wanted_callbacks++;
}

/* The old block goes back to the pool, while work may still wait to use it. */
static void move_array(program *p)
{
    claret_array **array = &p->arrays[pick(p, ARRAYS)], *moved;
    claret_queue *queue = p->queues[pick(p, QUEUES)];
    OK(claret_empty(&moved, queue, CLARET_I32, CLARET_SHAPE(ITEMS), NULL));
    OK(mix(queue, moved, *array, (mixture){0, 1, 0}, NOTHING, NULL));
    claret_array_release(*array);
    *array = moved;
}

static void set_now(claret_event *unused, claret_status status, void *user)
{
    (void)unused;
    const struct known_event *known = user;
    if (status || (known->fails ? claret_event_fail(known->event, CLARET_ERROR_IO, "as planned")
                                : claret_event_complete(known->event)))
        abort();
}

/* This happens either on this thread, or soon on another. */
static void set_user_event(program *p, struct known_event *known)
{
    if (!known->is_unset) return;
    known->is_unset = false;
    claret_event *trigger = new_user_event();
    if (pick(p, 2))
        set_now(NULL, CLARET_OK, known);
    else
        OK(claret_event_on_end(trigger, set_now, known));
    OK(claret_event_complete(trigger));
    claret_event_release(trigger);
}

static void add_step(program *p)
{
    size_t kind = pick(p, 16);
    if (kind == 0)
        move_array(p);
    else if (kind < 3)
        p->events[p->event_count++] =
            (struct known_event){new_user_event(), p->with_failures && pick(p, 4) == 0, true};
    else if (kind < 7 && p->event_count)
        set_user_event(p, &p->events[p->event_count - 1 - pick(p, CLR_MIN(p->event_count, 6))]);
    else
        add_command(p);
}

static void check_arrays(const program *p)
{
    for (size_t i = 0; i < ARRAYS; i++) {
        uint32_t host[ITEMS];
        OK(claret_download(p->arrays[i], host, sizeof host));
        if (memcmp(host, p->expected[i], sizeof host) != 0) FAIL("array %zu is wrong", i);
    }
}

static void settle(program *p)
{
    for (size_t i = p->event_count; i-- > 0;)
        set_user_event(p, &p->events[i]);
    if (!p->with_failures) check_arrays(p); /* which needs no finish */
    for (size_t i = 0; i < QUEUES; i++) {
        claret_status status = claret_queue_finish(p->queues[i]);
        if (p->has_skipped[i] || status) FAILS(CLARET_ERROR_IO, "as planned", status);
        assert_true(p->with_failures || !status);
        p->has_skipped[i] = false;
    }
    check_arrays(p);
    for (size_t i = 0; i < p->event_count; i++)
        assert_int_equal(claret_event_wait(p->events[i].event) != 0, p->events[i].fails);
    assert_int_equal(p->callbacks, p->wanted_callbacks);
    assert_int_equal(p->frees, p->wanted_frees);
    while (p->event_count)
        claret_event_release(p->events[--p->event_count].event);
}

static void run_program(uint64_t seed, bool with_failures)
{
    program p = {.seed = seed, .with_failures = with_failures};
    for (size_t i = 0; i < QUEUES; i++)
        p.queues[i] = QUEUE(.out_of_order = i % 2, .profile = i / 2);
    for (size_t i = 0; i < ARRAYS; i++) {
        p.arrays[i] = new_ramp(p.queues[i % QUEUES], ITEMS, (int32_t)i);
        for (size_t j = 0; j < ITEMS; j++)
            p.expected[i][j] = (uint32_t)(i + j);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < STEPS; i++)
            add_step(&p);
        settle(&p);
    }
    release_all(p.arrays, ARRAYS);
    for (size_t i = 0; i < QUEUES; i++)
        claret_queue_release(p.queues[i]);
}

TEST(any_schedule_gives_the_in_order_answer)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        run_program(seed, false);
}

TEST(failed_events_skip_exactly_their_dependents)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        run_program(seed, true);
}

static bool never(void *unused)
{
    (void)unused;
    return false;
}

TEST(an_interrupt_check_changes_no_answer)
{
    claret_set_interrupt_check(never, NULL);
    for (uint64_t seed = 1; seed <= SEEDS / 2; seed++)
        run_program(SEEDS + seed, seed % 2);
    claret_set_interrupt_check(NULL, NULL);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_schedule_gives_the_in_order_answer),
        cmocka_unit_test(failed_events_skip_exactly_their_dependents),
        cmocka_unit_test(an_interrupt_check_changes_no_answer),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
