"""PyOpenCL's MemoryObject and Buffer, and helpers for host memory. A Buffer is also Claret's."""

import math
import threading
import warnings
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

import claret
import numpy as np
from claret import _core
from numpy.typing import DTypeLike, NDArray

from .._constants import mem_flags, mem_object_type, status_code
from .._constants.keys import mem_info
from .._errors import as_routine, failure, invalid, unsupported
from .._runtime import queries
from .._runtime.contexts import CommandQueue, Context, context_for
from .._runtime.events import Event, WaitList, enqueue_barrier, enqueue_marker
from .._runtime.queries import Handle, Overridable, add_attributes, ask

KERNEL_ACCESS = mem_flags.READ_WRITE | mem_flags.READ_ONLY | mem_flags.WRITE_ONLY
HOST_DATA = mem_flags.USE_HOST_PTR | mem_flags.COPY_HOST_PTR
_FLAGS_OF_KINDS = {"device": 0, "pinned": mem_flags.ALLOC_HOST_PTR}
_exporting = threading.Lock()


def host_bytes(host: Any) -> NDArray[np.uint8]:
    """The memory of a contiguous buffer object, in its own order."""
    array = host if isinstance(host, np.ndarray) else np.asarray(memoryview(host))
    if not array.flags.forc:
        raise ValueError("the host memory is not contiguous")
    if array.dtype.hasobject:
        raise TypeError("the host memory holds Python objects")
    return array.ravel("K").view(np.uint8)


def dense_strides(shape: Sequence[int], itemsize: int, order: str) -> list[int]:
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    axes, shape = range(len(shape)), [max(length, 1) for length in shape]
    return [itemsize * math.prod(shape[k + 1 :] if order == "C" else shape[:k]) for k in axes]


def span_of(shape: Sequence[int], strides: Sequence[int], itemsize: int) -> int:
    """Bytes from the first element to the end of the farthest."""
    if min(shape, default=1) < 0:
        raise ValueError(f"the shape {tuple(shape)} has a negative length")
    reach = sum((length - 1) * max(step, 0) for length, step in zip(shape, strides, strict=True))
    return reach + itemsize if all(shape) else 0


def check_flags(routine: str, flags: int, hostbuf: object) -> None:
    access = flags & KERNEL_ACCESS
    copied = flags & (mem_flags.ALLOC_HOST_PTR | mem_flags.COPY_HOST_PTR)
    if access & (access - 1) or (flags & mem_flags.USE_HOST_PTR and copied):
        raise invalid(routine, f"{mem_flags.to_string(flags)} exclude each other")
    if (hostbuf is None) == bool(flags & HOST_DATA):
        if hostbuf is not None:
            warnings.warn("hostbuf is given, but no flag says what for", stacklevel=4)
        message = "hostbuf goes with USE_HOST_PTR or COPY_HOST_PTR"
        raise failure(routine, status_code.INVALID_HOST_PTR, message)


class MemoryObjectHolder(Handle):
    """The base of all that stands for one of OpenCL's memory objects."""

    _release_routine = "clReleaseMemObject"
    _flags: int | None = None  # as given; kernels get Claret's buffers for reading and writing
    _hostbuf: Any = None

    if TYPE_CHECKING:
        flags: int
        size: int
        handle: int

    def _raw(self) -> int:
        return self.handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Any:
        from .images import Image
        from .pipes import Pipe

        kind = ask("clGetMemObjectInfo", raw, mem_info.TYPE, {})
        if kind == mem_object_type.PIPE:
            return Pipe._retaining(raw)
        is_buffer = kind == mem_object_type.BUFFER
        usable = known is not None and not known._released
        made = (Buffer if is_buffer else Image).from_handle(known if usable else raw)
        if usable:
            made._flags = known._flags
        else:
            Handle._exchanged.pop((cls._release_routine, raw), None)
            made._flags = ask("clGetMemObjectInfo", raw, mem_info.FLAGS, {})
        return made

    @as_routine("clGetMemObjectInfo")
    def get_info(self, param: int) -> Any:
        """The answer to a query of `mem_info`."""
        if param == mem_info.FLAGS and self._flags is not None:
            return self._flags
        if param == mem_info.HOST_PTR:
            raise invalid("get_info", "use get_host_array for the host's memory")
        return ask("clGetMemObjectInfo", self.handle, param, _DECODERS)

    @as_routine("get_host_array")
    def get_host_array(
        self, shape: int | Sequence[int], dtype: DTypeLike, order: Literal["C", "F"] = "C"
    ) -> NDArray[Any]:
        """A NumPy view of the host's memory under an object that was made with USE_HOST_PTR."""
        memory = self._host_memory() if self.flags & mem_flags.USE_HOST_PTR else None
        if memory is None:
            raise invalid("get_host_array", "it needs memory that was made with USE_HOST_PTR")
        view = np.ndarray(shape, dtype, memory, order=order)
        # NumPy makes the object with the interface the array's base, so that must keep the memory.
        with _exporting:
            vars(self).update(
                _exported=memory,
                __array_interface__=view.__array_interface__ | {"descr": view.dtype},
            )
            try:
                return np.asarray(self)
            finally:
                del vars(self)["__array_interface__"]

    def _host_memory(self) -> NDArray[Any] | None:
        return None if self._hostbuf is None else host_bytes(self._hostbuf)


_DECODERS = {
    mem_info.CONTEXT: queries.handle_of(Context.from_int_ptr),
    mem_info.ASSOCIATED_MEMOBJECT: queries.handle_of(MemoryObjectHolder.from_int_ptr),
    mem_info.PROPERTIES: queries.words,
    mem_info.DEVICE_ADDRESS_EXT: queries.words,
}
add_attributes(MemoryObjectHolder, mem_info)


class MemoryObject(MemoryObjectHolder):
    """The base of Buffer, Image and Pipe, which can be released early."""

    _released = False

    @property
    def hostbuf(self) -> Any:
        """The host's object that was given with USE_HOST_PTR, or None."""
        return self._hostbuf

    def release(self) -> None:
        """Gives up this reference. Arrays and queued commands keep their own."""
        if self._released:
            raise invalid("MemoryObject.release", "the memory has already been released")
        self._released = True
        self.__dict__.pop("_hostbuf", None)
        self.__dict__.pop("_whole", None)
        super().release()  # type: ignore[misc]


# Claret allows one buffer over any host memory, so a second one becomes a part of the first.
_over_host: "weakref.WeakValueDictionary[int, claret.Buffer]" = weakref.WeakValueDictionary()


def buffer_over(queue: claret.Queue, memory: NDArray[np.uint8]) -> tuple[claret.Buffer, int]:
    """A buffer that holds the host's memory, and the offset of that in it."""
    start = memory.ctypes.data
    try:
        made = _over_host[start] = claret.Buffer(data=memory, kind="host", queue=queue)
    except ValueError:
        for address, other in list(_over_host.items()):
            inside = address <= start <= address + other.nbytes - memory.size
            if inside and other.context == queue.context:
                return other, start - address
        raise
    return made, 0


class Buffer(MemoryObject, claret.Buffer):
    """Device memory of `size` bytes, or as large as `hostbuf`, as `flags` of `mem_flags` say."""

    _whole: claret.Buffer

    @as_routine("clCreateBuffer")
    def __new__(
        cls,
        context: Context,
        flags: int,
        size: int = 0,
        hostbuf: Any = None,
        *,
        properties: Sequence[int] | None = None,
    ) -> Self:
        check_flags("clCreateBuffer", flags, hostbuf)
        if properties:
            raise unsupported("clCreateBufferWithProperties", "a buffer's properties are")
        queue = context._queue()
        data = None if hostbuf is None else host_bytes(hostbuf)
        if data is not None:
            if size > data.size:
                raise invalid("Buffer", f"the size {size} passes that of hostbuf, {data.size}")
            size = size or data.size
        if not 0 < size <= queue.device.max_allocation:
            message = f"{size} is not between 1 and {queue.device.max_allocation} bytes"
            raise failure("clCreateBuffer", status_code.INVALID_BUFFER_SIZE, message)
        if data is not None and flags & mem_flags.USE_HOST_PTR:
            self = cls._using(queue, data[:size], flags)
            self._hostbuf = hostbuf
        else:
            kind: Any = "pinned" if flags & mem_flags.ALLOC_HOST_PTR else "device"
            self = claret.Buffer.__new__(cls, size, data=data, kind=kind, queue=queue)
        self._flags = flags
        return self

    @classmethod
    def _using(cls, queue: claret.Queue, memory: NDArray[np.uint8], flags: int) -> Self:
        try:
            whole, offset = buffer_over(queue, memory)
        except ValueError:
            if not flags & mem_flags.READ_ONLY:
                raise
            # OpenCL lets a driver keep a copy, too.
            return claret.Buffer.__new__(cls, data=memory, queue=queue)
        is_all = memory.size == whole.nbytes
        self = cls.from_handle(whole if is_all else whole.sub(offset, memory.size))
        self._whole = whole
        return self

    size = claret.Buffer.nbytes
    offset = claret.Buffer.offset
    map_count = claret.Buffer.map_count
    nbytes: Any = Overridable(claret.Buffer.nbytes)
    queue: Any = Overridable(claret.Buffer.queue)

    @property
    def context(self) -> Context:  # type: ignore[override]
        """The Context that owns the memory."""
        return context_for(claret.Buffer.context.__get__(self))  # type: ignore[attr-defined]

    @as_routine("clGetMemObjectInfo")
    def get_info(self, param: int) -> Any:
        """The answer to a query of `mem_info`."""
        if param == mem_info.FLAGS and self._flags is None:
            return mem_flags.READ_WRITE | _FLAGS_OF_KINDS.get(self.kind, mem_flags.USE_HOST_PTR)
        if param == mem_info.ASSOCIATED_MEMOBJECT:
            return None if self.base is None else Buffer.from_handle(self.base)
        if param == mem_info.TYPE:
            return mem_object_type.BUFFER
        if param in (mem_info.SIZE, mem_info.OFFSET, mem_info.MAP_COUNT, mem_info.CONTEXT):
            return getattr(self, mem_info.to_string(param).lower())
        return super().get_info(param)

    def _host_memory(self) -> NDArray[Any] | None:
        return super()._host_memory() if self.host is None else self.host

    @as_routine("clCreateSubBuffer")
    def get_sub_region(self, origin: int, size: int, flags: int = 0) -> "Buffer":
        """A Buffer for `size` bytes of this one from `origin`, which need not be aligned."""
        if size <= 0:
            raise failure("clCreateSubBuffer", status_code.INVALID_BUFFER_SIZE)
        part = Buffer.from_handle(self.sub(origin, size))
        part._flags = flags | self.flags & ~(KERNEL_ACCESS if flags & KERNEL_ACCESS else 0)
        return part

    def __getitem__(self, slc: slice) -> "Buffer":
        if not isinstance(slc, slice) or slc.step not in (None, 1):
            raise invalid("Buffer.__getitem__", "it takes a slice with a step of 1")
        start, stop, _ = slc.indices(self.size)
        return self.get_sub_region(start, stop - start)


@dataclass(slots=True)
class DevicePointerEXT:
    """An address in a device's memory, as an integer."""

    address: int


@as_routine("clEnqueueMigrateMemObjects")
def enqueue_migrate_mem_objects(
    queue: CommandQueue,
    mem_objects: Iterable[claret.Buffer | claret.Image],
    flags: int = 0,
    wait_for: WaitList = None,
) -> Event:
    """Moves memory objects to the queue's device, or to the host, and gives an Event."""
    if wait_for:
        enqueue_barrier(queue, wait_for)
    for memory in mem_objects:
        if isinstance(memory, claret.Image):
            handle = claret.Image.from_handle(memory, queue).handle
        elif memory.base is None:
            handle = claret.Buffer.from_handle(memory, queue).handle
        else:
            continue  # a part goes where its whole does
        if handle:
            _core._migrate(queue.handle, handle, flags)
    return enqueue_marker(queue)
