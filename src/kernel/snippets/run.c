/* Runs a user's map, reduction, scan, sort or histogram, each as one or more jobs. */
#include "base/alloc.h"
#include "kernel/snippets/call.h"
#include "patterns/map.h"

#include <claret/ops.h>
#include <claret/sort.h>
#include <inttypes.h>

/* Where the compiler refuses what was read from the snippets, they get another try as they were
 * written. So an error that remains quotes the caller's own text. */
static claret_status run_job(const clr_pattern_call *call, clr_pattern_job_kind kind,
                             const clr_pattern_job_arrays *arrays)
{
    clr_pattern_job job;
    bool as_written = call->pattern->as_written,
         from_store = kind != CLR_JOB_STORE && arrays->results;
    CLR_TRY(clr_pattern_job_plan(&job, call, kind, from_store, as_written));
    claret_status status = clr_pattern_job_run(&job, arrays);
    if (status != CLARET_ERROR_BUILD || as_written) return status;
    CLR_TRY(clr_pattern_job_plan(&job, call, kind, from_store, true));
    CLR_TRY(clr_pattern_job_run(&job, arrays));
    call->pattern->as_written = true;
    return CLARET_OK;
}

static claret_status allocate_results(claret_array **out, const clr_pattern_call *call,
                                      claret_dtype dtype)
{
    return clr_array_allocate(out, call->queue, dtype, (claret_shape){1, &call->count}, NULL);
}

static claret_status scan_from_store(const clr_pattern_call *call, clr_pattern_job_kind kind,
                                     const claret_array *target)
{
    claret_array *results, *marks = NULL;
    CLR_TRY(allocate_results(&results, call, call->pattern->total.dtype));
    claret_status status =
        call->pattern->parts[CLR_SEGMENT] ? allocate_results(&marks, call, CLARET_U8) : CLARET_OK;
    clr_pattern_job_arrays arrays = {results, marks, target};
    if (!status) status = run_job(call, CLR_JOB_STORE, &arrays);
    if (!status) status = run_job(call, kind, &arrays);
    claret_array_release(results);
    claret_array_release(marks);
    return status;
}

/* Scans in one pass where that is safe. Otherwise every input is evaluated and stored first. */
static claret_status scan(const clr_pattern_call *call, clr_pattern_job_kind kind,
                          const claret_array *target)
{
    if (!call->count) return CLARET_OK;
    clr_pattern_job job;
    CLR_TRY(clr_pattern_job_plan(&job, call, kind, false, call->pattern->as_written));
    if (clr_pattern_job_has_pure_input(&job)) {
        claret_status status =
            clr_pattern_job_run(&job, &(clr_pattern_job_arrays){.target = target});
        if (status != CLARET_ERROR_BUILD) return status;
    }
    return scan_from_store(call, kind, target);
}

claret_status claret_pattern_map(claret_pattern *pattern, claret_queue *queue, claret_args args,
                                 const claret_pattern_options *options)
{
    clr_pattern_call call;
    CLR_TRY(clr_pattern_call_start(&call, pattern, CLARET_PATTERN_MAP, queue, args, options));
    return clr_pattern_call_end(
        &call, call.count ? run_job(&call, CLR_JOB_MAP, &(clr_pattern_job_arrays){0}) : CLARET_OK);
}

claret_status claret_pattern_scan(claret_pattern *pattern, claret_queue *queue, claret_args args,
                                  const claret_pattern_options *options)
{
    clr_pattern_call call;
    CLR_TRY(clr_pattern_call_start(&call, pattern, CLARET_PATTERN_SCAN, queue, args, options));
    return clr_pattern_call_end(&call, scan(&call, CLR_JOB_SCAN, NULL));
}

static claret_status reduce_apart(const clr_pattern_call *call, const claret_array *total)
{
    if (call->pattern->ordered && call->count) return scan(call, CLR_JOB_ORDERED_REDUCE, total);
    return run_job(call, CLR_JOB_REDUCE, &(clr_pattern_job_arrays){.target = total});
}

static claret_status reduce(claret_array **out, const clr_pattern_call *call)
{
    CLR_TRY(
        clr_array_allocate(out, call->queue, call->pattern->total.dtype, CLARET_SHAPE_0D, NULL));
    return reduce_apart(call, *out);
}

claret_status claret_pattern_reduce(claret_array **out, claret_pattern *pattern,
                                    claret_queue *queue, claret_args args,
                                    const claret_pattern_options *options)
{
    CLR_OUTPUT(out);
    clr_pattern_call call;
    CLR_TRY(clr_pattern_call_start(&call, pattern, CLARET_PATTERN_REDUCE, queue, args, options));
    return clr_array_keep_if_ok(out, clr_pattern_call_end(&call, reduce(out, &call)));
}

static claret_status check_target(const clr_pattern_call *call, const claret_array *target,
                                  const char *noun)
{
    const claret_pattern_info *info = &call->pattern->info;
    if (!target) return clr_fail(CLARET_ERROR_VALUE, "%s: the %s is NULL", info->name, noun);
    if (info->dtype ? target->dtype != info->dtype : !clr_suits_bins(target->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s: the %s must hold %s, not %s", info->name, noun,
                        info->dtype ? claret_dtype_name(info->dtype)
                                    : "real numbers of four or eight bytes",
                        claret_dtype_name(target->dtype));
    CLR_TRY(clr_array_check_target(target, CLARET_SHAPE_0D));
    return clr_array_check_queue(target, call->queue);
}

static bool overlaps_an_argument(const clr_pattern_call *call, const claret_array *target)
{
    for (size_t i = 0; i < call->pattern->parameters.count; i++)
        if (call->arrays[i] && claret_array_may_overlap(call->arrays[i], target)) return true;
    return false;
}

static claret_status reduce_into(const clr_pattern_call *call, const claret_array *target)
{
    CLR_TRY(check_target(call, target, "target"));
    if (claret_array_size(target) != 1)
        return clr_fail(CLARET_ERROR_VALUE, "%s: the target has shape %s, and not one element",
                        call->pattern->info.name,
                        clr_shape_format(claret_array_shape(target)).text);
    claret_array element, *total = NULL;
    clr_borrow_array(&element, target, target->dtype);
    element.layout = (clr_layout){.item = target->layout.item, .offset = target->layout.offset};
    if (!overlaps_an_argument(call, target)) return reduce_apart(call, &element);
    claret_status status = reduce(&total, call);
    if (!status) status = clr_copy(call->queue, &element, total);
    claret_array_release(total);
    return status;
}

claret_status claret_pattern_reduce_into(claret_array *target, claret_pattern *pattern,
                                         claret_queue *queue, claret_args args,
                                         const claret_pattern_options *options)
{
    clr_pattern_call call;
    CLR_TRY(clr_pattern_call_start(&call, pattern, CLARET_PATTERN_REDUCE, queue, args, options));
    return clr_pattern_call_end(&call, reduce_into(&call, target));
}

static claret_status flatten_carried(claret_array **out, const clr_pattern_call *call,
                                     claret_arrays carried, size_t index)
{
    const char *name = call->pattern->info.name;
    const claret_array *array = carried.items[index];
    if (!array) return clr_fail(CLARET_ERROR_VALUE, "%s: carried array %zu is NULL", name, index);
    if (claret_array_size(array) == call->count)
        return claret_reshape(out, array, (claret_shape){1, &call->count});
    return clr_fail(CLARET_ERROR_VALUE,
                    "%s: carried array %zu has %" PRId64 " elements, for %" PRId64 " keys", name,
                    index, claret_array_size(array), call->count);
}

static claret_status sort(claret_array **sorted_keys, claret_array **sorted,
                          const clr_pattern_call *call, claret_arrays carried)
{
    claret_array **flat = clr_alloc_zeroed(carried.count + 1, sizeof(claret_array *));
    if (!flat) return CLARET_ERROR_MEMORY;
    claret_array **keys = &flat[carried.count];
    claret_status status = allocate_results(keys, call, call->pattern->total.dtype);
    for (size_t i = 0; i < carried.count && !status; i++)
        status = flatten_carried(&flat[i], call, carried, i);
    if (!status && call->count)
        status = run_job(call, CLR_JOB_STORE, &(clr_pattern_job_arrays){.results = *keys});
    if (!status)
        status = claret_sort_by_key(sorted_keys, sorted, call->queue, claret_value_array(*keys),
                                    (claret_arrays){carried.count, flat},
                                    CLARET_OPTIONS(claret_sort_options,
                                                   .descending = call->options.descending,
                                                   .key_bits = call->options.key_bits));
    for (size_t i = 0; i <= carried.count; i++)
        claret_array_release(flat[i]);
    free(flat);
    return status;
}

claret_status claret_pattern_sort(claret_array **sorted_keys, claret_array **sorted,
                                  claret_pattern *pattern, claret_queue *queue, claret_args args,
                                  claret_arrays carried, const claret_pattern_options *options)
{
    if (sorted_keys) *sorted_keys = NULL;
    if (carried.count) CLR_REQUIRE(sorted);
    if (carried.count) CLR_REQUIRE(carried.items);
    for (size_t i = 0; i < carried.count; i++)
        sorted[i] = NULL;
    clr_pattern_call call;
    CLR_TRY(clr_pattern_call_start(&call, pattern, CLARET_PATTERN_SORT, queue, args, options));
    claret_status status = clr_pattern_call_end(&call, sort(sorted_keys, sorted, &call, carried));
    for (size_t i = 0; i < carried.count; i++)
        status = clr_array_keep_if_ok(&sorted[i], status);
    return sorted_keys ? clr_array_keep_if_ok(sorted_keys, status) : status;
}

static claret_status count_into(const clr_pattern_call *call, const claret_array *bins)
{
    CLR_TRY(check_target(call, bins, "array of bins"));
    if (!call->count) return CLARET_OK;
    if (clr_layout_is_dense(&bins->layout, NULL) && !overlaps_an_argument(call, bins))
        return run_job(call, CLR_JOB_HISTOGRAM, &(clr_pattern_job_arrays){.target = bins});
    claret_array *copy;
    CLR_TRY(clr_array_allocate(&copy, call->queue, bins->dtype, claret_array_shape(bins), NULL));
    claret_status status = clr_copy(call->queue, copy, bins);
    if (!status)
        status = run_job(call, CLR_JOB_HISTOGRAM, &(clr_pattern_job_arrays){.target = copy});
    if (!status) status = clr_copy(call->queue, bins, copy);
    claret_array_release(copy);
    return status;
}

claret_status claret_pattern_histogram(claret_array *bins, claret_pattern *pattern,
                                       claret_queue *queue, claret_args args,
                                       const claret_pattern_options *options)
{
    clr_pattern_call call;
    CLR_TRY(clr_pattern_call_start(&call, pattern, CLARET_PATTERN_HISTOGRAM, queue, args, options));
    return clr_pattern_call_end(&call, count_into(&call, bins));
}
