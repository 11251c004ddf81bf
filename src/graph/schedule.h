/* A schedule: the launches that a batch becomes. It depends on the batch's structure alone, so a
 * loop's later turns only bind blocks and numbers to it, and enqueue. */
#ifndef CLR_GRAPH_SCHEDULE_H
#define CLR_GRAPH_SCHEDULE_H

#include "base/lru.h"
#include "graph/kernels/product.h"
#include "graph/kernels/tiled.h"
#include "graph/loops/find.h"
#include "program/kernel.h"

typedef enum clr_launch_kind {
    CLR_FUSED_LAUNCH,
    CLR_TILED_LAUNCH,
    CLR_BLAS_CALL,
    CLR_DRIVER_COPY /* its blocks are the source and the target, and its words their offsets */
} clr_launch_kind;

typedef struct clr_scheduled_launch {
    clr_launch_kind kind;
    clr_kernel *kernel;
    clr_tiled_stage *tiled;
    clr_blas_product *blas;
    size_t groups, group;
    uint64_t bytes, bytes_per_turn;
    size_t first_word, word_count, first_block, block_count;
    bool has_words_in_memory;
    bool meets; /* its last argument is the queue's counters; see fused_meeting.cl */
} clr_scheduled_launch;

/* What becomes of one of the batch's buffers. */
typedef struct clr_buffer_fate {
    bool needs_memory; /* it has none, and its own block is used */
    int temporary;     /* the block that ends up with its value, if that is not its own; or -1 */
} clr_buffer_fate;

typedef struct clr_schedule {
    clr_cached cached;
    clr_scheduled_launch *launches;
    size_t launch_count;
    clr_parameter_lists lists;
    clr_buffer_fate *fates;
    int64_t *temporaries; /* the bytes of the blocks that follow the buffers' own */
    size_t temporary_count;
    clr_loop_plan loop;
    bool meets; /* in any launch */
} clr_schedule;

/* A kernel that a draft launches. */
typedef struct clr_kernel_text {
    clr_hash key;
    clr_text text, name;
    size_t stage; /* the first that it runs */
} clr_kernel_text;

/* A schedule whose kernels have been written, and not yet found or built. */
typedef struct clr_draft {
    clr_planner planner;
    clr_schedule *schedule;
    clr_kernel_text *kernels; /* one for each launch */
    clr_support support;
    clr_mesh_plan on_mesh;
} clr_draft;

/* The caller frees the traits. */
CLARET_MUST_USE claret_status clr_read_traits(clr_buffer_traits **out, const claret_queue *queue,
                                              const clr_tape *batch);
/* `varies` is as in a planner. The draft is to be freed, after a failure too. */
CLARET_MUST_USE claret_status clr_draft_create(clr_draft *draft, const claret_queue *queue,
                                               const clr_tape *batch,
                                               const clr_buffer_traits *traits, const bool *varies);
void clr_draft_free(clr_draft *draft);

/* compile.c: finds the batch's schedule, or makes it and builds its new kernels as one program. It
 * gives NULL for work that is not worth new kernels, and is to run a statement at a time. */
CLARET_MUST_USE claret_status clr_schedule_get(clr_schedule **out, const claret_queue *queue,
                                               const clr_tape *batch,
                                               const clr_buffer_traits *traits, const bool *varies);
/* Counts a launch towards a kernel's being worth its build. */
void clr_note_kernel_used(clr_kernel *kernel);

/* replay.c: submits the launches. After a failure, `*has_begun` says whether any memory may have
 * been written. */
CLARET_MUST_USE claret_status clr_schedule_replay(bool *has_begun, const clr_schedule *schedule,
                                                  claret_queue *queue, const clr_tape *batch);

/* One of a schedule's launches, with the whole schedule's words and blocks. */
typedef struct clr_bound_launch {
    const clr_schedule *schedule;
    size_t index;
    const int64_t *words;
    claret_buffer *const *blocks;
    claret_buffer *words_in_memory; /* if it needs that and this is NULL, one is made */
    int64_t turns;
} clr_bound_launch;

void clr_bind_words(int64_t *words, const clr_parameter_lists *lists, const uint64_t *numbers);
CLARET_MUST_USE claret_status clr_words_to_buffer(claret_buffer **out, claret_queue *queue,
                                                  const void *words, size_t count);
/* Makes the queue's counters, if the schedule needs them. */
CLARET_MUST_USE claret_status clr_prepare_counters(const clr_schedule *schedule,
                                                   claret_queue *queue);
/* These two are called while clr_is_replaying. */
CLARET_MUST_USE claret_status clr_submit_launch(const clr_bound_launch *launch,
                                                claret_queue *queue);
CLARET_MUST_USE claret_status clr_copy_back(claret_queue *queue, claret_buffer *own,
                                            claret_buffer *value);

/* loops/replay.c: the same for a tape that is all one loop. `*has_begun` stays false for one that
 * has to be run unrolled. */
CLARET_MUST_USE claret_status clr_loop_run(bool *has_begun, claret_queue *queue,
                                           const clr_tape *tape, clr_loop loop);

#endif
