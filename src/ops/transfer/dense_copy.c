#include "ops/transfer/dense_copy.h"

#include "base/alloc.h"
#include "base/options.h"
#include "patterns/map.h"
#include "runtime/mapped.h"

claret_status clr_transfer_options_read(claret_transfer_options *ours,
                                        const claret_transfer_options *theirs)
{
    CLR_TRY(clr_options_read(ours, sizeof *ours, theirs));
    ours->size = sizeof *ours;
    if (ours->event) *ours->event = NULL;
    return CLARET_OK;
}

claret_status clr_copy_options_read(claret_transfer_options *ours,
                                    const claret_command_options *theirs)
{
    claret_command_options given;
    CLR_TRY(clr_command_options_read(&given, theirs));
    *ours = (claret_transfer_options){sizeof *ours, given.after, given.event, true};
    return CLARET_OK;
}

claret_status clr_transfer_nothing(claret_queue *queue, const claret_transfer_options *options)
{
    if (!options->no_wait) CLR_TRY(claret_events_wait(options->after));
    return clr_submit_nothing(queue, options->after, options->event);
}

static claret_status write_back(const claret_array *view, const claret_array *dense,
                                clr_dense_step *step, const void *details,
                                const claret_transfer_options *options)
{
    claret_event *written = NULL;
    claret_transfer_options first = *options;
    first.event = options->event ? &written : NULL;
    claret_status status = step(dense, details, &first);
    if (!status) status = clr_copy(view->queue, view, dense);
    if (!status && written)
        status = clr_submit_nothing(view->queue, CLARET_EVENTS(written), options->event);
    claret_event_release(written);
    return status;
}

claret_status clr_step_on_copy(const claret_array *view, const int *order, bool writes,
                               clr_dense_step *step, const void *details,
                               const claret_transfer_options *options)
{
    CLR_TRY(
        clr_check_unmapped_early((clr_access){&view->buffer->resource, writes}, "transfer a view"));
    claret_array *dense;
    CLR_TRY(clr_array_allocate(&dense, view->queue, view->dtype, claret_array_shape(view), order));
    claret_status status = CLARET_OK;
    if (options->after.count)
        status = claret_queue_barrier(
            view->queue, CLARET_OPTIONS(claret_command_options, .after = options->after));
    /* If the wait list fails, the step is skipped, and the view gets its own elements back. */
    if (!status && (!writes || options->after.count)) status = clr_copy(view->queue, dense, view);
    if (!status)
        status = writes ? write_back(view, dense, step, details, options)
                        : step(dense, details, options);
    claret_array_release(dense);
    return status;
}

claret_status clr_spread(claret_queue *queue, clr_place start, size_t bytes, claret_buffer *pattern,
                         const claret_transfer_options *options)
{
    claret_transfer_options early = clr_early_step(options);
    for (size_t done = 0, step; done < bytes; done += step) {
        step = done ? CLR_MIN(done, bytes - done) : pattern->bytes;
        clr_transfer copy = {start, done ? start : (clr_place){.buffer = pattern}, {step, 1, 1}};
        copy.target.offset += done;
        CLR_TRY(clr_transfer_submit(queue, &copy, done + step < bytes ? &early : options));
    }
    return CLARET_OK;
}
