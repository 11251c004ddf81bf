"""python -m claret.compat, and install(). A stand-in plays the installed PyOpenCL."""

import os
import subprocess
import sys

import pytest
from tool import needs_package

pytestmark = needs_package

WHICH = "import pyopencl; print(pyopencl.CLARET)"


@pytest.fixture
def python(tmp_path):
    (tmp_path / "site/pyopencl").mkdir(parents=True)
    (tmp_path / "site/pyopencl/__init__.py").write_text("CLARET = False")
    path = [str(tmp_path / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]

    def run(*arguments, **options):
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
            capture_output=True,
            text=True,
            check=False,
            **options,
        )

    return run


@pytest.mark.parametrize("form", [["main.py"], ["-m", "main"], ["-c", "import main"], ["-"]])
def test_behaves_as_python(python, tmp_path, form):
    text = "import sys; print(sys.argv, sys.path[0], __name__, sys.flags.optimize); sys.exit(3)"
    (tmp_path / "main.py").write_text(text)
    plain = python("-O", *form, "-I", "a b", input=text)
    switched = python("-O", "-m", "claret.compat", *form, "-I", "a b", input=text)
    assert (switched.returncode, switched.stdout, switched.stderr) == (3, plain.stdout, "")


def test_children_get_the_layer(python, tmp_path):
    (tmp_path / "main.py").write_text(f"""
import multiprocessing, subprocess, sys
if __name__ == "__main__":
    subprocess.run([sys.executable, "-c", {WHICH!r}])
    child = multiprocessing.get_context("spawn").Process(target=exec, args=[{WHICH!r}])
    child.start()
    child.join()
""")
    assert python("-mclaret.compat", "main.py").stdout == "True\nTrue\n"
    installed = "import claret.compat, runpy; claret.compat.install(); runpy.run_path('main.py', run_name='__main__')"  # noqa: E501
    assert python("-c", installed).stdout == "True\nTrue\n"
    assert python("-c", f"import claret.compat; {WHICH}").stdout == "False\n"


def test_a_rearranged_path_keeps_the_layer_and_other_hooks_run(python, tmp_path):
    (tmp_path / "site/sitecustomize.py").write_text("print('hook')")
    program = f"import sys; sys.path.insert(0, 'site'); {WHICH}"
    assert python("-m", "claret.compat", "-c", program).stdout.endswith("True\n")
    program = "import sitecustomize; print(sitecustomize.__file__)"
    output = python("-u", "-m", "claret.compat", "-c", program).stdout
    assert output.split() == ["hook", "hook", str(tmp_path / "site/sitecustomize.py")]


def test_refuses_what_would_silently_use_the_other(python):
    late = python("-c", "import pyopencl, claret.compat; claret.compat.install()")
    assert "PyOpenCL is already imported" in late.stderr
    isolated = python("-m", "claret.compat", "-W", "error", "-uE", "-c", WHICH)
    assert isolated.returncode == 1
    assert "ignore PYTHONPATH" in isolated.stderr
