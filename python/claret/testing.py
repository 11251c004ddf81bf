"""NumPy's own checks for tests."""

from numpy.testing import *  # noqa: F403
