# Type stubs for the C extension's arrays and their operations; python/src has the code.
import builtins
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from inspect import Signature
from types import EllipsisType, ModuleType
from typing import (
    Any,
    Generic,
    Literal,
    Self,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    overload,
)

import numpy
from numpy.typing import ArrayLike, DTypeLike, NDArray

from claret._flat import flatiter
from claret._ndarray import Flags
from claret._ranks import _Group as _Group
from claret._ranks import _Halo as _Halo
from claret._runtime import *
from claret._runtime import Context, Pool, _Allocator, _ArrayRuntime, _DeviceRuntime, _QueueRuntime
from claret._sim import _Plan as _Plan
from claret._sim import _Table as _Table
from claret._sim import _Workspace as _Workspace

__version__: str

_DeviceLike: TypeAlias = Device | Queue | str | int | None
_Operand: TypeAlias = Array | ArrayLike
_Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
_Axes: TypeAlias = _Shape | None
_Index: TypeAlias = _Operand | slice | EllipsisType | None
_Key: TypeAlias = _Index | tuple[_Index, ...]
_Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_Result = TypeVar("_Result")

# Errors

class Error(RuntimeError): ...
class NoDeviceError(Error): ...
class UnsupportedError(Error, NotImplementedError): ...

class BuildError(Error):
    log: str
    source: str

class DriverError(Error):
    code: int

def _check_arithmetic(is_wanted: object, /) -> None: ...

# Dtypes

def _dtype_find(name: str, /) -> int | None: ...
def _dtype_vector(lane: DTypeLike, lanes: int, /) -> int: ...
def _dtype_struct(name: str, fields: Iterable[tuple[str, DTypeLike, int]], /) -> int: ...
def _dtype_describe(code: int, /) -> tuple[str, int, list[tuple[str, int, int, int]]]: ...

# Devices and queues

class Device(_DeviceRuntime):
    index: int
    platform: str
    type: Literal["gpu", "accelerator", "cpu", "other"]
    name: str
    vendor: str
    version: str
    driver_version: str
    c_version: str
    extensions: str
    compute_units: int
    clock_mhz: int
    global_memory: int
    max_allocation: int
    local_memory: int
    max_group_size: int
    usable: bool
    host_memory: bool
    fp16: bool
    fp64: bool
    exact_divide: bool
    images: bool
    int64_atomics: bool
    out_of_order: bool
    shared_virtual_memory: bool
    def __new__(cls, spec: _DeviceLike = None) -> Self: ...

class Queue(_QueueRuntime):
    device: Device
    kernel_count: int
    command_count: int
    byte_count: int
    defers: bool
    _handle_to_query: int
    def explain(self) -> str: ...
    def __new__(
        cls,
        device: _DeviceLike = None,
        *,
        profile: bool = False,
        out_of_order: bool = False,
        context: Context | _DeviceLike = None,
        pool: Pool | None = None,
        allocator: _Allocator | None = None,
    ) -> Self: ...
    def flush(self) -> None: ...
    def finish(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

def devices() -> list[Device]: ...
def get_queue(device: _DeviceLike = None) -> Queue: ...
def set_default_queue(device: _DeviceLike, /) -> None: ...

# Arrays

class Array(_ArrayRuntime):
    dtype: numpy.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    ndim: int
    size: int
    itemsize: int
    nbytes: int
    offset: int
    queue: Queue
    device: Device
    flags: Flags
    T: Array
    mT: Array
    real: Array
    imag: Array
    _heritage: Any
    base: Array | None
    flat: flatiter
    _layout_flags: tuple[bool, bool, bool]
    def __init__(
        self,
        shape: Array | _Shape,
        dtype: DTypeLike | None = None,
        buffer: Any = None,
        offset: int = 0,
        strides: _Shape | None = None,
        order: str | None = None,
    ) -> None: ...
    def __class_getitem__(cls, item: Any, /) -> Any: ...
    def _view_of(self, source: Array, /) -> Self: ...
    def setflags(
        self, write: bool | None = None, align: bool | None = None, uic: bool | None = None
    ) -> None: ...
    def resize(self, *new_shape: _Shape, refcheck: bool = True) -> None: ...
    def getfield(self, dtype: DTypeLike, offset: int = 0) -> Array: ...
    def setfield(self, val: _Operand, /, dtype: DTypeLike, offset: int = 0) -> None: ...
    def byteswap(self, inplace: bool = False) -> Self: ...
    def tofile(self, fid: Any, /, sep: str = "", format: str = "%s") -> None: ...
    def choose(self, *choices: Any, out: Array | None = None, mode: str = "raise") -> Array: ...
    def compress(
        self, condition: _Operand, axis: int | None = None, out: Array | None = None
    ) -> Array: ...
    def dump(self, file: Any) -> None: ...
    def dumps(self) -> bytes: ...
    def rebind(self, source: Array, /) -> None: ...
    def get(self, out: NDArray[Any] | None = None) -> NDArray[Any]: ...
    def to_numpy(self) -> NDArray[Any]: ...
    def to_device(self, device: _DeviceLike, /, stream: Queue | None = None) -> Self: ...
    def clip(
        self,
        min: _Operand | None = None,
        max: _Operand | None = None,
        out: Array | None = None,
        *,
        where: _Operand = True,
        casting: str = "same_kind",
        order: str | None = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
    ) -> Self: ...
    def round(self, decimals: int = 0, out: Array | None = None) -> Self: ...
    def astype(
        self,
        dtype: DTypeLike | None,
        order: str | None = "K",
        casting: str = "unsafe",
        subok: bool = True,
        copy: bool | None = True,
        *,
        device: _DeviceLike = None,
    ) -> Self: ...
    def conj(self, out: Array | None = None, *, where: _Operand = True) -> Self: ...
    def conjugate(self, out: Array | None = None, *, where: _Operand = True) -> Self: ...
    def sum(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: _Operand | None = None,
        where: _Operand = True,
    ) -> Self: ...
    def prod(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: _Operand | None = None,
        where: _Operand = True,
    ) -> Self: ...
    def mean(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
        *,
        where: _Operand = True,
    ) -> Self: ...
    def min(
        self,
        axis: _Axes = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: _Operand | None = None,
        where: _Operand = True,
    ) -> Self: ...
    def max(
        self,
        axis: _Axes = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: _Operand | None = None,
        where: _Operand = True,
    ) -> Self: ...
    def argmin(
        self, axis: _Axes = None, out: Array | None = None, keepdims: bool = False
    ) -> Self: ...
    def argmax(
        self, axis: _Axes = None, out: Array | None = None, keepdims: bool = False
    ) -> Self: ...
    def any(
        self,
        axis: _Axes = None,
        out: Array | None = None,
        keepdims: bool = False,
        *,
        where: _Operand = True,
    ) -> Self: ...
    def all(
        self,
        axis: _Axes = None,
        out: Array | None = None,
        keepdims: bool = False,
        *,
        where: _Operand = True,
    ) -> Self: ...
    def var(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: _Operand = True,
        mean: _Operand | None = None,
        correction: float = 0.0,
    ) -> Self: ...
    def std(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: _Operand = True,
        mean: _Operand | None = None,
        correction: float = 0.0,
    ) -> Self: ...
    def fill(self, value: _Operand, /) -> None: ...
    def copy(self, order: Literal["C", "F", "K"] = "C") -> Self: ...
    def ravel(self, order: Literal["C", "F"] = "C") -> Self: ...
    def swapaxes(self, axis1: int, axis2: int) -> Self: ...
    def squeeze(self, axis: _Axes = None) -> Self: ...
    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Self: ...
    def reshape(
        self, *shape: _Shape, order: Literal["C", "F"] = "C", copy: bool | None = None
    ) -> Self: ...
    def flatten(self, order: Literal["C", "F"] = "C") -> Self: ...
    def transpose(self, *axes: _Axes) -> Self: ...
    def view(
        self, dtype: DTypeLike | None = None, type: builtins.type[Array] | None = None
    ) -> Self: ...
    def item(self, *args: Any) -> Any: ...
    def tolist(self) -> Any: ...
    def tobytes(self, order: str | None = "C") -> bytes: ...
    def repeat(self, repeats: _Operand, axis: _Axes = None) -> Self: ...
    def take(
        self,
        indices: _Operand,
        axis: _Axes = None,
        out: Array | None = None,
        mode: Literal["raise", "wrap", "clip"] = "raise",
    ) -> Self: ...
    def put(
        x: Array,
        /,
        indices: _Operand,
        values: _Operand,
        mode: Literal["raise", "wrap", "clip"] = "raise",
    ) -> None: ...
    def cumsum(
        self, axis: _Axes = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Self: ...
    def cumprod(
        self, axis: _Axes = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Self: ...
    def nonzero(self) -> tuple[Array, ...]: ...
    def sort(
        self,
        axis: _Axes = -1,
        kind: str | None = None,
        order: str | Sequence[str] | None = None,
        *,
        descending: bool = False,
        stable: bool = True,
    ) -> None: ...
    def argsort(
        self,
        axis: _Axes = -1,
        kind: str | None = None,
        order: str | Sequence[str] | None = None,
        *,
        descending: bool = False,
        stable: bool = True,
    ) -> Self: ...
    def partition(
        self,
        kth: _Shape | Array,
        axis: int | None = -1,
        kind: Literal["introselect"] = "introselect",
        order: None = None,
    ) -> None: ...
    def argpartition(
        self,
        kth: _Shape | Array,
        axis: int | None = -1,
        kind: Literal["introselect"] = "introselect",
        order: None = None,
    ) -> Self: ...
    def searchsorted(
        self, v: _Operand, side: Literal["left", "right"] = "left", sorter: _Operand | None = None
    ) -> Self: ...
    def dot(self, b: _Operand, /, out: Array | None = None) -> Self: ...
    def trace(
        self,
        offset: int = 0,
        axis1: int = 0,
        axis2: int = 1,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> Self: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Self]: ...
    def __contains__(self, value: object, /) -> bool: ...
    def __getitem__(self, key: _Key, /) -> Self: ...
    def __setitem__(self, key: _Key, value: _Operand, /) -> None: ...
    def __bool__(self) -> bool: ...
    def __int__(self) -> int: ...
    def __index__(self) -> int: ...
    def __float__(self) -> float: ...
    def __complex__(self) -> complex: ...
    def __neg__(self) -> Self: ...
    def __pos__(self) -> Self: ...
    def __abs__(self) -> Self: ...
    def __invert__(self) -> Self: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __add__(self, other: _Operand, /) -> Self: ...
    def __radd__(self, other: _Operand, /) -> Self: ...
    def __iadd__(self, other: _Operand, /) -> Self: ...
    def __sub__(self, other: _Operand, /) -> Self: ...
    def __rsub__(self, other: _Operand, /) -> Self: ...
    def __isub__(self, other: _Operand, /) -> Self: ...
    def __mul__(self, other: _Operand, /) -> Self: ...
    def __rmul__(self, other: _Operand, /) -> Self: ...
    def __imul__(self, other: _Operand, /) -> Self: ...
    def __truediv__(self, other: _Operand, /) -> Self: ...
    def __rtruediv__(self, other: _Operand, /) -> Self: ...
    def __itruediv__(self, other: _Operand, /) -> Self: ...
    def __floordiv__(self, other: _Operand, /) -> Self: ...
    def __rfloordiv__(self, other: _Operand, /) -> Self: ...
    def __ifloordiv__(self, other: _Operand, /) -> Self: ...
    def __mod__(self, other: _Operand, /) -> Self: ...
    def __rmod__(self, other: _Operand, /) -> Self: ...
    def __imod__(self, other: _Operand, /) -> Self: ...
    def __pow__(self, other: _Operand, /) -> Self: ...
    def __rpow__(self, other: _Operand, /) -> Self: ...
    def __ipow__(self, other: _Operand, /) -> Self: ...
    def __matmul__(self, other: _Operand, /) -> Self: ...
    def __rmatmul__(self, other: _Operand, /) -> Self: ...
    def __imatmul__(self, other: _Operand, /) -> Self: ...
    def __lshift__(self, other: _Operand, /) -> Self: ...
    def __rlshift__(self, other: _Operand, /) -> Self: ...
    def __ilshift__(self, other: _Operand, /) -> Self: ...
    def __rshift__(self, other: _Operand, /) -> Self: ...
    def __rrshift__(self, other: _Operand, /) -> Self: ...
    def __irshift__(self, other: _Operand, /) -> Self: ...
    def __and__(self, other: _Operand, /) -> Self: ...
    def __rand__(self, other: _Operand, /) -> Self: ...
    def __iand__(self, other: _Operand, /) -> Self: ...
    def __or__(self, other: _Operand, /) -> Self: ...
    def __ror__(self, other: _Operand, /) -> Self: ...
    def __ior__(self, other: _Operand, /) -> Self: ...
    def __xor__(self, other: _Operand, /) -> Self: ...
    def __rxor__(self, other: _Operand, /) -> Self: ...
    def __ixor__(self, other: _Operand, /) -> Self: ...
    def __lt__(self, other: _Operand, /) -> Self: ...
    def __le__(self, other: _Operand, /) -> Self: ...
    def __gt__(self, other: _Operand, /) -> Self: ...
    def __ge__(self, other: _Operand, /) -> Self: ...
    def __eq__(self, other: _Operand, /) -> Self: ...  # type: ignore[override]
    def __ne__(self, other: _Operand, /) -> Self: ...  # type: ignore[override]
    def __divmod__(self, other: _Operand, /) -> tuple[Self, Self]: ...
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType: ...
    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...

class Scalar(Array):
    def __hash__(self) -> int: ...
    def __round__(self, ndigits: int | None = None, /) -> Any: ...
    def __floor__(self) -> int: ...
    def __ceil__(self) -> int: ...
    def __trunc__(self) -> int: ...
    def is_integer(self) -> bool: ...
    def as_integer_ratio(self) -> tuple[int, int]: ...
    def bit_count(self) -> int: ...

def asarray(
    a: _Operand,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: _DeviceLike = None,
    copy: bool | None = None,
    like: Any = None,
) -> Array: ...

_Out: TypeAlias = Array | tuple[Array | None, ...] | None
_Results = TypeVar("_Results", covariant=True)

class _UfuncKeywords(TypedDict, total=False):
    where: _Operand
    casting: str
    order: str
    dtype: DTypeLike | None
    subok: bool

class ufunc(Generic[_Results]):
    __name__: str
    nin: int
    nout: int
    nargs: int
    identity: float | None
    signature: str | None
    _on_host: Callable[..., Any] | None
    _signature: Signature
    def __call__(
        self,
        *operands: _Operand | None,
        out: _Out = None,
        axis: int = -1,
        keepdims: bool = False,
        **keywords: Unpack[_UfuncKeywords],
    ) -> _Results: ...
    def reduce(
        self,
        array: _Operand,
        /,
        axis: _Axes = 0,
        dtype: DTypeLike | None = None,
        out: _Out = None,
        keepdims: bool = False,
        initial: _Operand | None = None,
        where: _Operand = True,
    ) -> Array: ...
    def accumulate(
        self, array: _Operand, /, axis: _Axes = 0, dtype: DTypeLike | None = None, out: _Out = None
    ) -> Array: ...
    def reduceat(
        self,
        array: _Operand,
        /,
        indices: _Operand,
        axis: _Axes = 0,
        dtype: DTypeLike | None = None,
        out: _Out = None,
    ) -> Array: ...
    def outer(self, A: _Operand, B: _Operand, /, **kwargs: Any) -> _Results: ...
    def at(self, a: Array, indices: _Key, b: _Operand | None = None, /) -> None: ...

def _ufunc(
    operation: str, /, name: str, module: str, doc: str, second: str | None = None
) -> ufunc[Any]: ...
def _einsum(subscripts: str, operands: Sequence[Array], dtype: DTypeLike | None, /) -> Array: ...
def _multi_dot(operands: Sequence[Array], /) -> Array: ...
def _matrix_power(a: _Operand, n: int, /) -> Array: ...
def _cross(x1: _Operand, x2: _Operand, axis: int, /) -> Array: ...
def _vector_norm(x: _Operand, ord: float | None, axis: _Axes, keepdims: bool, /) -> Array: ...
def _matrix_norm(x: _Operand, order: int, axis: _Axes, keepdims: bool, /) -> Array: ...
def tensordot(a: _Operand, b: _Operand, axes: int | tuple[_Shape, _Shape] = 2) -> Array: ...
def _fft(kind: str, x: _Operand, lengths: _Axes, axes: _Axes, norm: str | None, /) -> Array: ...
def convolve(a: _Operand, v: _Operand, mode: str = "full") -> Array: ...
def correlate(a: _Operand, v: _Operand, mode: str = "valid") -> Array: ...
def _fftconvolve(in1: _Operand, in2: _Operand, mode: str, axes: _Axes, /) -> Array: ...

_Window: TypeAlias = Array | tuple[Sequence[int], Any, Any]

def _filter(
    kind: str,
    image: Array,
    windows: Sequence[_Window],
    number: int,
    mask: Array | None,
    output: Array | DTypeLike | None,
    axes: _Axes,
    modes: _Shape,
    cval: complex,
    origins: _Shape,
    /,
) -> Array: ...
def _spline_filter(
    image: Array, order: int, output: Any, axes: Any, modes: Any, cval: Any, origins: Any, /
) -> Array: ...
def _interpolate(
    image: Array,
    points: Array | tuple[Any, ...],
    order: int,
    prefilter: bool,
    output: Any,
    axes: Any,
    modes: Any,
    cval: Any,
    origins: Any,
    /,
) -> Array: ...
def _label(image: Array, structure: Any, /) -> tuple[Array, int]: ...
def _label_boxes(labels: Array, count: int, /) -> Array: ...
def _label_measure(statistic: str, image: Array, labels: Array, index: _Operand, /) -> Array: ...
def _gaussian_weights(radius: int, sigma: float, order: int, /) -> bytes: ...
def _from_capsule(capsule: object, device: _DeviceLike, copy: bool | None, /) -> Array: ...
def _eigh(a: _Operand, upper: bool, /) -> tuple[Array, Array]: ...
def _eigvalsh(a: _Operand, upper: bool, /) -> Array: ...
def _eig(a: _Operand, /) -> tuple[Array, Array]: ...
def _eigvals(a: _Operand, /) -> Array: ...
def _svd(a: _Operand, full_matrices: bool, hermitian: bool, /) -> tuple[Array, Array, Array]: ...
def _svdvals(a: _Operand, hermitian: bool, /) -> Array: ...
def _qr(a: _Operand, mode: str, /) -> tuple[Array, ...]: ...
def _lstsq(
    a: _Operand, b: _Operand, rcond: float | None, /
) -> tuple[tuple[Array, Array, Array], int]: ...
def _cond(a: _Operand, order: int, /) -> Array: ...
def _lapack_copy_count() -> int: ...
def _pinv(a: _Operand, rtol: _Operand | None, hermitian: bool, /) -> Array: ...
def _matrix_rank(
    a: _Operand, tol: _Operand | None, rtol: _Operand | None, hermitian: bool, /
) -> Array: ...

class _Sparse:
    def describe(self) -> tuple[tuple[int, int], Array, Array, Array]: ...
    def transpose(self) -> _Sparse: ...
    def convert(self) -> _Sparse: ...
    def sum_duplicates(self) -> _Sparse: ...
    def with_data(self, data: _Operand, /) -> _Sparse: ...
    def coordinates(self) -> tuple[Array, Array]: ...
    def to_dense(self) -> Array: ...
    def diagonal(self, k: int, /) -> Array: ...
    def sum(self, axis: int, dtype: DTypeLike | None, /) -> Array: ...
    def matmul(self, x: _Operand, /) -> Array: ...
    def rmatmul(self, x: _Operand, /) -> Array: ...

def _sparse_from_csr(
    data: Array, indices: Array, indptr: Array, shape: tuple[int, ...] | None, /
) -> _Sparse: ...
def _sparse_from_triplets(
    data: Array, rows: Array, columns: Array, shape: tuple[int, ...] | None, /
) -> _Sparse: ...
def _sparse_from_dense(dense: Array, /) -> _Sparse: ...
def _cg(
    a: object,
    b: Array,
    x0: _Operand | None,
    rtol: float,
    atol: float,
    maxiter: int | None,
    m: object,
    callback: Callable[[Array], object] | None,
    /,
) -> tuple[Array, int]: ...
def _lsqr(
    a: object,
    b: Array,
    x0: _Operand | None,
    damp: float,
    atol: float,
    btol: float,
    conlim: float,
    iter_lim: int | None,
    calc_var: bool,
    /,
) -> tuple[Array, int, int, float, float, float, float, float, float, Array | None]: ...
def _solve(a: _Operand, b: _Operand, /) -> Array: ...
def _inv(a: _Operand, /) -> Array: ...
def _det(a: _Operand, /) -> Array: ...
def _slogdet(a: _Operand, /) -> tuple[Array, Array]: ...
def _cholesky(a: _Operand, upper: bool, /) -> Array: ...
@overload
def where(condition: _Operand, /) -> tuple[Array, ...]: ...
@overload
def where(condition: _Operand, x: _Operand, y: _Operand, /) -> Array: ...
@overload
def unique(
    ar: _Operand, *, axis: int | None = None, equal_nan: bool = True, sorted: bool = True
) -> Array: ...
@overload
def unique(
    ar: _Operand,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any: ...

negative: ufunc[Array]
positive: ufunc[Array]
absolute: ufunc[Array]
fabs: ufunc[Array]
sign: ufunc[Array]
square: ufunc[Array]
reciprocal: ufunc[Array]
logical_not: ufunc[Array]
invert: ufunc[Array]
floor: ufunc[Array]
ceil: ufunc[Array]
trunc: ufunc[Array]
rint: ufunc[Array]
isnan: ufunc[Array]
isinf: ufunc[Array]
isfinite: ufunc[Array]
signbit: ufunc[Array]
sqrt: ufunc[Array]
cbrt: ufunc[Array]
exp: ufunc[Array]
exp2: ufunc[Array]
expm1: ufunc[Array]
log: ufunc[Array]
log2: ufunc[Array]
log10: ufunc[Array]
log1p: ufunc[Array]
sin: ufunc[Array]
cos: ufunc[Array]
tan: ufunc[Array]
arcsin: ufunc[Array]
arccos: ufunc[Array]
arctan: ufunc[Array]
sinh: ufunc[Array]
cosh: ufunc[Array]
tanh: ufunc[Array]
arcsinh: ufunc[Array]
arccosh: ufunc[Array]
arctanh: ufunc[Array]
deg2rad: ufunc[Array]
rad2deg: ufunc[Array]
erf: ufunc[Array]
erfc: ufunc[Array]
gamma: ufunc[Array]
lgamma: ufunc[Array]
conjugate: ufunc[Array]
add: ufunc[Array]
subtract: ufunc[Array]
multiply: ufunc[Array]
divide: ufunc[Array]
floor_divide: ufunc[Array]
remainder: ufunc[Array]
fmod: ufunc[Array]
power: ufunc[Array]
equal: ufunc[Array]
not_equal: ufunc[Array]
less: ufunc[Array]
less_equal: ufunc[Array]
greater: ufunc[Array]
greater_equal: ufunc[Array]
logical_and: ufunc[Array]
logical_or: ufunc[Array]
logical_xor: ufunc[Array]
bitwise_and: ufunc[Array]
bitwise_or: ufunc[Array]
bitwise_xor: ufunc[Array]
left_shift: ufunc[Array]
right_shift: ufunc[Array]
minimum: ufunc[Array]
maximum: ufunc[Array]
fmin: ufunc[Array]
fmax: ufunc[Array]
copysign: ufunc[Array]
nextafter: ufunc[Array]
heaviside: ufunc[Array]
hypot: ufunc[Array]
logaddexp: ufunc[Array]
arctan2: ufunc[Array]
bitwise_count: ufunc[Array]
float_power: ufunc[Array]
gcd: ufunc[Array]
lcm: ufunc[Array]
ldexp: ufunc[Array]
logaddexp2: ufunc[Array]
spacing: ufunc[Array]
matmul: ufunc[Array]
matvec: ufunc[Array]
vecmat: ufunc[Array]
vecdot: ufunc[Array]
divmod: ufunc[tuple[Array, Array]]
frexp: ufunc[tuple[Array, Array]]
modf: ufunc[tuple[Array, Array]]

def sinc(x: _Operand, out: _Out = None, *, where: _Operand = True) -> Array: ...
def angle(z: _Operand, deg: bool = False, *, out: _Out = None, where: _Operand = True) -> Array: ...
def ptp(a: _Operand, axis: _Axes = None, out: _Out = None, keepdims: bool = False) -> Array: ...
def clip(
    a: _Operand,
    min: _Operand | None = None,
    max: _Operand | None = None,
    out: Array | None = None,
    *,
    a_min: _Operand | None = None,
    a_max: _Operand | None = None,
    where: _Operand = True,
    casting: str = "same_kind",
    order: str | None = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
) -> Array: ...
def round(a: _Operand, decimals: int = 0, out: Array | None = None) -> Array: ...
def real(val: _Operand) -> Array: ...
def imag(val: _Operand) -> Array: ...
def astype(
    x: _Operand,
    /,
    dtype: DTypeLike | None,
    order: str | None = "K",
    casting: str = "unsafe",
    subok: bool = True,
    copy: bool | None = True,
    *,
    device: _DeviceLike = None,
) -> Array: ...
def sum(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: _Operand | None = None,
    where: _Operand = True,
) -> Array: ...
def prod(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: _Operand | None = None,
    where: _Operand = True,
) -> Array: ...
def mean(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: _Operand = True,
) -> Array: ...
def min(
    a: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: _Operand | None = None,
    where: _Operand = True,
) -> Array: ...
def max(
    a: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: _Operand | None = None,
    where: _Operand = True,
) -> Array: ...
def argmin(
    a: _Operand, axis: _Axes = None, out: Array | None = None, keepdims: bool = False
) -> Array: ...
def argmax(
    a: _Operand, axis: _Axes = None, out: Array | None = None, keepdims: bool = False
) -> Array: ...
def any(
    a: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: _Operand = True,
) -> Array: ...
def all(
    a: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: _Operand = True,
) -> Array: ...
def var(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: _Operand = True,
    mean: _Operand | None = None,
    correction: float = 0.0,
) -> Array: ...
def std(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: _Operand = True,
    mean: _Operand | None = None,
    correction: float = 0.0,
) -> Array: ...
def count_nonzero(a: _Operand, axis: _Axes = None, *, keepdims: bool = False) -> Array: ...
def empty(
    shape: _Shape,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: _DeviceLike = None,
    like: Any = None,
) -> Array: ...
def _empty_deferred(
    shape: _Shape,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: _DeviceLike = None,
    like: Any = None,
) -> Array: ...
def zeros(
    shape: _Shape,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: _DeviceLike = None,
    like: Any = None,
) -> Array: ...
def ones(
    shape: _Shape,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: _DeviceLike = None,
    like: Any = None,
) -> Array: ...
def full(
    shape: _Shape,
    fill_value: _Operand,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: _DeviceLike = None,
    like: Any = None,
) -> Array: ...
def empty_like(
    prototype: _Operand,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: _Shape | None = None,
    *,
    device: _DeviceLike = None,
) -> Array: ...
def zeros_like(
    a: _Operand,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: _Shape | None = None,
    *,
    device: _DeviceLike = None,
) -> Array: ...
def ones_like(
    a: _Operand,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: _Shape | None = None,
    *,
    device: _DeviceLike = None,
) -> Array: ...
def full_like(
    a: _Operand,
    fill_value: _Operand,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: _Shape | None = None,
    *,
    device: _DeviceLike = None,
) -> Array: ...
def ravel(a: _Operand, order: str | None = "C") -> Array: ...
def swapaxes(a: _Operand, axis1: int, axis2: int) -> Array: ...
def squeeze(a: _Operand, axis: _Axes = None) -> Array: ...
def diagonal(a: _Operand, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array: ...
def reshape(
    a: _Operand, shape: _Shape, order: str | None = "C", *, copy: bool | None = None
) -> Array: ...
def permute_dims(a: _Operand, axes: _Axes = None) -> Array: ...
def matrix_transpose(x: _Operand, /) -> Array: ...
def moveaxis(a: _Operand, source: _Axes, destination: _Axes) -> Array: ...
def expand_dims(a: _Operand, axis: _Axes = 0) -> Array: ...
def broadcast_to(array: _Operand, shape: _Shape, subok: bool = True) -> Array: ...
def may_share_memory(a: _Operand, b: _Operand, /, max_work: int = 0) -> bool: ...
def eval(text: str, /, **operands: Array | complex | numpy.generic) -> Array: ...
def eval_all(text: str, /, **operands: Array | complex | numpy.generic) -> dict[str, Array]: ...
def load(
    file: _Path,
    mmap_mode: str | None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: str = "ASCII",
    *,
    max_header_size: int = 10000,
    device: _DeviceLike = None,
    dtype: DTypeLike | None = None,
    columns: str | None = None,
    first_line: int | None = None,
    last_line: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    missing: bool = False,
    limit: int | None = None,
    comments: str | None = None,
    name: str | None = None,
    frames: Any = None,
) -> Any: ...
def load_all(
    path: _Path,
    *,
    device: _DeviceLike = None,
    dtype: DTypeLike | None = None,
    columns: str | None = None,
    first_line: int | None = None,
    last_line: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    missing: bool = False,
    limit: int | None = None,
    comments: str | None = None,
    name: str | None = None,
) -> dict[str, Array]: ...
def list_arrays(
    path: _Path, *, name: str | None = None
) -> dict[str, tuple[tuple[int, ...], numpy.dtype[Any]]]: ...
def _set_package_folders(paths: Iterable[_Path], /) -> None: ...

class _PartReader:
    def __new__(
        cls,
        path: _Path,
        name: str | None,
        frames: Any,
        axis: int,
        length: int | None,
        device: _DeviceLike,
    ) -> Self: ...
    def describe_parts(self) -> tuple[tuple[int, ...], numpy.dtype[Any], int, int, int]: ...
    def next_part(self) -> Array: ...
    def release(self) -> None: ...

class _PartWriter:
    def __new__(cls, path: _Path, compress: bool) -> Self: ...
    def append_part(self, name: str | None, part: _Operand, /) -> None: ...
    def finish_parts(self) -> None: ...
    def release(self) -> None: ...

def save(
    file: _Path,
    arr: _Operand | dict[str, Any],
    allow_pickle: bool = True,
    *,
    compress: bool = False,
) -> None: ...
def arange(
    start: _Operand | None = None,
    stop: _Operand | None = None,
    step: _Operand = 1,
    dtype: DTypeLike | None = None,
    *,
    device: _DeviceLike = None,
    like: Any = None,
) -> Array: ...
def linspace(
    start: _Operand,
    stop: _Operand | None,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: _Axes = 0,
    *,
    device: _DeviceLike = None,
) -> Any: ...
def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: _DeviceLike = None,
    like: Any = None,
) -> Array: ...
def concatenate(
    arrays: Iterable[_Operand],
    axis: _Axes = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array: ...
def stack(
    arrays: Iterable[_Operand],
    axis: _Axes = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array: ...
def repeat(a: _Operand, repeats: _Operand, axis: _Axes = None) -> Array: ...
def tile(A: _Operand, reps: _Shape) -> Array: ...
def roll(a: _Operand, shift: _Shape, axis: _Axes = None) -> Array: ...
def flip(m: _Operand, axis: _Axes = None) -> Array: ...
def _pad(
    x: _Operand,
    widths: _Shape,
    mode: str,
    /,
    odd: bool = False,
    values: Iterable[_Operand] | None = None,
    stat_lengths: _Shape | None = None,
) -> Array: ...
def _as_strided(
    x: _Operand, shape: _Shape, strides: _Shape | None, writeable: bool, /
) -> Array: ...
def _sliding_window_view(
    x: _Operand, window_shape: _Shape, axis: _Axes, writeable: bool, /
) -> Array: ...
def _ravel_multi_index(
    multi_index: Iterable[_Operand], dims: _Shape, modes: Iterable[str], order: str, /
) -> Array: ...
def _unravel_index(indices: _Operand, shape: _Shape, order: str, /) -> tuple[Array, ...]: ...
def packbits(
    a: _Operand, /, axis: int | None = None, bitorder: Literal["big", "little"] = "big"
) -> Array: ...
def _unpackbits(a: _Operand, axis: int | None, bitorder: str, /) -> Array: ...
def tril(m: _Operand, k: int = 0) -> Array: ...
def triu(m: _Operand, k: int = 0) -> Array: ...
def diff(
    a: _Operand,
    n: int = 1,
    axis: _Axes = -1,
    prepend: _Operand | None = None,
    append: _Operand | None = None,
) -> Array: ...
def take(
    a: _Operand,
    indices: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    mode: Literal["raise", "wrap", "clip"] = "raise",
) -> Array: ...
def put(
    a: Array, ind: _Operand, v: _Operand, mode: Literal["raise", "wrap", "clip"] = "raise"
) -> None: ...
def take_along_axis(arr: _Operand, indices: _Operand, axis: _Axes = -1) -> Array: ...
def put_along_axis(arr: Array, indices: _Operand, values: _Operand, axis: _Axes) -> None: ...
def scatter_add(x: Array, key: _Key, values: _Operand, /) -> None: ...
def cumsum(
    a: _Operand, axis: _Axes = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array: ...
def cumprod(
    a: _Operand, axis: _Axes = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array: ...
def cumulative_sum(
    x: _Operand,
    /,
    *,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array: ...
def cumulative_prod(
    x: _Operand,
    /,
    *,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array: ...
def flatnonzero(a: _Operand) -> Array: ...
def nonzero(a: _Operand) -> tuple[Array, ...]: ...
def sort(
    a: _Operand,
    axis: _Axes = -1,
    kind: str | None = None,
    order: str | Sequence[str] | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array: ...
def argsort(
    a: _Operand,
    axis: _Axes = -1,
    kind: str | None = None,
    order: str | Sequence[str] | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array: ...
def sort_by_key(
    keys: _Operand,
    /,
    *carried: _Operand,
    axis: _Axes = -1,
    descending: bool = False,
    key_bits: int | None = None,
) -> tuple[Array, ...]: ...
def searchsorted(
    a: _Operand,
    v: _Operand,
    side: Literal["left", "right"] = "left",
    sorter: _Operand | None = None,
) -> Array: ...
def isin(
    element: _Operand,
    test_elements: _Operand,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Literal["sort", "table"] | None = None,
) -> Array: ...
def bincount(x: _Operand, /, weights: _Operand | None = None, minlength: int = 0) -> Array: ...
def _histogram(
    x: _Operand,
    bins: _Operand,
    range: tuple[_Operand, _Operand] | None = None,
    density: bool | None = None,
    weights: _Operand | None = None,
    /,
) -> tuple[Array, Array]: ...
def _histogram_edges(
    x: _Operand,
    bins: _Operand,
    range: tuple[_Operand, _Operand] | None = None,
    density: bool | None = None,
    weights: _Operand | None = None,
    /,
) -> Array: ...
def _histogramdd(
    coordinates: Sequence[Array],
    bins: Sequence[_Operand],
    ranges: Sequence[tuple[_Operand, _Operand] | None],
    density: bool | None,
    weights: _Operand | None,
    /,
) -> tuple[Array, ...]: ...
def lexsort(keys: _Operand | Sequence[_Operand], axis: int = -1) -> Array: ...
def partition(
    a: _Operand,
    kth: _Shape | Array,
    axis: int | None = -1,
    kind: Literal["introselect"] = "introselect",
    order: None = None,
) -> Array: ...
def argpartition(
    a: _Operand,
    kth: _Shape | Array,
    axis: int | None = -1,
    kind: Literal["introselect"] = "introselect",
    order: None = None,
) -> Array: ...
def median(
    a: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array: ...
def nanmedian(
    a: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array: ...
def _quantile(
    x: _Operand,
    fractions: Sequence[float],
    axis: _Axes,
    keepdims: bool,
    skip_nan: bool,
    method: str,
    fraction_dtype: DTypeLike | None,
    /,
) -> Array: ...
def interp(
    x: _Operand,
    xp: _Operand,
    fp: _Operand,
    left: _Operand | None = None,
    right: _Operand | None = None,
    period: _Operand | None = None,
) -> Array: ...

# Random numbers

class BitGenerator:
    state: tuple[int, int, int, Literal["philox", "threefry"]]
    def __new__(
        cls,
        seed: int | None = None,
        stream: int = 0,
        counter: int = 0,
        algorithm: Literal["philox", "threefry"] = "philox",
    ) -> Self: ...
    def advance(self, blocks: int, /) -> int: ...
    def permutation(self, count: SupportsIndex, /, *, device: _DeviceLike = None) -> Array: ...
    def sample(
        self, population: SupportsIndex, count: SupportsIndex, /, *, device: _DeviceLike = None
    ) -> Array: ...
    @classmethod
    def _default(cls) -> Self: ...
    def _reseed(self) -> None: ...
    def draw(
        self,
        distribution: str,
        size: Any,
        dtype: Any,
        device: _DeviceLike,
        endpoint: bool,
        /,
        *parameters: _Operand,
    ) -> Array: ...
    def multivariate_normal(
        self, mean: Array, cov: Array, size: Any, by_cholesky: bool, tolerance: float | None, /
    ) -> tuple[Array, bool]: ...
    def choice(self, p: Array, size: Any, replace: bool, /) -> Array: ...
    def permuted(self, x: Array, axis: int | None, /) -> Array: ...
    def fill_bits(self, out: Array, /) -> Array: ...
    def fill_uniform(self, out: Array, /, low: float = 0.0, high: float = 1.0) -> Array: ...
    def fill_normal(self, out: Array, /, loc: float = 0.0, scale: float = 1.0) -> Array: ...
    def fill_integers(
        self, out: Array, /, low: int, high: int, endpoint: bool = False
    ) -> Array: ...

# For claret.compat

def _driver_info(
    routine: str, handle: int, key: int, /, device: int | None = None, index: int | None = None
) -> bytes: ...
def _sub_group_info(kernel: int, device: int, key: int, sizes: Any, count: int, /) -> bytes: ...
def _platform_handles() -> tuple[int, ...]: ...
def _sub_device_handles(device: int, properties: list[int], /) -> tuple[int, ...]: ...
def _device_timers(device: int, /) -> tuple[int, int]: ...
def _driver_call(routine: str, handle: int, /) -> None: ...
def _migrate(queue: int, memory: int, flags: int, /) -> None: ...
def _image_over(context: Any, flags: int, description: tuple[int, ...], host: Any, /) -> Image: ...
def _pipe(context: int, flags: int, packet_size: int, max_packets: int, /) -> int: ...
def _queue_with(context: int, device: int, properties: Sequence[int], /) -> int: ...
def _set_default_device_queue(context: int, device: int, queue: int, /) -> None: ...
def _set_compat_classes(kernel: type, event: type, translate: Any, /) -> None: ...

class _KernelSource:
    _kernels: dict[Any, Kernel]
    _set_arguments: dict[str, list[Any]]
    def __getattr__(self, name: str) -> Any: ...

class _Launcher:
    _kernel: Kernel
    _program: Any
    _prepare: Any
    _arguments: list[Any]
    def __call__(
        self,
        queue: Queue,
        global_size: Any,
        local_size: Any,
        *args: Any,
        global_offset: Any = None,
        wait_for: Any = None,
        g_times_l: bool = False,
        allow_empty_ndrange: bool = False,
    ) -> Any: ...
    def _enqueue(self, *launch: Any) -> Any: ...
    def set_args(self, *args: Any) -> None: ...
    def set_arg(self, arg_index: int, arg: Any) -> None: ...
