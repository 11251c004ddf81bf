/* Launches whose grid is longer than the driver takes. */
#ifndef CLR_PROGRAM_LAUNCH_SPLIT_LAUNCH_H
#define CLR_PROGRAM_LAUNCH_SPLIT_LAUNCH_H

#include "program/kernel.h"

/* The first axis that is too long for the kernel's device, or -1. */
static inline int clr_overlong_axis(const clr_kernel *kernel, const clr_grid *grid)
{
    for (cl_uint axis = 0; kernel->build->device->capabilities.short_grids && axis < grid->dims;
         axis++)
        if (grid->global[axis] > UINT32_MAX) return (int)axis;
    return -1;
}

/* Runs the launch in parts along that axis. The kernel still sees the whole grid. */
CLARET_MUST_USE claret_status clr_launch_in_parts(const clr_kernel *kernel, claret_queue *queue,
                                                  const clr_launch *launch, int axis);

#endif
