/* Allocates a draft of a table's next columns, which takes the place of the present ones only when
 * a change has succeeded. */
#include "base/alloc.h"
#include "memory/transfer/commands.h"
#include "runtime/queue.h"
#include "sim/table/table.h"

#include <inttypes.h>

claret_status clr_check_rows(int64_t rows)
{
    if (rows < 0) return clr_fail(CLARET_ERROR_VALUE, "a table cannot have %" PRId64 " rows", rows);
    if (rows <= CLARET_MAX_ROWS) return CLARET_OK;
    return clr_fail(CLARET_ERROR_LIMIT, "a table may have %" PRId64 " rows, not %" PRId64,
                    CLARET_MAX_ROWS, rows);
}

claret_status clr_pooled_array(claret_array **out, claret_queue *queue, claret_dtype dtype,
                               claret_shape shape)
{
    claret_pool *pool = queue->pool ? queue->pool : queue->context->pool;
    return claret_empty(out, queue, dtype, shape,
                        CLARET_OPTIONS(claret_array_options, .pool = pool));
}

claret_status clr_columns_start(clr_columns *draft, int64_t length, int64_t capacity)
{
    CLR_TRY(clr_check_rows(length));
    CLR_TRY(clr_check_rows(capacity));
    *draft = (clr_columns){.length = length, .capacity = CLR_MAX(length, capacity)};
    return claret_bundle_create(&draft->arrays);
}

static claret_status add_view(clr_columns *draft, const char *name, const claret_array *memory)
{
    if (memory->layout.shape[0] == draft->length)
        return claret_bundle_set(draft->arrays, name, memory);
    claret_array *view;
    CLR_TRY(claret_array_from_buffer(&view, memory->queue, memory->buffer, 0, memory->dtype,
                                     CLARET_SHAPE(draft->length), NULL));
    claret_status status = claret_bundle_set(draft->arrays, name, view);
    claret_array_release(view);
    return status;
}

claret_status clr_columns_add(claret_array **out, clr_columns *draft, claret_queue *queue,
                              const char *name, claret_dtype dtype)
{
    CLR_TRY(clr_check_name(name, "column"));
    if (claret_bundle_find(draft->arrays, name))
        return clr_fail(CLARET_ERROR_NAME, "the table already has a column %s", name);
    if (claret_bundle_count(draft->arrays) == CLARET_MAX_COLUMNS)
        return clr_fail(CLARET_ERROR_LIMIT, "a table may have %d columns", CLARET_MAX_COLUMNS);
    return clr_columns_put(out, draft, queue, name, dtype);
}

claret_status clr_columns_put(claret_array **out, clr_columns *draft, claret_queue *queue,
                              const char *name, claret_dtype dtype)
{
    claret_array *memory;
    claret_status status = clr_pooled_array(&memory, queue, dtype, CLARET_SHAPE(draft->capacity));
    if (!status) status = add_view(draft, name, memory);
    claret_array_release(memory);
    if (status) clr_error_prefix("column %s: ", name);
    *out = claret_bundle_find(draft->arrays, name);
    return status;
}

claret_status clr_columns_like(clr_columns *draft, const claret_table *table, int64_t length,
                               int64_t capacity)
{
    CLR_TRY(clr_columns_start(draft, length, capacity));
    claret_args columns = claret_table_args(table);
    for (size_t i = 0; i < columns.count; i++)
        CLR_TRY(clr_columns_add(&(claret_array *){NULL}, draft, table->queue, columns.items[i].name,
                                columns.items[i].value.as.array->dtype));
    return CLARET_OK;
}

claret_status clr_columns_copy(clr_columns *draft, const claret_table *table, int64_t length,
                               int64_t capacity, int64_t start, int64_t count)
{
    CLR_TRY(clr_columns_like(draft, table, length, capacity));
    for (size_t i = 0; count && i < claret_table_column_count(table); i++) {
        const claret_array *source = claret_table_column(table, i);
        size_t item = (size_t)source->layout.item;
        CLR_TRY(clr_buffer_copy(claret_bundle_array(draft->arrays, i)->buffer, table->queue, 0,
                                source->buffer, (size_t)start * item, (size_t)count * item));
    }
    return CLARET_OK;
}

claret_status clr_columns_share(clr_columns *draft, const claret_table *table, int64_t length,
                                const char *except)
{
    CLR_TRY(clr_columns_start(draft, length, table->columns.capacity));
    claret_args columns = claret_table_args(table);
    for (size_t i = 0; i < columns.count; i++)
        if (!except || strcmp(columns.items[i].name, except) != 0)
            CLR_TRY(add_view(draft, columns.items[i].name, columns.items[i].value.as.array));
    return CLARET_OK;
}
