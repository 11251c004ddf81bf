#ifndef CLR_KERNEL_KERNEL_H
#define CLR_KERNEL_KERNEL_H

#include "array/array.h"
#include "kernel/parameters.h"
#include "kernel/program.h"
#include "program/kernel.h"

/* The arguments set in advance. A set never changes, so a launch needs only a reference. */
typedef struct clr_presets {
    clr_refs refs;
    size_t count;
    claret_value values[]; /* they own their handles and bytes */
} clr_presets;

/* What a kernel's source shows of its work-items. A program without source shows nothing. */
typedef struct clr_item_uses {
    bool has_more_axes; /* it calls get_global_id(1) or get_global_id(2) */
    size_t
        bound; /* the parameter from whose value on an id touches no memory, or else their count */
    bool is_indexed_by_id[CLR_MOST_ARGUMENTS]; /* as x[get_global_id(0)] */
} clr_item_uses;

struct claret_kernel {
    clr_cached cached; /* a workspace may keep it */
    claret_program *program;
    clr_kernel *kernel;
    claret_kernel_info info;
    clr_parameters parameters;
    clr_text declaration;
    pthread_mutex_t presets_lock;
    _Atomic(clr_presets *) presets;
    _Atomic(clr_item_uses *) item_uses; /* NULL until they are asked for */
};

/* Reads the source at the first call, and lends the result. */
CLARET_MUST_USE claret_status clr_kernel_item_uses(const clr_item_uses **out,
                                                   claret_kernel *kernel);

/* A copy of a kernel's argument that owns its handle or its bytes. */
CLARET_MUST_USE claret_status clr_value_keep(claret_value *kept, const claret_value *value);
void clr_value_drop(const claret_value *value);

/* Gives a reference, or NULL. */
clr_presets *clr_kernel_presets(claret_kernel *kernel);
void clr_presets_release(clr_presets *presets);

/* Finds each parameter's argument, or NULL. */
CLARET_MUST_USE claret_status clr_match_arguments(const claret_value **matched,
                                                  const claret_kernel *kernel, claret_args args);

/* Room for a number in its parameter's type. */
typedef struct clr_scalar {
    uint64_t words[2];
} clr_scalar;

/* Checks a value against parameter `index` and makes it an argument. For an array or a buffer that
 * is only a start: see clr_launch_staged. */
CLARET_MUST_USE claret_status clr_bind_argument(clr_argument *out, clr_scalar *scalar,
                                                const claret_kernel *kernel, size_t index,
                                                const claret_value *value);
/* Adds the kernel's name and the parameter to the failure just recorded. */
claret_status clr_blame_parameter(const claret_kernel *kernel, size_t index, claret_status status);

/* The same three steps, for whatever else has parameters. */
typedef struct clr_callee {
    const char *name, *declaration;
    const clr_parameters *parameters;
} clr_callee;

CLARET_MUST_USE claret_status clr_callee_match(const claret_value **matched,
                                               const clr_callee *callee, claret_args args);
CLARET_MUST_USE claret_status clr_bind_parameter(clr_argument *out, clr_scalar *scalar,
                                                 const claret_context *context,
                                                 const claret_parameter *parameter,
                                                 const claret_value *value);
claret_status clr_callee_blame(const clr_callee *callee, size_t index, claret_status status);

CLARET_MUST_USE claret_status clr_convert_number(clr_scalar *out, const claret_value *number,
                                                 claret_dtype dtype);

/* The work-items of a launch that is given no global size: one for each element of `source`. */
typedef struct clr_default_size {
    const char *source; /* for messages; NULL when there is no default */
    int64_t items;
} clr_default_size;

/* As claret_launch. Without a source, the default is the size of the first array. */
CLARET_MUST_USE claret_status clr_launch_with_default(claret_kernel *kernel, claret_queue *queue,
                                                      claret_args args,
                                                      const claret_launch_options *options,
                                                      clr_default_size size);

/* Refuses the default unless it is sure to be what was meant. */
CLARET_MUST_USE claret_status clr_check_default_size(claret_kernel *kernel,
                                                     const claret_value *const *values,
                                                     const claret_launch_options *options,
                                                     clr_default_size size);
/* `elements` is the default global size. */
CLARET_MUST_USE claret_status clr_choose_grid(clr_grid *grid, const claret_kernel *kernel,
                                              const claret_launch_options *options,
                                              int64_t elements);

/* Whether a kernel can be given the value's root buffer as it is. */
static inline bool clr_starts_its_buffer(const claret_value *value)
{
    if (value->kind == CLARET_VALUE_BUFFER) return !value->as.buffer->origin;
    const claret_array *array = value->as.array;
    return !array->buffer->origin && !array->layout.offset &&
           clr_layout_is_dense(&array->layout, NULL);
}

/* A driver counts the whole root buffer against its constant memory, of which this much is sure. */
static inline bool clr_passes_as_it_is(const claret_parameter *parameter, const claret_value *value)
{
    enum { CONSTANT_BYTES = 64 << 10 };
    const claret_buffer *buffer =
        value->kind == CLARET_VALUE_BUFFER ? value->as.buffer : value->as.array->buffer;
    return clr_starts_its_buffer(value) &&
           (parameter->kind != CLARET_PARAMETER_CONSTANT || buffer->root->bytes <= CONSTANT_BYTES);
}

/* Launches with the views that need it in sub-buffers or in copies. */
CLARET_MUST_USE claret_status clr_launch_staged(const claret_kernel *kernel, claret_queue *queue,
                                                const claret_value *const *values,
                                                clr_argument *arguments, const clr_launch *launch);

#endif
