/* Filling a range of a buffer with a pattern of bytes. */
#include "base/alloc.h"
#include "memory/transfer/commands.h"

#include <string.h>

typedef struct buffer_fill {
    clr_place place;
    size_t bytes, pattern_bytes;
    char pattern[CLR_WIDEST_PATTERN];
} buffer_fill;

static cl_int enqueue_buffer_fill(const void *details, cl_command_queue queue, cl_event *event)
{
    const buffer_fill *f = details;
    return clr_cl.EnqueueFillBuffer(queue, clr_place_id(&f->place), f->pattern, f->pattern_bytes,
                                    clr_place_start(&f->place), f->bytes, 0, NULL, event);
}

claret_status clr_buffer_fill(claret_buffer *buffer, claret_queue *queue, size_t offset,
                              size_t bytes, const void *pattern, size_t pattern_bytes,
                              const claret_transfer_options *options)
{
    if (!bytes) return clr_submit_nothing(queue, options->after, options->event);
    buffer_fill f = {{.buffer = buffer, .offset = offset}, bytes, pattern_bytes, {0}};
    memcpy(f.pattern, pattern, pattern_bytes);
    clr_command command = {.action = "fill",
                           .accesses = &(clr_access){&buffer->resource, true},
                           .access_count = 1,
                           .enqueue = enqueue_buffer_fill,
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
                           .enqueue = enqueue_buffer_fill,
                           .details = &(buffer_fill){{.buffer = buffer}, 1, 1, {0}},
                           .at_once = true};
    return clr_submit(queue, &command);
}

claret_status clr_fill_by_copies(claret_queue *queue, clr_place start, size_t bytes,
                                 claret_buffer *pattern, const claret_transfer_options *options)
{
    claret_transfer_options early = clr_options_before_last(options);
    for (size_t done = 0, length; done < bytes; done += length) {
        length = done ? CLR_MIN(done, bytes - done) : pattern->bytes;
        clr_transfer copy = {start, done ? start : (clr_place){.buffer = pattern}, {length, 1, 1}};
        copy.target.offset += done;
        CLR_TRY(clr_transfer_submit(queue, &copy, done + length < bytes ? &early : options));
    }
    return CLARET_OK;
}
