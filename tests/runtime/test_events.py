"""Events, callbacks, host functions, interruption, exit and profiles."""

import gc
import json
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import claret
import numpy as np
import pytest
from checks import run_python, same


class Token:
    pass


@pytest.fixture
def queue():
    with claret.Queue() as queue:
        yield queue


def test_a_user_event_holds_commands_back(queue):
    gate, x = claret.Event(), claret.asarray([1, 2])
    written = x.write(np.array([3, 4]), after=gate, wait=False)
    marker = queue.marker()
    assert (gate.state, written.state, marker.done) == ("submitted", "queued", False)
    gate.complete()
    claret.wait_all([written, marker, queue.barrier(after=[gate])])
    assert marker.done
    same(x, [3, 4])
    for event in (gate, marker):
        with pytest.raises(ValueError, match="user event"):
            event.complete()


@pytest.mark.parametrize(
    ("cause", "error"), [("no input", claret.Error), (TypeError("no input"), TypeError)]
)
def test_a_failed_event_skips_its_commands(queue, cause, error):
    gate, x = claret.Event(), claret.asarray([1, 2])
    written = x.write(np.array([3, 4]), after=gate, wait=False)
    gate.fail(cause)
    with pytest.raises(error, match="no input"):
        written.wait()
    assert written.state == "failed"
    same(x, [1, 2])


def test_a_callback_is_held_until_it_has_run_and_no_longer(queue):
    class Mine(claret.Event):
        pass

    def callback(event, token, *, word):
        seen.append((type(event), event.state, type(token), word, threading.get_ident()))

    seen, gate, token = [], Mine(), Token()
    gate.on_end(callback, token, word="w")
    held = weakref.ref(callback), weakref.ref(token)
    del callback, token
    gc.collect()
    assert not seen
    assert all(reference() for reference in held)
    gate.complete()
    gate.wait()
    assert [entry[:4] for entry in seen] == [(Mine, "complete", Token, "w")]
    assert seen[0][4] != threading.get_ident()
    assert not any(reference() for reference in held)


def test_dropping_a_user_event_fails_it_even_with_a_callback(queue):
    ended, gate = threading.Event(), claret.Event()
    gate.on_end(lambda event: event.state == "failed" and ended.set())
    del gate
    assert ended.wait(60)


def test_a_callbacks_exception_is_reported(queue, monkeypatch):
    reports = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: reports.append(report.exc_type))
    event = queue.marker()
    event.on_end(lambda _: 1 / 0)
    event.wait()
    assert reports == [ZeroDivisionError]
    with pytest.raises(TypeError, match="callable"):
        event.on_end(3)


def test_a_host_function_runs_in_its_turn_on_numpy_arrays(queue):
    def add(source, target, token, *, scale):
        assert not source.flags.writeable
        target += scale * source
        kept.append(target)

    kept, token, gate = [], Token(), claret.Event()
    x, y = claret.asarray([0, 0]), claret.asarray([10, 20, 30, 40])
    backwards = y.buffer.as_array("i8", 2, offset=24, strides=[-16])
    x.write(np.array([1, 2]), after=gate, wait=False)
    event = queue.call(add, token, reads=x, writes=[backwards], scale=3)
    held = weakref.ref(add), weakref.ref(token)
    del add, token
    gate.complete()
    event.wait()
    assert not any(reference() for reference in held)
    same(y, [10, 26, 30, 43])
    del y, backwards
    queue.pool.free_held()
    assert kept[0].tolist() == [43, 26]


@pytest.mark.parametrize(
    ("raised", "error"),
    [(IndexError, IndexError), (KeyError, claret.Error), (SystemExit, claret.Error)],
)
def test_a_host_functions_exception_reaches_the_next_wait_once(queue, raised, error):
    def broken(token):
        raise raised("oops")

    ran, token = [], Token()
    queue.call(ran.append, 1, after=queue.call(broken, token))
    token = weakref.ref(token)
    with pytest.raises(error, match=rf"broken failed: {raised.__name__}.*oops.*test_events.py"):
        queue.finish()
    queue.finish()
    assert (ran, token()) == ([], None)


def test_a_refused_host_function_is_not_kept(queue):
    token = Token()
    before = sys.getrefcount(token)
    with pytest.raises(TypeError, match="Array"):
        queue.call(print, token, reads=[claret.asarray([1]), 3])
    with pytest.raises(ValueError, match="context"):
        queue.call(print, token, after=claret.Event(claret.Context()))
    assert sys.getrefcount(token) == before


def test_a_transfer_keeps_its_host_array_and_dropping_its_event_returns_at_once(queue):
    gate, x, host = claret.Event(), claret.asarray([0, 0]), np.array([5, 6])
    x.write(host, after=gate, wait=False)
    freed = threading.Event()
    host = weakref.finalize(host, freed.set)
    gc.collect()
    assert host.alive
    threading.Timer(0.05, gate.complete).start()
    same(x, [5, 6])  # which also shows that the wait lets the other thread run
    assert freed.wait(60)


@pytest.mark.parametrize("wait", ["finish", "event", "get", "map"])
def test_ctrl_c_interrupts_a_wait_and_the_work_goes_on(queue, wait):
    gate, x = claret.Event(), claret.asarray([0])
    event = x.write(np.array([7]), after=gate, wait=False)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
        {"finish": queue.finish, "event": event.wait, "get": x.get, "map": x.map}[wait]()
    signal.signal(signal.SIGINT, previous)
    gate.complete()
    same(x, [7])


@pytest.mark.parametrize("size", [4, 1 << 20])
def test_each_thread_that_reads_spoiled_memory_is_told(queue, size):
    x = claret.zeros(size, "f4", device=queue)
    queue.call(lambda view: view[size], writes=x)
    with pytest.raises(IndexError):
        queue.finish()

    def read_later():
        x.read(np.empty(size, "f4"), wait=False, event=True).wait()
        queue.finish()

    def read_a_result():
        (x + 1).get()

    for read in (x.get, read_a_result, read_later):
        with ThreadPoolExecutor(1) as thread:
            assert isinstance(thread.submit(read).exception(), IndexError)
            assert thread.submit(read).exception() is None


def test_exit_is_clean_with_callbacks_running_waiting_and_arriving():
    script = """
        import atexit
        atexit.register(lambda: print(claret.asarray([4], device=own).get()[0]))
        import threading, time, claret, numpy
        own = claret.Queue(allocator=lambda nbytes, queue: claret.Buffer(nbytes, queue=queue))
        x = claret.asarray([1], device=own)
        queue, gate, started = claret.Queue(), claret.Event(), threading.Event()
        def again(event):
            queue.marker().on_end(again)
        again(None)
        gate.on_end(print)
        x.write(numpy.array([2]), after=(late := claret.Event()), wait=False)
        threading.Thread(target=gate.wait, daemon=True).start()
        claret.Queue().call(lambda: (started.set(), time.sleep(0.1), print("ended")))
        started.wait()
        late.complete()
    """
    assert run_python(script).split() == ["ended", "4"]


def test_a_forked_child_gets_an_error_that_names_fork():
    script = """
        import os, sys, claret
        queue = claret.Queue()
        queue.call(int).wait()
        if not os.fork():
            try:
                queue.call(int).wait()
            except claret.Error as error:
                print("fork" in str(error))
            sys.exit()
        print(os.wait()[1])
    """
    assert run_python(script).split() == ["True", "0"]


def test_times_and_profiles(tmp_path):
    def chore():
        pass

    queue = claret.Queue(profile=True)
    event = claret.Buffer(4096, queue=queue).fill(b"x", event=True)
    times = event.times
    assert times.queued <= times.submitted <= times.started <= times.ended
    assert event.seconds == (times.ended - times.started) / 1e9
    queue.reset_profile()
    for _ in range(3):
        queue.call(chore)
    profile = claret.Profile(queue)
    (row,) = profile.rows
    assert (row.name, row.calls, profile.calls, profile.total) == ("chore", 3, 3, row.total)
    assert row.shortest <= row.mean <= row.longest
    assert "chore" in str(profile)
    profile.save_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert sum(event["name"] == "chore" for event in events) == 3
    with pytest.raises(ValueError, match="profil"):
        claret.Profile(claret.Queue())
