/* The filters that compare: minimum, maximum and rank, and erosion and dilation. */
#include "base/alloc.h"
#include "linalg/operands.h"
#include "ndimage/filters/window.h"
#include "ops/readback.h"

#include <claret/ops.h>
#include <inttypes.h>
#include <math.h>

static claret_status check_operands(const clr_image_call *call, const claret_window *window)
{
    if (!window) return clr_fail(CLARET_ERROR_VALUE, "%s: the window is NULL", call->name);
    if (window->array)
        return clr_fail(CLARET_ERROR_VALUE, "%s takes a window on the host", call->name);
    return clr_image_call_check_real(call);
}

static claret_status make_target(clr_image_call *call)
{
    CLR_TRY(clr_image_call_target(call, claret_array_shape(call->image), false));
    /* Keys have the image's dtype, and an integer cannot hold every cval that the target can. */
    if (clr_is_float(call->target->dtype) && !clr_is_float(call->image->dtype) &&
        call->options.cval[0] != 0)
        call->image = clr_steps_cast(&call->work, call->image, clr_widest_real(&call->work));
    return call->work.status;
}

/* The caller frees the taps, after a failure too. */
static claret_status list_taps(clr_window_pass *pass, clr_window_kind kind, clr_image_call *call,
                               const claret_window *window, bool turned)
{
    CLR_TRY(clr_window_pass_start(pass, kind, call, 0, call->axis_count, window->shape, turned));
    CLR_TRY(clr_image_call_check_one_mode(call));
    return clr_window_pass_list(pass, window, turned);
}

static bool is_flat_box(const claret_window *window)
{
    if (window->weights || clr_shape_check(window->shape, 1)) return false;
    int64_t count = window->footprint ? clr_shape_count(window->shape) : 0;
    while (count && window->footprint[count - 1])
        count--;
    return !count;
}

static claret_status find_extremes(clr_image_call *call, clr_window_kind kind,
                                   const claret_window *window, bool turned)
{
    CLR_TRY(check_operands(call, window));
    CLR_TRY(make_target(call));
    if (is_flat_box(window)) return clr_filter_box(call, kind, window->shape, turned);
    clr_window_pass pass;
    claret_status status = list_taps(&pass, kind, call, window, turned);
    if (!status && !pass.count)
        status = clr_fail(CLARET_ERROR_VALUE, "%s: the footprint has no element", call->name);
    pass.has_heights = window->weights != NULL;
    for (int64_t t = 0; !status && t < pass.count; t++) {
        double *height = &pass.taps[t].weight;
        if (kind == CLR_WINDOW_LEAST) *height = -*height;
        /* SciPy gives all heights but the first the image's dtype. */
        if (t && !clr_is_float(call->image->dtype)) *height = trunc(*height);
    }
    if (!status) status = clr_window_run(&call->work, call->target, call->image, &pass);
    free(pass.taps);
    return status;
}

claret_status claret_minimum_filter(claret_array **out, claret_queue *queue,
                                    const claret_array *image, const claret_window *window,
                                    const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "minimum_filter");
    return clr_image_call_finish(out, &call, find_extremes(&call, CLR_WINDOW_LEAST, window, false));
}

claret_status claret_maximum_filter(claret_array **out, claret_queue *queue,
                                    const claret_array *image, const claret_window *window,
                                    const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "maximum_filter");
    return clr_image_call_finish(out, &call,
                                 find_extremes(&call, CLR_WINDOW_GREATEST, window, false));
}

claret_status claret_grey_dilation(claret_array **out, claret_queue *queue,
                                   const claret_array *image, const claret_window *window,
                                   const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "grey_dilation");
    return clr_image_call_finish(out, &call,
                                 find_extremes(&call, CLR_WINDOW_GREATEST, window, true));
}

/* A NULL rank is the median's. */
static claret_status select_rank(clr_image_call *call, const claret_window *window,
                                 const int64_t *rank)
{
    CLR_TRY(check_operands(call, window));
    CLR_TRY(make_target(call));
    clr_window_pass pass;
    claret_status status = list_taps(&pass, CLR_WINDOW_RANK, call, window, false);
    pass.rank = !rank ? pass.count / 2 : *rank < 0 ? *rank + pass.count : *rank;
    if (!status && (pass.rank < 0 || pass.rank >= pass.count))
        status = clr_fail(CLARET_ERROR_VALUE,
                          "%s: a window of %" PRId64 " elements has no rank %" PRId64, call->name,
                          pass.count, rank ? *rank : 0);
    if (!status) status = clr_window_run(&call->work, call->target, call->image, &pass);
    free(pass.taps);
    return status;
}

claret_status claret_rank_filter(claret_array **out, claret_queue *queue, const claret_array *image,
                                 const claret_window *window, int64_t rank,
                                 const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "rank_filter");
    return clr_image_call_finish(out, &call, select_rank(&call, window, &rank));
}

claret_status claret_median_filter(claret_array **out, claret_queue *queue,
                                   const claret_array *image, const claret_window *window,
                                   const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "median_filter");
    return clr_image_call_finish(out, &call, select_rank(&call, window, NULL));
}

static claret_status read_difference(bool *differ, clr_work *work, const claret_array *a,
                                     const claret_array *b)
{
    claret_array *any;
    CLR_HOLD(work, claret_reduce, &any, work->queue, CLARET_ANY, CLR_OP2(work, NOT_EQUAL, a, b),
             NULL);
    clr_number number;
    CLR_TRY(clr_read_numbers(&number, any));
    *differ = number.integer != 0;
    clr_steps_drop(work, any);
    return CLARET_OK;
}

/* Leaves the result in the target. */
static claret_status iterate(clr_image_call *call, const clr_window_pass *pass, int64_t iterations,
                             const claret_array *mask)
{
    /* A look for changes waits, so only some iterations have one, and only in a long run. */
    enum { ITERATIONS_PER_LOOK = 8, LONG_RUN = 1000 };
    clr_work *work = &call->work;
    claret_array *source = clr_steps_cast(work, call->image, CLARET_BOOL), *turns[2] = {0};
    CLR_TRY(work->status);
    if (iterations == 1 && !mask) return clr_window_run(work, call->target, source, pass);
    for (int k = 0; k < 2; k++)
        CLR_HOLD(work, clr_array_allocate, &turns[k], work->queue, CLARET_BOOL,
                 claret_array_shape(source), NULL);
    if (iterations < 1) iterations = INT64_MAX;
    bool changes = true;
    for (int64_t done = 0; changes && done < iterations; done++) {
        claret_array *next = turns[done % 2];
        CLR_TRY(clr_window_run(work, next, source, pass));
        if (mask)
            CLR_TRY(claret_apply_into(
                next, CLARET_OP_WHERE,
                CLARET_VALUES(CLARET_VALUE(mask), CLARET_VALUE(next), CLARET_VALUE(source))));
        if (iterations > LONG_RUN && done % ITERATIONS_PER_LOOK == ITERATIONS_PER_LOOK - 1)
            CLR_TRY(read_difference(&changes, work, next, source));
        source = next;
    }
    return clr_work_assign(work, call->target, CLARET_VALUE(source));
}

static claret_status morph(clr_image_call *call, clr_window_kind kind, const claret_window *window,
                           int64_t iterations, const claret_array *mask)
{
    CLR_TRY(check_operands(call, window));
    claret_shape shape = claret_array_shape(call->image);
    if (mask) {
        CLR_TRY(clr_check_operand(mask, call->work.queue, call->name));
        if (!clr_shape_equal(claret_array_shape(mask), shape))
            return clr_fail(CLARET_ERROR_VALUE, "%s: the mask has shape %s, and the image %s",
                            call->name, clr_shape_format(claret_array_shape(mask)).text,
                            clr_shape_format(shape).text);
        mask = clr_steps_cast(&call->work, mask, CLARET_BOOL);
    }
    if (!call->options.dtype) call->dtype = CLARET_BOOL;
    CLR_TRY(clr_image_call_target(call, shape, false));
    clr_window_pass pass;
    claret_status status = list_taps(&pass, kind, call, window, kind == CLR_WINDOW_GREATEST);
    pass.mode = CLARET_BOUNDARY_GRID_CONSTANT;
    pass.cval = pass.cval != 0;
    if (!status) status = iterate(call, &pass, iterations, mask);
    free(pass.taps);
    return status;
}

claret_status claret_binary_erosion(claret_array **out, claret_queue *queue,
                                    const claret_array *image, const claret_window *window,
                                    int64_t iterations, const claret_array *mask,
                                    const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "binary_erosion");
    return clr_image_call_finish(out, &call,
                                 morph(&call, CLR_WINDOW_LEAST, window, iterations, mask));
}

claret_status claret_binary_dilation(claret_array **out, claret_queue *queue,
                                     const claret_array *image, const claret_window *window,
                                     int64_t iterations, const claret_array *mask,
                                     const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "binary_dilation");
    return clr_image_call_finish(out, &call,
                                 morph(&call, CLR_WINDOW_GREATEST, window, iterations, mask));
}
