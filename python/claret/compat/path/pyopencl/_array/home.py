"""Where an Array's operations run, and where the memory of their results comes from."""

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


class Home:
    """Results inherit it from their first operand. `engine` is the queue that Claret is given."""

    __slots__ = ("queue", "context", "allocator", "engine", "__weakref__")

    def __init__(
        self, queue: CommandQueue | None, context: Context, allocator: Any, engine: claret.Queue
    ) -> None:
        self.queue, self.context, self.allocator, self.engine = queue, context, allocator, engine

    def without_queue(self) -> "Home":
        return Home(None, self.context, self.allocator, self.engine)

    def wait_for(self, events: WaitList) -> None:
        if events:
            self.engine.barrier(events)

    def create(self, function: Callable[..., claret.Array], *args: Any) -> claret.Array:
        try:
            return function(*args, device=self.engine)
        except (MemoryError, claret.Error) as error:
            raise translate(error, "clCreateBuffer") from None

    @property
    def buffer_class(self) -> type[Buffer]:
        return PooledBuffer if isinstance(self.allocator, MemoryPool) else Buffer


# Each home keeps both objects alive, and so their ids in use.
_with_allocators: "weakref.WeakValueDictionary[tuple[int, int], Home]" = (
    weakref.WeakValueDictionary()
)


def home_of(cq: CommandQueue | Context, allocator: Any = None) -> Home:
    if isinstance(cq, CommandQueue):
        home = Home(cq, cq.context, allocator, cq)
    elif isinstance(cq, Context):
        home = Home(None, cq, allocator, cq._queue())
    else:
        raise TypeError(f"an array needs a CommandQueue or a Context, not {type(cq).__name__}")
    if allocator is None:
        return home
    key = id(cq), id(allocator)
    if known := _with_allocators.get(key):
        return known
    home.engine = _allocating(home.engine, allocator)
    _with_allocators[key] = home
    return home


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
        return claret.Buffer(nbytes, queue=own) if alive is None else _lend(alive(nbytes))

    return claret.Queue.from_handle(queue, allocator=allocate)


def _lend(data: Any) -> claret.Buffer:
    """Claret keeps this object while it uses the memory, and so the allocator's own too."""
    lent = Buffer.from_handle(memory_of(data))
    vars(lent)["_owner"] = data
    return lent


def memory_of(data: Any) -> claret.Buffer:
    if isinstance(data, claret.Buffer):
        return data
    if isinstance(data, SVMPointer):
        return data._shared_buffer()
    raise TypeError(f"an array's memory is a Buffer or shared memory, not {type(data).__name__}")
