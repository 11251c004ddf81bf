#!/usr/bin/env python3
"""Check that each #include respects the layers. Usage: check_layers.py ROOT

- In src/, cli/ and python/src/, a layer includes only itself and the layers before it in that
  folder's meson.build. Only the entry point, main.c or module.c, stands above all the layers.
- Public headers, and the library's clients, include nothing from src/.
- Among public headers only opencl.h shows OpenCL's types, and no other includes it.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERED = ("src", "cli", "python/src")
ENTRY_POINTS = ("cli/main.c", "python/src/module.c")
CLIENTS = ("cli", "examples", "bench", "python", "mpi")
SUFFIXES = (".c", ".h", ".cl", ".cu")
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*")', re.DOTALL)
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
OPENCL = re.compile(r"\b_?cl_\w+|\b(?:Open)?CL/|\bopencl\.h")


def read_layers(root: Path, tree: str) -> list[str]:
    """The tree's layers in order, such as "src/base"."""
    build = (root / tree / "meson.build").read_text()
    listed = re.search(r"foreach layer\s*:\s*\[(.*?)\]", build, re.S)
    if not listed:
        sys.exit(f"{tree}/meson.build has no list of layers")
    return [f"{tree}/{layer}" for layer in re.findall(r"'(\w+)'", listed[1])]


def code_lines(source: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines, without their comments."""
    code = COMMENT_OR_STRING.sub(lambda m: m[1] or "\n" * m[0].count("\n"), source.read_text())
    return enumerate(code.split("\n"), start=1)


def tree_of(root: Path, file: Path) -> str:
    """The layered folder that holds the file, or else its top folder."""
    layered = (tree for tree in LAYERED if file.is_relative_to(root / tree))
    return next(layered, file.relative_to(root).parts[0])


def part_of(root: Path, file: Path) -> str:
    """The file's layer, or else its tree: "src/base", "cli/bench", "mpi"."""
    tree = tree_of(root, file)
    folders = file.relative_to(root / tree).parts[:-1]
    return f"{tree}/{folders[0]}" if tree in LAYERED and folders else tree


def included_part(root: Path, source: Path, line: str) -> str | None:
    """The part of this project that the line includes from, if any."""
    if include := INCLUDE.match(line):
        own_tree = root / tree_of(root, source)
        for folder in (source.parent, own_tree, root / "include", root / "src", root):
            file = (folder / include[1]).resolve()
            if file.is_file() and file.is_relative_to(root):
                return part_of(root, file)
    return None


def faults_in(root: Path, source: Path, layers: list[str]) -> Iterator[tuple[int, str]]:
    part = part_of(root, source)
    allowed = {"include", part}
    if part in layers:
        allowed.update(layers[: layers.index(part)])
    elif str(source.relative_to(root)) in ENTRY_POINTS:
        allowed.update(layers)
    elif layers:
        yield 1, f"{part} is not among the layers of {tree_of(root, source)}/meson.build"
    hides_opencl = part == "include" and source.name != "opencl.h"
    for number, line in code_lines(source):
        used = included_part(root, source, line)
        if used is not None and used not in allowed:
            yield number, f"{part} may not include from {used}"
        if hides_opencl and (shown := OPENCL.search(line)):
            yield number, f"only opencl.h may show OpenCL ({shown[0]})"


def main(root: Path) -> int:
    layers = {tree: read_layers(root, tree) for tree in LAYERED}
    files = (file for top in ("include", "src", *CLIENTS) for file in (root / top).rglob("*"))
    sources = sorted(file for file in files if file.suffix in SUFFIXES)
    faults = [
        f"{source.relative_to(root)}:{number}: {fault}"
        for source in sources
        for number, fault in faults_in(root, source, layers.get(tree_of(root, source), []))
    ]
    print("\n".join(faults) or f"{len(sources)} files keep to their layers")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
