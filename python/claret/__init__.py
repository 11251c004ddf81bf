"""NumPy's arrays, fused expressions and your own kernels, on any OpenCL device.

    import claret as np

    x = np.linspace(0, 1, 1000)
    print(np.sum(np.sin(x) ** 2))

NumPy's names take NumPy's arguments. Any operand may also be a number, a list or one of NumPy's
arrays, which is copied to the device for that call. Most calls return at once, and their work runs
as a few fused kernels when a value is needed.

Wherever there is a `device` argument, it takes a Device, a Queue, an index or a spec such as "gpu".
Without it, new arrays go to the default queue.
"""

import importlib as _importlib
import sys as _sys

# `python -m claret.compat` only starts another Python, so it need not wait for NumPy.
if _sys.argv[:1] == ["-m"] and _sys.orig_argv[-len(_sys.argv)] == "claret.compat":
    from claret.compat.__main__ import main as _switch

    _switch()

from claret import (  # noqa: F401 - run for their effects
    _dispatch,
    _exports,
    _interop,
    _neighbours,
    _openblas,
    _pickling,
    _printing,
    _scalars,
    _ufuncs,
    _unsupported,
)
from claret import fft as fft
from claret import lib as lib
from claret import linalg as linalg
from claret import random as random
from claret._core import *
from claret._core import __version__ as __version__
from claret._dtypes import struct_dtype as struct_dtype
from claret._dtypes import vector_dtype as vector_dtype
from claret._fallback import FallbackWarning as FallbackWarning
from claret._flat import flatiter as flatiter
from claret._interop import from_dlpack as from_dlpack
from claret._ndarray import Flags as Flags
from claret._patterns import Histogram as Histogram
from claret._patterns import Map as Map
from claret._patterns import Reduce as Reduce
from claret._patterns import Scan as Scan
from claret._patterns import Sort as Sort
from claret._plans import Plan as Plan
from claret._routines import host_only as _host_only
from claret._routines.apply import *
from claret._routines.bessel import *
from claret._routines.bits import *
from claret._routines.calculus import *
from claret._routines.correlation import *
from claret._routines.editing import *
from claret._routines.einsum import einsum as einsum
from claret._routines.floating_errors import *
from claret._routines.fusion import fuse as fuse
from claret._routines.grids import *
from claret._routines.histograms import *
from claret._routines.host_data import *
from claret._routines.joining import *
from claret._routines.matrices import *
from claret._routines.nans import *
from claret._routines.number_kinds import *
from claret._routines.numpy_files import *
from claret._routines.numpys_own import *
from claret._routines.padding import pad as pad
from claret._routines.parts import *
from claret._routines.picking import *
from claret._routines.polynomials import *
from claret._routines.products import *
from claret._routines.quantiles import *
from claret._routines.reshaping import *
from claret._routines.sets import *
from claret._routines.spacing import *
from claret._routines.spellings import *
from claret._simulation import ParticleTable as ParticleTable
from claret._simulation import Workspace as Workspace
from claret._standard import *
from claret._standard import __array_api_version__ as __array_api_version__
from claret._standard import __array_namespace_info__ as __array_namespace_info__
from claret.random import BitGenerator as BitGenerator

_host_only.add_retries(globals())

# The standard's names, where NumPy has had another.
abs, pow, concat = absolute, power, concatenate
acos, asin, atan, atan2 = arccos, arcsin, arctan, arctan2
acosh, asinh, atanh = arccosh, arcsinh, arctanh
bitwise_invert, bitwise_left_shift, bitwise_right_shift = invert, left_shift, right_shift

# NumPy's other names.
ndarray = Array
emath = lib.scimath
amax, amin, around, transpose = max, min, round, permute_dims
bitwise_not, conj, mod, true_divide = invert, conjugate, remainder, divide
degrees, radians, gammaln = rad2deg, deg2rad, lgamma
trapz = trapezoid  # Its name before NumPy 2, which many programs still use.

_LAZY = ("ctypeslib", "dtypes", "exceptions", "ma", "polynomial", "scipy", "testing", "typing")


def __getattr__(name: str) -> object:
    """Loads the rarer modules at first use, and says why a name of NumPy's is missing."""
    if name in _LAZY:
        return _importlib.import_module(f"claret.{name}")
    if name == "special":  # In its array API mode, SciPy looks for its functions here.
        return _importlib.import_module("claret.scipy.special")
    reason = _unsupported.reason_for(name)
    raise AttributeError(
        f"module 'claret' has no attribute {name!r}" + (f": {reason}" if reason else "")
    )


_exports.export(globals(), _LAZY)
# NumPy has neither, so a star import must not hide Python's eval or the real SciPy.
globals()["__all__"].remove("eval")
globals()["__all__"].remove("scipy")
