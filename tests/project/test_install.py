"""The installed library, as a user's build meets it."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from manual import programs_in
from tool import BUILD, ROOT, optional_sample, run_ranks

C = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11"]
CXX = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++11", "-x", "c++"]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def run(*command, **variables):
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


class Installation:
    def __init__(self, prefix):
        self.prefix = prefix
        (description,) = prefix.rglob("claret.pc")
        self.lib = description.parents[1]
        self.headers = sorted((prefix / "include/claret").glob("*.h"))

    def flags(self, *options, name="claret"):
        moved = f"--define-variable=prefix={self.prefix}"
        return shlex.split(
            run("pkg-config", moved, *options, name, PKG_CONFIG_PATH=self.lib / "pkgconfig")
        )

    def exported(self):
        table = run("nm", "--dynamic", "--defined-only", self.lib / "libclaret.so")
        return {line.split()[-1] for line in table.splitlines()}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    for tool in ("meson", "pkg-config", "nm", "readelf", C[0], CXX[0]):
        if not shutil.which(tool):
            pytest.skip(f"needs {tool}")
    if not (BUILD / "meson-info").is_dir():
        pytest.skip(f"{BUILD} is not a Meson build folder")
    listed = json.loads(run("meson", "introspect", "--buildoptions", BUILD))
    options = {option["name"]: option["value"] for option in listed}
    if options["b_sanitize"] not in ("none", []):
        pytest.skip("a sanitizer build is not for installing")
    stage = tmp_path_factory.mktemp("install")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", stage)
    return Installation(stage / options["prefix"].lstrip("/"))


@pytest.fixture(params=["example", "sample"])
def first(request):
    return ROOT / "examples/first.c" if request.param == "example" else optional_sample("first.c")


@pytest.mark.parametrize("compiler", [C, CXX], ids=["c", "c++"])
def test_first_program_with_the_shared_library(installed, first, compiler, tmp_path):
    program = tmp_path / "first"
    run(*compiler, *WARNINGS, first, "-o", program, *installed.flags("--cflags", "--libs"))
    assert "[libclaret.so.0]" in run("readelf", "--dynamic", program)
    assert run(program, LD_LIBRARY_PATH=library_path(installed)) == "mean gamma 2.475\n"


def test_first_program_with_the_static_library(installed, first, tmp_path):
    program = tmp_path / "first"
    flags = installed.flags("--static", "--cflags", "--libs")
    flags[flags.index("-lclaret")] = "-l:libclaret.a"
    run(*C, *WARNINGS, first, "-o", program, *flags)
    assert "libclaret" not in run("readelf", "--dynamic", program)
    assert run(program) == "mean gamma 2.475\n"


@pytest.mark.full
def test_the_mpi_library_is_apart_and_runs_its_manual(installed, tmp_path):
    assert "libmpi" not in run("readelf", "--dynamic", installed.lib / "libclaret.so")
    if not (installed.lib / "libclaret-mpi.so").exists():
        pytest.skip("built without MPI")
    (program,) = programs_in((ROOT / "docs/reference/mpi.md").read_text("utf-8"))
    (tmp_path / "main.c").write_text(program.source)
    flags = installed.flags("--cflags", "--libs", name="claret-mpi")
    run("mpicc", "-std=c11", *WARNINGS, tmp_path / "main.c", "-o", tmp_path / "main", *flags)
    printed = run_ranks(2, tmp_path / "main", LD_LIBRARY_PATH=library_path(installed))
    assert printed == program.output


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_a_cmake_project(installed, tmp_path):
    """The manual's, against an installation that is not at its prefix."""
    (project,) = re.findall(
        r"```cmake\n(.*?)```", (ROOT / "docs/reference/install.md").read_text("utf-8"), re.S
    )
    project += """
        add_executable(alone first.c)
        target_link_libraries(alone PRIVATE Claret::static)
        find_package(Claret 99 QUIET)
        if(Claret_FOUND)
          message(FATAL_ERROR "a later version is claimed")
        endif()
    """
    (tmp_path / "CMakeLists.txt").write_text(project)
    shutil.copy(ROOT / "examples/first.c", tmp_path)
    build = tmp_path / "build"
    run("cmake", "-GNinja", "-S", tmp_path, "-B", build, CMAKE_PREFIX_PATH=installed.prefix)
    run("cmake", "--build", build)
    assert "[libclaret.so.0]" in run("readelf", "--dynamic", build / "first")
    assert "libclaret" not in run("readelf", "--dynamic", build / "alone")
    assert run(build / "first") == run(build / "alone") == "mean gamma 2.475\n"


def test_the_manual_is_installed(installed):
    assert ".SH CLARET EVAL" in (installed.prefix / "share/man/man1/claret.1").read_text()
    assert (installed.prefix / "share/doc/claret/docs/reference/expressions.md").is_file()


def library_path(installed):
    return os.pathsep.join(filter(None, [str(installed.lib), os.environ.get("LD_LIBRARY_PATH")]))


def test_the_tool_runs_and_has_the_package_version(installed):
    (version,) = installed.flags("--modversion")
    assert version in run(installed.prefix / "bin/claret", "--version").split()


def test_every_header_is_installed(installed):
    ours = sorted(header.name for header in (ROOT / "include/claret").glob("*.h"))
    assert [header.name for header in installed.headers] == ours


@pytest.mark.parametrize("compiler", [C, CXX], ids=["c", "c++"])
def test_each_header_compiles_alone(installed, compiler):
    run(*compiler, *WARNINGS, "-fsyntax-only", *installed.flags("--cflags"), *installed.headers)


def test_exports_are_exactly_the_declared_functions(installed):
    code = run(*C, "-E", "-P", *installed.flags("--cflags"), *installed.headers)
    code = re.sub(r"\btypedef\b[^;{]*;", "", code)  # the types of callbacks
    # Inline functions have bodies; a pointer to a function has its name in brackets.
    declared = set(re.findall(r"\b(claret_\w+)\s*\((?!\s*\*)[^;{}]*\)\s*;", code))
    assert {"claret_eval", "claret_version", "claret_queue_wrap"} <= declared
    assert installed.exported() == declared


def test_the_static_library_keeps_to_its_own_names(installed):
    table = run("nm", "--extern-only", "--defined-only", installed.lib / "libclaret.a")
    names = re.findall(r"^[0-9a-f]+ \w (\S+)$", table, re.MULTILINE)
    assert "claret_eval" in names
    assert [name for name in names if not name.startswith(("claret_", "clr_"))] == []
