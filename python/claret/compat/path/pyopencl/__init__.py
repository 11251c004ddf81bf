"""PyOpenCL's API on Claret. docs/reference/pyopencl.md lists where the two differ."""

import sys
from collections.abc import Callable

from . import _cl, cltypes, tools, version
from ._cl import *
from ._errors import CommandQueueUsedAfterExit, CompilerWarning, RepeatedKernelRetrieval
from ._kernel.programs import (
    _DEFAULT_BUILD_OPTIONS,
    Program,
    _find_pyopencl_include_path,
    compiler_output,
    create_program_with_built_in_kernels,
    enable_debugging,
    link_program,
)
from ._memory.commands import COMMANDS as _COMMANDS
from ._memory.copies import enqueue_copy, enqueue_fill, enqueue_fill_buffer, enqueue_svm_memfill
from ._memory.images import (
    DTYPE_TO_CHANNEL_TYPE,
    DTYPE_TO_CHANNEL_TYPE_NORM,
    create_image,
    image_from_array,
)
from ._memory.svm import (
    SVMMap,
    csvm_empty,
    csvm_empty_like,
    enqueue_svm_migrate_mem,
    fsvm_empty,
    fsvm_empty_like,
    svm_empty,
    svm_empty_like,
)
from ._runtime.contexts import Context
from ._runtime.device_choice import choose_devices, create_some_context
from ._runtime.events import WaitList, enqueue_barrier, enqueue_marker
from ._runtime.opengl import (
    GLBuffer,
    GLRenderBuffer,
    GLTexture,
    enqueue_acquire_gl_objects,
    enqueue_release_gl_objects,
    get_apple_cgl_share_group,
    gl_object_type,
    gl_texture_info,
)
from .version import VERSION, VERSION_STATUS, VERSION_TEXT

CLARET = True
__version__ = VERSION_TEXT
CtxFactory = Callable[[], Context]
_csc = create_some_context
_PYPY = sys.implementation.name == "pypy"
_DEFAULT_INCLUDE_OPTIONS = ["-I", _find_pyopencl_include_path()]
globals().update(_COMMANDS)

# A pickle names the module of its class, and stored ones have these names.
for _stored, _home in {
    "_arguments": "_kernel.arguments",
    "_array_layout": "_array.layout",
    "_device_keys": "_constants.device_keys",
    "_devices": "_runtime.devices",
    "_images": "_memory.images",
    "_info": "_runtime.queries",
    "_keys": "_constants.keys",
}.items():
    sys.modules[f"{__name__}.{_stored}"] = sys.modules[f"{__name__}.{_home}"]
