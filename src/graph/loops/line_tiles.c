/* Chooses what a GPU's walk moves through tiles. Where each work-item's line is contiguous, its
 * neighbours' elements are far away, so the group fetches several turns of all its lines together.
 */
#include "base/alloc.h"
#include "graph/loops/forms.h"

enum {
    SEGMENT_BYTES = 64, /* of a line, in one tile */
    MOST_TILE_TURNS = 16,
    FEWEST_TILE_TURNS = 4,
    FEWEST_LINES = 32,
};

/* A tile's loads come before their turn and its stores after it. So no other store may share the
 * window, and no load may need what this one has left in an earlier turn. */
static bool can_be_delayed(const clr_stage *stage, const clr_planner *p, const clr_reference *store)
{
    int block = clr_block_of(p, store);
    for (const clr_reference *other = stage->references;
         other < stage->references + stage->reference_count; other++) {
        if (other == store || other->carrier || !clr_is_in_a_window(p, other) ||
            clr_block_of(p, other) != block)
            continue;
        int64_t apart = other->address.offset - store->address.offset;
        if (clr_is_store(other) || !clr_reference_follows(stage, store, other, apart) ||
            apart / clr_block_step(p, block) < 0)
            return false;
    }
    return true;
}

static bool suits_a_tile(const clr_nest *nest, const clr_reference *own, const int *next_blocks)
{
    const clr_stage *stage = nest->stage;
    const clr_planner *p = nest->planner;
    if (!clr_is_in_a_window(p, own) || own->carrier || own->is_gathered || own->bounds >= 0)
        return false;
    int block = clr_block_of(p, own);
    if (llabs(clr_block_step(p, block)) != own->item || next_blocks[block] != block ||
        llabs(clr_nest_stride(nest, own, nest->ndim - 1)) < SEGMENT_BYTES)
        return false;
    for (const clr_reference *store = stage->references;
         store < stage->references + stage->reference_count; store++)
        if (clr_is_store(store) && clr_is_in_a_window(p, store) &&
            clr_block_of(p, store) == block && !can_be_delayed(stage, p, store))
            return false;
    return true;
}

void clr_choose_line_tiles(clr_stage *stage, const clr_nest *nest, const int *next_blocks)
{
    const clr_tuning *tuning = &nest->planner->tuning;
    if (!tuning->gpu_shape || clr_nest_points(nest) < FEWEST_LINES) return;
    int64_t bytes = 0;
    int turns = MOST_TILE_TURNS;
    for (size_t i = 0; i < stage->reference_count; i++) {
        if (!suits_a_tile(nest, &stage->references[i], next_blocks)) continue;
        bytes += stage->references[i].item * CLR_GPU_WALK_GROUP;
        turns = clr_halve_to_fit(turns, stage->references[i].item, SEGMENT_BYTES);
    }
    /* Each row of a tile has one spare element. */
    turns = clr_halve_to_fit(turns, bytes, tuning->local_bytes - bytes);
    if (!bytes || turns < FEWEST_TILE_TURNS) return;
    stage->tile_turns = turns;
    for (size_t i = 0; i < stage->reference_count; i++)
        stage->references[i].is_in_a_tile = suits_a_tile(nest, &stage->references[i], next_blocks);
}
