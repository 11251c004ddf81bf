"""x.flat: an array's elements in C order, to iterate over, index and assign."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from claret import _core
from claret._core import Array, Scalar, asarray

if TYPE_CHECKING:
    from claret._core import _Operand


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[flatiter, Any], Any]:
    return lambda self, other: compare(self.base.ravel(), other)


class flatiter:
    """What `x.flat` gives: the elements of `base` in C order, to iterate over, index and assign.

    Each item of an iteration is a separate read from the device, so `tolist` is much faster.
    """

    __module__ = "claret"

    def __init__(self, base: Array) -> None:
        self.base = base
        self.index = 0

    def _coordinates(self, place: int) -> tuple[int, ...]:
        if not -len(self) <= place < len(self):
            raise IndexError(f"index {place} is out of range for size {len(self)}")
        return tuple(map(int, np.unravel_index(place % len(self), self.base.shape)))

    @property
    def coords(self) -> tuple[int, ...]:
        """The index in `base` of the next element."""
        shape = self.base.shape
        if self.index < len(self):
            return self._coordinates(self.index)
        return shape[:1] + (0,) * (len(shape) - 1)

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def _read_key(self, key: Any) -> Any:
        """One index, which is an int if it picks one element."""
        if isinstance(key, tuple):
            if len(key) > 1:
                raise IndexError(f"flat takes one index, not {len(key)}")
            key = key[0] if key else ...
        if key is None:
            raise IndexError("flat takes no new axis")
        is_one = isinstance(key, int | np.integer) or (
            type(key) is Scalar and key.dtype.kind in "iu"
        )
        return operator.index(key) if is_one else key

    def __getitem__(self, key: Any) -> Array:
        key = self._read_key(key)
        if isinstance(key, int):
            return self.base[self._coordinates(key)]
        chosen = self.base.reshape(-1)[key]
        return chosen.copy() if key is ... or isinstance(key, slice) else chosen

    def __setitem__(self, key: Any, value: _Operand) -> None:
        key, base = self._read_key(key), self.base
        if isinstance(key, int):
            base[self._coordinates(key)] = value
            return
        is_one = np.isscalar(value) or type(value) is Scalar
        if is_one and key is ...:
            base[...] = value
        elif is_one and base.flags.c_contiguous:
            base.reshape(-1)[key] = value
        else:  # Too few values are used again, as put does.
            places = _core.arange(len(self), device=base.queue)[key]
            base.put(places, value if is_one else asarray(value, base.dtype, device=base.queue))

    def copy(self) -> Array:
        """A copy of the elements in one dimension."""
        return self.base.flatten()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.base.ravel().__array__(dtype, copy)

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)


def item_at(x: Array, index: tuple[Any, ...]) -> Any:
    """x.item(*index)"""
    if isinstance(index[0], tuple) and len(index) == 1:
        index = index[0]
    if len(index) not in (1, x.ndim):
        raise ValueError(f"item takes one index or {x.ndim}, not {len(index)}")
    index = tuple(map(operator.index, index))
    return (flatiter(x)[index] if len(index) == 1 else x[index]).item()


def _fill(self: Array, value: _Operand) -> None:
    flatiter(self)[...] = value


Array.flat = property(flatiter, _fill, doc="A flatiter over the elements in C order.")  # type: ignore[assignment]
