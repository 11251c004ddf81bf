/* Transfers that take several commands, and are one to the caller: the wait list holds back the
 * first, a failure there leaves the target as it was, and the event ends with the last. */
#ifndef CLR_OPS_TRANSFER_DENSE_COPY_H
#define CLR_OPS_TRANSFER_DENSE_COPY_H

#include "array/array.h"
#include "memory/transfer/commands.h"

/* Also clears the caller's event, so that it is NULL after any failure. */
CLARET_MUST_USE claret_status clr_transfer_options_read(claret_transfer_options *ours,
                                                        const claret_transfer_options *theirs);
/* The same, for a command without host memory, which never waits. */
CLARET_MUST_USE claret_status clr_copy_options_read(claret_transfer_options *ours,
                                                    const claret_command_options *theirs);

/* For any step but the last. */
static inline claret_transfer_options clr_early_step(const claret_transfer_options *options)
{
    return (claret_transfer_options){
        .size = sizeof *options, .after = options->after, .no_wait = true};
}

/* Stands in for a transfer of nothing. */
CLARET_MUST_USE claret_status clr_transfer_nothing(claret_queue *queue,
                                                   const claret_transfer_options *options);

typedef claret_status clr_dense_step(const claret_array *dense, const void *details,
                                     const claret_transfer_options *options);

/* Runs a step that reads or `writes` the view, on a copy that is dense in `order`. */
CLARET_MUST_USE claret_status clr_step_on_copy(const claret_array *view, const int *order,
                                               bool writes, clr_dense_step *step,
                                               const void *details,
                                               const claret_transfer_options *options);

/* Fills a range by copying the pattern to its start, and then doubling what is there. */
CLARET_MUST_USE claret_status clr_spread(claret_queue *queue, clr_place start, size_t bytes,
                                         claret_buffer *pattern,
                                         const claret_transfer_options *options);

#endif
