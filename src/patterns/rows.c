/* Chooses the axis and the width of packs for the patterns that work along rows. */
#include "patterns/rows.h"

#include "base/alloc.h"

bool clr_rows_lie_in_columns(const clr_skeleton *skeleton, int kept)
{
    const clr_iteration *loops = &skeleton->loops;
    int64_t votes = 0;
    for (size_t i = 0; i < skeleton->input_count; i++) {
        int fastest = skeleton->operands[i].buffer ? clr_iteration_fastest(loops, i) : -1;
        clr_span span = clr_layout_span(skeleton->operands[i].layout);
        if (fastest >= 0) votes += (span.high - span.low) * (fastest < kept ? 1 : -1);
    }
    int64_t across = loops->extents[kept - 1], along = loops->extents[loops->ndim - 1];
    /* A CPU does better to gather lanes from the longer loop than to leave them empty. */
    if (!skeleton->tuning.gpu_shape && (votes > 0 ? across : along) < CLR_SHORT_LOOP)
        return across > along && across >= CLR_SHORT_LOOP;
    return votes > 0;
}

bool clr_has_ragged_pack(const clr_skeleton *skeleton)
{
    return skeleton->loops.extents[skeleton->lane_axis] % skeleton->lanes != 0;
}

void clr_rows_choose_lanes(clr_skeleton *skeleton, int kept, int most, size_t count)
{
    clr_skeleton_choose_lanes(skeleton, most, count);
    if (skeleton->tuning.gpu_shape && clr_has_ragged_pack(skeleton) && skeleton->lane_axis != kept)
        clr_skeleton_choose_lanes(skeleton, 1, count);
}

int64_t clr_count_packs(const clr_skeleton *skeleton, int first, int end)
{
    int64_t packs = 1;
    for (int loop = first; loop < end; loop++)
        packs *= clr_divide_up(skeleton->loops.extents[loop],
                               loop == skeleton->lane_axis ? skeleton->lanes : 1);
    return packs;
}

int64_t clr_rows_least_span(const clr_skeleton *skeleton, int kept, int64_t total_bytes)
{
    int64_t item = 1;
    for (size_t i = 0; i < skeleton->input_count; i++)
        if (skeleton->access[i] != CLR_POSITION && skeleton->access[i] != CLR_REPEATED)
            item = CLR_MAX(item, skeleton->operands[i].layout->item);
    int64_t extent = CLR_MAX(skeleton->loops.extents[skeleton->lane_axis], 1);
    int64_t step_bytes =
        skeleton->lane_axis < kept ? item : item * CLR_MIN(skeleton->lanes, extent);
    return clr_divide_up(CLR_INPUT_PER_SCRATCH * total_bytes, step_bytes);
}
