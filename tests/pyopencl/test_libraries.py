"""What code generators and array frameworks use beyond PyOpenCL's documented API."""

import gc
import struct
import warnings
import weakref
from collections.abc import Iterable

import claret
import numpy as np
import pytest
from layer import cl, context, device, queue
from numpy.testing import assert_array_equal
from pyopencl import array as cla
from pyopencl import characterize, tools
from pyopencl.compyte import array as layouts
from pyopencl.invoker import BUF_PACK_TYPECHARS

FLAGS = cl.mem_flags
SOURCE = """
kernel void put(global int *out, int a, float2 b) { out[get_global_id(0)] = a + b.y; }
kernel void both(global int *whole, global int *part) { whole[0] = 5; part[1] = 7; }
"""
PAIR = np.array([0, 2], "f4")


@pytest.fixture(scope="module")
def program():
    return cl.Program(context, SOURCE).build()


def allocate(size):
    return cl.Buffer(context, FLAGS.READ_WRITE, size)


def test_a_warning_begins_with_the_words_that_programs_filter(monkeypatch):
    monkeypatch.delenv("PYOPENCL_COMPILER_OUTPUT", raising=False)
    with pytest.warns(cl.CompilerWarning, match=r"(?s)^Non-empty compiler output enc.*look here"):
        cl.compiler_output("look here")


@pytest.mark.parametrize("given", [{}, {"data": 0, "offset": 4, "strides": (8,)}])
def test_a_lazy_allocator(given):
    asked = []
    array = cla.Array(queue, 3, "i4", allocator=lambda size: asked.append(size) or 0, **given)
    assert (array.base_data, asked) == (0, [] if given else [12])
    memory = cla.arange(queue, 6, dtype="i4").data
    array.base_data = memory
    assert array.base_data is memory
    assert array.get().tolist() == ([1, 3, 5] if given else [0, 1, 2])
    assert (array + 1).get().tolist() == ([2, 4, 6] if given else [1, 2, 3])


class Owned(cla.Array):
    def __init__(self, owner, shape, dtype):
        super().__init__(queue, shape, dtype, allocator=allocate)
        self.owner = owner

    def _new_like_me(self, dtype=None, queue=None):
        return Owned(self.owner, self.shape, dtype or self.dtype)


def test_a_subclass_with_an_allocator_makes_its_own_results():
    array = Owned("me", 4, "i4")
    array.set(np.arange(4, dtype="i4"))
    for result, expected in [
        (array + array, [0, 2, 4, 6]),
        (1 - 2 * -array, [1, 3, 5, 7]),
        (array / 2, [0, 0.5, 1, 1.5]),
        (array > 1, [0, 0, 1, 1]),
        (array._new_with_changes(array.base_data, 4, shape=(2,)), [1, 2]),
    ]:
        assert (type(result), result.owner, result.get().tolist()) == (Owned, "me", expected)


def test_an_array_is_not_taken_for_a_list():
    for array in (cla.empty(queue, 2, "i4"), Owned("me", 2, "i4")):
        assert not isinstance(array, Iterable)
        assert [item.get() for item in array.fill(3)] == [3, 3]


def test_a_result_has_its_allocators_own_object():
    made = []
    array = cla.zeros(
        queue, 4, "i4", allocator=lambda size: made.append(allocate(size)) or made[-1]
    )
    assert (array + 1).base_data is made[-1]


def test_a_generated_invoker(program):
    out, kernel = cla.zeros(queue, 2, "i4"), program.put
    assert "i" in BUF_PACK_TYPECHARS
    kernel._set_arg_multi((0, out.data))
    kernel._set_arg_buf_pack_multi((1, b"i", np.int64(40)))
    kernel._set_arg_buf_multi((2, struct.pack("ff", 0, 2)))
    cl.enqueue_nd_range_kernel(queue, kernel, (2,), None)
    assert out.get().tolist() == [42, 42]
    with pytest.raises(cl.LogicError, match="argument 1"):
        kernel._set_arg_buf_pack_multi((1, b"i", 2**40))


def test_arguments_pass_from_one_lookup_of_a_kernel_to_the_next(program):
    out = cla.zeros(queue, 1, "i4")
    program.put.set_args(out.data, 1, PAIR)
    cl.enqueue_nd_range_kernel(queue, program.put, (1,), None)
    assert out.get() == 3
    program.put.set_arg(1, 5)
    cl.enqueue_nd_range_kernel(queue, program.put, (1,), None)
    assert out.get() == 7
    # A kernel that launches its own arguments leaves nothing with the program.
    kernel, memory = program.put, allocate(4)
    kernel.set_args(memory, 1, PAIR)
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)
    alive = weakref.ref(memory)
    del kernel, memory
    assert alive() is None


def test_a_buffer_and_a_slice_of_it_in_one_launch(program):
    aligned = device.mem_base_addr_align // 32
    for start in (1, 3, aligned, aligned + 1):
        whole = cla.zeros(queue, 2 * aligned, "i4")
        program.both(queue, (1,), None, whole.data, whole.data[4 * start :])
        expected = np.zeros(2 * aligned, "i4")
        expected[[0, start + 1]] = 5, 7
        assert_array_equal(whole.get(), expected)


def test_slices_at_any_offset_see_each_others_writes():
    source = """
    kernel void blend(global int *a, int n, global int *b, global int *c);
    kernel __attribute__((reqd_work_group_size(4, 1, 1)))
    void blend(global int *a, int n, global int *b, global int *c) {
        local int shared[4];
        size_t i = 4 * get_global_id(0), lane = get_local_id(0);
        shared[lane] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        a[i + 2] = shared[3 - lane];
        b[i] += n;
        c[i + 1] = 2 * a[i + 2];
    }
    #define DEFINE(name) kernel void name(global int *a, global int *b) { *a = 1; *b = 2; }
    DEFINE(hidden)"""
    program, whole = cl.Program(context, source).build(), cla.zeros(queue, 4100, "i4")
    program.blend(queue, (1024,), (4,), whole[1:].data, 10, whole[3:], whole[3:].data)
    values = 4 * np.arange(1024).reshape(-1, 4)[:, ::-1].ravel() + 10
    expected = np.zeros(4100, "i4")
    expected[3:4099:4], expected[4::4] = values, 2 * values
    assert_array_equal(whole.get(), expected)
    with pytest.raises(cl.LogicError, match="overlaps"):
        program.hidden(queue, (1,), None, whole.data, whole[1:].data)


needs_svm = pytest.mark.skipif(
    not characterize.has_coarse_grain_buffer_svm(device), reason="the device has no shared memory"
)


@needs_svm
def test_shared_memory_is_mapped_and_unmapped_by_its_address(program):
    array = cl.csvm_empty(context, 4, "i4")
    cl._enqueue_svm_map(queue, True, cl.map_flags.WRITE, cl.SVM(array)).wait()
    array[:] = 1, 2, 3, 4
    cl._enqueue_svm_unmap(queue, cl.SVM(array)).wait()
    program.both(queue, (1,), None, cl.SVM(array), cl.SVM(array[1:]))
    event = cl._cl._enqueue_svm_map(queue, True, cl.map_flags.READ, cl.SVM(array), None, 12)
    with cl.SVMMap(cl.SVM(array), array, queue, event) as mapped:
        assert mapped[:3].tolist() == [5, 2, 7]
    cl._enqueue_svm_map(queue, True, cl.map_flags.WRITE, cl.SVM(array))
    alive = weakref.ref(array.base._shared_buffer())
    del array, mapped
    gc.collect()
    assert alive() is None


@needs_svm
def test_shared_memory_that_is_bound_to_another_queue_warns():
    allocator, other = tools.SVMAllocator(context, queue=queue), cl.CommandQueue(context)
    result = cla.arange(queue, 4, dtype="i4", allocator=allocator) + 1
    for move in (result.with_queue, lambda to: cla.empty(to, 4, "i4", allocator=allocator)):
        with pytest.warns(cla.InconsistentOpenCLQueueWarning, match="^Array has different queue"):
            move(other)
        with warnings.catch_warnings(action="error"):
            move(queue)


def test_a_queue_warns_after_its_with_block():
    with warnings.catch_warnings(action="error"), cl.CommandQueue(context) as ended:
        ended.flush()
    with pytest.warns(cl.CommandQueueUsedAfterExit, match="^Command queue used after exit"):
        ended.finish()


def test_an_empty_launch_may_have_empty_groups(program):
    out = cla.zeros(queue, 1, "i4")
    program.put(queue, (1,), (0,), out.data, 1, PAIR, g_times_l=True, allow_empty_ndrange=True)
    program.put(queue, (0,), (0,), out.data, 1, PAIR, allow_empty_ndrange=True).wait()
    assert out.get() == 0
    with pytest.raises(cl.LogicError, match="local size"):
        program.put(queue, (1,), (0,), out.data, 1, PAIR)


@pytest.mark.parametrize("dtype", ["i1", "f2", "c8", cl.cltypes.float3])
def test_zeros_build_no_kernel(dtype):
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    used = cla.to_device(queue, np.ones(15 * np.dtype(dtype).itemsize, "u1"), pool)
    del used
    before = claret.cache_info()
    made = cla.zeros(queue, (3, 5), dtype, allocator=pool)
    for array in (made, cla.zeros_like(made)):
        assert array.get().tobytes() == bytes(15 * np.dtype(dtype).itemsize)
    after = claret.cache_info()
    assert (after.compiled, after.loaded) == (before.compiled, before.loaded)


def test_commands_by_position():
    first, second, host = allocate(16), allocate(16), np.zeros(2, "i4")
    cl._enqueue_write_buffer(queue, first, np.arange(4, dtype="i4"))
    cl._enqueue_copy_buffer(queue, first, second, 12, 4)
    cl._cl._enqueue_read_buffer(queue, second, host, 4).wait()
    assert host.tolist() == [2, 3]
    cl._enqueue_read_buffer_rect(queue, first, host, (4, 0), (0, 0), (4, 2), (8,))
    assert host.tolist() == [1, 3]


@pytest.mark.skipif(not device.image_support, reason="the device has no images")
def test_an_images_attributes_are_the_programs():
    pixels = np.arange(24, dtype="f4").reshape(2, 3, 4)
    image, back = cl.image_from_array(context, pixels, 4), np.empty_like(pixels)
    image.dtype, image.ndim, image.kind = np.float32, 2, "mine"
    assert (image.dtype, image.ndim, image.image.width) == (np.float32, 2, 3)
    cl._enqueue_read_image(queue, image, (0, 0), (3, 2), back)
    assert_array_equal(back, pixels)


def test_a_host_array_has_its_buffer_as_base():
    buffer = cl.Buffer(context, FLAGS.USE_HOST_PTR, hostbuf=np.arange(6, dtype="i4"))
    host = buffer.get_host_array((2, 3), "i4", "F")
    assert host.base is buffer
    buffer.release()
    gc.collect()
    assert host.tolist() == [[0, 2, 4], [1, 3, 5]]


@pytest.mark.parametrize("is_blocking", [False, True])
def test_a_kept_event_lets_go_of_the_hosts_array(is_blocking):
    host = np.zeros(1 << 18, "i4")
    event = cl.enqueue_copy(queue, allocate(host.nbytes), host, is_blocking=is_blocking)
    event.wait()
    queue.finish()
    alive = weakref.ref(host)
    del host
    assert alive() is None
    assert event.get_ward() is None


def test_size_classes():
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    for size in [*range(300), *(2**bits + near for bits in range(63) for near in (-1, 0, 1))]:
        block = pool.alloc_size(pool.bin_number(size))
        assert block >= max(size, 1)
        assert pool.bin_number(block) == pool.bin_number(size)


@pytest.mark.parametrize("options", [{}, {"allocator": allocate}])
@pytest.mark.parametrize("shape", [2.0, (2, 3.0), (np.float32(2),)])
def test_a_float_in_a_shape(shape, options):
    for make in (cla.empty, cla.zeros):
        with pytest.raises(TypeError) as caught:
            make(queue, shape, "f4", **options)
        assert isinstance(caught.value, ValueError)


def test_helpers():
    grid = cla.to_device(queue, np.arange(6, dtype="i4").reshape(2, 3))
    assert cla.sum(grid, axis=0).get().tolist() == [3, 5, 7]
    assert cla._get_common_dtype(grid, 1, queue) == np.int32
    assert layouts.get_common_dtype(grid, 1.0, allow_double=False) == np.float32
    assert layouts.ArrayFlags(grid.T).f_contiguous
    assert not layouts.ArrayFlags(grid[:, ::2]).forc
    assert tools._process_code_for_macro("//CL//a\nb") == " \\\na \\\nb"
    with pytest.raises(RuntimeError, match="comment"):
        tools._process_code_for_macro("a // b")


def test_cache_dir_holds_the_binary(tmp_path, monkeypatch):
    monkeypatch.setenv("CLARET_CACHE_MB", "16")
    monkeypatch.setenv("CLARET_CACHE_DIR", str(tmp_path / "usual"))
    loaded = claret.cache_info().loaded
    for _ in range(2):
        own = cl.CommandQueue(cl.Context([device]))
        out = cla.empty(own, 1, "i4")
        program = cl.Program(own.context, SOURCE).build(cache_dir=tmp_path / "chosen")
        program.put(own, (1,), None, out.data, 1, PAIR)
        assert out.get() == 3
        del own, out, program
        gc.collect()
    assert len(list((tmp_path / "chosen").iterdir())) == 1
    assert claret.cache_info().loaded == loaded + 1
    assert not (tmp_path / "usual").exists()


GUARDS = [
    "#pragma once\n{body}",
    "// A comment.\n#ifndef H{n}\n#define H{n}\n{body}\n#endif\n",
    "#if !defined(H{n})\n#define H{n}\n{body}\n#endif /* done */",
]


@pytest.mark.parametrize("condition", ["", "#if 1"])
def test_a_guarded_header_counts_once(tmp_path, condition):
    """Each header includes all before it, which makes 2**29 paths to the first."""
    for n in range(30):
        includes = "".join(f'#include "h{k}.h"\n' for k in range(n))
        body = f"{condition}\n{includes}{'#endif' * bool(condition)}\nenum {{ V{n} = {n} }};"
        (tmp_path / f"h{n}.h").write_text(GUARDS[n % 3].format(n=n, body=body))
    source = '#include "h29.h"\nkernel void k(global int *out) { *out = V29 + V3 + V1; }'
    out = cla.zeros(queue, 1, "i4")
    cl.Program(context, source).build(["-I", str(tmp_path)]).k(queue, (1,), None, out.data)
    assert out.get() == 33


def test_a_guarded_header_that_was_skipped_or_undefined_is_read_again(tmp_path):
    (tmp_path / "add.h").write_text("#ifndef ADD\n#define ADD\n*out += 1;\n#endif\n")
    once = '#include "add.h"\n'
    body = f"#if 0\n{once * 20}#endif\n{once * 2}#undef ADD\n{once * 2}"
    out = cla.zeros(queue, 1, "i4")
    with warnings.catch_warnings(action="error"):
        program = cl.Program(context, f"kernel void k(global int *out) {{\n{body}}}")
        program.build(["-I", str(tmp_path)]).k(queue, (1,), None, out.data)
    assert out.get() == 2
