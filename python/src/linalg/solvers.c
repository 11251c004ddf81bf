/* Linear systems, inverses, determinants and Cholesky factors, for claret.linalg. */
#include "array/operands.h"

PY_DEFINE(_solve, "a, b, /", "See claret.linalg.solve.")
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    return PY_MAKE(call, claret_solve(OUT, NULL, a, b));
}

PY_DEFINE(_inv, "a, /", "See claret.linalg.inv.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    return PY_MAKE(call, claret_inv(OUT, NULL, a));
}

PY_DEFINE(_det, "a, /", "See claret.linalg.det.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    call->gives_scalar = true;
    return PY_MAKE(call, claret_det(OUT, NULL, a));
}

PY_DEFINE(_slogdet, "a, /", "See claret.linalg.slogdet.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    claret_array *results[2];
    call->gives_scalar = true;
    if (!PY_RUN(call, claret_slogdet(&results[0], &results[1], NULL, a))) return NULL;
    return py_results(call, results, PY_COUNT(results));
}

PY_DEFINE(_cholesky, "a, upper, /", "See claret.linalg.cholesky.")
{
    const claret_array *a = py_operand_array(call, ARG(0));
    bool upper = py_flag(call, ARG(1), false);
    return PY_MAKE(call, claret_cholesky(OUT, NULL, a, upper));
}

PY_PART(solvers)
{
    return PY_FUNCTIONS(&_solve_def, &_inv_def, &_det_def, &_slogdet_def, &_cholesky_def);
}
