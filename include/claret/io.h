/* Files of arrays: NumPy's .npy and .npz, text tables, TIFF, HDF5 and NeXus. A file's format is
 * found from its content when reading, and from its extension when writing; either may be gzip. No
 * call follows the locale. */
#ifndef CLARET_IO_H
#define CLARET_IO_H

#include <claret/array.h>
#include <claret/program.h>
#include <claret/view.h>
#include <stdio.h>

CLARET_BEGIN_DECLS

typedef enum claret_file_format {
    CLARET_FORMAT_NPY = 1,
    CLARET_FORMAT_NPZ = 2,
    CLARET_FORMAT_TEXT = 3, /* any table that is read; written with spaces between cells */
    CLARET_FORMAT_CSV = 4,
    CLARET_FORMAT_TSV = 5,
    CLARET_FORMAT_TIFF = 6,
    CLARET_FORMAT_HDF5 = 7, /* any such file that is read */
    CLARET_FORMAT_NEXUS = 8 /* HDF5, written with the arrays in the NXdata group /entry/data */
} claret_file_format;

typedef struct claret_load_options {
    size_t size;
    uint64_t limit; /* bytes, of a file or what it unpacks to; default: half the usable memory,
                     * and none for files that stay open, which are not held on the host */
    /* These are for text tables. */
    const char *columns;          /* "q,I,,dq": a name or nothing for each, instead of the header */
    size_t first_line, last_line; /* from 1; other lines are ignored */
    claret_dtype dtype;           /* default: float64, or float32 on a device without it */
    char separator;               /* ' ' is any run of spaces and tabs */
    char decimal;                 /* '.' or ',' */
    bool missing;                 /* empty and NA cells are NaN, instead of errors */
    const char *comments;         /* the marks that start one; "" for none; default: # % ! and // */
    /* The entry that stands for the file, as for claret_file_find. In HDF5 it may be the path of a
     * dataset or a group, and then the file has only the entries that it leads to. */
    const char *name;
    /* Lets claret_file_read leave a large .npy file open, as it does TIFF and HDF5, and read what
     * is needed of it later. That is faster, but the file must not change meanwhile. */
    bool stays_open;
} claret_load_options;

/* Every array of a file: an .npy's under the name "data", an .npz's members, a table's columns
 * of numbers under their names or headings and then as c0, c1, ..., a TIFF file's stacks, or an
 * HDF5 file's datasets of numbers under their paths. */
CLARET_CALL claret_load(claret_bundle **out, claret_queue *queue, const char *path,
                        const claret_load_options *options);
/* A file as one array: the entry of claret_file_find_main, or a table as rows by columns. A table
 * of one column has one dimension. */
CLARET_CALL claret_load_array(claret_array **out, claret_queue *queue, const char *path,
                              const claret_load_options *options);

/* A file to look at without a device, or to load in part. TIFF and HDF5 stay open, and are read as
 * they are needed; the other formats are read into host memory at once. */
typedef struct claret_file claret_file;

typedef struct claret_save_options {
    size_t size;
    claret_file_format format; /* default: by the path's extension */
    bool compress;             /* an .npz's members, TIFF's strips or HDF5's chunks, by deflate */
    const claret_file *keep;   /* a table or an .npz: all of it that the arrays do not replace */
} claret_save_options;

/* An .npy takes one array, and a table takes arrays of one length, side by side. Among other
 * names, "" is written as "result". Only an .npz gets a name c0, c1, ... that repeats an earlier
 * array, as those of claret_load do. After a failure or an interrupt any old file is as it was. */
CLARET_CALL claret_save(const char *path, const claret_bundle *bundle,
                        const claret_save_options *options);
CLARET_CALL claret_save_array(const char *path, const claret_array *array,
                              const claret_save_options *options);
/* By the extension, in any letter case: .npy, .npz, .txt or .dat, .csv, .tsv; .tif or .tiff; .h5,
 * .hdf5 or .hdf; .nxs or .nx; and .gz after .npy or a table's. */
CLARET_CALL claret_file_format_for_path(claret_file_format *out, const char *path);

/* Every element, with digits that read back to the same value. A line holds one element of a
 * vector, or one row; blank lines part the matrices of more dimensions. */
CLARET_CALL claret_array_print(FILE *stream, const claret_array *array);

/* The file owns both structs, and later releases may append fields. */
typedef struct claret_file_info {
    claret_file_format format;
    size_t count;                 /* of entries: arrays, or columns */
    size_t first_line, last_line; /* of a table's rows */
} claret_file_info;

typedef struct claret_file_entry {
    const char *name;    /* a column that has none is c0, c1, ... */
    const char *heading; /* a column's, as in the file; otherwise "" */
    const char *problem; /* why it cannot be loaded, or NULL */
    claret_dtype dtype;
    claret_shape shape;
} claret_file_entry;

CLARET_CALL claret_file_read(claret_file **out, const char *path,
                             const claret_load_options *options);
/* The same, from a copy of `bytes`. */
CLARET_CALL claret_file_parse(claret_file **out, const void *bytes, size_t length,
                              const claret_load_options *options);

CLARET_API claret_file *claret_file_retain(claret_file *file);
CLARET_API void claret_file_release(claret_file *file);

CLARET_API const claret_file_info *claret_file_describe(const claret_file *file);
/* NULL past the end. */
CLARET_API const claret_file_entry *claret_file_entry_at(const claret_file *file, size_t index);
/* Every column is also found as c0, c1, ..., unless another is headed so. A name that no entry has
 * is a name error, and one that two have is a format error. An HDF5 dataset is named by its path,
 * or by as much of the path's end as tells it from the others. */
CLARET_CALL claret_file_find(size_t *index, const claret_file *file, const char *name);
/* The entry that stands for the file: that of the name option, or of NeXus's default and signal
 * attributes, or the only one besides text and thumbnails. Otherwise the error lists them. */
CLARET_CALL claret_file_find_main(size_t *index, const claret_file *file);

CLARET_CALL claret_file_load(claret_array **out, claret_queue *queue, const claret_file *file,
                             size_t index);
/* As claret_load_array. */
CLARET_CALL claret_file_load_whole(claret_array **out, claret_queue *queue,
                                   const claret_file *file);

/* What claret_view would give of the entry, as a new array. The indices are integers, slices that
 * go forwards, and an ellipsis. The rest of a TIFF or HDF5 file is not read. Not for tables. */
CLARET_CALL claret_file_load_frames(claret_array **out, claret_queue *queue,
                                    const claret_file *file, size_t index, claret_indices frames);

/* Gives an entry a part at a time, so that it may be larger than the device. A thread reads and
 * uploads the next part while the caller computes. Releasing it waits for that thread to stop. */
typedef struct claret_part_reader claret_part_reader;

typedef struct claret_part_options {
    size_t size;
    claret_indices frames; /* as for claret_file_load_frames; default: all */
    int axis;              /* of those frames, along which they are cut */
    int64_t length;        /* of a part on that axis; default: at most 128 MiB, or whole chunks */
} claret_part_options;

/* The reader owns this, and later releases may append fields. */
typedef struct claret_part_reader_info {
    claret_dtype dtype;
    claret_shape shape; /* of all the parts, joined */
    int axis;           /* not negative */
    int64_t length;     /* of each part but perhaps the last */
    size_t count;       /* of parts */
} claret_part_reader_info;

CLARET_CALL claret_part_reader_open(claret_part_reader **out, claret_queue *queue,
                                    const claret_file *file, size_t index,
                                    const claret_part_options *options);
CLARET_API const claret_part_reader_info *
claret_part_reader_describe(const claret_part_reader *reader);
/* Gives a new array, or NULL after the last. It starts the queue's deferred work, and waits for
 * what was queued before the previous call. After a failure the next call tries the same part
 * again. */
CLARET_CALL claret_part_reader_next(claret_array **out, claret_part_reader *reader);
CLARET_API claret_part_reader *claret_part_reader_retain(claret_part_reader *reader);
CLARET_API void claret_part_reader_release(claret_part_reader *reader);

/* Writes a TIFF or HDF5 file a part at a time. A thread downloads and writes each part while the
 * caller computes the next. Any old file stays as it is until claret_part_writer_finish succeeds.
 */
typedef struct claret_part_writer claret_part_writer;

CLARET_CALL claret_part_writer_open(claret_part_writer **out, const char *path,
                                    const claret_save_options *options);
/* Joins the part to the earlier ones of that name, along the first axis. NULL is no name. A
 * failure, which may be that of the part before, discards the file. */
CLARET_CALL claret_part_writer_append(claret_part_writer *writer, const char *name,
                                      const claret_array *part);
CLARET_CALL claret_part_writer_finish(claret_part_writer *writer);
CLARET_API claret_part_writer *claret_part_writer_retain(claret_part_writer *writer);
/* The last release discards a file that was not finished. */
CLARET_API void claret_part_writer_release(claret_part_writer *writer);

/* Names the folders, such as site-packages, in which pip may have put h5py, Pillow and hdf5plugin.
 * Their libhdf5, libtiff and filters are then used too. So are pip's OpenBLAS, and the OpenCL
 * loader and driver of Claret's wheel. A library that is open stays. */
CLARET_CALL claret_set_package_folders(claret_strings paths);

CLARET_END_DECLS

#endif
