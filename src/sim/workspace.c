/* Opens and frees a workspace, and sets and finds the values of its names. */
#include "sim/workspace.h"

#include "base/alloc.h"
#include "base/options.h"
#include "kernel/kernel.h"
#include "ops/readback.h"
#include "patterns/map.h"
#include "runtime/queue.h"

static void replace(clr_slot *slot, claret_value value, claret_table *table);

static claret_status choose_queue(claret_queue **out, const claret_workspace_options *options)
{
    if (!options->queue)
        return claret_queue_open(
            out, CLARET_OPTIONS(claret_queue_options, .device = options->device,
                                .context = options->context, .profile = options->profile));
    if (options->device || options->context)
        return clr_fail(CLARET_ERROR_VALUE, "a workspace with a queue takes no device or context");
    if (options->profile && !options->queue->recorder)
        return clr_fail(CLARET_ERROR_VALUE, "the queue was opened without profiling");
    *out = claret_queue_retain(options->queue);
    return CLARET_OK;
}

claret_status claret_workspace_open(claret_workspace **out, const claret_workspace_options *options)
{
    CLR_OUTPUT(out);
    claret_workspace_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    claret_workspace *workspace = clr_alloc_zeroed(1, sizeof *workspace);
    if (!workspace) return CLARET_ERROR_MEMORY;
    atomic_init(&workspace->refs, 1);
    claret_status status = choose_queue(&workspace->queue, &given);
    if (status) {
        free(workspace);
        return status;
    }
    clr_lru_init(&workspace->built);
    *out = workspace;
    return CLARET_OK;
}

claret_workspace *claret_workspace_retain(claret_workspace *workspace)
{
    if (workspace) clr_refs_add(&workspace->refs);
    return workspace;
}

void claret_workspace_release(claret_workspace *workspace)
{
    if (!workspace || !clr_refs_drop(&workspace->refs)) return;
    clr_slot *slot = workspace->slots;
    HASH_CLEAR(hh, workspace->slots);
    for (clr_slot *next; slot; slot = next) {
        next = slot->hh.next;
        replace(slot, (claret_value){0}, NULL);
        free(slot);
    }
    clr_lru_free(&workspace->built);
    claret_queue_release(workspace->queue);
    free(workspace);
}

claret_queue *claret_workspace_queue(const claret_workspace *workspace)
{
    return workspace ? workspace->queue : NULL;
}

clr_slot *clr_slot_find(const claret_workspace *workspace, const char *name, size_t length)
{
    clr_slot *slot;
    HASH_FIND(hh, workspace->slots, name, length, slot);
    return slot;
}

claret_status clr_slot_get(clr_slot **out, claret_workspace *workspace, const char *name,
                           size_t length)
{
    if ((*out = clr_slot_find(workspace, name, length))) return CLARET_OK;
    clr_slot *slot = clr_alloc_zeroed(1, sizeof *slot + length + 1);
    if (!slot) return CLARET_ERROR_MEMORY;
    memcpy(slot->name, name, length);
    HASH_ADD(hh, workspace->slots, name, length, slot);
    if (!slot->hh.tbl) {
        free(slot);
        return clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
    }
    *out = slot;
    return CLARET_OK;
}

/* Takes over both. The old ones go last, since a release may call back into the workspace. */
static void replace(clr_slot *slot, claret_value value, claret_table *table)
{
    /* A name for the rows stays one while it is given a value for each. */
    if (slot->follower && slot->follower->array && value.kind == CLARET_VALUE_ARRAY &&
        clr_has_each_row(value.as.array, slot->followed)) {
        clr_follower_set(slot->follower, value.as.array);
        clr_value_drop(&value);
        return;
    }
    claret_value old_value = slot->value;
    claret_table *old_table = slot->table, *followed = slot->followed;
    clr_follower *follower = slot->follower;
    slot->value = value;
    slot->table = table;
    slot->follower = NULL;
    slot->followed = NULL;
    clr_value_drop(&old_value);
    claret_table_release(old_table);
    clr_follower_release(follower);
    claret_table_release(followed);
}

claret_status clr_slot_set(clr_slot *slot, claret_value value)
{
    claret_value kept;
    CLR_TRY(clr_value_keep(&kept, &value));
    replace(slot, kept, NULL);
    return CLARET_OK;
}

claret_status clr_slot_follow(clr_slot *slot, claret_table *table)
{
    claret_value value = clr_slot_value(slot);
    if (slot->followed == table || value.kind != CLARET_VALUE_ARRAY ||
        !clr_has_each_row(value.as.array, table))
        return CLARET_OK;
    clr_follower *follower;
    CLR_TRY(clr_follower_create(&follower, table, value.as.array));
    replace(slot, (claret_value){0}, NULL);
    slot->follower = follower;
    slot->followed = claret_table_retain(table);
    return CLARET_OK;
}

claret_status clr_fail_no_value(const clr_slot *slot, const char *name)
{
    if (!slot || !slot->follower)
        return clr_fail(CLARET_ERROR_NAME, "the workspace has nothing named %.255s", name);
    return clr_fail(CLARET_ERROR_NAME, CLR_LACKS_ROWS, name);
}

static claret_status slot_to_set(clr_slot **out, claret_workspace *workspace, const char *name)
{
    CLR_REQUIRE(workspace);
    CLR_TRY(clr_check_name(name, "value"));
    return clr_slot_get(out, workspace, name, strlen(name));
}

claret_status clr_check_keepable(const claret_value *value, const claret_queue *queue)
{
    switch (value->kind) {
    case CLARET_VALUE_ARRAY:
        CLR_REQUIRE(value->as.array);
        return clr_array_check_queue(value->as.array, queue);
    case CLARET_VALUE_EXPR:
        return clr_fail(CLARET_ERROR_TYPE, "an expression cannot be named; run it first");
    case CLARET_VALUE_BYTES:
        if (value->as.bytes.data && value->as.bytes.size) return CLARET_OK;
        return clr_fail(CLARET_ERROR_VALUE, "there are no bytes");
    default:
        if ((unsigned)value->kind <= CLARET_VALUE_GENERATOR) return CLARET_OK;
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of value", (int)value->kind);
    }
}

claret_status claret_workspace_set(claret_workspace *workspace, const char *name,
                                   claret_value value)
{
    CLR_REQUIRE(workspace);
    CLR_REQUIRE(name);
    const char *dot = strchr(name, '.');
    clr_slot *slot = dot ? clr_slot_find(workspace, name, (size_t)(dot - name)) : NULL;
    if (slot && slot->table) return claret_table_set_column(slot->table, dot + 1, value);
    CLR_TRY(slot_to_set(&slot, workspace, name));
    CLR_TRY(clr_check_keepable(&value, workspace->queue));
    return clr_slot_set(slot, value);
}

claret_status claret_workspace_set_table(claret_workspace *workspace, const char *name,
                                         claret_table *table)
{
    clr_slot *slot;
    CLR_TRY(slot_to_set(&slot, workspace, name));
    CLR_REQUIRE(table);
    if (table->queue->context != workspace->queue->context)
        return clr_fail(CLARET_ERROR_VALUE, "table %s is from another context than the workspace",
                        name);
    replace(slot, (claret_value){0}, claret_table_retain(table));
    return CLARET_OK;
}

claret_status claret_workspace_array(claret_array **out, claret_workspace *workspace,
                                     const char *name, claret_dtype dtype, claret_shape shape)
{
    if (out) *out = NULL;
    clr_slot *slot;
    CLR_TRY(slot_to_set(&slot, workspace, name));
    CLR_TRY(clr_shape_check(shape, 1));
    if (slot->table) return clr_fail(CLARET_ERROR_NAME, "%s is a table, not an array", name);
    claret_array *array = claret_workspace_find(workspace, name);
    if (!array || array->dtype != dtype || !clr_shape_equal(claret_array_shape(array), shape)) {
        CLR_TRY(clr_allocate_zeroed(&array, workspace->queue, dtype, shape));
        replace(slot, claret_value_array(array), NULL);
    }
    if (out) *out = claret_array_retain(array);
    return CLARET_OK;
}

claret_status clr_fail_no_table(const char *name, size_t length)
{
    return clr_fail(CLARET_ERROR_NAME, "the workspace has no table %.*s", (int)CLR_MIN(length, 255),
                    name);
}

claret_status claret_workspace_get(claret_value *out, const claret_workspace *workspace,
                                   const char *name)
{
    CLR_REQUIRE(out);
    *out = (claret_value){0};
    CLR_REQUIRE(workspace);
    CLR_REQUIRE(name);
    size_t length = strcspn(name, ".");
    const clr_slot *slot = clr_slot_find(workspace, name, length);
    const claret_table *table = slot ? slot->table : NULL;
    if (name[length])
        return table ? claret_table_get(out, table, name + length + 1)
                     : clr_fail_no_table(name, length);
    if (slot) *out = clr_slot_value(slot);
    return out->kind ? CLARET_OK : clr_fail_no_value(slot, name);
}

static claret_status read_parts(clr_number parts[2], const claret_array *array)
{
    if (!clr_is_complex(array->dtype)) return clr_read_numbers(parts, array);
    claret_array *pair;
    CLR_TRY(claret_array_from_buffer(&pair, array->queue, array->buffer, claret_array_offset(array),
                                     clr_real_dtype(array->dtype), CLARET_SHAPE(2), NULL));
    claret_status status = clr_read_numbers(parts, pair);
    claret_array_release(pair);
    return status;
}

claret_value clr_plain_value(clr_number number, claret_dtype dtype)
{
    return clr_is_complex(dtype)  ? claret_value_complex(number.real, number.imag)
           : clr_is_float(dtype)  ? claret_value_float(number.real)
           : dtype == CLARET_BOOL ? claret_value_bool(number.integer != 0)
           : dtype == CLARET_U64  ? claret_value_uint((uint64_t)number.integer)
                                  : claret_value_int((int64_t)number.integer);
}

claret_status clr_plain_number_of(claret_value *out, const claret_array *array, bool wait)
{
    claret_dtype dtype = array->dtype;
    if (!clr_is_number(dtype) || claret_array_size(array) != 1)
        return clr_fail(CLARET_ERROR_TYPE, "one number is needed, not %s of shape %s",
                        claret_dtype_name(dtype), clr_shape_format(claret_array_shape(array)).text);
    clr_number parts[2] = {{.integer = 1, .real = 1}};
    if (wait) CLR_TRY(read_parts(parts, array));
    parts[0].imag = parts[1].real;
    *out = clr_plain_value(parts[0], dtype);
    return CLARET_OK;
}

static claret_status real_number(double *out, const claret_value *value, const char *name)
{
    switch (value->kind) {
    case CLARET_VALUE_BOOL:
    case CLARET_VALUE_INT: *out = (double)value->as.integer; return CLARET_OK;
    case CLARET_VALUE_UINT: *out = (double)value->as.natural; return CLARET_OK;
    case CLARET_VALUE_FLOAT: *out = value->as.parts[0]; return CLARET_OK;
    default: return clr_fail(CLARET_ERROR_TYPE, "%s is not a real number", name);
    }
}

claret_status claret_workspace_get_number(double *out, const claret_workspace *workspace,
                                          const char *name)
{
    CLR_OUTPUT(out);
    claret_value value;
    CLR_TRY(claret_workspace_get(&value, workspace, name));
    if (value.kind == CLARET_VALUE_ARRAY)
        CLR_TRY(clr_plain_number_of(&value, value.as.array, true));
    return real_number(out, &value, name);
}

claret_array *claret_workspace_find(const claret_workspace *workspace, const char *name)
{
    if (!workspace || !name) return NULL;
    size_t length = strcspn(name, ".");
    const clr_slot *slot = clr_slot_find(workspace, name, length);
    if (slot && name[length]) return claret_table_find(slot->table, name + length + 1);
    claret_value value = slot ? clr_slot_value(slot) : (claret_value){0};
    return value.kind == CLARET_VALUE_ARRAY ? (claret_array *)value.as.array : NULL;
}

claret_table *claret_workspace_find_table(const claret_workspace *workspace, const char *name)
{
    const clr_slot *slot = workspace && name ? clr_slot_find(workspace, name, strlen(name)) : NULL;
    return slot ? slot->table : NULL;
}

const char *claret_workspace_name(const claret_workspace *workspace, size_t index)
{
    for (const clr_slot *slot = workspace ? workspace->slots : NULL; slot; slot = slot->hh.next)
        if (clr_slot_value(slot).kind && !index--) return slot->name;
    return NULL;
}
