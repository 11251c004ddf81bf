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

# pip refuses these, but they may share a folder of packages with another Python.
if _sys.hexversion < 0x030B0000 or "t" in _sys.abiflags or _sys.implementation.name != "cpython":
    raise ImportError(
        "Claret needs CPython 3.11 or later, and not its free-threaded build; "
        f"{_sys.executable} is {_sys.version}"
    )

# `python -m claret.compat` only starts another Python, so it need not wait for NumPy.
if _sys.argv[:1] == ["-m"] and _sys.orig_argv[-len(_sys.argv)] == "claret.compat":
    from claret.compat.__main__ import main as _switch

    _switch()

from claret import (  # noqa: F401 - run for their effects
    _dispatch,
    _exports,
    _interop,
    _neighbours,
    _packages,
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
from claret._routines.apply import apply_along_axis as apply_along_axis
from claret._routines.apply import apply_over_axes as apply_over_axes
from claret._routines.apply import vectorize as vectorize
from claret._routines.bessel import i0 as i0
from claret._routines.bits import unpackbits as unpackbits
from claret._routines.calculus import ediff1d as ediff1d
from claret._routines.calculus import gradient as gradient
from claret._routines.calculus import trapezoid as trapezoid
from claret._routines.calculus import unwrap as unwrap
from claret._routines.correlation import average as average
from claret._routines.correlation import corrcoef as corrcoef
from claret._routines.correlation import cov as cov
from claret._routines.editing import delete as delete
from claret._routines.editing import insert as insert
from claret._routines.editing import resize as resize
from claret._routines.editing import trim_zeros as trim_zeros
from claret._routines.einsum import einsum as einsum
from claret._routines.floating_errors import errstate as errstate
from claret._routines.floating_errors import seterr as seterr
from claret._routines.fusion import fuse as fuse
from claret._routines.grids import fromfunction as fromfunction
from claret._routines.grids import indices as indices
from claret._routines.grids import ix_ as ix_
from claret._routines.grids import mgrid as mgrid
from claret._routines.grids import ogrid as ogrid
from claret._routines.histograms import digitize as digitize
from claret._routines.histograms import histogram as histogram
from claret._routines.histograms import histogram2d as histogram2d
from claret._routines.histograms import histogram_bin_edges as histogram_bin_edges
from claret._routines.histograms import histogramdd as histogramdd
from claret._routines.host_data import array2string as array2string
from claret._routines.host_data import array_repr as array_repr
from claret._routines.host_data import array_str as array_str
from claret._routines.host_data import common_type as common_type
from claret._routines.host_data import fromfile as fromfile
from claret._routines.host_data import fromiter as fromiter
from claret._routines.host_data import fromregex as fromregex
from claret._routines.host_data import fromstring as fromstring
from claret._routines.host_data import genfromtxt as genfromtxt
from claret._routines.host_data import loadtxt as loadtxt
from claret._routines.host_data import min_scalar_type as min_scalar_type
from claret._routines.host_data import ndenumerate as ndenumerate
from claret._routines.host_data import savetxt as savetxt
from claret._routines.host_data import savez as savez
from claret._routines.host_data import savez_compressed as savez_compressed
from claret._routines.joining import append as append
from claret._routines.joining import block as block
from claret._routines.joining import c_ as c_
from claret._routines.joining import dstack as dstack
from claret._routines.joining import r_ as r_
from claret._routines.joining import row_stack as row_stack
from claret._routines.matrices import diag as diag
from claret._routines.matrices import diag_indices as diag_indices
from claret._routines.matrices import diag_indices_from as diag_indices_from
from claret._routines.matrices import diagflat as diagflat
from claret._routines.matrices import fill_diagonal as fill_diagonal
from claret._routines.matrices import mask_indices as mask_indices
from claret._routines.matrices import tri as tri
from claret._routines.matrices import tril_indices as tril_indices
from claret._routines.matrices import tril_indices_from as tril_indices_from
from claret._routines.matrices import triu_indices as triu_indices
from claret._routines.matrices import triu_indices_from as triu_indices_from
from claret._routines.matrices import vander as vander
from claret._routines.nans import nanargmax as nanargmax
from claret._routines.nans import nanargmin as nanargmin
from claret._routines.nans import nancumprod as nancumprod
from claret._routines.nans import nancumsum as nancumsum
from claret._routines.nans import nanmax as nanmax
from claret._routines.nans import nanmean as nanmean
from claret._routines.nans import nanmin as nanmin
from claret._routines.nans import nanprod as nanprod
from claret._routines.nans import nanstd as nanstd
from claret._routines.nans import nansum as nansum
from claret._routines.nans import nanvar as nanvar
from claret._routines.number_kinds import fix as fix
from claret._routines.number_kinds import iscomplex as iscomplex
from claret._routines.number_kinds import iscomplexobj as iscomplexobj
from claret._routines.number_kinds import isneginf as isneginf
from claret._routines.number_kinds import isposinf as isposinf
from claret._routines.number_kinds import isreal as isreal
from claret._routines.number_kinds import isrealobj as isrealobj
from claret._routines.number_kinds import nan_to_num as nan_to_num
from claret._routines.number_kinds import real_if_close as real_if_close
from claret._routines.numpy_files import load as load
from claret._routines.numpy_files import save as save
from claret._routines.numpys_own import *
from claret._routines.padding import pad as pad
from claret._routines.parts import load_parts as load_parts
from claret._routines.parts import save_parts as save_parts
from claret._routines.picking import argwhere as argwhere
from claret._routines.picking import choose as choose
from claret._routines.picking import compress as compress
from claret._routines.picking import extract as extract
from claret._routines.picking import piecewise as piecewise
from claret._routines.picking import place as place
from claret._routines.picking import putmask as putmask
from claret._routines.picking import ravel_multi_index as ravel_multi_index
from claret._routines.picking import select as select
from claret._routines.picking import unravel_index as unravel_index
from claret._routines.polynomials import poly as poly
from claret._routines.polynomials import poly1d as poly1d
from claret._routines.polynomials import polyadd as polyadd
from claret._routines.polynomials import polyder as polyder
from claret._routines.polynomials import polydiv as polydiv
from claret._routines.polynomials import polyfit as polyfit
from claret._routines.polynomials import polyint as polyint
from claret._routines.polynomials import polymul as polymul
from claret._routines.polynomials import polysub as polysub
from claret._routines.polynomials import polyval as polyval
from claret._routines.polynomials import roots as roots
from claret._routines.products import cross as cross
from claret._routines.products import einsum_path as einsum_path
from claret._routines.products import inner as inner
from claret._routines.products import kron as kron
from claret._routines.quantiles import nanpercentile as nanpercentile
from claret._routines.quantiles import nanquantile as nanquantile
from claret._routines.quantiles import percentile as percentile
from claret._routines.quantiles import quantile as quantile
from claret._routines.reshaping import array_equiv as array_equiv
from claret._routines.reshaping import array_split as array_split
from claret._routines.reshaping import asanyarray as asanyarray
from claret._routines.reshaping import asarray_chkfinite as asarray_chkfinite
from claret._routines.reshaping import asfortranarray as asfortranarray
from claret._routines.reshaping import atleast_1d as atleast_1d
from claret._routines.reshaping import atleast_2d as atleast_2d
from claret._routines.reshaping import atleast_3d as atleast_3d
from claret._routines.reshaping import broadcast as broadcast
from claret._routines.reshaping import dsplit as dsplit
from claret._routines.reshaping import fliplr as fliplr
from claret._routines.reshaping import flipud as flipud
from claret._routines.reshaping import hsplit as hsplit
from claret._routines.reshaping import isfortran as isfortran
from claret._routines.reshaping import require as require
from claret._routines.reshaping import rollaxis as rollaxis
from claret._routines.reshaping import rot90 as rot90
from claret._routines.reshaping import split as split
from claret._routines.reshaping import vsplit as vsplit
from claret._routines.sets import intersect1d as intersect1d
from claret._routines.sets import setdiff1d as setdiff1d
from claret._routines.sets import setxor1d as setxor1d
from claret._routines.sets import sort_complex as sort_complex
from claret._routines.sets import union1d as union1d
from claret._routines.spacing import bartlett as bartlett
from claret._routines.spacing import blackman as blackman
from claret._routines.spacing import geomspace as geomspace
from claret._routines.spacing import hamming as hamming
from claret._routines.spacing import hanning as hanning
from claret._routines.spacing import kaiser as kaiser
from claret._routines.spacing import logspace as logspace
from claret._routines.spellings import allclose as allclose
from claret._routines.spellings import array as array
from claret._routines.spellings import array_equal as array_equal
from claret._routines.spellings import ascontiguousarray as ascontiguousarray
from claret._routines.spellings import asnumpy as asnumpy
from claret._routines.spellings import column_stack as column_stack
from claret._routines.spellings import copy as copy
from claret._routines.spellings import copyto as copyto
from claret._routines.spellings import dot as dot
from claret._routines.spellings import hstack as hstack
from claret._routines.spellings import identity as identity
from claret._routines.spellings import isclose as isclose
from claret._routines.spellings import ndim as ndim
from claret._routines.spellings import outer as outer
from claret._routines.spellings import shape as shape
from claret._routines.spellings import shares_memory as shares_memory
from claret._routines.spellings import size as size
from claret._routines.spellings import trace as trace
from claret._routines.spellings import vdot as vdot
from claret._routines.spellings import vstack as vstack
from claret._simulation import ParticleTable as ParticleTable
from claret._simulation import Workspace as Workspace
from claret._standard import __array_api_version__ as __array_api_version__
from claret._standard import __array_namespace_info__ as __array_namespace_info__
from claret._standard import broadcast_arrays as broadcast_arrays
from claret._standard import can_cast as can_cast
from claret._standard import finfo as finfo
from claret._standard import iinfo as iinfo
from claret._standard import meshgrid as meshgrid
from claret._standard import result_type as result_type
from claret._standard import unique_all as unique_all
from claret._standard import unique_counts as unique_counts
from claret._standard import unique_inverse as unique_inverse
from claret._standard import unique_values as unique_values
from claret._standard import unstack as unstack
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
