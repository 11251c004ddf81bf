"""NumPy's histograms: the rules that choose a number of bins, and grids of several dimensions."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, available
from claret._routines.quantiles import quantile

if TYPE_CHECKING:
    from claret._core import _Operand

    _Range = tuple[_Operand, _Operand] | None


def _distance(low: Any, high: Any) -> Any:
    """In the precision of floats, and exactly for integers."""
    both_whole = np.result_type(low, high).kind in "iu"
    return np.uint64(int(high) - int(low)) if both_whole else np.subtract(high, low)


class _Sample:
    """The values within a histogram's range, and the width that each rule gives its bins."""

    def __init__(self, values: Array, given: Any) -> None:
        if given is not None:
            values = values[(values >= given[0]) & (values <= given[1])]
        self.values, self.count = values, values.size
        ends = _core.stack([values.min(), values.max()]).get() if values.size else (0, 0)
        self.spread = _distance(*ends)
        self.range: Any = tuple(ends) if given is None else given

    def sqrt(self) -> Any:
        return self.spread / np.sqrt(self.count)

    def sturges(self) -> Any:
        return self.spread / (np.log2(self.count) + 1)

    def rice(self) -> Any:
        return self.spread / (2 * self.count ** (1 / 3))

    def scott(self) -> Any:
        return (24 * math.sqrt(math.pi) / self.count) ** (1 / 3) * self.values.std().get()

    def fd(self) -> Any:
        low, high = quantile(self.values, [0.25, 0.75]).get()
        return 2 * (high - low) * self.count ** (-1 / 3)

    def auto(self) -> Any:
        return min(max(self.fd(), self.sqrt() / 2), self.sturges())

    def doane(self) -> Any:
        n, x = self.count, self.values
        if n <= 2:
            return 0
        skewness = float((((x - x.mean()) / x.std()) ** 3).mean())
        usual = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
        return self.spread / (1 + np.log2(n) + np.log2(1 + abs(skewness) / usual))

    def stone(self) -> Any:
        n, most = self.count, max(100, math.isqrt(self.count))
        tried = np.arange(1, most + 1)
        counts = (_core._histogram(self.values, int(bins), self.range)[0] for bins in tried)
        squares = _core.stack([(each * each).sum() for each in counts]).get() / n**2
        best = tried[np.argmin((2 - (n + 1) * squares) * tried)]
        if best == most:
            warnings.warn("the best number of bins may be more than was tried", RuntimeWarning, 4)
        return self.spread / best


_RULES: dict[str, Callable[[_Sample], Any]] = {
    name: getattr(_Sample, name)
    for name in ("auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges")
}


def _count_bins(x: Array, rule: str, given: Any, weights: Any) -> int:
    if rule not in _RULES:
        raise ValueError(f"the rules for bins are {', '.join(_RULES)}, not {rule!r}")
    if weights is not None:
        raise TypeError("a rule cannot choose the bins for weighted data")
    if x.dtype.kind not in "biuf":
        raise TypeError(f"histogram counts real numbers, not {x.dtype}")
    x = x.astype(np.uint8) if x.dtype == bool else x
    if given is not None:
        given = [end.get()[()] if isinstance(end, Array) else end for end in given]
    sample = _Sample(x, given)
    # A range that is not finite is left for the histogram to report.
    if not 0 < sample.spread < math.inf or not np.isfinite(sample.range).all():
        return 1
    width: float = _RULES[rule](sample)
    if not width > 0:
        return 1
    width = width if x.dtype.kind == "f" else max(width, 1)
    return int(np.ceil(_distance(*sample.range) / width))


def histogram(
    a: "_Operand",
    bins: "_Operand | str" = 10,
    range: "_Range" = None,
    density: bool | None = None,
    weights: "_Operand | None" = None,
) -> tuple[Array, Array]:
    """Counts the elements in bins, and gives the counts and the bins' edges.

    `bins` is a number of equal bins, the edges, or a rule such as "auto". Weights are added in no
    fixed order on a GPU, so the last bits may vary between runs.
    """
    if isinstance(bins, str):
        bins = _count_bins(a := asarray(a), bins, range, weights)
    return _core._histogram(a, bins, range, density, weights)


def histogram_bin_edges(
    a: "_Operand",
    bins: "_Operand | str" = 10,
    range: "_Range" = None,
    weights: "_Operand | None" = None,
) -> Array:
    """The edges of the bins that `histogram` would use."""
    if isinstance(bins, str):
        bins = _count_bins(a := asarray(a), bins, range, weights)
    return _core._histogram_edges(a, bins, range, None, weights)


def _is_sequence(given: Any) -> bool:
    return hasattr(given, "__len__") and getattr(given, "ndim", 1) > 0


def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: "Sequence[_Range] | None" = None,
    density: bool | None = None,
    weights: "_Operand | None" = None,
) -> tuple[Array, list[Array]]:
    """Counts points on a grid, and gives the edges along each axis.

    The sample is an array with a row for each point, or a sequence with an array for each axis.
    """
    if getattr(sample, "ndim", None) == 2:
        coordinates = list(asarray(sample).T)
    elif _is_sequence(sample) and len(sample) and _is_sequence(sample[0]):
        coordinates = as_arrays(sample)
    else:
        coordinates = [asarray(sample).reshape(-1)]
    if any(each.ndim != 1 for each in coordinates):
        raise ValueError("each coordinate of the sample must have one dimension")
    # NumPy holds the coordinates in one array, whose dtype decides that of the edges.
    dtype = np.result_type(bool, *(each.dtype for each in coordinates))
    coordinates = [each.astype(available(dtype, each.queue), copy=False) for each in coordinates]
    if not _is_sequence(bins):
        bins = [bins] * len(coordinates)
    ranges = [None] * len(coordinates) if range is None else range
    counts, *edges = _core._histogramdd(coordinates, bins, ranges, density, weights)
    return counts, edges


def histogram2d(
    x: "_Operand",
    y: "_Operand",
    bins: Any = 10,
    range: "Sequence[_Range] | None" = None,
    density: bool | None = None,
    weights: "_Operand | None" = None,
) -> tuple[Array, Array, Array]:
    """Counts the points (x, y) on a grid, with x along the first axis, and gives both edges."""
    if _is_sequence(bins) and len(bins) > 2:
        bins = [bins, bins]
    counts, edges = histogramdd([x, y], bins, range, density, weights)
    return counts, edges[0], edges[1]


def digitize(x: "_Operand", bins: "_Operand", right: bool = False) -> Array:
    """The bin of each value, among edges that rise or fall. Waits to check edges on the device."""
    values, edges = as_arrays([x, bins])
    if "c" in (values.dtype.kind, edges.dtype.kind):
        raise TypeError("digitize takes real numbers, not complex ones")
    if edges.ndim != 1:
        raise ValueError(f"bins must have one dimension, not {edges.ndim}")
    known: Any = bins if isinstance(bins, Array) else np.asarray(bins)
    trend = int((known[:-1] < known[1:]).any() + 2 * (known[:-1] > known[1:]).any())
    if trend == 3:
        raise ValueError("bins must be monotonically increasing or decreasing")
    side: Any = "left" if right else "right"
    if trend == 2:
        return edges.size - _core.searchsorted(edges[::-1], values, side)
    return _core.searchsorted(edges, values, side)
