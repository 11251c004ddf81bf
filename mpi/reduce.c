/* Reductions of the ranks' operands joined along the first axis. Each rank reduces its own rows,
 * and the partial results, which keep their axes until the end, are combined. */
#include "totals.h"

typedef struct task {
    clr_mpi_job *job;
    claret_reduction reduction;
    clr_mpi_operand operand;
    claret_reduce_options options;
    int64_t per_row;           /* elements of one row in each result */
    int64_t rows_before, rows; /* of the ranks before this one, and of all */
    int donor;                 /* a rank with rows, if some have none; otherwise -1 */
} task;

claret_status clr_mpi_read_operand(clr_mpi_operand *out, clr_mpi_job *job, claret_value value)
{
    const claret_array *array = value.kind == CLARET_VALUE_ARRAY ? value.as.array : NULL;
    const claret_expr *expr = value.kind == CLARET_VALUE_EXPR ? value.as.expr : NULL;
    if (!array && !expr)
        return FAIL(CLARET_ERROR_TYPE, "the operand must be an array or an expression");
    *out = array ? (clr_mpi_operand){value, claret_array_dtype(array), claret_array_shape(array)}
                 : (clr_mpi_operand){value, claret_expr_dtype(expr), claret_expr_shape(expr)};
    clr_mpi_state_array(&job->terms, out->dtype, out->shape, true);
    return CLARET_OK;
}

static claret_status read_axes(task *t)
{
    claret_axes axes = t->options.axes;
    int ndim = (int)t->operand.shape.ndim;
    uint64_t reduced = axes.items ? 0 : ((uint64_t)1 << MOST(ndim, 1)) - 1;
    for (size_t i = 0; axes.items && i < axes.count; i++) {
        int axis = axes.items[i];
        if (axis < -ndim || axis >= ndim)
            return FAIL(CLARET_ERROR_INDEX, "axis %d is out of range for %d dimensions", axis,
                        ndim);
        reduced |= (uint64_t)1 << (axis < 0 ? axis + ndim : axis);
    }
    if (!(reduced & 1))
        return FAIL(CLARET_ERROR_VALUE, "a reduction over the ranks must include the first axis");
    t->per_row = 1;
    clr_mpi_state(&t->job->terms, ", axes 0");
    for (int axis = 1; axis < ndim; axis++) {
        if (!(reduced >> axis & 1)) continue;
        t->per_row *= t->operand.shape.dims[axis];
        clr_mpi_state(&t->job->terms, " %d", axis);
    }
    return CLARET_OK;
}

static claret_status count_rows(task *t)
{
    const claret_mpi_group *group = t->job->group;
    TRY(clr_mpi_agree(t->job, CLARET_OK, clr_mpi_rows(t->operand.shape)));
    t->rows_before = clr_mpi_count_before(group, group->rank);
    t->rows = clr_mpi_count_before(group, group->size);
    bool some_empty = false;
    for (int rank = 0; rank < group->size; rank++) {
        if (group->votes[rank].count)
            t->donor = rank;
        else
            some_empty = true;
    }
    if (!some_empty) t->donor = -1;
    return CLARET_OK;
}

static claret_status reduce_own(claret_array **out, const task *t, claret_reduction reduction,
                                claret_value value, claret_dtype dtype)
{
    MAKE(t->job, claret_reduce, out, NULL, reduction, value,
         CLARET_OPTIONS(claret_reduce_options, .axes = t->options.axes, .keepdims = true,
                        .dtype = dtype));
    return CLARET_OK;
}

static claret_status reduce_all(claret_array **out, const task *t, claret_reduction reduction,
                                claret_value value, claret_dtype dtype)
{
    claret_array *own;
    TRY(reduce_own(&own, t, reduction, value, dtype));
    return clr_mpi_allreduce(out, t->job, reduction, own);
}

/* No rows have no extreme, so such a rank repeats another's, which changes nothing. */
static claret_status own_extreme(claret_array **out, const task *t, claret_reduction reduction)
{
    bool has_rows = clr_mpi_rows(t->operand.shape);
    claret_array *like, *lent;
    TRY(reduce_own(&like, t, has_rows ? reduction : CLARET_ANY, t->operand.value, 0));
    *out = like;
    if (t->donor < 0) return CLARET_OK;
    lent = like;
    if (t->job->group->rank != t->donor)
        MAKE(t->job, claret_empty, &lent, claret_array_queue(like), t->operand.dtype,
             claret_array_shape(like), NULL);
    if (!has_rows) *out = lent;
    return clr_mpi_broadcast(t->job, lent, t->donor);
}

static claret_status find_extreme(claret_array **out, const task *t)
{
    claret_array *own;
    TRY(own_extreme(&own, t, t->reduction));
    return clr_mpi_allreduce(out, t->job, t->reduction, own);
}

/* The first place among the ranks that have the extreme. NaN is the extreme wherever there is one.
 */
static claret_status find_place(claret_array **out, const task *t)
{
    claret_reduction extreme = t->reduction == CLARET_ARGMIN ? CLARET_MIN : CLARET_MAX;
    claret_array *own, *best, *place, *offered;
    TRY(own_extreme(&own, t, extreme));
    TRY(clr_mpi_allreduce(&best, t->job, extreme, own));
    if (clr_mpi_rows(t->operand.shape)) {
        TRY(reduce_own(&place, t, t->reduction, t->operand.value, 0));
        MAKE(t->job, claret_eval, &offered, NULL,
             "where((own == best) | (own != own), place + before, never)",
             CLARET_ARGS(CLARET_ARG("own", own), CLARET_ARG("best", best),
                         CLARET_ARG("place", place), CLARET_ARG("never", INT64_MAX),
                         CLARET_ARG("before", t->rows_before * t->per_row)));
    } else {
        MAKE(t->job, claret_full, &offered, claret_array_queue(own), CLARET_I64,
             claret_array_shape(own), CLARET_VALUE(INT64_MAX), NULL);
    }
    return clr_mpi_allreduce(out, t->job, CLARET_MIN, offered);
}

static claret_status average(claret_array **out, const task *t, claret_value value,
                             claret_dtype dtype, double ddof)
{
    claret_array *sum;
    double count = (double)(t->rows * t->per_row) - ddof;
    TRY(reduce_all(&sum, t, CLARET_SUM, value, dtype));
    MAKE(t->job, claret_apply, out, NULL, CLARET_OP_DIVIDE,
         CLARET_VALUES(CLARET_VALUE(sum), CLARET_VALUE(MOST(count, 0.0))));
    return CLARET_OK;
}

/* Two passes, since the mean of the squares less the square of the mean would cancel. */
static claret_status find_spread(claret_array **out, const task *t, claret_dtype dtype)
{
    claret_array *mean, *variance;
    claret_expr *gap, *size, *square;
    claret_dtype of_mean = dtype;
    if (claret_dtype_kind(t->operand.dtype) == CLARET_KIND_COMPLEX)
        TRY(claret_dtype_promote(&of_mean, dtype, CLARET_C64));
    TRY(average(&mean, t, t->operand.value, of_mean, 0));
    MAKE(t->job, claret_expr_apply, &gap, CLARET_OP_SUBTRACT,
         CLARET_VALUES(t->operand.value, CLARET_VALUE(mean)));
    MAKE(t->job, claret_expr_apply, &size, CLARET_OP_ABS, CLARET_VALUES(CLARET_VALUE(gap)));
    MAKE(t->job, claret_expr_apply, &square, CLARET_OP_SQUARE, CLARET_VALUES(CLARET_VALUE(size)));
    TRY(average(&variance, t, CLARET_VALUE(square), dtype, t->options.ddof));
    *out = variance;
    if (t->reduction == CLARET_STD)
        MAKE(t->job, claret_apply, out, NULL, CLARET_OP_SQRT,
             CLARET_VALUES(CLARET_VALUE(variance)));
    return CLARET_OK;
}

/* Sums, products and moments. As in the core, float16 is accumulated in float32. */
static claret_status accumulate(claret_array **out, const task *t)
{
    claret_expr *like;
    claret_array *wide;
    MAKE(t->job, claret_expr_reduce, &like, t->reduction, t->operand.value, &t->options);
    claret_dtype wanted = claret_expr_dtype(like);
    claret_dtype dtype = wanted == CLARET_F16 ? CLARET_F32 : wanted;
    if (t->reduction == CLARET_MEAN)
        TRY(average(&wide, t, t->operand.value, dtype, 0));
    else if (t->reduction == CLARET_VAR || t->reduction == CLARET_STD)
        TRY(find_spread(&wide, t, dtype));
    else
        TRY(reduce_all(&wide, t, t->reduction, t->operand.value, dtype));
    *out = wide;
    if (claret_array_dtype(wide) != wanted) MAKE(t->job, claret_cast, out, wide, wanted);
    return CLARET_OK;
}

static claret_status run(claret_array **out, const task *t)
{
    switch (t->reduction) {
    case CLARET_MIN:
    case CLARET_MAX: return find_extreme(out, t);
    case CLARET_ARGMIN:
    case CLARET_ARGMAX: return find_place(out, t);
    case CLARET_ANY:
    case CLARET_ALL: return reduce_all(out, t, t->reduction, t->operand.value, 0);
    default: return accumulate(out, t);
    }
}

claret_status clr_mpi_reduce(claret_array **out, clr_mpi_job *job, claret_reduction reduction,
                             claret_value operand, const claret_reduce_options *options)
{
    task t = {.job = job, .reduction = reduction};
    TRY(clr_mpi_read_options(&t.options, sizeof t.options, options));
    const char *name = claret_reduction_name(reduction);
    if (!name) return FAIL(CLARET_ERROR_VALUE, "there is no reduction %d", (int)reduction);
    if (t.options.where.kind || t.options.initial.kind || t.options.mean.kind)
        return FAIL(CLARET_ERROR_UNSUPPORTED,
                    "a reduction over ranks takes no where, initial or mean");
    clr_mpi_state(&job->terms, " %s of", name);
    TRY(clr_mpi_read_operand(&t.operand, job, operand));
    TRY(read_axes(&t));
    if (t.options.dtype) clr_mpi_state(&job->terms, ", dtype %d", (int)t.options.dtype);
    if (t.options.ddof != 0) clr_mpi_state(&job->terms, ", ddof %.17g", t.options.ddof);
    /* The core judges the options. */
    claret_expr *checked;
    if (clr_mpi_rows(t.operand.shape))
        MAKE(job, claret_expr_reduce, &checked, reduction, operand, &t.options);
    TRY(count_rows(&t));
    if (!t.rows) {
        MAKE(job, claret_reduce, out, NULL, reduction, operand, &t.options);
        return CLARET_OK;
    }
    claret_array *kept;
    TRY(run(&kept, &t));
    *out = kept;
    if (!t.options.keepdims) MAKE(job, claret_squeeze, out, kept, t.options.axes);
    return CLARET_OK;
}

claret_status claret_mpi_reduce(claret_array **out, claret_mpi_group *group,
                                claret_reduction reduction, claret_value operand,
                                const claret_reduce_options *options)
{
    RUN_JOB(out, group, clr_mpi_reduce, reduction, operand, options);
}
