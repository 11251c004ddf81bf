/* The sizes of a launch, which OpenCL calls an NDRange, and what of them a driver compiles for. */
#ifndef CLR_DRIVER_GRID_H
#define CLR_DRIVER_GRID_H

#include "base/hash.h"
#include "driver/opencl.h"

typedef struct clr_grid {
    cl_uint dims;
    size_t global[3], local[3], offset[3];
} clr_grid;

static inline bool clr_grid_is_empty(const clr_grid *grid)
{
    for (cl_uint axis = 0; axis < grid->dims; axis++)
        if (!grid->global[axis]) return true;
    return false;
}

static inline bool clr_grid_has_offset(const clr_grid *grid)
{
    return grid->offset[0] | grid->offset[1] | grid->offset[2];
}

/* Where a driver compiles at a launch, grids of one variant share their machine code. PoCL compiles
 * a kernel once more for each local size, for an offset, and for a large grid. */
static inline uint64_t clr_grid_variant(const clr_grid *grid)
{
    enum { LARGE_GRID = 65535, BITS = 20 };
    uint64_t variant = 0;
    bool is_large = false;
    for (cl_uint axis = 0; axis < grid->dims; axis++) {
        variant = variant << BITS | grid->local[axis];
        is_large |= grid->global[axis] >= LARGE_GRID;
    }
    return variant << 2 | is_large << 1 | clr_grid_has_offset(grid);
}

/* A hash of all that PoCL 3 looks at in a grid when it picks among a kernel's machine codes. */
static inline uint64_t clr_grid_code_key(const clr_grid *grid)
{
    uint64_t parts[] = {clr_grid_variant(grid), grid->global[0],
                        grid->dims > 1 ? grid->global[1] : 1};
    return clr_hash_bytes(parts, sizeof parts).low;
}

#endif
