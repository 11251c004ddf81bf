/* A failure of queued work, kept until a later wait reports it, perhaps on another thread. NULL
 * stands for no failure. */
#ifndef CLR_RUNTIME_FAILURE_H
#define CLR_RUNTIME_FAILURE_H

#include "base/refs.h"
#include "driver/opencl.h"

/* One cause is one object, shared by every command that it stops. */
typedef struct clr_failure {
    clr_refs refs;
    claret_status status;
    int opencl_code;
    /* The threads whose waits have returned it. A full list stands for all threads. The submit
     * lock guards it. */
    uint64_t told[16];
    size_t told_count;
    const char *message;
    bool is_deferred; /* It matters only as long as a result that it left without a value does. */
} clr_failure;

/* These never fail: without memory, the failure is the lack of it. */
clr_failure *clr_failure_create(claret_status status, const char *message);
/* Copies this thread's last failure, or gives NULL for a status of zero. */
clr_failure *clr_failure_capture(claret_status status);
/* The same, for work that was deferred. */
clr_failure *clr_failure_capture_deferred(claret_status status);
void clr_failure_release(clr_failure *failure);

/* Makes it this thread's last failure, and returns its status. */
claret_status clr_failure_raise(const clr_failure *failure);
/* Stores a new reference, unless `*kept` has a failure already. */
void clr_failure_keep_first(clr_failure **kept, clr_failure *failure);

/* A number for this thread, which is never 0 and never another thread's. */
uint64_t clr_this_thread(void);
/* Notes that a wait on this thread has returned it. */
void clr_failure_tell(clr_failure *failure);
bool clr_failure_is_known_to(const clr_failure *failure, uint64_t thread);

/* The first causes that no wait on a queue has returned. */
typedef struct clr_unreported {
    clr_failure *items[8];
    size_t count;
    clr_failure *dismissed; /* the last returned, which may be about to stop more commands */
} clr_unreported;

void clr_unreported_add(clr_unreported *list, clr_failure *failure);
/* Takes it off the list, because a wait for an event has returned it. */
void clr_unreported_dismiss(clr_unreported *list, clr_failure *failure);
/* Lets a dismissed failure be reported again, because a new command is about to fail by it. */
void clr_unreported_expect(clr_unreported *list, const clr_failure *failure);
/* Raises the first that still matters, and dismisses all. */
CLARET_MUST_USE claret_status clr_unreported_take(clr_unreported *list);
void clr_unreported_free(clr_unreported *list);

#endif
