/* The functions that the skeletons call, which run the caller's functions on each lane. Value k is
 * vk, from ink and to outk, and scalar parameter k is sk. */
#include "kernel/snippets/specialization.h"

#include "base/alloc.h"

extern const char clr_lanes_cl[], clr_totals_cl[];

static bool is_segmented(const clr_instance *instance)
{
    return instance->pattern->parts[CLR_SEGMENT] != NULL;
}

static void write_inputs(clr_text *source, const clr_instance *instance, const char *function)
{
    const clr_specialization *specialization = &instance->specialization;
    clr_text_printf(source, "INLINE void %s(const ulong *scalars", function);
    for (int k = 0; k < specialization->value_count; k++)
        if (specialization->values[k].loaded)
            clr_text_printf(source, ", const clr_spelled_type%d *in%d",
                            specialization->values[k].parameter, k);
    if (specialization->from_store) clr_text_add(source, ", const clr_total *results");
    if (specialization->from_store && is_segmented(instance))
        clr_text_add(source, ", const uchar *marks");
    if (specialization->with_position) clr_text_add(source, ", const long *position");
}

static void write_outputs(clr_text *source, const clr_specialization *specialization)
{
    for (int k = 0; k < specialization->value_count; k++)
        if (specialization->values[k].stored)
            clr_text_printf(source, ", clr_spelled_type%d *out%d",
                            specialization->values[k].parameter, k);
}

static void write_scalars(clr_text *source, const claret_pattern *pattern)
{
    for (size_t i = 0; i < pattern->parameters.count; i++) {
        const claret_parameter *parameter = &pattern->parameters.items[i];
        if (clr_is_pointer(parameter)) continue;
        size_t words = (parameter->bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
        clr_text_printf(
            source, "    const union { ulong words[%zu]; clr_spelled_type%zu value; } s%zu = {{",
            words, i, i);
        for (size_t word = 0; word < words; word++)
            clr_text_printf(source, "scalars[%zu],", pattern->first_word[i] + word);
        clr_text_add(source, "}};\n");
    }
}

static void write_call(clr_text *source, const clr_instance *instance, clr_snippet_phase phase)
{
    const clr_specialization *specialization = &instance->specialization;
    clr_text_add(source, phase == CLR_OUTPUT_PHASE ? "clr_output(" : "clr_element(");
    if (!specialization->with_position)
        clr_text_add(source, "0");
    else if (specialization->consecutive)
        clr_text_printf(source, "(long)scalars[%d] + position[0] + l", CLR_START_WORD);
    else
        clr_text_printf(source, "(long)(scalars[%d] + scalars[%d] * position[l])", CLR_START_WORD,
                        CLR_STEP_WORD);
    clr_text_printf(source, ", scalars[%d]", CLR_LENGTH_WORD);
    for (size_t i = 0; i < instance->pattern->parameters.count; i++) {
        const clr_role *role = &specialization->roles[i];
        if (!clr_phase_takes(instance, phase, i)) continue;
        if (role->kind == CLR_AS_VALUE)
            clr_text_printf(source, ", &v%d", role->number);
        else if (role->kind == CLR_AS_POINTER)
            clr_text_printf(source, ", POINTER(clr_spelled_type%zu, %d)", i, role->number);
        else
            clr_text_printf(source, ", s%zu.value", i);
    }
    clr_text_add(source, phase == CLR_OUTPUT_PHASE
                             ? ", VALUE_OF(item[l]), PREVIOUS_IN_SEGMENT(own[l], previous[l]), "
                               "VALUE_OF(last));\n"
                             : ", &result, &mark);\n");
}

/* Where a job puts the element phase's result and mark: parameters, and statements. */
typedef struct destination {
    const char *parameters, *statements;
} destination;

static destination destination_of(const clr_instance *instance)
{
    switch (instance->specialization.job) {
    case CLR_JOB_MAP: return (destination){"", ""};
    case CLR_JOB_STORE:
        return is_segmented(instance)
                   ? (destination){", clr_total *results, uchar *marks",
                                   "results[l] = result; marks[l] = mark;"}
                   : (destination){", clr_total *results", "results[l] = result;"};
    case CLR_JOB_HISTOGRAM:
        return instance->pattern->parts[CLR_WEIGHT]
                   ? (destination){", long *bins, clr_total *weights",
                                   "bins[l] = mark; weights[l] = result;"}
                   : (destination){", long *bins", "bins[l] = mark;"};
    default: return (destination){", Total *totals", "totals[l] = total_of(result, mark);"};
    }
}

static bool stores_values(const clr_specialization *specialization, clr_snippet_phase phase)
{
    return phase == CLR_OUTPUT_PHASE || specialization->job == CLR_JOB_MAP;
}

static void write_lane(clr_text *source, const clr_instance *instance, clr_snippet_phase phase,
                       const char *condition)
{
    const clr_specialization *specialization = &instance->specialization;
    const claret_pattern *pattern = instance->pattern;
    for (int k = 0; k < specialization->value_count; k++) {
        clr_text_printf(source, "        clr_spelled_type%d v%d;\n",
                        specialization->values[k].parameter, k);
        if (specialization->values[k].loaded)
            clr_text_printf(source, "        v%d = in%d[l];\n", k, k);
    }
    /* These stand for an element that is skipped. */
    if (phase == CLR_ELEMENT_PHASE)
        clr_text_printf(source, "        clr_total result = %s;\n        long mark = %d;\n",
                        pattern->parts[CLR_NEUTRAL] ? "clr_neutral()" : "0",
                        pattern->parts[CLR_BIN] ? -1 : 0);
    clr_text_printf(source, "        %s", condition);
    if (clr_runs_phase(specialization, phase))
        write_call(source, instance, phase);
    else
        clr_text_printf(source, "{ result = results[l]; mark = %s; }\n",
                        is_segmented(instance) ? "marks[l]" : "0");
    for (int k = 0; k < specialization->value_count && stores_values(specialization, phase); k++)
        if (specialization->values[k].stored)
            clr_text_printf(source, "        out%d[l] = v%d;\n", k, k);
    if (phase == CLR_ELEMENT_PHASE)
        clr_text_printf(source, "        %s\n", destination_of(instance).statements);
}

static void write_body(clr_text *source, const clr_instance *instance, clr_snippet_phase phase)
{
    clr_text_add(source, ", int count)\n{\n");
    write_scalars(source, instance->pattern);
    clr_text_add(source, "    if (count == LANES) EACH_LANE(l) {\n");
    write_lane(source, instance, phase, "");
    clr_text_add(source, "    } else EACH_RAGGED_LANE(l) {\n");
    write_lane(source, instance, phase, "if (EXISTS_IN_RAGGED_PACK(l)) ");
    clr_text_add(source, "    }\n}\n");
}

static void write_emit(clr_text *source, const clr_instance *instance)
{
    write_inputs(source, instance, "emit");
    write_outputs(source, &instance->specialization);
    clr_text_add(source,
                 ", const Total *own, const Total *previous, const Total *item, Total last");
    if (instance->specialization.job == CLR_JOB_SCAN) {
        write_body(source, instance, CLR_OUTPUT_PHASE);
        return;
    }
    clr_text_printf(source,
                    ", int count)\n{\n    EACH_LANE(l)\n"
                    "        if (l < count && position[l] + 1 == (long)scalars[%d])\n"
                    "            *POINTER(clr_total, %d) = item[l];\n}\n",
                    CLR_COUNT_WORD, instance->specialization.pointer_count);
}

static void write_snippet(clr_text *source, const void *details)
{
    const clr_instance *instance = details;
    const clr_specialization *specialization = &instance->specialization;
    clr_text_add(source, clr_lanes_cl);
    write_inputs(source, instance, "element");
    if (stores_values(specialization, CLR_ELEMENT_PHASE)) write_outputs(source, specialization);
    clr_text_add(source, destination_of(instance).parameters);
    write_body(source, instance, CLR_ELEMENT_PHASE);
    if (specialization->job == CLR_JOB_SCAN || specialization->job == CLR_JOB_ORDERED_REDUCE)
        write_emit(source, instance);
}

static void describe(clr_text *name, const void *instance)
{
    clr_text_printf(name, " %s", ((const clr_instance *)instance)->pattern->info.name);
}

static clr_hash key_of(const clr_instance *instance)
{
    size_t bytes = offsetof(clr_specialization, roles) +
                   instance->pattern->parameters.count * sizeof(clr_role);
    return clr_hash_more(instance->pattern->key, &instance->specialization, bytes);
}

clr_code clr_instance_code(const clr_instance *instance)
{
    return (clr_code){key_of(instance), write_snippet, instance, describe,
                      &instance->pattern->guest};
}

static void write_reducer(clr_text *source, const void *instance)
{
    clr_text_printf(source, "#define SEGMENTED %d\n", is_segmented(instance));
    clr_text_add(source, clr_totals_cl);
}

/* Writes only the combiner, for a pass over partial totals. That kernel is then the same for every
 * specialization. */
static void write_combiner_alone(clr_text *source, const char *host, const void *details)
{
    clr_instance alone = {((const clr_instance *)details)->pattern, NULL, {.from_store = true}};
    clr_write_isolated_text(source, host, &alone);
}

static int64_t total_bytes(const clr_instance *instance)
{
    claret_dtype dtype = instance->pattern->total.dtype;
    int64_t bytes = (int64_t)claret_dtype_size(dtype);
    int64_t alignment = (int64_t)CLR_MAX(claret_dtype_alignment(dtype), sizeof(int32_t));
    return is_segmented(instance) ? (clr_divide_up(bytes, alignment) + 1) * alignment : bytes;
}

clr_reducer clr_instance_reducer(const clr_instance *instance, clr_guest *guest)
{
    *guest = instance->pattern->guest;
    guest->write = write_combiner_alone;
    clr_code code = {instance->pattern->key, write_reducer, instance, describe, guest};
    return (clr_reducer){.code = code, .total_bytes = total_bytes(instance)};
}
