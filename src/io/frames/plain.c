/* Reads elements that are stored without compression, in runs of bytes that go straight to their
 * place. */
#include "base/alloc.h"
#include "base/file.h"
#include "io/frames/blocks.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A gap below SMALLEST_GAP costs less to read than another system call does. */
enum { LONGEST_RUN = 1 << 20, SMALLEST_GAP = 4096, READ_PER_THREAD = 2 << 20 };

#define SWAP_EACH(bits)                                                                            \
    for (uint##bits##_t word; bytes; bytes -= sizeof word, data += sizeof word) {                  \
        memcpy(&word, data, sizeof word);                                                          \
        word = __builtin_bswap##bits(word);                                                        \
        memcpy(data, &word, sizeof word);                                                          \
    }

/* Four at a time, since there are many of them to a byte. */
static void swap_pairs(char *data, size_t bytes)
{
    const uint64_t low = 0x00ff00ff00ff00ff;
    for (uint64_t word; bytes >= sizeof word; bytes -= sizeof word, data += sizeof word) {
        memcpy(&word, data, sizeof word);
        word = (word & low) << 8 | (word >> 8 & low);
        memcpy(data, &word, sizeof word);
    }
    SWAP_EACH(16)
}

void clr_swap_bytes(char *data, size_t bytes, claret_dtype dtype)
{
    size_t size = claret_dtype_size(dtype) >> (claret_dtype_kind(dtype) == CLARET_KIND_COMPLEX);
    if (size == 2) swap_pairs(data, bytes);
    if (size == 4) SWAP_EACH(32)
    if (size == 8) SWAP_EACH(64)
}

static claret_status fetch_run(const void *source, void **state, const int64_t *corner, char *into,
                               size_t bytes)
{
    (void)state;
    const clr_plain_elements *elements = source;
    int64_t outer = 0, inner = 0;
    for (size_t axis = 0; axis < elements->shape.ndim; axis++) {
        int64_t *position = axis < elements->outer_axes ? &outer : &inner;
        *position = *position * elements->shape.dims[axis] + corner[axis];
    }
    uint64_t at = elements->offsets[outer] + (uint64_t)inner * claret_dtype_size(elements->dtype);
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(elements->descriptor, into + done, bytes - done, (off_t)(at + done));
        if (got < 0 && errno != EINTR) return clr_fail_errno("read", "the file");
        if (!got) return clr_fail(CLARET_ERROR_FORMAT, "the file is truncated within its data");
        if (got > 0) done += (size_t)got;
    }
    if (elements->swapped) clr_swap_bytes(into, bytes, elements->dtype);
    return CLARET_OK;
}

claret_status clr_read_plain(const clr_plain_elements *elements, const clr_slab_read *request)
{
    const clr_hyperslab *slab = &request->slab;
    clr_block_grid grid = {.item = claret_dtype_size(elements->dtype),
                           .bytes_per_thread = READ_PER_THREAD,
                           .source = elements,
                           .fetch = fetch_run};
    /* A run takes whole axes from the last one on, and then a stretch of one more. */
    int64_t stride = (int64_t)grid.item;
    bool grows = true;
    for (size_t axis = slab->ndim; axis--;) {
        int64_t length = grid.end[axis] = elements->shape.dims[axis];
        grid.extent[axis] = 1;
        grows &= axis >= elements->outer_axes && (slab->step[axis] - 1) * stride < SMALLEST_GAP;
        if (!grows) continue;
        int64_t end = clr_hyperslab_last(slab, axis) + 1, span = end - slab->start[axis];
        grows = length * stride <= LONGEST_RUN && (length - span) * stride < SMALLEST_GAP;
        grid.extent[axis] = grows ? length : CLR_MAX(1, CLR_MIN(span, LONGEST_RUN / stride));
        grid.origin[axis] = grows ? 0 : slab->start[axis];
        grid.end[axis] = grows ? length : end;
        stride *= length;
    }
    return clr_read_blocks(&grid, request);
}
