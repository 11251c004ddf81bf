"""bincount and histogram of the C API, through ctypes, with NumPy's signatures."""

import ctypes as c

from binding import Array, Handle, Value, as_value, call, queue, sized, struct

BincountOptions = struct("BincountOptions", size=c.c_size_t, weights=Value, minlength=c.c_int64)
HistogramOptions = struct(
    "HistogramOptions",
    size=c.c_size_t,
    **dict.fromkeys(["bins", "low", "high", "weights"], Value),
    density=c.c_bool,
)


def as_fields(**operands):
    """The caller keeps the result, which keeps the uploaded arrays."""
    return {name: as_value(operand) for name, operand in operands.items() if operand is not None}


def bincount(x, weights=None, minlength=0):
    fields = as_fields(weights=weights)
    options = sized(BincountOptions, minlength=minlength, **fields)
    return Array.made_by("bincount", queue(), as_value(x), c.byref(options))


def histogram(a, bins=None, range=None, density=False, weights=None):
    low, high = range or (None, None)
    fields = as_fields(bins=bins, low=low, high=high, weights=weights)
    options = sized(HistogramOptions, density=density, **fields)
    counts, edges = Handle(), Handle()
    call("histogram", c.byref(counts), c.byref(edges), queue(), as_value(a), c.byref(options))
    return Array(counts), Array(edges)
