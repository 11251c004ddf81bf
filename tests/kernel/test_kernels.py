"""Users' programs and kernels."""

import gc
import os
import sys
import threading

import claret
import numpy as np
import pytest
from checks import run_python, same

BODY = claret.struct_dtype(
    "body", [("id", "i1"), ("at", claret.vector_dtype("f4", 3)), ("mass", "f4")]
)
SOURCE = """
#warning mind the gap
#define I get_global_id(0)
kernel void saxpy(float a, global const float *x, global float *y) { y[I] += a * x[I]; }
kernel void put(global long *out, int a, ulong b, uchar c) { out[0] = a; out[1] = b; out[2] = c; }
kernel void lanes(global float *out, float4 f, int2 k, float2 z)
{ vstore4(f, 0, out); vstore2(convert_float2(k), 2, out); vstore2(z, 3, out); }
kernel void weigh(global float *out, body one, global const body *many)
{ out[I] = one.mass * one.at.z + one.id + many[I].mass; }
kernel void turn(global int *x, local int *tile)
{
    size_t own = get_local_id(0);
    tile[own] = x[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[I] = tile[get_local_size(0) - 1 - own];
}
kernel void maybe(global int *out, global const int *optional) { *out = optional ? *optional : -1; }
kernel void grid(global int *out, int queue)
{
    size_t row = I - get_global_offset(0), column = get_global_id(1) - get_global_offset(1);
    out[row * get_global_size(1) + column] = queue * I + get_global_id(1);
}
"""


@pytest.fixture(scope="module")
def program():
    return claret.Program(SOURCE, structs=[BODY])


def floats(*values):
    return claret.asarray(values, "f4")


def zeros(shape, dtype, **where):
    return claret.asarray(np.zeros(shape, dtype), **where)


def test_arguments_go_by_position_by_name_or_by_default(program):
    saxpy = claret.Kernel(program, "saxpy", defaults={"a": 100})
    x, y = floats(1, 2), floats(0, 0)
    assert saxpy(2, x, y) is None
    saxpy(y=y, a=10.0, x=x)
    saxpy(x=x, y=y)
    saxpy.set_defaults(1000, x=x)
    del x
    saxpy(y=y)
    same(y, np.float32([1112, 2224]))
    saxpy.clear_defaults("a")
    with pytest.raises(TypeError, match="float a"):
        saxpy(y=y)
    saxpy.clear_defaults()
    with pytest.raises(TypeError, match=r"float \*x"):
        saxpy(1, y=y)


def test_a_wrong_call_is_an_error_that_names_the_parameter_and_runs_nothing(program):
    x, y = floats(1, 2), floats(0, 0)
    for match, args, kwargs in [
        (r"float \*y", (1, x), {}),
        ("takes 3 arguments, not 4", (1, x, y, y), {}),
        ("no parameter b", (1, x, y), {"b": [1]}),
        ("given twice", (1, x, y), {"a": 1}),
        ("float a.*not an array; and the argument for y is missing", (x, y), {}),
        ("float a.*not an array$", (x, x, y), {}),
        ('"x" takes an Array or a Buffer.*asarray', (1, np.zeros(2, "f4"), y), {}),
        ("float32, not int32", (1, zeros(2, "i4"), y), {}),
        ("float a", ("1", x, y), {}),
        ("float a", (None, x, y), {}),
        ("one number, not 2", (np.ones(2, "f2"), x, y), {}),
        ("must be an integer", (1, x, y), {"global_size": 1.5}),
        ("must be an Event", (1, x, y), {"after": [1]}),
    ]:
        with pytest.raises(TypeError, match=match):
            program.saxpy(*args, **kwargs)
    same(y, np.float32([0, 0]))


def test_a_number_arrives_by_value_whatever_its_type(program):
    out = zeros(3, "i8")
    for two in (2, 2.0, np.float32(2), np.float16(2), np.int8(2), np.uint64(2), np.array([2.0])):
        program.put(out, two, 2**64 - 1, True, global_size=1)
        same(out, [2, -1, 1])
    program.put(out, (7).to_bytes(4, "little"), np.uint64(2**63), np.bool_(0), global_size=())
    same(out, [7, -(2**63), 0])
    for error, a, b in [(TypeError, 2.5, 0), (OverflowError, 2**31, 0), (OverflowError, 0, -1)]:
        with pytest.raises(error):
            program.put(out, a, b, 0, global_size=1)


def test_vectors(program):
    out = zeros(8, "f4")
    whole = np.array((1, 2, 3, 4), claret.vector_dtype("f4", 4))
    for f in (whole, whole[()], (1, 2, 3, 4), np.arange(1, 5), whole.tobytes()):
        program.lanes(out, f, np.int32([5, 6]), 7 + 8j, global_size=1)
        same(out, np.arange(1, 9, dtype="f4"))
    for error, f, k in [
        (TypeError, (1, 2, 3), (5, 6)),
        (TypeError, whole, (5.5, 6)),
        (TypeError, whole.view(claret.vector_dtype("i4", 4)), (5, 6)),
        (TypeError, np.stack([whole, whole]), (5, 6)),
        (OverflowError, whole, (2**31, 6)),
        (OverflowError, (1e39, 0, 0, 0), (5, 6)),
    ]:
        with pytest.raises(error, match="parameter"):
            program.lanes(out, f, k, 0j, global_size=1)


def test_structs_arrive_in_the_devices_layout(program):
    many = np.zeros(2, BODY)
    many["mass"] = 10, 20
    packed = np.dtype(
        [("id", "i1"), ("at", BODY["at"]), ("mass", ">f4")], metadata=dict(BODY.metadata)
    )
    out = zeros(2, "f4")
    for dtype in (BODY, BODY, packed, packed):
        program.weigh(out, np.array((1, (0, 0, 3), 2), dtype)[()], claret.asarray(many))
        same(out, np.float32([17, 27]))
    assert "float3 at;" in claret.declare(BODY)


def test_local_memory_null_and_buffers(program):
    x = claret.asarray(np.arange(8, dtype="i4"))
    program.turn(x, claret.LocalMemory(4, "i4"), local_size=4)
    same(x, np.int32([3, 2, 1, 0, 7, 6, 5, 4]))
    with pytest.raises(TypeError, match="local"):
        program.turn(x, 16)
    out = zeros(1, "i4")
    program.maybe(out, None)
    same(out, np.int32([-1]))
    program.maybe(out, claret.Buffer(data=np.int32(9)))
    same(out, np.int32([9]))


def test_a_parameter_hides_an_option_which_then_takes_an_underscore(program):
    queue, out = claret.Queue(), zeros((2, 3), "i4")
    event = program.grid(
        out, queue=10, queue_=queue, global_size=out.shape, global_offset=[1, 2], event=True
    )
    event.wait()
    assert (queue.kernel_count, event.state) == (1, "complete")
    same(out, np.int32([[12, 13, 14], [22, 23, 24]]))


def test_a_kernel_sees_a_view_from_its_start(program):
    whole = floats(0, 0, 0, 0)
    program.saxpy(7, floats(1, 1), whole.buffer.as_array("f4", 2, offset=8))
    same(whole, np.float32([0, 0, 7, 7]))


def test_what_programs_and_kernels_tell(program):
    assert "mind the gap" in program.log
    assert "kernel void saxpy" in program.source
    assert program.kernel_names[:2] == ("grid", "lanes")
    saxpy = program.saxpy
    assert saxpy is program.saxpy
    assert saxpy.declaration in repr(saxpy)
    assert saxpy.parameters[1] == ("x", "float", "global", np.float32, 4, False)
    assert (saxpy.name, saxpy.required_group) == ("saxpy", None)
    assert saxpy.max_group_size >= saxpy.group_size_multiple > 0
    assert claret.Kernel(program, "saxpy", names=[None, "u"]).parameters[1].name == "u"
    assert not hasattr(program, "nothing")
    with pytest.raises(NameError, match="nothing"):
        claret.Kernel(program, "nothing")


def test_a_build_error_has_the_log(tmp_path):
    with pytest.raises(claret.BuildError, match="undeclared_thing") as caught:
        claret.Program("\nkernel void k() { undeclared_thing = 1; }", name="mine.cl")
    assert "mine.cl:2" in caught.value.log
    assert "kernel void k" in caught.value.source
    with pytest.raises(FileNotFoundError):
        claret.Program.from_file(tmp_path / "missing.cl")


def test_files_defines_binaries_and_linking(tmp_path):
    folder = tmp_path / "with space"
    folder.mkdir()
    (folder / "six.h").write_text("#define SIX 6\nint twice(int);")
    path = tmp_path / "k.cl"
    path.write_text('#include "six.h"\nkernel void k(global int *x) { *x = twice(SIX + N + B); }')
    linked = claret.Program.link(
        [
            claret.Program.from_file(
                path, include_folders=folder, defines={"N": 3, "B": True}, compile_only=True
            ),
            claret.Program("int twice(int x) { return 2 * x; }", compile_only=True),
        ]
    )
    for program in (linked, claret.Program.from_binary(linked.binary())):
        out = zeros(1, "i4")
        claret.Kernel(program)(out)
        same(out, np.int32([20]))
    with pytest.raises(ValueError, match="damaged|cut|short"):
        claret.Program.from_binary(linked.binary()[:-1])


@pytest.mark.parametrize("real", ["f4", "f8"])
def test_a_model_in_each_precision(real):
    model = claret.Model("kernel void third(global real *x) { *x = 1.0 / 3.0; }")
    queue = claret.get_queue(claret.find_device(precision=real))
    out = zeros(1, real, device=queue)
    model.program(real, queue).third(out)
    same(out, np.array([1 / 3], real))
    assert model.program(real, queue) == model.program(real, queue)


def test_threads_share_one_kernel(program):
    def work(a):
        queue = claret.Queue()
        x, y = claret.asarray([1], "f4", device=queue), zeros(1, "f4", device=queue)
        for _ in range(500):
            program.saxpy(a, x, y)
        results[a] = y.get()[0]

    results = {}
    threads = [threading.Thread(target=work, args=(a,)) for a in range(1, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {1: 500, 2: 1000, 3: 1500, 4: 2000}


def test_a_call_runs_no_python_and_keeps_no_reference(program):
    out, many = zeros(2, "f4"), claret.asarray(np.zeros(2, BODY))
    one, a, gate = np.zeros((), BODY)[()], np.float32(2), out.queue.marker()

    def calls():
        program.saxpy(a, x=out, y=out, global_size=(2,), after=gate, event=True)
        program.weigh(out, one, many)

    calls()
    counts, frames = [sys.getrefcount(x) for x in (out, one, a, gate)], []
    sys.setprofile(lambda frame, event, _: event == "call" and frames.append(frame.f_code.co_name))
    calls()
    sys.setprofile(None)
    assert frames == ["calls"]
    gc.collect()
    blocks = sys.getallocatedblocks()
    for _ in range(300):
        calls()
        with pytest.raises(TypeError):
            program.saxpy(a, x=one, y=out)
    gc.collect()
    assert [sys.getrefcount(x) for x in (out, one, a, gate)] == counts
    assert sys.getallocatedblocks() - blocks < 100


def test_an_unusable_or_damaged_cache_does_not_stop_a_build(tmp_path):
    script = """
        import claret
        x = claret.asarray([1], "i4")
        claret.Kernel("kernel void k(global int *x) { ++*x; }")(x)
        info = claret.cache_info()
        print(x.get()[0], info.compiled, info.loaded)
        claret.Kernel("kernel void k(global int *x) { ++*x; }")(x)  # still queued at exit
    """

    def run(folder, more=""):
        cache = {"CLARET_CACHE_DIR": str(folder), "CLARET_CACHE_MB": "64"}
        return run_python(script + more, env=os.environ | cache)

    assert run(tmp_path) == "2 1 0\n"
    assert run(tmp_path) == "2 0 1\n"
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    for file in files:
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert run(files[0] / "under a file") == "2 1 0\n"
    clear = "    x.get(); claret.clear_cache(); print(claret.cache_info().entries)"
    assert run(tmp_path, clear) == "2 1 0\n0\n"


@pytest.mark.parametrize("space", ["local", "global"])
def test_a_value_outlives_the_memory_that_it_came_from(space):
    """Left to itself, PoCL 7 loads `kept` again after the barriers."""
    swap = claret.Kernel(f"""
        kernel void swap({space} int *room, global int *y)
        {{
            int i = get_local_id(0), fences = CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE;
            room[i] = i;
            barrier(fences);
            int kept = room[15 - i];
            barrier(fences);
            room[i] = 100 * i;
            barrier(fences);
            y[i] = kept + room[15 - i];
        }}""")
    y = claret.zeros(16, np.int32)
    swap(claret.LocalMemory(64) if space == "local" else claret.empty_like(y), y, local_size=16)
    same(y, 101 * np.arange(16, dtype=np.int32)[::-1])


def test_every_way_of_calling_reaches_the_kernel_and_a_subclass(program):
    class Twice(claret.Kernel):
        def __call__(self, *args, **kwargs):
            super().__call__(*args, **kwargs)
            super().__call__(*args, **kwargs)

    x, y = claret.ones(4, np.float32), claret.zeros(4, np.float32)
    program.saxpy(1, x, y=y, local_size=2)
    program.saxpy.__call__(10, x, y=y, local_size=2)
    Twice(program, "saxpy")(100, x, y=y, local_size=2)
    same(y, np.full(4, 211, np.float32))
