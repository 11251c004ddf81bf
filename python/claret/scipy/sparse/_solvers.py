"""The iterative solvers cg and lsqr."""

from collections.abc import Callable
from typing import Any

import numpy as np

import claret
from claret import _core
from claret._core import Array
from claret.scipy.sparse._compressed import Compressed
from claret.scipy.sparse._operators import (
    FromMatrix,
    LinearOperator,
    as_operator,
)

_LSQR_REASONS = (
    "the start is the solution",
    "A @ x = b, within atol and btol",
    "x gives the least squares, within atol",
    "the condition number seems to be above conlim",
    "A @ x = b, to the precision of the arithmetic",
    "x gives the least squares, to the precision of the arithmetic",
    "the condition number seems too large for the arithmetic",
    "iter_lim was reached",
)


def _right_side(a: Any, b: Any) -> Array:
    """b, on its own queue or else on the matrix's."""
    matrix = a.A if isinstance(a, FromMatrix) else a
    is_led = isinstance(matrix, Compressed | Array) and not isinstance(b, Array)
    return claret.asarray(b, device=matrix.queue if is_led else None)


def _lowered(a: LinearOperator) -> object:
    """An operator as the extension takes it."""
    if not isinstance(a, FromMatrix):
        return a.matvec, a.rmatvec, *a.shape, getattr(a, "dtype", None)
    return a.A._handle if isinstance(a.A, Compressed) else a.A


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callable[[Array], object] | None = None,
) -> tuple[Array, int]:
    """Solves A @ x = b by conjugate gradients, for a Hermitian, positive definite A.

    Gives the first x with norm(b - A @ x) < max(rtol * norm(b), atol), and 0; or else the x after
    maxiter iterations, and that number. M is near to the inverse of A. callback(x) follows each
    iteration, and makes each one wait.
    """
    if atol is None or isinstance(atol, str):
        raise ValueError(f"atol must be a number, not {atol!r}")
    b = _right_side(A, b)
    a = as_operator(A, b.queue)
    m = None if M is None else as_operator(M, b.queue)
    if isinstance(x0, str):
        if x0 != "Mb":
            raise ValueError(f"x0 must be a vector or 'Mb', not {x0!r}")
        x0 = b if m is None else m.matvec(b)
    return _core._cg(_lowered(a), b, x0, rtol, atol, maxiter, m and _lowered(m), callback)


def lsqr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: Any = None,
) -> tuple[Array, int, int, float, float, float, float, float, float, Array]:
    """Minimises norm(A @ x - b)**2 + damp**2 * norm(x - x0)**2.

    Gives SciPy's x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm and var. `show` prints
    those at the end.
    """
    b = _right_side(A, b)
    b = b if b.ndim == 1 else b.squeeze() if b.size > 1 else b.reshape(-1)
    a = as_operator(A, b.queue)
    x0 = None if x0 is None else claret.asarray(x0, device=b.queue)
    limit = None if iter_lim is None else int(iter_lim)
    x, stop, turns, *norms, var = _core._lsqr(
        _lowered(a), b, x0, damp, atol, btol, conlim, limit, calc_var
    )
    r1norm, r2norm, anorm, acond, arnorm, xnorm = norms
    # SciPy adds its steps to zeros of the default dtype, or to x0.
    zeros = claret.zeros(x.shape, device=x.queue)
    if x0 is None or np.result_type(x0.dtype, np.float32) not in (np.float32, np.complex64):
        x = x.astype(np.promote_types(x.dtype, zeros.dtype), copy=False)
    var = zeros if var is None else zeros + var
    if show:
        print(f"lsqr stopped after {turns} iterations: {_LSQR_REASONS[stop]}")
        print(f"{r1norm=:.3e} {r2norm=:.3e} {anorm=:.3e} {acond=:.3e} {arnorm=:.3e} {xnorm=:.3e}")
    return x, stop, turns, r1norm, r2norm, anorm, acond, arnorm, xnorm, var
