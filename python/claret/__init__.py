"""NumPy's arrays, fused expressions and your own kernels, on any OpenCL device."""

import sys as _sys

# `python -m claret.compat` only starts another Python, so it need not wait for NumPy.
if _sys.argv[:1] == ["-m"] and _sys.orig_argv[-len(_sys.argv)] == "claret.compat":
    from claret.compat.__main__ import main as _switch

    _switch()

import numpy as _np

from claret import _interop, _openblas, _pickling, _printing, _scalars  # noqa: F401 - run for their effects
from claret import fft as fft
from claret import linalg as linalg
from claret import random as random
from claret._core import *
from claret._core import __version__ as __version__
from claret._dtypes import struct_dtype as struct_dtype
from claret._dtypes import vector_dtype as vector_dtype
from claret._einsum import einsum as einsum
from claret._fusion import fuse as fuse
from claret._interop import from_dlpack as from_dlpack
from claret._padding import pad as pad
from claret._patterns import Histogram as Histogram
from claret._patterns import Map as Map
from claret._patterns import Reduce as Reduce
from claret._patterns import Scan as Scan
from claret._patterns import Sort as Sort
from claret._plans import Plan as Plan
from claret._simulation import ParticleTable as ParticleTable
from claret._simulation import Workspace as Workspace
from claret._spellings import *
from claret._standard import *
from claret._standard import __array_api_version__ as __array_api_version__
from claret._standard import __array_namespace_info__ as __array_namespace_info__

# Dtypes and constants are NumPy's own.
bool = bool_ = _np.bool
int8, int16, int32, int64 = _np.int8, _np.int16, _np.int32, _np.int64
uint8, uint16, uint32, uint64 = _np.uint8, _np.uint16, _np.uint32, _np.uint64
float16, float32, float64 = _np.float16, _np.float32, _np.float64
complex64, complex128 = _np.complex64, _np.complex128
dtype = _np.dtype
e, pi, inf, nan = _np.e, _np.pi, _np.inf, _np.nan
newaxis = None

# The standard's names, where NumPy has had another.
abs, pow, concat = absolute, power, concatenate
acos, asin, atan, atan2 = arccos, arcsin, arctan, arctan2
acosh, asinh, atanh = arccosh, arcsinh, arctanh
bitwise_invert, bitwise_left_shift, bitwise_right_shift = invert, left_shift, right_shift

# NumPy's other names.
ndarray = Array
amax, amin, around, transpose = max, min, round, permute_dims
bitwise_not, mod, true_divide = invert, remainder, divide
degrees, radians, gammaln = rad2deg, deg2rad, lgamma
