"""The manual's page of elementwise functions, from the operator table and the dtypes it gives."""

import importlib
import re
from pathlib import Path

INTRODUCTION = """\
# Elementwise functions

<!-- Written by ./dev record from src/expr/table.c. -->

These are the functions of [expressions](expressions.md), and the operations of C, where `arctan2`
is `CLARET_OP_ARCTAN2`. Python's [ufuncs](python.md#ufuncs) run the same code. All are
[fused](deferred.md). Each means what NumPy's or [SciPy's](scipy.md#special-functions) of that
name means. A name such as `frexp_exponent` or `sici_si` is one result of a pair.

The columns give the dtype of a text's result when its operands have the dtype in the heading. A
dash means that the function refuses them.
"""
DTYPES = ("bool", "int16", "int64", "float32", "float64", "complex128")
# A row starts with the operation's name, and then its other name if it has one.
ROW = re.compile(r'\[CLARET_OP_(\w+)\] =\s+(?:\{"\w+"|\w+\(\w+)(?:, "([a-z]\w*)")?')
# These take an integer beside their floats.
OPERANDS = {"ldexp": "x, n", "spherical_jn": "n, x", "spherical_jn_derivative": "n, x"}


def result(call: str, dtype: str) -> str | None:
    claret = importlib.import_module("claret")
    x = claret.empty(0, dtype)
    try:
        return str(claret.eval(call, x=x, y=x, z=x, n=claret.empty(0, "int8")).dtype)
    except TypeError:
        return None


def row(name: str, other_name: str) -> str:
    forms = [OPERANDS[name]] if name in OPERANDS else ["x, y, z", "x, y", "x"]
    for call in (f"{name}({operands})" for operands in forms):
        results = [result(call, dtype) for dtype in DTYPES]
        if any(results):
            names = f"`{call}`" + f", `{other_name}`" * bool(other_name)
            return f"| {names} | {' | '.join(dtype or '-' for dtype in results)} |\n"
    raise ValueError(f"{name} takes none of these operands: {forms}")


def page(root: Path) -> str:
    operations = ROW.findall((root / "src/expr/table.c").read_text("utf-8"))
    heading = f"\n| Function | {' | '.join(DTYPES)} |\n|{'---|' * (len(DTYPES) + 1)}\n"
    rows = (row(name.lower(), other_name) for name, other_name in operations)
    return INTRODUCTION + heading + "".join(sorted(rows))
