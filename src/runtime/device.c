/* Discovering the machine's platforms and devices, once for the process. */
#include "runtime/device.h"

#include "base/alloc.h"
#include "driver/start_room.h"

#include <pthread.h>
#include <utlist.h>

enum { MOST_PLATFORMS = 64, MOST_DEVICES = 256 };

static struct {
    pthread_mutex_t lock;
    bool complete;
    size_t platform_count, device_count;
    cl_platform_id platform_ids[MOST_PLATFORMS];
    claret_platform_info platforms[MOST_PLATFORMS];
    claret_device *devices; /* the listed ones, then wrapped sub-devices */
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static clr_hash identity_of(const claret_device_info *info)
{
    const char *parts[] = {info->platform->name, info->platform->version, info->name,
                           info->vendor,         info->version,           info->driver_version,
                           info->extensions};
    clr_hash hash = {0};
    for (size_t i = 0; i < CLR_COUNT(parts); i++)
        hash = clr_hash_string(hash, parts[i]);
    return hash;
}

static void free_device(claret_device *device)
{
    clr_capabilities_free(&device->capabilities);
    free(device);
}

static claret_status register_device(claret_device **out, cl_device_id id, size_t platform)
{
    claret_device *device = clr_alloc_zeroed(1, sizeof *device);
    if (!device) return CLARET_ERROR_MEMORY;
    claret_status status = clr_device_query(&device->capabilities, id, &known.platforms[platform]);
    if (status) {
        free_device(device);
        return status;
    }
    claret_device_info *info = &device->capabilities.info;
    info->platform = &known.platforms[platform];
    info->index = info->index_in_platform = SIZE_MAX;
    device->command_quirks = clr_command_quirks_find();
    device->id = id;
    device->platform = known.platform_ids[platform];
    device->identity = identity_of(info);
    LL_APPEND(known.devices, device);
    *out = device;
    return CLARET_OK;
}

/* A driver whose hardware is gone fails its queries, and must not hide the others. */
static claret_status unless_broken(claret_status status)
{
    return status == CLARET_ERROR_DRIVER ? CLARET_OK : status;
}

static claret_status add_platform(cl_platform_id id)
{
    size_t index = known.platform_count;
    claret_platform_info *platform = &known.platforms[index];
    *platform = (claret_platform_info){.index = index};
    claret_status status = clr_platform_query(platform, id);
    if (status) {
        clr_platform_info_free(platform);
        return unless_broken(status);
    }
    known.platform_ids[known.platform_count++] = id;
    CLR_TRY(clr_prepare_for_devices(platform->version));

    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    if (clr_cl.GetDeviceIDs(id, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count)) count = 0;
    for (cl_uint i = 0; i < CLR_MIN(count, MOST_DEVICES); i++) {
        claret_device *device = NULL;
        CLR_TRY(unless_broken(register_device(&device, ids[i], index)));
        if (!device) continue;
        device->capabilities.info.index = known.device_count++;
        device->capabilities.info.index_in_platform = platform->device_count++;
    }
    return CLARET_OK;
}

static void forget_devices(void)
{
    claret_device *device, *next;
    LL_FOREACH_SAFE (known.devices, device, next)
        free_device(device);
    for (size_t i = 0; i < known.platform_count; i++)
        clr_platform_info_free(&known.platforms[i]);
    known.devices = NULL;
    known.platform_count = known.device_count = 0;
}

static claret_status add_platforms(void)
{
    cl_platform_id ids[MOST_PLATFORMS];
    cl_uint count = 0;
    if (clr_cl.GetPlatformIDs(MOST_PLATFORMS, ids, &count))
        count = 0; /* The loader fails if it has no driver. */
    claret_status status = CLARET_OK;
    for (cl_uint i = 0; i < CLR_MIN(count, MOST_PLATFORMS) && !status; i++)
        status = add_platform(ids[i]);
    if (!status && !known.device_count) status = clr_blame_limit_for_no_device();
    if (status) forget_devices();
    known.complete = !status;
    return status;
}

static claret_status discover(void)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    claret_status status = clr_opencl_load();
    if (!status) {
        pthread_mutex_lock(&known.lock);
        if (!known.complete) status = add_platforms();
        pthread_mutex_unlock(&known.lock);
    }
    if (status == CLARET_ERROR_NO_DEVICE) status = CLARET_OK;
    if (!status) clr_error_restore(&earlier);
    return status;
}

claret_status claret_platform_count(size_t *count)
{
    CLR_OUTPUT(count);
    CLR_TRY(discover());
    *count = known.platform_count;
    return CLARET_OK;
}

claret_status claret_platform_get(const claret_platform_info **out, size_t index)
{
    CLR_OUTPUT(out);
    CLR_TRY(discover());
    if (index >= known.platform_count)
        return clr_fail(CLARET_ERROR_INDEX, "there is no platform %zu; this machine has %zu", index,
                        known.platform_count);
    *out = &known.platforms[index];
    return CLARET_OK;
}

claret_status claret_device_count(size_t *count)
{
    CLR_OUTPUT(count);
    CLR_TRY(discover());
    *count = known.device_count;
    return CLARET_OK;
}

claret_status claret_device_get(const claret_device **out, size_t index)
{
    CLR_OUTPUT(out);
    CLR_TRY(discover());
    if (index >= known.device_count)
        return clr_fail(CLARET_ERROR_INDEX, "there is no device %zu; this machine has %zu", index,
                        known.device_count);
    const claret_device *device = known.devices;
    while (index--)
        device = device->next;
    *out = device;
    return CLARET_OK;
}

static claret_status add_unlisted(claret_device **out, cl_device_id id)
{
    cl_platform_id platform;
    CLR_TRY(clr_check(
        clr_cl.GetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL),
        "query the device"));
    for (size_t i = 0; i < known.platform_count; i++) {
        if (known.platform_ids[i] != platform) continue;
        CLR_TRY(register_device(out, id, i));
        clr_cl.RetainDevice(id);
        return CLARET_OK;
    }
    return clr_fail(CLARET_ERROR_VALUE, "the device is from another OpenCL library than ours; set "
                                        "CLARET_OPENCL_LIBRARY to that one");
}

claret_status claret_device_wrap(const claret_device **out, cl_device_id device)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(device);
    CLR_TRY(clr_opencl_load());
    CLR_TRY(discover());
    pthread_mutex_lock(&known.lock);
    claret_device *found;
    LL_SEARCH_SCALAR(known.devices, found, id, device);
    claret_status status = found ? CLARET_OK : add_unlisted(&found, device);
    pthread_mutex_unlock(&known.lock);
    *out = found;
    return status;
}

const claret_device_info *claret_device_describe(const claret_device *device)
{
    return &device->capabilities.info;
}

cl_device_id claret_device_cl(const claret_device *device)
{
    return device->id;
}

claret_status claret_device_query(void **answer, size_t *bytes, const claret_device *device,
                                  cl_device_info key)
{
    CLR_OUTPUT(answer);
    CLR_REQUIRE(bytes);
    CLR_REQUIRE(device);
    CLR_TRY(clr_check_fork());
    cl_int code = clr_cl.GetDeviceInfo(device->id, key, 0, NULL, bytes);
    if (code == CL_INVALID_VALUE)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "the device has no key 0x%X", key);
    CLR_TRY(clr_check(code, "query a device"));
    void *found = clr_alloc(*bytes + 1);
    if (!found) return CLARET_ERROR_MEMORY;
    if (*bytes) code = clr_cl.GetDeviceInfo(device->id, key, *bytes, found, NULL);
    if (code)
        free(found);
    else
        *answer = found;
    return clr_check(code, "query a device");
}

const char *claret_device_type_name(claret_device_type type)
{
    switch (type) {
    case CLARET_DEVICE_GPU: return "gpu";
    case CLARET_DEVICE_ACCELERATOR: return "accelerator";
    case CLARET_DEVICE_CPU: return "cpu";
    default: return "other";
    }
}
