"""NumPy's own polynomial series. They evaluate an Array on the device, and fit on the host."""

import sys as _sys

import numpy.polynomial as _package
from numpy.polynomial import *  # noqa: F403

# These entries make `from claret.polynomial.legendre import leggauss` work.
for _name in "chebyshev", "hermite", "hermite_e", "laguerre", "legendre", "polynomial":
    _sys.modules[f"{__name__}.{_name}"] = getattr(_package, _name)
