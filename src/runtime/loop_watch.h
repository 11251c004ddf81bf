/* For a driver that ends long loops in silence: kernels report that they were cut short, and the
 * next wait of each thread fails. program/launch/loop_guards.h has the kernels' side. */
#ifndef CLR_RUNTIME_LOOP_WATCH_H
#define CLR_RUNTIME_LOOP_WATCH_H

#include "runtime/context.h"

/* The words of the buffer that every guarded kernel of a context gets. */
enum { CLR_LAST_CUT_LAUNCH, CLR_TURNS_TO_TRY, CLR_WATCH_WORDS };
/* More than a compiler peels off a loop. */
enum { CLR_TRIAL_TURNS = 8 };

/* Numbers a launch of the kernel `name`, and gives that buffer. The submit lock is held. */
cl_int clr_loop_watch_enter(cl_mem *reports, cl_uint *number, claret_context *context,
                            const claret_device *device, const char *name);

/* Fails if a kernel of the context was cut short and this thread has not been told. Any queue may
 * have read that kernel's results, so this does not depend on what was waited for. */
CLARET_MUST_USE claret_status clr_loop_watch_take_failure(claret_context *context);
/* The same question, which leaves the failure for the next wait. */
bool clr_loop_watch_has_failure(claret_context *context);

#endif
