/* Reordering up to eight columns of one element size at once.
 *
 * A device reads 32 bytes or more for each element that it fetches from a random place. So where
 * the order is shuffled, the columns are first packed into rows, and each row is one such fetch. An
 * order that is nearly sorted is faster without. The device decides, so that the host need not
 * wait.
 */

#define EACH_COLUMN(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define INPUT(k) , global const T *restrict in##k
#define OUTPUT(k) , global T *restrict out##k
#define LOAD(k)                                                                                    \
    if (k < columns) row.s##k = in##k[from];
#define STORE(k)                                                                                   \
    if (k < columns) out##k[to] = row.s##k;

enum { SAMPLES = 64, NEAR = 256 };

/* The order has `words` words for each index, of which only the first is not zero. */
kernel void sample_order(ulong count, uint words, global const uint *order, global uint *shuffled)
{
    if (get_global_id(0)) return;
    uint jumps = 0;
    for (ulong k = 0; k < SAMPLES; k++) {
        ulong i = (count - 1) * k / SAMPLES;
        jumps += abs_diff(order[i * words], order[(i + 1) * words]) > NEAR;
    }
    *shuffled = jumps > SAMPLES / 4;
}

kernel void pack_rows(ulong count, uint columns, global const uint *shuffled,
                      global T8 *restrict rows EACH_COLUMN(INPUT))
{
    size_t from = get_global_id(0);
    if (from >= count || !*shuffled) return;
    T8 row = 0;
    EACH_COLUMN(LOAD)
    rows[from] = row;
}

/* An element is `units` of T, and `count` is in units. `shuffled` may be null. */
kernel void gather_rows(ulong count, uint columns, uint units, uint words,
                        global const uint *restrict order, global const uint *shuffled,
                        global const T8 *restrict rows EACH_COLUMN(INPUT) EACH_COLUMN(OUTPUT))
{
    size_t to = get_global_id(0);
    if (to >= count) return;
    size_t from =
        units == 1 ? order[to * words] : order[to / units * words] * (size_t)units + to % units;
    T8 row = 0;
    if (shuffled && *shuffled) {
        row = rows[from];
    } else {
        EACH_COLUMN(LOAD)
    }
    EACH_COLUMN(STORE)
}
