/* A workspace's programs and kernels, found by a hash of all that they were built from. */
#include "base/alloc.h"
#include "base/options.h"
#include "program/memory_cache.h"
#include "sim/workspace.h"

#include <claret/kernel.h>

/* One of the two. */
typedef struct clr_built {
    clr_hash key;
    claret_program *program;
    claret_kernel *kernel;
    uint64_t last_use;
    UT_hash_handle hh;
} clr_built;

typedef claret_status builder(claret_program **out, claret_queue *queue, const char *source,
                              const claret_program_options *options);

static void free_built(clr_built *built)
{
    claret_kernel_release(built->kernel);
    claret_program_release(built->program);
    free(built);
}

void clr_workspace_free_kernels(claret_workspace *workspace)
{
    clr_built *built = workspace->built;
    HASH_CLEAR(hh, workspace->built);
    for (clr_built *next; built; built = next) {
        next = built->hh.next;
        free_built(built);
    }
}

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

static clr_built *find(claret_workspace *workspace, const clr_hash *key)
{
    clr_built *built;
    HASH_FIND(hh, workspace->built, key, sizeof *key, built);
    if (built) built->last_use = ++workspace->lookups;
    return built;
}

static clr_built *take_oldest(claret_workspace *workspace)
{
    clr_built *oldest = workspace->built;
    for (clr_built *built = oldest; built; built = built->hh.next)
        if (built->last_use < oldest->last_use) oldest = built;
    HASH_DEL(workspace->built, oldest);
    return oldest;
}

/* Takes over the entry, which was filled by a call that returned `status`. */
static claret_status keep(claret_workspace *workspace, clr_built *built, clr_hash key,
                          claret_status status)
{
    built->key = key;
    built->last_use = ++workspace->lookups;
    bool is_full = workspace->built && HASH_COUNT(workspace->built) >= clr_most_cached;
    clr_built *oldest = !status && is_full ? take_oldest(workspace) : NULL;
    if (!status) HASH_ADD(hh, workspace->built, key, sizeof key, built);
    if (oldest) free_built(oldest);
    if (!status && !built->hh.tbl) status = clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
    if (status) free_built(built);
    return status;
}

static claret_status get_kernel(claret_kernel **out, claret_workspace *workspace, builder *build,
                                const char *source, const char *name,
                                const claret_program_options *options)
{
    clr_hash key;
    CLR_TRY(hash_recipe(&key, build == claret_program_from_file, source, options));
    clr_built *built = find(workspace, &key);
    if (!built) {
        if (!(built = clr_alloc_zeroed(1, sizeof *built))) return CLARET_ERROR_MEMORY;
        CLR_TRY(
            keep(workspace, built, key, build(&built->program, workspace->queue, source, options)));
    }
    claret_program *program = built->program;
    if (!name && claret_program_kernel_count(program) == 1)
        name = claret_program_kernel_name(program, 0);
    key = clr_hash_string(key, name ? name : "");
    if (!(built = find(workspace, &key))) {
        if (!(built = clr_alloc_zeroed(1, sizeof *built))) return CLARET_ERROR_MEMORY;
        CLR_TRY(
            keep(workspace, built, key, claret_kernel_create(&built->kernel, program, name, NULL)));
    }
    *out = claret_kernel_retain(built->kernel);
    return CLARET_OK;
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
