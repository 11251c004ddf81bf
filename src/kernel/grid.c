/* Checks a launch's global and local sizes, and chooses those that the user does not give. */
#include "base/alloc.h"
#include "kernel/kernel.h"

#include <inttypes.h>

enum { USUAL_GROUP = 256, SMALLEST_GOOD_GROUP = 64 };

static inline claret_status read_sizes(size_t *sizes, claret_shape shape, const char *what,
                                       size_t dims, int64_t least)
{
    if (shape.ndim != dims || !shape.dims)
        return clr_fail(CLARET_ERROR_VALUE, "the %s has %zu dimensions, and the global size %zu",
                        what, shape.ndim, dims);
    for (size_t axis = 0; axis < dims; axis++) {
        if (shape.dims[axis] < least)
            return clr_fail(CLARET_ERROR_VALUE, "the %s is %s, which is too small", what,
                            clr_shape_format(shape).text);
        sizes[axis] = (size_t)shape.dims[axis];
    }
    return CLARET_OK;
}

/* Chooses the largest local sizes that divide the global size. A driver would take microseconds. */
static void choose_divisors(clr_grid *grid, const clr_capabilities *device, size_t most)
{
    for (cl_uint axis = 0; axis < grid->dims; axis++) {
        size_t local =
            CLR_MAX(CLR_MIN(CLR_MIN(most, device->max_item_sizes[axis]), grid->global[axis]), 1);
        while (grid->global[axis] % local)
            local--;
        grid->local[axis] = local;
        most /= local;
    }
}

/* Chooses powers of two, because some drivers compile again for every new local size. Each axis
 * doubles in turn, while it has work-items left, or still divides them. */
static void choose_local(clr_grid *grid, const claret_kernel *kernel, bool round_up)
{
    const clr_capabilities *device = &kernel->program->device->capabilities;
    size_t most = CLR_MIN(USUAL_GROUP, kernel->info.max_group_size), total = 1;
    for (cl_uint axis = 0; axis < grid->dims; axis++)
        grid->local[axis] = 1;
    for (size_t before = 0; total != before;) {
        before = total;
        for (cl_uint axis = 0; axis < grid->dims && 2 * total <= most; axis++) {
            size_t local = grid->local[axis], global = grid->global[axis];
            if (2 * local > device->max_item_sizes[axis] ||
                (round_up ? local >= global : global & local))
                continue;
            grid->local[axis] *= 2;
            total *= 2;
        }
    }
    /* Other drivers need no new build for another divisor. */
    if (!round_up && !device->compiles_at_launch && total < SMALLEST_GOOD_GROUP)
        choose_divisors(grid, device, most);
}

static claret_status fit_local(clr_grid *grid, const claret_kernel *kernel, bool round_up)
{
    const clr_capabilities *device = &kernel->program->device->capabilities;
    const size_t *required = kernel->info.required_group;
    size_t total = 1;
    for (cl_uint axis = 0; axis < (required[0] ? 3 : grid->dims); axis++) {
        size_t local = axis < grid->dims ? grid->local[axis] : 1;
        if (required[0] && local != required[axis])
            return clr_fail(CLARET_ERROR_VALUE, "it requires groups of (%zu, %zu, %zu)",
                            required[0], required[1], required[2]);
        total *= local;
        /* A kernel that requires its groups may have larger ones than the device reports. */
        bool is_granted = required[0] && total <= kernel->info.max_group_size;
        if (!is_granted &&
            (local > device->max_item_sizes[axis] || total > device->info.max_group_size))
            return clr_fail(
                CLARET_ERROR_VALUE, "a group may have %zu work-items on %s, and %zu along axis %u",
                device->info.max_group_size, device->info.name, device->max_item_sizes[axis], axis);
        if (axis >= grid->dims) continue;
        /* Most local sizes are powers of two, which need no division. */
        size_t global = grid->global[axis];
        size_t extra = local & (local - 1) ? global % local : global & (local - 1);
        if (extra && !round_up)
            return clr_fail(CLARET_ERROR_VALUE,
                            "the global size %zu is not a multiple of the local size %zu; set "
                            "round_up if the kernel checks its bounds",
                            global, local);
        if (extra) grid->global[axis] += local - extra;
    }
    return CLARET_OK;
}

/* A buffer has no size of its own in elements, so it only has to be large enough. */
static int64_t element_count_for(const claret_parameter *parameter, const claret_value *value,
                                 int64_t items)
{
    if (value->kind == CLARET_VALUE_ARRAY) return claret_array_size(value->as.array);
    if (value->kind != CLARET_VALUE_BUFFER || !parameter->bytes) return items;
    return CLR_MIN((int64_t)(value->as.buffer->bytes / parameter->bytes), items);
}

claret_status clr_check_default_size(claret_kernel *kernel, const claret_value *const *values,
                                     const claret_launch_options *options, clr_default_size size)
{
    if (!size.source)
        return clr_fail(CLARET_ERROR_VALUE, "it has no array argument, so give a global size");
    if (options->offset.ndim == 1 && options->offset.dims && options->offset.dims[0] > 0)
        return clr_fail(CLARET_ERROR_VALUE, "it has an offset, so give a global size");
    const clr_item_uses *uses;
    CLR_TRY(clr_kernel_item_uses(&uses, kernel));
    if (uses->has_more_axes)
        return clr_fail(CLARET_ERROR_VALUE,
                        "it uses ids along more than one axis, so give a global size");
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const claret_parameter *parameter = &kernel->parameters.items[i];
        if (!parameter->writes && !uses->is_indexed_by_id[i]) continue;
        int64_t count = element_count_for(parameter, values[i], size.items);
        if (count == size.items || (count > size.items && !parameter->writes)) continue;
        return clr_fail(CLARET_ERROR_VALUE,
                        "%s has %" PRId64 " elements and %s has %" PRId64 ", so give a global size",
                        parameter->name, count, size.source, size.items);
    }
    return CLARET_OK;
}

claret_status clr_choose_grid(clr_grid *grid, const claret_kernel *kernel,
                              const claret_launch_options *options, int64_t elements)
{
    claret_shape global = options->global;
    if (global.dims && !global.ndim) elements = 1; /* the shape of a 0-d array */
    if (!global.ndim) global = (claret_shape){1, &elements};
    if (global.ndim > 3)
        return clr_fail(CLARET_ERROR_VALUE, "a launch has 1 to 3 dimensions, not %zu", global.ndim);
    *grid = (clr_grid){.dims = (cl_uint)global.ndim};
    CLR_TRY(read_sizes(grid->global, global, "global size", global.ndim, 0));
    if (global.ndim > 1) CLR_TRY(clr_shape_check(global, 1));
    if (options->offset.ndim)
        CLR_TRY(read_sizes(grid->offset, options->offset, "offset", global.ndim, 0));
    if (options->local.ndim)
        CLR_TRY(read_sizes(grid->local, options->local, "local size", global.ndim,
                           clr_grid_is_empty(grid) ? 0 : 1));
    else if (kernel->info.required_group[0])
        memcpy(grid->local, kernel->info.required_group, sizeof grid->local);
    else
        choose_local(grid, kernel, options->round_up);
    /* Generated code may take the local size from the global one, and so both are empty. */
    for (cl_uint axis = 0; axis < grid->dims; axis++)
        if (!grid->local[axis]) return CLARET_OK;
    return fit_local(grid, kernel, options->round_up);
}
