"""PyOpenCL's Context and CommandQueue. Each subclasses Claret's own, so either API takes it."""

import functools
import warnings
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, Self

import claret
from claret import _core

from .._constants import command_queue_properties, context_properties, queue_properties, status_code
from .._constants.device_keys import device_type
from .._constants.keys import command_queue_info, context_info
from .._errors import CommandQueueUsedAfterExit, as_routine, failure, invalid, unsupported
from . import queries
from .devices import Device, Platform, device_for, get_platforms
from .opaque import Opaque, is_offered
from .queries import Handle, add_attributes, ask

# One object for each context, since programs hang their caches on it.
_contexts: "weakref.WeakValueDictionary[int, Context]" = weakref.WeakValueDictionary()


def _devices_of_type(platform: Platform | None, kind: int) -> list[Device]:
    for candidate in [platform] if platform else get_platforms():
        if devices := candidate.get_devices(kind):
            return devices
    raise failure("Context", status_code.DEVICE_NOT_FOUND)


class Context(Handle, claret.Context):
    """An OpenCL context over some `devices`, or over a platform's devices of `dev_type`."""

    _release_routine = "clReleaseContext"
    _properties: Sequence[tuple[int, Any]] = ()
    cache_dir: str | None = None  # the default for Program.build

    @as_routine("clCreateContext")
    def __new__(
        cls,
        devices: Iterable[Device] | None = None,
        properties: Iterable[tuple[int, Any]] | None = None,
        dev_type: int | None = None,
        cache_dir: str | None = None,
    ) -> Self:
        given = dict(properties or ())
        if given.keys() - {context_properties.PLATFORM}:
            raise unsupported("Context", "properties other than PLATFORM, as for OpenGL, are")
        if devices is None:
            platform = given.get(context_properties.PLATFORM)
            devices = _devices_of_type(platform, dev_type or device_type.DEFAULT)
        elif dev_type is not None:
            raise invalid("Context", "give devices or dev_type, not both")
        self = claret.Context.__new__(cls, [device._device for device in dict.fromkeys(devices)])
        self._properties, self.cache_dir = list(given.items()), cache_dir
        _contexts[self.handle] = self
        return self

    def _raw(self) -> int:
        return self.handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Any:
        return _contexts.get(raw) or _contexts.setdefault(raw, cls.from_handle(raw))

    @functools.cached_property
    def _queues(self) -> dict[Device | None, claret.Queue]:
        return {}

    def _queue(self, device: Device | None = None) -> claret.Queue:
        """For the calls that need a queue in Claret, and take none in OpenCL."""
        if device not in self._queues:
            if device is None:
                self._queues[None] = self._queue(self.devices[0])
            else:
                self._queues[device] = claret.Queue(device._device, context=self)
        return self._queues[device]

    @property
    def devices(self) -> list[Device]:  # type: ignore[override]
        """A list of the context's devices."""
        return [device_for(device) for device in super().devices]

    def get_info(self, param: int) -> Any:
        """The answer to a query of `context_info`."""
        if param == context_info.DEVICES:
            return self.devices
        if param == context_info.PROPERTIES:
            return list(self._properties)
        return ask("clGetContextInfo", self.handle, param, {})

    def _get_cl_version(self) -> tuple[int, int]:
        return self.devices[0].platform._get_cl_version()

    @as_routine("clSetDefaultDeviceCommandQueue")
    def set_default_device_command_queue(self, dev: Device, queue: "DeviceQueue") -> None:
        """Makes a queue that was made ON_DEVICE the default for that device's kernels."""
        if not isinstance(queue, DeviceQueue):
            raise TypeError("it takes a queue that was made with ON_DEVICE")
        _core._set_default_device_queue(self.handle, dev.int_ptr, queue.int_ptr)

    def __repr__(self) -> str:
        return f"<pyopencl.Context at {self.handle:#x} on {', '.join(map(repr, self.devices))}>"


def context_for(context: claret.Context) -> Context:
    found: Context = Context._wrap(context.handle, None)
    return found


_OUT_OF_ORDER = command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
_PROFILING = command_queue_properties.PROFILING_ENABLE
# Programs filter the warning by these words of PyOpenCL's.
_USED_AFTER_EXIT = "Command queue used after exit of context manager."


def _by_key(properties: int | Sequence[int] | None) -> dict[int, int]:
    """From flags, or from a list of keys and values."""
    if isinstance(properties, Sequence):
        return dict(zip(properties[::2], properties[1::2], strict=False))
    return {queue_properties.PROPERTIES: int(properties or 0)}


def _raw_queue(context: Context, device: Device | None, properties: dict[int, int]) -> int:
    words = [word for pair in properties.items() for word in pair]
    return _core._queue_with(context.handle, (device or context.devices[0]).int_ptr, words)


class DeviceQueue(Opaque):
    """What CommandQueue gives for ON_DEVICE. Only kernels enqueue on it."""

    _release_routine = "clReleaseCommandQueue"
    _parameter_type = "queue_t"

    def get_info(self, param: int) -> Any:
        decoders = {
            command_queue_info.CONTEXT: queries.handle_of(Context.from_int_ptr),
            command_queue_info.DEVICE: queries.handle_of(Device.from_int_ptr),
            command_queue_info.PROPERTIES_ARRAY: queries.words,
        }
        return ask("clGetCommandQueueInfo", self._raw(), param, decoders)


def _device_queue(context: Context, device: Device | None, properties: dict[int, int]) -> Any:
    if not is_offered(device or context.devices[0], "max_on_device_queues"):
        code = status_code.INVALID_QUEUE_PROPERTIES
        raise failure("clCreateCommandQueue", code, "the device has no queues of its own")
    made = DeviceQueue()
    made._own(_raw_queue(context, device, properties))
    return made


class CommandQueue(Handle, claret.Queue):
    """Runs commands on one device of a context, by default its first."""

    _release_routine = "clReleaseCommandQueue"
    _has_exited = False  # its `with` block has ended
    properties: int

    @as_routine("clCreateCommandQueue")
    def __new__(
        cls,
        context: Context,
        device: Device | None = None,
        properties: int | Sequence[int] | None = 0,
    ) -> Self:
        if not isinstance(context, claret.Context):
            raise TypeError(f"a queue needs a Context, not {type(context).__name__}")
        given = _by_key(properties)
        flags = given.get(queue_properties.PROPERTIES, 0)
        if flags & command_queue_properties.ON_DEVICE:
            return _device_queue(context, device, given)  # type: ignore[no-any-return]
        if given.keys() - {queue_properties.PROPERTIES} or flags & ~(_OUT_OF_ORDER | _PROFILING):
            return cls.from_int_ptr(_raw_queue(context, device, given), retain=False)
        self = claret.Queue.__new__(
            cls,
            device._device if device is not None else None,
            context=context,
            profile=bool(flags & _PROFILING),
            out_of_order=bool(flags & _OUT_OF_ORDER),
        )
        self.context = context_for(context)
        Handle._exchanged[cls._release_routine, self._handle_to_query] = self
        return self

    def _raw(self) -> int:
        return self.handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Self:
        return known or cls.from_handle(raw)

    @functools.cached_property
    def context(self) -> Context:  # type: ignore[override]
        """The Context that the queue is in."""
        return context_for(super().context)

    @functools.cached_property
    def device(self) -> Device:  # type: ignore[override]
        """The Device on which its commands run."""
        return device_for(super().device)

    def get_info(self, param: int) -> Any:
        """The answer to a query of `command_queue_info`."""
        if param == command_queue_info.CONTEXT:
            return self.context
        if param == command_queue_info.DEVICE:
            return self.device
        decoders = {command_queue_info.PROPERTIES_ARRAY: queries.words}
        answer = ask("clGetCommandQueueInfo", self._handle_to_query, param, decoders)
        if param == command_queue_info.PROPERTIES and self.out_of_order:
            return answer | _OUT_OF_ORDER  # The driver's own queue may be in order.
        return answer

    def _warn_if_exited(self) -> None:
        if self._has_exited:
            warnings.warn(_USED_AFTER_EXIT, CommandQueueUsedAfterExit, stacklevel=4)

    @as_routine("clFlush")
    def flush(self) -> None:
        """Starts the queued work without waiting for it."""
        self._warn_if_exited()
        claret.Queue.flush(self)

    @as_routine("clFinish")
    def finish(self) -> None:
        """Waits for the queued work, and raises its failure."""
        self._warn_if_exited()
        claret.Queue.finish(self)

    def _get_cl_version(self) -> tuple[int, int]:
        return self.device._get_cl_version()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.finish()
        self._has_exited = True

    def __repr__(self) -> str:
        return f"<pyopencl.CommandQueue at {self._handle_to_query:#x} on {self.device!r}>"


add_attributes(Context, context_info)
add_attributes(CommandQueue, command_queue_info)
add_attributes(DeviceQueue, command_queue_info)
