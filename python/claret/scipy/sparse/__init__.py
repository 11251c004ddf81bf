"""SciPy's sparse arrays in compressed rows and columns, on the device.

A matrix has two dimensions. Its elements cannot be read or assigned one at a time.
"""

from claret._exports import export as _export
from claret._routines.host_only import host_lookup as _host_lookup
from claret._unsupported import reason_for as _reason_for
from claret.scipy.sparse import linalg as linalg
from claret.scipy.sparse._compressed import csc_array as csc_array
from claret.scipy.sparse._compressed import csc_matrix as csc_matrix
from claret.scipy.sparse._compressed import csr_array as csr_array
from claret.scipy.sparse._compressed import csr_matrix as csr_matrix
from claret.scipy.sparse._compressed import for_scipy as _for_scipy
from claret.scipy.sparse._compressed import issparse as issparse
from claret.scipy.sparse._diagonals import diags as diags
from claret.scipy.sparse._diagonals import diags_array as diags_array
from claret.scipy.sparse._diagonals import eye as eye
from claret.scipy.sparse._diagonals import eye_array as eye_array
from claret.scipy.sparse._diagonals import identity as identity

_look_up = _host_lookup(__name__, "scipy.sparse", _for_scipy)


def __getattr__(name: str) -> object:
    """SciPy's own for what is missing here, but for the tests that would not know our matrices."""
    if reason := _reason_for(f"scipy.sparse.{name}"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}: {reason}")
    return _look_up(name)


_export(globals())
