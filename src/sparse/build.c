/* Makes sparse matrices from compressed rows, from triplets and from dense matrices. The last two
 * go through keys: an entry's key is its place in the dense matrix, in C order. */
#include "base/alloc.h"
#include "sparse/csr.h"

#include <claret/ops.h>
#include <claret/scan.h>
#include <claret/select.h>

/* The entries of dense rows up to this long are counted sooner than each row is searched for. */
enum { LONGEST_COUNTED_ROW = 32 };

claret_array *clr_csr_own_data(clr_work *work, const claret_array *data)
{
    if (!work->status && data->dtype == CLARET_F16)
        work->status = clr_fail(CLARET_ERROR_VALUE, "a sparse matrix cannot hold float16");
    return work->status ? NULL : clr_csr_contiguous(work, data, data->dtype);
}

claret_array *clr_csr_contiguous(clr_work *work, const claret_array *array, claret_dtype dtype)
{
    if (work->status) return NULL;
    bool is_fit = array->dtype == dtype && array->writable &&
                  claret_array_is_contiguous(array, CLARET_ORDER_C);
    return (is_fit ? clr_steps_cast : clr_steps_copy)(work, array, dtype);
}

static claret_status check_vector(const claret_array *array, const char *name, bool is_index)
{
    if (array->layout.ndim != 1)
        return clr_fail(CLARET_ERROR_VALUE, "%s must have one dimension, not shape %s", name,
                        clr_shape_format(claret_array_shape(array)).text);
    if (is_index && !clr_is_integer(array->dtype) && claret_array_size(array))
        return clr_fail(CLARET_ERROR_TYPE, "%s must be integers, not %s", name,
                        claret_dtype_name(array->dtype));
    return CLARET_OK;
}

/* Checks the array that has an index for each entry. */
static claret_status check_indices(const claret_array *indices, const char *name,
                                   const claret_array *data)
{
    CLR_TRY(check_vector(data, "data", false));
    CLR_TRY(check_vector(indices, name, true));
    if (claret_array_size(indices) == claret_array_size(data)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "there are %lld %s for %lld elements of data",
                    (long long)claret_array_size(indices), name,
                    (long long)claret_array_size(data));
}

static claret_status check_shape(claret_shape shape)
{
    if (!shape.ndim) return CLARET_OK;
    CLR_REQUIRE(shape.dims);
    if (shape.ndim == 2 && shape.dims[0] >= 0 && shape.dims[1] >= 0 &&
        CLR_MAX(shape.dims[0], shape.dims[1]) < INT64_MAX)
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "a sparse matrix cannot have shape %s",
                    clr_shape_format(shape).text);
}

/* Checks the indices along one axis, and gives its extent: the shape's, or the least that fits. */
static claret_status find_extent(int64_t *out, clr_work *work, const claret_array *indices,
                                 claret_shape shape, int axis)
{
    int64_t range[2] = {0, -1};
    if (claret_array_size(indices))
        CLR_TRY(clr_csr_index_range(range, work, indices));
    else if (!shape.ndim)
        return clr_fail(CLARET_ERROR_VALUE, "a sparse matrix without entries needs a shape");
    *out = shape.ndim ? shape.dims[axis] : CLR_MAX(range[1] + 1, 0);
    return clr_csr_check_range(range, *out, axis ? "the column" : "the row");
}

static claret_status from_csr(claret_sparse **out, clr_work *work, const claret_array *data,
                              const claret_array *indices, const claret_array *indptr,
                              claret_shape shape)
{
    CLR_TRY(check_shape(shape));
    CLR_TRY(check_indices(indices, "indices", data));
    CLR_TRY(check_vector(indptr, "indptr", true));
    int64_t length = claret_array_size(indptr), room = claret_array_size(data);
    clr_csr csr = {.rows = shape.ndim ? shape.dims[0] : CLR_MAX(length - 1, 0)};
    if (length - 1 != csr.rows)
        return clr_fail(CLARET_ERROR_VALUE, "indptr has %lld elements, and needs %lld",
                        (long long)length, (long long)csr.rows + 1);
    if (shape.ndim)
        csr.columns = shape.dims[1];
    else
        CLR_TRY(find_extent(&csr.columns, work, indices, shape, 1));

    /* Wider indices are checked before they are narrowed. */
    claret_dtype narrow = clr_csr_index_dtype(csr.rows, csr.columns, room);
    claret_dtype wide = indices->dtype == narrow && indptr->dtype == narrow ? narrow : CLARET_I64;
    csr.data = clr_csr_own_data(work, data);
    csr.indices = clr_csr_contiguous(work, indices, wide);
    csr.indptr = clr_csr_contiguous(work, indptr, wide);
    CLR_TRY(work->status);
    CLR_TRY(clr_csr_survey(&csr, work));
    if (csr.entry_count < room) {
        CLR_TRY(clr_work_part(&csr.data, work, csr.data, 0, 0, csr.entry_count));
        CLR_TRY(clr_work_part(&csr.indices, work, csr.indices, 0, 0, csr.entry_count));
    }
    csr.indices = clr_steps_cast(work, csr.indices, narrow);
    csr.indptr = clr_steps_cast(work, csr.indptr, narrow);
    CLR_TRY(work->status);
    return clr_sparse_create(out, &csr, false);
}

claret_status claret_sparse_from_csr(claret_sparse **out, claret_queue *queue,
                                     const claret_array *data, const claret_array *indices,
                                     const claret_array *indptr, claret_shape shape)
{
    CLR_OUTPUT(out);
    clr_work work;
    claret_arrays parts =
        CLARET_ARRAYS((claret_array *)data, (claret_array *)indices, (claret_array *)indptr);
    CLR_TRY(clr_steps_start(&work, queue, parts, "a sparse matrix"));
    return clr_work_end(&work, from_csr(out, &work, data, indices, indptr, shape));
}

/* Fills in a matrix that has its shape and its data, from keys that rise. `starts` are where
 * its rows start, or NULL if they are to be searched for. */
static claret_status index_by_keys(clr_csr *csr, clr_work *work, const claret_array *keys,
                                   const claret_array *starts)
{
    CLR_TRY(work->status);
    csr->entry_count = claret_array_size(keys);
    claret_dtype dtype = clr_csr_index_dtype(csr->rows, csr->columns, csr->entry_count);
    claret_array *columns = CLR_STEP2(work, REMAINDER, keys, csr->columns);
    csr->indices = clr_steps_cast(work, columns, dtype);
    clr_steps_drop(work, columns);
    csr->indptr = starts ? clr_steps_cast(work, starts, dtype)
                         : clr_csr_row_starts(work, keys, csr->rows, csr->columns, dtype);
    CLR_TRY(work->status);
    return clr_csr_survey(csr, work);
}

/* Keeps one of each run of equal keys, with the sum of the run's data. */
static claret_status merge_equal_keys(claret_array **keys, claret_array **data, clr_work *work)
{
    int64_t count = claret_array_size(*keys);
    if (count < 2) return CLARET_OK;
    claret_array *earlier, *later, *is_start, *between, *starts, *firsts;
    CLR_TRY(clr_work_part(&earlier, work, *keys, 0, 0, count - 1));
    CLR_TRY(clr_work_part(&later, work, *keys, 0, 1, count - 1));
    CLR_HOLD(work, claret_full, &is_start, work->queue, CLARET_BOOL, CLARET_SHAPE(count + 1),
             claret_value_bool(true), NULL);
    CLR_TRY(clr_work_part(&between, work, is_start, 0, 1, count - 1));
    CLR_TRY(clr_work_assign(work, between, CLR_OP2(work, NOT_EQUAL, earlier, later)));
    CLR_HOLD(work, claret_flatnonzero, &starts, work->queue, CLARET_VALUE(is_start));
    int64_t distinct = claret_array_size(starts) - 1;
    if (distinct == count) return CLARET_OK;

    /* Each run is a row of this matrix, so that long ones are shared out as well. */
    clr_csr runs = {.rows = distinct,
                    .entry_count = count,
                    .longest_row = count - distinct + 1,
                    .data = *data,
                    .indptr = clr_steps_cast(work, starts, clr_csr_index_dtype(0, 0, count))};
    CLR_TRY(work->status);
    CLR_TRY(clr_csr_cut(&runs, work, runs.data->dtype));
    CLR_TRY(clr_csr_multiply(data, work, &runs, NULL, runs.data->dtype));
    CLR_TRY(clr_work_part(&firsts, work, starts, 0, 0, distinct));
    *keys = clr_csr_take(work, *keys, firsts);
    return work->status;
}

/* Fills in a matrix that has its shape and its data, from places that are within that shape. */
static claret_status index_by_places(clr_csr *csr, clr_work *work, const claret_array *rows,
                                     const claret_array *columns)
{
    int64_t size;
    CLR_TRY(work->status);
    if (__builtin_mul_overflow(csr->rows, csr->columns, &size))
        return clr_fail(CLARET_ERROR_LIMIT,
                        "the entries of a %lld by %lld matrix cannot be sorted: it has over 2**63 "
                        "places",
                        (long long)csr->rows, (long long)csr->columns);
    claret_dtype dtype = clr_csr_index_dtype(csr->rows, csr->columns, size);
    claret_value row = clr_work_cast(work, CLARET_VALUE(rows), dtype);
    claret_value column = clr_work_cast(work, CLARET_VALUE(columns), dtype);
    claret_value row_key = CLR_OP2(work, MULTIPLY, row, csr->columns);
    claret_array *keys;
    CLR_TRY(clr_work_array(&keys, work, CLR_OP2(work, ADD, row_key, column)));
    keys = clr_csr_sort(work, keys, size, &csr->data);
    CLR_TRY(work->status);
    CLR_TRY(merge_equal_keys(&keys, &csr->data, work));
    return index_by_keys(csr, work, keys, NULL);
}

claret_status clr_csr_sum_duplicates(clr_csr *csr, clr_work *work)
{
    if (csr->is_canonical) return CLARET_OK;
    csr->tiles = NULL;
    return index_by_places(csr, work, clr_csr_entry_rows(work, csr), csr->indices);
}

static claret_status from_triplets(claret_sparse **out, clr_work *work, const claret_array *data,
                                   const claret_array *rows, const claret_array *columns,
                                   claret_shape shape)
{
    clr_csr csr = {0};
    CLR_TRY(check_shape(shape));
    CLR_TRY(check_indices(rows, "rows", data));
    CLR_TRY(check_indices(columns, "columns", data));
    CLR_TRY(find_extent(&csr.rows, work, rows, shape, 0));
    CLR_TRY(find_extent(&csr.columns, work, columns, shape, 1));
    csr.data = clr_csr_own_data(work, data);
    CLR_TRY(index_by_places(&csr, work, rows, columns));
    return clr_sparse_create(out, &csr, false);
}

claret_status claret_sparse_from_triplets(claret_sparse **out, claret_queue *queue,
                                          const claret_array *data, const claret_array *rows,
                                          const claret_array *columns, claret_shape shape)
{
    CLR_OUTPUT(out);
    clr_work work;
    claret_arrays parts =
        CLARET_ARRAYS((claret_array *)data, (claret_array *)rows, (claret_array *)columns);
    CLR_TRY(clr_steps_start(&work, queue, parts, "a sparse matrix"));
    return clr_work_end(&work, from_triplets(out, &work, data, rows, columns, shape));
}

static claret_status from_dense(claret_sparse **out, clr_work *work, const claret_array *dense)
{
    if (dense->layout.ndim != 2)
        return clr_fail(CLARET_ERROR_VALUE, "a sparse matrix has two dimensions, not shape %s",
                        clr_shape_format(claret_array_shape(dense)).text);
    clr_csr csr = {.rows = dense->layout.shape[0], .columns = dense->layout.shape[1]};
    claret_array *keys = CLR_STEP(work, claret_flatnonzero, work->queue, CLARET_VALUE(dense));
    csr.data = clr_csr_own_data(work, clr_csr_take(work, dense, keys));
    claret_array *starts = NULL;
    if (csr.columns <= LONGEST_COUNTED_ROW) {
        claret_array *lengths = clr_steps_reduce(
            work, CLARET_SUM, clr_steps_cast(work, dense, CLARET_BOOL), CLARET_AXES(1), false);
        starts = CLR_STEP(work, claret_cumsum, work->queue, CLARET_VALUE(lengths),
                          CLARET_OPTIONS(claret_cumulative_options,
                                         .dtype = clr_csr_index_dtype(csr.rows, csr.columns,
                                                                      claret_array_size(keys)),
                                         .include_initial = true));
    }
    CLR_TRY(index_by_keys(&csr, work, keys, starts));
    return clr_sparse_create(out, &csr, false);
}

claret_status claret_sparse_from_dense(claret_sparse **out, claret_queue *queue,
                                       const claret_array *dense)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue, CLARET_ARRAYS((claret_array *)dense), "a sparse matrix"));
    return clr_work_end(&work, from_dense(out, &work, dense));
}
