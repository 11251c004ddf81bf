"""Signals during a save or a load: a stopped save leaves nothing, and other signals do no harm."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import claret
import numpy as np
import pytest
from files import has_unnamed_files
from tool import TOOL

SAVE = "import claret, sys; claret.save(sys.argv[1], claret.load('../x.npy'), compress=True)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With an array that takes most of a second, or more, to compress or to print."""
    path = tmp_path_factory.mktemp("signals")
    np.save(path / "x.npy", np.random.default_rng(1).random(4_000_000))
    return path


def has_written_in(process, folder):
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if link.readlink().parent == folder and link.stat().st_size:
                return True
    return False


@pytest.mark.parametrize(
    ("program", "name", "number"),
    [
        ("python", "a.csv", signal.SIGINT),
        ("python", "a.npz", signal.SIGINT),
        ("python", "a.npy.gz", signal.SIGTERM),
        ("tool", "a.csv", signal.SIGINT),
        ("tool", "a.npy.gz", signal.SIGTERM),
        ("tool", "a.csv", signal.SIGKILL),
    ],
)
def test_a_stopped_save_leaves_nothing(folder, program, name, number):
    if not has_unnamed_files(folder) or (program == "tool" and not TOOL.exists()):
        pytest.skip("this needs unnamed files, and the tool")
    place = folder / f"{program}-{name}-{number}"
    place.mkdir()
    (place / name).write_text("precious")
    words = (
        [TOOL, "eval", "x", "../x.npy", "-o"] if program == "tool" else [sys.executable, "-c", SAVE]
    )
    with subprocess.Popen(
        [*words, name],
        cwd=place,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        while process.poll() is None and not has_written_in(process, place):
            time.sleep(0.002)
        process.send_signal(number)
    assert process.returncode == -number
    assert [path.read_bytes() for path in place.iterdir()] == [b"precious"]


@contextlib.contextmanager
def signalled(handler, then=lambda: None):
    """Signals this thread a few times, and then does the other end's work."""

    def pester():
        for _ in range(5):
            time.sleep(0.02)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        then()

    old = signal.signal(signal.SIGUSR1, handler)
    thread = threading.Thread(target=pester, daemon=True)
    thread.start()
    try:
        yield
    finally:
        thread.join(60)
        signal.signal(signal.SIGUSR1, old)


@pytest.mark.parametrize("opened", [False, True], ids=["opening", "under way"])
def test_a_pipe_outlasts_signals(tmp_path, opened):
    pipe = tmp_path / "pipe.csv"
    os.mkfifo(pipe)
    values = claret.asarray(np.arange(50_000.0))
    held = os.open(pipe, os.O_RDWR) if opened else None

    def feed():
        pipe.write_text("1.5\n2.5\n")
        if opened:
            os.close(held)

    with signalled(lambda *_: None, feed):
        assert claret.load(pipe).get().tolist() == [1.5, 2.5]

    held, drained = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK) if opened else None, []
    with signalled(lambda *_: None, lambda: drained.append(pipe.read_text())):
        claret.save(pipe, values)
    if opened:
        os.close(held)
    assert np.array_equal(np.loadtxt(drained[0].split()), values.get())


@pytest.mark.parametrize("action", [claret.load, lambda path: claret.save(path, [1.0])])
def test_a_handler_that_raises_ends_the_wait_for_a_pipe(tmp_path, action):
    os.mkfifo(tmp_path / "pipe.csv")
    claret.asarray([1.0]).get()

    def handler(*_):
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        raise TimeoutError

    with signalled(handler), pytest.raises(TimeoutError):
        action(tmp_path / "pipe.csv")
