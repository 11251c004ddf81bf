/* pad. It grows an array in rounds, each recorded as writes of blocks that read only the round's
 * source, so that the graph can turn them into index arithmetic. */
#include "base/alloc.h"
#include "base/options.h"
#include "graph/trees/trees.h"
#include "ops/work.h"
#include "patterns/map.h"

#include <claret/arrange.h>
#include <claret/ops.h>
#include <claret/ranges.h>
#include <claret/statistics.h>
#include <claret/view.h>
#include <inttypes.h>

enum { BEFORE, AFTER, SIDES };

/* Each axis triples the number of blocks, so further ones get a round of their own. */
enum { MOST_AXES_AT_ONCE = 3 };

typedef struct padding {
    clr_work *work;
    claret_pad_options options;
    const claret_array *original;
    int order[CLARET_MAX_DIMS];
    int64_t missing[CLARET_MAX_DIMS][SIDES]; /* the widths that no round has added yet */
} padding;

/* The places that a round adds at one end of an axis. */
typedef struct border {
    int64_t width;
    int64_t first, step; /* the places of the source that it copies, if the mode copies */
} border;

typedef struct pad_round {
    const claret_array *source;
    claret_array *result;
    border borders[CLARET_MAX_DIMS][SIDES];
} pad_round;

/* A list has one item for all sides, or one pair for all axes, or a pair for each axis. */
static size_t place_in_list(size_t count, int axis, int side)
{
    return (size_t)(SIDES * axis + side) % count;
}

static claret_status check_list(size_t count, const void *items, size_t ndim, const char *what)
{
    if (count && !items) return clr_fail(CLARET_ERROR_VALUE, "the list of %s is NULL", what);
    if (count == 1 || count == SIDES || count == SIDES * ndim) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "pad takes 1 or 2 %s, or 2 for each of the %zu axes, but not %zu", what, ndim,
                    count);
}

static claret_status check_lengths(claret_shape list, size_t ndim, const char *what)
{
    CLR_TRY(check_list(list.ndim, list.dims, ndim, what));
    for (size_t i = 0; i < list.ndim; i++)
        if (list.dims[i] < 0)
            return clr_fail(CLARET_ERROR_VALUE, "%s cannot be negative, as %" PRId64 " is", what,
                            list.dims[i]);
    return CLARET_OK;
}

static bool takes_statistic(claret_pad_mode mode)
{
    return mode >= CLARET_PAD_MAXIMUM;
}

static bool computes_borders(const claret_pad_options *options)
{
    return options->odd || options->mode == CLARET_PAD_LINEAR_RAMP ||
           takes_statistic(options->mode);
}

static claret_status check_values(const claret_pad_options *options, size_t ndim)
{
    if (options->mode != CLARET_PAD_CONSTANT && options->mode != CLARET_PAD_LINEAR_RAMP)
        return clr_fail(CLARET_ERROR_VALUE, "only a constant and a linear ramp take values");
    CLR_TRY(check_list(options->values.count, options->values.items, ndim, "values"));
    for (size_t i = 0; i < options->values.count; i++) {
        claret_value value = options->values.items[i];
        if ((value.kind == CLARET_VALUE_ARRAY && value.as.array && value.as.array->layout.ndim) ||
            (value.kind == CLARET_VALUE_EXPR && value.as.expr && value.as.expr->layout.ndim))
            return clr_fail(CLARET_ERROR_VALUE, "value %zu must be a single element", i);
    }
    return CLARET_OK;
}

static claret_status check_stat_lengths(const claret_pad_options *options,
                                        const claret_array *array)
{
    if (!takes_statistic(options->mode))
        return clr_fail(CLARET_ERROR_VALUE,
                        "only a maximum, minimum, mean or median takes stat lengths");
    claret_shape lengths = options->stat_lengths;
    CLR_TRY(check_lengths(lengths, claret_array_ndim(array), "stat lengths"));
    if (options->mode >= CLARET_PAD_MEAN || !claret_array_size(array)) return CLARET_OK;
    for (size_t i = 0; i < lengths.ndim; i++)
        if (!lengths.dims[i])
            return clr_fail(CLARET_ERROR_VALUE, "a stat length of 0 gives no value to pad with");
    return CLARET_OK;
}

static claret_status check_options(const claret_pad_options *options, const claret_array *array)
{
    claret_pad_mode mode = options->mode;
    if ((unsigned)mode > CLARET_PAD_MEDIAN)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a mode of padding", (int)mode);
    if (options->odd && mode != CLARET_PAD_REFLECT && mode != CLARET_PAD_SYMMETRIC)
        return clr_fail(CLARET_ERROR_VALUE, "only a reflection can be odd");
    if (options->values.count) CLR_TRY(check_values(options, claret_array_ndim(array)));
    if (options->stat_lengths.ndim) CLR_TRY(check_stat_lengths(options, array));
    if (clr_is_number(array->dtype) || !computes_borders(options)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "this mode of padding computes, so it needs numbers, not %s",
                    claret_dtype_name(array->dtype));
}

static claret_status read_widths(padding *p, claret_shape widths)
{
    clr_layout padded = p->original->layout;
    CLR_TRY(check_lengths(widths, (size_t)padded.ndim, "widths"));
    bool reads_array =
        p->options.mode != CLARET_PAD_CONSTANT && p->options.mode != CLARET_PAD_EMPTY;
    for (int axis = 0; axis < padded.ndim; axis++) {
        for (int side = BEFORE; side < SIDES; side++) {
            int64_t width = widths.dims[place_in_list(widths.ndim, axis, side)];
            if (width && reads_array && !padded.shape[axis])
                return clr_fail(CLARET_ERROR_VALUE,
                                "axis %d is empty, so it has no elements to pad with", axis);
            if (__builtin_add_overflow(padded.shape[axis], width, &padded.shape[axis]))
                return clr_fail(CLARET_ERROR_LIMIT, "so wide a border is too large an array");
            p->missing[axis][side] = width;
        }
    }
    return clr_shape_check(clr_layout_shape(&padded), padded.item);
}

/* As in NumPy, an axis of one element is reflected by repeating it. */
static claret_pad_mode mode_along(const padding *p, int axis)
{
    claret_pad_mode mode = p->options.mode;
    bool repeats =
        mode == CLARET_PAD_WRAP || mode == CLARET_PAD_REFLECT || mode == CLARET_PAD_SYMMETRIC;
    return repeats && p->original->layout.shape[axis] == 1 ? CLARET_PAD_EDGE : mode;
}

/* A round copies at most the whole periods that its source has, so a wide border grows as NumPy's
 * does. An odd reflection's rounding depends on that. */
static border next_border(const padding *p, int axis, int side, int64_t length)
{
    claret_pad_mode mode = mode_along(p, axis);
    int64_t width = p->missing[axis][side], last = length - 1;
    if (mode != CLARET_PAD_WRAP && mode != CLARET_PAD_REFLECT && mode != CLARET_PAD_SYMMETRIC)
        return (border){width, side == BEFORE ? 0 : last, 0};
    int64_t skipped = mode == CLARET_PAD_REFLECT; /* the edge itself */
    int64_t period = p->original->layout.shape[axis] - skipped;
    int64_t periods = (length - skipped) / period * period;
    width = CLR_MIN(width, periods);
    if (mode == CLARET_PAD_WRAP)
        return (border){width, side == BEFORE ? periods - width : length - periods, 1};
    return (border){width, side == BEFORE ? width - 1 + skipped : last - skipped, -1};
}

static bool lacks_border(const padding *p, int axis)
{
    return p->missing[axis][BEFORE] || p->missing[axis][AFTER];
}

static bool is_complete(const padding *p)
{
    for (int axis = 0; axis < p->original->layout.ndim; axis++)
        if (lacks_border(p, axis)) return false;
    return true;
}

/* Chooses the borders of the first axes that lack some, and makes the array that will have them. */
static claret_status start_round(pad_round *r, padding *p, const claret_array *source, int axes)
{
    *r = (pad_round){.source = source};
    clr_layout grown = source->layout;
    for (int axis = 0; axis < grown.ndim && axes; axis++) {
        if (!lacks_border(p, axis)) continue;
        axes--;
        for (int side = BEFORE; side < SIDES; side++) {
            border added = next_border(p, axis, side, source->layout.shape[axis]);
            r->borders[axis][side] = added;
            p->missing[axis][side] -= added.width;
            grown.shape[axis] += added.width;
        }
    }
    return clr_work_empty_in(&r->result, p->work, source->dtype, clr_layout_shape(&grown),
                             p->order);
}

static void narrow(clr_layout *layout, int axis, int64_t first, int64_t length, int64_t step)
{
    layout->offset += first * layout->strides[axis];
    layout->shape[axis] = length;
    layout->strides[axis] *= step;
}

static void narrow_to_middle(clr_layout *place, const pad_round *r, int axis)
{
    narrow(place, axis, r->borders[axis][BEFORE].width, r->source->layout.shape[axis], 1);
}

static void narrow_to_border(clr_layout *place, const pad_round *r, int axis, int side)
{
    int64_t width = r->borders[axis][side].width;
    narrow(place, axis, side == BEFORE ? 0 : place->shape[axis] - width, width, 1);
}

static claret_status view_of(claret_array **out, clr_work *work, const claret_array *array,
                             const clr_layout *layout)
{
    return clr_work_hold(work, out, clr_array_view(out, array, array->dtype, layout));
}

/* Copies each block that lies in the borders of exactly `count` of the axes from `axis` on. */
static claret_status copy_blocks(clr_work *work, const pad_round *r, clr_layout to, clr_layout from,
                                 int axis, int count)
{
    if (axis == to.ndim) {
        if (count || !clr_shape_count(clr_layout_shape(&to))) return CLARET_OK;
        claret_array *target, *source;
        CLR_TRY(view_of(&target, work, r->result, &to));
        CLR_TRY(view_of(&source, work, r->source, &from));
        return clr_record_copy(work->queue, target, source);
    }
    for (int side = BEFORE; side < SIDES && count; side++) {
        border own = r->borders[axis][side];
        if (!own.width) continue;
        clr_layout place = to, origin = from;
        narrow_to_border(&place, r, axis, side);
        narrow(&origin, axis, own.first, own.width, own.step);
        CLR_TRY(copy_blocks(work, r, place, origin, axis + 1, count - 1));
    }
    narrow_to_middle(&to, r, axis);
    return copy_blocks(work, r, to, from, axis + 1, count);
}

/* The middle comes first and the corners last. Most stencils read no corner, and the graph passes
 * over the last writes to an array if nothing reads them. */
static claret_status copy_outwards(clr_work *work, const pad_round *r, int most_borders)
{
    for (int count = 0; count <= most_borders; count++)
        CLR_TRY(copy_blocks(work, r, r->result->layout, r->source->layout, 0, count));
    return CLARET_OK;
}

/* As in NumPy, a corner takes the value of its last axis. */
static claret_status fill_borders(const padding *p, const pad_round *r)
{
    claret_values values = p->options.values;
    clr_layout rest = r->result->layout;
    for (int axis = rest.ndim; axis-- > 0; narrow_to_middle(&rest, r, axis)) {
        for (int side = BEFORE; side < SIDES; side++) {
            clr_layout place = rest;
            narrow_to_border(&place, r, axis, side);
            if (!clr_shape_count(clr_layout_shape(&place))) continue;
            claret_array *target;
            CLR_TRY(view_of(&target, p->work, r->result, &place));
            CLR_TRY(clr_work_assign(p->work, target,
                                    values.items[place_in_list(values.count, axis, side)]));
        }
    }
    return CLARET_OK;
}

/* One value goes under the whole array, so that a reader has only one box to test for. */
static claret_status pad_with_constants(const padding *p, const pad_round *r)
{
    claret_values values = p->options.values;
    if (values.count > 1)
        CLR_TRY(fill_borders(p, r));
    else if (values.count)
        CLR_TRY(clr_work_assign(p->work, r->result, values.items[0]));
    else if (clr_is_recordable(p->work->queue, r->result->dtype))
        CLR_TRY(clr_work_assign(p->work, r->result, CLARET_VALUE(0)));
    else
        CLR_TRY(clr_clear(p->work->queue, r->result));
    return copy_outwards(p->work, r, 0);
}

static claret_status view_end(claret_array **out, clr_work *work, const claret_array *array,
                              int axis, int side, int64_t length)
{
    int64_t start = side == BEFORE ? 0 : array->layout.shape[axis] - length;
    return clr_work_part(out, work, array, axis, start, length);
}

static claret_status reflect_oddly(claret_value *out, const padding *p, const pad_round *r,
                                   int axis, int side)
{
    clr_work *work = p->work;
    border own = r->borders[axis][side];
    clr_layout origin = r->source->layout;
    narrow(&origin, axis, own.first, own.width, own.step);
    claret_array *edge, *mirrored;
    CLR_TRY(view_end(&edge, work, r->source, axis, side, 1));
    CLR_TRY(view_of(&mirrored, work, r->source, &origin));
    *out = mode_along(p, axis) == CLARET_PAD_EDGE
               ? CLARET_VALUE(edge)
               : CLR_OP2(work, SUBTRACT, CLR_OP2(work, MULTIPLY, 2, edge), mirrored);
    return work->status;
}

static claret_status make_ramp(claret_value *out, const padding *p, const pad_round *r, int axis,
                               int side)
{
    clr_work *work = p->work;
    claret_values ends = p->options.values;
    /* NumPy's default is an int64, so it makes the ramps of any floats in float64. */
    claret_value end = ends.count ? ends.items[place_in_list(ends.count, axis, side)]
                                  : claret_value_typed(CLARET_VALUE(0), CLARET_I64);
    claret_array *edge, *ramp;
    CLR_TRY(view_end(&edge, work, r->source, axis, side, 1));
    CLR_HOLD(work, claret_squeeze, &edge, edge, CLARET_AXES(axis));
    CLR_HOLD(work, claret_linspace, &ramp, work->queue, end, CLARET_VALUE(edge),
             r->borders[axis][side].width,
             CLARET_OPTIONS(claret_linspace_options, .dtype = edge->dtype, .exclude_stop = true,
                            .axis = CLARET_AXES(axis)));
    if (side == AFTER) CLR_HOLD(work, claret_flip, &ramp, ramp, CLARET_AXES(axis));
    *out = CLARET_VALUE(ramp);
    return CLARET_OK;
}

static int64_t stat_length(const padding *p, int axis, int side)
{
    claret_shape given = p->options.stat_lengths;
    int64_t whole = p->original->layout.shape[axis];
    return given.ndim ? CLR_MIN(given.dims[place_in_list(given.ndim, axis, side)], whole) : whole;
}

/* On entry, `*out` is the other side's statistic, if that has been taken. */
static claret_status take_statistic(claret_value *out, const padding *p, const pad_round *r,
                                    int axis, int side)
{
    clr_work *work = p->work;
    int64_t whole = r->source->layout.shape[axis];
    if (out->kind && stat_length(p, axis, BEFORE) == whole && stat_length(p, axis, AFTER) == whole)
        return CLARET_OK;
    claret_pad_mode mode = p->options.mode;
    claret_reduction reduction = mode == CLARET_PAD_MEAN      ? CLARET_MEAN
                                 : mode == CLARET_PAD_MAXIMUM ? CLARET_MAX
                                                              : CLARET_MIN;
    claret_array *end, *found;
    CLR_TRY(view_end(&end, work, r->source, axis, side, stat_length(p, axis, side)));
    if (mode == CLARET_PAD_MEDIAN)
        CLR_HOLD(
            work, claret_median, &found, work->queue, CLARET_VALUE(end),
            CLARET_OPTIONS(claret_median_options, .axes = CLARET_AXES(axis), .keepdims = true));
    else
        CLR_HOLD(
            work, claret_reduce, &found, work->queue, reduction, CLARET_VALUE(end),
            CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(axis), .keepdims = true));
    bool rounds = mode >= CLARET_PAD_MEAN && clr_is_integer(end->dtype);
    *out = rounds ? CLR_OP1(work, RINT, found) : CLARET_VALUE(found);
    return work->status;
}

static claret_status compute_borders(const padding *p, const pad_round *r, int axis)
{
    claret_value value = {0};
    for (int side = BEFORE; side < SIDES; side++) {
        int64_t width = r->borders[axis][side].width;
        if (!width) continue;
        CLR_TRY(p->options.odd                     ? reflect_oddly(&value, p, r, axis, side)
                : takes_statistic(p->options.mode) ? take_statistic(&value, p, r, axis, side)
                                                   : make_ramp(&value, p, r, axis, side));
        claret_array *target;
        CLR_TRY(view_end(&target, p->work, r->result, axis, side, width));
        CLR_TRY(clr_work_assign(p->work, target, value));
    }
    return CLARET_OK;
}

static claret_status run_round(pad_round *r, padding *p, const claret_array *source)
{
    claret_pad_mode mode = p->options.mode;
    if (mode == CLARET_PAD_CONSTANT || mode == CLARET_PAD_EMPTY) {
        CLR_TRY(start_round(r, p, source, CLARET_MAX_DIMS));
        return mode == CLARET_PAD_EMPTY ? copy_outwards(p->work, r, 0) : pad_with_constants(p, r);
    }
    if (!computes_borders(&p->options)) {
        CLR_TRY(start_round(r, p, source, MOST_AXES_AT_ONCE));
        return copy_outwards(p->work, r, MOST_AXES_AT_ONCE);
    }
    /* An axis's borders are computed from those of the axes before it. */
    CLR_TRY(start_round(r, p, source, 1));
    CLR_TRY(copy_outwards(p->work, r, 0));
    for (int axis = 0; axis < source->layout.ndim; axis++)
        CLR_TRY(compute_borders(p, r, axis));
    return CLARET_OK;
}

static claret_status pad(claret_array **out, padding *p, claret_value operand, claret_shape widths)
{
    CLR_TRY(clr_work_array(out, p->work, operand));
    const clr_layout *layout = &(p->original = *out)->layout;
    CLR_TRY(check_options(&p->options, p->original));
    CLR_TRY(read_widths(p, widths));
    /* The result is in Fortran's order if the operand is in that one alone. */
    size_t ndim = (size_t)layout->ndim;
    bool is_empty = !claret_array_size(p->original);
    if (is_empty || clr_layout_is_dense(layout, NULL) ||
        !clr_layout_is_dense(layout, clr_order_axes(p->order, ndim, CLARET_ORDER_F)))
        clr_order_axes(p->order, ndim, CLARET_ORDER_C);
    /* An empty axis stays empty in the other modes, so there is nothing to write. */
    if (is_empty && p->options.mode != CLARET_PAD_CONSTANT) p->options.mode = CLARET_PAD_EMPTY;
    do {
        pad_round r;
        CLR_TRY(run_round(&r, p, *out));
        *out = r.result;
    } while (!is_complete(p));
    return CLARET_OK;
}

claret_status claret_pad(claret_array **out, claret_queue *queue, claret_value operand,
                         claret_shape widths, const claret_pad_options *options)
{
    CLR_OUTPUT(out);
    clr_work work;
    padding p = {.work = &work};
    CLR_TRY(clr_options_read(&p.options, sizeof p.options, options));
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, pad(out, &p, operand, widths));
}
