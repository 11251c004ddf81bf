/* Eigenvalues, singular values and QR, for claret/linalg/_spectra.py. */
#include "array/operands.h"

PY_DEFINE(_eigh, "a, upper, /", "The eigenvalues and eigenvectors of Hermitian matrices.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_eigh_options options = {sizeof options, .upper = py_flag(call, ARG(1), false)};
    claret_array *made[2];
    if (!PY_RUN(call, claret_eigh(&made[0], &made[1], NULL, a, &options))) return NULL;
    return py_results(call, made, 2);
}

PY_DEFINE(_eigvalsh, "a, upper, /", "The eigenvalues of Hermitian matrices.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_eigh_options options = {sizeof options, .upper = py_flag(call, ARG(1), false)};
    return PY_MAKE(call, claret_eigvalsh(OUT, NULL, a, &options));
}

PY_DEFINE(_eig, "a, /", "The eigenvalues and right eigenvectors of square matrices.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_array *made[2];
    if (!PY_RUN(call, claret_eig(&made[0], &made[1], NULL, a))) return NULL;
    return py_results(call, made, 2);
}

PY_DEFINE(_eigvals, "a, /", "The eigenvalues of square matrices.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    return PY_MAKE(call, claret_eigvals(OUT, NULL, a));
}

PY_DEFINE(_svd, "a, full_matrices, hermitian, /", "The singular value decomposition.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_svd_options options = {sizeof options, .reduced = !py_flag(call, ARG(1), false),
                                  .hermitian = py_flag(call, ARG(2), false)};
    claret_array *made[3];
    if (!PY_RUN(call, claret_svd(&made[0], &made[1], &made[2], NULL, a, &options))) return NULL;
    return py_results(call, made, 3);
}

PY_DEFINE(_svdvals, "a, hermitian, /", "The singular values.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_svd_options options = {sizeof options, .hermitian = py_flag(call, ARG(1), false)};
    return PY_MAKE(call, claret_svd(NULL, OUT, NULL, NULL, a, &options));
}

PY_DEFINE(_qr, "a, mode, /", "The QR decomposition, as a tuple of the mode's arrays.")
{
    enum { REDUCED, COMPLETE, ONLY_R, RAW };
    const claret_array *a = py_operand_array(call, ARG(0));
    int mode = py_choice(call, ARG(1), PY_WORDS("reduced", "complete", "r", "raw"));
    claret_qr_options options = {sizeof options, .complete = mode == COMPLETE};
    claret_array *made[2];
    if (!PY_RUN(call, mode == RAW ? claret_qr_raw(&made[0], &made[1], NULL, a)
                                  : claret_qr(mode == ONLY_R ? NULL : &made[0], &made[1], NULL, a,
                                              &options)))
        return NULL;
    return mode == ONLY_R ? py_results(call, made + 1, 1) : py_results(call, made, 2);
}

PY_DEFINE(_lstsq, "a, b, rcond, /", "The solution, residuals and singular values, and the rank.")
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    claret_lstsq_options options = {.size = sizeof options};
    if (py_given(ARG(2))) options.rcond = claret_value_float(py_real(call, ARG(2), 0));
    claret_array *made[3];
    int64_t rank;
    if (!PY_RUN(call, claret_lstsq(&made[0], &made[1], &rank, &made[2], NULL, a, b, &options)))
        return NULL;
    PyObject *arrays = py_results(call, made, 3);
    return arrays ? Py_BuildValue("NL", arrays, (long long)rank) : NULL;
}

PY_DEFINE(_pinv, "a, rtol, hermitian, /", "The pseudo-inverse.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_rank_options options = {sizeof options, .rtol = py_optional_operand(call, ARG(1)),
                                   .hermitian = py_flag(call, ARG(2), false)};
    return PY_MAKE(call, claret_pinv(OUT, NULL, a, &options));
}

PY_DEFINE(_matrix_rank, "a, tol, rtol, hermitian, /", "The number of significant singular values.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_rank_options options = {sizeof options, .tol = py_optional_operand(call, ARG(1)),
                                   .rtol = py_optional_operand(call, ARG(2)),
                                   .hermitian = py_flag(call, ARG(3), false)};
    call->gives_scalar = true;
    return PY_MAKE(call, claret_matrix_rank(OUT, NULL, a, &options));
}

PY_DEFINE(_cond, "a, order, /", "The condition number in a claret_matrix_order.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_matrix_order order = (claret_matrix_order)py_natural(call, ARG(1), 0);
    call->gives_scalar = true;
    return PY_MAKE(call, claret_cond(OUT, NULL, a, order));
}

PY_DEFINE(_lapack_copy_count, "",
          "How often this thread has copied matrices from a GPU for LAPACK.")
{
    (void)call;
    return PyLong_FromUnsignedLongLong(claret_lapack_copy_count());
}

PY_PART(spectra)
{
    return PY_FUNCTIONS(&_eigh_def, &_eigvalsh_def, &_eig_def, &_eigvals_def, &_svd_def,
                        &_svdvals_def, &_qr_def, &_lstsq_def, &_pinv_def, &_matrix_rank_def,
                        &_cond_def, &_lapack_copy_count_def);
}
