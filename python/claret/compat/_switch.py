"""Makes `import pyopencl` find the layer."""

import importlib.machinery
import os
import sys
from collections.abc import Sequence
from types import ModuleType

# The folder holds only `pyopencl` and a start-up hook, so it can go first on any path.
FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "path")


class _Finder:
    """Comes before sys.path, which programs rearrange."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name != "pyopencl":
            return None
        return importlib.machinery.PathFinder.find_spec(name, [FOLDER])


def install() -> None:
    """Makes `import pyopencl` give Claret's layer, in this process and in those that it starts."""
    loaded = sys.modules.get("pyopencl")
    if loaded is not None and not getattr(loaded, "CLARET", False):
        raise RuntimeError(
            "PyOpenCL is already imported, and its objects would not mix with Claret's; "
            "call claret.compat.install() first, or run python -m claret.compat"
        )
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    # multiprocessing gives its children sys.path, and other children read PYTHONPATH.
    if FOLDER not in sys.path:
        sys.path.insert(0, FOLDER)
    inherited = os.environ.get("PYTHONPATH")
    others = (
        [entry for entry in inherited.split(os.pathsep) if entry != FOLDER] if inherited else []
    )
    os.environ["PYTHONPATH"] = os.pathsep.join([FOLDER, *others])
