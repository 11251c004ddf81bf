"""Tells the library where pip may have put the shared libraries that it opens on first use."""

import os
import sys

from claret import _core

_core._set_package_folders([folder for folder in sys.path if os.path.isabs(folder)])
