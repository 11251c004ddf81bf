/* Kernels, launched on raw buffers. The library's own are generated on first use. */
#ifndef CLR_PROGRAM_KERNEL_H
#define CLR_PROGRAM_KERNEL_H

#include "driver/grid.h"
#include "memory/buffer.h"
#include "program/build.h"
#include "program/memory_cache.h"
#include "runtime/submit.h"

enum { CLR_REMEMBERED_ARGUMENTS = 32, CLR_REMEMBERED_VARIANTS = 16 };

/* The argument that was last set for one parameter. All zeros means that it is not known. */
typedef struct clr_bound_argument {
    uint64_t size, bits;
} clr_bound_argument;

typedef struct clr_kernel {
    clr_cached cached;
    cl_kernel id;
    cl_kernel guard; /* NULL, or what is launched in its place; see launch/loop_guards.h */
    clr_build *build;
    size_t most_in_group;         /* 0 where the driver is not asked; see launch/group_limit.h */
    atomic_bool lent;             /* the caller has `id`, and may set arguments too */
    atomic_int launches_to_prove; /* see graph/compile.c */
    /* These are under the submit lock. */
    clr_bound_argument settings[CLR_REMEMBERED_ARGUMENTS];
    uint64_t variants[CLR_REMEMBERED_VARIANTS]; /* a ring of those launched; see driver/grid.h */
    size_t variant_count;
    char name[];
} clr_kernel;

/* How to generate one of the library's own kernels, should the context not have it yet. */
typedef struct clr_recipe {
    clr_hash key;      /* of everything that `write` depends on */
    const char *entry; /* the kernel function's name */
    /* Appends the name that profiles show. */
    void (*describe)(clr_text *name, const void *details);
    void (*write)(clr_text *source, const void *details);
    const void *details;
    const char *flags; /* the compiler's, in place of the library's own */
    bool uncacheable;
} clr_recipe;

/* The compiler's flags for the library's own kernels. */
const char *clr_own_flags(const claret_device *device);

CLARET_MUST_USE claret_status clr_kernel_get(clr_kernel **out, const claret_queue *queue,
                                             const clr_recipe *recipe);
CLARET_MUST_USE claret_status clr_kernel_create(clr_kernel **out, clr_build *build,
                                                const char *entry, const char *name);
void clr_kernel_release(clr_kernel *kernel);

/* An argument is a buffer or an image, or else `size` bytes at `value`. For local memory `value` is
 * NULL. */
typedef struct clr_argument {
    claret_buffer *buffer;
    bool write;
    bool as_sub_buffer;   /* the kernel gets the buffer's own handle, and not its root's */
    bool is_buffer_image; /* that handle is an image's */
    bool is_sampler;      /* the value is a cl_sampler, which a held launch keeps alive */
    const void *value;
    size_t size;
} clr_argument;

enum { CLR_MOST_ARGUMENTS = 256 };

typedef struct clr_launch {
    clr_grid grid;
    const clr_argument *arguments;
    size_t argument_count;
    claret_events after;
    claret_event **event;
    uint64_t bytes; /* as in clr_command */
} clr_launch;

CLARET_MUST_USE claret_status clr_kernel_launch(clr_kernel *kernel, claret_queue *queue,
                                                const clr_launch *launch);
/* Gets one of the library's own kernels, and launches it once. */
CLARET_MUST_USE claret_status clr_recipe_launch(claret_queue *queue, const clr_recipe *recipe,
                                                const clr_launch *launch);

#endif
