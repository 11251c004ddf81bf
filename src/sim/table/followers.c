/* Reordering a table's rows, together with the arrays that follow them. */
#include "base/alloc.h"
#include "eval/transaction.h"
#include "sim/cast_checks.h"
#include "sim/table/table.h"

#include <claret/index.h>

void clr_follower_release(clr_follower *follower)
{
    if (!follower || !clr_refs_drop(&follower->refs)) return;
    claret_array_release(follower->array);
    free(follower);
}

void clr_follower_set(clr_follower *follower, const claret_array *array)
{
    claret_array *old = follower->array;
    follower->array = claret_array_retain(array);
    claret_array_release(old);
}

/* Gives the number of those that remain. */
static size_t forget_unused(claret_table *table)
{
    size_t count = 0;
    for (clr_follower **place = &table->followers; *place;) {
        clr_follower *follower = *place;
        if (follower->refs > 1) {
            place = &follower->next;
            count++;
        } else {
            *place = follower->next;
            clr_follower_release(follower);
        }
    }
    return count;
}

claret_status clr_follower_create(clr_follower **out, claret_table *table,
                                  const claret_array *array)
{
    forget_unused(table);
    if (!(*out = clr_alloc_zeroed(1, sizeof **out))) return CLARET_ERROR_MEMORY;
    atomic_init(&(*out)->refs, 2);
    clr_follower_set(*out, array);
    (*out)->next = table->followers;
    table->followers = *out;
    return CLARET_OK;
}

void clr_particles_lose_followers(claret_table *table)
{
    while (table->followers) {
        clr_follower *follower = table->followers;
        table->followers = follower->next;
        clr_follower_set(follower, NULL);
        clr_follower_release(follower);
    }
}

/* Only an array that has its memory to itself can be retired without harm to others. */
static void replace_array(clr_follower *follower, const claret_array *next)
{
    const claret_array *old = follower->array;
    if (old && next && next->buffer != old->buffer &&
        claret_array_bytes(old) == old->buffer->root->bytes)
        old->buffer->root->resource.is_retired = true;
    clr_follower_set(follower, next);
}

static claret_status plan_cut(clr_work *work, claret_table *table, int64_t rows)
{
    for (clr_follower *f = table->followers; f; f = f->next) {
        f->pending = f->array;
        if (f->array && f->array->layout.shape[0] > rows)
            CLR_TRY(clr_work_part(&f->pending, work, f->array, 0, 0, rows));
    }
    return CLARET_OK;
}

claret_status clr_particles_cut_followers(claret_table *table, int64_t rows)
{
    clr_work work = {.queue = table->queue};
    claret_status status = plan_cut(&work, table, rows);
    for (clr_follower *f = table->followers; f && !status; f = f->next)
        clr_follower_set(f, f->pending);
    return clr_work_end(&work, status);
}

/* Sets each follower's `pending`. One that keeps its length is stored in place, since the caller
 * may have made it and still hold it. */
static claret_status gather_followers(clr_store *stores, clr_work *work, claret_table *table,
                                      const claret_array *order)
{
    size_t count = 0;
    int64_t rows = claret_array_size(order);
    for (clr_follower *f = table->followers; f; f = f->next) {
        f->pending = NULL;
        if (!clr_has_each_row(f->array, table)) continue;
        if (rows)
            CLR_HOLD(work, claret_take, &f->pending, work->queue, CLARET_VALUE(f->array),
                     CLARET_VALUE(order),
                     CLARET_OPTIONS(claret_take_options, .axis = CLARET_AXES(0),
                                    .bounds = CLARET_BOUNDS_WRAP));
        else
            CLR_TRY(clr_work_part(&f->pending, work, f->array, 0, 0, 0));
        if (rows != table->columns.length || !claret_array_is_writable(f->array)) continue;
        CLR_TRY(clr_check_store("a value for each row", f->array, f->array->dtype,
                                claret_array_shape(f->pending)));
        stores[count].target = f->array;
        CLR_TRY(clr_work_node(&stores[count++].value, work, claret_value_array(f->pending)));
        f->pending = f->array;
    }
    return clr_store_together(work->queue, stores, count);
}

static claret_status reorder_followers(claret_table *table, const claret_array *order)
{
    size_t count = forget_unused(table);
    if (!count) return CLARET_OK;
    clr_store *stores = clr_alloc_zeroed(count, sizeof *stores);
    if (!stores) return CLARET_ERROR_MEMORY;
    clr_work work = {.queue = table->queue};
    claret_status status = gather_followers(stores, &work, table, order);
    for (clr_follower *f = table->followers; f && !status; f = f->next)
        replace_array(f, f->pending);
    free(stores);
    return clr_work_end(&work, status);
}

claret_status clr_particles_reorder(claret_table *table, const claret_array *order,
                                    bool may_be_shuffled)
{
    clr_columns draft = {0};
    claret_status status =
        clr_columns_gather(&draft, table, order, table->columns.capacity, may_be_shuffled);
    return clr_commit_rows(table, &draft, status ? status : reorder_followers(table, order));
}
