# The part of claret._core that wraps the runtime, users' kernels and patterns. Only a stub.

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias, final

import numpy
from _typeshed import ReadableBuffer
from numpy.typing import DTypeLike, NDArray

from claret._core import Array, Device, Queue

_Where: TypeAlias = Device | Queue | str | int | None
_After: TypeAlias = Event | Iterable[Event] | None
_Access: TypeAlias = Literal["rw", "r", "w", "overwrite"]
_Host: TypeAlias = ReadableBuffer | NDArray[Any] | numpy.generic
_Shape: TypeAlias = int | Sequence[int]
_Sizes: TypeAlias = Sequence[int] | None
_Path: TypeAlias = str | os.PathLike[str]
_Defines: TypeAlias = dict[str, Any] | Iterable[str] | None
_Folders: TypeAlias = _Path | Iterable[_Path]
_Allocator: TypeAlias = Callable[[int, Queue], Buffer]

class _Counted:
    @classmethod
    def from_handle(cls, handle: int | _Counted, /, queue: _Where = None) -> Self: ...

# Devices, contexts, queues and pools

class Platform(NamedTuple):
    index: int  # type: ignore[assignment]
    name: str
    vendor: str
    version: str
    extensions: str
    devices: tuple[Device, ...]

class _DeviceRuntime:
    platform_index: int
    index_in_platform: int
    fine_shared_memory: bool
    handle: int
    @classmethod
    def from_handle(cls, handle: int | Device, /) -> Self: ...
    def query(self, key: int, /) -> bytes: ...

def platforms() -> list[Platform]: ...
def find_device(spec: str | None = None, *, precision: DTypeLike = "float32") -> Device: ...

class Context(_Counted):
    devices: tuple[Device, ...]
    pool: Pool
    handle: int
    def __new__(cls, devices: _Where | Sequence[_Where] = None) -> Self: ...

class _QueueRuntime:
    context: Context
    pool: Pool | None
    handle: int
    profiled: bool
    out_of_order: bool
    @classmethod
    def from_handle(
        cls,
        handle: int | Queue,
        /,
        *,
        pool: Pool | None = None,
        allocator: _Allocator | None = None,
    ) -> Self: ...
    def marker(self, after: _After = None) -> Event: ...
    def barrier(self, after: _After = None) -> Event: ...
    def call(
        self,
        function: Callable[..., object],
        /,
        *args: Any,
        reads: Array | Iterable[Array] = (),
        writes: Array | Iterable[Array] = (),
        after: _After = None,
        **kwargs: Any,
    ) -> Event: ...
    def reset_profile(self) -> None: ...

class PoolStats(NamedTuple):
    active_blocks: int
    active_bytes: int
    held_blocks: int
    held_bytes: int
    peak_active_bytes: int
    reuses: int
    driver_allocations: int
    limit: int

class Pool(_Counted):
    stats: PoolStats
    def __new__(cls, context: Context | _Where = None, *, limit: int = 0) -> Self: ...
    def allocate(self, nbytes: int, /, queue: _Where = None) -> Buffer: ...
    def free_held(self) -> None: ...
    def stop_holding(self) -> None: ...
    def reset_peak(self) -> None: ...
    def set_limit(self, nbytes: int, /) -> None: ...
    @classmethod
    def bin_number(cls, nbytes: int, /) -> int: ...
    @classmethod
    def alloc_size(cls, bin_number: int, /) -> int: ...

class CacheInfo(NamedTuple):
    folder: str | None
    limit: int
    entries: int
    bytes: int
    compiled: int
    loaded: int

def cache_info() -> CacheInfo: ...
def clear_cache() -> None: ...

# Events and profiles

class EventTimes(NamedTuple):
    queued: int
    submitted: int
    started: int
    ended: int

class Event(_Counted):
    state: Literal["queued", "submitted", "running", "complete", "failed"]
    done: bool
    held: bool
    times: EventTimes
    seconds: float
    handle: int
    def __new__(cls, context: Context | _Where = None) -> Self: ...
    def complete(self) -> None: ...
    def fail(self, error: BaseException | str, /) -> None: ...
    def wait(self) -> None: ...
    def _settle(self) -> None: ...
    def on_end(self, function: Callable[..., object], /, *args: Any, **kwargs: Any) -> None: ...

def wait_all(events: _After, /) -> None: ...

class ProfileRow(NamedTuple):
    name: str
    calls: int
    total: float
    mean: float
    shortest: float
    longest: float

class Profile(_Counted):
    rows: tuple[ProfileRow, ...]
    calls: int
    total: float
    traced: int
    untimed: int
    def __new__(cls, *queues: Queue) -> Self: ...
    def save_trace(self, path: _Path, /) -> None: ...

# Memory

@final
class Mapping:
    array: NDArray[Any]
    event: Event | None
    def unmap(self, *, after: _After = None, event: bool = False) -> Event | None: ...
    def __enter__(self) -> NDArray[Any]: ...
    def __exit__(self, *exception: object) -> None: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

class _ArrayRuntime:
    buffer: Buffer
    def map(
        self,
        access: _Access | None = None,
        *,
        copy: bool | None = None,
        after: _After = None,
        event: bool = False,
    ) -> Mapping: ...
    def read(
        self, out: NDArray[Any], /, *, after: _After = None, event: bool = False, wait: bool = True
    ) -> Event | None: ...
    def write(
        self, data: NDArray[Any], /, *, after: _After = None, event: bool = False, wait: bool = True
    ) -> Event | None: ...

class Buffer(_Counted):
    nbytes: int
    context: Context
    queue: Queue
    kind: Literal["device", "pinned", "host", "shared", "shared_fine"]
    access: _Access
    base: Buffer | None
    offset: int
    address: int
    map_count: int
    host: NDArray[numpy.uint8] | None
    handle: int
    def __new__(
        cls,
        nbytes: int | None = None,
        *,
        data: _Host | None = None,
        kind: str = "device",
        access: _Access = "rw",
        queue: _Where = None,
    ) -> Self: ...
    def sub(self, offset: int = 0, nbytes: int | None = None) -> Self: ...
    def as_array(
        self,
        dtype: DTypeLike,
        shape: _Shape | None = None,
        *,
        offset: int = 0,
        strides: _Sizes = None,
        queue: _Where = None,
    ) -> Array: ...
    def map(
        self,
        access: _Access = "rw",
        offset: int = 0,
        nbytes: int | None = None,
        *,
        copy: bool | None = None,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
    ) -> Mapping: ...
    def fill(
        self,
        pattern: _Host,
        /,
        offset: int = 0,
        nbytes: int | None = None,
        *,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
    ) -> Event | None: ...
    def copy_from(
        self,
        source: Buffer,
        /,
        offset: int = 0,
        source_offset: int = 0,
        nbytes: int | None = None,
        *,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
    ) -> Event | None: ...
    def read(
        self,
        out: _Host,
        /,
        offset: int = 0,
        *,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
        wait: bool = True,
    ) -> Event | None: ...
    def write(
        self,
        data: _Host,
        /,
        offset: int = 0,
        *,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
        wait: bool = True,
    ) -> Event | None: ...
    def read_rect(
        self,
        out: _Host,
        /,
        extent: Sequence[int],
        *,
        origin: _Sizes = None,
        pitches: _Sizes = None,
        other_origin: _Sizes = None,
        other_pitches: _Sizes = None,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
        wait: bool = True,
    ) -> Event | None: ...
    def write_rect(
        self,
        data: _Host,
        /,
        extent: Sequence[int],
        *,
        origin: _Sizes = None,
        pitches: _Sizes = None,
        other_origin: _Sizes = None,
        other_pitches: _Sizes = None,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
        wait: bool = True,
    ) -> Event | None: ...
    def copy_rect_from(
        self,
        source: Buffer,
        /,
        extent: Sequence[int],
        *,
        origin: _Sizes = None,
        pitches: _Sizes = None,
        other_origin: _Sizes = None,
        other_pitches: _Sizes = None,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
    ) -> Event | None: ...
    def on_free(self, function: Callable[..., object], /, *args: Any, **kwargs: Any) -> None: ...
    def release(self) -> None: ...

class Image(_Counted):
    shape: tuple[int, ...]
    kind: str
    channels: str
    type: str
    dtype: numpy.dtype[Any]
    access: _Access
    buffer: Buffer | None
    context: Context
    queue: Queue
    handle: int
    def __new__(
        cls,
        shape: _Shape,
        channels: str = "R",
        type: DTypeLike = "float32",
        *,
        kind: str | None = None,
        access: _Access = "rw",
        buffer: Buffer | None = None,
        queue: _Where = None,
    ) -> Self: ...
    def write(
        self,
        data: Array | NDArray[Any],
        /,
        origin: _Shape | None = None,
        *,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
        wait: bool = True,
    ) -> Event | None: ...
    def read(
        self,
        out: Array | NDArray[Any],
        /,
        origin: _Shape | None = None,
        *,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
        wait: bool = True,
    ) -> Event | None: ...
    def get(self) -> NDArray[Any]: ...
    def copy_from(
        self,
        source: Image,
        /,
        origin: _Shape | None = None,
        source_origin: _Shape | None = None,
        shape: _Shape | None = None,
        *,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
    ) -> Event | None: ...
    def fill(
        self,
        color: float | Sequence[float],
        /,
        origin: _Shape | None = None,
        shape: _Shape | None = None,
        *,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
    ) -> Event | None: ...
    def map(
        self,
        access: _Access = "rw",
        origin: _Shape | None = None,
        shape: _Shape | None = None,
        *,
        copy: bool | None = None,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
    ) -> Mapping: ...
    def release(self) -> None: ...

def image_formats(
    kind: str = "2d", access: _Access = "rw", *, context: Context | _Where = None
) -> tuple[tuple[str, str], ...]: ...

class Sampler(_Counted):
    addressing: Literal["edge", "border", "repeat", "mirror", "none"]
    normalized: bool
    linear: bool
    context: Context
    handle: int
    def __new__(
        cls,
        addressing: str = "edge",
        *,
        normalized: bool = False,
        linear: bool = False,
        context: Context | _Where = None,
    ) -> Self: ...

# Programs, kernels and patterns

class Program(_Counted):
    log: str
    source: str
    kernel_names: tuple[str, ...]
    queue: Queue
    handle: int
    def __new__(
        cls,
        source: str,
        *,
        name: str | None = None,
        defines: _Defines = None,
        include_folders: _Folders = (),
        flags: str | None = None,
        structs: Iterable[DTypeLike] = (),
        real: DTypeLike | None = None,
        compile_only: bool = False,
        queue: _Where = None,
        untyped_pointers: bool = False,
        unsaved: bool = False,
        cache_folder: _Path | None = None,
    ) -> Self: ...
    @classmethod
    def from_file(
        cls,
        path: _Path,
        *,
        name: str | None = None,
        defines: _Defines = None,
        include_folders: _Folders = (),
        flags: str | None = None,
        structs: Iterable[DTypeLike] = (),
        real: DTypeLike | None = None,
        compile_only: bool = False,
        queue: _Where = None,
        untyped_pointers: bool = False,
        unsaved: bool = False,
        cache_folder: _Path | None = None,
    ) -> Self: ...
    @classmethod
    def from_binary(
        cls, binary: _Host, *, flags: str | None = None, queue: _Where = None
    ) -> Self: ...
    @classmethod
    def link(cls, objects: Iterable[Program], *, flags: str | None = None) -> Self: ...
    def binary(self, format: Literal["claret", "driver"] = "claret") -> bytes: ...
    def __getattr__(self, name: str) -> Kernel: ...

class Model(_Counted):
    def __new__(
        cls,
        source: str,
        *,
        name: str | None = None,
        defines: _Defines = None,
        include_folders: _Folders = (),
        flags: str | None = None,
        structs: Iterable[DTypeLike] = (),
    ) -> Self: ...
    @classmethod
    def from_file(
        cls,
        path: _Path,
        *,
        name: str | None = None,
        defines: _Defines = None,
        include_folders: _Folders = (),
        flags: str | None = None,
        structs: Iterable[DTypeLike] = (),
    ) -> Self: ...
    def program(self, real: DTypeLike, queue: _Where = None) -> Program: ...

def declare(dtype: DTypeLike, /) -> str: ...

class Parameter(NamedTuple):
    name: str
    type: str
    kind: Literal["value", "global", "constant", "local", "image", "sampler", "unknown"]
    dtype: numpy.dtype[Any] | None
    nbytes: int
    writes: bool

class LocalMemory:
    nbytes: int
    def __new__(cls, count: int, dtype: DTypeLike = "uint8") -> Self: ...

class Kernel(_Counted):
    name: str
    declaration: str
    parameters: tuple[Parameter, ...]
    max_group_size: int
    group_size_multiple: int
    required_group: tuple[int, int, int] | None
    local_memory: int
    queue: Queue
    handle: int
    def __new__(
        cls,
        program: Program | str,
        name: str | None = None,
        *,
        parameters: str | None = None,
        names: Iterable[str | None] = (),
        defaults: dict[str, Any] | None = None,
        trust_arguments: bool = False,
    ) -> Self: ...
    def __call__(
        self,
        /,
        *args: Any,
        global_size: _Shape | None = None,
        local_size: _Shape | None = None,
        global_offset: _Shape | None = None,
        round_up: bool = False,
        queue: _Where = None,
        after: _After = None,
        event: bool = False,
        **kwargs: Any,
    ) -> Any: ...
    def set_defaults(self, /, *args: Any, **kwargs: Any) -> None: ...
    def clear_defaults(self, /, *names: str) -> None: ...

class Pattern(_Counted):
    kind: Literal["map", "reduce", "scan", "sort", "histogram"]
    name: str
    declaration: str
    parameters: tuple[Parameter, ...]
    dtype: numpy.dtype[Any] | None
    source: str
    def __new__(
        cls,
        kind: str,
        parameters: str,
        dtype: DTypeLike | None = None,
        *,
        name: str | None = None,
        defines: _Defines = None,
        include_folders: _Folders = (),
        flags: str | None = None,
        structs: Iterable[DTypeLike] = (),
        preamble: str | None = None,
        types: dict[str, DTypeLike] | None = None,
        index_dtype: DTypeLike | None = None,
        ordered: bool = False,
        **snippets: str | None,
    ) -> Self: ...
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any: ...
