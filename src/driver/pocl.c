/* Tells PoCL's release, and sets the environment variables that it needs. */
#include "driver/pocl.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Whether the folder can be written, or made. Shortens `path`. */
static bool is_within_reach(char *path)
{
    while (access(path, W_OK | X_OK) != 0) {
        char *slash = strrchr(path, '/');
        if (errno != ENOENT || (slash == path && !path[1])) return false;
        if (!slash) return access(".", W_OK | X_OK) == 0;
        slash[slash == path] = '\0';
    }
    return true;
}

static bool default_is_usable(void)
{
    const char *cache = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    if (!cache && !home) return true; /* PoCL then uses /tmp by itself */
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s%s/pocl/kcache", cache ? cache : home,
                    cache ? "" : "/.cache") < PATH_MAX &&
           is_within_reach(path);
}

/* PoCL runs the code that it finds there, so nobody else may have a hand in it. */
static bool make_private_folder(const char *path)
{
    struct stat status;
    return (mkdir(path, 0700) == 0 || errno == EEXIST) && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 077);
}

void clr_give_pocl_a_folder(void)
{
    if (variable("POCL_CACHE_DIR") || default_is_usable()) return;
    const char *temporary = variable("TMPDIR");
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/claret-pocl-%u", temporary ? temporary : "/tmp",
                 (unsigned)geteuid()) < PATH_MAX &&
        make_private_folder(path))
        setenv("POCL_CACHE_DIR", path, 1);
}

long clr_pocl_release(const char *platform_version)
{
    static const char name[] = "PoCL ";
    const char *found = strstr(platform_version, name);
    return found ? strtol(found + strlen(name), NULL, 10) : 0;
}

void clr_turn_off_faulty_pocl_passes(const char *platform_version)
{
    static const char *const settings[] = {"POCL_PREGION_VALUE_REMAT",
                                           "POCL_FORCE_PARALLEL_OUTER_LOOP"};
    for (size_t i = 0;
         clr_pocl_release(platform_version) >= 7 && i < sizeof settings / sizeof *settings; i++)
        if (!variable(settings[i])) setenv(settings[i], "0", 1);
}

/* PoCL counts the cores that the process could use, and not those that it is bound to now. */
static long usable_cores(void)
{
    cpu_set_t bound, usable;
    memset(&usable, 0xFF, sizeof usable);
    if (sched_getaffinity(0, sizeof bound, &bound) || sched_setaffinity(0, sizeof usable, &usable))
        return sysconf(_SC_NPROCESSORS_ONLN);
    sched_getaffinity(0, sizeof usable, &usable);
    sched_setaffinity(0, sizeof bound, &bound);
    return CPU_COUNT(&usable);
}

uint64_t clr_pocl_thread_bytes(void)
{
    enum { BUFFER_BYTES = 20 << 20 }; /* for printf, and for local memory */
    const char *chosen = variable("POCL_CPU_MAX_CU_COUNT");
    if (!chosen) chosen = variable("POCL_MAX_PTHREAD_COUNT");
    long threads = chosen ? strtol(chosen, NULL, 10) : 0;
    size_t stack_bytes = 0;
    pthread_attr_t defaults;
    if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &stack_bytes);
        pthread_attr_destroy(&defaults);
    }
    return (uint64_t)(threads > 0 ? threads : usable_cores()) * (stack_bytes + BUFFER_BYTES);
}
