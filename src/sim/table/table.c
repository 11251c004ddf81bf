/* Creates and frees a table of particles, commits changes to it, and says what its names mean. */
#include "sim/table/table.h"

#include "base/alloc.h"
#include "base/options.h"
#include "base/text.h"
#include "patterns/map.h"
#include "runtime/queue.h"
#include "sim/cast_checks.h"

#include <claret/transfer.h>

const char *const clr_cell_names[] = {"cell",        "cell_place",   "cell_order",
                                      "cell_counts", "cell_offsets", "outside"};

claret_status clr_check_name(const char *name, const char *what)
{
    enum { LONGEST = 255 };
    if (!name) return clr_fail(CLARET_ERROR_VALUE, "the name of a %s is NULL", what);
    size_t length = strlen(name);
    if (length <= LONGEST && clr_is_identifier(name, length)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "\"%.80s\" cannot name a %s: use up to %d letters, digits and underscores, "
                    "with no digit first",
                    name, what, LONGEST);
}

static void touch(claret_table *table)
{
    static _Atomic uint64_t versions;
    table->version = ++versions;
}

void clr_particles_forget_cells(claret_table *table)
{
    for (int i = 0; i < CLR_CELL_ARRAYS; i++) {
        claret_array_release(table->cells[i]);
        table->cells[i] = NULL;
    }
    touch(table);
}

static void retire_replaced(const claret_table *table, const clr_columns *draft)
{
    for (size_t i = 0; table->columns.arrays && i < claret_table_column_count(table); i++) {
        claret_buffer *memory = claret_table_column(table, i)->buffer;
        const claret_array *next =
            claret_bundle_find(draft->arrays, claret_table_column_name(table, i));
        if (next && next->buffer != memory) memory->root->resource.is_retired = true;
    }
}

claret_status clr_commit_columns(claret_table *table, clr_columns *draft, claret_status status)
{
    if (!status) retire_replaced(table, draft);
    claret_bundle_release(status ? draft->arrays : table->columns.arrays);
    if (status) return status;
    table->columns = *draft;
    touch(table);
    return CLARET_OK;
}

claret_status clr_commit_rows(claret_table *table, clr_columns *draft, claret_status status)
{
    if (!status) clr_particles_forget_cells(table);
    return clr_commit_columns(table, draft, status);
}

claret_status clr_commit_new(claret_table **out, const claret_table *like, clr_columns *draft,
                             claret_status status)
{
    claret_table *table = status ? NULL : clr_alloc_zeroed(1, sizeof *table);
    if (!table) return clr_commit_columns(NULL, draft, status ? status : CLARET_ERROR_MEMORY);
    atomic_init(&table->refs, 1);
    table->queue = claret_queue_retain(like->queue);
    table->real = like->real;
    status = clr_commit_columns(table, draft, clr_copy_grid(table, like));
    if (status)
        claret_table_release(table);
    else
        *out = table;
    return status;
}

static claret_status fill_new(clr_columns *draft, const claret_table *like, claret_columns columns)
{
    for (size_t i = 0; i < columns.count; i++) {
        const claret_column *column = &columns.items[i];
        claret_array *array;
        CLR_TRY(clr_columns_add(&array, draft, like->queue, column->name,
                                column->dtype ? column->dtype : like->real));
        CLR_TRY(column->host ? claret_array_write(array, column->host, NULL, NULL)
                             : clr_clear(like->queue, array));
    }
    return CLARET_OK;
}

claret_status claret_table_create(claret_table **out, claret_queue *queue, claret_columns columns,
                                  int64_t rows, const claret_table_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    if (columns.count) CLR_REQUIRE(columns.items);
    claret_table_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (!given.real) given.real = queue->device->capabilities.info.fp64 ? CLARET_F64 : CLARET_F32;
    if (!clr_is_float(given.real))
        return clr_fail(CLARET_ERROR_TYPE, "a table's precision is float16, float32 or float64");
    claret_table like = {.queue = queue, .real = given.real};
    clr_columns draft = {0};
    claret_status status = clr_columns_start(&draft, rows, given.capacity);
    if (!status) status = fill_new(&draft, &like, columns);
    return clr_commit_new(out, &like, &draft, status);
}

claret_table *claret_table_retain(claret_table *table)
{
    if (table) clr_refs_add(&table->refs);
    return table;
}

void claret_table_release(claret_table *table)
{
    if (!table || !clr_refs_drop(&table->refs)) return;
    clr_particles_forget_cells(table);
    clr_particles_lose_followers(table);
    claret_bundle_release(table->columns.arrays);
    claret_queue_release(table->queue);
    for (size_t axis = 0; axis < CLR_COUNT(table->positions); axis++)
        free(table->positions[axis]);
    free(table);
}

claret_queue *claret_table_queue(const claret_table *table)
{
    return table ? table->queue : NULL;
}

claret_dtype claret_table_real(const claret_table *table)
{
    return table ? table->real : 0;
}

int64_t claret_table_length(const claret_table *table)
{
    return table ? table->columns.length : 0;
}

int64_t claret_table_capacity(const claret_table *table)
{
    return table ? table->columns.capacity : 0;
}

size_t claret_table_column_count(const claret_table *table)
{
    return claret_table_args(table).count;
}

const char *claret_table_column_name(const claret_table *table, size_t index)
{
    return table ? claret_bundle_name(table->columns.arrays, index) : NULL;
}

claret_array *claret_table_column(const claret_table *table, size_t index)
{
    return table ? claret_bundle_array(table->columns.arrays, index) : NULL;
}

claret_args claret_table_args(const claret_table *table)
{
    return table ? claret_bundle_args(table->columns.arrays) : CLARET_NO_ARGS;
}

static int cell_array_named(const char *name)
{
    int index = 0;
    while (index < CLR_CELL_ARRAYS && strcmp(name, clr_cell_names[index]) != 0)
        index++;
    return index;
}

claret_array *claret_table_find(const claret_table *table, const char *name)
{
    if (!table || !name) return NULL;
    claret_array *column = claret_bundle_find(table->columns.arrays, name);
    if (column) return column;
    int index = cell_array_named(name);
    return index < CLR_CELL_ARRAYS ? table->cells[index] : NULL;
}

claret_value clr_particles_value(const claret_table *table, const char *name)
{
    const claret_array *array = claret_table_find(table, name);
    if (array) return claret_value_array(array);
    if (strcmp(name, "n") == 0) return claret_value_int(table->columns.length);
    if (strcmp(name, "grid") == 0 && table->grid.dims)
        return claret_value_bytes(&table->grid, sizeof table->grid);
    return (claret_value){0};
}

const char *clr_particles_other_meaning(const claret_table *table, const char *name)
{
    if (!claret_bundle_find(table->columns.arrays, name)) return NULL;
    if (strcmp(name, "n") == 0) return "its length";
    if (strcmp(name, "grid") == 0 && table->grid.dims) return "its grid";
    int index = cell_array_named(name);
    return index < CLR_CELL_ARRAYS && table->cells[index] ? "a result of binning" : NULL;
}

bool clr_particles_is_by_row(const claret_table *table, const char *name)
{
    return claret_bundle_find(table->columns.arrays, name) ||
           (claret_table_find(table, name) && cell_array_named(name) <= CLR_CELL_PLACE);
}

claret_status clr_particles_check_assignable(const claret_table *table, const char *name)
{
    if (claret_bundle_find(table->columns.arrays, name) || !claret_table_find(table, name))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_NAME, "%s is a result of binning, and cannot be assigned", name);
}

claret_status clr_particles_fail_name(const claret_table *table, const char *name)
{
    clr_error_record("the table has no column %.255s", name);
    if (cell_array_named(name) < CLR_CELL_ARRAYS)
        clr_error_append(", and has not been binned since its rows or its grid changed");
    else if (strcmp(name, "grid") == 0)
        clr_error_append(", and no grid has been set");
    else
        for (size_t i = 0; i < claret_table_column_count(table); i++)
            clr_error_append("%s%s", i ? ", " : "; it has ", claret_table_column_name(table, i));
    return CLARET_ERROR_NAME;
}

claret_status claret_table_get(claret_value *out, const claret_table *table, const char *name)
{
    CLR_REQUIRE(out);
    *out = (claret_value){0};
    CLR_REQUIRE(table);
    CLR_REQUIRE(name);
    *out = clr_particles_value(table, name);
    return out->kind ? CLARET_OK : clr_particles_fail_name(table, name);
}

static claret_status add_filled(clr_columns *draft, clr_work *work, const claret_table *table,
                                const char *name, claret_dtype dtype, claret_value value)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, value));
    if (!dtype) dtype = node->plain ? table->real : node->dtype;
    claret_array *column;
    CLR_TRY(clr_columns_share(draft, table, table->columns.length, NULL));
    CLR_TRY(clr_columns_add(&column, draft, table->queue, name, dtype));
    if (clr_is_complex(node->dtype))
        CLR_TRY(clr_check_store(name, column, node->dtype, clr_node_shape(node)));
    CLR_TRY(clr_check_fit(name, table->queue, node, dtype));
    bool is_zero = value.kind == CLARET_VALUE_INT && !value.as.integer;
    claret_status status = is_zero ? clr_clear(table->queue, column)
                                   : clr_work_assign(work, column, claret_value_expr(node));
    if (status) clr_error_prefix("column %s: ", name);
    return status;
}

claret_status claret_table_add_column(claret_table *table, const char *name, claret_dtype dtype,
                                      claret_value value)
{
    CLR_REQUIRE(table);
    clr_work work = {.queue = table->queue};
    clr_columns draft = {0};
    claret_status status = add_filled(&draft, &work, table, name, dtype, value);
    return clr_commit_columns(table, &draft, clr_work_end(&work, status));
}

claret_status claret_table_drop_column(claret_table *table, const char *name)
{
    CLR_REQUIRE(table);
    CLR_REQUIRE(name);
    if (!claret_bundle_find(table->columns.arrays, name))
        return clr_fail(CLARET_ERROR_NAME, "the table has no column %.255s", name);
    clr_columns draft = {0};
    return clr_commit_columns(table, &draft,
                              clr_columns_share(&draft, table, table->columns.length, name));
}

claret_status claret_table_swap(claret_table *a, claret_table *b)
{
    CLR_REQUIRE(a);
    CLR_REQUIRE(b);
    if (a->queue != b->queue)
        return clr_fail(CLARET_ERROR_VALUE, "the tables are on different queues");
    clr_columns columns = a->columns;
    a->columns = b->columns;
    b->columns = columns;
    clr_particles_forget_cells(a);
    clr_particles_forget_cells(b);
    if (a == b) return CLARET_OK;
    clr_particles_lose_followers(a);
    clr_particles_lose_followers(b);
    return CLARET_OK;
}
