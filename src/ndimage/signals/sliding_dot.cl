/* target[i] = the sum over k of signal[i + k - before] * taps[k], for terms within the signal.
 *
 * A group takes a tile of results and a share of the taps, a chunk at a time. A work-item takes a
 * block of PACKS packs, and slides a ring of the signal's packs through its registers, so that each
 * load serves PACKS products. PACKS is odd, which spreads a GPU's work-items over the banks of
 * local memory. A complex number's PARTS are kept apart. */
#pragma OPENCL FP_CONTRACT ON

#define BLOCK (PACKS * LANES)
#define TILE (BLOCKS * BLOCK)
#define EACH_PART(p) UNROLLED (int p = 0; p < PARTS; p++)

typedef PACK_OF(VALUE) Pack;

/* Starts are in bytes, and strides in parts. */
typedef struct {
    long signal_start, signal_stride, length;
    long taps_start, taps_stride, taps;
    long target_start, results, before;
    long tiles, share;
} Plan;

#if PARTS == 2
#define ADD_PRODUCT(sum, x, w)                                                                     \
    (sum[0] += x[0] * w[0], sum[0] -= x[1] * w[1], sum[1] += x[0] * w[1], sum[1] += x[1] * w[0])
#else
#define ADD_PRODUCT(sum, x, w) (sum[0] += x[0] * w[0])
#endif

INLINE void add_block(local VALUE *totals, local const VALUE *values, local const VALUE *weights,
                      int count)
{
    Pack sums[PACKS][PARTS], ring[PACKS][PARTS];
    UNROLLED (int r = 0; r < PACKS; r++)
        EACH_PART (p)
            sums[r][p] = 0;
    /* Taps that are LANES apart meet the same packs. */
    for (int phase = 0; phase < min(LANES, count); phase++) {
        UNROLLED (int r = 0; r < PACKS - 1; r++)
            EACH_PART (p)
                ring[r][p] = LOAD_PACK(values + p * (TILE + CHUNK) + phase + r * LANES);
        for (int first = phase; first < count; first += BLOCK) {
            UNROLLED (int step = 0; step < PACKS; step++) {
                int k = first + step * LANES;
                if (k >= count) break;
                VALUE weight[PARTS];
                EACH_PART (p) {
                    weight[p] = weights[p * CHUNK + k];
                    ring[(step + PACKS - 1) % PACKS][p] =
                        LOAD_PACK(values + p * (TILE + CHUNK) + k + BLOCK - LANES);
                }
                UNROLLED (int r = 0; r < PACKS; r++)
                    ADD_PRODUCT(sums[r], ring[(step + r) % PACKS], weight);
            }
        }
    }
    UNROLLED (int r = 0; r < PACKS; r++)
        EACH_PART (p) {
            local VALUE *total = totals + p * TILE + r * LANES;
            STORE_PACK(LOAD_PACK(total) + sums[r][p], total);
        }
}

INLINE void load_values(local VALUE *values, global const ELEMENT *signal, const Plan *plan,
                        long first, int count)
{
    if (first >= 0 && first + count <= plan->length && plan->signal_stride == PARTS) {
        global const ELEMENT *from = signal + first * PARTS;
#if GPU_SHAPE
#pragma unroll 8
#endif
        for (int j = ITEM; j < count; j += GROUP)
            EACH_PART (p)
                values[p * (TILE + CHUNK) + j] = from[j * PARTS + p];
        return;
    }
    for (int j = ITEM; j < count; j += GROUP) {
        long at = first + j;
        EACH_PART (p)
            values[p * (TILE + CHUNK) + j] =
                at >= 0 && at < plan->length ? signal[at * plan->signal_stride + p] : 0;
    }
}

#if VALUE_IS_FLOAT
/* The zeros beyond the signal make NaN of a tap that is not finite, so such a total is added up
 * again without them. */
INLINE void mend_total(local VALUE *total, global const ELEMENT *signal, global const ELEMENT *taps,
                       const Plan *plan, long first, long low, long high)
{
    bool is_inside = first + low >= 0 && first + high <= plan->length;
    if (is_inside || !(isnan(total[0]) || isnan(total[(PARTS - 1) * TILE]))) return;
    VALUE sum[PARTS] = {0};
    for (long k = max(low, -first); k < min(high, plan->length - first); k++) {
        global const ELEMENT *x = signal + (first + k) * plan->signal_stride;
        global const ELEMENT *weight = taps + k * plan->taps_stride;
        ADD_PRODUCT(sum, x, weight);
    }
    EACH_PART (p)
        total[p * TILE] = sum[p];
}
#endif

kernel void sliding_dot(Plan plan, global const char *signal_bytes, global const char *taps_bytes,
                        global char *target_bytes)
{
    local VALUE values[PARTS * (TILE + CHUNK)], weights[PARTS * CHUNK], totals[PARTS * TILE];
    global const ELEMENT *signal = (global const ELEMENT *)(signal_bytes + plan.signal_start);
    global const ELEMENT *taps = (global const ELEMENT *)(taps_bytes + plan.taps_start);
    uint part = (uint)get_group_id(0) / (uint)plan.tiles;
    long corner = ((long)get_group_id(0) - part * plan.tiles) * TILE, first = corner - plan.before;
    int results = (int)min((long)TILE, plan.results - corner);
    int blocks = (results + BLOCK - 1) / BLOCK;
    long low = max(part * plan.share, 1 - results - first);
    long high = min(min((part + 1) * plan.share, plan.taps), plan.length - first);

    for (int j = ITEM; j < blocks * BLOCK; j += GROUP)
        EACH_PART (p)
            totals[p * TILE + j] = 0;
    for (long start = low; start < high; start += CHUNK) {
        int count = (int)min((long)CHUNK, high - start);
        load_values(values, signal, &plan, first + start, blocks * BLOCK + count - 1);
        for (int k = ITEM; k < count; k += GROUP)
            EACH_PART (p)
                weights[p * CHUNK + k] = taps[(start + k) * plan.taps_stride + p];
        GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
        for (int block = ITEM; block < blocks; block += GROUP)
            add_block(totals + block * BLOCK, values + block * BLOCK, weights, count);
        GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
    }
#if VALUE_IS_FLOAT
    if (first + low < 0 || first + results + high > plan.length)
        for (int j = ITEM; j < results; j += GROUP)
            mend_total(totals + j, signal, taps, &plan, first + j, low, high);
#endif
    global ELEMENT *target = (global ELEMENT *)(target_bytes + plan.target_start) +
                             (part * plan.results + corner) * PARTS;
    for (int j = ITEM; j < results; j += GROUP)
        EACH_PART (p)
            target[j * PARTS + p] = ELEMENT_IS_BOOL ? totals[j] != 0 : totals[p * TILE + j];
}
