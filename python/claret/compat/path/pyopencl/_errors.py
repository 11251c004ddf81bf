"""PyOpenCL's exceptions and warnings, and Claret's exceptions as those."""

import builtins
import functools
import re
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import claret

from ._constants import status_code

_P = ParamSpec("_P")
_R = TypeVar("_R")


class _ErrorRecord:
    def __init__(self, routine: str, code: int, msg: str = "") -> None:
        self._routine, self._code, self._message = routine, code, msg

    def routine(self) -> str:
        return self._routine

    def code(self) -> int:
        return self._code

    def what(self) -> str:
        return self._message

    def is_out_of_memory(self) -> bool:
        return status_code.OUT_OF_HOST_MEMORY <= self._code <= _NO_MEMORY

    def __str__(self) -> str:
        name = status_code.to_string(self._code, "<unknown error %d>")
        return f"{self._routine} failed: {name}" + (f" - {self._message}" if self._message else "")


_NO_MEMORY = status_code.MEM_OBJECT_ALLOCATION_FAILURE


class Error(Exception):
    """The base of the errors that carry one of OpenCL's status codes."""

    @property
    def what(self) -> _ErrorRecord:
        """The record of the failure, with its routine, code and message."""
        record: _ErrorRecord = self.args[0]
        return record

    @property
    def code(self) -> int:
        """OpenCL's status, which is one of `status_code`."""
        return self.what.code()

    @property
    def routine(self) -> str:
        """The name of the call that failed."""
        return self.what.routine()

    def is_out_of_memory(self) -> bool:
        """Whether the device or the host ran out of memory or resources."""
        return self.what.is_out_of_memory()


class MemoryError(Error):
    """The device's memory could not be allocated."""


class LogicError(Error):
    """A call was given what OpenCL does not allow."""


class RuntimeError(Error):
    """A valid call failed, as a build may."""


# PyOpenCL raises a builtin for some of these mistakes, and a LogicError for the others.
class InvalidValue(LogicError, ValueError):
    pass


class InvalidType(LogicError, TypeError):
    pass


class WrongValueOrType(ValueError, TypeError):
    """For the mistakes that PyOpenCL reports as the one or the other, by the call."""


class CompilerWarning(UserWarning):
    """A program was built, but the compiler had something to say."""


class CommandQueueUsedAfterExit(UserWarning):
    """A queue is flushed or finished after its `with` block, where it still works."""


class RepeatedKernelRetrieval(UserWarning):
    """Never given: program.name costs next to nothing."""


def failure(routine: str, code: int, message: str = "") -> Error:
    """The exception for one of OpenCL's codes."""
    record = _ErrorRecord(routine, code, message)
    if code == _NO_MEMORY:
        return MemoryError(record)
    return LogicError(record) if code <= status_code.INVALID_VALUE else RuntimeError(record)


def invalid(routine: str, message: str) -> Error:
    return InvalidValue(_ErrorRecord(routine, status_code.INVALID_VALUE, message))


def unsupported(routine: str, what: str) -> Error:
    return failure(routine, status_code.INVALID_OPERATION, f"{what} not supported by Claret")


# Claret checks these itself, before a driver could give its code.
_CODES_BY_MESSAGE = {
    "local size|a group may have|requires groups": status_code.INVALID_WORK_GROUP_SIZE,
    "another context": status_code.INVALID_CONTEXT,
    "has been released": status_code.INVALID_MEM_OBJECT,
    "is not set|has been freed": status_code.INVALID_KERNEL_ARGS,
    r"takes \d+ bytes": status_code.INVALID_ARG_SIZE,
    "has no argument": status_code.INVALID_ARG_INDEX,
    'parameter "': status_code.INVALID_ARG_VALUE,
}
_CODES_BY_CLASS: dict[type[Exception], int] = {
    builtins.MemoryError: _NO_MEMORY,
    claret.BuildError: status_code.BUILD_PROGRAM_FAILURE,
    claret.NoDeviceError: status_code.PLATFORM_NOT_FOUND_KHR,
    claret.UnsupportedError: status_code.INVALID_OPERATION,
    NameError: status_code.INVALID_KERNEL_NAME,
    claret.Error: status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
}


def translate(error: BaseException, routine: str) -> BaseException:
    """Claret's exception as PyOpenCL's. Any other stays as it is."""
    message = str(error)
    if isinstance(error, Error):
        return error
    if isinstance(error, claret.DriverError):
        named = message.startswith("cl")
        return failure(message, error.code) if named else failure(routine, error.code, message)
    if isinstance(error, ValueError | TypeError | IndexError | OverflowError):
        codes = (code for words, code in _CODES_BY_MESSAGE.items() if re.search(words, message))
        record = _ErrorRecord(routine, next(codes, status_code.INVALID_VALUE), message)
        return InvalidType(record) if isinstance(error, TypeError) else InvalidValue(record)
    for kind, code in _CODES_BY_CLASS.items():
        if isinstance(error, kind):
            return failure(routine, code, message)
    return error


def as_routine(routine: str) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Makes a function raise PyOpenCL's exceptions, in the name of an OpenCL routine."""

    def decorate(function: Callable[_P, _R]) -> Callable[_P, _R]:
        @functools.wraps(function)
        def run(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            try:
                return function(*args, **kwargs)
            except Exception as error:
                raise translate(error, routine).with_traceback(error.__traceback__) from None

        return run

    return decorate
