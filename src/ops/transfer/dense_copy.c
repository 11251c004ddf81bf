/* Making the dense copy of a view, and writing it back, in the order that the options ask for. */
#include "ops/transfer/dense_copy.h"

#include "patterns/map.h"
#include "runtime/mapped.h"

static claret_status write_through_copy(const claret_array *view, const claret_array *dense,
                                        clr_dense_transfer *transfer, const void *details,
                                        const claret_transfer_options *options)
{
    claret_event *written = NULL;
    claret_transfer_options first = *options;
    first.event = options->event ? &written : NULL;
    claret_status status = transfer(dense, details, &first);
    if (!status) status = clr_copy(view->queue, view, dense);
    if (!status && written)
        status = clr_submit_nothing(view->queue, CLARET_EVENTS(written), options->event);
    claret_event_release(written);
    return status;
}

claret_status clr_transfer_by_dense_copy(const claret_array *view, const int *order, bool writes,
                                         clr_dense_transfer *transfer, const void *details,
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
    /* If the wait list fails, the transfer is skipped, and the view gets its own elements back. */
    if (!status && (!writes || options->after.count)) status = clr_copy(view->queue, dense, view);
    if (!status)
        status = writes ? write_through_copy(view, dense, transfer, details, options)
                        : transfer(dense, details, options);
    claret_array_release(dense);
    return status;
}
