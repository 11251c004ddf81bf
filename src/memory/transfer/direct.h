/* What a transfer is, and the plainest way to make one: a single command of the driver's. */
#ifndef CLR_MEMORY_TRANSFER_DIRECT_H
#define CLR_MEMORY_TRANSFER_DIRECT_H

#include "memory/buffer.h"
#include "memory/transfer/options.h"
#include "runtime/submit.h"

/* One side of a transfer: a buffer, or else host memory. */
typedef struct clr_place {
    claret_buffer *buffer;
    char *host;
    size_t offset;
    size_t row_pitch, slice_pitch; /* 0 where there is one row, or one slice */
    bool is_own;                   /* host memory of ours, for which no caller is given an event */
} clr_place;

typedef struct clr_transfer {
    clr_place target, source;
    size_t extent[3]; /* bytes, rows, slices */
} clr_transfer;

/* These two are for a place in a buffer: its root's handle, and its offset there. */
static inline cl_mem clr_place_id(const clr_place *place)
{
    return place->buffer->root->block.id;
}

static inline size_t clr_place_start(const clr_place *place)
{
    return place->buffer->origin + place->offset;
}

static inline bool clr_transfer_is_row(const clr_transfer *transfer)
{
    return transfer->extent[1] == 1 && transfer->extent[2] == 1;
}

/* These two are for an upload or a download. */
static inline const clr_place *clr_device_side(const clr_transfer *transfer)
{
    return transfer->target.host ? &transfer->source : &transfer->target;
}

static inline char *clr_host_start(const clr_transfer *transfer)
{
    const clr_place *side = transfer->target.host ? &transfer->target : &transfer->source;
    return side->host + side->offset;
}

/* The transfer is not empty. Callers outside this folder use clr_transfer_submit, which may know a
 * faster way. */
CLARET_MUST_USE claret_status clr_transfer_directly(claret_queue *queue,
                                                    const clr_transfer *transfer,
                                                    const claret_transfer_options *options);
/* Submits a command that has the transfer's name and accesses, and the transfer as its details.
 * `host_part` may be NULL. */
CLARET_MUST_USE claret_status clr_transfer_as_command(claret_queue *queue,
                                                      const clr_transfer *transfer,
                                                      clr_enqueue *enqueue,
                                                      const clr_host_part *host_part,
                                                      const claret_transfer_options *options);

/* Submits a command that uses host memory. It waits for the command, or with `no_wait` flushes the
 * queue and returns. */
CLARET_MUST_USE claret_status clr_submit_with_host(claret_queue *queue, clr_command *command,
                                                   const claret_transfer_options *options);

#endif
