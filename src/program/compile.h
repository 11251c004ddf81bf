/* The driver's compiler and linker. */
#ifndef CLR_PROGRAM_COMPILE_H
#define CLR_PROGRAM_COMPILE_H

#include "program/disk_cache.h"
#include "runtime/context.h"

typedef struct clr_compiler {
    claret_context *context;
    const claret_device *device;
} clr_compiler;

/* With each of these, the caller releases `*id` and frees `*log` after a failure too. */
CLARET_MUST_USE claret_status clr_compile(cl_program *id, char **log, const clr_compiler *compiler,
                                          const char *text, const char *options, bool object);
CLARET_MUST_USE claret_status clr_link_objects(cl_program *id, char **log,
                                               const clr_compiler *compiler,
                                               const cl_program *objects, size_t count,
                                               const char *options);
CLARET_MUST_USE claret_status clr_compile_spirv(cl_program *id, char **log,
                                                const clr_compiler *compiler, clr_bytes module,
                                                const char *options);
CLARET_MUST_USE claret_status clr_load_binary(cl_program *id, const clr_compiler *compiler,
                                              clr_bytes binary, const char *options);

#endif
