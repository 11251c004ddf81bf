/* Kernels' signatures, as text that is stored beside a binary, since drivers forget them there.
 * Fields are separated by tabs. Each kernel, in the order of their names, has the line
 *     K name
 * and then, if the driver tells, one line for each parameter:
 *     P kind writes dtype bytes type name
 * where kind is a claret_parameter_kind, and dtype is an OpenCL type's name or "-". */
#ifndef CLR_PROGRAM_SIGNATURE_H
#define CLR_PROGRAM_SIGNATURE_H

#include "program/compile.h"

/* Builds the program again with `addition` after the source that defines `kernel`. The caller
 * releases `*id` after a failure too. */
typedef struct clr_rebuilder {
    claret_status (*rebuild)(cl_program *id, const char *kernel, const char *addition,
                             const void *details);
    const void *details;
    bool many_sources;     /* where one name may stand for a different type in each */
    bool untyped_pointers; /* those to typedefs and structs count as void * */
} clr_rebuilder;

/* Without a rebuilder, typedefs and structs stay unknown. */
CLARET_MUST_USE claret_status clr_signatures_read(char **out, cl_program id,
                                                  const clr_compiler *compiler,
                                                  const clr_rebuilder *rebuilder);

typedef struct clr_parameter_type {
    const char *spelling; /* a type expression of OpenCL C */
    const char *kernel;   /* that uses it */
    const char *builtin;  /* what it is a typedef of, or NULL */
    size_t bytes;         /* 0 while it is not known */
} clr_parameter_type;

/* The built-in scalar or vector type of that name, as a lasting string, and its size; or NULL. */
const char *clr_builtin_type(const char *name, size_t *bytes);

/* Asks the compiler what the types are, which it alone can tell through macros and typedefs. Those
 * that it cannot tell stay unknown. */
CLARET_MUST_USE claret_status clr_types_resolve(clr_parameter_type *types, size_t count,
                                                const clr_compiler *compiler,
                                                const clr_rebuilder *rebuilder);

#endif
