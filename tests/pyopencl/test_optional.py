"""The PyOpenCL layer: what only some drivers have. On the others, each is a clear error."""

import gc
import struct

import claret
import numpy as np
import pytest
from layer import cl, context, device, queue

mf, qp = cl.mem_flags, cl.command_queue_properties
ONE = (1,), (1,)


def offered(name):
    try:
        return getattr(device, name)
    except cl.Error:
        return None


def numbers(values):
    return cl.Buffer(context, mf.COPY_HOST_PTR, hostbuf=np.array(values, np.int32))


def read(buffer):
    host = np.empty(buffer.size // 4, np.int32)
    cl.enqueue_copy(queue, host, buffer)
    return host.tolist()


def spirv_of_square():
    """kernel void square(global uint *out, uint value) { *out = value * value; }"""

    def text(name):
        return np.frombuffer(name.encode().ljust(len(name) // 4 * 4 + 4, b"\0"), "<u4").tolist()

    void, uint, pointer, signature, square, out, value, label, product, bound = range(1, 11)
    instructions = [
        (17, 4),  # OpCapability Addresses
        (17, 6),  # OpCapability Kernel
        (14, 2, 2),  # OpMemoryModel Physical64 OpenCL
        (15, 6, square, *text("square")),  # OpEntryPoint Kernel
        (5, out, *text("out")),  # OpName
        (5, value, *text("value")),
        (19, void),  # OpTypeVoid
        (21, uint, 32, 0),  # OpTypeInt
        (32, pointer, 5, uint),  # OpTypePointer CrossWorkgroup
        (33, signature, void, pointer, uint),  # OpTypeFunction
        (54, void, square, 0, signature),  # OpFunction
        (55, pointer, out),  # OpFunctionParameter
        (55, uint, value),
        (248, label),  # OpLabel
        (132, uint, product, value, value),  # OpIMul
        (62, out, product),  # OpStore
        (253,),  # OpReturn
        (56,),  # OpFunctionEnd
    ]
    words = [0x07230203, 0x10000, 0, bound, 0]
    for code, *operands in instructions:
        words += [len(operands) + 1 << 16 | code, *operands]
    return struct.pack(f"<{len(words)}I", *words)


def test_spirv():
    module = spirv_of_square()
    with pytest.raises(cl.Error, match="cut short"):
        cl.Program(context, module[:-1]).build()
    program = cl.Program(context, module)
    if not offered("il_version"):
        with pytest.raises(cl.LogicError, match="does not take SPIR-V"):
            program.build()
        return
    out = numbers([0])
    program.build().square(queue, *ONE, out, np.int32(12))
    assert read(out) == [144]
    assert program.il == module
    if program.square._kernel.parameters[1].kind == "unknown":
        with pytest.raises(cl.LogicError, match="needs a dtype"):
            program.square(queue, *ONE, out, 12)


def test_a_kernel_that_the_driver_does_not_describe():
    """Intel's driver forgets a binary's parameters, and NVIDIA's all those beside an empty list."""
    source = """kernel void idle(void) {}
        kernel void scale(global int *x, local int *room, short by, global int *none)
        { *room = *x * by; *x = none ? 0 : *room; }"""
    built = cl.Program(context, source).build()
    loaded = cl.Program(context, [device], [built._for().binary("driver")]).build()
    foreign = claret.Program.from_binary(built._for().binary("driver"), queue=queue)
    for program in built, loaded, cl.Program.from_int_ptr(foreign.handle):
        x = numbers([7])
        program.scale(queue, *ONE, x, cl.LocalMemory(4), np.int16(-3), None)
        declared = program.scale
        declared.set_scalar_arg_dtypes([None, None, np.int16, None])
        declared(queue, *ONE, x, cl.LocalMemory(4), 2, None)
        assert read(x) == [-42]


def test_a_pipe_outlasts_the_launches_that_are_held_back():
    if not offered("max_pipe_args"):
        with pytest.raises(cl.LogicError, match="no device has pipes"):
            cl.Pipe(context, mf.READ_WRITE, 4, 8)
        return
    program = cl.Program(
        context,
        """kernel void give(write_only pipe int p, int value) { write_pipe(p, &value); }
        kernel void take(read_only pipe int p, global int *out) { read_pipe(p, out); }""",
    ).build("-cl-std=CL2.0")
    pipe, out, gate = cl.Pipe(context, mf.READ_WRITE, 4, 8), numbers([0]), cl.UserEvent(context)
    assert (pipe.packet_size, pipe.max_packets, pipe.type) == (4, 8, cl.mem_object_type.PIPE)
    assert cl.Pipe.from_int_ptr(pipe.int_ptr) == pipe
    with pytest.raises(cl.LogicError, match='"pipe p" cannot take'):
        program.give(queue, *ONE, out, 1)
    program.give(queue, *ONE, pipe, 42, wait_for=[gate])
    program.take(queue, *ONE, pipe, out)
    del pipe
    gc.collect()
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert read(out) == [42]


def test_a_kernel_enqueues_on_a_queue_of_the_device():
    flags = qp.ON_DEVICE | qp.ON_DEVICE_DEFAULT | qp.OUT_OF_ORDER_EXEC_MODE_ENABLE
    if not offered("max_on_device_queues"):
        with pytest.raises(cl.LogicError, match="no queues of its own"):
            cl.CommandQueue(context, properties=flags)
        return
    own = cl.CommandQueue(context, properties=flags)
    assert (own.device, own.properties) == (device, flags)
    context.set_default_device_command_queue(device, own)
    program = cl.Program(
        context,
        """kernel void spawn(queue_t given, global int *out) {
            enqueue_kernel(given, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ out[0] = 5; });
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),
                           ^{ out[1] = 6; });
        }""",
    ).build("-cl-std=CL2.0")
    out = numbers([0, 0])
    program.spawn(queue, *ONE, own, out)
    assert read(out) == [5, 6]
