/* A matrix in compressed rows, as the kernels take it, and what can be made from one. */
#ifndef CLR_SPARSE_CSR_H
#define CLR_SPARSE_CSR_H

#include "linalg/steps.h"

#include <claret/sparse.h>

/* Its arrays are contiguous, and are lent: by a work, or by the matrix that keeps them. */
typedef struct clr_csr {
    int64_t rows, columns, entry_count;
    int64_t longest_row; /* no row has more entries */
    bool is_canonical;   /* false may mean that it is not known */
    claret_array *data, *indices, *indptr;
    claret_array *sources; /* of a transposed copy: where each entry is in the original */
    claret_array *tiles;   /* from csr_tiles.cl, or NULL before the first product */
    int64_t step, slack;   /* with which those were cut */
} clr_csr;

static inline claret_dtype clr_csr_index_dtype(int64_t rows, int64_t columns, int64_t entry_count)
{
    return rows > INT32_MAX || columns > INT32_MAX || entry_count > INT32_MAX ? CLARET_I64
                                                                              : CLARET_I32;
}

/* ---- matrix.c ---- */

/* Makes a handle, which trusts what `csr` says of its index arrays. */
CLARET_MUST_USE claret_status clr_sparse_create(claret_sparse **out, const clr_csr *csr,
                                                bool is_by_columns);
/* Starts a work for a call on `a`; a NULL queue is that of `a`. After a failure there is nothing
 * to end. */
CLARET_MUST_USE claret_status clr_sparse_start(clr_work *work, claret_queue *queue,
                                               const claret_sparse *a, const char *call);
/* The arrays as they are stored, which for a matrix by columns are the rows of its transpose. They
 * are checked again if they have been written. */
CLARET_MUST_USE claret_status clr_sparse_stored(clr_csr *out, clr_work *work,
                                                const claret_sparse *a);
/* The rows of `a`, or of its transpose, with tiles for a product in `dtype`. */
CLARET_MUST_USE claret_status clr_sparse_rows(clr_csr *out, clr_work *work, const claret_sparse *a,
                                              bool transposed, claret_dtype dtype);

/* ---- structure.c ---- */

/* Waits for the least and the greatest of one index or more. */
CLARET_MUST_USE claret_status clr_csr_index_range(int64_t out[2], clr_work *work,
                                                  const claret_array *indices);
CLARET_MUST_USE claret_status clr_csr_check_range(const int64_t range[2], int64_t extent,
                                                  const char *what);
/* Checks the index arrays, and sets the longest row, whether it is canonical, and the number of
 * entries that indptr gives. It waits. */
CLARET_MUST_USE claret_status clr_csr_survey(clr_csr *csr, clr_work *work);
/* A step that gives the row of each entry. */
claret_array *clr_csr_entry_rows(clr_work *work, const clr_csr *csr);
/* A step that gives the indptr for entries in order, whose keys rise by `span` with each row. */
claret_array *clr_csr_row_starts(clr_work *work, const claret_array *keys, int64_t rows,
                                 int64_t span, claret_dtype dtype);
/* A step that sorts keys below `end`, and replaces `*carried` by its elements in their order. */
claret_array *clr_csr_sort(clr_work *work, const claret_array *keys, int64_t end,
                           claret_array **carried);
/* A step that gives the elements at places which are known to exist. */
claret_array *clr_csr_take(clr_work *work, const claret_array *array, const claret_array *places);
/* Makes all of a transposed copy but its data, without waiting. */
CLARET_MUST_USE claret_status clr_csr_transpose(clr_csr *out, clr_work *work, const clr_csr *csr);

/* ---- build.c ---- */

/* A step that gives the array itself if it is contiguous, writable and of that dtype, or a copy. */
claret_array *clr_csr_contiguous(clr_work *work, const claret_array *array, claret_dtype dtype);
/* The same for the entries of a new matrix, whose dtype it checks. */
claret_array *clr_csr_own_data(clr_work *work, const claret_array *data);
/* Makes the matrix canonical, in new arrays if it is not known to be so. */
CLARET_MUST_USE claret_status clr_csr_sum_duplicates(clr_csr *csr, clr_work *work);

/* ---- product.c ---- */

/* The dtype of a product, which is single precision if only integers would ask a device for the
 * float64 that it lacks. */
claret_dtype clr_csr_promote(const claret_queue *queue, claret_dtype a, claret_dtype b);
/* Cuts the tiles for a product in `dtype`, unless the matrix has them. */
CLARET_MUST_USE claret_status clr_csr_cut(clr_csr *csr, clr_work *work, claret_dtype dtype);
/* csr @ x in the dtype that the tiles were cut for. Without `x` it gives the sums of the rows, and
 * needs no indices. */
CLARET_MUST_USE claret_status clr_csr_multiply(claret_array **out, clr_work *work,
                                               const clr_csr *csr, const claret_array *x,
                                               claret_dtype dtype);

#endif
