"""`claret tune`: what it tries, stores and reports, never which value wins."""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from tool import TOOL, failure, output, run

QUICK = ["--patterns", "tile", "--size", "12"]


@pytest.fixture
def env(tmp_path):
    return {"CLARET_CACHE_DIR": str(tmp_path / "cache"), "CLARET_TUNE": ""}


def stored_file(env, *lines):
    """Writes the device's file, as docs/reference/profiling.md describes it."""
    shape, path = re.search(
        r"in (\S+) shape\nFile: (\S+)", output("tune", "--show", env=env)
    ).groups()
    (device,) = (d for d in json.loads(output("devices", "--json")) if d["default"])
    heading = ["claret tuning 1", f"device {device['name']}", f"driver {device['driver_version']}"]
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join([*heading, f"shape {shape}", *lines, ""]))
    return Path(path)


def test_it_stores_what_it_reports_and_keeps_the_other_patterns(env):
    path = stored_file(env, "tile=8", "sort_window=7", "end")
    done = run("tune", *QUICK, env=env)
    assert (done.returncode, done.stderr) == (0, "")
    _, outcome, ending = done.stdout.splitlines()
    assert re.fullmatch(
        r"tile +(the built-in values stay|[\d.]+ times as fast with( \w+=\d+)+)", outcome
    )
    assert ending == f"Stored in {path}"
    winners = re.findall(r"\w+=\d+", outcome)
    assert sorted(path.read_text().splitlines()[4:]) == sorted([*winners, "sort_window=7", "end"])


def test_a_terminal_gets_a_progress_bar(env):
    reader, terminal = os.openpty()
    subprocess.run([TOOL, "tune", *QUICK], env=os.environ | env, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    with open(reader, "rb", buffering=0) as screen, contextlib.suppress(OSError):
        while more := screen.read(4096):
            shown += more
    assert re.match(rb"\r\[\.{30}\]   0% tile=\d+ +\r\[#+\.+\] +\d+% tile=\d+", shown)
    assert shown.endswith(b" \r")


@pytest.mark.full
def test_every_pattern_runs_and_leaves_overridden_parameters_alone(env):
    values = re.findall(r"  (\w+) +(\d+)\n", output("tune", "--show", env=env))
    fixed = [f"{name}={max(int(n), 32) if name.endswith('_group') else n}" for name, n in values]
    lines = output("tune", "--size", "13", env=env | {"CLARET_TUNE": ",".join(fixed)}).splitlines()
    listed = output("tune", "--help").split("Patterns: ")[1].strip().split(", ")
    assert [line.split()[0] for line in lines[1:-1]] == listed
    assert all(line.endswith(("values stay", "in this shape")) for line in lines[1:-1])


def test_every_value_of_the_first_release_is_read(env):
    largest = """
        map_group=1024 tile_group=1024 reduce_group=1024 scan_group=1024 select_group=1024
        histogram_group=1024 sort_group=1024 pair_sort_group=1024 short_sort_group=1024
        map_lanes=256 map_packs=16 tile=128 reduce_lanes=256 reduce_batch=16 row_run=4096
        column_run=4096 column_width=1024 scan_lanes=64 scan_packs=32 select_lanes=64
        select_items=64 histogram_slots=8192 sort_items=64 pair_sort_items=64 sort_window=32
        groups_per_unit=256"""
    stored_file(env, *largest.split(), "end")
    shown = re.findall(r"  (\w+) +(\d+)", output("tune", "--show", env=env))
    assert set(map("=".join, shown)) >= set(largest.split())


def test_show_tells_where_each_value_is_from_and_reset_removes_them(env):
    path = stored_file(env, "sort_window=7", "end")
    shown = output("tune", "--show", env=env | {"CLARET_TUNE": "tile=16"})
    assert re.search(r"sort_window +7  stored; built in: [12]\n", shown)
    assert re.search(r"tile +16  from CLARET_TUNE; built in: 64\n", shown)
    output("cache", "--clear", env=env)
    assert path.exists()
    output("tune", "--reset", env=env)
    assert not path.exists()


def test_a_damaged_file_is_reported_and_ignored(env):
    path = stored_file(env, "sort_window=7")
    warning = f"claret: ignoring the stored tuning: {path}: it is cut short"
    shown = run("tune", "--show", env=env)
    assert (shown.returncode, shown.stderr.startswith(warning)) == (1, True)
    assert re.search(r"sort_window +[12]\n", shown.stdout)
    done = run("bench", "--size", "13", "--rows", "add", env=env)
    assert (done.returncode, done.stderr.startswith(warning)) == (0, True)


def test_a_folder_that_cannot_be_written_is_named_before_the_search():
    done = run("tune", env={"CLARET_CACHE_DIR": "/dev/null/cache"})
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 1)
    assert "/dev/null" in done.stderr


@pytest.mark.parametrize(
    "options",
    [["--patterns", "maps"], ["--size", "99"], ["--show", "--reset"], ["map"]],
    ids=" ".join,
)
def test_a_bad_command_line_is_named(options, env):
    assert options[-1] in failure("tune", *options, status=2, env=env)
