/* Keeps launches apart on a driver that has the quirk `miscounts_launches`. There, launches of one
 * program may overlap only if their grids are the same, and its binary may be read only while none
 * runs. The driver's counts belong to the process, so this order spans contexts. */
#ifndef CLR_RUNTIME_LAUNCH_ORDER_H
#define CLR_RUNTIME_LAUNCH_ORDER_H

#include "runtime/timeline.h"

/* Hashes of a launch's program and grid. Zeros stand for another library's kernels, of which
 * nothing is known. */
typedef struct clr_launch_key {
    uint64_t program, grid;
} clr_launch_key;

/* A timeline on such a driver has a log for all of its life. */
CLARET_MUST_USE claret_status clr_launch_log_open(clr_timeline *timeline, cl_context context);
void clr_launch_log_close(clr_timeline *timeline);

/* Puts the timeline's next command behind the launches that it must not overlap. Whatever the
 * result, no other launch is admitted until clr_launches_resume. */
CLARET_MUST_USE claret_status clr_launch_admit(clr_timeline *timeline, clr_launch_key key);
/* Logs an admitted launch after its enqueue, which gave it this number. */
void clr_launch_log_add(clr_timeline *timeline, clr_launch_key key, uint64_t number);

/* Admits no launch until clr_launches_resume, and says whether those of the program have ended. */
bool clr_launches_suspend(uint64_t program, bool wait);
void clr_launches_resume(void);

#endif
