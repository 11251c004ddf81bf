/* What TIFF and HDF5 have in common: a file that stays open, whose arrays are read a hyperslab at a
 * time, and written whole or a part at a time. A large .npy file is read in the same way. */
#ifndef CLR_IO_FRAMES_CONTAINER_H
#define CLR_IO_FRAMES_CONTAINER_H

#include "io/frames/hyperslab.h"
#include "runtime/wait.h"

#include <claret/io.h>

typedef struct clr_dataset {
    char *name;
    char *problem;        /* why it cannot be loaded, or NULL */
    claret_status status; /* that goes with the problem */
    bool is_incidental;   /* text or a thumbnail, which never stands for the file */
    size_t original;      /* the first dataset that is this one, under whatever name */
    claret_dtype dtype;
    size_t ndim;
    int64_t dims[CLARET_MAX_DIMS];
    int64_t chunk[CLARET_MAX_DIMS]; /* the extents of what is decoded at once */
} clr_dataset;

/* One read of elements that are not none, into host memory in C order. */
typedef struct clr_slab_read {
    clr_hyperslab slab;
    char *out;
    clr_wait *wait; /* of the calling thread */
} clr_slab_read;

typedef struct clr_container {
    claret_file_format format; /* 0 until it is opened */
    int descriptor;
    const char *path; /* NULL when the bytes came from memory */
    const char *name; /* what the caller asked for, or NULL; not kept after opening */
    clr_dataset *datasets;
    size_t count, capacity;
    size_t named; /* one more than the dataset that the name, or else NeXus, points to; or 0 */
    bool has_used_name; /* it is a path, and only what it leads to is listed */
    void *reader;       /* the format's own */
    /* Any number of threads may read at once. */
    claret_status (*read)(const struct clr_container *self, size_t index,
                          const clr_slab_read *request);
    void (*close)(void *reader);
} clr_container;

/* TIFF, HDF5 or 0, by the file's signature. */
claret_file_format clr_container_format(int descriptor);
/* The same, for a file in memory. */
claret_file_format clr_container_format_of(const char *bytes, size_t length);
/* Lists the datasets of a container whose first four fields are set. Close it, also after a
 * failure. That closes the descriptor. */
CLARET_MUST_USE claret_status clr_container_open(clr_container *container);
void clr_container_close(clr_container *container);

/* For the formats. Gives a dataset that is valid until the next is added, or NULL. */
clr_dataset *clr_container_add(clr_container *container, const char *name);
/* Keeps a failure as the dataset's problem, so that the others stay usable. */
CLARET_MUST_USE claret_status clr_dataset_note(clr_dataset *dataset, claret_status status);

static inline claret_shape clr_dataset_shape(const clr_dataset *dataset)
{
    return (claret_shape){dataset->ndim, dataset->dims};
}

/* An array on the host, in C order. The unnamed one has the name "". */
typedef struct clr_host_array {
    const char *name;
    claret_dtype dtype;
    claret_shape shape;
    const char *data;
    bool continues; /* an earlier part had this name */
} clr_host_array;

typedef struct clr_container_writer {
    int descriptor; /* of an empty file, which stays the caller's */
    claret_file_format format;
    bool compress;
    bool in_parts;  /* an array may be continued along its first axis */
    uint64_t bytes; /* of all the arrays, unless they come in parts */
    clr_wait *wait;
    void *writer; /* the format's own */
    claret_status (*write)(struct clr_container_writer *self, const clr_host_array *array);
    /* Completes the file if `status` is good, frees the writer, and returns the first failure. */
    claret_status (*finish)(struct clr_container_writer *self, claret_status status);
} clr_container_writer;

static inline bool clr_is_container(claret_file_format format)
{
    return format >= CLARET_FORMAT_TIFF && format <= CLARET_FORMAT_NEXUS;
}

/* The fields before `writer` are set. After a success, call `finish`. */
CLARET_MUST_USE claret_status clr_container_start(clr_container_writer *writer);
/* Downloads the array, and writes it. */
CLARET_MUST_USE claret_status clr_container_write(clr_container_writer *writer, const char *name,
                                                  const claret_array *array, bool continues);

#endif
