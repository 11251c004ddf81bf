"""NumPy's own helpers for ctypes, which work on the host's arrays."""

from numpy.ctypeslib import *  # noqa: F403
