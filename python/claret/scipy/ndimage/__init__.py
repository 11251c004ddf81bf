"""Filters, morphology, interpolation and labels for images, as in `scipy.ndimage`.

`mode` says what lies beyond an edge, and `cval` is the constant there. `axes` filters every frame
of a stack in one call. A result has the image's dtype, unless `output` is a dtype or an array, so
ask for floats when you filter counts. In interpolation, `order` is 0 for the nearest element, 1 for
straight lines, and 2 to 5 for splines.
"""

from claret._exports import export as _export
from claret._routines.host_only import host_lookup as _host_lookup
from claret.scipy.ndimage._filters import *
from claret.scipy.ndimage._interpolation import *
from claret.scipy.ndimage._measurements import *
from claret.scipy.ndimage._morphology import *

__getattr__ = _host_lookup(__name__, "scipy.ndimage")


_export(globals())
