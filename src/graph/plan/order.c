/* Divides a reduction among work-items. Runs of additions stay short, so that a sum of floats is as
 * good as a pairwise one, and partial totals take under 1% of the operand's size. */
#include "graph/plan/order.h"

#include "base/alloc.h"

enum {
    LONGEST_UNROLLED = 16,
    FEWEST_UNROLLED = 64, /* results; fewer are not worth a kernel for each length */
    LEAST_GPU_RUN = 8,    /* turns of a work-item; fewer are not worth another pass */
    SPARSE_FILLING = 4, /* a device with that many times fewer groups than keep it busy is in use */
    /* Where groups meet, a pass costs less than more turns of so few groups. */
    FEW_GROUPS = 4,
    LONGEST_LONE_RUN = 4,
    LONG_ROW = 1 << 14,
    LONGEST_CACHED_ROW = 1 << 17,
    LEAST_SPAN = 128,
    LEAST_CPU_COLUMNS = 8, /* fewer would leave most of a vector empty */
    CPU_ROW_SPAN = 32768,
    CPU_COLUMN_SPAN = 256,
};

bool clr_is_short_reduction(const clr_domain *domain, clr_reducer_kind reducer)
{
    int64_t length = clr_domain_count(domain, domain->reduced);
    bool is_plain = clr_total_form_of(reducer) == CLR_TOTAL_BARE &&
                    (reducer.finish == CLR_AS_IT_IS || !clr_is_complex(reducer.total));
    return is_plain && length >= 1 && length <= LONGEST_UNROLLED &&
           (length == 1 || clr_domain_count(domain, ~domain->reduced) >= FEWEST_UNROLLED);
}

/* The elements that lie side by side, and belong to different results. */
static int64_t count_columns(const clr_domain *domain)
{
    int64_t columns = 1;
    for (int axis = domain->ndim; axis-- > 0 && !(domain->reduced >> axis & 1);)
        columns *= domain->extents[axis];
    return columns;
}

bool clr_has_few_columns(const clr_domain *domain)
{
    int last = domain->ndim - 1;
    return last > 0 && domain->reduced >> (last - 1) == 1 &&
           domain->extents[last] <= CLR_MOST_SIBLING_COLUMNS &&
           domain->extents[last - 1] >= LEAST_SPAN;
}

static void divide_for_gpu(clr_reduce_order *order, const clr_tuning *tuning)
{
    /* Rows that are passed over again are still in the cache only if few are under way at once. */
    int64_t units = tuning->busy_groups / tuning->groups_per_unit;
    if (!order->down_columns && order->length >= LONG_ROW && order->length <= LONGEST_CACHED_ROW &&
        order->results >= units)
        order->group = tuning->long_row_group;
    int group = order->group, pack = CLR_GPU_ACCUMULATORS;
    int64_t packs = order->down_columns ? order->length : clr_divide_up(order->length, pack);
    int64_t results = order->down_columns ? clr_divide_up(order->results, pack) : order->results;
    int across =
        order->down_columns ? clr_power_of_two(results, CLR_MIN(tuning->column_width, group)) : 1;
    order->team = clr_power_of_two(clr_divide_up(packs, 4), group / across);
    /* A team along a row should read whole sectors of memory. */
    if (!order->down_columns) order->team = CLR_MAX(order->team, clr_power_of_two(packs, 2));

    int64_t turns = clr_divide_up(packs, order->team);
    int64_t groups = clr_divide_up(results, group / order->team);
    int64_t most = order->down_columns ? tuning->column_run : tuning->row_run;
    int64_t busy = tuning->busy_groups / (order->down_columns ? 1 : 8);
    /* Work that is split anyway is spread over the whole device, however little there is. */
    int64_t least =
        CLR_MIN(clr_divide_up(turns * groups * SPARSE_FILLING, tuning->busy_groups), LEAST_GPU_RUN);
    int64_t run = CLR_MIN(CLR_MAX(turns / clr_divide_up(tuning->busy_groups, groups), least), most);
    int64_t longest_unsplit = order->down_columns ? CLR_MIN(LEAST_GPU_RUN, most) : most;
    if (groups >= busy) longest_unsplit = 2 * most;
    if (tuning->meeting_groups && groups <= FEW_GROUPS && !order->down_columns)
        longest_unsplit = CLR_MIN(LONGEST_LONE_RUN, most);
    if (turns <= longest_unsplit) run = turns;
    order->span = CLR_MAX(run * order->team * (order->down_columns ? 1 : pack), LEAST_SPAN);
}

clr_reduce_order clr_reduce_order_of(const clr_domain *domain, const clr_tuning *tuning)
{
    clr_reduce_order order = {.results = clr_domain_count(domain, ~domain->reduced),
                              .length = clr_domain_count(domain, domain->reduced),
                              .down_columns = count_columns(domain) >=
                                              (tuning->gpu_shape ? 2 : LEAST_CPU_COLUMNS),
                              .group = tuning->reduce_group,
                              .team = 1};
    if (tuning->gpu_shape)
        divide_for_gpu(&order, tuning);
    else if (order.down_columns)
        order.span = CPU_COLUMN_SPAN;
    else
        order.span = CPU_ROW_SPAN;
    order.splits = CLR_MAX(clr_divide_up(order.length, order.span), 1);
    return order;
}
