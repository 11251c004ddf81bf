/* Runs the tests of a program, in this process and in new ones, and reports their failures. */
#include "support.h"

#include "base/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCRATCH_VARIABLE "CLARET_TEST_SCRATCH"
enum { CHILD_SECONDS = 300, MOST_VARIABLES = 1024 };

static const char *role_here;

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprint_error(format, args);
    va_end(args);
    print_error("\n");
    _fail(file, line);
    abort();
}

void skip_because(const char *reason)
{
    print_message("skipped: %s\n", reason);
    skip();
    abort();
}

void check_failure(claret_status got, claret_status wanted, const char *words, const char *file,
                   int line)
{
    if (got != wanted || !strstr(claret_error_message(), words))
        fail_at(file, line, "wanted %s with \"%s\", and got %s: %s", claret_status_name(wanted),
                words, claret_status_name(got), got ? claret_error_message() : "");
}

string formatted(const char *format, ...)
{
    string result;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(result.text, sizeof result.text, format, args);
    va_end(args);
    REQUIRE(length >= 0 && length < PATH_MAX);
    return result;
}

string scratch_path(const char *name)
{
    return formatted("%s/%s", getenv(SCRATCH_VARIABLE), name);
}

void write_file(const char *path, const char *text)
{
    OK(clr_make_folders(formatted("%.*s", (int)(strrchr(path, '/') - path), path).text));
    FILE *stream = fopen(path, "w");
    REQUIRE(stream);
    fputs(text, stream);
    REQUIRE(fclose(stream) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int run_as_child(const struct CMUnitTest *tests, size_t count, const char *name)
{
    alarm(CHILD_SECONDS); /* a hang becomes a failure */
    for (size_t i = 0; i < count; i++)
        if (strcmp(tests[i].name, name) == 0)
            return _cmocka_run_group_tests(name, &tests[i], 1, NULL, NULL);
    return EXIT_FAILURE;
}

static int run_as_parent(const struct CMUnitTest *tests, size_t count, const char *pattern)
{
    const char *temporary = getenv("TMPDIR");
    string scratch = formatted("%s/claret-test-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch.text) || setenv(SCRATCH_VARIABLE, scratch.text, 1)) return EXIT_FAILURE;
    /* Saving a program makes PoCL compile it a second time. Tests of the cache turn it on. */
    setenv("CLARET_CACHE_MB", "0", 1);
    cmocka_set_test_filter(pattern);
    int failures = _cmocka_run_group_tests("tests", tests, count, NULL, NULL);
    nftw(scratch.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failures;
}

int run_tests_of(const struct CMUnitTest *tests, size_t count, int argc, char **argv)
{
    role_here = argc > 2 ? argv[2] : NULL;
    int failures =
        role_here ? run_as_child(tests, count, argv[1]) : run_as_parent(tests, count, argv[1]);
    close_shared_queue();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

const char *child_role(void)
{
    return role_here;
}

static bool is_changed(const char *variable, const char *const *changes)
{
    size_t length = strcspn(variable, "=");
    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(*changes, variable, length) == 0)
            return true;
    return false;
}

static void change_environment(const char *out[MOST_VARIABLES], const char *const *changes)
{
    size_t count = 0;
    for (const char *const *change = changes; change && *change; change++)
        if (strchr(*change, '=')) out[count++] = *change;
    for (char **variable = environ; *variable && count < MOST_VARIABLES - 1; variable++)
        if (!is_changed(*variable, changes)) out[count++] = *variable;
    out[count] = NULL;
}

pid_t start_child(const char *test, const char *role, const char *const *environment)
{
    string log = scratch_path("child.log");
    const char *variables[MOST_VARIABLES], *arguments[] = {"child", test, role, NULL};
    change_environment(variables, environment);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, log.text, O_WRONLY | O_CREAT | O_APPEND, 0600);
    posix_spawn_file_actions_adddup2(&actions, 1, 2);
    pid_t child;
    int status = posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char **)arguments,
                             (char **)variables);
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(status == 0);
    return child;
}

void run_child(const char *test, const char *role, const char *const *environment)
{
    unlink(scratch_path("child.log").text);
    await_child(start_child(test, role, environment), role);
}

void await_child(pid_t child, const char *role)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    clr_text output = {0};
    OK(clr_file_read(&output, scratch_path("child.log").text, 64 * MIB));
    bool skipped = strstr(clr_text_string(&output), "[  SKIPPED ]") != NULL;
    if (status || skipped) fputs(clr_text_string(&output), stderr);
    clr_text_free(&output);
    if (status) FAIL("the process \"%s\" ended with wait status %#x", role, (unsigned)status);
    if (skipped) skip_because("its process did");
}
