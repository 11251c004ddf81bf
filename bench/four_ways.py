"""One statement through each of Claret's interfaces and through a peer, for cliffs.py.

c_calls.c lists the statements. The peer is NumPy on a CPU and CuPy on a GPU. The tool is timed as
a whole process that reads and writes .npy files, beside a Python process that does so with NumPy.
"""

import contextlib
import ctypes
import itertools
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import claret
import numpy as np
from peers import Call, Peer, time_per_call

INTERFACES = ("C", "Python", "text", "tool")
# The text language has none of these, and the tool has the files only as operands and outputs.
NOT_IN_TEXT = re.compile(r"zeros|median|fft|linalg|load|save")
TOOL_FILES: dict[str, tuple[str, ...]] = {
    "load('t.npy')": ("t", "t.npy", "-o", "out.npy"),
    "loadtxt('t.csv', delimiter=',')": ("t", "t.csv", "-o", "out.npy"),
    "save('out.npy', t)": ("t", "t.npy", "-o", "out.npy"),
    "savetxt('out.csv', t, delimiter=',')": ("t", "t.npy", "-o", "out.csv"),
}

Clock = Callable[[], float]


def cpu_seconds() -> float:
    """Of all this process's threads, and of its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def make_inputs(n: int) -> dict[str, Any]:
    random = np.random.default_rng(n)
    width = int(0.8 * n**0.5) + 1
    return {
        "a": random.normal(size=n),
        "b": random.normal(size=n),
        "s": np.sort(random.normal(size=n // 10 + 1)),
        "f": random.normal(size=n).astype(np.float32),
        "i": random.integers(0, n, n),
        "k": random.integers(0, 100, n),
        "m": random.normal(size=(n // width, width)),
        "v": random.normal(size=width),
        "t": random.normal(size=(n, 3)),
        "stack": random.normal(size=(n // 25 + 1, 5, 5)) + 10 * np.eye(5),
    }


def write_inputs(host: dict[str, Any]) -> None:
    np.savez("inputs.npz", **host)
    for name, array in host.items():
        np.save(f"{name}.npy", array)
    np.savetxt("t.csv", host["t"], "%.15g", ",")


def names_in(statement: str, host: dict[str, Any]) -> list[str]:
    code = compile(statement, "statement", "eval")
    return [name for name in code.co_names if name in host]


def written(statement: str) -> Any:
    """What a statement left in its output file."""
    return np.loadtxt("out.csv", delimiter=",") if "out.csv" in statement else np.load("out.npy")


@dataclass
class Way:
    """One interface's form of a statement."""

    call: Call
    finish: Callable[[], None]
    fetch: Callable[[Any], Any]  # what the call made, on the host


class CCalls:
    def __init__(self, build: Path) -> None:
        self.library = ctypes.CDLL(str(build / "bench/libc_calls.so"))
        self.library.bench_statement.restype = ctypes.c_char_p
        self.library.claret_error_message.restype = ctypes.c_char_p
        texts = itertools.takewhile(bool, map(self.library.bench_statement, itertools.count()))
        self.statements: list[str] = [text.decode() for text in texts]

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.library.claret_error_message().decode())

    def way(self, statement: str) -> Way:
        feature, library = self.statements.index(statement), self.library

        def fetch(_: None) -> Any:
            self.check(library.bench_save(b"out.npy"))
            return np.load("out.npy")

        return Way(
            lambda: self.check(library.bench_call(feature)),
            lambda: self.check(library.bench_finish()),
            fetch,
        )


def bind(library: Any, statement: str, operands: dict[str, Any]) -> Call:
    names = compile(statement, "statement", "eval").co_names
    scope = {name: getattr(library, name) for name in names if hasattr(library, name)}
    call: Call = eval(f"lambda: {statement}", scope | operands)
    return call


def python_way(peer: Peer, statement: str, operands: dict[str, Any]) -> Way:
    return Way(peer.submitting(bind(peer.xp, statement, operands)), peer.finish, peer.download)


def process_way(*command: str | Path) -> Way:
    return Way(
        lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL),
        lambda: None,
        lambda _: np.load("out.npy"),
    )


def script_way(statement: str, names: list[str], n: int) -> Way:
    lines = ["from numpy import *", f"n = {n}", *(f"{x} = load('{x}.npy')" for x in names)]
    lines.append(statement if "save" in statement else f"save('out.npy', {statement})")
    return process_way(sys.executable, "-c", "\n".join(lines))


def agree(statement: str, got: Any, expected: Any) -> bool:
    if (got.shape, got.dtype) != (expected.shape, expected.dtype):
        return False
    if "random" in statement:
        return bool(abs(got.mean() - expected.mean()) < 8 * expected.std() / got.size**0.5)
    return bool(np.allclose(got, expected, rtol=1e-7, atol=1e-7))


@dataclass
class Sweep:
    build: Path
    ours: Peer
    peer: Peer
    interfaces: list[str]
    clock: Clock

    def measure(self, way: Way, statement: str, expected: Any) -> float | None:
        """Seconds for a call, or None if its result is wrong."""
        for stale in Path().glob("out.*"):
            stale.unlink()
        made = way.call()
        got = written(statement) if "save" in statement else np.asarray(way.fetch(made))
        del made
        if not agree(statement, got, expected):
            return None
        return time_per_call(way.call, way.finish, self.clock)

    def ways(self, c_calls: CCalls, statement: str, host: dict[str, Any]) -> dict[str, Way]:
        n, names = len(host["a"]), names_in(statement, host)
        ours, theirs = (
            {"n": n} | {name: peer.upload(host[name]) for name in names}
            for peer in (self.ours, self.peer)
        )
        ways = {"C": c_calls.way(statement), "Python": python_way(self.ours, statement, ours)}
        arguments = TOOL_FILES.get(statement)
        if not NOT_IN_TEXT.search(statement):
            text = self.ours.submitting(lambda: claret.eval(statement, **ours))
            ways["text"] = Way(text, self.ours.finish, self.ours.download)
            arguments = (statement, f"n={n}", *(f"{x}.npy" for x in names), "-o", "out.npy")
        if arguments:
            ways["tool"] = process_way(self.build / "cli/claret", "eval", *arguments)
        ways = {name: way for name, way in ways.items() if name in self.interfaces}
        if "tool" in ways:
            ways["script"] = script_way(statement, names, n)
        return ways | {"peer": python_way(self.peer, statement, theirs)}

    def rows(self, n: int, words: list[str]) -> Iterator[tuple[str, dict[str, float | None]]]:
        host, c_calls = make_inputs(n), CCalls(self.build)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write_inputs(host)
            c_calls.check(c_calls.library.bench_open(b"inputs.npz"))
            for statement in c_calls.statements:
                if words and not any(word in statement for word in words):
                    continue
                expected = np.asarray(
                    host["t"] if "save" in statement else bind(np, statement, host | {"n": n})()
                )
                ways = self.ways(c_calls, statement, host).items()
                yield statement, {name: self.measure(w, statement, expected) for name, w in ways}

    def report(self, lengths: list[int], words: list[str]) -> bool:
        """Prints the table, and says whether every result was right."""
        print(f"{'':48}{'peer':>10}" + "".join(f"{name:>18}" for name in self.interfaces))
        right = True
        for n in lengths:
            for statement, times in self.rows(n, words):
                right &= None not in times.values()
                cells = "".join(f"{cell(times, name):>18}" for name in self.interfaces)
                print(f"{n:9} {statement:38}{cell(times, 'peer'):>10}{cells}", flush=True)
        return right


def cell(times: dict[str, float | None], name: str) -> str:
    if name not in times:
        return "-"
    ours, theirs = times[name], times["script" if name == "tool" else "peer"]
    if ours is None:
        return "WRONG"
    return f"{ours * 1e6:.1f}" + (f" {ours / theirs:6.2f}" if theirs and name != "peer" else "")
