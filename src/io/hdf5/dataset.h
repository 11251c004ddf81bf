/* An open HDF5 file, and one open dataset of it. */
#ifndef CLR_IO_HDF5_DATASET_H
#define CLR_IO_HDF5_DATASET_H

#include "io/frames/container.h"
#include "io/hdf5/filters.h"
#include "io/npy/record.h"

typedef struct clr_hdf5_dataset {
    clr_hid id, properties, memory_type;
    int layout;
    claret_dtype dtype;
    bool is_as_in_memory, is_swapped; /* but for its byte order, if the second is set too */
    size_t ndim;
    int64_t dims[CLARET_MAX_DIMS], chunk[CLARET_MAX_DIMS];
    clr_hdf5_filters filters;
} clr_hdf5_dataset;

/* All of it is used only between clr_hdf5_enter and clr_hdf5_leave. */
typedef struct clr_hdf5_reader {
    clr_hid file;
    clr_struct_tally structs;
    /* The last dataset that was used stays open, with its cache of chunks and its sources. */
    clr_hdf5_dataset kept;
    size_t kept_index;
} clr_hdf5_reader;

/* Takes over the identifier. Close the dataset, also after a failure. */
CLARET_MUST_USE claret_status clr_hdf5_dataset_describe(clr_hdf5_dataset *out, clr_hid id,
                                                        clr_struct_tally *structs);
void clr_hdf5_dataset_close(clr_hdf5_dataset *dataset);

CLARET_MUST_USE claret_status clr_hdf5_read(const clr_container *container, size_t index,
                                            const clr_slab_read *request);

/* A space with the hyperslab selected, for the caller to close. Negative after a failure. */
clr_hid clr_hdf5_select(clr_hid dataset, const clr_hyperslab *slab);

#endif
