"""Where the checkout and the build are, and how to run the claret tool and MPI jobs."""

import io
import os
import resource
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLARET_BUILD", ROOT / "build/dev")).resolve()
TOOL = BUILD / "cli/claret"
SAMPLES = Path(os.environ.get("CLARET_TEST_SAMPLES", ROOT.parent / "shared"))


def optional_sample(name):
    """A file that is not ours to distribute. The test is skipped without it."""
    if not (SAMPLES / name).exists():
        pytest.skip(f"CLARET_TEST_SAMPLES has no {name}")
    return SAMPLES / name


def run(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120, **options}
    command = [TOOL, *map(str, arguments)]
    done = subprocess.run(
        command, encoding="utf-8", env={**os.environ, **(env or {})}, check=False, **options
    )
    assert done.returncode in (0, 1, 2), done.stderr
    assert "Sanitizer" not in done.stderr
    assert "runtime error" not in done.stderr
    return done


def output(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def failure(*arguments, status=1, **options):
    """The message of a command that must fail, and print nothing else."""
    done = run(*arguments, **options)
    assert (done.returncode, done.stdout or "") == (status, ""), done.stderr
    assert done.stderr.startswith("claret: ")
    return done.stderr


def printed(*arguments, dtype=float, ndmin=1):
    """What `claret eval` prints, as an array."""
    return np.loadtxt(io.StringIO(output("eval", *arguments)), dtype, ndmin=ndmin)


def cap_resources():
    """For preexec_fn. A hang is killed, and so is a grab for memory. The sanitizers need more."""
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if "ASAN_OPTIONS" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))


def run_ranks(count, *command, **variables):
    """The output of an MPI job that must succeed."""
    words = [str(word) for word in (ROOT / "scripts/run-ranks", count, *command)]
    env = os.environ | {"RANKS_TIMEOUT": "500", **variables}
    done = subprocess.run(words, env=env, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


# For a module that uses the package only in other processes. One that imports it needs no mark.
needs_package = pytest.mark.skipif(
    sys.version_info < (3, 11), reason="the package needs Python 3.11"
)
needs_mpi4py = pytest.mark.skipif(
    not (shutil.which("mpirun") and find_spec("mpi4py")), reason="needs Open MPI and mpi4py"
)


def python_on_ranks(count, *arguments, **variables):
    """With -m mpi4py, an exception on one rank ends the job."""
    return run_ranks(count, sys.executable, "-m", "mpi4py", *arguments, **variables)


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
