/* A workspace is a queue, with the arrays, numbers, tables and kernels of one computation by name.
 * It changes, so use it from one thread at a time. */
#ifndef CLARET_WORKSPACE_H
#define CLARET_WORKSPACE_H

#include <claret/table.h>

CLARET_BEGIN_DECLS

typedef struct claret_workspace claret_workspace;

typedef struct claret_workspace_options {
    size_t size;
    const char *device;      /* a spec, as for claret_device_find: "gpu", "cpu", ... */
    claret_context *context; /* default: the device's shared context */
    claret_queue *queue;     /* instead of those two; with `profile`, it must be profiling */
    bool profile;
} claret_workspace_options;

CLARET_CALL claret_workspace_open(claret_workspace **out, const claret_workspace_options *options);
CLARET_API claret_workspace *claret_workspace_retain(claret_workspace *workspace);
CLARET_API void claret_workspace_release(claret_workspace *workspace);

CLARET_API claret_queue *claret_workspace_queue(const claret_workspace *workspace);

/* Names are identifiers of C. Arrays, numbers and tables share them. */

/* The array of this name while it has this dtype and shape, and otherwise new zeros, which take the
 * name. `out` may be NULL. */
CLARET_CALL claret_workspace_array(claret_array **out, claret_workspace *workspace,
                                   const char *name, claret_dtype dtype, claret_shape shape);

/* Names a number, an array, or anything else that a kernel takes. Handles are kept alive and bytes
 * are copied. A value of kind CLARET_VALUE_NONE forgets the name. "TABLE.NAME" is a column, as
 * for claret_table_set_column. */
CLARET_CALL claret_workspace_set(claret_workspace *workspace, const char *name, claret_value value);
CLARET_CALL claret_workspace_set_table(claret_workspace *workspace, const char *name,
                                       claret_table *table);

/* Lends until the name changes, or the rows that it was made for. A table's name gives its length,
 * and "TABLE.NAME" gives what claret_table_get does. */
CLARET_CALL claret_workspace_get(claret_value *out, const claret_workspace *workspace,
                                 const char *name);
/* A real number, or the only element of an array, for which it waits. */
CLARET_CALL claret_workspace_get_number(double *out, const claret_workspace *workspace,
                                        const char *name);
/* These lend, and give NULL when there is no such entry. */
CLARET_API claret_array *claret_workspace_find(const claret_workspace *workspace, const char *name);
CLARET_API claret_table *claret_workspace_find_table(const claret_workspace *workspace,
                                                     const char *name);
CLARET_API const char *claret_workspace_name(const claret_workspace *workspace, size_t index);

/* The same source, name and options give the same kernel, and a file is read once for each set of
 * options, while they are among the 1,024 programs and kernels last asked for. A NULL name means
 * the only kernel. For types in defines, see claret_dtype_c_name. */
CLARET_CALL claret_workspace_kernel_from_file(claret_kernel **out, claret_workspace *workspace,
                                              const char *path, const char *name,
                                              const claret_program_options *options);
CLARET_CALL claret_workspace_kernel_from_text(claret_kernel **out, claret_workspace *workspace,
                                              const char *text, const char *name,
                                              const claret_program_options *options);

CLARET_END_DECLS

#endif
