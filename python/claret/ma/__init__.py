"""NumPy's own masked arrays, which live on the host."""

import numpy.ma as _numpys

# Programs ask these about any array, so they must not copy it.
from numpy.ma import getmask as getmask
from numpy.ma import is_masked as is_masked
from numpy.ma import isMaskedArray as isMaskedArray

from claret._exports import export as _export
from claret._routines.host_only import host_lookup as _host_lookup

__getattr__ = _host_lookup(__name__, "numpy.ma")
_export(globals(), _numpys.__all__)
