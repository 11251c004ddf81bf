"""NumPy's own types for annotations."""

from numpy.typing import *  # noqa: F403
