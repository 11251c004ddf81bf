/* PoCL up to 5 counts the users of a kernel's machine code in a table, which has an entry for each
 * wider grid, for an offset, and for a binary that was read. A launch that ends takes its count
 * from the entry that was used last, which need not be its own, and the driver aborts when that has
 * none. So on that driver, launches of one program overlap only if their grids are the same, and
 * its binary is read only while none runs. The table is the process's, so this spans contexts. */
#ifndef CLR_RUNTIME_LAUNCH_ORDER_H
#define CLR_RUNTIME_LAUNCH_ORDER_H

#include "runtime/timeline.h"

/* Hashes. Zeros stand for another library's kernels, of which nothing is known. */
typedef struct clr_launch_key {
    uint64_t program, grid;
} clr_launch_key;

/* For a timeline on that driver, from its start to its end. */
CLARET_MUST_USE claret_status clr_launch_log_open(clr_timeline *timeline, cl_context context);
void clr_launch_log_close(clr_timeline *timeline);

/* Puts the timeline's next command behind the launches that it must not overlap. Whatever the
 * result, no other launch is admitted until clr_launches_resume. */
CLARET_MUST_USE claret_status clr_launch_admit(clr_timeline *timeline, clr_launch_key key);
/* After the enqueue of an admitted launch, which has this number. */
void clr_launch_log_add(clr_timeline *timeline, clr_launch_key key, uint64_t number);

/* Admits no launch until clr_launches_resume, and says whether those of the program have ended. */
bool clr_launches_suspend(uint64_t program, bool wait);
void clr_launches_resume(void);

#endif
