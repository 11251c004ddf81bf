"""The hooks by which matplotlib, xarray and Dask take an Array as they take NumPy's."""

from __future__ import annotations

import uuid
from typing import Any

from numpy.typing import NDArray

from claret._core import Array
from claret._methods import array_method


@array_method("to_numpy")
def _to_numpy(self: Array) -> NDArray[Any]:
    """A copy on the host, as `get` gives. matplotlib and xarray look for this name."""
    return self.get()


@array_method("__dask_tokenize__")
def _name_for_dask(self: Array) -> str:
    """Dask would otherwise copy the elements to the host, to hash them."""
    return uuid.uuid4().hex
