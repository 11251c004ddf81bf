/* The elements of a stored array that one read takes: a start, a step and a count on each axis. */
#ifndef CLR_IO_FRAMES_HYPERSLAB_H
#define CLR_IO_FRAMES_HYPERSLAB_H

#include "array/layout.h"

typedef struct clr_hyperslab {
    size_t ndim;
    int64_t start[CLARET_MAX_DIMS], step[CLARET_MAX_DIMS], count[CLARET_MAX_DIMS];
    uint32_t dropped; /* a bit for each axis that an integer picked from, and the result lacks */
} clr_hyperslab;

/* The indices mean what they do in claret_view, but steps are positive and no axis is new. */
CLARET_MUST_USE claret_status clr_hyperslab_choose(clr_hyperslab *out, claret_shape shape,
                                                   claret_indices indices);
void clr_hyperslab_whole(clr_hyperslab *out, claret_shape shape);
/* The shape of what is read, without the dropped axes. It points into `dims`. */
claret_shape clr_hyperslab_result(int64_t *dims, const clr_hyperslab *slab);
/* Keeps at most `count` of the positions on an axis, after passing over `skipped`. */
void clr_hyperslab_narrow(clr_hyperslab *slab, size_t axis, int64_t skipped, int64_t count);

static inline int64_t clr_hyperslab_size(const clr_hyperslab *slab)
{
    return clr_shape_count((claret_shape){slab->ndim, slab->count});
}

static inline int64_t clr_hyperslab_last(const clr_hyperslab *slab, size_t axis)
{
    return slab->start[axis] + (slab->count[axis] - 1) * slab->step[axis];
}

#endif
