"""NumPy's own classes of dtypes."""

from numpy.dtypes import *  # noqa: F403
