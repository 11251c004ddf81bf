/* What the calls on tables share: columns in an agreed order, chosen rows, and slabs. */
#ifndef CLR_MPI_ROWS_H
#define CLR_MPI_ROWS_H

#include "routes.h"

#include <claret/mpi/tables.h>

#define CLR_MPI_HALO "halo"

/* The named columns, or else all but `except`, sorted by name. They are added to what the ranks
 * must agree on. */
claret_status clr_mpi_list_columns(claret_args *out, clr_mpi_job *job, const claret_table *table,
                                   claret_strings names, const char *except);

/* The numbers of the rows that meet a condition, stably sorted by key, and those keys on the host.
 */
typedef struct clr_mpi_choice {
    claret_array *rows;
    void *keys;
    int64_t count;
} clr_mpi_choice;

claret_status clr_mpi_choose(clr_mpi_choice *out, clr_mpi_job *job, const claret_array *keys,
                             claret_value condition);
/* array[rows], where negative numbers count from the end. */
claret_status clr_mpi_take(claret_array **out, clr_mpi_job *job, const claret_array *array,
                           const claret_array *rows);
/* Sends these rows of the columns along the routes, and gives the `arriving` rows by name. */
claret_status clr_mpi_ship(claret_args *out, clr_mpi_job *job, claret_args columns,
                           const claret_array *rows, int64_t arriving, const clr_mpi_route *routes,
                           size_t route_count);

/* ---- migrate.c ---- */

/* Gives the table that would replace `table`, or NULL if no row leaves or arrives. */
claret_status clr_mpi_migrate(claret_table **out, clr_mpi_job *job, claret_table *table,
                              claret_array *ranks);
/* Ends the job, and only if it has succeeded on all ranks puts `draft` in place. */
claret_status clr_mpi_commit(clr_mpi_job *job, claret_status status, claret_table *table,
                             claret_table *draft);

/* ---- slabs.c ---- */

/* Checks the slabs, adds them to what the ranks must agree on, and gives their column of positions.
 */
claret_status clr_mpi_read_slabs(claret_mpi_slabs *out, claret_array **positions, clr_mpi_job *job,
                                 const claret_table *table, const claret_mpi_slabs *slabs);
/* How many of the sorted positions on the host are below the limit, or else not above it. */
int64_t clr_mpi_count_below(const void *sorted, claret_dtype dtype, int64_t count, double limit,
                            bool or_equal);

#endif
