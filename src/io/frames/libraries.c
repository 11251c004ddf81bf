/* Opens the libraries of the detector formats on first use, and fills their tables of functions. */
#include "io/frames/libraries.h"

#include "base/alloc.h"
#include "base/text.h"

#include <claret/io.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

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

/* The loader knows a library by its file, so the copy is a file in memory. The original stays
 * loaded: it has brought in the dependencies, and it is what others get when they ask by name. */
void *clr_library_isolate(void *handle)
{
    struct link_map *map;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) return handle;
    int original = open(map->l_name, O_RDONLY | O_CLOEXEC);
    if (original < 0) return handle;
    int copy = memfd_create(basename(map->l_name), MFD_CLOEXEC);
    ssize_t sent = -1;
    while (copy >= 0 && (sent = sendfile(copy, original, NULL, INT_MAX)) > 0) {}
    close(original);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    void *own = sent ? NULL : dlopen(path, RTLD_NOW | RTLD_LOCAL);
    /* While the copy is loaded, its descriptor must not come to mean another file. */
    if (!own && copy >= 0) close(copy);
    return own ? own : handle;
}

static claret_status find_symbols(const clr_library *library, void *handle)
{
    for (size_t i = 0; i < library->symbol_count; i++) {
        const clr_library_symbol *symbol = &library->symbols[i];
        const char *names = symbol->names;
        void *address = NULL;
        for (char name[NAME_MAX]; !address && next_word(name, &names);)
            address = dlsym(handle, name);
        if (!address && !symbol->is_optional)
            return clr_fail(CLARET_ERROR_UNSUPPORTED, "it lacks %s", symbol->names);
        memcpy((char *)library->table + symbol->offset, &address, sizeof address);
    }
    return CLARET_OK;
}

static claret_status open_and_prepare(const clr_library *library)
{
    const char *path = getenv(library->variable);
    if (path && !*path) path = NULL;
    void *handle =
        path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : clr_library_open(library->candidates);
    if (!handle)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "%s", path ? dlerror() : "none was found");
    /* So that no copy is made of one that is of no use. */
    CLR_TRY(find_symbols(library, handle));
    if (library->isolate) CLR_TRY(find_symbols(library, library->isolate(handle)));
    return library->prepare();
}

claret_status clr_library_load(clr_library *library)
{
    pthread_mutex_lock(&library->lock);
    claret_status status = library->is_ready ? CLARET_OK : open_and_prepare(library);
    library->is_ready = !status;
    pthread_mutex_unlock(&library->lock);
    if (!status) return CLARET_OK;
    return clr_fail(status, "this file needs %s (%s); install it (%s), or set %s to its path",
                    library->title, claret_error_message(), library->advice, library->variable);
}
