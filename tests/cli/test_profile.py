"""--profile and CLARET_PROFILE, in the tool."""

import json
from pathlib import Path

import numpy as np
import pytest
from tool import failure, output, run, write

EVAL = ["eval", "x + 1", "x.npy"]
RUN = ["run", "step.cl", "step_up", "x.npy"]
RESULT = "2.0\n3.0\n5.0\n"
COMMANDS = pytest.mark.parametrize(
    ("command", "kernel"), [(EVAL, "map: add (float32)"), (RUN, "step_up")], ids=["eval", "run"]
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.float32([1, 2, 4]))
    write(Path("step.cl"), "kernel void step_up(global float *x) { x[get_global_id(0)] += 1; }")


def calls_in(path):
    events = json.loads(path.read_text())["traceEvents"]
    named = {event["tid"] for event in events if event["name"] == "thread_name"}
    calls = [event for event in events if event["ph"] == "X"]
    assert {call["tid"] for call in calls} == named
    return [call["name"] for call in calls if not call["name"].startswith("allocate")]


@COMMANDS
def test_table(command, kernel):
    done = run(command[0], "--profile", *command[1:])
    assert (done.returncode, done.stdout) == (0, RESULT)
    heading, *lines = done.stderr.splitlines()
    assert heading.split() == ["calls", "total", "ms", "mean", "us", "share", "name"]
    calls = {name: int(count) for count, *_, name in (line.split(None, 4) for line in lines)}
    assert calls["upload"] == calls[kernel] == calls["download"] == 1
    assert calls.pop("(all)") == sum(calls.values())


@COMMANDS
def test_trace(command, kernel):
    done = run(*command, "--profile=t.json")
    assert (done.returncode, done.stdout, done.stderr) == (0, RESULT, "")
    assert calls_in(Path("t.json")) == ["upload", kernel, "download"]


def test_each_process_can_have_its_own_trace():
    for _ in range(2):
        assert output(*EVAL, env={"CLARET_PROFILE": "t-%p.json"}) == RESULT
    assert [len(calls_in(path)) for path in Path().glob("t-*")] == [3, 3]


def test_bad_destinations():
    assert "ends in .json, not 'x.npy'" in failure(*EVAL, "--profile=x.npy", status=2)
    assert "ends in .json, not ''" in failure(*RUN, "--profile=", status=2)
    assert "must be 0, 1 or a path" in failure(*EVAL, env={"CLARET_PROFILE": "x.npy"})
    message = failure(*EVAL, env={"CLARET_PROFILE": "absent/t.json"})
    assert "CLARET_PROFILE: cannot write" in message
    done = run(*EVAL, "--profile=absent/t.json")
    assert (done.returncode, done.stdout) == (1, RESULT)
    assert "cannot write absent/t.json" in done.stderr
