"""enqueue_copy and the fills, between any of the host, buffers, images and shared memory."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import claret
import numpy as np

from .._errors import as_routine, translate, unsupported
from .._runtime.contexts import CommandQueue
from .._runtime.events import Event, WaitList, event_for, nanny
from .buffers import host_bytes
from .images import Image, host_pixels, pixel_strides, region_of
from .svm import SVM, SVMPointer

_Sizes = Sequence[int]
_Buffer = claret.Buffer


def _host_and_buffer(
    queue: CommandQueue,
    buffer: _Buffer,
    host: Any,
    to_host: bool,
    /,
    *,
    src_offset: int = 0,
    dst_offset: int = 0,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    if dst_offset if to_host else src_offset:
        raise ValueError("only the device's side of a copy can have an offset")
    move = _Buffer.read if to_host else _Buffer.write
    if type(host) is np.ndarray and host.dtype.kind in "mM":  # these export no buffer
        host = host_bytes(host)
    offset = src_offset or dst_offset
    event = move(buffer, host, offset, queue=queue, after=wait_for, event=True, wait=is_blocking)
    return nanny(event, host, is_blocking)


def _host_and_box(
    queue: CommandQueue,
    buffer: _Buffer,
    host: Any,
    to_host: bool,
    /,
    *,
    buffer_origin: _Sizes,
    host_origin: _Sizes,
    region: _Sizes,
    buffer_pitches: _Sizes | None = None,
    host_pitches: _Sizes | None = None,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    event = (_Buffer.read_rect if to_host else _Buffer.write_rect)(
        buffer,
        host,
        region,
        origin=buffer_origin,
        pitches=buffer_pitches,
        other_origin=host_origin,
        other_pitches=host_pitches,
        queue=queue,
        after=wait_for,
        event=True,
        wait=is_blocking,
    )
    return nanny(event, host, is_blocking)


def _between_buffers(
    queue: CommandQueue,
    target: _Buffer,
    source: _Buffer,
    /,
    *,
    byte_count: int | None = None,
    src_offset: int = 0,
    dst_offset: int = 0,
    wait_for: WaitList = None,
) -> Event:
    if byte_count is None or byte_count < 0:
        byte_count = max(0, min(target.nbytes - dst_offset, source.nbytes - src_offset))
    return event_for(
        _Buffer.copy_from(
            target,
            source,
            dst_offset,
            src_offset,
            byte_count,
            queue=queue,
            after=wait_for,
            event=True,
        )
    )


def _between_boxes(
    queue: CommandQueue,
    target: _Buffer,
    source: _Buffer,
    /,
    *,
    src_origin: _Sizes,
    dst_origin: _Sizes,
    region: _Sizes,
    src_pitches: _Sizes | None = None,
    dst_pitches: _Sizes | None = None,
    wait_for: WaitList = None,
) -> Event:
    event = _Buffer.copy_rect_from(
        target,
        source,
        region,
        origin=dst_origin,
        pitches=dst_pitches,
        other_origin=src_origin,
        other_pitches=src_pitches,
        queue=queue,
        after=wait_for,
        event=True,
    )
    return event_for(event)


def _host_and_image(
    queue: CommandQueue,
    image: Image,
    host: Any,
    to_host: bool,
    /,
    *,
    origin: _Sizes,
    region: _Sizes,
    pitches: _Sizes | None = None,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    start, shape = region_of(image, origin, region)
    strides = pixel_strides(image._kind, shape, image._pixel_dtype.itemsize, pitches)
    pixels = host_pixels(host, image._pixel_dtype, shape, strides)
    move = image.read if to_host else image.write
    event = move(pixels, start, queue=queue, after=wait_for, event=True, wait=is_blocking)
    return nanny(event, host, is_blocking)


def _buffer_and_image(
    queue: CommandQueue,
    image: Image,
    buffer: _Buffer,
    to_buffer: bool,
    /,
    *,
    offset: int,
    origin: _Sizes,
    region: _Sizes,
    wait_for: WaitList = None,
) -> Event:
    start, shape = region_of(image, origin, region)
    pixels = _Buffer.as_array(buffer, image._pixel_dtype, shape, offset=offset, queue=queue)
    move = image.read if to_buffer else image.write
    return event_for(move(pixels, start, queue=queue, after=wait_for, event=True))


def _between_images(
    queue: CommandQueue,
    target: Image,
    source: Image,
    /,
    *,
    src_origin: _Sizes,
    dest_origin: _Sizes,
    region: _Sizes,
    wait_for: WaitList = None,
) -> Event:
    start, _ = region_of(target, dest_origin, region)
    source_start, shape = region_of(source, src_origin, region)
    return event_for(
        target.copy_from(
            source, start, source_start, shape, queue=queue, after=wait_for, event=True
        )
    )


def _resolved(memory: Any) -> Any:
    """Gives the buffer under shared memory, or else host bytes, which an SVM may also wrap."""
    if isinstance(memory, SVM) and memory._buffer is None:
        return memory._bytes
    if isinstance(memory, SVMPointer):
        return memory._shared_buffer()
    return memory if isinstance(memory, _Buffer) else host_bytes(memory)


def _with_shared_memory(
    queue: CommandQueue,
    dest: Any,
    src: Any,
    /,
    *,
    byte_count: int | None = None,
    src_offset: int = 0,
    dst_offset: int = 0,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    target, source = _resolved(dest), _resolved(src)
    room, given = target.nbytes - dst_offset, source.nbytes - src_offset
    if byte_count is None and room != given:
        raise ValueError(f"the sizes differ, {room} and {given}, so byte_count is needed")
    count = given if byte_count is None else byte_count
    if min(count, src_offset, dst_offset) < 0 or count > min(room, given):
        raise ValueError(f"{count} bytes reach outside the source or the destination")
    target, source = _byte_range(target, dst_offset, count), _byte_range(source, src_offset, count)
    if not isinstance(target, _Buffer) or not isinstance(source, _Buffer):
        return enqueue_copy(queue, target, source, wait_for=wait_for, is_blocking=is_blocking)
    event = _between_buffers(queue, target, source, wait_for=wait_for)
    if is_blocking:
        event.wait()
    return event


def _byte_range(memory: Any, offset: int, count: int) -> Any:
    return memory.sub(offset, count) if isinstance(memory, _Buffer) else memory[offset:][:count]


def _choose(dest: Any, src: Any, is_box: bool) -> tuple[str, Callable[..., Event], tuple[Any, ...]]:
    """OpenCL's name for the copy, the function for it, and that one's operands."""
    if isinstance(dest, SVMPointer) or isinstance(src, SVMPointer):
        return "clEnqueueSVMMemcpy", _with_shared_memory, (dest, src)
    to_buffer, from_buffer = isinstance(dest, _Buffer), isinstance(src, _Buffer)
    if isinstance(dest, Image):
        if isinstance(src, Image):
            return "clEnqueueCopyImage", _between_images, (dest, src)
        if from_buffer:
            return "clEnqueueCopyBufferToImage", _buffer_and_image, (dest, src, False)
        return "clEnqueueWriteImage", _host_and_image, (dest, src, False)
    if isinstance(src, Image):
        if to_buffer:
            return "clEnqueueCopyImageToBuffer", _buffer_and_image, (src, dest, True)
        return "clEnqueueReadImage", _host_and_image, (src, dest, True)
    if to_buffer and from_buffer:
        return "clEnqueueCopyBuffer", _between_boxes if is_box else _between_buffers, (dest, src)
    with_host = _host_and_box if is_box else _host_and_buffer
    if to_buffer:
        return "clEnqueueWriteBuffer", with_host, (dest, src, False)
    if from_buffer:
        return "clEnqueueReadBuffer", with_host, (src, dest, True)
    raise TypeError("enqueue_copy cannot copy from the host to the host")


def _rename_deprecated(options: dict[str, Any], old: str, new: str) -> None:
    warnings.warn(f"enqueue_copy's {old} is now {new}", DeprecationWarning, stacklevel=3)
    options[new] = options.pop(old)


def enqueue_copy(queue: CommandQueue, dest: Any, src: Any, **kwargs: Any) -> Event:
    """Copies between any two of the host's memory, buffers, images and shared memory.

    It gives an Event. The keywords are PyOpenCL's for that pair, such as `wait_for`, `is_blocking`,
    `src_offset`, `dst_offset`, `origin` and `region`.
    """
    if "device_offset" in kwargs:
        _rename_deprecated(
            kwargs, "device_offset", "dst_offset" if isinstance(dest, _Buffer) else "src_offset"
        )
    if "dest_offset" in kwargs:
        _rename_deprecated(kwargs, "dest_offset", "dst_offset")
    routine, copy, operands = _choose(dest, src, "region" in kwargs)
    try:
        return copy(queue, *operands, **kwargs)
    except Exception as error:
        raise translate(error, routine) from None


@as_routine("clEnqueueFillBuffer")
def enqueue_fill_buffer(
    queue: CommandQueue,
    mem: _Buffer,
    pattern: Any,
    offset: int,
    size: int,
    wait_for: WaitList = None,
) -> Event:
    """Repeats `pattern` over `size` bytes of a Buffer from `offset`, and gives an Event."""
    event = _Buffer.fill(mem, pattern, offset, size, queue=queue, after=wait_for, event=True)
    return event_for(event)


def enqueue_fill(
    queue: CommandQueue,
    dest: _Buffer | SVMPointer,
    pattern: Any,
    size: int,
    *,
    offset: int = 0,
    wait_for: WaitList = None,
) -> Event:
    """Repeats `pattern` over `size` bytes of a Buffer or of shared memory, and gives an Event."""
    buffer = dest._shared_buffer() if isinstance(dest, SVMPointer) else dest
    return enqueue_fill_buffer(queue, buffer, pattern, offset, size, wait_for)


def enqueue_svm_memfill(
    queue: CommandQueue,
    dest: Any,
    pattern: Any,
    byte_count: int | None = None,
    wait_for: WaitList = None,
) -> Event:
    """Repeats `pattern` over shared memory, or its first `byte_count` bytes; gives an Event."""
    shared = dest if isinstance(dest, SVMPointer) else SVM(dest)
    size = shared.size if byte_count is None else byte_count
    return enqueue_fill(queue, shared, pattern, size, wait_for=wait_for)


@as_routine("clEnqueueFillImage")
def enqueue_fill_image(
    queue: CommandQueue,
    mem: Image,
    color: Any,
    origin: _Sizes,
    region: _Sizes,
    wait_for: WaitList = None,
) -> Event:
    """Sets the pixels of a region to one color, and gives an Event.

    The color is a NumPy array of four numbers, or bytes of the type that the image takes.
    """
    if not isinstance(color, np.ndarray) or color.dtype.names:
        stored = claret.Image.type.__get__(mem)  # type: ignore[attr-defined]
        kind = "i4" if stored.startswith("int") else "u4" if stored.startswith("uint") else "f4"
        color = host_bytes(color).view(kind)
    parts = [*color.ravel().tolist(), 0, 0, 0][:4]
    start, shape = region_of(mem, origin, region)
    return event_for(mem.fill(parts, start, shape, queue=queue, after=wait_for, event=True))


def enqueue_copy_buffer_p2p_amd(
    platform: object,
    queue: CommandQueue,
    src: _Buffer,
    dst: _Buffer,
    byte_count: int | None = None,
    wait_for: WaitList = None,
) -> Event:
    """Always fails, since Claret does not support this extension."""
    raise unsupported("clEnqueueCopyBufferP2PAMD", "copies between contexts are")
