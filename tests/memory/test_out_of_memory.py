"""Every way of running out of host memory on a CPU device is an error, and the next call works."""

import os
import textwrap
from pathlib import Path

import claret
import pytest
from checks import run_python

PRELUDE = """
    import resource, claret, numpy as np
    MIB = 1 << 20
    def leave(mebibytes):
        with open("/proc/self/statm") as stream:
            used = int(stream.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + mebibytes * MIB, resource.RLIM_INFINITY))
    def refused(function):
        try:
            function()
        except MemoryError as error:
            return "out of" in str(error) and "limit" in str(error)
        return False
    def block(mebibytes):
        return claret.empty(mebibytes * MIB, "u1")
"""
# Otherwise a driver's thread takes 64 MiB of addresses at its first malloc, whenever that comes.
ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}


def run(program, **environment):
    try:
        claret.Device("cpu")
    except claret.NoDeviceError:
        pytest.skip("this machine has no CPU device")
    if "asan" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("the sanitizer has a heap of its own")
    source = textwrap.dedent(PRELUDE) + textwrap.dedent(program)
    return run_python(source, env=os.environ | {"CLARET_DEVICE": "cpu"} | environment).split()


def test_the_compiler_is_not_started_without_room(tmp_path):
    program = """
        x = claret.asarray(np.zeros(4, "f4"))
        for room in (15, 45, 90):
            leave(room)
            print(refused(claret.cos(x).get))
        leave(2000)
        print(claret.cos(x).get()[0])
        leave(90)  # it has loaded its library, and needs less from now on
        print(claret.sin(x).get()[0])
    """
    assert run(program, POCL_CACHE_DIR=str(tmp_path), CLARET_CACHE_MB="0") == [
        *["True"] * 3,
        *("1.0", "0.0"),
    ]


def test_a_transforms_tables_count_and_make_way():
    program = """
        x = claret.ones(1_000_003, "c16")  # a prime, whose tables are 130 MiB
        first = lambda: round(claret.fft.fft(x).get()[0].real)
        claret.fft.fft(x[:17]).get()
        for room in (150, 200, 250):
            leave(room)
            print(refused(first))
        leave(2000)
        print(first())
        claret.get_queue().pool.free_held()
        leave(100)
        print(block(8).size // MIB)
    """
    assert run(program) == [*["True"] * 3, "1000003", "8"]


@pytest.mark.full
def test_a_stack_of_large_products_takes_the_scratch_of_one():
    program = """
        host = np.random.default_rng(1).integers(-3, 4, (5, 130, 43_000)).astype("f4")
        x, wanted = claret.asarray(host), host @ host.mT
        for warming in (x[1:3, :, :9], x[1], x[1:3]):
            (warming @ warming.mT).get()
        claret.get_queue().pool.free_held()
        leave(240)
        print(np.array_equal((x @ x.mT).get(), wanted))
    """
    assert run(program) == ["True"]


@pytest.mark.full
def test_on_a_card_a_stack_of_deep_products_goes_in_blocks():
    card = Path(claret.__file__).parents[2] / "tests/libsmall_device.so"
    if not card.exists() or not any("Portable" in d.platform for d in claret.devices()):
        pytest.skip("the simulated card needs the tests' build, and PoCL")
    program = """
        host = np.random.default_rng(1).integers(-3, 4, (5, 130, 43_000)).astype("f4")
        with claret.Queue(out_of_order=True):
            x = claret.asarray(host)
            print(x.device.type, np.array_equal((x @ x.mT).get(), host @ host.mT))
    """
    small = {"CLARET_SMALL_DEVICE": "group=256 local=32768", "POCL_MEMORY_LIMIT": "1"}
    assert run(program, LD_PRELOAD=str(card), CLARET_DEVICE="Portable", **small) == ["gpu", "True"]


# The second is what such a thread leaves of the room that was kept for the driver.
@pytest.mark.parametrize("meanwhile", ["pass", "leave(56)"])
@pytest.mark.parametrize("size", [4, 64 << 10])
@pytest.mark.full(but="65536-pass")
def test_small_blocks_run_out_and_come_back(size, meanwhile):
    program = f"""
        kept = []
        def keep_all():
            while True:
                kept.append(claret.zeros({size}, "u1"))
        for count in (1, 100):  # so that the compiler's work is done before memory is short
            kept.extend(claret.zeros({size}, "u1") for _ in range(count))
            claret.get_queue().finish()
        claret.zeros(100, "u1").get()
        kept.clear()
        leave(170)
        print(refused(keep_all), len(kept) > 100)
        claret.get_queue().finish()
        {meanwhile}
        kept.clear()
        print(claret.zeros(100, "u1").get().sum(), block(4).size // MIB)
    """
    assert run(program, **ONE_HEAP) == ["True", "True", "0", "4"]


def test_kept_events_run_out():
    program = """
        queue, kept = claret.get_queue(), []
        def keep_all():
            while True:
                kept.append(queue.marker())
        leave(60)
        print(refused(keep_all))
        queue.finish()
        kept.clear()
        queue.marker().wait()
    """
    assert run(program) == ["True"]


def test_held_blocks_make_way_for_the_hosts_copies(tmp_path):
    program = f"""
        x, path = claret.zeros(200 * MIB, "u1"), {str(tmp_path / "x.npy")!r}
        claret.save(path, x)
        leave(900)
        for use in (x.get, lambda: x.map("r", copy=True), lambda: claret.savez(path + ".npz", x),
                    lambda: claret.load(path)):
            held = [block(96) for _ in range(8)]
            del held
            use()
            print(x.queue.pool.stats.held_bytes < 300 * MIB)
    """
    assert run(program, **ONE_HEAP) == ["True"] * 4


def test_garbage_is_collected_before_memory_is_refused():
    program = """
        import gc
        gc.disable()
        block(1)
        leave(400)
        for count in range(20):
            cycle = [block(64)]
            cycle.append(cycle)
        print(count, gc.isenabled())
    """
    assert run(program) == ["19", "False"]


def test_a_hosts_temporary_counts_against_the_budget():
    program = """
        host, x = np.zeros((100 * MIB, 2), "u1")[:, 0], block(100)
        indices = claret.full(100 * MIB, 9, "u1")
        def take():
            try:
                x[:2].take(indices)
            except IndexError as error:
                return "index 9" in str(error)
        take()
        x.queue.pool.free_held()
        leave(90)
        print(refused(lambda: x.__setitem__(..., host)))
        print(refused(lambda: x.get(out=host)), refused(take))
        leave(400)
        print(take())
    """
    assert run(program, **ONE_HEAP) == ["True"] * 4


def test_a_binary_is_not_asked_for_without_room(tmp_path):
    program = """
        x = claret.ones(4, "f4")
        x.queue.flush()
        program = claret.Program("kernel void one(global int *x) { *x = 1; }")
        leave(200)
        print(x.get()[0], refused(program.binary) or "Portable" not in x.device.platform)
        leave(2000)
        print(len(program.binary()) > 0)
    """
    assert run(program, CLARET_CACHE_DIR=str(tmp_path), CLARET_CACHE_MB="8") == [
        "1.0",
        "True",
        "True",
    ]


# Too little for the driver's libraries, for its threads, for an array, and for the compiler.
@pytest.mark.full
@pytest.mark.parametrize(("room", "threads"), [(100, 2), (255, 2), (400, 16), (400, 2), (440, 2)])
def test_under_any_limit_from_the_start_the_error_says_memory(room, threads, tmp_path):
    program = f"""
        leave({room})
        try:
            claret.ones(MIB, "f4").get()
        except MemoryError as error:
            print("memory" in str(error))
        else:
            print(True)
        leave(1 << 20)
        print(claret.asarray([3]).get()[0])
    """
    environment = {"POCL_CACHE_DIR": str(tmp_path), "POCL_MAX_PTHREAD_COUNT": str(threads)}
    assert run(program, **environment) == ["True", "3"]
