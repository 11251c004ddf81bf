"""The keys of OpenCL's clGet...Info queries, for every object but a device."""

from .base import Constants


class command_queue_info(Constants):
    """The keys of `CommandQueue.get_info`."""

    CONTEXT = 0x1090
    DEVICE = 0x1091
    REFERENCE_COUNT = 0x1092
    PROPERTIES = 0x1093
    PROPERTIES_ARRAY = 0x1098


class context_info(Constants):
    """The keys of `Context.get_info`."""

    REFERENCE_COUNT = 0x1080
    DEVICES = 0x1081
    PROPERTIES = 0x1082
    NUM_DEVICES = 0x1083
    INTEROP_USER_SYNC = 0x1085


class event_info(Constants):
    """The keys of `Event.get_info`."""

    COMMAND_QUEUE = 0x11D0
    COMMAND_TYPE = 0x11D1
    REFERENCE_COUNT = 0x11D2
    COMMAND_EXECUTION_STATUS = 0x11D3
    CONTEXT = 0x11D4


class image_info(Constants):
    """The keys of `Image.get_image_info`."""

    FORMAT = 0x1110
    ELEMENT_SIZE = 0x1111
    ROW_PITCH = 0x1112
    SLICE_PITCH = 0x1113
    WIDTH = 0x1114
    HEIGHT = 0x1115
    DEPTH = 0x1116
    ARRAY_SIZE = 0x1117
    BUFFER = 0x1118
    NUM_MIP_LEVELS = 0x1119
    NUM_SAMPLES = 0x111A


class kernel_arg_info(Constants):
    """The keys of `Kernel.get_arg_info`."""

    ADDRESS_QUALIFIER = 0x1196
    ACCESS_QUALIFIER = 0x1197
    TYPE_NAME = 0x1198
    TYPE_QUALIFIER = 0x1199
    NAME = 0x119A


class kernel_info(Constants):
    """The keys of `Kernel.get_info`."""

    FUNCTION_NAME = 0x1190
    NUM_ARGS = 0x1191
    REFERENCE_COUNT = 0x1192
    CONTEXT = 0x1193
    PROGRAM = 0x1194
    ATTRIBUTES = 0x1195


class kernel_sub_group_info(Constants):
    """The keys of `Kernel.get_sub_group_info`."""

    LOCAL_SIZE_FOR_SUB_GROUP_COUNT = 0x11B8
    MAX_NUM_SUB_GROUPS = 0x11B9
    COMPILE_NUM_SUB_GROUPS = 0x11BA
    MAX_SUB_GROUP_SIZE_FOR_NDRANGE = 0x2033
    SUB_GROUP_COUNT_FOR_NDRANGE = 0x2034


class kernel_work_group_info(Constants):
    """The keys of `Kernel.get_work_group_info`."""

    WORK_GROUP_SIZE = 0x11B0
    COMPILE_WORK_GROUP_SIZE = 0x11B1
    LOCAL_MEM_SIZE = 0x11B2
    PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11B3
    PRIVATE_MEM_SIZE = 0x11B4
    GLOBAL_WORK_SIZE = 0x11B5


class mem_info(Constants):
    """The keys of a memory object's `get_info`."""

    TYPE = 0x1100
    FLAGS = 0x1101
    SIZE = 0x1102
    HOST_PTR = 0x1103
    MAP_COUNT = 0x1104
    REFERENCE_COUNT = 0x1105
    CONTEXT = 0x1106
    ASSOCIATED_MEMOBJECT = 0x1107
    OFFSET = 0x1108
    USES_SVM_POINTER = 0x1109
    PROPERTIES = 0x110A
    DEVICE_ADDRESS_EXT = 0x5001


class pipe_info(Constants):
    """The keys of `Pipe.get_pipe_info`."""

    PACKET_SIZE = 0x1120
    MAX_PACKETS = 0x1121
    PROPERTIES = 0x1122


class platform_info(Constants):
    """The keys of `Platform.get_info`."""

    PROFILE = 0x900
    VERSION = 0x901
    NAME = 0x902
    VENDOR = 0x903
    EXTENSIONS = 0x904
    HOST_TIMER_RESOLUTION = 0x905
    NUMERIC_VERSION = 0x906
    EXTENSIONS_WITH_VERSION = 0x907


class profiling_info(Constants):
    """The keys of `Event.get_profiling_info`."""

    QUEUED = 0x1280
    SUBMIT = 0x1281
    START = 0x1282
    END = 0x1283
    COMPLETE = 0x1284


class program_build_info(Constants):
    """The keys of `Program.get_build_info`."""

    STATUS = 0x1181
    OPTIONS = 0x1182
    LOG = 0x1183
    BINARY_TYPE = 0x1184
    GLOBAL_VARIABLE_TOTAL_SIZE = 0x1185


class program_info(Constants):
    """The keys of `Program.get_info`."""

    REFERENCE_COUNT = 0x1160
    CONTEXT = 0x1161
    NUM_DEVICES = 0x1162
    DEVICES = 0x1163
    SOURCE = 0x1164
    BINARY_SIZES = 0x1165
    BINARIES = 0x1166
    NUM_KERNELS = 0x1167
    KERNEL_NAMES = 0x1168
    IL = 0x1169
    SCOPE_GLOBAL_CTORS_PRESENT = 0x116A
    SCOPE_GLOBAL_DTORS_PRESENT = 0x116B


class sampler_info(Constants):
    """The keys of `Sampler.get_info`."""

    REFERENCE_COUNT = 0x1150
    CONTEXT = 0x1151
    NORMALIZED_COORDS = 0x1152
    ADDRESSING_MODE = 0x1153
    FILTER_MODE = 0x1154
    MIP_FILTER_MODE = 0x1155
    MIP_FILTER_MODE_KHR = 0x1155
    LOD_MIN = 0x1156
    LOD_MIN_KHR = 0x1156
    LOD_MAX = 0x1157
    LOD_MAX_KHR = 0x1157
    PROPERTIES = 0x1158


class gl_context_info(Constants):
    """Empty, as in a PyOpenCL that is built without OpenGL."""
