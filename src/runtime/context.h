/* A context: the devices that share memory, and the lock under which all of their commands are
 * put in order. */
#ifndef CLR_RUNTIME_CONTEXT_H
#define CLR_RUNTIME_CONTEXT_H

#include "base/refs.h"
#include "runtime/device.h"

#include <claret/context.h>
#include <pthread.h>

/* State that a later layer keeps for as long as the context lives. */
typedef struct clr_attachment {
    void (*destroy)(struct clr_attachment *self);
} clr_attachment;

struct claret_context {
    clr_refs refs;
    cl_context id;
    bool shared;       /* the one that claret_context_open gives for its device */
    claret_pool *pool; /* the default one, which belongs to the layer that opened the context */
    void (*close)(claret_context *context); /* frees what that layer added, at the last release */
    /* Held while a command sets its kernel's arguments, is enqueued, and is recorded in its
     * buffers. */
    pthread_mutex_t submit_lock;
    pthread_cond_t changed; /* signalled when an event is sent or ends, or a callback returns */
    _Atomic size_t held_commands;
    uint64_t marks;             /* counts the searches for a deadlock */
    struct clr_waiter *waiters; /* its host functions that are waiting */
    atomic_bool compiler_is_loaded;
    _Atomic(clr_attachment *) schedules, programs, pinned_buffers, products, loop_watch;
    claret_context *next;
    size_t device_count;
    const claret_device *devices[];
};

/* A context with no pool yet, or NULL without memory. Either way it takes over one reference to
 * `id`. */
claret_context *clr_context_create(cl_context id, const claret_device *const *devices,
                                   size_t count);

bool clr_context_has_device(const claret_context *context, const claret_device *device);
/* What a sub-buffer's origin must be a multiple of, to suit every device. */
size_t clr_context_buffer_alignment(const claret_context *context);

#endif
