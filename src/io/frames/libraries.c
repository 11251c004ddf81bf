/* Opens the libraries of the detector formats on first use, and fills their tables of functions. */
#include "io/frames/libraries.h"

#include "base/alloc.h"
#include "base/shared_library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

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
        void *address = clr_library_find(handle, symbol->names);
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
