"""Installs what ./dev wheel wrote, outside the checkout. These need PyPI and conda-forge.

An old cluster is played by the C library of the wheel's own sysroot, 2.28. Programs are started
through its dynamic linker, which does not look in this machine's folders for libraries.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import textwrap
import zipfile

import pytest
from tool import ROOT

pytestmark = pytest.mark.wheel

WORK = ROOT / "build/wheel-work"
OLD_LIBRARIES = WORK / "tools/x86_64-conda-linux-gnu/sysroot/lib64"
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
REFUSAL = "Claret needs CPython 3.11 or later, and not its free-threaded build"
MAIN_JOBS = """
    import sys, numpy as np, claret
    assert claret.__file__.startswith(sys.prefix)
    rng = np.random.default_rng(0)
    host = rng.random((300, 300), np.float32) + 300 * np.eye(300, dtype=np.float32)
    a = claret.asarray(host)

    def check(result, expected):
        assert abs(result.get() - expected).max() < 1e-4 * abs(expected).max()

    check(claret.linalg.solve(a, a[:, 7] + 1), np.linalg.solve(host, host[:, 7] + 1))
    check(claret.linalg.eigvalsh(a), np.linalg.eigvalsh(host))
    check(claret.fft.rfft(a), np.fft.rfft(host))
    for suffix in "npy", "npz", "csv", "tif", "h5":
        claret.save(f"a.{suffix}", a[0], compress=suffix in ("npz", "tif", "h5"))
        loaded = claret.load(f"a.{suffix}")
        (loaded,) = loaded.values() if isinstance(loaded, dict) else [loaded]
        assert (loaded.get().astype(np.float32).ravel() == host[0]).all(), suffix
    print(*{line.split()[-1] for line in open("/proc/self/maps")}, sep="\\n")

    import h5py, PIL.Image
    (in_npz,), (in_hdf5,) = np.load("a.npz").values(), h5py.File("a.h5").values()
    others = np.load("a.npy"), PIL.Image.open("a.tif")
    assert all((np.asarray(x) == host[0]).all() for x in (in_npz, in_hdf5, *others))
"""


def run(*command, env=CLEAN, fails=False, **options):
    done = subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=1500, check=False, **options
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


class Cluster:
    """A Python from conda-forge on the old C library, with no compiler and no OpenCL."""

    def __init__(self, folder, python):
        self.folder, self.prefix, self.vendors = folder, folder / "env", folder / "vendors"
        self.vendors.mkdir()
        installer = ROOT / "scripts/conda_install.py"
        # manylinux promises the C++ library, and NumPy needs it.
        run(sys.executable, installer, WORK / "packages", self.prefix, python, "pip", "libstdcxx")
        # The tool finds the packages from the running program, which will be this linker.
        shutil.copy(OLD_LIBRARIES / "ld-linux-x86-64.so.2", self.prefix / "bin/ld.so")

    def run(self, program, *arguments, env=None, **options):
        folder = self.prefix / "bin"
        libraries = f"{OLD_LIBRARIES}:{self.prefix}/lib"
        linker = [folder / "ld.so", "--inhibit-cache", "--library-path", libraries]
        bare = {"HOME": self.folder, "PATH": folder, "OCL_ICD_VENDORS": self.vendors}
        command = [*linker, folder / program, *arguments]
        return run(*command, env=env or bare, cwd=self.folder, **options)

    def install(self, *arguments, **options):
        return self.run("python", "-m", "pip", "install", *arguments, env=CLEAN, **options)

    def do_main_jobs(self):
        """Returns the libraries that were loaded."""
        maps = self.run("python", "-c", textwrap.dedent(MAIN_JOBS))
        loaded = set(re.findall(r"^(/\S+\.so\S*)$", maps, re.M))
        system = {path for path in loaded if path.startswith(("/usr/", "/lib", "/opt/"))}
        assert not {path for path in system if not path.startswith(str(WORK))}
        for name in "scipy_openblas32/lib/", "h5py.libs/libhdf5", "pillow.libs/libtiff":
            assert name in maps
        return loaded


@pytest.fixture(scope="module")
def wheel():
    (path,) = (ROOT / "build/wheel").glob("*.whl")
    return path


@pytest.fixture(scope="module")
def with_extra(tmp_path_factory, wheel):
    cluster = Cluster(tmp_path_factory.mktemp("extra"), "python 3.14.* *_cp314")
    cluster.install("--no-compile", f"{wheel}[cpu]")
    yield cluster
    shutil.rmtree(cluster.folder)


@pytest.fixture(scope="module")
def plain(tmp_path_factory, wheel):
    cluster = Cluster(tmp_path_factory.mktemp("plain"), "python=3.11")
    cluster.install("--no-compile", wheel)
    yield cluster
    shutil.rmtree(cluster.folder)


def test_what_the_wheel_holds(wheel, tmp_path):
    assert wheel.name.endswith("-cp311-abi3-manylinux_2_28_x86_64.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    package = tmp_path / "claret"

    def files_in(folder):
        return {str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()}

    licences = "libjansson libminizip librandom123 libvkfft libxxhash ocl-icd opencl-c-headers"
    added = {f"bundled/licenses/{name}.txt" for name in [*licences.split(), "uthash", "zlib1g"]}
    added |= {"_core.abi3.so", "NOTICE", "bundled/libOpenCL.so.1"}
    assert files_in(package) == files_in(WORK / "source/python/claret") - {"meson.build"} | added
    assert len(list(tmp_path.glob("*.dist-info/**/LICENSE"))) == 1

    (tool,) = tmp_path.glob("*.data/scripts/claret")
    for binary in tool, package / "_core.abi3.so", package / "bundled/libOpenCL.so.1":
        dynamic = run("readelf", "-d", binary)
        needed = re.findall(r"NEEDED.*\[(\w+)", dynamic)
        assert set(needed) <= {"libc", "libm", "libdl", "libpthread", "ld", "libgcc_s"}
        assert not re.search(r"PATH.*[\[:]/", dynamic)
    exported = run("nm", "-D", "--defined-only", package / "_core.abi3.so")
    assert exported.split()[2::3] == ["PyInit__core"]
    assert b"\0//etc/OpenCL/vendors\0" in (package / "bundled/libOpenCL.so.1").read_bytes()


def test_the_source_archive_holds_the_tracked_files():
    """./dev wheel builds the wheel from it."""
    (path,) = (ROOT / "build/wheel").glob("*.tar.gz")
    with tarfile.open(path) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names == {"PKG-INFO", *run("git", "-C", WORK / "source", "ls-files").splitlines()}


def test_no_driver(plain):
    for command in ["python", "-m", "claret.demo"], ["claret", "devices"]:
        error = plain.run(*command, fails=True)
        assert "no OpenCL device" in error and "pip install 'claret[cpu]'" in error
        assert "Traceback" not in error


def test_a_vendors_driver_without_a_loader(plain, with_extra):
    registration = plain.vendors / "vendor.icd"
    registration.write_text(f"{with_extra.prefix}/lib/libintelocl.so\n")
    try:
        assert any(path.endswith("claret/bundled/libOpenCL.so.1") for path in plain.do_main_jobs())
        assert "(cpu)" in plain.run("claret", "devices")
    finally:
        registration.unlink()


def test_the_extra_for_a_cpu(with_extra):
    with_extra.do_main_jobs()
    for name in "a.npy", "a.npz", "a.tif", "a.h5":
        assert with_extra.run("claret", "eval", "sum(x > 2)", f"x={name}") == "1\n"
    assert "The answers agree" in with_extra.run("python", "-m", "claret.demo")
    assert (with_extra.folder / "double_slit.png").read_bytes().startswith(b"\x89PNG")


def test_the_extra_keeps_the_machines_drivers(with_extra):
    source = """
        import claret, ctypes, os
        print(*(device.name for device in claret.devices()), sep="\\n")
        getenv = ctypes.CDLL(None).getenv
        getenv.restype = ctypes.c_char_p
        assert getenv(b"OCL_ICD_FILENAMES") == os.environb.get(b"OCL_ICD_FILENAMES")
    """
    names = run(with_extra.prefix / "bin/python", "-c", textwrap.dedent(source)).splitlines()
    own = run(ROOT / "build/dev/cli/claret", "devices")
    assert len(names) == len(re.findall(r"^[* ] \d+: ", own, re.M)) + 1


@pytest.mark.parametrize("python", ["python=3.10", "python 3.14.* *_cp314t"])
def test_a_python_that_is_not_served(python, wheel, plain, tmp_path):
    cluster = Cluster(tmp_path, python)
    assert "not a supported wheel" in cluster.install(wheel, fails=True)
    packages = {"PYTHONPATH": plain.prefix / "lib/python3.11/site-packages"}
    assert REFUSAL in cluster.run("python", "-c", "import claret", env=packages, fails=True)
    (archive,) = wheel.parent.glob("*.tar.gz")
    error = run(cluster.prefix / "bin/python", "-m", "pip", "install", archive, fails=True)
    assert REFUSAL in error or "requires Python version >=3.11" in error


@pytest.mark.skipif(sys.version_info < (3, 11), reason="the package needs Python 3.11")
def test_a_git_url(tmp_path):
    """With this machine's compiler and driver. Unoptimised, which builds in a third of the time."""
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    options = "--no-compile", "--config-settings=setup-args=-Doptimization=0"
    url = f"git+{(WORK / 'source').as_uri()}"
    run(sys.executable, "-m", "pip", "--python", python, "install", *options, url)
    run(python, "-c", textwrap.dedent(MAIN_JOBS), cwd=tmp_path)
    assert "300" in run(tmp_path / "venv/bin/claret", "info", "a.h5", cwd=tmp_path)
