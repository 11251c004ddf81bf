/* The functions of a text that give arrays and not trees, such as sorts and joins. Each reads
 * NumPy's arguments and calls the public operation. */
#include "base/alloc.h"
#include "eval/call.h"

#include <claret/claret.h>

#define QUEUE(c) ((c)->script->queue)

static claret_status give(clr_term *out, const clr_call *c, claret_array **result,
                          claret_status status)
{
    return clr_script_keep_result(&out->node, c->script, result, status);
}

/* Takes over the results, of which some may be NULL. */
static claret_status give_tuple(clr_term *out, const clr_call *c, claret_array **results,
                                size_t count, claret_status status)
{
    clr_term_set_tuple(out);
    for (size_t i = 0; i < count; i++) {
        if (status) claret_array_release(results[i]);
        if (status || !results[i]) continue;
        clr_term item = {.kind = CLR_TERM_NODE, .start = out->start};
        status = clr_script_keep_view(&item.node, c->script, &results[i], CLARET_OK);
        if (!status) status = clr_tuple_append(out, c->script, &item);
    }
    return status;
}

/* An operand that may not be None. */
static claret_status required(claret_value *out, clr_call *c, size_t k)
{
    CLR_TRY(clr_require_array(c->script, &c->args[k]));
    *out = clr_node_as_value(c->args[k].node);
    return CLARET_OK;
}

/* axis=None, where leaving it out means something else. */
static bool is_explicit_none(const clr_call *c, size_t k)
{
    return (c->given >> k & 1) && c->args[k].kind == CLR_TERM_NONE;
}

static claret_status build_cumulative(clr_term *out, clr_call *c)
{
    claret_cumulative_options options = {.size = sizeof options};
    claret_value operand;
    CLR_TRY(clr_argument_axes(&options.axis, c, 1));
    CLR_TRY(clr_argument_dtype(&options.dtype, c, 2));
    CLR_TRY(required(&operand, c, 0));
    claret_array *result;
    return give(out, c, &result,
                (clr_token_is(c->name, "cumsum") ? claret_cumsum : claret_cumprod)(
                    &result, QUEUE(c), operand, &options));
}

static claret_status build_sorted(clr_term *out, clr_call *c)
{
    /* Every sort here is stable, which satisfies any kind. */
    static const char *const kinds[] = {"stable", "quicksort", "mergesort", "heapsort", NULL};
    claret_sort_options options = {.size = sizeof options, .flatten = is_explicit_none(c, 1)};
    claret_value keys;
    CLR_TRY(clr_argument_axes(&options.axis, c, 1));
    CLR_TRY(clr_argument_choice(&(int){0}, c, 2, kinds));
    CLR_TRY(clr_argument_flag(&(bool){false}, c, 3));
    CLR_TRY(clr_argument_flag(&options.descending, c, 4));
    CLR_TRY(required(&keys, c, 0));
    claret_array *result;
    return give(out, c, &result,
                (clr_token_is(c->name, "sort") ? claret_sort : claret_argsort)(&result, QUEUE(c),
                                                                               keys, &options));
}

/* As in NumPy, the method works in place and has no value. */
static claret_status build_sort(clr_term *out, clr_call *c)
{
    if (!c->is_method) return build_sorted(out, c);
    clr_script *s = c->script;
    const clr_variable *name = s->statement->operands[0]->variable;
    if (c->role != CLR_SORTS_IN_PLACE || !clr_script_binding(s, name)->node)
        return clr_fail(CLARET_ERROR_TYPE,
                        "name.sort() sorts in place, and is a statement; sort(a) gives a value");
    CLR_TRY(clr_script_settle(s, &c->args[0].node));
    CLR_TRY(build_sorted(out, c));
    s->is_bare = false;
    clr_script_mark_assigned(s, clr_script_binding(s, name));
    return clr_script_write(s, c->args[0].node->as.array, out->node);
}

static claret_status build_searchsorted(clr_term *out, clr_call *c)
{
    static const char *const sides[] = {"left", "right", NULL};
    claret_value sorted, values, sorter = {0};
    int side = 0;
    CLR_TRY(clr_argument_choice(&side, c, 2, sides));
    if (c->args[3].kind == CLR_TERM_NODE) CLR_TRY(clr_script_settle(c->script, &c->args[3].node));
    CLR_TRY(required(&sorted, c, 0));
    CLR_TRY(required(&values, c, 1));
    CLR_TRY(clr_argument_operand(&sorter, c, 3));
    claret_search_options options = {sizeof options, side == 1, sorter.as.array};
    claret_array *result;
    return give(out, c, &result, claret_searchsorted(&result, QUEUE(c), sorted, values, &options));
}

static claret_status build_unique(clr_term *out, clr_call *c)
{
    claret_array *results[4] = {0};
    claret_unique_options options = {.size = sizeof options};
    claret_array ***extras[] = {&options.first, &options.inverse, &options.counts};
    for (size_t i = 0; i < CLR_COUNT(extras); i++) {
        bool wanted = false;
        CLR_TRY(clr_argument_flag(&wanted, c, 1 + i));
        if (wanted) *extras[i] = &results[1 + i];
    }
    claret_value operand;
    CLR_TRY(clr_argument_axes(&options.axis, c, 4));
    CLR_TRY(required(&operand, c, 0));
    CLR_TRY(give_tuple(out, c, results, CLR_COUNT(results),
                       claret_unique(results, QUEUE(c), operand, &options)));
    if (out->count == 1) *out = out->items[0];
    return CLARET_OK;
}

static claret_status build_bincount(clr_term *out, clr_call *c)
{
    claret_bincount_options options = {.size = sizeof options};
    claret_value values;
    CLR_TRY(clr_argument_integer(&options.minlength, c, 2));
    CLR_TRY(clr_argument_operand(&options.weights, c, 1));
    CLR_TRY(required(&values, c, 0));
    claret_array *result;
    return give(out, c, &result, claret_bincount(&result, QUEUE(c), values, &options));
}

static claret_status read_range(claret_histogram_options *options, clr_script *s, clr_term *range)
{
    if (range->kind == CLR_TERM_NONE) return CLARET_OK;
    if (range->kind != CLR_TERM_TUPLE || range->count != 2)
        return clr_fail_at(s, range->start, CLARET_ERROR_TYPE, "expected a range, such as (0, 1)");
    for (size_t i = 0; i < 2; i++) {
        CLR_TRY(clr_require_node(s, &range->items[i]));
        *(i ? &options->high : &options->low) = clr_node_as_value(range->items[i].node);
    }
    return CLARET_OK;
}

static claret_status build_histogram(clr_term *out, clr_call *c)
{
    claret_histogram_options options = {.size = sizeof options};
    claret_value values;
    CLR_TRY(clr_argument_operand(&options.bins, c, 1));
    CLR_TRY(read_range(&options, c->script, &c->args[2]));
    CLR_TRY(clr_argument_flag(&options.density, c, 3));
    CLR_TRY(clr_argument_operand(&options.weights, c, 4));
    CLR_TRY(required(&values, c, 0));
    claret_array *results[2];
    CLR_TRY(give_tuple(out, c, results, CLR_COUNT(results),
                       claret_histogram(&results[0], &results[1], QUEUE(c), values, &options)));
    out->first_suffices = true;
    return CLARET_OK;
}

static claret_status build_arange(clr_term *out, clr_call *c)
{
    claret_value start = claret_value_int(0), stop = start, step = claret_value_int(1);
    bool has_start = c->args[1].kind != CLR_TERM_NONE;
    CLR_TRY(clr_argument_number(has_start ? &start : &stop, c, 0));
    CLR_TRY(clr_argument_number(&stop, c, 1));
    CLR_TRY(clr_argument_number(&step, c, 2));
    CLR_TRY(clr_argument_dtype(&c->dtype, c, 3));
    claret_array *result;
    return give(out, c, &result, claret_arange(&result, QUEUE(c), start, stop, step, c->dtype));
}

static claret_status build_linspace(clr_term *out, clr_call *c)
{
    claret_linspace_options options = {.size = sizeof options};
    claret_value start, stop;
    int64_t count = 50;
    bool endpoint = true;
    CLR_TRY(clr_argument_integer(&count, c, 2));
    CLR_TRY(clr_argument_flag(&endpoint, c, 3));
    CLR_TRY(clr_argument_dtype(&options.dtype, c, 4));
    CLR_TRY(clr_argument_axes(&options.axis, c, 5));
    CLR_TRY(required(&start, c, 0));
    CLR_TRY(required(&stop, c, 1));
    options.exclude_stop = !endpoint;
    claret_array *result;
    return give(out, c, &result, claret_linspace(&result, QUEUE(c), start, stop, count, &options));
}

claret_status clr_build_nonzero(clr_term *out, clr_call *c)
{
    claret_value condition;
    claret_array *all, *rows[CLARET_MAX_DIMS] = {0};
    CLR_TRY(required(&condition, c, 0));
    CLR_TRY(claret_nonzero(&all, QUEUE(c), condition));
    claret_status status = CLARET_OK;
    for (int axis = 0; axis < c->args[0].node->layout.ndim && !status; axis++)
        status = claret_view(&rows[axis], all, CLARET_INDICES(claret_at(axis)));
    claret_array_release(all);
    CLR_TRY(give_tuple(out, c, rows, CLR_COUNT(rows), status));
    out->first_suffices = out->count == 1;
    return CLARET_OK;
}

static claret_status build_flatnonzero(clr_term *out, clr_call *c)
{
    claret_value condition;
    CLR_TRY(required(&condition, c, 0));
    claret_array *result;
    return give(out, c, &result, claret_flatnonzero(&result, QUEUE(c), condition));
}

static claret_status build_take(clr_term *out, clr_call *c)
{
    static const char *const modes[] = {"raise", "wrap", "clip", NULL}; /* as claret_bounds */
    claret_take_options options = {.size = sizeof options};
    claret_value operand, indices;
    int mode = 0;
    CLR_TRY(clr_argument_axes(&options.axis, c, 2));
    CLR_TRY(clr_argument_choice(&mode, c, 3, modes));
    CLR_TRY(clr_require_indices(c->script, &c->args[1]));
    CLR_TRY(required(&operand, c, 0));
    CLR_TRY(required(&indices, c, 1));
    options.bounds = (claret_bounds)mode;
    claret_array *result;
    return give(out, c, &result, claret_take(&result, QUEUE(c), operand, indices, &options));
}

static claret_status build_join(clr_term *out, clr_call *c)
{
    const clr_term *tuple = &c->args[0];
    if (tuple->kind != CLR_TERM_TUPLE)
        return clr_fail_at(c->script, tuple->start, CLARET_ERROR_TYPE,
                           "expected a tuple of arrays, such as (a, b)");
    claret_join_options options = {.size = sizeof options, .flatten = is_explicit_none(c, 1)};
    CLR_TRY(clr_argument_axes(&options.axis, c, 1));
    CLR_TRY(clr_argument_dtype(&options.dtype, c, 2));
    claret_value *parts;
    claret_array *result;
    claret_status status = clr_tuple_operands(&parts, c->script, tuple);
    if (!status)
        status = (clr_token_is(c->name, "stack") ? claret_stack : claret_concatenate)(
            &result, QUEUE(c), (claret_values){tuple->count, parts}, &options);
    free(parts);
    return give(out, c, &result, status);
}

static claret_status build_repeat(clr_term *out, clr_call *c)
{
    claret_axes axis = CLARET_AXES_DEFAULT;
    claret_value operand, counts;
    CLR_TRY(clr_argument_axes(&axis, c, 2));
    CLR_TRY(required(&operand, c, 0));
    CLR_TRY(required(&counts, c, 1));
    claret_array *result;
    return give(out, c, &result, claret_repeat(&result, QUEUE(c), operand, counts, axis));
}

static claret_status build_roll(clr_term *out, clr_call *c)
{
    int64_t storage[CLARET_MAX_DIMS];
    claret_shape shifts;
    claret_axes axes = CLARET_AXES_DEFAULT;
    claret_value operand;
    CLR_TRY(clr_argument_integers(&shifts, storage, c, 1));
    CLR_TRY(clr_argument_axes(&axes, c, 2));
    CLR_TRY(required(&operand, c, 0));
    claret_array *result;
    return give(out, c, &result, claret_roll(&result, QUEUE(c), operand, shifts, axes));
}

static claret_status build_diff(clr_term *out, clr_call *c)
{
    claret_diff_options options = {.size = sizeof options};
    claret_value operand;
    int64_t times = 1;
    CLR_TRY(clr_argument_integer(&times, c, 1));
    CLR_TRY(clr_argument_axes(&options.axis, c, 2));
    CLR_TRY(clr_argument_operand(&options.prepend, c, 3));
    CLR_TRY(clr_argument_operand(&options.append, c, 4));
    CLR_TRY(required(&operand, c, 0));
    claret_array *result;
    return give(out, c, &result, claret_diff(&result, QUEUE(c), operand, times, &options));
}

const clr_function clr_array_functions[] = {
    {"arange", build_arange, 1, 4, {"start", "stop", "step", "dtype"}, CLR_ORDINARY},
    {"argsort", build_sorted, 1, 3, {"a", "axis", "kind", "stable", "descending"}, CLR_ORDINARY},
    {"bincount", build_bincount, 1, 3, {"x", "weights", "minlength"}, CLR_ORDINARY},
    {"concatenate", build_join, 1, 2, {"arrays", "axis", "dtype"}, CLR_TAKES_TUPLE},
    {"cumprod", build_cumulative, 1, 3, {"a", "axis", "dtype"}, CLR_ORDINARY},
    {"cumsum", build_cumulative, 1, 3, {"a", "axis", "dtype"}, CLR_ORDINARY},
    {"diff", build_diff, 1, 5, {"a", "n", "axis", "prepend", "append"}, CLR_ORDINARY},
    {"flatnonzero", build_flatnonzero, 1, 1, {"a"}, CLR_ORDINARY},
    {"histogram",
     build_histogram,
     1,
     5,
     {"a", "bins", "range", "density", "weights"},
     CLR_ORDINARY},
    {"linspace",
     build_linspace,
     2,
     4,
     {"start", "stop", "num", "endpoint", "dtype", "axis"},
     CLR_ORDINARY},
    {"nonzero", clr_build_nonzero, 1, 1, {"a"}, CLR_ORDINARY},
    {"repeat", build_repeat, 2, 3, {"a", "repeats", "axis"}, CLR_ORDINARY},
    {"roll", build_roll, 2, 3, {"a", "shift", "axis"}, CLR_ORDINARY},
    {"searchsorted", build_searchsorted, 2, 4, {"a", "v", "side", "sorter"}, CLR_ORDINARY},
    {"sort", build_sort, 1, 3, {"a", "axis", "kind", "stable", "descending"}, CLR_ORDINARY},
    {"stack", build_join, 1, 2, {"arrays", "axis", "dtype"}, CLR_TAKES_TUPLE},
    {"take", build_take, 2, 3, {"a", "indices", "axis", "mode"}, CLR_ORDINARY},
    {"unique",
     build_unique,
     1,
     5,
     {"ar", "return_index", "return_inverse", "return_counts", "axis"},
     CLR_ORDINARY},
    {0},
};
