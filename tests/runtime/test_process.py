"""Limits on memory, fork, exit and caches, in the package and in the PyOpenCL layer."""

import os
import textwrap

import claret
import pytest
from checks import run_python

# Each defines full(count, value, dtype), total(array), and the error of a shortage.
PRELUDES = {
    "claret": """
        import claret
        full, total, Shortage = claret.full, lambda x: int(x.sum()), MemoryError
    """,
    "pyopencl": """
        import functools, claret.compat
        claret.compat.install()
        import numpy, pyopencl as cl, pyopencl.array as cla, pyopencl.tools
        @functools.cache
        def opened():
            queue = cl.CommandQueue(cl.create_some_context(interactive=False))
            return queue, cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
        def full(count, value, dtype):
            queue, pool = opened()
            return cla.empty(queue, count, dtype, allocator=pool).fill(value)
        total, Shortage = lambda x: int(cla.sum(x, numpy.uint64).get()), cl.MemoryError
    """,
}


@pytest.fixture(params=PRELUDES)
def run(request):
    def run(program, **environment):
        source = textwrap.dedent(PRELUDES[request.param]) + textwrap.dedent(program)
        return " ".join(run_python(source, env=os.environ | environment).split())

    return run


def test_under_an_address_space_limit_held_blocks_make_way_and_too_much_is_an_error(run):
    try:
        cpu = claret.Device("cpu")
    except claret.NoDeviceError:
        pytest.skip("this machine has no CPU device")
    program = """
        import resource
        def last_of_ones(mebibytes):
            ones = full(mebibytes << 20, 1, "u1")  # Unless it is kept, it need not be stored.
            return ones[-1].get()
        last_of_ones(16)
        with open("/proc/self/statm") as stream:
            used = int(stream.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (700 << 20),) * 2)
        print(*(last_of_ones(size) for size in (300, 350, 400, 450)))
        for size in (800, 7 << 10):
            try:
                last_of_ones(size)
            except Shortage:
                print("refused", last_of_ones(1))
    """
    assert (
        run(program, CLARET_DEVICE="cpu", PYOPENCL_CTX=cpu.platform)
        == "1 1 1 1 refused 1 refused 1"
    )


@pytest.mark.full
@pytest.mark.parametrize("run", ["pyopencl"], indirect=True)  # the package's is in test_faults.py
def test_over_two_gibibytes(run):
    size = 2**31 + 8
    if claret.Device().max_allocation < size + size // 8:
        pytest.skip("the device has no allocation so large")
    assert run(f'print(total(full({size}, 1, "u1")))') == str(size)


def test_workers_forked_before_use_compute_and_later_ones_name_fork(run):
    program = """
        import multiprocessing
        def work(number):
            try:
                return (full(4, number, "f4") + 1).get()[0]
            except Exception as error:
                return "fork" in str(error)
        for _ in range(2):
            with multiprocessing.get_context("fork").Pool(2) as pool:
                print(*pool.map(work, [1, 2]), work(3))
    """
    assert run(program) == "2.0 3.0 4.0 True True 4.0"


@pytest.mark.full
def test_exit_with_work_queued_and_cold_caches_which_are_then_cut_in_half(run, tmp_path):
    caches = {"POCL_CACHE_DIR": str(tmp_path / "pocl"), "CLARET_CACHE_MB": "8"}
    caches["CLARET_CACHE_DIR"] = str(tmp_path / "claret")
    assert run('x = full(4, 1, "f4") + 1; x.queue.flush()', **caches) == ""
    entries = list((tmp_path / "claret").glob("*.program"))
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[: entry.stat().st_size // 2])
    program = 'print((full(4, 1, "f4") + 1).get()[0], claret.cache_info().loaded)'
    assert run(program, **caches) == "2.0 0"
    homeless = {"HOME": "/dev/null/home", "XDG_CACHE_HOME": "", "CLARET_CACHE_DIR": ""}
    assert run(program, **caches | homeless) == "2.0 0"


@pytest.mark.parametrize("attempt", range(2))
def test_exit_with_work_queued_by_the_thread_that_imported(tmp_path, attempt):
    program = """
        import threading
        def work():
            import claret
            y = claret.sin(claret.ones(1000)) + 1
            y.queue.flush()
        threading.Thread(target=work).start()
    """
    caches = {"POCL_CACHE_DIR": str(tmp_path), "CLARET_CACHE_DIR": str(tmp_path)}
    run_python(program, env=os.environ | caches | {"CLARET_CACHE_MB": "8"})
    assert list(tmp_path.glob("*.program"))  # saved after the first launch, on a CPU


def test_a_forked_pool_that_is_sent_arrays_names_fork():
    program = """
        import multiprocessing, operator, claret, numpy
        x = claret.asarray(numpy.arange(3.0))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            for use in (operator.methodcaller("sum"), operator.neg, len, numpy.asarray, claret.sin):
                try:
                    pool.map_async(use, [x]).get(60)
                except claret.UnsupportedError as error:
                    print("fork" in str(error))
            try:
                pool.map_async(slice, [x]).get(60)  # which only gives it back
            except multiprocessing.pool.MaybeEncodingError as error:
                print("fork" in str(error))
    """
    assert run_python(program).split() == ["True"] * 6


# A thread is inside a call on `busy`, and stays there until `gate` is completed.
BUSY_TABLE = """
    import os, sys, threading, time, claret, numpy
    busy = claret.ParticleTable({"x": claret.asarray(numpy.arange(3.0))})
    other = claret.ParticleTable({"x": claret.asarray(numpy.arange(5.0))})
    gate = claret.Event()
    def start_saving():
        threading.Thread(target=busy.save, args=[sys.argv[1]], daemon=True).start()
        time.sleep(0.5)
    def report():
        print(len(other), flush=True)
        try:
            print(len(busy), flush=True)
        except RuntimeError as error:
            print(error, flush=True)
"""


def beside_a_busy_table(program, path):
    return run_python(textwrap.dedent(BUSY_TABLE) + textwrap.dedent(program), path).splitlines()


def test_a_host_function_does_not_wait_for_a_table_that_waits_for_it(tmp_path):
    program = """
        ended = busy.queue.call(report, after=gate)
        start_saving()
        gate.complete()
        ended.wait()
        print(len(busy), len(numpy.load(sys.argv[1])["x"]))
    """
    free, refusal, saved = beside_a_busy_table(program, tmp_path / "t.npz")
    assert (free, saved) == ("5", "3 3") and "host function cannot wait" in refusal


def test_a_forked_child_does_not_wait_for_a_table(tmp_path):
    program = """
        busy.queue.barrier(gate)
        start_saving()
        if not os.fork():
            report()
            os._exit(0)
        os.wait()
    """
    assert beside_a_busy_table(program, tmp_path / "t.npz") == ["5", "3"]


def test_exit_does_not_wait_for_a_table(tmp_path):
    program = """
        class Last:
            def __del__(self):
                report()
        last = Last()
        busy.queue.barrier(gate)
        threading.Thread(target=busy.save, args=[sys.argv[1]], daemon=True).start()
        time.sleep(0.5)
    """
    free, refusal = beside_a_busy_table(program, tmp_path / "t.npz")
    assert free == "5" and "began to exit" in refusal
