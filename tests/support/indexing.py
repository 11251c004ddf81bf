"""Ranges, joins, indexing and searches through ctypes, under NumPy's names and signatures."""

import ctypes as c

import numpy as np
from binding import (
    Array,
    Expr,
    Handle,
    Index,
    Shape,
    Status,
    Value,
    as_axes,
    as_index,
    as_value,
    as_values,
    call,
    dtype_code,
    list_of,
    listed,
    queue,
    sized,
    struct,
)
from reference import assert_same, outcome, random_layout

BOUNDS = ["raise", "wrap", "clip"]
Subscript = struct("Subscript", basic=Index, by=Value)
Subscripts = list_of(Subscript)
Output = c.POINTER(Handle)


def options(given, **values):
    """A pointer to a struct with these fields, in this order, after its size."""
    fields = {name: type(value) for name, value in values.items()}
    return c.byref(sized(struct(given, size=c.c_size_t, **fields), **values))


def made(function, *arguments):
    return Array.made_by(function, queue(), *arguments)


def as_dtype(dtype):
    return c.c_int32(dtype_code(dtype))


def as_shape(numbers):
    return listed(Shape, np.atleast_1d(numbers).tolist())


def as_subscripts(key):
    arrays = (Array, Expr, np.ndarray, np.generic, bool, float)
    items = key if isinstance(key, tuple) else (key,)
    values = [as_value(item) if isinstance(item, arrays) else None for item in items]
    pairs = zip(items, values, strict=True)
    result = listed(
        Subscripts, (Subscript(by=by) if by else Subscript(as_index(item)) for item, by in pairs)
    )
    result.owners = values
    return result


def arange(start, stop, step=1, dtype=None):
    return made("arange", *map(as_value, (start, stop, step)), as_dtype(dtype))


def linspace(start, stop, num, endpoint=True, dtype=None, axis=None):
    given = options(
        "Linspace", dtype=as_dtype(dtype), exclude=c.c_bool(not endpoint), axis=as_axes(axis)
    )
    return made("linspace", as_value(start), as_value(stop), c.c_int64(num), given)


def eye(rows, columns, k, dtype):
    return made("eye", as_dtype(dtype), *map(c.c_int64, (rows, columns, k)))


def join(function, parts, axis, dtype):
    given = options(
        "Join", axis=as_axes(axis), flatten=c.c_bool(axis is None), dtype=as_dtype(dtype)
    )
    return made(function, as_values(parts), given)


def concatenate(parts, axis=0, dtype=None):
    return join("concatenate", parts, axis, dtype)


def stack(parts, axis=0, dtype=None):
    return join("stack", parts, axis, dtype)


def repeat(a, counts, axis=None):
    return made("repeat", as_value(a), as_value(counts), as_axes(axis))


def tile(a, counts):
    return made("tile", as_value(a), as_shape(counts))


def roll(a, shift, axis=None):
    return made("roll", as_value(a), as_shape(shift), as_axes(axis))


def flip(a, axis=None):
    return Array.made_by("flip", as_value(a).owner, as_axes(axis))


def tril(a, k=0):
    return made("tril", as_value(a), c.c_int64(k))


def triu(a, k=0):
    return made("triu", as_value(a), c.c_int64(k))


def diff(a, n=1, axis=-1, prepend=None, append=None):
    ends = [Value() if end is None else as_value(end) for end in (prepend, append)]
    given = options("Diff", axis=as_axes(axis), prepend=ends[0], append=ends[1])
    return made("diff", as_value(a), c.c_int64(n), given)


def getitem(a, key):
    return made("gather", as_value(a), as_subscripts(key))


def setitem(a, key, value):
    call("scatter", a, as_subscripts(key), value if isinstance(value, Value) else as_value(value))


def add_at(a, key, value):
    call("scatter_add", a, as_subscripts(key), as_value(value))


def assign_mask(a, mask, value):
    call("assign_mask", a, as_value(mask), as_value(value))


def take(a, indices, axis=None, mode="raise"):
    given = options("Take", axis=as_axes(axis), bounds=c.c_int(BOUNDS.index(mode)))
    return made("take", as_value(a), as_value(indices), given)


def put(a, indices, values, mode="raise", unique=False):
    given = options("Put", bounds=c.c_int(BOUNDS.index(mode)), unique=c.c_bool(unique))
    call("put", a, as_value(indices), as_value(values), given)


def take_along_axis(a, indices, axis):
    return made("take_along_axis", as_value(a), as_value(indices), as_axes(axis))


def put_along_axis(a, indices, values, axis):
    call("put_along_axis", a, as_value(indices), as_value(values), as_axes(axis))


def searchsorted(a, v, side="left", sorter=None):
    sorter = None if sorter is None else as_value(sorter).owner
    given = options(
        "Search", right=c.c_bool(side == "right"), sorter=sorter.handle if sorter else Handle()
    )
    return made("searchsorted", as_value(a), as_value(v), given)


def unique(a, first=False, inverse=False, counts=False, axis=None, equal_nan=True):
    """Always a tuple."""
    wanted = {"first": first, "inverse": inverse, "counts": counts}
    extras = {name: Handle() for name in wanted if wanted[name]}
    pointers = {name: Output(extras[name]) if name in extras else Output() for name in wanted}
    given = options("Unique", axis=as_axes(axis), distinct_nan=c.c_bool(not equal_nan), **pointers)
    return made("unique", as_value(a), given), *map(Array, extras.values())


def isin(elements, among, invert=False):
    return made("isin", as_value(elements), as_value(among), c.c_bool(invert))


def agree(name, *arguments, ulps=0, **keywords):
    """Our function gives what NumPy's of that name gives, or fails in the same way.

    An argument that is a Both is an array on each side.
    """
    ours, theirs = zip(*map(sides, arguments), strict=True)
    got = outcome(globals()[name], *ours, **keywords)
    want = outcome(getattr(np, name), *theirs, **keywords)
    assert_outcome(got, want, f"{name}{theirs} {keywords}", ulps=ulps)


class Both:
    """These values on the host and on the device, with the same random strides and offset."""

    def __init__(self, rng, values):
        self.host, self.device, self.host_base, self.device_base = random_layout(rng, values)

    def assert_equal(self, note=""):
        """Also the elements between and around the view's."""
        assert_same(self.device_base, self.host_base, note)


def sides(argument):
    if isinstance(argument, Both):
        return argument.device, argument.host
    if isinstance(argument, list | tuple):
        return tuple(type(argument)(sides(item)[side] for item in argument) for side in (0, 1))
    return argument, argument


def assert_outcome(got, want, note, **tolerance):
    if isinstance(got, Status) or isinstance(want, Status):
        assert isinstance(got, Status) and got is want, f"{got!r}, not {want!r}: {note}"
    elif want is not None:
        assert_same(got, want, note, **tolerance)
