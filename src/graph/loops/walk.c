/* Finds whether a loop can be walked, as a recurrence along slices can. */
#include "base/alloc.h"
#include "graph/loops/forms.h"

enum { MOST_TURNS = 1 << 13 };

/* A reference's elements in several turns, with the turns as one more axis. */
typedef struct swept {
    clr_domain domain;
    clr_address address;
} swept;

static clr_region sweep(swept *out, const clr_stage *stage, const clr_reference *reference,
                        int64_t step, int64_t turns)
{
    *out = (swept){stage->domain, reference->address};
    out->domain.extents[out->domain.ndim] = turns;
    out->address.strides[out->domain.ndim++] = step;
    return (clr_region){&out->domain, &out->address, NULL, reference->item};
}

bool clr_reference_follows(const clr_stage *stage, const clr_reference *a, const clr_reference *b,
                           int64_t apart)
{
    return a->dtype == b->dtype && a->address.offset + apart == b->address.offset &&
           !memcmp(a->address.strides, b->address.strides, stage->domain.ndim * sizeof(int64_t));
}

static bool meet_only_pointwise(const clr_stage *stage, const clr_reference *store,
                                const clr_reference *other, int64_t step, int64_t turns)
{
    swept x, y;
    int64_t apart = other->address.offset - store->address.offset;
    if (other->is_gathered) return false;
    if (clr_reference_follows(stage, store, other, apart) && (step ? apart % step == 0 : !apart))
        return !step || !clr_region_overlaps_itself(
                            sweep(&x, stage, store, step, turns + llabs(apart / step)));
    return !clr_regions_overlap(sweep(&x, stage, store, step, turns),
                                sweep(&y, stage, other, step, turns));
}

static bool is_in_memory(const clr_reference *reference)
{
    return reference->is_used && reference->head >= 0;
}

static bool can_walk(const clr_stage *stage, const clr_planner *p, const int *next_blocks,
                     int64_t turns)
{
    const clr_reference *end = stage->references + stage->reference_count;
    for (const clr_reference *store = stage->references; store < end; store++) {
        if (!is_in_memory(store) || !clr_is_store(store)) continue;
        int block = clr_block_of(p, store);
        for (const clr_reference *other = stage->references; other < end; other++)
            if (is_in_memory(other) &&
                clr_blocks_take_turns(next_blocks, block, clr_block_of(p, other)) &&
                !meet_only_pointwise(stage, store, other, clr_block_step(p, block), turns))
                return false;
    }
    return true;
}

static void carry_in_registers(clr_stage *stage, clr_reference *store, const clr_planner *p,
                               const int *next_blocks)
{
    int block = clr_block_of(p, store);
    int64_t step = clr_block_step(p, block);
    store->is_stored_last = !step && next_blocks[block] == block;
    for (clr_reference *load = stage->references; load < stage->references + stage->reference_count;
         load++) {
        if (!is_in_memory(load) || load == store || next_blocks[clr_block_of(p, load)] != block ||
            !clr_reference_follows(stage, load, store, step))
            continue;
        if (clr_is_store(load) || load->bounds >= 0)
            store->is_stored_last = false;
        else
            load->carrier = store;
    }
}

static size_t count_stores_at(const clr_stage *stage, const clr_planner *p,
                              const clr_reference *store)
{
    size_t count = 0;
    for (const clr_reference *other = stage->references;
         other < stage->references + stage->reference_count; other++)
        count += is_in_memory(other) && clr_is_store(other) &&
                 clr_block_of(p, other) == clr_block_of(p, store) &&
                 clr_reference_follows(stage, other, store, 0);
    return count;
}

int64_t clr_find_walk(clr_stage *stage, const clr_planner *p, const int *next_blocks)
{
    enum { FEWEST_TURNS = 3 };
    if (stage->domain.ndim >= CLARET_MAX_DIMS || !can_walk(stage, p, next_blocks, FEWEST_TURNS))
        return 0;
    int64_t turns = FEWEST_TURNS;
    for (int64_t more = MOST_TURNS / 2; more; more /= 2)
        if (can_walk(stage, p, next_blocks, turns + more)) turns += more;
    /* A CPU's lanes are too many for its registers, and its cache serves as well. */
    for (size_t i = 0; p->tuning.gpu_shape && i < stage->reference_count; i++) {
        clr_reference *store = &stage->references[i];
        if (is_in_memory(store) && clr_is_store(store) && count_stores_at(stage, p, store) == 1)
            carry_in_registers(stage, store, p, next_blocks);
    }
    return turns;
}
