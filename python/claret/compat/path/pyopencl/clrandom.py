"""Random arrays, from Claret's generators. A seed gives other numbers than it does in PyOpenCL."""

import hashlib
from collections.abc import Sequence
from typing import Any, Literal

import claret
import numpy as np
from numpy.typing import DTypeLike

from ._array.array import Array
from ._runtime.contexts import CommandQueue, Context
from ._runtime.events import Event, Stopwatch
from .cltypes import vec_type_to_scalar_and_count


def _word(value: object) -> int:
    """64 bits from a seed of any kind, or from a key's words."""
    if isinstance(value, int | np.integer) and 0 <= value < 2**64:
        return int(value)
    return int.from_bytes(hashlib.sha256(repr(value).encode()).digest()[:8], "little")


def _low_and_high(words: Sequence[int]) -> tuple[int, int]:
    whole = sum((int(word) & 0xFFFFFFFF) << 32 * at for at, word in enumerate(words))
    return whole % 2**64, whole >> 64


class Random123GeneratorBase:
    """The base of the counter-based generators, which a `seed` or a `key` makes repeatable."""

    header_name: str
    generator_name: str
    key_length: int
    _algorithm: Literal["philox", "threefry"]

    def __init__(
        self,
        context: Context,
        key: Sequence[int] | None = None,
        counter: Sequence[int] | None = None,
        seed: Any = None,
    ) -> None:
        if seed is not None and key is not None and counter is not None:
            raise TypeError("with both a key and a counter, a seed has no use")
        if key is not None and len(key) > self.key_length:
            raise ValueError(f"a key has at most {self.key_length} words")
        if counter is not None and len(counter) != 4:
            raise ValueError("a counter has 4 words")
        self.context = context
        if key is not None:
            seed = tuple(map(int, key)) if seed is None else (seed, *map(int, key))
        position, stream = _low_and_high(() if counter is None else counter)
        start = None if seed is None else _word(seed)
        self._bits = claret.BitGenerator(start, stream, position, self._algorithm)

    def _uniform(self, ary: Array, a: Any, b: Any) -> Array:
        lane, _ = vec_type_to_scalar_and_count.get(ary.dtype, (ary.dtype, 1))
        if lane.kind in "iu":
            self._bits.fill_integers(ary, int(a), int(b) - 1, endpoint=True)
        else:
            self._bits.fill_uniform(ary, a, b)
        return ary

    def fill_uniform(
        self, ary: Array, a: float = 0, b: float = 1, queue: CommandQueue | None = None
    ) -> Event:
        """Fills an array with equally likely numbers from `a` up to, but never, `b`."""
        ary = ary._on(queue)
        watch = Stopwatch(ary._heritage.claret_queue)
        self._uniform(ary, a, b)
        return watch.stop()

    def fill_normal(
        self, ary: Array, mu: float = 0, sigma: float = 1, queue: CommandQueue | None = None
    ) -> Event:
        """Fills an array with normal numbers of mean `mu` and deviation `sigma`."""
        ary = ary._on(queue)
        watch = Stopwatch(ary._heritage.claret_queue)
        self._bits.fill_normal(ary, mu, sigma)
        return watch.stop()

    def uniform(self, *args: Any, **kwargs: Any) -> Array:
        """A new array of numbers from `a=` up to `b=`. The other arguments are those of Array."""
        a, b = kwargs.pop("a", 0), kwargs.pop("b", 1)
        return self._uniform(Array(*args, **kwargs), a, b)

    def normal(self, *args: Any, **kwargs: Any) -> Array:
        """A new array of normal numbers, by `mu=` and `sigma=`. The rest is as for Array."""
        mu, sigma = kwargs.pop("mu", 0), kwargs.pop("sigma", 1)
        self._bits.fill_normal(result := Array(*args, **kwargs), mu, sigma)
        return result


class PhiloxGenerator(Random123GeneratorBase):
    """Random numbers from Philox4x32, which differ from PyOpenCL's for one seed."""

    header_name, generator_name, key_length = "pyopencl-random123/philox.cl", "philox4x32", 2
    _algorithm = "philox"


class ThreefryGenerator(Random123GeneratorBase):
    """Random numbers from Threefry4x32, which differ from PyOpenCL's for one seed."""

    header_name, generator_name, key_length = "pyopencl-random123/threefry.cl", "threefry4x32", 4
    _algorithm = "threefry"


def fill_rand(result: Array, queue: CommandQueue | None = None, a: float = 0, b: float = 1) -> None:
    """Fills an array with equally likely numbers from `a` up to `b`, from a new seed."""
    PhiloxGenerator(result.context)._uniform(result._on(queue), a, b)


def rand(
    queue: CommandQueue,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    luxury: object = None,
    a: float = 0,
    b: float = 1,
) -> Array:
    """A new array of equally likely numbers from `a` up to `b`, from a new seed."""
    return PhiloxGenerator(queue.context).uniform(queue, shape, dtype, a=a, b=b)
