/* The driver's own commands for reading, writing and copying a row or a box of bytes. */
#include "memory/transfer/direct.h"

static cl_int enqueue_row(const void *details, cl_command_queue queue, cl_event *event)
{
    const clr_transfer *t = details;
    const clr_place *to = &t->target, *from = &t->source;
    if (!from->buffer)
        return clr_cl.EnqueueWriteBuffer(queue, clr_place_id(to), CL_FALSE, clr_place_start(to),
                                         t->extent[0], from->host + from->offset, 0, NULL, event);
    if (!to->buffer)
        return clr_cl.EnqueueReadBuffer(queue, clr_place_id(from), CL_FALSE, clr_place_start(from),
                                        t->extent[0], to->host + to->offset, 0, NULL, event);
    return clr_cl.EnqueueCopyBuffer(queue, clr_place_id(from), clr_place_id(to),
                                    clr_place_start(from), clr_place_start(to), t->extent[0], 0,
                                    NULL, event);
}

static cl_int enqueue_box(const void *details, cl_command_queue queue, cl_event *event)
{
    const clr_transfer *t = details;
    const clr_place *to = &t->target, *from = &t->source;
    const size_t to_origin[3] = {to->host ? 0 : clr_place_start(to)};
    const size_t from_origin[3] = {from->host ? 0 : clr_place_start(from)};
    if (!from->buffer)
        return clr_cl.EnqueueWriteBufferRect(queue, clr_place_id(to), CL_FALSE, to_origin,
                                             from_origin, t->extent, to->row_pitch, to->slice_pitch,
                                             from->row_pitch, from->slice_pitch,
                                             from->host + from->offset, 0, NULL, event);
    if (!to->buffer)
        return clr_cl.EnqueueReadBufferRect(queue, clr_place_id(from), CL_FALSE, from_origin,
                                            to_origin, t->extent, from->row_pitch,
                                            from->slice_pitch, to->row_pitch, to->slice_pitch,
                                            to->host + to->offset, 0, NULL, event);
    return clr_cl.EnqueueCopyBufferRect(queue, clr_place_id(from), clr_place_id(to), from_origin,
                                        to_origin, t->extent, from->row_pitch, from->slice_pitch,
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

claret_status clr_transfer_as_command(claret_queue *queue, const clr_transfer *transfer,
                                      clr_enqueue *enqueue, const clr_host_part *host_part,
                                      const claret_transfer_options *options)
{
    claret_buffer *target = transfer->target.buffer, *source = transfer->source.buffer;
    clr_access accesses[2];
    size_t count = 0, bytes = transfer->extent[0] * transfer->extent[1] * transfer->extent[2];
    if (source) accesses[count++] = (clr_access){&source->resource, false};
    if (target) accesses[count++] = (clr_access){&target->resource, true};
    clr_command command = {.action = !source  ? "upload"
                                     : target ? "copy"
                                              : "download",
                           .accesses = accesses,
                           .access_count = count,
                           .enqueue = enqueue,
                           .host = host_part,
                           .bytes = source && target ? 2 * bytes : 0,
                           .hides_event = transfer->target.is_own,
                           .details = transfer,
                           .details_size = sizeof *transfer,
                           .after = options->after,
                           .event = options->event};
    return source && target ? clr_submit(queue, &command)
                            : clr_submit_with_host(queue, &command, options);
}

claret_status clr_transfer_directly(claret_queue *queue, const clr_transfer *transfer,
                                    const claret_transfer_options *options)
{
    clr_enqueue *enqueue = clr_transfer_is_row(transfer) ? enqueue_row : enqueue_box;
    return clr_transfer_as_command(queue, transfer, enqueue, NULL, options);
}
