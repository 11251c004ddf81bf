"""Tells the library where pip has put OpenBLAS. It is opened only when it is first needed."""

import importlib.util
import os

from claret import _core

if (_spec := importlib.util.find_spec("scipy_openblas32")) and _spec.origin:
    _core._set_openblas(os.path.join(os.path.dirname(_spec.origin), "lib", "libscipy_openblas.so"))
