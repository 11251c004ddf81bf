"""The runtime's names, in the module where PyOpenCL defines them."""

from ._allocators import (
    AllocatorBase,
    DeferredAllocator,
    ImmediateAllocator,
    MemoryPool,
    PooledBuffer,
    PooledSVM,
    SVMAllocator,
    SVMPool,
)
from ._buffers import (
    Buffer,
    DevicePointerEXT,
    MemoryObject,
    MemoryObjectHolder,
    enqueue_migrate_mem_objects,
)
from ._constants import *
from ._contexts import CommandQueue, Context
from ._copies import enqueue_copy_buffer_p2p_amd, enqueue_fill_image
from ._device_keys import *
from ._devices import (
    Device,
    DeviceTopologyAmd,
    Platform,
    get_cl_header_version,
    get_platforms,
    unload_platform_compiler,
)
from ._errors import Error, LogicError, MemoryError, RuntimeError, _ErrorRecord
from ._events import Event, NannyEvent, UserEvent, wait_for_events
from ._images import Image, ImageDescriptor, ImageFormat, get_supported_image_formats
from ._info import NameVersion
from ._kernels import Kernel, LocalMemory, enqueue_nd_range_kernel
from ._keys import *
from ._maps import MemoryMap, enqueue_map_buffer, enqueue_map_image
from ._opengl import have_gl
from ._pipes import Pipe
from ._samplers import Sampler
from ._svm import SVM, SVMAllocation, SVMPointer
