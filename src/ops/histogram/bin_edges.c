/* Works out a histogram's edges on the host, to the same bits as NumPy. */
#include "ops/histogram/bin_edges.h"

#include "base/alloc.h"
#include "memory/pressure.h"
#include "ops/readback.h"

#include <claret/transfer.h>
#include <inttypes.h>
#include <math.h>

enum { DEFAULT_BINS = 10, MOST_BINS = 1 << 28 };

typedef struct bin_range {
    clr_number ends[2];
    claret_dtype dtypes[2]; /* 0 for a plain number */
    bool is_float[2];
} bin_range;

static claret_status check_count(clr_integer bins)
{
    if (bins <= MOST_BINS) return CLARET_OK;
    return clr_fail(CLARET_ERROR_LIMIT, "a histogram may have %d bins", MOST_BINS);
}

static claret_status read_end(bin_range *r, int which, clr_work *work, claret_value given)
{
    if (!given.kind) return clr_fail(CLARET_ERROR_VALUE, "a histogram's range needs both ends");
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, given));
    if (node->layout.ndim || !clr_is_number(node->dtype) || clr_is_complex(node->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "each end of a histogram's range is one real number");
    r->dtypes[which] = node->plain ? 0 : node->dtype;
    r->is_float[which] = clr_is_float(node->dtype);
    return clr_read_number(&r->ends[which], work->queue, node);
}

static claret_status find_range(bin_range *r, clr_work *work, claret_expr *values,
                                const claret_histogram_options *options)
{
    *r = (bin_range){.ends[1] = {1, 1, 0}};
    bool given = options->low.kind || options->high.kind;
    if (given) {
        CLR_TRY(read_end(r, 0, work, options->low));
        CLR_TRY(read_end(r, 1, work, options->high));
    } else if (clr_shape_count(clr_node_shape(values))) {
        CLR_TRY(clr_read_extremes(r->ends, work->queue, values));
        r->dtypes[0] = r->dtypes[1] = values->dtype;
        r->is_float[0] = r->is_float[1] = clr_is_float(values->dtype);
    }
    double low = r->ends[0].real, high = r->ends[1].real;
    if (low <= high && isfinite(low) && isfinite(high)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the %s range [%g, %g] is %s",
                    given ? "histogram's" : "values'", low, high,
                    low > high ? "backwards" : "not finite");
}

/* A range of one point gets a width of 1. */
static void widen(bin_range *r)
{
    bool integers = !r->is_float[0] && !r->is_float[1];
    if (integers ? r->ends[0].integer != r->ends[1].integer : r->ends[0].real != r->ends[1].real)
        return;
    for (int i = 0; i < 2; i++) {
        if (r->dtypes[i] && !r->is_float[i]) r->dtypes[i] = CLARET_F64;
        r->is_float[i] = true;
        r->ends[i].real = clr_round_to(r->ends[i].real + (i ? 0.5 : -0.5),
                                       r->dtypes[i] ? r->dtypes[i] : CLARET_F64);
    }
}

/* The result type of the ends and `other`, which may be 0; float64 unless that is a float. */
static claret_dtype float_dtype(const bin_range *r, claret_dtype other)
{
    for (int i = 0; i < 2; i++)
        if (r->dtypes[i]) other = other ? clr_promote(other, r->dtypes[i]) : r->dtypes[i];
    return clr_is_float(other) ? other : CLARET_F64;
}

/* numpy.linspace, computed in `dtype`. */
static double spaced(int64_t index, int64_t bins, const bin_range *r, claret_dtype dtype)
{
    double start = clr_round_to(r->ends[0].real, dtype),
           stop = clr_round_to(r->ends[1].real, dtype);
    if (index == bins) return stop;
    double width = clr_round_to(stop - start, dtype);
    double step = clr_round_to(width / clr_round_to((double)bins, dtype), dtype);
    /* Volatile, or a compiler could contract the product with the sum. */
    volatile double distance = clr_round_to(clr_round_to((double)index, dtype) * step, dtype);
    return clr_round_to(distance + start, dtype);
}

static void put_float(void *host, int64_t index, double value, claret_dtype dtype)
{
    if (dtype == CLARET_F16)
        ((uint16_t *)host)[index] = claret_half_from_double(value);
    else if (dtype == CLARET_F32)
        ((float *)host)[index] = (float)value;
    else
        ((double *)host)[index] = value;
}

static claret_status space_edges(void *host, clr_bin_edges *edges, const bin_range *r,
                                 claret_dtype dtype)
{
    claret_dtype computed = float_dtype(r, 0);
    for (int64_t i = 0; i <= edges->bins; i++) {
        double edge = clr_round_to(spaced(i, edges->bins, r, computed), dtype);
        if (!isfinite(edge) || (i && edge <= edges->last))
            return clr_fail(CLARET_ERROR_VALUE,
                            "%s cannot divide the range [%.17g, %.17g] into %" PRId64 " bins",
                            claret_dtype_name(dtype), r->ends[0].real, r->ends[1].real,
                            edges->bins);
        if (!i) edges->first = edge;
        edges->last = edge;
        put_float(host, i, edge, dtype);
    }
    return CLARET_OK;
}

static claret_status make_equal_edges(clr_bin_edges *edges, clr_work *work, claret_expr *values,
                                      claret_dtype dtype, const claret_histogram_options *options)
{
    bin_range r;
    CLR_TRY(find_range(&r, work, values, options));
    widen(&r);
    edges->equal = true;
    dtype = float_dtype(&r, dtype);
    if (dtype == CLARET_F64) dtype = clr_work_widest_float(work);
    /* First, so that a count which the device cannot hold costs the host nothing. */
    CLR_HOLD(work, claret_empty, &edges->array, work->queue, dtype, CLARET_SHAPE(edges->bins + 1),
             NULL);
    void *host = clr_alloc_with_room((size_t)edges->bins + 1, claret_dtype_size(dtype),
                                     "a histogram's edges");
    if (!host) return CLARET_ERROR_MEMORY;
    claret_status status = space_edges(host, edges, &r, dtype);
    if (!status) status = claret_array_write(edges->array, host, NULL, NULL);
    free(host);
    return status;
}

static claret_status check_rising(const claret_array *array)
{
    int64_t count = claret_array_size(array);
    clr_number *edges = clr_alloc_with_room((size_t)count, sizeof *edges, "a histogram's edges");
    if (!edges) return CLARET_ERROR_MEMORY;
    claret_status status = clr_read_numbers(edges, array);
    for (int64_t i = 1; i < count && !status; i++)
        if (!(edges[i - 1].real <= edges[i].real) || edges[i - 1].integer > edges[i].integer)
            status = clr_fail(CLARET_ERROR_VALUE,
                              "a histogram's edges must rise, but edge %" PRId64 " is %g after %g",
                              i, edges[i].real, edges[i - 1].real);
    free(edges);
    return status;
}

static claret_status read_bins(clr_bin_edges *edges, clr_work *work, const claret_expr *bins)
{
    if (bins->layout.ndim > 1)
        return clr_fail(CLARET_ERROR_VALUE, "a histogram's edges have one dimension, not %d",
                        bins->layout.ndim);
    if (!clr_is_number(bins->dtype) || clr_is_complex(bins->dtype) ||
        (!bins->layout.ndim && clr_is_float(bins->dtype)))
        return clr_fail(CLARET_ERROR_TYPE, "bins must be an integer or real edges, not %s",
                        claret_dtype_name(bins->dtype));
    if (bins->layout.ndim) {
        edges->bins = CLR_MAX(bins->layout.shape[0] - 1, 0);
        CLR_TRY(check_count(edges->bins));
        CLR_TRY(clr_work_array(&edges->array, work, CLARET_VALUE(bins)));
        return check_rising(edges->array);
    }
    clr_number count;
    CLR_TRY(clr_read_number(&count, work->queue, bins));
    if (count.integer < 1)
        return clr_fail(CLARET_ERROR_VALUE, "a histogram needs 1 bin or more, not %g", count.real);
    edges->bins = (int64_t)count.integer;
    return check_count(count.integer);
}

claret_status clr_choose_edges(clr_bin_edges *edges, clr_work *work, claret_expr *values,
                               claret_dtype dtype, const claret_histogram_options *options)
{
    *edges = (clr_bin_edges){.bins = DEFAULT_BINS};
    if (options->bins.kind) {
        claret_expr *bins;
        CLR_TRY(clr_work_node(&bins, work, options->bins));
        CLR_TRY(read_bins(edges, work, bins));
        if (edges->array) return CLARET_OK;
    }
    return make_equal_edges(edges, work, values, dtype, options);
}
