/* `claret devices`: lists the OpenCL platforms and devices, as a table or as JSON. */
#include "common/commands.h"
#include "common/options.h"
#include "common/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: claret devices [--json]\n"
    "\n"
    "Lists the OpenCL platforms and devices. A * marks the device that other commands use: the\n"
    "one that CLARET_DEVICE names, or else the best, GPUs first.\n"
    "\n"
    "Options:\n"
    "  --json   every capability, as an array with an object for each device\n"
    "\n"
    "Examples:\n"
    "  claret devices\n"
    "  CLARET_DEVICE=cpu claret devices --json\n";

enum { FEATURES = 9 };

typedef struct features {
    struct {
        const char *name;
        bool present;
    } items[FEATURES];
} features;

static features features_of(const claret_device_info *device)
{
    return (features){{{"usable", device->usable},
                       {"fp16", device->fp16},
                       {"fp64", device->fp64},
                       {"exact_divide", device->exact_divide},
                       {"host_memory", device->host_memory},
                       {"images", device->images},
                       {"int64_atomics", device->int64_atomics},
                       {"out_of_order", device->out_of_order},
                       {"shared_virtual_memory", device->shared_virtual_memory}}};
}

static void print_device(const claret_device_info *device, bool chosen)
{
    printf("%c %zu: %s (%s)%s\n", chosen ? '*' : ' ', device->index, device->name,
           claret_device_type_name(device->type), device->usable ? "" : ", not usable");
    printf("     %s, driver %s\n", device->c_version, device->driver_version);
    printf("     %" PRIu32 " compute units at %" PRIu32 " MHz, groups of up to %zu\n",
           device->compute_units, device->clock_mhz, device->max_group_size);
    printf("     %" PRIu64 " MiB of memory, %" PRIu64 " MiB in one array, %" PRIu64 " KiB local\n",
           device->global_memory >> 20, device->max_allocation >> 20, device->local_memory >> 10);
    features all = features_of(device);
    fputs("    ", stdout);
    for (size_t i = 1; i < FEATURES; i++)
        if (all.items[i].present) printf(" %s", all.items[i].name);
    putchar('\n');
}

static int print_list(size_t count, const claret_device *chosen)
{
    for (size_t i = 0; i < count; i++) {
        const claret_device *device;
        CLI_TRY(cli_check(claret_device_get(&device, i)));
        const claret_device_info *info = claret_device_describe(device);
        const claret_platform_info *platform = info->platform;
        if (!info->index_in_platform)
            printf("Platform %zu: %s, %s\n", platform->index, platform->name, platform->version);
        print_device(info, device == chosen);
    }
    return CLI_OK;
}

/* A driver's strings need not be the UTF-8 that JSON requires. */
static json_t *text_json(const char *text)
{
    json_t *json = json_string(text);
    char *ascii = json ? NULL : strdup(text);
    if (!ascii) return json;
    for (char *c = ascii; *c; c++)
        if (*c & 0x80) *c = '?';
    json = json_string(ascii);
    free(ascii);
    return json;
}

static json_t *words_json(const char *text)
{
    json_t *words = json_array();
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        json_array_append_new(words, json_stringn(text, length));
        text += length;
    }
    return words;
}

static json_t *platform_json(const claret_platform_info *platform)
{
    return json_pack("{sI so so so so}", "index", (json_int_t)platform->index, "name",
                     text_json(platform->name), "vendor", text_json(platform->vendor), "version",
                     text_json(platform->version), "extensions", words_json(platform->extensions));
}

static json_t *device_json(const claret_device_info *device, bool chosen)
{
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"index", json_integer((json_int_t)device->index)},
        {"name", text_json(device->name)},
        {"type", json_string(claret_device_type_name(device->type))},
        {"default", json_boolean(chosen)},
        {"vendor", text_json(device->vendor)},
        {"version", text_json(device->version)},
        {"driver_version", text_json(device->driver_version)},
        {"c_version", text_json(device->c_version)},
        {"platform", platform_json(device->platform)},
        {"index_in_platform", json_integer((json_int_t)device->index_in_platform)},
        {"compute_units", json_integer(device->compute_units)},
        {"clock_mhz", json_integer(device->clock_mhz)},
        {"global_memory", json_integer((json_int_t)device->global_memory)},
        {"max_allocation", json_integer((json_int_t)device->max_allocation)},
        {"local_memory", json_integer((json_int_t)device->local_memory)},
        {"max_group_size", json_integer((json_int_t)device->max_group_size)},
        {"extensions", words_json(device->extensions)},
    };
    json_t *json = json_object();
    int failed = 0;
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        failed |= json_object_set_new(json, members[i].key, members[i].value);
    features all = features_of(device);
    for (size_t i = 0; i < FEATURES; i++)
        failed |= json_object_set_new(json, all.items[i].name, json_boolean(all.items[i].present));
    if (failed) json_decref(json);
    return failed ? NULL : json;
}

static int add_devices(json_t *list, size_t count, const claret_device *chosen)
{
    for (size_t i = 0; i < count; i++) {
        const claret_device *device;
        CLI_TRY(cli_check(claret_device_get(&device, i)));
        json_t *json = device_json(claret_device_describe(device), device == chosen);
        if (json_array_append_new(list, json)) return cli_out_of_memory();
    }
    return CLI_OK;
}

static int print_json(size_t count, const claret_device *chosen)
{
    json_t *list = json_array();
    int status = add_devices(list, count, chosen);
    char *text = status ? NULL : json_dumps(list, JSON_INDENT(2));
    json_decref(list);
    if (!text) return status ? status : cli_out_of_memory();
    puts(text);
    free(text);
    return CLI_OK;
}

int cli_devices(int argc, char **argv)
{
    const char *json = NULL;
    const cli_option options[] = {{"--json", NULL, &json, false}, {0}};
    CLI_TRY(cli_parse(&argc, argv, &(cli_syntax){.help = help, .options = options}));
    size_t count;
    CLI_TRY(cli_check(claret_device_count(&count)));
    /* Without a default the list is still what the user needs to see. */
    const claret_device *chosen;
    int status = cli_check(claret_device_find(&chosen, NULL));
    CLI_TRY(json ? print_json(count, chosen) : print_list(count, chosen));
    return status;
}
