"""SciPy's iterative solvers, for sparse and dense matrices and for LinearOperators."""

from claret._exports import export as _export
from claret._routines.host_only import host_lookup as _host_lookup
from claret.scipy.sparse._compressed import for_scipy as _for_scipy
from claret.scipy.sparse._operators import LinearOperator as LinearOperator
from claret.scipy.sparse._operators import aslinearoperator as aslinearoperator
from claret.scipy.sparse._solvers import cg as cg
from claret.scipy.sparse._solvers import lsqr as lsqr

__getattr__ = _host_lookup(__name__, "scipy.sparse.linalg", _for_scipy)
_export(globals())
