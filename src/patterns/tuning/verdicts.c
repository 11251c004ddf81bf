/* Tries a pattern's shapes in turn until one is right, and keeps the verdict on disk. */
#include "patterns/tuning/verdicts.h"

#include "driver/compilers.h"
#include "program/disk_cache.h"
#include "runtime/deferral.h"
#include "runtime/queue.h"

/* The checks are made of the layers above, so they are reached by their public call. */
#include <claret/check.h>

enum { FEW_ELEMENTS = 1 << 16 };

#define NAME(member, name) name,
const char *const clr_pattern_names[CLR_PATTERN_COUNT] = {CLR_PATTERNS(NAME)};

static clr_hash key_of(const claret_device *device, clr_pattern_kind pattern)
{
    clr_hash environment = clr_compiler_environment();
    clr_hash key = clr_hash_more(device->identity, &environment, sizeof environment);
    return clr_hash_string(clr_hash_string(key, claret_version()), clr_pattern_names[pattern]);
}

static int stored_verdict(clr_hash key)
{
    clr_text storage = {0};
    clr_cache_entry entry;
    const clr_bytes *part = &entry.parts[CLR_ENTRY_BINARY];
    bool is_there = clr_disk_cache_is_on(NULL) && clr_disk_cache_load(&entry, &storage, NULL, key);
    int verdict = is_there && part->size == 1 ? *(const uint8_t *)part->data : CLR_UNCHECKED;
    clr_text_free(&storage);
    return verdict <= CLR_NO_SHAPE_IS_RIGHT ? verdict : CLR_UNCHECKED;
}

claret_status clr_reach_verdict(int *verdict, const claret_queue *queue, clr_pattern_kind pattern)
{
    clr_hash key = key_of(queue->device, pattern);
    if ((*verdict = stored_verdict(key))) return CLARET_OK;
    clr_announce_slow_call();
    claret_check_options options = {.size = sizeof options};
    /* A verdict is not stored after a small check, nor after a failure that may be a passing one.
     */
    bool is_certain = true;
    int shape = CLR_USUAL_SHAPE;
    for (; (options.shape = claret_check_shape(queue->device, (size_t)shape - 1)); shape++) {
        claret_status status =
            claret_check((claret_queue *)queue, clr_pattern_names[pattern], &options);
        /* The caller's own work may be small enough to fit. */
        if (status == CLARET_ERROR_MEMORY && !options.elements) {
            options.elements = FEW_ELEMENTS;
            is_certain = false;
            status = claret_check((claret_queue *)queue, clr_pattern_names[pattern], &options);
        }
        if (!status) break;
        if (status != CLARET_ERROR_DRIVER && status != CLARET_ERROR_BUILD) return status;
        is_certain &= status == CLARET_ERROR_DRIVER && !claret_error_opencl_code();
    }
    *verdict = options.shape ? shape : CLR_NO_SHAPE_IS_RIGHT;
    if (is_certain && clr_disk_cache_is_on(NULL))
        clr_disk_cache_store(&(clr_cache_entry){{{&(uint8_t){(uint8_t)*verdict}, 1}}}, NULL, key);
    return CLARET_OK;
}

claret_status clr_fail_every_shape(const claret_device *device, clr_pattern_kind pattern)
{
    const claret_device_info *info = &device->capabilities.info;
    return clr_fail(CLARET_ERROR_DRIVER,
                    "the driver %s %s of %s fails the check of \"%s\" in every shape, so its "
                    "results cannot be trusted; `claret check` gives a report",
                    info->platform->name, info->driver_version, info->name,
                    clr_pattern_names[pattern]);
}
