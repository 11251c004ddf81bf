/* Sparse matrices in compressed rows (CSR), with SciPy's meaning. The transpose of one is the same
 * three arrays, read as compressed columns (CSC).
 *
 * Elements are numbers of any dtype but float16. Indices are int32 where the shape and the number
 * of entries allow, and otherwise int64. A matrix's arrays may be written at any time; after a
 * write to `indices` or `indptr`, its next use checks them again, and waits for that. */
#ifndef CLARET_SPARSE_H
#define CLARET_SPARSE_H

#include <claret/array.h>

CLARET_BEGIN_DECLS

typedef struct claret_sparse claret_sparse;

/* In each call that makes a matrix, a NULL queue is that of the first array. These wait, and an
 * index out of range is a value error that names it. */

/* Row r has the entries from indptr[r] up to indptr[r + 1], whose columns are `indices`, in any
 * order and with repeats. The arrays are shared if they are contiguous and of the right dtypes.
 * With CLARET_SHAPE_0D the shape is the least that holds the entries. */
CLARET_CALL claret_sparse_from_csr(claret_sparse **out, claret_queue *queue,
                                   const claret_array *data, const claret_array *indices,
                                   const claret_array *indptr, claret_shape shape);
/* data[k] goes to (rows[k], columns[k]), and entries of one place are summed. The shape is as
 * above. */
CLARET_CALL claret_sparse_from_triplets(claret_sparse **out, claret_queue *queue,
                                        const claret_array *data, const claret_array *rows,
                                        const claret_array *columns, claret_shape shape);
/* The elements of a matrix that are not zero. */
CLARET_CALL claret_sparse_from_dense(claret_sparse **out, claret_queue *queue,
                                     const claret_array *dense);

/* A matrix with a copy of a's index arrays, and with `data`, of any dtype, as its entries. */
CLARET_CALL claret_sparse_with_data(claret_sparse **out, const claret_sparse *a,
                                    const claret_array *data);
/* A view, which shares a's arrays. */
CLARET_CALL claret_sparse_transpose(claret_sparse **out, const claret_sparse *a);
/* A copy of the same matrix in the other form: by rows if `a` is by columns, and the reverse. */
CLARET_CALL claret_sparse_convert(claret_sparse **out, const claret_sparse *a);
/* A matrix whose indices rise within each row, with repeats summed. That is `a` itself if it is
 * canonical already; otherwise this waits. */
CLARET_CALL claret_sparse_sum_duplicates(claret_sparse **out, const claret_sparse *a);

CLARET_API claret_sparse *claret_sparse_retain(const claret_sparse *a);
CLARET_API void claret_sparse_release(claret_sparse *a);

CLARET_API claret_shape claret_sparse_shape(const claret_sparse *a);
CLARET_API bool claret_sparse_is_by_columns(const claret_sparse *a);
/* The matrix's dtype, queue and number of entries are those of its data. */
CLARET_API claret_array *claret_sparse_data(const claret_sparse *a);
CLARET_API claret_array *claret_sparse_indices(const claret_sparse *a);
CLARET_API claret_array *claret_sparse_indptr(const claret_sparse *a);

/* In the calls below, a NULL queue is the matrix's. */

/* The row and the column of each entry, as new arrays. */
CLARET_CALL claret_sparse_coordinates(claret_array **rows, claret_array **columns,
                                      claret_queue *queue, const claret_sparse *a);
/* These two wait if the matrix is not known to be canonical. A positive offset lies above the main
 * diagonal. */
CLARET_CALL claret_sparse_to_dense(claret_array **out, claret_queue *queue, const claret_sparse *a);
CLARET_CALL claret_sparse_diagonal(claret_array **out, claret_queue *queue, const claret_sparse *a,
                                   int64_t offset);

/* a @ x and x @ a, for a vector or a dense matrix, in the promoted dtype. They do not wait, and
 * their bits repeat on one device. The first product that goes down the columns of a matrix in
 * compressed rows makes a transposed copy, which the matrix keeps up to date. */
CLARET_CALL claret_sparse_matmul(claret_array **out, claret_queue *queue, const claret_sparse *a,
                                 const claret_array *x);
CLARET_CALL claret_sparse_rmatmul(claret_array **out, claret_queue *queue, const claret_array *x,
                                  const claret_sparse *a);
/* The sums along one axis, as a product with ones gives them. A dtype of 0 is that of a sum. */
CLARET_CALL claret_sparse_sum(claret_array **out, claret_queue *queue, const claret_sparse *a,
                              int axis, claret_dtype dtype);

CLARET_END_DECLS

#endif
