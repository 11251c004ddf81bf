/* The table of the headers for device code that are built into the library. */
#include "program/headers.h"

#include "base/alloc.h"
#include "program/special.h"

#include <string.h>

extern const char clr_cells_cl[];
extern const char clr_multiply_high_cl[], clr_random123_cl[], clr_random_cl[], clr_random_real_cl[];

static const char *const random_parts[] = {"#ifndef CLARET_RANDOM_CL\n#define CLARET_RANDOM_CL\n",
                                           clr_multiply_high_cl,
                                           clr_random123_cl,
                                           clr_random_cl,
                                           "#define CLR_BITS 32\n",
                                           clr_random_real_cl,
                                           "#ifdef cl_khr_fp64\n#define CLR_BITS 64\n",
                                           clr_random_real_cl,
                                           "#endif\n#endif\n",
                                           NULL};

extern const char clr_atomics_cl[];

static const char *const atomic_parts[] = {
    "#if defined(CLARET_DEVICE_HAS_PTX) && !defined(CLARET_INLINE_PTX)\n"
    "#define CLARET_INLINE_PTX 1\n#endif\n",
    clr_atomics_cl, NULL};

static const char *const cells_parts[] = {"#ifndef CLARET_CELLS_CL\n#define CLARET_CELLS_CL\n",
                                          clr_cells_cl, "#endif\n", NULL};

static const struct {
    const char *name;
    const char *const *parts;
    void (*write)(clr_text *out); /* for one that is not a list of parts */
} headers[] = {
    {"claret/atomic.cl", atomic_parts, NULL},
    {"claret/cells.cl", cells_parts, NULL},
    {"claret/random.cl", random_parts, NULL},
    {"claret/special.cl", NULL, clr_write_special_header},
};

bool clr_write_header(clr_text *out, const char *name, size_t length)
{
    for (size_t i = 0; i < CLR_COUNT(headers); i++) {
        if (strlen(headers[i].name) != length || strncmp(headers[i].name, name, length) != 0)
            continue;
        if (headers[i].write) headers[i].write(out);
        for (const char *const *part = headers[i].parts; part && *part; part++)
            clr_text_add(out, *part);
        return true;
    }
    return false;
}
