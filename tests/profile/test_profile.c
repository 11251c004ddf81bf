/* Profiles: their rows, their text, their traces, their bounds, and CLARET_PROFILE. */
#include "support/events.h"

#include "base/file.h"
#include "memory/transfer/commands.h"
#include "profile/recorder.h"

#include <jansson.h>
#include <unistd.h>

static claret_profile *take(claret_queues queues)
{
    claret_profile *profile;
    OK(claret_profile_take(&profile, queues));
    return profile;
}

/* The first whose name starts so; all zeros for none. */
static claret_profile_row row_of(const claret_profile *profile, const char *start)
{
    const claret_profile_row *row;
    for (size_t i = 0; (row = claret_profile_row_at(profile, i)); i++)
        if (strncmp(row->name, start, strlen(start)) == 0) return *row;
    return (claret_profile_row){0};
}

/* A command with times of the test's choosing. */
static void invent(claret_queue *queue, const char *name, uint64_t start, uint64_t length)
{
    clr_recorder_add(
        queue->recorder, name,
        &(claret_event_times){sizeof(claret_event_times), start, start, start, start + length});
}

static json_t *load_trace(const char *path)
{
    json_error_t error;
    json_t *trace = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    if (!trace) FAIL("%s:%d: %s", path, error.line, error.text);
    return trace;
}

static json_t *trace_of(claret_queues queues)
{
    claret_profile *profile = take(queues);
    OK(claret_profile_save_trace(scratch_path("trace.json").text, profile));
    claret_profile_release(profile);
    return load_trace(scratch_path("trace.json").text);
}

typedef struct slice {
    int count, track;
    double start, length;
} slice;

/* Finds the last one that has this name. */
static slice slice_of(json_t *trace, const char *name)
{
    slice found = {0};
    json_t *events = json_object_get(trace, "traceEvents");
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        if (strcmp(json_string_value(json_object_get(event, "name")), name) != 0) continue;
        REQUIRE(!json_unpack(event, "{si sF sF}", "tid", &found.track, "ts", &found.start, "dur",
                             &found.length));
        found.count++;
    }
    return found;
}

TEST(every_command_is_timed_by_name)
{
    claret_queue *queue = QUEUE(.profile = true);
    claret_array *y = new_ramp(queue, ITEMS, 0);
    claret_event *user = new_user_event(), *events[3], *nap;
    atomic_int calls = 0;
    for (int i = 0; i < 3; i++)
        events[i] = add_after(queue, y, 1, i == 1 ? CLARET_EVENTS(user) : NOTHING);
    add_to(y, 1);
    OK(claret_queue_call(queue, count_call, &calls,
                         HOST(.name = "mine", .event = &nap, .reads = CLARET_ARRAYS(y))));
    OK(claret_queue_barrier(queue, NULL));
    OK(claret_event_complete(user));
    assert_ramp(y, 4);

    claret_profile *profile = take(CLARET_QUEUES(queue));
    uint64_t total = 0;
    claret_event_times times = {.size = sizeof times};
    for (int i = 0; i < 3; i++) {
        OK(claret_event_get_times(&times, events[i]));
        total += times.ended - times.started;
    }
    claret_profile_row row = row_of(profile, "mix_in");
    assert_true(row.calls == 3 && row.total == total && row.mean == (double)total / 3);
    OK(claret_event_get_times(&times, nap));
    assert_true(row_of(profile, "mine").calls == 1 && times.ended > times.started);
    assert_int_equal(row_of(profile, "mine").total, times.ended - times.started);
    assert_int_equal(row_of(profile, "map: add").calls, 1);
    assert_int_equal(row_of(profile, "upload").calls, 1);
    assert_int_equal(row_of(profile, "download").calls, 1);
    assert_int_equal(claret_profile_describe(profile)->calls, queue_stats(queue).commands);
    assert_int_equal(claret_profile_describe(profile)->untimed, 0);
    claret_profile_release(profile);
    RELEASE_EVENTS(user, events[0], events[1], events[2], nap);
    RELEASE(y);
    claret_queue_release(queue);
}

TEST(the_table_adds_up_queues_with_the_largest_first)
{
    claret_queue *a = QUEUE(.profile = true), *b = QUEUE(.profile = true);
    invent(a, "small\x1b[2J\n", 0, 1000000);
    invent(a, "größe %s", 0, 1000000);
    invent(b, "größe %s", 0, 2001001);
    clr_recorder_add(b->recorder, "lost", &(claret_event_times){0});
    claret_profile *profile = take(CLARET_QUEUES(a, b));
    claret_queue_release(a);
    claret_queue_release(b);
    const claret_profile_row *first = claret_profile_row_at(profile, 0);
    assert_true(first->shortest == 1000000 && first->longest == 2001001);
    assert_null(claret_profile_row_at(profile, 2));
    char *table;
    OK(claret_profile_table(&table, profile));
    assert_string_equal(table, "    calls     total ms      mean us   share  name\n"
                               "        2        3.001     1500.501   75.0%  größe %s\n"
                               "        1        1.000     1000.000   25.0%  small?[2J?\n"
                               "        3        4.001     1333.667  100.0%  (all)\n"
                               "        1                                    (untimed)\n");
    claret_free(table);
    claret_profile_release(profile);
}

TEST(a_reset_forgets_what_was_queued)
{
    claret_queue *queue = QUEUE(.profile = true);
    claret_array *y = new_ramp(queue, ITEMS, 0);
    claret_profile *before = take(CLARET_QUEUES(queue));
    cl_event gate = close_gate(queue);
    OK(mix(queue, y, y, (mixture){1, 0, 1}, NOTHING, NULL));
    OK(claret_queue_reset_profile(queue));
    OK(mix(queue, y, y, (mixture){1, 0, 1}, NOTHING, NULL));
    open_gate(gate);
    claret_profile *after = take(CLARET_QUEUES(queue));
    assert_int_equal(claret_profile_describe(after)->calls, 1);
    assert_int_equal(row_of(after, "mix_in").calls, 1);
    assert_int_equal(row_of(before, "upload").calls, 1);
    claret_profile_release(before);
    claret_profile_release(after);
    RELEASE(y);
    claret_queue_release(queue);
}

TEST(a_trace_keeps_names_as_text)
{
    static const char *const names[][2] = {
        {"\"},{\"ph\\", NULL},
        {"line\nbreak\t\x01\x7f\xc2\x85 %s</script>", NULL},
        {"größe 速度 \xf0\x9f\x8d\x87", NULL},
        {"", NULL},
        {"cut \xe9\x80", "cut \uFFFD\uFFFD"},
        {"overlong \xc0\xa2", "overlong \uFFFD\uFFFD"},
        {"surrogate \xed\xa0\x80\xff", "surrogate \uFFFD\uFFFD\uFFFD\uFFFD"},
    };
    claret_queue *queue = QUEUE(.profile = true);
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        invent(queue, names[i][0], i, 1);
    json_t *trace = trace_of(CLARET_QUEUES(queue));
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        assert_int_equal(slice_of(trace, names[i][names[i][1] != NULL]).count, 1);
    json_decref(trace);
    claret_queue_release(queue);
}

TEST(a_trace_has_a_track_for_each_queue_and_more_for_overlaps)
{
    claret_queue *a = QUEUE(.profile = true), *b = QUEUE(.profile = true);
    invent(a, "follows", 9000, 250);
    invent(a, "first", 5000, 4000);
    invent(a, "overlaps", 8000, 4000);
    invent(b, "beside", 6500, 1);
    json_t *trace = trace_of(CLARET_QUEUES(b, a));
    slice first = slice_of(trace, "first"), follows = slice_of(trace, "follows");
    slice overlaps = slice_of(trace, "overlaps"), beside = slice_of(trace, "beside");
    assert_true(first.start == 0 && first.length == 4 && beside.start == 1.5);
    assert_true(follows.start == 4 && follows.length == 0.25 && follows.track == first.track);
    assert_true(overlaps.track != first.track);
    assert_true(beside.track != first.track && beside.track != overlaps.track);
    json_decref(trace);
    claret_queue_release(a);
    claret_queue_release(b);
}

TEST(a_million_commands_keep_exact_totals_and_the_latest_calls)
{
    enum { COMMANDS = 1000000, NAMES = 2 * CLR_MOST_ROWS };
    claret_queue *queue = QUEUE(.profile = true);
    for (uint64_t i = 0; i < COMMANDS; i++) {
        char name[32] = "same";
        if (i && i <= NAMES) snprintf(name, sizeof name, "step %d", (int)i);
        invent(queue, name, i * 1000, 7);
    }
    claret_profile *profile = take(CLARET_QUEUES(queue));
    const claret_profile_info *info = claret_profile_describe(profile);
    assert_true(info->calls == COMMANDS && info->total == 7 * info->calls);
    assert_true(info->traced == CLR_MOST_CALLS && info->row_count == CLR_MOST_ROWS + 1);
    assert_int_equal(row_of(profile, "(other names)").calls, NAMES - CLR_MOST_ROWS + 1);
    claret_profile_release(profile);
    json_t *trace = trace_of(CLARET_QUEUES(queue));
    slice last = slice_of(trace, "same");
    assert_true(last.count == CLR_MOST_CALLS && last.start == CLR_MOST_CALLS - 1);
    assert_int_equal(
        json_integer_value(json_object_get(json_object_get(trace, "otherData"), "dropped")),
        COMMANDS - CLR_MOST_CALLS);
    json_decref(trace);
    claret_queue_release(queue);
}

static atomic_int releases;
static __typeof__(clReleaseEvent) *release_event;

static cl_int count_release(cl_event event)
{
    releases++;
    return release_event(event);
}

TEST(events_go_back_to_the_driver_as_commands_end)
{
    skip_on_early_rusticl("its own clFinish does not wait");
    enum { LAUNCHES = 3000, BATCH = 20, MOST_KEPT = 400 };
    IN_NEW_PROCESS(NULL);
    for (int out_of_order = 0; out_of_order < 2; out_of_order++) {
        claret_queue *queue = QUEUE(.profile = true, .out_of_order = out_of_order);
        claret_array *y = new_ramp(queue, ITEMS, 0);
        if (!release_event) release_event = clr_cl.ReleaseEvent;
        clr_cl.ReleaseEvent = count_release;
        releases = 0;
        for (int i = 1; i <= LAUNCHES; i++) {
            OK(mix(queue, y, y, (mixture){1, 0, 1}, NOTHING, NULL));
            if (i % BATCH == 0) CL_OK(RAW(clFinish)(claret_queue_cl(queue)));
            assert_true(i - releases < MOST_KEPT);
        }
        claret_profile *profile = take(CLARET_QUEUES(queue));
        assert_int_equal(row_of(profile, "mix_in").calls, LAUNCHES);
        claret_profile_release(profile);
        RELEASE(y);
        claret_queue_release(queue);
    }
}

TEST(misuse_is_refused)
{
    claret_queue *queue = QUEUE(.profile = true);
    claret_profile *profile;
    FAILS(CLARET_ERROR_VALUE, "`profile`",
          claret_profile_take(&profile, CLARET_QUEUES(queue, shared_queue())));
    FAILS(CLARET_ERROR_VALUE, "same", claret_profile_take(&profile, CLARET_QUEUES(queue, queue)));
    FAILS(CLARET_ERROR_VALUE, "NULL", claret_profile_take(&profile, CLARET_QUEUES(NULL)));
    FAILS(CLARET_ERROR_VALUE, "at least one", claret_profile_take(&profile, (claret_queues){0}));
    FAILS(CLARET_ERROR_VALUE, "`profile`", claret_queue_reset_profile(shared_queue()));
    profile = take(CLARET_QUEUES(queue));
    FAILS(CLARET_ERROR_IO, "absent/t.json",
          claret_profile_save_trace(scratch_path("absent/t.json").text, profile));
    claret_profile_release(profile);
    json_decref(trace_of(CLARET_QUEUES(queue))); /* an empty one is still JSON */
    claret_queue_release(queue);
}

/* This work never mentions a profile. It releases one of its queues, and waits for neither. */
static void run_unchanged_program(void)
{
    static claret_array *y;
    claret_queue *gone = new_queue(NULL);
    y = new_ramp(shared_queue(), ITEMS, 0);
    for (int i = 0; i < 10; i++)
        OK(mix(i % 2 ? gone : shared_queue(), y, y, (mixture){1, 0, 1}, NOTHING, NULL));
    claret_queue_release(gone);
    REQUIRE(chdir("/") == 0);
    exit(EXIT_SUCCESS);
}

static bool child_printed(const char *words)
{
    clr_text log = {0};
    OK(clr_file_read(&log, scratch_path("child.log").text, MIB));
    bool found = strstr(clr_text_string(&log), words) != NULL;
    clr_text_free(&log);
    return found;
}

TEST(the_variable_reports_at_exit)
{
    if (child_role()) {
        REQUIRE(chdir(scratch_path(".").text) == 0);
        run_unchanged_program();
    }
    skip_on_early_rusticl("it has no clock");
    run_child(__func__, "off", ENV("CLARET_PROFILE=0"));
    assert_false(child_printed("mix_in"));
    run_child(__func__, "table", ENV("CLARET_PROFILE=1"));
    assert_true(child_printed("\n       10 ") && child_printed("%  mix_in\n"));
    run_child(__func__, "trace", ENV("CLARET_PROFILE=relative.json"));
    assert_false(child_printed("mix_in"));
    json_t *trace = load_trace(scratch_path("relative.json").text);
    slice last = slice_of(trace, "mix_in"), upload = slice_of(trace, "upload");
    assert_true(last.count == 10 && last.start > upload.start);
    json_decref(trace);
}

TEST(work_that_cannot_end_does_not_stop_the_report)
{
    if (child_role()) {
        static claret_array *y;
        claret_queue *queue = new_cpu_queue(); /* a card's driver may itself wait at exit */
        OK(claret_empty(&y, queue, CLARET_I32, CLARET_SHAPE(ITEMS), NULL));
        close_gate(queue);
        OK(clr_buffer_touch(claret_array_buffer(y), queue));
        exit(EXIT_SUCCESS);
    }
    run_child(__func__, "stuck", ENV("CLARET_PROFILE=1"));
    assert_true(child_printed("(untimed)"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_is_timed_by_name),
        cmocka_unit_test(the_table_adds_up_queues_with_the_largest_first),
        cmocka_unit_test(a_reset_forgets_what_was_queued),
        cmocka_unit_test(a_trace_keeps_names_as_text),
        cmocka_unit_test(a_trace_has_a_track_for_each_queue_and_more_for_overlaps),
        cmocka_unit_test(a_million_commands_keep_exact_totals_and_the_latest_calls),
        cmocka_unit_test(events_go_back_to_the_driver_as_commands_end),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(the_variable_reports_at_exit),
        cmocka_unit_test(work_that_cannot_end_does_not_stop_the_report),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
