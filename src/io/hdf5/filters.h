/* The filters that a dataset's chunks have gone through, such as compression. */
#ifndef CLR_IO_HDF5_FILTERS_H
#define CLR_IO_HDF5_FILTERS_H

#include "io/hdf5/library.h"

enum { CLR_MOST_FILTERS = 32, CLR_MOST_FILTER_VALUES = 32 };

/* H5Z_func_t. It may replace the buffer, and gives the bytes that are now in it, or 0. */
typedef size_t clr_filter_function(unsigned flags, size_t count, const unsigned *values,
                                   size_t bytes, size_t *capacity, void **buffer);

typedef struct clr_hdf5_filter {
    int id;
    size_t count;
    unsigned values[CLR_MOST_FILTER_VALUES];
    clr_filter_function *function; /* a plugin's */
} clr_hdf5_filter;

typedef struct clr_hdf5_filters {
    size_t count;
    bool run_on_threads; /* clr_hdf5_unfilter can undo them all */
    clr_hdf5_filter items[CLR_MOST_FILTERS];
} clr_hdf5_filters;

/* Lists those of a dataset's creation properties, and loads their plugins. A missing one is an
 * unsupported error that names it. */
CLARET_MUST_USE claret_status clr_hdf5_filters_find(clr_hdf5_filters *out, clr_hid properties);

/* A chunk on its way back through the filters. Its memory is malloc's, and is kept for the next. */
typedef struct clr_chunk_bytes {
    void *data, *spare;
    size_t length, capacity, spare_capacity;
} clr_chunk_bytes;

/* Undoes the filters whose bits are not set in `skipped`, and gives the first `bytes` of the chunk,
 * which must come to `chunk_bytes`. It does not call libhdf5. */
CLARET_MUST_USE claret_status clr_hdf5_unfilter(char *into, size_t bytes, size_t chunk_bytes,
                                                clr_chunk_bytes *chunk,
                                                const clr_hdf5_filters *filters, uint32_t skipped);

#endif
