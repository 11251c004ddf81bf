/* Reads a hyperslab of an array that is stored in blocks: strips, tiles, chunks or runs of plain
 * bytes. Only the blocks that it touches are fetched, on several threads. */
#ifndef CLR_IO_FRAMES_BLOCKS_H
#define CLR_IO_FRAMES_BLOCKS_H

#include "io/frames/container.h"

typedef struct clr_block_grid {
    size_t item;                     /* the bytes of one element */
    int64_t origin[CLARET_MAX_DIMS]; /* the corner of some block, at or before the hyperslab */
    int64_t extent[CLARET_MAX_DIMS]; /* of every block, even one that hangs over the end */
    int64_t end[CLARET_MAX_DIMS];    /* of the array */
    size_t bytes_per_thread;         /* less work is not worth one; 0 for the caller's alone */
    const void *source;
    /* Gives the first `bytes` of the block at `corner`, in C order. Each thread has a `state` of
     * its own, which starts as NULL. */
    claret_status (*fetch)(const void *source, void **state, const int64_t *corner, char *into,
                           size_t bytes);
    void (*free_state)(void *state);
} clr_block_grid;

/* A fitting bytes_per_thread for compressed blocks. */
enum { CLR_DECODED_PER_THREAD = 64 << 10 };

CLARET_MUST_USE claret_status clr_read_blocks(const clr_block_grid *grid,
                                              const clr_slab_read *request);

/* Elements that lie in a file as they do in memory, but perhaps for their byte order. */
typedef struct clr_plain_elements {
    int descriptor;
    claret_shape shape;
    claret_dtype dtype;
    bool swapped;
    size_t outer_axes;       /* each position on these axes starts at an offset of its own */
    const uint64_t *offsets; /* in C order */
} clr_plain_elements;

CLARET_MUST_USE claret_status clr_read_plain(const clr_plain_elements *elements,
                                             const clr_slab_read *request);

/* Reverses the bytes of each number; a complex one has two. */
void clr_swap_bytes(char *data, size_t bytes, claret_dtype dtype);

#endif
