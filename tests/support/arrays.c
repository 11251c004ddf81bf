/* Small steps with queues and arrays, which fail the test when they go wrong. */
#include "support.h"

static claret_queue *shared;

claret_queue *shared_queue(void)
{
    if (!shared) shared = new_queue(NULL);
    return shared;
}

void close_shared_queue(void)
{
    claret_queue_release(shared);
    shared = NULL;
}

claret_queue *new_queue(const claret_queue_options *options)
{
    claret_queue *queue;
    OK(claret_queue_open(&queue, options));
    return queue;
}

const claret_device *cpu_device(void)
{
    const claret_device *device;
    if (claret_device_find(&device, "cpu")) skip_because("this machine has no CPU device");
    return device;
}

claret_queue *new_cpu_queue(void)
{
    return new_queue(CLARET_OPTIONS(claret_queue_options, .device_handle = cpu_device()));
}

claret_array *new_ramp(claret_queue *queue, int64_t count, int32_t first)
{
    int32_t *host = calloc(count + 1, sizeof *host);
    REQUIRE(host);
    for (int64_t i = 0; i < count; i++)
        host[i] = first + (int32_t)i;
    claret_array *array;
    claret_status status = claret_upload(&array, queue, CLARET_I32, CLARET_SHAPE(count), host);
    free(host);
    OK(status);
    return array;
}

claret_array *evaluate(claret_queue *queue, const char *text, claret_args args)
{
    claret_array *result;
    OK(claret_eval(&result, queue, text, args));
    return result;
}

void add_to(claret_array *array, int amount)
{
    OK(claret_apply_into(array, CLARET_OP_ADD,
                         CLARET_VALUES(CLARET_VALUE(array), CLARET_VALUE(amount))));
}

int64_t count_off_ramp(const claret_array *array, int32_t first)
{
    int64_t count = claret_array_size(array), wrong = 0;
    int32_t *host = calloc(count + 1, sizeof *host);
    if (!host || claret_download(array, host, count * sizeof *host)) wrong = -1;
    for (int64_t i = 0; i < count && wrong >= 0; i++)
        wrong += host[i] != first + i;
    free(host);
    return wrong;
}

void release_all(claret_array *const *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        claret_array_release(arrays[i]);
}

claret_pool_stats pool_stats(claret_pool *pool)
{
    claret_pool_stats stats = {.size = sizeof stats};
    OK(claret_pool_get_stats(&stats, pool));
    return stats;
}

claret_queue_stats queue_stats(const claret_queue *queue)
{
    claret_queue_stats stats = {.size = sizeof stats};
    OK(claret_queue_get_stats(&stats, queue));
    return stats;
}

claret_cache_info cache_info(void)
{
    claret_cache_info info = {.size = sizeof info};
    OK(claret_cache_get_info(&info));
    return info;
}

uint64_t programs_built(void)
{
    claret_cache_info info = cache_info();
    return info.compiled + info.loaded;
}

uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed ^ *seed >> 32;
}

void skip_on_early_rusticl(const char *reason)
{
    const claret_device_info *info = claret_device_describe(claret_queue_device(shared_queue()));
    if (!strcmp(info->platform->name, "rusticl") && !strncmp(info->driver_version, "22.", 3))
        skip_because(reason);
}
