"""Reads the arguments that many of SciPy's functions share, and raises what SciPy raises."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from claret._core import Array, asarray

if TYPE_CHECKING:
    from claret._core import _Operand

Output: TypeAlias = Array | NDArray[Any] | DTypeLike | None
Axes: TypeAlias = int | Iterable[int] | None
Integers: TypeAlias = int | Sequence[int]
Reals: TypeAlias = float | Sequence[float]
Modes: TypeAlias = str | Sequence[str]

# The members of claret_boundary.
MODES = {
    "reflect": 1,
    "grid-mirror": 1,
    "mirror": 2,
    "nearest": 3,
    "grid-wrap": 4,
    "grid-constant": 5,
    "wrap": 6,
    "constant": 7,
}


def image_of(input: Any, *others: object) -> Array:
    """Host data goes to the queue of the first Array among the call's other arguments."""
    if isinstance(input, Array):
        return input
    return asarray(input, device=next((x.queue for x in others if isinstance(x, Array)), None))


def real_image_of(input: _Operand, *others: object) -> Array:
    image = image_of(input, *others)
    if image.dtype.kind == "c":
        raise TypeError(f"this function takes real numbers, not {image.dtype}")
    return image


def per_axis(given: Any, count: int) -> Sequence[Any]:
    """One value for all axes, or a sequence with one for each."""
    if type(given) in (int, float, str) or given is None:
        return (given,) * count
    if isinstance(given, Array | np.ndarray):
        given = given.tolist()
    if isinstance(given, str) or not isinstance(given, Iterable):
        return (given,) * count
    values = tuple(given)
    if len(values) != count:
        raise RuntimeError(f"{values} does not have one value for each of {count} axes")
    return values


def axes_of(axes: Axes, ndim: int) -> Sequence[int]:
    if axes is None:
        return tuple(range(ndim))
    return np.lib.array_utils.normalize_axis_tuple(axes, ndim, "axes")


def rising_axes(axes: Axes, ndim: int, origin: Integers) -> tuple[Sequence[int], Sequence[int]]:
    """A window's own axes follow the image's, however those and the origins are listed."""
    chosen = axes_of(axes, ndim)
    origins = per_axis(origin, len(chosen))
    if axes is None:
        return chosen, origins
    return sorted(chosen), [origins[chosen.index(axis)] for axis in sorted(chosen)]


def mode_code(mode: Modes) -> int:
    code = MODES.get(mode) if isinstance(mode, str) else None
    if code is None:
        raise RuntimeError(f"the mode must be one of {', '.join(MODES)} here, not {mode!r}")
    return code


def mode_codes(mode: Modes, count: int) -> Sequence[int]:
    if isinstance(mode, str):
        return (mode_code(mode),) * count
    return [mode_code(each) for each in per_axis(mode, count)]


def on_host(given: Any, dtype: DTypeLike) -> NDArray[Any]:
    """A small array that shapes the work, such as a footprint. One on the device is waited for."""
    return np.asarray(given.get() if isinstance(given, Array) else given, dtype, order="C")


def check_window(shape: Sequence[int], axes: Sequence[int]) -> None:
    if len(shape) != len(axes) or min(shape, default=1) < 1:
        raise RuntimeError(f"a window of shape {tuple(shape)} does not suit {len(axes)} axes")


def integer_of(value: Any, what: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be an integer, not {value!r}") from None


def compute(
    function: Callable[..., Array],
    leading: tuple[Any, ...],
    output: Output,
    shape: tuple[int, ...],
    is_complex: bool,
    axes: Sequence[int] | None,
    modes: Integers,
    cval: complex,
    origins: Integers = 0,
) -> Any:
    """Calls a function of the extension, with an output of any kind that SciPy takes."""
    if type(cval) is not float:
        cval = complex(cval)
    if output is None:
        return function(*leading, None, axes, modes, cval, origins)
    if not isinstance(output, Array | np.ndarray):
        if is_complex and np.dtype(output).kind != "c":
            warnings.warn("the output's dtype is made complex", stacklevel=4)
        return function(*leading, output, axes, modes, cval, origins)
    if output.shape != shape:
        raise RuntimeError(f"the result has shape {shape}, and the output {output.shape}")
    if is_complex and output.dtype.kind != "c":
        raise RuntimeError(f"the result is complex, and the output is {output.dtype}")
    if isinstance(output, Array):
        return function(*leading, output, axes, modes, cval, origins)
    output[...] = function(*leading, output.dtype, axes, modes, cval, origins).get()
    return output


def store(value: Array, output: Output, dtype: DTypeLike) -> Any:
    """Gives a composed result to the output, cast as astype casts. `dtype` is the default."""
    if isinstance(output, Array):
        output[...] = value
    elif isinstance(output, np.ndarray):
        output[...] = value.get()
    else:
        return value.astype(dtype if output is None else output, copy=False)
    return output


def dtype_of(output: Output, image: Array) -> np.dtype[Any]:
    """The dtype that a result will have, for the steps on the way to it."""
    if isinstance(output, Array | np.ndarray):
        if output.shape != image.shape:
            raise RuntimeError(f"the result has shape {image.shape}, and the output {output.shape}")
        return output.dtype
    return image.dtype if output is None else np.dtype(output)
