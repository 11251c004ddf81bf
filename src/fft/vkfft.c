/* VkFFT as a generator of kernels. It is a header that calls OpenCL by name, so here those names
 * are ours: its programs go through the caches, and its launches are written into a plan. */
#include "base/alloc.h"
#include "fft/plan.h"
#include "memory/pressure.h"
#include "program/launch/group_limit.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

typedef struct recorder {
    clr_fft_plan *plan;
    const claret_queue *queue;
    claret_status status; /* of a failure that VkFFT knows only as a code */
    bool recording;       /* before that, launches fill tables, and really run */
    cl_mem memory[CLR_FFT_TABLE];
    clr_block created[4 * CLR_MOST_FFT_TABLES];
} recorder;

static _Thread_local recorder *current;

static cl_int note(claret_status status)
{
    if (!current->status) current->status = status;
    return status ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

/* A card reports a shortage only at a table's first use. */
static cl_int note_filling(cl_int code)
{
    return note(clr_check(code, "fill a transform's table"));
}

static cl_int refuse(void)
{
    return note(clr_fail(CLARET_ERROR_UNSUPPORTED, "this release of VkFFT makes too large a plan"));
}

/* Every device is given a modest GPU's limits, so that all get the kernels that were tested. A CPU
 * would get groups of thousands, and a GPU groups that its registers may not hold. */
static cl_int get_device_info(cl_device_id id, cl_uint key, size_t size, void *value, size_t *used)
{
    enum { MOST_LOCAL_BYTES = 32 << 10, MOST_IN_GROUP = 256 };
    cl_int code = clr_cl.GetDeviceInfo(id, key, size, value, used);
    if (!code && key == CL_DEVICE_LOCAL_MEM_SIZE)
        *(cl_ulong *)value = CLR_MIN(*(cl_ulong *)value, MOST_LOCAL_BYTES);
    if (!code && key == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        *(size_t *)value = CLR_MIN(clr_most_in_group(current->queue->device), MOST_IN_GROUP);
    /* VkFFT writes other kernels for each vendor, and only those of cards with PTX have been run.
     */
    if (!code && key == CL_DEVICE_VENDOR_ID && !current->queue->device->capabilities.inline_ptx)
        *(cl_uint *)value = 0;
    return code;
}

static cl_program create_program(const char **texts, cl_int *code)
{
    /* In place, one work-item overwrites what another has read, so barriers must order that too. */
    clr_text text = {0};
    clr_text_add(&text, "enum { clr_fences = CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE };\n"
                        "#undef CLK_LOCAL_MEM_FENCE\n#define CLK_LOCAL_MEM_FENCE clr_fences\n");
    clr_text_add(&text, *texts);
    clr_build *build = NULL;
    clr_source source = {.text = text.data, .options = "-cl-std=CL1.2 -w"};
    claret_status status = clr_text_status(&text);
    if (!status)
        status = clr_build_source(&build, current->queue->context, current->queue->device, &source);
    clr_text_free(&text);
    *code = note(status);
    return (cl_program)build;
}

static cl_kernel create_kernel(cl_program program, const char *entry, cl_int *code)
{
    const clr_fft_axis *axis = &current->plan->axis;
    char name[80];
    snprintf(name, sizeof name, "%s%sfft of %lld (%s)", axis->inverse ? "i" : "",
             axis->real ? "r" : "", (long long)axis->length, claret_dtype_name(axis->dtype));
    clr_fft_step *step = clr_alloc_zeroed(1, sizeof *step);
    *code = note(step ? clr_kernel_create(&step->kernel, (clr_build *)program, entry, name)
                      : CLARET_ERROR_MEMORY);
    if (!*code) return (cl_kernel)step;
    free(step);
    return NULL;
}

static cl_int release_kernel(cl_kernel kernel)
{
    clr_kernel_release(((clr_fft_step *)kernel)->kernel);
    free(kernel);
    return CL_SUCCESS;
}

typedef struct table_request {
    clr_block *block;
    clr_request request;
} table_request;

static claret_status allocate_table(void *details)
{
    const table_request *wanted = details;
    return clr_block_allocate(wanted->block, current->queue, &wanted->request);
}

/* NULL finds a free place. */
static clr_block *find_created(cl_mem memory)
{
    for (size_t k = 0; k < CLR_COUNT(current->created); k++)
        if (current->created[k].id == memory) return &current->created[k];
    return NULL;
}

static cl_mem create_buffer(cl_mem_flags flags, size_t bytes, const void *data, cl_int *code)
{
    table_request wanted = {find_created(NULL),
                            {.bytes = bytes, .access = flags & CL_MEM_READ_ONLY, .data = data}};
    *code = wanted.block ? note(clr_attempt_with_room(allocate_table, &wanted)) : refuse();
    return *code ? NULL : wanted.block->id;
}

/* What the plan has taken is no longer there. */
static cl_int release_buffer(cl_mem memory)
{
    clr_block *block = find_created(memory);
    if (block) clr_block_free(block);
    return CL_SUCCESS;
}

/* Tables are worked out on the host first. */
static void *allocate_on_host(size_t bytes)
{
    return note(clr_make_host_room(bytes, "a transform's tables")) ? NULL : malloc(bytes);
}

/* The number of the memory that an argument holds, as far as the plan has room for it. */
static int find_memory(const void *value, size_t size)
{
    cl_mem memory = NULL;
    if (size == sizeof(cl_mem)) memcpy((void *)&memory, value, size);
    if (!memory) return CLR_FFT_VALUE;
    clr_fft_plan *plan = current->plan;
    for (int k = 0; k < CLR_FFT_TABLE; k++)
        if (current->memory[k] == memory) return k;
    for (size_t k = 0; k < plan->table_count; k++)
        if (plan->tables[k].id == memory) return CLR_FFT_TABLE + (int)k;
    clr_block *block = find_created(memory);
    if (block && plan->table_count == CLR_MOST_FFT_TABLES) refuse();
    if (!block || current->status) return CLR_FFT_VALUE;
    plan->tables[plan->table_count] = *block;
    *block = (clr_block){0};
    return CLR_FFT_TABLE + (int)plan->table_count++;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    clr_fft_step *step = (clr_fft_step *)kernel;
    if (!current->recording) return clr_cl.SetKernelArg(step->kernel->id, index, size, value);
    if (index >= CLR_MOST_FFT_ARGUMENTS || size > sizeof step->arguments->words) return refuse();
    step->arguments[index] = (clr_fft_argument){.memory = find_memory(value, size), .size = size};
    memcpy(step->arguments[index].words, value, size);
    step->argument_count = CLR_MAX(step->argument_count, index + 1);
    return CL_SUCCESS;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, const size_t *global,
                      const size_t *local)
{
    clr_fft_step *step = (clr_fft_step *)kernel;
    clr_fft_plan *plan = current->plan;
    step->grid = (clr_grid){.dims = 3,
                            .global = {global[0], global[1], global[2]},
                            .local = {local[0], local[1], local[2]}};
    cl_int code = note(clr_check_group(step->kernel, &step->grid));
    if (code) return code;
    if (!current->recording)
        return note_filling(clr_cl.EnqueueNDRangeKernel(queue, step->kernel->id, 3, NULL, global,
                                                        local, 0, NULL, NULL));
    if (plan->step_count == CLR_MOST_FFT_STEPS) return refuse();
    clr_refs_add(&step->kernel->cached.refs);
    plan->steps[plan->step_count++] = *step;
    return CL_SUCCESS;
}

static char *no_locale(void)
{
    return NULL;
}

#define clBuildProgram(...) CL_SUCCESS
#define clCreateBuffer(context, ...) create_buffer(__VA_ARGS__)
#define clCreateCommandQueue clr_cl.CreateCommandQueue
#define clCreateKernel create_kernel
#define clCreateProgramWithBinary clr_cl.CreateProgramWithBinary
#define clCreateProgramWithSource(context, count, texts, lengths, code) create_program(texts, code)
#define clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, ...)                    \
    enqueue(queue, kernel, global, local)
#define clEnqueueReadBuffer clr_cl.EnqueueReadBuffer
#define clEnqueueWriteBuffer(...) note_filling(clr_cl.EnqueueWriteBuffer(__VA_ARGS__))
#define clFinish clr_cl.Finish
#define clGetDeviceInfo get_device_info
#define clGetProgramBuildInfo clr_cl.GetProgramBuildInfo
#define clGetProgramInfo clr_cl.GetProgramInfo
#define clReleaseCommandQueue clr_cl.ReleaseCommandQueue
#define clReleaseKernel release_kernel
#define clReleaseMemObject release_buffer
#define clReleaseProgram(program) (clr_build_release((clr_build *)(program)), CL_SUCCESS)
#define clSetKernelArg set_argument
#define malloc allocate_on_host
/* The library never prints, and changes the locale only for this thread. */
#undef printf
#define printf(...) ((void)0)
#define setlocale(category, name) no_locale()
#define VKFFT_BACKEND 3
#include <vkFFT.h>

static void describe_axis(VkFFTConfiguration *configuration, const clr_fft_axis *axis)
{
    bool is_strided = axis->inner > 1;
    configuration->FFTdim = is_strided ? 2 : 1;
    configuration->size[0] = (uint64_t)axis->inner;
    configuration->size[is_strided] = (uint64_t)axis->length;
    configuration->omitDimension[0] = is_strided;
    configuration->numberBatches = (uint64_t)axis->outer;
    configuration->doublePrecision = axis->dtype == CLARET_C128;
    configuration->performR2C = axis->real;
    configuration->disableMergeSequencesR2C = 1; /* or one row's NaN would spoil another */
    configuration->isInputFormatted = axis->apart;
    if (axis->apart && axis->real) configuration->inputBufferStride[0] = (uint64_t)axis->length;
    configuration->normalize = axis->divide;
    configuration->makeForwardPlanOnly = !axis->inverse;
    configuration->makeInversePlanOnly = axis->inverse;
    configuration->useLUT = 1;        /* a device's quick sines are too coarse */
    configuration->registerBoost = 1; /* more can exceed a device's registers */
}

static VkFFTResult record(recorder *r, VkFFTApplication *application)
{
    cl_device_id device = r->queue->device->id;
    cl_context context = r->queue->context->id;
    cl_command_queue no_queue = NULL;
    VkFFTConfiguration configuration = {.device = &device, .context = &context};
    describe_axis(&configuration, &r->plan->axis);
    VkFFTResult result = initializeVkFFT(application, configuration);
    if (result) return result; /* and it has deleted the application */

    /* Any two addresses that are no cl_mem will do. */
    r->memory[CLR_FFT_DATA] = (cl_mem)&r->memory[CLR_FFT_DATA];
    r->memory[CLR_FFT_INPUT] = (cl_mem)&r->memory[CLR_FFT_INPUT];
    if (application->configuration.allocateTempBuffer) {
        r->memory[CLR_FFT_SCRATCH] = *application->configuration.tempBuffer;
        r->plan->scratch_bytes = *application->configuration.tempBufferSize;
    }
    VkFFTLaunchParams launch = {.commandQueue = &no_queue,
                                .buffer = &r->memory[CLR_FFT_DATA],
                                .inputBuffer =
                                    r->plan->axis.apart ? &r->memory[CLR_FFT_INPUT] : NULL};
    r->recording = true;
    result = VkFFTAppend(application, r->plan->axis.inverse ? 1 : -1, &launch);
    deleteVkFFT(application);
    return result;
}

claret_status clr_fft_generate(clr_fft_plan *plan, const claret_queue *queue)
{
    VkFFTApplication application = {0};
    recorder r = {.plan = plan, .queue = queue};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
    locale_t earlier = uselocale(plain);
    recorder *outer = current; /* a shortage handler may make a transform of its own */
    current = &r;
    VkFFTResult result = record(&r, &application);
    current = outer;
    for (size_t k = 0; k < CLR_COUNT(r.created); k++)
        clr_block_free(&r.created[k]); /* VkFFT forgets some when it fails */
    uselocale(earlier);
    freelocale(plain);
    if (r.status || !result) return r.status;
    return clr_fail(result == VKFFT_ERROR_MALLOC_FAILED ? CLARET_ERROR_MEMORY
                                                        : CLARET_ERROR_UNSUPPORTED,
                    "VkFFT cannot plan a transform of length %lld (its error %d)",
                    (long long)plan->axis.length, (int)result);
}
