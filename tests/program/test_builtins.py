"""On PoCL 3 a program is given only the built-in functions that it names, and means the same."""

import ctypes
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import claret
import numpy as np
import pytest

HEADER = Path("/usr/share/pocl/include/opencl-c.h")
EXTENSIONS = ["fp64", "int64_base_atomics", "int64_extended_atomics"] + [
    f"{space}_int32_{kind}_atomics"
    for space in ("global", "local")
    for kind in ("base", "extended")
]
RARER = re.compile(r"image|async_|wait_group|prefetch|shuffle|upsample|fast_|a_half|_half\d")


def source_in_driver(program):
    ask, size = ctypes.CDLL("libOpenCL.so.1").clGetProgramInfo, 1 << 22
    text, program_source = ctypes.create_string_buffer(size), 0x1164
    assert not ask(
        ctypes.c_void_p(program.handle), program_source, ctypes.c_size_t(size), text, None
    )
    return text.value.decode()


def overloads(declarations):
    """Each name's set of (attributes, result, parameters' types)."""
    found = defaultdict(set)
    for declaration in re.sub(r"(?m)^#.*", "", declarations).split(";"):
        attributes = frozenset(re.findall(r"__attribute__\(\((\w+)\)\)", declaration))
        if "overloadable" in attributes:
            plain = re.sub(r"__attribute__\(\(\w+\)\)|\b(__|(p|val|cmp|flags)\b)", "", declaration)
            result, name, parameters = re.search(r"(\w+)\s+(\w+)\s*\((.*)\)", plain).groups()
            found[name].add((attributes, result, parameters.replace(" ", "")))
    return found


@pytest.mark.skipif(not HEADER.exists(), reason="needs PoCL's header")
def test_a_name_has_all_the_overloads_of_the_drivers_header():
    macros = [f"-Dcl_khr_{name}" for name in EXTENSIONS] + ["-D__OPENCL_C_VERSION__=120"]
    macros += [f"-DCL_VERSION_{a}_{b}={a}{b}0" for a, b in [(1, 2), (2, 0), (3, 0)]]
    header = subprocess.check_output(["cc", "-E", "-P", "-undef", *macros, HEADER], text=True)
    wanted = {name: found for name, found in overloads(header).items() if not RARER.search(name)}
    program = claret.Program(f"kernel void k(int n) {{}}\n#define NAMES {' '.join(wanted)}")
    declared = overloads(source_in_driver(program))
    if not declared:
        pytest.skip("this driver reads its own header")
    assert declared == wanted


@pytest.mark.parametrize("call", ["hypot(x[0], 4)", "JOIN(hy, pot)(x[0], 4)", "fast_length(v)"])
def test_named_pasted_and_rare_functions(call):
    program = claret.Program(f"""
        #define JOIN(a, b) a##b
        kernel void k(global float *x) {{ float2 v = (float2)(x[0], 4); x[0] = {call}; }}""")
    x = claret.asarray(np.float32([3]))
    program.k(x)
    assert x.get() == pytest.approx([5], rel=1e-3)


def test_a_pasted_width_needs_no_second_build():
    before = claret.cache_info().compiled
    claret.Program("""
        #define JOIN(a, b) a##b
        kernel void k(global float *x) {
            JOIN(vstore, 4)(JOIN(convert_, float4)(JOIN(vload, 4)(0, x) > 0), 0, x);
        }""")
    assert claret.cache_info().compiled - before <= 1
