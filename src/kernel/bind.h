/* Turns the values that a caller gives into a kernel's arguments. Every check of an argument is
 * made behind this header, for launches, plans, snippets and the tables' kernels alike. */
#ifndef CLR_KERNEL_BIND_H
#define CLR_KERNEL_BIND_H

#include "array/array.h"
#include "kernel/parameters.h"
#include "program/kernel.h"

/* A kernel or a pattern, as its arguments see it. The strings are for messages. */
typedef struct clr_callee {
    const char *name, *declaration;
    const clr_parameters *parameters;
    uint64_t local_memory; /* the bytes that it declares itself */
    bool trusts_arguments; /* as in claret_kernel_options */
    claret_kernel *kernel; /* NULL for a pattern */
} clr_callee;

/* Finds each parameter's value, by position or by name. One that is not given is NULL. */
CLARET_MUST_USE claret_status clr_callee_match(const claret_value **matched,
                                               const clr_callee *callee, claret_args args);
/* Adds the callee's name and the parameter to the failure just recorded, and returns `status`. */
claret_status clr_callee_blame(const clr_callee *callee, size_t index, claret_status status);

/* Refuses two overlapping views that may both be written, when one has to go through a copy. */
claret_status clr_fail_written_overlap(const claret_parameter *other);

/* Room for a number in its parameter's type. */
typedef struct clr_scalar {
    uint64_t words[2];
} clr_scalar;

CLARET_MUST_USE claret_status clr_convert_number(clr_scalar *out, const claret_value *number,
                                                 claret_dtype dtype);

/* Checks one value against its parameter, and makes it an argument, which may point to `scalar`. */
CLARET_MUST_USE claret_status clr_bind_parameter(clr_argument *out, clr_scalar *scalar,
                                                 const claret_context *context,
                                                 const claret_parameter *parameter,
                                                 const claret_value *value);

/* The arguments of one launch, with an entry for each parameter. */
typedef struct clr_launch_arguments {
    const clr_callee *callee;
    bool has_views; /* some array or buffer cannot be passed as it is */
    const claret_value *values[CLR_MOST_ARGUMENTS];
    clr_argument bound[CLR_MOST_ARGUMENTS];
    clr_scalar scalars[CLR_MOST_ARGUMENTS];
} clr_launch_arguments;

/* Checks the `values` against the `callee`, and fills in the rest. `defaults` may be NULL;
 * otherwise it has a value for each parameter, which stands in for one that is not given. */
CLARET_MUST_USE claret_status clr_bind_launch(clr_launch_arguments *arguments,
                                              const claret_queue *queue,
                                              const claret_value *defaults);

/* Whether the array has elements, and they are dense, in C order, and at the start of the driver's
 * buffer. */
static inline bool clr_starts_its_buffer(const claret_array *array)
{
    return !(array->buffer->origin | (size_t)array->layout.offset) &&
           clr_layout_dense_bytes(&array->layout, NULL) > 0;
}

/* Whether a kernel can be given the root buffer of this array or buffer, which is not so for an
 * empty one. A driver counts all of a root buffer against its constant memory, of which every
 * device has CONSTANT_BYTES. */
static inline bool clr_passes_as_it_is(const claret_parameter *parameter, const claret_value *value)
{
    enum { CONSTANT_BYTES = 64 << 10 };
    bool is_array = value->kind == CLARET_VALUE_ARRAY;
    const claret_buffer *buffer = is_array ? value->as.array->buffer : value->as.buffer;
    return (is_array ? clr_starts_its_buffer(value->as.array) : buffer->bytes && !buffer->origin) &&
           (parameter->kind != CLARET_PARAMETER_CONSTANT || buffer->root->bytes <= CONSTANT_BYTES);
}

#endif
