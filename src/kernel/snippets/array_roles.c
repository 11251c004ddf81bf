/* Chooses how each array reaches a user's snippets. One that is only used as x[i] becomes a value,
 * which the skeleton loads and stores in whole packs, and any other is a pointer. The choice never
 * changes what a snippet without races computes. */
#include "base/alloc.h"
#include "kernel/snippets/call.h"

#include <inttypes.h>

/* While roles are being chosen, a value's number is that of its view. */

static size_t parameter_count(const clr_pattern_job *job)
{
    return job->call->pattern->parameters.count;
}

static clr_role *role_of(clr_pattern_job *job, size_t index)
{
    return &job->instance.specialization.roles[index];
}

static bool holds_every_i(const clr_pattern_call *call, const claret_array *array)
{
    int64_t last = call->start + call->step * (call->count - 1);
    return !call->count || (array && CLR_MIN(call->start, last) >= 0 &&
                            CLR_MAX(call->start, last) < claret_array_size(array));
}

static claret_status check_reach(const clr_pattern_call *call, const clr_uses *uses, size_t index)
{
    const claret_array *array = call->arrays[index];
    if (uses->branches || !(uses->of[index] & CLR_USED_AT_I) || holds_every_i(call, array))
        return CLARET_OK;
    return clr_pattern_call_blame(call, index,
                                  clr_fail(CLARET_ERROR_INDEX,
                                           "it has %" PRId64 " elements, and i goes from %" PRId64
                                           " to %" PRId64,
                                           array ? claret_array_size(array) : 0, call->start,
                                           call->start + call->step * (call->count - 1)));
}

static claret_status gather_uses(clr_pattern_job *job)
{
    clr_specialization *specialization = &job->instance.specialization;
    memset(job->uses, 0, parameter_count(job));
    for (clr_snippet_phase phase = 0; phase < CLR_PHASE_COUNT; phase++) {
        if (!clr_runs_phase(specialization, phase)) continue;
        const clr_uses *uses = &job->instance.uses[phase];
        specialization->with_position |= uses->needs_i;
        for (size_t i = 0; i < parameter_count(job); i++) {
            CLR_TRY(check_reach(job->call, &job->call->pattern->uses[phase], i));
            job->uses[i] |= uses->of[i];
        }
    }
    return CLARET_OK;
}

static bool can_be_value(const clr_pattern_job *job, size_t index)
{
    const claret_array *array = job->call->arrays[index];
    const char *type = claret_dtype_c_name(job->call->pattern->types[index].dtype);
    clr_pattern_job_kind kind = job->instance.specialization.job;
    bool can_store = kind == CLR_JOB_MAP || kind == CLR_JOB_SCAN;
    uint8_t uses = job->uses[index];
    return uses && !(uses & CLR_USED_ELSEWHERE) && (can_store || !(uses & CLR_WRITTEN)) && array &&
           type && strncmp(type, "half", 4) != 0 && holds_every_i(job->call, array);
}

static bool reshape(clr_layout *out, const clr_layout *in, claret_shape shape)
{
    bool needs_copy;
    return !clr_layout_reshape(out, &needs_copy, in, shape) && !needs_copy;
}

static bool flatten(clr_layout *out, const claret_array *array)
{
    if (array->layout.ndim != 1)
        return reshape(out, &array->layout, CLARET_SHAPE(claret_array_size(array)));
    clr_layout_dense(out, claret_array_shape(array), array->layout.item, NULL);
    out->offset = array->layout.offset;
    out->strides[0] = array->layout.strides[0];
    return true;
}

static bool is_covered_in_order(const clr_pattern_call *call, const claret_array *array)
{
    return !call->start && call->step == 1 && call->count == claret_array_size(array);
}

/* One dimension, unless some value has strides that need more. */
static claret_shape choose_shape(const clr_pattern_job *job)
{
    clr_layout flat;
    for (size_t i = 0; i < parameter_count(job); i++) {
        const claret_array *array = job->call->arrays[i];
        if (array && array->layout.ndim > 1 && can_be_value(job, i) &&
            is_covered_in_order(job->call, array) && !flatten(&flat, array))
            return claret_array_shape(array);
    }
    return (claret_shape){1, &job->call->count};
}

static bool make_view(claret_array *view, const clr_pattern_job *job, size_t index)
{
    const clr_pattern_call *call = job->call;
    const claret_array *array = call->arrays[index];
    clr_borrow_array(view, array, call->pattern->types[index].stand_in);
    if (job->shape.ndim > 1 && is_covered_in_order(call, array))
        return reshape(&view->layout, &array->layout, job->shape);
    clr_layout part, *flat = job->shape.ndim > 1 ? &part : &view->layout;
    if (!flatten(flat, array)) return false;
    flat->offset += call->start * flat->strides[0];
    flat->strides[0] *= call->step;
    flat->shape[0] = call->count;
    return job->shape.ndim == 1 || reshape(&view->layout, flat, job->shape);
}

static void propose_roles(clr_pattern_job *job)
{
    uint8_t views = 0;
    for (size_t i = 0; i < parameter_count(job); i++) {
        const claret_array *array = job->call->arrays[i];
        clr_role *role = role_of(job, i);
        *role = (clr_role){.kind = job->uses[i] ? CLR_AS_POINTER : CLR_UNUSED,
                           .writes = job->uses[i] & CLR_WRITTEN && (!array || array->writable)};
        if (views < CLR_MOST_VALUES && can_be_value(job, i) &&
            make_view(&job->views[views], job, i))
            *role = (clr_role){CLR_AS_VALUE, views++, role->writes};
    }
}

/* The memory that the snippets can reach through a parameter, or NULL. */
static const claret_array *reach_of(clr_pattern_job *job, size_t index)
{
    const clr_role *role = role_of(job, index);
    if (role->kind == CLR_AS_VALUE) return &job->views[role->number];
    return role->kind == CLR_AS_POINTER ? job->call->arrays[index] : NULL;
}

static bool can_share(clr_pattern_job *job, size_t a, size_t b)
{
    const clr_spelled_type *types = job->call->pattern->types;
    return clr_array_coincides(reach_of(job, a), reach_of(job, b)) &&
           strcmp(types[a].name, types[b].name) == 0;
}

/* Whether a write through one parameter would be lost on the other, as their roles stand. A value
 * that is only read, and is shifted against a written one, is copied first by the skeleton. */
static bool would_miss_writes(clr_pattern_job *job, size_t written, size_t other)
{
    const claret_array *target = reach_of(job, written), *seen = reach_of(job, other);
    if (written == other || !target || !seen) return false;
    int values =
        (role_of(job, written)->kind == CLR_AS_VALUE) + (role_of(job, other)->kind == CLR_AS_VALUE);
    if (!values || !claret_array_may_overlap(target, seen)) return false;
    if (values == 1) return true;
    if (clr_array_coincides(target, seen)) return !can_share(job, written, other);
    return role_of(job, other)->writes;
}

static void settle_overlaps(clr_pattern_job *job)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < parameter_count(job); i++)
            for (size_t k = 0; k < parameter_count(job) && role_of(job, i)->writes; k++) {
                if (!would_miss_writes(job, i, k)) continue;
                role_of(job, i)->kind = role_of(job, k)->kind = CLR_AS_POINTER;
                changed = true;
            }
    }
}

static uint8_t find_value(clr_pattern_job *job, size_t index)
{
    clr_specialization *specialization = &job->instance.specialization;
    const clr_spelled_type *types = job->call->pattern->types;
    for (uint8_t k = 0; k < specialization->value_count; k++)
        if (clr_array_coincides(&job->views[job->view_of[k]], reach_of(job, index)) &&
            strcmp(types[specialization->values[k].parameter].name, types[index].name) == 0)
            return k;
    job->view_of[specialization->value_count] = role_of(job, index)->number;
    specialization->values[specialization->value_count].parameter = (uint8_t)index;
    return specialization->value_count++;
}

static void number_operands(clr_pattern_job *job)
{
    clr_specialization *specialization = &job->instance.specialization;
    uint8_t uses[CLR_MOST_VALUES] = {0};
    for (size_t i = 0; i < parameter_count(job); i++) {
        clr_role *role = role_of(job, i);
        if (role->kind == CLR_AS_POINTER) role->number = specialization->pointer_count++;
        if (role->kind != CLR_AS_VALUE) continue;
        role->number = find_value(job, i);
        uses[role->number] |= job->uses[i];
    }
    for (size_t k = 0; k < specialization->value_count; k++) {
        specialization->values[k].loaded = uses[k] & CLR_READ || !(uses[k] & CLR_OVERWRITTEN);
        specialization->values[k].stored = uses[k] & CLR_WRITTEN;
    }
}

claret_status clr_pattern_job_plan(clr_pattern_job *job, const clr_pattern_call *call,
                                   clr_pattern_job_kind kind, bool from_store, bool as_written)
{
    clr_specialization *specialization = &job->instance.specialization;
    job->call = call;
    job->instance.pattern = call->pattern;
    job->instance.uses = as_written ? job->any_uses : call->pattern->uses;
    for (size_t phase = 0; phase < CLR_PHASE_COUNT && as_written; phase++)
        clr_assume_any_use(&job->any_uses[phase], call->pattern);
    *specialization = (clr_specialization){
        .job = (uint8_t)kind, .from_store = from_store, .as_written = as_written};
    CLR_TRY(gather_uses(job));
    job->shape = choose_shape(job);
    propose_roles(job);
    settle_overlaps(job);
    number_operands(job);
    specialization->with_position |= specialization->pointer_count ||
                                     kind == CLR_JOB_ORDERED_REDUCE ||
                                     (!specialization->value_count && !from_store);
    specialization->consecutive =
        specialization->with_position && job->shape.ndim == 1 && call->step == 1;
    return CLARET_OK;
}

bool clr_pattern_job_has_pure_input(const clr_pattern_job *job)
{
    const clr_role *roles = job->instance.specialization.roles;
    const uint8_t *uses = job->instance.uses[CLR_ELEMENT_PHASE].of;
    claret_array *const *arrays = job->call->arrays;
    for (size_t i = 0; i < parameter_count(job); i++) {
        if (uses[i] & CLR_WRITTEN) return false;
        if (!uses[i] || !arrays[i] || roles[i].kind != CLR_AS_POINTER) continue;
        for (size_t k = 0; k < parameter_count(job); k++)
            if (roles[k].writes && arrays[k] && claret_array_may_overlap(arrays[i], arrays[k]))
                return false;
    }
    return true;
}
