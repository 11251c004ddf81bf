/* How a matrix product is divided among work-groups. A result's terms are added in order within
 * each span of the inner axis, so only the span affects its bits. */
#ifndef CLR_GRAPH_PLAN_PRODUCT_TILES_H
#define CLR_GRAPH_PLAN_PRODUCT_TILES_H

#include "patterns/tuning/tuning.h"

#include <claret/dtype.h>

typedef struct clr_product_shape {
    int64_t batches, rows, columns, depth;
} clr_product_shape;

typedef struct clr_product_tile {
    int rows, columns, depth; /* a group takes so much of the inner axis at a time */
    int down, across;         /* work-items along its sides */
    bool uses_matrix_units;
} clr_product_tile;

clr_product_tile clr_choose_product_tile(clr_product_shape shape, claret_dtype dtype,
                                         const claret_device *device, const clr_tuning *tuning);
/* The terms that make one partial total. */
int64_t clr_product_span(clr_product_shape shape, claret_dtype dtype, const claret_device *device,
                         const clr_tuning *tuning);

#endif
