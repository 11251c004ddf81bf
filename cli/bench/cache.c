/* The benchmark's check of the program cache: a second process should compile nothing. */
#include "bench/measure.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static bool spawn_self(pid_t *child, char *const argv[], int output)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) return false;
    bool started = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
                   posix_spawn(child, "/proc/self/exe", &actions, NULL, argv, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

/* What this program prints when run with `argv`, or NULL if that fails. */
static json_t *report_of_child(char *const argv[])
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return NULL;
    pid_t child;
    bool started = spawn_self(&child, argv, ends[1]);
    close(ends[1]);
    json_t *report = started ? json_loadfd(ends[0], 0, NULL) : NULL;
    close(ends[0]);
    int status = -1;
    if (started && waitpid(child, &status, 0) == child && status == 0) return report;
    json_decref(report);
    return NULL;
}

claret_status bench_measure_cache(json_t *figures, const claret_device *device)
{
    char index[24];
    snprintf(index, sizeof index, "%zu", claret_device_describe(device)->index);
    char *const argv[] = {"claret", "bench",    "--json", "--device", index,
                          "--rows", "distance", "--size", "16",       NULL};
    for (int run = 0; run < 2; run++) {
        json_t *report = report_of_child(argv);
        if (!report)
            return claret_error_set(CLARET_ERROR_IO, "the second process, for the cache, failed");
        json_object_update(figures, json_object_get(report, "programs"));
        json_decref(report);
    }
    return CLARET_OK;
}
