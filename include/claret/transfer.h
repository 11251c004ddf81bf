/* Between host and device, and between buffers. Calls with host memory wait unless told not to, so
 * that memory is the caller's again on return. */
#ifndef CLARET_TRANSFER_H
#define CLARET_TRANSFER_H

#include <claret/array.h>
#include <claret/event.h>

CLARET_BEGIN_DECLS

/* A new array from host elements in C order. */
CLARET_CALL claret_upload(claret_array **out, claret_queue *queue, claret_dtype dtype,
                          claret_shape shape, const void *host);

/* Any view's elements, in C order. `bytes` must equal claret_array_bytes. */
CLARET_CALL claret_download(const claret_array *array, void *host, size_t bytes);

/* The only element of an array of any real dtype. For an integer, the dtype must be an integer or
 * bool, and a uint64 that is too large is a CLARET_ERROR_OVERFLOW. */
CLARET_CALL claret_read_double(double *out, const claret_array *array);
CLARET_CALL claret_read_integer(int64_t *out, const claret_array *array);

typedef struct claret_transfer_options {
    size_t size;
    claret_events after;
    claret_event **event;
    bool no_wait; /* the host memory is then the library's until the command has ended */
} claret_transfer_options;

/* Any view, to or from host elements of the same dtype and shape. `host` points to the first
 * element, and `strides` are in bytes, of any sign and alignment; NULL is C order. */
CLARET_CALL claret_array_write(claret_array *array, const void *host, const int64_t *strides,
                               const claret_transfer_options *options);
CLARET_CALL claret_array_read(const claret_array *array, void *host, const int64_t *strides,
                              const claret_transfer_options *options);

CLARET_CALL claret_buffer_write(claret_buffer *buffer, claret_queue *queue, size_t offset,
                                const void *host, size_t bytes,
                                const claret_transfer_options *options);
CLARET_CALL claret_buffer_read(claret_buffer *buffer, claret_queue *queue, size_t offset,
                               void *host, size_t bytes, const claret_transfer_options *options);
/* The two ranges may overlap. */
CLARET_CALL claret_buffer_copy(claret_buffer *target, claret_queue *queue, size_t target_offset,
                               claret_buffer *source, size_t source_offset, size_t bytes,
                               const claret_command_options *options);
/* `bytes` is a multiple of `pattern_bytes`, which may be any size. The pattern is copied. */
CLARET_CALL claret_buffer_fill(claret_buffer *buffer, claret_queue *queue, size_t offset,
                               size_t bytes, const void *pattern, size_t pattern_bytes,
                               const claret_command_options *options);

/* Where a box of bytes lies in memory that has rows and slices. */
typedef struct claret_rect_place {
    size_t origin[3];              /* byte, row, slice */
    size_t row_pitch, slice_pitch; /* in bytes; default: the box's own rows and slices */
} claret_rect_place;

typedef struct claret_rect {
    size_t extent[3]; /* bytes, rows, slices; a zero makes it empty */
    claret_rect_place target, source;
} claret_rect;

CLARET_CALL claret_buffer_write_rect(claret_buffer *buffer, claret_queue *queue, const void *host,
                                     const claret_rect *rect,
                                     const claret_transfer_options *options);
CLARET_CALL claret_buffer_read_rect(claret_buffer *buffer, claret_queue *queue, void *host,
                                    const claret_rect *rect,
                                    const claret_transfer_options *options);
CLARET_CALL claret_buffer_copy_rect(claret_buffer *target, claret_queue *queue,
                                    claret_buffer *source, const claret_rect *rect,
                                    const claret_command_options *options);

CLARET_END_DECLS

#endif
