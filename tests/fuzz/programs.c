/* Targets for what a program is made from: signatures, stored binaries, includes and tuning. */
#include "base/file.h"
#include "driver/build_log.h"
#include "fuzz.h"
#include "kernel/program.h"
#include "patterns/tuning/defaults.h"
#include "patterns/tuning/file.h"
#include "program/build.h"
#include "program/cache_folder.h"
#include "program/compile.h"
#include "runtime/queue.h"

#include <fcntl.h>
#include <unistd.h>

static claret_status use_kernel(claret_program *program, const char *name)
{
    claret_kernel *kernel;
    CLR_TRY(claret_kernel_create(&kernel, program, name, NULL));
    const claret_kernel_info *info = claret_kernel_describe(kernel);
    touch_string(info->declaration);
    claret_array *array;
    EXPECT(!claret_empty(&array, stub_queue(false), CLARET_F32, CLARET_SHAPE(4), NULL));
    claret_arg args[8];
    size_t count = CLR_MIN(info->parameter_count, CLR_COUNT(args));
    for (size_t i = 0; i < count; i++) {
        claret_parameter_kind kind = claret_kernel_parameter(kernel, i)->kind;
        args[i] = kind == CLARET_PARAMETER_VALUE   ? CLARET_NEXT(1)
                  : kind == CLARET_PARAMETER_LOCAL ? CLARET_NEXT(claret_value_local(64))
                                                   : CLARET_NEXT(array);
    }
    claret_status status =
        claret_launch(kernel, stub_queue(false), (claret_args){count, args}, NULL);
    claret_array_release(array);
    claret_kernel_release(kernel);
    return status;
}

/* Gives the status of the last kernel's launch. */
static claret_status use_binary(const void *bytes, size_t size)
{
    claret_program *program;
    CLR_TRY(claret_program_from_binary(&program, stub_queue(false), bytes, size, NULL));
    touch_string(claret_program_log(program));
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < CLR_MIN(claret_program_kernel_count(program), 4); i++)
        status = use_kernel(program, claret_program_kernel_name(program, i));
    claret_program_release(program);
    return status;
}

/* The layout of a "CLARETPB" binary: magic, version, checksum, the four parts' sizes, the parts. */
enum { CHECKSUM_AT = 16, SIZES_AT = 32, PARTS_AT = 64 };

static claret_status use_sealed_binary(char *bytes, size_t size)
{
    clr_hash checksum = clr_hash_bytes(bytes + SIZES_AT, size - SIZES_AT);
    memcpy(bytes + CHECKSUM_AT, &checksum, sizeof checksum);
    return use_binary(bytes, size);
}

static claret_status use_stored_signatures(const char *signatures, size_t size)
{
    clr_text binary = {0};
    clr_text_add(&binary, "CLARETPB");
    const uint64_t words[] = {1, 0, 0, 1, 0, size, 0};
    clr_text_add_bytes(&binary, words, sizeof words);
    clr_text_add(&binary, "b");
    clr_text_add_bytes(&binary, signatures, size);
    claret_status status = use_sealed_binary(binary.data, binary.length);
    clr_text_free(&binary);
    return status;
}

/* What a driver reports of a kernel, and then perhaps a form feed and stored signatures. */
claret_status fuzz_signature(const char *input, size_t size)
{
    char *reported = clr_strndup(input, size), *stored = split_part(reported);
    EXPECT(reported);
    set_stub_parameters(reported);
    claret_status status = stored
                               ? use_stored_signatures(stored, size - (size_t)(stored - reported))
                               : use_binary("a driver's own", 14);
    set_stub_parameters("");
    free(reported);
    return status;
}

/* The layout of a cache entry: magic, the three parts' sizes, checksum, the parts. */
enum { ENTRY_CHECKSUM_AT = 32, ENTRY_PARTS_AT = 48 };

/* Not with O_TRUNC, after which some file systems flush. */
static void overwrite(const char *path, const char *bytes, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    EXPECT(write(descriptor, bytes, size) == (ssize_t)size && !ftruncate(descriptor, size));
    close(descriptor);
}

static clr_hash entry_key;

static claret_status miss(clr_build *build, const void *unused)
{
    (void)unused;
    entry_key = build->key;
    return clr_fail(CLARET_ERROR_BUILD, "the cache missed");
}

static claret_status use_cached_program(void)
{
    const claret_queue *queue = stub_queue(false);
    const clr_source source = {.text = "", .options = "", .make = miss};
    claret_program *program;
    CLR_TRY(clr_program_create(&program, queue->context, queue->device));
    CLR_TRY(clr_program_conclude(
        &program, clr_build_source(&program->build, queue->context, queue->device, &source)));
    claret_status status = use_kernel(program, NULL);
    claret_program_release(program);
    return status;
}

static claret_status use_sealed_entry(char *bytes, size_t size)
{
    static char path[PATH_MAX];
    if (!*path) {
        EXPECT(use_cached_program() && !setenv("CLARET_CACHE_MB", "1", 1));
        EXPECT(clr_cache_folder(path, NULL) && !clr_make_folders(path));
        EXPECT(clr_cache_entry_path(path, NULL, entry_key));
    }
    clr_cache_entry entry = {0};
    if (!clr_cache_entry_parse(&entry, (clr_bytes){bytes, size}, entry_key) &&
        size >= ENTRY_PARTS_AT) {
        clr_hash checksum = entry_key;
        for (int i = 0; i < CLR_ENTRY_PARTS; i++)
            checksum = clr_hash_more(checksum, entry.parts[i].data, entry.parts[i].size);
        memcpy(bytes + ENTRY_CHECKSUM_AT, &checksum, sizeof checksum);
    }
    overwrite(path, bytes, size);
    return use_cached_program();
}

/* An entry of the disk cache, or a binary of Claret's. Its checksum is made right. */
claret_status fuzz_cache(const char *input, size_t size)
{
    char *bytes = clr_alloc(size); /* without the NUL, which would hide a read past the end */
    EXPECT(bytes);
    memcpy(bytes, input, size);
    set_stub_parameters("\n\n");
    claret_status status = *input != 'C'     ? use_sealed_entry(bytes, size)
                           : size < PARTS_AT ? use_binary(bytes, size)
                                             : use_sealed_binary(bytes, size);
    free(bytes);
    return status;
}

/* Source, and then perhaps a form feed and a compiler's log. */
claret_status fuzz_includes(const char *input, size_t size)
{
    char *source = clr_strndup(input, size), *log = split_part(source);
    EXPECT(source);
    confine_includes(source);
    claret_model *model;
    claret_program *program = NULL;
    claret_status status = claret_model_from_text(&model, source, NULL);
    if (!status) status = claret_model_program(&program, model, stub_queue(false), CLARET_F32);
    if (!status && log) {
        clr_text renumbered = {0};
        clr_log_renumber(&renumbered, log, claret_program_source(program));
        clr_text_free(&renumbered);
    }
    claret_program_release(program);
    claret_model_release(model);
    free(source);
    return status;
}

/* A device's tuning file. It sets only values that are allowed, and none if it is refused. */
claret_status fuzz_tuning(const char *input, size_t size)
{
    const claret_device *device = stub_queue(false)->device;
    clr_tuning before = {.gpu_shape = true};
    clr_tuning_set_defaults(&before, clr_tuning_presets, claret_device_describe(device));
    clr_tuning after = before;
    overwrite("../input", input, size);
    bool found;
    claret_status status = clr_tuning_file_read(&after, &found, "../input", device);
    EXPECT(found == !status);
    for (const clr_setting *setting = clr_tuning_settings; setting->name; setting++) {
        int value = clr_setting_of(&after, setting);
        EXPECT(found ? clr_setting_allows(setting, value)
                     : value == clr_setting_of(&before, setting));
    }
    return status;
}
