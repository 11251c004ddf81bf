/* A stage with reductions. Its first KEPT loops select a result, and the others run over that
 * result's elements, in the order that plan/order.c fixes. A row is passed over once in each phase,
 * and a later phase may use the totals of the earlier ones. Then the stage concludes: it works on
 * the results, and stores them.
 *
 * Each row of TOTALS is X(number, phase, reducer). Along a row, the lanes are running totals of one
 * result. Down columns, each lane is a result. */

#define KEPT_PIECES ((Count)PLAN(0))
#define LENGTH ((Count)PLAN(1))
#define SPAN ((Count)PLAN(2))
#define SPLITS ((Count)PLAN(3))
#define BLOCKS ((Count)PLAN(4))
#define TEAM_BITS ((int)PLAN(5)) /* on a GPU */
#define SHARE PLAN(5)            /* on a CPU */

#define START(k, own_phase, R)                                                                     \
    if (phase == own_phase) sum->of##k[l] = neutral_##R();
#define FOLD(k, own_phase, R)                                                                      \
    if (phase == own_phase) sum->of##k[l] = combine_##R(sum->of##k[l], sum->of##k[l + distance]);

/* A CPU's running totals are put aside after so many additions, so that sums stay accurate. */
#define CPU_RUN (DOWN_COLUMNS ? 16 : 32)
#define PUT_ASIDE(k, own_phase, R)                                                                 \
    if (phase == own_phase) {                                                                      \
        aside->of##k[l] = is_first ? sum->of##k[l] : combine_##R(aside->of##k[l], sum->of##k[l]);  \
        sum->of##k[l] = neutral_##R();                                                             \
    }
#define TAKE_BACK(k, own_phase, R)                                                                 \
    if (phase == own_phase) sum->of##k[l] = combine_##R(aside->of##k[l], sum->of##k[l]);

INLINE void OWN(visit)(int phase, Words w, MEMORY, const Index *at, int count, OWN(Totals) * sum,
                       int lane)
{
    if (phase == 0) OWN(phase0)(w, memory, at, count, sum, lane);
#if PHASES > 1
    if (phase == 1) OWN(phase1)(w, memory, at, count, sum, lane);
#endif
#if PHASES > 2
    if (phase == 2) OWN(phase2)(w, memory, at, count, sum, lane);
#endif
#if PHASES > 3
    if (phase == 3) OWN(phase3)(w, memory, at, count, sum, lane);
#endif
}

/* Leaves the total of the first `lanes` in the first. */
INLINE void OWN(fold)(int phase, OWN(Totals) * sum, const int lanes)
{
    UNROLLED (int distance = 4; distance > 0; distance /= 2) {
        UNROLLED (int l = 0; l < 4; l++)
            if (l < distance && distance < lanes) {
                TOTALS(FOLD)
            }
    }
}

#if GPU_SHAPE

#define RESULT_LANES (DOWN_COLUMNS ? WIDTH : 1)
#define PACK (DOWN_COLUMNS ? 1 : ACCUMULATORS)
#define DECLARE_SHARED(k, own_phase, R) Total_##R of##k[GROUP * RESULT_LANES];
typedef struct {
    TOTALS(DECLARE_SHARED) char unused;
} OWN(Shared);

/* Takes the `count` elements from this one on, or down columns this one of each result. */
INLINE void OWN(visit_pack)(int phase, Words w, MEMORY, Index *at, Count element, int count,
                            OWN(Totals) * sum)
{
#if DOWN_COLUMNS || WIDTH == ACCUMULATORS
    OWN(locate)(at, w, KEPT, NDIM, element);
    OWN(visit)(phase, w, memory, at, DOWN_COLUMNS ? WIDTH : count, sum, 0);
#else
    /* A pack may run from one turn of an outer loop into the next. */
    UNROLLED (int lane = 0; lane < ACCUMULATORS; lane++) {
        OWN(locate)(at, w, KEPT, NDIM, element + lane);
        if (lane < count) OWN(visit)(phase, w, memory, at, 1, sum, lane);
    }
#endif
}

INLINE void OWN(visit_span)(int phase, Words w, MEMORY, Index *at, Count split, int member,
                            OWN(Totals) * sum)
{
    Count stride = PACK << TEAM_BITS, element = split * SPAN + member * PACK;
    Count end = min((split + 1) * SPAN, LENGTH);
#if BATCH > 1
    /* With no branch between them, these packs are all loaded at once. */
    for (; element + (BATCH - 1) * stride + PACK <= end; element += BATCH * stride) {
        UNROLLED (int k = 0; k < BATCH; k++)
            OWN(visit_pack)(phase, w, memory, at, element + k * stride, PACK, sum);
    }
#endif
    _Pragma("nounroll") for (; element < end; element += stride)
        OWN(visit_pack)(phase, w, memory, at, element, (int)min(end - element, (Count)PACK), sum);
}

#define OFFER(k, own_phase, R)                                                                     \
    if (phase == own_phase) shared->of##k[l * GROUP + self] = sum->of##k[l];
#define ACCEPT(k, own_phase, R)                                                                    \
    if (phase == own_phase)                                                                        \
        sum->of##k[l] =                                                                            \
            combine_##R(sum->of##k[l], shared->of##k[l * GROUP + self + distance * spacing]);
#define LEARN(k, own_phase, R)                                                                     \
    if (phase == own_phase) sum->of##k[0] = shared->of##k[self - member];

/* Leaves the team's totals with its first member, or with all if another phase follows. Members are
 * `spacing` work-items apart. */
INLINE void OWN(combine_team)(int phase, Words w, OWN(Totals) * sum, local OWN(Shared) * shared,
                              int member, int spacing)
{
    int self = get_local_id(0);
    for (int distance = phase < TOTAL_PHASES ? (1 << TEAM_BITS) / 2 : 0; distance > 0;
         distance /= 2) {
        if (member >= distance && member < 2 * distance) {
            UNROLLED (int l = 0; l < RESULT_LANES; l++) {
                TOTALS(OFFER)
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < distance) {
            UNROLLED (int l = 0; l < RESULT_LANES; l++) {
                TOTALS(ACCEPT)
            }
        }
    }
}

INLINE void OWN(tell_team)(int phase, OWN(Totals) * sum, local OWN(Shared) * shared, int member)
{
    const int self = get_local_id(0), l = 0;
    if (member == 0) {
        TOTALS(OFFER)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    TOTALS(LEARN)
}

#define RUN_PHASE(number)                                                                          \
    UNROLLED (int l = 0, phase = number; l < ACCUMULATORS; l++) {                                  \
        TOTALS(START)                                                                              \
    }                                                                                              \
    if (is_active) OWN(visit_span)(number, w, memory, at, split, member, sum);                     \
    OWN(fold)(number, sum, PACK);                                                                  \
    OWN(combine_team)(number, w, sum, shared, member, DOWN_COLUMNS ? teams : 1)

/* A team of work-items shares each result. Neighbours always read neighbouring packs: they are
 * members of one team along a row, and of different teams down columns. */
INLINE void OWN(run)(Words w, MEMORY, Count group, local OWN(Shared) * shared)
{
    int self = get_local_id(0), teams = GROUP >> TEAM_BITS;
#if DOWN_COLUMNS
    int member = self / teams, team = self & (teams - 1);
    Count split = group / BLOCKS, block = group % BLOCKS;
#else
    int member = self & ((1 << TEAM_BITS) - 1), team = self >> TEAM_BITS;
    Count split = PHASES > 1 ? 0 : group % SPLITS, block = PHASES > 1 ? group : group / SPLITS;
#endif
    bool is_active = block * teams + team < KEPT_PIECES;
    Index at[NDIM + 1];
    OWN(locate)(at, w, 0, KEPT, block * teams + team);
    at[NDIM] = split;
    OWN(Totals) totals, *sum = &totals;
    RUN_PHASE(0);
#if PHASES > 1
    OWN(tell_team)(0, sum, shared, member);
    RUN_PHASE(1);
#endif
#if PHASES > 2
    OWN(tell_team)(1, sum, shared, member);
    RUN_PHASE(2);
#endif
#if PHASES > 3
    OWN(tell_team)(2, sum, shared, member);
    RUN_PHASE(3);
#endif
#if PHASES > TOTAL_PHASES
    /* A row's results may overwrite what the rest of its team is still loading. */
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    if (is_active && member == 0) OWN(conclude)(w, memory, at, RESULT_LANES, sum, 0);
}

#undef RESULT_LANES
#undef PACK

#elif DOWN_COLUMNS

/* Neighbouring pieces of results make a strip, so that memory is read in long lines. */
INLINE void OWN(run_strip)(Words w, MEMORY, Count first, Count split)
{
    const int phase = 0, pieces = min(KEPT_PIECES - first, (Count)BATCH);
    const int count = (int)min(EXTENT(LANE_LOOP), (Index)WIDTH);
    OWN(Totals) strip[BATCH], earlier[BATCH];
    Index corner[NDIM + 1], at[NDIM + 1];
    OWN(locate)(corner, w, 0, KEPT, first);
    OWN(locate)(corner, w, KEPT, NDIM, split * SPAN);
    corner[NDIM] = split;
    for (OWN(Totals) *sum = strip; sum < strip + pieces; sum++)
        EACH (l) {
            TOTALS(START)
        }
    const long length = min(SPAN, LENGTH - split * SPAN);
    for (long done = 0; done < length; done++) {
        for (int k = 0; done && done % CPU_RUN == 0 && k < pieces; k++) {
            OWN(Totals) *sum = &strip[k], *aside = &earlier[k];
            bool is_first = done == CPU_RUN;
            EACH (l) {
                TOTALS(PUT_ASIDE)
            }
        }
        UNROLLED (int loop = 0; loop <= NDIM; loop++)
            at[loop] = corner[loop];
        for (int k = 0; k < pieces; k++) {
            OWN(phase0)(w, memory, at, OWN(count_lanes)(at, w), &strip[k], 0);
            OWN(advance)(at, w, 0, KEPT, 1);
        }
        OWN(advance)(corner, w, KEPT, NDIM, 1);
    }
    for (int k = 0; k < pieces; k++) {
        OWN(Totals) *sum = &strip[k], *aside = &earlier[k];
        if (length > CPU_RUN)
            EACH (l) {
                TOTALS(TAKE_BACK)
            }
        OWN(conclude)(w, memory, corner, OWN(count_lanes)(corner, w), sum, 0);
        OWN(advance)(corner, w, 0, KEPT, 1);
    }
}

/* Strips of one split come together, since short columns share their lines of memory. */
INLINE void OWN(run)(Words w, MEMORY, Count group)
{
    Count task = group * SHARE;
    for (Count end = min(task + SHARE, BLOCKS * SPLITS); task < end; task++)
        OWN(run_strip)(w, memory, task % BLOCKS * BATCH, task / BLOCKS);
}

#else

#define EACH_TOTAL(l, count)                                                                       \
    VECTORISED(count < VECTOR_LANES ? count : VECTOR_LANES) ROLLED_FOR (int l = 0; l < count; l++)

/* Adds a run's totals to the eight that are put aside. */
#define END_RUN(k, own_phase, R)                                                                   \
    if (phase == own_phase) {                                                                      \
        Total_##R *own = run.of##k + l;                                                            \
        Total_##R all = combine_##R(combine_##R(own[0], own[16]), combine_##R(own[8], own[24]));   \
        aside->of##k[l] = is_first ? all : combine_##R(aside->of##k[l], all);                      \
    }
#define PASS_ON(k, own_phase, R)                                                                   \
    if (own_phase < phase) run.of##k[0] = aside->of##k[0];

/* With a constant count, the running totals can stay in registers. */
INLINE void OWN(visit_run)(const int phase, Words w, MEMORY, Index *at, long length,
                           OWN(Totals) * sum)
{
    long done = 0;
#if NDIM == KEPT + 1 && BATCH > 1
    ROLLED_FOR (; done + ACCUMULATORS <= length; done += ACCUMULATORS) {
        UNROLLED (int lane = 0; lane < ACCUMULATORS; lane += VECTOR_LANES) {
            OWN(visit)(phase, w, memory, at, VECTOR_LANES, sum, lane);
            at[LANE_LOOP] += VECTOR_LANES;
        }
    }
#endif
    ROLLED_FOR (; done < length;) {
        int lane = NDIM == KEPT + 1 ? 0 : done % ACCUMULATORS;
        int count =
            min(min(length - done, (long)ACCUMULATORS - lane), EXTENT(LANE_LOOP) - at[LANE_LOOP]);
        OWN(visit)(phase, w, memory, at, count, sum, lane);
        OWN(advance)(at, w, KEPT, NDIM, count);
        done += count;
    }
}

INLINE void OWN(run_phase)(const int phase, Words w, MEMORY, Index *at, OWN(Totals) * aside)
{
    const long first = at[NDIM] * SPAN, length = min(SPAN, LENGTH - first);
    OWN(locate)(at, w, KEPT, NDIM, first);
    /* An empty row has one run too, which gives the neutral total. */
    ROLLED_FOR (long done = 0; done < max(length, 1L); done += CPU_RUN * ACCUMULATORS) {
        const bool is_first = done == 0;
        OWN(Totals) run, *sum = &run;
        EACH_TOTAL (l, ACCUMULATORS) {
            TOTALS(START)
        }
        TOTALS(PASS_ON);
        OWN(visit_run)(phase, w, memory, at, min(length - done, (long)CPU_RUN * ACCUMULATORS), sum);
        EACH_TOTAL (l, 8) {
            TOTALS(END_RUN)
        }
    }
    OWN(fold)(phase, aside, 8);
}

INLINE void OWN(run)(Words w, MEMORY, Count group)
{
    Count task = group * SHARE;
    Index at[NDIM + 1];
    OWN(locate)(at, w, 0, KEPT, task / SPLITS);
    at[NDIM] = task % SPLITS;
    for (Count end = min(task + SHARE, KEPT_PIECES * SPLITS); task < end; task++) {
        OWN(Totals) sum;
        UNROLLED (int phase = 0; phase < PHASES; phase++)
            OWN(run_phase)(phase, w, memory, at, &sum);
        OWN(conclude)(w, memory, at, 1, &sum, 0);
        if (++at[NDIM] < SPLITS) continue;
        at[NDIM] = 0;
        OWN(advance)(at, w, 0, KEPT, 1);
    }
}

#endif

#undef SHARE
