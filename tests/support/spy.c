/* Stands between the library and the driver, to count handles and to make any call fail. */
#include "support.h"

#include "base/clock.h"

enum { PATIENCE_SECONDS = 60 };

static clr_opencl real;
static atomic_long calls_left, handles;
static const char *_Atomic failed;
static uint64_t bytes_at_start;

static bool fails(const char *name)
{
    if (--calls_left != 0) return false;
    failed = name;
    return true;
}

/* Parameters are named by position, and the last one apart. */
#define PARAMETERS_1(A) A last
#define PARAMETERS_2(A, ...) A p2, PARAMETERS_1(__VA_ARGS__)
#define PARAMETERS_3(A, ...) A p3, PARAMETERS_2(__VA_ARGS__)
#define PARAMETERS_4(A, ...) A p4, PARAMETERS_3(__VA_ARGS__)
#define PARAMETERS_5(A, ...) A p5, PARAMETERS_4(__VA_ARGS__)
#define PARAMETERS_6(A, ...) A p6, PARAMETERS_5(__VA_ARGS__)
#define PARAMETERS_7(A, ...) A p7, PARAMETERS_6(__VA_ARGS__)
#define PARAMETERS_8(A, ...) A p8, PARAMETERS_7(__VA_ARGS__)
#define PARAMETERS_9(A, ...) A p9, PARAMETERS_8(__VA_ARGS__)
#define PARAMETERS_10(A, ...) A p10, PARAMETERS_9(__VA_ARGS__)
#define PARAMETERS_11(A, ...) A p11, PARAMETERS_10(__VA_ARGS__)
#define PARAMETERS_12(A, ...) A p12, PARAMETERS_11(__VA_ARGS__)
#define PARAMETERS_13(A, ...) A p13, PARAMETERS_12(__VA_ARGS__)
#define PARAMETERS_14(A, ...) A p14, PARAMETERS_13(__VA_ARGS__)
#define ARGUMENTS_1 last
#define ARGUMENTS_2 p2, ARGUMENTS_1
#define ARGUMENTS_3 p3, ARGUMENTS_2
#define ARGUMENTS_4 p4, ARGUMENTS_3
#define ARGUMENTS_5 p5, ARGUMENTS_4
#define ARGUMENTS_6 p6, ARGUMENTS_5
#define ARGUMENTS_7 p7, ARGUMENTS_6
#define ARGUMENTS_8 p8, ARGUMENTS_7
#define ARGUMENTS_9 p9, ARGUMENTS_8
#define ARGUMENTS_10 p10, ARGUMENTS_9
#define ARGUMENTS_11 p11, ARGUMENTS_10
#define ARGUMENTS_12 p12, ARGUMENTS_11
#define ARGUMENTS_13 p13, ARGUMENTS_12
#define ARGUMENTS_14 p14, ARGUMENTS_13

#define PLAIN(name, n, ...)                                                                        \
    static cl_int spy_##name(PARAMETERS_##n(__VA_ARGS__))                                          \
    {                                                                                              \
        return fails(#name) ? CL_OUT_OF_RESOURCES : real.name(ARGUMENTS_##n);                      \
    }
#define ENQUEUE(name, n, ...)                                                                      \
    static cl_int spy_##name(PARAMETERS_##n(__VA_ARGS__, cl_uint, const cl_event *, cl_event *))   \
    {                                                                                              \
        cl_int code = fails(#name) ? CL_OUT_OF_RESOURCES : real.name(ARGUMENTS_##n);               \
        handles += !code && last;                                                                  \
        return code;                                                                               \
    }
#define CREATE(name, Handle, n, ...)                                                               \
    static Handle spy_##name(PARAMETERS_##n(__VA_ARGS__, cl_int *))                                \
    {                                                                                              \
        *last = CL_OUT_OF_RESOURCES;                                                               \
        Handle made = fails(#name) ? NULL : real.name(ARGUMENTS_##n);                              \
        handles += made != NULL;                                                                   \
        return made;                                                                               \
    }
#define MAP(name, n, ...)                                                                          \
    static void *spy_##name(                                                                       \
        PARAMETERS_##n(__VA_ARGS__, cl_uint, const cl_event *, cl_event *, cl_int *))              \
    {                                                                                              \
        *last = CL_OUT_OF_RESOURCES;                                                               \
        void *start = fails(#name) ? NULL : real.name(ARGUMENTS_##n);                              \
        handles += start && p2;                                                                    \
        return start;                                                                              \
    }
#define COUNT(name, Handle, change)                                                                \
    static cl_int spy_##name(Handle handle)                                                        \
    {                                                                                              \
        handles += (change);                                                                       \
        return real.name(handle);                                                                  \
    }

typedef cl_command_queue queue;
typedef const size_t *sizes;
typedef void(CL_CALLBACK *native_function)(void *);
typedef void(CL_CALLBACK *on_build)(cl_program, void *);
typedef void(CL_CALLBACK *on_error)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *on_event)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *on_free)(cl_mem, void *);

/* clang-format off */
#define SPIED(X)                                                                                   \
    X(PLAIN, BuildProgram, 6, cl_program, cl_uint, const cl_device_id *, const char *, on_build,   \
      void *)                                                                                      \
    X(PLAIN, Finish, 1, cl_command_queue)                                                          \
    X(PLAIN, Flush, 1, cl_command_queue)                                                           \
    X(PLAIN, GetCommandQueueInfo, 5, cl_command_queue, cl_uint, size_t, void *, size_t *)          \
    X(PLAIN, GetContextInfo, 5, cl_context, cl_uint, size_t, void *, size_t *)                     \
    X(PLAIN, GetEventInfo, 5, cl_event, cl_uint, size_t, void *, size_t *)                         \
    X(PLAIN, GetMemObjectInfo, 5, cl_mem, cl_uint, size_t, void *, size_t *)                       \
    X(PLAIN, GetProgramBuildInfo, 6, cl_program, cl_device_id, cl_uint, size_t, void *, size_t *)  \
    X(PLAIN, GetProgramInfo, 5, cl_program, cl_uint, size_t, void *, size_t *)                     \
    X(PLAIN, SetKernelArg, 4, cl_kernel, cl_uint, size_t, const void *)                            \
    X(PLAIN, SetMemObjectDestructorCallback, 3, cl_mem, on_free, void *)                           \
    X(PLAIN, WaitForEvents, 2, cl_uint, const cl_event *)                                          \
    X(ENQUEUE, EnqueueBarrierWithWaitList, 4, queue)                                               \
    X(ENQUEUE, EnqueueMarkerWithWaitList, 4, queue)                                                \
    X(ENQUEUE, EnqueueCopyBuffer, 9, queue, cl_mem, cl_mem, size_t, size_t, size_t)                \
    X(ENQUEUE, EnqueueFillBuffer, 9, queue, cl_mem, const void *, size_t, size_t, size_t)          \
    X(ENQUEUE, EnqueueNDRangeKernel, 9, queue, cl_kernel, cl_uint, const size_t *, const size_t *, \
      const size_t *)                                                                              \
    X(ENQUEUE, EnqueueNativeKernel, 10, queue, native_function, void *, size_t, cl_uint, const cl_mem *, const void **) \
    X(ENQUEUE, EnqueueReadBuffer, 9, queue, cl_mem, cl_bool, size_t, size_t, void *)               \
    X(ENQUEUE, EnqueueWriteBuffer, 9, queue, cl_mem, cl_bool, size_t, size_t, const void *)        \
    X(ENQUEUE, EnqueueCopyBufferRect, 13, queue, cl_mem, cl_mem, sizes, sizes, sizes, size_t,      \
      size_t, size_t, size_t)                                                                      \
    X(ENQUEUE, EnqueueReadBufferRect, 14, queue, cl_mem, cl_bool, sizes, sizes, sizes, size_t,     \
      size_t, size_t, size_t, void *)                                                              \
    X(ENQUEUE, EnqueueWriteBufferRect, 14, queue, cl_mem, cl_bool, sizes, sizes, sizes, size_t,    \
      size_t, size_t, size_t, const void *)                                                        \
    X(ENQUEUE, EnqueueCopyBufferToImage, 9, queue, cl_mem, cl_mem, size_t, sizes, sizes)           \
    X(ENQUEUE, EnqueueCopyImage, 9, queue, cl_mem, cl_mem, sizes, sizes, sizes)                    \
    X(ENQUEUE, EnqueueCopyImageToBuffer, 9, queue, cl_mem, cl_mem, sizes, sizes, size_t)           \
    X(ENQUEUE, EnqueueFillImage, 8, queue, cl_mem, const void *, sizes, sizes)                     \
    X(ENQUEUE, EnqueueReadImage, 11, queue, cl_mem, cl_bool, sizes, sizes, size_t, size_t, void *) \
    X(ENQUEUE, EnqueueWriteImage, 11, queue, cl_mem, cl_bool, sizes, sizes, size_t, size_t,        \
      const void *)                                                                                \
    X(ENQUEUE, EnqueueUnmapMemObject, 6, queue, cl_mem, void *)                                    \
    X(MAP, EnqueueMapBuffer, 10, queue, cl_mem, cl_bool, cl_map_flags, size_t, size_t)             \
    X(MAP, EnqueueMapImage, 12, queue, cl_mem, cl_bool, cl_map_flags, sizes, sizes, size_t *,      \
      size_t *)                                                                                    \
    X(PLAIN, GetEventProfilingInfo, 5, cl_event, cl_uint, size_t, void *, size_t *)                \
    X(PLAIN, GetKernelArgInfo, 6, cl_kernel, cl_uint, cl_uint, size_t, void *, size_t *)           \
    X(PLAIN, GetKernelInfo, 5, cl_kernel, cl_uint, size_t, void *, size_t *)                       \
    X(PLAIN, GetKernelWorkGroupInfo, 6, cl_kernel, cl_device_id, cl_uint, size_t, void *, size_t *)\
    X(PLAIN, SetEventCallback, 4, cl_event, cl_int, on_event, void *)                              \
    X(PLAIN, GetImageInfo, 5, cl_mem, cl_uint, size_t, void *, size_t *)                           \
    X(PLAIN, GetSamplerInfo, 5, cl_sampler, cl_uint, size_t, void *, size_t *)                     \
    X(PLAIN, GetSupportedImageFormats, 6, cl_context, cl_mem_flags, cl_uint, cl_uint,              \
      cl_image_format *, cl_uint *)                                                                \
    X(CREATE, CreateImage, cl_mem, 6, cl_context, cl_mem_flags, const cl_image_format *,           \
      const cl_image_desc *, void *)                                                               \
    X(CREATE, CreateSampler, cl_sampler, 5, cl_context, cl_bool, cl_uint, cl_uint)                 \
    X(CREATE, CreateSubBuffer, cl_mem, 5, cl_mem, cl_mem_flags, cl_uint, const void *)             \
    X(CREATE, CreateBuffer, cl_mem, 5, cl_context, cl_mem_flags, size_t, void *)                   \
    X(CREATE, CreateCommandQueue, cl_command_queue, 4, cl_context, cl_device_id,                   \
      cl_command_queue_properties)                                                                 \
    X(CREATE, CreateContext, cl_context, 6, const cl_context_properties *, cl_uint,                \
      const cl_device_id *, on_error, void *)                                                      \
    X(CREATE, CreateKernel, cl_kernel, 3, cl_program, const char *)                                \
    X(CREATE, CreateProgramWithBinary, cl_program, 7, cl_context, cl_uint, const cl_device_id *,   \
      const size_t *, const unsigned char **, cl_int *)                                            \
    X(CREATE, CreateProgramWithSource, cl_program, 5, cl_context, cl_uint, const char **,          \
      const size_t *)                                                                              \
    X(COUNT, RetainCommandQueue, cl_command_queue, 1)                                              \
    X(COUNT, RetainContext, cl_context, 1)                                                         \
    X(COUNT, RetainEvent, cl_event, 1)                                                             \
    X(COUNT, RetainMemObject, cl_mem, 1)                                                           \
    X(COUNT, RetainProgram, cl_program, 1)                                                         \
    X(COUNT, RetainSampler, cl_sampler, 1)                                                         \
    X(COUNT, ReleaseSampler, cl_sampler, -1)                                                       \
    X(COUNT, ReleaseCommandQueue, cl_command_queue, -1)                                            \
    X(COUNT, ReleaseContext, cl_context, -1)                                                       \
    X(COUNT, ReleaseEvent, cl_event, -1)                                                           \
    X(COUNT, ReleaseKernel, cl_kernel, -1)                                                         \
    X(COUNT, ReleaseMemObject, cl_mem, -1)                                                         \
    X(COUNT, ReleaseProgram, cl_program, -1)

#define DEFINE(kind, ...) kind(__VA_ARGS__)
SPIED(DEFINE)
/* clang-format on */

void start_spying(void)
{
    bytes_at_start = claret_queue_device(shared_queue())->allocated_bytes;
    handles = 0;
    if (real.Flush) return;
    real = clr_cl;
#define INSTALL(kind, name, ...) clr_cl.name = spy_##name;
    SPIED(INSTALL)
}

void fail_opencl_call(long number)
{
    calls_left = number;
    if (number) failed = NULL;
}

const char *failed_opencl_call(void)
{
    return failed;
}

long handles_kept(void)
{
    return handles;
}

void assert_nothing_is_kept(void)
{
    const claret_device *device = claret_queue_device(shared_queue());
    double deadline = clr_seconds() + PATIENCE_SECONDS;
    /* Queued work keeps things until it ends, and a wait is when the library notices. */
    for (; handles || device->allocated_bytes != bytes_at_start; clr_sleep_briefly()) {
        OK(claret_queue_finish(shared_queue()));
        if (clr_seconds() > deadline)
            FAIL("%ld handles and %ld bytes are kept", (long)handles,
                 (long)(device->allocated_bytes - bytes_at_start));
    }
}
