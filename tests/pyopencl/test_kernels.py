"""The PyOpenCL layer: programs, and kernels with their arguments."""

import runpy
from concurrent.futures import ThreadPoolExecutor

import claret
import numpy as np
import pytest
from layer import cl, context, device, queue

mf = cl.mem_flags
RECORD, DECLARATION = cl.tools.match_dtype_to_c_struct(
    device, "record", [("tag", "i1"), ("v", cl.cltypes.float3), ("n", "i2", (3,))]
)
SOURCE = f"""{DECLARATION}
kernel void put(global int *out, int value) {{ out[get_global_id(0)] = value; }}
kernel void mixed(global float *out, uint u, float f, int2 pair, float2 z, record r,
                  local float *room, global const record *records) {{
    room[0] = f;
    float v[] = {{u, room[0], pair.y, z.y, r.v.z, r.n[2], sizeof r, records ? records->tag : -1}};
    for (int i = 0; i < 8; i++) out[i] = v[i];
}}"""
ONE = (1,), (1,)


@pytest.fixture(scope="module")
def program():
    return cl.Program(context, SOURCE).build()


def zeros(count=1, flags=0):
    return cl.Buffer(context, flags | mf.COPY_HOST_PTR, hostbuf=np.zeros(count, np.int32))


def read(buffer, dtype=np.int32, on=queue):
    host = np.empty(buffer.size // 4, dtype)
    cl.enqueue_copy(on, host, buffer)
    return host.tolist()


def test_any_buffer_goes_by_value(program):
    out, record = zeros(8), np.zeros(1, RECORD)
    record["tag"], record["v"]["z"], record["n"] = 9, 5, (0, 0, 6)
    records, room = cl.Buffer(context, mf.COPY_HOST_PTR, hostbuf=record), cl.LocalMemory(4)
    for u, f, pair, z, r in [
        (np.int32(-1), np.float32(2), np.int32([0, 3]), np.complex64(4j), record),
        (2**32 - 1, 2, cl.cltypes.make_int2(0, 3), 4j, record[0]),
        (b"\xff" * 4, np.array([2.0]), (0, 3), np.float32([0, 4]), record.tobytes()),
    ]:
        cl.enqueue_fill(queue, out, np.int32(0), 32)
        program.mixed(queue, *ONE, out, u, f, pair, z, r, room, records)
        assert read(out, np.float32) == [2**32, 2, 3, 4, 5, 6, RECORD.itemsize, 9]
    program.mixed(queue, *ONE, out, u, f, pair, z, r, room, None)
    assert read(out, np.float32)[7] == -1


def test_numbers_are_converted_or_refused(program):
    out, changing = zeros(flags=mf.READ_ONLY), np.array(3, np.int32)
    for given, expected in [(np.float32(2), 2), (changing, 3), (np.uint32(2**32 - 4), -4)]:
        program.put(queue, *ONE, out, given)
        assert read(out) == [expected]
    for wrong in (np.float32(2.5), np.int64(2**40), np.zeros(2, np.int32), "7", out):
        with pytest.raises(cl.LogicError, match="int value"):
            program.put(queue, *ONE, out, wrong)
    with pytest.raises(TypeError, match='"out"'):
        program.put(queue, *ONE, np.zeros(2, np.int32), 1)
    with pytest.raises(TypeError, match="2 arguments"):
        program.put(queue, *ONE, out)
    kernel = program.put
    kernel.set_scalar_arg_dtypes([None, np.uint32])
    kernel(queue, *ONE, out, 2**32 - 5)
    assert read(out) == [-5]


def test_each_kernel_object_keeps_its_own_arguments(program):
    first, second, out, value = program.put, program.put, zeros(), np.array(1, np.int32)
    with pytest.raises(cl.LogicError, match="INVALID_KERNEL_ARGS"):
        cl.enqueue_nd_range_kernel(queue, first, *ONE)
    first.set_args(out, value)
    value[...] = 2
    second(queue, *ONE, out, value)
    third = second.clone()
    third.set_arg(1, np.int32(3))
    for kernel, expected in ((first, 1), (second, 2), (third, 3)):
        cl.enqueue_nd_range_kernel(queue, kernel, *ONE).wait()
        assert read(out) == [expected]


def test_a_call_keeps_no_memory_alive(program):
    pool, kernel = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue)), program.put
    kernel(queue, *ONE, pool(4), 1)
    assert pool.active_blocks == 0
    with pytest.raises(cl.LogicError, match="freed"):
        cl.enqueue_nd_range_kernel(queue, kernel, *ONE)


def test_sizes_views_and_shared_memory(program):
    out = zeros(4)
    program.put(queue, [np.int64(2)], (1,), out, 1, g_times_l=True, wait_for=[])
    program.put(queue, (0,), None, out, 9)
    assert read(out) == [1, 1, 0, 0]
    program.put(queue, *ONE, out[12:], 2)
    program.put(queue, *ONE, claret.Buffer.as_array(out, np.int32, queue=queue)[2:], 7)
    assert read(out) == [1, 1, 7, 2]
    with pytest.raises(cl.LogicError, match="INVALID_WORK_GROUP_SIZE"):
        program.put(queue, (3,), (2,), out, 1)
    shared = cl.SVM(cl.csvm_empty(context, 1, np.int32))
    program.put(queue, *ONE, shared, 8)
    with shared.map_ro(queue) as host:
        assert host[0] == 8


def test_threads_share_a_kernel(program):
    kernel = program.put

    def count_wrong(seed):
        own, out, wrong = cl.CommandQueue(context), zeros(), 0
        for value in range(seed, 2000, 4):
            kernel(own, *ONE, out, np.int32(value))
            wrong += read(out, on=own) != [value]
        return wrong

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count_wrong, range(4))) == [0] * 4


def test_queries_binaries_and_capture(program, tmp_path):
    assert sorted(kernel.function_name for kernel in program.all_kernels()) == ["mixed", "put"]
    assert (program.source, program.num_kernels, program.devices) == (SOURCE, 2, [device])
    loaded = cl.Program(context, program.devices, program.binaries).build()
    for kernel in (program.put, cl.Kernel(loaded, "put")):
        assert (kernel.num_args, kernel.context) == (2, context)
        assert kernel.get_arg_info(0, cl.kernel_arg_info.TYPE_NAME) == "int*"
        assert kernel.get_work_group_info(0x11B1, device) == [0, 0, 0]
        assert cl.Kernel.from_int_ptr(kernel.int_ptr) == kernel
        kernel(queue, *ONE, out := zeros(), 4)
        assert read(out) == [4]
    with pytest.raises(AttributeError, match="absent"):
        program.absent  # noqa: B018
    program.put.capture_call(tmp_path / "again.py", queue, *ONE, zeros(2), np.int32(6))
    script = runpy.run_path(tmp_path / "again.py")
    assert read(script["arguments"][0], on=script["queue"]) == [6, 0]


def test_options_warnings_and_failures(tmp_path, monkeypatch):
    (tmp_path / "a b").mkdir()
    (tmp_path / "a b/own.h").write_text("#warning look here\n#if N != 3\n#error wrong N\n#endif\n")
    monkeypatch.setenv("PYOPENCL_COMPILER_OUTPUT", "1")
    program = cl.Program(context, '#include "own.h"\nkernel void k() {}')
    with pytest.warns(cl.CompilerWarning, match="look here"):
        program.build(["-I", str(tmp_path / "a b"), "-D", "N=3"], cache_dir=str(tmp_path))
    with pytest.raises(cl.RuntimeError, match="wrong N") as caught:
        program.build(f'-I "{tmp_path}/a b" -DN=4 -cl-std=CL1.2')
    assert caught.value.code == cl.status_code.BUILD_PROGRAM_FAILURE
    assert "wrong N" in program.get_build_info(device, cl.program_build_info.LOG)


def test_compiling_and_linking():
    header = cl.Program(context, "int twice(int x);")
    main = '#include "inc/twice.h"\nkernel void k(global int *out) { *out = twice(21); }'
    parts = [
        cl.Program(context, main).compile(headers=[("inc/twice.h", header)]),
        cl.Program(context, "int twice(int x) { return 2 * x; }").compile(),
    ]
    cl.link_program(context, parts).k(queue, *ONE, out := zeros())
    assert read(out) == [42]


def test_a_linked_kernel_takes_every_kind_of_argument():
    main = """typedef struct { int a; float b; } pair;
    float twice(float x);
    kernel void k(global float *out, int n, pair p, local float *room) {
        room[0] = twice(p.b);
        *out = room[0] + n + p.a;
    }
    kernel void idle() {}"""
    sources = main, "float twice(float x) { return 2 * x; }"
    parts = [cl.Program(context, source).compile() for source in sources]
    linked, pair = cl.link_program(context, parts), np.array((1, 2.5), "i4,f4")
    loaded = cl.Program(context, context.devices, linked.binaries).build()
    for program in (linked, loaded):
        program.k(queue, *ONE, out := zeros(), np.int32(3), pair, cl.LocalMemory(4))
        assert read(out, np.float32) == [9]
        program.idle(queue, *ONE).wait()


def test_a_library_is_linked_again():
    sources = ["int six(void) { return 6; }", "int seven(void) { return 7; }"]
    library = cl.link_program(
        context, [cl.Program(context, source).compile() for source in sources], "-create-library"
    )
    kind = library.get_build_info(device, cl.program_build_info.BINARY_TYPE)
    assert kind == cl.program_binary_type.LIBRARY
    main = "int six(void), seven(void); kernel void k(global int *x) { *x = six() * seven(); }"
    linked = cl.link_program(context, [cl.Program(context, main).compile(), library])
    linked.k(queue, *ONE, out := zeros())
    assert read(out) == [42]


@pytest.mark.skipif(not device.image_support, reason="the device has no images")
def test_sampling_an_image_in_the_hosts_memory():
    source = """kernel void k(global float *out, read_only image2d_t image, sampler_t how) {
        *out = read_imagef(image, how, (float2)(2.0f, 1.5f)).x;
    }"""
    format = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    flags, blank = mf.READ_ONLY | mf.USE_HOST_PTR, np.zeros((3, 2), cl.cltypes.float4)
    image = cl.Image(context, flags, format, hostbuf=blank)
    pixels = cl.Buffer(context, mf.COPY_HOST_PTR, hostbuf=np.arange(24, dtype=np.float32))
    cl.enqueue_copy(queue, image, pixels, offset=0, origin=(0, 0), region=(3, 2))
    linear = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.LINEAR)
    cl.Program(context, source).build().k(queue, *ONE, out := zeros(), image, linear)
    assert read(out, np.float32) == pytest.approx([18], abs=0.05)


def test_usual_typedefs_cost_no_second_build():
    before = claret.cache_info()
    source = """typedef float real; typedef int int32_t;
    kernel void k(global real *x, global int *n, int32_t m) {}"""
    kernel = cl.Program(context, source).build().k
    after = claret.cache_info()
    assert after.compiled + after.loaded == before.compiled + before.loaded + 1
    floats = claret.Buffer.as_array(zeros(), np.float32, queue=queue)
    with pytest.raises(TypeError, match="int32, not float32"):
        kernel(queue, *ONE, floats, floats, 1)
    with pytest.raises(TypeError, match="not whole"):
        kernel(queue, *ONE, floats, zeros(), np.float32(0.5))
