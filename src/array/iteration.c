/* Turns several layouts into one nest of loops, by broadcasting them and merging axes. */
#include "array/iteration.h"

#include <stdlib.h>
#include <string.h>

static void copy_strides(clr_iteration *loops, int to, const int64_t *from)
{
    memcpy(loops->strides[to], from, loops->operand_count * sizeof *from);
}

static bool continues_outer_loop(const clr_iteration *loops, int inner)
{
    for (size_t i = 0; i < loops->operand_count; i++)
        if (loops->strides[inner - 1][i] != loops->strides[inner][i] * loops->extents[inner])
            return false;
    return true;
}

/* Stands in for no loop at all, or for loops that never run. Unit strides keep this case on the
 * same kernel as a dense array. */
static void add_trivial_loop(clr_iteration *loops, int64_t extent, const clr_layout *const *layouts)
{
    for (size_t i = 0; i < loops->operand_count; i++)
        loops->strides[loops->ndim][i] = layouts[i]->item;
    loops->extents[loops->ndim++] = extent;
}

void clr_iteration_add(clr_iteration *loops, claret_shape shape, uint32_t mask, const int *order,
                       const clr_layout *const *layouts)
{
    int first = loops->ndim, ndim = (int)shape.ndim;
    for (int place = 0; place < ndim; place++) {
        int axis = order[place], inner = loops->ndim;
        if (!(mask >> axis & 1) || shape.dims[axis] == 1) continue;
        if (shape.dims[axis] == 0) {
            loops->ndim = first;
            add_trivial_loop(loops, 0, layouts);
            return;
        }
        loops->extents[inner] = shape.dims[axis];
        for (size_t i = 0; i < loops->operand_count; i++)
            loops->strides[inner][i] = clr_layout_stride_in(layouts[i], axis, ndim);
        if (inner > first && continues_outer_loop(loops, inner)) {
            loops->extents[inner - 1] *= loops->extents[inner];
            copy_strides(loops, inner - 1, loops->strides[inner]);
        } else {
            loops->ndim++;
        }
    }
    if (loops->ndim == first) add_trivial_loop(loops, 1, layouts);
}

void clr_iteration_sink(clr_iteration *loops, int from, int to)
{
    int64_t extent = loops->extents[from], strides[CLR_MOST_OPERANDS];
    memcpy(strides, loops->strides[from], loops->operand_count * sizeof *strides);
    for (; from < to; from++) {
        loops->extents[from] = loops->extents[from + 1];
        copy_strides(loops, from, loops->strides[from + 1]);
    }
    loops->extents[to] = extent;
    copy_strides(loops, to, strides);
}

int clr_iteration_fastest(const clr_iteration *loops, size_t operand)
{
    int fastest = -1;
    for (int loop = 0; loop < loops->ndim; loop++) {
        int64_t stride = llabs(loops->strides[loop][operand]);
        if (stride && loops->extents[loop] > 1 &&
            (fastest < 0 || stride <= llabs(loops->strides[fastest][operand])))
            fastest = loop;
    }
    return fastest;
}
