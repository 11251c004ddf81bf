"""Kernels' own limits, warps and vendors' ids, on the simulated device."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from checks import run_python
from tool import BUILD

SIMULATOR = BUILD / "tests/libsmall_device.so"
FAMILIES = Path(__file__).with_name("test_kernel_families.py")
pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not SIMULATOR.exists(), reason="the build has no simulated device"),
    pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer must be loaded first"),
]


def simulating(description, **variables):
    simulated = {"LD_PRELOAD": str(SIMULATOR), "CLARET_SMALL_DEVICE": description}
    return (
        os.environ | simulated | {"CLARET_SELF_CHECK": "0", "CLARET_KERNEL_SHAPE": ""} | variables
    )


@pytest.mark.parametrize(
    ("description", "families"),
    [
        ("as=rocm group=256 warp=64 kernel-group=64", ""),
        ("as=intel warp=16 kernel-group=16", "sort or product or sparse"),
        ("group=32 local=1024", "sort"),
        ("group=256 local=4096", "sort"),
    ],
)
def test_kernels_keep_within_the_limits(description, families):
    command = [sys.executable, "-m", "pytest", "-q", "-s", "--full", FAMILIES, "-k", families]
    done = subprocess.run(
        command, env=simulating(description), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout
    assert "refuses" not in done.stderr


USERS_KERNEL = """
    import claret
    program = claret.Program("kernel void size(global int *out) { *out = get_local_size(0); }")
    out = claret.zeros(1, "i4")
    """


@pytest.mark.parametrize("warp", [16, 64])
def test_a_chosen_group_is_whole_warps(warp):
    program = f"""{USERS_KERNEL}
    program.size(out, global_size=960)
    print(program.size.group_size_multiple, out.item() % {warp})
    """
    assert run_python(program, env=simulating(f"warp={warp}")).split() == [str(warp), "0"]


def test_a_users_kernel_keeps_within_its_own_limit():
    program = f"""{USERS_KERNEL}
    program.size(out, global_size=1024)
    print(out.item())
    try:
        program.size(out, global_size=1024, local_size=64)
    except Exception as error:
        print(error)
    """
    chosen, refusal = run_python(program, env=simulating("kernel-group=32")).splitlines()
    assert chosen == "32"
    assert "32 work-items" in refusal


def test_every_vendor_gets_the_transforms_that_were_tested(tmp_path):
    program = """
        import claret, numpy as np
        host = np.random.default_rng(0).random((1024, 24)).astype("c8")
        got = claret.fft.fft(claret.asarray(host), axis=0).get()
        assert abs(got - np.fft.fft(host, axis=0)).max() < 1e-3
        """
    sources = []
    for description in "as=rocm warp=64", "as=intel warp=16":
        folder = tmp_path / description
        run_python(program, env=simulating(description, CLARET_SOURCE_DIR=str(folder)))
        texts = [path.read_text() for path in folder.iterdir()]
        sources.append({text for text in texts if "VkFFT_main" in text})
    assert sources[0]
    assert sources[0] == sources[1]


def test_a_median_says_that_it_needs_float64():
    program = """
        import claret, numpy as np
        try:
            claret.median(claret.asarray(np.ones(4)))
        except claret.UnsupportedError as error:
            print(error)
        """
    assert "needs float64" in run_python(program, env=simulating("no-fp64"))
