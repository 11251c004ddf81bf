/* The order in memory that NumPy gives to the axes of a new array. */
#include "array/layout.h"

#include <stdlib.h>

typedef enum verdict { UNKNOWN, KEEP, SWAP } verdict;

/* Whether axis `late` is slower than `early` in every layout that has a say. */
static inline verdict compare(int early, int late, int ndim, const clr_layout *const *layouts,
                              size_t count, bool broadcast_has_say)
{
    verdict found = UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        int64_t first = llabs(clr_layout_stride_in(layouts[i], early, ndim));
        int64_t second = llabs(clr_layout_stride_in(layouts[i], late, ndim));
        if (broadcast_has_say ? layouts[i]->shape[early] == 1 || layouts[i]->shape[late] == 1
                              : !first || !second)
            continue;
        if (second <= first) return KEEP;
        found = SWAP;
    }
    return found;
}

/* Moves the axis at place `from` to place `to`, and those between by one. */
static void move(int *order, int from, int to)
{
    int axis = order[from], step = to > from ? 1 : -1;
    for (; from != to; from += step)
        order[from] = order[from + step];
    order[to] = axis;
}

/* These two are insertion sorts that look past the axes which they cannot compare. They start from
 * opposite ends, as NumPy's do. */

const int *clr_result_order(int *order, int ndim, const clr_layout *const *layouts, size_t count)
{
    for (int from = ndim - 1; from >= 0; from--) {
        order[from] = from;
        int to = from;
        verdict found = UNKNOWN;
        for (int other = from + 1; other < ndim && found != KEEP; other++) {
            found = compare(order[from], order[other], ndim, layouts, count, false);
            if (found == SWAP) to = other;
        }
        move(order, from, to);
    }
    return order;
}

const int *clr_joined_order(int *order, int ndim, int new_axis, const clr_layout *const *layouts,
                            size_t count)
{
    for (int from = 0; from < ndim; from++) {
        order[from] = from;
        int to = from;
        verdict found = UNKNOWN;
        for (int other = from - 1; other >= 0 && found != KEEP; other--) {
            int early = order[other], late = order[from];
            if (early == new_axis || late == new_axis) continue;
            found = compare(early - (early > new_axis), late - (late > new_axis),
                            ndim - (new_axis < ndim), layouts, count, true);
            if (found == SWAP) to = other;
        }
        move(order, from, to);
    }
    return order;
}

const int *clr_copy_order(int *order, const clr_layout *layout)
{
    return clr_joined_order(order, layout->ndim, layout->ndim, &layout, 1);
}
