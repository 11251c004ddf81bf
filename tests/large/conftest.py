"""These tests use the package and the checks of tests/package."""

import runpy
import sys
from pathlib import Path

PACKAGE_TESTS = Path(__file__).resolve().parents[1] / "package"
sys.path.insert(0, str(PACKAGE_TESTS))
runpy.run_path(str(PACKAGE_TESTS / "conftest.py"))
