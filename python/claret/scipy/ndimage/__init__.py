"""Filters, morphology, interpolation and labels for images, as scipy.ndimage's."""

from claret.scipy.ndimage._filters import *
from claret.scipy.ndimage._interpolation import *
from claret.scipy.ndimage._measurements import *
from claret.scipy.ndimage._morphology import *
