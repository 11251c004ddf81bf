/* Running totals by the combiner of any reduction. */
#ifndef CLR_OPS_ARITHMETIC_SCAN_H
#define CLR_OPS_ARITHMETIC_SCAN_H

#include "expr/tree.h"

#include <claret/scan.h>

/* `reduction` is a node that reduces; its axes and the options' dtype are ignored. */
CLARET_MUST_USE claret_status clr_running_totals(claret_array **out, claret_queue *queue,
                                                 const claret_expr *reduction,
                                                 const claret_cumulative_options *options);

#endif
