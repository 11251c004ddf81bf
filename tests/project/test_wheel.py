"""Installs into clean environments outside the checkout. These build the library and need PyPI."""

import os
import re
import subprocess
import sys
import zipfile

import pytest
from checks import run_python
from tool import ROOT

pytestmark = pytest.mark.wheel

CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
MAIN_JOB = """
    import pathlib, sys, numpy as np, claret
    assert claret.__file__.startswith(sys.prefix)
    host = np.linspace(0, 1, 1000, dtype=np.float32)
    a = claret.asarray(host)
    result = claret.eval("sqrt(1 + a*a + b*b)", a=a, b=a[::-1])
    np.testing.assert_allclose(result.get(), np.sqrt(1 + host**2 + host[::-1] ** 2), rtol=1e-6)
    claret.save("result.npz", {"r": result}, compress=True)
    assert (np.load("result.npz")["r"] == result.get()).all()
    for name in "result.tif", "result.h5":
        claret.save(name, result, compress=True)
        assert (claret.load(name).get() == result.get()).all()
    assert "h5py.libs/libhdf5" in open("/proc/self/maps").read()
    (_,) = pathlib.Path(claret.__file__).parents[1].glob("pillow.libs/libtiff-*")
"""


def run(*command, **options):
    done = subprocess.run(
        command, env=CLEAN, capture_output=True, text=True, timeout=1500, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_and_use(folder, *requirement):
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", *requirement)
    run_python(MAIN_JOB, python=python, cwd=folder, env=CLEAN)
    for name in "result.npz", "result.tif", "result.h5":
        assert "1000" in run(folder / "venv/bin/claret", "info", name, cwd=folder)


def test_a_wheel(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("claret-*-cp3*-abi3-linux_*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
        archive.extractall(tmp_path / "unpacked")
    files = (file for file in (ROOT / "python/claret").rglob("*.*") if file.suffix != ".pyc")
    sources = {str(file.relative_to(ROOT / "python")) for file in files}
    (tool,) = (name for name in names if name.endswith(".data/scripts/claret"))
    assert names == sources - {"claret/meson.build"} | {
        "claret/_core.abi3.so",
        "claret/NOTICE",
        tool,
    }

    for binary in tool, "claret/_core.abi3.so":
        needed = re.findall(
            r"NEEDED.*\[(\w+)", run("readelf", "-d", tmp_path / "unpacked" / binary)
        )
        assert set(needed) <= {"libc", "libm", "libdl", "libpthread", "ld", "libgcc_s", "libstdc"}
    exported = run("nm", "-D", "--defined-only", tmp_path / "unpacked/claret/_core.abi3.so")
    assert exported.split()[2::3] == ["PyInit__core"]
    install_and_use(tmp_path, wheel)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_a_git_url(tmp_path):
    """Of the last commit. Unoptimised, which builds in a third of the time."""
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    url = f"git+{ROOT.as_uri()}@{commit}"
    install_and_use(tmp_path, url, "--config-settings=setup-args=-Doptimization=0")
