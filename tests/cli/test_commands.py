"""The command line: operands, options, outputs and exit statuses."""

import json
import os
import re
import resource
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tool import ROOT, failure, output, printed, run, write

X = np.array([1.0, 2.0, 4.0])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X)
    np.savez("run.npz", u=X + 1, v=X[:2])
    write(Path("one.csv"), "q,I,T,sum\n1,10,5,0\n2,20,6,0\n")
    write(Path("two.csv"), "q,J\n3,30\n4,40\n")


def test_version():
    version = re.search(r"version: '(.*?)'", (ROOT / "meson.build").read_text())[1]
    assert output("--version") == f"claret {version}\n"


@pytest.mark.parametrize("command", ["eval", "run", "build", "info", "devices", "cache"])
def test_help(command):
    assert f"\n  {command} " in output("--help")
    text = output(command, "--help")
    assert text.startswith(f"usage: claret {command}")
    assert "Examples:" in text
    assert output("help", command) == text


def test_no_arguments_show_the_usage():
    done = run()
    assert (done.returncode, done.stdout, done.stderr) == (2, "", output("--help"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate", "no command 'evaluate'"),
        ("eval", "needs a text"),
        ("info", "needs a file"),
        ("devices gpu", "does not take 'gpu'"),
        ("cache --clear=yes", "takes no value"),
        ("eval x x.npy --colums a", "does not take '--colums'"),
        ("eval x x.npy -o", "-o needs a value"),
        ("eval x x.npy -o a.npy -o b.npy", "given twice"),
        ("eval x x.npy -o y.xlsx", "end it in .npy"),
        ("eval x x.npy -o y.npy --compress", "needs -o with an .npz"),
        ("eval x x.npy --columns a", "no file is one"),
        ("eval a a=1 a=x.npy", "a is given twice"),
        ("eval a a=18446744073709551616", "does not fit"),
        ("eval a a=1e999", "does not fit"),
        ("eval q one.csv --lines 0:3", "FIRST:LAST"),
        ("eval q one.csv --dtype real", "real"),
    ],
)
def test_misuse(arguments, message):
    assert message in failure(*arguments.split(), status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x absent.npy", "absent.npy: No such file"),
        ("x .", "Is a directory"),
        ("a a=1,5", "'1,5' is not a number, and no file"),
        ("x x.npy --device no-such-device", "no-such-device"),
        ("a one.csv --columns a,b", "has 2 names, but the table at lines 2:3 has 4 columns"),
        ("a two.csv --columns a,2b", "'2b' cannot name a column"),
        ("q one.csv two.csv", "in both one.csv and two.csv\nWrite one_q or two_q"),
        ("Q one.csv x.npy", "one.csv gives q, I, T, sum,"),
        ("r r=run.npz", "u float64 (3,), v float64 (2,)\nr=run.npz gives u, v."),
        ("x+ x.npy", "^"),
        ("_a=x x.npy", "no result"),
    ],
)
def test_failures_name_their_cause(arguments, message):
    assert message in failure("eval", *arguments.split())


@pytest.mark.parametrize(
    ("text", "operands", "expected"),
    [
        ("y", "y=x.npy", X),
        ("u", "run.npz", X + 1),
        ("r_u", "r=run.npz", X + 1),
        ("c1", "one.csv", [10, 20]),
        ("two_q", "one.csv two.csv", [3, 4]),
        ("b_c1", "a=one.csv b=two.csv", [30, 40]),
        ("t", "t=two.csv", [[3, 30], [4, 40]]),
        ("q", "one.csv q=x.npy", X),
        ("y", "two.csv --columns=,y", [30, 40]),
        ("q = J; q", "one.csv two.csv", [30, 40]),
        ("q, J = (I, T); q", "one.csv two.csv", [10, 20]),
        ("I  # not q", "one.csv two.csv", [10, 20]),
        ("x.T", "x.npy one.csv b=one.csv", X),
        ("sum(x)", "x.npy one.csv b=one.csv", [7]),
        ("len(x)", "x.npy", [3]),
        ("q[...] = J; c0", "two.csv", [30, 40]),
        ("-x", "x.npy", -X),
    ],
)
def test_names(text, operands, expected):
    assert_array_equal(printed(text, *operands.split()), expected)


def test_names_from_awkward_paths():
    Path("my folder").mkdir()
    np.save("my folder/2nd run.v1.npy", X)
    write(Path("T=300.dat"), "7 8\n")
    write(Path("q.csv"), "q,r\n5,6\n")
    assert_array_equal(printed("_2nd_run_v1", "my folder/2nd run.v1.npy"), X)
    assert output("eval", "c1", "T=300.dat") == "8.0\n"
    assert output("eval", "q", "q.csv") == "5.0\n"


def test_a_text_that_looks_like_an_option():
    assert_array_equal(printed("--", "-o", "o=x.npy"), -X)


def test_standard_input():
    assert output("eval", "b", "-", input="a b\n1 2\n") == "2.0\n"


def test_numbers():
    numbers = ["a=-3", "b=2.5e-3", "c=(1-2j)", "d=True", "e=18446744073709551615", "f=2j", "g=0x10"]
    text = "; ".join(f"{number[0].upper()} = {number[0]}" for number in numbers)
    values = re.findall(r"= (.*)", output("eval", text, *numbers))
    assert values == ["-3", "0.0025", "1.0-2.0j", "True", str(2**64 - 1), "0.0+2.0j", "16"]


def test_a_number_takes_the_precision_of_the_array():
    single = X.astype(np.float32)
    np.save("s.npy", single)
    output("eval", "a * s", "s.npy", "a=0.1", "-o", "y.npy")
    assert_array_equal(np.load("y.npy"), 0.1 * single, strict=True)


def test_assignments_are_printed_without_a_last_expression():
    text = "_t = x; total = sum(_t); y = _t"
    assert output("eval", text, "x.npy") == "total = 7.0\ny =\n1.0\n2.0\n4.0\n"


def test_outputs():
    assert output("eval", "y = x; sum(y)", "x.npy", "-o", "all.npz") == "7.0\n"
    with np.load("all.npz") as results:
        assert {name: results[name].tolist() for name in results} == {"y": [1, 2, 4], "result": 7}
    assert output("eval", "y = x; -y", "x.npy", "-o", "x.npy") == ""
    assert_array_equal(np.load("x.npy"), -X)


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("a = u; b = v", "old.npy", "holds one array, not 2"),
        ("a = u; b = v", "old.csv", "a has 3 and b has 2"),
        ("big", "old.txt", "3 dimensions"),
        ("result = u; v", "old.npz", "'result'"),
        ("big", "old.npy", "File too large"),
        ("big", "old.npz", "File too large"),
        ("big[0]", "old.csv", "File too large"),
    ],
)
def test_a_failed_write_leaves_the_old_file(text, name, message):
    np.save("big.npy", np.ones((1, 600, 600)))
    write(Path(name), "precious")
    before = set(Path().iterdir())
    arguments = ["eval", text, "run.npz", "big.npy", "-o", name]
    assert message in failure(*arguments, preexec_fn=limit_file_size)
    assert Path(name).read_text() == "precious"
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize("arguments", ["--version", "eval x x.npy", "eval big big.npy"])
def test_standard_output_that_cannot_be_written(arguments):
    np.save("big.npy", np.ones(10_000))
    with Path("/dev/full").open("w") as full:
        assert "No space left" in failure(*arguments.split(), stdout=full)
    reader, writer = os.pipe()
    os.close(reader)
    done = run(*arguments.split(), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


def test_info_goes_on_after_a_bad_file():
    done = run("info", "x.npy", "absent", "two.csv", "run.npz")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert done.stdout.splitlines() == [
        "x.npy: npy, 1 array",
        "  x  float64 (3,)",
        "two.csv: table (2, 2), lines 2:3",
        "  c0 q  float64 (2,)",
        "  c1 J  float64 (2,)",
        "run.npz: npz, 2 arrays",
        "  u  float64 (3,)",
        "  v  float64 (2,)",
    ]


def test_devices():
    devices = json.loads(output("devices", "--json"))
    assert [device["index"] for device in devices] == list(range(len(devices)))
    (chosen,) = [device for device in devices if device["default"]]
    assert chosen["usable"]
    assert chosen["fp64"] == ("cl_khr_fp64" in chosen["extensions"])
    assert f"* {chosen['index']}: {chosen['name']} ({chosen['type']})" in output("devices")
    assert_array_equal(printed("x", "x.npy", "--device", chosen["index"]), X)


def test_devices_without_opencl(tmp_path):
    (tmp_path / "none").mkdir()
    env = {"OCL_ICD_VENDORS": str(tmp_path / "none"), "OCL_ICD_FILENAMES": "", "CLARET_DEVICE": ""}
    done = run("devices", "--json", env=env)
    assert (done.returncode, json.loads(done.stdout)) == (1, [])
    assert "install" in done.stderr
    assert "table (2, 2)" in output("info", "two.csv", env=env)


def test_cache(tmp_path):
    env = {"CLARET_CACHE_DIR": str(tmp_path / "cache"), "CLARET_CACHE_MB": "64"}
    output("eval", "-x", "x.npy", env=env)
    assert f"folder:   {tmp_path / 'cache'}\nprograms: 1\n" in output("cache", env=env)
    assert "programs: 0\nsize:     0.0 of 64 MiB" in output("cache", "--clear", env=env)
