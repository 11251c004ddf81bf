"""Just enough of the public C API, through ctypes, to compare it with NumPy.

Operands may be an Array, an Expr, a NumPy array (which is uploaded), a NumPy scalar (a typed
number) or a Python number (a plain one). Operations and reductions go by their names.
"""

import ctypes as c
import enum
import functools
import itertools

import numpy as np
from tool import BUILD

lib = c.CDLL(str(BUILD / "src/libclaret.so"))

# In the order of claret_dtype, which starts at 1.
DTYPES = [
    np.dtype(code)
    for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
]
NONE = -(2**63)
size_t = c.c_size_t

Status = enum.IntEnum(
    "Status",
    "VALUE TYPE INDEX OVERFLOW SYNTAX NAME LIMIT MEMORY NO_DEVICE UNSUPPORTED BUILD IO FORMAT "
    "DRIVER INTERRUPTED",
)
ValueKind = enum.IntEnum("ValueKind", "ARRAY EXPR BOOL INT UINT FLOAT COMPLEX")
IndexKind = enum.IntEnum("IndexKind", "SLICE AT NEW_AXIS ELLIPSIS", start=0)


class Handle(c.c_void_p):
    """A subclass, so that ctypes never turns it into an int and passes it as 32 bits."""


def struct(name, base=c.Structure, /, **fields):
    return type(name, (base,), {"_fields_": list(fields.items())})


def list_of(item):
    return struct(f"{item.__name__}_list", count=c.c_size_t, items=c.POINTER(item))


Payload = struct(
    "Payload", c.Union, parts=c.c_double * 2, integer=c.c_int64, natural=c.c_uint64, handle=Handle
)
Value = struct("Value", kind=c.c_int, dtype=c.c_int32, payload=Payload)
Arg = struct("Arg", name=c.c_char_p, value=Value)
Store = struct("Store", target=Handle, value=Value)
Index = struct("Index", kind=c.c_int, start=c.c_int64, stop=c.c_int64, step=c.c_int64)
Field = struct("Field", name=c.c_char_p, dtype=c.c_int32, count=c.c_size_t, offset=c.c_size_t)
Shape, Axes, Values, Args, Indices = map(list_of, (c.c_int64, c.c_int, Value, Arg, Index))
ArrayOptions = struct("ArrayOptions", size=c.c_size_t, order=c.c_int, pool=Handle)
ReduceOptions = struct(
    "ReduceOptions", size=c.c_size_t, axes=Axes, keep=c.c_bool, dtype=c.c_int32, ddof=c.c_double
)
QueueStats = struct("QueueStats", size=c.c_size_t, kernels=c.c_uint64, commands=c.c_uint64)
CacheInfo = struct(
    "CacheInfo",
    size=c.c_size_t,
    folder=c.c_char_p,
    **dict.fromkeys(["limit", "entries", "bytes", "compiled", "loaded"], c.c_uint64),
)

for result, functions in {
    None: "array_release expr_release bundle_release",
    Handle: "array_retain bundle_array",
    Shape: "array_shape expr_shape",
    c.c_bool: "array_is_contiguous array_is_writable array_may_overlap",
    c.c_char_p: "error_message error_log op_name bundle_name",
    c.c_double: "half_to_double",
    c.c_int64: "error_offset",
    c.c_size_t: "array_offset bundle_count op_arity dtype_size",
    c.c_uint16: "half_from_double",
    c.POINTER(c.c_int64): "array_strides",
}.items():
    for function in functions.split():
        getattr(lib, "claret_" + function).restype = result


class ClaretError(Exception):
    def __init__(self, status):
        self.status = Status(status)
        self.offset = lib.claret_error_offset()
        self.message = lib.claret_error_message().decode(errors="replace")
        log = lib.claret_error_log().decode(errors="replace")
        super().__init__(f"{self.status.name}: {self.message}\n{log}".strip())


def call(function, *arguments):
    if status := getattr(lib, "claret_" + function)(*arguments):
        raise ClaretError(status)


def get(output_type, function, *arguments):
    """The output of a call, which is its first parameter."""
    out = sized(output_type) if hasattr(output_type, "size") else output_type()
    call(function, c.byref(out), *arguments)
    return out


def sized(options_type, **fields):
    return options_type(size=c.sizeof(options_type), **fields)


def listed(list_type, items):
    items = list(items)
    return list_type(len(items), (list_type._fields_[1][1]._type_ * len(items))(*items))


@functools.cache
def queue():
    return get(Handle, "queue_open", None)


def kernels_launched():
    return get(QueueStats, "queue_get_stats", queue()).kernels


def programs_built():
    info = get(CacheInfo, "cache_get_info")
    return info.compiled + info.loaded


def dtype_code(dtype):
    return 0 if dtype is None else DTYPES.index(np.dtype(dtype)) + 1


def register(dtype):
    """The claret_dtype of an aligned NumPy struct, whose name goes in its metadata."""
    fields = []
    for name in dtype.names:
        base, shape = dtype[name].subdtype or (dtype[name], (0,))
        fields.append(Field(name.encode(), dtype_code(base), shape[0]))
    fields = (Field * len(fields))(*fields)
    return get(
        c.c_int32, "dtype_struct", dtype.metadata["name"].encode(), fields, size_t(len(fields))
    )


def op_names():
    names = map(lib.claret_op_name, itertools.count(1))
    return [name.decode() for name in itertools.takewhile(bool, names)]


def op_code(name):
    return get(c.c_int, "op_find", name.encode())


def arity(name):
    return lib.claret_op_arity(op_code(name))


def as_axes(axes):
    return Axes() if axes is None else listed(Axes, np.atleast_1d(axes).tolist())


def as_index(item):
    if item is None:
        return Index(IndexKind.NEW_AXIS)
    if item is ...:
        return Index(IndexKind.ELLIPSIS)
    if isinstance(item, slice):
        start, stop = (NONE if end is None else end for end in (item.start, item.stop))
        return Index(IndexKind.SLICE, start, stop, 1 if item.step is None else item.step)
    return Index(IndexKind.AT, item)


def as_number(number):
    if isinstance(number, bool):
        return ValueKind.BOOL, Payload(integer=number)
    if isinstance(number, int):
        if number < 2**63:
            return ValueKind.INT, Payload(integer=number)
        return ValueKind.UINT, Payload(natural=number)
    kind = ValueKind.FLOAT if isinstance(number, float) else ValueKind.COMPLEX
    return kind, Payload(parts=(number.real, number.imag))


def as_value(operand):
    if isinstance(operand, np.ndarray):
        operand = upload(operand)
    if isinstance(operand, Array | Expr):
        value = Value(operand.kind, 0, Payload(handle=operand.handle))
        value.owner = operand  # a value only borrows its handle
        return value
    typed = isinstance(operand, np.generic)
    kind, payload = as_number(operand.item() if typed else operand)
    return Value(kind, dtype_code(operand.dtype) if typed else 0, payload)


def as_values(operands):
    values = [as_value(operand) for operand in operands]
    result = listed(Values, values)
    result.owners = values
    return result


def as_args(operands):
    values = {name: as_value(operand) for name, operand in operands.items()}
    result = listed(Args, (Arg(name.encode(), value) for name, value in values.items()))
    result.owners = values
    return result


def as_host(host):
    return Handle(host.ctypes.data), (c.c_int64 * host.ndim)(*host.strides)


class Counted:
    """Owns one reference to the handle of a claret_NOUN."""

    def __init__(self, handle):
        self.handle = self._as_parameter_ = handle
        self.release = getattr(lib, f"claret_{self.noun}_release")

    def __del__(self):
        self.release(self.handle)

    @classmethod
    def made_by(cls, function, *arguments):
        return cls(get(Handle, function, *arguments))


class Shaped(Counted):
    @property
    def dtype(self):
        return DTYPES[getattr(lib, f"claret_{self.noun}_dtype")(self) - 1]

    @property
    def shape(self):
        shape = getattr(lib, f"claret_{self.noun}_shape")(self)
        return tuple(shape.items[axis] for axis in range(shape.count))


class Bundle(Counted):
    noun = "bundle"

    def items(self):
        for index in map(size_t, range(lib.claret_bundle_count(self))):
            array = lib.claret_array_retain(lib.claret_bundle_array(self, index))
            yield lib.claret_bundle_name(self, index).decode(), Array(array)


class Expr(Shaped):
    noun, kind = "expr", ValueKind.EXPR

    def run(self):
        return Array.made_by("expr_run", queue(), self)


class Array(Shaped):
    noun, kind = "array", ValueKind.ARRAY

    @property
    def strides(self):
        return tuple(lib.claret_array_strides(self)[axis] for axis in range(len(self.shape)))

    @property
    def offset(self):
        return lib.claret_array_offset(self)

    @property
    def writable(self):
        return lib.claret_array_is_writable(self)

    def is_contiguous(self, order):
        return lib.claret_array_is_contiguous(self, "CF".index(order))

    def get(self, dtype=None):
        host = np.empty(self.shape, dtype or self.dtype)
        call("download", self, Handle(host.ctypes.data), size_t(host.nbytes))
        return host

    def read_into(self, host):
        call("array_read", self, *as_host(host), None)

    def write_from(self, host):
        call("array_write", self, *as_host(host), None)

    def fill(self, element):
        call("fill", self, element.tobytes(), size_t(element.nbytes))

    def __getitem__(self, key):
        items = key if isinstance(key, tuple) else (key,)
        return self.made_by("view", self, listed(Indices, map(as_index, items)))

    def __setitem__(self, key, value):
        call("assign", self[key], as_value(value))

    def transpose(self, axes=None):
        return self.made_by("transpose", self, as_axes(axes))

    def reshape(self, shape, copy=None):
        function = "reshape_view" if copy is False else "reshape"
        return self.made_by(function, self, listed(Shape, shape))

    def broadcast_to(self, shape):
        return self.made_by("broadcast_to", self, listed(Shape, shape))

    def field(self, name):
        return self.made_by("view_field", self, name.encode())

    def view(self, dtype):
        return self.made_by("view_as", self, dtype_code(dtype))

    def copy(self, order="C"):
        return self.made_by("copy", self, c.byref(sized(ArrayOptions, order="CF".index(order))))

    def astype(self, dtype):
        return self.made_by("cast", self, dtype_code(dtype))


def upload(host, code=None):
    host = np.asarray(host, order="C")
    code = code or dtype_code(host.dtype)
    return Array.made_by("upload", queue(), code, listed(Shape, host.shape), as_host(host)[0])


def empty(shape, dtype):
    return Array.made_by("empty", queue(), dtype_code(dtype), listed(Shape, shape), None)


def zeros(shape, dtype):
    return Array.made_by("zeros", queue(), dtype_code(dtype), listed(Shape, shape), None)


def full(shape, value, dtype):
    shape = listed(Shape, shape)
    return Array.made_by("full", queue(), dtype_code(dtype), shape, as_value(value), None)


def tree(op, *operands):
    return Expr.made_by("expr_apply", op_code(op), as_values(operands))


def apply(op, *operands):
    return Array.made_by("apply", queue(), op_code(op), as_values(operands))


def apply_into(target, op, *operands):
    call("apply_into", target, op_code(op), as_values(operands))


def store(*pairs):
    values = [as_value(value) for _, value in pairs]
    stores = [Store(target.handle, value) for (target, _), value in zip(pairs, values, strict=True)]
    call("expr_store", queue(), (Store * len(stores))(*stores), size_t(len(stores)))


def reduce_arguments(name, operand, axis=None, keepdims=False, dtype=None, ddof=0):
    options = sized(
        ReduceOptions, axes=as_axes(axis), keep=keepdims, dtype=dtype_code(dtype), ddof=ddof
    )
    return get(c.c_int, "reduction_find", name.encode()), as_value(operand), c.byref(options)


def reduce_tree(name, operand, **options):
    return Expr.made_by("expr_reduce", *reduce_arguments(name, operand, **options))


def reduce(name, operand, **options):
    return Array.made_by("reduce", queue(), *reduce_arguments(name, operand, **options))


def evaluate(text, /, **operands):
    return Array.made_by("eval", queue(), text.encode(), as_args(operands))


def execute(text, /, **operands):
    """Runs a text for what it writes in place."""
    call("eval", None, queue(), text.encode(), as_args(operands))


def evaluate_all(text, /, **operands):
    return dict(Bundle.made_by("eval_all", queue(), text.encode(), as_args(operands)).items())
