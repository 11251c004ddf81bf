"""Linear algebra, as numpy.linalg's. Matrices are the last two axes, and may come in stacks."""

from numpy.linalg import LinAlgError as LinAlgError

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
from claret.linalg._solvers import cholesky as cholesky
from claret.linalg._solvers import det as det
from claret.linalg._solvers import inv as inv
from claret.linalg._solvers import slogdet as slogdet
from claret.linalg._solvers import solve as solve
