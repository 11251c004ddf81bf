/* Finds the Python packages for a tool that is PREFIX/bin/claret: in
 * PREFIX/lib/python3.X/site-packages or, after pip install --target, in PREFIX itself. */
#include "common/packages.h"

#include <claret/claret.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

void cli_find_packages(void)
{
    static const char rest[] = "../{lib*/python3*/*-packages,claret-*.dist-info/..}";
    char tool[PATH_MAX] = "", pattern[2 * PATH_MAX + sizeof rest], *end = pattern;
    if (readlink("/proc/self/exe", tool, sizeof tool - 1) <= 0) return;
    for (const char *at = tool, *name = basename(tool); at < name; at++) {
        if (strchr("*?[{\\", *at)) *end++ = '\\';
        *end++ = *at;
    }
    memcpy(end, rest, sizeof rest);
    glob_t found;
    /* After a failure the system's libraries are still tried, and their absence is reported. */
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        (void)!claret_set_package_folders(
            (claret_strings){found.gl_pathc, (const char *const *)found.gl_pathv});
    globfree(&found);
}
