"""Interpolation by splines: at given points, and under shifts, rotations and other affine maps."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._core import Array
from claret.scipy.ndimage._arguments import (
    Output,
    Reals,
    compute,
    image_of,
    mode_code,
    on_host,
    per_axis,
)

if TYPE_CHECKING:
    from claret._core import _Operand


def _check_order(order: int, least: int = 0) -> None:
    if not least <= order <= 5:
        raise RuntimeError(f"a spline's order must be from {least} to 5, not {order}")


def _coefficients(
    input: _Operand, order: int, axes: Sequence[int] | None, output: Output, mode: str
) -> Array:
    x = image_of(input, output)
    is_complex = x.dtype.kind == "c"
    # The library's own default is the widest float that the device has.
    target = None if output is np.float64 else x.dtype if output is None else output
    result: Array = compute(
        _core._spline_filter, (x, order), target, x.shape, is_complex, axes, mode_code(mode), 0.0
    )
    return result


def spline_filter1d(
    input: _Operand,
    order: int = 3,
    axis: int = -1,
    output: Output = np.float64,
    mode: str = "mirror",
) -> Array:
    """The coefficients of the spline through each line along an axis."""
    _check_order(order)
    return _coefficients(input, order, (axis,), output, mode)


def spline_filter(
    input: _Operand, order: int = 3, output: Output = np.float64, mode: str = "mirror"
) -> Array:
    """The coefficients of the spline through the image, for use with prefilter=False."""
    _check_order(order, 2)
    return _coefficients(input, order, None, output, mode)


def _interpolate(
    x: Array,
    points: Array | tuple[Any, ...],
    shape: tuple[int, ...],
    output: Output,
    order: int,
    mode: str,
    cval: complex,
    prefilter: bool,
    axes: Sequence[int] | None = None,
) -> Array:
    _check_order(order)
    if not x.ndim or not shape:
        raise RuntimeError("the image and the result each need at least one axis")
    leading, is_complex = (x, points, order, prefilter), x.dtype.kind == "c"
    result: Array = compute(
        _core._interpolate, leading, output, shape, is_complex, axes, mode_code(mode), cval
    )
    return result


def _diagonal(scales: Sequence[float]) -> list[float]:
    matrix = [0.0] * len(scales) ** 2
    matrix[:: len(scales) + 1] = scales
    return matrix


def map_coordinates(
    input: _Operand,
    coordinates: _Operand | Sequence[_Operand],
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """The image at the points whose coordinates along its axis k are `coordinates[k]`."""
    x = image_of(input, coordinates, output)
    points = image_of(coordinates, x)
    if points.shape[:1] != (x.ndim,):
        raise RuntimeError(f"coordinates of shape {points.shape} do not suit {x.ndim} axes")
    return _interpolate(x, points, points.shape[1:], output, order, mode, cval, prefilter)


def affine_transform(
    input: _Operand,
    matrix: _Operand,
    offset: Reals = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """The result at the indices i is the image at `matrix @ i + offset`.

    The matrix may also be a diagonal alone, or be homogeneous and so hold the offset.
    """
    x, given = image_of(input, output), on_host(matrix, float)
    if output_shape is None:
        output_shape = output.shape if isinstance(output, Array | np.ndarray) else x.shape
    shape, ndim = tuple(output_shape), x.ndim
    if given.shape in ((ndim, ndim + 1), (ndim + 1, ndim + 1)):
        if len(given) > ndim and given[ndim].tolist() != [0] * ndim + [1]:
            raise ValueError(f"a homogeneous matrix must end in 0 ... 0 1, not {given[ndim]}")
        given, offset = given[:ndim, :ndim], given[:ndim, ndim].tolist()
    if given.shape != (ndim, len(shape)) and not given.shape == (ndim,) == (len(shape),):
        raise RuntimeError(
            f"a matrix of shape {given.shape} cannot map {len(shape)} axes to {ndim}"
        )
    numbers, offsets = given.ravel().tolist(), per_axis(offset, ndim)
    points: tuple[Any, ...] = shape, numbers, None, offsets
    if given.ndim == 1 and all(numbers):
        # SciPy shifts first, and its rounding decides whether a point is just beyond an edge.
        shifts = [float(each) / scale for each, scale in zip(offsets, numbers, strict=True)]
        points = shape, _diagonal(numbers), shifts, None
    elif given.ndim == 1:
        points = shape, _diagonal(numbers), None, offsets
    return _interpolate(x, points, shape, output, order, mode, cval, prefilter)


def shift(
    input: _Operand,
    shift: Reals,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Moves the image towards higher indices, by any fraction of an element."""
    x = image_of(input, output)
    shifts = [-float(each) for each in per_axis(shift, x.ndim)]
    points = x.shape, _diagonal([1.0] * x.ndim), shifts, None
    return _interpolate(x, points, x.shape, output, order, mode, cval, prefilter)


def zoom(
    input: _Operand,
    zoom: Reals,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """Scales the image. The outer elements keep their centres, or with grid_mode their edges."""
    x = image_of(input, output)
    factors = [float(each) for each in per_axis(zoom, x.ndim)]
    shape = tuple(round(extent * factor) for extent, factor in zip(x.shape, factors, strict=True))
    if grid_mode and mode in ("constant", "wrap"):
        warnings.warn(
            f"with grid_mode, the mode grid-{mode} suits better than {mode}", stacklevel=2
        )
    _check_order(order)
    if prefilter and all(factor == 1 for factor in factors):
        order = 0
    lost = 0 if grid_mode else 1
    scales = [
        (n - lost) / (m - lost) if m != lost else 1.0 for n, m in zip(x.shape, shape, strict=True)
    ]
    halves = ([0.5] * x.ndim, [-0.5] * x.ndim) if grid_mode else (None, None)
    points = shape, _diagonal(scales), *halves
    return _interpolate(x, points, shape, output, order, mode, cval, prefilter)


def _cosine_and_sine(degrees: float) -> tuple[float, float]:
    """Exact at every quarter turn, where the points must not fall just beyond the edges."""
    quarters = math.trunc(degrees / 90 + math.copysign(0.5, degrees))
    rest = degrees - 90 * quarters
    cosine, sine = math.cos(math.radians(rest)), math.sin(math.radians(rest))
    for _ in range(quarters % 4):
        cosine, sine = -sine, cosine
    return cosine, sine


def rotate(
    input: _Operand,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Turns each plane of two axes about its centre, by degrees. `reshape` makes room for it."""
    x = image_of(input, output)
    plane = sorted({int(a) % x.ndim for a in axes if a == int(a) and -x.ndim <= a < x.ndim})
    if len(plane) != 2 or len(axes) != 2:
        raise ValueError(f"{tuple(axes)} is not a plane of an image with {x.ndim} axes")
    c, s = _cosine_and_sine(float(angle))
    rows, columns = height, width = x.shape[plane[0]], x.shape[plane[1]]
    if reshape:
        height = int(abs(c) * rows + abs(s) * columns + 0.5)
        width = int(abs(s) * rows + abs(c) * columns + 0.5)
    # The centre may fall halfway between elements, so its rounding is NumPy's, as in SciPy.
    down, across = (np.array([[c, s], [-s, c]]) @ [(height - 1) / 2, (width - 1) / 2]).tolist()
    offset = (rows - 1) / 2 - down, (columns - 1) / 2 - across
    shape = list(x.shape)
    shape[plane[0]], shape[plane[1]] = height, width
    points = (height, width), (c, s, -s, c), None, offset
    return _interpolate(x, points, tuple(shape), output, order, mode, cval, prefilter, plane)
