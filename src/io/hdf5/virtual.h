/* The sources of a virtual dataset. Call these between clr_hdf5_enter and clr_hdf5_leave. */
#ifndef CLR_IO_HDF5_VIRTUAL_H
#define CLR_IO_HDF5_VIRTUAL_H

#include "io/hdf5/dataset.h"

#include <limits.h>

/* The library reads fill values for a source that it cannot use. This fails instead, for any source
 * that the hyperslab needs. */
CLARET_MUST_USE claret_status clr_hdf5_check_sources(const clr_hdf5_dataset *dataset,
                                                     const clr_hyperslab *slab);

/* Whether the hyperslab is made of one mapping's frames after another's, with no gap or overlap. */
bool clr_hdf5_joins_frames(const clr_hdf5_dataset *dataset, const clr_hyperslab *slab);

typedef struct clr_hdf5_source {
    char file[PATH_MAX], name[PATH_MAX];
    clr_hdf5_dataset dataset;
    bool is_simple;     /* its share is a hyperslab of it, of the same dtype */
    clr_hyperslab slab; /* that one */
} clr_hdf5_source;

/* For a hyperslab that joins frames. Opens the next source that it needs, from the mapping `*index`
 * on. Start from {0}, and close its dataset, also after a failure. */
CLARET_MUST_USE claret_status clr_hdf5_source_open(clr_hdf5_source *out,
                                                   const clr_hdf5_dataset *dataset, size_t *index,
                                                   const clr_hyperslab *slab);
/* Puts the source's name before the message of a failure. It does not call the library. */
claret_status clr_hdf5_blame_source(const clr_hdf5_source *source, claret_status status);

#endif
