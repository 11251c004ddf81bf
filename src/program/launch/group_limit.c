/* Refuses a group that is too large for its kernel, and lowers the limit of the next plan. */
#include "program/launch/group_limit.h"

#include "base/alloc.h"

/* Each is 0 for none. */
static _Thread_local size_t limit_in_force, refusing_limit;

size_t clr_most_in_group(const claret_device *device)
{
    return limit_in_force ? limit_in_force : device->capabilities.info.max_group_size;
}

bool clr_is_replanning(void)
{
    return limit_in_force != 0;
}

claret_status clr_check_group(const clr_kernel *kernel, const clr_grid *grid)
{
    if (!kernel->most_in_group) return CLARET_OK;
    size_t items = 1;
    for (cl_uint axis = 0; axis < grid->dims; axis++)
        items *= grid->local[axis];
    if (items <= kernel->most_in_group) return CLARET_OK;
    refusing_limit = kernel->most_in_group;
    claret_status status = clr_check(CL_INVALID_WORK_GROUP_SIZE, "launch a kernel");
    clr_error_append("; it takes %zu work-items in a group, and not %zu", refusing_limit, items);
    return status;
}

size_t clr_fitting_begin(void)
{
    size_t outer = limit_in_force;
    limit_in_force = refusing_limit = 0;
    return outer;
}

bool clr_fitting_ends(claret_status outcome, size_t outer_limit)
{
    size_t next = outcome ? refusing_limit : 0;
    if (limit_in_force) next = CLR_MIN(next, limit_in_force / 2);
    refusing_limit = 0;
    limit_in_force = next ? next : outer_limit;
    return !next;
}
