/* map_coordinates and affine_transform: they find a spline's coefficients, and then evaluate it. */
#include "base/alloc.h"
#include "linalg/operands.h"
#include "ndimage/interpolation/spline_filter.h"
#include "ndimage/launch.h"
#include "program/launch/group_limit.h"

#include <claret/arrange.h>
#include <math.h>
#include <string.h>

extern const char clr_interpolate_cl[];

enum {
    GPU_GROUP = 128,
    /* With few taps and many results, a work-item needs several points to hide its loads' delay. */
    GPU_LANES = 4,
    LEAST_RESULTS_FOR_LANES = 1 << 18,
    CPU_LANES = 8,
    CPU_RUN = 128,
    /* SciPy finds the coefficients of an image with so wide a border, where a mode has no period.
     */
    PADDING = 12,
    PLAN_HEAD_WORDS = 8,
    MOST_PLAN_WORDS = PLAN_HEAD_WORDS + CLARET_MAX_DIMS * (3 + 4 + CLARET_MAX_DIMS),
};

/* One of `points` and `map` is set. */
typedef struct resampling {
    clr_image_call call;
    int order;
    const claret_array *points;
    const claret_affine_map *map;
    int columns[CLARET_MAX_DIMS]; /* of the map, for each axis of the result; -1 where it is kept */
    claret_dtype value;           /* of the spline's weights and sums */
    int padding;
} resampling;

/* An axis of the result, as the kernel counts along it. */
typedef struct result_axis {
    int64_t extent, target_stride, stride;
    int column;
} result_axis;

static claret_array *find_coefficients(resampling *r, claret_array *image, double cval)
{
    clr_image_call *call = &r->call;
    clr_work *work = &call->work;
    claret_boundary mode = call->modes[0];
    if (mode == CLARET_BOUNDARY_NEAREST || mode == CLARET_BOUNDARY_GRID_CONSTANT) {
        int64_t widths[CLARET_MAX_DIMS][2] = {{0}};
        for (int k = 0; k < call->axis_count; k++)
            widths[call->axes[k]][0] = widths[call->axes[k]][1] = r->padding = PADDING;
        claret_value border = claret_value_float(clr_is_float(image->dtype) ? cval : trunc(cval));
        claret_pad_options options = {.size = sizeof options, .mode = CLARET_PAD_EDGE};
        if (mode == CLARET_BOUNDARY_GRID_CONSTANT)
            options = (claret_pad_options){.size = sizeof options, .values = {1, &border}};
        claret_value wide = clr_work_cast(work, CLARET_VALUE(image), r->value);
        image = CLR_STEP(work, claret_pad, work->queue, wide,
                         (claret_shape){2 * claret_array_ndim(image), widths[0]}, &options);
    }
    return CLR_STEP(work, claret_spline_filter, work->queue, image, r->order,
                    CLARET_OPTIONS(claret_ndimage_options, .dtype = r->value,
                                   .axes = call->options.axes, .modes = {1, &mode}));
}

static int list_result_axes(result_axis *axes, const resampling *r, const claret_array *target,
                            const claret_array *source)
{
    int count = 0;
    for (int a = 0; a < target->layout.ndim; a++) {
        result_axis axis = {target->layout.shape[a], clr_element_stride(target, a), 0,
                            r->points ? -1 : r->columns[a]};
        if (axis.column < 0)
            axis.stride =
                r->points ? clr_element_stride(r->points, a + 1) : clr_element_stride(source, a);
        const result_axis *outer = count ? &axes[count - 1] : NULL;
        if (outer && outer->column < 0 && axis.column < 0 &&
            outer->stride == axis.stride * axis.extent &&
            outer->target_stride == axis.target_stride * axis.extent) {
            axis.extent *= outer->extent;
            count--;
        }
        axes[count++] = axis;
    }
    if (!count) axes[count++] = (result_axis){.extent = 1, .column = -1};
    return count;
}

static int64_t real_bits(const resampling *r, const double *list, size_t index)
{
    return clr_number_bits(list ? list[index] : 0, clr_widest_real(&r->call.work));
}

/* Writes the two lists of Plan, in interpolate.cl, and gives their end. */
static int64_t *write_axes(int64_t *next, const resampling *r, const claret_array *source,
                           const result_axis *results, int result_count)
{
    const clr_image_call *call = &r->call;
    const claret_affine_map *map = r->map;
    for (int k = 0; k < call->axis_count; k++) {
        *next++ = source->layout.shape[call->axes[k]];
        *next++ = clr_element_stride(source, call->axes[k]);
        *next++ = real_bits(r, map ? map->offset : NULL, (size_t)k);
    }
    for (const result_axis *axis = results; axis < results + result_count; axis++) {
        bool is_mapped = map && axis->column >= 0;
        size_t column = (size_t)axis->column;
        *next++ = axis->extent;
        *next++ = axis->target_stride;
        *next++ = axis->stride;
        *next++ = is_mapped ? real_bits(r, map->shift, column) : 0;
        for (size_t k = 0; k < (size_t)call->axis_count; k++)
            *next++ = is_mapped ? real_bits(r, map->matrix, k * map->shape.ndim + column) : 0;
    }
    return next;
}

static claret_status plan_and_launch(const resampling *r, claret_array *target,
                                     const claret_array *source, double cval)
{
    const clr_image_call *call = &r->call;
    claret_queue *queue = call->work.queue;
    const claret_array *points = r->points ? r->points : source;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, queue, CLR_PATTERN_FILTER));
    result_axis results[CLARET_MAX_DIMS];
    int result_count = list_result_axes(results, r, target, source);
    int64_t size = claret_array_size(target), row = results[result_count - 1].extent;
    bool wants_lanes = r->order < 2 && call->axis_count <= 2 && size >= LEAST_RESULTS_FOR_LANES &&
                       row >= 2 * GPU_LANES * CLR_WARP;
    int lanes = !tuning.gpu_shape ? CPU_LANES : wants_lanes ? GPU_LANES : 1;
    int spacing = tuning.gpu_shape && lanes > 1 ? CLR_WARP : 1,
        run = tuning.gpu_shape ? 1 : CPU_RUN;
    int64_t packs = size / row * clr_divide_up(row, lanes * spacing) * spacing;
    int64_t words[MOST_PLAN_WORDS];
    int64_t head[PLAN_HEAD_WORDS] = {clr_array_first_byte(source),    clr_array_first_byte(target),
                                     clr_array_first_byte(points),    packs,
                                     clr_element_stride(points, 0),   call->modes[0],
                                     clr_number_bits(cval, r->value), r->padding};
    memcpy(words, head, sizeof head);
    int64_t *end = write_axes(words + PLAN_HEAD_WORDS, r, source, results, result_count);
    clr_argument arguments[] = {{.value = words, .size = (size_t)(end - words) * sizeof *words},
                                {.buffer = source->buffer},
                                {.buffer = target->buffer, .write = true},
                                {.buffer = points->buffer}};
    if (arguments[0].size + 3 * sizeof(uint64_t) > queue->device->capabilities.max_parameter_bytes)
        return clr_fail(CLARET_ERROR_LIMIT, "%s: %d axes are too many for %s", call->name,
                        call->axis_count, queue->device->capabilities.info.name);
    clr_ndimage_kernel kernel = {
        .entry = "interpolate",
        .sources = {clr_interpolate_cl},
        .dtypes = {{"SOURCE", source->dtype},
                   {"TARGET", target->dtype},
                   {"VALUE", r->value},
                   {"REAL", clr_widest_real(&call->work)},
                   {"GIVEN", points->dtype}},
        .constants = {{"AXES", call->axis_count},
                      {"RESULT_AXES", result_count},
                      {"ORDER", r->order},
                      {"READS_POINTS", r->points != NULL},
                      {"GRID_IS_CONSTANT", call->modes[0] == CLARET_BOUNDARY_GRID_CONSTANT},
                      {"SPACING", spacing},
                      {"RUN", run}},
        .group = clr_ndimage_group(queue, &tuning, GPU_GROUP),
        .lanes = lanes,
        .wide_index = clr_needs_wide_index(source) || clr_needs_wide_index(target) ||
                      clr_needs_wide_index(points)};
    int64_t groups = clr_divide_up(packs, (int64_t)run * kernel.group);
    return clr_ndimage_launch(queue, &tuning, &kernel, groups, arguments, CLR_COUNT(arguments));
}

static claret_status evaluate(const resampling *r, claret_array *target, const claret_array *source,
                              double cval)
{
    CLR_RETURN_FITTED(plan_and_launch(r, target, source, cval));
}

static claret_status resample(resampling *r, claret_shape shape)
{
    clr_image_call *call = &r->call;
    clr_work *work = &call->work;
    CLR_TRY(clr_check_spline_order(call, r->order));
    CLR_TRY(clr_image_call_check_one_mode(call));
    if (!call->axis_count) return clr_fail(CLARET_ERROR_VALUE, "%s needs an axis", call->name);
    bool is_complex = clr_is_complex(call->image->dtype);
    CLR_TRY(clr_image_call_target(call, shape, is_complex));
    if (r->points) CLR_TRY(clr_image_call_keep_apart(call, r->points));
    if (!clr_shape_count(shape)) return CLARET_OK;
    if (!claret_array_size(call->image))
        return clr_fail(CLARET_ERROR_VALUE, "%s: an empty image has no value anywhere", call->name);
    bool is_narrow = clr_real_dtype(call->image->dtype) == CLARET_F32 &&
                     clr_real_dtype(call->target->dtype) == CLARET_F32;
    r->value = is_narrow ? CLARET_F32 : clr_widest_real(work);
    for (int part = 0; part <= is_complex; part++) {
        double cval = call->options.cval[part];
        claret_array *target = clr_steps_part(work, call->target, part);
        claret_array *source = clr_steps_part(work, call->image, part);
        if (source && r->order > 1 && !call->options.no_prefilter)
            source = find_coefficients(r, source, cval);
        if (!target || !source) break;
        CLR_TRY(evaluate(r, target, source, cval));
    }
    return work->status;
}

static claret_status sample_points(resampling *r, const claret_array *points)
{
    clr_image_call *call = &r->call;
    CLR_REQUIRE(points);
    CLR_TRY(clr_check_operand(points, call->work.queue, call->name));
    CLR_TRY(clr_check_precision(call->work.queue, points->dtype, call->name));
    if (clr_is_complex(points->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s: the coordinates are complex", call->name);
    claret_shape shape = claret_array_shape(points);
    int ndim = call->image->layout.ndim;
    if (!shape.ndim || shape.dims[0] != ndim || call->axis_count != ndim)
        return clr_fail(CLARET_ERROR_VALUE,
                        "%s needs a coordinate for each of %d axes, and their shape is %s",
                        call->name, ndim, clr_shape_format(shape).text);
    r->points = clr_steps_cast(&call->work, points, clr_without_half(points->dtype));
    CLR_TRY(call->work.status);
    return resample(r, (claret_shape){shape.ndim - 1, shape.dims + 1});
}

claret_status claret_map_coordinates(claret_array **out, claret_queue *queue,
                                     const claret_array *image, const claret_array *coordinates,
                                     int order, const claret_ndimage_options *options)
{
    CLR_OUTPUT(out);
    resampling r = {.order = order};
    CLR_TRY(clr_image_call_start(&r.call, "map_coordinates", queue, image, options,
                                 CLARET_BOUNDARY_CONSTANT));
    return clr_image_call_finish(out, &r.call, sample_points(&r, coordinates));
}

static claret_status transform(resampling *r, const claret_affine_map *map)
{
    clr_image_call *call = &r->call;
    CLR_REQUIRE(map);
    CLR_REQUIRE(map->matrix);
    CLR_TRY(clr_shape_check(map->shape, 1));
    r->map = map;
    size_t ndim = claret_array_ndim(call->image), count = (size_t)call->axis_count;
    if (count == ndim && map->shape.ndim != ndim) {
        for (int a = 0; a < (int)map->shape.ndim; a++)
            r->columns[a] = a;
        return resample(r, map->shape);
    }
    if (map->shape.ndim != count)
        return clr_fail(CLARET_ERROR_VALUE, "%s: the map has %zu columns, for %zu axes", call->name,
                        map->shape.ndim, count);
    int64_t dims[CLARET_MAX_DIMS];
    for (size_t a = 0; a < ndim; a++) {
        dims[a] = call->image->layout.shape[a];
        r->columns[a] = -1;
    }
    for (int k = 0; k < call->axis_count; k++) {
        dims[call->axes[k]] = map->shape.dims[k];
        r->columns[call->axes[k]] = k;
    }
    return resample(r, (claret_shape){ndim, dims});
}

claret_status claret_affine_transform(claret_array **out, claret_queue *queue,
                                      const claret_array *image, const claret_affine_map *map,
                                      int order, const claret_ndimage_options *options)
{
    CLR_OUTPUT(out);
    resampling r = {.order = order};
    CLR_TRY(clr_image_call_start(&r.call, "affine_transform", queue, image, options,
                                 CLARET_BOUNDARY_CONSTANT));
    return clr_image_call_finish(out, &r.call, transform(&r, map));
}
