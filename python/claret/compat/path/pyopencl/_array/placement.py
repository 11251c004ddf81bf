"""An Array's placement: the queue that its operations run on, and their results' allocator."""

import itertools
import weakref
from collections.abc import Callable
from typing import Any

import claret

from .._errors import translate
from .._memory.allocators import MemoryPool, PooledBuffer
from .._memory.buffers import Buffer
from .._memory.svm import SVMPointer
from .._runtime.contexts import CommandQueue, Context
from .._runtime.events import WaitList


class Placement:
    """Results inherit it from their first operand.

    `queue` is the program's, and may be None. `claret_queue` is the one that Claret is given, which
    takes its memory from the allocator.
    """

    __slots__ = ("queue", "context", "allocator", "claret_queue", "__weakref__")

    def __init__(
        self,
        queue: CommandQueue | None,
        context: Context,
        allocator: Any,
        claret_queue: claret.Queue,
    ) -> None:
        self.queue, self.context, self.allocator, self.claret_queue = (
            queue,
            context,
            allocator,
            claret_queue,
        )

    def without_queue(self) -> "Placement":
        return Placement(None, self.context, self.allocator, self.claret_queue)

    def wait_for(self, events: WaitList) -> None:
        if events:
            self.claret_queue.barrier(events)

    def create(self, function: Callable[..., claret.Array], *args: Any) -> claret.Array:
        try:
            return function(*args, device=self.claret_queue)
        except (MemoryError, claret.Error) as error:
            raise translate(error, "clCreateBuffer") from None

    @property
    def buffer_class(self) -> type[Buffer]:
        return PooledBuffer if isinstance(self.allocator, MemoryPool) else Buffer


# Each placement keeps both objects alive, and so their ids in use.
_with_allocators: "weakref.WeakValueDictionary[tuple[int, int], Placement]" = (
    weakref.WeakValueDictionary()
)
_lent: "weakref.WeakValueDictionary[int, Buffer]" = weakref.WeakValueDictionary()


def placement_of(cq: CommandQueue | Context, allocator: Any = None) -> Placement:
    if isinstance(cq, CommandQueue):
        placement = Placement(cq, cq.context, allocator, cq)
    elif isinstance(cq, Context):
        placement = Placement(None, cq, allocator, cq._queue())
    else:
        raise TypeError(f"an array needs a CommandQueue or a Context, not {type(cq).__name__}")
    if allocator is None:
        return placement
    key = id(cq), id(allocator)
    if known := _with_allocators.get(key):
        return known
    placement.claret_queue = _allocating(placement.claret_queue, allocator)
    _with_allocators[key] = placement
    return placement


def _allocating(queue: claret.Queue, allocator: Any) -> claret.Queue:
    if type(allocator) is MemoryPool:
        return claret.Queue.from_handle(queue, pool=allocator._pool)
    if not callable(allocator):
        raise TypeError(f"an allocator must be callable, and {type(allocator).__name__} is not")
    # The collector cannot see through the queue, and an allocator's owner often has its arrays.
    try:
        find: Callable[[], Any] = weakref.ref(allocator)
    except TypeError:
        find = itertools.repeat(allocator).__next__

    def allocate(nbytes: int, own: claret.Queue) -> claret.Buffer:
        alive = find()
        data = None if alive is None else alive(nbytes)
        return claret.Buffer(nbytes, queue=own) if is_placeholder(data) else _lend(data)

    return claret.Queue.from_handle(queue, allocator=allocate)


def _lend(data: Any) -> claret.Buffer:
    """Claret keeps this object while it uses the memory, and so the allocator's own too."""
    lent = Buffer.from_handle(memory_of(data))
    vars(lent)["_owner"] = data
    _lent[hash(lent)] = lent
    return lent


def lender_of(buffer: claret.Buffer) -> Any:
    """The allocator's own object for this memory, or None."""
    for whole in (buffer, None if buffer.offset else buffer.base):
        if whole is not None and (lent := _lent.get(hash(whole))) == whole:
            return vars(lent)["_owner"]
    return None


def is_placeholder(data: Any) -> bool:
    """What a lazy allocator gives, whose program assigns base_data later."""
    return data is None or isinstance(data, int) or type(data) is object


def memory_of(data: Any) -> claret.Buffer:
    if isinstance(data, claret.Buffer):
        return data
    if isinstance(data, SVMPointer):
        return data._shared_buffer()
    raise TypeError(f"an array's memory is a Buffer or shared memory, not {type(data).__name__}")
