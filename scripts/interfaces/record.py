#!/usr/bin/env python3
"""Compare the public interfaces with their records, and the generated pages with their sources."""

import argparse
import importlib
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import Mock

import c_api
import c_reference
import commands_page
import functions_page
import man_page
import numpy_names
import python_api
import python_reference
import tool_api

HEADING = "# Written by ./dev record; see docs/reference/stability.md.\n"


class Interface(NamedTuple):
    facts: dict[str, str]
    extends: Callable[[str, str], bool] = lambda old, new: False
    may_add: Callable[[str, str, dict[str, str]], bool] = lambda key, value, recorded: True

    def breaks(self, recorded: dict[str, str]) -> Iterator[tuple[str, str]]:
        for key, old in recorded.items():
            if key not in self.facts:
                yield key, f"{key} is gone"
            elif self.facts[key] != old and not self.extends(old, self.facts[key]):
                yield key, f"{key} was {old} and is {self.facts[key]}"
        for key, value in self.facts.items():
            if key not in recorded and not self.may_add(key, value, recorded):
                yield key, f"{key} is new, within the struct's old size"

    def text(self) -> str:
        return HEADING + "".join(f"{key}: {value}\n" for key, value in sorted(self.facts.items()))


def parse(text: str) -> dict[str, str]:
    lines = (line.partition(": ") for line in text.splitlines() if not line.startswith("#"))
    return {key: value for key, _, value in lines}


def outputs(
    part: str, root: Path, build: Path, is_writing: bool
) -> Iterator[tuple[str, Interface | str]]:
    if part == "c":
        yield "interfaces/c.txt", Interface(c_api.facts(root), c_api.extends, c_api.may_add)
        yield "docs/reference/c-reference.md", c_reference.page(c_api.headers(root))
    elif part == "tool":
        tool = build / "cli/claret"
        yield "interfaces/tool.txt", Interface(tool_api.facts(root, tool))
        helps = tool_api.helps(tool)
        yield "cli/claret.1", man_page.page(helps, tool_api.variables(root))
        yield "docs/reference/commands.md", commands_page.page(helps)
    elif sys.version_info < (3, 11):
        print("skipped: the package needs Python 3.11")
    else:
        sys.path.insert(0, str(build / "python"))
        sys.modules["mpi4py"] = Mock()  # importing the real one starts MPI
        yield "interfaces/python.txt", Interface(python_api.facts("claret"), python_api.extends)
        yield "docs/reference/functions.md", functions_page.page(root)
        for name, page in python_reference.pages().items():
            yield f"docs/reference/{name}", page
        names = "docs/reference/numpy-names.md"
        if is_writing or numpy_names.is_comparable(root / names):
            yield names, numpy_names.page()
        else:
            print(f"{names}: skipped, since it lists other releases of NumPy and SciPy")
        importlib.import_module("claret.compat").install()
        yield "interfaces/pyopencl.txt", Interface(python_api.facts("pyopencl"), python_api.extends)


def is_announced(key: str, root: Path) -> bool:
    """Whether the changelog's newest section has the key's last name, as code."""
    newest = "".join((root / "CHANGELOG.md").read_text("utf-8").split("\n## ")[1:2])
    names = re.compile(r"[\w-]+")
    return names.findall(key)[-1] in names.findall(" ".join(re.findall("`(.*?)`", newest)))


def settle(file: Path, current: Interface | str, asked: argparse.Namespace) -> bool:
    """Reports on one file, writes it if asked to, and tells whether all is well."""
    old = file.read_text() if file.exists() else ""
    new = current if isinstance(current, str) else current.text()
    breaks = [] if isinstance(current, str) else list(current.breaks(parse(old)))
    name = file.relative_to(asked.root)
    unannounced = [line for key, line in breaks if not is_announced(key, asked.root)]
    for line in unannounced:
        print(f"{name}: breaks: {line}")
    if unannounced:
        print(f"{name}: to allow a break, name it in the first section of CHANGELOG.md")
        return False
    if old == new:
        print(f"{name}: current")
    elif asked.write:
        file.write_text(new)
        print(f"{name}: written")
    else:
        print(f"{name}: out of date; run ./dev record")
    return old == new or bool(asked.write)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=lambda text: Path(text).resolve())
    parser.add_argument("build", type=lambda text: Path(text).resolve())
    parser.add_argument("--only", choices=["c", "tool", "python"])
    parser.add_argument(
        "--write", action="store_true", help="record additions and announced breaks"
    )
    asked = parser.parse_args()
    results = [
        settle(asked.root / name, current, asked)
        for part in ([asked.only] if asked.only else ["c", "tool", "python"])
        for name, current in outputs(part, asked.root, asked.build, asked.write)
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
