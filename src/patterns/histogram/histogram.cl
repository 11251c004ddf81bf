/* Histogram. A Weight is PARTS numbers of type Part, which is unsigned for integers. */

typedef struct {
    long packs, bins;
    long share;  /* packs for each work-item */
    long copies; /* of the bins: in a group's local memory, or one for each work-item on a CPU */
    long copy_stride;
    long merging;
} Plan;
DEFINE_ARGUMENTS;

#define BINS(pack) LANES_OF(pack, FIRST_OUTPUT)
#if WEIGHTED
#define WEIGHT(pack, l) LANES_OF(pack, LAST_OUTPUT)[l]
#else
#define WEIGHT(pack, l) ((Weight)1)
#endif

#if GPU_SHAPE

#define JOIN_NAMES(a, b) a##b
#define ADD_TO(space, T) JOIN_NAMES(claret_atomic_add_##space, T)
#define EACH_PART(p) UNROLLED (int p = 0; p < PARTS; p++)

/* A group counts in 32 bits. */
#if WEIGHTED
#define Sum Part
#else
#define Sum uint
#endif

/* A group adds in local memory first. Few bins have several copies there, so that lanes seldom
 * meet. Among many, the first to come claims a slot: a bin that is much in demand will have one. */
typedef struct {
    Sum sum[SLOTS][PARTS];
    uint owner[CLAIMED ? SLOTS : 1]; /* a bin plus one */
} Slots;

INLINE int find_slot(local Slots *slots, const Plan *plan, long bin)
{
    if (!CLAIMED) return (int)bin * (int)plan->copies + (get_local_id(0) & (plan->copies - 1));
    if (bin >= UINT_MAX) return -1;
    uint name = (uint)bin + 1, slot = mul_hi(name * 0x9E3779B1U, (uint)SLOTS), owner = 0;
    if (INLINE_PTX) owner = ((volatile local uint *)slots->owner)[slot];
    if (!owner) owner = atomic_cmpxchg(&slots->owner[slot], 0, name);
    return !owner || owner == name ? slot : -1;
}

/* Weights for one bin that follow each other in a work-item are added in registers. */
typedef struct {
    long bin;
    Sum sum[PARTS];
} Streak;

INLINE void end_streak(const Streak *streak, local Slots *slots, const Plan *plan,
                       global Part *bins)
{
    if ((ulong)streak->bin >= (ulong)plan->bins) return;
    int slot = find_slot(slots, plan, streak->bin);
    EACH_PART (p) {
        if (slot < 0)
            ADD_TO(, Part)(&bins[streak->bin * PARTS + p], (Part)streak->sum[p]);
        else
            ADD_TO(local_, Sum)(&slots->sum[slot][p], streak->sum[p]);
    }
}

INLINE void add(Streak *streak, long bin, Weight weight, local Slots *slots, const Plan *plan,
                global Part *bins)
{
    union {
        Weight whole;
        Part part[PARTS];
    } given = {weight};
    bool goes_on = bin == streak->bin;
    if (!goes_on) end_streak(streak, slots, plan, bins);
    streak->bin = bin;
    EACH_PART (p)
        streak->sum[p] = (goes_on ? streak->sum[p] : 0) + (WEIGHTED ? (Sum)given.part[p] : 1);
}

INLINE void empty_slots(local const Slots *slots, const Plan *plan, global Part *bins)
{
    int copies = max((int)plan->copies, 1), used = CLAIMED ? SLOTS : (int)plan->bins;
    for (int slot = get_local_id(0); slot < used; slot += GROUP) {
        long bin = CLAIMED ? (long)slots->owner[slot] - 1 : slot;
        EACH_PART (p) {
            Sum sum = 0;
            for (int copy = 0; copy < copies; copy++)
                sum += slots->sum[slot * copies + ((copy + slot) & (copies - 1))][p];
            if (sum != 0) ADD_TO(, Part)(&bins[bin * PARTS + p], (Part)sum);
        }
    }
}

KERNEL histogram(PARAMETERS)
{
    local Slots slots;
    UNPACK;
    global Part *bins = WORKSPACE_IN(&operands, Part, 0);
    for (int slot = get_local_id(0); slot < SLOTS; slot += GROUP) {
        if (CLAIMED) slots.owner[slot] = 0;
        EACH_PART (p)
            slots.sum[slot][p] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    Streak streak = {-1};
    long first = get_group_id(0) * plan.share * GROUP;
    Count end = min(first + plan.share * GROUP, plan.packs);
    for (Count step = first + get_local_id(0); step < end; step += PACKS * GROUP) {
        Pack pack[PACKS];
        int count[PACKS];
        UNROLLED (int k = 0; k < PACKS; k++) {
            Place place;
            locate(&place, &operands, 0, NDIM, step + k * GROUP);
            count[k] = step + k * GROUP < end ? lanes_along(&operands, &place, LANE_AXIS) : 0;
            load(&pack[k], &operands, &place, count[k]);
        }
        UNROLLED (int k = 0; k < PACKS; k++) {
            if (count[k] <= 0) continue;
            compute(&pack[k], &operands);
            EACH_LANE (l)
                if (l < count[k])
                    add(&streak, BINS(pack[k])[l], WEIGHT(pack[k], l), &slots, &plan, bins);
        }
    }
    end_streak(&streak, &slots, &plan, bins);
    barrier(CLK_LOCAL_MEM_FENCE);
    empty_slots(&slots, &plan, bins);
}

#else

INLINE global Weight *copy_of_bins(const Plan *plan, const Operands *operands, long copy)
{
    return copy ? WORKSPACE(Weight, 1) + (copy - 1) * plan->copy_stride : WORKSPACE(Weight, 0);
}

INLINE void merge(const Plan *plan, const Operands *operands, long self)
{
    long share = (plan->bins + plan->copies - 1) / plan->copies;
    global Weight *bins = copy_of_bins(plan, operands, 0);
    for (long copy = 1; copy < plan->copies; copy++) {
        global const Weight *more = copy_of_bins(plan, operands, copy);
        for (long bin = self * share; bin < min((self + 1) * share, plan->bins); bin++)
            bins[bin] += more[bin];
    }
}

/* Each work-item has bins of its own, and the first has the real ones. A second launch merges. */
KERNEL histogram(PARAMETERS)
{
    UNPACK;
    long self = get_global_id(0), first = self * plan.share;
    if (plan.merging) {
        merge(&plan, &operands, self);
        return;
    }
    global Weight *bins = copy_of_bins(&plan, &operands, self);
    for (long bin = 0; bin < (self ? plan.bins : 0); bin++)
        bins[bin] = 0;
    Place place;
    locate(&place, &operands, 0, NDIM, first);
    for (long left = min(plan.share, plan.packs - first); left > 0; left--) {
        Pack pack;
        int count = lanes_along(&operands, &place, LANE_AXIS);
        load(&pack, &operands, &place, count);
        compute(&pack, &operands);
        for (int l = 0; l < count; l++)
            if ((ulong)BINS(pack)[l] < (ulong)plan.bins) bins[BINS(pack)[l]] += WEIGHT(pack, l);
        advance(&place, &operands, 0, NDIM);
    }
}

#endif
