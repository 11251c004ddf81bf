"""NumPy's Generator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from claret._core import Array
from claret.random._bits import BitGenerator, Seed, Size, as_bit_generator
from claret.random._distributions import Distributions, Dtype, Operand

if TYPE_CHECKING:
    from claret._core import _DeviceLike


class Generator(Distributions):
    """Draws arrays of random numbers on a device. `default_rng` makes one from a seed.

    A distribution's parameters are numbers or arrays that broadcast to `size`. The result lies with
    those arrays, or else on `device`. Numbers with no size give a Scalar, which costs a kernel, so
    draw many at a time. Unlike in NumPy, any distribution of single numbers takes a `dtype`, and
    one of NumPy's bit generators gives only the seed.
    """

    __module__ = "claret.random"

    def __init__(
        self,
        bit_generator: BitGenerator | np.random.BitGenerator,
        *,
        device: _DeviceLike = None,
    ) -> None:
        if not isinstance(bit_generator, BitGenerator | np.random.BitGenerator):
            raise TypeError("a Generator takes a bit generator; default_rng takes a seed")
        self.bit_generator = as_bit_generator(bit_generator)
        self._device = device

    @property
    def bit_generator(self) -> BitGenerator:
        """The source of its bits, whose `state` can be saved and set."""
        return self._bit_generator

    @bit_generator.setter
    def bit_generator(self, bits: BitGenerator) -> None:
        self._bit_generator = bits

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bit_generator,)

    def __repr__(self) -> str:
        return f"Generator({self.bit_generator.state[3].title()})"

    def spawn(self, n_children: int) -> list[Self]:
        """New generators, independent of this one and of all that it has spawned before."""
        children = self.bit_generator.spawn(n_children)
        return [type(self)(bits, device=self._device) for bits in children]

    def integers(
        self,
        low: Operand,
        high: Operand = None,
        size: Size = None,
        dtype: Dtype = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """Equally likely integers from low up to high, or from 0 up to low."""
        return self._integers(low, high, size, dtype, endpoint)

    def multivariate_hypergeometric(
        self,
        colors: Operand,
        nsample: Operand,
        size: Size = None,
        method: Literal["marginals", "count"] = "marginals",
    ) -> Array:
        """How many of each color are among nsample items that are taken without replacement. Both
        methods give the same numbers."""
        if method not in ("marginals", "count"):
            raise ValueError("method must be 'marginals' or 'count'")
        colors = self._array(colors, nsample)
        if colors.ndim != 1 or (colors.size and colors.dtype.kind not in "iu"):
            raise ValueError("colors must be a vector of integers")
        if isinstance(nsample, float):
            raise ValueError("nsample must be an integer")
        colors = colors if colors.size else colors.astype(np.int64)
        return self._draw("multivariate_hypergeometric", size, None, colors, nsample)

    def permuted(self, x: Operand, *, axis: int | None = None, out: Array | None = None) -> Array:
        """x with each line along an axis in a random order of its own, or else all mixed."""
        x = self._array(x, out)
        if out is not None and not isinstance(out, Array):
            raise TypeError(f"out must be a claret.Array, not {type(out).__name__}")
        if out is not None and out.shape != x.shape:
            raise ValueError(f"out must have the shape of x, {x.shape}")
        if out is not None and not np.can_cast(x.dtype, out.dtype):
            raise TypeError(f"out has dtype {out.dtype}, which cannot hold {x.dtype}")
        mixed = self.bit_generator.permuted(x, axis)
        if out is None:
            return mixed
        out[...] = mixed
        return out


def default_rng(seed: Seed = None, *, device: _DeviceLike = None) -> Generator:
    """A new Generator, whose numbers are Philox's and differ from NumPy's.

    The seed is an integer or a sequence of them, a SeedSequence, or a generator of any kind. None
    takes one from the system, and a new one in each forked process.
    """
    if isinstance(seed, Generator):
        return seed
    return Generator(as_bit_generator(seed), device=device)
