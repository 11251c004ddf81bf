/* Finds the blocks that a hyperslab touches, shares them among threads, and puts each in place. */
#include "io/frames/blocks.h"

#include "base/alloc.h"
#include "io/frames/background.h"
#include "memory/pressure.h"
#include "memory/transfer/settings.h"

#include <string.h>

/* Neighbouring blocks go to one thread, which then has their page's tags at hand. */
enum { TURNS_PER_THREAD = 4, MOST_BYTES_PER_TURN = 4 << 20 };

typedef struct block_job {
    const clr_block_grid *grid;
    const clr_hyperslab *slab;
    char *out;
    int64_t touched[CLARET_MAX_DIMS]; /* the number of blocks, along each axis */
    int64_t block_strides[CLARET_MAX_DIMS], out_strides[CLARET_MAX_DIMS];
    size_t slowest; /* the first axis on which a block has more than one position */
    size_t block_bytes;
    int64_t total, per_turn;
    _Atomic int64_t next;
} block_job;

/* What a block and the hyperslab share. */
typedef struct block_share {
    int64_t corner[CLARET_MAX_DIMS], count[CLARET_MAX_DIMS];
    int64_t in_block, in_out; /* the offsets of its first element */
    size_t bytes;             /* of the block, as far as the array goes on its slowest axis */
    bool is_in_place;         /* those bytes are just what the output needs there */
} block_share;

static int64_t block_start(const block_job *job, size_t axis, int64_t position)
{
    return position - (position - job->grid->origin[axis]) % job->grid->extent[axis];
}

static void locate_block(block_share *share, const block_job *job, int64_t number)
{
    const clr_hyperslab *slab = job->slab;
    share->in_block = share->in_out = 0;
    share->bytes = job->grid->item;
    share->is_in_place = true;
    for (size_t axis = slab->ndim; axis--; number /= job->touched[axis]) {
        int64_t start = slab->start[axis], step = slab->step[axis];
        int64_t extent = job->grid->extent[axis], place = number % job->touched[axis];
        int64_t corner = step > extent ? block_start(job, axis, start + place * step)
                                       : block_start(job, axis, start) + place * extent;
        int64_t first = corner > start ? (corner - start - 1) / step + 1 : 0;
        int64_t after = CLR_MIN((corner + extent - 1 - start) / step + 1, slab->count[axis]);
        share->corner[axis] = corner;
        share->count[axis] = after - first;
        share->in_block += (start + first * step - corner) * job->block_strides[axis];
        share->in_out += first * job->out_strides[axis];
        if (axis == job->slowest) extent = CLR_MIN(extent, job->grid->end[axis] - corner);
        share->bytes *= (size_t)extent;
        share->is_in_place &=
            after - first == extent && (axis <= job->slowest || extent == slab->count[axis]);
    }
}

static void copy_share(const block_job *job, const block_share *share, size_t axis, char *to,
                       const char *from)
{
    size_t item = job->grid->item, ndim = job->slab->ndim;
    if (axis == ndim) {
        memcpy(to, from, item);
        return;
    }
    /* The axes that follow may all have one position, as a TIFF's samples do. */
    bool is_line = job->block_strides[axis] == (int64_t)item && job->slab->step[axis] == 1;
    if (is_line && job->out_strides[axis] == (int64_t)item) {
        memcpy(to, from, (size_t)share->count[axis] * item);
        return;
    }
    for (int64_t i = 0; i < share->count[axis]; i++)
        copy_share(job, share, axis + 1, to + i * job->out_strides[axis],
                   from + i * job->slab->step[axis] * job->block_strides[axis]);
}

static claret_status read_block(const block_job *job, int64_t number, void **state, char **scratch)
{
    block_share share;
    locate_block(&share, job, number);
    char *out = job->out + share.in_out;
    const clr_block_grid *grid = job->grid;
    if (share.is_in_place) return grid->fetch(grid->source, state, share.corner, out, share.bytes);
    char *block =
        *scratch ? *scratch : clr_alloc_with_room(job->block_bytes, 1, "a block of a file");
    if (!(*scratch = block)) return CLARET_ERROR_MEMORY;
    CLR_TRY(grid->fetch(grid->source, state, share.corner, block, share.bytes));
    copy_share(job, &share, 0, out, block + share.in_block);
    return CLARET_OK;
}

static claret_status take_turns(block_job *job, clr_wait *wait)
{
    void *state = NULL;
    char *scratch = NULL;
    claret_status status = CLARET_OK;
    for (int64_t at; !status && (at = atomic_fetch_add(&job->next, job->per_turn)) < job->total;) {
        for (int64_t end = CLR_MIN(at + job->per_turn, job->total); !status && at < end; at++)
            status = read_block(job, at, &state, &scratch);
        if (!status) status = clr_wait_poll(wait);
    }
    if (status) job->next = job->total;
    if (state) job->grid->free_state(state);
    free(scratch);
    return status;
}

static claret_status help_with_turns(void *job)
{
    return take_turns(job, &(clr_wait){0});
}

static void plan_blocks(block_job *job)
{
    const clr_hyperslab *slab = job->slab;
    int64_t block_bytes = (int64_t)job->grid->item, out_bytes = block_bytes;
    job->total = 1;
    job->slowest = slab->ndim;
    for (size_t axis = slab->ndim; axis--;) {
        int64_t extent = job->grid->extent[axis];
        int64_t span = clr_hyperslab_last(slab, axis) - block_start(job, axis, slab->start[axis]);
        job->touched[axis] = slab->step[axis] > extent ? slab->count[axis] : span / extent + 1;
        job->total *= job->touched[axis];
        job->block_strides[axis] = block_bytes;
        job->out_strides[axis] = out_bytes;
        block_bytes *= extent;
        out_bytes *= slab->count[axis];
        if (extent > 1) job->slowest = axis;
    }
    job->block_bytes = (size_t)block_bytes;
}

static int64_t count_threads(const block_job *job)
{
    if (!job->grid->bytes_per_thread) return 1;
    double worth =
        (double)job->total * (double)job->block_bytes / (double)job->grid->bytes_per_thread;
    int64_t threads = CLR_MIN(job->total, clr_transfer_settings_get()->threads);
    return CLR_MAX(1, worth < (double)threads ? (int64_t)worth : threads);
}

claret_status clr_read_blocks(const clr_block_grid *grid, const clr_slab_read *request)
{
    block_job job = {.grid = grid, .slab = &request->slab, .out = request->out};
    plan_blocks(&job);
    int64_t threads = count_threads(&job);
    job.per_turn = CLR_MAX(1, CLR_MIN(job.total / (threads * TURNS_PER_THREAD),
                                      (int64_t)(MOST_BYTES_PER_TURN / job.block_bytes)));
    if (threads == 1) return take_turns(&job, request->wait);
    clr_background *helpers = clr_alloc_zeroed((size_t)threads - 1, sizeof *helpers);
    if (!helpers) return CLARET_ERROR_MEMORY;
    for (int64_t i = 0; i < threads - 1; i++)
        clr_background_start(&helpers[i], help_with_turns, &job);
    claret_status status = take_turns(&job, request->wait);
    for (int64_t i = 0; i < threads - 1; i++) {
        if (!status) status = clr_background_join(&helpers[i]);
        clr_background_abandon(&helpers[i]);
    }
    free(helpers);
    return status;
}
