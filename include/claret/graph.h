/* Deferred work. Arithmetic, reductions, copies and assignments are recorded, and run as a few
 * fused kernels when something needs their values. The results are those of running each call at
 * once, to the bit. */
#ifndef CLARET_GRAPH_H
#define CLARET_GRAPH_H

#include <claret/queue.h>

CLARET_BEGIN_DECLS

/* With false, the queue runs each call at once, as all queues do when CLARET_DEFER is 0. */
CLARET_CALL claret_queue_set_defers(claret_queue *queue, bool defers);
/* A queue with an allocator never defers, and nor does one whose OpenCL handle a caller has. */
CLARET_API bool claret_queue_defers(const claret_queue *queue);

/* Describes the kernels that the queue's pending work would become, and why each value that passes
 * between them is stored. It runs nothing. Free the text with claret_free. */
CLARET_CALL claret_queue_explain(char **out, claret_queue *queue);

/* For a binding that keeps its interpreter's lock while it records. The handler runs on the calling
 * thread, with no lock held, when an elementwise operation, a reduction or an assignment is about
 * to compile, allocate or wait. It may run several times in one call, and in other calls too. */
typedef void claret_slow_call_handler(void);
/* For the whole process; NULL removes it. */
CLARET_API void claret_set_slow_call_handler(claret_slow_call_handler *handler);

CLARET_END_DECLS

#endif
