/* Gets a built program from the disk cache or else from the compiler, and saves its binary there.
 */
#include "program/build.h"

#include "base/alloc.h"
#include "base/file.h"
#include "driver/compilers.h"
#include "program/compiler_room.h"
#include "program/launch/loop_guards.h"
#include "runtime/launch_order.h"
#include "runtime/queue.h"

#include <inttypes.h>
#include <limits.h>

enum { MOST_DEVICES = 256 };

static clr_hash key_of(const claret_device *device, const char *text, const char *options)
{
    clr_hash environment = clr_compiler_environment();
    clr_hash key = clr_hash_more(device->identity, &environment, sizeof environment);
    return clr_hash_string(clr_hash_string(key, options), text);
}

static void clear_build(clr_build *build)
{
    if (build->id) clr_cl.ReleaseProgram(build->id);
    free(build->log);
    free(build->signatures);
    build->id = NULL;
    build->log = build->signatures = NULL;
}

static void destroy_build(clr_cached *cached)
{
    clr_build *build = (clr_build *)cached;
    clear_build(build);
    free(build->text);
    free(build->options);
    free(build->cache_folder);
    free(build);
}

void clr_build_release(clr_build *build)
{
    clr_cached_release((clr_cached *)build);
}

claret_status clr_build_create(clr_build **out, const claret_device *device)
{
    *out = NULL;
    CLR_TRY(clr_check_fork());
    clr_run_after_wait(); /* a caller who only polls would keep every earlier build */
    clr_build *build = *out = clr_alloc_zeroed(1, sizeof *build);
    if (!build) return CLARET_ERROR_MEMORY;
    clr_cached_init(&build->cached, destroy_build);
    build->device = device;
    return CLARET_OK;
}

static claret_status keep_if_ok(clr_build **out, claret_status status)
{
    if (status) {
        clr_build_release(*out);
        *out = NULL;
    }
    return status;
}

static claret_status load_entry(clr_build *build, claret_context *context,
                                const clr_cache_entry *entry, const char *options)
{
    clr_bytes log = entry->parts[CLR_ENTRY_LOG], signatures = entry->parts[CLR_ENTRY_SIGNATURES];
    clr_compiler compiler = {context, build->device};
    CLR_TRY(clr_load_binary(&build->id, &compiler, entry->parts[CLR_ENTRY_BINARY], options));
    build->log = clr_strndup(log.size ? log.data : "", log.size);
    if (signatures.size) build->signatures = clr_strndup(signatures.data, signatures.size);
    return build->log && (build->signatures || !signatures.size) ? CLARET_OK : CLARET_ERROR_MEMORY;
}

claret_status clr_build_binary(clr_build **out, claret_context *context,
                               const claret_device *device, const clr_cache_entry *entry,
                               const char *options)
{
    CLR_TRY(clr_build_create(out, device));
    return keep_if_ok(out, load_entry(*out, context, entry, options));
}

static bool load_saved(clr_build *build, claret_context *context, const clr_source *source)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    clr_text storage = {0};
    clr_cache_entry entry;
    bool loaded = clr_disk_cache_load(&entry, &storage, source->cache_folder, build->key) &&
                  (entry.parts[CLR_ENTRY_SIGNATURES].size || !source->make) &&
                  !load_entry(build, context, &entry, source->options);
    if (!loaded) clear_build(build);
    clr_text_free(&storage);
    clr_error_restore(&earlier);
    clr_programs_loaded += loaded;
    return loaded;
}

static claret_status write_source(const char *folder, clr_hash key, const clr_source *source)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%.*s/%016" PRIx64 ".cl", PATH_MAX, folder, key.low);
    CLR_TRY(clr_make_folders(folder));
    clr_new_file file;
    CLR_TRY(clr_new_file_open(&file, path));
    fprintf(file.stream, "%s\n// flags: %s\n", source->text, source->options);
    return clr_new_file_close(&file, CLARET_OK, false);
}

static claret_status obtain(clr_build *build, claret_context *context, const clr_source *source)
{
    build->key = key_of(build->device, source->text, source->options);
    if (build->device->capabilities.short_grids && !source->is_linked) {
        build->text = clr_strndup(source->text, strlen(source->text));
        build->options = clr_strndup(source->options, strlen(source->options));
        if (!build->text || !build->options) return CLARET_ERROR_MEMORY;
    }
    const char *folder = getenv("CLARET_SOURCE_DIR");
    if (folder && *folder) CLR_TRY(write_source(folder, build->key, source));
    bool cacheable =
        !source->uncacheable && !source->unsaved && clr_disk_cache_is_on(source->cache_folder);
    if (cacheable && load_saved(build, context, source)) return CLARET_OK;
    CLR_TRY(source->make
                ? source->make(build, source->details)
                : clr_compile(&build->id, &build->log, &(clr_compiler){context, build->device},
                              source->text, source->options, false));
    if (build->device->capabilities.caps_loops && !source->is_linked)
        CLR_TRY(clr_add_loop_guards(build, context, source));
    if (cacheable && source->cache_folder) {
        build->cache_folder = strdup(source->cache_folder);
        cacheable = build->cache_folder != NULL;
    }
    build->unsaved = cacheable;
    /* A binary that gains its machine code at the first launch is saved after that. */
    if (!build->device->capabilities.compiles_at_launch) clr_build_save(build);
    return CLARET_OK;
}

bool clr_reads_other_files(const clr_includes *includes, const char *options)
{
    return includes->computed || (includes->missing && strstr(options, "-I")) ||
           strstr(options, "-include");
}

claret_status clr_build_source(clr_build **out, claret_context *context,
                               const claret_device *device, const clr_source *source)
{
    CLR_TRY(clr_build_create(out, device));
    clr_text expanded = {0};
    clr_source whole = *source;
    claret_status status = CLARET_OK;
    if (source->path) {
        status = clr_includes_expand(&expanded, source->text, source->path, &whole.includes);
        whole.text = expanded.data;
    }
    whole.uncacheable |= clr_reads_other_files(&whole.includes, source->options);
    if (!status) status = obtain(*out, context, &whole);
    clr_text_free(&expanded);
    return keep_if_ok(out, status);
}

static claret_status ask_program(const clr_build *build, cl_uint key, size_t size, void *value,
                                 size_t *used)
{
    return clr_check(clr_cl.GetProgramInfo(build->id, key, size, value, used),
                     "read a program's binary");
}

/* Binaries come as a list over the program's devices, of which only one was built. */
static claret_status read_binary(unsigned char **bytes, size_t *size, const clr_build *build)
{
    cl_device_id devices[MOST_DEVICES];
    size_t sizes[MOST_DEVICES], list_bytes, index = 0;
    CLR_TRY(ask_program(build, CL_PROGRAM_DEVICES, sizeof devices, devices, &list_bytes));
    size_t count = list_bytes / sizeof(cl_device_id);
    while (index < count && devices[index] != build->device->id)
        index++;
    CLR_TRY(ask_program(build, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &list_bytes));
    /* A driver may list sizes and binaries only for the devices that were built for. */
    if (list_bytes / sizeof *sizes < count) {
        count = list_bytes == sizeof *sizes;
        index = 0;
    }
    if (index == count || !sizes[index])
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "the driver gives no binary for this program");
    unsigned char *binaries[MOST_DEVICES] = {0};
    binaries[index] = clr_alloc(*size = sizes[index]);
    if (!binaries[index]) return CLARET_ERROR_MEMORY;
    claret_status status =
        ask_program(build, CL_PROGRAM_BINARIES, count * sizeof(unsigned char *), binaries, NULL);
    if (status)
        free(binaries[index]);
    else
        *bytes = binaries[index];
    return status;
}

/* Without `wait`, success with no bytes means that the driver cannot be asked yet. */
static claret_status read_between_launches(unsigned char **bytes, size_t *size,
                                           const clr_build *build, bool wait)
{
    bool must_suspend = build->device->capabilities.miscounts_launches;
    bool is_safe = !must_suspend || clr_launches_suspend(build->key.low, wait);
    claret_status status = is_safe ? clr_check_room_for_binary(build->device) : CLARET_OK;
    if (is_safe && !status) status = read_binary(bytes, size, build);
    if (must_suspend) clr_launches_resume();
    return status;
}

claret_status clr_build_read_binary(unsigned char **bytes, size_t *size, const clr_build *build)
{
    *bytes = NULL;
    CLR_TRY(clr_make_room_for_binary(build->device));
    return read_between_launches(bytes, size, build, true);
}

bool clr_build_save(clr_build *build)
{
    if (!atomic_exchange(&build->unsaved, false)) return true;
    clr_error_detail earlier;
    clr_error_save(&earlier);
    size_t size;
    unsigned char *binary = NULL;
    bool is_put_off = !read_between_launches(&binary, &size, build, false) && !binary;
    if (is_put_off) build->unsaved = true;
    if (binary) {
        clr_cache_entry entry = {{[CLR_ENTRY_BINARY] = {binary, size},
                                  [CLR_ENTRY_LOG] = clr_bytes_of(build->log),
                                  [CLR_ENTRY_SIGNATURES] = clr_bytes_of(build->signatures)}};
        clr_disk_cache_store(&entry, build->cache_folder, build->key);
        free(binary);
    }
    clr_error_restore(&earlier);
    return !is_put_off;
}
