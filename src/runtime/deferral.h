/* The hooks by which earlier layers reach the graph, which holds work that has been recorded and
 * not yet submitted. Whatever could observe that work runs it first, through these. */
#ifndef CLR_RUNTIME_DEFERRAL_H
#define CLR_RUNTIME_DEFERRAL_H

#include "runtime/queue.h"
#include "runtime/resource.h"

typedef struct clr_deferral_hooks {
    claret_status (*run_conflicting)(clr_resource *root, bool write);
    claret_status (*run_queue)(claret_queue *queue);
    void (*run_context)(const claret_context *context);
    /* Drops a reference to a root that pending work mentions. True if that was the last. */
    bool (*release)(clr_resource *root);
    void (*destroy)(struct clr_graph *graph);
} clr_deferral_hooks;

/* The graph sets this before it records anything. */
extern _Atomic(const clr_deferral_hooks *) clr_deferral;
/* This thread is submitting the graph's own commands, which were checked when they were recorded.
 */
extern _Thread_local bool clr_is_replaying;

static inline bool clr_queue_defers(const claret_queue *queue)
{
    return queue->base->defers && !queue->base->is_exposed && queue->pool;
}

/* Submits the pending work that conflicts with this use of the memory, and makes sure that the
 * memory exists. `queue` is where to allocate it. */
static inline claret_status clr_settle(clr_resource *resource, claret_queue *queue, bool write)
{
    clr_resource *root = resource->root;
    if (write && root->limits && !clr_is_replaying) root->limits = 0;
    if (write && root->stamp && !clr_is_replaying) root->stamp = 0;
    if ((!root->graph && !root->lacks_memory) || clr_is_replaying) return CLARET_OK;
    CLR_TRY(clr_check_fork());
    if (root->graph) CLR_TRY(clr_deferral->run_conflicting(root, write));
    return root->lacks_memory ? queue->hooks->give_memory(root, queue) : CLARET_OK;
}

/* Submits all the pending work of a queue, and of those that share its base. That work's own
 * failures are left for the next wait. */
static inline claret_status clr_run_pending(const claret_queue *queue)
{
    if (!queue->base->pending_graphs || clr_is_replaying) return CLARET_OK;
    CLR_TRY(clr_check_fork());
    return clr_deferral->run_queue((claret_queue *)queue);
}

/* Does the same for each queue of a context, or of any context if that is NULL. It passes over a
 * queue whose work is already being submitted. */
void clr_run_all_pending(const claret_context *context);

/* Tells the caller's handler that this call is about to do more than record. */
void clr_announce_slow_call(void);

#endif
