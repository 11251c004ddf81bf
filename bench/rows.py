"""Each row of cli/bench/rows.c: how the peers write it, and what Claret must reach."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Target:
    """Claret takes at most `factor` times as long as `against`, or is `factor` times as fast."""

    against: str  # "floor", or a peer
    factor: float
    faster: bool = False

    def ratio(self, ours: float, theirs: float) -> float:
        return theirs / ours if self.faster else ours / theirs

    def is_met(self, ratio: float) -> bool:
        return ratio >= self.factor if self.faster else ratio <= self.factor

    def __str__(self) -> str:
        if self.faster:
            return f"speed >= {self.factor:g} x {self.against}"
        return f"time <= {self.factor:g} x {self.against}"


@dataclass(frozen=True)
class Fused:
    """The row as a hand-written kernel: an element's value in C, which OpenCL and CUDA share."""

    element: str  # in terms of {a} and {b}
    summed: bool = False


@dataclass(frozen=True)
class Row:
    # (xp, a, b), where xp is NumPy or a module like it. Of several results, the last is checked.
    operators: Callable[[Any, Any, Any], Any]
    # (a, b, at): the result at the flat positions `at`, from NumPy arrays, in double precision.
    expected: Callable[[Any, Any, Any], Any]
    gpu: Target | None = None
    cpu: Target | None = None
    # The share of the input's bytes that scratch must stay under; 0 allows none, and None any.
    scratch: float | None = 0.0
    inputs: tuple[str, str] = ("a", "b")  # from INPUTS
    dtype: str = "float32"  # of the result
    length: Callable[[Any], int] | None = None  # of the result, where it depends on the data
    matrix: bool = False
    random: bool = False  # then `expected` gives the quantiles of the result
    fused: Fused | None = None
    pyopencl: bool = True  # whether it can
    numpy_beside_gpu: bool = True  # False where it would take many seconds, or lose the sum


SHORT_BITS = 20


def keys(random: Any, count: int, bits: int, draws: int = 1) -> Any:
    """With several draws a bit is set only where all have it, which skews the keys."""
    dtype = np.uint64 if bits > 32 else np.uint32
    return reduce(
        np.bitwise_and, (random.integers(1 << bits, size=count, dtype=dtype) for _ in range(draws))
    )


# (random, count), as in cli/bench/data.h.
INPUTS: dict[str, Callable[[Any, int], Any]] = {
    "a": lambda random, count: random.random(count, dtype=np.float32),
    "b": lambda random, count: random.random(count, dtype=np.float32),
    "keys": partial(keys, bits=32),
    "keys 64": partial(keys, bits=64),
    "short keys": partial(keys, bits=SHORT_BITS),
    "skewed keys": partial(keys, bits=32, draws=4),
    "skewed short keys": partial(keys, bits=SHORT_BITS, draws=4),
    "equal keys": lambda random, count: np.full(count, 0xABCDE, np.uint32),
    "positions": lambda random, count: np.arange(count, dtype=np.uint32),
}


def wide(values: Any) -> Any:
    return values.astype(np.float64)


def sum_along(axis: int) -> Row:
    return Row(
        lambda xp, a, b: xp.sum(a, axis=axis),
        lambda a, b, at: a.sum(axis, dtype=np.float64)[at],
        gpu=Target("floor", 1.25),
        cpu=Target("NumPy", 1, faster=True),
        scratch=0.01,
        matrix=True,
        pyopencl=False,
    )


def sort_of(kind: str, gpu: Target | None = None, cpu: Target | None = None) -> Row:
    return Row(
        lambda xp, a, b: xp.sort(a),
        lambda a, b, at: np.sort(a)[at],
        gpu,
        cpu,
        scratch=1.1,
        inputs=(kind, kind),
        dtype="uint64" if kind == "keys 64" else "uint32",
        pyopencl=kind == "keys",
        numpy_beside_gpu=False,
    )


def bincount_of(kind: str, gpu: Target | None = None) -> Row:
    return Row(
        lambda xp, a, b: xp.bincount(a),
        lambda a, b, at: np.bincount(a)[at],
        gpu,
        scratch=None,
        inputs=(kind, kind),
        dtype="int64",
        length=lambda a: int(a.max()) + 1,
        pyopencl=False,
        numpy_beside_gpu=False,
    )


def sort_pairs(xp: Any, a: Any, b: Any) -> Any:
    order = xp.argsort(a, kind="stable")
    return a[order], b[order]


def transfer(gpu: Target) -> Row:
    """Each peer has its own call for it."""
    return Row(lambda xp, a, b: a, lambda a, b, at: a[at], gpu, scratch=None, inputs=("a", "a"))


# Against clSetKernelArg and clEnqueueNDRangeKernel. A CPU has no target.
GPU_LAUNCH = Target("floor", 1.1)

ROWS = {
    "add": Row(
        lambda xp, a, b: a + b,
        lambda a, b, at: wide(a[at]) + b[at],
        gpu=Target("floor", 1.05),
        cpu=Target("NumPy", 1, faster=True),
    ),
    "norm": Row(
        lambda xp, a, b: xp.sqrt(1 + a * a + b * b),
        lambda a, b, at: np.sqrt(1 + wide(a[at]) ** 2 + wide(b[at]) ** 2),
        gpu=Target("floor", 1.05),
        cpu=Target("NumPy", 3, faster=True),
        fused=Fused("sqrt(1.0f + {a} * {a} + {b} * {b})"),
    ),
    "sum": Row(
        lambda xp, a, b: xp.sum(a),
        lambda a, b, at: a.sum(dtype=np.float64),
        gpu=Target("CUB", 1.08),
        cpu=Target("NumPy", 1, faster=True),
        scratch=0.01,
    ),
    "distance": Row(
        lambda xp, a, b: xp.sum((a - b) ** 2),
        lambda a, b, at: np.einsum("i,i", a - b, a - b, dtype=np.float64),
        gpu=Target("floor", 1.08),
        cpu=Target("NumPy", 3, faster=True),
        scratch=0.01,
        fused=Fused("({a} - {b}) * ({a} - {b})", summed=True),
    ),
    "axis0": sum_along(0),
    "axis1": sum_along(1),
    "transpose": Row(
        lambda xp, a, b: xp.ascontiguousarray(a.T),
        lambda a, b, at: a[at % len(a), at // len(a)],
        gpu=Target("floor", 1.2),
        cpu=Target("NumPy", 2, faster=True),
        matrix=True,
        pyopencl=False,
    ),
    "cumsum": Row(
        lambda xp, a, b: xp.cumsum(a),
        lambda a, b, at: np.cumsum(a, dtype=np.float64)[at],
        gpu=Target("CUB", 1.05),
        cpu=Target("NumPy", 1.5, faster=True),
        scratch=0.01,
        numpy_beside_gpu=False,
    ),
    "keep": Row(
        lambda xp, a, b: a[a > 0.5],
        lambda a, b, at: a[np.flatnonzero(a > 0.5)[at]],
        gpu=Target("CuPy", 4, faster=True),
        cpu=Target("NumPy", 3, faster=True),
        scratch=0.01,
        length=lambda a: int(np.count_nonzero(a > 0.5)),
        numpy_beside_gpu=False,
    ),
    "sort": sort_of("keys", Target("CUB", 1.1), Target("NumPy", 1.5)),
    "pairs": Row(
        sort_pairs,
        lambda a, b, at: np.sort(a.astype(np.uint64) << np.uint64(32) | b)[at].astype(np.uint32),
        gpu=Target("CUB", 1.1),
        cpu=Target("NumPy", 10, faster=True),
        scratch=1.1,
        inputs=("short keys", "positions"),
        dtype="uint32",
        length=len,
        numpy_beside_gpu=False,
    ),
    "bincount": bincount_of("short keys", Target("CuPy", 5, faster=True)),
    "uniform": Row(
        lambda xp, a, b: xp.random.default_rng(1).random(a.size, dtype=np.float32),
        lambda a, b, at: (at + 0.5) / at.size,
        gpu=Target("CuPy", 1, faster=True),
        numpy_beside_gpu=False,
        random=True,
    ),
    "upload": transfer(Target("PyOpenCL", 3, faster=True)),
    "download": transfer(Target("PyOpenCL", 2, faster=True)),
    "sort64": sort_of("keys 64"),
    "sort-skew": sort_of("skewed keys"),
    "sort-equal": sort_of("equal keys"),
    "bins-equal": bincount_of("equal keys"),
    "bins-skew": bincount_of("skewed short keys"),
}


@dataclass(frozen=True)
class SmallCall:
    """A row of calls.py: what one call from Python costs, on 1000 float32."""

    label: str
    work: str
    statement: str  # as NumPy has it
    gpu: Target


CALLS = {
    "small add": SmallCall("G16", "a + b", "a + b", Target("CuPy", 0.65)),
    "kernel": SmallCall("G17", "a user's kernel", "", Target("CuPy", 1, faster=True)),
    "slice": SmallCall("G18", "a slice", "a[10:500]", Target("CuPy", 0.3)),
    "empty": SmallCall("G18", "pooled empty", "empty(1000, float32)", Target("CuPy", 0.3)),
}
