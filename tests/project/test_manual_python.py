"""The manual's Python examples run in order, and print what it says."""

import re

import pytest
from checks import run_python
from tool import ROOT

EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        "docs/reference/python.md",
        "docs/reference/building.md",
        "docs/reference/indexing.md",
        "docs/reference/deferred.md",
        "docs/reference/python-kernels.md",
        "docs/reference/random.md",
        "docs/reference/ndimage.md",
        "docs/reference/sparse.md",
        "docs/reference/statistics.md",
        "docs/reference/ufuncs.md",
    ],
)
def test_examples(page):
    sources, outputs = zip(*EXAMPLE.findall((ROOT / page).read_text("utf-8")), strict=True)
    assert all(outputs)
    assert run_python("".join(sources)) == "".join(outputs)


def test_examples_that_write_files(tmp_path):
    sources, outputs = zip(
        *EXAMPLE.findall((ROOT / "docs/reference/detector-files.md").read_text("utf-8")),
        strict=True,
    )
    assert run_python("".join(sources), cwd=tmp_path) == "".join(outputs)


def test_the_readme():
    ((source, _),) = EXAMPLE.findall((ROOT / "README.md").read_text("utf-8"))
    assert [float(line) for line in run_python(source).split()] == pytest.approx([2.475] * 2)
