/* Adds the CPU driver that `pip install 'claret[cpu]'` brings to the system's drivers. */
#include "driver/pip_driver.h"

#include "base/shared_library.h"
#include "driver/opencl.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* pip puts the libraries two folders above the packages. The path leads through the package's
 * record, so that nothing is opened from above a folder in which pip has not installed it. */
#define FROM_PIP "intel_opencl_rt-*.dist-info/../../../"

/* The package registers its driver nowhere, so the loader is told through its variable. That is
 * put back after the loader has read it, or other programs would inherit it. */
static void start_loader(void *loader, const char *driver)
{
    static const char variable[] = "OCL_ICD_FILENAMES";
    cl_int (*get_platforms)(cl_uint, cl_platform_id *, cl_uint *);
    *(void **)&get_platforms = dlsym(loader, "clGetPlatformIDs");
    char *others = getenv(variable), *list;
    if (!get_platforms || asprintf(&list, "%s:%s", driver, others ? others : "") < 0) return;
    cl_uint count;
    setenv(variable, list, 1);
    get_platforms(0, NULL, &count);
    if (others)
        setenv(variable, list + strlen(driver) + 1, 1);
    else
        unsetenv(variable);
    free(list);
}

void *clr_open_loader_with_pip_driver(void)
{
    /* The driver comes first, since it brings in libraries that its loader cannot find. */
    void *driver = clr_library_open(FROM_PIP "libintelocl.so");
    struct link_map *map;
    if (!driver || dlinfo(driver, RTLD_DI_LINKMAP, &map) != 0) return NULL;
    /* Many systems' loaders do not read that variable, but the package's own does. */
    void *loader = clr_library_open(FROM_PIP "libOpenCL.so.1");
    if (loader) start_loader(loader, map->l_name);
    return loader;
}
