#!/usr/bin/env python3
"""Count the source files that would find in claret every NumPy name that they use."""

import argparse
import ast
import collections
from collections.abc import Iterator
from pathlib import Path

import claret
import numpy


def dotted(node: ast.expr) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [*dotted(node.value), node.attr]
    return [node.id if isinstance(node, ast.Name) else ""]


def names_used(tree: ast.AST) -> Iterator[list[str]]:
    """Each path from numpy, such as ["linalg", "norm"]."""
    aliases: dict[str, list[str]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top, *path = alias.name.split(".")
                if top == "numpy":
                    aliases[alias.asname or top] = path if alias.asname else []
                    yield path
        elif isinstance(node, ast.ImportFrom) and not node.level:
            top, *path = (node.module or "").split(".")
            for alias in node.names if top == "numpy" else []:
                aliases[alias.asname or alias.name] = [*path, alias.name]
                yield [*path, alias.name]
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (path := dotted(node))[0] in aliases:
            yield aliases[path[0]] + path[1:]


def first_missing(path: list[str]) -> str | None:
    """A name that today's NumPy lacks too is nobody's loss."""
    ours: object = claret
    theirs: object = numpy
    for depth, name in enumerate(path):
        if not hasattr(theirs, name):
            return None
        if not hasattr(ours, name):
            return ".".join(path[: depth + 1])
        ours, theirs = getattr(ours, name), getattr(theirs, name)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="a library's sources each")
    missing: collections.Counter[str] = collections.Counter()
    total = whole = 0
    for folder in parser.parse_args().folders:
        uses = [list(names_used(ast.parse(file.read_bytes()))) for file in folder.rglob("*.py")]
        gaps = [set(filter(None, map(first_missing, paths))) for paths in uses if paths]
        missing.update(name for gap in gaps for name in gap)
        total, whole = total + len(gaps), whole + gaps.count(set())
        print(f"{folder.name:16}{gaps.count(set()):5} of {len(gaps)} files that use NumPy")
    print(
        f"{whole / total:.1%} in all; most missed:",
        *(f"{n} {c}," for n, c in missing.most_common(40)),
    )


if __name__ == "__main__":
    main()
