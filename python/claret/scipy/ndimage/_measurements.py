"""Labels of connected regions, and statistics of an image by label."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

import claret
from claret import _core
from claret._core import Array
from claret._operands import available
from claret.scipy.ndimage._arguments import Output, image_of, on_host, store
from claret.scipy.ndimage._filters import named

if TYPE_CHECKING:
    from claret._core import _Operand


def label(input: _Operand, structure: _Operand | None = None, output: Output = None) -> Any:
    """Numbers the connected regions that are not zero, and gives the labels and their number.

    If the output is an array, only the number is returned.
    """
    x = image_of(input, output)
    members = None if structure is None else on_host(structure, bool)
    if members is not None and members.shape != (3,) * x.ndim:
        error = ValueError if members.ndim == x.ndim else RuntimeError
        raise error(f"the structure must have shape {(3,) * x.ndim}, not {members.shape}")
    labels, count = _core._label(x, members)
    if output is None:
        return labels, count
    is_array = isinstance(output, Array | np.ndarray)
    given: Any = output
    if is_array and given.shape != x.shape:
        raise ValueError(f"the labels have shape {x.shape}, and the output {given.shape}")
    dtype = given.dtype if is_array else np.dtype(given)
    exact = np.iinfo(dtype).max if dtype.kind in "iu" else 1
    if count > (2 << np.finfo(dtype).nmant if dtype.kind in "fc" else exact):
        raise RuntimeError(f"{count} labels do not fit {dtype}")
    labels = store(labels, output, dtype)
    return count if is_array else (labels, count)


def _one_region(x: Array, labels: Any, index: Any) -> tuple[Array, Array | None]:
    """The image, and the mask of the one region that is meant unless that is all of it."""
    if labels is None:
        return x, None
    marks = image_of(labels, x)
    x, mask = claret.broadcast_arrays(x, marks > 0 if index is None else marks == index)
    return x, mask


def _is_one_region(labels: Any, index: Any) -> bool:
    if labels is None or index is None:
        return True
    return np.isscalar(index) or (isinstance(index, Array) and not index.ndim)


def _sum(x: Array, mask: Array | None) -> Array:
    return (x if mask is None else claret.where(mask, x, x.dtype.type(0))).sum()


def _mean(x: Array, mask: Array | None) -> Array:
    real = available(float, x.queue)
    total = _sum(x, mask).astype(available(complex, x.queue) if x.dtype.kind == "c" else real)
    return total / (x.size if mask is None else mask.sum().astype(real))


def _variance(x: Array, mask: Array | None) -> Array:
    deviations = x - _mean(x, mask)
    return _mean(deviations * deviations.conj(), mask)


def _statistic(
    name: str, kind: str, of_region: Callable[[Array, Array | None], Array], what: str
) -> Callable[..., Array]:
    def function(
        input: _Operand, labels: _Operand | None = None, index: _Operand | None = None
    ) -> Array:
        x = image_of(input, labels, index)
        if labels is None or index is None or _is_one_region(labels, index):
            return of_region(*_one_region(x, labels, index))
        return _core._label_measure(kind, x, image_of(labels, x), index)

    doc = f"The {what} for each label in `index`. Without that, over all labels above 0 together."
    return named(function, name, doc)


sum = sum_labels = _statistic("sum_labels", "sum", _sum, "sum")
mean = _statistic("mean", "mean", _mean, "mean")
variance = _statistic("variance", "variance", _variance, "variance")
minimum = _statistic(
    "minimum", "minimum", lambda x, mask: (x if mask is None else x[mask]).min(), "least element"
)
maximum = _statistic(
    "maximum", "maximum", lambda x, mask: (x if mask is None else x[mask]).max(), "greatest element"
)


def standard_deviation(
    input: _Operand, labels: _Operand | None = None, index: _Operand | None = None
) -> Array:
    """The square root of the variance for each label in `index`."""
    return claret.sqrt(variance(input, labels, index))


def _places(x: Array, dtype: Any) -> list[Array]:
    """The indices along each axis, shaped to broadcast with the image."""
    return [
        claret.arange(extent, dtype=dtype, device=x.queue).reshape(extent, *[1] * (x.ndim - 1 - k))
        for k, extent in enumerate(x.shape)
    ]


def center_of_mass(
    input: _Operand, labels: _Operand | None = None, index: _Operand | None = None
) -> Any:
    """A tuple of coordinates on the host, or a list with one for each label in `index`."""
    x = image_of(input, labels, index)
    if labels is None or index is None or _is_one_region(labels, index):
        x, mask = _one_region(x, labels, index)
        real = available(float, x.queue)
        x = x if x.dtype.kind == "c" else x.astype(real, copy=False)
        moments = [_sum(x * places, mask) for places in _places(x, real)]
        return tuple((claret.stack(moments) / _sum(x, mask)).get())
    centres = _core._label_measure("center_of_mass", x, image_of(labels, x), index).get()
    return list(zip(*centres.reshape(-1, x.ndim).T, strict=True))


def find_objects(input: _Operand, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """For each label from 1, the slices of the least box that holds it, or None if it is absent."""
    labels = image_of(input)
    if labels.dtype.kind in "fc":
        raise TypeError(f"labels are integers, not {labels.dtype}")
    count = max(int(max_label if max_label >= 1 else labels.max()), 0)
    if not labels.ndim:
        return [() if int(labels) == k + 1 else None for k in range(count)]
    starts, stops = _core._label_boxes(labels, count).get().T.tolist()
    boxes = zip(*(map(slice, *bounds) for bounds in zip(starts, stops, strict=True)), strict=True)
    return [box if stop else None for box, stop in zip(boxes, stops[0], strict=True)]
