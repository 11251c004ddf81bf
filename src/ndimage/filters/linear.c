/* Correlations and convolutions of images, and the named filters that are made of them. */
#include "base/alloc.h"
#include "linalg/operands.h"
#include "ndimage/filters/window.h"

#include <claret/ops.h>
#include <claret/transfer.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* One window, along `count` of the call's axes from `first`. */
typedef struct correlation {
    const claret_window *window;
    int first, count;
    bool convolves;
    bool is_line; /* it follows SciPy's correlate1d, which keeps tiny weights */
} correlation;

static bool has_complex_weights(const claret_window *window)
{
    return window->array && clr_is_complex(window->array->dtype);
}

/* 1 or -1 if a line's weights are even or odd about their middle, and otherwise 0. */
static int symmetry_of(const clr_tap *taps, int64_t count)
{
    bool is_even = count % 2, is_odd = is_even;
    for (int64_t t = 0; t < count / 2; t++) {
        double first = taps[t].weight, second = taps[count - 1 - t].weight;
        /* Weights that are all tiny are not alike for that. */
        double tolerance = DBL_EPSILON * fmin(1, 4 * fabs(first));
        is_even &= fabs(first - second) <= tolerance;
        is_odd &= fabs(first + second) <= tolerance;
    }
    return is_even ? 1 : -is_odd;
}

/* Puts a line's taps in the order in which SciPy adds them: the middle and then pairs from the
 * outside in, or else the last and then the others. */
static claret_status order_line(clr_window_pass *pass)
{
    int64_t count = pass->count;
    clr_tap *given = pass->taps, *ordered = clr_alloc((size_t)count * sizeof *ordered);
    if (!ordered) return CLARET_ERROR_MEMORY;
    pass->pairing = symmetry_of(given, count);
    ordered[0] = given[pass->pairing ? count / 2 : count - 1];
    for (int64_t t = 1; t < count; t++)
        ordered[t] = given[!pass->pairing ? t - 1 : t % 2 ? t / 2 : count - t / 2];
    pass->taps = ordered;
    free(given);
    return CLARET_OK;
}

static void drop_tiny(clr_window_pass *pass)
{
    int64_t kept = 0;
    for (int64_t t = 0; t < pass->count; t++)
        if (fabs(pass->taps[t].weight) > DBL_EPSILON) pass->taps[kept++] = pass->taps[t];
    pass->count = kept;
}

static claret_status read_weights(clr_window_pass *pass, clr_work *work, const claret_array *array,
                                  bool turned)
{
    claret_array *wide = clr_steps_cast(work, array, clr_widest_real(work));
    size_t count = (size_t)pass->count, each = claret_dtype_size(clr_widest_real(work));
    void *host = wide ? clr_alloc(count * each) : NULL;
    if (!host) return wide ? CLARET_ERROR_MEMORY : work->status;
    claret_status status = claret_download(wide, host, count * each);
    for (size_t t = 0; t < count && !status; t++)
        pass->taps[turned ? count - 1 - t : t].weight =
            each == sizeof(double) ? ((double *)host)[t] : ((float *)host)[t];
    free(host);
    return status;
}

static claret_status weigh_taps(clr_window_pass *pass, clr_work *work, const correlation *c,
                                const claret_array *weights, claret_dtype target)
{
    if (weights && clr_is_float(target)) {
        pass->weights = weights;
        pass->skips_tiny = !c->is_line;
        if (c->convolves) clr_window_pass_turn_weights(pass);
        return CLARET_OK;
    }
    /* Integer results depend on the order of the terms, and that on the weights. */
    if (weights) CLR_TRY(read_weights(pass, work, weights, c->convolves));
    if (c->is_line) return order_line(pass);
    drop_tiny(pass);
    return CLARET_OK;
}

/* All three arrays are real. NULL weights are the window's, on the host. */
static claret_status correlate_reals(clr_image_call *call, claret_array *target,
                                     const claret_array *source, const correlation *c,
                                     const claret_array *weights, double cval)
{
    claret_window window = {.shape = weights ? claret_array_shape(weights) : c->window->shape,
                            .weights = weights ? NULL : c->window->weights};
    clr_window_pass pass;
    CLR_TRY(clr_window_pass_start(&pass, CLR_WINDOW_SUM, call, c->first, c->count, window.shape,
                                  c->convolves));
    pass.cval = cval;
    CLR_TRY(clr_window_pass_list(&pass, &window, c->convolves));
    claret_status status = weigh_taps(&pass, &call->work, c, weights, target->dtype);
    if (!status) status = clr_window_run(&call->work, target, source, &pass);
    free(pass.taps);
    return status;
}

/* Each part of the source meets each part of the weights. */
static claret_status correlate_parts(clr_image_call *call, claret_array *target,
                                     const claret_array *source, const correlation *c)
{
    clr_work *work = &call->work;
    const claret_array *weights = c->window->array;
    bool are_complex = has_complex_weights(c->window);
    if (are_complex && !c->convolves) weights = CLR_STEP1(work, CONJ, weights);
    for (int s = 0; s <= clr_is_complex(source->dtype); s++)
        for (int w = 0; w <= are_complex; w++) {
            claret_array *part = clr_steps_part(work, target, s ^ w), *term = part;
            claret_array *from = clr_steps_part(work, source, s);
            claret_array *factor = weights ? clr_steps_part(work, weights, w) : NULL;
            if (s && are_complex)
                term = CLR_STEP(work, clr_array_allocate, work->queue, part->dtype,
                                claret_array_shape(part), NULL);
            CLR_STEP_DO(work, correlate_reals(call, term, from, c, factor, call->options.cval[s]));
            if (term == part) continue;
            CLR_STEP_DO(work,
                        claret_apply_into(part, w ? CLARET_OP_SUBTRACT : CLARET_OP_ADD,
                                          CLARET_VALUES(CLARET_VALUE(part), CLARET_VALUE(term))));
        }
    return work->status;
}

static claret_status correlate_line(clr_image_call *call, claret_array *target,
                                    const claret_array *source, int k, const void *details)
{
    const correlation *lines = details;
    return correlate_parts(call, target, source,
                           &(correlation){&lines->window[k], k, 1, lines->convolves, true});
}

static uint32_t every_axis(const clr_image_call *call)
{
    return (uint32_t)(((uint64_t)1 << call->axis_count) - 1);
}

/* Checks the windows, and makes a target that overlaps none of their weights. */
static claret_status make_target(clr_image_call *call, const claret_window *windows, int count)
{
    bool is_complex = clr_is_complex(call->image->dtype);
    if (count && !windows)
        return clr_fail(CLARET_ERROR_VALUE, "%s: the window is NULL", call->name);
    for (int k = 0; k < count; k++) {
        const claret_array *array = windows[k].array;
        if (!array && !windows[k].weights)
            return clr_fail(CLARET_ERROR_VALUE, "%s: the window has no weights", call->name);
        if (array) CLR_TRY(clr_check_operand(array, call->work.queue, call->name));
        is_complex |= has_complex_weights(&windows[k]);
    }
    if (is_complex && !clr_is_complex(call->image->dtype) && call->options.cval[1] != 0)
        return clr_fail(CLARET_ERROR_VALUE, "%s: a real image takes a real cval", call->name);
    CLR_TRY(clr_image_call_target(call, claret_array_shape(call->image), is_complex));
    for (int k = 0; k < count; k++)
        if (windows[k].array) CLR_TRY(clr_image_call_keep_apart(call, windows[k].array));
    return CLARET_OK;
}

static claret_status correlate_whole(clr_image_call *call, const claret_window *window,
                                     bool convolves)
{
    CLR_TRY(clr_image_call_check_one_mode(call));
    CLR_TRY(make_target(call, window, 1));
    return correlate_parts(call, call->target, call->image,
                           &(correlation){window, 0, call->axis_count, convolves, false});
}

static claret_status correlate_lines(clr_image_call *call, const claret_window *lines,
                                     bool convolves)
{
    CLR_TRY(make_target(call, lines, call->axis_count));
    /* With complex weights on a later axis, the first pass must fill both parts too. */
    if (call->axis_count && clr_is_complex(call->target->dtype) &&
        !clr_is_complex(call->image->dtype) && !has_complex_weights(lines))
        call->image = clr_steps_cast(&call->work, call->image, call->target->dtype);
    CLR_TRY(call->work.status);
    return clr_filter_each_axis(call, every_axis(call), correlate_line,
                                &(correlation){.window = lines, .convolves = convolves});
}

claret_status claret_correlate(claret_array **out, claret_queue *queue, const claret_array *image,
                               const claret_window *window, const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "correlate");
    return clr_image_call_finish(out, &call, correlate_whole(&call, window, false));
}

claret_status claret_convolve(claret_array **out, claret_queue *queue, const claret_array *image,
                              const claret_window *window, const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "convolve");
    return clr_image_call_finish(out, &call, correlate_whole(&call, window, true));
}

claret_status claret_correlate_separable(claret_array **out, claret_queue *queue,
                                         const claret_array *image, const claret_window *lines,
                                         const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "correlate");
    return clr_image_call_finish(out, &call, correlate_lines(&call, lines, false));
}

claret_status claret_convolve_separable(claret_array **out, claret_queue *queue,
                                        const claret_array *image, const claret_window *lines,
                                        const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "convolve");
    return clr_image_call_finish(out, &call, correlate_lines(&call, lines, true));
}

claret_status claret_gaussian_weights(double *weights, int64_t radius, double sigma, int order)
{
    CLR_REQUIRE(weights);
    if (radius < 0 || order < 0 || !(sigma != 0))
        return clr_fail(CLARET_ERROR_VALUE,
                        "a Gaussian needs a sigma that is not zero, and a radius and an order that "
                        "are not negative");
    double variance = sigma * sigma, total = 0;
    for (int64_t x = -radius; x <= radius; x++)
        total += weights[radius + x] = exp(-0.5 / variance * (double)x * (double)x);
    for (int64_t x = -radius; x <= radius; x++) {
        /* Hermite's recurrence, at -x since a correlation does not turn its weights. */
        double earlier = 0, factor = 1;
        for (int n = 0; n < order; n++) {
            double next = ((double)x * factor - n * earlier) / variance;
            earlier = factor;
            factor = next;
        }
        weights[radius + x] = weights[radius + x] / total * factor;
    }
    return CLARET_OK;
}

claret_status clr_correlate_each_axis(clr_image_call *call, const double *weights, int64_t count)
{
    claret_window lines[CLARET_MAX_DIMS];
    for (int k = 0; k < call->axis_count; k++)
        lines[k] = (claret_window){.shape = {1, &count}, .weights = weights};
    return clr_filter_each_axis(call, every_axis(call), correlate_line,
                                &(correlation){.window = lines});
}

static claret_status smooth(clr_image_call *call, double sigma)
{
    if (!(sigma >= 0 && sigma < 0x1p26))
        return clr_fail(CLARET_ERROR_VALUE, "gaussian_filter: sigma is negative, vast or NaN");
    CLR_TRY(make_target(call, NULL, 0));
    int64_t radius = (int64_t)(4 * sigma + 0.5);
    if (!radius) return clr_filter_each_axis(call, 0, NULL, NULL);
    double *weights = clr_alloc((size_t)(2 * radius + 1) * sizeof *weights);
    if (!weights) return CLARET_ERROR_MEMORY;
    claret_status status = claret_gaussian_weights(weights, radius, sigma, 0);
    if (!status) status = clr_correlate_each_axis(call, weights, 2 * radius + 1);
    free(weights);
    return status;
}

claret_status claret_gaussian_filter(claret_array **out, claret_queue *queue,
                                     const claret_array *image, double sigma,
                                     const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "gaussian_filter");
    return clr_image_call_finish(out, &call, smooth(&call, sigma));
}

claret_status claret_uniform_filter(claret_array **out, claret_queue *queue,
                                    const claret_array *image, claret_shape box,
                                    const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "uniform_filter");
    claret_status status = make_target(&call, NULL, 0);
    if (!status) status = clr_filter_box(&call, CLR_WINDOW_SUM, box, false);
    return clr_image_call_finish(out, &call, status);
}

static const int64_t three = 3;

/* The difference comes first, and the smoothing then follows the order of the axes. */
static claret_status find_edges(clr_image_call *call, int axis, double middle)
{
    CLR_TRY(clr_axis_resolve(&axis, axis, claret_array_ndim(call->image)));
    int place = 0;
    while (place < call->axis_count && call->axes[place] != axis)
        place++;
    if (place == call->axis_count)
        return clr_fail(CLARET_ERROR_VALUE, "%s: %d is not among the axes", call->name, axis);
    claret_boundary mode = call->modes[place];
    memmove(call->axes + 1, call->axes, (size_t)place * sizeof *call->axes);
    memmove(call->modes + 1, call->modes, (size_t)place * sizeof *call->modes);
    memset(call->origins, 0, sizeof call->origins);
    call->axes[0] = axis;
    call->modes[0] = mode;
    const double difference[] = {-1, 0, 1}, smoothing[] = {1, middle, 1};
    claret_window lines[CLARET_MAX_DIMS] = {{.shape = {1, &three}, .weights = difference}};
    for (int k = 1; k < call->axis_count; k++)
        lines[k] = (claret_window){.shape = {1, &three}, .weights = smoothing};
    return correlate_lines(call, lines, false);
}

claret_status claret_sobel(claret_array **out, claret_queue *queue, const claret_array *image,
                           int axis, const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "sobel");
    return clr_image_call_finish(out, &call, find_edges(&call, axis, 2));
}

claret_status claret_prewitt(claret_array **out, claret_queue *queue, const claret_array *image,
                             int axis, const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "prewitt");
    return clr_image_call_finish(out, &call, find_edges(&call, axis, 1));
}

/* One pass, with a cross of weights. */
static claret_status laplace_at_once(clr_image_call *call)
{
    double weights[27] = {0};
    int count = call->axis_count, places = count == 1 ? 3 : count == 2 ? 9 : 27;
    weights[places / 2] = -2 * count;
    for (int step = 1; step < places; step *= 3)
        weights[places / 2 - step] = weights[places / 2 + step] = 1;
    claret_window cross = {.shape = {(size_t)count, (int64_t[]){3, 3, 3}}, .weights = weights};
    return correlate_parts(call, call->target, call->image,
                           &(correlation){.window = &cross, .count = count});
}

static claret_status laplace(clr_image_call *call)
{
    clr_work *work = &call->work;
    memset(call->origins, 0, sizeof call->origins);
    CLR_TRY(make_target(call, NULL, 0));
    claret_array *target = call->target, *term = target;
    if (!call->axis_count) return clr_filter_each_axis(call, 0, NULL, NULL);
    /* Integers are cut after each axis. */
    if (call->axis_count <= 3 && clr_is_inexact(target->dtype) && clr_image_call_has_one_mode(call))
        return laplace_at_once(call);
    claret_window line = {.shape = {1, &three}, .weights = (double[]){1, -2, 1}};
    for (int k = 0; k < call->axis_count; k++) {
        if (k == 1)
            CLR_HOLD(work, clr_array_allocate, &term, work->queue, target->dtype,
                     claret_array_shape(target), NULL);
        CLR_TRY(correlate_parts(call, term, call->image, &(correlation){&line, k, 1, false, true}));
        if (k) CLR_TRY(clr_work_assign(work, target, CLR_OP2(work, ADD, target, term)));
    }
    return CLARET_OK;
}

claret_status claret_laplace(claret_array **out, claret_queue *queue, const claret_array *image,
                             const claret_ndimage_options *options)
{
    CLR_START_FILTER(call, "laplace");
    return clr_image_call_finish(out, &call, laplace(&call));
}
