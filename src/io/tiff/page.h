/* One page of a TIFF file: what its tags say, and the decoding of its strips or tiles. */
#ifndef CLR_IO_TIFF_PAGE_H
#define CLR_IO_TIFF_PAGE_H

#include "io/tiff/library.h"

#include <claret/dtype.h>

/* A page always has these four axes. Its samples lie along the first or the last. */
enum { CLR_PAGE_PLANES, CLR_PAGE_ROWS, CLR_PAGE_COLUMNS, CLR_PAGE_SAMPLES, CLR_PAGE_AXES };

typedef struct clr_tiff_page {
    uint64_t directory;  /* the offset of its tags */
    uint64_t plain_from; /* that of its elements, if they lie in one run as in memory; or 0 */
    int64_t dims[CLR_PAGE_AXES];
    int64_t block[CLR_PAGE_AXES]; /* the extents of a strip or a tile */
    claret_dtype dtype;
    uint16_t bits;
    bool is_tiled, is_thumbnail;
    bool has_differences; /* along each row, which are summed here and not by libtiff */
} clr_tiff_page;

/* Makes the page at that offset the stream's current one. */
CLARET_MUST_USE claret_status clr_tiff_turn_to(clr_tiff_stream *stream, uint64_t directory);
/* Describes the current page. One that is sound but cannot be loaded is an unsupported error. */
CLARET_MUST_USE claret_status clr_tiff_describe(clr_tiff_page *page, clr_tiff_stream *stream);
/* Gives the first `bytes` of the block at `corner`, which are whole rows. */
CLARET_MUST_USE claret_status clr_tiff_decode(clr_tiff_stream *stream, const clr_tiff_page *page,
                                              const int64_t *corner, char *into, size_t bytes);

static inline uint64_t clr_tiff_page_bytes(const clr_tiff_page *page)
{
    const int64_t *dims = page->dims;
    return (uint64_t)(dims[0] * dims[1] * dims[2] * dims[3]) * claret_dtype_size(page->dtype);
}

#endif
