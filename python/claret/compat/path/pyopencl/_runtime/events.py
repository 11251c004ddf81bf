"""PyOpenCL's Event, UserEvent and NannyEvent, with markers and barriers."""

import functools
import operator
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import claret

from .._constants import command_execution_status, status_code
from .._constants.keys import event_info, profiling_info
from .._errors import as_routine, failure, invalid, translate
from . import queries
from .contexts import CommandQueue, Context
from .queries import Handle, add_attributes, ask

WaitList = Sequence["Event"] | None

_STATUSES = {
    "queued": command_execution_status.QUEUED,
    "submitted": command_execution_status.SUBMITTED,
    "running": command_execution_status.RUNNING,
    "complete": command_execution_status.COMPLETE,
    "failed": status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
}
_DECODERS = {
    event_info.COMMAND_QUEUE: queries.handle_of(CommandQueue.from_int_ptr),
    event_info.CONTEXT: queries.handle_of(Context.from_int_ptr),
}
_TIMES = {
    profiling_info.QUEUED: "queued",
    profiling_info.SUBMIT: "submitted",
    profiling_info.START: "started",
    profiling_info.END: "ended",
    profiling_info.COMPLETE: "ended",
}


class Event(Handle, claret.Event):
    """Follows one command through its queue. `from_handle` makes one from a `claret.Event`."""

    __slots__ = ()
    _release_routine = "clReleaseEvent"

    def __new__(cls, *args: object) -> Self:
        raise TypeError("an Event comes from a command; see UserEvent")

    def _raw(self) -> int:
        return self.handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Self:
        return cls.from_handle(known or raw)

    def wait(self) -> None:
        """Waits for the command, and raises its failure."""
        try:
            claret.Event.wait(self)
        except Exception as error:
            raise translate(error, "clWaitForEvents") from None

    @as_routine("clGetEventInfo")
    def get_info(self, param: int) -> Any:
        """The answer to a query of `event_info`."""
        if param == event_info.COMMAND_EXECUTION_STATUS:
            return _STATUSES[self.state]
        return ask("clGetEventInfo", self.handle, param, _DECODERS)

    @as_routine("clGetEventProfilingInfo")
    def get_profiling_info(self, param: int) -> int:
        """Waits for the command, and gives one of its times of `profiling_info`, in nanoseconds."""
        routine = "clGetEventProfilingInfo"
        if param not in _TIMES:
            raise invalid(routine, f"{param} is not in profiling_info")
        try:
            nanoseconds: int = getattr(self.times, _TIMES[param])
        except (ValueError, claret.UnsupportedError) as error:
            raise failure(routine, status_code.PROFILING_INFO_NOT_AVAILABLE, str(error)) from None
        return nanoseconds

    @property
    def profile(self) -> "ProfilingInfoGetter":
        """An object with the command's times as attributes, such as `start` and `end`."""
        return ProfilingInfoGetter(self)

    @as_routine("clSetEventCallback")
    def set_callback(self, type: int, cb: Callable[[int], object]) -> None:
        """Calls cb(status) on another thread, once the command has ended."""
        if not command_execution_status.COMPLETE <= type <= command_execution_status.SUBMITTED:
            raise invalid("clSetEventCallback", f"{type} is not a status that can be waited for")

        # Claret's waits include its callbacks. PyOpenCL's do not, so cb may need the waiter's lock.
        def start(event: claret.Event) -> None:
            status = type if event.state == "complete" else _STATUSES["failed"]
            threading.Thread(target=cb, args=(status,), daemon=True).start()

        self.on_end(start)


class ProfilingInfoGetter:
    """An event's times in nanoseconds, with an attribute for each of `profiling_info`."""

    def __init__(self, event: Event) -> None:
        self.event = event

    def get_info(self, param: int) -> int:
        """The answer to a query of `profiling_info`."""
        return self.event.get_profiling_info(param)


add_attributes(Event, event_info)
add_attributes(ProfilingInfoGetter, profiling_info)


class NannyEvent(Event):
    """The event of a transfer with host memory, which Claret keeps alive until it ends."""

    __slots__ = ("_ward",)
    _ward: Callable[[], object]  # It must not keep the memory once the transfer has ended.

    def get_ward(self) -> object:
        """The host's object of the transfer, or None once that has ended."""
        return None if self.done else self._ward()


class _WaitingNannyEvent(NannyEvent):
    """Waits for the transfer when it is dropped, as programs expect from PyOpenCL.

    It does not wait for one that a user event holds back, since that might never end.
    """

    __slots__ = ()
    __del__ = claret.Event._settle


def nanny(event: claret.Event | None, ward: object, has_ended: bool) -> NannyEvent:
    made = (NannyEvent if has_ended else _WaitingNannyEvent).from_handle(event)  # type: ignore[arg-type]
    if has_ended:
        return made
    try:
        made._ward = weakref.ref(ward)
    except TypeError:
        kept = {"ward": ward}
        made._ward = functools.partial(kept.get, "ward")
        made.on_end(lambda event: kept.clear())
    return made


def event_for(event: claret.Event | None) -> Event:
    """Wraps the result of one of Claret's commands that was called with event=True."""
    return Event.from_handle(event)  # type: ignore[arg-type]


class _SpanEvent(Event):
    """A marker after some work, which reports the time since a marker before it."""

    __slots__ = ("_before",)
    _before: Event

    def get_profiling_info(self, param: int) -> int:
        if param == profiling_info.START:
            return self._before.get_profiling_info(profiling_info.END)
        is_earlier = param in (profiling_info.QUEUED, profiling_info.SUBMIT)
        return Event.get_profiling_info(self._before if is_earlier else self, param)


class Stopwatch:
    """Makes the event of operations on arrays, which have none of their own."""

    def __init__(self, queue: claret.Queue) -> None:
        self._queue = queue
        self._before = event_for(queue.marker()) if queue.profiled else None

    def stop(self) -> Event:
        if self._before is None:
            return event_for(self._queue.marker())
        event = _SpanEvent.from_handle(self._queue.marker())
        event._before = self._before
        return event


class UserEvent(Event):
    """An event that the program itself ends, with `set_status`."""

    _failure: int | None = None

    @as_routine("clCreateUserEvent")
    def __new__(cls, context: Context) -> Self:
        return claret.Event.__new__(cls, context)

    @as_routine("clSetUserEventStatus")
    def set_status(self, status: int) -> None:
        """Completes the event, or with a negative status fails it."""
        if operator.index(status) > 0:
            raise invalid("clSetUserEventStatus", "the status must be COMPLETE or negative")
        if self.done:
            raise failure("clSetUserEventStatus", status_code.INVALID_OPERATION, "it is set")
        if status:
            self._failure = status
            self.fail(f"a user event was set to {status_code.to_string(status, '%d')}")
        else:
            self.complete()

    def get_info(self, param: int) -> Any:
        """The answer to a query of `event_info`."""
        if param == event_info.COMMAND_EXECUTION_STATUS and self._failure:
            return self._failure
        return super().get_info(param)


@as_routine("clWaitForEvents")
def wait_for_events(events: Iterable[Event]) -> None:
    """Waits for all the events, and raises the first failure."""
    claret.wait_all(events)


@as_routine("clEnqueueMarkerWithWaitList")
def enqueue_marker(queue: CommandQueue, wait_for: WaitList = None) -> Event:
    """An Event that ends after all earlier commands, and after those in `wait_for`."""
    return Event.from_handle(queue.marker(wait_for))


@as_routine("clEnqueueBarrierWithWaitList")
def enqueue_barrier(queue: CommandQueue, wait_for: WaitList = None) -> Event:
    """A marker that the queue's later commands wait for."""
    return Event.from_handle(queue.barrier(wait_for))
