"""Allocators, pools, dtypes, parameters, memoizing and pytest's helpers."""

import importlib
import re
from types import ModuleType

import claret
import numpy as np

from ._kernel.arguments import (
    Argument,
    DtypedArgument,
    OtherArg,
    ScalarArg,
    VectorArg,
    get_arg_list_arg_types,
    get_arg_list_scalar_arg_dtypes,
    get_arg_offset_adjuster_code,
    parse_arg_list,
    parse_c_arg,
)
from ._kernel.programs import is_spirv
from ._memoize import (
    clear_first_arg_caches,
    context_dependent_memoize,
    first_arg_dependent_memoize,
    first_arg_dependent_memoize_nested,
)
from ._memory.allocators import (
    AllocatorBase,
    DeferredAllocator,
    ImmediateAllocator,
    MemoryPool,
    PooledBuffer,
    PooledSVM,
    SVMAllocator,
    SVMPool,
)
from ._patterns.structs import dtype_to_c_struct, match_dtype_to_c_struct
from ._patterns.templates import KernelTemplateBase
from ._runtime.devices import get_cl_header_version
from ._runtime.opengl import get_gl_sharing_context_properties
from ._testing import (
    _ContextFactory,
    get_pyopencl_fixture_arg_names,
    get_pyopencl_fixture_arg_values,
    get_test_platforms_and_devices,
    pytest_generate_tests_for_pyopencl,
)
from .compyte.dtypes import (
    TypeNameNotKnown,
    dtype_to_ctype,
    get_or_register_dtype,
    register_dtype,
)


def bitlog2(value: int) -> int:
    """The place of the highest bit that is set."""
    return max(int(value).bit_length() - 1, 0)


def array_module(a: object) -> ModuleType:
    """The module whose functions suit an array: `numpy` or `pyopencl.array`."""
    if isinstance(a, np.ndarray):
        return np
    if isinstance(a, claret.Array):
        return importlib.import_module("pyopencl.array")
    raise TypeError(f"{type(a).__name__} is not an array")


def _process_code_for_macro(code: str) -> str:
    """Joins a snippet's lines, for the body of a #define."""
    lines = re.split("\n|//CL//", code)
    if any("//" in line for line in lines):
        raise RuntimeError("a // comment in a snippet would swallow the rest of its macro")
    return " \\\n".join(lines)
