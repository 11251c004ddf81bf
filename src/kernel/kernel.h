/* A user's kernel, as claret_kernel_create makes it, and the steps of launching it. */
#ifndef CLR_KERNEL_KERNEL_H
#define CLR_KERNEL_KERNEL_H

#include "kernel/bind.h"
#include "kernel/program.h"

/* A kernel's default arguments. A set never changes, so a launch needs only a reference to it. */
typedef struct clr_default_arguments {
    clr_refs refs;
    size_t count;
    claret_value values[]; /* they own their handles and bytes */
} clr_default_arguments;

/* What a kernel's source shows of its work-items. A program without source shows nothing. */
typedef struct clr_item_uses {
    bool has_more_axes; /* it calls get_global_id(1) or get_global_id(2) */
    size_t bound;       /* as n in `if (id >= n) return;`, or else the count of parameters */
    bool is_indexed_by_id[CLR_MOST_ARGUMENTS]; /* as x[get_global_id(0)] */
} clr_item_uses;

struct claret_kernel {
    clr_cached cached; /* a workspace may keep it */
    claret_program *program;
    clr_kernel *kernel;
    claret_kernel_info info;
    clr_parameters parameters;
    clr_text declaration;
    clr_callee callee; /* borrows from the members above */
    pthread_mutex_t defaults_lock;
    _Atomic(clr_default_arguments *) defaults;
    _Atomic(clr_item_uses *) item_uses; /* NULL until they are asked for */
    /* The list of its forms that take offsets. Each owns the next, and knows its own pointers. */
    _Atomic(claret_kernel *) variants;
    bool takes_offset[CLR_MOST_ARGUMENTS];
};

/* Lends what the source shows. It is read at the first call. */
CLARET_MUST_USE claret_status clr_kernel_item_uses(const clr_item_uses **out,
                                                   claret_kernel *kernel);

/* Makes a copy of a value that owns its handle or its bytes, until clr_value_drop. */
CLARET_MUST_USE claret_status clr_value_keep(claret_value *kept, const claret_value *value);
void clr_value_drop(const claret_value *value);

/* Gives a reference to the defaults, or NULL if the kernel has none. */
clr_default_arguments *clr_kernel_defaults(claret_kernel *kernel);
void clr_default_arguments_release(clr_default_arguments *defaults);

/* The work-items of a launch that is given no global size: one for each element of `source`. */
typedef struct clr_default_size {
    const char *source; /* for messages; NULL when there is no default */
    int64_t items;
} clr_default_size;

/* Does what claret_launch does. If `size` has no source, the default is the first array's size. */
CLARET_MUST_USE claret_status clr_launch_with_default(claret_kernel *kernel, claret_queue *queue,
                                                      claret_args args,
                                                      const claret_launch_options *options,
                                                      clr_default_size size);

/* Refuses the default global size unless it is sure to be what was meant. */
CLARET_MUST_USE claret_status clr_check_default_size(claret_kernel *kernel,
                                                     const claret_value *const *values,
                                                     const claret_launch_options *options,
                                                     clr_default_size size);
/* Fills in the grid from the options. `elements` is the default global size. */
CLARET_MUST_USE claret_status clr_choose_grid(clr_grid *grid, const claret_kernel *kernel,
                                              const claret_launch_options *options,
                                              int64_t elements);

/* Queues a launch whose arguments have passed clr_bind_launch. This sets `launch`'s own. */
CLARET_MUST_USE claret_status clr_launch_bound(clr_kernel *kernel, claret_queue *queue,
                                               clr_launch_arguments *arguments, clr_launch *launch);
/* The part of that which passes views as sub-buffers or as dense copies. */
CLARET_MUST_USE claret_status clr_launch_with_views(clr_kernel *kernel, claret_queue *queue,
                                                    clr_launch_arguments *arguments,
                                                    const clr_launch *launch);

/* Lends a kernel that adds a byte offset to each pointer whose entry of `offsets` is not zero.
 * It gives CLARET_ERROR_BUILD if the source does not lend itself to that. */
CLARET_MUST_USE claret_status clr_kernel_with_offsets(claret_kernel **out, claret_queue *queue,
                                                      const clr_callee *callee,
                                                      const uint64_t *offsets);
/* Launches that kernel. `launch` has the arguments of the one that it was made from. */
CLARET_MUST_USE claret_status clr_launch_with_offsets(claret_kernel *kernel, claret_queue *queue,
                                                      const uint64_t *offsets,
                                                      const clr_launch *launch);

#endif
