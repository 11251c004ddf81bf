/* A stub OpenCL driver for the fuzzer: it checks the bounds of transfers, and compiles nothing. */
#include "driver/opencl.h"
#include "fuzz.h"

#include <stdio.h>

/* The stubs take all of OpenCL's parameters, and need few. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

enum { MEMORY = 256 << 20, LARGEST_BUFFER = 16 << 20 };

static bool is_started;
static claret_queue *queues[2];
static const char *parameters = "";
/* Stand for the handles that hold nothing. */
static char platform, devices[2], anything;

static cl_int refuse(const char *name)
{
    if (is_started) fuzz_finding(__FILE__, __LINE__, name);
    return CL_INVALID_OPERATION;
}

/* The library prefers an OpenCL that is in the process, so with these it loads no real driver. */
#define EXPORT(name)                                                                               \
    cl_int exported_##name(void) __asm__("cl" #name);                                              \
    cl_int exported_##name(void)                                                                   \
    {                                                                                              \
        return refuse("a stub for cl" #name);                                                      \
    }
CLR_OPENCL_FUNCTIONS(EXPORT)

static cl_int answer(const void *value, size_t bytes, size_t room, void *out, size_t *needed)
{
    if (needed) *needed = bytes;
    if (out && room < bytes) return CL_INVALID_VALUE;
    if (out) memcpy(out, value, bytes);
    return CL_SUCCESS;
}

#define QUERY size_t room, void *out, size_t *needed
#define TEXT(text) answer(text, strlen(text) + 1, room, out, needed)
/* Little-endian, so it fits a number of any width. */
#define NUMBER(value) answer(&(cl_ulong){value}, CLR_MIN(room, sizeof(cl_ulong)), room, out, needed)

static cl_int GetPlatformIDs(cl_uint room, cl_platform_id *out, cl_uint *count)
{
    if (out) *out = (cl_platform_id)&platform;
    *count = 1;
    return CL_SUCCESS;
}

static cl_int GetPlatformInfo(cl_platform_id id, cl_platform_info key, QUERY)
{
    return TEXT("OpenCL 1.2 stub");
}

static cl_int GetDeviceIDs(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *out,
                           cl_uint *count)
{
    for (*count = 0; *count < CLR_COUNT(devices); ++*count)
        out[*count] = (cl_device_id)&devices[*count];
    return CL_SUCCESS;
}

static cl_int GetDeviceInfo(cl_device_id id, cl_device_info key, QUERY)
{
    bool cpu = (char *)id != devices;
    switch (key) {
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR:
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION: return TEXT("OpenCL 1.2 stub");
    case CL_DEVICE_EXTENSIONS: return TEXT("cl_khr_fp64 cl_khr_int64_base_atomics");
    case CL_DEVICE_TYPE: return NUMBER(cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return NUMBER(MEMORY);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return NUMBER(LARGEST_BUFFER);
    case CL_DEVICE_LOCAL_MEM_SIZE: return NUMBER(32 << 10);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return NUMBER(8);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_PARAMETER_SIZE:
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return NUMBER(1024);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer((size_t[]){1024, 1024, 64}, 3 * sizeof(size_t), room, out, needed);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE: return NUMBER(1);
    default: return NUMBER(0);
    }
}

static void *make(cl_int *code)
{
    *code = CL_SUCCESS;
    return &anything;
}

static cl_context CreateContext(const cl_context_properties *properties, cl_uint count,
                                const cl_device_id *ids,
                                void (*notify)(const char *, const void *, size_t, void *),
                                void *user, cl_int *code)
{
    return make(code);
}

static cl_command_queue CreateCommandQueue(cl_context context, cl_device_id id,
                                           cl_command_queue_properties properties, cl_int *code)
{
    return make(code);
}

struct _cl_mem {
    size_t size;
    void (*farewell)(cl_mem, void *);
    void *user;
    char *mapped;
};

static cl_mem CreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                           cl_int *code)
{
    cl_mem memory = calloc(1, sizeof *memory);
    EXPECT(memory && size && size <= LARGEST_BUFFER);
    if (flags & CL_MEM_COPY_HOST_PTR) touch(host, size);
    memory->size = size;
    *code = CL_SUCCESS;
    return memory;
}

static cl_int SetMemObjectDestructorCallback(cl_mem memory, void (*farewell)(cl_mem, void *),
                                             void *user)
{
    EXPECT(!memory->farewell);
    memory->farewell = farewell;
    memory->user = user;
    return CL_SUCCESS;
}

static cl_int ReleaseMemObject(cl_mem memory)
{
    if (memory->farewell) memory->farewell(memory, memory->user);
    free(memory->mapped);
    free(memory);
    return CL_SUCCESS;
}

#define ORDER cl_uint waits, const cl_event *after, cl_event *event

static cl_int complete(cl_event *event)
{
    if (event) *event = (cl_event)&anything;
    return CL_SUCCESS;
}

static cl_int transfer(cl_mem memory, size_t offset, size_t size, cl_event *event)
{
    EXPECT(size && offset <= memory->size && size <= memory->size - offset);
    return complete(event);
}

static cl_int EnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                                size_t offset, size_t size, void *host, ORDER)
{
    memset(host, 0, size);
    return transfer(memory, offset, size, event);
}

static cl_int EnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                                 size_t offset, size_t size, const void *host, ORDER)
{
    touch(host, size);
    return transfer(memory, offset, size, event);
}

static cl_int EnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void *pattern,
                                size_t pattern_size, size_t offset, size_t size, ORDER)
{
    touch(pattern, pattern_size);
    return transfer(memory, offset, size, event);
}

static cl_int EnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                size_t to_offset, size_t size, ORDER)
{
    transfer(from, from_offset, size, NULL);
    return transfer(to, to_offset, size, event);
}

static void *EnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                              cl_map_flags flags, size_t offset, size_t size, ORDER, cl_int *code)
{
    if (!memory->mapped) memory->mapped = calloc(1, memory->size);
    EXPECT(memory->mapped);
    *code = transfer(memory, offset, size, event);
    return memory->mapped + offset;
}

static cl_int EnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *host, ORDER)
{
    return complete(event);
}

static cl_int EnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint ndim,
                                   const size_t *offset, const size_t *global, const size_t *local,
                                   ORDER)
{
    for (cl_uint axis = 0; axis < ndim; axis++)
        EXPECT(global[axis] && (!local || global[axis] % local[axis] == 0));
    return complete(event);
}

static cl_int enqueue_mark(cl_command_queue queue, ORDER)
{
    return complete(event);
}

static cl_int WaitForEvents(cl_uint count, const cl_event *events)
{
    return CL_SUCCESS;
}

static cl_int GetEventInfo(cl_event event, cl_event_info key, QUERY)
{
    return NUMBER(CL_COMPLETE);
}

static cl_int SetEventCallback(cl_event event, cl_int status,
                               void (*callback)(cl_event, cl_int, void *), void *user)
{
    callback(event, CL_COMPLETE, user);
    return CL_SUCCESS;
}

static cl_program CreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                          const size_t *lengths, cl_int *code)
{
    touch_string(*texts);
    return make(code);
}

static cl_program CreateProgramWithBinary(cl_context context, cl_uint count,
                                          const cl_device_id *ids, const size_t *sizes,
                                          const unsigned char **binaries, cl_int *statuses,
                                          cl_int *code)
{
    touch(*binaries, *sizes);
    *code = *sizes && **binaries != '!' ? CL_SUCCESS : CL_INVALID_BINARY;
    return *code ? NULL : make(code);
}

static cl_int BuildProgram(cl_program program, cl_uint count, const cl_device_id *ids,
                           const char *flags, void (*notify)(cl_program, void *), void *user)
{
    return CL_SUCCESS;
}

static cl_int GetProgramBuildInfo(cl_program program, cl_device_id id, cl_program_build_info key,
                                  QUERY)
{
    return TEXT("");
}

static cl_int GetProgramInfo(cl_program program, cl_program_info key, QUERY)
{
    return key == CL_PROGRAM_KERNEL_NAMES ? TEXT("k;other") : NUMBER(2);
}

static cl_kernel CreateKernel(cl_program program, const char *name, cl_int *code)
{
    return make(code);
}

static cl_int SetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (value) touch(value, size);
    return CL_SUCCESS;
}

static cl_int GetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id,
                                     cl_kernel_work_group_info key, QUERY)
{
    memset(out, 0, room);
    bool is_zero = key == CL_KERNEL_COMPILE_WORK_GROUP_SIZE || key == CL_KERNEL_LOCAL_MEM_SIZE;
    return NUMBER(is_zero ? 0 : 256);
}

static cl_int GetKernelInfo(cl_kernel kernel, cl_kernel_info key, QUERY)
{
    cl_uint count = 0;
    for (const char *at = parameters; (at = strchr(at, '\n')); at++)
        count++;
    return NUMBER(count);
}

static cl_int GetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info key, QUERY)
{
    const char *line = parameters;
    while (index--)
        line = strchr(line, '\n') + 1;
    int tab = (int)strcspn(line, "\t\n"), end = (int)strcspn(line, "\n");
    if (tab < 3 || tab == end) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    switch (key) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return NUMBER(CL_KERNEL_ARG_ADDRESS_GLOBAL + (*line & 3));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return NUMBER(CL_KERNEL_ARG_ACCESS_NONE - (line[1] & 3));
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return NUMBER(line[2] & 7);
    case CL_KERNEL_ARG_TYPE_NAME: snprintf(out, room, "%.*s", tab - 3, line + 3); break;
    default: snprintf(out, room, "%.*s", end - tab - 1, line + tab + 1);
    }
    return CL_SUCCESS;
}

/* clang-format off */
#define NOTHING_TO_DO(X) \
    X(Finish, cl_command_queue) X(Flush, cl_command_queue) X(ReleaseCommandQueue, cl_command_queue) \
    X(RetainContext, cl_context) X(ReleaseContext, cl_context) X(RetainEvent, cl_event) \
    X(ReleaseEvent, cl_event) X(ReleaseKernel, cl_kernel) X(ReleaseProgram, cl_program)
/* clang-format on */
#define DEFINE(name, type)                                                                         \
    static cl_int name(type handle)                                                                \
    {                                                                                              \
        return CL_SUCCESS;                                                                         \
    }
NOTHING_TO_DO(DEFINE)

/* NOLINTEND(misc-unused-parameters) */

static void fill_table(void)
{
#define USE(name, ...) clr_cl.name = name;
    /* clang-format off */
    NOTHING_TO_DO(USE)
    USE(GetPlatformIDs,) USE(GetPlatformInfo,) USE(GetDeviceIDs,) USE(GetDeviceInfo,)
    USE(CreateContext,) USE(CreateCommandQueue,) USE(CreateBuffer,) USE(ReleaseMemObject,)
    USE(SetMemObjectDestructorCallback,) USE(EnqueueReadBuffer,) USE(EnqueueWriteBuffer,)
    USE(EnqueueFillBuffer,) USE(EnqueueCopyBuffer,) USE(EnqueueNDRangeKernel,) USE(WaitForEvents,)
    USE(GetEventInfo,) USE(SetEventCallback,) USE(CreateProgramWithSource,) USE(BuildProgram,)
    USE(CreateProgramWithBinary,) USE(GetProgramBuildInfo,) USE(GetProgramInfo,) USE(CreateKernel,)
    USE(SetKernelArg,) USE(GetKernelWorkGroupInfo,) USE(GetKernelInfo,) USE(GetKernelArgInfo,)
    USE(EnqueueMapBuffer,) USE(EnqueueUnmapMemObject,)
    clr_cl.EnqueueMarkerWithWaitList = clr_cl.EnqueueBarrierWithWaitList = enqueue_mark;
    /* clang-format on */
}

void start_stub_driver(void)
{
    const char *const settings[] = {"CLARET_OPENCL_LIBRARY", "CLARET_DEVICE", "CLARET_PROFILE",
                                    "CLARET_SOURCE_DIR"};
    for (size_t i = 0; i < CLR_COUNT(settings); i++)
        unsetenv(settings[i]);
    setenv("CLARET_SELF_CHECK", "0", 1); /* The stub computes nothing. */
    EXPECT(!clr_opencl_load());
    fill_table();
    is_started = true;
    for (size_t i = 0; i < CLR_COUNT(queues); i++) {
        claret_queue_options options = {.size = sizeof options};
        EXPECT(!claret_device_get(&options.device_handle, i) &&
               !claret_queue_open(&queues[i], &options));
    }
}

claret_queue *stub_queue(bool cpu)
{
    return queues[cpu];
}

void set_stub_parameters(const char *lines)
{
    parameters = lines;
}
