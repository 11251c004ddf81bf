/* Commands on ranges of bytes. Empty ones do nothing, since drivers disagree about them. */
#ifndef CLR_MEMORY_TRANSFER_COMMANDS_H
#define CLR_MEMORY_TRANSFER_COMMANDS_H

#include "memory/buffer.h"
#include "runtime/submit.h"

#include <claret/transfer.h>

/* One side of a transfer: a buffer, or else host memory. */
typedef struct clr_place {
    claret_buffer *buffer;
    char *host;
    size_t offset;
    size_t row_pitch, slice_pitch; /* 0 where there is one row, or one slice */
} clr_place;

typedef struct clr_transfer {
    clr_place target, source;
    size_t extent[3]; /* bytes, rows, slices */
} clr_transfer;

/* The places have been checked, and do not overlap. Only a transfer with host memory can wait. */
CLARET_MUST_USE claret_status clr_transfer_submit(claret_queue *queue, const clr_transfer *transfer,
                                                  const claret_transfer_options *options);
/* Gives the options to the command, which waits unless they say not to, and then starts at once. */
CLARET_MUST_USE claret_status clr_submit_with_host(claret_queue *queue, clr_command *command,
                                                   const claret_transfer_options *options);

/* These two wait. */
CLARET_MUST_USE claret_status clr_buffer_write(claret_buffer *buffer, claret_queue *queue,
                                               size_t offset, const void *host, size_t bytes);
CLARET_MUST_USE claret_status clr_buffer_read(claret_buffer *buffer, claret_queue *queue,
                                              size_t offset, void *host, size_t bytes);

/* The ranges must not overlap. */
CLARET_MUST_USE claret_status clr_buffer_copy(claret_buffer *target, claret_queue *queue,
                                              size_t target_offset, claret_buffer *source,
                                              size_t source_offset, size_t bytes);

enum { CLR_WIDEST_PATTERN = 128 };
/* The pattern's size is a power of two up to that, and divides the offset and the length. */
CLARET_MUST_USE claret_status clr_buffer_fill(claret_buffer *buffer, claret_queue *queue,
                                              size_t offset, size_t bytes, const void *pattern,
                                              size_t pattern_bytes,
                                              const claret_transfer_options *options);

/* Makes the driver allocate the buffer now. */
CLARET_MUST_USE claret_status clr_buffer_touch(claret_buffer *buffer, claret_queue *queue);

#endif
