"""Linear algebra, as in `numpy.linalg`. Matrices are the last two axes, and may come in stacks.

A GPU leaves some decompositions, such as `eig` and those of large matrices, to LAPACK on the host,
and says so in a FallbackWarning.
"""

from numpy.linalg import LinAlgError as LinAlgError

from claret._exports import export as _export
from claret.linalg._norms import matrix_norm as matrix_norm
from claret.linalg._norms import norm as norm
from claret.linalg._norms import vector_norm as vector_norm
from claret.linalg._products import cross as cross
from claret.linalg._products import diagonal as diagonal
from claret.linalg._products import matmul as matmul
from claret.linalg._products import matrix_power as matrix_power
from claret.linalg._products import matrix_transpose as matrix_transpose
from claret.linalg._products import multi_dot as multi_dot
from claret.linalg._products import outer as outer
from claret.linalg._products import tensordot as tensordot
from claret.linalg._products import trace as trace
from claret.linalg._products import vecdot as vecdot
from claret.linalg._solvers import cholesky as cholesky
from claret.linalg._solvers import det as det
from claret.linalg._solvers import inv as inv
from claret.linalg._solvers import slogdet as slogdet
from claret.linalg._solvers import solve as solve
from claret.linalg._spectra import cond as cond
from claret.linalg._spectra import eig as eig
from claret.linalg._spectra import eigh as eigh
from claret.linalg._spectra import eigvals as eigvals
from claret.linalg._spectra import eigvalsh as eigvalsh
from claret.linalg._spectra import lstsq as lstsq
from claret.linalg._spectra import matrix_rank as matrix_rank
from claret.linalg._spectra import pinv as pinv
from claret.linalg._spectra import qr as qr
from claret.linalg._spectra import svd as svd
from claret.linalg._spectra import svdvals as svdvals
from claret.linalg._tensors import tensorinv as tensorinv
from claret.linalg._tensors import tensorsolve as tensorsolve

_export(globals())
