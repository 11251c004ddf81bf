/* The handle of a sparse matrix, on which claret.scipy.sparse builds SciPy's classes. */
#include "sparse/matrices.h"

#include "array/operands.h"

PY_CLASS(sparse, .name = "claret._core._Sparse", .wanted = "a sparse matrix");

/* Runs a call that writes a matrix to `made`, and wraps that. */
#define MAKE_SPARSE(expression)                                                                    \
    (PY_RUN(call, expression) ? py_adopt(call, &py_sparse_class, NULL, made) : NULL)

static const claret_sparse *own_matrix(py_call *call)
{
    return py_unwrap_on(call, &py_sparse_class, ARG(0), NULL);
}

static PyObject *from_three(py_call *call, __typeof__(claret_sparse_from_csr) *build)
{
    claret_queue *queue = py_call_queue(call);
    const claret_array *data = py_operand_array(call, ARG(0));
    const claret_array *first = py_operand_array(call, ARG(1));
    const claret_array *second = py_operand_array(call, ARG(2));
    claret_shape shape = py_shape(call, py_given(ARG(3)) ? ARG(3) : NULL);
    claret_sparse *made;
    return MAKE_SPARSE(build(&made, queue, data, first, second, shape));
}

PY_DEFINE(_sparse_from_csr, "data, indices, indptr, shape, /", "A matrix from compressed rows.")
{
    return from_three(call, claret_sparse_from_csr);
}

PY_DEFINE(_sparse_from_triplets, "data, rows, columns, shape, /", "A matrix from triplets.")
{
    return from_three(call, claret_sparse_from_triplets);
}

PY_DEFINE(_sparse_from_dense, "dense, /", "A matrix from the elements that are not zero.")
{
    const claret_array *dense = py_operand_array(call, ARG(0));
    claret_queue *queue = py_call_queue(call);
    claret_sparse *made;
    return MAKE_SPARSE(claret_sparse_from_dense(&made, queue, dense));
}

PY_DEFINE(describe, "self, /", "The shape, data, indices and indptr.")
{
    const claret_sparse *a = own_matrix(call);
    if (!a) return NULL;
    return Py_BuildValue("(NNNN)", py_from_integers(claret_sparse_shape(a).dims, 2),
                         py_from_array(NULL, claret_array_retain(claret_sparse_data(a))),
                         py_from_array(NULL, claret_array_retain(claret_sparse_indices(a))),
                         py_from_array(NULL, claret_array_retain(claret_sparse_indptr(a))));
}

#define DEFINE_REMAKING(name, doc)                                                                 \
    PY_DEFINE(name, "self, /", doc)                                                                \
    {                                                                                              \
        const claret_sparse *a = own_matrix(call);                                                 \
        claret_sparse *made;                                                                       \
        return MAKE_SPARSE(claret_sparse_##name(&made, a));                                        \
    }
DEFINE_REMAKING(transpose, "A view.")
DEFINE_REMAKING(convert, "A copy by columns of a matrix by rows, or the reverse.")
DEFINE_REMAKING(sum_duplicates, "The canonical form, which may equal this handle.")

PY_DEFINE(with_data, "self, data, /", "A matrix with these entries, and copied index arrays.")
{
    const claret_sparse *a = own_matrix(call);
    const claret_array *data = py_operand_array(call, ARG(1));
    claret_sparse *made;
    return MAKE_SPARSE(claret_sparse_with_data(&made, a, data));
}

PY_DEFINE(coordinates, "self, /", "The row and the column of each entry.")
{
    const claret_sparse *a = own_matrix(call);
    claret_array *both[2];
    if (!PY_RUN(call, claret_sparse_coordinates(&both[0], &both[1], NULL, a))) return NULL;
    return py_results(call, both, PY_COUNT(both));
}

PY_DEFINE(to_dense, "self, /", "All the elements.")
{
    const claret_sparse *a = own_matrix(call);
    return PY_MAKE(call, claret_sparse_to_dense(OUT, NULL, a));
}

PY_DEFINE(diagonal, "self, k, /", "One diagonal.")
{
    const claret_sparse *a = own_matrix(call);
    int64_t offset = py_integer(call, ARG(1), 0);
    return PY_MAKE(call, claret_sparse_diagonal(OUT, NULL, a, offset));
}

PY_DEFINE(sum, "self, axis, dtype, /", "The sums along axis 0 or 1.")
{
    const claret_sparse *a = own_matrix(call);
    int axis = py_flag(call, ARG(1), false);
    claret_dtype dtype = py_dtype(call, ARG(2), 0);
    return PY_MAKE(call, claret_sparse_sum(OUT, NULL, a, axis, dtype));
}

PY_DEFINE(matmul, "self, x, /", "self @ x, on the queue of x if that is an Array.")
{
    const claret_sparse *a = own_matrix(call);
    const claret_array *x = py_operand_array(call, ARG(1));
    return PY_MAKE(call, claret_sparse_matmul(OUT, claret_array_queue(x), a, x));
}

PY_DEFINE(rmatmul, "self, x, /", "x @ self, likewise.")
{
    const claret_sparse *a = own_matrix(call);
    const claret_array *x = py_operand_array(call, ARG(1));
    return PY_MAKE(call, claret_sparse_rmatmul(OUT, claret_array_queue(x), x, a));
}

PY_PART(sparse)
{
    return py_add_class(&py_sparse_class, PY_SLOTS({Py_tp_doc, "A sparse matrix's handle."})) &&
           PY_METHODS(py_sparse_class.type, &describe_def, &transpose_def, &convert_def,
                      &sum_duplicates_def, &with_data_def, &coordinates_def, &to_dense_def,
                      &diagonal_def, &sum_def, &matmul_def, &rmatmul_def) &&
           PY_FUNCTIONS(&_sparse_from_csr_def, &_sparse_from_triplets_def, &_sparse_from_dense_def);
}
