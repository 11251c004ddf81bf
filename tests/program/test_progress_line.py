"""The package and the tool ask for the line that a terminal shows during a long build."""

import os
import subprocess
import sys

import pytest
from tool import BUILD, TOOL, needs_package

SLOW_DRIVER = BUILD / "tests/libsmall_device.so"
KERNEL = "kernel void nothing(global int *x) {}"
LINE = b"claret: compiling kernels (2 s)"

pytestmark = pytest.mark.skipif(
    not SLOW_DRIVER.exists() or "ASAN_OPTIONS" in os.environ,
    reason="needs the tests' build, and to be the first preloaded library",
)


def stderr_of(command, ends):
    slow = {"LD_PRELOAD": str(SLOW_DRIVER), "CLARET_SMALL_DEVICE": "build-seconds=3"}
    with open(ends[0], "rb", buffering=0) as reader, open(ends[1], "wb") as writer:
        subprocess.run(command, stderr=writer, env=os.environ | slow, timeout=120, check=True)
        os.write(writer.fileno(), b"$")
        written = b""
        while not written.endswith(b"$"):
            written += reader.read(4096)
    return written[:-1]


@pytest.fixture(params=["tool", pytest.param("package", marks=needs_package)])
def command(request, tmp_path):
    if request.param == "package":
        return [sys.executable, "-c", f"import claret; claret.Program({KERNEL!r})"]
    (tmp_path / "nothing.cl").write_text(KERNEL)
    return [TOOL, "build", tmp_path / "nothing.cl"]


def test_a_terminal_shows_the_line_and_loses_it_again(command):
    written = stderr_of(command, os.openpty())
    assert written.startswith(LINE)
    assert written.endswith(b" " * len(LINE) + b"\b" * len(LINE))
    assert b"\n" not in written


@pytest.mark.full
def test_a_pipe_gets_nothing(command):
    assert stderr_of(command, os.pipe()) == b""
