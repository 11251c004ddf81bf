"""Claret's bit generator, and how each of NumPy's kinds of seed becomes one."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.random import SeedSequence

from claret import _core
from claret._core import Array

if TYPE_CHECKING:
    from claret._core import _DeviceLike

Size: TypeAlias = int | Sequence[int] | None
Seed: TypeAlias = Any


class BitGenerator(_core.BitGenerator):
    """A source of random bits that computes each block of 128 from its number.

    `seed` is an integer below 2 ** 64, or None for one from the system. Each `stream` of a seed is
    independent of the others, `counter` is the next block, and `algorithm` is "philox" or
    "threefry". A Generator draws distributions from it.
    """

    __module__ = "claret.random"
    _seed_seq: SeedSequence | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.state, vars(self) or None

    @property
    def seed_seq(self) -> SeedSequence:
        """The sequence that seeded it, and from which it spawns."""
        if self._seed_seq is None:
            seed, stream, *_ = self.state
            self._seed_seq = SeedSequence(seed | stream << 64)
        return self._seed_seq

    def spawn(self, n_children: int) -> list[BitGenerator]:
        """New generators, independent of this one and of all that it has spawned before."""
        algorithm = self.state[3]
        return [_from_sequence(child, algorithm) for child in self.seed_seq.spawn(n_children)]

    def jumped(self, jumps: int = 1) -> Self:
        """A copy whose stream is `jumps` further on, and so independent of this one."""
        seed, stream, counter, algorithm = self.state
        return type(self)(seed, (stream + jumps) % 2**64, counter, algorithm)

    def random_raw(self, size: Size = None, *, device: _DeviceLike = None) -> Array:
        """An array of uint64 whose bits are all random."""
        words = _core._empty_deferred(() if size is None else size, np.uint64, device=device)
        return self.fill_bits(words)[()] if size is None else self.fill_bits(words)


def _from_sequence(sequence: SeedSequence, algorithm: Any = "philox") -> BitGenerator:
    """As in NumPy, SeedSequence(n) gives the numbers of the seed n."""
    entropy = sequence.entropy
    if isinstance(entropy, int | np.integer) and entropy < 2**64 and not sequence.spawn_key:
        bits = BitGenerator(int(entropy), algorithm=algorithm)
    else:
        seed, stream = sequence.generate_state(2, np.uint64).tolist()
        bits = BitGenerator(seed, stream, algorithm=algorithm)
    bits._seed_seq = sequence
    return bits


def as_bit_generator(seed: Seed) -> BitGenerator:
    """One of Claret's is itself. One of NumPy's is asked for a seed, and so moves on."""
    if isinstance(seed, BitGenerator):
        return seed
    if seed is None:
        return BitGenerator()
    if isinstance(seed, SeedSequence):
        return _from_sequence(seed)
    source = getattr(seed, "bit_generator", None) or getattr(seed, "_bit_generator", seed)
    if isinstance(source, BitGenerator):
        return source
    if isinstance(source, np.random.BitGenerator):
        # Some of them give only 32 bits at a time.
        key, stream = np.random.Generator(source).integers(2**64, size=2, dtype="u8").tolist()
        bits = BitGenerator(key, stream)
        if isinstance(source.seed_seq, SeedSequence):
            bits._seed_seq = source.seed_seq
        return bits
    if isinstance(seed, Array):
        seed = seed.get()
    if getattr(seed, "ndim", None) == 0:
        seed = operator.index(seed)
    if isinstance(seed, int) and 0 <= seed < 2**64:
        return BitGenerator(seed)
    return _from_sequence(SeedSequence(seed))
