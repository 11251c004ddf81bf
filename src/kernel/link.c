/* Links separately compiled objects into one program. */
#include "base/alloc.h"
#include "base/options.h"
#include "driver/compilers.h"
#include "kernel/program.h"
#include "program/launch/loop_guards.h"
#include "program/signature.h"

enum { MOST_OBJECTS = 1024 };

typedef struct linking {
    claret_programs objects;
    const char *flags;
    clr_compiler compiler;
    cl_program ids[MOST_OBJECTS];
} linking;

/* Links the objects, with `replacement`, if any, in place of the one at `replaced`. It gives no
 * flags, since with any, even empty ones, some drivers do not tell the kernels' signatures. */
static claret_status link_plainly(cl_program *id, char **log, const linking *l, size_t replaced,
                                  cl_program replacement)
{
    cl_program ids[MOST_OBJECTS];
    memcpy(ids, l->ids, l->objects.count * sizeof(cl_program));
    if (replacement) ids[replaced] = replacement;
    return clr_link_objects(id, log, &l->compiler, ids, l->objects.count, NULL);
}

/* The source that defines the kernel is among those that mention it. */
static claret_status rebuild(cl_program *id, const char *kernel, const char *addition,
                             const void *details)
{
    const linking *l = details;
    claret_status status = CLARET_ERROR_BUILD;
    for (size_t i = 0; i < l->objects.count && status == CLARET_ERROR_BUILD && !*id; i++) {
        if (!strstr(claret_program_source(l->objects.items[i]), kernel)) continue;
        cl_program object = NULL;
        char *log = NULL;
        status = clr_program_compile_with(&object, l->objects.items[i], addition);
        if (!status) status = link_plainly(id, &log, l, i, object);
        if (object) clr_cl.ReleaseProgram(object);
        free(log);
    }
    return status;
}

/* Compiles the object again with the guard of a kernel, after those in `guards`, and keeps both if
 * the object has that kernel. */
static claret_status try_guard(cl_program *guarded, clr_text *guards, const claret_program *object,
                               const char *signatures, const char *kernel)
{
    if (!strstr(claret_program_source(object), kernel)) return CLARET_ERROR_BUILD;
    size_t length = guards->length;
    clr_write_loop_guard(guards, signatures, kernel);
    CLR_TRY(clr_text_status(guards));
    cl_program id = NULL;
    claret_status status = clr_program_compile_with(&id, object, guards->data);
    cl_program unused = status ? id : *guarded;
    if (unused) clr_cl.ReleaseProgram(unused);
    if (status)
        guards->data[guards->length = length] = '\0';
    else
        *guarded = id;
    return status;
}

/* Puts in `guarded` a new object for each one that gets a guard. */
static claret_status guard_objects(cl_program *guarded, const linking *l, const char *signatures)
{
    clr_text *guards = clr_alloc_zeroed(l->objects.count, sizeof *guards);
    if (!guards) return CLARET_ERROR_MEMORY;
    claret_status status = CLARET_OK;
    for (const char *at = signatures; !status && (at = strstr(at, "\nK\t"));) {
        at += strlen("\nK\t");
        char *kernel = clr_strndup(at, strcspn(at, "\n"));
        status = kernel ? CLARET_ERROR_BUILD : CLARET_ERROR_MEMORY;
        for (size_t i = 0; i < l->objects.count && status == CLARET_ERROR_BUILD; i++)
            status = try_guard(&guarded[i], &guards[i], l->objects.items[i], signatures, kernel);
        free(kernel);
    }
    for (size_t i = 0; i < l->objects.count; i++)
        clr_text_free(&guards[i]);
    free(guards);
    return status;
}

static void drop_result(clr_build *build)
{
    if (build->id) clr_cl.ReleaseProgram(build->id);
    free(build->log);
    build->id = NULL;
    build->log = NULL;
}

/* Links again, with the caller's flags, and with the guards that the device needs. */
static claret_status link_finally(clr_build *build, const linking *l)
{
    cl_program guarded[MOST_OBJECTS] = {0}, ids[MOST_OBJECTS];
    claret_status status = build->device->capabilities.caps_loops
                               ? guard_objects(guarded, l, build->signatures)
                               : CLARET_OK;
    for (size_t i = 0; i < l->objects.count; i++)
        ids[i] = guarded[i] ? guarded[i] : l->ids[i];
    drop_result(build);
    if (!status)
        status = clr_link_objects(&build->id, &build->log, &l->compiler, ids, l->objects.count,
                                  l->flags);
    for (size_t i = 0; i < l->objects.count; i++)
        if (guarded[i]) clr_cl.ReleaseProgram(guarded[i]);
    return status;
}

static claret_status link_and_describe(clr_build *build, const linking *l)
{
    CLR_TRY(link_plainly(&build->id, &build->log, l, 0, NULL));
    CLR_TRY(clr_signatures_read(&build->signatures, build->id, &l->compiler,
                                &(clr_rebuilder){rebuild, l, true, false}));
    return *l->flags || build->device->capabilities.caps_loops ? link_finally(build, l) : CLARET_OK;
}

/* Compiles an object again if other flags may let it link. Otherwise `*id` stays NULL. */
static claret_status compile_for_retry(cl_program *id, const claret_program *object,
                                       const clr_compiler *compiler)
{
    const clr_translation_unit *unit = &object->unit;
    char *flags = clr_strndup(unit->flags.data, unit->flags.length), *log = NULL;
    if (!flags) return CLARET_ERROR_MEMORY;
    claret_status status = CLARET_OK;
    if (clr_mend_flags_for_linking(flags, &compiler->device->capabilities))
        status = clr_compile(id, &log, compiler, unit->text.data, flags, true);
    free(flags);
    free(log);
    return status;
}

static claret_status make(clr_build *build, const void *details)
{
    const linking *l = details;
    claret_status failure = link_and_describe(build, l), status = CLARET_OK;
    if (failure != CLARET_ERROR_BUILD || build->signatures) return failure;
    linking again = {.objects = l->objects, .flags = l->flags, .compiler = l->compiler};
    for (size_t i = 0; i < l->objects.count && !status; i++) {
        status = compile_for_retry(&again.ids[i], l->objects.items[i], &l->compiler);
        if (!status && !again.ids[i]) status = failure;
    }
    if (!status) {
        drop_result(build);
        status = link_and_describe(build, &again);
    }
    for (size_t i = 0; i < l->objects.count && again.ids[i]; i++)
        clr_cl.ReleaseProgram(again.ids[i]);
    return status;
}

static claret_status check_objects(claret_programs objects)
{
    if (objects.count < 1 || objects.count > MOST_OBJECTS || !objects.items)
        return clr_fail(CLARET_ERROR_VALUE, "linking takes 1 to %d objects, not %zu", MOST_OBJECTS,
                        objects.count);
    for (size_t i = 0; i < objects.count; i++) {
        const claret_program *object = objects.items[i];
        if (!object || !object->object)
            return clr_fail(CLARET_ERROR_VALUE,
                            "program %zu is not an object; build it with compile_only", i);
        if (object->context != objects.items[0]->context ||
            object->device != objects.items[0]->device)
            return clr_fail(CLARET_ERROR_VALUE,
                            "object %zu is for another context or device than the first", i);
    }
    return CLARET_OK;
}

claret_status claret_program_link(claret_program **out, claret_programs objects,
                                  const claret_program_options *options)
{
    CLR_OUTPUT(out);
    claret_program_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(check_objects(objects));
    const claret_program *first = objects.items[0];
    CLR_TRY(clr_program_create(out, first->context, first->device));

    /* Together these stand for the result in the caches. */
    clr_translation_unit *unit = &(*out)->unit;
    linking l = {objects, given.flags ? given.flags : "", {first->context, first->device}, {0}};
    for (size_t i = 0; i < objects.count; i++) {
        const clr_translation_unit *part = &objects.items[i]->unit;
        clr_text_printf(&unit->text, "// object %zu: %s\n%s", i, part->flags.data, part->text.data);
        l.ids[i] = objects.items[i]->object;
        unit->uncacheable |= part->uncacheable;
    }
    clr_text_printf(&unit->text, "// linked with: %s\n", l.flags);
    clr_source source = {.text = unit->text.data,
                         .options = "",
                         .uncacheable = unit->uncacheable,
                         .is_linked = true,
                         .make = make,
                         .details = &l};
    claret_status status = clr_text_status(&unit->text);
    return clr_program_conclude(out, status ? status : clr_program_build(*out, &source));
}
