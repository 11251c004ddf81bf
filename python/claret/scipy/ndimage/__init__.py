"""Filters, morphology, interpolation and labels for images, as scipy.ndimage's."""

from claret._routines.host_only import scipy_lookup as _scipy_lookup
from claret.scipy.ndimage._filters import *
from claret.scipy.ndimage._interpolation import *
from claret.scipy.ndimage._measurements import *
from claret.scipy.ndimage._morphology import *

__getattr__ = _scipy_lookup(__name__)
