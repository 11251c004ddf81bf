/* A profile: a snapshot of the times that queues have recorded, with its rows sorted
 * for reading. */
#ifndef CLR_PROFILE_PROFILE_H
#define CLR_PROFILE_PROFILE_H

#include "base/refs.h"
#include "profile/ledger.h"

struct claret_profile {
    clr_refs refs;
    claret_profile_info info;
    clr_ledger ledger; /* its calls are in order of queue, and then of start */
    claret_profile_row rows[];
};

/* Takes over the ledger, also on failure. */
CLARET_MUST_USE claret_status clr_profile_create(claret_profile **out, clr_ledger *ledger);

/* Whether CLARET_PROFILE asks for a report at exit, which this then arranges. */
CLARET_MUST_USE claret_status clr_profile_for_process(bool *wanted);

#endif
