/* The line that a terminal shows during a long build. A gate in the driver's table holds builds up.
 */
#include "support/support.h"

#include "base/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

static const char LINE[] = "claret: compiling kernels (2 s)";

static __typeof__(clr_cl.BuildProgram) real_build;
static int reader = -1, own_stderr = -1; /* the far end of stderr, and the one that it replaces */
static atomic_bool is_gate_open;

static cl_int CL_API_CALL held_build(cl_program program, cl_uint count, const cl_device_id *devices,
                                     const char *options,
                                     void(CL_CALLBACK *notify)(cl_program, void *), void *user)
{
    (void)program, (void)count, (void)devices, (void)options, (void)notify, (void)user;
    while (!is_gate_open)
        clr_sleep_briefly();
    /* The real compiler would take a time of its own. */
    return CL_OUT_OF_RESOURCES;
}

static void *build(void *text)
{
    claret_program *program;
    if (!claret_program_from_text(&program, shared_queue(), text, NULL))
        claret_program_release(program);
    return NULL;
}

static void capture_stderr(bool as_terminal)
{
    int ends[2];
    if (as_terminal) {
        ends[0] = posix_openpt(O_RDWR | O_NOCTTY);
        if (ends[0] < 0 || grantpt(ends[0]) || unlockpt(ends[0])) skip_because("no terminals");
        ends[1] = open(ptsname(ends[0]), O_WRONLY | O_NOCTTY);
        REQUIRE(ends[1] >= 0);
    } else {
        REQUIRE(!pipe(ends));
    }
    REQUIRE(shared_queue());
    reader = ends[0];
    own_stderr = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
    real_build = clr_cl.BuildProgram;
    clr_cl.BuildProgram = held_build;
    is_gate_open = false;
}

static void restore_stderr(void)
{
    clr_cl.BuildProgram = real_build;
    dup2(own_stderr, STDERR_FILENO);
    close(own_stderr);
    close(reader);
}

/* Waits for the first bytes, and gives all that have come. */
static string read_stderr(int milliseconds)
{
    string got = {{0}};
    struct pollfd watched = {reader, POLLIN, 0};
    for (ssize_t length = 0, more = 1; more > 0 && poll(&watched, 1, milliseconds) > 0;) {
        more = read(reader, got.text + length, sizeof got.text - 1 - (size_t)length);
        length += more;
        milliseconds = 100;
    }
    return got;
}

static int count_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    REQUIRE(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

typedef struct watched_builds {
    string during, after;
    double seconds; /* until the first bytes */
} watched_builds;

/* Holds two builds at once, until stderr has something or the time is up. */
static watched_builds watch_builds(bool as_terminal, int milliseconds)
{
    static char texts[][32] = {"kernel void first(void) {}", "kernel void second(void) {}"};
    pthread_t threads[CLR_COUNT(texts)];
    watched_builds seen;
    capture_stderr(as_terminal);
    double began = clr_seconds();
    for (size_t i = 0; i < CLR_COUNT(texts); i++)
        REQUIRE(!pthread_create(&threads[i], NULL, build, texts[i]));
    seen.during = read_stderr(milliseconds);
    seen.seconds = clr_seconds() - began;
    is_gate_open = true;
    for (size_t i = 0; i < CLR_COUNT(texts); i++)
        pthread_join(threads[i], NULL);
    seen.after = read_stderr(100);
    restore_stderr();
    return seen;
}

static void assert_silent(bool as_terminal, int milliseconds)
{
    watched_builds seen = watch_builds(as_terminal, milliseconds);
    assert_string_equal(seen.during.text, "");
    assert_string_equal(seen.after.text, "");
}

TEST(nothing_is_shown_unless_asked_for)
{
    assert_silent(true, 2500);
}

TEST(long_builds_share_one_line_and_erase_it)
{
    claret_set_build_progress(true);
    watched_builds seen = watch_builds(true, 30000);
    assert_true(seen.seconds >= 2);
    assert_string_equal(seen.during.text, LINE);
    size_t length = strlen(LINE), total = strlen(seen.after.text);
    REQUIRE(total >= 3 * length);
    const char *last = seen.after.text + total - 3 * length;
    assert_int_equal(strspn(last, "\b"), length);
    assert_int_equal(strspn(last + length, " "), length);
    assert_int_equal(strspn(last + 2 * length, "\b"), length);
}

TEST(a_short_build_shows_nothing_and_leaves_no_thread)
{
    claret_set_build_progress(true);
    REQUIRE(shared_queue());
    int before = count_threads();
    assert_silent(true, 200);
    assert_true(count_threads() <= before);
}

TEST(a_pipe_gets_nothing)
{
    claret_set_build_progress(true);
    assert_silent(false, 2500);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_shown_unless_asked_for),
        cmocka_unit_test(long_builds_share_one_line_and_erase_it),
        cmocka_unit_test(a_short_build_shows_nothing_and_leaves_no_thread),
        cmocka_unit_test(a_pipe_gets_nothing),
    };
    return RUN_TESTS(tests, argc, argv);
}
