/* Decides which stages share a launch as a sequence. */
#include "graph/kernels/sequence.h"

enum {
    MOST_GPU_POINTS = 8192,
    /* Points times weight, at which a stage takes one group about as long as a launch. */
    MOST_GPU_WORK = 3 << 16,
    MOST_CPU_WORK = 1 << 19,
    MOST_WEIGHT = 640,
    MOST_REFERENCES = 120, /* every driver takes that many pointers */
    /* Apart, the stages of a shorter batch are more likely to have kernels already. */
    LEAST_STATEMENTS = 8,
};

bool clr_nest_is_small(const clr_nest *nest)
{
    if (clr_is_product_nest(nest)) return false;
    int64_t points = clr_nest_points(nest);
    double work = (double)points * nest->stage->weight;
    if (!nest->planner->tuning.gpu_shape) return work <= MOST_CPU_WORK;
    clr_nest divided = *nest;
    if (nest->reduces) clr_nest_divide(&divided, CLR_IN_SEQUENCE);
    return points <= MOST_GPU_POINTS && work <= MOST_GPU_WORK && divided.groups <= 1;
}

/* Such as a boundary row. */
static bool is_update(const clr_nest *nest)
{
    const clr_reference *last = &nest->stage->references[nest->stage->reference_count - 1];
    return clr_is_in_place(&nest->planner->versions[last->version]);
}

static bool suits_a_sequence(const clr_nest *nest)
{
    return (is_update(nest) || nest->planner->varies ||
            nest->planner->batch->count >= LEAST_STATEMENTS) &&
           clr_nest_is_small(nest);
}

static bool has_room(const clr_sequence *sequence, const clr_stage *stage)
{
    int weight = stage->weight;
    size_t references = stage->reference_count;
    for (size_t i = 0; i < sequence->count; i++) {
        weight += sequence->nests[i].stage->weight;
        references += sequence->nests[i].stage->reference_count;
    }
    return sequence->count < CLR_LONGEST_SEQUENCE && weight <= MOST_WEIGHT &&
           references <= MOST_REFERENCES;
}

bool clr_sequence_takes(const clr_sequence *sequence, const clr_nest *nest)
{
    return !sequence->count || (suits_a_sequence(sequence->nests) && suits_a_sequence(nest) &&
                                has_room(sequence, nest->stage));
}
