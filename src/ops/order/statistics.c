/* Medians, quantiles and ranks over any axes: NumPy's dtypes and checks, around the rank pattern.
 */
#include "base/alloc.h"
#include "base/options.h"
#include "ops/permute.h"
#include "ops/work.h"
#include "patterns/rank/rank.h"

#include <claret/ops.h>
#include <claret/sort.h>
#include <inttypes.h>
#include <math.h>

/* An operand, seen as rows that each give one result for each pick. */
typedef struct statistic {
    clr_work work;
    claret_array *array;
    uint32_t reduced;           /* a bit for each axis */
    int order[CLARET_MAX_DIMS]; /* the kept axes and then the reduced, each as they lie in memory */
    int kept;
    int64_t rows, length;
    bool keepdims;
} statistic;

static claret_status read_operand(statistic *s, claret_value operand, claret_axes axes,
                                  const char *call)
{
    CLR_TRY(clr_work_array(&s->array, &s->work, operand));
    const clr_layout *layout = &s->array->layout;
    if (!clr_is_number(s->array->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s does not take %s; use a view of one field", call,
                        claret_dtype_name(s->array->dtype));
    CLR_TRY(clr_axes_mask(&s->reduced, axes, (size_t)layout->ndim));
    int in_memory[CLARET_MAX_DIMS], placed = 0;
    clr_copy_order(in_memory, layout);
    s->rows = s->length = 1;
    for (uint32_t is_reduced = 0; is_reduced < 2; is_reduced++) {
        s->kept = placed;
        for (int place = 0; place < layout->ndim; place++) {
            if ((s->reduced >> in_memory[place] & 1) != is_reduced) continue;
            s->order[placed++] = in_memory[place];
            *(is_reduced ? &s->length : &s->rows) *= layout->shape[in_memory[place]];
        }
    }
    return CLARET_OK;
}

/* With the shape (outer, inner, length): a view wherever strides allow one. */
static claret_status view_as_rows(claret_array **out, statistic *s)
{
    clr_work *work = &s->work;
    claret_array *turned;
    CLR_HOLD(work, claret_transpose, &turned, s->array,
             ((claret_axes){claret_array_ndim(s->array), s->order}));
    int64_t outer = 1;
    for (int split = 0; split < s->kept; outer *= turned->layout.shape[split++]) {
        clr_layout layout;
        bool needs_copy;
        CLR_TRY(clr_layout_reshape(&layout, &needs_copy, &turned->layout,
                                   CLARET_SHAPE(outer, s->rows / outer, s->length)));
        if (!needs_copy)
            return clr_work_hold(work, out, clr_array_view(out, turned, turned->dtype, &layout));
    }
    CLR_HOLD(work, claret_reshape, out, turned, CLARET_SHAPE(1, s->rows, s->length));
    return CLARET_OK;
}

/* Its kept axes lie in memory as the operand's do. Negative `picks` give it no axis for them. */
static claret_status allocate_result(claret_array **out, statistic *s, claret_dtype dtype,
                                     int64_t picks)
{
    const clr_layout *layout = &s->array->layout;
    int64_t shape[CLARET_MAX_DIMS + 1] = {picks};
    int order[CLARET_MAX_DIMS + 1] = {0}, new_axis[CLARET_MAX_DIMS];
    int ndim = picks >= 0, placed = ndim;
    for (int axis = 0; axis < layout->ndim; axis++) {
        bool is_reduced = s->reduced >> axis & 1;
        new_axis[axis] = ndim;
        if (!is_reduced || s->keepdims) shape[ndim++] = is_reduced ? 1 : layout->shape[axis];
    }
    if (ndim > CLARET_MAX_DIMS)
        return clr_fail(CLARET_ERROR_LIMIT, "an array may have %d dimensions", CLARET_MAX_DIMS);
    for (int place = 0; placed < ndim; place++)
        order[placed++] = new_axis[s->order[place]];
    return clr_work_empty_in(out, &s->work, dtype, (claret_shape){(size_t)ndim, shape}, order);
}

static claret_status run_job(const claret_array *result, statistic *s, const clr_rank_job *job)
{
    if (!claret_array_size(result)) return CLARET_OK;
    claret_array *rows;
    CLR_TRY(view_as_rows(&rows, s));
    return clr_rank(s->work.queue, result, rows, job);
}

/* The dtype of what lies between two elements. */
static claret_dtype blended_dtype(const statistic *s, claret_dtype fraction_dtype)
{
    claret_dtype dtype = s->array->dtype;
    if (fraction_dtype) dtype = clr_promote(dtype, fraction_dtype);
    return clr_is_complex(dtype) || (clr_is_float(dtype) && dtype != CLARET_F64)
               ? dtype
               : clr_work_widest_float(&s->work);
}

static claret_status take_from_rows(claret_array **out, clr_work *work, const claret_array *rows,
                                    claret_value places)
{
    CLR_TRY(clr_work_array(out, work, places));
    CLR_HOLD(work, clr_permute, out, work->queue, rows, *out);
    return CLARET_OK;
}

/* Complex numbers have no key of 64 bits to select by, so they are sorted. */
static claret_status find_complex_median(claret_array *result, statistic *s, bool skip_nan)
{
    clr_work *work = &s->work;
    claret_array *rows, *count, *lower, *upper, *flat;
    CLR_TRY(view_as_rows(&rows, s));
    CLR_HOLD(work, claret_sort, &rows, work->queue, CLARET_VALUE(rows), NULL);
    CLR_HOLD(work, claret_reduce, &count, work->queue, CLARET_SUM, CLR_OP2(work, EQUAL, rows, rows),
             CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(2), .keepdims = true));
    /* Where the result is NaN, it is the last in order, as in NumPy. */
    claret_value is_nan = CLR_OP2(work, LESS, count, skip_nan ? 1 : s->length);
    claret_value high =
        CLR_WHERE(work, is_nan, s->length - 1, CLR_OP2(work, RIGHT_SHIFT, count, 1));
    claret_value low = CLR_WHERE(work, is_nan, s->length - 1,
                                 CLR_OP2(work, RIGHT_SHIFT, CLR_OP2(work, SUBTRACT, count, 1), 1));
    CLR_TRY(take_from_rows(&lower, work, rows, low));
    CLR_TRY(take_from_rows(&upper, work, rows, high));
    clr_layout dense;
    clr_layout_dense(&dense, claret_array_shape(count), result->layout.item, NULL);
    CLR_HOLD(work, clr_array_view, &flat, result, result->dtype, &dense);
    return clr_work_assign(work, flat,
                           CLR_WHERE(work, CLR_OP2(work, EQUAL, low, high), lower,
                                     CLR_OP2(work, DIVIDE, CLR_OP2(work, ADD, lower, upper), 2)));
}

static clr_nan_rule nan_rule(bool skip_nan)
{
    return skip_nan ? CLR_NAN_IS_SKIPPED : CLR_NAN_SPREADS;
}

static claret_status median(claret_array **out, statistic *s, claret_value operand,
                            const claret_median_options *options)
{
    CLR_TRY(read_operand(s, operand, options->axes, "median"));
    CLR_TRY(allocate_result(out, s, blended_dtype(s, 0), -1));
    if (!s->length || !s->rows) return clr_work_assign(&s->work, *out, CLARET_VALUE(NAN));
    if (clr_is_complex(s->array->dtype)) return find_complex_median(*out, s, options->skip_nan);
    return run_job(*out, s,
                   &(clr_rank_job){CLR_METHOD_MEDIAN, nan_rule(options->skip_nan), .picks = 1});
}

claret_status claret_median(claret_array **out, claret_queue *queue, claret_value operand,
                            const claret_median_options *options)
{
    CLR_OUTPUT(out);
    claret_median_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    statistic s = {.keepdims = given.keepdims};
    CLR_TRY(clr_work_start(&s.work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&s.work, out, median(out, &s, operand, &given));
}

static claret_status check_real(const statistic *s, const char *what)
{
    if (!clr_is_complex(s->array->dtype)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "%s are of real numbers, not %s", what,
                    claret_dtype_name(s->array->dtype));
}

static claret_status check_quantiles(const statistic *s, const clr_rank_job *job,
                                     const claret_quantile_options *options)
{
    CLR_TRY(check_real(s, "quantiles"));
    if ((unsigned)options->method > CLARET_QUANTILE_NORMAL_UNBIASED)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a method of quantiles", job->method);
    if (options->fraction_dtype && !clr_is_float(options->fraction_dtype))
        return clr_fail(CLARET_ERROR_TYPE, "the dtype of fractions must be a float");
    for (int64_t i = 0; i < job->picks; i++)
        if (!(job->fractions[i] >= 0 && job->fractions[i] <= 1))
            return clr_fail(CLARET_ERROR_VALUE, "quantiles must lie from 0 to 1, and %g does not",
                            job->fractions[i]);
    if (s->array->dtype == CLARET_BOOL && clr_method_blends(job->method))
        return clr_fail(CLARET_ERROR_TYPE, "this method interpolates, which bools do not allow");
    if (!s->length && job->picks && !options->skip_nan)
        return clr_fail(CLARET_ERROR_INDEX, "an empty axis has no quantiles");
    return CLARET_OK;
}

static claret_status quantile(claret_array **out, statistic *s, claret_value operand,
                              const clr_rank_job *job, const claret_quantile_options *options)
{
    CLR_TRY(read_operand(s, operand, options->axes, "quantile"));
    CLR_TRY(check_quantiles(s, job, options));
    claret_dtype dtype = clr_method_blends(job->method) || !s->length
                             ? blended_dtype(s, options->fraction_dtype)
                             : s->array->dtype;
    CLR_TRY(allocate_result(out, s, dtype, job->picks));
    return s->length ? run_job(*out, s, job) : clr_work_assign(&s->work, *out, CLARET_VALUE(NAN));
}

claret_status claret_quantile(claret_array **out, claret_queue *queue, claret_value operand,
                              const double *fractions, size_t count,
                              const claret_quantile_options *options)
{
    CLR_OUTPUT(out);
    if (count) CLR_REQUIRE(fractions);
    claret_quantile_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_rank_job job = {(int)given.method, nan_rule(given.skip_nan), (int64_t)count,
                        .fractions = fractions, .in_float32 = given.fraction_dtype == CLARET_F32};
    statistic s = {.keepdims = given.keepdims};
    CLR_TRY(clr_work_start(&s.work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&s.work, out, quantile(out, &s, operand, &job, &given));
}

static claret_status take_ranks(claret_array **out, statistic *s, claret_value operand,
                                const clr_rank_job *job, claret_axes axes)
{
    CLR_TRY(read_operand(s, operand, axes, "take_ranks"));
    CLR_TRY(check_real(s, "ranks"));
    for (int64_t i = 0; i < job->picks; i++)
        if (job->ranks[i] < -s->length || job->ranks[i] >= s->length)
            return clr_fail(CLARET_ERROR_INDEX, "there is no rank %" PRId64 " among %" PRId64,
                            job->ranks[i], s->length);
    CLR_TRY(allocate_result(out, s, s->array->dtype, job->picks));
    return run_job(*out, s, job);
}

claret_status claret_take_ranks(claret_array **out, claret_queue *queue, claret_value operand,
                                const int64_t *ranks, size_t count,
                                const claret_take_ranks_options *options)
{
    CLR_OUTPUT(out);
    if (count) CLR_REQUIRE(ranks);
    claret_take_ranks_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_rank_job job = {CLR_METHOD_RANK, CLR_NAN_IS_LAST, (int64_t)count, .ranks = ranks};
    statistic s = {.keepdims = given.keepdims};
    CLR_TRY(clr_work_start(&s.work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&s.work, out, take_ranks(out, &s, operand, &job, given.axes));
}
