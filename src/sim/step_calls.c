/* A plan's steps that call a kernel or a pattern. Their links are in the order of the parameters.
 */
#include "base/alloc.h"
#include "kernel/snippets/pattern.h"
#include "runtime/queue.h"
#include "sim/plan.h"

#include <claret/ranges.h>
#include <claret/transfer.h>

static bool has_default(const clr_plan_step *step, size_t index)
{
    const clr_link *link = &step->links[index];
    if (!step->kernel || link->is_renamed || (link->slot && link->slot->follower)) return false;
    clr_default_arguments *defaults = clr_kernel_defaults(step->kernel);
    bool found = defaults && defaults->values[index].kind;
    clr_default_arguments_release(defaults);
    return found;
}

static claret_status find_arguments(clr_plan_step *step, const clr_pass *pass)
{
    for (size_t i = 0; i < step->arg_count; i++) {
        CLR_TRY(clr_link_foresee(&step->args[i].value, &step->links[i], pass));
        if (step->args[i].value.kind || has_default(step, i)) continue;
        clr_fail_link(&step->links[i]);
        clr_error_prefix("parameter %s: ", step->links[i].name);
        return CLARET_ERROR_NAME;
    }
    return CLARET_OK;
}

static claret_status check_arguments(clr_plan_step *step, const clr_pass *pass)
{
    CLR_TRY(find_arguments(step, pass));
    for (size_t i = 0; i < step->arg_count; i++) {
        if (!step->args[i].value.kind) continue;
        claret_status status = clr_bind_parameter(
            &(clr_argument){0}, &(clr_scalar){{0}}, pass->workspace->queue->context,
            step->kernel ? claret_kernel_parameter(step->kernel, i)
                         : claret_pattern_parameter(step->pattern, i),
            &step->args[i].value);
        if (status) clr_error_prefix("parameter %s: ", step->links[i].name);
        CLR_TRY(status);
    }
    return CLARET_OK;
}

static claret_status find_extent(int64_t *out, clr_link *link, const clr_pass *pass)
{
    claret_value value;
    CLR_TRY(clr_link_foresee(&value, link, pass));
    switch (value.kind) {
    case CLARET_VALUE_NONE: return clr_fail_link(link);
    case CLARET_VALUE_INT: *out = value.as.integer; return CLARET_OK;
    case CLARET_VALUE_UINT: *out = (int64_t)CLR_MIN(value.as.natural, INT64_MAX); return CLARET_OK;
    case CLARET_VALUE_ARRAY: *out = claret_array_size(value.as.array); return CLARET_OK;
    default:
        return clr_fail(CLARET_ERROR_TYPE,
                        "the extent %s is not a whole number, an array or a table", link->name);
    }
}

static claret_status find_sizes(claret_launch_options *out, int64_t *extents, clr_plan_step *step,
                                const clr_pass *pass)
{
    claret_table *table;
    CLR_TRY(clr_step_table(&table, step));
    *out = (claret_launch_options){
        .size = sizeof *out, .local = {step->local_dims, step->local}, .round_up = step->round_up};
    for (size_t axis = 0; axis < step->global_dims; axis++)
        CLR_TRY(find_extent(&extents[axis], &step->links[step->arg_count + axis], pass));
    if (step->global_dims) out->global = (claret_shape){step->global_dims, extents};
    if (step->global_dims || !table) return CLARET_OK;
    return clr_particles_may_round_up(&out->round_up, table, step->kernel, step->args);
}

static clr_default_size rows_of(const clr_plan_step *step)
{
    if (!step->table) return (clr_default_size){0};
    return (clr_default_size){step->table->name, step->table->table->columns.length};
}

/* Whether a parameter is indexed by the work-item's id, or by a pattern's i. */
static bool is_by_item(const clr_plan_step *step, const clr_item_uses *uses, size_t index)
{
    return uses ? uses->is_indexed_by_id[index]
                : clr_pattern_uses_of(step->pattern, index) & CLR_USED_AT_I;
}

static bool writes_workspace_array(clr_plan_step *step, size_t index)
{
    clr_link *link = &step->links[index];
    bool writes = step->kernel ? step->kernel->parameters.items[index].writes
                               : clr_pattern_uses_of(step->pattern, index) & CLR_WRITTEN;
    return writes && link->slot && !clr_link_is_settled(link) &&
           step->args[index].value.kind == CLARET_VALUE_ARRAY;
}

/* What a call writes at the same index as a table's rows follows those rows from now on. */
static claret_status follow_rows(clr_plan_step *step)
{
    size_t first = 0;
    while (first < step->arg_count && !writes_workspace_array(step, first))
        first++;
    if (first == step->arg_count) return CLARET_OK;
    const clr_item_uses *uses = NULL;
    if (step->kernel) CLR_TRY(clr_kernel_item_uses(&uses, step->kernel));
    claret_table *table = step->table && !step->global_dims ? step->table->table : NULL;
    for (size_t i = 0; i < step->arg_count && !table; i++)
        if (is_by_item(step, uses, i)) table = clr_link_rows(&step->links[i]);
    for (size_t i = first; table && i < step->arg_count; i++)
        if (is_by_item(step, uses, i) && writes_workspace_array(step, i))
            CLR_TRY(clr_slot_follow(step->links[i].slot, table));
    return CLARET_OK;
}

static claret_status check_kernel(clr_plan_step *step, clr_pass *pass)
{
    CLR_TRY(check_arguments(step, pass));
    return find_sizes(&(claret_launch_options){0}, (int64_t[3]){0}, step, pass);
}

static claret_status run_kernel(clr_plan_step *step, clr_pass *pass)
{
    claret_launch_options options;
    int64_t extents[3];
    CLR_TRY(find_arguments(step, pass));
    CLR_TRY(find_sizes(&options, extents, step, pass));
    CLR_TRY(follow_rows(step));
    return clr_launch_with_default(step->kernel, pass->workspace->queue,
                                   (claret_args){step->arg_count, step->args}, &options,
                                   rows_of(step));
}

static claret_status take_sizes(clr_step_draft *draft)
{
    clr_plan_step *step = draft->step;
    claret_shape local = draft->options.local;
    for (const char *at = draft->options.global; at; step->global_dims++) {
        size_t length = strcspn(at, ",");
        if (step->global_dims == 3)
            return clr_fail(CLARET_ERROR_VALUE, "a launch has 1 to 3 dimensions");
        CLR_TRY(clr_link_extra(draft, at, length));
        at = at[length] ? at + length + 1 : NULL;
    }
    if (!local.ndim) return CLARET_OK;
    if (local.ndim != CLR_MAX(step->global_dims, 1) || !local.dims)
        return clr_fail(CLARET_ERROR_VALUE, "the local size has %zu dimensions, and the global %zu",
                        local.ndim, CLR_MAX(step->global_dims, 1));
    step->local_dims = local.ndim;
    memcpy(step->local, local.dims, local.ndim * sizeof *local.dims);
    return CLARET_OK;
}

static claret_status take_kernel(clr_step_draft *draft, claret_kernel *kernel)
{
    clr_plan_step *step = draft->step;
    const claret_queue *queue = draft->plan->workspace->queue;
    if (kernel->program->context != queue->context || kernel->program->device != queue->device)
        return clr_fail(CLARET_ERROR_VALUE,
                        "it was built for another context or device than the workspace's");
    step->kernel = claret_kernel_retain(kernel);
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const char *name = kernel->parameters.items[i].name;
        CLR_TRY(clr_link_argument(draft, name, strlen(name)));
    }
    return take_sizes(draft);
}

claret_status claret_plan_add_kernel(claret_plan *plan, claret_kernel *kernel,
                                     const claret_step_options *options)
{
    static const clr_plan_step_kind kind = {CLR_TAKES_NAMES | CLR_TAKES_GLOBAL | CLR_TAKES_GROUPS,
                                            check_kernel, run_kernel};
    CLR_REQUIRE(kernel);
    clr_step_draft draft;
    claret_status status = clr_step_start(&draft, plan, &kind, kernel->info.name, options);
    return clr_step_finish(&draft, status ? status : take_kernel(&draft, kernel));
}

static claret_status find_bins(claret_array **out, clr_plan_step *step, const clr_pass *pass)
{
    clr_link *link = &step->links[step->arg_count + step->global_dims];
    claret_value bins;
    CLR_TRY(clr_link_foresee(&bins, link, pass));
    if (!bins.kind) return clr_fail_link(link);
    if (bins.kind != CLARET_VALUE_ARRAY)
        return clr_fail(CLARET_ERROR_TYPE, "the bins, %s, are not an array", link->name);
    *out = (claret_array *)bins.as.array;
    return CLARET_OK;
}

/* Takes over the total, which was made by a call that returned `status`. */
static claret_status deliver(const clr_plan_step *step, const clr_pass *pass,
                             claret_array *const *total, claret_status status)
{
    CLR_TRY(status);
    claret_dtype dtype = (*total)->dtype;
    claret_value value = {0};
    void *element = clr_is_number(dtype) ? NULL : clr_alloc_zeroed(1, claret_dtype_size(dtype));
    if (clr_is_number(dtype))
        status = clr_plain_number_of(&value, *total, !pass->promised);
    else if (!element)
        status = CLARET_ERROR_MEMORY;
    else if (!pass->promised)
        status = claret_download(*total, element, claret_dtype_size(dtype));
    if (element) value = claret_value_element(element, dtype);
    if (!status) status = clr_pass_set(pass, step->result, value);
    claret_array_release(*total);
    free(element);
    return status;
}

static claret_status check_pattern(clr_plan_step *step, clr_pass *pass)
{
    const claret_pattern_info *info = claret_pattern_describe(step->pattern);
    CLR_TRY(clr_step_table(&(claret_table *){NULL}, step));
    CLR_TRY(check_arguments(step, pass));
    if (step->global_dims) CLR_TRY(find_extent(&(int64_t){0}, &step->links[step->arg_count], pass));
    claret_array *array = NULL;
    if (info->kind == CLARET_PATTERN_HISTOGRAM) return find_bins(&array, step, pass);
    if (info->kind != CLARET_PATTERN_REDUCE) return CLARET_OK;
    return deliver(
        step, pass, &array,
        claret_empty(&array, pass->workspace->queue, info->dtype, CLARET_SHAPE_0D, NULL));
}

static claret_status sort_table(clr_work *work, const clr_plan_step *step, claret_table *table,
                                const claret_pattern_options *options)
{
    claret_array *rows, *order;
    CLR_HOLD(work, claret_arange, &rows, work->queue, CLARET_VALUE(0),
             CLARET_VALUE(table->columns.length), CLARET_VALUE(1), CLARET_U32);
    CLR_TRY(clr_work_hold(work, &order,
                          claret_pattern_sort(NULL, &order, step->pattern, work->queue,
                                              (claret_args){step->arg_count, step->args},
                                              CLARET_ARRAYS(rows), options)));
    return clr_particles_reorder(table, order, true);
}

/* Leaves `*length` negative where the pattern is to take it from its first array. */
static claret_status find_length(int64_t *length, clr_plan_step *step, const clr_pass *pass)
{
    if (step->global_dims) {
        CLR_TRY(find_extent(length, &step->links[step->arg_count], pass));
        return *length < 0 ? clr_fail(CLARET_ERROR_VALUE, "the length is negative") : CLARET_OK;
    }
    clr_default_size rows = rows_of(step);
    *length = rows.source ? rows.items : -1;
    /* A table sets the length as an output does, if anything is seen to be indexed by i. */
    unsigned uses = CLR_WRITTEN;
    for (size_t i = 0; i < step->arg_count; i++)
        uses |= clr_pattern_uses_of(step->pattern, i);
    for (size_t i = 0; rows.source && i < step->arg_count; i++) {
        const claret_value *value = &step->args[i].value;
        if (value->kind != CLARET_VALUE_ARRAY) continue;
        CLR_TRY(clr_check_default_length(step->pattern, i, claret_array_size(value->as.array), rows,
                                         uses));
    }
    return CLARET_OK;
}

static claret_status run_pattern(clr_plan_step *step, clr_pass *pass)
{
    claret_table *table;
    CLR_TRY(clr_step_table(&table, step));
    CLR_TRY(find_arguments(step, pass));
    int64_t length = 0;
    CLR_TRY(find_length(&length, step, pass));
    CLR_TRY(follow_rows(step));
    claret_pattern *pattern = step->pattern;
    claret_queue *queue = pass->workspace->queue;
    claret_args args = {step->arg_count, step->args};
    claret_pattern_options options = {.size = sizeof options,
                                      .length = length < 0 ? NULL : &length,
                                      .descending = step->descending,
                                      .key_bits = step->key_bits};
    claret_array *array = NULL;
    switch (claret_pattern_describe(pattern)->kind) {
    case CLARET_PATTERN_MAP: return claret_pattern_map(pattern, queue, args, &options);
    case CLARET_PATTERN_SCAN: return claret_pattern_scan(pattern, queue, args, &options);
    case CLARET_PATTERN_REDUCE:
        return deliver(step, pass, &array,
                       claret_pattern_reduce(&array, pattern, queue, args, &options));
    case CLARET_PATTERN_HISTOGRAM:
        CLR_TRY(find_bins(&array, step, pass));
        return claret_pattern_histogram(array, pattern, queue, args, &options);
    case CLARET_PATTERN_SORT: break;
    }
    CLR_REQUIRE(table);
    clr_work work = {.queue = queue};
    return clr_work_end(&work, sort_table(&work, step, table, &options));
}

static claret_status take_pattern(clr_step_draft *draft, claret_pattern *pattern)
{
    const claret_pattern_info *info = claret_pattern_describe(pattern);
    const char *result = draft->options.result;
    if (draft->step->kind->takes & CLR_TAKES_RESULT && !result)
        return clr_fail(CLARET_ERROR_VALUE, "it needs a name for its result");
    draft->step->pattern = claret_pattern_retain(pattern);
    for (size_t i = 0; i < info->parameter_count; i++) {
        const char *name = claret_pattern_parameter(pattern, i)->name;
        CLR_TRY(clr_link_argument(draft, name, strlen(name)));
    }
    CLR_TRY(take_sizes(draft));
    if (draft->step->global_dims > 1)
        return clr_fail(CLARET_ERROR_VALUE, "a pattern's length is one extent");
    if (info->kind != CLARET_PATTERN_HISTOGRAM || !result) return CLARET_OK;
    return clr_link_extra(draft, result, strlen(result));
}

claret_status claret_plan_add_pattern(claret_plan *plan, claret_pattern *pattern,
                                      const claret_step_options *options)
{
#define TAKING(more)                                                                               \
    {                                                                                              \
        CLR_TAKES_NAMES | (more), check_pattern, run_pattern                                       \
    }
    static const clr_plan_step_kind kinds[] = {
        [CLARET_PATTERN_MAP] = TAKING(CLR_TAKES_GLOBAL),
        [CLARET_PATTERN_REDUCE] = TAKING(CLR_TAKES_GLOBAL | CLR_TAKES_RESULT),
        [CLARET_PATTERN_SCAN] = TAKING(CLR_TAKES_GLOBAL),
        [CLARET_PATTERN_SORT] = TAKING(CLR_TAKES_SORTING | CLR_NEEDS_TABLE),
        [CLARET_PATTERN_HISTOGRAM] = TAKING(CLR_TAKES_GLOBAL | CLR_TAKES_RESULT)};
#undef TAKING
    CLR_REQUIRE(pattern);
    const claret_pattern_info *info = claret_pattern_describe(pattern);
    clr_step_draft draft;
    claret_status status = clr_step_start(&draft, plan, &kinds[info->kind], info->name, options);
    return clr_step_finish(&draft, status ? status : take_pattern(&draft, pattern));
}
