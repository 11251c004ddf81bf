"""NumPy's readers, writers and printers. NumPy does the work, and numbers come to the device."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from claret._core import Array, asarray
from claret._fallback import call_on_host, on_host

if TYPE_CHECKING:
    from claret._core import _Operand


def _is_numeric(dtype: np.dtype[Any]) -> bool:
    if dtype.names:
        fields = [dtype[name] for name in dtype.names]
        return all(x.ndim < 2 and 0 not in x.shape and _is_numeric(x.base) for x in fields)
    return dtype.kind in "biufc" and dtype.char not in "gG"


def to_device(value: Any) -> Any:
    """What no device can hold, such as a column of names, stays NumPy's."""
    if type(value) is list:
        return [to_device(item) for item in value]
    return asarray(value) if type(value) is np.ndarray and _is_numeric(value.dtype) else value


def _through_numpy(function: Callable[..., Any], doc: str) -> Callable[..., Any]:
    @functools.wraps(function, assigned=("__name__", "__qualname__"), updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        kwargs.pop("like", None)
        return to_device(call_on_host(function, args, kwargs))

    call.__doc__ = (
        f"{doc}\n\nIt calls `numpy.{function.__name__}` on the host, and copies the arrays."
    )
    return call


array2string = _through_numpy(
    np.array2string, "Formats an array's elements as text, with NumPy's options for printing."
)
array_repr = _through_numpy(
    np.array_repr, "The text that `repr` gives for one of NumPy's arrays with these elements."
)
array_str = _through_numpy(np.array_str, "The text that `print` shows for an array.")
fromfile = _through_numpy(
    np.fromfile, "Reads a vector from a file of bare bytes, or of text with a separator."
)
fromiter = _through_numpy(np.fromiter, "Makes a vector of the items of an iterable.")
fromregex = _through_numpy(
    np.fromregex, "Reads a structured array from the matches of a regular expression in a file."
)
genfromtxt = _through_numpy(
    np.genfromtxt, "Reads a table from a text file in which values may be missing."
)
loadtxt = _through_numpy(
    np.loadtxt, "Reads a table from a text file with the same number of values in each row."
)
savetxt = _through_numpy(
    np.savetxt, "Writes a vector or a matrix to a text file, with a line for each row."
)
savez = _through_numpy(
    np.savez, "Writes several arrays to an .npz file, under their keywords as names."
)
savez_compressed = _through_numpy(
    np.savez_compressed, "Writes several arrays to a compressed .npz file."
)


def fromstring(
    string: str | bytes,
    dtype: DTypeLike = float,
    count: int = -1,
    sep: str = "",
    *,
    like: Any = None,
) -> Any:
    """Reads a vector from a text in which `sep` parts the numbers. NumPy parses it, on the host."""
    return to_device(np.fromstring(string, dtype, count, sep=sep))


def _without_elements(x: Any) -> Any:
    return np.empty(0, x.dtype) if isinstance(x, Array) else x


def common_type(*arrays: Any) -> type[np.inexact[Any]]:
    """The floating type that holds the elements of all the arrays."""
    kind: type[np.inexact[Any]] = np.common_type(*map(_without_elements, arrays))
    return kind


def min_scalar_type(a: _Operand, /) -> np.dtype[Any]:
    """The smallest dtype that holds a number. An array gives its own."""
    return np.min_scalar_type(_without_elements(a) if getattr(a, "ndim", 0) else on_host(a))


def ndenumerate(arr: _Operand) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Each index with its element, in C order. An element is read when it is reached."""
    x = asarray(arr)
    return ((index, x[index]) for index in np.ndindex(x.shape))
