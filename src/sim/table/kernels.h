/* Launches the kernels that bin and reorder a table, with one work-item for each item. Their
 * arguments are checked and passed as those of a user's kernel are. */
#ifndef CLR_SIM_TABLE_KERNELS_H
#define CLR_SIM_TABLE_KERNELS_H

#include "ops/work.h"

typedef struct clr_particles_kernel {
    const char *entry, *name;
    const char *header, *source; /* texts that last as long as the process; no header is "" */
    const char *type;            /* the source's T, whose vector of eight is T8 */
} clr_particles_kernel;

/* Either `size` bytes that are passed by value, or else an array. A NULL one is a null pointer. */
typedef struct clr_particles_argument {
    const void *bytes;
    size_t size;
    const claret_array *array;
    bool writes;
} clr_particles_argument;

#define CLR_BY_VALUE(variable)                                                                     \
    ((clr_particles_argument){.bytes = &(variable), .size = sizeof(variable)})
#define CLR_READS(source) ((clr_particles_argument){.array = (source)})
#define CLR_WRITES(target) ((clr_particles_argument){.array = (target), .writes = true})

CLARET_MUST_USE claret_status clr_particles_launch(claret_queue *queue,
                                                   const clr_particles_kernel *kernel,
                                                   int64_t items,
                                                   const clr_particles_argument *arguments,
                                                   size_t count);

/* Replaces an array that does not start its buffer with a copy that does. That spares each later
 * launch a copy of its own. */
CLARET_MUST_USE claret_status clr_make_plain(claret_array **array, clr_work *work);

#endif
