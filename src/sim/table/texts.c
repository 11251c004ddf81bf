/* The calls of a table that evaluate a text over its columns: to compute, assign, select or sort.
 */
#include "base/alloc.h"
#include "base/options.h"
#include "sim/statements.h"
#include "sim/stores.h"
#include "sim/table/table.h"

#include <claret/eval.h>
#include <claret/select.h>
#include <claret/sort.h>
#include <claret/view.h>
#include <inttypes.h>

const claret_value *clr_find_arg(claret_args args, const char *name)
{
    for (size_t i = 0; i < args.count; i++)
        if (strcmp(args.items[i].name, name) == 0) return &args.items[i].value;
    return NULL;
}

static claret_status check_one_meaning(const claret_table *table, const char *name,
                                       claret_args args)
{
    const claret_value *given = clr_find_arg(args, name);
    const claret_array *column = claret_bundle_find(table->columns.arrays, name);
    if (!column || (given && given->kind == CLARET_VALUE_ARRAY && given->as.array == column))
        return CLARET_OK;
    if (given)
        return clr_fail(CLARET_ERROR_NAME,
                        "%s is both a column and an operand; give the operand another name", name);
    const char *other = clr_particles_other_meaning(table, name);
    if (!other) return CLARET_OK;
    return clr_fail(CLARET_ERROR_NAME,
                    "%s is both a column of the table and %s; pass the one that you mean as an "
                    "operand with another name",
                    name, other);
}

/* Calls `check` for each variable of the text that is in the scope. */
static claret_status check_variables(const char *text, claret_args scope,
                                     claret_status (*check)(const claret_arg *, const void *),
                                     const void *user)
{
    clr_tokens names;
    claret_status status = clr_list_variables(&names, text);
    for (size_t i = 0; i < names.count && !status; i++)
        for (size_t k = 0; k < scope.count && !status; k++)
            if (clr_token_is(&names.items[i], scope.items[k].name))
                status = check(&scope.items[k], user);
    free(names.items);
    return status;
}

typedef struct meanings {
    const claret_table *table;
    claret_args args;
} meanings;

static claret_status check_meanings(const claret_arg *variable, const void *user)
{
    const meanings *m = user;
    return check_one_meaning(m->table, variable->name, m->args);
}

/* The caller frees the items, after a failure too. */
static claret_status make_scope(claret_args *out, const claret_table *table, const char *text,
                                claret_args first)
{
    *out = CLARET_NO_ARGS;
    CLR_REQUIRE(text);
    if (first.count) CLR_REQUIRE(first.items);
    claret_args columns = claret_table_args(table);
    claret_arg *items =
        clr_alloc_zeroed(first.count + columns.count + CLR_CELL_ARRAYS + 1, sizeof *items);
    if (!(out->items = items)) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < first.count; i++) {
        CLR_REQUIRE(first.items[i].name);
        items[out->count++] = first.items[i];
    }
    for (size_t i = 0; i < columns.count; i++)
        if (!clr_find_arg(first, columns.items[i].name)) items[out->count++] = columns.items[i];
    for (int i = 0; i <= CLR_CELL_ARRAYS; i++) {
        const char *name = i < CLR_CELL_ARRAYS ? clr_cell_names[i] : "n";
        claret_value value = clr_particles_value(table, name);
        if (value.kind && !clr_find_arg(*out, name))
            items[out->count++] = (claret_arg){name, value};
    }
    return check_variables(text, *out, check_meanings, &(meanings){table, first});
}

claret_status claret_table_eval(claret_array **out, claret_table *table, const char *text,
                                claret_args args)
{
    if (out) *out = NULL;
    CLR_REQUIRE(table);
    claret_args scope;
    claret_status status = make_scope(&scope, table, text, args);
    if (!status) status = claret_eval(out, table->queue, text, scope);
    free((void *)scope.items);
    return status;
}

typedef struct update {
    claret_table *table;
    claret_args scope;
    clr_columns draft; /* only when there are new columns */
} update;

static claret_status assign_column(claret_expr **value, clr_script *script, const char *name,
                                   void *user)
{
    const update *u = user;
    if (*name == '_') return clr_assign_apart(value, script, name);
    CLR_TRY(clr_particles_check_assignable(u->table, name));
    const claret_array *target = clr_output_target(u->scope, name);
    if (target)
        return clr_assign_as(value, script, name, target->dtype, claret_array_shape(target), false);
    bool takes_real = (*value)->plain && clr_is_float((*value)->dtype);
    return clr_assign_as(value, script, name, takes_real ? u->table->real : (*value)->dtype,
                         (claret_shape){1, &u->table->columns.length}, false);
}

static claret_status add_new_columns(claret_bundle *outputs, void *user)
{
    update *u = user;
    CLR_TRY(clr_check_outputs(outputs, u->scope));
    for (size_t i = 0; i < claret_bundle_count(outputs); i++) {
        const char *name = claret_bundle_name(outputs, i);
        const claret_array *value = claret_bundle_array(outputs, i);
        if (clr_output_target(u->scope, name)) continue;
        if (clr_find_arg(u->scope, name))
            return clr_fail(CLARET_ERROR_NAME, "%s is a number here, and cannot be assigned", name);
        if (!u->draft.arrays)
            CLR_TRY(clr_columns_share(&u->draft, u->table, u->table->columns.length, NULL));
        claret_array *column;
        CLR_TRY(clr_columns_add(&column, &u->draft, u->table->queue, name, value->dtype));
        CLR_TRY(clr_check_store(name, column, value->dtype, claret_array_shape(value)));
    }
    return CLARET_OK;
}

static claret_status run_update(update *u, const char *text)
{
    claret_queue *queue = u->table->queue;
    claret_bundle *outputs;
    CLR_TRY(
        clr_eval_approved(&outputs, queue, text, u->scope,
                          (clr_eval_rules){assign_column, clr_check_written, add_new_columns, u}));
    claret_status status = CLARET_OK;
    /* New columns come first, since their values may be views of old ones. */
    if (u->draft.arrays) {
        claret_args all = claret_bundle_args(u->draft.arrays);
        size_t old = claret_table_column_count(u->table);
        status = clr_store_outputs(queue, outputs, (claret_args){all.count - old, all.items + old});
    }
    if (!status) status = clr_store_outputs(queue, outputs, u->scope);
    claret_bundle_release(outputs);
    return status;
}

claret_status claret_table_update(claret_table *table, const char *text, claret_args args)
{
    CLR_REQUIRE(table);
    update u = {.table = table};
    claret_status status = make_scope(&u.scope, table, text, args);
    if (!status) status = run_update(&u, text);
    free((void *)u.scope.items);
    return u.draft.arrays ? clr_commit_columns(table, &u.draft, status) : status;
}

static claret_status refuse_summary(const claret_arg *variable, const void *text)
{
    if (variable->value.kind != CLARET_VALUE_ARRAY || !variable->value.as.array->layout.ndim)
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "\"%.80s\" is one value for the whole table, and one for each row is needed",
                    (const char *)text);
}

/* One value serves all rows only if it was not made from any, which would be a mistake. */
static claret_status spread_over_rows(claret_array **value, clr_work *work,
                                      const claret_table *table, const char *text,
                                      claret_args scope)
{
    claret_shape shape = claret_array_shape(*value), rows = {1, &table->columns.length};
    if (clr_shape_equal(shape, rows)) return CLARET_OK;
    if (shape.ndim)
        return clr_fail(CLARET_ERROR_VALUE,
                        "\"%.80s\" has shape %s, and the table has %" PRId64 " rows", text,
                        clr_shape_format(shape).text, table->columns.length);
    CLR_TRY(check_variables(text, scope, refuse_summary, text));
    return clr_work_hold(work, value, claret_broadcast_to(value, *value, rows));
}

claret_status clr_check_condition(const char *text, claret_dtype dtype)
{
    if (dtype == CLARET_BOOL) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE,
                    "\"%.80s\" is %s, and not a condition; compare it with something", text,
                    claret_dtype_name(dtype));
}

static claret_status find_rows(claret_array **out, clr_work *work, claret_table *table,
                               const char *condition, claret_args scope, bool wanted)
{
    claret_array *flags;
    CLR_HOLD(work, claret_eval, &flags, table->queue, condition, scope);
    CLR_TRY(clr_check_condition(condition, flags->dtype));
    CLR_TRY(spread_over_rows(&flags, work, table, condition, scope));
    claret_value test = wanted ? CLARET_VALUE(flags) : CLR_OP1(work, LOGICAL_NOT, flags);
    CLR_TRY(work->status);
    return clr_work_hold(work, out, claret_flatnonzero(out, table->queue, test));
}

claret_status clr_particles_remove(int64_t *removed, claret_table *table, const char *condition,
                                   claret_args scope)
{
    clr_work work = {.queue = table->queue};
    claret_array *kept;
    claret_status status = find_rows(&kept, &work, table, condition, scope, false);
    int64_t count = status ? 0 : table->columns.length - claret_array_size(kept);
    if (count) status = clr_particles_reorder(table, kept, false);
    if (removed && !status) *removed = count;
    return clr_work_end(&work, status);
}

claret_status claret_table_remove(int64_t *removed, claret_table *table, const char *condition,
                                  claret_args args)
{
    if (removed) *removed = 0;
    CLR_REQUIRE(table);
    claret_args scope;
    claret_status status = make_scope(&scope, table, condition, args);
    if (!status) status = clr_particles_remove(removed, table, condition, scope);
    free((void *)scope.items);
    return status;
}

claret_status claret_table_select(claret_table **out, claret_table *table, const char *condition,
                                  claret_args args)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(table);
    clr_work work = {.queue = table->queue};
    clr_columns draft = {0};
    claret_array *rows;
    claret_args scope;
    claret_status status = make_scope(&scope, table, condition, args);
    if (!status) status = find_rows(&rows, &work, table, condition, scope, true);
    free((void *)scope.items);
    if (!status) status = clr_columns_gather(&draft, table, rows, 0, false);
    return clr_commit_new(out, table, &draft, clr_work_end(&work, status));
}

static claret_status sort_rows(clr_work *work, claret_table *table, const char *key,
                               claret_args scope, const claret_table_sort_options *options)
{
    claret_array *keys, *order;
    CLR_HOLD(work, claret_eval, &keys, table->queue, key, scope);
    CLR_TRY(spread_over_rows(&keys, work, table, key, scope));
    CLR_HOLD(work, claret_argsort, &order, table->queue, CLARET_VALUE(keys),
             CLARET_OPTIONS(claret_sort_options, .descending = options->descending,
                            .key_bits = options->key_bits));
    return clr_particles_reorder(table, order, true);
}

claret_status clr_particles_sort(claret_table *table, const char *key, claret_args scope,
                                 const claret_table_sort_options *options)
{
    clr_work work = {.queue = table->queue};
    return clr_work_end(&work, sort_rows(&work, table, key, scope, options));
}

claret_status claret_table_sort(claret_table *table, const char *key, claret_args args,
                                const claret_table_sort_options *options)
{
    CLR_REQUIRE(table);
    claret_table_sort_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    claret_args scope;
    claret_status status = make_scope(&scope, table, key, args);
    if (!status) status = clr_particles_sort(table, key, scope, &given);
    free((void *)scope.items);
    return status;
}
