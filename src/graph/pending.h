/* The state that recording and running share.
 *
 * A buffer belongs to one graph at a time, from its first mention on the tape until all work on it
 * has been submitted. For that time the graph holds one reference to it. So a buffer with no other
 * reference has been dropped, and its last value need never be computed.
 *
 * Most results are dropped before they leave the tape. So the graph makes their buffers itself, and
 * uses those again. */
#ifndef CLR_GRAPH_PENDING_H
#define CLR_GRAPH_PENDING_H

#include "base/brief_lock.h"
#include "graph/graph.h"
#include "runtime/deferral.h"

typedef struct clr_graph {
    claret_queue *queue; /* retained while it is_pending */
    /* Held, perhaps more than once, by the thread that is submitting work. It keeps runs in order.
     * It is taken before clr_graph_lock. */
    pthread_mutex_t run_lock;
    claret_buffer *counters; /* for groups that meet, or NULL; under the run lock */

    /* clr_graph_lock guards the rest. */
    clr_tape tape, spare;
    claret_buffer *unused; /* a list, by `next`, of newborn buffers that were dropped */
    size_t unused_count;
    size_t live_results; /* the tape's buffers that are written and not dropped */
    size_t runs;         /* that have taken work from the tape, and not yet ended */
    size_t next_review;  /* the count of statements at which to look for a cut */
    size_t loop_period;  /* of a loop whose earlier turns have been taken from it, or 0 */
    uint64_t era;        /* in which the tape was started */
    uint64_t kept_bytes; /* of newer buffers that only the tape keeps alive */
    uint64_t most_kept;
    bool is_urgent;                /* the tape mentions memory that others can see */
    bool is_pending;               /* it has recorded work that has not all been submitted */
    struct clr_graph *prev, *next; /* among those with pending work */
} clr_graph;

enum { CLR_FIRST_REVIEW = 512, CLR_LOOP_REVIEW = 2048, CLR_LONGEST_TAPE = 4096 };

/* One lock for all graphs. It is held only to append and to detach, never to compile or wait. */
extern clr_brief_lock clr_graph_lock;
extern clr_graph *clr_pending_graphs;

/* What is to be released once the lock is free. */
typedef struct clr_released {
    claret_buffer *buffers; /* a list, by `next` */
    claret_queue *queue;
} clr_released;

/* Gives a buffer that is leaving the tape references to its context and home, if it has none. */
static inline void clr_graph_wean(claret_buffer *root)
{
    if (!root->is_newborn) return;
    claret_context_retain(root->resource.context);
    claret_queue_retain(root->home);
    root->is_newborn = false;
}

/* These two are called under the lock. The first lets go of a buffer, if no work mentions it. The
 * second empties a tape that has no live results, and lets go of the queue unless work is running.
 */
void clr_graph_disown(clr_released *released, claret_buffer *root);
void clr_graph_discard(clr_released *released, clr_graph *graph);
/* Unlocks, and then releases. */
void clr_graph_unlock(clr_released *released);

/* run.c: the hooks that submit work. */
CLARET_MUST_USE claret_status clr_graph_run_conflicting(clr_resource *root, bool write);
CLARET_MUST_USE claret_status clr_graph_run_queue(claret_queue *queue);
void clr_graph_run_context(const claret_context *context);

#endif
