/* A queue's reference count, statistics and getters. profile/open_queue.c opens one. */
#include "runtime/queue.h"

#include "base/alloc.h"
#include "base/options.h"
#include "runtime/deferral.h"
#include "runtime/launch_order.h"

#include <string.h>

_Atomic(void (*)(void)) clr_after_wait;

void clr_run_after_wait(void)
{
    void (*hook)(void) = clr_after_wait;
    if (hook) hook();
}

claret_status clr_queue_create(claret_queue **out, claret_context *context,
                               const claret_device *device, cl_command_queue id, bool out_of_order,
                               const clr_queue_hooks *hooks)
{
    clr_timeline *timeline;
    CLR_TRY(clr_timeline_create(&timeline, id, out_of_order));
    timeline->runs_on_host = device->capabilities.runs_on_host;
    timeline->waits_for_flush = device->capabilities.waits_for_flush;
    claret_queue *queue = clr_alloc_zeroed(1, sizeof *queue);
    if (!queue ||
        (device->capabilities.miscounts_launches && clr_launch_log_open(timeline, context->id))) {
        free(queue);
        clr_timeline_release(timeline);
        return CLARET_ERROR_MEMORY;
    }
    atomic_init(&queue->refs, 1);
    queue->context = claret_context_retain(context);
    queue->device = device;
    queue->timeline = timeline;
    queue->hooks = hooks;
    queue->base = queue;
    const char *defers = getenv("CLARET_DEFER");
    atomic_init(&queue->defers, !defers || strcmp(defers, "0") != 0);
    *out = queue;
    return CLARET_OK;
}

claret_status clr_queue_create_over(claret_queue **out, claret_queue *base)
{
    claret_queue *queue = *out = clr_alloc_zeroed(1, sizeof *queue);
    if (!queue) return CLARET_ERROR_MEMORY;
    atomic_init(&queue->refs, 1);
    queue->context = base->context;
    queue->device = base->device;
    queue->timeline = base->timeline;
    queue->hooks = base->hooks;
    queue->recorder = base->recorder;
    queue->base = claret_queue_retain(base->base);
    return CLARET_OK;
}

claret_queue *claret_queue_retain(claret_queue *queue)
{
    if (queue) clr_refs_add(&queue->refs);
    return queue;
}

void claret_queue_release(claret_queue *queue)
{
    if (!queue || clr_forked || !clr_refs_drop(&queue->refs)) return;
    clr_cl.Flush(queue->timeline->id);
    if (queue->graph) clr_deferral->destroy(queue->graph);
    clr_attachment *constants = queue->constants;
    if (constants) constants->destroy(constants);
    queue->hooks->close(queue);
    if (queue->base == queue) {
        clr_timeline_release(queue->timeline);
        claret_context_release(queue->context);
    } else {
        claret_queue_release(queue->base);
    }
    free(queue);
}

claret_status claret_queue_flush(claret_queue *queue)
{
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    CLR_TRY(clr_run_pending(queue));
    return clr_check(clr_cl.Flush(queue->timeline->id), "flush the queue");
}

claret_status claret_queue_get_stats(claret_queue_stats *stats, const claret_queue *queue)
{
    CLR_REQUIRE(stats);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_check_fork());
    CLR_TRY(clr_run_pending(queue));
    pthread_mutex_lock(&queue->context->submit_lock);
    const claret_queue *base = queue->base;
    claret_queue_stats ours = {
        .kernels = base->kernels, .commands = base->commands, .bytes = base->bytes};
    pthread_mutex_unlock(&queue->context->submit_lock);
    return clr_results_write(stats, &ours, sizeof ours);
}

const claret_device *claret_queue_device(const claret_queue *queue)
{
    return queue->device;
}

claret_context *claret_queue_context(const claret_queue *queue)
{
    return queue->context;
}

claret_pool *claret_queue_pool(const claret_queue *queue)
{
    return queue->pool;
}

bool claret_queue_is_out_of_order(const claret_queue *queue)
{
    return queue->timeline->out_of_order;
}

bool claret_queue_is_profiled(const claret_queue *queue)
{
    return queue->recorder != NULL;
}

cl_command_queue claret_queue_cl_to_query(const claret_queue *queue)
{
    return queue->timeline->id;
}

cl_command_queue claret_queue_cl(const claret_queue *queue)
{
    queue->base->is_exposed = true;
    /* If the work cannot be submitted now, it stays pending, and the next wait tries again. */
    (void)!clr_run_pending(queue);
    queue->timeline->follows_caller = true;
    return queue->timeline->id;
}
