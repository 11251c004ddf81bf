/* Choosing the best device that matches a user's text, such as "gpu", "0:1" or part of a name. */
#include "base/alloc.h"
#include "base/number.h"
#include "runtime/device.h"

#include <string.h>
#include <strings.h>

typedef struct choice {
    char words[256];
    long number;   /* what the words say if they are all digits, or -1 */
    long position; /* after a colon, or -1 */
    bool fp16, fp64;
} choice;

static long number_in(const char *text)
{
    size_t length = strlen(text);
    return length && length < 9 && strspn(text, "0123456789") == length ? strtol(text, NULL, 10)
                                                                        : -1;
}

static choice parse_choice(const char *spec)
{
    choice result = {.position = -1};
    spec += strspn(spec, " ");
    size_t length = CLR_MIN(strlen(spec), sizeof result.words - 1);
    while (length && spec[length - 1] == ' ')
        length--;
    memcpy(result.words, spec, length);
    char *colon = strrchr(result.words, ':');
    if (colon) result.position = number_in(colon + 1);
    if (colon && result.position >= 0) *colon = '\0';
    result.number = number_in(result.words);
    return result;
}

static bool matches(const claret_device_info *info, const choice *wanted)
{
    /* Three digits or more are part of a name, as in "4090". */
    if (wanted->number >= 0 && strlen(wanted->words) < 3)
        return (size_t)wanted->number ==
               (wanted->position >= 0 ? info->platform->index : info->index);
    for (claret_device_type type = CLARET_DEVICE_GPU; type < CLARET_DEVICE_OTHER; type++)
        if (!strcasecmp(wanted->words, claret_device_type_name(type))) return info->type == type;
    const char *names[] = {info->name, info->vendor, info->platform->name, info->platform->version};
    bool found = false;
    locale_t old = clr_use_c_locale();
    for (size_t i = 0; i < CLR_COUNT(names) && !found; i++)
        found = strcasestr(names[i], wanted->words) != NULL;
    uselocale(old);
    return found;
}

static bool is_better(const claret_device_info *a, const claret_device_info *b)
{
    if (a->usable != b->usable) return a->usable;
    if (a->type != b->type) return a->type < b->type;
    if (a->host_memory != b->host_memory) return !a->host_memory; /* a card before a built-in GPU */
    return (uint64_t)a->compute_units * a->clock_mhz > (uint64_t)b->compute_units * b->clock_mhz;
}

static claret_status fail_without_match(const char *spec, const char *origin, const choice *wanted,
                                        size_t count)
{
    const char *precision = wanted->fp16 ? " with float16" : wanted->fp64 ? " with float64" : "";
    if (*spec)
        clr_error_record("no device%s matches \"%s\"%s; this machine has:", precision, spec,
                         origin);
    else
        clr_error_record("there is no device%s; this machine has:", precision);
    for (size_t i = 0; i < count; i++) {
        const claret_device *device;
        if (claret_device_get(&device, i)) break;
        const claret_device_info *info = claret_device_describe(device);
        clr_error_append("\n  %zu: %s (%s, %s)", i, info->name, claret_device_type_name(info->type),
                         info->platform->name);
    }
    return CLARET_ERROR_NO_DEVICE;
}

static claret_status find_best_device(const claret_device **out, const choice *wanted, size_t count)
{
    long seen = 0;
    for (size_t i = 0; i < count; i++) {
        const claret_device *device;
        CLR_TRY(claret_device_get(&device, i));
        const claret_device_info *info = claret_device_describe(device);
        if (!matches(info, wanted) || (wanted->position >= 0 && seen++ != wanted->position))
            continue;
        bool able = (info->fp16 || !wanted->fp16) && (info->fp64 || !wanted->fp64);
        if (able && (!*out || is_better(info, claret_device_describe(*out)))) *out = device;
    }
    return CLARET_OK;
}

claret_status clr_device_find(const claret_device **out, const char *spec, bool fp16, bool fp64)
{
    CLR_OUTPUT(out);
    const char *origin = "";
    if (!spec || !*spec) {
        spec = getenv("CLARET_DEVICE");
        origin = " (from CLARET_DEVICE)";
    }
    if (!spec) spec = "";
    size_t count;
    CLR_TRY(clr_opencl_load());
    CLR_TRY(claret_device_count(&count));
    if (!count) return clr_fail(CLARET_ERROR_NO_DEVICE, "no OpenCL device; " CLR_INSTALL_ADVICE);

    choice wanted = parse_choice(spec);
    wanted.fp16 = fp16;
    wanted.fp64 = fp64;
    const claret_device *found = NULL;
    CLR_TRY(find_best_device(&found, &wanted, count));
    if (!found) return fail_without_match(spec, origin, &wanted, count);
    if (!found->capabilities.info.usable)
        return clr_fail(CLARET_ERROR_NO_DEVICE, "%s is unavailable, big-endian or has no compiler",
                        found->capabilities.info.name);
    *out = found;
    return CLARET_OK;
}

claret_status claret_device_find(const claret_device **out, const char *spec)
{
    return clr_device_find(out, spec, false, false);
}
