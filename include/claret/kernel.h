/* Running the kernels of a program, with every argument checked against its parameter. */
#ifndef CLARET_KERNEL_H
#define CLARET_KERNEL_H

#include <claret/array.h>
#include <claret/event.h>
#include <claret/program.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef enum claret_parameter_kind {
    CLARET_PARAMETER_VALUE = 1,
    CLARET_PARAMETER_GLOBAL = 2, /* a pointer, as are the next two */
    CLARET_PARAMETER_CONSTANT = 3,
    CLARET_PARAMETER_LOCAL = 4,
    CLARET_PARAMETER_IMAGE = 5,
    CLARET_PARAMETER_SAMPLER = 6,
    CLARET_PARAMETER_UNKNOWN = 7 /* only with the option trust_arguments */
} claret_parameter_kind;

/* The kernel owns both structs, and later releases may append fields. */
typedef struct claret_parameter {
    const char *name;
    const char *type; /* as written, without qualifiers or the star: "real" */
    claret_parameter_kind kind;
    claret_dtype dtype; /* of the value or of what is pointed to; 0 for a struct, or void */
    size_t bytes;       /* of that type, or 0 when not known */
    bool writes;        /* a global pointer that is not const, or an image that is not read_only */
} claret_parameter;

typedef struct claret_kernel_info {
    const char *name;
    const char *declaration; /* "saxpy(float a, global const float *x, global float *y)" */
    size_t parameter_count;
    size_t max_group_size, group_size_multiple;
    size_t required_group[3]; /* from reqd_work_group_size, or zeros */
    uint64_t local_memory;    /* bytes that it declares itself */
} claret_kernel_info;

typedef struct claret_kernel_options {
    size_t size;
    /* "global const float *x, uint n". A driver's binary may need it; elsewhere it replaces what is
     * known, of which only the number, address spaces and sizes must agree. */
    const char *parameters;
    claret_strings names; /* new names in order, with NULL to keep one */
    claret_args defaults; /* as claret_kernel_set */
    /* Where parameters are neither known nor declared, takes each to be what its argument is, as
     * OpenCL does. A number then needs a dtype, and a wrong argument can crash the driver.
     * Written views that overlap are passed as sub-buffers, where the device's alignment allows. */
    bool trust_arguments;
} claret_kernel_options;

/* A NULL name means the program's only kernel. */
CLARET_CALL claret_kernel_create(claret_kernel **out, claret_program *program, const char *name,
                                 const claret_kernel_options *options);
CLARET_API claret_kernel *claret_kernel_retain(claret_kernel *kernel);
CLARET_API void claret_kernel_release(claret_kernel *kernel);

CLARET_API const claret_kernel_info *claret_kernel_describe(const claret_kernel *kernel);
/* NULL past the end. */
CLARET_API const claret_parameter *claret_kernel_parameter(const claret_kernel *kernel,
                                                           size_t index);

/* An argument by position. These come before those by name. */
#define CLARET_NEXT(x) CLARET_ARG(NULL, x)

/* Keeps arguments, alive, for the launches that do not give their own. A value of kind
 * CLARET_VALUE_NONE forgets one. After a failure nothing has changed. */
CLARET_CALL claret_kernel_set(claret_kernel *kernel, claret_args args);

typedef struct claret_launch_options {
    size_t size;
    claret_events after;
    claret_event **event;
    /* One to three extents, such as claret_array_shape(a), with axis k as get_global_id(k).
     * Default: one dimension, over the elements of the first array argument. That is refused where
     * it may be wrong, as when a writable array has another size. */
    claret_shape global;
    claret_shape local; /* default: chosen for the device */
    claret_shape offset;
    bool round_up; /* the global size to whole groups; the kernel must ignore the extra items */
} claret_launch_options;

/* A kernel sees any array as dense and in C order. A view that is not is copied for it, and copied
 * back unless the parameter is const. */
CLARET_CALL claret_launch(claret_kernel *kernel, claret_queue *queue, claret_args args,
                          const claret_launch_options *options);

CLARET_END_DECLS

#endif
