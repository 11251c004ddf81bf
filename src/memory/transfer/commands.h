/* Uploads, downloads, copies and fills of bytes, for the rest of the library. Empty ones do
 * nothing, since drivers disagree about them. */
#ifndef CLR_MEMORY_TRANSFER_COMMANDS_H
#define CLR_MEMORY_TRANSFER_COMMANDS_H

#include "memory/transfer/direct.h"

/* Moves the bytes in the fastest way. The places have been checked, and do not overlap. Only a
 * transfer with host memory can wait. */
CLARET_MUST_USE claret_status clr_transfer_submit(claret_queue *queue, const clr_transfer *transfer,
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

/* Fills a range with any pattern, by copying it to the start and then doubling what is there. */
CLARET_MUST_USE claret_status clr_fill_by_copies(claret_queue *queue, clr_place start, size_t bytes,
                                                 claret_buffer *pattern,
                                                 const claret_transfer_options *options);

/* Makes the driver allocate the buffer now. */
CLARET_MUST_USE claret_status clr_buffer_touch(claret_buffer *buffer, claret_queue *queue);

#endif
