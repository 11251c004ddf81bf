/* Repairs the lists of drivers and layers that an ICD loader cuts up in the environment. */
#include "driver/loader_lists.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[CLR_LOADER_LISTS] = {"OCL_ICD_FILENAMES", "OPENCL_LAYERS"};

clr_loader_lists clr_loader_lists_note(void)
{
    clr_loader_lists lists;
    for (size_t i = 0; i < CLR_LOADER_LISTS; i++) {
        lists.values[i] = getenv(names[i]);
        lists.lengths[i] = lists.values[i] ? strlen(lists.values[i]) : 0;
    }
    return lists;
}

void clr_loader_lists_rejoin(const clr_loader_lists *lists)
{
    for (size_t i = 0; i < CLR_LOADER_LISTS; i++) {
        char *value = getenv(names[i]);
        if (!value || value != lists->values[i]) continue;
        for (size_t at = 0; at < lists->lengths[i]; at++)
            if (!value[at]) value[at] = ':';
    }
}
