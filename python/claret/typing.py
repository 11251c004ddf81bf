"""NumPy's own types for annotations."""

import numpy.typing as _numpys
from numpy.typing import ArrayLike as ArrayLike
from numpy.typing import DTypeLike as DTypeLike
from numpy.typing import NDArray as NDArray


def __getattr__(name: str) -> object:
    """NumPy warns of this one, so it is fetched only for a program that uses it."""
    if name != "NBitBase":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_numpys, name)
