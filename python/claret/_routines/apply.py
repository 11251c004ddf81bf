"""Applying a Python function to each line, along several axes in turn, or to each element."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, available, is_number, queue_of

if TYPE_CHECKING:
    from claret._core import _Operand


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: "_Operand", *args: Any, **kwargs: Any
) -> Array:
    """Calls a function on each line along an axis. Its results' axes take the place of that one.

    The lines stay on the device, but Python loops over them, so a call with `axis=` is far faster.
    """
    (x,) = as_arrays([arr])
    axis = normalize_axis_index(axis, x.ndim)
    lines = _core.moveaxis(x, axis, -1)
    places = np.ndindex(lines.shape[:-1])
    first = next(places, None)
    if first is None:
        raise ValueError(f"shape {x.shape} has no lines along axis {axis} to apply a function to")
    result = asarray(func1d(lines[first], *args, **kwargs), device=x.queue)
    out = _core._empty_deferred(lines.shape[:-1] + result.shape, result.dtype, device=x.queue)
    out[first] = result
    for place in places:
        out[place] = func1d(lines[place], *args, **kwargs)
    return _core.moveaxis(out, range(x.ndim - 1, out.ndim), range(axis, axis + result.ndim))


def apply_over_axes(func: Callable[[Array, int], Any], a: "_Operand", axes: Any) -> Array:
    """Calls func(result, axis) for each axis in turn. An axis that it drops comes back as 1."""
    (x,) = as_arrays([a])
    for given in np.ravel(axes).tolist():
        axis = given + x.ndim if given < 0 else given
        result = asarray(func(x, axis), device=x.queue)
        if result.ndim not in (x.ndim, x.ndim - 1):
            raise ValueError(f"the function gave shape {result.shape} for shape {x.shape}")
        x = result if result.ndim == x.ndim else _core.expand_dims(result, axis)
    return x


class vectorize(np.vectorize):
    """Makes a function of plain numbers take arrays, with the arguments of numpy.vectorize.

    Such a function branches in Python, so it is a loop on the host by nature: each call waits for
    its arrays, downloads them, and gives its results back on their device. Arguments that are
    `excluded` stay as they are. For speed, write the function with `where` or `select` instead.
    """

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        def on_host(key: int | str, x: Any) -> Any:
            return x.get() if isinstance(x, Array) and key not in self.excluded else x

        results = super().__call__(
            *(on_host(place, x) for place, x in enumerate(args)),
            **{name: on_host(name, x) for name, x in kwargs.items()},
        )
        given = [*args, *kwargs.values()]
        if results is self or all(map(is_number, given)):  # The first is its use as a decorator.
            return results
        queue = queue_of(given)

        def on_device(x: Any) -> Any:
            is_numeric = x.dtype.kind in "biufc"
            return asarray(x, available(x.dtype, queue), device=queue) if is_numeric else x

        return tuple(map(on_device, results)) if isinstance(results, tuple) else on_device(results)
