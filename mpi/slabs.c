/* Slabs: which rank owns a position, and edges that give each rank as many rows. */
#include "rows.h"

#include <math.h>

static claret_status check_edges(const claret_mpi_slabs *slabs, int size)
{
    const double *edges = slabs->edges;
    REQUIRE(edges);
    for (int i = 0; i < size; i++)
        if (!(edges[i] <= edges[i + 1]))
            return FAIL(CLARET_ERROR_VALUE, "the edges of slab %d are %g and %g, which is no range",
                        i, edges[i], edges[i + 1]);
    double period = edges[size] - edges[0];
    if (!slabs->periodic || (isfinite(period) && period > 0)) return CLARET_OK;
    return FAIL(CLARET_ERROR_VALUE, "periodic slabs need a finite, positive period, not %g",
                period);
}

claret_status clr_mpi_read_slabs(claret_mpi_slabs *out, claret_array **positions, clr_mpi_job *job,
                                 const claret_table *table, const claret_mpi_slabs *slabs)
{
    REQUIRE(table);
    REQUIRE(slabs);
    TRY(clr_mpi_read_options(out, sizeof *out, slabs));
    const char *position = out->position;
    REQUIRE(position);
    *positions = claret_table_find(table, position);
    if (!*positions) return FAIL(CLARET_ERROR_NAME, "the table has no column %s", position);
    claret_dtype dtype = claret_array_dtype(*positions);
    if (dtype != CLARET_F32 && dtype != CLARET_F64)
        return FAIL(CLARET_ERROR_TYPE, "the position %s is %s, not float32 or float64", position,
                    claret_dtype_name(dtype));
    int size = job->group->size;
    TRY(check_edges(out, size));
    clr_mpi_state(&job->terms, " %s slabs of %s", out->periodic ? "periodic" : "open", position);
    clr_mpi_state_bytes(&job->terms, "edges", out->edges, (size + (size_t)1) * sizeof(double));
    return CLARET_OK;
}

int64_t clr_mpi_count_below(const void *sorted, claret_dtype dtype, int64_t count, double limit,
                            bool or_equal)
{
    int64_t low = 0, high = count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        double position = dtype == CLARET_F32 ? ((const float *)sorted)[middle]
                                              : ((const double *)sorted)[middle];
        if (position < limit || (or_equal && position == limit))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Rounded up to the positions' dtype, an edge still has the same positions below it. */
static claret_status upload_inner_edges(claret_array **out, clr_mpi_job *job,
                                        const claret_array *positions, const double *edges)
{
    int count = job->group->size - 1;
    claret_dtype dtype = claret_array_dtype(positions);
    float *singles;
    SCRATCH(job, singles, count);
    for (int i = 0; i < count; i++) {
        singles[i] = (float)edges[i + 1];
        if (singles[i] < edges[i + 1]) singles[i] = nextafterf(singles[i], INFINITY);
    }
    MAKE(job, claret_upload, out, claret_array_queue(positions), dtype, CLARET_SHAPE(count),
         dtype == CLARET_F32 ? (const void *)singles : edges + 1);
    return CLARET_OK;
}

static claret_status send_to_owners(claret_table **out, clr_mpi_job *job, claret_table *table,
                                    const claret_array *positions, const double *edges)
{
    claret_array *inner, *ranks;
    TRY(upload_inner_edges(&inner, job, positions, edges));
    MAKE(job, claret_searchsorted, &ranks, NULL, CLARET_VALUE(inner), CLARET_VALUE(positions),
         CLARET_OPTIONS(claret_search_options, .right = true));
    return clr_mpi_migrate(out, job, table, ranks);
}

claret_status claret_mpi_migrate_slabs(claret_mpi_group *group, claret_table *table,
                                       const claret_mpi_slabs *slabs)
{
    BEGIN_JOB(group);
    claret_mpi_slabs given;
    claret_array *positions;
    claret_table *draft = NULL;
    claret_status status = clr_mpi_read_slabs(&given, &positions, &job, table, slabs);
    if (!status) status = send_to_owners(&draft, &job, table, positions, given.edges);
    return clr_mpi_commit(&job, status, table, draft);
}

/* Doubles as integers in the same order, so that 64 halvings find any of them. */
static uint64_t to_ordered(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static double from_ordered(uint64_t ordered)
{
    uint64_t bits = ordered >> 63 ? ordered & (UINT64_MAX >> 1) : ~ordered;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

typedef struct bracket {
    uint64_t low, high;
} bracket;

typedef struct edge_search {
    const claret_mpi_transport *transport;
    void *sorted;
    claret_dtype dtype;
    int64_t rows;
    bracket *brackets;        /* by rank, around its lower edge */
    int64_t *offered, *heard; /* by rank: rows below the middle of a bracket */
} edge_search;

static uint64_t middle_of(bracket b)
{
    return b.low + (b.high - b.low) / 2;
}

/* Each rank halves the bracket of its own lower edge, and all count for it. False when all end. */
static bool narrow(const edge_search *s, bracket *own, int64_t wanted)
{
    const claret_mpi_transport *t = s->transport;
    bool any_open = false;
    t->all_gather(t->user, own, s->brackets, sizeof *own);
    for (int rank = 0; rank < t->ranks; rank++) {
        any_open |= s->brackets[rank].low < s->brackets[rank].high;
        s->offered[rank] = clr_mpi_count_below(s->sorted, s->dtype, s->rows,
                                               from_ordered(middle_of(s->brackets[rank])), false);
    }
    if (!any_open) return false;
    t->all_to_all(t->user, s->offered, s->heard, sizeof *s->heard);
    int64_t below = 0;
    for (int rank = 0; rank < t->ranks; rank++)
        below += s->heard[rank];
    uint64_t middle = middle_of(*own);
    if (below >= wanted) own->high = middle;
    if (below <= wanted) own->low = LEAST(middle + 1, own->high);
    return true;
}

static claret_status find_edges(double *found, clr_mpi_job *job, const claret_array *positions,
                                const double *old)
{
    const claret_mpi_group *group = job->group;
    int size = group->size;
    edge_search s = {&group->transport, .dtype = claret_array_dtype(positions),
                     .rows = claret_array_size(positions)};
    claret_array *order, *sorted;
    MAKE(job, claret_argsort, &order, NULL, CLARET_VALUE(positions), NULL);
    TRY(clr_mpi_take(&sorted, job, positions, order));
    TRY(clr_mpi_download(&s.sorted, job, sorted));
    SCRATCH(job, s.brackets, size);
    SCRATCH(job, s.offered, size);
    SCRATCH(job, s.heard, size);
    TRY(clr_mpi_agree(job, CLARET_OK, s.rows));
    int64_t wanted = clr_mpi_share(clr_mpi_count_before(group, size), group->rank, size).start;
    bracket own = {to_ordered(old[0]), to_ordered(group->rank ? old[size] : old[0])};
    own.high = MOST(own.low, own.high); /* from 0.0 to -0.0 */
    while (narrow(&s, &own, wanted)) {}
    found[0] = old[0];
    for (int rank = 1; rank < size; rank++)
        found[rank] = fmax(found[rank - 1], from_ordered(s.brackets[rank].low));
    found[size] = old[size];
    return CLARET_OK;
}

static claret_status rebalance(claret_table **out, double *edges, clr_mpi_job *job,
                               claret_table *table, const claret_mpi_slabs *slabs)
{
    claret_mpi_slabs given;
    claret_array *positions;
    TRY(clr_mpi_read_slabs(&given, &positions, job, table, slabs));
    TRY(find_edges(edges, job, positions, given.edges));
    return send_to_owners(out, job, table, positions, edges);
}

claret_status claret_mpi_rebalance_slabs(claret_mpi_group *group, claret_table *table,
                                         const claret_mpi_slabs *slabs)
{
    BEGIN_JOB(group);
    size_t bytes = (group->size + (size_t)1) * sizeof(double);
    double *edges = calloc(1, bytes);
    if (!edges) return clr_mpi_end(&job, FAIL(CLARET_ERROR_MEMORY, "no host memory for the edges"));
    claret_table *draft = NULL;
    claret_status status = rebalance(&draft, edges, &job, table, slabs);
    status = clr_mpi_commit(&job, status, table, draft);
    if (!status) memcpy(slabs->edges, edges, bytes);
    free(edges);
    return status;
}
