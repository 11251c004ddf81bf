"""Real programs, each run on PyOpenCL and through the layer. See ./dev test-compat."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
timings = []


@dataclass
class Run:
    folder: Path  # where it ran, and left its files
    output: str
    seconds: float
    cpu_seconds: float


def run_once(folder, arguments, through_layer, environment, may_fail):
    """The caches and the home folder are in `folder`, so a first run there is cold."""
    folder.mkdir(exist_ok=True)
    places = ("HOME", "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CLARET_CACHE_DIR", "CUDA_CACHE_PATH")
    for name in places:
        (folder / name.lower()).mkdir(exist_ok=True)
    environment = os.environ | {name: str(folder / name.lower()) for name in places} | environment
    switch = ["-m", "claret.compat"] * through_layer
    command = [sys.executable, *switch, str(HERE / "witness.py"), *map(str, arguments)]
    began, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    run = Run(folder, done.stdout, time.perf_counter() - began, sum(os.times()[2:4]) - used)
    assert done.returncode in (0, int(may_fail)), done.stdout[-6000:]
    seen = json.loads((folder / "witness.json").read_text())
    (folder / "witness.json").unlink()
    assert seen["layer"] == through_layer
    assert seen["pyopencl_binary"] != through_layer
    assert (seen["programs_by_claret"] > 0) == through_layer
    return run


@pytest.fixture
def both(request, tmp_path):
    """both(*arguments of python, **environment) gives the Runs on PyOpenCL and on the layer.

    With may_fail, a run may end as pytest does when some of its tests fail. Without warm,
    there is no second run.
    """

    def run(*arguments, may_fail=False, warm=True, **environment):
        repeats = 2 if warm and not request.node.get_closest_marker("quick") else 1
        rounds = [
            [
                run_once(tmp_path / side, arguments, side == "claret", environment, may_fail)
                for side in ("pyopencl", "claret")
            ]
            for _ in range(repeats)
        ]
        for state, pair in zip(("cold", "warm"), rounds, strict=False):
            timings.append((f"{request.node.name}, {state}", *pair))
        return rounds[-1]

    return run


def pytest_terminal_summary(terminalreporter):
    write = terminalreporter.write_line
    if timings:
        write(f"{'seconds (of CPU)':44}{'PyOpenCL':>18}{'Claret':>18}")
    for name, *pair in timings:
        write(f"{name:44}" + "".join(f"{r.seconds:10.1f} ({r.cpu_seconds:5.1f})" for r in pair))
