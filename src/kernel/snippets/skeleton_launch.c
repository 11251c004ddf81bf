/* Runs one job of a user's pattern on the library's map, reduction, scan or histogram. An array
 * that is passed as a pointer and is not dense goes through a dense copy. */
#include "kernel/snippets/call.h"
#include "patterns/histogram/histogram.h"
#include "patterns/map.h"
#include "patterns/scan.h"
#include "runtime/mapped.h"

typedef struct operands {
    const claret_array *inputs[CLR_MOST_VALUES + 2], *outputs[CLR_MOST_VALUES + 2];
    size_t input_count, output_count;
    claret_array stored[2];
} operands;

static bool is_pointer_to_memory(const clr_pattern_job *job, size_t index)
{
    const claret_array *array = job->call->arrays[index];
    return job->instance.specialization.roles[index].kind == CLR_AS_POINTER && array &&
           claret_array_size(array);
}

/* Copying one back would undo the writes to the other. */
static claret_status check_apart(const clr_pattern_job *job, size_t index)
{
    const clr_parameters *parameters = &job->call->pattern->parameters;
    const clr_role *roles = job->instance.specialization.roles;
    claret_array *const *arrays = job->call->arrays;
    for (size_t i = 0; i < parameters->count && roles[index].writes; i++)
        if (is_pointer_to_memory(job, i) && roles[i].writes &&
            claret_array_may_overlap(arrays[i], arrays[index]) &&
            !clr_array_is_same_view(arrays[i], arrays[index]))
            return clr_pattern_call_blame(job->call, index,
                                          clr_fail_written_overlap(&parameters->items[i]));
    return CLARET_OK;
}

static claret_status pack(claret_array **out, const clr_pattern_job *job, size_t index)
{
    const claret_array *array = job->call->arrays[index];
    CLR_TRY(check_apart(job, index));
    CLR_TRY(clr_check_unmapped_early(
        (clr_access){&array->buffer->resource, job->instance.specialization.roles[index].writes},
        "launch a kernel"));
    for (size_t i = 0; i < index; i++) {
        if (!is_pointer_to_memory(job, i) || !clr_array_is_same_view(job->call->arrays[i], array))
            continue;
        *out = claret_array_retain(job->packed[job->instance.specialization.roles[i].number]);
        if (*out) return CLARET_OK;
    }
    CLR_TRY(
        clr_array_allocate(out, job->call->queue, array->dtype, claret_array_shape(array), NULL));
    return clr_copy(job->call->queue, *out, array);
}

static claret_status make_pointers(clr_pattern_job *job)
{
    for (size_t i = 0; i < job->call->pattern->parameters.count; i++) {
        if (!is_pointer_to_memory(job, i)) continue;
        const clr_role *role = &job->instance.specialization.roles[i];
        const claret_array *array = job->call->arrays[i];
        claret_array **packed = &job->packed[role->number];
        if (!clr_layout_is_dense(&array->layout, NULL)) CLR_TRY(pack(packed, job, i));
        job->pointers[role->number] = clr_pointer_to(*packed ? *packed : array, role->writes);
    }
    return CLARET_OK;
}

static claret_status unpack_written(const clr_pattern_job *job)
{
    for (size_t i = 0; i < job->call->pattern->parameters.count; i++) {
        const clr_role *role = &job->instance.specialization.roles[i];
        if (role->kind == CLR_AS_POINTER && role->writes && job->packed[role->number])
            CLR_TRY(clr_copy(job->call->queue, job->call->arrays[i], job->packed[role->number]));
    }
    return CLARET_OK;
}

static void add_stored(operands *list, const clr_pattern_job *job, claret_array *view,
                       const claret_array *array, claret_dtype dtype)
{
    if (!array) return;
    clr_borrow_array(view, array, dtype);
    clr_layout_dense(&view->layout, job->shape, array->layout.item, NULL);
    view->layout.offset = array->layout.offset;
    if (job->instance.specialization.from_store)
        list->inputs[list->input_count++] = view;
    else
        list->outputs[list->output_count++] = view;
}

static void list_operands(operands *list, const clr_pattern_job *job,
                          const clr_pattern_job_arrays *arrays)
{
    const clr_specialization *specialization = &job->instance.specialization;
    list->input_count = list->output_count = 0;
    for (size_t k = 0; k < specialization->value_count; k++) {
        const claret_array *view = &job->views[job->view_of[k]];
        if (specialization->values[k].loaded) list->inputs[list->input_count++] = view;
        if (specialization->values[k].stored) list->outputs[list->output_count++] = view;
    }
    add_stored(list, job, &list->stored[0], arrays->results, job->call->pattern->total.stand_in);
    add_stored(list, job, &list->stored[1], arrays->marks, CLARET_U8);
}

static claret_status launch_totals(const clr_pattern_job *job, const clr_elements *elements,
                                   const operands *list, const claret_array *target)
{
    clr_guest guest;
    clr_reducer reducer = clr_instance_reducer(&job->instance, &guest);
    if (job->instance.specialization.job != CLR_JOB_REDUCE)
        return clr_scan(
            job->call->queue,
            &(clr_scan_job){.elements = *elements,
                            .reducer = &reducer,
                            .axis = CLR_ALL_AXES,
                            .outputs = list->outputs,
                            .output_count = list->output_count,
                            .emits = true,
                            .needs_last = job->instance.uses[CLR_OUTPUT_PHASE].needs_last});
    return clr_reduce(job->call->queue, &(clr_reduce_job){*elements, &reducer, target});
}

static claret_status launch(clr_pattern_job *job, const clr_pattern_job_arrays *arrays)
{
    const clr_pattern_call *call = job->call;
    const clr_specialization *specialization = &job->instance.specialization;
    operands list;
    list_operands(&list, job, arrays);
    clr_snippet snippet = {.code = clr_instance_code(&job->instance),
                           .scalars = call->words,
                           .scalar_count = call->pattern->word_count,
                           .pointers = job->pointers,
                           .pointer_count = specialization->pointer_count};
    if (specialization->job == CLR_JOB_ORDERED_REDUCE)
        job->pointers[snippet.pointer_count++] = clr_pointer_to(arrays->target, true);
    clr_elements elements = {.snippet = &snippet,
                             .inputs = list.inputs,
                             .input_count = list.input_count,
                             .with_position = specialization->with_position,
                             .shape = job->shape};
    if (specialization->job == CLR_JOB_MAP || specialization->job == CLR_JOB_STORE)
        return clr_map_elements(call->queue, &elements, list.outputs, list.output_count);
    if (specialization->job == CLR_JOB_HISTOGRAM)
        return clr_histogram(call->queue, arrays->target, &elements,
                             call->pattern->parts[CLR_WEIGHT] != NULL);
    return launch_totals(job, &elements, &list, arrays->target);
}

claret_status clr_pattern_job_run(clr_pattern_job *job, const clr_pattern_job_arrays *arrays)
{
    size_t count = job->instance.specialization.pointer_count;
    for (size_t k = 0; k < count; k++) {
        job->pointers[k] = (clr_pointer){0};
        job->packed[k] = NULL;
    }
    claret_status status = make_pointers(job);
    if (!status) {
        status = launch(job, arrays);
        if (status) clr_error_prefix("%s: ", job->call->pattern->info.name);
    }
    if (!status) status = unpack_written(job);
    for (size_t k = 0; k < count; k++)
        claret_array_release(job->packed[k]);
    return status;
}
