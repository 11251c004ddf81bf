/* Divides an image into the tiles of window_tile.cl. Pure arithmetic. */
#ifndef CLR_NDIMAGE_FILTERS_TILING_H
#define CLR_NDIMAGE_FILTERS_TILING_H

#include "ndimage/filters/window.h"
#include "patterns/tuning/tuning.h"

/* A plan with so many fits every device's kernel parameters. */
enum { CLR_MOST_TILE_AXES = 10 };

/* Axis, in window_tile.cl. */
typedef struct clr_tile_axis {
    int64_t extent, source_stride, target_stride;
    int64_t before;
    int64_t tiles, length;
    int64_t packs, span;
    int64_t packs_inverse, span_inverse;
} clr_tile_axis;

typedef struct clr_tiling {
    /* The caller sets these. */
    int lanes;
    int64_t least_results, most_results; /* that a tile should have, if the image allows */
    int64_t element_bytes, extra_bytes;  /* a tile's, for each element and after them all */

    int ndim;
    clr_tile_axis axes[CLARET_MAX_DIMS + 1];
    int64_t halos[CLARET_MAX_DIMS + 1];
    int64_t pitches[CLARET_MAX_DIMS], spans[CLARET_MAX_DIMS]; /* a tile's, by the window's axes */
    int64_t tiles, packs, volume;
    bool is_local;
} clr_tiling;

CLARET_MUST_USE claret_status clr_tiling_choose(clr_tiling *tiling, const clr_tuning *tuning,
                                                const claret_array *target,
                                                const claret_array *source,
                                                const clr_window_pass *pass);

#endif
