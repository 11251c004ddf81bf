/* Binds a batch's memory and numbers to its schedule, and submits the launches. All memory is found
 * before the first launch, so a shortage leaves every array as it was. */
#include "base/alloc.h"
#include "graph/pending.h"
#include "graph/schedule.h"
#include "memory/deferred.h"
#include "memory/pool.h"
#include "memory/transfer/commands.h"
#include "runtime/deferral.h"

typedef struct replay {
    const clr_schedule *schedule;
    claret_queue *queue;
    const clr_tape *batch;
    int64_t *words;
    claret_buffer **blocks;
    /* These are owned: one for each block, and then one for the words of each launch. */
    claret_buffer **fresh;
    size_t block_count;
} replay;

void clr_bind_words(int64_t *words, const clr_parameter_lists *lists, const uint64_t *numbers)
{
    if (lists->word_count) memcpy(words, lists->words, lists->word_count * sizeof *words);
    for (size_t i = 0; i < lists->number_count; i++)
        words[lists->numbers[i].word] = (int64_t)numbers[lists->numbers[i].number];
}

/* Unlike an upload, a buffer that is made with its contents waits for nothing. */
claret_status clr_words_to_buffer(claret_buffer **out, claret_queue *queue, const void *words,
                                  size_t count)
{
    return clr_buffer_allocate(out, queue,
                               &(clr_request){.bytes = count * sizeof(int64_t), .data = words});
}

claret_status clr_prepare_counters(const clr_schedule *schedule, claret_queue *queue)
{
    static const uint32_t zeros[4];
    if (!schedule->meets || queue->graph->counters) return CLARET_OK;
    return claret_buffer_create(&queue->graph->counters, queue, sizeof zeros,
                                CLARET_OPTIONS(claret_buffer_options, .data = zeros));
}

static claret_status allocate(const replay *r)
{
    const clr_schedule *schedule = r->schedule;
    CLR_TRY(clr_prepare_counters(schedule, r->queue));
    size_t own = r->batch->buffer_count;
    for (size_t i = 0; i < own; i++) {
        r->blocks[i] = r->batch->buffers[i].buffer;
        if (schedule->fates[i].needs_memory)
            CLR_TRY(clr_allocate_swappable(&r->fresh[i], r->queue, r->batch->buffers[i].bytes));
    }
    for (size_t i = own; i < r->block_count; i++) {
        CLR_TRY(clr_queue_allocate(&r->fresh[i], r->queue, (size_t)schedule->temporaries[i - own]));
        r->blocks[i] = r->fresh[i];
    }
    for (size_t i = 0; i < schedule->launch_count; i++) {
        const clr_scheduled_launch *launch = &schedule->launches[i];
        if (launch->has_words_in_memory)
            CLR_TRY(clr_words_to_buffer(&r->fresh[r->block_count + i], r->queue,
                                        r->words + launch->first_word, launch->word_count));
    }
    return CLARET_OK;
}

static claret_status launch_fused(const clr_bound_launch *bound, claret_queue *queue,
                                  claret_buffer *words)
{
    const clr_scheduled_launch *scheduled = &bound->schedule->launches[bound->index];
    const clr_block_use *uses = bound->schedule->lists.blocks + scheduled->first_block;
    clr_argument arguments[CLR_MOST_ARGUMENTS];
    arguments[0] = words ? (clr_argument){.buffer = words}
                         : (clr_argument){.value = bound->words + scheduled->first_word,
                                          .size = scheduled->word_count * sizeof(int64_t)};
    for (size_t i = 0; i < scheduled->block_count; i++)
        arguments[1 + i] =
            (clr_argument){.buffer = bound->blocks[uses[i].block], .write = uses[i].write};
    /* A launch leaves them as it found them, so they count as read, and carry no failure on. */
    arguments[1 + scheduled->block_count] = (clr_argument){.buffer = queue->graph->counters};
    clr_launch launch = {.grid = {.dims = 1,
                                  .global = {scheduled->groups * scheduled->group},
                                  .local = {scheduled->group}},
                         .arguments = arguments,
                         .argument_count = 1 + scheduled->block_count + scheduled->meets,
                         .bytes =
                             scheduled->bytes + scheduled->bytes_per_turn * (uint64_t)bound->turns};
    clr_note_kernel_used(scheduled->kernel);
    return clr_kernel_launch(scheduled->kernel, queue, &launch);
}

static claret_status submit(const clr_bound_launch *bound, claret_queue *queue)
{
    const clr_scheduled_launch *launch = &bound->schedule->launches[bound->index];
    const clr_block_use *uses = bound->schedule->lists.blocks + launch->first_block;
    const int64_t *words = bound->words + launch->first_word;
    if (launch->kind == CLR_TILED_LAUNCH)
        return clr_tiled_stage_launch(launch->tiled, queue, words, bound->blocks, uses);
    if (launch->kind == CLR_BLAS_CALL)
        return clr_blas_multiply(queue, launch->blas,
                                 (claret_buffer *[]){bound->blocks[uses[CLR_LEFT].block],
                                                     bound->blocks[uses[CLR_RIGHT].block],
                                                     bound->blocks[uses[CLR_PRODUCT].block]},
                                 words, launch->bytes);
    if (launch->kind == CLR_DRIVER_COPY)
        return clr_buffer_copy(bound->blocks[uses[1].block], queue, (size_t)words[1],
                               bound->blocks[uses[0].block], (size_t)words[0], launch->bytes / 2);
    if (bound->words_in_memory || !launch->has_words_in_memory)
        return launch_fused(bound, queue, bound->words_in_memory);
    claret_buffer *buffer;
    clr_is_replaying = false; /* A shortage may call the caller's handler. */
    claret_status status = clr_words_to_buffer(&buffer, queue, words, launch->word_count);
    clr_is_replaying = true;
    CLR_TRY(status);
    status = launch_fused(bound, queue, buffer);
    claret_buffer_release(buffer);
    return status;
}

claret_status clr_submit_launch(const clr_bound_launch *launch, claret_queue *queue)
{
    /* A launch that was refused has done nothing, and may have met only a passing shortage. */
    claret_status status = submit(launch, queue);
    if (status != CLARET_ERROR_MEMORY) return status;
    clr_pools_free_held();
    return submit(launch, queue);
}

claret_status clr_copy_back(claret_queue *queue, claret_buffer *own, claret_buffer *value)
{
    if (own->resource.lacks_memory) {
        claret_buffer *memory;
        clr_is_replaying = false; /* A shortage may call the caller's handler. */
        CLR_TRY(clr_allocate_swappable(&memory, queue, own->bytes));
        clr_is_replaying = true;
        clr_buffer_adopt(own, memory);
        claret_buffer_release(memory);
    }
    return clr_buffer_copy(own, queue, 0, value, 0, own->bytes);
}

static claret_status submit_all(const replay *r)
{
    const clr_schedule *schedule = r->schedule;
    for (size_t i = 0; i < r->batch->buffer_count; i++)
        if (r->fresh[i]) clr_buffer_adopt(r->blocks[i], r->fresh[i]);
    for (size_t i = 0; i < schedule->launch_count; i++)
        CLR_TRY(clr_submit_launch(
            &(clr_bound_launch){schedule, i, r->words, r->blocks, r->fresh[r->block_count + i], 1},
            r->queue));
    for (size_t i = 0; i < r->batch->buffer_count; i++) {
        if (schedule->fates[i].temporary < 0) continue;
        claret_buffer *own = r->blocks[i], *value = r->blocks[schedule->fates[i].temporary];
        if (!clr_buffer_swap(own, value)) CLR_TRY(clr_copy_back(r->queue, own, value));
    }
    return CLARET_OK;
}

claret_status clr_schedule_replay(bool *has_begun, const clr_schedule *schedule,
                                  claret_queue *queue, const clr_tape *batch)
{
    *has_begun = false;
    if (!schedule->launch_count) return CLARET_OK;
    const clr_parameter_lists *lists = &schedule->lists;
    size_t blocks = batch->buffer_count + schedule->temporary_count;
    size_t owned = blocks + schedule->launch_count;
    claret_buffer **pointers = clr_alloc_zeroed(1, (owned + blocks) * sizeof(claret_buffer *) +
                                                       lists->word_count * sizeof(int64_t));
    if (!pointers) return CLARET_ERROR_MEMORY;
    replay r = {schedule,         queue,    batch, (int64_t *)(pointers + owned + blocks),
                pointers + owned, pointers, blocks};
    clr_bind_words(r.words, lists, batch->numbers);

    claret_status status = allocate(&r);
    if (!status) {
        *has_begun = clr_is_replaying = true;
        status = submit_all(&r);
        clr_is_replaying = false;
    }
    for (size_t i = 0; i < owned; i++) {
        /* A new result must not be left with memory that holds no value. */
        if (status && *has_begun && i < batch->buffer_count && r.fresh[i])
            clr_buffer_drop_memory(r.blocks[i]);
        if (r.fresh[i]) claret_buffer_release(r.fresh[i]);
    }
    free(pointers);
    return status;
}
