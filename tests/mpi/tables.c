/* Particle tables that are split among the ranks.
 * A row's position follows from its id, so each rank can work out by a loop what it should have. */
#include "ranks.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_RANKS = 8, MOST_ROWS = 4096 };

/* Distinct, from 0 to 1, crowded near 0, and exact under a shift by 1. */
static double position_of(int64_t id)
{
    double even = (double)(id * 1237 % MOST_ROWS) / MOST_ROWS;
    return even * even;
}

static claret_table *create(void)
{
    REQUIRE(size <= MOST_RANKS);
    int64_t ids[MOST_ROWS];
    double xs[MOST_ROWS];
    for (int64_t i = 0; i < rows_of(rank); i++)
        xs[i] = position_of(ids[i] = rows_before(rank) + i);
    claret_column x = {"x", CLARET_F64, xs}, id = {"id", CLARET_I64, ids};
    claret_table *table;
    OK(claret_table_create(&table, q, rank % 2 ? CLARET_COLUMNS(x, id) : CLARET_COLUMNS(id, x),
                           rows_of(rank), NULL));
    return table;
}

/* The table has each row that `owner` gives this rank, once and whole, and no other. */
static void expect_rows(const claret_table *table, int (*owner)(int64_t, const double *),
                        const double *edges)
{
    const int64_t *ids = fetched(claret_table_find(table, "id"));
    const double *xs = fetched(claret_table_find(table, "x"));
    int seen[MOST_ROWS] = {0};
    for (int64_t i = 0; i < claret_table_length(table); i++) {
        REQUIRE(ids[i] >= 0 && ids[i] < rows_before(size) && xs[i] == position_of(ids[i]));
        seen[ids[i]]++;
    }
    for (int64_t id = 0; id < rows_before(size); id++)
        REQUIRE(seen[id] == (owner(id, edges) == rank));
    REQUIRE(claret_table_column_count(table) == 2);
}

static int as_created(int64_t id, const double *unused __attribute__((unused)))
{
    int owner = 0;
    while (rows_before(owner + 1) <= id)
        owner++;
    return owner;
}

static int by_remainder(int64_t id, const double *unused __attribute__((unused)))
{
    return (int)(id % size);
}

static int by_slab(int64_t id, const double *edges)
{
    int owner = 0;
    while (owner + 1 < size && edges[owner + 1] <= position_of(id))
        owner++;
    return owner;
}

static claret_status deal(claret_table *table)
{
    return claret_mpi_migrate(group, table, "id % size", CLARET_ARGS(CLARET_ARG("size", size)));
}

static claret_mpi_slabs equal_slabs(double *edges)
{
    for (int i = 0; i <= size; i++)
        edges[i] = (double)i / size;
    return (claret_mpi_slabs){sizeof(claret_mpi_slabs), "x", edges, false};
}

void test_tables(void)
{
    claret_table *table = create();
    int64_t each = rows_before(size) / size, extra = rows_before(size) % size;
    claret_array *old = claret_array_retain(claret_table_find(table, "id"));
    OK(claret_mpi_rebalance(group, table));
    REQUIRE(!claret_array_size(old) || !claret_array_is_writable(old));
    claret_array_release(old);
    REQUIRE(claret_table_length(table) == each + (rank < extra));
    const int64_t *ids = fetched(claret_table_find(table, "id"));
    for (int64_t i = 0; i < claret_table_length(table); i++)
        REQUIRE(ids[i] == rank * each + CLR_MIN(rank, extra) + i);
    OK(deal(table));
    expect_rows(table, by_remainder, NULL);

    double edges[MOST_RANKS + 1] = {0};
    claret_mpi_slabs slabs = equal_slabs(edges);
    OK(claret_mpi_migrate_slabs(group, table, &slabs));
    expect_rows(table, by_slab, edges);
    OK(claret_mpi_rebalance_slabs(group, table, &slabs));
    expect_rows(table, by_slab, edges);
    REQUIRE(claret_table_length(table) == each + (rank < extra));
    REQUIRE(edges[0] == 0 && edges[size] == 1);
    claret_table_release(table);
}

/* `sign` is that of the copies' ids. */
static void expect_halo(const claret_table *table, const claret_mpi_slabs *slabs, double distance,
                        int sign)
{
    const int64_t *ids = fetched(claret_table_find(table, "id"));
    const int64_t *numbers = fetched(claret_table_find(table, "halo"));
    const double *xs = fetched(claret_table_find(table, "x")), *edges = slabs->edges;
    int seen[MOST_ROWS][3] = {0};
    for (int64_t i = 0; i < claret_table_length(table); i++) {
        int64_t id = sign * ids[i];
        REQUIRE(id >= 0 && id < rows_before(size));
        double turns = xs[i] - position_of(id);
        REQUIRE(turns == 0 || fabs(turns) == 1);
        REQUIRE((numbers[i] < 0) == (turns == 0 && by_slab(id, edges) == rank));
        seen[id][(int)turns + 1]++;
    }
    for (int64_t id = 0; id < rows_before(size); id++)
        for (int turns = -1; turns <= 1; turns++) {
            double x = position_of(id) + turns;
            bool near = x >= edges[rank] - distance && x <= edges[rank + 1] + distance;
            REQUIRE(seen[id][turns + 1] == (near && (!turns || slabs->periodic)));
        }
}

static void lend_and_update(claret_table *table, const claret_mpi_slabs *slabs, double distance)
{
    claret_mpi_halo *halo, *second;
    OK(claret_mpi_halo_add(&halo, group, table, slabs, distance));
    expect_halo(table, slabs, distance, 1);
    FAILS(CLARET_ERROR_NAME, "already",
          claret_mpi_halo_add(&second, group, table, slabs, distance));
    OK(claret_table_sort(table, "x", CLARET_NO_ARGS, NULL));
    for (int sign = -1; sign <= 1; sign += 2) {
        OK(claret_table_update(table, "id[...] = where(halo < 0, -id, 99999)", CLARET_NO_ARGS));
        OK(claret_mpi_halo_update(halo, sign < 0 ? CLARET_STRINGS("id") : (claret_strings){0}));
        expect_halo(table, slabs, distance, sign);
    }
    FAILS(CLARET_ERROR_NAME, "no column z",
          claret_mpi_halo_update(halo, CLARET_STRINGS(rank ? "x" : "z")));
    OK(claret_mpi_halo_remove(halo));
    FAILS(CLARET_ERROR_VALUE, "removed", claret_mpi_halo_update(halo, CLARET_STRINGS("x")));
    expect_rows(table, by_slab, slabs->edges);
    claret_mpi_halo_release(halo);
}

void test_halos(void)
{
    double edges[MOST_RANKS + 1] = {0};
    claret_mpi_slabs slabs = equal_slabs(edges);
    if (size > 2) edges[2] = edges[1]; /* an empty slab, which halos must reach across */
    claret_table *table = create();
    OK(claret_mpi_migrate_slabs(group, table, &slabs));
    lend_and_update(table, &slabs, 0.05);
    slabs.periodic = true;
    lend_and_update(table, &slabs, 0.7);
    claret_table_release(table);
}

static int64_t allocations_left;

static bool runs_out(void)
{
    return allocations_left-- == 0;
}

/* One of rank 0's allocations fails, later each time, until the call gets through. */
static void starve(claret_table *table, const claret_mpi_slabs *slabs)
{
    claret_mpi_halo *halo = NULL;
    int failures = 0, failed = 1;
    for (int64_t allowed = 0; failed; allowed += 1 + allowed / 6, failures += failed) {
        expect_rows(table, as_created, NULL);
        allocations_left = allowed;
        clr_alloc_should_fail = rank ? NULL : runs_out;
        failed = (slabs ? claret_mpi_halo_add(&halo, group, table, slabs, 0.1) : deal(table)) != 0;
        clr_alloc_should_fail = NULL;
        int everywhere;
        MPI_Allreduce(&failed, &everywhere, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        REQUIRE(everywhere == failed * size);
    }
    REQUIRE(failures > 3);
    if (halo) OK(claret_mpi_halo_remove(halo));
    claret_mpi_halo_release(halo);
}

void test_table_failures(void)
{
    claret_table *table = create();
    double edges[MOST_RANKS + 1] = {0};
    claret_mpi_slabs slabs = equal_slabs(edges);
    claret_mpi_halo *halo;
    FAILS(CLARET_ERROR_INDEX, "sent to rank",
          claret_mpi_migrate(group, table, "id", CLARET_NO_ARGS));
    FAILS(CLARET_ERROR_TYPE, "an integer", claret_mpi_migrate(group, table, "x", CLARET_NO_ARGS));
    FAILS(CLARET_ERROR_VALUE, "distance",
          claret_mpi_halo_add(&halo, group, table, &slabs, rank - 1));
    if (size > 1) {
        if (rank == 1) OK(claret_table_add_column(table, "mass", CLARET_F64, CLARET_VALUE(0)));
        FAILS(CLARET_ERROR_VALUE, "mass float64", deal(table));
        FAILS(CLARET_ERROR_VALUE, "mass float64", claret_mpi_rebalance(group, table));
        if (rank == 1) OK(claret_table_drop_column(table, "mass"));
        edges[0] = -rank;
        FAILS(CLARET_ERROR_VALUE, "do not match", claret_mpi_migrate_slabs(group, table, &slabs));
    }
    edges[0] = rank ? 0 : NAN;
    FAILS(CLARET_ERROR_VALUE, "no range", claret_mpi_rebalance_slabs(group, table, &slabs));
    edges[0] = 0;
    slabs.periodic = true;
    starve(table, &slabs);
    starve(table, NULL);
    expect_rows(table, by_remainder, NULL);
    claret_table_release(table);
}
