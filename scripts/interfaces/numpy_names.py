"""Writes the page that says what Claret does with each of NumPy's public names."""

import importlib
import textwrap
from collections.abc import Iterable
from types import ModuleType

import numpy

HEADING = """\
# NumPy's names

<!-- Written by ./dev record. -->

Every public name of NumPy is in one of these lists.
[Arrays in Python](python.md) gives the rules that they share.
"""
MODULES = ("", ".fft", ".linalg", ".random", ".emath", ".lib.stride_tricks", ".lib.array_utils")
HOST_ONLY = """\
A device holds no strings, dates, objects, long doubles or masked arrays. Their dtype classes and
`ma` are NumPy's, and calls on such data [run on the host](python.md#what-only-the-host-can-do).
These names are absent:
"""


def public_names(module: ModuleType) -> list[str]:
    names = getattr(module, "__all__", None) or dir(module)
    return sorted(
        (name for name in names if not name.startswith("_")), key=lambda n: (n.lower(), n)
    )


def listed(names: Iterable[str]) -> str:
    return textwrap.fill(" ".join(f"`{name}`" for name in names), 120)


def resolve(package: ModuleType, path: str) -> ModuleType:
    for name in path.split(".")[1:]:
        package = getattr(package, name)
    return package


def page() -> str:
    claret = importlib.import_module("claret")
    unsupported = importlib.import_module("claret._unsupported")
    rows = [
        f"| {' '.join(f'`{name}`' for name in names)} | {reason} |"
        for reason, names in unsupported.UNSUPPORTED.items()
    ]
    parts = [HEADING, "## Not supported\n", HOST_ONLY, "| Names | Why |\n|---|---|", *rows, ""]
    borrowed = []
    for path in MODULES:
        ours, theirs = resolve(claret, path), resolve(numpy, path)
        names = [name for name in public_names(theirs) if hasattr(ours, name)]
        own = [name for name in names if getattr(ours, name) is not getattr(theirs, name)]
        borrowed += [f"{path}.{name}"[1:] for name in names if name not in own]
        if own:
            parts += [f"## `claret{path}`\n", listed(own) + "\n"]
    members = [name for name in public_names(numpy.ndarray) if hasattr(claret.Array, name)]  # type: ignore[arg-type]
    parts += ["## Methods and attributes of arrays\n", listed(members) + "\n"]
    parts += ["## NumPy's own objects\n", listed(borrowed) + "\n"]
    return "\n".join(parts)
