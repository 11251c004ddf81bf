"""The allocators and memory pools of pyopencl.tools. A MemoryPool wraps one of Claret's pools."""

import collections
import contextlib

import claret

from .._constants import mem_flags as flag
from .._constants import svm_mem_flags
from .._errors import MemoryError, as_routine, invalid
from .._runtime.contexts import CommandQueue, Context
from .._runtime.events import Event, WaitList
from .buffers import Buffer
from .svm import SVMAllocation


class AllocatorBase:
    """The base of the allocators, which give a Buffer when called with its size."""

    def __init__(self, context: Context, flags: int) -> None:
        if flags & (flag.USE_HOST_PTR | flag.COPY_HOST_PTR):
            raise invalid("Allocator", "an allocator has no host memory to use or copy")
        self._context, self._flags = context, flags

    def __call__(self, size: int) -> Buffer | None:
        """Gives None for a size of zero."""
        return Buffer(self._context, self._flags, size) if size else None


class DeferredAllocator(AllocatorBase):
    """Claret reports a shortage at once, so this one is as immediate as the other."""

    def __init__(self, context: Context, mem_flags: int = flag.READ_WRITE) -> None:
        super().__init__(context, mem_flags)


class ImmediateAllocator(AllocatorBase):
    """An allocator for a queue's context, which reports a shortage at once."""

    def __init__(self, queue: CommandQueue, mem_flags: int = flag.READ_WRITE) -> None:
        super().__init__(queue.context, mem_flags)
        self._queue = queue


class PooledBuffer(Buffer):
    """Goes back to its pool once no array uses it. Claret tracks its queues, so none is bound."""

    def bind_to_queue(self, queue: CommandQueue) -> None:
        """Does nothing, since Claret knows which queues use a buffer."""

    def unbind_from_queue(self) -> None:
        """Does nothing, since no queue is ever bound."""


class _SizeClasses:
    def bin_number(self, size: int) -> int:
        """The size class of a request for so many bytes."""
        return claret.Pool.bin_number(size)

    def alloc_size(self, bin_nr: int) -> int:
        """The bytes in a block of this size class."""
        return claret.Pool.alloc_size(bin_nr)


class MemoryPool(_SizeClasses):
    """An allocator that keeps released memory for reuse. Its size classes are Claret's."""

    def __init__(self, allocator: AllocatorBase, leading_bits_in_bin_id: int = 4) -> None:
        if not isinstance(allocator, AllocatorBase):
            raise TypeError("a pool needs an ImmediateAllocator or a DeferredAllocator")
        context = allocator._context
        self._queue: claret.Queue = getattr(allocator, "_queue", None) or context._queue()
        self._pool = claret.Pool(context)

    @as_routine("MemoryPool.allocate")
    def allocate(self, size: int) -> PooledBuffer:
        """A PooledBuffer of `size` bytes, which returns here when it is dropped."""
        return PooledBuffer.from_handle(self._pool.allocate(size, self._queue))

    __call__ = allocate

    def free_held(self) -> None:
        """Returns the blocks that are kept for reuse to the driver."""
        self._pool.free_held()

    def stop_holding(self) -> None:
        """Frees the kept blocks, and keeps none from now on."""
        self._pool.stop_holding()

    @property
    def held_blocks(self) -> int:
        """The number of blocks that are kept for reuse."""
        return self._pool.stats.held_blocks

    @property
    def active_blocks(self) -> int:
        """The number of blocks in use."""
        return self._pool.stats.active_blocks

    @property
    def managed_bytes(self) -> int:
        """The bytes of all blocks, in use or kept."""
        stats = self._pool.stats
        return stats.active_bytes + stats.held_bytes

    @property
    def active_bytes(self) -> int:
        """The number of bytes in use."""
        return self._pool.stats.active_bytes


class _TestMemoryPool(_SizeClasses):
    """A pool without memory, for trying sizes that no device has. Each block is freed at once."""

    def __init__(self, leading_bits_in_bin_id: int = 4) -> None:
        self._held_bins: set[int] = set()

    def allocate(self, size: int) -> None:
        self._held_bins.add(self.bin_number(size))

    @property
    def held_blocks(self) -> int:
        return len(self._held_bins)

    @property
    def managed_bytes(self) -> int:
        return sum(map(self.alloc_size, self._held_bins))


class SVMAllocator:
    """An allocator of shared virtual memory, which gives an SVMAllocation for a size."""

    def __init__(
        self,
        context: Context,
        alignment: int = 0,
        flags: int = svm_mem_flags.READ_WRITE,
        queue: CommandQueue | None = None,
    ) -> None:
        self._context, self._alignment, self._flags, self._queue = context, alignment, flags, queue

    def __call__(self, size: int) -> SVMAllocation:
        return SVMAllocation(self._context, size, self._alignment, self._flags, self._queue)


class PooledSVM(SVMAllocation):
    """Shared virtual memory from an SVMPool."""

    def __init__(self, pool: "SVMPool", block: SVMAllocation, size: int) -> None:
        whole = block._shared_buffer()
        self._block, self._pool = block, pool
        self._buffer, self._queue, self._address = whole.sub(0, size), block._queue, whole.address
        pool._active[id(self)] = size, whole.nbytes

    def release(self) -> None:
        """Gives the memory back to its pool."""
        super().release()
        del self._pool._active[id(self)]
        if self._pool._holding:
            self._pool._held[self._block.size].append(self._block)
        del self._block

    def enqueue_release(
        self, queue: CommandQueue | None = None, wait_for: WaitList = None
    ) -> Event:
        """Gives the memory back to its pool in a queue's order, and gives an Event."""
        return super().enqueue_release(queue or self._pool._any_queue(self._queue), wait_for)

    def __del__(self) -> None:
        if self._buffer is not None:
            self.release()


class SVMPool(_SizeClasses):
    """An allocator that keeps released shared virtual memory for reuse.

    Claret's pools hold device memory only. Commands on a reused block stay in order.
    """

    def __init__(self, allocator: SVMAllocator, leading_bits_in_bin_id: int = 4) -> None:
        self._allocator, self._holding = allocator, True
        self._held: dict[int, list[SVMAllocation]] = collections.defaultdict(list)
        self._active: dict[int, tuple[int, int]] = {}  # the bytes asked for, and the block's

    def _any_queue(self, queue: CommandQueue | None) -> CommandQueue:
        return queue or CommandQueue.from_handle(self._allocator._context._queue())

    def __call__(self, size: int) -> PooledSVM:
        block_size = self.alloc_size(self.bin_number(size))
        with contextlib.suppress(IndexError):
            return PooledSVM(self, self._held[block_size].pop(), size)
        with contextlib.suppress(MemoryError):
            return PooledSVM(self, self._allocator(block_size), size)
        self.free_held()
        return PooledSVM(self, self._allocator(block_size), size)

    def free_held(self) -> None:
        """Frees the blocks that are kept for reuse."""
        self._held.clear()

    def stop_holding(self) -> None:
        """Frees the kept blocks, and keeps none from now on."""
        self._holding = False
        self.free_held()

    @property
    def held_blocks(self) -> int:
        """The number of blocks that are kept for reuse."""
        return sum(map(len, list(self._held.values())))

    @property
    def active_blocks(self) -> int:
        """The number of blocks in use."""
        return len(self._active)

    @property
    def managed_bytes(self) -> int:
        """The bytes of all blocks, in use or kept."""
        held = sum(size * len(blocks) for size, blocks in list(self._held.items()))
        return held + sum(size for _, size in list(self._active.values()))

    @property
    def active_bytes(self) -> int:
        """The number of bytes in use, as they were asked for."""
        return sum(size for size, _ in list(self._active.values()))
