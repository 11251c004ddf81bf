/* The calls of a table that evaluate a text over its columns: to compute, assign, select or sort.
 */
#include "base/alloc.h"
#include "base/options.h"
#include "sim/cast_checks.h"
#include "sim/statements.h"
#include "sim/table/table.h"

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

/* A text, and the names that it sees. */
typedef struct scoped_text {
    clr_parsed_text text;
    claret_args scope;
} scoped_text;

static claret_status make_scope(claret_args *out, const claret_table *table, claret_args first)
{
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
    return CLARET_OK;
}

/* After a failure too, the text is to be closed. */
static claret_status open_text(scoped_text *out, const claret_table *table, const char *text,
                               claret_args args)
{
    *out = (scoped_text){0};
    CLR_REQUIRE(text);
    CLR_TRY(make_scope(&out->scope, table, args));
    CLR_TRY(clr_parse(&out->text, text));
    for (size_t i = 0; i < out->text.variable_count; i++)
        CLR_TRY(check_one_meaning(table, out->text.variables[i].name, args));
    return CLARET_OK;
}

static claret_status close_text(scoped_text *t, claret_status status)
{
    clr_parsed_text_free(&t->text);
    free((void *)t->scope.items);
    return status;
}

claret_status claret_table_eval(claret_array **out, claret_table *table, const char *text,
                                claret_args args)
{
    if (out) *out = NULL;
    CLR_REQUIRE(table);
    scoped_text t;
    claret_status status = open_text(&t, table, text, args);
    return close_text(&t, status ? status : clr_eval_parsed(out, table->queue, &t.text, t.scope));
}

static claret_status assign_column(claret_expr **value, clr_script *script,
                                   const clr_binding *binding)
{
    const claret_table *table = script->options.user;
    const char *name = binding->variable->name;
    if (*name == '_') return clr_assign_apart(value, script, name);
    CLR_TRY(clr_particles_check_assignable(table, name));
    const claret_array *target = clr_given_array(binding);
    if (target)
        return clr_assign_as(value, script, name, target->dtype, claret_array_shape(target));
    bool takes_real = (*value)->plain && clr_is_float((*value)->dtype);
    return clr_assign_as(value, script, name, takes_real ? table->real : (*value)->dtype,
                         (claret_shape){1, &table->columns.length});
}

/* The draft is started only when there are new columns. */
static claret_status store_columns(clr_columns *draft, clr_script *script,
                                   const claret_table *table)
{
    CLR_TRY(clr_check_all_assigned(script));
    for (const clr_binding *output = script->first_output; output; output = output->next_output) {
        const char *name = output->variable->name;
        claret_array *column = NULL;
        if (output->argument && !clr_given_array(output))
            return clr_fail(CLARET_ERROR_NAME, "%s is a number here, and cannot be assigned", name);
        if (!output->argument) {
            if (!draft->arrays)
                CLR_TRY(clr_columns_share(draft, table, table->columns.length, NULL));
            CLR_TRY(clr_columns_add(&column, draft, table->queue, name, output->node->dtype));
        }
        CLR_TRY(clr_store_output(script, output, column ? column : clr_given_array(output)));
    }
    return CLARET_OK;
}

static claret_status update(claret_table *table, const scoped_text *t)
{
    clr_script_options options = {
        .has_outputs = true, .assign = assign_column, .write = clr_check_written, .user = table};
    clr_script script;
    clr_columns draft = {0};
    claret_status status = clr_script_run(&script, table->queue, &t->text, t->scope, options);
    status = clr_script_end(&script, status ? status : store_columns(&draft, &script, table));
    return draft.arrays ? clr_commit_columns(table, &draft, status) : status;
}

claret_status claret_table_update(claret_table *table, const char *text, claret_args args)
{
    CLR_REQUIRE(table);
    scoped_text t;
    claret_status status = open_text(&t, table, text, args);
    return close_text(&t, status ? status : update(table, &t));
}

static bool reads_rows(const clr_parsed_text *text, claret_args scope)
{
    for (size_t i = 0; i < scope.count; i++) {
        const claret_value *value = &scope.items[i].value;
        if (value->kind == CLARET_VALUE_ARRAY && clr_find_variable(text, scope.items[i].name) &&
            value->as.array->layout.ndim)
            return true;
    }
    return false;
}

/* One value serves all rows only if it was not made from any, which would be a mistake. */
static claret_status spread_over_rows(claret_array **value, clr_work *work,
                                      const claret_table *table, const clr_parsed_text *text,
                                      claret_args scope)
{
    claret_shape shape = claret_array_shape(*value), rows = {1, &table->columns.length};
    if (clr_shape_equal(shape, rows)) return CLARET_OK;
    if (shape.ndim)
        return clr_fail(CLARET_ERROR_VALUE,
                        "\"%.80s\" has shape %s, and the table has %" PRId64 " rows", text->source,
                        clr_shape_format(shape).text, table->columns.length);
    if (reads_rows(text, scope))
        return clr_fail(
            CLARET_ERROR_VALUE,
            "\"%.80s\" is one value for the whole table, and one for each row is needed",
            text->source);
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
                               const clr_parsed_text *condition, claret_args scope, bool wanted)
{
    claret_array *flags;
    CLR_HOLD(work, clr_eval_parsed, &flags, table->queue, condition, scope);
    CLR_TRY(clr_check_condition(condition->source, flags->dtype));
    CLR_TRY(spread_over_rows(&flags, work, table, condition, scope));
    claret_value test = wanted ? CLARET_VALUE(flags) : CLR_OP1(work, LOGICAL_NOT, flags);
    CLR_TRY(work->status);
    return clr_work_hold(work, out, claret_flatnonzero(out, table->queue, test));
}

claret_status clr_particles_remove(int64_t *removed, claret_table *table,
                                   const clr_parsed_text *condition, claret_args scope)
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
    scoped_text t;
    claret_status status = open_text(&t, table, condition, args);
    if (!status) status = clr_particles_remove(removed, table, &t.text, t.scope);
    return close_text(&t, status);
}

claret_status claret_table_select(claret_table **out, claret_table *table, const char *condition,
                                  claret_args args)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(table);
    clr_work work = {.queue = table->queue};
    clr_columns draft = {0};
    claret_array *rows;
    scoped_text t;
    claret_status status = open_text(&t, table, condition, args);
    if (!status) status = find_rows(&rows, &work, table, &t.text, t.scope, true);
    status = close_text(&t, status);
    if (!status) status = clr_columns_gather(&draft, table, rows, 0, false);
    return clr_commit_new(out, table, &draft, clr_work_end(&work, status));
}

static claret_status sort_rows(clr_work *work, claret_table *table, const clr_parsed_text *key,
                               claret_args scope, const claret_table_sort_options *options)
{
    claret_array *keys, *order;
    CLR_HOLD(work, clr_eval_parsed, &keys, table->queue, key, scope);
    CLR_TRY(spread_over_rows(&keys, work, table, key, scope));
    CLR_HOLD(work, claret_argsort, &order, table->queue, CLARET_VALUE(keys),
             CLARET_OPTIONS(claret_sort_options, .descending = options->descending,
                            .key_bits = options->key_bits));
    return clr_particles_reorder(table, order, true);
}

claret_status clr_particles_sort(claret_table *table, const clr_parsed_text *key, claret_args scope,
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
    scoped_text t;
    claret_status status = open_text(&t, table, key, args);
    if (!status) status = clr_particles_sort(table, &t.text, t.scope, &given);
    return close_text(&t, status);
}
