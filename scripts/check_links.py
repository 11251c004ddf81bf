#!/usr/bin/env python3
"""Check what the manual refers to. Usage: check_links.py ROOT

- A link leads to a file, and to a heading in it if it names one.
- A name that starts with claret_ or CLARET_ is somewhere in the code.
"""

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

CODE_FOLDERS = ("bench", "cli", "include", "mpi", "python", "scripts", "src", "tests")
CODE_SUFFIXES = (".c", ".h", ".cl", ".py", ".sh")
BLOCK = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
NAME = re.compile(r"\b(?:claret|CLARET)_\w*[A-Za-z0-9]\b")


@functools.cache
def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> Iterator[tuple[Path, str]]:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for file, anchor in LINK.findall(prose):
        yield (page.parent / file).resolve() if file else page, anchor


def faults_in(page: Path, names: set[str]) -> Iterator[str]:
    for target, anchor in links(page):
        if not target.exists():
            yield f"there is no file {target.name}"
        elif anchor and anchor not in anchors(target):
            yield f"{target.name} has no heading #{anchor}"
    for name in sorted(set(NAME.findall(page.read_text())) - names):
        yield f"the code has no {name}"


def main(root: Path) -> int:
    files = (file for folder in CODE_FOLDERS for file in (root / folder).rglob("*"))
    code = (file.read_text() for file in files if file.suffix in CODE_SUFFIXES)
    names = {name for text in code for name in NAME.findall(text)}
    # Device headers paste these endings on.
    names |= {name + ending for name in names for ending in ("_float", "_double")}
    readme, pages = root / "README.md", sorted((root / "docs").rglob("*.md"))
    faults: list[str] = []
    for page in (readme, *pages):
        faults += (f"{page.relative_to(root)}: {fault}" for fault in faults_in(page, names))
    print("\n".join(faults) or f"the links and names of {len(pages) + 1} pages are good")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
