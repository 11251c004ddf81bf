/* Opens shared libraries at run time: the system's, or those that pip installs. */
#include "base/shared_library.h"

#include "base/error.h"
#include "base/text.h"

#include <claret/io.h>
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t folders_lock = PTHREAD_MUTEX_INITIALIZER;
static clr_text folders; /* each escaped for glob, and ended by a NUL */

claret_status claret_set_package_folders(claret_strings paths)
{
    if (paths.count) CLR_REQUIRE(paths.items);
    for (size_t i = 0; i < paths.count; i++)
        CLR_REQUIRE(paths.items[i]);
    clr_text list = {0};
    for (size_t i = 0; i < paths.count; i++) {
        for (const char *at = paths.items[i]; *at; at++)
            clr_text_printf(&list, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
        if (*paths.items[i]) clr_text_add_bytes(&list, "", 1);
    }
    claret_status status = clr_text_status(&list);
    pthread_mutex_lock(&folders_lock);
    clr_text_free(status ? &list : &folders);
    if (!status) folders = list;
    pthread_mutex_unlock(&folders_lock);
    return status;
}

/* Copies the next word of a list, and moves past it. False at the end. */
static bool next_word(char word[NAME_MAX], const char **list)
{
    size_t length = strcspn(*list, " ");
    snprintf(word, NAME_MAX, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] == ' ');
    return length;
}

static void *open_in_packages(const char *pattern)
{
    void *handle = NULL;
    pthread_mutex_lock(&folders_lock);
    for (size_t at = 0; at < folders.length && !handle; at += strlen(folders.data + at) + 1) {
        char path[PATH_MAX];
        glob_t found;
        snprintf(path, sizeof path, "%s/%s", folders.data + at, pattern);
        if (glob(path, 0, NULL, &found) == 0)
            handle = dlopen(found.gl_pathv[0], RTLD_NOW | RTLD_LOCAL);
        globfree(&found);
    }
    pthread_mutex_unlock(&folders_lock);
    return handle;
}

void *clr_library_open(const char *candidates)
{
    void *handle = NULL;
    for (char name[NAME_MAX]; !handle && next_word(name, &candidates);)
        handle = strchr(name, '/') ? open_in_packages(name) : dlopen(name, RTLD_NOW | RTLD_LOCAL);
    return handle;
}

void *clr_library_find(void *handle, const char *names)
{
    void *address = NULL;
    for (char name[NAME_MAX]; !address && next_word(name, &names);)
        address = dlsym(handle, name);
    return address;
}
