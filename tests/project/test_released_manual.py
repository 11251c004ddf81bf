"""The programs in the manual of release 0.1.0 still print what it says.

They come from git's history. C is compiled with that release's headers, as a user's binary was.
"""

import os
import subprocess

import pytest
from checks import run_python
from manual import commands_in, programs_in, python_session, run_c, succeed
from tool import ROOT, TOOL

pytestmark = pytest.mark.full

RELEASE = "fee4e6d"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = ["git", "-C", ROOT, "archive", "-o", folder / "all.tar", RELEASE]
    if not (ROOT / ".git").exists() or subprocess.run(archive, check=False).returncode:
        pytest.skip(f"needs a git checkout that reaches back to {RELEASE}")
    succeed(["tar", "xf", "all.tar"], folder)
    return folder


def test_c_programs(release, tmp_path, monkeypatch):
    count = 0
    for page in release.glob("**/*.md"):
        # This page counts each call's kernel, so it takes the changelog's upgrade step.
        monkeypatch.setenv("CLARET_DEFER", "0" if page.stem == "profiling" else "1")
        for program in programs_in(page.read_text("utf-8")) if page.stem != "mpi" else []:
            (folder := tmp_path / str(count := count + 1)).mkdir()
            printed = run_c(page, program, release, folder)
            assert program.output in (None, printed), page.name
    assert count == 20


@pytest.mark.parametrize("page", ["python", "python-kernels", "particles", "plans"])
def test_python_programs(release, page):
    source, output = python_session((release / f"docs/{page}.md").read_text("utf-8"))
    # What took two kernels now takes one.
    assert run_python(source) == output.replace("2 0.40625", "1 0.40625")


@pytest.mark.parametrize("page", ["README.md", "docs/tool.md"])
def test_commands(release, page, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(TOOL.parent), prepend=os.pathsep)
    commands = commands_in((release / page).read_text("utf-8"))
    assert commands
    for command, shown in commands:
        if command.startswith("cat "):  # this makes the file that it shows
            (tmp_path / command.split()[1]).write_text(shown)
        assert succeed(["sh", "-c", command], tmp_path) == shown, command
