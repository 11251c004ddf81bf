"""NumPy's ufuncs and functions on an Array, and other libraries' arrays through DLPack."""

from typing import TYPE_CHECKING, Any

import numpy as np

import claret
from claret import _core
from claret._core import Array
from claret._methods import array_method

if TYPE_CHECKING:
    from claret._core import _DeviceLike

_UFUNC_METHODS = {
    ("add", "reduce"): "sum",
    ("multiply", "reduce"): "prod",
    ("minimum", "reduce"): "min",
    ("maximum", "reduce"): "max",
    ("logical_and", "reduce"): "all",
    ("logical_or", "reduce"): "any",
    ("add", "accumulate"): "cumsum",
    ("multiply", "accumulate"): "cumprod",
    ("add", "at"): "scatter_add",
}


def _is_foreign(operand: object) -> bool:
    """Whether it has rules of its own for ufuncs, and should have the next turn."""
    own = getattr(type(operand), "__array_ufunc__", np.ndarray.__array_ufunc__)
    return not isinstance(operand, Array) and own is not np.ndarray.__array_ufunc__


@array_method("__array_ufunc__")
def _apply_ufunc(self: Array, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
    (out, *_) = options.pop("out", (None,))
    if getattr(np, ufunc.__name__, None) is not ufunc or any(map(_is_foreign, (*inputs, out))):
        return NotImplemented
    is_plain = method in ("__call__", "outer")
    name = ufunc.__name__ if is_plain else _UFUNC_METHODS.get((ufunc.__name__, method), "")
    function = getattr(claret, name, None)
    if function is None:
        return NotImplemented
    if method in ("reduce", "accumulate"):
        options.setdefault("axis", 0)
    elif method == "outer":
        left, right = (_core.asarray(x, device=self.queue) for x in inputs)
        inputs = left[(...,) + (None,) * right.ndim], right
    elif method == "__call__":
        inputs = tuple(x[()] if type(x) is np.ndarray and not x.ndim else x for x in inputs)
    if isinstance(out, np.ndarray):  # as from `host += x`
        where = options.pop("where", True)
        result = function(
            *inputs, out=_core.empty(out.shape, out.dtype, device=self.queue), **options
        )
        np.copyto(out, result.get(), where=np.asarray(where))
        return out
    return function(*inputs, **options) if out is None else function(*inputs, out=out, **options)


def compare_on_host(x: Array, other: object, equal: bool) -> Array:
    """x == other, or !=, for an object that no device holds, such as None or a Fraction."""
    host = x.get()
    return _core.asarray(host == other if equal else host != other, device=x.queue)[()]


def from_dlpack(x: Any, /, *, device: "_DeviceLike" = None, copy: bool | None = None) -> Array:
    """Another library's array: the same memory if that is OpenCL's, and otherwise a copy."""
    request: dict[str, Any] = {"max_version": (1, 0)}
    kind, _ = x.__dlpack_device__()
    if kind not in (1, 4):  # neither the host's nor OpenCL's
        request.update(dl_device=(1, 0), copy=False if copy is False else None)
    try:
        capsule = x.__dlpack__(**request)
    except TypeError:  # from before version 1.0
        capsule = x.__dlpack__()
    array = _core._from_capsule(capsule, device, copy)
    return _core.asarray(array, device=device, copy=False if copy is False else None)
