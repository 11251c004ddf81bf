/* Moving rows between tables. Each rank drafts its new table, and all switch to theirs together. */
#include "rows.h"

static const claret_strings every_column = {0};

/* Giving up their memory makes any of the old columns that the caller still holds refuse writes.
 * The ranks have agreed by now, so a failure must not count. */
static void retire_columns(claret_table *old)
{
    claret_status status = claret_table_resize(old, 0);
    if (!status) status = claret_table_reserve(old, 0);
    (void)status;
}

claret_status clr_mpi_commit(clr_mpi_job *job, claret_status status, claret_table *table,
                             claret_table *draft)
{
    if (!job->all_know) status = clr_mpi_agree(job, status, 0);
    if (!status && draft) status = claret_table_swap(table, draft);
    if (!status && draft) retire_columns(draft);
    clr_mpi_let_go(job);
    return status;
}

static claret_status count_leavers(const clr_mpi_route *route, clr_mpi_choice leaving, int size)
{
    const int64_t *ranks = leaving.keys;
    for (int64_t i = 0; i < leaving.count; i++) {
        if (ranks[i] < 0 || ranks[i] >= size)
            return FAIL(CLARET_ERROR_INDEX, "a row is sent to rank %" PRId64 ", and there are %d",
                        ranks[i], size);
        if (!route->sent[ranks[i]].count++) route->sent[ranks[i]].start = i;
    }
    return CLARET_OK;
}

claret_status clr_mpi_migrate(claret_table **out, clr_mpi_job *job, claret_table *table,
                              claret_array *ranks)
{
    claret_args columns, arrived;
    TRY(clr_mpi_list_columns(&columns, job, table, every_column, ""));
    claret_value own = CLARET_VALUE(job->group->rank);
    claret_expr *leaves;
    clr_mpi_choice leaving;
    MAKE(job, claret_expr_apply, &leaves, CLARET_OP_NOT_EQUAL,
         CLARET_VALUES(CLARET_VALUE(ranks), own));
    TRY(clr_mpi_choose(&leaving, job, ranks, CLARET_VALUE(leaves)));

    clr_mpi_route route;
    int64_t arriving = 0;
    TRY(clr_mpi_route_create(&route, job));
    TRY(count_leavers(&route, leaving, job->group->size));
    TRY(clr_mpi_route_announce(&route, &arriving, job));
    TRY(clr_mpi_ship(&arrived, job, columns, leaving.rows, arriving, &route, 1));
    if (!leaving.count && !arriving) return CLARET_OK;

    MAKE(job, claret_table_select, out, table, "_claret_ranks == _claret_own",
         CLARET_ARGS(CLARET_ARG("_claret_ranks", ranks), CLARET_ARG("_claret_own", own)));
    TRY(claret_table_reserve(
        *out, MOST(claret_table_capacity(table), claret_table_length(*out) + arriving)));
    return claret_table_append(*out, arrived);
}

static claret_status migrate_by_text(claret_table **out, clr_mpi_job *job, claret_table *table,
                                     const char *text, claret_args args)
{
    claret_array *given, *wide, *ranks;
    MAKE(job, claret_table_eval, &given, table, text, args);
    claret_dtype dtype = claret_array_dtype(given);
    if (claret_dtype_kind(dtype) > CLARET_KIND_SIGNED)
        return FAIL(CLARET_ERROR_TYPE, "\"%.80s\" is %s, and a rank is an integer", text,
                    claret_dtype_name(dtype));
    wide = given;
    if (dtype != CLARET_I64) MAKE(job, claret_cast, &wide, given, CLARET_I64);
    MAKE(job, claret_broadcast_to, &ranks, wide, CLARET_SHAPE(claret_table_length(table)));
    return clr_mpi_migrate(out, job, table, ranks);
}

claret_status claret_mpi_migrate(claret_mpi_group *group, claret_table *table, const char *rank,
                                 claret_args args)
{
    BEGIN_JOB(group);
    claret_table *draft = NULL;
    claret_status status = migrate_by_text(&draft, &job, table, rank, args);
    return clr_mpi_commit(&job, status, table, draft);
}

/* The rows that two spans have in common, counted from the start of the first. */
static clr_mpi_span overlap(clr_mpi_span own, clr_mpi_span other)
{
    int64_t start = MOST(own.start, other.start);
    int64_t stop = LEAST(own.start + own.count, other.start + other.count);
    return (clr_mpi_span){start - own.start, MOST(stop - start, 0)};
}

/* From the counts of the last agreement. Gives this rank's new number of rows. */
static int64_t route_evenly(const clr_mpi_route *route, const claret_mpi_group *group)
{
    int64_t total = clr_mpi_count_before(group, group->size);
    clr_mpi_span had = {clr_mpi_count_before(group, group->rank), group->votes[group->rank].count};
    clr_mpi_span gets = clr_mpi_share(total, group->rank, group->size), theirs = {0};
    for (int rank = 0; rank < group->size; rank++) {
        theirs = (clr_mpi_span){theirs.start + theirs.count, group->votes[rank].count};
        route->sent[rank] = overlap(had, clr_mpi_share(total, rank, group->size));
        route->received[rank] = overlap(gets, theirs);
    }
    return gets.count;
}

static claret_status rebalance(claret_table **out, clr_mpi_job *job, const claret_table *table)
{
    claret_args columns;
    clr_mpi_route route;
    TRY(clr_mpi_list_columns(&columns, job, table, every_column, ""));
    TRY(clr_mpi_route_create(&route, job));
    TRY(clr_mpi_agree(job, CLARET_OK, claret_table_length(table)));
    int64_t rows = route_evenly(&route, job->group);
    MAKE(job, claret_table_get_rows, out, table, 0, 0);
    TRY(claret_table_reserve(*out, MOST(claret_table_capacity(table), rows)));
    TRY(claret_table_resize(*out, rows));
    clr_mpi_pair *pairs;
    SCRATCH(job, pairs, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        pairs[i] = (clr_mpi_pair){columns.items[i].value.as.array,
                                  claret_table_find(*out, columns.items[i].name)};
    return clr_mpi_move(job, pairs, columns.count, &route, 1);
}

claret_status claret_mpi_rebalance(claret_mpi_group *group, claret_table *table)
{
    BEGIN_JOB(group);
    claret_table *draft = NULL;
    claret_status status = rebalance(&draft, &job, table);
    return clr_mpi_commit(&job, status, table, draft);
}
