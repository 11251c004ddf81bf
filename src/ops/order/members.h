/* Membership of a set, by a table that the device builds without sorting or waiting. */
#ifndef CLR_OPS_ORDER_MEMBERS_H
#define CLR_OPS_ORDER_MEMBERS_H

#include "ops/work.h"

/* Whether each element equals one of the members, of which there are some, in the elements' dtype.
 */
CLARET_MUST_USE claret_status clr_find_members(claret_value *out, clr_work *work,
                                               const claret_array *elements, claret_value members);

#endif
