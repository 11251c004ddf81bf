/* Long runs stay flat, and the cache of kernels stays within its bound. */
#include "support/events.h"
#include "support/tour.h"

#include "base/clock.h"
#include "program/memory_cache.h"
#include "runtime/backlog.h"
#include "runtime/queue.h"

#include <glob.h>
#include <malloc.h>

#ifdef __SANITIZE_ADDRESS__
enum { OPERATIONS = 20000 }; /* it is slow, and finds leaks by itself */
#else
enum { OPERATIONS = 1000000 };
#endif
enum { LIVE = 16, LONGEST = 2000, PHASES = 10 };

typedef struct run {
    uint64_t seed;
    int period; /* the operations after which the same ones start again; 0 for never */
    claret_queue *queues[3];
    claret_array *arrays[LIVE]; /* ramps */
    int32_t firsts[LIVE];
    const job *next_job;
    atomic_int ends;
    int wanted_ends;
} run;

static int below(run *r, int limit)
{
    return (int)(next_random(&r->seed) >> 8 & INT_MAX) % limit;
}

static void replace(run *r, int slot, claret_array *array, int32_t first)
{
    claret_array_release(r->arrays[slot]);
    r->arrays[slot] = array;
    r->firsts[slot] = first;
}

static void take_a_job(run *r, claret_queue *queue)
{
    const job *chosen = r->next_job;
    r->next_job = chosen[1].name ? chosen + 1 : tour;
    /* Otherwise each job would cut the pending work in its own way. */
    for (size_t i = 0; r->period && i < CLR_COUNT(r->queues); i++)
        OK(claret_queue_flush(r->queues[i]));
    claret_status status = run_job(chosen, queue);
    if (status && !job_is_excused(chosen, status)) FAIL("%s", claret_error_message());
}

/* These steps wait for the device, or make a handle of the driver's. */
static void do_something_slow(run *r, int slot, claret_queue *queue)
{
    int choice = below(r, 100), first = below(r, 1000);
    if (choice < 40) {
        replace(r, slot, new_ramp(queue, 10 + below(r, LONGEST), first), first);
    } else if (choice < 80) {
        assert_ramp(r->arrays[slot], r->firsts[slot]);
    } else if (choice < 95) {
        claret_event *marker = new_marker(queue, NOTHING);
        OK(claret_event_on_end(marker, count_end, &r->ends));
        r->wanted_ends++;
        claret_event_release(marker);
    } else if (choice < 97) {
        claret_queue_release(r->queues[2]);
        r->queues[2] = QUEUE(.profile = first % 2);
    } else {
        take_a_job(r, queue);
    }
}

static void do_something(run *r)
{
    int choice = below(r, 100), to = below(r, LIVE), from = below(r, LIVE), amount = below(r, 999);
    claret_array *source = r->arrays[from], *made;
    claret_queue *queue = r->queues[below(r, 8) ? 0 : 1 + amount % 2];
    claret_args args = CLARET_ARGS(CLARET_ARG("a", source));
    if (choice < 15) {
        OK(claret_binary(&made, queue, CLARET_OP_ADD, source, amount));
        replace(r, to, made, r->firsts[from] + amount);
    } else if (choice < 25) { /* no two texts need be the same */
        made = evaluate(queue, formatted("v%d = a + %d", below(r, INT_MAX), amount).text, args);
        replace(r, to, made, r->firsts[from] + amount);
    } else if (choice < 55) {
        int cut = claret_array_size(source) > 16 ? 8 : 0;
        OK(claret_view(&made, source, CLARET_INDICES(claret_slice(cut, CLARET_NONE, 1))));
        replace(r, to, made, r->firsts[from] + cut);
    } else if (choice < 80) {
        OK(claret_empty(&made, queue, CLARET_U8, CLARET_SHAPE(1 + below(r, 64 << 10)), NULL));
        claret_array_release(made);
    } else if (choice < 97) {
        FAILS(CLARET_ERROR_INDEX, "", claret_eval(&made, queue, "a[1, 2]", args));
    } else {
        do_something_slow(r, to, queue);
    }
}

typedef struct usage {
    long heap, resident, handles, files, held, programs;
} usage;

static long count_paths(const char *pattern)
{
    glob_t found;
    REQUIRE(!glob(pattern, 0, NULL, &found));
    long count = (long)found.gl_pathc;
    globfree(&found);
    return count;
}

static long resident_bytes(void)
{
    char line[128];
    FILE *stream = fopen("/proc/self/statm", "r");
    REQUIRE(stream && fgets(line, sizeof line, stream));
    fclose(stream);
    return strtol(strchr(line, ' '), NULL, 10) * 4096;
}

/* A pool's blocks level off slowly, and would hide a small leak. So they are counted apart. */
static long take_held_bytes(run *r)
{
    claret_pool *pool = claret_queue_pool(r->queues[0]);
    for (int i = 0; i < LIVE; i++)
        replace(r, i, new_ramp(r->queues[0], LONGEST, 0), 0);
    claret_queue_release(r->queues[2]);
    r->queues[2] = new_queue(NULL);
    OK(claret_queue_finish(r->queues[1]));
    long held = (long)pool_stats(pool).held_bytes;
    claret_pool_free_held(pool);
    OK(claret_queue_finish(r->queues[0]));
    return held;
}

/* A driver's threads free a command some time after they have reported its end. */
static long settled_heap(void)
{
    long lowest = LONG_MAX;
    for (double end = clr_seconds() + 0.1; clr_seconds() < end; clr_sleep_briefly()) {
        struct mallinfo2 heap = mallinfo2();
        lowest = CLR_MIN(lowest, (long)(heap.uordblks + heap.hblkhd));
    }
    return lowest;
}

static void start_period(run *r)
{
    take_a_job(r, r->queues[0]);
    r->seed = 0;
    for (int i = 0; i < LIVE; i++) {
        assert_ramp(r->arrays[i], r->firsts[i]);
        replace(r, i, new_ramp(r->queues[0], LONGEST, 0), 0);
    }
}

static usage run_and_measure(run *r, int operations)
{
    for (int i = 0; i < operations; i++) {
        if (r->period && i % r->period == 0) start_period(r);
        do_something(r);
    }
    for (int i = 0; i < LIVE; i++)
        assert_ramp(r->arrays[i], r->firsts[i]);
    await_count(&r->ends, r->wanted_ends);
    long held = take_held_bytes(r);
    usage now = {settled_heap(), resident_bytes(),
                 handles_kept(), count_paths("/proc/self/fd/*"),
                 held,           (long)programs_built()};
    print_message("heap %ld, resident %ld, pool %ld; %ld handles, %ld files, %ld programs\n",
                  now.heap, now.resident, now.held, now.handles, now.files, now.programs);
    return now;
}

static void assert_stays_flat(int period)
{
    run r = {.period = period,
             .queues = {new_queue(NULL), new_queue(NULL), new_queue(NULL)},
             .next_job = tour};
    start_spying();
    for (int i = 0; i < LIVE; i++)
        r.arrays[i] = new_ramp(r.queues[0], LONGEST, 0);
    for (int pass = 0; pass < 2; pass++) /* New work may be fused only on its second run. */
        for (const job *next = tour; next->name; next++)
            take_a_job(&r, r.queues[0]);
    /* The first phase is long enough to meet even the rare variants of kernels. */
    usage early = run_and_measure(&r, CLR_MAX(OPERATIONS / PHASES, 20000)), late = early;
    for (int phase = 0; phase < PHASES; phase++)
        late = run_and_measure(&r, OPERATIONS / PHASES);
    assert_int_equal(late.programs, early.programs);
    assert_true(late.files <= early.files);
    assert_true(late.handles < early.handles + 20);
    assert_true(late.held < 16 * (long)MIB);
    assert_true(late.heap < early.heap + (long)MIB); /* about a byte for each operation */
#ifndef __SANITIZE_ADDRESS__
    assert_true(late.resident < early.resident + 16 * (long)MIB);
#endif
    release_all(r.arrays, LIVE);
    for (size_t i = 0; i < CLR_COUNT(r.queues); i++)
        claret_queue_release(r.queues[i]);
}

/* Deferred, random work goes on meeting new runs of operations that recur, and fuses each. */
TEST(a_million_mixed_operations_leave_everything_flat)
{
    IN_NEW_PROCESS(ENV("CLARET_DEFER=0"));
    assert_stays_flat(0);
}

TEST(a_long_loop_of_mixed_deferred_operations_leaves_everything_flat)
{
    assert_stays_flat(CLR_MIN(2000, OPERATIONS / PHASES / 10));
}

/* Says whether it took a build. */
static bool builds(claret_array *array, const char *text)
{
    uint64_t before = programs_built();
    OK(claret_eval(NULL, NULL, text, CLARET_ARGS(CLARET_ARG("a", array))));
    OK(claret_queue_flush(claret_array_queue(array)));
    return programs_built() > before;
}

TEST(the_least_recent_kernel_is_evicted_even_while_its_launch_waits)
{
    IN_NEW_PROCESS(NULL);
    clr_most_cached = 2;
    claret_array *array = new_ramp(shared_queue(), ITEMS, 0);
    assert_ramp(array, 0); /* a card keeps the pinned memory of a download */
    start_spying();
    claret_event *gate = new_user_event();
    OK(claret_queue_barrier(shared_queue(), COMMAND(AFTER(gate))));
    assert_true(builds(array, "a += 7") && builds(array, "a -= 2"));
    assert_false(builds(array, "a += 1"));
    assert_true(builds(array, "a *= 1"));
    assert_false(builds(array, "a += 1"));
    assert_true(builds(array, "a -= 3"));
    OK(claret_event_complete(gate));
    claret_event_release(gate);
    assert_ramp(array, 4);
    /* Of the four programs and their kernels, the cache keeps two and a schedule a third. There may
     * also be the queue's last event. */
    for (double deadline = clr_seconds() + 60; handles_kept() > 7; clr_sleep_briefly()) {
        OK(claret_queue_finish(shared_queue()));
        if (clr_seconds() > deadline) FAIL("%ld handles are kept", handles_kept());
    }
    RELEASE(array);
}

static claret_queue *new_queue_in_new_context(cl_context *retained)
{
    const claret_device *device = claret_queue_device(shared_queue());
    claret_context *context;
    OK(claret_context_create(&context, &device, 1));
    claret_queue *queue = QUEUE(.context = context);
    CL_OK(clr_cl.RetainContext(*retained = claret_context_cl(context)));
    claret_context_release(context);
    return queue;
}

/* Each program, queue and buffer of the driver's counts. */
static void assert_only_ours_and_release(cl_context context)
{
    cl_uint count = 0;
    for (double deadline = clr_seconds() + 20; count != 1; clr_sleep_briefly()) {
        CL_OK(
            clr_cl.GetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
        if (clr_seconds() > deadline) FAIL("the context has %u references", count);
    }
    CL_OK(clr_cl.ReleaseContext(context));
}

TEST(every_kind_of_work_lets_go_of_its_context)
{
    cl_context id;
    claret_queue *queue = new_queue_in_new_context(&id);
    run r = {.next_job = tour};
    do
        take_a_job(&r, queue);
    while (r.next_job != tour);
    claret_queue_release(queue);
    assert_only_ours_and_release(id);
    for (const job *next = tour; next->name; next++) /* the other context is none the worse */
        take_a_job(&r, shared_queue());
}

static void launch_and_poll(claret_queue *queue)
{
    claret_array *array;
    OK(claret_empty(&array, queue, CLARET_I32, CLARET_SHAPE(ITEMS), NULL));
    add_to(array, 1);
    claret_event *marker = new_marker(queue, NOTHING);
    while (claret_event_poll(marker) < CLARET_EVENT_COMPLETE)
        clr_sleep_briefly();
    RELEASE_EVENTS(marker);
    RELEASE(array);
    claret_queue_release(queue);
}

TEST(polling_alone_keeps_no_earlier_context)
{
    cl_context earlier, later;
    launch_and_poll(new_queue_in_new_context(&earlier));
    launch_and_poll(new_queue_in_new_context(&later));
    assert_only_ours_and_release(earlier);
    CL_OK(clr_cl.ReleaseContext(later));
}

TEST(a_caller_who_never_waits_is_kept_near_the_device)
{
    enum { COMMANDS = 3 * CLR_MOST_BACKLOG };
    claret_queue *queue = new_cpu_queue();
    OK(claret_queue_set_defers(queue, false)); /* so that each addition is a command */
    claret_array *array = new_ramp(queue, 1 << 18, 0);
    add_to(array, 1);
    claret_event *early = NULL;
    for (int i = 1; i < COMMANDS; i++) {
        if (i == CLR_MOST_BACKLOG) early = new_marker(queue, NOTHING);
        add_to(array, 1);
    }
    assert_true(queue->timeline->completed > CLR_MOST_BACKLOG);
    assert_state(early, CLARET_EVENT_COMPLETE);
    assert_ramp(array, COMMANDS);
    RELEASE_EVENTS(early);
    RELEASE(array);
    claret_queue_release(queue);
}

TEST(a_long_backlog_behind_the_callers_own_event_does_not_hang)
{
    enum { COMMANDS = 2 * CLR_MOST_BACKLOG };
    claret_queue *queue = new_cpu_queue();
    claret_array *array = new_ramp(queue, ITEMS, 0);
    cl_event gate = close_gate(queue);
    for (int i = 0; i < COMMANDS; i++)
        add_to(array, 1);
    open_gate(gate);
    assert_ramp(array, COMMANDS);
    RELEASE(array);
    claret_queue_release(queue);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_mixed_operations_leave_everything_flat),
        cmocka_unit_test(a_long_loop_of_mixed_deferred_operations_leaves_everything_flat),
        cmocka_unit_test(the_least_recent_kernel_is_evicted_even_while_its_launch_waits),
        cmocka_unit_test(every_kind_of_work_lets_go_of_its_context),
        cmocka_unit_test(polling_alone_keeps_no_earlier_context),
        cmocka_unit_test(a_caller_who_never_waits_is_kept_near_the_device),
        cmocka_unit_test(a_long_backlog_behind_the_callers_own_event_does_not_hang),
    };
    return RUN_TESTS(tests, argc, argv);
}
