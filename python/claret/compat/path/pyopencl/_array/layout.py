"""The base of Array, which holds its memory, layout and queue, and lets programs assign them."""

import operator
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import claret
import numpy as np
from numpy.typing import DTypeLike

from .._errors import WrongValueOrType
from .._memory.buffers import Buffer, dense_strides, span_of
from .._memory.svm import SVMAllocation
from .placement import Placement, is_placeholder, lender_of, memory_of, placement_of
from .stored_dtypes import DType, original, stored

Base = claret.Array
_dtype_of = vars(Base)["dtype"].__get__
_flags_of, _nbytes_of = vars(Base)["_layout_flags"].__get__, vars(Base)["nbytes"].__get__
_OWN_STATE = ("_data", "_events", "_is_mask", "_is_from_host", "_nbytes")


class ArrayHasOffsetError(ValueError):
    """An array was asked for its own buffer, but is a view that has none."""

    def __init__(
        self, val: str = "a strided view has no buffer of its own; use base_data, or copy() it"
    ) -> None:
        super().__init__(val)


class InconsistentOpenCLQueueWarning(UserWarning):
    """An array's shared memory is bound to another queue. Claret keeps the two in order."""

    __module__ = "pyopencl.array"


def _check_bound_queue(data: Any, queue: Any) -> None:
    if isinstance(data, SVMAllocation) and queue and data._queue and data._queue != queue:
        # Programs filter the warning by these words of PyOpenCL's.
        message = "Array has different queue from backing SVM memory."
        warnings.warn(message, InconsistentOpenCLQueueWarning, stacklevel=3)


class Flags(NamedTuple):
    c_contiguous: bool
    f_contiguous: bool
    forc: bool
    writeable: bool

    def __str__(self) -> str:
        return f"  C_CONTIGUOUS : {self.c_contiguous}\n  F_CONTIGUOUS : {self.f_contiguous}"


def as_shape(shape: Any) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
    except TypeError:
        raise WrongValueOrType(f"the shape {shape!r} is not made of integers") from None


def _assignable(name: str) -> Any:
    def assign(self: "Layout", value: Any) -> None:
        self._lay_out(**{name: value})

    return property(vars(Base)[name].__get__, assign, doc=vars(Base)[name].__doc__)


class Layout(Base):
    _heritage: Placement
    _data: Any = None  # the program's own object for the buffer
    _events: list[Any] | None = None
    _is_mask = False  # int8 truth values, which select as an index
    _is_from_host = False  # int8 numbers that the program uploaded, which gather as an index
    _nbytes: int | None = None

    def __init__(
        self,
        cq: Any,
        shape: int | Sequence[int],
        dtype: DTypeLike | None,
        order: str = "C",
        allocator: Any = None,
        data: Any = None,
        offset: int = 0,
        strides: Sequence[int] | None = None,
        events: Iterable[Any] | None = None,
        _flags: object = None,
        _fast: bool = False,
        _size: int | None = None,
        _context: Any = None,
        _queue: Any = None,
    ) -> None:
        if cq is None:
            cq = _queue or _context or getattr(data, "context", None)
        self._heritage = placement = placement_of(cq, allocator)
        if allocator is None and data is None and strides is None and not offset:
            self.rebind(placement.create(claret.empty, as_shape(shape), stored(dtype), order))
        else:
            shape, dtype = as_shape(shape), stored(dtype)
            if strides is None:
                strides = dense_strides(shape, dtype.itemsize, order)
            self._bind(data, shape, dtype, offset, strides)
            _check_bound_queue(self._data, placement.queue)
        for event in events or ():
            self.add_event(event)  # type: ignore[attr-defined]

    def _bind(
        self, data: Any, shape: Sequence[int], dtype: DType, offset: int, strides: Sequence[int]
    ) -> None:
        placement, nbytes = self._heritage, span_of(shape, strides, dtype.itemsize)
        if data is None and nbytes and placement.allocator is not None:
            data = placement.allocator(offset + nbytes)
        if data is None:
            memory = placement.create(claret.empty, offset + nbytes, np.uint8).buffer
        elif is_placeholder(data):  # No pool should hold this stand-in once it is replaced.
            memory = claret.Buffer(offset + nbytes, queue=placement.context._queue())
        else:
            memory = memory_of(data)
        self.rebind(
            claret.Buffer.as_array(
                memory, dtype, shape, offset=offset, strides=strides, queue=placement.claret_queue
            )
        )
        self._data = data

    def _lay_out(self, **changes: Any) -> None:
        """Programs assign base_data and shape one after the other, so the two may disagree."""
        data = changes.get("data", self.base_data)
        shape = as_shape(changes.get("shape", self.shape))
        dtype = stored(changes.get("dtype", self.dtype))
        offset = changes.get("offset", self.offset)
        strides = changes.get("strides", self.strides)
        if shape != self.shape or dtype.itemsize != self.itemsize:
            is_fortran = self.flags.f_contiguous and not self.flags.c_contiguous
            strides = dense_strides(shape, dtype.itemsize, "F" if is_fortran else "C")
        room = 0 if is_placeholder(data) else memory_of(data).nbytes
        is_lazy = data is not None and is_placeholder(data)
        if is_lazy or offset + span_of(shape, strides, dtype.itemsize) <= room:
            self._bind(data, shape, dtype, offset, strides)
        elif "data" in changes:  # the shape is yet to come
            self._bind(data, (room // dtype.itemsize,), dtype, 0, (dtype.itemsize,))
        else:  # the memory is yet to come
            self._bind(None, shape, dtype, offset, strides)
            if room:
                claret.Buffer.copy_from(self.buffer, memory_of(data))

    def _share(self, view: Self) -> Self:
        """Gives a new view of this array the attributes that this one has."""
        if state := self.__dict__:
            view.__dict__.update(state)
            if "_nbytes" in state:
                del view._nbytes
        return view

    def _pass_attributes_to(self, result: Self) -> Self:
        """Gives a result with memory of its own the attributes that a subclass has added."""
        for name, value in self.__dict__.items():
            if name not in _OWN_STATE:
                result.__dict__[name] = value
        return result

    def _at(self, placement: Placement) -> Self:
        view = Base.__new__(type(self))
        view.rebind(Base.to_device(self, placement.claret_queue))
        view._heritage = placement
        return self._share(view)

    def with_queue(self, queue: Any) -> Self:
        """The same memory with another queue, which may be None."""
        placement = self._heritage
        if queue is not None and queue.context != placement.context:
            raise ValueError("the queue is of another context than the array")
        if placement.allocator is not None or self._data is not None:
            _check_bound_queue(self._data or lender_of(self.buffer), queue)
        return self._at(
            placement.without_queue() if queue is None else placement_of(queue, placement.allocator)
        )

    def _move(self, placement: Placement) -> None:
        self.rebind(Base.to_device(self, placement.claret_queue))
        self._heritage = placement

    def _set_queue(self, queue: Any) -> None:
        self._move(self.with_queue(queue)._heritage)

    def _set_allocator(self, allocator: Any) -> None:
        self._move(placement_of(self.queue or self.context, allocator))

    queue: Any = property(
        operator.attrgetter("_heritage.queue"),
        _set_queue,
        doc="The CommandQueue of its operations, or None.",
    )
    allocator: Any = property(
        operator.attrgetter("_heritage.allocator"),
        _set_allocator,
        doc="What allocates its results, or None.",
    )
    context: Any = property(
        operator.attrgetter("_heritage.context"), doc="The Context that owns its memory."
    )
    shape, strides, offset = _assignable("shape"), _assignable("strides"), _assignable("offset")

    @property
    def dtype(self) -> DType:
        """The type of each element, as a NumPy dtype."""
        return original(_dtype_of(self))

    @dtype.setter
    def dtype(self, dtype: DTypeLike) -> None:
        self._lay_out(dtype=dtype)

    @property
    def nbytes(self) -> int:
        """The number of bytes in all the elements."""
        return _nbytes_of(self) if self._nbytes is None else self._nbytes

    @nbytes.setter
    def nbytes(self, nbytes: int | None) -> None:
        self._nbytes = nbytes

    def _check_size(self, size: int) -> None:
        if size != self.size:
            raise ValueError(f"an array of shape {self.shape} cannot have the size {size}")

    size: Any = property(vars(Base)["size"].__get__, _check_size, doc=vars(Base)["size"].__doc__)

    @property
    def flags(self) -> Flags:  # type: ignore[override]
        """Whether the array is contiguous in either order, and whether it is writeable."""
        c, f, writeable = _flags_of(self)
        return Flags(c, f, c or f, writeable)

    @property
    def base_data(self) -> Any:
        """The memory that the array lies in, from `offset` on; None if it is empty."""
        if self._data is None and (buffer := self.buffer).nbytes:
            self._data = lender_of(buffer) or self._heritage.buffer_class.from_handle(buffer)
        return self._data

    @base_data.setter
    def base_data(self, data: Any) -> None:
        self._lay_out(data=data)

    @property
    def data(self) -> Any:
        """The buffer from the first element on, or None when there are no elements."""
        if not self.size:
            return None
        if not self.offset:
            return self._data or self.base_data
        if not self.flags.forc:
            raise ArrayHasOffsetError
        return Buffer.from_handle(self.buffer.sub(self.offset, _nbytes_of(self)))
