/* Drops the stores that nothing reads, and gives each remaining storage a block of memory. The
 * first blocks are the buffers' own, and the others are temporaries. */
#include "base/alloc.h"
#include "graph/plan/planner.h"

#include <limits.h>

static clr_storage *storage_of(clr_planner *p, const clr_reference *reference)
{
    return &p->versions[reference->head].storage;
}

static void mark_used(clr_planner *p, clr_stage *stage, bool *marks)
{
    for (size_t i = 0; i < stage->reference_count; i++) {
        clr_reference *reference = &stage->references[i];
        reference->is_used &= clr_is_store(reference) && storage_of(p, reference)->is_needed;
        if (reference->is_used) marks[reference->value] = true;
    }
    for (size_t i = stage->instruction_count; i-- > 0;) {
        const clr_instruction *instruction = &stage->instructions[i];
        if (!marks[i]) continue;
        for (int k = 0; k < instruction->arity; k++)
            marks[instruction->args[k]] = true;
        if (clr_reference_of(instruction) >= 0)
            stage->references[clr_reference_of(instruction)].is_used = true;
        if (instruction->kind != CLR_DO_TOTAL) continue;
        clr_total *total = &stage->totals[instruction->args[0]];
        total->is_used = marks[total->value] = true;
        if (total->position >= 0) marks[total->position] = true;
    }
}

/* Goes backwards, so that what only a dead store reads is dead too. */
static claret_status find_lifetimes(clr_planner *p)
{
    for (size_t buffer = 0; buffer < p->batch->buffer_count; buffer++) {
        int head = p->versions[p->results[buffer]].head;
        if (!p->traits[buffer].is_result || head < 0) continue;
        p->versions[head].storage.is_final = p->versions[head].storage.is_needed = true;
        p->versions[head].storage.last_stage = INT_MAX;
    }
    for (int index = (int)p->stage_count; index-- > 0;) {
        clr_stage *stage = &p->stages[index];
        bool *marks = clr_alloc_zeroed(stage->instruction_count, sizeof *marks);
        if (!marks) return CLARET_ERROR_MEMORY;
        mark_used(p, stage, marks);
        free(marks);
        for (size_t i = 0; i < stage->reference_count; i++) {
            const clr_reference *reference = &stage->references[i];
            if (!reference->is_used || reference->head < 0) continue;
            clr_storage *storage = storage_of(p, reference);
            storage->is_needed = true;
            storage->first_stage = index;
            storage->last_stage = CLR_MAX(storage->last_stage, index);
        }
    }
    return CLARET_OK;
}

/* Whether each point of the stage overwrites only the element of `old` that it has itself read. */
static bool replaces_pointwise(const clr_stage *stage, int old, int head)
{
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *store = &stage->references[i];
        for (size_t k = 0; store->is_used && store->head == head && k < stage->reference_count;
             k++) {
            const clr_reference *load = &stage->references[k];
            if (!load->is_used || load->head != old) continue;
            if (clr_is_store(load) || load->is_gathered || !clr_is_store(store) ||
                store->is_per_row || load->item != store->item ||
                !clr_same_address(&load->address, &store->address, stage->domain.ndim))
                return false;
        }
    }
    return true;
}

/* `occupant` is the head of the last storage that was in the block, or -1. */
static bool is_free(const clr_planner *p, int occupant, int head)
{
    if (occupant < 0) return true;
    int last = p->versions[occupant].storage.last_stage;
    int first = p->versions[head].storage.first_stage;
    return last < first || (last == first && replaces_pointwise(&p->stages[first], occupant, head));
}

/* A block that any value may have gives its bytes, and another gives 0. */
static int64_t shared_bytes(const clr_planner *p, size_t block)
{
    size_t own = p->batch->buffer_count;
    if (block >= own) return p->temporaries[block - own];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every buffer has traits. */
    return p->traits[block].is_spare ? p->traits[block].bytes : 0;
}

static int find_smallest_free(const clr_planner *p, const int *occupants, int head)
{
    const clr_version *version = &p->versions[head];
    /* A result's buffer takes the block over, so that has to be of its very size. */
    int64_t most =
        version->storage.is_final || p->keeps_places ? version->bytes : 2 * version->bytes;
    int found = -1;
    for (size_t block = 0; block < p->batch->buffer_count + p->temporary_count; block++) {
        int64_t bytes = shared_bytes(p, block);
        if (bytes < version->bytes || bytes > most || !is_free(p, occupants[block], head)) continue;
        found = (int)block;
        most = bytes - 1;
    }
    return found;
}

/* A buffer's own memory comes first, then any that is free, and only then new memory. */
static claret_status choose_block(clr_planner *p, const int *occupants, int head)
{
    const clr_version *version = &p->versions[head];
    clr_storage *storage = &p->versions[head].storage;
    const clr_buffer_traits *own = version->buffer < 0 ? NULL : &p->traits[version->buffer];
    bool may_use_own = own && own->has_memory && (storage->is_final || !own->is_fixed);
    storage->block = may_use_own && is_free(p, occupants[version->buffer], head)
                         ? version->buffer
                         : find_smallest_free(p, occupants, head);
    if (storage->block < 0 && own && !own->has_memory && storage->is_final)
        storage->block = version->buffer;
    if (storage->block >= 0) return CLARET_OK;
    CLR_TRY(clr_reserve(&p->temporaries, &p->temporary_room, p->temporary_count + 1,
                        sizeof *p->temporaries));
    storage->block = (int)(p->batch->buffer_count + p->temporary_count);
    p->temporaries[p->temporary_count++] = version->bytes;
    return CLARET_OK;
}

static claret_status assign_blocks(clr_planner *p, int *occupants)
{
    for (size_t block = 0; block < p->batch->buffer_count; block++)
        occupants[block] = -1;
    for (int head = 0; head < (int)p->version_count; head++) {
        clr_version *version = &p->versions[head];
        if (version->kind == CLR_INITIAL)
            occupants[version->storage.block = version->buffer] = head;
    }
    for (size_t index = 0; index < p->stage_count; index++) {
        const clr_stage *stage = &p->stages[index];
        for (size_t i = 0; i < stage->reference_count; i++) {
            const clr_reference *reference = &stage->references[i];
            if (!reference->is_used || reference->head < 0 || storage_of(p, reference)->block >= 0)
                continue;
            CLR_TRY(choose_block(p, occupants, reference->head));
            occupants[storage_of(p, reference)->block] = reference->head;
        }
    }
    return CLARET_OK;
}

claret_status clr_allocate_blocks(clr_planner *p)
{
    CLR_TRY(find_lifetimes(p));
    int *occupants = clr_alloc((p->batch->buffer_count + p->version_count) * sizeof *occupants);
    if (!occupants) return CLARET_ERROR_MEMORY;
    claret_status status = assign_blocks(p, occupants);
    free(occupants);
    return status;
}
