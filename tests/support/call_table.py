"""Reads and runs the table of calls in tests/numpy/table, for its test and its benchmark.

docs/developing.md describes a line's inputs and flags.
"""

import ast
import dataclasses
import functools
import importlib
import math
import zlib
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

FOLDER = Path(__file__).resolve().parents[1] / "numpy/table"
KINDS = ("float64", "float32", "int32", "complex128", "view", "nan", "empty")
SCIPY_OF = {"numpy": "scipy", "claret": "claret.scipy", "cupy": "cupyx.scipy"}
SCIPY_MODULES = ("ndimage", "signal", "sparse", "special")
INPUTS = frozenset("xypusmwqtikbv")
FLAGS = frozenset(["not", "tol", "small", "untimed", "shape", "host"])


@dataclasses.dataclass
class Line:
    family: str
    text: str
    flags: dict[str, str]

    @functools.cached_property
    def code(self) -> CodeType:
        """The statements, with the last one's value kept as `result`."""
        tree = ast.parse(self.text)
        last = tree.body[-1]
        assert isinstance(last, ast.Expr), f"{self.text} must end with an expression"
        tree.body[-1] = ast.Assign([ast.Name("result", ast.Store())], last.value)
        return compile(ast.fix_missing_locations(tree), self.text, "exec")

    @functools.cached_property
    def names(self) -> set[str]:
        return {node.id for node in ast.walk(ast.parse(self.text)) if isinstance(node, ast.Name)}

    @property
    def kinds(self) -> list[str]:
        if not self.names & INPUTS and "n" not in self.names:
            return ["float64"]
        return [kind for kind in KINDS if kind not in self.flags.get("not", "").split(",")]

    def run(self, scope: dict[str, Any]) -> Any:
        scope = dict(scope)
        exec(self.code, scope)
        return scope["result"]

    def scope(self, library: str, kind: str, n: int) -> dict[str, Any]:
        """The modules and the inputs that the line names, in that library."""
        xp = importlib.import_module(library)
        scope: dict[str, Any] = {"np": xp, "n": 0 if kind == "empty" else n}
        for name in self.names.intersection(SCIPY_MODULES):
            scope[name] = importlib.import_module(f"{SCIPY_OF[library]}.{name}")
        if "sparse" in scope:
            importlib.import_module(f"{SCIPY_OF[library]}.sparse.linalg")
        for name in self.names & INPUTS:
            host = host_input(name, kind, n)
            if kind == "view":
                scope[name] = xp.array(np.repeat(host[::-1].T, 2, -1))[..., ::2].T[::-1]
            else:
                scope[name] = xp.array(host)
        return scope


def read_lines() -> list[Line]:
    lines = []
    for path in sorted(FOLDER.glob("*.txt")):
        for row in path.read_text(encoding="utf-8").splitlines():
            if row.strip() and not row.startswith("#"):
                text, _, words = row.partition(" ## ")
                flags = dict(word.partition("=")[::2] for word in words.split())
                assert set(flags) <= FLAGS, f"{path.name}: unknown flag in {row}"
                lines.append(Line(path.stem, text.strip(), flags))
    return lines


def _shape_of(name: str, n: int) -> tuple[int, ...]:
    side, edge = math.isqrt(n), max(2 * round(n ** (1 / 3) / 2.5), 2)
    rows = 4 * max(side // 6, 1)
    matrix = (rows, n // rows)
    shapes = {"m": matrix, "w": matrix, "q": (side, side), "t": (edge, edge + 2, n // edge**2)}
    return (5,) if name == "v" else shapes.get(name, (n,))


@functools.lru_cache(maxsize=64)
def host_input(name: str, kind: str, n: int) -> Any:
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    shape = _shape_of(name, n)
    if kind == "empty" and name != "v":
        shape = (0, 0) if name == "q" else (0, *shape[1:])
    if name in "ikb":
        return (
            rng.random(shape) < 0.4
            if name == "b"
            else rng.integers({"i": n, "k": 100}[name], size=shape)
        )
    values: Any = rng.random(shape) if name == "u" else rng.normal(0, 3, shape)
    if name == "p":
        values = abs(values) + 0.25
    if kind == "int32":
        values = np.ceil(values * (1 if name == "u" else 4)).astype(kind)
    elif kind == "float32":
        values = values.astype(kind)
    elif kind == "complex128":
        values = values + 1j * rng.normal(0, 1, shape)
    elif kind == "nan" and name != "v":
        values[rng.random(shape) < 0.01] = np.nan
    return np.sort(values) if name == "s" else values


def _tolerance(line: Line, kind: str, dtype: np.dtype[Any]) -> float:
    tolerance = float(line.flags.get("tol", 1e-12))
    if kind == "float32" or np.finfo(dtype).bits < 64:
        return max(3e-5, 4 * float(np.finfo(dtype).eps), min(tolerance * 1e6, 1e-2))
    return tolerance


def compare(line: Line, kind: str, actual: Any, expected: Any) -> None:
    """Asserts that Claret's result is the reference's, and that its arrays are on the device."""
    import claret

    if hasattr(expected, "toarray"):
        actual, expected = actual.toarray(), expected.toarray()
    if isinstance(expected, tuple | list):
        assert isinstance(actual, tuple | list), f"{type(actual)} for a sequence"
        assert len(actual) == len(expected), f"{len(actual)} items for {len(expected)}"
        for pair in zip(actual, expected, strict=True):
            compare(line, kind, *pair)
        return
    if not isinstance(expected, np.ndarray | np.generic | int | float | complex):
        assert actual == expected, f"{actual!r} for {expected!r}"
        return
    if isinstance(expected, np.ndarray) and "host" not in line.flags:
        assert isinstance(actual, claret.Array), f"{type(actual)} is not on the device"
    is_typed = isinstance(expected, np.ndarray | np.generic)
    actual, expected = claret.asnumpy(actual), np.asarray(expected)
    assert actual.shape == expected.shape, f"shape {actual.shape} for {expected.shape}"
    same_type = (
        actual.dtype == expected.dtype if is_typed else actual.dtype.kind == expected.dtype.kind
    )
    assert same_type, f"dtype {actual.dtype} for {expected.dtype}"
    if "shape" in line.flags:
        return
    if expected.dtype.kind not in "fc":
        np.testing.assert_array_equal(actual, expected)
        return
    # Terms that cancel leave an error of the typical element's size, not of the result's own.
    sizes = abs(expected[np.isfinite(expected) & (expected != 0)]).astype(float)
    tolerance = _tolerance(line, kind, expected.dtype)
    typical = float(np.median(sizes[:: 1 + sizes.size // 4096])) if sizes.size else 0.0
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance * typical)
