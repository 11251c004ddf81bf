/* A table of particles has a row for each, and named columns on the device. It changes by making a
 * draft of its next columns, and committing that once nothing more can fail. */
#ifndef CLR_SIM_TABLE_TABLE_H
#define CLR_SIM_TABLE_TABLE_H

#include "eval/parser.h"
#include "ops/work.h"

#include <claret/bundle.h>
#include <claret/table.h>

/* Each array has `length` rows, at the start of a pooled buffer with room for `capacity`. */
typedef struct clr_columns {
    claret_bundle *arrays;
    int64_t length, capacity;
} clr_columns;

/* A grid as kernels see it. It must match claret_grid in cells.cl. */
typedef struct clr_device_grid {
    double origin64[3], width64[3];
    float origin32[3], width32[3];
    uint32_t cells[3], count, dims, periodic;
} clr_device_grid;

enum {
    CLR_CELL,
    CLR_CELL_PLACE,
    CLR_CELL_ORDER,
    CLR_CELL_COUNTS,
    CLR_CELL_OFFSETS,
    CLR_OUTSIDE,
    CLR_CELL_ARRAYS
};
extern const char *const clr_cell_names[CLR_CELL_ARRAYS];

/* An array that is not a column, but was made for each row along its first axis. It is reordered
 * and cut with the rows. New rows leave it short, and it is lost if it is short at a reordering. */
typedef struct clr_follower {
    clr_refs refs;         /* the table has one, and drops it once it is the last */
    claret_array *array;   /* NULL once it is lost */
    claret_array *pending; /* lent, while a change is prepared */
    struct clr_follower *next;
} clr_follower;

struct claret_table {
    clr_refs refs;
    claret_queue *queue;
    claret_dtype real;
    clr_columns columns;
    clr_device_grid grid; /* no dims until it is set */
    char *positions[3];
    claret_array *cells[CLR_CELL_ARRAYS]; /* NULL until it is binned */
    clr_follower *followers;
    uint64_t version; /* of what its names mean; no two tables share one */
};

/* table.c */

CLARET_MUST_USE claret_status clr_check_name(const char *name, const char *what);
/* The value of a name, which is of kind CLARET_VALUE_NONE when the table has no such name. */
claret_value clr_particles_value(const claret_table *table, const char *name);
/* Records a failure that says why the table has no such name. */
claret_status clr_particles_fail_name(const claret_table *table, const char *name);
/* Sets `*out` if the kernel plainly checks its id against the table's length. Whole groups are then
 * safe, and faster. The arguments are in the parameters' order, with an empty one after them. */
CLARET_MUST_USE claret_status clr_particles_may_round_up(bool *out, const claret_table *table,
                                                         claret_kernel *kernel,
                                                         const claret_arg *by_parameter);
/* What else a column's name means to the table, such as "its length"; or NULL. */
const char *clr_particles_other_meaning(const claret_table *table, const char *name);
/* Whether the name is of an array with an element for each row. */
bool clr_particles_is_by_row(const claret_table *table, const char *name);
/* Refuses the name of a result of binning. */
CLARET_MUST_USE claret_status clr_particles_check_assignable(const claret_table *table,
                                                             const char *name);
void clr_particles_forget_cells(claret_table *table);
/* Both take over the draft and return `status`; after a failure the table stays as it was. Unlike
 * new columns, new rows end the binning. A column that gets new memory retires its old. */
claret_status clr_commit_columns(claret_table *table, clr_columns *draft, claret_status status);
claret_status clr_commit_rows(claret_table *table, clr_columns *draft, claret_status status);
/* The same, into a new table with the queue, precision and grid of `like`. */
claret_status clr_commit_new(claret_table **out, const claret_table *like, clr_columns *draft,
                             claret_status status);

/* columns.c. A draft starts as {0}, and is to be committed after a failure too. */

CLARET_MUST_USE claret_status clr_check_rows(int64_t rows);
/* Allocates from a pool, since an allocator's buffer might not start its own parent. */
CLARET_MUST_USE claret_status clr_pooled_array(claret_array **out, claret_queue *queue,
                                               claret_dtype dtype, claret_shape shape);
CLARET_MUST_USE claret_status clr_columns_start(clr_columns *draft, int64_t length,
                                                int64_t capacity);
/* Lends the new column, whose contents are undefined. */
CLARET_MUST_USE claret_status clr_columns_add(claret_array **out, clr_columns *draft,
                                              claret_queue *queue, const char *name,
                                              claret_dtype dtype);
/* The same, in the place of any column of that name. */
CLARET_MUST_USE claret_status clr_columns_put(claret_array **out, clr_columns *draft,
                                              claret_queue *queue, const char *name,
                                              claret_dtype dtype);
/* New memory for each of the table's columns. */
CLARET_MUST_USE claret_status clr_columns_like(clr_columns *draft, const claret_table *table,
                                               int64_t length, int64_t capacity);
/* The same, holding a copy of `count` rows from `start`. */
CLARET_MUST_USE claret_status clr_columns_copy(clr_columns *draft, const claret_table *table,
                                               int64_t length, int64_t capacity, int64_t start,
                                               int64_t count);
/* The table's own memory at a length that fits in it, without the column `except`, if any. */
CLARET_MUST_USE claret_status clr_columns_share(clr_columns *draft, const claret_table *table,
                                                int64_t length, const char *except);

/* gather.c: draft[i] = table[order[i]]. The order is dense, in range, and uint32 or int64. */
CLARET_MUST_USE claret_status clr_columns_gather(clr_columns *draft, const claret_table *table,
                                                 const claret_array *order, int64_t capacity,
                                                 bool may_be_shuffled);

/* followers.c */

static inline bool clr_has_each_row(const claret_array *array, const claret_table *table)
{
    return array && array->layout.ndim && array->layout.shape[0] == table->columns.length;
}

CLARET_MUST_USE claret_status clr_follower_create(clr_follower **out, claret_table *table,
                                                  const claret_array *array);
void clr_follower_set(clr_follower *follower, const claret_array *array);
void clr_follower_release(clr_follower *follower);
void clr_particles_lose_followers(claret_table *table);
CLARET_MUST_USE claret_status clr_particles_cut_followers(claret_table *table, int64_t rows);
/* Keeps the rows that `order` lists, in that order: see clr_columns_gather. */
CLARET_MUST_USE claret_status clr_particles_reorder(claret_table *table, const claret_array *order,
                                                    bool may_be_shuffled);

/* bin.c */
CLARET_MUST_USE claret_status clr_check_binning(const claret_table *table);
CLARET_MUST_USE claret_status clr_copy_grid(claret_table *target, const claret_table *source);

/* texts.c */
const claret_value *clr_find_arg(claret_args args, const char *name);
/* The public calls, for a parsed text and a scope that already has all its names. */
CLARET_MUST_USE claret_status clr_particles_sort(claret_table *table, const clr_parsed_text *key,
                                                 claret_args scope,
                                                 const claret_table_sort_options *options);
CLARET_MUST_USE claret_status clr_particles_remove(int64_t *removed, claret_table *table,
                                                   const clr_parsed_text *condition,
                                                   claret_args scope);
CLARET_MUST_USE claret_status clr_check_condition(const char *text, claret_dtype dtype);

#endif
