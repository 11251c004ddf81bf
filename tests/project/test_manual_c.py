"""The manual's programs compile, run, and print what it says.

A program is a ```c block with a `main`. Its output is the next block, if that is ```text and the
words between them are none, or end with "prints", "output" or the like. A program runs in an empty
folder of its own.
"""

import pytest
from manual import Program, programs_in, run_c
from tool import ROOT

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize(
    ("page", "program"),
    [
        pytest.param(page, program, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, program in enumerate(programs_in(page.read_text("utf-8")), start=1)
        if "<claret/mpi.h>" not in program.source  # test_install.py runs that one
    ],
)
def test_program(page, program, tmp_path):
    printed = run_c(page, program, ROOT, tmp_path)
    assert program.output in (None, printed), printed


@pytest.mark.parametrize(
    ("between", "output"),
    [
        ("\n", "7\n"),
        ("\nIt prints:\n\n", "7\n"),
        ("\nThe sum is exact. Its output is\n\n", "7\n"),
        ("\nIt prints a sum. A mistake gives:\n\n", None),
        ("\n## Output\n\n", None),
    ],
)
def test_which_block_is_the_output(between, output):
    text = f"```c\nint f;\n```\n```c\nint main(void) {{}}\n```\n{between}```text\n7\n```\n"
    assert list(programs_in(text)) == [Program(5, "int main(void) {}\n", output)]
