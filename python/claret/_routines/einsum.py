"""claret.einsum: NumPy's forms and options, around the library's call."""

from __future__ import annotations

import operator
import string
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array
from claret._operands import as_arrays
from claret._routines.spellings import copyto

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _letter(label: Any) -> str:
    if label is Ellipsis:
        return "..."
    if not 0 <= operator.index(label) < len(_LETTERS):
        raise ValueError(f"einsum: the subscript {label} is not in the range [0, {len(_LETTERS)})")
    return _LETTERS[operator.index(label)]


def _word(sublist: Iterable[Any]) -> str:
    return "".join(map(_letter, sublist))


def _split_arguments(arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """The subscripts and the operands, from either of einsum's forms."""
    if len(arguments) < 2:
        raise ValueError("einsum needs subscripts and at least one operand")
    first = arguments[0]
    if isinstance(first, str | bytes):
        return first if isinstance(first, str) else first.decode(), arguments[1:]
    subscripts = ",".join(map(_word, arguments[1::2]))
    if len(arguments) % 2:
        subscripts += "->" + _word(arguments[-1])
    return subscripts, arguments[:-1:2]


def _in_order(result: Array, order: str, operands: list[Array]) -> Array:
    """As in NumPy, a view stays one."""
    in_columns = order == "F" or (order == "A" and all(x.flags.f_contiguous for x in operands))
    is_so = result.flags.f_contiguous if in_columns else result.flags.c_contiguous
    if is_so or _core.may_share_memory(result, operands[0]):
        return result
    return result.copy("F" if in_columns else "C")


def einsum(
    *operands: Any,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    order: Literal["C", "F", "A", "K"] | None = "K",
    casting: Any = "safe",
    optimize: Any = False,
) -> Array:
    """Sums products over labelled axes, in Einstein's notation.

        einsum("ij,jk->ik", a, b)
        einsum(a, [0, 1], b, [1, 2])

    Unlike NumPy's, it always chooses a cheap order of contraction, whatever `optimize` says.
    """
    subscripts, given = _split_arguments(operands)
    arrays = as_arrays(given)
    layout = "K" if order is None else str(order).upper()
    if layout not in ("C", "F", "A", "K"):
        raise ValueError(f"order must be 'C', 'F', 'A' or 'K', not {order!r}")
    if out is not None and not isinstance(out, Array | np.ndarray):
        raise TypeError(f"out must be an array, not {type(out).__name__}")
    if dtype is not None or out is not None or casting != "safe":
        if dtype is None:
            dtype = np.result_type(*(x.dtype for x in (*arrays, out) if x is not None))
        for index, x in enumerate(arrays):
            if not np.can_cast(x.dtype, dtype, casting):
                raise TypeError(
                    f"einsum cannot cast operand {index} from {x.dtype} to {np.dtype(dtype)}"
                    f" by the rule {casting!r}"
                )
    result = _core._einsum(subscripts, arrays, dtype)
    if out is None:
        return result if layout == "K" else _in_order(result, layout, arrays)
    if out.shape != result.shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {result.shape}")
    copyto(out, result, casting)
    return out
