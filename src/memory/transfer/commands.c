#include "memory/transfer/commands.h"

#include "base/alloc.h"
#include "memory/transfer/chunked.h"
#include "memory/transfer/small_download.h"

#include <string.h>

static cl_mem id_of(const clr_place *place)
{
    return place->buffer ? place->buffer->root->block.id : NULL;
}

static size_t start_of(const clr_place *place)
{
    return place->offset + (place->buffer ? place->buffer->origin : 0);
}

static cl_int enqueue_row(const void *details, cl_command_queue queue, cl_event *event)
{
    const clr_transfer *t = details;
    const clr_place *to = &t->target, *from = &t->source;
    if (!from->buffer)
        return clr_cl.EnqueueWriteBuffer(queue, id_of(to), CL_FALSE, start_of(to), t->extent[0],
                                         from->host + from->offset, 0, NULL, event);
    if (!to->buffer)
        return clr_cl.EnqueueReadBuffer(queue, id_of(from), CL_FALSE, start_of(from), t->extent[0],
                                        to->host + to->offset, 0, NULL, event);
    return clr_cl.EnqueueCopyBuffer(queue, id_of(from), id_of(to), start_of(from), start_of(to),
                                    t->extent[0], 0, NULL, event);
}

static cl_int enqueue_box(const void *details, cl_command_queue queue, cl_event *event)
{
    const clr_transfer *t = details;
    const clr_place *to = &t->target, *from = &t->source;
    const size_t to_origin[3] = {start_of(to)}, from_origin[3] = {start_of(from)}, zero[3] = {0};
    if (!from->buffer)
        return clr_cl.EnqueueWriteBufferRect(
            queue, id_of(to), CL_FALSE, to_origin, zero, t->extent, to->row_pitch, to->slice_pitch,
            from->row_pitch, from->slice_pitch, from->host + from->offset, 0, NULL, event);
    if (!to->buffer)
        return clr_cl.EnqueueReadBufferRect(queue, id_of(from), CL_FALSE, from_origin, zero,
                                            t->extent, from->row_pitch, from->slice_pitch,
                                            to->row_pitch, to->slice_pitch, to->host + to->offset,
                                            0, NULL, event);
    return clr_cl.EnqueueCopyBufferRect(queue, id_of(from), id_of(to), from_origin, to_origin,
                                        t->extent, from->row_pitch, from->slice_pitch,
                                        to->row_pitch, to->slice_pitch, 0, NULL, event);
}

claret_status clr_submit_with_host(claret_queue *queue, clr_command *command,
                                   const claret_transfer_options *options)
{
    command->after = options->after;
    command->event = options->event;
    command->wait = !options->no_wait;
    CLR_TRY(clr_submit(queue, command));
    if (options->no_wait) clr_cl.Flush(queue->timeline->id);
    return CLARET_OK;
}

claret_status clr_transfer_submit(claret_queue *queue, const clr_transfer *transfer,
                                  const claret_transfer_options *options)
{
    const size_t *extent = transfer->extent;
    if (!extent[0] || !extent[1] || !extent[2])
        return clr_submit_nothing(queue, options->after, options->event);
    bool done;
    claret_status status = clr_try_detour(&done, queue, transfer, options);
    if (done || status) return status;
    claret_buffer *target = transfer->target.buffer, *source = transfer->source.buffer;
    clr_access accesses[] = {{source ? &source->resource : NULL, false},
                             {target ? &target->resource : NULL, true}};
    clr_command command = {.action = !source  ? "upload"
                                     : target ? "copy"
                                              : "download",
                           .accesses = source ? accesses : accesses + 1,
                           .access_count = source && target ? 2 : 1,
                           .enqueue = extent[1] > 1 || extent[2] > 1 ? enqueue_box : enqueue_row,
                           .details = transfer,
                           .details_size = sizeof *transfer,
                           .after = options->after,
                           .event = options->event};
    if (source && target) return clr_submit(queue, &command);
    if (!options->no_wait) CLR_TRY(clr_stage_if_large(&command, queue));
    return clr_submit_with_host(queue, &command, options);
}

static claret_status submit_row(claret_queue *queue, clr_place target, clr_place source,
                                size_t bytes)
{
    return clr_transfer_submit(queue, &(clr_transfer){target, source, {bytes, 1, 1}},
                               &(claret_transfer_options){0});
}

claret_status clr_buffer_write(claret_buffer *buffer, claret_queue *queue, size_t offset,
                               const void *host, size_t bytes)
{
    return submit_row(queue, (clr_place){.buffer = buffer, .offset = offset},
                      (clr_place){.host = (char *)host}, bytes);
}

claret_status clr_buffer_read(claret_buffer *buffer, claret_queue *queue, size_t offset, void *host,
                              size_t bytes)
{
    return submit_row(queue, (clr_place){.host = host},
                      (clr_place){.buffer = buffer, .offset = offset}, bytes);
}

claret_status clr_buffer_copy(claret_buffer *target, claret_queue *queue, size_t target_offset,
                              claret_buffer *source, size_t source_offset, size_t bytes)
{
    return submit_row(queue, (clr_place){.buffer = target, .offset = target_offset},
                      (clr_place){.buffer = source, .offset = source_offset}, bytes);
}

typedef struct fill {
    clr_place place;
    size_t bytes, pattern_bytes;
    char pattern[CLR_WIDEST_PATTERN];
} fill;

static cl_int enqueue_fill(const void *details, cl_command_queue queue, cl_event *event)
{
    const fill *f = details;
    return clr_cl.EnqueueFillBuffer(queue, id_of(&f->place), f->pattern, f->pattern_bytes,
                                    start_of(&f->place), f->bytes, 0, NULL, event);
}

claret_status clr_buffer_fill(claret_buffer *buffer, claret_queue *queue, size_t offset,
                              size_t bytes, const void *pattern, size_t pattern_bytes,
                              const claret_transfer_options *options)
{
    if (!bytes) return clr_submit_nothing(queue, options->after, options->event);
    fill f = {{.buffer = buffer, .offset = offset}, bytes, pattern_bytes, {0}};
    memcpy(f.pattern, pattern, pattern_bytes);
    clr_command command = {.action = "fill",
                           .accesses = &(clr_access){&buffer->resource, true},
                           .access_count = 1,
                           .enqueue = enqueue_fill,
                           .details = &f,
                           .details_size = sizeof f,
                           .after = options->after,
                           .event = options->event};
    return clr_submit(queue, &command);
}

claret_status clr_buffer_touch(claret_buffer *buffer, claret_queue *queue)
{
    clr_command command = {.action = "allocate device memory",
                           .accesses = &(clr_access){&buffer->resource, true},
                           .access_count = 1,
                           .enqueue = enqueue_fill,
                           .details = &(fill){{.buffer = buffer}, 1, 1, {0}},
                           .at_once = true};
    return clr_submit(queue, &command);
}
