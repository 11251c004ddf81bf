/* The OpenCL function table. It is filled at run time, so that the library loads without OpenCL,
 * and tests can replace any entry. */
#ifndef CLR_DRIVER_OPENCL_H
#define CLR_DRIVER_OPENCL_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "base/error.h"

#include <claret/opencl.h>

/* OpenCL 1.2, which every driver has. */
#define CLR_OPENCL_FUNCTIONS(X)                                                                    \
    X(BuildProgram)                                                                                \
    X(CompileProgram)                                                                              \
    X(CreateBuffer)                                                                                \
    X(CreateCommandQueue)                                                                          \
    X(CreateContext)                                                                               \
    X(CreateImage)                                                                                 \
    X(CreateKernel)                                                                                \
    X(CreateProgramWithBinary)                                                                     \
    X(CreateProgramWithSource)                                                                     \
    X(CreateSampler)                                                                               \
    X(CreateSubBuffer)                                                                             \
    X(CreateUserEvent)                                                                             \
    X(EnqueueBarrierWithWaitList)                                                                  \
    X(EnqueueCopyBuffer)                                                                           \
    X(EnqueueCopyBufferRect)                                                                       \
    X(EnqueueCopyBufferToImage)                                                                    \
    X(EnqueueCopyImage)                                                                            \
    X(EnqueueCopyImageToBuffer)                                                                    \
    X(EnqueueFillBuffer)                                                                           \
    X(EnqueueFillImage)                                                                            \
    X(EnqueueMapBuffer)                                                                            \
    X(EnqueueMapImage)                                                                             \
    X(EnqueueMarkerWithWaitList)                                                                   \
    X(EnqueueNDRangeKernel)                                                                        \
    X(EnqueueNativeKernel)                                                                         \
    X(EnqueueReadBuffer)                                                                           \
    X(EnqueueReadBufferRect)                                                                       \
    X(EnqueueReadImage)                                                                            \
    X(EnqueueUnmapMemObject)                                                                       \
    X(EnqueueWriteBuffer)                                                                          \
    X(EnqueueWriteBufferRect)                                                                      \
    X(EnqueueWriteImage)                                                                           \
    X(Finish)                                                                                      \
    X(Flush)                                                                                       \
    X(GetCommandQueueInfo)                                                                         \
    X(GetContextInfo)                                                                              \
    X(GetDeviceIDs)                                                                                \
    X(GetDeviceInfo)                                                                               \
    X(GetEventInfo)                                                                                \
    X(GetEventProfilingInfo)                                                                       \
    X(GetImageInfo)                                                                                \
    X(GetKernelArgInfo)                                                                            \
    X(GetKernelInfo)                                                                               \
    X(GetKernelWorkGroupInfo)                                                                      \
    X(GetMemObjectInfo)                                                                            \
    X(GetPlatformIDs)                                                                              \
    X(GetPlatformInfo)                                                                             \
    X(GetProgramBuildInfo)                                                                         \
    X(GetProgramInfo)                                                                              \
    X(GetSamplerInfo)                                                                              \
    X(GetSupportedImageFormats)                                                                    \
    X(LinkProgram)                                                                                 \
    X(ReleaseCommandQueue)                                                                         \
    X(ReleaseContext)                                                                              \
    X(ReleaseEvent)                                                                                \
    X(ReleaseKernel)                                                                               \
    X(ReleaseMemObject)                                                                            \
    X(ReleaseProgram)                                                                              \
    X(ReleaseSampler)                                                                              \
    X(RetainCommandQueue)                                                                          \
    X(RetainContext)                                                                               \
    X(RetainDevice)                                                                                \
    X(RetainEvent)                                                                                 \
    X(RetainMemObject)                                                                             \
    X(RetainProgram)                                                                               \
    X(RetainSampler)                                                                               \
    X(SetEventCallback)                                                                            \
    X(SetKernelArg)                                                                                \
    X(SetMemObjectDestructorCallback)                                                              \
    X(SetUserEventStatus)                                                                          \
    X(WaitForEvents)

/* OpenCL 2.0 and 2.1. These are NULL where the library lacks them. */
#define CLR_OPTIONAL_OPENCL_FUNCTIONS(X) X(CreateProgramWithIL) X(SVMAlloc) X(SVMFree)

typedef struct clr_opencl {
#define CLR_DECLARE(name) __typeof__(cl##name) *(name);
    CLR_OPENCL_FUNCTIONS(CLR_DECLARE)
    CLR_OPTIONAL_OPENCL_FUNCTIONS(CLR_DECLARE)
#undef CLR_DECLARE
} clr_opencl;

extern clr_opencl clr_cl;

/* Fills the table once. Fails with no OpenCL library, without the memory to load one, and in a
 * child forked after the first call. */
CLARET_MUST_USE claret_status clr_opencl_load(void);

/* A forked child has the driver's state without its threads, so any call there may hang. */
extern bool clr_forked;
CLARET_MUST_USE claret_status clr_check_fork(void);

const char *clr_opencl_error_name(cl_int code);
void clr_opencl_record_failure(cl_int code, const char *action);

/* Turns a driver's code into a status, recording "cannot ACTION: CL_NAME" for a failure. */
static inline claret_status clr_check(cl_int code, const char *action)
{
    if (code == CL_SUCCESS) return CLARET_OK;
    clr_opencl_record_failure(code, action);
    bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return memory ? CLARET_ERROR_MEMORY : CLARET_ERROR_DRIVER;
}

/* What to tell a user who has no device. */
#define CLR_INSTALL_ADVICE                                                                         \
    "install your GPU's OpenCL driver, or one for the CPU (pip: pip install 'claret[cpu]'; "       \
    "Debian and Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd; Fedora: dnf install "      \
    "pocl; "                                                                                       \
    "conda: conda install -c conda-forge pocl)"

#endif
