/* The options of transfers. A transfer of several commands is one to its caller: the wait list
 * holds back the first, a failure there leaves the target as it was, and the event ends with the
 * last. */
#ifndef CLR_MEMORY_TRANSFER_OPTIONS_H
#define CLR_MEMORY_TRANSFER_OPTIONS_H

#include "base/error.h"

#include <claret/transfer.h>

/* Reads a caller's options, and clears the caller's event so that it is NULL after any failure. */
CLARET_MUST_USE claret_status clr_transfer_options_read(claret_transfer_options *ours,
                                                        const claret_transfer_options *theirs);
/* The same, for a command without host memory, which never waits. */
CLARET_MUST_USE claret_status clr_copy_options_read(claret_transfer_options *ours,
                                                    const claret_command_options *theirs);

/* The options for any command of a transfer but its last. */
static inline claret_transfer_options
clr_options_before_last(const claret_transfer_options *options)
{
    return (claret_transfer_options){
        .size = sizeof *options, .after = options->after, .no_wait = true};
}

/* Stands in for a transfer of nothing, whose wait list and event still count. */
CLARET_MUST_USE claret_status clr_transfer_nothing(claret_queue *queue,
                                                   const claret_transfer_options *options);

#endif
