/* The public reads, writes, copies and fills of a buffer's bytes, and the checks of their
 * arguments. A range is a box of one row. */
#include "base/alloc.h"
#include "memory/transfer/commands.h"

static bool is_empty(const size_t extent[3])
{
    return !extent[0] || !extent[1] || !extent[2];
}

/* Adds count * step. False when that overflows. */
static bool advance(size_t *at, size_t count, size_t step)
{
    size_t bytes;
    return !__builtin_mul_overflow(count, step, &bytes) && !__builtin_add_overflow(*at, bytes, at);
}

static claret_status check_pitches(size_t row, size_t slice, const size_t extent[3])
{
    if (row < extent[0])
        return clr_fail(CLARET_ERROR_VALUE, "a row pitch of %zu is less than a row of %zu bytes",
                        row, extent[0]);
    if (extent[2] > 1 && (slice / row < extent[1] || slice % row))
        return clr_fail(CLARET_ERROR_VALUE,
                        "a slice pitch of %zu is not %zu or more whole rows of %zu bytes", slice,
                        extent[1], row);
    return CLARET_OK;
}

/* Fills in a place whose buffer or host memory is set. */
static claret_status locate(clr_place *place, const claret_rect_place *given,
                            const size_t extent[3])
{
    if (!place->buffer && !place->host)
        return clr_fail(CLARET_ERROR_VALUE, "the host pointer is NULL");
    size_t row = given->row_pitch ? given->row_pitch : extent[0], slice = given->slice_pitch;
    size_t start = given->origin[0], span = extent[0];
    if ((!slice && !advance(&slice, extent[1], row)) || !advance(&start, given->origin[1], row) ||
        !advance(&start, given->origin[2], slice) || !advance(&span, extent[1] - 1, row) ||
        !advance(&span, extent[2] - 1, slice) || (!place->buffer && (start | span) > SIZE_MAX / 4))
        return clr_fail(CLARET_ERROR_VALUE, "the box reaches past any memory");
    CLR_TRY(check_pitches(row, slice, extent));
    place->offset = start;
    place->row_pitch = row;
    place->slice_pitch = extent[2] > 1 ? slice : 0;
    return place->buffer ? clr_buffer_check_range(place->buffer, start, span) : CLARET_OK;
}

/* Drivers refuse overlap, and boxes within one buffer unless their pitches agree. */
static bool needs_scratch(const clr_transfer *t)
{
    const claret_buffer *to = t->target.buffer, *from = t->source.buffer;
    if (!to || !from || to->root != from->root) return false;
    size_t a = to->origin + t->target.offset, b = from->origin + t->source.offset;
    return t->extent[1] > 1 || t->extent[2] > 1 || CLR_MAX(a, b) - CLR_MIN(a, b) < t->extent[0];
}

static claret_status copy_bytes_through_scratch(claret_queue *queue, const clr_transfer *whole,
                                                const claret_transfer_options *options)
{
    const size_t *extent = whole->extent;
    clr_place scratch = {0};
    CLR_TRY(clr_queue_allocate(&scratch.buffer, queue, extent[0] * extent[1] * extent[2]));
    clr_transfer out = *whole, back = *whole;
    out.target = back.source = scratch;
    claret_transfer_options first = clr_options_before_last(options);
    claret_status status = clr_transfer_submit(queue, &out, &first);
    if (!status) status = clr_transfer_submit(queue, &back, options);
    claret_buffer_release(scratch.buffer);
    return status;
}

static claret_status transfer_box(claret_queue *queue, clr_place target, clr_place source,
                                  const claret_rect *rect, const claret_transfer_options *options)
{
    if (!queue) return clr_fail(CLARET_ERROR_VALUE, "the queue is NULL");
    if (is_empty(rect->extent)) return clr_transfer_nothing(queue, options);
    CLR_TRY(locate(&target, &rect->target, rect->extent));
    CLR_TRY(locate(&source, &rect->source, rect->extent));
    clr_transfer transfer = {target, source, {rect->extent[0], rect->extent[1], rect->extent[2]}};
    return needs_scratch(&transfer) ? copy_bytes_through_scratch(queue, &transfer, options)
                                    : clr_transfer_submit(queue, &transfer, options);
}

claret_status claret_buffer_write_rect(claret_buffer *buffer, claret_queue *queue, const void *host,
                                       const claret_rect *rect,
                                       const claret_transfer_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_transfer_options_read(&given, options));
    CLR_REQUIRE(buffer);
    CLR_REQUIRE(rect);
    return transfer_box(queue, (clr_place){.buffer = buffer}, (clr_place){.host = (char *)host},
                        rect, &given);
}

claret_status claret_buffer_read_rect(claret_buffer *buffer, claret_queue *queue, void *host,
                                      const claret_rect *rect,
                                      const claret_transfer_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_transfer_options_read(&given, options));
    CLR_REQUIRE(buffer);
    CLR_REQUIRE(rect);
    return transfer_box(queue, (clr_place){.host = host}, (clr_place){.buffer = buffer}, rect,
                        &given);
}

claret_status claret_buffer_copy_rect(claret_buffer *target, claret_queue *queue,
                                      claret_buffer *source, const claret_rect *rect,
                                      const claret_command_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_copy_options_read(&given, options));
    CLR_REQUIRE(target);
    CLR_REQUIRE(source);
    CLR_REQUIRE(rect);
    return transfer_box(queue, (clr_place){.buffer = target}, (clr_place){.buffer = source}, rect,
                        &given);
}

static claret_rect one_row(size_t target_offset, size_t source_offset, size_t bytes)
{
    return (claret_rect){{bytes, 1, 1}, {.origin = {target_offset}}, {.origin = {source_offset}}};
}

claret_status claret_buffer_write(claret_buffer *buffer, claret_queue *queue, size_t offset,
                                  const void *host, size_t bytes,
                                  const claret_transfer_options *options)
{
    claret_rect row = one_row(offset, 0, bytes);
    return claret_buffer_write_rect(buffer, queue, host, &row, options);
}

claret_status claret_buffer_read(claret_buffer *buffer, claret_queue *queue, size_t offset,
                                 void *host, size_t bytes, const claret_transfer_options *options)
{
    claret_rect row = one_row(0, offset, bytes);
    return claret_buffer_read_rect(buffer, queue, host, &row, options);
}

claret_status claret_buffer_copy(claret_buffer *target, claret_queue *queue, size_t target_offset,
                                 claret_buffer *source, size_t source_offset, size_t bytes,
                                 const claret_command_options *options)
{
    claret_rect row = one_row(target_offset, source_offset, bytes);
    return claret_buffer_copy_rect(target, queue, source, &row, options);
}

static bool driver_can_fill(const claret_buffer *buffer, size_t offset, size_t pattern_bytes)
{
    size_t bits = (clr_buffer_address(buffer) + offset) | (buffer->origin + offset) | pattern_bytes;
    return pattern_bytes <= CLR_WIDEST_PATTERN && !(bits & (pattern_bytes - 1));
}

claret_status claret_buffer_fill(claret_buffer *buffer, claret_queue *queue, size_t offset,
                                 size_t bytes, const void *pattern, size_t pattern_bytes,
                                 const claret_command_options *options)
{
    claret_transfer_options given;
    CLR_TRY(clr_copy_options_read(&given, options));
    CLR_REQUIRE(buffer);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(pattern);
    CLR_TRY(clr_buffer_check_range(buffer, offset, bytes));
    if (!pattern_bytes || bytes % pattern_bytes)
        return clr_fail(CLARET_ERROR_VALUE, "%zu bytes are no whole number of patterns of %zu",
                        bytes, pattern_bytes);
    if (!bytes) return clr_transfer_nothing(queue, &given);
    if (driver_can_fill(buffer, offset, pattern_bytes))
        return clr_buffer_fill(buffer, queue, offset, bytes, pattern, pattern_bytes, &given);
    claret_buffer *first;
    CLR_TRY(clr_buffer_allocate(&first, queue,
                                &(clr_request){.bytes = pattern_bytes, .data = pattern}));
    claret_status status = clr_fill_by_copies(
        queue, (clr_place){.buffer = buffer, .offset = offset}, bytes, first, &given);
    claret_buffer_release(first);
    return status;
}
