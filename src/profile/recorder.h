/* Collects the times of one queue's commands, as they end, without ever waiting for them. */
#ifndef CLR_PROFILE_RECORDER_H
#define CLR_PROFILE_RECORDER_H

#include "profile/ledger.h"
#include "runtime/queue.h"

/* With `for_process`, the times also go to a ledger that outlives the queue. */
CLARET_MUST_USE claret_status clr_recorder_create(clr_recorder **out, const claret_device *device,
                                                  const clr_timeline *timeline, bool for_process);
/* Call it before the timeline is released. NULL does nothing. */
void clr_recorder_close(clr_recorder *hook);

/* Adds a command whose times are known. A size of 0 says that there are none. */
void clr_recorder_add(clr_recorder *hook, const char *name, const claret_event_times *times);
/* Adds work that ran on the calling thread between two readings of clr_seconds. */
void clr_recorder_add_host(clr_recorder *hook, const char *name, double began, double ended);
/* The commands that this thread sends count as "LABEL: NAME" while this is set. */
extern _Thread_local const char *clr_profile_label;
void clr_recorder_reset(clr_recorder *hook);

/* Adds the commands that have ended. */
CLARET_MUST_USE claret_status clr_recorder_read(clr_ledger *target, clr_recorder *hook);
/* The same for the process, after waiting at most that long. The rest count as untimed. */
CLARET_MUST_USE claret_status clr_recorder_read_process(clr_ledger *target, double seconds);

#endif
