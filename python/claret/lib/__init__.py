"""The parts of `numpy.lib` that are about arrays of numbers."""

from numpy.lib import NumpyVersion as NumpyVersion

from claret._exports import export as _export
from claret.lib import array_utils as array_utils
from claret.lib import scimath as scimath
from claret.lib import stride_tricks as stride_tricks

_export(globals())
