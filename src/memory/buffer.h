/* A buffer: the counted handle to device memory that arrays, images and kernels share. */
#ifndef CLR_MEMORY_BUFFER_H
#define CLR_MEMORY_BUFFER_H

#include "memory/block.h"
#include "runtime/mapped.h"
#include "runtime/resource.h"

/* A buffer owns a block, or is a range of a parent. Commands always go to the root's block, because
 * drivers do not keep a sub-buffer coherent with its parent. */
struct claret_buffer {
    clr_resource resource; /* comes first, so that its destructor can find the buffer */
    size_t bytes;
    claret_buffer *root; /* itself, when it owns the block */
    size_t origin;       /* in the root */
    clr_block block;
    uint64_t serial; /* never reused, unlike its address; 0 until a kernel is given it */
    struct clr_destructor *destructors; /* callbacks for its last release */
    _Atomic(clr_attachment *) derived;  /* from its values; see ops/index/mask_places.h */
    struct clr_host_range *host_range;  /* the caller's memory that it lies over */
    /* The queue of the array that it was made for, or NULL. The buffer keeps it alive, so that
     * arrays over it on that queue need no reference of their own, which is slow to count. */
    claret_queue *home;

    claret_buffer *parent;
    cl_mem sub_buffer;             /* this range's own handle, or that of an image over it */
    claret_queue *allocator_queue; /* whose allocator takes the parent back */

    claret_pool *pool;
    claret_buffer *prev, *next; /* among its bin's held buffers */
    uint64_t release_number;    /* the pool's count of releases, when it took this one back */
    double idle_since;

    /* The graph's lock guards these three, which mean something while `resource.graph` is set. */
    int32_t pending_index;   /* among the buffers of the graph's tape, or -1 */
    int32_t runs;            /* that have taken work on it from the tape, and not yet ended */
    bool is_newborn;         /* it has never left the tape, which keeps its context and home */
    uint64_t era;            /* in which it was allocated */
    atomic_bool has_windows; /* other handles lie over its memory */
    atomic_bool is_lent;     /* a caller's allocator has given it out */

    atomic_bool registered; /* so that wrapping its handle finds it */
    UT_hash_handle hh;
};

/* Grows each time that a queue starts to gather pending work. */
extern _Atomic uint64_t clr_era;

/* Makes a root buffer with an empty block and no reference yet, or gives NULL without memory. */
claret_buffer *clr_buffer_create_root(claret_context *context, cl_mem_flags flags);
/* Makes one attempt at a buffer with a new block. It has no reference to its context yet. */
CLARET_MUST_USE claret_status clr_buffer_try_allocate(claret_buffer **out, claret_queue *queue,
                                                      const clr_request *request);
/* Makes room and tries again, after that has failed. */
CLARET_MUST_USE claret_status clr_buffer_retry_allocate(claret_buffer **out, claret_queue *queue,
                                                        const clr_request *request);
/* Frees such a buffer. */
void clr_buffer_destroy(claret_buffer *buffer);
/* Gives it its first reference, and one to its context. */
claret_buffer *clr_buffer_activate(claret_buffer *buffer, size_t bytes);

/* Starts a new life of such a buffer, with so many references to it and none to its context. */
static inline void clr_buffer_renew(claret_buffer *buffer, size_t bytes, size_t refs)
{
    atomic_store_explicit(&buffer->resource.refs, refs, memory_order_relaxed);
    buffer->bytes = bytes;
    buffer->resource.is_retired = false;
    buffer->era = atomic_load_explicit(&clr_era, memory_order_relaxed);
    atomic_init(&buffer->resource.limits, 0);
    atomic_init(&buffer->resource.stamp, 0);
    atomic_init(&buffer->has_windows, false);
    atomic_init(&buffer->is_lent, false);
}

/* Allocates outside any pool, making room if it must. */
CLARET_MUST_USE claret_status clr_buffer_allocate(claret_buffer **out, claret_queue *queue,
                                                  const clr_request *request);

/* A number that is aligned as the buffer's first byte is. Only a caller's memory may start
 * anywhere. */
static inline uintptr_t clr_buffer_address(const claret_buffer *buffer)
{
    return (uintptr_t)buffer->root->block.host + buffer->origin;
}

CLARET_MUST_USE claret_status clr_buffer_check_range(const claret_buffer *buffer, size_t offset,
                                                     size_t bytes);

/* The flag for what kernels may do. */
CLARET_MUST_USE claret_status clr_access_flag(cl_mem_flags *out, claret_access access);
claret_access clr_access_of(cl_mem_flags flags);

/* Memory for arrays and scratch, from the queue's pool or allocator. */
CLARET_MUST_USE claret_status clr_queue_allocate(claret_buffer **out, claret_queue *queue,
                                                 size_t bytes);

/* Counts the mappings that cover any of the buffer. */
size_t clr_buffer_mapping_count(const claret_buffer *buffer);

/* The root buffer of a cl_mem of any type. */
CLARET_MUST_USE claret_status clr_buffer_wrap_root(claret_buffer **out, cl_mem id);
/* A range with `id` as its handle, of which it takes a reference, as it does of `parent`. */
CLARET_MUST_USE claret_status clr_buffer_wrap_range(claret_buffer **out, claret_buffer *parent,
                                                    size_t origin, size_t bytes, cl_mem id);
/* A new driver's handle for a range whose origin is aligned. */
cl_mem clr_create_sub_buffer(const claret_buffer *range, cl_int *code);
/* The buffer's own handle, with no ordering. */
CLARET_MUST_USE claret_status clr_buffer_handle(cl_mem *out, claret_buffer *buffer);

/* As claret_buffer_on_free, but for this very handle, whoever else holds its memory. */
CLARET_MUST_USE claret_status clr_buffer_on_last_release(claret_buffer *buffer,
                                                         claret_free_callback *callback,
                                                         void *user);
/* These two are for the last release. One gives the callbacks to the workers, and the other lets
 * another buffer lie over the same host memory. */
void clr_buffer_post_destructors(claret_buffer *buffer);
void clr_buffer_remove_host_range(claret_buffer *buffer);

/* Removes a dying buffer from the registry of raw handles. */
void clr_buffer_unregister(claret_buffer *buffer);

#endif
