/* A second queue for transfers, so that they overlap with the kernels of the first. */
#ifndef CLR_IO_FRAMES_SIDE_QUEUE_H
#define CLR_IO_FRAMES_SIDE_QUEUE_H

#include <claret/queue.h>

/* It shares the first's device, context and pool. */
CLARET_MUST_USE static inline claret_status clr_side_queue_open(claret_queue **out,
                                                                const claret_queue *queue)
{
    return claret_queue_open(out, CLARET_OPTIONS(claret_queue_options,
                                                 .device_handle = claret_queue_device(queue),
                                                 .context = claret_queue_context(queue),
                                                 .pool = claret_queue_pool(queue)));
}

#endif
