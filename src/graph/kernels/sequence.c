/* Decides which stages share a launch as a sequence. */
#include "graph/kernels/sequence.h"

#include "base/alloc.h"
#include "graph/kernels/tiled.h"
#include "graph/plan/order.h"

enum {
    /* Points times weight, at which a stage takes one group about as long as a launch. */
    MOST_GPU_WORK = 3 << 16,
    MOST_CPU_WORK = 1 << 19,
    /* Groups that meet are too few to keep the memory busy, so larger stages are faster apart. */
    MOST_MEETING_BYTES = 32 << 20,
    MOST_MEETING_WORK = 1 << 26,
    TINY = 8, /* times less than small work; one member runs that sooner than all can meet */
    MOST_WEIGHT = 640,
    MOST_REFERENCES = 120, /* every driver takes that many pointers, and the counters */
    /* Apart, the stages of a shorter batch are more likely to have kernels already. */
    LEAST_STATEMENTS = 8,
    LEAST_STAGES = 3,
};

/* All stages of a sequence have groups of one size. */
static bool has_usual_groups(const clr_nest *nest)
{
    const clr_tuning *tuning = &nest->planner->tuning;
    return !nest->reduces ||
           (!clr_is_product_nest(nest) &&
            clr_reduce_order_of(&nest->stage->domain, tuning).group == tuning->reduce_group);
}

bool clr_nest_is_small(const clr_nest *nest)
{
    if (!has_usual_groups(nest)) return false;
    int64_t points = clr_nest_points(nest);
    double work = (double)points * nest->stage->weight;
    if (!nest->planner->tuning.gpu_shape) return work <= MOST_CPU_WORK;
    clr_nest divided = *nest;
    if (nest->reduces) clr_nest_divide(&divided, CLR_IN_SEQUENCE);
    return points <= nest->planner->tuning.sequence_elements && work <= MOST_GPU_WORK &&
           divided.groups <= 1;
}

bool clr_nest_suits_a_meeting(const clr_nest *nest)
{
    return nest->planner->groups_may_meet && has_usual_groups(nest) &&
           (double)clr_nest_points(nest) * nest->stage->weight <= MOST_MEETING_WORK &&
           clr_nest_bytes(nest) <= MOST_MEETING_BYTES && !clr_stage_needs_tiles(nest);
}

/* Such as a boundary row. */
static bool is_update(const clr_nest *nest)
{
    const clr_reference *last = &nest->stage->references[nest->stage->reference_count - 1];
    return clr_is_in_place(&nest->planner->versions[last->version]);
}

static bool suits_a_sequence(const clr_nest *nest)
{
    size_t statements = nest->planner->batch->count;
    bool is_worth_a_kernel =
        is_update(nest) || nest->planner->varies || statements >= LEAST_STATEMENTS ||
        (nest->planner->groups_may_meet && nest->planner->stage_count >= LEAST_STAGES);
    return is_worth_a_kernel && (clr_nest_is_small(nest) || clr_nest_suits_a_meeting(nest));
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

bool clr_sequence_is_small(const clr_nest *nests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!clr_nest_is_small(&nests[i])) return false;
    return true;
}

int64_t clr_divide_sequence(clr_nest *nests, size_t count)
{
    const clr_tuning *tuning = &nests->planner->tuning;
    bool is_small = clr_sequence_is_small(nests, count);
    int64_t groups = 1;
    for (clr_nest *nest = nests; nest < nests + count; nest++) {
        bool is_shared = !is_small && clr_nest_points(nest) > tuning->sequence_elements / TINY;
        clr_nest_divide(nest, is_shared ? CLR_AMONG_MEMBERS : CLR_IN_SEQUENCE);
        groups = CLR_MAX(groups, nest->groups);
    }
    return is_small ? groups : CLR_MIN(groups, tuning->meeting_groups);
}
