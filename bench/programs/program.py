"""What describes a program to the runner, and the loop that the JAX ports share."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy

# One source runs on several libraries, whose modules and arrays have no type in common.
Module: TypeAlias = Any
Array: TypeAlias = Any
Arrays: TypeAlias = tuple[Array, ...]
Random: TypeAlias = numpy.random.Generator

SIZES = ("small", "large")
SCALES = ("gpu", "cpu", "tiny")


class Size:
    """The extents go to the maker of inputs, and the options go to the program."""

    def __init__(self, *extents: int, **options: float) -> None:
        self.extents = extents
        self.options = options

    def __str__(self) -> str:
        options = (f"{name}={value}" for name, value in self.options.items())
        return " ".join(["x".join(map(str, self.extents)), *options])


@dataclass(frozen=True)
class Program:
    row: str
    name: str
    # It is called as make(random, *extents), and gives NumPy's arrays.
    make: Callable[..., Arrays]
    # It is called as run(np, *inputs, **options).
    run: Callable[..., Arrays]
    # These hold the small size and the large one, or one size alone, which counts as large.
    gpu: tuple[Size, ...]
    cpu: tuple[Size, ...]
    tiny: Size
    # It is called as port(jax, *inputs, **options) under jit. Without one, run itself is traced.
    port: Callable[..., Arrays] | None = None
    # These are the positions of the inputs that the program overwrites.
    writes: tuple[int, ...] = ()
    # An error is measured against the largest magnitude in its result.
    tolerance: float = 1e-9
    # A row with a floor must move this many times the bytes of its first input.
    passes: int = 0
    # A row that measures the host makes this many operations and slices in each step.
    operations: int = 0
    # This is the most that an H row may take: a multiple of its floor, or µs for an operation.
    # For an L row it is the least speed, against JAX or against one step at a time.
    target: float = 0.0
    against: Literal["jax", "stepwise"] | None = None

    def sizes(self, scale: str) -> dict[str, Size]:
        sizes = {"gpu": self.gpu, "cpu": self.cpu, "tiny": (self.tiny,)}[scale]
        return dict(zip(SIZES[-len(sizes) :], sizes, strict=True))

    def inputs(self, size: Size) -> Arrays:
        return self.make(numpy.random.default_rng(zlib.crc32(self.name.encode())), *size.extents)


def iterate(
    jax: Module, steps: int, step: Callable[..., Arrays], state: Arrays, unroll: int = 2
) -> Arrays:
    """Apply a step many times in JAX.

    With an even number of steps in each turn, XLA can alternate two buffers instead of copying a
    stencil's result back. The barrier stops it from computing a step again for each neighbour.
    """

    def turn(_: Array, state: Arrays) -> Any:
        return jax.lax.optimization_barrier(step(*state))

    return tuple(jax.lax.fori_loop(0, steps, turn, state, unroll=unroll))
