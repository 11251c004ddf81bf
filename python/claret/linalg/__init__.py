"""Linear algebra, as numpy.linalg's. Matrices are the last two axes, and may come in stacks."""

from numpy.linalg import LinAlgError as LinAlgError

from claret.linalg._solvers import cholesky as cholesky
from claret.linalg._solvers import det as det
from claret.linalg._solvers import inv as inv
from claret.linalg._solvers import slogdet as slogdet
from claret.linalg._solvers import solve as solve
