"""Rarer conversions of kernels' arguments and build options, which the extension calls here."""

from __future__ import annotations

import traceback
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claret._dtypes import dtype_of


def pack_vector(values: ArrayLike, code: int, parameter: str) -> NDArray[Any]:
    """One vector from a number for each lane, which must fit it as a scalar argument must."""
    vector = np.zeros((), dtype_of(code))
    names = vector.dtype.names or ()
    lanes = np.asarray(values, object).ravel().tolist()
    if len(lanes) != len(names):
        raise TypeError(f'parameter "{parameter}" takes {len(names)} numbers, not {len(lanes)}')
    for name, lane in zip(names, lanes, strict=True):
        vector[name] = _fit(lane, vector.dtype[name], parameter)
    return vector


def _fit(lane: object, dtype: np.dtype[Any], parameter: str) -> Any:
    number = lane.item() if isinstance(lane, np.generic) else lane
    if not isinstance(number, int | float) or (dtype.kind != "f" and number % 1):
        raise TypeError(f'parameter "{parameter}" has lanes of {dtype}, which cannot take {lane!r}')
    try:
        with np.errstate(over="raise", under="ignore"):
            return dtype.type(number if dtype.kind == "f" else int(number))
    except (FloatingPointError, OverflowError):
        raise OverflowError(f'parameter "{parameter}": {lane!r} does not fit {dtype}') from None


def only_item(array: NDArray[Any], parameter: str) -> Any:
    if array.size != 1:
        raise TypeError(f'parameter "{parameter}" takes one number, not {array.size}')
    return array.flat[0]


def defines(values: Mapping[str, object]) -> list[str]:
    return [
        name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
        for name, value in values.items()
    ]


def describe_error(error: BaseException) -> bytes:
    """As text, since the exception itself would keep the function's arguments alive."""
    text = f"{type(error).__name__}: {error}"
    for frame, line in list(traceback.walk_tb(error.__traceback__))[-1:]:
        text += f" ({frame.f_code.co_filename}, line {line})"
    return text.encode(errors="backslashreplace")
