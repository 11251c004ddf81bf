"""OpenCL's enumerations and flags, as PyOpenCL's classes of constants."""

from .base import Constants, Flags


class addressing_mode(Constants):
    """What a Sampler reads beyond an image's edges."""

    NONE = 0x1130
    CLAMP_TO_EDGE = 0x1131
    CLAMP = 0x1132
    REPEAT = 0x1133
    MIRRORED_REPEAT = 0x1134


class channel_order(Constants):
    """The channels of an image's pixel, in their order."""

    R = 0x10B0
    A = 0x10B1
    RG = 0x10B2
    RA = 0x10B3
    RGB = 0x10B4
    RGBA = 0x10B5
    BGRA = 0x10B6
    ARGB = 0x10B7
    INTENSITY = 0x10B8
    LUMINANCE = 0x10B9
    Rx = 0x10BA
    RGx = 0x10BB
    RGBx = 0x10BC
    DEPTH = 0x10BD
    sRGB = 0x10BF
    sRGBx = 0x10C0
    sRGBA = 0x10C1
    sBGRA = 0x10C2
    ABGR = 0x10C3


class channel_type(Constants):
    """How each channel of an image's pixel is stored."""

    SNORM_INT8 = 0x10D0
    SNORM_INT16 = 0x10D1
    UNORM_INT8 = 0x10D2
    UNORM_INT16 = 0x10D3
    UNORM_SHORT_565 = 0x10D4
    UNORM_SHORT_555 = 0x10D5
    UNORM_INT_101010 = 0x10D6
    SIGNED_INT8 = 0x10D7
    SIGNED_INT16 = 0x10D8
    SIGNED_INT32 = 0x10D9
    UNSIGNED_INT8 = 0x10DA
    UNSIGNED_INT16 = 0x10DB
    UNSIGNED_INT32 = 0x10DC
    HALF_FLOAT = 0x10DD
    FLOAT = 0x10DE
    UNORM_INT_101010_2 = 0x10E0


class command_execution_status(Constants):
    """The states that a command goes through."""

    COMPLETE = 0
    RUNNING = 1
    SUBMITTED = 2
    QUEUED = 3


class command_queue_properties(Flags):
    """The flags with which a CommandQueue is made."""

    OUT_OF_ORDER_EXEC_MODE_ENABLE = 0x1
    PROFILING_ENABLE = 0x2
    ON_DEVICE = 0x4
    ON_DEVICE_DEFAULT = 0x8


class command_type(Constants):
    """The kinds of command that an Event may follow."""

    NDRANGE_KERNEL = 0x11F0
    TASK = 0x11F1
    NATIVE_KERNEL = 0x11F2
    READ_BUFFER = 0x11F3
    WRITE_BUFFER = 0x11F4
    COPY_BUFFER = 0x11F5
    READ_IMAGE = 0x11F6
    WRITE_IMAGE = 0x11F7
    COPY_IMAGE = 0x11F8
    COPY_IMAGE_TO_BUFFER = 0x11F9
    COPY_BUFFER_TO_IMAGE = 0x11FA
    MAP_BUFFER = 0x11FB
    MAP_IMAGE = 0x11FC
    UNMAP_MEM_OBJECT = 0x11FD
    MARKER = 0x11FE
    ACQUIRE_GL_OBJECTS = 0x11FF
    RELEASE_GL_OBJECTS = 0x1200
    READ_BUFFER_RECT = 0x1201
    WRITE_BUFFER_RECT = 0x1202
    COPY_BUFFER_RECT = 0x1203
    USER = 0x1204
    BARRIER = 0x1205
    MIGRATE_MEM_OBJECTS = 0x1206
    FILL_BUFFER = 0x1207
    FILL_IMAGE = 0x1208
    SVM_FREE = 0x1209
    SVM_MEMCPY = 0x120A
    SVM_MEMFILL = 0x120B
    SVM_MAP = 0x120C
    SVM_UNMAP = 0x120D
    SVM_MIGRATE_MEM = 0x120E


class context_properties(Constants):
    """The keys of the properties with which a Context is made."""

    PLATFORM = 0x1084


class filter_mode(Constants):
    """Whether a Sampler takes the nearest pixel or interpolates."""

    NEAREST = 0x1140
    LINEAR = 0x1141


class kernel_arg_access_qualifier(Constants):
    """Whether a kernel's image parameter is read, written or both."""

    READ_ONLY = 0x11A0
    WRITE_ONLY = 0x11A1
    READ_WRITE = 0x11A2
    NONE = 0x11A3


class kernel_arg_address_qualifier(Constants):
    """The address spaces of a kernel's parameters."""

    GLOBAL = 0x119B
    LOCAL = 0x119C
    CONSTANT = 0x119D
    PRIVATE = 0x119E


class kernel_arg_type_qualifier(Flags):
    """The qualifiers of a kernel's parameter, such as const."""

    NONE = 0x0
    CONST = 0x1
    RESTRICT = 0x2
    VOLATILE = 0x4
    PIPE = 0x8


class map_flags(Flags):
    """What the host will do with mapped memory."""

    READ = 0x1
    WRITE = 0x2
    WRITE_INVALIDATE_REGION = 0x4


class mem_flags(Flags):
    """The flags with which a Buffer or an Image is made."""

    READ_WRITE = 0x1
    WRITE_ONLY = 0x2
    READ_ONLY = 0x4
    USE_HOST_PTR = 0x8
    ALLOC_HOST_PTR = 0x10
    COPY_HOST_PTR = 0x20
    HOST_WRITE_ONLY = 0x80
    HOST_READ_ONLY = 0x100
    HOST_NO_ACCESS = 0x200
    KERNEL_READ_AND_WRITE = 0x1000


class mem_migration_flags(Flags):
    """Where memory is moved to, and whether its contents matter."""

    HOST = 0x1
    CONTENT_UNDEFINED = 0x2


class mem_object_type(Constants):
    """The kinds of memory object: a buffer, a pipe, or an image of some shape."""

    BUFFER = 0x10F0
    IMAGE2D = 0x10F1
    IMAGE3D = 0x10F2
    IMAGE2D_ARRAY = 0x10F3
    IMAGE1D = 0x10F4
    IMAGE1D_ARRAY = 0x10F5
    IMAGE1D_BUFFER = 0x10F6
    PIPE = 0x10F7


class mem_properties(Constants):
    """The keys of the properties with which a Buffer is made."""

    DEVICE_PRIVATE_ADDRESS_EXT = 0x5000


class pipe_properties(Constants):
    """The keys of the properties with which a Pipe is made."""

    PACKET_SIZE = 0x1120
    MAX_PACKETS = 0x1121


class program_binary_type(Constants):
    """Whether a built program is an object, a library or an executable."""

    NONE = 0
    COMPILED_OBJECT = 1
    LIBRARY = 2
    EXECUTABLE = 4


class queue_properties(Constants):
    """The keys of the properties with which a CommandQueue is made."""

    PROPERTIES = 0x1093
    SIZE = 0x1094
    DEVICE_DEFAULT = 0x1095


class sampler_properties(Constants):
    """The keys of the properties with which a Sampler is made."""

    NORMALIZED_COORDS = 0x1152
    ADDRESSING_MODE = 0x1153
    FILTER_MODE = 0x1154


class status_code(Constants):
    """OpenCL's codes for success and for each error."""

    PLATFORM_NOT_FOUND_KHR = -1001
    MAX_SIZE_RESTRICTION_EXCEEDED = -72
    INVALID_SPEC_ID = -71
    INVALID_DEVICE_QUEUE = -70
    INVALID_PIPE_SIZE = -69
    INVALID_DEVICE_PARTITION_COUNT = -68
    INVALID_LINKER_OPTIONS = -67
    INVALID_COMPILER_OPTIONS = -66
    INVALID_IMAGE_DESCRIPTOR = -65
    INVALID_GLOBAL_WORK_SIZE = -63
    INVALID_MIP_LEVEL = -62
    INVALID_BUFFER_SIZE = -61
    INVALID_GL_OBJECT = -60
    INVALID_OPERATION = -59
    INVALID_EVENT = -58
    INVALID_EVENT_WAIT_LIST = -57
    INVALID_GLOBAL_OFFSET = -56
    INVALID_WORK_ITEM_SIZE = -55
    INVALID_WORK_GROUP_SIZE = -54
    INVALID_WORK_DIMENSION = -53
    INVALID_KERNEL_ARGS = -52
    INVALID_ARG_SIZE = -51
    INVALID_ARG_VALUE = -50
    INVALID_ARG_INDEX = -49
    INVALID_KERNEL = -48
    INVALID_KERNEL_DEFINITION = -47
    INVALID_KERNEL_NAME = -46
    INVALID_PROGRAM_EXECUTABLE = -45
    INVALID_PROGRAM = -44
    INVALID_BUILD_OPTIONS = -43
    INVALID_BINARY = -42
    INVALID_SAMPLER = -41
    INVALID_IMAGE_SIZE = -40
    INVALID_IMAGE_FORMAT_DESCRIPTOR = -39
    INVALID_MEM_OBJECT = -38
    INVALID_HOST_PTR = -37
    INVALID_COMMAND_QUEUE = -36
    INVALID_QUEUE_PROPERTIES = -35
    INVALID_CONTEXT = -34
    INVALID_DEVICE = -33
    INVALID_PLATFORM = -32
    INVALID_DEVICE_TYPE = -31
    INVALID_VALUE = -30
    KERNEL_ARG_INFO_NOT_AVAILABLE = -19
    DEVICE_PARTITION_FAILED = -18
    LINK_PROGRAM_FAILURE = -17
    LINKER_NOT_AVAILABLE = -16
    COMPILE_PROGRAM_FAILURE = -15
    EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14
    MISALIGNED_SUB_BUFFER_OFFSET = -13
    MAP_FAILURE = -12
    BUILD_PROGRAM_FAILURE = -11
    IMAGE_FORMAT_NOT_SUPPORTED = -10
    IMAGE_FORMAT_MISMATCH = -9
    MEM_COPY_OVERLAP = -8
    PROFILING_INFO_NOT_AVAILABLE = -7
    OUT_OF_HOST_MEMORY = -6
    OUT_OF_RESOURCES = -5
    MEM_OBJECT_ALLOCATION_FAILURE = -4
    COMPILER_NOT_AVAILABLE = -3
    DEVICE_NOT_AVAILABLE = -2
    DEVICE_NOT_FOUND = -1
    SUCCESS = 0


class svm_mem_flags(Flags):
    """The flags with which shared virtual memory is made."""

    READ_WRITE = 0x1
    WRITE_ONLY = 0x2
    READ_ONLY = 0x4
    SVM_FINE_GRAIN_BUFFER = 0x400
    SVM_ATOMICS = 0x800


class version_bits(Constants):
    """How many bits each part of a packed version takes."""

    MAJOR_BITS = 10
    MINOR_BITS = 10
    PATCH_BITS = 12
    MAJOR_MASK = 0x3FF
    MINOR_MASK = 0x3FF
    PATCH_MASK = 0xFFF


class program_kind(Constants):
    """What a Program was made from."""

    UNKNOWN = 0
    SOURCE = 1
    BINARY = 2
    IL = 3
