"""Shared virtual memory. Claret holds it as buffers, so its commands are ordered like any other."""

import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import claret
import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._constants import map_flags, mem_flags, svm_mem_flags
from .._errors import as_routine, invalid
from .._runtime.contexts import CommandQueue, Context
from .._runtime.events import Event, WaitList, enqueue_marker
from .buffers import Buffer, enqueue_migrate_mem_objects, host_bytes
from .maps import MemoryMap, layout_of, map_bytes

_Memory = TypeVar("_Memory")
_READ_WRITE = map_flags.READ | map_flags.WRITE
_DRIVER_ALIGNMENT = 128  # that of the widest vector, which OpenCL promises
_allocations: "weakref.WeakValueDictionary[int, claret.Buffer]" = weakref.WeakValueDictionary()
# OpenCL ends a map by its address, so each allocation has its open maps here, with their addresses.
_open_maps: "weakref.WeakKeyDictionary[claret.Buffer, list[tuple[int, MemoryMap]]]" = (
    weakref.WeakKeyDictionary()
)


def _find_allocation(address: int, size: int) -> claret.Buffer | None:
    whole = _allocations.get(address)
    if whole is not None and size <= whole.nbytes:
        return whole
    for start, whole in list(_allocations.items()):
        if start <= address <= start + whole.nbytes - size:
            return whole
    return None


def find_shared(address: int, size: int) -> claret.Buffer | None:
    """The shared memory at an address."""
    whole = _find_allocation(address, size)
    if whole is None or size == whole.nbytes:
        return whole
    return whole.sub(address - whole.address, size)


def _maps_around(svm: "SVMPointer") -> list[tuple[int, MemoryMap]]:
    part = svm._shared_buffer()
    return _open_maps.setdefault(_find_allocation(part.address, part.nbytes) or part, [])


def enqueue_svm_map(
    queue: CommandQueue,
    is_blocking: bool,
    flags: int,
    svm: "SVMPointer",
    wait_for: WaitList = None,
    size: int | None = None,
) -> Event:
    """The memory stays mapped until enqueue_svm_unmap, or until it is freed."""
    mapped = SVMPointer.map(svm, queue, flags, is_blocking, wait_for, size)
    assert mapped._map is not None
    _maps_around(svm).append((svm.svm_ptr, mapped._map))
    return mapped.event


def enqueue_svm_unmap(queue: CommandQueue, svm: "SVMPointer", wait_for: WaitList = None) -> Event:
    """Ends the latest map that enqueue_svm_map made at this address, if there is one."""
    maps = _maps_around(svm)
    for entry in reversed(maps):
        if entry[0] == svm.svm_ptr:
            maps.remove(entry)
            return entry[1].release(queue, wait_for)
    return enqueue_marker(queue, wait_for)


@dataclass
class SVMMap(Generic[_Memory]):
    """Shared memory that the host may use until `release`, or the end of a `with` block."""

    svm: "SVMPointer"
    array: _Memory
    queue: CommandQueue
    event: Event
    _map: MemoryMap | None = None

    def release(self, queue: CommandQueue | None = None, wait_for: WaitList = None) -> Event:
        """Unmaps the memory, and gives the Event of that command."""
        if self._map is None:
            return enqueue_svm_unmap(queue or self.queue, self.svm, wait_for)
        return self._map.release(queue, wait_for)

    def __enter__(self) -> _Memory:
        return self.array

    def __exit__(self, *exception: object) -> None:
        if self._map is None or not self._map._released:
            self.release()


class _View:
    """Memory at an address, for NumPy, that keeps its owner alive."""

    def __init__(self, owner: object, address: int, size: int) -> None:
        self.owner = owner
        self.__array_interface__ = layout_of(size, np.uint8, "C", None).at(address)


class SVMPointer:
    """The base of all that stands for shared virtual memory."""

    def _shared_buffer(self) -> claret.Buffer:
        """What kernels and commands are given for it."""
        raise NotImplementedError

    @property
    def svm_ptr(self) -> int:
        """The memory's address, as an integer."""
        return self._shared_buffer().address

    @property
    def size(self) -> int:
        """The size of the memory in bytes."""
        return self._shared_buffer().nbytes

    @property
    def buf(self) -> NDArray[np.uint8]:
        """The memory as a NumPy array of bytes."""
        if not self.size:
            return np.empty(0, np.uint8)
        return np.asarray(_View((self, self._shared_buffer()), self.svm_ptr, self.size))

    @as_routine("clEnqueueSVMMap")
    def map(
        self,
        queue: CommandQueue,
        flags: int,
        is_blocking: bool = True,
        wait_for: WaitList = None,
        size: int | None = None,
    ) -> SVMMap[Any]:
        """Maps the memory for the host, as `flags` say, and gives an SVMMap. It always waits."""
        size = self.size if size is None else size
        mapped = map_bytes(queue, self._shared_buffer(), flags, 0, size, wait_for)
        return SVMMap(self, self._mapped(size), queue, mapped._event, mapped)

    def _mapped(self, size: int) -> Any:
        return self.buf[:size]

    def map_ro(
        self,
        queue: CommandQueue,
        is_blocking: bool = True,
        wait_for: WaitList = None,
        size: int | None = None,
    ) -> SVMMap[Any]:
        """Maps the memory for the host to read."""
        return self.map(queue, map_flags.READ, is_blocking, wait_for, size)

    def map_rw(
        self,
        queue: CommandQueue,
        is_blocking: bool = True,
        wait_for: WaitList = None,
        size: int | None = None,
    ) -> SVMMap[Any]:
        """Maps the memory for the host to read and write."""
        return self.map(queue, _READ_WRITE, is_blocking, wait_for, size)

    @as_routine("as_buffer")
    def as_buffer(
        self, ctx: Context, *, flags: int | None = None, size: int | None = None
    ) -> Buffer:
        """A Buffer over the same memory, or over its first `size` bytes."""
        whole = self._shared_buffer()
        made = Buffer.from_handle(whole if size in (None, whole.nbytes) else whole.sub(0, size))
        made._flags = (flags or mem_flags.READ_WRITE) | mem_flags.USE_HOST_PTR
        made._hostbuf = self.buf
        return made


class SVM(SVMPointer, Generic[_Memory]):
    """Marks a buffer object, such as an array from svm_empty, as lying in shared memory."""

    def __init__(self, mem: _Memory) -> None:
        self._mem = mem
        self._bytes = mem.buf if isinstance(mem, SVMPointer) else host_bytes(mem)
        self._buffer = find_shared(self.svm_ptr, self.size)

    @property
    def mem(self) -> _Memory:
        """The object that it was made from."""
        return self._mem

    @property
    def svm_ptr(self) -> int:
        """The address of that object's memory, as an integer."""
        return self._bytes.ctypes.data

    @property
    def size(self) -> int:
        """The size of that object's memory in bytes."""
        return self._bytes.size

    def _shared_buffer(self) -> claret.Buffer:
        if self._buffer is None:
            raise invalid("SVM", "the memory is not from svm_empty or an SVMAllocation")
        return self._buffer

    def _mapped(self, size: int) -> _Memory:
        return self.mem


class SVMAllocation(SVMPointer):
    """New shared virtual memory of `size` bytes, as `flags` of `svm_mem_flags` say."""

    _buffer: claret.Buffer | None

    @as_routine("clSVMAlloc")
    def __init__(
        self,
        context: Context,
        size: int,
        alignment: int,
        flags: int,
        queue: CommandQueue | None = None,
    ) -> None:
        if alignment & (alignment - 1):
            raise invalid("clSVMAlloc", f"the alignment {alignment} is not a power of two")
        kind: Any = "shared_fine" if flags & svm_mem_flags.SVM_FINE_GRAIN_BUFFER else "shared"
        spare = alignment if alignment > _DRIVER_ALIGNMENT and size else 0
        whole = claret.Buffer(size + spare, kind=kind, queue=context._queue())
        self._hold(whole.sub(-whole.address % spare, size) if spare else whole, queue)

    def _hold(self, buffer: claret.Buffer, queue: CommandQueue | None) -> None:
        self._buffer, self._queue, self._address = buffer, queue, buffer.address
        _allocations[buffer.address] = buffer

    def _shared_buffer(self) -> claret.Buffer:
        if self._buffer is None:
            raise invalid("SVMAllocation", "the memory has been released")
        return self._buffer

    def release(self) -> None:
        """Frees the memory, once the queued commands that use it have ended."""
        self._shared_buffer()
        self._buffer = None

    def enqueue_release(
        self, queue: CommandQueue | None = None, wait_for: WaitList = None
    ) -> Event:
        """Frees the memory after a queue's earlier commands, and gives an Event."""
        queue = queue or self._queue
        if queue is None:
            raise invalid("enqueue_release", "no queue is given, and the memory is bound to none")
        # Kernels may reach it through pointers, of which Claret knows nothing.
        event = enqueue_marker(queue, wait_for)
        event.on_end(lambda event, memory: None, self._shared_buffer())
        self.release()
        return event

    def bind_to_queue(self, queue: CommandQueue) -> None:
        """Makes `queue` the one on which `enqueue_release` runs by default."""
        self._queue = queue

    def unbind_from_queue(self) -> None:
        """Forgets the queue that the memory was bound to."""
        self._queue = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SVMAllocation) and other._address == self._address

    def __hash__(self) -> int:
        return self._address


class _ArrayAllocation(SVMAllocation):
    __array_interface__: dict[str, Any]


def svm_empty(
    ctx: Context,
    flags: int,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: Literal["C", "F"] = "C",
    alignment: int | None = None,
    queue: CommandQueue | None = None,
) -> NDArray[Any]:
    """A NumPy array in shared memory, whose base is an SVMAllocation."""
    layout = layout_of(shape, dtype, order, None)
    memory = _ArrayAllocation(ctx, max(layout.span, 1), alignment or 0, flags, queue)
    memory.__array_interface__ = layout.at(memory.svm_ptr)
    return np.asarray(memory)


def svm_empty_like(
    ctx: Context, flags: int, ary: NDArray[Any], alignment: int | None = None
) -> NDArray[Any]:
    """A NumPy array in shared memory, with the shape, dtype and order of `ary`."""
    order: Any = "F" if ary.flags.f_contiguous and not ary.flags.c_contiguous else "C"
    return svm_empty(ctx, flags, ary.shape, ary.dtype, order, alignment)


_COARSE = svm_mem_flags.READ_WRITE
_FINE = svm_mem_flags.READ_WRITE | svm_mem_flags.SVM_FINE_GRAIN_BUFFER


def csvm_empty(
    ctx: Context,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: Literal["C", "F"] = "C",
    alignment: int | None = None,
    queue: CommandQueue | None = None,
) -> NDArray[Any]:
    """A NumPy array in coarse-grained shared memory, which the host must map to use."""
    return svm_empty(ctx, _COARSE, shape, dtype, order, alignment, queue)


def csvm_empty_like(ctx: Context, ary: NDArray[Any], alignment: int | None = None) -> NDArray[Any]:
    """A NumPy array like `ary` in coarse-grained shared memory."""
    return svm_empty_like(ctx, _COARSE, ary, alignment)


def fsvm_empty(
    ctx: Context,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: Literal["C", "F"] = "C",
    alignment: int | None = None,
    queue: CommandQueue | None = None,
) -> NDArray[Any]:
    """A NumPy array in fine-grained shared memory, which needs no mapping."""
    return svm_empty(ctx, _FINE, shape, dtype, order, alignment, queue)


def fsvm_empty_like(ctx: Context, ary: NDArray[Any], alignment: int | None = None) -> NDArray[Any]:
    """A NumPy array like `ary` in fine-grained shared memory."""
    return svm_empty_like(ctx, _FINE, ary, alignment)


def enqueue_svm_migrate_mem(
    queue: CommandQueue, svms: Iterable[SVMPointer], flags: int, wait_for: WaitList = None
) -> Event:
    """Moves shared memory to the queue's device, or to the host, and gives an Event."""
    buffers = [svm._shared_buffer() for svm in svms]
    return enqueue_migrate_mem_objects(queue, buffers, flags, wait_for)
