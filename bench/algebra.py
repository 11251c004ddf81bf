#!/usr/bin/env python3
"""Time products, solvers and transforms beside CuPy on a GPU, or beside NumPy on a CPU.

A ratio is Claret's time over the peer's. The exit status is 1 if a result of Claret's is wrong.
"""

import argparse
import importlib
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import claret
import numpy

random = numpy.random.default_rng(0)


@dataclass
class Case:
    row: str
    name: str
    run: Callable[..., Any]  # It is given the array module and the inputs.
    make: Callable[[], list[Any]]
    target: float | None


def normal(dtype: str, *shapes: tuple[int, ...]) -> list[Any]:
    parts = 2 if dtype[0] == "c" else 1
    real = numpy.finfo(dtype).dtype
    return [
        (random.random((*shape[:-1], shape[-1] * parts), real) - 0.5).view(dtype)
        for shape in shapes
    ]


def definite(*shape: int) -> list[Any]:
    """A symmetric matrix with a heavy diagonal, and a column for it."""
    a, b = normal("f8", (*shape, shape[-1]), (*shape, 1))
    return [a + a.mT + shape[-1] * numpy.eye(shape[-1]), b]


def products(is_gpu: bool) -> Iterator[Case]:
    n = 4096 if is_gpu else 1024
    forms = {
        "a @ b": lambda xp, a, b: a @ b,
        "a.T @ b": lambda xp, a, b: a.T @ b,
        "a @ b.T": lambda xp, a, b: a @ b.T,
    }
    for row, dtype in ("P1", "f8"), ("P2", "f4"), ("P2", "c8"):
        for form, run in forms.items():
            make = partial(normal, dtype, (n, n), (n, n))
            yield Case(row, f"{form}, {dtype}", run, make, 1.25 if is_gpu and row == "P1" else 1.15)
    product = forms["a @ b"]
    yield Case("P3", "t.T @ t", lambda xp, t: t.T @ t, partial(normal, "f8", (1 << 20, 16)), 1)
    yield Case("P3", "65536 of 8 x 8", product, partial(normal, "f8", *[(65536, 8, 8)] * 2), 1)
    yield Case("P4", "a @ x", product, partial(normal, "f8", (4096, 4096), (4096,)), 1.1)
    yield Case("P4", "x @ a", product, partial(normal, "f8", (4096,), (4096, 4096)), 1.1)


def solvers(is_gpu: bool) -> Iterator[Case]:
    calls = {
        "solve": lambda xp, a, b: xp.linalg.solve(a, b),
        "inv": lambda xp, a, b: xp.linalg.inv(a),
        "det": lambda xp, a, b: xp.linalg.det(a),
        "cholesky": lambda xp, a, b: xp.linalg.cholesky(a),
        "eigh": lambda xp, a, b: xp.linalg.eigh(a)[0],
    }
    for n in 3, 8, 16:
        make = partial(definite, 100_000, n)
        for name, run in calls.items():
            yield Case("P5", f"{name}, 100000 of {n} x {n}", run, make, 1 if is_gpu else 0.33)
    make = partial(definite, 4096)
    for name in "solve", "cholesky":
        yield Case("P6", f"{name}, 4096 x 4096", calls[name], make, 2 if is_gpu else 1.15)


def transforms(is_gpu: bool) -> Iterator[Case]:
    target = 1.15 if is_gpu else None
    for dtype, real in ("c16", "f8"), ("c8", "f4"):
        make = partial(normal, dtype, (4096, 4096))
        yield Case("P7", f"fft2, {dtype}", lambda xp, a: xp.fft.fft2(a), make, target)
        make = partial(normal, real, (256, 256, 256))
        yield Case("P7", f"rfftn, {real}", lambda xp, a: xp.fft.rfftn(a), make, target)


def measure(case: Case, xp: Any, hosts: list[Any], finish: Callable[[], Any]) -> tuple[float, Any]:
    """Give the median time of a call, and its result."""
    inputs = [xp.asarray(host) for host in hosts]
    times: list[float] = []
    end = None
    while len(times) < 3 or (len(times) < 30 and time.perf_counter() < (end or 0)):
        finish()
        start = time.perf_counter()
        result = case.run(xp, *inputs)
        finish()
        times.append(time.perf_counter() - start)
        end = end or time.perf_counter() + 0.3
    if xp is numpy or claret.get_queue().device.type == "cpu":
        time.sleep(0.2)  # OpenBLAS's threads spin for a while, and would slow the other library.
    return statistics.median(times[1:]), result if xp is numpy else result.get()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="such as P1 or eigh (default: all)")
    wanted = parser.parse_args().rows
    queue = claret.get_queue()
    is_gpu = queue.device.type != "cpu"
    peer = importlib.import_module("cupy" if is_gpu else "numpy")
    wait = peer.cuda.Device().synchronize if is_gpu else lambda: None
    print(f"{queue.device.name}\n{'':36}{'Claret ms':>10}{peer.__name__ + ' ms':>10}  ratio")
    status, made, hosts = 0, None, []
    for case in (*products(is_gpu), *solvers(is_gpu), *transforms(is_gpu)):
        if wanted and not any(word == case.row or word in case.name for word in wanted):
            continue
        if case.make is not made:
            made, hosts = case.make, case.make()
        ours, got = measure(case, claret, hosts, queue.finish)
        theirs, want = measure(case, peer, hosts, wait)
        verdict = ""
        if case.target:
            verdict = f"≤ {case.target}: {'met' if ours <= case.target * theirs else 'short'}"
        if not abs(got - want).max() <= numpy.finfo(want.dtype).eps ** 0.6 * abs(want).max():
            status, verdict = 1, "wrong"
        figures = f"{ours * 1e3:10.3f}{theirs * 1e3:10.3f}{ours / theirs:7.2f}"
        print(f"{case.row} {case.name:33}{figures}  {verdict}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
