/* Products of a sparse matrix with vectors and dense matrices. The matrix is cut into tiles of
 * equal work. One launch takes those, and a second finishes any rows that were split between them.
 * Every sum has a fixed order. */
#include "base/alloc.h"
#include "linalg/operands.h"
#include "program/launch/group_limit.h"
#include "sparse/csr.h"
#include "sparse/launch.h"

#include <claret/ops.h>

extern const char clr_csr_tiles_cl[], clr_csr_product_cl[], clr_csr_wide_product_cl[],
    clr_csr_carries_cl[];

enum {
    LEAST_CPU_STEP = 1 << 13,
    CPU_STEP = 1 << 16,
    BATCH = 4,              /* columns that share one reading of a tile */
    LEAST_USES_TO_COPY = 4, /* of each row of an operand, for a copy in C order to pay */
};

static clr_sparse_variant fit_variant(const clr_tuning *tuning, claret_dtype dtype)
{
    enum { SPARE_BYTES = 256, SPARE_ITEMS = 3, POINT_BYTES = 16 };
    int64_t bytes = (int64_t)claret_dtype_size(dtype), room = tuning->local_bytes - SPARE_BYTES;
    int group =
        clr_halve_to_fit(tuning->sparse_group, (1 + SPARE_ITEMS) * bytes + POINT_BYTES, room);
    if (tuning->gpu_shape) group = CLR_MAX(group, CLR_LEAST_GPU_GROUP / 2);
    /* Local memory comes out of the cache that the operand needs, so wider numbers get fewer. */
    int most_items = CLR_MAX(tuning->sparse_items / (bytes > 4 ? 2 : 1), 1);
    /* The sums of chunks, and the padding of an eighth at most, take room beside the terms. */
    int items = clr_halve_to_fit(most_items, group * bytes * 9 / 8, room - group * bytes * 5 / 4);
    return (clr_sparse_variant){.scalar = dtype, .group = group, .items = items};
}

static int64_t count_tiles(const clr_csr *csr)
{
    return clr_divide_up(csr->rows + csr->entry_count, csr->step);
}

claret_status clr_csr_cut(clr_csr *csr, clr_work *work, claret_dtype dtype)
{
    if (!csr->entry_count) return CLARET_OK;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_SPARSE));
    int64_t places = csr->rows + csr->entry_count;
    int64_t step =
        clr_divide_up(places, CLR_MAX(work->queue->device->capabilities.info.compute_units, 1));
    int64_t slack = CPU_STEP;
    step = CLR_MIN(CLR_MAX(step, LEAST_CPU_STEP), CPU_STEP);
    if (tuning.gpu_shape) {
        /* A small matrix gets small tiles, to keep the device busy. */
        clr_sparse_variant v = fit_variant(&tuning, dtype);
        int64_t capacity = (int64_t)v.group * v.items;
        step = clr_divide_up(places, tuning.busy_groups);
        step = CLR_MAX(step, v.group);
        /* Tiles that are less full cost less than the second launch, up to a point. */
        bool can_keep_rows = csr->longest_row <= capacity * 3 / 8;
        step = CLR_MIN(step, capacity - (can_keep_rows ? csr->longest_row : capacity / 8));
        slack = capacity - step;
    }
    if (csr->tiles && csr->step == step && csr->slack == slack) return CLARET_OK;
    csr->step = step, csr->slack = slack;
    int64_t count = count_tiles(csr);
    CLR_TRY(clr_work_empty(&csr->tiles, work, csr->indptr->dtype, CLARET_SHAPE(count + 1, 2)));
    clr_sparse_kernel kernel = {
        "csr_tiles",
        {clr_csr_tiles_cl},
        {.index = csr->indptr->dtype},
        CLR_SPARSE_ARRAYS(1, csr->tiles, csr->indptr),
        CLR_SPARSE_NUMBERS(count, csr->rows, csr->entry_count, step, slack)};
    return clr_sparse_launch_over(work->queue, count + 1, &kernel);
}

/* In elements. A vector, or no array, has only one column. */
static int64_t step_along(const claret_array *array, int axis)
{
    return array && axis < array->layout.ndim ? array->layout.strides[axis] / array->layout.item
                                              : 0;
}

/* Says whether an operand of `width` columns is for the wide kernel, and copies it if neither
 * kernel can take it as it lies. */
static bool arrange_operand(const claret_array **x, clr_work *work, const clr_csr *csr,
                            int64_t width, bool gpu_shape)
{
    const clr_layout *layout = &(*x)->layout;
    bool has_dense_columns = layout->strides[0] == layout->item || csr->columns == 1;
    bool has_dense_rows = width > 1 && layout->strides[1] == layout->item;
    bool is_wide = width > 1 && !has_dense_columns;
    if (width > BATCH && csr->entry_count / csr->columns >= LEAST_USES_TO_COPY) is_wide = true;
    bool is_usable = (*x)->dtype != CLARET_F16 && (is_wide ? has_dense_rows : has_dense_columns) &&
                     layout->strides[0] % layout->item == 0 &&
                     layout->strides[layout->ndim - 1] % layout->item == 0;
    if (!is_usable) {
        *x = clr_steps_copy(work, *x, (*x)->dtype == CLARET_F16 ? CLARET_F32 : (*x)->dtype);
        is_wide = width > 1;
    }
    return is_wide && (width > BATCH || !gpu_shape);
}

/* Long rows over a large operand, as in a projection, miss a CPU's caches. A stencil's do not. */
static bool is_scattered(const clr_csr *csr, const claret_array *x)
{
    enum { CACHED_BYTES = 4 << 20, LONG_ROW = 64 };
    return csr->columns >= CACHED_BYTES / x->layout.item &&
           csr->entry_count / csr->rows >= LONG_ROW;
}

static claret_status plan_and_multiply(claret_array **out, clr_work *work, const clr_csr *csr,
                                       const claret_array *x, claret_dtype dtype)
{
    size_t ndim = x ? claret_array_ndim(x) : 1;
    int64_t width = ndim == 2 ? x->layout.shape[1] : 1;
    claret_shape shape = {ndim, (int64_t[]){csr->rows, width}};
    if (!csr->entry_count || !width)
        return clr_work_hold(work, out, claret_zeros(out, work->queue, dtype, shape, NULL));
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_SPARSE));
    /* Smaller groups need smaller tiles. */
    clr_csr recut = *csr;
    if (clr_is_replanning()) CLR_TRY(clr_csr_cut(&recut, work, dtype));
    csr = &recut;
    bool is_wide = x && arrange_operand(&x, work, csr, width, tuning.gpu_shape);
    CLR_TRY(work->status);
    bool in_f_order = width > 1 && !is_wide && (step_along(x, 0) == 1 || !tuning.gpu_shape);
    CLR_TRY(clr_work_empty_in(out, work, dtype, shape, in_f_order ? (int[]){1, 0} : NULL));
    int64_t tiles = count_tiles(csr);
    claret_array *y = *out, *carries = NULL;
    if (tiles > 1 && csr->longest_row > csr->slack)
        CLR_TRY(clr_work_empty(&carries, work, dtype, CLARET_SHAPE(tiles, width)));

    clr_sparse_variant variant = fit_variant(&tuning, dtype);
    variant.index = csr->indptr->dtype;
    int lanes = clr_power_of_two(width, CLR_MIN(CLR_WARP, variant.group));
    int64_t lane_batches = clr_divide_up(width, lanes);
    clr_sparse_kernel finish = {
        "csr_carries",
        {clr_csr_carries_cl},
        variant,
        clr_divide_up(tiles, variant.group / lanes) * lane_batches,
        CLR_SPARSE_ARRAYS(1, y, carries, csr->indptr, csr->tiles),
        CLR_SPARSE_NUMBERS(tiles, csr->step, width, lanes, step_along(y, 0), step_along(y, 1))};
    variant.entry = csr->data->dtype;
    variant.fetches_ahead = !tuning.gpu_shape && x && (is_wide || is_scattered(csr, x));
    variant.operand = x ? x->dtype : 0;
    variant.batch = is_wide || (width == 1 && tuning.gpu_shape) ? 1 : BATCH;
    int64_t batches = !is_wide ? clr_divide_up(width, BATCH) : tuning.gpu_shape ? lane_batches : 1;
    clr_sparse_kernel product = {
        is_wide ? "csr_wide_product" : "csr_product",
        {is_wide ? clr_csr_wide_product_cl : clr_csr_product_cl},
        variant,
        tiles * batches,
        CLR_SPARSE_ARRAYS(2, y, carries, csr->data, csr->indices, csr->indptr, csr->tiles, x),
        CLR_SPARSE_NUMBERS(tiles, csr->entry_count, csr->columns, width, lanes, step_along(x, 0),
                           step_along(x, 1), step_along(y, 0), step_along(y, 1))};
    CLR_TRY(clr_sparse_launch(work->queue, &tuning, &product));
    return carries ? clr_sparse_launch(work->queue, &tuning, &finish) : CLARET_OK;
}

claret_status clr_csr_multiply(claret_array **out, clr_work *work, const clr_csr *csr,
                               const claret_array *x, claret_dtype dtype)
{
    CLR_RETURN_FITTED(plan_and_multiply(out, work, csr, x, dtype));
}

claret_dtype clr_csr_promote(const claret_queue *queue, claret_dtype a, claret_dtype b)
{
    claret_dtype dtype = clr_promote(a, b);
    bool must_narrow = clr_real_dtype(dtype) == CLARET_F64 &&
                       !queue->device->capabilities.info.fp64 && clr_real_dtype(a) != CLARET_F64 &&
                       clr_real_dtype(b) != CLARET_F64;
    if (must_narrow) return clr_is_complex(dtype) ? CLARET_C64 : CLARET_F32;
    return dtype == CLARET_F16 ? CLARET_F32 : dtype;
}

/* x @ a is the transpose of a.T @ x.T. */
static claret_status multiply(claret_array **out, clr_work *work, const claret_sparse *a,
                              const claret_array *x, bool x_is_first)
{
    CLR_TRY(clr_check_operand(x, work->queue, "a sparse product"));
    claret_shape ours = claret_sparse_shape(a), theirs = claret_array_shape(x);
    if (theirs.ndim < 1 || theirs.ndim > 2 ||
        theirs.dims[x_is_first ? theirs.ndim - 1 : 0] != ours.dims[!x_is_first])
        return clr_fail(CLARET_ERROR_VALUE, "shapes %s and %s do not fit in a sparse product",
                        clr_shape_format(x_is_first ? theirs : ours).text,
                        clr_shape_format(x_is_first ? ours : theirs).text);
    claret_dtype dtype = clr_csr_promote(work->queue, claret_sparse_data(a)->dtype, x->dtype);
    CLR_TRY(clr_check_precision(work->queue, dtype, "sparse product"));
    clr_csr csr;
    CLR_TRY(clr_sparse_rows(&csr, work, a, x_is_first, dtype));
    bool must_transpose = x_is_first && theirs.ndim == 2;
    if (must_transpose) x = clr_steps_transpose(work, x);
    CLR_TRY(work->status);
    CLR_TRY(clr_csr_multiply(out, work, &csr, x, dtype));
    if (must_transpose) *out = clr_steps_transpose(work, *out);
    return work->status;
}

claret_status claret_sparse_matmul(claret_array **out, claret_queue *queue, const claret_sparse *a,
                                   const claret_array *x)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(x);
    clr_work work;
    CLR_TRY(clr_sparse_start(&work, queue, a, __func__));
    return clr_work_give(&work, out, multiply(out, &work, a, x, false));
}

claret_status claret_sparse_rmatmul(claret_array **out, claret_queue *queue, const claret_array *x,
                                    const claret_sparse *a)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(x);
    clr_work work;
    CLR_TRY(clr_sparse_start(&work, queue, a, __func__));
    return clr_work_give(&work, out, multiply(out, &work, a, x, true));
}

static claret_status sum_along(claret_array **out, clr_work *work, const claret_sparse *a, int axis,
                               claret_dtype dtype)
{
    CLR_TRY(clr_axis_resolve(&axis, axis, 2));
    claret_dtype own = claret_sparse_data(a)->dtype;
    bool is_unsigned = clr_is_integer(own) && !clr_is_signed(own);
    claret_dtype total = clr_is_inexact(own) ? own : is_unsigned ? CLARET_U64 : CLARET_I64;
    if (dtype && !clr_is_number(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "the dtype of a sum must be a number's");
    if (clr_is_inexact(dtype)) total = clr_csr_promote(work->queue, own, dtype);
    CLR_TRY(clr_check_precision(work->queue, total, "sum"));
    clr_csr csr;
    CLR_TRY(clr_sparse_rows(&csr, work, a, axis == 0, total));
    CLR_TRY(clr_csr_multiply(out, work, &csr, NULL, total));
    if (dtype) *out = clr_steps_cast(work, *out, dtype);
    return work->status;
}

claret_status claret_sparse_sum(claret_array **out, claret_queue *queue, const claret_sparse *a,
                                int axis, claret_dtype dtype)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_sparse_start(&work, queue, a, __func__));
    return clr_work_give(&work, out, sum_along(out, &work, a, axis, dtype));
}
