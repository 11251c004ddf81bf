/* Opens OpenBLAS and LAPACKE at run time, and finds their routines. */
#include "patterns/blas_library.h"

#include "base/shared_library.h"

#include <claret/linalg.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct host_library {
    const char *candidates;
    bool was_tried;
    void *handle;
    char problem[512];
} host_library;

#define FROM_PIP "scipy_openblas32/lib/libscipy_openblas.so "

static host_library blas = {.candidates = FROM_PIP "libopenblas.so.0"};
static host_library lapack = {.candidates = FROM_PIP "liblapacke.so.3"};
static char offered_path[PATH_MAX];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

claret_status claret_set_openblas(const char *path)
{
    CLR_REQUIRE(path);
    if (strlen(path) >= sizeof offered_path)
        return clr_fail(CLARET_ERROR_LIMIT, "the path of OpenBLAS is too long");
    pthread_mutex_lock(&lock);
    snprintf(offered_path, sizeof offered_path, "%s", path);
    pthread_mutex_unlock(&lock);
    return CLARET_OK;
}

static void *handle_of(host_library *library)
{
    pthread_mutex_lock(&lock);
    if (!library->was_tried) {
        const char *path = getenv("CLARET_OPENBLAS");
        if (!path || !*path) path = offered_path;
        library->was_tried = true;
        library->handle =
            *path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : clr_library_open(library->candidates);
        if (!library->handle) snprintf(library->problem, sizeof library->problem, "%s", dlerror());
    }
    pthread_mutex_unlock(&lock);
    return library->handle;
}

/* The build that pip installs has a prefix, so that it can stand beside another. */
static clr_blas_function *find_routine(host_library *library, const char *family,
                                       claret_dtype dtype, const char *routine)
{
    static const char prefix[] = "scipy_";
    void *handle = handle_of(library);
    if (!handle) return NULL;
    char name[64];
    snprintf(name, sizeof name, "%s%s_%c%s", prefix, family, "sdcz"[dtype - CLARET_F32], routine);
    void *found = dlsym(handle, name);
    return (clr_blas_function *)(found ? found : dlsym(handle, name + strlen(prefix)));
}

clr_blas_function *clr_find_blas(claret_dtype dtype, const char *routine)
{
    return find_routine(&blas, "cblas", dtype, routine);
}

bool clr_has_lapack(void)
{
    return find_routine(&lapack, "LAPACKE", CLARET_F64, "getrf") != NULL;
}

claret_status clr_find_lapack(clr_blas_function **out, claret_dtype dtype, const char *routine)
{
    if ((*out = find_routine(&lapack, "LAPACKE", dtype, routine))) return CLARET_OK;
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "this decomposition needs LAPACKE's %s (%s); install it (Debian and Ubuntu: "
                    "apt install libopenblas0 liblapacke; pip: pip install scipy-openblas32), or "
                    "set CLARET_OPENBLAS to the path of an OpenBLAS that has it",
                    routine, *lapack.problem ? lapack.problem : "the library lacks it");
}
