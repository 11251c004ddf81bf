/* Reading a transfer's options, and honouring them when there is nothing to move. */
#include "memory/transfer/options.h"

#include "base/options.h"
#include "runtime/submit.h"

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
    if (!options->no_wait && options->after.count) CLR_TRY(claret_events_wait(options->after));
    return clr_submit_nothing(queue, options->after, options->event);
}
