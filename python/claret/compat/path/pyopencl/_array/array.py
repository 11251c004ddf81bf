"""The Array class. Its arithmetic is inherited, and runs no Python code."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, Self

import claret
import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._constants import map_flags
from .._errors import WrongValueOrType, translate
from .._memory.maps import enqueue_map_buffer
from .._runtime.events import WaitList, event_for, wait_for_events
from .layout import Base, Layout
from .placement import Placement
from .stored_dtypes import as_stored, stored
from .subclasses import adapt_operators, hide_iterability

_INT8 = np.dtype(np.int8)
_MOST_EVENTS = 8
SAME_QUEUE: Any = object()


def as_mask(truth: Any) -> Any:
    """PyOpenCL's truth values are int8, which has the bytes of a bool."""
    mask: Any = Base.view(truth, _INT8)
    mask._is_mask = True
    return mask


def _comparison(name: str) -> Callable[[Any, Any], Any]:
    compare = getattr(Base, name)

    def method(self: Any, other: Any) -> Any:
        truth = compare(self, other)
        return as_mask(truth) if isinstance(truth, Array) else NotImplemented

    return method


def _bitwise(name: str) -> Callable[[Any, Any], Any]:
    combine = getattr(Base, name)

    def method(self: Any, other: Any) -> Any:
        result = combine(self, other)
        if self._is_mask and getattr(other, "_is_mask", False):
            result._is_mask = True
        return result

    return method


def _as_index(index: Any, shape: tuple[int, ...]) -> Any:
    """Arithmetic on masks gives plain int8, which would silently gather elements 0 and 1."""
    if type(index) is tuple:
        return tuple(_as_index(item, shape) for item in index)
    if not isinstance(index, Layout) or index.dtype != _INT8:
        return index
    if index._is_mask:
        return Base.view(index, np.bool_)
    could_select = index.ndim and any(
        shape[axis : axis + index.ndim] == index.shape for axis in range(len(shape))
    )
    if could_select and not index._is_from_host:
        raise TypeError(
            "this int8 index could be truth values or positions; "
            "write index != 0 to select, or index.astype(np.int32) to gather"
        )
    return index


def _weighted_sum(a: Any, x: Any, b: Any, y: Any) -> Any:
    return claret.add(claret.multiply(x, a), claret.multiply(y, b))


class Array(Layout):
    """An N-dimensional array on a device, with PyOpenCL's methods beside those of claret.Array."""

    __module__ = "pyopencl.array"
    __array_priority__ = 100
    __array_ufunc__ = None  # so that a NumPy scalar on the left comes straight to the operators

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        adapt_operators(cls, Array)
        hide_iterability(cls)

    def _on(self, queue: Any, wait_for: WaitList = None) -> Self:
        """This array on the queue that an operation names, which then waits for the events."""
        array = self if queue is None or queue is self.queue else self.with_queue(queue)
        if wait_for:
            array._heritage.wait_for(wait_for)
        return array

    def _new_like_me(self, dtype: DTypeLike | None = None, queue: Any = None) -> Self:
        like: Any = self._on(queue)
        made = claret.empty_like(like, None if dtype is None else stored(dtype))
        return self._pass_attributes_to(adopt(made, like._heritage, type(self)))

    def _new_with_changes(
        self,
        data: Any,
        offset: int | None,
        shape: Sequence[int] | None = None,
        dtype: DTypeLike | None = None,
        strides: Sequence[int] | None = None,
        queue: Any = SAME_QUEUE,
        allocator: Any = None,
    ) -> Self:
        """An array of this class over `data`, or over new memory. None keeps this array's value."""
        made = Base.__new__(type(self))
        Layout.__init__(
            made,
            (self.queue if queue is SAME_QUEUE else queue) or self.context,
            self.shape if shape is None else shape,
            self.dtype if dtype is None else dtype,
            allocator=allocator or self.allocator,
            data=data,
            offset=self.offset if offset is None else offset,
            strides=self.strides if strides is None else strides,
        )
        return self._pass_attributes_to(made)

    # Events

    @property
    def events(self) -> list[Any]:
        """Operations make no events. A read of one byte follows all their writes, on any queue."""
        if self.size:
            self._remember(event_for(self.buffer.read(bytearray(1), wait=False, event=True)))
        return self._events or []

    @events.setter
    def events(self, events: Sequence[Any]) -> None:
        self._events = None
        for event in events:
            self.add_event(event)

    def _remember(self, event: Any) -> None:
        self._events = [*(self._events or ())[1 - _MOST_EVENTS :], event]

    def add_event(self, evt: Any) -> None:
        """Later operations on this array's queue wait for the event."""
        self._heritage.wait_for([evt])
        self._remember(evt)

    def finish(self) -> None:
        """Waits until all that writes to the array has ended."""
        wait_for_events(self.events)
        self._events = None

    # Transfers

    def _conform(self, host: NDArray[Any]) -> NDArray[Any]:
        """A view of the host's side of a transfer, in this array's shape and stored dtype."""
        if host.dtype != self.dtype:
            raise TypeError(f"the host array is {host.dtype}, and the device's is {self.dtype}")
        if host.size != self.size:
            raise WrongValueOrType(f"the host array has {host.size} elements, not {self.size}")
        if host.shape == self.shape:
            return as_stored(host)
        if not host.flags.c_contiguous:
            raise ValueError(f"the host array has the shape {host.shape}, not {self.shape}")
        return as_stored(host.reshape(self.shape))

    def _host_like(self) -> NDArray[Any]:
        is_fortran = self.ndim > 1 and self.flags.f_contiguous and not self.flags.c_contiguous
        return np.empty(self.shape, self.dtype, "F" if is_fortran else "C")

    def set(self, ary: NDArray[Any], queue: Any = None, async_: bool = False) -> None:
        """Copies the NumPy array `ary` to this one. With `async_` it does not wait."""
        Base.write(self._on(queue), self._conform(np.asarray(ary)), wait=not async_)
        if self.dtype == _INT8:
            self._is_from_host = True

    def get(
        self, queue: Any = None, ary: NDArray[Any] | None = None, async_: bool = False
    ) -> NDArray[Any]:
        """Waits, and copies the elements to a new NumPy array or to `ary`.

        Older programs pass `async_`, which changes nothing.
        """
        try:
            if ary is not None:
                Base.get(self._on(queue), self._conform(ary))
                return ary
            host, dtype = Base.get(self if queue is None else self._on(queue)), self.dtype
        except MemoryError as error:  # A deferred result takes its memory only now.
            raise translate(error, "clEnqueueReadBuffer") from None
        return host if host.dtype is dtype else host.view(dtype)

    def get_async(
        self, queue: Any = None, ary: NDArray[Any] | None = None
    ) -> tuple[NDArray[Any], Any]:
        """Starts a copy to the host, and gives the NumPy array and the copy's Event."""
        host = self._host_like() if ary is None else ary
        event = Base.read(self._on(queue), self._conform(host), wait=False, event=True)
        return host, event_for(event)

    def map_to_host(
        self,
        queue: Any = None,
        flags: int | None = None,
        is_blocking: bool = True,
        wait_for: WaitList = None,
    ) -> Any:
        """Maps the elements as a NumPy array; unless `is_blocking`, it gives the Event too."""
        host, event = enqueue_map_buffer(
            queue or self.queue,
            self.base_data,
            map_flags.READ | map_flags.WRITE if flags is None else flags,
            self.offset,
            self.shape,
            self.dtype,
            strides=self.strides,
            wait_for=wait_for,
            is_blocking=is_blocking,
        )
        return host if is_blocking else (host, event)

    # Copies and fills

    def copy(self, queue: Any = SAME_QUEUE) -> Self:
        """A copy in new memory, with its axes in the same order."""
        source = self if queue is SAME_QUEUE else self.with_queue(queue)
        result = self._pass_attributes_to(Base.copy(source, "K"))
        if self._is_mask:
            result._is_mask = True
        return result

    def astype(self, dtype: DTypeLike, queue: Any = None) -> Self:  # type: ignore[override]
        """A copy with the elements converted to `dtype`."""
        return self._pass_attributes_to(Base.astype(self._on(queue), stored(dtype)))

    def reverse(self, queue: Any = None) -> Self:
        """A copy with the elements in reverse order."""
        return self._pass_attributes_to(Base.copy(claret.flip(self._on(queue))))  # type: ignore[arg-type]

    def _as_value(self, value: Any) -> Any:
        dtype = self.dtype
        if isinstance(value, Base) or (dtype.kind in "biufc" and dtype.isnative):
            return value
        return as_stored(np.asarray(value, dtype))

    def fill(self, value: Any, queue: Any = None, wait_for: WaitList = None) -> Self:  # type: ignore[override]
        """Sets every element to `value`, and gives this array."""
        Base.__setitem__(self._on(queue, wait_for), ..., self._as_value(value))
        return self

    # Arithmetic

    def mul_add(self, selffac: Any, other: Any, otherfac: Any, queue: Any = None) -> Self:
        """Computes `selffac * self + otherfac * other` in one kernel."""
        return self._pass_attributes_to(_weighted_sum(selffac, self._on(queue), otherfac, other))

    __lt__, __le__ = _comparison("__lt__"), _comparison("__le__")
    __gt__, __ge__ = _comparison("__gt__"), _comparison("__ge__")
    __eq__, __ne__ = _comparison("__eq__"), _comparison("__ne__")
    __and__, __or__, __xor__ = _bitwise("__and__"), _bitwise("__or__"), _bitwise("__xor__")
    __div__, __rdiv__ = Base.__truediv__, Base.__rtruediv__

    def __invert__(self) -> Any:
        return as_mask(claret.logical_not(self)) if self._is_mask else Base.__invert__(self)

    def __pos__(self) -> Self:
        return self

    def any(self, queue: Any = None, wait_for: WaitList = None, **options: Any) -> Any:  # type: ignore[override]
        """Whether any element is not zero, as an int8 on the device."""
        return as_mask(Base.any(self._on(queue, wait_for), **options))

    def all(self, queue: Any = None, wait_for: WaitList = None, **options: Any) -> Any:  # type: ignore[override]
        """Whether no element is zero, as an int8 on the device."""
        return as_mask(Base.all(self._on(queue, wait_for), **options))

    # The parts are dense copies, since programs hand their .data to kernels.
    @property
    def real(self) -> Any:  # type: ignore[override]
        """A copy of the real parts; an array of real numbers gives itself."""
        return self._dense_copy(claret.real(self)) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Any:  # type: ignore[override]
        """A copy of the imaginary parts, which are zeros for real numbers."""
        return self._dense_copy(claret.imag(self))

    def _dense_copy(self, view: Any) -> Self:
        return self._pass_attributes_to(Base.copy(view, "K"))

    def conj(self) -> Self:  # type: ignore[override]
        """The complex conjugates; an array of real numbers gives itself."""
        return self._pass_attributes_to(Base.conj(self)) if self.dtype.kind == "c" else self

    conjugate = conj  # type: ignore[assignment]

    # Views

    def _view_or_copy(self, result: Self) -> Self:
        if not self.__dict__:
            return result
        if result.buffer == self.buffer:
            return self._share(result)
        result._is_mask = self._is_mask
        return self._pass_attributes_to(result)

    def reshape(self, *shape: Any, **kwargs: Any) -> Self:
        """The same elements in another shape, as a view if the strides allow."""
        return self._view_or_copy(Base.reshape(self, *shape, **kwargs))

    def ravel(self, order: str = "C") -> Self:
        """The elements in one dimension, as a view if the strides allow."""
        if order in ("A", "K"):
            order = "F" if self.flags.f_contiguous else "C"
        return self._view_or_copy(Base.ravel(self, order))  # type: ignore[arg-type]

    def view(self, dtype: DTypeLike | None = None) -> Self:  # type: ignore[override]
        """The same memory, read as elements of `dtype`."""
        wanted = stored(self.dtype if dtype is None else dtype)
        if self.ndim > 1 and self.flags.f_contiguous and not self.flags.c_contiguous:
            return self.T.view(dtype).T
        view = self._share(Base.view(self, wanted))
        view._is_mask = self._is_mask and wanted == _INT8
        return view

    def squeeze(self, axis: Any = None) -> Self:
        """A view without the given axes of length 1, or without all such axes."""
        return self._share(Base.squeeze(self, axis))

    def transpose(self, axes: Sequence[int] | None = None) -> Self:  # type: ignore[override]
        """A view with the axes in this order, or reversed."""
        return self._share(Base.transpose(self, axes))

    @property
    def T(self) -> Self:  # type: ignore[override]
        """A view with the axes reversed."""
        return self.transpose()

    def __getitem__(self, index: Any) -> Self:
        if type(index) in (slice, int):
            return self._share(Base.__getitem__(self, (index, ...)))
        # One element is a view here, and without an ellipsis it would be a scalar.
        items = index if type(index) is tuple else (index,)
        if all(isinstance(item, int | np.integer | claret.Scalar) for item in items):
            index = (*items, ...)
        return self._view_or_copy(Base.__getitem__(self, _as_index(index, self.shape)))

    def setitem(
        self, subscript: Any, value: Any, queue: Any = None, wait_for: WaitList = None
    ) -> None:
        """Assigns `self[subscript] = value` on a queue, after the events in `wait_for`."""
        index = _as_index(subscript, self.shape)
        Base.__setitem__(self._on(queue, wait_for), index, self._as_value(value))

    def __setitem__(self, subscript: Any, value: Any) -> None:
        self.setitem(subscript, value)

    # Python's protocols

    def __str__(self) -> str:
        return repr(self) if self.queue is None else str(self.get())

    def __repr__(self) -> str:
        if self.queue is None:
            return f"<cl.Array {self.shape} of {self.dtype} without queue, call with_queue()>"
        name = "cl.Array" if type(self) is Array else type(self).__name__
        return name + repr(self.get()).removeprefix("array")

    def safely_stringify_for_pudb(self) -> str:
        """Describes the array to the debugger PuDB, without reading its elements."""
        return f"cl.Array {self.dtype} {self.shape}"

    def __hash__(self) -> NoReturn:
        raise TypeError("an array is not hashable")

    def __copy__(self) -> Self:
        return self._at(self._heritage)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("an array belongs to a context and cannot be pickled; pickle its get()")


hide_iterability(Array)


def adopt(source: Base, placement: Placement, kind: Any = Array) -> Any:
    """An array of the layer for one that Claret has made on placement.claret_queue."""
    array = Base.__new__(kind)
    array.rebind(source)
    array._heritage = placement
    return array
