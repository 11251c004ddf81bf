"""The manual's Python examples and commands run in order, and print what it says."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from checks import run_python
from manual import commands_in, python_files, python_session
from tool import ROOT, TOOL, needs_mpi4py

# Commands elsewhere install things or print times.
WITH_COMMANDS = ("README.md", "guide/*.md", "reference/files.md", "reference/tool.md")


def pages():
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))):
        text = page.read_text("utf-8")
        source, output = python_session(text)
        commands = commands_in(text) if any(map(page.match, WITH_COMMANDS)) else []
        if output or commands:
            marks = [needs_mpi4py] if "mpi4py" in source + str(commands) else []
            name = f"{page.parent.name}-{page.stem}" if page.parent != ROOT else page.stem
            session = (source, output) if output else None
            yield pytest.param(python_files(text), session, commands, id=name, marks=marks)


@pytest.mark.full(but="README|guide-numpy")
@pytest.mark.parametrize(("files", "session", "commands"), list(pages()))
def test_page(files, session, commands, tmp_path, monkeypatch):
    for folder in (Path(sys.executable).parent, TOOL.parent):
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    for name, source in files.items():
        assert any(name in command for command, _ in commands), f"nothing runs {name}"
        (tmp_path / name).write_text(source)
    if session:
        assert run_python(session[0], cwd=tmp_path) == session[1]
    for command, shown in commands:
        if command.startswith("cat "):  # this makes the file that it shows
            (tmp_path / command.split()[1]).write_text(shown)
        line = command.replace("mpirun -n", f"'{ROOT}/scripts/run-ranks'")
        done = subprocess.run(
            ["sh", "-c", line],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert (done.returncode, done.stdout) == (0, shown), f"{command}\n{done.stderr}"


def test_the_readme_shows_the_program_of_the_demo():
    demo = (ROOT / "python/claret/demo/_double_slit.py").read_text("utf-8")
    assert demo[demo.index("    x = np.arange") :] in (ROOT / "README.md").read_text("utf-8")
