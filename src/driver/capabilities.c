/* Asks the driver about a platform or a device, and recognises the drivers that have quirks. */
#include "driver/capabilities.h"

#include "base/alloc.h"
#include "base/text.h"
#include "driver/pocl.h"

#include <string.h>

/* Queries stop at the first failure, so a run of them needs one check. */
typedef struct query {
    cl_platform_id platform;
    cl_device_id device; /* NULL to ask the platform */
    claret_status status;
} query;

static void ask(query *q, cl_uint key, size_t size, void *value, size_t *needed)
{
    if (q->status) return;
    cl_int code = q->device ? clr_cl.GetDeviceInfo(q->device, key, size, value, needed)
                            : clr_cl.GetPlatformInfo(q->platform, key, size, value, needed);
    q->status = clr_check(code, q->device ? "query a device" : "query a platform");
}

static cl_uint ask_uint(query *q, cl_uint key)
{
    cl_uint value = 0;
    ask(q, key, sizeof value, &value, NULL);
    return value;
}

static cl_ulong ask_ulong(query *q, cl_uint key)
{
    cl_ulong value = 0;
    ask(q, key, sizeof value, &value, NULL);
    return value;
}

static size_t ask_size(query *q, cl_uint key)
{
    size_t value = 0;
    ask(q, key, sizeof value, &value, NULL);
    return value;
}

static char *ask_string(query *q, cl_uint key)
{
    size_t size = 0;
    ask(q, key, 0, NULL, &size);
    if (q->status) return NULL;
    char *text = clr_alloc_zeroed(size + 1, 1);
    if (!text) {
        q->status = CLARET_ERROR_MEMORY;
        return NULL;
    }
    ask(q, key, size, text, NULL);
    for (size_t end = strlen(text); end > 0 && text[end - 1] == ' '; end--)
        text[end - 1] = '\0';
    return text;
}

bool clr_has_extension(const char *extensions, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = extensions; length && (at = strstr(at, name)); at += length)
        if ((at == extensions || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

claret_status clr_platform_query(claret_platform_info *info, cl_platform_id id)
{
    query q = {.platform = id};
    info->name = ask_string(&q, CL_PLATFORM_NAME);
    info->vendor = ask_string(&q, CL_PLATFORM_VENDOR);
    info->version = ask_string(&q, CL_PLATFORM_VERSION);
    info->extensions = ask_string(&q, CL_PLATFORM_EXTENSIONS);
    return q.status;
}

void clr_platform_info_free(claret_platform_info *info)
{
    const char *strings[] = {info->name, info->vendor, info->version, info->extensions};
    for (size_t i = 0; i < CLR_COUNT(strings); i++)
        free((void *)strings[i]);
}

static claret_device_type type_of(cl_device_type bits)
{
    if (bits & CL_DEVICE_TYPE_GPU) return CLARET_DEVICE_GPU;
    if (bits & CL_DEVICE_TYPE_ACCELERATOR) return CLARET_DEVICE_ACCELERATOR;
    return bits & CL_DEVICE_TYPE_CPU ? CLARET_DEVICE_CPU : CLARET_DEVICE_OTHER;
}

static void ask_names(query *q, claret_device_info *info)
{
    info->type = type_of(ask_ulong(q, CL_DEVICE_TYPE));
    info->name = ask_string(q, CL_DEVICE_NAME);
    info->vendor = ask_string(q, CL_DEVICE_VENDOR);
    info->version = ask_string(q, CL_DEVICE_VERSION);
    info->driver_version = ask_string(q, CL_DRIVER_VERSION);
    info->c_version = ask_string(q, CL_DEVICE_OPENCL_C_VERSION);
    info->extensions = ask_string(q, CL_DEVICE_EXTENSIONS);
}

static void ask_sizes(query *q, clr_capabilities *capabilities)
{
    claret_device_info *info = &capabilities->info;
    info->compute_units = ask_uint(q, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->clock_mhz = ask_uint(q, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    info->global_memory = ask_ulong(q, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_allocation = ask_ulong(q, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->local_memory = ask_ulong(q, CL_DEVICE_LOCAL_MEM_SIZE);
    info->max_group_size = ask_size(q, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    size_t item_sizes[16] = {0};
    ask(q, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_sizes, item_sizes, NULL);
    memcpy(capabilities->max_item_sizes, item_sizes, sizeof capabilities->max_item_sizes);
    capabilities->max_parameter_bytes = ask_size(q, CL_DEVICE_MAX_PARAMETER_SIZE);
    capabilities->buffer_alignment = ask_uint(q, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

static void ask_features(query *q, claret_device_info *info)
{
    info->usable = ask_uint(q, CL_DEVICE_AVAILABLE) && ask_uint(q, CL_DEVICE_COMPILER_AVAILABLE) &&
                   ask_uint(q, CL_DEVICE_ENDIAN_LITTLE);
    info->images = ask_uint(q, CL_DEVICE_IMAGE_SUPPORT);
    info->exact_divide =
        ask_ulong(q, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    info->out_of_order =
        ask_ulong(q, CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    info->fp16 = clr_has_extension(info->extensions, "cl_khr_fp16");
    info->fp64 = clr_has_extension(info->extensions, "cl_khr_fp64");
    info->int64_atomics = clr_has_extension(info->extensions, "cl_khr_int64_base_atomics");

    /* Drivers of some versions refuse these two, which means no. */
    cl_bool unified = CL_FALSE;
    cl_device_svm_capabilities shared = 0;
    clr_cl.GetDeviceInfo(q->device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    clr_cl.GetDeviceInfo(q->device, CL_DEVICE_SVM_CAPABILITIES, sizeof shared, &shared, NULL);
    info->host_memory = unified || info->type == CLARET_DEVICE_CPU;
    info->shared_virtual_memory = shared != 0 && clr_cl.SVMAlloc && clr_cl.SVMFree;
    info->fine_shared_memory =
        info->shared_virtual_memory && shared & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
}

/* Only on NVIDIA's own driver: others that list the extension have other compilers. */
static void ask_nvidia(query *q, clr_capabilities *capabilities)
{
    enum { COMPUTE_CAPABILITY_MAJOR = 0x4000, VOLTA = 7, HOPPER = 9 };
    const claret_device_info *info = &capabilities->info;
    if (!clr_has_extension(info->extensions, "cl_nv_device_attribute_query") ||
        !clr_has_extension(info->extensions, "cl_nv_compiler_options"))
        return;
    capabilities->bare_fp16 = !info->fp16;
    capabilities->forgets_warnings = true;
    capabilities->fails_on_empty_signatures = true;
    capabilities->inline_ptx = ask_uint(q, COMPUTE_CAPABILITY_MAJOR) >= VOLTA;
    capabilities->matrix_units = ask_uint(q, COMPUTE_CAPABILITY_MAJOR) >= HOPPER;
    capabilities->groups_make_progress = capabilities->inline_ptx;
}

/* docs/reference/guarantees.md lists these. */
static bool is_tested(const clr_capabilities *capabilities, const claret_platform_info *platform)
{
    const claret_device_info *info = &capabilities->info;
    const char *version = info->driver_version;
    if (!strcmp(platform->name, "Oclgrind")) return true;
    if (capabilities->matrix_units)
        return clr_starts_with(version, "580.") &&
               (strstr(info->name, "H100") || strstr(info->name, "H200"));
    if (info->type != CLARET_DEVICE_CPU) return false;
    if (!clr_pocl_release(platform->version))
        return strstr(info->vendor, "Intel(R)") && clr_starts_with(version, "2026.2");
    return clr_starts_with(version, "3.1") || clr_starts_with(version, "5.0") ||
           clr_starts_with(version, "6.0") || clr_starts_with(version, "7.1");
}

static void note_habits(clr_capabilities *capabilities, const claret_platform_info *platform)
{
    const claret_device_info *info = &capabilities->info;
    long pocl = clr_pocl_release(platform->version);
    bool is_pocl = pocl != 0;
    /* Both were seen in PoCL, and are assumed of any driver for a CPU. */
    capabilities->compiles_at_launch = info->type == CLARET_DEVICE_CPU;
    capabilities->borrows_handles = info->type == CLARET_DEVICE_CPU;
    capabilities->hides_images = info->images && is_pocl;
    capabilities->parses_all_builtins = pocl == 3 && info->type == CLARET_DEVICE_CPU &&
                                        !info->fp16 && info->fp64 && info->int64_atomics;
    /* Measured: 143 MiB on PoCL 3.1, 360 on PoCL 7.1, and 134 on Intel's runtime. */
    capabilities->first_compilation_bytes = (size_t)(pocl > 3 ? 384 : 160) << 20;
    capabilities->binary_scratch_bytes = is_pocl ? (size_t)256 << 20 : 0;
    /* Each command on a buffer walks its sub-buffers with no lock, while another thread may be
     * freeing one at the end of an earlier command. Seen on 7.1; 6 is taken to be alike. */
    capabilities->fragile_sub_buffers = pocl >= 6;
    /* PoCL counts the users of a kernel's machine code in a table, which has an entry for each
     * wider grid, for an offset, and for a binary that was read. A launch that ends takes its count
     * from the entry that was used last, which need not be its own, and the driver aborts when that
     * has none. This was seen on 3.1, and 5.0 has the same code. */
    capabilities->miscounts_launches = is_pocl && pocl <= 5;
    capabilities->stale_local_ids = pocl >= 4 && pocl <= 6; /* seen on 5.0 and 6.0 */
    /* Both seen on 2026.2, which can wait for a group of tasks from within one of them. */
    bool is_intel_cpu_runtime = info->type != CLARET_DEVICE_GPU && strstr(info->vendor, "Intel(R)");
    capabilities->compiles_in_turn = is_intel_cpu_runtime;
    /* PoCL 3.1 takes time that grows with the cube of the barriers that wait in such a queue. */
    capabilities->fragile_out_of_order = is_intel_cpu_runtime || is_pocl;

    /* What follows was read in the drivers' sources. A driver that we have not run is assumed to
     * have the faults that cost little to avoid. */
    bool is_rusticl = !strcmp(platform->name, "rusticl");
    bool is_rocm = strstr(info->vendor, "Advanced Micro Devices") && !is_rusticl &&
                   info->type == CLARET_DEVICE_GPU;
    bool is_familiar = capabilities->forgets_warnings ||
                       (info->type == CLARET_DEVICE_CPU && (is_pocl || is_intel_cpu_runtime));
    /* ROCm starts work at once, and each flush costs it a marker. */
    capabilities->waits_for_flush = !is_familiar && !is_rocm;
    capabilities->is_tested = is_tested(capabilities, platform);
    capabilities->short_grids = !is_familiar;
    /* NVIDIA's driver reports 256 for any kernel, and early Rusticl 32. Both run larger groups. */
    bool is_early_rusticl = is_rusticl && (clr_starts_with(info->driver_version, "22.") ||
                                           clr_starts_with(info->driver_version, "23.0"));
    capabilities->limits_each_kernel = !is_familiar && !is_early_rusticl;
    capabilities->fragile_struct_casts = is_early_rusticl;
    /* On 22.3, transfers and copies of an image's regions give wrong pixels and spoil the heap. */
    if (is_early_rusticl) capabilities->info.images = false;
    capabilities->retains_arguments = is_rusticl;
    capabilities->borrows_buffers = is_rusticl; /* seen on 22.3 */
    capabilities->release_waits = info->type == CLARET_DEVICE_GPU && strstr(info->vendor, "Intel");
    capabilities->caps_loops = is_rusticl && strstr(info->name, "llvmpipe");
}

claret_status clr_device_query(clr_capabilities *capabilities, cl_device_id id,
                               const claret_platform_info *platform)
{
    query q = {.device = id};
    ask_names(&q, &capabilities->info);
    ask_sizes(&q, capabilities);
    if (!q.status) ask_features(&q, &capabilities->info);
    if (!q.status) ask_nvidia(&q, capabilities);
    if (!q.status) note_habits(capabilities, platform);
    capabilities->runs_on_host = capabilities->info.type == CLARET_DEVICE_CPU;
    capabilities->native_kernels =
        !q.status && capabilities->runs_on_host &&
        ask_ulong(&q, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL;
    return q.status;
}

void clr_capabilities_free(clr_capabilities *capabilities)
{
    const claret_device_info *info = &capabilities->info;
    const char *strings[] = {info->name,           info->vendor,    info->version,
                             info->driver_version, info->c_version, info->extensions};
    for (size_t i = 0; i < CLR_COUNT(strings); i++)
        free((void *)strings[i]);
}
