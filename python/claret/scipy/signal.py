"""Convolution by Fourier transforms, as scipy.signal's."""

from claret._exports import export as _export
from claret._routines.host_only import host_lookup as _host_lookup
from claret.scipy._convolution import fftconvolve as fftconvolve

__getattr__ = _host_lookup(__name__, "scipy.signal")
_export(globals())
