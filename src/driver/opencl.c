/* Opens the OpenCL library at run time, and fills the table of its functions. */
#include "driver/opencl.h"

#include "base/alloc.h"
#include "base/shared_library.h"
#include "driver/loader_lists.h"
#include "driver/pip_driver.h"
#include "driver/pocl.h"
#include "driver/start_room.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

clr_opencl clr_cl;
bool clr_forked;

static void *opened;
static char load_failure[512];
static pthread_once_t load_once = PTHREAD_ONCE_INIT;

static void note_fork(void)
{
    clr_forked = true;
}

static void bind_functions(void *library)
{
    static const struct {
        const char *name;
        size_t offset;
        bool needed;
    } entries[] = {
#define NEEDED(name) {"cl" #name, offsetof(clr_opencl, name), true},
#define OPTIONAL(name) {"cl" #name, offsetof(clr_opencl, name), false},
        CLR_OPENCL_FUNCTIONS(NEEDED) CLR_OPTIONAL_OPENCL_FUNCTIONS(OPTIONAL)
#undef NEEDED
#undef OPTIONAL
    };
    for (size_t i = 0; i < CLR_COUNT(entries); i++) {
        void *function = dlsym(library, entries[i].name);
        if (!function && entries[i].needed)
            snprintf(load_failure, sizeof load_failure, "it lacks %s, of OpenCL 1.2",
                     entries[i].name);
        memcpy((char *)&clr_cl + entries[i].offset, &function, sizeof function);
    }
}

static void *open_loader(const char *path)
{
    void *loader = path ? NULL : clr_open_loader_with_pip_driver();
    if (!loader) loader = dlopen(path ? path : "libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (loader) return loader;
    snprintf(load_failure, sizeof load_failure, "%s", dlerror());
    /* A cluster may have a vendor's driver and no loader, so the wheel carries one. */
    loader = path ? NULL : clr_library_open("claret/bundled/libOpenCL.so.1");
    if (loader) *load_failure = '\0';
    return loader;
}

static void open_library(void)
{
    const char *path = getenv("CLARET_OPENCL_LIBRARY");
    if (path && !*path) path = NULL;
    /* An OpenCL already in the process, linked or preloaded, is the one that its handles fit. */
    void *library = dlopen(NULL, RTLD_NOW);
    if (path || !library || !dlsym(library, "clGetPlatformIDs")) library = open_loader(path);
    if (!library) return;
    bind_functions(opened = library);
    clr_give_pocl_a_folder();
    pthread_atfork(NULL, NULL, note_fork);
}

static void load(void)
{
    clr_loader_lists lists = clr_loader_lists_note();
    open_library();
    cl_uint count;
    /* A loader reads its lists at its first call. */
    if (!*load_failure) clr_cl.GetPlatformIDs(0, NULL, &count);
    clr_loader_lists_rejoin(&lists);
}

claret_status clr_check_fork(void)
{
    if (!clr_forked) return CLARET_OK;
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "OpenCL cannot be used in a process made by fork after its parent used it; "
                    "fork before the first call, or start a new program");
}

claret_status clr_opencl_load(void)
{
    static atomic_bool had_room;
    if (!had_room) CLR_TRY(clr_check_room_for_drivers());
    had_room = true;
    pthread_once(&load_once, load);
    if (*load_failure)
        return clr_fail(CLARET_ERROR_NO_DEVICE,
                        "no usable OpenCL library (%s); " CLR_INSTALL_ADVICE, load_failure);
    return clr_check_fork();
}

claret_status claret_opencl_find(claret_opencl_function **out, const char *name)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(name);
    CLR_TRY(clr_opencl_load());
    void *function = strncmp(name, "cl", 2) == 0 ? dlsym(opened, name) : NULL;
    if (!function) return clr_fail(CLARET_ERROR_UNSUPPORTED, "the OpenCL library has no %s", name);
    memcpy(out, &function, sizeof function);
    return CLARET_OK;
}
