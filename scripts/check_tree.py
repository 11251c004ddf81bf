#!/usr/bin/env python3
"""Check that a newcomer can find their way in the tree. Usage: check_tree.py ROOT

- Each source file starts by saying what it is for.
- No folder of sources holds many more than 30 files.
- No two C types have one name, and neither do two functions that other files can call.
- Only src/driver/ knows drivers and vendors by name. The rest of the library asks for capabilities.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

PRODUCT = ("include", "src", "mpi", "cli", "python")
OTHERS = ("examples", "bench", "scripts", "tests")
OPENINGS = {".c": "/*", ".h": "/*", ".cl": "/*", ".cu": "/*", ".py": '"""', ".pyi": "#", ".sh": "#"}
MOST_FILES = 34
# One header for each noun is what C users include.
FLAT_FOLDERS = ("include/claret",)
# Tuning values are measured on particular devices, so their table names them too.
MAY_NAME_DRIVERS = ("src/driver", "src/patterns/tuning/defaults.c")

DRIVER = re.compile(r"(?<![a-z])(nvidia|pocl|intel|rocm|rusticl|oclgrind)(?![a-z])", re.IGNORECASE)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
TYPE = re.compile(
    r"^(?:\}|typedef [^;{(]*?[ *])\s*(\w+);|^typedef [^;{(]*?[ *](\w+)\(", re.MULTILINE
)
FUNCTION = re.compile(r"^(?!static|typedef)\w[^;={}()#]*?\b(\w+)\([^;{}]*\)\n\{", re.MULTILINE)


def sources(root: Path, tops: tuple[str, ...]) -> list[Path]:
    files = (file for top in tops for file in (root / top).rglob("*"))
    return sorted(file.relative_to(root) for file in files if file.suffix in OPENINGS)


def unexplained(root: Path, files: list[Path]) -> Iterator[str]:
    for file in files:
        text = re.sub(r"\A#!.*\n", "", (root / file).read_text("utf-8"))
        if text and not text.startswith(OPENINGS[file.suffix]):
            yield f"{file}: it does not start by saying what it is for"


def crowded(files: list[Path]) -> Iterator[str]:
    for folder, count in Counter(file.parent for file in files).items():
        if count > MOST_FILES and str(folder) not in FLAT_FOLDERS:
            yield f"{folder}: {count} files want sub-folders"


def ambiguous(root: Path, files: list[Path]) -> Iterator[str]:
    homes = defaultdict(set)
    for file in files:
        # A file that stands in for another, in a build without some library, has its names.
        if file.suffix in (".c", ".h") and not file.name.startswith("no_"):
            code = COMMENT.sub("", (root / file).read_text("utf-8"))
            for found in (*TYPE.finditer(code), *FUNCTION.finditer(code)):
                homes[found[found.lastindex or 0]].add(str(file))
    for name, places in sorted(homes.items()):
        if len(places) > 1:
            yield f"{name} is defined in {' and '.join(sorted(places))}"


def naming_drivers(root: Path, files: list[Path]) -> Iterator[str]:
    for file in files:
        if file.suffix not in (".c", ".h", ".cl") or any(
            map(file.is_relative_to, MAY_NAME_DRIVERS)
        ):
            continue
        for number, line in enumerate((root / file).read_text("utf-8").split("\n"), start=1):
            if found := DRIVER.search(line):
                yield f"{file}:{number}: only src/driver may name {found[0]}; ask for a capability"


def main(root: Path) -> int:
    files = sources(root, PRODUCT + OTHERS)
    faults = [*unexplained(root, files), *crowded(files), *ambiguous(root, sources(root, PRODUCT))]
    faults += naming_drivers(root, sources(root, ("src",)))
    print("\n".join(faults) or f"{len(files)} files are easy to find")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
