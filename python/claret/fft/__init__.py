"""Discrete Fourier transforms on the device, as in `numpy.fft`, of any length.

`norm` says which direction is divided
by the length: "backward", "forward", or with "ortho" both by its square root. float16, float32 and
complex64 are transformed in single precision, and the rest in double.
"""

from claret._exports import export as _export
from claret.fft._transforms import fft as fft
from claret.fft._transforms import fft2 as fft2
from claret.fft._transforms import fftfreq as fftfreq
from claret.fft._transforms import fftn as fftn
from claret.fft._transforms import fftshift as fftshift
from claret.fft._transforms import hfft as hfft
from claret.fft._transforms import ifft as ifft
from claret.fft._transforms import ifft2 as ifft2
from claret.fft._transforms import ifftn as ifftn
from claret.fft._transforms import ifftshift as ifftshift
from claret.fft._transforms import ihfft as ihfft
from claret.fft._transforms import irfft as irfft
from claret.fft._transforms import irfft2 as irfft2
from claret.fft._transforms import irfftn as irfftn
from claret.fft._transforms import rfft as rfft
from claret.fft._transforms import rfft2 as rfft2
from claret.fft._transforms import rfftfreq as rfftfreq
from claret.fft._transforms import rfftn as rfftn

_export(globals())
