/* Where the work-groups that share a sequence have to meet. */
#ifndef CLR_GRAPH_KERNELS_MEETING_H
#define CLR_GRAPH_KERNELS_MEETING_H

#include "graph/kernels/nest.h"

/* Whether these divided stages, which one launch runs, are more than one group's work. */
bool clr_is_a_meeting(const clr_nest *nests, size_t count);
/* Whether the groups must meet before `nest`, if they last met before `first`. */
bool clr_must_meet(const clr_nest *first, const clr_nest *nest);

#endif
