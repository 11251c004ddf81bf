/* Reads a sparse matrix's elements: all of them, a diagonal, or where its entries lie. */
#include "base/alloc.h"
#include "sparse/csr.h"
#include "sparse/launch.h"

#include <claret/ops.h>

extern const char clr_csr_scatter_cl[], clr_csr_diagonal_cl[];

static claret_status to_dense(claret_array **out, clr_work *work, const claret_sparse *a)
{
    clr_csr csr;
    CLR_TRY(clr_sparse_stored(&csr, work, a));
    CLR_TRY(clr_csr_sum_duplicates(&csr, work));
    claret_order order = claret_sparse_is_by_columns(a) ? CLARET_ORDER_F : CLARET_ORDER_C;
    CLR_HOLD(work, claret_zeros, out, work->queue, csr.data->dtype, claret_sparse_shape(a),
             CLARET_OPTIONS(claret_array_options, .order = order));
    if (!csr.entry_count) return CLARET_OK;
    clr_sparse_kernel kernel = {"csr_scatter",
                                {clr_csr_scatter_cl},
                                {.index = csr.indptr->dtype, .entry = csr.data->dtype},
                                CLR_SPARSE_ARRAYS(1, *out, csr.data, csr.indices, csr.indptr),
                                CLR_SPARSE_NUMBERS(csr.rows, csr.columns, csr.entry_count)};
    return clr_sparse_launch_over(work->queue, csr.entry_count, &kernel);
}

claret_status claret_sparse_to_dense(claret_array **out, claret_queue *queue,
                                     const claret_sparse *a)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_sparse_start(&work, queue, a, __func__));
    return clr_work_give(&work, out, to_dense(out, &work, a));
}

static claret_status diagonal(claret_array **out, clr_work *work, const claret_sparse *a,
                              int64_t offset)
{
    clr_csr csr;
    CLR_TRY(clr_sparse_stored(&csr, work, a));
    CLR_TRY(clr_csr_sum_duplicates(&csr, work));
    offset = CLR_MAX(offset, -INT64_MAX);
    if (claret_sparse_is_by_columns(a)) offset = -offset;
    int64_t row = CLR_MAX(-offset, 0), column = CLR_MAX(offset, 0);
    int64_t length = CLR_MIN(csr.rows - row, csr.columns - column);
    CLR_TRY(clr_work_empty(out, work, csr.data->dtype, CLARET_SHAPE(CLR_MAX(length, 0))));
    if (length <= 0) return CLARET_OK;
    clr_sparse_kernel kernel = {"csr_diagonal",
                                {clr_csr_diagonal_cl},
                                {.index = csr.indptr->dtype, .entry = csr.data->dtype},
                                CLR_SPARSE_ARRAYS(1, *out, csr.data, csr.indices, csr.indptr),
                                CLR_SPARSE_NUMBERS(length, row, column, csr.entry_count)};
    return clr_sparse_launch_over(work->queue, length, &kernel);
}

claret_status claret_sparse_diagonal(claret_array **out, claret_queue *queue,
                                     const claret_sparse *a, int64_t offset)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_sparse_start(&work, queue, a, __func__));
    return clr_work_give(&work, out, diagonal(out, &work, a, offset));
}

claret_status claret_sparse_coordinates(claret_array **rows, claret_array **columns,
                                        claret_queue *queue, const claret_sparse *a)
{
    CLR_OUTPUT(rows);
    CLR_OUTPUT(columns);
    clr_work work;
    clr_csr csr;
    CLR_TRY(clr_sparse_start(&work, queue, a, __func__));
    if (!CLR_STEP_DO(&work, clr_sparse_stored(&csr, &work, a)))
        return clr_work_end(&work, work.status);
    claret_array *major = clr_csr_entry_rows(&work, &csr);
    claret_array *minor = clr_steps_copy(&work, csr.indices, csr.indices->dtype);
    if (!work.status) {
        *rows = claret_array_retain(claret_sparse_is_by_columns(a) ? minor : major);
        *columns = claret_array_retain(claret_sparse_is_by_columns(a) ? major : minor);
    }
    return clr_work_end(&work, work.status);
}
