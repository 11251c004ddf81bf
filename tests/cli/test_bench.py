"""`claret bench` and bench/compare.py: what they report, never how fast anything is."""

import json
import subprocess
import sys

import pytest
from tool import BUILD, ROOT, TOOL, failure, output

ROWS = ["add", "norm", "sum", "distance", "axis0", "axis1", "transpose"]
LATER_ROWS = ["cumsum", "keep", "sort", "pairs", "bincount", "uniform", "upload", "download"]
LATER_ROWS += ["sort64", "sort-skew", "sort-equal", "bins-equal", "bins-skew"]


def bench(*options, **variables):
    return json.loads(output("bench", "--json", *options, env=variables))


def compare(tool, *options):
    command = [sys.executable, ROOT / "bench/compare.py", tool, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def report():
    return bench("--size", "13", "--rows", ",".join(ROWS))


def test_every_row_is_right_and_counts_its_bytes(report):
    assert (report["height"], report["width"]) == (64, 128)
    assert [(row["name"], row["wrong"]) for row in report["rows"]] == [(n, None) for n in ROWS]
    assert [row["input_bytes"] // (4 << 13) for row in report["rows"]] == [2, 2, 1, 2, 1, 1, 1]
    assert [row["output_bytes"] // 4 for row in report["rows"]] == [8192, 8192, 1, 1, 128, 64, 8192]


def test_the_floor_is_at_the_faster_copy(report):
    copy = report["copy_bytes_per_second"]
    assert copy["best"] == max(copy["claret"], copy["driver"])
    for row in report["rows"]:
        moved = row["input_bytes"] + row["output_bytes"]
        assert row["floor_seconds"] == pytest.approx(moved / copy["best"], rel=1e-4)


def test_elementwise_rows_are_one_kernel_and_allocate_only_their_output(report):
    for row in report["rows"]:
        if row["name"] in ("add", "norm", "transpose"):
            assert (row["kernels"], row["scratch_bytes"]) == (1, 0)


@pytest.mark.full
def test_a_label_chooses_its_rows_and_a_dtype_their_size():
    rows = bench("--size", "8", "--rows", "g5", "--dtype", "int8")["rows"]
    assert [(row["name"], row["input_bytes"]) for row in rows] == [("axis0", 256), ("axis1", 256)]


@pytest.fixture(scope="module")
def launch_report():
    return bench("--rows", "G15")


def test_the_launch_row_runs_alone_and_is_right(launch_report):
    assert not {"rows", "scaling", "warm_cache"} & set(launch_report)
    launch = launch_report["launch"]
    assert launch["wrong"] is None
    assert launch["launches"] >= 9


@pytest.mark.full
def test_a_second_process_compiles_only_without_a_cache(tmp_path):
    folder = str(tmp_path)
    warm = bench("--rows", "cache", CLARET_CACHE_DIR=folder, CLARET_CACHE_MB="64")["warm_cache"]
    assert warm["compiled"] == 0 < warm["loaded"]
    off = bench("--rows", "cache", CLARET_CACHE_DIR=folder, CLARET_CACHE_MB="0")["warm_cache"]
    assert off["loaded"] == 0 < off["compiled"]


def test_text_has_the_row_at_each_size():
    text = output("bench", "--size", "12", "--rows", "sum,scaling")
    speed, scaling = (line.split() for line in text.splitlines() if " sum " in line)
    assert (speed[2], speed[-1], len(scaling)) == ("sum(a)", "right", 6)
    assert "at 1024 elements" in text


@pytest.mark.parametrize(
    "options",
    [
        ["--rows", "sums"],
        ["--size", "99"],
        ["--size", "12x"],
        ["--dtype", "complex64"],
        ["--size"],
        ["--fast"],
        ["sum"],
    ],
    ids=" ".join,
)
def test_a_bad_command_line_is_named(options):
    assert options[-1] in failure("bench", *options, status=2)


def test_the_help_lists_every_row():
    listed = output("bench", "--help").split("\nRows")[1].splitlines()[1:]
    assert [line.split()[0] for line in listed] == [
        *ROWS,
        *LATER_ROWS,
        "launch",
        "scaling",
        "cache",
    ]


@pytest.mark.full
def test_compare_runs_numpy_on_every_row():
    done = compare(TOOL, "--size", "13", "--rows", ",".join(ROWS), "--peers", "numpy")
    assert done.returncode == 0, done.stderr
    assert "NumPy:" not in done.stdout
    assert done.stdout.count(" x ") == len(ROWS) + 1  # a target each, and the matrices' shape


@pytest.mark.full
def test_the_later_rows_are_right_in_claret_and_in_numpy():
    done = compare(TOOL, "--size", "13", "--rows", ",".join(LATER_ROWS), "--peers", "numpy")
    assert done.returncode == 0, done.stderr
    assert "NumPy:" not in done.stdout
    assert "WRONG" not in done.stdout
    if bench("--size", "8", "--rows", "add")["device"]["type"] == "cpu":  # a GPU has other peers
        assert done.stdout.count(" x NumPy") == 4
        assert done.stdout.count("no target") == len(LATER_ROWS) - 4


def test_compare_prints_the_other_rows_when_one_section_fails():
    """2^36 elements fit nowhere."""
    done = compare(TOOL, "--size", "36", "--rows", "sum,launch", "--peers", "numpy")
    assert done.returncode == 1
    assert "claret: rows: " in done.stderr
    assert "Claret: rows failed" in done.stdout
    assert "launch by name" in done.stdout


@pytest.mark.full
def test_the_four_interfaces_agree_with_numpy():
    pytest.importorskip("claret")
    command = [sys.executable, ROOT / "bench/cliffs.py", "--interfaces", BUILD, "--lengths", "99"]
    done = subprocess.run(
        [*command, "--rows", "[1:]", "csv"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    rows = done.stdout.splitlines()[2:]
    assert [row.split()[1][:4] for row in rows] == ["a[1:", "load", "save"]
    assert [row[48:].split().count("-") for row in rows] == [0, 1, 1]  # a text has no files


def script(path, text, status):
    """A stand-in for a program: prints the text, and exits with the status."""
    path.write_text(f"#!/bin/sh\ncat <<'END'\n{text}\nEND\nexit {status}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("ours", "wrong", "cub_status", "ending"),
    [
        (107e-6, None, 0, "1.070 met"),
        (109e-6, None, 0, "1.090 short"),
        (50e-6, "element 0 differs", 0, "0.500 WRONG"),
        (107e-6, None, 3, "CUB no peer"),
    ],
)
def test_compare_judges_by_the_target(report, tmp_path, ours, wrong, cub_status, ending):
    device = report["device"] | {"type": "gpu", "platform": "NVIDIA CUDA"}
    row = report["rows"][ROWS.index("sum")] | {"label": "G3", "seconds": ours, "wrong": wrong}
    status = 1 if wrong else 0
    tool = script(tmp_path / "tool", json.dumps(report | {"device": device, "rows": [row]}), status)
    theirs = "" if cub_status else '{"row": "sum", "seconds": 100e-6}'
    done = compare(tool, "--peers", "cub", "--cub", script(tmp_path / "cub", theirs, cub_status))
    assert done.returncode == status, done.stderr
    (line,) = (line for line in done.stdout.splitlines() if line.startswith("G3"))
    assert " ".join(line.split()).endswith(ending)
    assert ("CUB: failed with status 3" in done.stdout) == bool(cub_status)


@pytest.mark.full
def test_compare_judges_each_way_to_launch(launch_report, tmp_path):
    times = {"floor_seconds": 4e-6, "by_position_seconds": 4.2e-6, "by_name_seconds": 4.6e-6}
    times["by_plan_seconds"] = 4.3e-6
    figures = launch_report | {
        "device": launch_report["device"] | {"type": "gpu"},
        "launch": launch_report["launch"] | times,
    }
    done = compare(script(tmp_path / "tool", json.dumps(figures), 0))
    endings = [line.split()[-2:] for line in done.stdout.splitlines() if line.startswith("G15")]
    assert endings == [["1.050", "met"], ["1.150", "short"], ["1.075", "met"]]
