/* Gives the simulated device the habits of drivers that the tests cannot run, as their sources show
 * them. */
#include "device.h"
#include "settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#define IMITATES(driver) (simulated_setting("as=" driver) != NULL)

enum { MOST = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_long flushes;
static _Thread_local cl_program unlisted; /* the last, if it was not built for its first device */
static cl_event gate;                     /* holds back the launches since the last flush */
static cl_command_queue last_queue;       /* retained */
static cl_mem buffers[MOST];              /* every one that was made lately */
static size_t buffer_count;
static struct binding {
    cl_kernel kernel;
    cl_uint index;
    cl_mem buffer; /* retained */
} bindings[MOST];

long small_device_flushes(void)
{
    return flushes;
}

const char *imitated_name(cl_device_info key)
{
    if (key == CL_DRIVER_VERSION) return simulated_setting("version=");
    if (key == CL_DEVICE_NAME && IMITATES("rocm")) return "gfx90a:sramecc+:xnack-";
    if (key != CL_DEVICE_VENDOR) return NULL;
    if (IMITATES("intel")) return "Intel(R) Corporation";
    return IMITATES("rocm") ? "Advanced Micro Devices, Inc." : "Simulated";
}

cl_int answer_with_text(const char *text, size_t room, void *value, size_t *used)
{
    size_t size = strlen(text) + 1;
    if (value && room < size) return CL_INVALID_VALUE;
    if (value) memcpy(value, text, size);
    if (used) *used = size;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    if (param_name == CL_PLATFORM_NAME && IMITATES("rusticl"))
        return answer_with_text("rusticl", param_value_size, param_value, param_value_size_ret);
    return REAL(clGetPlatformInfo)(platform, param_name, param_value_size, param_value,
                                   param_value_size_ret);
}

void imitate_launch(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    if (IMITATES("intel") && queue != last_queue) {
        if (last_queue) REAL(clReleaseCommandQueue)(last_queue);
        REAL(clRetainCommandQueue)(last_queue = queue);
    }
    if (IMITATES("rusticl") && !gate) {
        cl_context context;
        REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
        gate = REAL(clCreateUserEvent)(context, NULL);
        REAL(clEnqueueBarrierWithWaitList)(queue, 1, &gate, NULL);
    }
    pthread_mutex_unlock(&lock);
}

static void start_work(void)
{
    pthread_mutex_lock(&lock);
    if (gate) {
        REAL(clSetUserEventStatus)(gate, CL_COMPLETE);
        REAL(clReleaseEvent)(gate);
    }
    gate = NULL;
    pthread_mutex_unlock(&lock);
}

cl_int clFlush(cl_command_queue command_queue)
{
    flushes++;
    start_work();
    return REAL(clFlush)(command_queue);
}

cl_int clFinish(cl_command_queue command_queue)
{
    start_work();
    return REAL(clFinish)(command_queue);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    start_work();
    return REAL(clWaitForEvents)(num_events, event_list);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
    pthread_mutex_lock(&lock);
    buffers[buffer_count++ % MOST] = buffer;
    pthread_mutex_unlock(&lock);
    return buffer;
}

static cl_mem buffer_in(const void *value, size_t size)
{
    for (size_t i = 0; value && size == sizeof(cl_mem) && i < MOST; i++)
        if (!memcmp(value, (void *)&buffers[i], size)) return buffers[i];
    return NULL;
}

static void rebind(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
    if (buffer) REAL(clRetainMemObject)(buffer);
    struct binding *vacant = NULL;
    for (struct binding *bound = bindings; bound < bindings + MOST; bound++) {
        if (bound->kernel == kernel && bound->index == index) {
            REAL(clReleaseMemObject)(bound->buffer);
            bound->kernel = NULL;
        }
        if (!bound->kernel) vacant = bound;
    }
    if (buffer && vacant) *vacant = (struct binding){kernel, index, buffer};
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    cl_int code = REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
    if (code || !IMITATES("rusticl")) return code;
    pthread_mutex_lock(&lock);
    rebind(kernel, arg_index, buffer_in(arg_value, arg_size));
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

cl_int clReleaseMemObject(cl_mem memobj)
{
    pthread_mutex_lock(&lock);
    cl_command_queue queue = last_queue;
    if (queue) REAL(clRetainCommandQueue)(queue);
    pthread_mutex_unlock(&lock);
    if (queue) {
        REAL(clFinish)(queue);
        REAL(clReleaseCommandQueue)(queue);
    }
    return REAL(clReleaseMemObject)(memobj);
}

/* A program from source has all its context's devices, and one from a binary only those given. */
void imitate_build(cl_program program, const cl_device_id *devices)
{
    cl_device_id own[64];
    REAL(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof own, own, NULL);
    unlisted = IMITATES("intel") && devices && devices[0] != own[0] ? program : NULL;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    cl_int code = REAL(clGetProgramInfo)(program, param_name, param_value_size, param_value,
                                         param_value_size_ret);
    if (!code && param_value && param_name == CL_PROGRAM_NUM_KERNELS && program == unlisted)
        *(size_t *)param_value = 0;
    return code;
}
