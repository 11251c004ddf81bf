/* Helpers for the calls on particle tables: an agreed order of columns, and copies of chosen rows.
 */
#include "rows.h"

static int by_name(const void *a, const void *b)
{
    return strcmp(((const claret_arg *)a)->name, ((const claret_arg *)b)->name);
}

static bool is_among(const char *name, claret_strings names)
{
    for (size_t i = 0; i < names.count; i++)
        if (!strcmp(name, names.items[i])) return true;
    return false;
}

static claret_status check_names(const claret_table *table, claret_strings names)
{
    REQUIRE(table);
    if (!claret_table_column_count(table))
        return FAIL(CLARET_ERROR_VALUE, "the table has no columns");
    if (names.count) REQUIRE(names.items);
    for (size_t i = 0; i < names.count; i++) {
        REQUIRE(names.items[i]);
        size_t k = 0, count = claret_table_column_count(table);
        while (k < count && strcmp(claret_table_column_name(table, k), names.items[i]) != 0)
            k++;
        if (k == count)
            return FAIL(CLARET_ERROR_NAME, "the table has no column %s", names.items[i]);
    }
    return CLARET_OK;
}

claret_status clr_mpi_list_columns(claret_args *out, clr_mpi_job *job, const claret_table *table,
                                   claret_strings names, const char *except)
{
    TRY(check_names(table, names));
    claret_args all = claret_table_args(table);
    claret_arg *listed;
    size_t count = 0;
    SCRATCH(job, listed, all.count);
    for (const claret_arg *column = all.items; column < all.items + all.count; column++)
        if (strcmp(column->name, except) != 0 && (!names.count || is_among(column->name, names)))
            listed[count++] = *column;
    qsort(listed, count, sizeof *listed, by_name);
    for (size_t i = 0; i < count; i++) {
        clr_mpi_state(&job->terms, "%s %s", i ? "," : ", columns", listed[i].name);
        clr_mpi_state_dtype(&job->terms, claret_array_dtype(listed[i].value.as.array));
    }
    *out = (claret_args){count, listed};
    return CLARET_OK;
}

claret_status clr_mpi_take(claret_array **out, clr_mpi_job *job, const claret_array *array,
                           const claret_array *rows)
{
    if (claret_array_size(rows))
        MAKE(job, claret_take, out, NULL, CLARET_VALUE(array), CLARET_VALUE(rows),
             CLARET_OPTIONS(claret_take_options, .bounds = CLARET_BOUNDS_WRAP));
    else
        MAKE(job, clr_mpi_part, out, array, 0, 0);
    return CLARET_OK;
}

claret_status clr_mpi_choose(clr_mpi_choice *out, clr_mpi_job *job, const claret_array *keys,
                             claret_value condition)
{
    claret_array *rows, *chosen, *order, *sorted;
    MAKE(job, claret_flatnonzero, &rows, NULL, condition);
    *out = (clr_mpi_choice){rows, NULL, claret_array_size(rows)};
    if (!out->count) return CLARET_OK;
    TRY(clr_mpi_take(&chosen, job, keys, rows));
    MAKE(job, claret_argsort, &order, NULL, CLARET_VALUE(chosen), NULL);
    TRY(clr_mpi_take(&out->rows, job, rows, order));
    TRY(clr_mpi_take(&sorted, job, chosen, order));
    return clr_mpi_download(&out->keys, job, sorted);
}

claret_status clr_mpi_ship(claret_args *out, clr_mpi_job *job, claret_args columns,
                           const claret_array *rows, int64_t arriving, const clr_mpi_route *routes,
                           size_t route_count)
{
    clr_mpi_pair *pairs;
    claret_arg *arrived;
    SCRATCH(job, pairs, columns.count);
    SCRATCH(job, arrived, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const claret_array *column = columns.items[i].value.as.array;
        claret_array *leaving;
        TRY(clr_mpi_take(&leaving, job, column, rows));
        MAKE(job, claret_empty, &pairs[i].target, claret_array_queue(column),
             claret_array_dtype(column), CLARET_SHAPE(arriving), NULL);
        pairs[i].source = leaving;
        arrived[i] = CLARET_ARG(columns.items[i].name, pairs[i].target);
    }
    *out = (claret_args){columns.count, arrived};
    return clr_mpi_move(job, pairs, columns.count, routes, route_count);
}
