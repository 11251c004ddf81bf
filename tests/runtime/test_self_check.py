"""An untested driver is checked before it is trusted. The simulated device plants its faults."""

import os

import numpy as np
import pytest
from checks import run_python
from tool import BUILD, run

SIMULATOR = BUILD / "tests/libsmall_device.so"
pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not SIMULATOR.exists(), reason="the build has no simulated device"),
    pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer must be loaded first"),
]
# Each makes a sort ignore one bit of its keys.
ORDER = "INLINE Key ordered(Key key, Key flip)\n{"
IN_GPU_SHAPE = f"{ORDER}=>{ORDER} if (GROUP > 1) key |= 1 << 20;"
IN_EVERY_SHAPE = f"{ORDER}=>{ORDER} key |= 1 << 20;"


@pytest.fixture
def on_driver(tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).integers(1 << 30, size=50_000, dtype="i4"))

    def call(*arguments, fault, version="1", **variables):
        environment = {
            "LD_PRELOAD": str(SIMULATOR),
            "CLARET_SMALL_DEVICE": f"group=256 version={version}",
            "CLARET_PLANTED_FAULT": fault,
            "CLARET_CACHE_DIR": str(tmp_path / "cache"),
            "CLARET_CACHE_MB": "100",
            "CLARET_KERNEL_SHAPE": "",
        }
        return run(*arguments, env=environment | variables, cwd=tmp_path, timeout=600)

    return call


SORT = "eval", "sort(x)", "x.npy", "-o", "sorted.npy"


def is_sorted(folder):
    return np.array_equal(np.load(folder / "sorted.npy"), np.sort(np.load(folder / "x.npy")))


def test_a_wrong_shape_is_passed_over_and_the_verdict_is_kept(on_driver, tmp_path):
    assert on_driver(*SORT, fault=IN_GPU_SHAPE, CLARET_SELF_CHECK="0").returncode == 0
    assert not is_sorted(tmp_path)
    sizes = []
    for folder in tmp_path / "first", tmp_path / "second":
        done = on_driver(*SORT, fault=IN_GPU_SHAPE, CLARET_SOURCE_DIR=str(folder))
        assert done.returncode == 0, done.stderr
        assert is_sorted(tmp_path)
        sizes.append(len(list(folder.iterdir())))
    assert sizes[1] < sizes[0]  # The second run asks for none of the checks' kernels.


def test_a_pattern_that_is_always_wrong_is_an_error_that_names_the_driver(on_driver):
    done = on_driver(*SORT, fault=IN_EVERY_SHAPE, version="41.5")
    assert done.returncode == 1
    assert all(words in done.stderr for words in ("41.5", '"sort"', "claret check"))
    assert (
        on_driver(
            "eval", "x.size + 0 * sum(x)", "x.npy", fault=IN_EVERY_SHAPE, version="41.5"
        ).stdout
        == "50000\n"
    )


def test_python_is_checked_too_while_it_holds_its_lock():
    program = """
        import claret, numpy as np
        m = claret.asarray(np.arange(12, dtype="f4").reshape(3, 4))
        print(m.device.type, (m @ m.T).sum(), m.cumsum()[-1], (m + 1).max())
        """
    simulated = {"LD_PRELOAD": str(SIMULATOR), "CLARET_SMALL_DEVICE": "group=256"}
    environment = os.environ | simulated | {"CLARET_KERNEL_SHAPE": "", "CLARET_CACHE_MB": "0"}
    assert run_python(program, env=environment).split() == ["gpu", "1134.0", "66.0", "12.0"]


def test_the_report(on_driver):
    done = on_driver("check", "sort", "scan", fault=IN_GPU_SHAPE)
    rows = [row.split()[:3] for row in done.stdout.split("\n\n")[1].splitlines()]
    assert done.returncode == 1
    assert "has not been tested" in done.stdout
    assert rows == [
        ["scan", "gpu", "right"],
        ["scan", "cpu", "right"],
        ["sort", "gpu", "FAILS:"],
        ["sort", "cpu", "right"],
    ]


def test_this_machines_driver_passes():
    done = run("check", timeout=900)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count(" right\n") >= 12
    assert run("check", "sorting").returncode == 2
