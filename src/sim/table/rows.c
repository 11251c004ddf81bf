/* Appends rows to a table, and takes ranges of them. New rows are written past the length before
 * they count. */
#include "base/alloc.h"
#include "eval/transaction.h"
#include "patterns/map.h"
#include "sim/cast_checks.h"
#include "sim/table/table.h"

#include <inttypes.h>

/* A draft of this length, with the rows that the table has so far. */
static claret_status make_room(clr_columns *draft, const claret_table *table, int64_t length)
{
    const clr_columns *old = &table->columns;
    if (length <= old->capacity) return clr_columns_share(draft, table, length, NULL);
    return clr_columns_copy(draft, table, length, CLR_MIN(2 * old->capacity, CLARET_MAX_ROWS), 0,
                            old->length);
}

claret_status claret_table_reserve(claret_table *table, int64_t capacity)
{
    CLR_REQUIRE(table);
    CLR_TRY(clr_check_rows(capacity));
    int64_t length = table->columns.length;
    if (CLR_MAX(capacity, length) == table->columns.capacity) return CLARET_OK;
    clr_columns draft = {0};
    return clr_commit_columns(table, &draft,
                              clr_columns_copy(&draft, table, length, capacity, 0, length));
}

static claret_status clear_from(clr_work *work, const clr_columns *draft, int64_t start)
{
    for (size_t i = 0; start < draft->length && i < claret_bundle_count(draft->arrays); i++) {
        claret_array *tail;
        CLR_TRY(clr_work_part(&tail, work, claret_bundle_array(draft->arrays, i), 0, start,
                              draft->length - start));
        CLR_TRY(clr_clear(work->queue, tail));
    }
    return CLARET_OK;
}

claret_status claret_table_resize(claret_table *table, int64_t rows)
{
    CLR_REQUIRE(table);
    if (rows == table->columns.length) return CLARET_OK;
    clr_work work = {.queue = table->queue};
    clr_columns draft = {0};
    claret_status status = make_room(&draft, table, rows);
    if (!status) status = clear_from(&work, &draft, table->columns.length);
    if (!status) status = clr_particles_cut_followers(table, rows);
    return clr_commit_rows(table, &draft, clr_work_end(&work, status));
}

static claret_status check_names(const claret_table *table, claret_args values)
{
    if (values.count) CLR_REQUIRE(values.items);
    for (size_t i = 0; i < values.count; i++) {
        const char *name = values.items[i].name;
        CLR_REQUIRE(name);
        if (!claret_bundle_find(table->columns.arrays, name))
            return clr_particles_fail_name(table, name);
        if (clr_find_arg((claret_args){i, values.items}, name))
            return clr_fail(CLARET_ERROR_NAME, "column %s is given twice", name);
    }
    return CLARET_OK;
}

static claret_status plan_store(clr_store *store, clr_work *work, const clr_columns *columns,
                                const claret_arg *value, int64_t start, int64_t stop)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, value->value));
    CLR_TRY(clr_work_part(&store->target, work, claret_bundle_find(columns->arrays, value->name), 0,
                          start, stop - start));
    store->value = node;
    CLR_TRY(clr_check_store(value->name, store->target, node->dtype, clr_node_shape(node)));
    return clr_check_fit(value->name, work->queue, node, store->target->dtype);
}

static claret_status store_rows(claret_queue *queue, const clr_columns *columns, int64_t start,
                                int64_t stop, claret_args values)
{
    clr_store *stores = clr_alloc_zeroed(values.count + 1, sizeof *stores);
    if (!stores) return CLARET_ERROR_MEMORY;
    clr_work work = {.queue = queue};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < values.count && !status; i++)
        status = plan_store(&stores[i], &work, columns, &values.items[i], start, stop);
    if (!status) status = clr_store_together(queue, stores, values.count);
    free(stores);
    return clr_work_end(&work, status);
}

static claret_shape shape_of(const claret_value *value)
{
    if (value->kind == CLARET_VALUE_ARRAY && value->as.array)
        return claret_array_shape(value->as.array);
    if (value->kind == CLARET_VALUE_EXPR && value->as.expr) return clr_node_shape(value->as.expr);
    return CLARET_SHAPE_0D;
}

/* An array of one row is not repeated, since that is more likely a mistake. `*rows` starts as the
 * number that is needed, or negative. */
static claret_status count_rows(int64_t *rows, claret_args values)
{
    for (size_t i = 0; i < values.count; i++) {
        claret_shape shape = shape_of(&values.items[i].value);
        if (shape.ndim > 1)
            return clr_fail(CLARET_ERROR_VALUE, "%s has shape %s, and a column has one dimension",
                            values.items[i].name, clr_shape_format(shape).text);
        if (shape.ndim && *rows >= 0 && shape.dims[0] != *rows)
            return clr_fail(CLARET_ERROR_VALUE, "%s has %" PRId64 " rows, not %" PRId64,
                            values.items[i].name, shape.dims[0], *rows);
        if (shape.ndim) *rows = shape.dims[0];
    }
    if (*rows < 0) *rows = 1;
    return clr_check_rows(*rows);
}

static claret_status append_rows(claret_table *table, claret_args values, int64_t rows)
{
    CLR_TRY(check_names(table, values));
    for (size_t i = 0; i < claret_table_column_count(table); i++)
        if (!clr_find_arg(values, claret_table_column_name(table, i)))
            return clr_fail(CLARET_ERROR_NAME, "the new rows have no column %s",
                            claret_table_column_name(table, i));
    CLR_TRY(count_rows(&rows, values));
    int64_t start = table->columns.length;
    clr_columns draft = {0};
    claret_status status = make_room(&draft, table, start + rows);
    if (!status) status = store_rows(table->queue, &draft, start, start + rows, values);
    return rows ? clr_commit_rows(table, &draft, status)
                : clr_commit_columns(table, &draft, status);
}

claret_status claret_table_append(claret_table *table, claret_args values)
{
    CLR_REQUIRE(table);
    return append_rows(table, values, -1);
}

claret_status claret_table_merge(claret_table *table, const claret_table *other)
{
    CLR_REQUIRE(table);
    CLR_REQUIRE(other);
    for (size_t i = 0; i < claret_table_column_count(other); i++) {
        const char *name = claret_table_column_name(other, i);
        const claret_array *ours = claret_bundle_find(table->columns.arrays, name);
        claret_dtype theirs = claret_table_column(other, i)->dtype;
        if (ours && ours->dtype != theirs)
            return clr_fail(CLARET_ERROR_TYPE, "column %s is %s in one table and %s in the other",
                            name, claret_dtype_name(ours->dtype), claret_dtype_name(theirs));
    }
    return append_rows(table, claret_table_args(other), other->columns.length);
}

static claret_status check_range(const claret_table *table, int64_t start, int64_t stop)
{
    if (0 <= start && start <= stop && stop <= table->columns.length) return CLARET_OK;
    return clr_fail(CLARET_ERROR_INDEX,
                    "rows %" PRId64 " to %" PRId64 " are not a range of the table's %" PRId64,
                    start, stop, table->columns.length);
}

claret_status claret_table_get_rows(claret_table **out, const claret_table *table, int64_t start,
                                    int64_t stop)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(table);
    CLR_TRY(check_range(table, start, stop));
    clr_columns draft = {0};
    return clr_commit_new(out, table, &draft,
                          clr_columns_copy(&draft, table, stop - start, 0, start, stop - start));
}

claret_status claret_table_set_rows(claret_table *table, int64_t start, int64_t stop,
                                    claret_args values)
{
    CLR_REQUIRE(table);
    CLR_TRY(check_range(table, start, stop));
    CLR_TRY(check_names(table, values));
    CLR_TRY(count_rows(&(int64_t){stop - start}, values));
    return store_rows(table->queue, &table->columns, start, stop, values);
}

static claret_status replace_column(clr_columns *draft, clr_work *work, const claret_table *table,
                                    const claret_arg *value)
{
    int64_t rows = table->columns.length;
    clr_store store;
    CLR_TRY(count_rows(&rows, (claret_args){1, value}));
    CLR_TRY(plan_store(&store, work, &table->columns, value, 0, rows));
    CLR_TRY(clr_columns_share(draft, table, rows, NULL));
    CLR_TRY(clr_columns_put(&store.target, draft, table->queue, value->name, store.target->dtype));
    return clr_work_assign(work, store.target, claret_value_expr(store.value));
}

claret_status claret_table_set_column(claret_table *table, const char *name, claret_value value)
{
    CLR_REQUIRE(table);
    const claret_array *old = claret_bundle_find(table->columns.arrays, name);
    if (!old) return claret_table_add_column(table, name, 0, value);
    const claret_array *given = value.kind == CLARET_VALUE_ARRAY ? value.as.array : NULL;
    if (given && given->dtype == old->dtype && clr_array_is_same_view(given, old)) return CLARET_OK;
    clr_work work = {.queue = table->queue};
    clr_columns draft = {0};
    claret_status status = replace_column(&draft, &work, table, &(claret_arg){name, value});
    return clr_commit_columns(table, &draft, clr_work_end(&work, status));
}
