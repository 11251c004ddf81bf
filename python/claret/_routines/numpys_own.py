"""Names that are not about arrays, and so are NumPy's own objects."""

from numpy import (  # noqa: I001
    False_, ScalarType, True_, base_repr, binary_repr, bool, bool_, broadcast_shapes, byte, bytes_,
    cdouble, character, clongdouble, complex128, complex64, complexfloating, csingle, datetime64,
    datetime_data, double, dtype, e, euler_gamma, flexible, float16, float32, float64, floating,
    format_float_positional, format_float_scientific, frombuffer, generic, get_include,
    get_printoptions, getbufsize, geterr, geterrcall, half, index_exp, inexact, inf, info, int16,
    int32, int64, int8, int_, intc, integer, intp, isdtype, isscalar, issubdtype, iterable,
    little_endian, long, longdouble, longlong, memmap, mintypecode, nan, ndindex, newaxis, number,
    object_, pi, printoptions, promote_types, s_, sctypeDict, set_printoptions, setbufsize,
    seterrcall, short, signedinteger, single, str_, timedelta64, typecodes, typename, ubyte, uint,
    uint16, uint32, uint64, uint8, uintc, uintp, ulong, ulonglong, unsignedinteger, ushort, void,
)  # fmt: skip

__all__ = [
    "False_", "ScalarType", "True_", "base_repr", "binary_repr", "bool", "bool_",
    "broadcast_shapes", "byte", "bytes_", "cdouble", "character", "clongdouble", "complex128",
    "complex64", "complexfloating", "csingle", "datetime64", "datetime_data", "double", "dtype",
    "e", "euler_gamma", "flexible", "float16", "float32", "float64", "floating",
    "format_float_positional", "format_float_scientific", "frombuffer", "generic", "get_include",
    "get_printoptions", "getbufsize", "geterr", "geterrcall", "half", "index_exp", "inexact", "inf",
    "info", "int16", "int32", "int64", "int8", "int_", "intc", "integer", "intp", "isdtype",
    "isscalar", "issubdtype", "iterable", "little_endian", "long", "longdouble", "longlong",
    "memmap", "mintypecode", "nan", "ndindex", "newaxis", "number", "object_", "pi", "printoptions",
    "promote_types", "s_", "sctypeDict", "set_printoptions", "setbufsize", "seterrcall", "short",
    "signedinteger", "single", "str_", "timedelta64", "typecodes", "typename", "ubyte", "uint",
    "uint16", "uint32", "uint64", "uint8", "uintc", "uintp", "ulong", "ulonglong",
    "unsignedinteger", "ushort", "void",
]  # fmt: skip
