/* Files of arrays: NumPy's .npy and .npz, and text tables. A file's format is found from its
 * content when reading, and from its extension when writing; either may be gzip. No call follows
 * the locale. */
#ifndef CLARET_IO_H
#define CLARET_IO_H

#include <claret/array.h>
#include <stdio.h>

CLARET_BEGIN_DECLS

typedef enum claret_file_format {
    CLARET_FORMAT_NPY = 1,
    CLARET_FORMAT_NPZ = 2,
    CLARET_FORMAT_TEXT = 3, /* any table that is read; written with spaces between cells */
    CLARET_FORMAT_CSV = 4,
    CLARET_FORMAT_TSV = 5
} claret_file_format;

typedef struct claret_load_options {
    size_t size;
    uint64_t limit; /* bytes, of a file or what it unpacks to; default: half the usable memory */
    /* The rest are for text tables. */
    const char *columns;          /* "q,I,,dq": a name or nothing for each, instead of the header */
    size_t first_line, last_line; /* from 1; other lines are ignored */
    claret_dtype dtype;           /* default: float64, or float32 on a device without it */
    char separator;               /* ' ' is any run of spaces and tabs */
    char decimal;                 /* '.' or ',' */
    bool missing;                 /* empty and NA cells are NaN, instead of errors */
    const char *comments;         /* the marks that start one; "" for none; default: # % ! and // */
} claret_load_options;

/* Every array of a file: an .npy's under the name "data", an .npz's members, or a table's columns
 * of numbers under their names or headings and then as c0, c1, ... */
CLARET_CALL claret_load(claret_bundle **out, claret_queue *queue, const char *path,
                        const claret_load_options *options);
/* A file as one array: an .npy, an .npz of one member, or a table as rows by columns. A table of
 * one column has one dimension. */
CLARET_CALL claret_load_array(claret_array **out, claret_queue *queue, const char *path,
                              const claret_load_options *options);

/* A file in host memory, to look at without a device or to load in part. */
typedef struct claret_file claret_file;

typedef struct claret_save_options {
    size_t size;
    claret_file_format format; /* default: by the path's extension */
    bool compress;             /* an .npz's members */
    const claret_file *keep;   /* a table or an .npz: all of it that the arrays do not replace */
} claret_save_options;

/* An .npy takes one array, and a table takes arrays of one length, side by side. Among other
 * names, "" is written as "result". Only an .npz gets a name c0, c1, ... that repeats an earlier
 * array, as those of claret_load do. After a failure or an interrupt any old file is as it was. */
CLARET_CALL claret_save(const char *path, const claret_bundle *bundle,
                        const claret_save_options *options);
CLARET_CALL claret_save_array(const char *path, const claret_array *array,
                              const claret_save_options *options);
/* By the extension, in any letter case: .npy, .npz, .txt or .dat, .csv, .tsv; and .gz after any but
 * .npz. */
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
 * is a name error, and one that two have is a format error. */
CLARET_CALL claret_file_find(size_t *index, const claret_file *file, const char *name);

CLARET_CALL claret_file_load(claret_array **out, claret_queue *queue, const claret_file *file,
                             size_t index);
/* As claret_load_array. */
CLARET_CALL claret_file_load_whole(claret_array **out, claret_queue *queue,
                                   const claret_file *file);

CLARET_END_DECLS

#endif
