"""PoCL up to 5 aborts when a running kernel is launched with another grid, or its binary read."""

import os
import textwrap

import pytest
from checks import run_python

PRELUDE = """
    import time, claret
    SOURCE = '''
        kernel __attribute__((reqd_work_group_size(1, 1, 1))) void spin(global uint *x, int turns)
        {
            uint busy = 1;
            for (int i = 0; i < turns; i++) busy = busy * busy + i;
            x[get_global_id(0) % 2] += 1;
            if (busy == turns) x[2] = busy;
        }'''
    LONG = 50_000_000
    def zeros(queue):
        return claret.zeros(3, "u4", device=queue)
"""


def run(program, **environment):
    source = textwrap.dedent(PRELUDE) + textwrap.dedent(program)
    return run_python(source, env=os.environ | environment).split()


@pytest.mark.parametrize("grid", ["global_size=2", "global_size=1, global_offset=2"])
@pytest.mark.parametrize(
    "queue",
    [
        "claret.Queue()",
        "shared",
        "claret.Queue(context=claret.Context())",
        "claret.Queue.from_handle((kept := claret.Queue()).handle)",
    ],
)
def test_one_kernel_runs_with_two_grids_at_once(queue, grid):
    program = f"""
        shared = claret.Queue(out_of_order=True)
        arrays = [zeros({queue}) for _ in range(3)]
        kernels = [claret.Program(SOURCE, queue=x.queue).spin for x in arrays]
        grids = dict(global_size=1), dict(global_size=1), dict({grid})
        kernels[0](arrays[0], 0, global_size=1)
        for x in arrays:
            x.get()
        for spin, x, grid in zip(kernels, arrays, grids):
            spin(x, LONG, **grid)
            time.sleep(0.005)
        print(*(x.get()[0] for x in arrays))
    """
    # It takes three launches at once to exhaust a count.
    assert run(program, POCL_MAX_PTHREAD_COUNT="4") == ["2", "1", "1"]


@pytest.mark.parametrize("meanwhile", ["program.binary()", "idle.get()"])
def test_a_binary_is_read_or_saved_while_its_kernel_runs(meanwhile, tmp_path):
    program = f"""
        x, idle = claret.asarray([0, 0, 0], "u4"), claret.asarray([0], device=claret.Queue())
        for version in range(3):  # the driver aborts only if the launch wins a race
            program = claret.Program(SOURCE + f"constant int version = {{version}};")
            first = program.spin(x, 0, global_size=1, event=True)
            for _ in range(50):
                program.spin(x, LONG // 50, global_size=1)
            while not first.done:
                time.sleep(0.001)
            {meanwhile}
        print(x.get()[0])
    """
    cold = {"POCL_CACHE_DIR": str(tmp_path / "pocl"), "CLARET_CACHE_DIR": str(tmp_path / "ours")}
    assert run(program, CLARET_CACHE_MB="8", **cold) == ["153"]
    saved = [path.read_bytes() for path in (tmp_path / "ours").rglob("*") if path.is_file()]
    assert sum(b"spin" in entry for entry in saved) == 3
