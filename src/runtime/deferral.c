/* The state behind the graph's hooks, and a caller's say in whether a queue defers its work. */
#include "runtime/deferral.h"

#include <claret/graph.h>

_Atomic(const clr_deferral_hooks *) clr_deferral;
_Thread_local bool clr_is_replaying;

static _Atomic(claret_slow_call_handler *) slow_call_handler;

void clr_run_all_pending(const claret_context *context)
{
    const clr_deferral_hooks *hooks = clr_deferral;
    if (hooks && !clr_forked) hooks->run_context(context);
}

bool clr_release_pending(clr_resource *root)
{
    return clr_deferral->release(root);
}

void claret_set_slow_call_handler(claret_slow_call_handler *handler)
{
    slow_call_handler = handler;
}

void clr_announce_slow_call(void)
{
    claret_slow_call_handler *handler = slow_call_handler;
    if (handler) handler();
}

claret_status claret_queue_set_defers(claret_queue *queue, bool defers)
{
    CLR_REQUIRE(queue);
    queue->base->defers = defers;
    return clr_run_pending(queue);
}

bool claret_queue_defers(const claret_queue *queue)
{
    return clr_queue_defers(queue);
}
