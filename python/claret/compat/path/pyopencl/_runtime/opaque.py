"""The base of pipes and device queues, which Claret lacks, so kernels take their raw handles."""

import struct
import weakref
from typing import ClassVar, Self

import claret
from claret import _core

from .._errors import Error
from .devices import Device
from .queries import Handle


def is_offered(device: Device, limit: str) -> bool:
    """Whether a limit of OpenCL 2.0 is above zero. Older devices do not answer."""
    try:
        return bool(getattr(device, limit))
    except Error:
        return False


def _release_after(routine: str, raw: int, queues: list[claret.Queue]) -> None:
    """Releases the handle after the queues' work, since a queued launch holds no reference."""
    if queues:
        queues[0].marker().on_end(lambda *_: _release_after(routine, raw, queues[1:]))
    else:
        _core._driver_call(routine, raw)


class Opaque(Handle):
    _parameter_type: ClassVar[str]

    def _own(self, raw: int) -> None:
        self._handle = raw
        self._queues: list[claret.Queue] = []
        self._release = weakref.finalize(
            self, _release_after, self._release_routine, raw, self._queues
        )
        self._release.atexit = False

    @classmethod
    def _retaining(cls, raw: int) -> Self:
        _core._driver_call(cls._release_routine.replace("Release", "Retain"), raw)
        self = cls.__new__(cls)
        self._own(raw)
        return self

    def _raw(self) -> int:
        if not self._release.alive:
            raise ValueError(f"the {self._parameter_type} has been released")
        return self._handle

    def _handle_for(self, parameter_type: str, queue: claret.Queue | None) -> bytes:
        if parameter_type != self._parameter_type:
            raise TypeError(f'parameter "{parameter_type}" cannot take a {self._parameter_type}')
        if queue is not None and queue not in self._queues:
            self._queues.append(queue)
        return struct.pack("P", self._raw())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opaque) and other._handle == self._handle

    def __hash__(self) -> int:
        return hash(self._handle)
