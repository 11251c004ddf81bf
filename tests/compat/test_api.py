"""The layer has the names and the signatures of the real PyOpenCL."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.quick
def test_names_and_signatures():
    script = Path(__file__).parents[2] / "scripts/compare_pyopencl.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
