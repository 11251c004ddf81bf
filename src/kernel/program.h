/* A user's program: its source, and what was built from that for one device. */
#ifndef CLR_KERNEL_PROGRAM_H
#define CLR_KERNEL_PROGRAM_H

#include "kernel/translation_unit.h"
#include "program/build.h"
#include "runtime/queue.h"

struct claret_program {
    clr_cached cached; /* a model or a workspace may keep it */
    claret_context *context;
    const claret_device *device;
    clr_translation_unit unit; /* empty for a binary */
    clr_build *build;          /* NULL for an object */
    cl_program object;         /* compiled, and not linked */
    char *object_log;
    const char **kernel_names; /* one allocation with the names */
    size_t kernel_count;
};

CLARET_MUST_USE claret_status clr_program_create(claret_program **out, claret_context *context,
                                                 const claret_device *device);
/* Lists the kernels once there is a build. Returns `status`, and after a failure releases `*out`.
 */
CLARET_MUST_USE claret_status clr_program_conclude(claret_program **out, claret_status status);

/* Builds a program, which takes over the unit. After a failure the unit has been freed. */
CLARET_MUST_USE claret_status clr_program_from_unit(claret_program **out, claret_queue *queue,
                                                    clr_translation_unit *unit);

/* Loads a driver's own binary, or a SPIR-V module. */
CLARET_MUST_USE claret_status clr_program_load_prebuilt(claret_program *program, clr_bytes bytes,
                                                        const char *flags);

/* Sets the program's build, from the context's cache, the disk's, or else `source->make`. */
CLARET_MUST_USE claret_status clr_program_build(claret_program *program, const clr_source *source);

/* Compiles the unit with `addition` after it. The caller releases `*id` after a failure too. */
CLARET_MUST_USE claret_status clr_program_compile_with(cl_program *id,
                                                       const claret_program *program,
                                                       const char *addition);

#endif
