/* A queue runs work on one device. Calls return once their work is queued or deferred (graph.h).
 * Operations on arrays see each other in program order, across the queues of a context too. */
#ifndef CLARET_QUEUE_H
#define CLARET_QUEUE_H

#include <claret/buffer.h>

CLARET_BEGIN_DECLS

typedef struct claret_queue_options {
    size_t size;
    const char *device;                 /* a spec, as for claret_device_find */
    const claret_device *device_handle; /* instead of a spec */
    claret_context *context;            /* default: the pool's, or the device's shared context */
    claret_pool *pool;                  /* for this queue's arrays; default: the context's */
    const claret_allocator *allocator;  /* instead of a pool; the struct is copied */
    bool out_of_order; /* commands that share no memory may overlap, where the device allows */
    bool profile;      /* times every command; see profile.h */
    /* Makes another handle for this queue, with its own pool or allocator. The two share all else:
     * their order, waits, counters and profile. No other option may be set. */
    claret_queue *base;
} claret_queue_options;

/* Given a context and no device, the queue runs on the context's first device. */
CLARET_CALL claret_queue_open(claret_queue **out, const claret_queue_options *options);

CLARET_API claret_queue *claret_queue_retain(claret_queue *queue);
CLARET_API void claret_queue_release(claret_queue *queue);

/* Starts the deferred and the queued work without waiting for it. */
CLARET_CALL claret_queue_flush(claret_queue *queue);
/* Waits for the deferred and the queued work, and reports its failure. */
CLARET_CALL claret_queue_finish(claret_queue *queue);

CLARET_API const claret_device *claret_queue_device(const claret_queue *queue);
CLARET_API claret_context *claret_queue_context(const claret_queue *queue);
/* NULL for a queue with an allocator. */
CLARET_API claret_pool *claret_queue_pool(const claret_queue *queue);
/* What the queue is, which the device or CLARET_PROFILE may have decided. */
CLARET_API bool claret_queue_is_out_of_order(const claret_queue *queue);
CLARET_API bool claret_queue_is_profiled(const claret_queue *queue);

typedef struct claret_queue_stats {
    size_t size;
    uint64_t kernels;  /* launched so far */
    uint64_t commands; /* kernels, transfers and fills */
    uint64_t bytes;    /* of the arrays that the library's own kernels and copies read and wrote */
} claret_queue_stats;

/* The caller sets `stats->size`. Pending work is started first, so that it counts. */
CLARET_CALL claret_queue_get_stats(claret_queue_stats *stats, const claret_queue *queue);

CLARET_END_DECLS

#endif
