"""enqueue_map_buffer and enqueue_map_image, which show device memory as NumPy arrays."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import claret
import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._constants import map_flags
from .._errors import as_routine, invalid
from .._runtime.contexts import CommandQueue
from .._runtime.events import Event, WaitList, enqueue_barrier, enqueue_marker, event_for
from .buffers import dense_strides, span_of
from .images import Image, region_of

_ACCESSES: dict[int, Any] = {
    0: "rw",
    map_flags.READ: "r",
    map_flags.WRITE: "rw",
    map_flags.READ | map_flags.WRITE: "rw",
    map_flags.WRITE_INVALIDATE_REGION: "overwrite",
}


class HostLayout(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    span: int  # bytes, from the first element to the end of the last

    def at(self, address: int) -> dict[str, Any]:
        """As NumPy's array interface."""
        return {
            "version": 3,
            "data": (address, False),
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "descr": self.dtype,
        }


class MemoryMap:
    """The base of a mapped array. The memory is unmapped by release(), or with the last array."""

    def __init__(self, queue: CommandQueue, mapping: claret.Mapping, detach: bool) -> None:
        self._queue = queue
        self._memory = mapping.array
        self._event = event_for(mapping.event)
        self._released = False
        # Claret refuses commands on mapped memory, which programs get away with in PyOpenCL.
        self._mapping = None if detach else mapping
        if detach:
            mapping.unmap()

    def _array(self, layout: HostLayout) -> NDArray[Any]:
        """An array whose base is this object."""
        self.__array_interface__ = layout.at(self._memory.ctypes.data)
        return np.asarray(self)

    @as_routine("clEnqueueUnmapMemObject")
    def release(self, queue: CommandQueue | None = None, wait_for: WaitList = None) -> Event:
        """Unmaps the memory, and gives the Event of that command."""
        if self._released:
            raise invalid("MemoryMap.release", "the memory has already been unmapped")
        self._released = True
        if self._mapping is None:
            return enqueue_marker(queue or self._queue, wait_for)
        event = event_for(self._mapping.unmap(after=wait_for, event=True))
        return event if queue in (None, self._queue) else enqueue_barrier(queue, [event])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()


def _map_access(flags: int) -> Any:
    if flags not in _ACCESSES:
        raise ValueError(f"{flags} is not a possible combination of map_flags")
    return _ACCESSES[flags]


def layout_of(
    shape: int | Sequence[int], dtype: DTypeLike, order: Any, strides: Sequence[int] | None
) -> HostLayout:
    dtype = np.dtype(dtype)
    if dtype.hasobject:
        raise TypeError("a device cannot hold Python objects")
    extents = np.broadcast_shapes(shape)
    if strides is None:
        strides = dense_strides(extents, dtype.itemsize, "F" if order == "F" else "C")
    if min(strides, default=0) < 0:
        raise ValueError("the strides of a mapped array cannot be negative")
    return HostLayout(extents, tuple(strides), dtype, span_of(extents, strides, dtype.itemsize))


def map_bytes(
    queue: CommandQueue,
    buffer: claret.Buffer,
    flags: int,
    offset: int,
    size: int,
    wait_for: WaitList,
) -> MemoryMap:
    access, device = _map_access(flags), queue.device._device
    in_place = device.type == "cpu" and device.host_memory
    # The address of pinned, shared or the caller's memory is the point of mapping it.
    copy = not in_place and buffer.kind == "device"
    mapping = claret.Buffer.map(
        buffer, access, offset, size, copy=copy, queue=queue, after=wait_for, event=True
    )
    stays_valid = copy or buffer.kind == "host"
    detach = in_place or buffer.kind == "shared_fine" or (access == "r" and stays_valid)
    return MemoryMap(queue, mapping, detach)


@as_routine("clEnqueueMapBuffer")
def enqueue_map_buffer(
    queue: CommandQueue,
    buf: claret.Buffer,
    flags: int,
    offset: int,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: Literal["C", "F"] = "C",
    strides: Sequence[int] | None = None,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> tuple[NDArray[Any], Event]:
    """Maps part of a Buffer, and gives it as a NumPy array with an Event. It always waits."""
    layout = layout_of(shape, dtype, order, strides)
    mapped = map_bytes(queue, buf, flags, offset, layout.span, wait_for)
    return mapped._array(layout), mapped._event


@as_routine("clEnqueueMapImage")
def enqueue_map_image(
    queue: CommandQueue,
    img: Image,
    flags: int,
    origin: Sequence[int],
    region: Sequence[int],
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: Literal["C", "F"] = "C",
    strides: Sequence[int] | None = None,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> tuple[NDArray[Any], Event, int, int]:
    """Maps a region of an Image, and always waits for it.

    It gives a NumPy array, an Event, and the pitches of rows and of slices.
    """
    layout, access = layout_of(shape, dtype, order, strides), _map_access(flags)
    start, extents = region_of(img, origin, region)
    mapping = img.map(access, start, extents, copy=True, queue=queue, after=wait_for, event=True)
    pixels = mapping.array
    span = layout_of(pixels.shape, pixels.dtype, "C", pixels.strides).span
    if layout.span > span:
        raise ValueError(f"the array takes {layout.span} bytes, and the region has {span}")
    row = pixels.strides[-2] if pixels.ndim > 1 else span
    plane = pixels.strides[0] if pixels.ndim == 3 or img._kind == "1d_array" else 0
    mapped = MemoryMap(queue, mapping, detach=access == "r")
    return mapped._array(layout), mapped._event, row, plane
