"""NumPy's older interface: RandomState, and the one that the module's functions share."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._core import Array
from claret.random._bits import BitGenerator, Seed, Size, as_bit_generator
from claret.random._distributions import Distributions, Dtype, Operand

if TYPE_CHECKING:
    from claret._core import _DeviceLike


class RandomState(Distributions):
    """NumPy's older interface to random numbers, with the distributions of a Generator.

    It takes any seed that `default_rng` does, and gives that generator's numbers.
    """

    __module__ = "claret.random"

    def __init__(self, seed: Seed = None, *, device: _DeviceLike = None) -> None:
        self._bit_generator = as_bit_generator(seed)
        self._device = device

    def __reduce__(self) -> tuple[Any, ...]:
        # The module's functions, sent to a worker, draw from that worker's generator.
        return (_get_shared, ()) if self is _shared else (type(self), (self._bit_generator,))

    def __repr__(self) -> str:
        return f"RandomState({self._bit_generator.state[3].title()})"

    def _take_state(self, source: BitGenerator) -> None:
        # Texts hold the shared bit generator too, so it changes in place if it can.
        if source.state[3] == self._bit_generator.state[3]:
            self._bit_generator.state = source.state
            self._bit_generator._seed_seq = source._seed_seq
        else:
            self._bit_generator = BitGenerator(*source.state)

    def seed(self, seed: Seed = None) -> None:
        """Starts again from a seed, or with None from one that the system chooses."""
        self._take_state(as_bit_generator(seed))
        if seed is None:
            self._bit_generator._reseed()

    def get_state(self, legacy: bool = True) -> Any:
        """What set_state needs to repeat the numbers from here on: a tuple, or else a dict."""
        *words, algorithm = self._bit_generator.state
        key = np.array(words, np.uint64)
        if legacy:
            return algorithm, key, 0, 0, 0.0
        return {
            "bit_generator": algorithm,
            "state": {"key": key, "pos": 0},
            "has_gauss": 0,
            "gauss": 0.0,
        }

    def set_state(self, state: Any) -> None:
        """Goes back to a state from get_state. One of NumPy's own serves as a seed."""
        if isinstance(state, dict):
            if not {"bit_generator", "state"} <= state.keys():
                raise ValueError("this is not a state from get_state")
            name, key = state["bit_generator"], state["state"].get("key")
        elif isinstance(state, tuple | list):
            name, key = state[:2]
        else:
            raise TypeError("a state is a dict or a tuple")
        if name in ("philox", "threefry"):
            seed, stream, counter = map(int, key)
            self._take_state(BitGenerator(seed, stream, counter, name))
        else:
            theirs = np.random.RandomState()
            theirs.set_state(state)
            self.seed(theirs)

    def random_sample(self, size: Size = None, dtype: Dtype = None) -> Array:
        """Uniform floats from 0 up to, but never, 1. It is the older name of `random`."""
        return self.random(size, dtype)

    def rand(self, *size: int, dtype: Dtype = None) -> Array:
        """Uniform floats from 0 up to 1, in a shape whose lengths are separate arguments."""
        return self.random(size or None, dtype)

    def randn(self, *size: int, dtype: Dtype = None) -> Array:
        """Standard normal numbers, in a shape whose lengths are separate arguments."""
        return self.standard_normal(size or None, dtype)

    def uniform(
        self, low: Operand = 0.0, high: Operand = 1.0, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Equally likely floats from low towards high, which may be the lesser."""
        if isinstance(low, int | float | np.number) and isinstance(high, int | float | np.number):
            return super().uniform(*((high, low) if high < low else (low, high)), size, dtype)
        ends = self._array(low, high), self._array(high, low)
        return super().uniform(_core.minimum(*ends), _core.maximum(*ends), size, dtype)

    def randint(
        self,
        low: Operand,
        high: Operand = None,
        size: Size = None,
        dtype: Dtype = int,
        endpoint: bool = False,
    ) -> Array:
        """Equally likely integers from low up to high, or from 0 up to low."""
        return self._integers(low, high, size, dtype, endpoint)

    def random_integers(self, low: Operand, high: Operand = None, size: Size = None) -> Array:
        """Equally likely integers from low through high, or from 1 through low."""
        warnings.warn("random_integers is deprecated; use randint", DeprecationWarning, 2)
        low, high = (1, low) if high is None else (low, high)
        return self._integers(low, high, size, None, True)

    def tomaxint(self, size: Size = None) -> Array:
        """Equally likely integers from 0 through the greatest int64."""
        return self._integers(0, 2**63, size, None, False)


_shared = RandomState(BitGenerator._default())


def _get_shared() -> RandomState:
    return _shared


def get_bit_generator() -> BitGenerator:
    """The bit generator of the module's functions, and of texts."""
    return _shared._bit_generator


def set_bit_generator(bitgen: BitGenerator | np.random.BitGenerator) -> None:
    """Gives the module's functions the state of `bitgen`, or a seed from one of NumPy's."""
    _shared.seed(bitgen)
