/* Select: a scan of flags, in two launches. The first counts what each span keeps. Once those
 * counts are summed and the output exists, the second moves the elements. */

typedef struct {
    long steps, whole_steps;
    long span, spans;
    long counting;
} Plan;
DEFINE_ARGUMENTS;

#define FLAGS(pack) LANES_OF(pack, FIRST_OUTPUT)

/* The loops are in C order. */
INLINE long position_of(const Operands *operands, const Place *place)
{
    long position = 0;
    UNROLLED (int axis = 0; axis < NDIM; axis++)
        position = position * operands->geometry.extent[axis] + place->along[axis];
    return position;
}

#if POSITIONS
#define VALUE(pack, place, l) (position_of(&operands, &(place)) + (l))
#else
#define VALUE(pack, place, l) LANES_OF(pack, LAST_OUTPUT)[l]
#endif

INLINE int count_flags(Pack *pack, int count)
{
    int kept = 0;
    EACH_LANE (l)
        kept += FLAGS(*pack)[l] = l < count && FLAGS(*pack)[l];
    return kept;
}

#if GPU_SHAPE

/* A tile is put in order in local memory, so that its writes coalesce. */
KERNEL select_elements(PARAMETERS)
{
    UNPACK;
    global long *counts = WORKSPACE_IN(&operands, long, 0);
    /* The tiles that were counted last are still in the cache. */
    Count number = COUNTING ? get_group_id(0) : plan.spans - 1 - get_group_id(0);
    Tile tile;
    load_tile(&tile, &operands, 0, 0, number, plan.steps, plan.whole_steps);
    Total before[PACKS];
    UNROLLED (int k = 0; k < PACKS; k++) {
        compute(&tile.pack[k], &operands);
        before[k] = count_flags(&tile.pack[k], count_in_tile(&tile, &operands, k));
    }
    local PrefixRoom room;
#if COUNTING
    UNROLLED (int k = 1; k < PACKS; k++)
        before[0] += before[k];
    int kept = group_prefix(before, 0, &room);
    if (SELF == 0) counts[number] = kept;
#else
    local Value staged[GROUP * PACKS * LANES];
    long kept_before = number ? counts[number - 1] : 0;
    int kept = group_prefix(before, 0, &room);
    UNROLLED (int k = 0; k < PACKS; k++) {
        Place place = place_of_pack(&tile, &operands, k);
        int rank = before[k], other = kept + place_in_tile(k, PACKS) * LANES - rank;
        EACH_LANE (l) {
            if (FLAGS(tile.pack[k])[l])
                staged[rank++] = VALUE(tile.pack[k], place, l);
            else if (KEEPS_REST)
                staged[other++] = VALUE(tile.pack[k], place, l);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    global Value *out = WORKSPACE_IN(&operands, Value, 1);
    for (int i = SELF; i < kept; i += GROUP)
        out[kept_before + i] = staged[i];
#if KEEPS_REST
    long first = (long)tile.first * LANES, all = 1;
    UNROLLED (int axis = 0; axis < NDIM; axis++)
        all *= operands.geometry.extent[axis];
    long rest = counts[plan.spans - 1] + first - kept_before - kept;
    for (int i = kept + SELF; i < min(all - first, (long)(GROUP * PACKS * LANES)); i += GROUP)
        out[rest + i] = staged[i];
#endif
#endif
}

#else

/* Returns how many are kept. */
INLINE int evaluate(Pack *pack, const Operands *operands, const Place *place, int count)
{
    load(pack, operands, place, count);
    compute(pack, operands);
    return count_flags(pack, count);
}

INLINE long count_span(const Operands *operands, Place place, long steps)
{
    long kept = 0;
    for (; steps > 0; steps--) {
        Pack pack;
        int count = lanes_along(operands, &place, LANE_AXIS);
        kept += count == LANES ? evaluate(&pack, operands, &place, LANES)
                               : evaluate(&pack, operands, &place, min(count, LANES - 1));
        advance(&place, operands, 0, NDIM);
    }
    return kept;
}

/* Flags are too random to branch on: every element is written, and the next may overwrite it. */
KERNEL select_elements(PARAMETERS)
{
    UNPACK;
    global long *counts = WORKSPACE_IN(&operands, long, 0);
    long span = get_global_id(0), steps = min(plan.span, plan.steps - span * plan.span);
    Place place;
    locate(&place, &operands, 0, NDIM, span * plan.span);
    if (plan.counting) {
        counts[span] = count_span(&operands, place, steps);
        return;
    }
    global Value *out = WORKSPACE_IN(&operands, Value, 1);
    long rank = span ? counts[span - 1] : 0, end = counts[span];
    long other = counts[plan.spans - 1] + position_of(&operands, &place) - rank;
    for (; steps > 0 && (KEEPS_REST || rank < end); steps--) {
        Pack pack;
        int count = lanes_along(&operands, &place, LANE_AXIS);
        int kept = evaluate(&pack, &operands, &place, count);
        if (KEEPS_REST) {
            for (int l = 0; l < count; l++) {
                long flag = FLAGS(pack)[l];
                out[other ^ ((other ^ rank) & -flag)] = VALUE(pack, place, l);
                rank += flag;
                other += 1 - flag;
            }
        } else if (rank + kept == end) {
            for (int l = 0; l < count; l++)
                if (FLAGS(pack)[l]) out[rank++] = VALUE(pack, place, l);
        } else if (kept) {
            UNROLLED (int l = 0; l < LANES; l++) {
                out[rank] = VALUE(pack, place, l);
                rank += FLAGS(pack)[l];
            }
        }
        advance(&place, &operands, 0, NDIM);
    }
}

#endif
