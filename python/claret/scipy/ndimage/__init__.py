"""Filters, morphology, interpolation and labels for images, as scipy.ndimage's."""

from claret._routines.host_only import host_lookup as _host_lookup
from claret.scipy.ndimage._filters import *
from claret.scipy.ndimage._interpolation import *
from claret.scipy.ndimage._measurements import *
from claret.scipy.ndimage._morphology import *

__getattr__ = _host_lookup(__name__, "scipy.ndimage")
