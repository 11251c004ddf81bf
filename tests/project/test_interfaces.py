"""The checks of the recorded interfaces, and of the manual's links, fail when they should."""

import shutil
import subprocess
import sys

import pytest
from tool import BUILD, ROOT

pytest.importorskip("pycparser")


def script(name, *arguments):
    command = [sys.executable, ROOT / "scripts" / name, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert not done.stderr
    return done.returncode, done.stdout


def record(tree, part, *options):
    return script("interfaces/record.py", tree, BUILD, "--only", part, *options)


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.fixture
def tree(tmp_path):
    for folder in ("include", "docs", "src"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for folder in ("cli", "interfaces"):
        (tmp_path / folder).mkdir()
    (tmp_path / "CHANGELOG.md").write_text("# Changes\n\n## Next\n\n## Old\n\n`claret_free`\n")
    return tmp_path


def test_changes_to_the_c_api(tree):
    assert record(tree, "c", "--write")[0] == 0
    recorded = (tree / "interfaces/c.txt").read_text()
    changes = [
        ("common.h", "claret_free(", "claret_drop(", "function claret_free is gone"),
        ("linalg.h", "int axis", "int64_t axis", "function claret_vecdot was"),
        ("error.h", "_IO = 12", "_IO = 99", "CLARET_ERROR_IO was 12 and is 99"),
        ("array.h", "DIMS 32", "DIMS 16", "macro CLARET_MAX_DIMS was 32"),
        ("view.h", "start, stop, step;", "stop, start, step;", "claret_index.start was"),
        ("view.h", "start, step;", "start, step, more;", "struct claret_index was 32 bytes"),
        ("sampler.h", "} claret_sampler_o", "bool more; } claret_sampler_o", "more is new, within"),
        ("host.h", "void *const *data,", "void **data,", "typedef claret_host_function was"),
    ]
    for header, old, new, _ in changes:
        replace(tree / "include/claret" / header, old, new)
    for options in ([], ["--write"]):
        status, report = record(tree, "c", *options)
        assert status == 1
        assert [message for *_, message in changes if message not in report] == []
    assert (tree / "interfaces/c.txt").read_text() == recorded

    lines = record(tree, "c")[1].splitlines()
    names = [line.split()[3].split(".")[-1] for line in lines if "breaks:" in line]
    replace(tree / "CHANGELOG.md", "## Next", "## Next\n" + " ".join(f"`{n}`" for n in names))
    assert record(tree, "c", "--write")[0] == record(tree, "c")[0] == 0


def test_additions_to_the_c_api(tree):
    record(tree, "c", "--write")
    header = tree / "include/claret/pool.h"
    replace(
        header, "} claret_pool_options;", "int more; } claret_pool_options;\nint claret_f(int);"
    )
    replace(header, "claret_pool *pool, uint64_t bytes", "claret_pool *renamed, uint64_t bytes")
    status, report = record(tree, "c")
    assert (status, report.count("run ./dev record"), "breaks" in report) == (1, 2, False)
    assert record(tree, "c", "--write")[0] == record(tree, "c")[0] == 0
    assert "claret_f(int)" in (tree / "docs/reference/c-reference.md").read_text("utf-8")


def test_changes_to_the_tool(tree):
    assert record(tree, "tool", "--write")[0] == 0
    file = tree / "interfaces/tool.txt"
    replace(file, "eval --compress: stands alone", "eval --compress: takes a value")
    replace(file, "claret info --lines", "claret info --rows")
    replace(tree / "src/runtime/device_choice.c", '"CLARET_DEVICE"', '"CLARET_OTHER"')
    replace(tree / "docs/reference/runtime.md", "| `CLARET_DEVICE` |", "| `CLARET_OTHER` |")
    status, report = record(tree, "tool")
    assert status == 1
    for message in (
        "--compress was",
        "--rows is gone",
        "$CLARET_DEVICE is gone",
        "claret.1: out of",
    ):
        assert message in report


@pytest.mark.skipif(not (BUILD / "python/claret").is_dir(), reason="needs the Python package")
def test_changes_to_python(tree):
    """The record is given another past."""
    assert record(tree, "python", "--write")[0] == 0
    broken = {
        "claret.absent": "()",
        "claret.bincount": "(x, /, minlength=0, weights=None)",
        "claret.fft.hfft": "(x, /, n=None, axis=0)",
        "claret.add": "(x1, /)",
        "claret.Pool": "(context=None, *, budget=0)",
    }
    extended = {"claret.fft.fft": "(x, /, n=None)", "claret.sin": "(x, /, out=None)"}
    lines = (f"{key}: {value}\n" for key, value in (broken | extended).items())
    (tree / "interfaces/python.txt").write_text("".join(lines))
    (tree / "interfaces/pyopencl.txt").write_text("pyopencl.mem_flags.READ_ONLY: = 1\n")
    status, report = record(tree, "python")
    named = {line.split()[2] for line in report.splitlines() if "breaks:" in line}
    assert (status, named) == (1, {*broken, "pyopencl.mem_flags.READ_ONLY"})


def test_links(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text("[a](docs/a.md#two-words) [b](docs/a.md#no) [c](c.md)")
    (tmp_path / "docs/a.md").write_text("# Two `words`\n`claret_absent` `t[0](1)`")
    assert script("check_links.py", tmp_path) == (
        1,
        "README.md: a.md has no heading #no\n"
        "README.md: there is no file c.md\ndocs/a.md: the code has no claret_absent\n",
    )
