"""SciPy's filters, special functions and sparse arrays, on the device.

Each of its modules gives SciPy's own function for a name that it lacks, if SciPy is installed. That
runs on the host, and says so in a FallbackWarning.
"""

import importlib as _importlib

from claret._exports import export as _export

_MODULES = ("ndimage", "signal", "sparse", "special")


def __getattr__(name: str) -> object:
    """Loads each module at its first use, as SciPy does."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _importlib.import_module(f"{__name__}.{name}")


_export(globals(), _MODULES)
