/* A turn may leave a value in another block than the one where the next turn looks for it. Nothing
 * is copied back: the blocks trade places between turns. */
#include "graph/loops/forms.h"

int64_t clr_block_bytes(const clr_planner *planner, int block)
{
    int own = (int)planner->batch->buffer_count;
    return block < own ? planner->traits[block].bytes : planner->temporaries[block - own];
}

int64_t clr_block_step(const clr_planner *planner, int block)
{
    return block < (int)planner->batch->buffer_count ? planner->traits[block].step : 0;
}

static int final_block(const clr_planner *p, int buffer)
{
    if (!p->traits[buffer].is_result) return buffer;
    return p->versions[p->versions[p->results[buffer]].head].storage.block;
}

static bool has_state(const clr_planner *p, int block)
{
    return block < (int)p->batch->buffer_count && p->traits[block].has_memory;
}

static bool is_needed(const clr_planner *p, int block)
{
    return block >= (int)p->batch->buffer_count || has_state(p, block) ||
           (p->traits[block].is_result && final_block(p, block) == block);
}

static bool is_taken(const int *next_blocks, int count, int block)
{
    for (int other = 0; other < count; other++)
        if (next_blocks[other] == block) return true;
    return false;
}

bool clr_rotate_blocks(int *next_blocks, const clr_planner *p)
{
    int count = (int)(p->batch->buffer_count + p->temporary_count);
    for (int block = 0; block < count; block++) {
        next_blocks[block] = -1;
        if (!has_state(p, block)) continue;
        int source = p->traits[block].carried_from;
        next_blocks[block] = final_block(p, source < 0 ? block : source);
        if (p->traits[block].is_fixed && next_blocks[block] != block) return false;
    }
    /* What the others hold does not matter, so they keep their memory, or take what is left. */
    for (int block = 0; block < count; block++)
        if (next_blocks[block] < 0 && is_needed(p, block) && !is_taken(next_blocks, count, block))
            next_blocks[block] = block;
    for (int block = 0; block < count; block++)
        for (int left = 0; next_blocks[block] < 0 && is_needed(p, block) && left < count; left++)
            if (is_needed(p, left) && clr_block_bytes(p, left) == clr_block_bytes(p, block) &&
                !is_taken(next_blocks, count, left))
                next_blocks[block] = left;
    return true;
}

bool clr_blocks_take_turns(const int *next_blocks, int a, int b)
{
    int block = a;
    while (block != b && next_blocks[block] != a)
        block = next_blocks[block];
    return block == b;
}
