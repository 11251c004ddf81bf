"""Helpers for writing functions of arrays, as numpy.lib.array_utils."""

from numpy.lib.array_utils import normalize_axis_index as normalize_axis_index
from numpy.lib.array_utils import normalize_axis_tuple as normalize_axis_tuple

from claret._exports import export as _export
from claret.lib._bounds import byte_bounds as byte_bounds

_export(globals())
