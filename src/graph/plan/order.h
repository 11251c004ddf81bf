/* The order in which a reduction combines its elements. It depends only on the device, and on the
 * operand's shape and its order in memory. So the bits do not depend on what was fused with it. */
#ifndef CLR_GRAPH_PLAN_ORDER_H
#define CLR_GRAPH_PLAN_ORDER_H

#include "expr/reducer.h"
#include "graph/plan/regions.h"
#include "patterns/tuning/tuning.h"

/* Along a row, this many running totals take the elements in turn, in each work-item. */
enum { CLR_GPU_ACCUMULATORS = 4, CLR_CPU_ACCUMULATORS = 32 };

enum { CLR_MOST_SIBLING_COLUMNS = 4 };

typedef struct clr_reduce_order {
    int64_t results, length; /* the length is the number of elements behind each result */
    bool down_columns;       /* neighbours in memory belong to different results */
    int group;               /* of work-items */
    int team;                /* the work-items that share a result, on a GPU */
    int64_t span, splits;    /* so many elements make each of so many partial totals */
} clr_reduce_order;

clr_reduce_order clr_reduce_order_of(const clr_domain *domain, const clr_tuning *tuning);
/* Whether its innermost axis is a short one that it keeps, within a long one that it reduces. */
bool clr_has_few_columns(const clr_domain *domain);
/* Whether the elements are so few that each result takes them one by one, as elementwise work. */
bool clr_is_short_reduction(const clr_domain *domain, clr_reducer_kind reducer);

#endif
