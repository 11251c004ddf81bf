"""PyOpenCL's API on Claret, for programs that were written for PyOpenCL.

    python -m claret.compat program.py

That runs a program with `import pyopencl` giving Claret's layer. `install` does it from within.
"""

from claret._exports import export as _export
from claret.compat._switch import FOLDER as FOLDER
from claret.compat._switch import install as install

_export(globals())
