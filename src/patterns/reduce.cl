/* Reduce. The first KEPT loops select a result, and the others run over its elements; reduce.c says
 * how they are divided. The last operand's lanes are the snippet's totals. */

typedef struct {
    long kept_packs;
    long steps, whole_steps;
    long span, splits, split_stride;
    long blocks;
    long team;
    ulong parameter;
} Plan;
DEFINE_ARGUMENTS;

#define DOWN_COLUMNS (LANE_AXIS < KEPT)
#define RESULT_LANES (DOWN_COLUMNS ? LANES : 1)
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
    if (!DOWN_COLUMNS && count < LANES) {
        EACH_LANE (l)
            if (l >= count) TOTALS(pack)[l] = neutral();
    }
    add_lanes(sum, TOTALS(pack));
}

/* Along a row, leaves the total of all lanes in the first. */
INLINE void fold_lanes(Total *sum)
{
#if !DOWN_COLUMNS
    UNROLLED (int half_width = LANES / 2; half_width > 0; half_width /= 2) {
        UNROLLED (int l = 0; l < LANES / 2; l++)
            if (l < half_width) sum[l] = combine(sum[l], sum[l + half_width]);
    }
#endif
}

INLINE void write_totals(const Total *sum, const Plan *plan, const Operands *operands, Place place,
                         Index split)
{
    int count = DOWN_COLUMNS ? lanes_along(operands, &place, LANE_AXIS) : 1;
    UNROLLED (int axis = KEPT; axis < NDIM; axis++)
        place.along[axis] = 0;
    global uchar *address = operands->first[LAST_OUTPUT] +
                            offset_at(operands, LAST_OUTPUT, &place) + split * plan->split_stride;
    Index stride = (Index)operands->geometry.strides[(LAST_OUTPUT)*NDIM + KEPT - 1];
    EACH_LANE (l)
        if (l < RESULT_LANES && l < count) {
            if (plan->splits > 1)
                ELEMENT(Total, l) = sum[l];
            else
                ELEMENT(Result, l) = finish(sum[l], plan->parameter);
        }
}

#if GPU_SHAPE

/* Loads a batch at once, and combines it as a tree. */
INLINE void add_batch(Total *sum, const Operands *operands, Place place, Count step, Count team)
{
    Pack pack[BATCH];
    UNROLLED (int k = 0; k < BATCH; k++) {
        locate(&place, operands, KEPT, NDIM, step + k * team);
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

INLINE void add_span(Total *sum, const Plan *plan, const Operands *operands, Place place,
                     Count split, Count member)
{
    Count team = 1 << plan->team, first = split * (Count)plan->span, step = first + member;
    Count end = min(first + (Count)plan->span, (Count)plan->steps);
    Count whole_end = min(end, (Count)plan->whole_steps);
    for (; step + (BATCH - 1) * team < whole_end; step += BATCH * team)
        add_batch(sum, operands, place, step, team);
    for (; step < end; step += team) {
        locate(&place, operands, KEPT, NDIM, step);
        add_pack(sum, operands, &place, lanes_along(operands, &place, LANE_AXIS));
    }
}

/* Leaves the team's total with its first member. Members are `spacing` work-items apart. */
INLINE void add_team(Total *sum, local Total *shared, int team, int member, int spacing)
{
    int self = get_local_id(0);
    for (int distance = team / 2; distance > 0; distance /= 2) {
        if (member >= distance && member < 2 * distance) {
            UNROLLED (int l = 0; l < RESULT_LANES; l++)
                shared[l * GROUP + self] = sum[l];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < distance) {
            UNROLLED (int l = 0; l < RESULT_LANES; l++)
                sum[l] = combine(sum[l], shared[l * GROUP + self + distance * spacing]);
        }
    }
}

/* A team of work-items shares each result. Neighbours always read neighbouring packs: they are
 * members of one team along a row, and of different teams down columns. */
KERNEL reduce(PARAMETERS)
{
    local Total shared[GROUP * RESULT_LANES];
    UNPACK;
    int self = get_local_id(0), team = 1 << plan.team, teams = GROUP >> plan.team;
    Count group = get_group_id(0);
#if DOWN_COLUMNS
    int member = self / teams, own_team = self & (teams - 1);
    Count split = group / (Count)plan.blocks, block = group % (Count)plan.blocks;
#else
    int member = self & (team - 1), own_team = self >> plan.team;
    Count split = group % (Count)plan.splits, block = group / (Count)plan.splits;
#endif
    Count kept = block * teams + own_team;
    bool active = kept < (Count)plan.kept_packs;
    Place place;
    locate(&place, &operands, 0, KEPT, kept);

    Total sum[LANES];
    EACH_LANE (l)
        sum[l] = neutral();
    if (active) add_span(sum, &plan, &operands, place, split, member);
    fold_lanes(sum);
    add_team(sum, shared, team, member, DOWN_COLUMNS ? teams : 1);
    if (active && member == 0) write_totals(sum, &plan, &operands, place, split);
}

#else

#define RUN 16
/* Enough for the longest span: twice the largest row_run or column_run, or what the bound on
 * scratch asks. */
#define LEVELS 10

/* Neighbouring packs of results, walked together so that memory is read in long lines. */
typedef struct {
    Total packs[BATCH][LANES];
} Strip;

INLINE void add_run(Strip *sum, int width, const Operands *operands, Place *place, int steps)
{
    for (int k = 0; k < width; k++)
        EACH_LANE (l)
            sum->packs[k][l] = neutral();
    for (; steps > 0; steps--) {
        Place across = *place;
        for (int k = 0; k < width; k++) {
            /* Apart, a whole pack goes from memory to the sum without a stop on the stack. */
            int count = lanes_along(operands, &across, LANE_AXIS);
            if (count == LANES)
                add_pack(sum->packs[k], operands, &across, LANES);
            else
                add_pack(sum->packs[k], operands, &across, min(count, LANES - 1));
            advance(&across, operands, 0, KEPT);
        }
        advance(place, operands, KEPT, NDIM);
    }
}

/* Runs of packs are added in turn, and the runs pairwise: level k holds the total of 2^k runs, and
 * carries as a binary counter does. */
INLINE void add_span(Strip *sum, int width, const Plan *plan, const Operands *operands, Place place,
                     long split)
{
    Strip levels[LEVELS];
    long first = split * plan->span, left = min(plan->span, plan->steps - first);
    locate(&place, operands, KEPT, NDIM, first);
    for (int runs = 0;; runs++, left -= RUN) {
        add_run(sum, width, operands, &place, min(left, (long)RUN));
        bool is_last = left <= RUN;
        int level = 0;
        for (; is_last ? runs >> level : runs >> level & 1; level++)
            for (int k = 0; k < width && runs >> level & 1; k++)
                add_lanes(sum->packs[k], levels[level].packs[k]);
        if (is_last) return;
        for (int k = 0; k < width; k++)
            EACH_LANE (l)
                levels[level].packs[k][l] = sum->packs[k][l];
    }
}

/* Pieces of one split come together, since short columns share their lines of memory. */
KERNEL reduce(PARAMETERS)
{
    UNPACK;
    long first = get_global_id(0) * plan.team;
    long split = first / plan.blocks, block = first % plan.blocks;
    for (long left = plan.team; left > 0 && split < plan.splits; left--) {
        int width = BATCH == 1 ? 1 : min(plan.kept_packs - block * BATCH, (long)BATCH);
        Place place;
        Strip sum;
        locate(&place, &operands, 0, KEPT, block * BATCH);
        add_span(&sum, width, &plan, &operands, place, split);
        for (int k = 0; k < width; k++) {
            fold_lanes(sum.packs[k]);
            write_totals(sum.packs[k], &plan, &operands, place, split);
            advance(&place, &operands, 0, KEPT);
        }
        block = block + 1 < plan.blocks ? block + 1 : 0;
        split += block == 0;
    }
}

#endif
