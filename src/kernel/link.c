/* Links separately compiled objects into one program. */
#include "base/alloc.h"
#include "base/options.h"
#include "kernel/program.h"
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

static claret_status make(clr_build *build, const void *details)
{
    const linking *l = details;
    CLR_TRY(link_plainly(&build->id, &build->log, l, 0, NULL));
    CLR_TRY(clr_signatures_read(&build->signatures, build->id, &l->compiler,
                                &(clr_rebuilder){rebuild, l, true, false}));
    if (!*l->flags) return CLARET_OK;
    clr_cl.ReleaseProgram(build->id);
    free(build->log);
    build->id = NULL;
    build->log = NULL;
    return clr_link_objects(&build->id, &build->log, &l->compiler, l->ids, l->objects.count,
                            l->flags);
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
