"""bench/programs: that its programs agree with NumPy, and what its runner reports."""

import importlib
import json
import subprocess
import sys
from unittest import mock

import claret
import numpy as np
import pytest
from tool import ROOT

FOLDER = ROOT / "bench/programs"
with mock.patch.object(sys, "path", [str(FOLDER), *sys.path]):
    PROGRAMS = importlib.import_module("catalogue").PROGRAMS


def run(*options):
    command = [sys.executable, FOLDER / "run.py", "--scale", "tiny", *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


@pytest.mark.full(but="heat-1d")
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_what_numpy_gives(name):
    program, size = PROGRAMS[name], PROGRAMS[name].tiny
    inputs = program.inputs(size)
    results = program.run(claret, *map(claret.array, inputs), **size.options)
    expected = program.run(np, *inputs, **size.options)
    for result, reference in zip(map(claret.asnumpy, results), expected, strict=True):
        assert (result.shape, result.dtype) == (reference.shape, reference.dtype)
        assert np.abs(result - reference).max() <= program.tolerance * np.abs(reference).max()


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_says_which_inputs_it_overwrites(name):
    program, size = PROGRAMS[name], PROGRAMS[name].tiny
    inputs = program.inputs(size)
    program.run(np, *inputs, **size.options)
    pairs = enumerate(zip(inputs, program.inputs(size), strict=True))
    assert tuple(i for i, pair in pairs if not np.array_equal(*pair)) == program.writes


@pytest.mark.full
def test_the_runner_reuses_saved_peers_and_goes_on_after_a_wrong_result(tmp_path):
    path = tmp_path / "saved.json"
    done = run("--rows", "heat-1d,norm", "--peers", "numpy", "--json", path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Speed against NumPy, in 1 of 1 cases" in done.stdout
    report = json.loads(path.read_text())
    assert report["cases"][0]["claret"]["kernels"] > 0

    report["cases"][0]["reference"]["results"][0]["values"][5] += 1
    path.write_text(json.dumps(report))
    done = run("--rows", "heat-1d,norm", "--reuse", path)
    assert done.returncode == 1
    assert "from the saved file" in done.stdout
    assert "heat-1d large, Claret: result 0 is off by 1" in done.stdout
    assert "H2 norm: " in done.stdout
