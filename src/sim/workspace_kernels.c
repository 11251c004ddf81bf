/* Builds kernels for a workspace, and caches them by a hash of all that they were built from. */
#include "base/options.h"
#include "kernel/kernel.h"
#include "sim/workspace.h"

typedef claret_status builder(claret_program **out, claret_queue *queue, const char *source,
                              const claret_program_options *options);

static claret_status hash_strings(clr_hash *key, claret_strings strings)
{
    if (strings.count) CLR_REQUIRE(strings.items);
    *key = clr_hash_more(*key, &strings.count, sizeof strings.count);
    for (size_t i = 0; i < strings.count; i++) {
        CLR_REQUIRE(strings.items[i]);
        *key = clr_hash_string(*key, strings.items[i]);
    }
    return CLARET_OK;
}

static claret_status hash_recipe(clr_hash *key, bool is_file, const char *source,
                                 const claret_program_options *options)
{
    claret_program_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    int32_t numbers[] = {is_file, given.real, given.compile_only, given.untyped_pointers};
    *key = clr_hash_bytes(numbers, sizeof numbers);
    CLR_TRY(hash_strings(
        key, CLARET_STRINGS(source, given.name ? given.name : "", given.flags ? given.flags : "")));
    CLR_TRY(hash_strings(key, given.defines));
    CLR_TRY(hash_strings(key, given.include_folders));
    if (!given.structs.count) return CLARET_OK;
    CLR_REQUIRE(given.structs.items);
    *key = clr_hash_more(*key, given.structs.items, given.structs.count * sizeof(claret_dtype));
    return CLARET_OK;
}

static claret_status kernel_of(claret_kernel **out, clr_lru *cache, clr_hash program_key,
                               claret_program *program, const char *name)
{
    if (!name && claret_program_kernel_count(program) == 1)
        name = claret_program_kernel_name(program, 0);
    clr_hash key = clr_hash_string(program_key, name ? name : "");
    if ((*out = (claret_kernel *)clr_lru_find(cache, key))) return CLARET_OK;
    CLR_TRY(claret_kernel_create(out, program, name, NULL));
    *out = (claret_kernel *)clr_lru_keep(cache, key, &(*out)->cached, clr_most_cached);
    return CLARET_OK;
}

static claret_status get_kernel(claret_kernel **out, claret_workspace *workspace, builder *build,
                                const char *source, const char *name,
                                const claret_program_options *options)
{
    clr_hash key;
    CLR_TRY(hash_recipe(&key, build == claret_program_from_file, source, options));
    clr_lru *cache = &workspace->built;
    claret_program *program = (claret_program *)clr_lru_find(cache, key);
    if (!program) {
        CLR_TRY(build(&program, workspace->queue, source, options));
        program = (claret_program *)clr_lru_keep(cache, key, &program->cached, clr_most_cached);
    }
    claret_status status = kernel_of(out, cache, key, program, name);
    claret_program_release(program);
    return status;
}

claret_status claret_workspace_kernel_from_file(claret_kernel **out, claret_workspace *workspace,
                                                const char *path, const char *name,
                                                const claret_program_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(workspace);
    CLR_REQUIRE(path);
    return get_kernel(out, workspace, claret_program_from_file, path, name, options);
}

claret_status claret_workspace_kernel_from_text(claret_kernel **out, claret_workspace *workspace,
                                                const char *text, const char *name,
                                                const claret_program_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(workspace);
    CLR_REQUIRE(text);
    return get_kernel(out, workspace, claret_program_from_text, text, name, options);
}
