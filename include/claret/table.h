/* A particle table: named columns of any dtypes and one length, on one queue.
 *
 * A table changes, so use it from one thread at a time. A call that fails leaves it as it was.
 * Calls that add, remove or reorder rows replace the columns' arrays: ask for them again. An array
 * that has been replaced keeps its old values, and refuses to be written.
 *
 * A value that a column's dtype cannot hold is an error, though floats may be rounded. A call waits
 * for the values of any dtype that could have such. */
#ifndef CLARET_TABLE_H
#define CLARET_TABLE_H

#include <claret/io.h>
#include <claret/kernel.h>
#include <claret/program.h>
#include <claret/value.h>

#define CLARET_MAX_COLUMNS 1024
#define CLARET_MAX_ROWS INT64_C(4000000000) /* rows and cells are numbered in uint32 */
#define CLARET_MAX_CELLS INT64_C(2000000000)

CLARET_BEGIN_DECLS

typedef struct claret_table claret_table;

/* A name is an identifier of C. */
typedef struct claret_column {
    const char *name;
    claret_dtype dtype; /* default: the table's precision */
    const void *host;   /* an element for each row; default: zeros */
} claret_column;

typedef struct claret_columns {
    size_t count;
    const claret_column *items;
} claret_columns;

/* CLARET_COLUMNS({"x", CLARET_F64, xs}, {"id", CLARET_I32, NULL}) */
#define CLARET_COLUMNS(...) CLARET_LIST(claret_columns, claret_column, __VA_ARGS__)

typedef struct claret_table_options {
    size_t size;
    claret_dtype real; /* the precision; default: float64, or float32 on a device without it */
    int64_t capacity;  /* rows to make room for */
} claret_table_options;

/* There may be no rows, and no columns. */
CLARET_CALL claret_table_create(claret_table **out, claret_queue *queue, claret_columns columns,
                                int64_t rows, const claret_table_options *options);

/* Real numbers on the host. */
typedef struct claret_host_matrix {
    const void *data;
    claret_dtype dtype;
    int64_t shape[2];
    const int64_t *strides; /* in bytes; NULL is C order */
} claret_host_matrix;

/* Each row of the matrix becomes a column in the table's precision. Without names there must be
 * six, which become x, px, y, py, theta and gamma. */
CLARET_CALL claret_table_from_matrix(claret_table **out, claret_queue *queue,
                                     const claret_host_matrix *matrix, claret_strings names,
                                     const claret_table_options *options);

/* A table with copies of these arrays, which have one dimension: see claret_bundle_args. */
CLARET_CALL claret_table_from_arrays(claret_table **out, claret_queue *queue, claret_args columns,
                                     const claret_table_options *options);

CLARET_API claret_table *claret_table_retain(claret_table *table);
CLARET_API void claret_table_release(claret_table *table);

CLARET_API claret_queue *claret_table_queue(const claret_table *table);
CLARET_API claret_dtype claret_table_real(const claret_table *table);
CLARET_API int64_t claret_table_length(const claret_table *table);
CLARET_API int64_t claret_table_capacity(const claret_table *table);

/* Columns. The getters lend until the table changes, and give NULL when there is no such entry. */

CLARET_API size_t claret_table_column_count(const claret_table *table);
CLARET_API const char *claret_table_column_name(const claret_table *table, size_t index);
CLARET_API claret_array *claret_table_column(const claret_table *table, size_t index);
/* A column, or else one of the arrays of claret_table_bin. */
CLARET_API claret_array *claret_table_find(const claret_table *table, const char *name);
/* The same, or else "n", the length, or "grid", for a kernel's parameter of type claret_grid. */
CLARET_CALL claret_table_get(claret_value *out, const claret_table *table, const char *name);
/* The columns, in order. */
CLARET_API claret_args claret_table_args(const claret_table *table);

/* The value is broadcast and cast. A dtype of 0 is that of an array or an expression, and otherwise
 * the table's precision. */
CLARET_CALL claret_table_add_column(claret_table *table, const char *name, claret_dtype dtype,
                                    claret_value value);
/* Replaces a column's array with one of the same dtype that holds the value, or adds the column. */
CLARET_CALL claret_table_set_column(claret_table *table, const char *name, claret_value value);
CLARET_CALL claret_table_drop_column(claret_table *table, const char *name);

/* Rows. Room at least doubles when it runs out, and only claret_table_reserve gives any back. */

/* Room for exactly this many rows, or for the length if that is more. */
CLARET_CALL claret_table_reserve(claret_table *table, int64_t capacity);
/* New rows are zeros. */
CLARET_CALL claret_table_resize(claret_table *table, int64_t rows);
/* A value for every column: arrays of one length, or single numbers, which are repeated. Numbers
 * alone make one row. Values are cast, but not from floats to integers or from complex to real. */
CLARET_CALL claret_table_append(claret_table *table, claret_args values);
/* Appends the rows of a table with the same columns and dtypes, in any order. */
CLARET_CALL claret_table_merge(claret_table *table, const claret_table *other);
/* Exchanges the columns and rows of two tables on one queue. Each keeps its grid. */
CLARET_CALL claret_table_swap(claret_table *a, claret_table *b);

/* A new table with a copy of the rows from `start` up to `stop`. Nothing wraps or is clipped. */
CLARET_CALL claret_table_get_rows(claret_table **out, const claret_table *table, int64_t start,
                                  int64_t stop);
/* Takes values for any of the columns, as claret_table_append does. */
CLARET_CALL claret_table_set_rows(claret_table *table, int64_t start, int64_t stop,
                                  claret_args values);

/* As claret_launch, on the table's queue. A parameter that `args` does not give gets the table's
 * value of its name, as from claret_table_get, or else the kernel's default. The default global
 * size is the table's length. */
CLARET_CALL claret_table_launch(claret_table *table, claret_kernel *kernel, claret_args args,
                                const claret_launch_options *options);

/* Texts, as in eval.h. They see `args` and the names of claret_table_get. A column's name that is
 * also an argument's, or "n", is an error. A condition is bool. */

CLARET_CALL claret_table_eval(claret_array **out, claret_table *table, const char *text,
                              claret_args args);
/* Stores each assigned name in its column, or adds one, unless it starts with an underscore. */
CLARET_CALL claret_table_update(claret_table *table, const char *text, claret_args args);
/* The other rows keep their order. Waits for the count; `removed` may be NULL. */
CLARET_CALL claret_table_remove(int64_t *removed, claret_table *table, const char *condition,
                                claret_args args);
/* A new table with a copy of the rows that meet the condition. Waits for the count. */
CLARET_CALL claret_table_select(claret_table **out, claret_table *table, const char *condition,
                                claret_args args);

typedef struct claret_table_sort_options {
    size_t size;
    bool descending; /* these two as in claret_sort_options */
    int key_bits;
} claret_table_sort_options;

/* Stable. */
CLARET_CALL claret_table_sort(claret_table *table, const char *key, claret_args args,
                              const claret_table_sort_options *options);

/* Cells. Along an axis, a position p is in cell floor((p - origin) / width), computed in the
 * positions' dtype. Cells are numbered with the first axis varying fastest. */
typedef struct claret_grid {
    size_t size;
    claret_strings positions; /* one to three columns, all float32 or all float64 */
    double origin[3], width[3];
    int64_t cells[3];
    bool periodic[3]; /* positions and neighbours wrap around */
} claret_grid;

/* The grid is copied. */
CLARET_CALL claret_table_set_grid(claret_table *table, const claret_grid *grid);

typedef struct claret_bin_options {
    size_t size;
    bool keep_order; /* the rows stay where they are; default: they are sorted by cell */
} claret_bin_options;

/* Bins the rows into the table's grid of C cells, stably and without waiting. A row outside the
 * grid, or with a position that is not finite, gets cell C and sorts last. These uint32 arrays then
 * have names, until rows are added, removed or reordered:
 *     cell          each row's cell
 *     cell_place    each row's place among those of its cell
 *     cell_order    the rows in the order of their cells, by their numbers before this call
 *     cell_counts   the number of rows in each cell
 *     cell_offsets  where each cell starts in that order; the last of C + 1 is where they end
 *     outside       the number of rows in no cell, without dimensions
 * Kernels get a loop over neighbours from #include <claret/cells.cl>:
 *     kernel void f(uint n, claret_grid grid, global const uint *cell,
 *                   global const uint *cell_offsets, ...)
 *     ...
 *         CLARET_FOR_NEIGHBORS(j, grid, cell_offsets, cell[i]) { ... }
 * There j is each row of that cell and of those that touch it, i too; after `keep_order` the row is
 * cell_order[j]. claret_cell_of(grid, x, y, z) gives the cell of any position. */
CLARET_CALL claret_table_bin(claret_table *table, const claret_bin_options *options);
/* Waits for `outside`. */
CLARET_CALL claret_table_count_outside(int64_t *count, const claret_table *table);

/* The columns, in order, as claret_save writes them; an .npz when the extension names no format.
 * After a failure any old file is whole. */
CLARET_CALL claret_table_save(const char *path, const claret_table *table,
                              const claret_save_options *options);
/* Any file of claret_load whose arrays are columns of one length. The default precision is that of
 * its first column of float32 or float64. */
CLARET_CALL claret_table_load(claret_table **out, claret_queue *queue, const char *path,
                              const claret_table_options *options);

CLARET_END_DECLS

#endif
