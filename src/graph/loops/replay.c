/* Runs a loop: binds its memory to the schedule of one turn, and submits that for all the turns. */
#include "base/alloc.h"
#include "graph/loops/turn.h"
#include "graph/schedule.h"
#include "memory/deferred.h"
#include "memory/transfer/commands.h"
#include "runtime/deferral.h"

typedef struct looper {
    const clr_schedule *schedule;
    const clr_turn *turn;
    const clr_tape *tape;
    claret_queue *queue;
    int64_t turns;
    size_t block_count;
    /* Each has a place for every block, and then one for the numbers. The fresh ones are owned. */
    claret_buffer **blocks, **traded, **fresh;
    int64_t *words;
} looper;

static claret_status allocate(const looper *l)
{
    size_t own = l->turn->tape.buffer_count;
    CLR_TRY(clr_prepare_counters(l->schedule, l->queue));
    for (size_t i = 0; i < l->block_count; i++) {
        if (l->schedule->loop.next_blocks[i] < 0) continue;
        int32_t origin = i < own ? l->turn->origins[i].first : -1;
        if (origin >= 0) {
            l->blocks[i] = l->tape->buffers[origin].buffer;
            if (l->blocks[i]->resource.lacks_memory)
                CLR_TRY(clr_give_memory(&l->blocks[i]->resource, l->queue));
            continue;
        }
        int64_t bytes = i < own ? l->turn->traits[i].bytes : l->schedule->temporaries[i - own];
        CLR_TRY(clr_queue_allocate(&l->fresh[i], l->queue, (size_t)bytes));
        l->blocks[i] = l->fresh[i];
    }
    if (!l->schedule->loop.reads_numbers) return CLARET_OK;
    CLR_TRY(clr_words_to_buffer(&l->fresh[l->block_count], l->queue, l->tape->numbers,
                                l->tape->number_count));
    l->blocks[l->block_count] = l->fresh[l->block_count];
    return CLARET_OK;
}

static void bind_words(const looper *l, int64_t first, int64_t turns)
{
    const clr_parameter_lists *lists = &l->schedule->lists;
    clr_bind_words(l->words, lists, l->tape->numbers + (size_t)first * l->turn->tape.number_count);
    for (size_t i = 0; i < lists->offset_count; i++) {
        clr_offset_use use = lists->offsets[i];
        l->words[use.word] +=
            l->turn->origins[use.block].shift + first * l->turn->traits[use.block].step;
    }
    if (l->schedule->loop.form == CLR_TURN_BY_TURN) return;
    l->words[l->schedule->loop.turns_word] = turns;
    l->words[l->schedule->loop.turns_word + 1] = first;
}

static void trade_blocks(const looper *l, int64_t times)
{
    const int *next = l->schedule->loop.next_blocks;
    memcpy((void *)l->traded, (void *)l->blocks, l->block_count * sizeof *l->blocks);
    for (int block = 0; block < (int)l->block_count; block++) {
        if (next[block] < 0 || next[block] == block) continue;
        int64_t cycle = 1;
        for (int other = next[block]; other != block; other = next[other])
            cycle++;
        int source = block;
        for (int64_t left = times % cycle; left; left--)
            source = next[source];
        l->blocks[block] = l->traded[source];
    }
}

/* Where a driver caps a work-item's loops, a launch leaves room for those within each turn. */
static int64_t most_turns(const looper *l)
{
    enum { LOOPS_IN_A_WALK = 128, LOOPS_IN_A_GROUP = 8192 };
    const clr_loop_plan *loop = &l->schedule->loop;
    if (!l->queue->device->capabilities.caps_loops) return loop->most_turns;
    int each = loop->form == CLR_IN_ONE_GROUP ? LOOPS_IN_A_GROUP : LOOPS_IN_A_WALK;
    return CLR_MIN(loop->most_turns, CLR_CAPPED_TURNS / each);
}

static claret_status submit_turns(const looper *l)
{
    const clr_schedule *schedule = l->schedule;
    for (int64_t first = 0, turns; first < l->turns; first += turns) {
        turns = CLR_MIN(l->turns - first, most_turns(l));
        bind_words(l, first, turns);
        for (size_t i = 0; i < schedule->launch_count; i++)
            CLR_TRY(clr_submit_launch(
                &(clr_bound_launch){schedule, i, l->words, l->blocks, NULL, turns}, l->queue));
        trade_blocks(l, schedule->loop.form == CLR_IN_HALO_TILES ? 1 : turns);
    }
    return CLARET_OK;
}

/* A buffer that cannot trade its memory is copied to, once any value that it holds is elsewhere. */
static claret_status deliver(const looper *l, size_t own, claret_buffer *target)
{
    claret_buffer *holder = l->blocks[own];
    if (holder == target) return CLARET_OK;
    bool has_traded = clr_buffer_swap(target, holder);
    for (size_t i = own + 1; i < l->turn->tape.buffer_count; i++) {
        if (l->blocks[i] != target || l->turn->origins[i].last < 0) continue;
        l->blocks[i] = holder;
        if (has_traded) continue;
        clr_is_replaying = false; /* A shortage may call the caller's handler. */
        claret_status status = clr_queue_allocate(&l->traded[own], l->queue, target->bytes);
        clr_is_replaying = true;
        CLR_TRY(status);
        l->blocks[i] = l->traded[own];
        CLR_TRY(clr_buffer_copy(l->blocks[i], l->queue, 0, target, 0, target->bytes));
    }
    return has_traded ? CLARET_OK : clr_copy_back(l->queue, target, holder);
}

static claret_status submit_all(const looper *l)
{
    claret_status status = submit_turns(l);
    memset((void *)l->traded, 0, l->block_count * sizeof *l->traded);
    for (size_t i = 0; i < l->turn->tape.buffer_count && !status; i++) {
        int32_t last = l->turn->origins[i].last;
        if (last >= 0 && l->tape->buffers[last].buffer)
            status = deliver(l, i, l->tape->buffers[last].buffer);
    }
    for (size_t i = 0; i < l->block_count; i++)
        claret_buffer_release(l->traded[i]);
    return status;
}

static claret_status replay(bool *has_begun, looper l)
{
    l.block_count = l.turn->tape.buffer_count + l.schedule->temporary_count;
    size_t places = l.block_count + 1;
    l.blocks = clr_alloc_zeroed(3 * places + l.schedule->lists.word_count, sizeof(int64_t));
    if (!l.blocks) return CLARET_ERROR_MEMORY;
    l.traded = l.blocks + places;
    l.fresh = l.traded + places;
    l.words = (int64_t *)l.blocks + 3 * places;
    claret_status status = allocate(&l);
    if (!status) {
        *has_begun = clr_is_replaying = true;
        status = submit_all(&l);
        clr_is_replaying = false;
    }
    for (size_t i = 0; i < places; i++)
        if (l.fresh[i]) claret_buffer_release(l.fresh[i]);
    free((void *)l.blocks);
    return status;
}

/* Other memory must keep its place, and a buffer that is never named has none to give. */
static bool has_plain_buffers(const clr_turn *turn, const clr_tape *tape)
{
    for (size_t i = 0; i < turn->tape.buffer_count; i++) {
        if (turn->origins[i].first < 0) continue;
        const claret_buffer *root = tape->buffers[turn->origins[i].first].buffer;
        if (!root || (turn->traits[i].is_spare && clr_buffer_is_exposed(root))) return false;
    }
    return true;
}

claret_status clr_loop_run(bool *has_begun, claret_queue *queue, const clr_tape *tape,
                           clr_loop loop)
{
    *has_begun = false;
    clr_buffer_traits *traits;
    CLR_TRY(clr_read_traits(&traits, queue, tape));
    clr_turn turn;
    clr_schedule *schedule = NULL;
    claret_status status = clr_turn_create(&turn, tape, traits, loop);
    free(traits);
    if (!status && turn.is_sound && has_plain_buffers(&turn, tape))
        status = clr_schedule_get(&schedule, queue, &turn.tape, turn.traits, turn.varies);
    if (schedule && schedule->loop.form)
        status =
            replay(has_begun, (looper){schedule, &turn, tape, queue, .turns = (int64_t)loop.turns});
    clr_cached_release((clr_cached *)schedule);
    clr_turn_free(&turn);
    return status;
}
