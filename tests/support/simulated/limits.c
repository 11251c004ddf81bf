/* Intercepts OpenCL's calls to make a device pass for a GPU with tighter limits. */
#include "device.h"
#include "settings.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *simulated_loader;
static atomic_long refusals;

/* The real library is loaded globally, so that it supplies the functions that this one lacks. */
__attribute__((constructor)) static void open_loader(void)
{
    simulated_loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL);
}

long small_device_refusals(void)
{
    return refusals;
}

const char *simulated_setting(const char *word)
{
    const char *words = getenv("CLARET_SMALL_DEVICE");
    for (const char *at = words; at && (at = strstr(at, word)); at++)
        if (at == words || at[-1] == ' ') return at + strlen(word);
    return NULL;
}

static size_t limit(const char *name)
{
    return simulated_setting(name) ? strtoul(simulated_setting(name), NULL, 10) : SIZE_MAX;
}

static size_t capped(size_t value, const char *name)
{
    return value < limit(name) ? value : limit(name);
}

static void blank_words(char *list, const char *start)
{
    for (char *at = list; (at = strstr(at, start));)
        memset(at, ' ', strcspn(at, " "));
}

static void shrink(cl_device_info key, void *value)
{
    size_t *sizes = value;
    if (key == CL_DEVICE_TYPE) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (key == CL_DEVICE_VENDOR_ID)
        *(cl_uint *)value = simulated_setting("as=rocm") ? 0x1002 : 0x8086;
    if (key == CL_DEVICE_HOST_UNIFIED_MEMORY) *(cl_bool *)value = CL_FALSE;
    if (key == CL_DEVICE_MAX_WORK_GROUP_SIZE) *sizes = capped(*sizes, "group=");
    for (int axis = 0; axis < 3 && key == CL_DEVICE_MAX_WORK_ITEM_SIZES; axis++)
        sizes[axis] = capped(sizes[axis], "group=");
    if (key == CL_DEVICE_LOCAL_MEM_SIZE) *(cl_ulong *)value = capped(*(cl_ulong *)value, "local=");
    if (key == CL_DEVICE_IMAGE_SUPPORT && simulated_setting("no-images"))
        *(cl_bool *)value = CL_FALSE;
    if (key == CL_DEVICE_DOUBLE_FP_CONFIG && simulated_setting("no-fp64"))
        *(cl_device_fp_config *)value = 0;
    if (key == CL_DEVICE_EXTENSIONS && simulated_setting("no-fp64"))
        blank_words(value, "cl_khr_fp64");
    if (key == CL_DEVICE_EXTENSIONS && simulated_setting("no-atomics64"))
        blank_words(value, "cl_khr_int64_");
    if (key == CL_DEVICE_EXTENSIONS) blank_words(value, "cl_nv_");
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    const char *name = imitated_name(param_name);
    if (name) return answer_with_text(name, param_value_size, param_value, param_value_size_ret);
    cl_int code = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                        param_value_size_ret);
    if (!code && param_value) shrink(param_name, param_value);
    return code;
}

static size_t group_limit(cl_kernel kernel, cl_device_id device)
{
    size_t required[3] = {0};
    if (simulated_setting("as=rocm")) REAL(clGetKernelWorkGroupInfo)
    (kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    size_t most = required[0] ? required[0] * required[1] * required[2] : limit("group=");
    return capped(most, "kernel-group=");
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size,
                                                 param_value, param_value_size_ret);
    if (code || !param_value) return code;
    size_t *size = param_value;
    if (param_name == CL_KERNEL_WORK_GROUP_SIZE && *size > group_limit(kernel, device))
        *size = group_limit(kernel, device);
    if (param_name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE && simulated_setting("warp="))
        *size = limit("warp=");
    return CL_SUCCESS;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
    if (!simulated_setting("no-images"))
        return REAL(clCreateImage)(context, flags, image_format, image_desc, host_ptr, errcode_ret);
    if (errcode_ret) *errcode_ret = CL_INVALID_OPERATION;
    return NULL;
}

/* Macros take away the names of what the device lacks. */
static void write_preamble(FILE *stream)
{
    static const char *const prefixes[] = {"", "as_", "convert_"};
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    static const char *const atomics[][2] = {{"add", ", a"},       {"sub", ", a"}, {"inc", ""},
                                             {"dec", ""},          {"min", ", a"}, {"max", ", a"},
                                             {"cmpxchg", ", a, b"}};
    if (simulated_setting("no-fp64")) fputs("#undef cl_khr_fp64\n#undef __opencl_c_fp64\n", stream);
    for (int i = 0; i < 18 && simulated_setting("no-fp64"); i++)
        fprintf(stream, "#undef %1$sdouble%2$s\n#define %1$sdouble%2$s this_device_lacks_fp64\n",
                prefixes[i % 3], widths[i / 3]);
    if (simulated_setting("no-atomics64"))
        fputs("#undef cl_khr_int64_base_atomics\n#undef cl_khr_int64_extended_atomics\n", stream);
    /* Where atom_max is a function, as on NVIDIA, the 32-bit atomic_max may be a macro for it. */
    fputs("#define only_32_bits(p) ((void)sizeof(struct { "
          "char this_device_lacks_atomics64[sizeof *(p) == 4 ? 1 : -1]; }), (p))\n",
          stream);
    for (int i = 0; i < 7 && simulated_setting("no-atomics64"); i++)
        fprintf(
            stream,
            "#ifdef atom_%1$s\n#undef atom_%1$s\n#define atom_%1$s this_device_lacks_atomics64\n"
            "#else\n#define atom_%1$s(p%2$s) atom_%1$s(only_32_bits(p)%2$s)\n#endif\n",
            atomics[i][0], atomics[i][1]);
    fputs("#line 1\n", stream);
}

/* Takes over `text`. */
static char *replace_first(char *text, const char *old, const char *with)
{
    const char *at = strstr(text, old);
    char *changed;
    if (!at) return text;
    if (asprintf(&changed, "%.*s%s%s", (int)(at - text), text, with, at + strlen(old)) < 0) abort();
    free(text);
    return changed;
}

static char *plant_faults(char *text)
{
    const char *given = getenv("CLARET_PLANTED_FAULT");
    char *faults = strdup(given ? given : "");
    for (char *fault = faults, *next; fault; fault = next) {
        if ((next = strstr(fault, "||"))) *next = '\0', next += 2;
        char *arrow = strstr(fault, "=>");
        if (!arrow) continue;
        *arrow = '\0';
        text = replace_first(text, fault, arrow + 2);
    }
    free(faults);
    return text;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) abort();
    write_preamble(stream);
    for (cl_uint i = 0; i < count; i++)
        fwrite(strings[i], 1, lengths && lengths[i] ? lengths[i] : strlen(strings[i]), stream);
    fclose(stream);
    text = plant_faults(text);
    cl_program program =
        REAL(clCreateProgramWithSource)(context, 1, (const char *[]){text}, NULL, errcode_ret);
    free(text);
    return program;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data)
{
    if (simulated_setting("build-seconds=")) sleep((unsigned)limit("build-seconds="));
    imitate_build(program, device_list);
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

static cl_int check_launch(cl_kernel kernel, cl_uint dims, const size_t *global,
                           const size_t *local)
{
    for (cl_uint axis = 0; axis < dims; axis++)
        if (global[axis] > UINT32_MAX && simulated_setting("as=rocm")) {
            refusals++;
            return CL_INVALID_GLOBAL_WORK_SIZE;
        }
    size_t items = 1;
    for (cl_uint axis = 0; local && axis < dims; axis++)
        items *= local[axis];
    cl_ulong bytes = 0;
    REAL(clGetKernelWorkGroupInfo)
    (kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    size_t most = group_limit(kernel, NULL);
    if (items <= most && bytes <= limit("local=")) return CL_SUCCESS;
    fprintf(stderr, "the small device refuses a group of %zu with %zu bytes of local memory\n",
            items, (size_t)bytes);
    refusals++;
    return items > most ? CL_INVALID_WORK_GROUP_SIZE : CL_OUT_OF_RESOURCES;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    cl_int code = check_launch(kernel, work_dim, global_work_size, local_work_size);
    if (code) return code;
    imitate_launch(command_queue);
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                        global_work_size, local_work_size, num_events_in_wait_list,
                                        event_wait_list, event);
}
