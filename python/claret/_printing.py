"""An Array prints as NumPy's does, under NumPy's print options."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claret._core import Array
from claret._methods import array_method

_SMALL = 1 << 22  # bytes; one transfer of these is quicker than one for each corner


def _shown_part(x: Array) -> NDArray[Any]:
    """What NumPy would print of x, with one element between the ends of each long axis."""
    edge = np.get_printoptions()["edgeitems"]
    if x.nbytes <= _SMALL or x.size <= np.get_printoptions()["threshold"] or edge < 1:
        return x.get()
    part = np.zeros([min(length, 2 * edge + 1) for length in x.shape], x.dtype)
    ends = [
        (slice(edge), slice(-edge, None)) if length > 2 * edge else (slice(None),)
        for length in x.shape
    ]
    for corner in itertools.product(*ends):
        x[corner].get(part[corner])
    return part


def _text(x: Array, **options: Any) -> str:
    part = _shown_part(x)
    return np.array2string(part, threshold=None if part.shape == x.shape else 0, **options)


@array_method("__repr__")
def _represent(self: Array) -> str:
    prefix = f"{type(self).__name__}("
    try:
        shape = self.shape
    except ValueError:
        return f"<unbound {type(self).__name__}>"
    text = _text(self, separator=", ", prefix=prefix)
    shows_shape = 0 < self.size <= np.get_printoptions()["threshold"] or shape == (0,)
    return f"{prefix}{text}, {'' if shows_shape else f'shape={shape}, '}dtype={self.dtype})"


@array_method("__str__")
def _print(self: Array) -> str:
    return _text(self) if self.ndim else str(self.get())


@array_method("__format__")
def _format(self: Array, spec: str, /) -> str:
    return format(self.get(), spec) if spec else str(self)
