"""SciPy's sparse arrays in compressed rows, on the device."""

from claret.scipy.sparse import linalg as linalg
from claret.scipy.sparse._compressed import csc_array as csc_array
from claret.scipy.sparse._compressed import csc_matrix as csc_matrix
from claret.scipy.sparse._compressed import csr_array as csr_array
from claret.scipy.sparse._compressed import csr_matrix as csr_matrix
from claret.scipy.sparse._compressed import issparse as issparse
from claret.scipy.sparse._diagonals import diags as diags
from claret.scipy.sparse._diagonals import diags_array as diags_array
from claret.scipy.sparse._diagonals import eye as eye
from claret.scipy.sparse._diagonals import eye_array as eye_array
from claret.scipy.sparse._diagonals import identity as identity
