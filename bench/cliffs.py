"""Time Claret beside its peers away from the table: other dtypes, sizes, strides and axes, or with
--interfaces each feature through C, Python, the text language and the tool.

Needs the claret package. Each statement is the same for all, and the results are compared.
Times are in microseconds, and a ratio is Claret's time over the peer's.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import claret
import numpy as np
from four_ways import INTERFACES, Clock, Sweep, cpu_seconds
from peers import PEERS, Peer, PyOpenCL, time_per_call

# Statements about a and b, which are 1-D; m is a square of a, and w(k) is a in rows of k.
LAYOUTS = (
    *("a[1:] + b[1:]", "a[1:] + b[:-1]", "a[::2] + b[::2]", "a[::-1] + b", "m + m.T"),
    *("m + m[0]", "m + m[:, :1]", "m[1:-1, 1:-1] + m[2:, 2:]", "w(3) + a[:3]", "w(3)[:, 0] * 2"),
    *("sum(a[1:])", "sum(a[::2])", "max(a)", "a.argmax()", "a.var()", "sum(m[1:, 1:])"),
    *("sum(w(3), axis=1)", "sum(w(3), axis=0)", "sum(w(33), axis=1)", "sum(w(33), axis=0)"),
    *("sum(w(1001), axis=1)", "sum(w(n // 4), axis=0)", "sum(w(n // 4), axis=1)"),
    *("cumsum(a[1:])", "cumsum(w(33), axis=1)", "cumsum(m, axis=0)"),
    *("sort(w(1000), axis=1)", "exp(a)", "concatenate([a, b])"),
)
DTYPES = ("a + b", "a[1:] + b[1:]", "sum(a)", "sum(m, axis=0)", "cumsum(a)", "sort(a)")
SIZES = ("a + b", "sum(a)", "cumsum(a)", "sort(a)", "above(a, 0.5)")
FUNCTIONS = ("sum", "max", "cumsum", "sort", "exp", "concatenate")
# The most that Claret's time may be, over a peer's.
ALLOWED = {"CuPy": 1.2, "PyOpenCL": 1.0, "NumPy": 1.0}

Scope = dict[str, Any]


def cases(size: int, largest: int) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    yield "float32", 1 << size, LAYOUTS
    yield from ((dtype, 1 << size, DTYPES) for dtype in ("float64", "int8"))
    yield from (("float32", count, SIZES) for count in (1000, 100_003, 10_000_019))
    yield "float32", 1 << largest, SIZES


def pyopencl_functions(peer: PyOpenCL) -> Scope:
    from pyopencl import algorithm, clmath, tools

    @cache
    def sorter(dtype: Any) -> Any:
        """The data is not negative, so its bits are in its order."""
        bits = np.dtype(f"u{dtype.itemsize}")
        declared = f"{tools.dtype_to_ctype(dtype)} *x"
        key = {1: "as_uchar(x[i])", 4: "as_uint(x[i])", 8: "as_ulong(x[i])"}[dtype.itemsize]
        return algorithm.RadixSort(peer.queue.context, declared, key, ["x"], key_dtype=bits)

    def above(a: Any, least: float) -> Any:
        kept, count, _ = algorithm.copy_if(a, f"ary[i] > {least}f")
        return kept[: int(count.get())]

    return {name: getattr(peer.array, name) for name in ("sum", "max", "cumsum", "concatenate")} | {
        "exp": clmath.exp,
        "above": above,
        "sort": lambda a: sorter(a.dtype)(a, key_bits=8 * a.dtype.itemsize, allocator=peer.pool)[0][
            0
        ],
    }


def functions(peer: Peer) -> Scope:
    if isinstance(peer, PyOpenCL):
        return pyopencl_functions(peer)
    own = {name: getattr(peer.xp, name) for name in FUNCTIONS}
    return own | {"above": lambda a, least: a[a > least]}


def operands(peer: Peer, host: Any) -> Scope:
    count = host.size - 1
    side = int(count**0.5)
    a, b = peer.upload(host[:-1]), peer.upload(host[1:])
    return {
        "n": count,
        "a": a,
        "b": b,
        "m": a[: side * side].reshape(side, side),
        "w": lambda k: a[: count // k * k].reshape(-1, k),
    }


def sample(peer: Peer, result: Any) -> Any:
    """Up to eight short stretches, since PyOpenCL cannot read every so many elements."""
    if result.size <= 1 << 16:
        return np.asarray(peer.download(result)).reshape(-1)
    flat = result.reshape(result.size)
    starts = np.linspace(0, result.size - 128, 8, dtype=np.int64).tolist()
    return np.concatenate([peer.download(flat[start : start + 128]) for start in starts])


def peer_cell(name: str, peer: Peer, call: Any, expected: Any, ours: float, clock: Clock) -> str:
    try:
        got = sample(peer, call())
    except Exception:  # whatever a peer raises is that case's outcome
        return "cannot"
    if got.shape != expected.shape or not np.allclose(got, expected, rtol=1e-2):
        return "DIFFERENT"
    theirs = time_per_call(call, peer.finish, clock)
    return f"{'SLOWER' * (ours > ALLOWED[name] * theirs)} {theirs * 1e6:.1f} {ours / theirs:6.2f}"


def compare_layouts(arguments: argparse.Namespace, report: dict[str, Any], clock: Clock) -> None:
    peers = {name: PEERS[name](report) for name in ("Python", *arguments.peers)}
    known = {name: functions(peer) for name, peer in peers.items()}
    print(f"{'':50}{'Claret':>10}" + "".join(f"{name:>24}" for name in arguments.peers))
    for dtype, count, statements in cases(arguments.size, arguments.largest):
        seed = np.random.default_rng(1).random(min(count + 1, 4_000_037))
        host = np.resize((seed * 100 if dtype == "int8" else seed).astype(dtype), count + 1)
        scopes = {name: known[name] | operands(peer, host) for name, peer in peers.items()}
        for statement in statements:
            calls = {
                name: peers[name].submitting(eval(f"lambda: {statement}", scope))
                for name, scope in scopes.items()
            }
            expected = sample(peers["Python"], calls["Python"]())
            ours = time_per_call(calls["Python"], peers["Python"].finish, clock)
            cells = (
                peer_cell(n, peers[n], calls[n], expected, ours, clock) for n in arguments.peers
            )
            line = f"{dtype:8}{count:11} {statement:30}{ours * 1e6:10.1f}"
            print(line + "".join(f"{cell:>24}" for cell in cells), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cpu-time", action="store_true", help="of all threads, for a busy machine")
    add = parser.add_argument_group("dtypes, sizes, strides and axes").add_argument
    add("--peers", nargs="+", choices=list(ALLOWED), default=["CuPy", "PyOpenCL"])
    add("--size", type=int, default=26, help="log2 of the usual length")
    add("--largest", type=int, default=30, help="log2 of the largest")
    add = parser.add_argument_group("interfaces").add_argument
    add("--interfaces", type=Path, metavar="BUILD", help="the folder with the tool and bench/")
    add("--only", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    add("--lengths", nargs="+", type=int, default=[1009, 1_500_007])
    add("--rows", nargs="+", default=[], metavar="WORD", help="statements with one of these")
    arguments = parser.parse_args()
    clock = cpu_seconds if arguments.cpu_time else time.perf_counter
    device = claret.get_queue().device
    place = [other for other in claret.devices() if other.platform == device.platform].index(device)
    described = {key: getattr(device, key) for key in ("name", "platform", "type")}
    report = {"device": described | {"index_in_platform": place}, "height": 0, "width": 0}
    print(device.name)
    if not arguments.interfaces:
        compare_layouts(arguments, report, clock)
        return 0
    ours, peer = (
        PEERS[name](report) for name in ("Python", "NumPy" if device.type == "cpu" else "CuPy")
    )
    sweep = Sweep(arguments.interfaces.resolve(), ours, peer, arguments.only, clock)
    return 0 if sweep.report(arguments.lengths, arguments.rows) else 1


if __name__ == "__main__":
    sys.exit(main())
