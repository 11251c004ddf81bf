/* Reduce. reduce.c says how the loops are split. The last operand's lanes are the snippet's totals.
 */

typedef struct {
    long steps, whole_steps;
    long span, splits;
    long team;
    ulong parameter;
} Plan;
DEFINE_ARGUMENTS;

#define TOTALS(pack) LANES_OF(pack, LAST_OUTPUT)

INLINE void add_lanes(Total *sum, const Total *more)
{
    EACH_LANE (l)
        sum[l] = combine(sum[l], more[l]);
}

INLINE void add_pack(Total *sum, const Operands *operands, const Place *place, int count)
{
    Pack pack;
    load(&pack, operands, place, count);
    compute(&pack, operands);
    if (count < LANES) {
        EACH_LANE (l)
            if (l >= count) TOTALS(pack)[l] = neutral();
    }
    add_lanes(sum, TOTALS(pack));
}

/* Leaves the total of all lanes in the first. */
INLINE void fold_lanes(Total *sum)
{
    UNROLLED (int half_width = LANES / 2; half_width > 0; half_width /= 2) {
        UNROLLED (int l = 0; l < LANES / 2; l++)
            if (l < half_width) sum[l] = combine(sum[l], sum[l + half_width]);
    }
}

INLINE void write_total(const Total *sum, const Plan *plan, const Operands *operands, Index split)
{
    global uchar *address = operands->first[LAST_OUTPUT];
    const Index stride = sizeof(Total);
    if (plan->splits > 1)
        ELEMENT(Total, split) = sum[0];
    else
        ELEMENT(Result, 0) = finish(sum[0], plan->parameter);
}

#if GPU_SHAPE

/* Loads a batch at once, and combines it as a tree. */
INLINE void add_batch(Total *sum, const Operands *operands, Count step, Count team)
{
    Place place;
    Pack pack[BATCH];
    UNROLLED (int k = 0; k < BATCH; k++) {
        locate(&place, operands, 0, NDIM, step + k * team);
        load(&pack[k], operands, &place, LANES);
    }
    UNROLLED (int k = 0; k < BATCH; k++)
        compute(&pack[k], operands);
    UNROLLED (int width = 1; width < BATCH; width *= 2) {
        UNROLLED (int k = 0; k < BATCH; k++)
            if (k % (2 * width) == 0) add_lanes(TOTALS(pack[k]), TOTALS(pack[k + width]));
    }
    add_lanes(sum, TOTALS(pack[0]));
}

INLINE void add_span(Total *sum, const Plan *plan, const Operands *operands, Count split,
                     Count member)
{
    Count team = 1 << plan->team, first = split * (Count)plan->span, step = first + member;
    Count end = min(first + (Count)plan->span, (Count)plan->steps);
    Count whole_end = min(end, (Count)plan->whole_steps);
    for (; step + (BATCH - 1) * team < whole_end; step += BATCH * team)
        add_batch(sum, operands, step, team);
    for (; step < end; step += team) {
        Place place;
        locate(&place, operands, 0, NDIM, step);
        add_pack(sum, operands, &place, lanes_along(operands, &place, LANE_AXIS));
    }
}

/* The first work-items of a group are a team, and read neighbouring packs of its split. */
KERNEL reduce(PARAMETERS)
{
    local Total shared[GROUP];
    UNPACK;
    int member = get_local_id(0), team = 1 << plan.team;
    Total sum[LANES];
    EACH_LANE (l)
        sum[l] = neutral();
    if (member < team) add_span(sum, &plan, &operands, get_group_id(0), member);
    fold_lanes(sum);
    for (int distance = team / 2; distance > 0; distance /= 2) {
        if (member >= distance && member < 2 * distance) shared[member] = sum[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < distance) sum[0] = combine(sum[0], shared[member + distance]);
    }
    if (member == 0) write_total(sum, &plan, &operands, get_group_id(0));
}

#else

#define RUN 16
/* Enough for the longest span: twice the largest row_run, or what the bound on scratch asks. */
#define LEVELS 10

INLINE void add_run(Total *sum, const Operands *operands, Place *place, int steps)
{
    EACH_LANE (l)
        sum[l] = neutral();
    for (; steps > 0; steps--) {
        /* Apart, a whole pack goes from memory to the sum without a stop on the stack. */
        int count = lanes_along(operands, place, LANE_AXIS);
        if (count == LANES)
            add_pack(sum, operands, place, LANES);
        else
            add_pack(sum, operands, place, min(count, LANES - 1));
        advance(place, operands, 0, NDIM);
    }
}

/* Runs of packs are added in turn, and the runs pairwise: level k holds the total of 2^k runs, and
 * carries as a binary counter does. */
INLINE void add_span(Total *sum, const Plan *plan, const Operands *operands, long split)
{
    Total levels[LEVELS][LANES];
    long first = split * plan->span, left = min(plan->span, plan->steps - first);
    Place place;
    locate(&place, operands, 0, NDIM, first);
    for (int runs = 0;; runs++, left -= RUN) {
        add_run(sum, operands, &place, min(left, (long)RUN));
        bool is_last = left <= RUN;
        int level = 0;
        for (; is_last ? runs >> level : runs >> level & 1; level++)
            if (runs >> level & 1) add_lanes(sum, levels[level]);
        if (is_last) return;
        EACH_LANE (l)
            levels[level][l] = sum[l];
    }
}

KERNEL reduce(PARAMETERS)
{
    UNPACK;
    long first = get_global_id(0) * plan.team;
    for (long split = first; split < min(first + plan.team, plan.splits); split++) {
        Total sum[LANES];
        add_span(sum, &plan, &operands, split);
        fold_lanes(sum);
        write_total(sum, &plan, &operands, split);
    }
}

#endif
