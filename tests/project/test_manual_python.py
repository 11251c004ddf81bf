"""The manual's Python examples run in order, and print what it says."""

import re

import pytest
from checks import run_python
from tool import ROOT

EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        "docs/python.md",
        "docs/building.md",
        "docs/indexing.md",
        "docs/deferred.md",
        "docs/python-kernels.md",
        "docs/random.md",
        "docs/ndimage.md",
        "docs/sparse.md",
        "docs/statistics.md",
        "docs/ufuncs.md",
    ],
)
def test_examples(page):
    sources, outputs = zip(*EXAMPLE.findall((ROOT / page).read_text("utf-8")), strict=True)
    assert all(outputs)
    assert run_python("".join(sources)) == "".join(outputs)


def test_examples_that_write_files(tmp_path):
    sources, outputs = zip(
        *EXAMPLE.findall((ROOT / "docs/detector-files.md").read_text("utf-8")), strict=True
    )
    assert run_python("".join(sources), cwd=tmp_path) == "".join(outputs)


def test_the_readme():
    ((source, _),) = EXAMPLE.findall((ROOT / "README.md").read_text("utf-8"))
    assert [float(line) for line in run_python(source).split()] == pytest.approx([2.475] * 2)
