/* bincount, histogram and histogramdd, with NumPy's dtypes and checks. */
#include "patterns/histogram/histogram.h"

#include "base/alloc.h"
#include "base/options.h"
#include "graph/limits.h"
#include "graph/trees/trees.h"
#include "ops/epilogue.h"
#include "ops/histogram/bin_edges.h"
#include "ops/readback.h"
#include "ops/work.h"
#include "patterns/map.h"

#include <claret/ops.h>
#include <claret/ranges.h>
#include <math.h>
#include <stdio.h>

extern const char clr_find_bins_cl[];

enum {
    MOST_RESULTS = 4,
    /* Up to these, a GPU compares every element with every bin in the time of a launch or two. */
    MOST_COMPARED_BINS = 64,
    MOST_COMPARISONS = 1 << 22,
};

/* One call. The work holds everything here. */
typedef struct histogram_work {
    clr_work work;
    claret_expr *values, *weights;
    claret_array *sums;
    claret_array *edges; /* dense, and of the dtype in which the values are compared */
    bool guessed;
    claret_array *found; /* in a histogramdd, receives each value's bin along one axis */
} histogram_work;

static claret_status read_operands(histogram_work *t, claret_value values, claret_value weights)
{
    CLR_TRY(clr_work_node(&t->values, &t->work, values));
    if (!weights.kind) return CLARET_OK;
    CLR_TRY(clr_work_node(&t->weights, &t->work, weights));
    if (!clr_is_number(t->weights->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "weights are numbers, not %s",
                        claret_dtype_name(t->weights->dtype));
    if (clr_shape_equal(clr_node_shape(t->weights), clr_node_shape(t->values))) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the weights have shape %s, and the values %s",
                    clr_shape_format(clr_node_shape(t->weights)).text,
                    clr_shape_format(clr_node_shape(t->values)).text);
}

static claret_status add_to_bins(claret_queue *queue, const clr_elements *elements, void *user)
{
    const histogram_work *t = user;
    return clr_histogram(queue, t->sums, elements, t->weights != NULL);
}

/* Fuses the results, followed by any weights, into the consumer's kernel. */
static claret_status consume_weighted(histogram_work *t, claret_values results,
                                      clr_consumer *consume)
{
    claret_expr *nodes[MOST_RESULTS];
    size_t count = 0;
    for (; count < results.count; count++)
        CLR_TRY(clr_work_node(&nodes[count], &t->work, results.items[count]));
    if (t->weights)
        CLR_TRY(clr_work_node(&nodes[count++], &t->work,
                              clr_work_cast(&t->work, CLARET_VALUE(t->weights), t->sums->dtype)));
    return clr_run_fused(t->work.queue, (const claret_expr *const *)nodes, count, consume, t);
}

static claret_status check_bincount(const histogram_work *t, int64_t minlength)
{
    if (t->values->layout.ndim != 1)
        return clr_fail(CLARET_ERROR_VALUE, "bincount takes one dimension, not %d",
                        t->values->layout.ndim);
    if (t->values->dtype != CLARET_BOOL && !clr_is_integer(t->values->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "bincount counts integers, not %s",
                        claret_dtype_name(t->values->dtype));
    if (t->weights && clr_is_complex(t->weights->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "bincount takes real weights, not %s",
                        claret_dtype_name(t->weights->dtype));
    if (minlength < 0) return clr_fail(CLARET_ERROR_VALUE, "bincount: minlength is negative");
    return CLARET_OK;
}

/* Each bin looks at every element. That is arithmetic in the graph, so it shares a launch with the
 * work around it, and with other counts of the same values. */
static claret_status count_by_comparing(histogram_work *t, claret_dtype dtype, int64_t length)
{
    clr_work *work = &t->work;
    claret_shape column = CLARET_SHAPE(t->values->layout.shape[0], 1);
    claret_array *bins, *values, *weights;
    CLR_HOLD(work, claret_arange, &bins, work->queue, CLARET_VALUE(0), CLARET_VALUE(length),
             CLARET_VALUE(1), CLARET_I64);
    CLR_TRY(clr_work_array(&values, work, CLARET_VALUE(t->values)));
    CLR_HOLD(work, claret_reshape_view, &values, values, column);
    claret_value terms = CLR_OP2(work, EQUAL, values, bins);
    if (t->weights) {
        CLR_TRY(clr_work_array(&weights, work, CLARET_VALUE(t->weights)));
        CLR_HOLD(work, claret_reshape_view, &weights, weights, column);
        terms = CLR_WHERE(work, terms, clr_work_cast(work, CLARET_VALUE(weights), dtype), 0);
    }
    CLR_TRY(work->status);
    return clr_work_hold(
        work, &t->sums,
        claret_reduce(&t->sums, work->queue, CLARET_SUM, terms,
                      CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(0))));
}

static claret_status bincount(histogram_work *t, int64_t length)
{
    clr_work *work = &t->work;
    CLR_TRY(check_bincount(t, length));
    clr_number extremes[2] = {{.integer = 0}, {.integer = -1}};
    bool is_empty = !t->values->layout.shape[0];
    const claret_array *array = t->values->kind == CLR_NODE_ARRAY ? t->values->as.array : NULL;
    clr_limits known = array ? clr_array_limits(array) : (clr_limits){0};
    if (!is_empty && (!known.end || known.may_be_negative || known.end > length)) {
        CLR_TRY(clr_read_extremes(extremes, work->queue, t->values));
        if (array && extremes[0].integer >= 0 && extremes[1].integer < INT64_MAX)
            clr_array_set_limits(array, (clr_limits){(int64_t)extremes[1].integer + 1, false});
    }
    if (extremes[0].integer < 0 || extremes[1].integer >= INT64_MAX)
        return clr_fail(CLARET_ERROR_VALUE, "bincount has no bin for %.0f",
                        extremes[extremes[0].integer >= 0].real);
    length = CLR_MAX(length, (int64_t)extremes[1].integer + 1);
    claret_dtype dtype = t->weights && !is_empty ? CLARET_F64 : CLARET_I64;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_ARITHMETIC));
    if (tuning.gpu_shape && !is_empty && length <= MOST_COMPARED_BINS &&
        (clr_integer)t->values->layout.shape[0] * length <= MOST_COMPARISONS)
        return count_by_comparing(t, dtype, length);
    CLR_HOLD(work, claret_zeros, &t->sums, work->queue, dtype, CLARET_SHAPE(length), NULL);
    claret_value bins = clr_work_cast(work, CLARET_VALUE(t->values), CLARET_I64);
    return consume_weighted(t, CLARET_VALUES(bins), add_to_bins);
}

claret_status claret_bincount(claret_array **out, claret_queue *queue, claret_value values,
                              const claret_bincount_options *options)
{
    CLR_OUTPUT(out);
    claret_bincount_options asked;
    CLR_TRY(clr_options_read(&asked, sizeof asked, options));
    histogram_work t = {0};
    CLR_TRY(clr_work_start(&t.work, queue, CLARET_VALUES(values, asked.weights)));
    claret_status status = read_operands(&t, values, asked.weights);
    if (!status) status = bincount(&t, asked.minlength);
    *out = t.sums;
    return clr_work_give(&t.work, out, status);
}

static claret_status consume_bins(claret_queue *queue, const clr_elements *values, void *user)
{
    const histogram_work *t = user;
    char definitions[160];
    snprintf(definitions, sizeof definitions,
             "typedef %s Edge;\ntypedef %s GivenWeight;\n"
             "#define GUESSED %d\n#define WITH_WEIGHT %d\n",
             claret_dtype_c_name(t->edges->dtype),
             claret_dtype_c_name(t->weights ? t->sums->dtype : CLARET_I64), t->guessed,
             t->weights != NULL);
    clr_pointer edges = clr_pointer_to(t->edges, false);
    clr_epilogue epilogue = {.name = "find_bins",
                             .source = clr_find_bins_cl,
                             .definitions = definitions,
                             .pointers = &edges,
                             .pointer_count = 1};
    clr_elements bins = clr_epilogue_follow(&epilogue, values);
    if (t->found) return clr_map_elements(queue, &bins, (const claret_array *[]){t->found}, 1);
    return add_to_bins(queue, &bins, user);
}

/* Floats are summed in float64 where the device can: in float32, a bin stops growing at 2^24. */
static claret_dtype sum_dtype(const histogram_work *t)
{
    if (!t->weights || !clr_is_inexact(t->weights->dtype)) return CLARET_I64;
    const claret_device_info *info = &t->work.queue->device->capabilities.info;
    bool wide = info->fp64 && (info->int64_atomics || info->type == CLARET_DEVICE_CPU);
    return clr_promote(t->weights->dtype, wide ? CLARET_F64 : CLARET_F32);
}

/* The values as they are compared with the edges. NumPy holds integers to a range of integers
 * before it rounds them to floats. */
static claret_value comparable_values(histogram_work *t, const clr_bin_edges *edges,
                                      const claret_histogram_options *options)
{
    clr_work *work = &t->work;
    claret_value values = clr_work_cast(work, CLARET_VALUE(t->values), t->edges->dtype);
    if (!edges->equal || !options->low.kind || !clr_is_integer(t->values->dtype) ||
        fmax(-edges->first, edges->last) < 0x1p53)
        return values;
    claret_value above = CLR_OP2(work, GREATER_EQUAL, t->values, options->low);
    claret_value below = CLR_OP2(work, LESS_EQUAL, t->values, options->high);
    return CLR_WHERE(work, CLR_OP2(work, BITWISE_AND, above, below), values, NAN);
}

static claret_status prepare_edges(histogram_work *t, claret_array *given)
{
    claret_dtype dtype = clr_promote(t->values->dtype, given->dtype);
    if (dtype == CLARET_F16) dtype = CLARET_F32;
    if (dtype == CLARET_F64) dtype = clr_work_widest_float(&t->work);
    t->edges = given;
    if (dtype != given->dtype || !claret_array_is_contiguous(given, CLARET_ORDER_C))
        CLR_HOLD(&t->work, claret_full, &t->edges, t->work.queue, dtype, claret_array_shape(given),
                 CLARET_VALUE(given), NULL);
    return CLARET_OK;
}

static claret_status find_bins(histogram_work *t, const clr_bin_edges *edges,
                               const claret_histogram_options *options)
{
    clr_work *work = &t->work;
    CLR_TRY(prepare_edges(t, edges->array));
    /* In the order that find_bins.cl takes them. */
    claret_value results[3] = {comparable_values(t, edges, options),
                               claret_value_typed(CLARET_VALUE(edges->bins), CLARET_I32)};
    t->guessed = false;
    if (edges->equal) {
        double width = clr_round_to(edges->last - edges->first, t->edges->dtype);
        double scale = clr_round_to((double)edges->bins / width, t->edges->dtype);
        t->guessed = isnormal(scale);
        results[2] =
            CLR_OP2(work, MULTIPLY, CLR_OP2(work, SUBTRACT, results[0], edges->first), scale);
    }
    return consume_weighted(t, (claret_values){2 + t->guessed, results}, consume_bins);
}

/* `edges` has an item for each axis of the counts. */
static claret_status divide_into_density(claret_array **counts, clr_work *work,
                                         const clr_bin_edges *edges)
{
    claret_dtype dtype = clr_work_widest_float(work);
    claret_value heights = CLARET_VALUE(*counts);
    int ndim = (*counts)->layout.ndim;
    int64_t along[CLARET_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++) {
        for (int i = 0; i < ndim; i++)
            along[i] = i == axis ? claret_array_size(edges[axis].array) : 1;
        claret_array *all, *lower, *upper;
        CLR_HOLD(work, claret_reshape, &all, edges[axis].array,
                 ((claret_shape){(size_t)ndim, along}));
        CLR_TRY(clr_work_part(&lower, work, all, axis, 0, edges[axis].bins));
        CLR_TRY(clr_work_part(&upper, work, all, axis, 1, edges[axis].bins));
        claret_value widths = clr_work_cast(work, CLR_OP2(work, SUBTRACT, upper, lower), dtype);
        if (!clr_is_inexact((*counts)->dtype)) heights = clr_work_cast(work, heights, dtype);
        heights = CLR_OP2(work, DIVIDE, heights, widths);
    }
    claret_array *total;
    CLR_HOLD(work, claret_reduce, &total, work->queue, CLARET_SUM, CLARET_VALUE(*counts), NULL);
    claret_value divisor = clr_is_inexact(total->dtype)
                               ? CLARET_VALUE(total)
                               : clr_work_cast(work, CLARET_VALUE(total), dtype);
    return clr_work_array(counts, work, CLR_OP2(work, DIVIDE, heights, divisor));
}

/* Makes the values typed real numbers. */
static claret_status check_values(histogram_work *t)
{
    clr_work *work = &t->work;
    claret_dtype dtype = t->values->dtype == CLARET_BOOL ? CLARET_U8 : t->values->dtype;
    if (!clr_is_number(dtype) || clr_is_complex(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "histogram counts real numbers, not %s",
                        claret_dtype_name(dtype));
    if (dtype == t->values->dtype && !t->values->plain) return CLARET_OK;
    return clr_work_node(&t->values, work, clr_work_cast(work, CLARET_VALUE(t->values), dtype));
}

static claret_status histogram(claret_array **out, clr_bin_edges *edges, histogram_work *t,
                               const claret_histogram_options *options)
{
    clr_work *work = &t->work;
    CLR_TRY(check_values(t));
    CLR_TRY(clr_choose_edges(edges, work, t->values, t->values->dtype, options));
    if (!out) return CLARET_OK;
    CLR_HOLD(work, claret_zeros, &t->sums, work->queue, sum_dtype(t), CLARET_SHAPE(edges->bins),
             NULL);
    CLR_TRY(find_bins(t, edges, options));
    *out = t->sums;
    if (t->weights && t->weights->dtype != t->sums->dtype)
        CLR_HOLD(work, claret_cast, out, t->sums, t->weights->dtype);
    return options->density ? divide_into_density(out, work, edges) : CLARET_OK;
}

claret_status claret_histogram(claret_array **counts, claret_array **edges, claret_queue *queue,
                               claret_value values, const claret_histogram_options *options)
{
    if (counts) *counts = NULL;
    if (edges) *edges = NULL;
    claret_histogram_options asked;
    CLR_TRY(clr_options_read(&asked, sizeof asked, options));
    histogram_work t = {0};
    CLR_TRY(clr_work_start(&t.work, queue, CLARET_VALUES(values, asked.weights, asked.bins)));
    clr_bin_edges chosen;
    claret_status status = read_operands(&t, values, asked.weights);
    if (!status) status = histogram(counts, &chosen, &t, &asked);
    if (!status && edges) *edges = claret_array_retain(chosen.array);
    return counts ? clr_work_give(&t.work, counts, status) : clr_work_end(&t.work, status);
}

static claret_status check_lists(claret_values coordinates,
                                 const claret_histogramdd_options *options)
{
    if (!coordinates.count || coordinates.count > CLARET_MAX_DIMS)
        return clr_fail(CLARET_ERROR_VALUE, "a histogram has from 1 to %d dimensions, not %zu",
                        CLARET_MAX_DIMS, coordinates.count);
    CLR_REQUIRE(coordinates.items);
    const claret_values lists[] = {options->bins, options->lows, options->highs};
    for (size_t i = 0; i < CLR_COUNT(lists); i++)
        if (lists[i].count && (lists[i].count != coordinates.count || !lists[i].items))
            return clr_fail(CLARET_ERROR_VALUE, "points of %zu dimensions need as many %s, not %zu",
                            coordinates.count, i ? "ranges" : "items in bins", lists[i].count);
    return CLARET_OK;
}

static claret_value item_or_none(claret_values list, size_t index)
{
    return list.count ? list.items[index] : (claret_value){0};
}

/* Chooses the edges along one axis, and leaves each point's bin, or -1, in `t->found`. */
static claret_status bin_along(clr_bin_edges *edges, histogram_work *t, claret_value coordinate,
                               size_t axis, const claret_histogramdd_options *options)
{
    clr_work *work = &t->work;
    claret_histogram_options own = {.bins = item_or_none(options->bins, axis),
                                    .low = item_or_none(options->lows, axis),
                                    .high = item_or_none(options->highs, axis)};
    CLR_TRY(clr_work_node(&t->values, work, coordinate));
    claret_shape shape = clr_node_shape(t->values);
    if (axis && !clr_shape_equal(shape, claret_array_shape(t->found)))
        return clr_fail(CLARET_ERROR_VALUE, "the coordinates have shapes %s and %s",
                        clr_shape_format(claret_array_shape(t->found)).text,
                        clr_shape_format(shape).text);
    CLR_TRY(check_values(t));
    CLR_TRY(clr_choose_edges(edges, work, t->values, 0, &own));
    CLR_TRY(clr_work_empty(&t->found, work, CLARET_I64, shape));
    /* Unlike a histogram of one dimension, this compares integers only with the edges. */
    return edges->bins ? find_bins(t, edges, &(claret_histogram_options){0}) : CLARET_OK;
}

static claret_status histogramdd(claret_array **out, clr_bin_edges *edges, histogram_work *t,
                                 claret_values coordinates,
                                 const claret_histogramdd_options *options)
{
    clr_work *work = &t->work;
    int64_t bins[CLARET_MAX_DIMS];
    claret_value cell = CLARET_VALUE(0), is_inside = CLARET_VALUE((bool)true);
    for (size_t axis = 0; axis < coordinates.count; axis++) {
        CLR_TRY(bin_along(&edges[axis], t, coordinates.items[axis], axis, options));
        bins[axis] = edges[axis].bins;
        cell = CLR_OP2(work, ADD, CLR_OP2(work, MULTIPLY, cell, bins[axis]), t->found);
        is_inside =
            CLR_OP2(work, LOGICAL_AND, is_inside, CLR_OP2(work, GREATER_EQUAL, t->found, 0));
    }
    CLR_TRY(read_operands(t, CLR_WHERE(work, is_inside, cell, -1), options->weights));
    if (t->weights && clr_is_complex(t->weights->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "histogramdd takes real weights, not %s",
                        claret_dtype_name(t->weights->dtype));
    CLR_HOLD(work, claret_zeros, &t->sums, work->queue, sum_dtype(t),
             ((claret_shape){coordinates.count, bins}), NULL);
    if (claret_array_size(t->sums))
        CLR_TRY(consume_weighted(t, CLARET_VALUES(CLARET_VALUE(t->values)), add_to_bins));
    CLR_TRY(clr_work_array(
        out, work, clr_work_cast(work, CLARET_VALUE(t->sums), clr_work_widest_float(work))));
    return options->density ? divide_into_density(out, work, edges) : CLARET_OK;
}

claret_status claret_histogramdd(claret_array **counts, claret_array **edges, claret_queue *queue,
                                 claret_values coordinates,
                                 const claret_histogramdd_options *options)
{
    CLR_OUTPUT(counts);
    for (size_t axis = 0; edges && axis < coordinates.count; axis++)
        edges[axis] = NULL;
    claret_histogramdd_options asked;
    CLR_TRY(clr_options_read(&asked, sizeof asked, options));
    CLR_TRY(check_lists(coordinates, &asked));
    histogram_work t = {0};
    CLR_TRY(clr_work_start(&t.work, queue, coordinates));
    clr_bin_edges chosen[CLARET_MAX_DIMS];
    claret_status status = histogramdd(counts, chosen, &t, coordinates, &asked);
    for (size_t axis = 0; !status && edges && axis < coordinates.count; axis++)
        edges[axis] = claret_array_retain(chosen[axis].array);
    return clr_work_give(&t.work, counts, status);
}
