#!/usr/bin/env python3
"""Time sparse products and solvers beside CuPy, or beside SciPy where there is no CuPy.

The last figure is how many times faster Claret is. The exit status is 1 after a wrong result.
"""

import argparse
import importlib
import importlib.util
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import claret
import numpy

random = numpy.random.default_rng(0)
ITERATIONS = 50

# A matrix's data, indices and indptr, and its number of columns.
Parts = tuple[Any, Any, Any, int]


def compress(columns: Any, weights: Any, count: int) -> Parts:
    """From a table with a line for each row, in which weights of zero are no entries."""
    kept = weights != 0
    return weights[kept], columns[kept], numpy.r_[0, kept.sum(axis=1).cumsum()], count


def stencil(entries: int) -> Parts:
    """The five-point Laplacian on a square."""
    side = round((entries / 5) ** 0.5)
    row = numpy.arange(side * side)[:, None]
    columns = row + numpy.array([-side, -1, 0, 1, side])
    exists = (columns >= 0) & (columns < side * side) & (abs(columns % side - row % side) <= 1)
    return compress(columns, exists * numpy.array([-1.0, -1, 4, -1, -1]), side * side)


def with_lengths(lengths: Any) -> Parts:
    """Random columns, one from each of a row's equal stretches."""
    count, indptr = len(lengths), numpy.r_[0, lengths.cumsum()]
    place = numpy.arange(indptr[-1]) - indptr[:-1].repeat(lengths)
    stretch = (count // numpy.maximum(lengths, 1)).repeat(lengths)
    columns = place * stretch + (random.random(len(place)) * stretch).astype(int)
    return random.random(len(place)) + 0.5, columns, indptr, count


def uniform(entries: int) -> Parts:
    return with_lengths(numpy.full(entries // 32, 32))


def power_law(entries: int) -> Parts:
    count = entries // 8
    return with_lengths(numpy.minimum(random.pareto(1.05, count), count).astype(int))


def projection(entries: int) -> Parts:
    """Parallel rays through a square image, with the nearest pixel in each of its lines."""
    side = round((2 * entries) ** (1 / 3))
    angle = numpy.linspace(-1, 1, side // 2 + 1)[:, None, None] * numpy.pi / 4
    line = numpy.arange(side)
    across = (line[:, None] - side / 2) / numpy.cos(angle) + (line - side / 2) * numpy.tan(angle)
    pixel = numpy.rint(across + side / 2).astype(int)
    weights = ((pixel >= 0) & (pixel < side)) / numpy.cos(angle)
    return compress((line * side + pixel).reshape(-1, side), weights.reshape(-1, side), side * side)


def rings(entries: int) -> Parts:
    """Azimuthal integration: each pixel of a frame is shared between two rings."""
    side = round((entries / 2) ** 0.5)
    radius = numpy.hypot(*(numpy.indices((side, side)) - 0.4 * side)).ravel()
    ring = (radius.astype(numpy.int16)[:, None] + numpy.arange(2, dtype=numpy.int16)).ravel()
    order = ring.argsort(kind="stable")
    weights = numpy.stack([1 - radius % 1, radius % 1], axis=1).ravel()
    return weights[order], order // 2, numpy.r_[0, numpy.bincount(ring).cumsum()], side * side


@dataclass
class Library:
    xp: Any
    sparse: Any
    linalg: Any
    finish: Callable[[], Any]

    @staticmethod
    def load(name: str, sparse: str, finish: Callable[[], Any]) -> "Library":
        xp, *modules = map(importlib.import_module, (name, sparse, sparse + ".linalg"))
        return Library(xp, modules[0], modules[1], finish)

    def matrix(self, parts: Parts, dtype: str) -> Any:
        arrays = zip(parts[:3], (dtype, "i4", "i4"), strict=True)
        shape = len(parts[2]) - 1, parts[3]
        return self.sparse.csr_matrix(tuple(self.xp.asarray(x.astype(t)) for x, t in arrays), shape)

    def lsqr(self, a: Any, b: Any) -> Any:
        """CuPy's lsqr is a direct solver, so its lsmr stands in, with the same products."""
        if self.xp.__name__ == "cupy":
            return self.linalg.lsmr(a, b, atol=0, btol=0, conlim=0, maxiter=ITERATIONS)[0]
        return self.linalg.lsqr(a, b, atol=0, btol=0, conlim=0, iter_lim=ITERATIONS)[0]

    def cg(self, a: Any, b: Any) -> Any:
        return self.linalg.cg(a, b, rtol=0, maxiter=ITERATIONS)[0]


def sirt(a: Any, b: Any) -> Any:
    x = 0 * (a.T @ b)
    for _ in range(ITERATIONS):
        x += (0.5 / a.nnz) * (a.T @ (b - a @ x))
    return x


@dataclass
class Case:
    name: str
    run: Callable[[Library, Any, Any], Any]
    shape: Callable[[int, int], tuple[int, ...]]  # of the dense operand, from the matrix's


def cases(kind: str, dtype: str) -> Iterator[Case]:
    yield Case("a @ x", lambda _, a, x: a @ x, lambda m, n: (n,))
    yield Case("a.T @ y", lambda _, a, y: a.T @ y, lambda m, n: (m,))
    if kind == "rings":
        yield Case("a @ frames.T", lambda _, a, frames: a @ frames.T, lambda m, n: (8, n))
    elif dtype == "f4":
        yield Case("a @ 16 columns", lambda _, a, x: a @ x, lambda m, n: (n, 16))
    if kind == "stencil":
        yield Case("cg", Library.cg, lambda m, n: (m,))
    if kind == "projection" and dtype == "f4":
        yield Case("sirt", lambda _, a, b: sirt(a, b), lambda m, n: (m,))
    if kind == "projection" and dtype == "f8":
        yield Case("lsqr", Library.lsqr, lambda m, n: (m,))


def measure(library: Library, run: Callable[..., Any], a: Any, host: Any) -> tuple[float, Any]:
    """Give the median time of a call, from rounds of about 2 ms, and its result."""
    x = library.xp.asarray(host)
    times: list[float] = []
    calls = 1
    while len(times) < 3 or (len(times) < 12 and sum(times[1:]) < 0.1):
        library.finish()
        start = time.perf_counter()
        for _ in range(calls):
            result = run(library, a, x)
        library.finish()
        times.append((time.perf_counter() - start) / calls)
        calls = min(max(int(2e-3 / times[-1]), 1), 20)
    return statistics.median(times[1:]), result if library.xp is numpy else result.get()


def compare(label: str, case: Case, libraries: list[Library], matrices: list[Any]) -> float | None:
    """Print a case's line, and give Claret's speed, or None if its result is wrong."""
    a = matrices[0]
    host = random.random(case.shape(*a.shape), a.dtype)
    (ours, got), (theirs, want) = (
        measure(library, case.run, matrix, host)
        for library, matrix in zip(libraries, matrices, strict=True)
    )
    if case.name == "lsqr":  # Rounding steers it, so it is judged by what it minimises.
        is_right = claret.linalg.norm(a @ got - host) <= 1.02 * claret.linalg.norm(a @ want - host)
    else:
        is_right = abs(got - want).max() <= numpy.finfo(want.dtype).eps ** 0.4 * abs(want).max()
    figures = f"{ours * 1e6:11.1f}{theirs * 1e6:11.1f}{theirs / ours:7.2f}"
    print(f"{label:38}{figures}{'' if is_right else '  wrong'}", flush=True)
    return theirs / ours if is_right else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="that a case must all have, such as large f4")
    words = parser.parse_args().words
    queue = claret.get_queue()
    ours = Library.load("claret", "claret.scipy.sparse", queue.finish)
    if queue.device.type != "cpu" and importlib.util.find_spec("cupy"):
        wait = importlib.import_module("cupy").cuda.Device().synchronize
        peer, large = Library.load("cupy", "cupyx.scipy.sparse", wait), 1 << 24
    else:
        peer, large = Library.load("numpy", "scipy.sparse", lambda: None), 1 << 22
    print(f"{queue.device.name}\n{'':38}{'Claret us':>11}{peer.xp.__name__ + ' us':>11}  speed")
    speeds = []
    sizes = {"small": 1 << 15, "large": large}
    for size, make in itertools.product(sizes, (stencil, uniform, power_law, projection, rings)):
        parts = None
        for dtype in "f4", "f8":
            matrices = None
            for case in cases(make.__name__, dtype):
                label = f"{size} {make.__name__} {dtype} {case.name}"
                if all(word in label for word in words):
                    parts = parts or make(sizes[size])
                    matrices = matrices or [each.matrix(parts, dtype) for each in (ours, peer)]
                    speeds.append(compare(label, case, [ours, peer], matrices))
    right = [speed for speed in speeds if speed]
    if right:
        print(f"geometric mean {statistics.geometric_mean(right):.2f}, least {min(right):.2f}")
    return None in speeds


if __name__ == "__main__":
    sys.exit(main())
