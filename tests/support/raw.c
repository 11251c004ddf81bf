/* Calls OpenCL directly, as a program that shares its handles with Claret would. */
#include "support.h"

#include "memory/transfer/commands.h"
#include "program/kernel.h"

#include <dlfcn.h>
#include <unistd.h>

enum { GATE_SECONDS = 120 };

void *raw_function(const char *name)
{
    Dl_info loader;
    OK(clr_opencl_load());
    REQUIRE(dladdr((void *)clr_cl.GetPlatformIDs, &loader));
    void *function = dlsym(dlopen(loader.dli_fname, RTLD_NOW), name);
    REQUIRE(function);
    return function;
}

cl_event close_gate(claret_queue *queue)
{
    cl_int code;
    cl_event gate = RAW(clCreateUserEvent)(claret_context_cl(claret_queue_context(queue)), &code);
    CL_OK(code);
    CL_OK(clr_cl.EnqueueBarrierWithWaitList(claret_queue_cl(queue), 1, &gate, NULL));
    alarm(GATE_SECONDS); /* waiting behind it would never end */
    return gate;
}

void open_gate(cl_event gate)
{
    CL_OK(RAW(clSetUserEventStatus)(gate, CL_COMPLETE));
    CL_OK(RAW(clReleaseEvent)(gate));
    alarm(0);
}

void give_time_to(claret_queue *queue)
{
    OK(claret_queue_flush(queue));
    usleep(50000);
}

static claret_status launch_and_read(int32_t *out, size_t bytes, claret_queue *queue,
                                     clr_kernel *kernel)
{
    claret_buffer *buffer;
    CLR_TRY(claret_buffer_create(&buffer, queue, bytes, NULL));
    clr_launch launch = {.grid = {.dims = 1, .global = {1}, .local = {1}},
                         .arguments = &(clr_argument){.buffer = buffer, .write = true},
                         .argument_count = 1};
    claret_status status = clr_kernel_launch(kernel, queue, &launch);
    if (!status) status = clr_buffer_read(buffer, queue, 0, out, bytes);
    claret_buffer_release(buffer);
    return status;
}

claret_status run_source(int32_t *out, size_t count, claret_queue *queue, const clr_source *source)
{
    clr_build *build;
    clr_kernel *kernel = NULL;
    CLR_TRY(clr_build_source(&build, queue->context, queue->device, source));
    claret_status status = clr_kernel_create(&kernel, build, "answer", "answer");
    if (!status) status = launch_and_read(out, count * sizeof *out, queue, kernel);
    clr_kernel_release(kernel);
    clr_build_release(build);
    return status;
}
