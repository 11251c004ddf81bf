/* The drivers on which each fault of a command was seen, and the workarounds that need no help from
 * later layers. */
#include "driver/commands.h"

/* Every driver is taken to have all of these. The workarounds are right on any driver and cost
 * little, while the faults are crashes and wrong pixels, and no driver is known to be free
 * of them. */
clr_command_quirks clr_command_quirks_find(void)
{
    return (clr_command_quirks){
        /* In PoCL, mappings for reading can share a pointer. An unmap then frees the first of
         * them, and crashes if that one is still to be made. */
        .fragile_unmaps = true,
        /* PoCL 3 crashes in copies and fills of such an image. */
        .fragile_buffer_images = true,
        /* NVIDIA's driver copies one layer at a time to an image, and only the first to
         * a buffer. */
        .copies_single_layers = true,
        /* Drivers differ on whether the row pitch or the slice pitch parts the layers. */
        .ambiguous_layer_pitch = true,
    };
}

cl_int clr_driver_marker(cl_command_queue queue, cl_event *event)
{
    cl_event own; /* some drivers insist on giving one */
    cl_int code = clr_cl.EnqueueMarkerWithWaitList(queue, 0, NULL, event ? event : &own);
    if (!code && !event) clr_cl.ReleaseEvent(own);
    return code;
}

/* Rusticl 22.3 waits only for the commands that the finish itself flushes, so a marker stands in.
 */
cl_int clr_driver_finish(cl_command_queue queue, bool flushes_each_command)
{
    cl_event marker;
    if (!flushes_each_command) return clr_cl.Finish(queue);
    cl_int code = clr_driver_marker(queue, &marker);
    if (code) return code;
    code = clr_cl.WaitForEvents(1, &marker);
    clr_cl.ReleaseEvent(marker);
    return code;
}

cl_int clr_driver_barrier_after(cl_command_queue queue, cl_event event, bool out_of_order)
{
    cl_int code = clr_cl.EnqueueBarrierWithWaitList(queue, 1, &event, NULL);
    /* In PoCL a barrier with a wait list takes the place of earlier barriers that still hold. */
    if (!code && out_of_order) code = clr_cl.EnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
    return code;
}
