/* Rows from every rank to every rank. All the collective calls move their data this way. */
#ifndef CLR_MPI_ROUTES_H
#define CLR_MPI_ROUTES_H

#include "job.h"

typedef struct clr_mpi_span {
    int64_t start, count;
} clr_mpi_span;

/* By rank: the rows of a source that go there, and those of a target that come from there. */
typedef struct clr_mpi_route {
    clr_mpi_span *sent, *received;
} clr_mpi_route;

/* Makes a route that has no rows in either direction yet. */
claret_status clr_mpi_route_create(clr_mpi_route *out, clr_mpi_job *job);
/* Agrees, and learns from what the ranks send what each receives. That is laid out in the order of
 * the ranks from row `*end`, which moves past it. */
claret_status clr_mpi_route_announce(const clr_mpi_route *route, int64_t *end, clr_mpi_job *job);

/* The rows of a rank when `total` are shared out evenly. */
clr_mpi_span clr_mpi_share(int64_t total, int rank, int size);

/* Either array is NULL on a rank where the routes take or bring no rows. */
typedef struct clr_mpi_pair {
    const claret_array *source;
    claret_array *target;
} clr_mpi_pair;

/* Agrees, and moves the rows of each pair along each route. A failure after that is only local. */
claret_status clr_mpi_move(clr_mpi_job *job, const clr_mpi_pair *pairs, size_t count,
                           const clr_mpi_route *routes, size_t route_count);

/* In collective.c, for calls that are made of others. */
claret_status clr_mpi_broadcast(clr_mpi_job *job, claret_array *array, int root);
claret_status clr_mpi_gather(claret_array **out, clr_mpi_job *job, const claret_array *array,
                             int root);

#endif
