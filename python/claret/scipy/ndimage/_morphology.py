"""Erosion and dilation, of grey and of binary images, and what is composed of them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claret import _core
from claret._core import Array
from claret._routines.padding import pad
from claret.scipy.ndimage._arguments import (
    Axes,
    Integers,
    Modes,
    Output,
    check_window,
    image_of,
    integer_of,
    on_host,
    real_image_of,
    rising_axes,
    store,
)
from claret.scipy.ndimage._filters import filter_extremes, named, run_filter

if TYPE_CHECKING:
    from claret._core import _Operand


def generate_binary_structure(rank: int, connectivity: int) -> NDArray[np.bool_]:
    """The neighbours that differ from the centre along at most `connectivity` axes.

    It is NumPy's array, since a structure is read on the host.
    """
    steps = np.abs(np.indices((3,) * max(rank, 0)) - 1).sum(axis=0)
    return np.asarray(steps <= max(connectivity, 1))


_cross = functools.cache(lambda ndim: generate_binary_structure(ndim, 1))


def _grey(name: str, kinds: tuple[str, ...], doc: str) -> Callable[..., Array]:
    def function(
        input: _Operand,
        size: Integers | None = None,
        footprint: _Operand | None = None,
        structure: _Operand | None = None,
        output: Output = None,
        mode: Modes = "reflect",
        cval: float = 0.0,
        origin: Integers = 0,
        *,
        axes: Axes = None,
    ) -> Array:
        if size is None and footprint is None and structure is None:
            raise ValueError(f"{name} needs a size, a footprint or a structure")
        x = image_of(input, output)
        for kind in kinds:
            target = output if kind == kinds[-1] else None
            x = filter_extremes(
                kind, x, size, footprint, structure, target, mode, cval, origin, axes
            )
        return x

    return named(function, name, doc)


grey_erosion = _grey(
    "grey_erosion", ("minimum",), "The least element in each window, less the structure's heights."
)
grey_dilation = _grey(
    "grey_dilation",
    ("grey_dilation",),
    "The greatest element plus the structure's heights, in the window turned back to front.",
)
grey_opening = _grey(
    "grey_opening",
    ("minimum", "grey_dilation"),
    "Removes small bright features: erodes, then dilates.",
)
grey_closing = _grey(
    "grey_closing", ("grey_dilation", "minimum"), "Fills small dark features: dilates, then erodes."
)


def _binary(name: str, doc: str) -> Callable[..., Array]:
    def function(
        input: _Operand,
        structure: _Operand | None = None,
        iterations: int = 1,
        mask: _Operand | None = None,
        output: Output = None,
        border_value: int = 0,
        origin: Integers = 0,
        brute_force: bool = False,
        *,
        axes: Axes = None,
    ) -> Array:
        count = integer_of(iterations, "iterations")
        x = real_image_of(input, mask, output)
        chosen, origins = rising_axes(axes, x.ndim, origin)
        members = _cross(len(chosen)) if structure is None else on_host(structure, bool)
        check_window(members.shape, chosen)
        free = None if mask is None else image_of(mask, x)
        if free is not None and free.shape != x.shape:
            raise RuntimeError(f"the mask has shape {free.shape}, and the image {x.shape}")
        target = output if isinstance(output, Array | np.ndarray) else None
        windows = [(members.shape, members, None)]
        return run_filter(name, x, windows, target, chosen, (), border_value, origins, count, free)

    repeats = " With fewer than one iteration, it repeats until nothing changes."
    return named(function, name, doc + repeats)


binary_erosion = _binary("binary_erosion", "True where the structure lies wholly on true elements.")
binary_dilation = _binary("binary_dilation", "Stamps the structure on every true element.")


def _binary_pair(
    name: str, first: Callable[..., Array], second: Callable[..., Array], doc: str
) -> Callable[..., Array]:
    def function(
        input: _Operand,
        structure: _Operand | None = None,
        iterations: int = 1,
        output: Output = None,
        origin: Integers = 0,
        mask: _Operand | None = None,
        border_value: int = 0,
        brute_force: bool = False,
        *,
        axes: Axes = None,
    ) -> Array:
        members = None if structure is None else on_host(structure, bool)
        x = image_of(input, mask, output)
        x = first(x, members, iterations, mask, None, border_value, origin, axes=axes)
        return second(x, members, iterations, mask, output, border_value, origin, axes=axes)

    return named(function, name, doc)


binary_opening = _binary_pair(
    "binary_opening",
    binary_erosion,
    binary_dilation,
    "Removes a mask's specks: erodes, then dilates.",
)
binary_closing = _binary_pair(
    "binary_closing",
    binary_dilation,
    binary_erosion,
    "Closes a mask's small gaps: dilates, then erodes.",
)


def binary_fill_holes(
    input: _Operand,
    structure: _Operand | None = None,
    output: Output = None,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Makes true the false regions that cannot be reached from the edge."""
    background = image_of(input, output) == 0
    if structure is None and axes is None and not np.any(origin):
        # A frame joins all that reaches the edge into the first region.
        labels, _ = _core._label(pad(background, 1, constant_values=True), None)
        outside = labels[(slice(1, -1),) * background.ndim] == 1
    else:
        seeds = _core.zeros(background.shape, bool, device=background.queue)
        outside = binary_dilation(seeds, structure, -1, background, None, 1, origin, axes=axes)
    return store(~outside, output if isinstance(output, Array | np.ndarray) else None, bool)
