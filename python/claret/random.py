"""Random numbers with NumPy's calls. A seed gives the same ones on any device, but not NumPy's."""

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array
from claret._core import BitGenerator as BitGenerator

if TYPE_CHECKING:
    from claret._core import _DeviceLike, _Operand

Size: TypeAlias = int | Sequence[int] | None


def _shape(size: Size) -> tuple[int, ...]:
    """By NumPy's rules, which refuse floats, bools, and extents whose product would wrap."""
    return () if size is None else np.broadcast_shapes(size)


def _as_count(x: Any) -> int | None:
    """None for an array that has slices to draw from."""
    is_number = isinstance(x, int) or getattr(x, "ndim", None) == 0
    return operator.index(x) if is_number else None


def _drawn(array: Array, size: Size, out: Array | None = None) -> Array:
    return array[()] if size is None and out is None and not array.ndim else array


class Generator:
    """Draws arrays on `device`, or else on the default queue. No size gives a Scalar."""

    def __init__(self, bit_generator: BitGenerator, *, device: "_DeviceLike" = None) -> None:
        if not isinstance(bit_generator, BitGenerator):
            raise TypeError("a Generator takes a claret.BitGenerator; default_rng takes a seed")
        self.bit_generator = bit_generator
        self._device = device

    def __reduce__(self) -> str | tuple[type["Generator"], tuple[BitGenerator]]:
        # The module's functions, sent to a worker, draw from that worker's generator.
        return "_shared" if self is _shared else (type(self), (self.bit_generator,))

    def _target(self, size: Size, dtype: DTypeLike | None, out: Array | None = None) -> Array:
        if isinstance(size, bool):
            raise TypeError("a size is an integer or a sequence of them, not a bool")
        if out is None:
            return _core._empty_deferred(() if size is None else size, dtype, device=self._device)
        if size is not None and _shape(size) != out.shape:
            raise ValueError(f"size {size} is not the shape of out, {out.shape}")
        if dtype is not None and dtype != out.dtype:
            raise TypeError(f"dtype {np.dtype(dtype)} is not that of out, {out.dtype}")
        return out

    def random(
        self, size: Size = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """Floats from 0 up to, but never, 1."""
        return _drawn(self.bit_generator.fill_uniform(self._target(size, dtype, out)), size, out)

    def uniform(
        self, low: float = 0.0, high: float = 1.0, size: Size = None, dtype: DTypeLike | None = None
    ) -> Array:
        return _drawn(self.bit_generator.fill_uniform(self._target(size, dtype), low, high), size)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        return _drawn(self.bit_generator.fill_normal(self._target(size, dtype, out)), size, out)

    def normal(
        self,
        loc: float = 0.0,
        scale: float = 1.0,
        size: Size = None,
        dtype: DTypeLike | None = None,
    ) -> Array:
        return _drawn(self.bit_generator.fill_normal(self._target(size, dtype), loc, scale), size)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """From low up to high, or from 0 up to low."""
        low, high = (0, low) if high is None else (low, high)
        if high == 2**64 and not endpoint:  # which no 64-bit bound could say
            high, endpoint = high - 1, True
        target = self._target(size, dtype)
        return _drawn(self.bit_generator.fill_integers(target, low, high, endpoint), size)

    def permutation(self, x: "int | _Operand", axis: int = 0) -> Array:
        """The numbers below x, or the slices of x along an axis, in a random order."""
        if not isinstance(x, np.ndarray) and (count := _as_count(x)) is not None:
            return self.bit_generator.permutation(count, device=self._device)
        x = _core.asarray(x)
        order = self.bit_generator.permutation(len(_core.moveaxis(x, axis, 0)), device=x.queue)
        return x.take(order, axis, mode="clip")

    def shuffle(self, x: Array, axis: int = 0) -> None:
        if not isinstance(x, Array):
            raise TypeError(f"shuffle works in place on a claret.Array, not {type(x).__name__}")
        if not x.ndim:
            raise TypeError("an array of no dimensions cannot be shuffled")
        x[...] = self.permutation(x, axis)

    def choice(self, a: "int | _Operand", size: Size = None, replace: bool = True) -> Array:
        """Equally likely numbers below a, or slices of a along its first axis."""
        if (population := _as_count(a)) is None:
            a = _core.asarray(a, device=self._device)
            return a.take(self.choice(len(a), size, replace).to_device(a.queue), 0, mode="clip")
        shape = _shape(size)
        count = math.prod(shape)
        if replace and count:
            return self.integers(population, size=size)
        sample = self.bit_generator.sample(population, count, device=self._device)
        return _drawn(sample.reshape(shape), size)


def default_rng(
    seed: int | BitGenerator | Generator | None = None, *, device: "_DeviceLike" = None
) -> Generator:
    """A Philox generator. The seed is below 2**64; None takes one from the system, and a new
    one in each forked process."""
    if isinstance(seed, Generator):
        return seed
    if not isinstance(seed, BitGenerator):
        seed = BitGenerator(seed)
    return Generator(seed, device=device)


# NumPy's older functions share one generator.
_shared = default_rng()
random, uniform, normal = _shared.random, _shared.uniform, _shared.normal
standard_normal, randint, choice = _shared.standard_normal, _shared.integers, _shared.choice
permutation, shuffle = _shared.permutation, _shared.shuffle


def seed(seed: int | None = None) -> None:
    _shared.bit_generator = default_rng(seed).bit_generator


def rand(*size: int, dtype: DTypeLike | None = None) -> Array:
    return _shared.random(size or None, dtype)


def randn(*size: int, dtype: DTypeLike | None = None) -> Array:
    return _shared.standard_normal(size or None, dtype)
