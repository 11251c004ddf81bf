/* All that submit knows of a buffer: whose it is, what may be done to it, and who is using it.
 *
 * What is still to happen (held commands, mappings) is kept here, with the buffer. What the driver
 * has already been given is kept in a clr_usage, with the block of memory. So a buffer that takes
 * another block changes only its `usage` pointer, and all of its ranges follow. */
#ifndef CLR_RUNTIME_RESOURCE_H
#define CLR_RUNTIME_RESOURCE_H

#include "runtime/context.h"
#include "runtime/usage.h"

typedef struct clr_resource {
    clr_refs refs;
    void (*destroy)(struct clr_resource *self); /* runs at the last release */
    claret_context *context;                    /* not owned while a pool holds the buffer */
    cl_mem_flags flags;                         /* what kernels may do with it */
    struct clr_resource *root;                  /* the buffer that this is a range of, or itself */

    /* Only a root has the rest. The context's submit lock guards the lists and the usage. */
    clr_usage *usage;
    struct clr_held_access *held;       /* the accesses of held commands, oldest first */
    struct clr_held_access *held_write; /* the last of those that writes */
    struct clr_mapped *mapped;          /* the ranges that the host has mapped */
    bool is_retired; /* a table has replaced this column, so a write would be lost */
    _Atomic(struct clr_graph *) graph; /* whose pending work mentions it, and holds a reference */
    atomic_bool lacks_memory;          /* it is a result that has not been computed */
    _Atomic uint64_t limits;           /* what the graph knows of its values, or 0 */
    _Atomic uint64_t stamp;            /* see clr_buffer_stamp; every write clears it */
} clr_resource;

/* A command's use of one buffer. */
typedef struct clr_access {
    clr_resource *resource;
    bool write;
} clr_access;

static inline clr_usage *clr_usage_of(const clr_access *access)
{
    return access->resource->root->usage;
}

/* Drops a reference through the graph, which needs to know when only its own is left. */
bool clr_release_pending(clr_resource *root);

static inline void clr_resource_release(clr_resource *resource)
{
    if (clr_forked) return;
    if (resource->graph ? clr_release_pending(resource) : clr_refs_drop(&resource->refs))
        resource->destroy(resource);
}

#endif
