"""`claret build` and `claret run`."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tool import failure, output, run, write

# One file for most tests, since each costs a build.
KERNELS = """
typedef float weight;
typedef struct { char tag; float mass; } body;
kernel void saxpy(weight a, global const weight *x, global weight *y)
{ size_t i = get_global_id(0); y[i] += a * x[i]; }
kernel void ids(global int *out, int columns)
{
    size_t row = get_global_id(0), column = get_global_id(1);
    out[(row - get_global_offset(0)) * columns + column] = 10 * row + column;
}
kernel void shift(global float3 *at, float3 by) { at[get_global_id(0)] += by; }
kernel void swap(global float *x, global float2 *z, int n)
{ int i = get_global_id(0); if (i < n) { x[i] = -x[i]; z[i] = z[i].yx; } }
kernel void weigh(global const body *in, global body *out)
{ size_t i = get_global_id(0); out[i].tag = in[i].tag; out[i].mass = 2 * in[i].mass; }
kernel __attribute__((reqd_work_group_size(3, 1, 1))) void flip(global float *x, local float *room)
{ size_t i = get_local_id(0); room[i] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); x[i] = room[2 - i]; }
"""
MODEL = """#include <tenth.h>
#warning mind the gap
kernel void model(global real *out) { *out = N * TENTH; }
"""
X = np.float32([1, 2, 4])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("k.cl"), KERNELS)
    write(Path("model.cl"), MODEL)
    Path("my headers").mkdir()
    write(Path("my headers/tenth.h"), "#define TENTH 0.1\n")
    np.save("x.npy", X)
    np.save("y.npy", 10 * X)
    np.save("z.npy", np.complex64(X + 5j))
    np.save("wide.npy", np.float64(X))
    np.save("short.npy", X[:2])


def saved(words, name="out.npy"):
    assert output("run", "k.cl", *words.split(), "-o", name) == ""
    return np.load(name)


def test_build_prints_signatures():
    lines = output("build", "k.cl").splitlines()
    assert lines[:3] == [
        "flip(global float *x, local float *room)",
        "  runs in groups of (3, 1, 1)",
        "ids(global int *out, int columns)",
    ]
    assert lines[3:5] == [
        "saxpy(weight a, global const weight *x, global weight *y)",
        "  weight is float",
    ]
    assert lines[-1] == "  body has 8 bytes"


def test_defines_folders_and_precision_apply_and_warnings_show():
    options = ["-DN=3", "-I", "my headers", "--real", "float64", "-D", "UNUSED"]
    done = run("run", "model.cl", "model", "--new", "out=1", *options)
    assert (done.returncode, done.stdout) == (0, f"{3 * 0.1}\n")
    assert "model.cl:2:" in done.stderr
    done = run("build", "model.cl", *options)
    assert (done.returncode, done.stdout) == (0, "model(global real *out)\n  real is double\n")
    assert "mind the gap" in done.stderr
    assert "#define TENTH 0.1\n" in output("build", "model.cl", "--source", *options)


def test_a_failed_build_gives_the_place_once_and_the_source():
    done = run(
        "build", "-", "--source", "--real=float32", input="\nconstant int x = unheard_of + 0.5;\n"
    )
    assert done.returncode == 1
    assert "claret: cannot build" in done.stderr
    assert done.stderr.count("/dev/stdin:2:") == 1
    assert "unheard_of + 0.5f;" in done.stdout


def test_run_prints_or_saves_what_the_kernel_may_write():
    assert output("run", "k.cl", "saxpy", "a=2", "x.npy", "y.npy") == "12.0\n24.0\n48.0\n"
    assert_array_equal(saved("saxpy a=0.5 x=y.npy y=x.npy"), 6 * X, strict=True)
    assert_array_equal(np.load("x.npy"), X)
    both = saved("swap x.npy z.npy n=3 --local 2 --round-up", "out.npz")
    assert list(both) == ["x", "z"]
    assert_array_equal(both["z"], np.complex64(5 + X * 1j), strict=True)
    assert_array_equal(saved("swap x.npy z.npy n=2 --result x"), [-1, -2, 4])


def test_new_arrays_and_grids():
    assert_array_equal(saved("saxpy a=3 x.npy --new y"), 3 * X, strict=True)
    assert_array_equal(saved("saxpy a=3 x.npy --new=y=4 --global x"), [3, 6, 12, 0])
    ids = saved("ids columns=3 --new out --global 2,3 --offset 5,0 --local 1,3")
    assert_array_equal(ids, np.int32([[50, 51, 52], [60, 61, 62]]), strict=True)
    assert saved("ids columns=3 --new out=0,3 --global out").shape == (0, 3)


def test_tables_are_converted_and_other_files_on_request():
    write(Path("t.csv"), "x,y,other\n1,10,0\n2,20,0\n")
    assert_array_equal(saved("saxpy t.csv a=1"), np.float32([11, 22]), strict=True)
    assert_array_equal(saved("saxpy a=1 x=wide.npy y.npy --cast"), 11 * X, strict=True)
    np.savez("all.npz", a=2.0, x=X, y=X)
    assert_array_equal(saved("saxpy all.npz"), 3 * X)


def test_vectors_structs_and_local_memory():
    points = np.arange(6, dtype=np.float32).reshape(2, 3)
    np.save("at.npy", points)
    assert_array_equal(saved("shift at.npy by=1,-2,.5"), points + np.float32([1, -2, 0.5]))
    assert_array_equal(saved("shift --new at=2 by=x.npy"), [X, X])
    np.save("in.npy", np.array([(1, 1.5), (2, 4)], dtype=[("tag", "i1"), ("mass", "f4")]))
    assert saved("weigh in.npy --new out").tolist() == [(1, 3), (2, 8)]
    assert_array_equal(saved("flip x.npy room=3"), X[::-1])


def test_a_kernel_that_crashes_a_cpu_device_is_reported():
    if "(cpu)" not in output("devices"):
        pytest.skip("this machine has no CPU device")
    words = "run k.cl ids columns=2000000000 --new out=1 --global 100000,1 --device cpu"
    assert "the kernel crashed" in failure(*words.split())


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("build", 2, "takes one file"),
        ("build k.cl -D", 2, "-D needs a value"),
        ("build k.cl --real int32", 2, "not 'int32'"),
        ("build absent.cl", 1, "absent.cl"),
        ("build k.cl --device nowhere", 1, "nowhere"),
        ("run k.cl", 2, "a kernel's name"),
        ("run k.cl saxpi", 1, "has flip, ids, saxpy"),
        ("run k.cl saxpy a=1 x.npy", 1, "add --new y"),
        ("run k.cl saxpy a=1 x.npy y.npy b=2", 1, "b=2 is for no remaining parameter"),
        ("run k.cl saxpy a=1 x.npy y.npy --new y", 2, "no remaining global pointer"),
        ("run k.cl saxpy a=2,5 x.npy y.npy", 1, "'2,5' is not a number"),
        ("run k.cl saxpy a=x.npy x.npy y.npy", 1, "a takes one"),
        ("run k.cl saxpy a=1 x=1 y.npy", 1, '*x": it takes an array'),
        ("run k.cl saxpy a=1 x=wide.npy y.npy", 1, "holds float64; --cast"),
        ("run k.cl saxpy a=1 x=huge.txt y=short.npy", 1, "x holds a value that float32 cannot"),
        ("run k.cl saxpy a=1 x.npy y=short.npy", 2, "x and y differ in size"),
        ("run k.cl saxpy a=1 x.npy y.npy --offset 1", 1, "give a global size"),
        ("run k.cl saxpy a=1 x.npy y.npy --global 3x", 2, "neither extents"),
        ("run k.cl saxpy a=1 x.npy y.npy --local 2", 1, "not a multiple"),
        ("run k.cl saxpy a=1 x.npy y.npy --result a", 2, "names no array"),
        ("run k.cl ids columns=1.5 --new out=1", 1, "not whole"),
        ("run k.cl ids columns=1 out=huge.txt", 1, "out holds a value that int32 cannot"),
        ("run k.cl ids columns=1 --new out", 2, "give --global"),
        ("run k.cl shift --new at=1 by=1,2", 1, "takes 3 numbers"),
        ("run k.cl shift --new at=1 by=1,,2,3", 2, "is not a float3"),
        ("run k.cl shift --new at=1 by=a,1,2,3", 2, "is not a float3"),
        ("run k.cl swap x.npy z.npy n=3 -o out.npy", 2, "not both x and z"),
        ("run k.cl flip x.npy room=-1", 2, "a number of elements"),
    ],
)
def test_refusals(words, status, message):
    write(Path("huge.txt"), "1\n1e300\n")
    assert message in failure(*words.split(), status=status)
    assert not Path("out.npy").exists()
