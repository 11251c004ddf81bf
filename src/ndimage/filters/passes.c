/* Turns a caller's window into passes: one for the whole window, or one for each axis. */
#include "base/alloc.h"
#include "ndimage/filters/window.h"

#include <inttypes.h>

static claret_status check_window(const clr_image_call *call, claret_shape shape, int count)
{
    if (shape.ndim != (size_t)count)
        return clr_fail(CLARET_ERROR_VALUE, "%s: the window has %zu dimensions, for %d axes",
                        call->name, shape.ndim, count);
    CLR_TRY(clr_shape_check(shape, sizeof(clr_tap)));
    if (clr_shape_count(shape)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s: a window of shape %s is empty", call->name,
                    clr_shape_format(shape).text);
}

claret_status clr_window_pass_start(clr_window_pass *pass, clr_window_kind kind,
                                    const clr_image_call *call, int first, int count,
                                    claret_shape shape, bool turned)
{
    *pass = (clr_window_pass){
        .kind = kind, .mode = call->modes[first], .cval = call->options.cval[0], .ndim = count};
    CLR_TRY(check_window(call, shape, count));
    pass->count = clr_shape_count(shape);
    if (pass->mode == CLARET_BOUNDARY_WRAP) pass->mode = CLARET_BOUNDARY_GRID_WRAP;
    if (pass->mode == CLARET_BOUNDARY_CONSTANT) pass->mode = CLARET_BOUNDARY_GRID_CONSTANT;
    for (int k = 0; k < count; k++) {
        int64_t extent = shape.dims[k], origin = call->origins[first + k];
        if (origin < -(extent / 2) || origin > (extent - 1) / 2)
            return clr_fail(CLARET_ERROR_VALUE,
                            "%s: the origin %" PRId64 " lies outside a window of %" PRId64,
                            call->name, origin, extent);
        pass->axes[k] = call->axes[first + k];
        pass->extents[k] = extent;
        pass->before[k] = turned ? extent - 1 - (extent / 2 + origin) : extent / 2 + origin;
    }
    return CLARET_OK;
}

claret_status clr_window_pass_list(clr_window_pass *pass, const claret_window *window, bool turned)
{
    int64_t places = pass->count;
    pass->taps = clr_alloc((size_t)places * sizeof *pass->taps);
    if (!pass->taps) return CLARET_ERROR_MEMORY;
    pass->count = 0;
    for (int64_t place = 0; place < places; place++) {
        int64_t given = turned ? places - 1 - place : place;
        if (!window->footprint || window->footprint[given])
            pass->taps[pass->count++] =
                (clr_tap){place, window->weights ? window->weights[given] : 0};
    }
    return CLARET_OK;
}

void clr_window_pass_turn_weights(clr_window_pass *pass)
{
    for (int64_t t = 0; t < pass->count; t++)
        pass->taps[t].place = pass->count - 1 - t;
}

claret_status clr_filter_each_axis(clr_image_call *call, uint32_t which, clr_axis_filter *filter,
                                   const void *details)
{
    clr_work *work = &call->work;
    if (!which) return clr_work_assign(work, call->target, CLARET_VALUE(call->image));
    /* Passes write to the target and to one more array in turn, ending on the target. */
    claret_array *targets[2] = {call->target};
    int remaining = __builtin_popcount(which);
    if (remaining > 1)
        CLR_HOLD(work, clr_array_allocate, &targets[1], work->queue, call->target->dtype,
                 claret_array_shape(call->target), NULL);
    const claret_array *source = call->image;
    for (int k = 0; k < call->axis_count; k++) {
        if (!(which >> k & 1)) continue;
        claret_array *target = targets[--remaining % 2];
        CLR_TRY(filter(call, target, source, k, details));
        source = target;
    }
    return CLARET_OK;
}

typedef struct box_filter {
    clr_window_kind kind;
    const int64_t *extents;
    bool turned;
} box_filter;

static claret_status filter_box_axis(clr_image_call *call, claret_array *target,
                                     const claret_array *source, int k, const void *details)
{
    const box_filter *box = details;
    clr_work *work = &call->work;
    clr_window_pass pass;
    CLR_TRY(clr_window_pass_start(&pass, box->kind, call, k, 1, CLARET_SHAPE(box->extents[k]),
                                  box->turned));
    pass.takes_mean = box->kind == CLR_WINDOW_SUM;
    for (int part = 0; part <= clr_is_complex(source->dtype); part++) {
        claret_array *to = clr_steps_part(work, target, part);
        claret_array *from = clr_steps_part(work, source, part);
        pass.cval = call->options.cval[part];
        CLR_STEP_DO(work, clr_window_run(work, to, from, &pass));
    }
    return work->status;
}

claret_status clr_filter_box(clr_image_call *call, clr_window_kind kind, claret_shape box,
                             bool turned)
{
    CLR_TRY(check_window(call, box, call->axis_count));
    uint32_t which = 0;
    for (int k = 0; k < call->axis_count; k++)
        which |= (uint32_t)(box.dims[k] > 1) << k;
    return clr_filter_each_axis(call, which, filter_box_axis,
                                &(box_filter){kind, box.dims, turned});
}
