"""Where NumPy keeps RandomState, and where libraries look for the one that the module shares."""

from claret.random._legacy import RandomState as RandomState
from claret.random._legacy import _shared

_rand = _shared
