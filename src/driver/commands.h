/* What drivers get wrong in commands other than launches, and the calls that hide it. */
#ifndef CLR_DRIVER_COMMANDS_H
#define CLR_DRIVER_COMMANDS_H

#include "driver/opencl.h"

typedef struct clr_command_quirks {
    /* An unmap must follow every earlier use of its memory, on any queue, even another read. */
    bool fragile_unmaps;
    /* An image over a buffer must be copied and filled as the buffer's bytes. */
    bool fragile_buffer_images;
    /* An array of 1-D images can be copied only to an image, and only one layer at a time. */
    bool copies_single_layers;
    /* An array of 1-D images can be transferred only with dense host memory. */
    bool ambiguous_layer_pitch;
} clr_command_quirks;

clr_command_quirks clr_command_quirks_find(void);

/* Enqueues a marker. `event` may be NULL. */
cl_int clr_driver_marker(cl_command_queue queue, cl_event *event);
/* Waits for all of the queue's commands. */
cl_int clr_driver_finish(cl_command_queue queue, bool flushes_each_command);
/* Makes the queue's later commands wait for the event, and for all that they waited for before. */
cl_int clr_driver_barrier_after(cl_command_queue queue, cl_event event, bool out_of_order);

#endif
