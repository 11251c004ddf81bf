"""NumPy's own classes of errors and warnings."""

from numpy.exceptions import *  # noqa: F403
from numpy.exceptions import RankWarning as RankWarning
