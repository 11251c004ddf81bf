/* LU with partial pivoting of one panel, by one group, in Crout's order.
 *
 * The panel stays in global memory, by columns, and a work-item keeps the same rows throughout.
 * Its rows of U are in local memory. To cut traffic, the columns go in strips: earlier strips are
 * applied to a whole strip at once, and then each column takes only those of its own strip. */

enum { STRIP = PANEL < 8 ? PANEL : 8, RADIX = 8 };
/* A work-item loads this many rows before it stores any, so that their latencies overlap. */
enum { ROWS_AT_ONCE = GPU_SHAPE && !IS_COMPLEX ? 2 : 1 };

typedef struct {
    global Scalar *corner;
    local Scalar *upper;
    long pitch;
    int height, width, member;
} Panel;

typedef struct {
    Real size;
    int row;
} Candidate;

#define AT(i, j) panel.corner[panel.pitch * (j) + (i)]
#define UPPER(i, j) panel.upper[PITCH * (i) + (j)]

INLINE Candidate better(Candidate a, Candidate b)
{
    bool is_b = b.size > a.size || (b.size == a.size && b.row < a.row);
    Candidate best = {is_b ? b.size : a.size, is_b ? b.row : a.row};
    return best;
}

/* A zero pivot has only zeros below it, which stay. */
INLINE Scalar divisor_of(Panel panel, int k)
{
    return choose(pivot_size(UPPER(k, k)) == 0, ONE, UPPER(k, k));
}

INLINE void apply_earlier_strips(Panel panel, int start)
{
    for (int i = panel.member; i < panel.height; i += TEAM) {
        if (i < start) continue;
        Scalar rest[STRIP], left[STRIP];
        UNROLLED (int j = 0; j < STRIP; j++)
            rest[j] = start + j < panel.width ? AT(i, start + j) : ZERO;
        for (int earlier = 0; earlier < start; earlier += STRIP) {
            UNROLLED (int s = 0; s < STRIP; s++)
                left[s] = AT(i, earlier + s);
            UNROLLED (int s = 0; s < STRIP; s++)
                UNROLLED (int j = 0; j < STRIP; j++)
                    rest[j] = minus_product(rest[j], left[s], UPPER(earlier + s, start + j));
        }
        UNROLLED (int j = 0; j < STRIP; j++)
            if (start + j < panel.width) AT(i, start + j) = rest[j];
    }
}

/* Divides column k - 1 by its pivot, brings column k up to date, and returns the best pivot among
 * the work-item's rows. As in LAPACK, a NaN is chosen only if it is on the diagonal already. */
INLINE Candidate update_column(Panel panel, int start, int k)
{
    Candidate best = {-1, k};
    int done = k - start;
    Scalar divisor = done ? divisor_of(panel, k - 1) : ONE;
    for (int top = panel.member; top < panel.height; top += ROWS_AT_ONCE * TEAM) {
        /* Element s of a row is s columns to the left of column k. */
        Scalar rows[ROWS_AT_ONCE][STRIP];
        UNROLLED (int r = 0; r < ROWS_AT_ONCE; r++) {
            int i = top + r * TEAM;
            UNROLLED (int s = 0; s < STRIP; s++)
                rows[r][s] = i >= k && i < panel.height && s <= done ? AT(i, k - s) : ZERO;
        }
        UNROLLED (int r = 0; r < ROWS_AT_ONCE; r++) {
            int i = top + r * TEAM;
            if (i < k || i >= panel.height) continue;
            Scalar rest = rows[r][0];
            if (done) {
                AT(i, k - 1) = rows[r][1] = over(rows[r][1], divisor);
                UNROLLED (int s = STRIP - 1; s > 0; s--)
                    if (s <= done) rest = minus_product(rest, rows[r][s], UPPER(k - s, k));
                AT(i, k) = rest;
            }
            Candidate own = {pivot_size(rest), i};
            if (i == k && isnan(own.size)) own.size = INFINITY;
            best = better(best, own);
        }
    }
    return best;
}

INLINE int choose_pivot_row(int member, Candidate best, local Real *sizes, local int *rows)
{
    sizes[member] = best.size;
    rows[member] = best.row;
    SYNC_GLOBAL();
    UNROLLED (int live = TEAM; live > 1; live /= RADIX) {
        int survivors = max(live / RADIX, 1);
        if (member < survivors) {
            UNROLLED (int r = 1; r < RADIX; r++) {
                if (r >= live) continue;
                Candidate other = {sizes[member + r * survivors], rows[member + r * survivors]};
                best = better(best, other);
            }
            sizes[member] = best.size;
            rows[member] = best.row;
        }
        SYNC();
    }
    return rows[0];
}

/* Exchanges row k with the pivot's, and completes it as a row of U. */
INLINE void finish_row(Panel panel, local Scalar *chosen, int start, int k, int pivot_row)
{
    int member = panel.member;
    SHARED_FOR (j, 0, panel.width) {
        Scalar top = AT(k, j);
        chosen[j] = AT(pivot_row, j);
        AT(pivot_row, j) = top;
    }
    SYNC();
    SHARED_FOR (j, 0, panel.width) {
        Scalar rest = chosen[j];
        if (j > k)
            for (int s = j < start + STRIP ? start : 0; s < k; s++)
                rest = minus_product(rest, chosen[s], UPPER(s, j));
        AT(k, j) = UPPER(k, j) = rest;
    }
    SYNC_GLOBAL();
}

/* Pivot rows count from the panel's first. A pivot is negated if rows were exchanged for it. */
PANEL_KERNEL lu_panel(Step step, global Scalar *columns, global int *pivot_rows,
                      global Scalar *pivots, global uint *flag)
{
    local Scalar upper[PANEL * PITCH], chosen[PANEL];
    local Real sizes[TEAM];
    local int rows[TEAM];
    int member = get_local_id(0);
    long matrix = get_group_id(0);
    Panel panel = {columns + (matrix * step.lines + step.first) * step.n + step.first,
                   upper,
                   step.n,
                   step.n - step.first,
                   step.width,
                   member};
    SHARED_FOR (i, 0, PANEL * PITCH)
        upper[i] = ZERO;
    SYNC();
    for (int k = 0; k < step.width; k++) {
        int start = k - k % STRIP;
        if (k && k == start) apply_earlier_strips(panel, start);
        int pivot_row = choose_pivot_row(member, update_column(panel, start, k), sizes, rows);
        finish_row(panel, chosen, start, k, pivot_row);
        if (member == 0) {
            Scalar pivot = UPPER(k, k);
            pivot_rows[matrix * PANEL + k] = pivot_row;
            pivots[matrix * step.n + step.first + k] =
                choose(pivot_row == k, pivot, minus(ZERO, pivot));
            if (pivot_size(pivot) == 0) note_failure(flag, matrix);
        }
        /* The last column of a strip has no next one to divide it. */
        if (k + 1 == min(start + STRIP, step.width))
            SHARED_FOR (i, 0, panel.height)
                if (i > k) AT(i, k) = over(AT(i, k), divisor_of(panel, k));
    }
}
