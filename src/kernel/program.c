/* Builds a user's program from text or from a file, through the caches, and lists its kernels. */
#include "kernel/program.h"

#include "base/alloc.h"
#include "base/options.h"
#include "program/signature.h"

static void destroy_users_program(clr_cached *cached)
{
    if (clr_forked) return;
    claret_program *program = (claret_program *)cached;
    if (program->object) clr_cl.ReleaseProgram(program->object);
    clr_build_release(program->build);
    clr_translation_unit_free(&program->unit);
    free(program->object_log);
    free(program->kernel_names);
    claret_context_release(program->context);
    free(program);
}

claret_status clr_program_create(claret_program **out, claret_context *context,
                                 const claret_device *device)
{
    CLR_TRY(clr_check_fork());
    claret_program *program = *out = clr_alloc_zeroed(1, sizeof *program);
    if (!program) return CLARET_ERROR_MEMORY;
    clr_cached_init(&program->cached, destroy_users_program);
    program->context = claret_context_retain(context);
    program->device = device;
    return CLARET_OK;
}

static claret_status list_kernels(claret_program *program)
{
    const char *signatures = program->build->signatures;
    size_t count = 0;
    for (const char *at = signatures; (at = strstr(at, "\nK\t")); at++)
        count++;
    program->kernel_names = clr_alloc(count * sizeof(char *) + strlen(signatures));
    if (!program->kernel_names) return CLARET_ERROR_MEMORY;
    char *name = (char *)(program->kernel_names + count);
    for (const char *at = signatures; (at = strstr(at, "\nK\t"));) {
        size_t length = strcspn(at += 3, "\n");
        program->kernel_names[program->kernel_count++] = memcpy(name, at, length);
        name[length] = '\0';
        name += length + 1;
    }
    return CLARET_OK;
}

claret_status clr_program_conclude(claret_program **out, claret_status status)
{
    if (!status && (*out)->build) status = list_kernels(*out);
    if (status) {
        claret_program_release(*out);
        *out = NULL;
    }
    return status;
}

claret_status clr_program_build(claret_program *program, const clr_source *source)
{
    clr_hash key = clr_hash_string(clr_hash_string((clr_hash){0}, source->options), source->text);
    if (!source->uncacheable)
        program->build = (clr_build *)clr_memory_cache_find(program->context, program->device, key);
    if (program->build) return CLARET_OK;
    CLR_TRY(clr_build_source(&program->build, program->context, program->device, source));
    if (!source->uncacheable)
        program->build = (clr_build *)clr_memory_cache_keep(program->context, program->device, key,
                                                            &program->build->cached);
    return CLARET_OK;
}

claret_status clr_program_compile_with(cl_program *id, const claret_program *program,
                                       const char *addition)
{
    const clr_translation_unit *unit = &program->unit;
    clr_text text = {0}, flags = {0};
    clr_text_printf(&text, "%s\n%s", unit->text.data, addition);
    clr_text_printf(&flags, "%s -w", unit->flags.data);
    char *log = NULL;
    claret_status status = clr_text_status(text.failed ? &text : &flags);
    if (!status)
        status = clr_compile(id, &log, &(clr_compiler){program->context, program->device},
                             text.data, flags.data, unit->is_object);
    free(log);
    clr_text_free(&text);
    clr_text_free(&flags);
    return status;
}

static claret_status rebuild(cl_program *id, const char *kernel, const char *addition,
                             const void *program)
{
    (void)kernel;
    return clr_program_compile_with(id, program, addition);
}

static claret_status make(clr_build *build, const void *details)
{
    const claret_program *program = details;
    clr_compiler compiler = {program->context, program->device};
    CLR_TRY(clr_compile(&build->id, &build->log, &compiler, program->unit.text.data,
                        program->unit.flags.data, false));
    return clr_signatures_read(
        &build->signatures, build->id, &compiler,
        &(clr_rebuilder){rebuild, program, false, program->unit.untyped_pointers});
}

claret_status clr_program_from_unit(claret_program **out, claret_queue *queue,
                                    clr_translation_unit *unit)
{
    claret_status status = clr_program_create(out, queue->context, queue->device);
    if (status) {
        clr_translation_unit_free(unit);
        return status;
    }
    claret_program *program = *out;
    program->unit = *unit;
    clr_source source = {.text = unit->text.data,
                         .options = unit->flags.data,
                         .uncacheable = unit->uncacheable,
                         .unsaved = unit->unsaved,
                         .cache_folder = unit->cache_folder.data,
                         .make = make,
                         .details = program};
    if (!unit->is_object) return clr_program_conclude(out, clr_program_build(program, &source));
    return clr_program_conclude(out, clr_compile(&program->object, &program->object_log,
                                                 &(clr_compiler){queue->context, queue->device},
                                                 source.text, source.options, true));
}

static claret_status from_source(claret_program **out, claret_queue *queue, const char *text,
                                 const char *path, const claret_program_options *options)
{
    CLR_REQUIRE(queue);
    claret_program_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_translation_unit unit;
    claret_status status = clr_translation_unit_read(&unit, text, path, &given);
    if (!status && given.real) {
        clr_translation_unit plain = unit;
        status = clr_translation_unit_in_precision(&unit, &plain, queue->device, given.real);
        clr_translation_unit_free(&plain);
    }
    if (!status) return clr_program_from_unit(out, queue, &unit);
    clr_translation_unit_free(&unit);
    return status;
}

claret_status claret_program_from_text(claret_program **out, claret_queue *queue, const char *text,
                                       const claret_program_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(text);
    return from_source(out, queue, text, NULL, options);
}

claret_status claret_program_from_file(claret_program **out, claret_queue *queue, const char *path,
                                       const claret_program_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(path);
    return from_source(out, queue, NULL, path, options);
}

claret_program *claret_program_retain(claret_program *program)
{
    if (program) clr_refs_add(&program->cached.refs);
    return program;
}

void claret_program_release(claret_program *program)
{
    clr_cached_release((clr_cached *)program);
}

const char *claret_program_log(const claret_program *program)
{
    return program->build ? program->build->log : program->object_log;
}

const char *claret_program_source(const claret_program *program)
{
    return clr_text_string(&program->unit.text);
}

size_t claret_program_kernel_count(const claret_program *program)
{
    return program->kernel_count;
}

const char *claret_program_kernel_name(const claret_program *program, size_t index)
{
    return index < program->kernel_count ? program->kernel_names[index] : NULL;
}

cl_program claret_program_cl(const claret_program *program)
{
    return program->build ? program->build->id : program->object;
}
