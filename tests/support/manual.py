"""Finds the examples in a page of the manual, with the output that it gives for each; runs C."""

import os
import re
import shlex
import subprocess
from typing import NamedTuple

from tool import BUILD

FLAGS = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-DCL_TARGET_OPENCL_VERSION=300"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
ANNOUNCES_OUTPUT = re.compile(r"\s*|[^#]*\b(prints?|output)\b[^.]*", re.IGNORECASE)
PYTHON = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\w+\.py)\n")


class Program(NamedTuple):
    line: int
    source: str
    output: str | None


def programs_in(text):
    blocks = list(BLOCK.finditer(text))
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block[1] != "c" or not re.search(r"\bint main\(", block[2]):
            continue
        is_output = (
            after
            and after[1] == "text"
            and ANNOUNCES_OUTPUT.fullmatch(text[block.end() : after.start()])
        )
        line = text.count("\n", 0, block.start()) + 2
        yield Program(line, block[2], after[2] if is_output else None)


def python_session(text):
    """The page's Python as one program, and all that it prints."""
    examples = [example for example in PYTHON.findall(text) if not FILE_NAME.match(example[0])]
    return "".join(source for source, _ in examples), "".join(output for _, output in examples)


def python_files(text):
    """The sources whose first line names a file, by that name."""
    sources = (source for source, _ in PYTHON.findall(text))
    return {name[1]: source for source in sources if (name := FILE_NAME.match(source))}


def commands_in(text):
    """Each command of the console blocks, with what it prints."""
    console = "".join(code for kind, code in BLOCK.findall(text) if kind == "console")
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", console, re.MULTILINE)


def libraries(source):
    flags = [f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-lclaret", "-lm", "-pthread"]
    # The loader's unversioned name comes only with its development package.
    return [*flags, "-l:libOpenCL.so.1"] if re.search(r"\bcl[A-Z]\w+\(", source) else flags


def succeed(command, folder):
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_c(page, program, root, folder):
    """What it prints, built with the headers of the tree at `root` and today's library."""
    (folder / "main.c").write_text(f'#line {program.line} "{page.name}"\n{program.source}')
    compiler = [*shlex.split(os.environ.get("CC", "cc")), *FLAGS, f"-I{root}/include"]
    succeed([*compiler, "main.c", "-o", "main", *libraries(program.source)], folder)
    return succeed(["./main"], folder)
