#include "driver/pocl.h"

#include <errno.h>
#include <limits.h>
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

void clr_make_pocl_keep_values(const char *platform_version)
{
    static const char name[] = "PoCL ", setting[] = "POCL_PREGION_VALUE_REMAT";
    const char *found = strstr(platform_version, name);
    if (found && strtol(found + strlen(name), NULL, 10) >= 7 && !variable(setting))
        setenv(setting, "0", 1);
}
