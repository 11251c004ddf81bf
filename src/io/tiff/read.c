/* Reads a hyperslab of a TIFF stack: plain pages straight from the file, and others through
 * libtiff, with a handle for each thread. */
#include "base/alloc.h"
#include "io/frames/blocks.h"
#include "io/tiff/stack.h"

#include <string.h>

/* Pages as an array whose last four axes are a page's. */
typedef struct page_source {
    int descriptor;
    const clr_tiff_page *pages;
    size_t outer_axes;
    int64_t dims[CLARET_MAX_DIMS];
} page_source;

static const clr_tiff_page *page_at(const page_source *source, const int64_t *corner)
{
    int64_t number = 0;
    for (size_t axis = 0; axis < source->outer_axes; axis++)
        number = number * source->dims[axis] + corner[axis];
    return &source->pages[number];
}

static claret_status fetch_decoded(const void *details, void **state, const int64_t *corner,
                                   char *into, size_t bytes)
{
    const page_source *source = details;
    clr_tiff_stream *stream = *state;
    if (!stream) CLR_TRY(clr_tiff_stream_open(&stream, source->descriptor, "rm"));
    *state = stream;
    return clr_tiff_decode(stream, page_at(source, corner), corner + source->outer_axes, into,
                           bytes);
}

static void close_thread_stream(void *stream)
{
    clr_tiff_stream_close(stream);
}

static clr_block_grid grid_of(const page_source *source, const int64_t *block)
{
    clr_block_grid grid = {.item = claret_dtype_size(source->pages->dtype),
                           .bytes_per_thread = CLR_DECODED_PER_THREAD,
                           .source = source,
                           .fetch = fetch_decoded,
                           .free_state = close_thread_stream};
    for (size_t axis = 0; axis < source->outer_axes + CLR_PAGE_AXES; axis++) {
        grid.extent[axis] = axis < source->outer_axes ? 1 : block[axis - source->outer_axes];
        grid.end[axis] = source->dims[axis];
    }
    return grid;
}

/* For pages that differ in their strips or tiles, a whole page is one block. */
static claret_status fetch_page(const void *details, void **state, const int64_t *corner,
                                char *into, size_t bytes)
{
    (void)state, (void)bytes;
    const page_source *stack = details;
    page_source one = {.descriptor = stack->descriptor, .pages = page_at(stack, corner)};
    memcpy(one.dims, one.pages->dims, sizeof one.pages->dims);
    clr_slab_read request = {.out = into, .wait = &(clr_wait){0}};
    clr_hyperslab_whole(&request.slab, (claret_shape){CLR_PAGE_AXES, one.dims});
    clr_block_grid grid = grid_of(&one, one.pages->block);
    grid.bytes_per_thread = 0;
    return clr_read_blocks(&grid, &request);
}

static claret_status read_plain_pages(const page_source *source, const clr_tiff_stack *stack,
                                      bool swapped, const clr_slab_read *request)
{
    uint64_t *offsets = clr_alloc_zeroed(stack->count, sizeof *offsets);
    if (!offsets) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < stack->count; i++)
        offsets[i] = stack->pages[i].plain_from;
    clr_plain_elements elements = {source->descriptor,
                                   {request->slab.ndim, source->dims},
                                   stack->pages->dtype,
                                   swapped,
                                   stack->is_one_run ? 0 : source->outer_axes,
                                   offsets};
    claret_status status = clr_read_plain(&elements, request);
    free(offsets);
    return status;
}

claret_status clr_tiff_read(const clr_container *container, size_t index,
                            const clr_slab_read *request)
{
    const clr_tiff_reader *reader = container->reader;
    const clr_tiff_stack *stack = &reader->stacks[index];
    const clr_tiff_shape *shape = &stack->shape;
    page_source source = {container->descriptor, stack->pages, .outer_axes = shape->outer_axes};
    clr_slab_read own = *request;
    own.slab.ndim = shape->outer_axes + CLR_PAGE_AXES;
    for (size_t axis = 0; axis < own.slab.ndim; axis++) {
        int from =
            axis < shape->outer_axes ? (int)axis : shape->page_axes[axis - shape->outer_axes];
        source.dims[axis] = from < 0 ? 1 : shape->dims[from];
        own.slab.start[axis] = from < 0 ? 0 : request->slab.start[from];
        own.slab.step[axis] = from < 0 ? 1 : request->slab.step[from];
        own.slab.count[axis] = from < 0 ? 1 : request->slab.count[from];
    }
    bool are_plain = true, have_one_grid = true;
    for (const clr_tiff_page *page = stack->pages; page < stack->pages + stack->count; page++) {
        are_plain &= page->plain_from != 0;
        have_one_grid &= memcmp(page->block, stack->pages->block, sizeof page->block) == 0;
    }
    if (are_plain) return read_plain_pages(&source, stack, reader->is_big_endian, &own);
    clr_block_grid grid =
        grid_of(&source, have_one_grid ? stack->pages->block : stack->pages->dims);
    if (!have_one_grid) grid.fetch = fetch_page;
    return clr_read_blocks(&grid, &own);
}
