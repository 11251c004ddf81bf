#!/usr/bin/env python3
"""Time each line of tests/numpy/table beside CuPy on a GPU, or beside NumPy and SciPy on a CPU.

A ratio is Claret's time over the peer's. The exit status is 1 if a result of Claret's is wrong.
"""

import argparse
import contextlib
import importlib
import multiprocessing
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import claret

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))
from call_table import Line, compare, read_lines

SIZES = {"small": 1 << 12, "large": 1 << 22}


def peer_name() -> str:
    return "numpy" if claret.get_queue().device.type == "cpu" else "cupy"


def waiter(library: str) -> Callable[[], object]:
    if library == "cupy":
        synchronize: Callable[[], object] = (
            importlib.import_module("cupy").cuda.Device().synchronize
        )
        return synchronize
    return claret.get_queue().finish if library == "claret" else lambda: None


def check(line: Line, kind: str, n: int) -> str:
    """Says what is wrong with Claret's result, and fills both libraries' kernel caches."""
    warnings.simplefilter("ignore")
    try:
        actual = line.run(line.scope("claret", kind, n))
        compare(line, kind, actual, line.run(line.scope("numpy", kind, n)))
    except Exception as error:
        return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
    if peer_name() != "numpy":
        with contextlib.suppress(Exception):
            line.run(line.scope(peer_name(), kind, n))
    return ""


def measure(line: Line, library: str, kind: str, n: int) -> list[float]:
    """The seconds of several calls, each with its wait. The first two may compile."""
    scope, wait = line.scope(library, kind, n), waiter(library)
    times: list[float] = []
    # The third compiles too if the second taught Claret something, such as the range of indices.
    fewest = 5 if library == "claret" else 3
    while len(times) < fewest or (
        len(times) < 30 and sum(times[2:]) < (0.02 if len(times) > 4 else 0.3)
    ):
        wait()
        start = time.perf_counter()
        result = line.run(scope)
        wait()
        times.append(time.perf_counter() - start)
        del result
    return times


def report(line: Line, kind: str, size: str) -> float | None:
    """Prints one row, and gives its ratio if the peer has the function."""
    queue, n = claret.get_queue(), SIZES[size]
    before = queue.kernel_count
    times = measure(line, "claret", kind, n)
    ours, kernels = statistics.median(times[2:]), round((queue.kernel_count - before) / len(times))
    try:
        theirs = statistics.median(measure(line, peer_name(), kind, n)[2:])
    except Exception:
        theirs = float("nan")
    figures = f"{ours * 1e6:10.1f}{theirs * 1e6:10.1f}{ours / theirs:8.2f}{kernels:5}"
    print(f"{line.family:11}{size:6}{figures}  {line.text}", flush=True)
    return ours / theirs if theirs == theirs else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="families, or parts of lines (default: all)")
    parser.add_argument("--size", choices=SIZES, help="only 2^12 or 2^22 elements")
    parser.add_argument("--kind", default="float64", help="the inputs' dtype")
    parser.add_argument("--jobs", type=int, default=1, help="processes that compile and check")
    parser.add_argument("--only", choices=["check", "time"], help="leave out the other half")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    lines = [line for line in read_lines() if "untimed" not in line.flags]
    families = {line.family for line in lines}
    cases = [
        (line, size)
        for line in lines
        for size in ([options.size] if options.size else SIZES)
        if options.kind in line.kinds and (size == "small" or "small" not in line.flags)
        if not options.words
        or any(w == line.family if w in families else w in line.text for w in options.words)
    ]
    faults = [""] * len(cases)
    if options.only != "time":
        with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
            jobs = [pool.submit(check, line, options.kind, SIZES[size]) for line, size in cases]
            faults = [job.result() for job in jobs]
    print(claret.get_queue().device.name)
    print(f"{'':17}{'Claret us':>10}{peer_name() + ' us':>10}   ratio kernels")
    ratios: dict[tuple[str, str], list[float]] = {}
    for (line, size), fault in zip(cases, faults, strict=True):
        if fault:
            print(f"{line.family:11}{size:6} wrong: {line.text}\n    {fault}", flush=True)
        elif options.only != "check" and (ratio := report(line, options.kind, size)):
            ratios.setdefault((line.family, size), []).append(ratio)
    for (family, size), values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"{family}, {size}: {len(values)} lines, mean {mean:.2f}, worst {max(values):.2f}")
    return 1 if any(faults) else 0


if __name__ == "__main__":
    sys.exit(main())
