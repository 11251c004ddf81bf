"""What every Python test gets: the build's package, the choice of a tier, and fixtures."""

import os
import re
import sys
import zlib

import numpy as np
import pytest

pytest.register_assert_rewrite("checks", "reference", "tool")

from tool import BUILD, ROOT  # noqa: E402


class SkipsThePackage:
    """An import hook that skips each test module which imports claret."""

    @staticmethod
    def find_spec(name, *_):
        if name == "claret":
            pytest.skip("the package needs Python 3.11", allow_module_level=True)


# The processes that tests start find their modules through PYTHONPATH.
folders = [str(ROOT / "tests/support")]
if sys.version_info < (3, 11):
    sys.meta_path.insert(0, SkipsThePackage)
elif (BUILD / "python/claret/_core.abi3.so").exists():  # otherwise an installed one is tested
    sys.path.insert(0, str(BUILD / "python"))
    folders.insert(0, str(BUILD / "python"))
else:
    folders += filter(None, [os.environ.get("PYTHONPATH")])
os.environ["PYTHONPATH"] = os.pathsep.join(folders)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the full tier, not the quick one")


def pytest_configure(config):
    os.environ.setdefault("CLARET_TEST_SCALE", "1" if config.option.full else "0.2")


def is_quick(item):
    marker = item.get_closest_marker("full")
    if marker and "but" in marker.kwargs:
        return bool(re.fullmatch(marker.kwargs["but"], item.callspec.id))
    return not marker


def pytest_collection_modifyitems(config, items):
    if not config.option.full:
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test is skipped where Claret says that the device lacks the precision that it asks for."""
    try:
        return (yield)
    except Exception as error:
        claret = sys.modules.get("claret")
        lack = re.search(r"(?:needs|not compute in) (float64|64-bit atomics)\b", str(error))
        if claret and lack and not isinstance(error, AssertionError):
            device = claret.get_queue().device
            if not (device.fp64 if lack[1] == "float64" else device.int64_atomics):
                pytest.skip(f"needs {lack[1]}")
        raise


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that it draws the same cases alone and among others."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(autouse=True)
def quiet_numpy():
    """Overflow, division by zero and NaN are what many tests are about."""
    with np.errstate(all="ignore"):
        yield
