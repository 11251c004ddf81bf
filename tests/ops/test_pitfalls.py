"""Inputs that libraries of this kind have got wrong, through Python."""

import threading

import claret
import numpy as np
import pytest
from checks import run_python, same
from claret import asarray


def test_layouts():
    d = asarray(np.float32([[0, 1], [2, 3]]))
    same(d + d.T, np.float32([[0, 3], [3, 6]]))
    host = np.arange(8, dtype="f4").reshape(2, 4)
    d = asarray(host)
    same(d[:, :3] + 1, host[:, :3] + 1)
    same(d[::-1], host[::-1])
    same(d[:, :3] + d[0, :3], host[:, :3] + host[0, :3])


def test_offsets_overlap_and_slices():
    same(claret.cumsum(claret.arange(8)[5:]), [5, 11, 18])
    d = claret.arange(5)
    d[1:] = d[:-1]
    same(d, [0, 0, 1, 2, 3])
    assert len(claret.arange(8)[5:2]) == 0


def test_a_view_given_to_a_kernel():
    d = claret.zeros(4, "i4")
    claret.Kernel("kernel void sevens(global int *x) { x[get_global_id(0)] = 7; }")(d[2:])
    same(d, np.int32([0, 0, 7, 7]))


def test_an_index_out_of_range_touches_nothing():
    d, index = asarray(np.arange(8, dtype="f4")), asarray([0, 8])
    with pytest.raises(IndexError, match="8"):
        d[index]
    with pytest.raises(IndexError, match="8"):
        d[index] = -1
    same(d, np.arange(8, dtype="f4"))


def test_masks_types_rounding_and_sorts():
    d = asarray(np.int32([10, 20, 30, 40]))
    same(d[d > 25], np.int32([30, 40]))
    with pytest.raises(TypeError, match="float64.*int32"):
        d += 0.5
    same(asarray(np.int32([2, 3])) < 2.5, [True, False])
    same(d**2, np.int32([100, 400, 900, 1600]))
    same(asarray([49.0]) / 49.0, [1.0])
    same(claret.sort(asarray(np.int32([3, -1, 2, -5]))), np.int32([-5, -1, 2, 3]))


def test_uniform_draws_stay_below_one():
    rng, draws = claret.random.default_rng(0), claret.empty(2**24, "f4")
    for _ in range(8):
        assert 0.9999 < float(rng.random(out=draws).max()) < 1


@pytest.mark.full
def test_over_two_gibibytes():
    size = 2**31 + 8
    if claret.Device().max_allocation < size:
        pytest.skip("the device has no allocation so large")
    program = f"""
        import claret
        x = claret.full({size}, 1, "u1")
        x[-1] = 3
        print(x.sum())
    """
    assert int(run_python(program)) == size + 2


def test_threads_with_queues_of_their_own():
    wrong = []
    (asarray(np.float32([0, 0])) + 1).get()  # or each thread would build the kernel

    def work(number):
        with claret.Queue():
            x = asarray(np.float32([number, 0]))
            for step in range(500):
                if (x + step).tolist() != [number + step, step]:
                    wrong.append((number, step))
        wrong.append(None)

    threads = [threading.Thread(target=work, args=[1000 * n]) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == [None] * 4


def test_fork_and_exit_with_work_queued():
    program = """
        import os, claret
        x = claret.zeros(1 << 22, "f4")
        x.queue.flush()
        x += 1
        if not os.fork():
            try:
                (x + 1).get()
            except claret.Error as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
        for _ in range(20):
            x.queue.flush()
            x = x + 1
    """
    assert "fork" in run_python(program)


def test_import_without_a_device(monkeypatch):
    monkeypatch.setenv("CLARET_DEVICE", "no such device")
    program = """
        import claret
        try:
            claret.zeros(1)
        except claret.NoDeviceError as error:
            print(error)
    """
    assert "no such device" in run_python(program)
