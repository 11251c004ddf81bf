"""The names of PyOpenCL's C extension, pyopencl._cl, which programs import from here too."""

from ._constants import *
from ._constants.device_keys import *
from ._constants.keys import *
from ._errors import Error, LogicError, MemoryError, RuntimeError, _ErrorRecord
from ._kernel.kernels import Kernel, LocalMemory, enqueue_nd_range_kernel
from ._memory.allocators import (
    AllocatorBase,
    DeferredAllocator,
    ImmediateAllocator,
    MemoryPool,
    PooledBuffer,
    PooledSVM,
    SVMAllocator,
    SVMPool,
    _TestMemoryPool,
)
from ._memory.buffers import (
    Buffer,
    DevicePointerEXT,
    MemoryObject,
    MemoryObjectHolder,
    enqueue_migrate_mem_objects,
)
from ._memory.commands import COMMANDS as _COMMANDS
from ._memory.copies import enqueue_copy_buffer_p2p_amd, enqueue_fill_image
from ._memory.images import Image, ImageDescriptor, ImageFormat, get_supported_image_formats
from ._memory.maps import MemoryMap, enqueue_map_buffer, enqueue_map_image
from ._memory.pipes import Pipe
from ._memory.samplers import Sampler
from ._memory.svm import SVM, SVMAllocation, SVMPointer
from ._runtime.contexts import CommandQueue, Context
from ._runtime.devices import (
    Device,
    DeviceTopologyAmd,
    Platform,
    get_cl_header_version,
    get_platforms,
    unload_platform_compiler,
)
from ._runtime.events import Event, NannyEvent, UserEvent, wait_for_events
from ._runtime.opengl import have_gl
from ._runtime.queries import NameVersion

globals().update(_COMMANDS)
