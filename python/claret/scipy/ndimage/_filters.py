"""Linear filters, and those that take a minimum, a maximum or a rank."""

from __future__ import annotations

import functools
import math
import numbers
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from claret import _core
from claret._core import Array
from claret.scipy.ndimage._arguments import (
    Axes,
    Integers,
    Modes,
    Output,
    Reals,
    axes_of,
    check_window,
    compute,
    dtype_of,
    image_of,
    integer_of,
    mode_code,
    mode_codes,
    on_host,
    per_axis,
    real_image_of,
    rising_axes,
    store,
)

if TYPE_CHECKING:
    from claret._core import _Operand, _Window


def run_filter(
    kind: str,
    x: Array,
    windows: Sequence[_Window],
    output: Output,
    axes: Sequence[int],
    modes: Integers,
    cval: complex,
    origins: Integers = 0,
    number: int = 0,
    mask: Array | None = None,
) -> Array:
    is_complex = output is not None and any(
        isinstance(each, Array) and each.dtype.kind == "c" for each in (x, *windows)
    )
    leading = kind, x, windows, number, mask
    result: Array = compute(
        _core._filter, leading, output, x.shape, is_complex, axes, modes, cval, origins
    )
    return result


def _weights_window(weights: _Operand, x: Array, axes: Sequence[int]) -> _Window:
    given: Any = weights if isinstance(weights, Array) else np.asarray(weights)
    check_window(given.shape, axes)
    if isinstance(given, Array) or given.dtype.kind == "c":
        return image_of(given, x)
    return given.shape, None, on_host(given, float)


def _correlation(kind: str, doc: str) -> Callable[..., Array]:
    def function(
        input: _Operand,
        weights: _Operand,
        output: Output = None,
        mode: str = "reflect",
        cval: complex = 0.0,
        origin: Integers = 0,
        *,
        axes: Axes = None,
    ) -> Array:
        x = image_of(input, weights, output)
        chosen, origins = rising_axes(axes, x.ndim, origin)
        window = _weights_window(weights, x, chosen)
        return run_filter(kind, x, [window], output, chosen, mode_code(mode), cval, origins)

    return named(function, kind, doc)


def _line_correlation(kind: str, doc: str) -> Callable[..., Array]:
    def function(
        input: _Operand,
        weights: _Operand,
        axis: int = -1,
        output: Output = None,
        mode: str = "reflect",
        cval: complex = 0.0,
        origin: int = 0,
    ) -> Array:
        x = image_of(input, weights, output)
        window = _weights_window(weights, x, (axis,))
        return run_filter(separable, x, [window], output, (axis,), mode_code(mode), cval, origin)

    separable = kind + "_separable"
    return named(function, kind + "1d", doc)


def named(function: Callable[..., Any], name: str, doc: str) -> Callable[..., Any]:
    """Names one of a few functions that differ only in the call that they make."""
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "claret.scipy.ndimage", doc
    return function


correlate = _correlation("correlate", "Replaces each element by its neighbours' weighted sum.")
convolve = _correlation("convolve", "Convolves an image: `correlate` with reversed weights.")
correlate1d = _line_correlation("correlate", "Correlates each line along an axis with weights.")
convolve1d = _line_correlation("convolve", "Convolves each line along an axis with weights.")


@functools.lru_cache(256, typed=True)
def _gaussian_window(sigma: float, order: int, truncate: float, radius: int | None) -> _Window:
    if radius is None:
        radius = int(truncate * sigma + 0.5)
    if not isinstance(radius, numbers.Integral) or radius < 0:
        raise ValueError(f"a Gaussian's radius must be an integer of at least 0, not {radius}")
    if order:
        return (2 * radius + 1,), None, _core._gaussian_weights(radius, sigma, order)
    # A flat region of integers is cut to one level or the next by the weights' last bits. SciPy's
    # come from NumPy's exp and sum, which round otherwise than C's.
    bell = np.exp(-0.5 / (sigma * sigma) * np.arange(-radius, radius + 1) ** 2)
    return bell.shape, None, bell / bell.sum()


def gaussian_filter1d(
    input: _Operand,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """Smooths along one axis with a Gaussian, or with its derivative of this order."""
    x = image_of(input, output)
    windows = [_gaussian_window(float(sigma), order, truncate, radius)]
    return run_filter("correlate_separable", x, windows, output, (axis,), mode_code(mode), cval)


def gaussian_filter(
    input: _Operand,
    sigma: Reals,
    order: Integers = 0,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Integers | None = None,
    axes: Axes = None,
) -> Array:
    """Smooths with a Gaussian or its derivatives, cut off at `radius` or at `truncate` sigmas."""
    x = image_of(input, output)
    chosen = axes_of(axes, x.ndim)
    count = len(chosen)
    sigmas, orders, radii = per_axis(sigma, count), per_axis(order, count), per_axis(radius, count)
    codes = mode_codes(mode, count)
    used = [k for k in range(count) if sigmas[k] > 1e-15]
    windows = [_gaussian_window(float(sigmas[k]), orders[k], truncate, radii[k]) for k in used]
    if len(used) < count:
        chosen, codes = [chosen[k] for k in used], [codes[k] for k in used]
    return run_filter("correlate_separable", x, windows, output, chosen, codes, cval)


def _derivatives(
    x: Array,
    sigma: Reals,
    order: int,
    output: Output,
    mode: Modes,
    cval: complex,
    axes: Axes,
    **keywords: Any,
) -> list[Array]:
    """The smoothed derivative along each of the axes, in the result's dtype."""
    chosen, dtype = axes_of(axes, x.ndim), dtype_of(output, x)
    modes = per_axis(mode, len(chosen))
    return [
        gaussian_filter(
            x,
            sigma,
            [order * (k == axis) for k in chosen],
            dtype,
            own,
            cval,
            axes=chosen,
            **keywords,
        )
        for axis, own in zip(chosen, modes, strict=True)
    ]


def gaussian_laplace(
    input: _Operand,
    sigma: Reals,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Array:
    """The sum of the second derivatives, after smoothing. Other keywords are gaussian_filter's."""
    x = image_of(input, output)
    terms = _derivatives(x, sigma, 2, output, mode, cval, axes, **kwargs) or [x.copy()]
    result: Array = store(sum(terms[1:], terms[0]), output, x.dtype)
    return result


def gaussian_gradient_magnitude(
    input: _Operand,
    sigma: Reals,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Array:
    """The length of the gradient, after smoothing. Other keywords are gaussian_filter's."""
    x = image_of(input, output)
    squares = [d * d for d in _derivatives(x, sigma, 1, output, mode, cval, axes, **kwargs)]
    length = _core.sqrt(sum(squares[1:], squares[0])) if squares else x.copy()
    result: Array = store(length, output, x.dtype)
    return result


def _edge_filter(kind: str, doc: str) -> Callable[..., Array]:
    def function(
        input: _Operand,
        axis: int = -1,
        output: Output = None,
        mode: Modes = "reflect",
        cval: complex = 0.0,
    ) -> Array:
        x = image_of(input, output)
        axis, axes = normalize_axis_index(axis, x.ndim), axes_of(None, x.ndim)
        return run_filter(kind, x, (), output, axes, mode_codes(mode, x.ndim), cval, 0, axis)

    return named(function, kind, doc)


sobel = _edge_filter(
    "sobel", "Finds edges by a difference along the axis, smoothed by 1 2 1 along the others."
)
prewitt = _edge_filter(
    "prewitt", "Finds edges by a difference along the axis, summed over 3 along the others."
)


def laplace(
    input: _Operand,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
) -> Array:
    """The discrete Laplacian: the sum of the second differences along the axes."""
    x = image_of(input, output)
    chosen = axes_of(axes, x.ndim)
    return run_filter("laplace", x, (), output, chosen, mode_codes(mode, len(chosen)), cval)


def _filter_box(
    kind: str,
    x: Array,
    size: Integers,
    output: Output,
    mode: Modes,
    cval: complex,
    origin: Integers,
    axes: Axes,
) -> Array:
    chosen = axes_of(axes, x.ndim)
    count = len(chosen)
    box = [int(extent) if extent > 1 else 1 for extent in per_axis(size, count)]
    codes, origins = mode_codes(mode, count), per_axis(origin, count)
    return run_filter(kind, x, [(box, None, None)], output, chosen, codes, cval, origins)


def uniform_filter(
    input: _Operand,
    size: Integers = 3,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The mean over a box around each element.

    A NaN spoils only the windows that hold it, where in SciPy it spoils the rest of the line.
    """
    return _filter_box("uniform", image_of(input, output), size, output, mode, cval, origin, axes)


def _line_filter(kind: str, what: str) -> Callable[..., Array]:
    def function(
        input: _Operand,
        size: int,
        axis: int = -1,
        output: Output = None,
        mode: str = "reflect",
        cval: complex = 0.0,
        origin: int = 0,
    ) -> Array:
        box, axes = (integer_of(size, "size"),), (axis,)
        check_window(box, axes)
        x, windows = image_of(input, output), [(box, None, None)]
        return run_filter(kind, x, windows, output, axes, mode_code(mode), cval, origin)

    return named(function, kind + "_filter1d", f"The {what} of `size` neighbours along one axis.")


uniform_filter1d = _line_filter("uniform", "mean")
minimum_filter1d = _line_filter("minimum", "least")
maximum_filter1d = _line_filter("maximum", "greatest")


def _footprint_of(size: Integers | None, footprint: _Operand | None, is_needed: bool) -> Any:
    if footprint is None:
        if size is None and is_needed:
            raise RuntimeError("the filter needs a size or a footprint")
        return None
    if size is not None:
        warnings.warn("size is ignored, since there is a footprint", stacklevel=4)
    return on_host(footprint, bool)


def filter_extremes(
    kind: str,
    input: _Operand,
    size: Integers | None,
    footprint: _Operand | None,
    structure: _Operand | None,
    output: Output,
    mode: Modes,
    cval: float,
    origin: Integers,
    axes: Axes,
) -> Array:
    x = real_image_of(input, output)
    members = _footprint_of(size, footprint, structure is None)
    if structure is None and (members is None or (members.size and members.all())):
        box: Any = size if members is None else members.shape
        return _filter_box(kind, x, box, output, mode, cval, origin, axes)
    if members is not None and not members.any():
        raise ValueError("the footprint has no element")
    heights = None if structure is None else on_host(structure, float)
    shape = members.shape if heights is None else heights.shape
    chosen, origins = rising_axes(axes, x.ndim, origin)
    check_window(shape, chosen)
    if members is not None and members.shape != shape:
        raise RuntimeError(f"the footprint has shape {members.shape}, and the structure {shape}")
    windows = [(shape, members, heights)]
    return run_filter(kind, x, windows, output, chosen, mode_code(mode), cval, origins)


def _extreme_filter(kind: str, what: str) -> Callable[..., Array]:
    def function(
        input: _Operand,
        size: Integers | None = None,
        footprint: _Operand | None = None,
        output: Output = None,
        mode: Modes = "reflect",
        cval: float = 0.0,
        origin: Integers = 0,
        *,
        axes: Axes = None,
    ) -> Array:
        return filter_extremes(kind, input, size, footprint, None, output, mode, cval, origin, axes)

    return named(
        function, kind + "_filter", f"The {what} element in each window, or NaN if it holds one."
    )


minimum_filter = _extreme_filter("minimum", "least")
maximum_filter = _extreme_filter("maximum", "greatest")


def _select(
    rank_among: Callable[[int], int],
    input: _Operand,
    size: Any,
    footprint: _Operand | None,
    output: Output,
    mode: str,
    cval: float,
    origin: Integers,
    axes: Axes,
) -> Array:
    x = real_image_of(input, output)
    members = _footprint_of(size, footprint, True)
    chosen, origins = rising_axes(axes, x.ndim, origin)
    shape = per_axis(size, len(chosen)) if members is None else members.shape
    check_window(shape, chosen)
    count = math.prod(shape) if members is None else int(np.count_nonzero(members))
    rank = rank_among(count)
    if not -count <= rank < count:
        raise RuntimeError(f"a window of {count} elements has no rank {rank}")
    windows = [(shape, members, None)]
    return run_filter("rank", x, windows, output, chosen, mode_code(mode), cval, origins, rank)


def rank_filter(
    input: _Operand,
    rank: int,
    size: Integers | None = None,
    footprint: _Operand | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The element at `rank` in each sorted window. A negative rank counts from the end."""
    rank = integer_of(rank, "rank")
    return _select(lambda _: rank, input, size, footprint, output, mode, cval, origin, axes)


def median_filter(
    input: _Operand,
    size: Integers | None = None,
    footprint: _Operand | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The median in a box or a footprint around each element; of two middle ones, the greater.

    Unlike in SciPy, NaN always sorts last.
    """
    return _select(lambda n: n // 2, input, size, footprint, output, mode, cval, origin, axes)


def percentile_filter(
    input: _Operand,
    percentile: float,
    size: Integers | None = None,
    footprint: _Operand | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The element at a percentile of each sorted window. A negative one counts from the end."""
    share = float(percentile + 100 if percentile < 0 else percentile)
    if not 0 <= share <= 100:
        raise RuntimeError(f"the percentile {percentile} is not between -100 and 100")

    def rank_among(count: int) -> int:
        return min(int(count * share / 100), count - 1)

    return _select(rank_among, input, size, footprint, output, mode, cval, origin, axes)
