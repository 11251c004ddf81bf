/* What Jacobi's methods for eigenvalues and singular values share: rotations, their order, and the
 * final sort. */

/* Ten sweeps usually suffice. A matrix that takes this many is reported. */
#define MOST_SWEEPS 60
/* In a normalised matrix, an element whose square is below this counts as zero. */
#define LEAST_SQUARE (LEAST_NORMAL / EPSILON)

/* A sweep is a round-robin tournament of 2 * pairs lines, in 2 * pairs - 1 rounds. The pairs of a
 * round are disjoint, so they can be rotated at once. The last line is always `q` of pair 0. */
typedef struct {
    int p, q;
} Pair;

INLINE Pair pair_of(int round, int k, int pairs)
{
    int last = 2 * pairs - 1, p = round + k, q = round - k;
    Pair pair = {p >= last ? p - last : p, !k ? last : q < 0 ? q + last : q};
    return pair;
}

typedef struct {
    Real cosine;
    Scalar sine;
} Rotation;

/* Whether `pq` matters in the Hermitian matrix [pp pq; . qq], given the square of a tolerance. */
INLINE Mask is_coupled(Real pp, Real qq, Scalar pq, Lane squared_tolerance)
{
    return squared_modulus(pq) > fabs(pp * qq) * squared_tolerance + REAL(LEAST_SQUARE);
}

/* The smaller rotation that makes that matrix diagonal, with pp - shift and qq + shift. Where
 * `is_needed` is false it is exactly the identity, so no result depends on a matrix's neighbours.
 */
INLINE Rotation diagonalising(Real pp, Real qq, Scalar pq, Mask is_needed, Real *shift)
{
    Real gap = (qq - pp) * REAL(0.5f), square = is_needed ? squared_modulus(pq) : REAL(1);
    Real radius = sqrt(gap * gap + square), side = fabs(gap) + radius;
    Real factor = rsqrt(side * side + square);
    Rotation rotation;
    rotation.cosine = is_needed ? side * factor : REAL(1);
    rotation.sine = times_real(pq, is_needed ? (gap < REAL(0) ? -factor : factor) : REAL(0));
    *shift = squared_modulus(rotation.sine) * (gap < REAL(0) ? -radius : radius) * REAL(2);
    return rotation;
}

/* Rotates an element of column p and one of column q. */
INLINE void rotate_pair(Rotation rotation, Scalar *x, Scalar *y)
{
    Scalar old = *x;
    *x = minus_product(times_real(old, rotation.cosine), conjugate(rotation.sine), *y);
    *y = minus_product(times_real(*y, rotation.cosine), minus(ZERO, rotation.sine), old);
}

/* Rotates rows `first` up to `end` of two columns, each of which is stored as a line. */
INLINE void rotate_lines(Rotation rotation, SPACE Scalar *lines, Pair pair, int first, int end)
{
    SPACE Scalar *p = lines + pair.p * PITCH, *q = lines + pair.q * PITCH;
    for (int i = first; i < end; i++) {
        Scalar x = p[i], y = q[i];
        rotate_pair(rotation, &x, &y);
        p[i] = x;
        q[i] = y;
    }
}

/* Sets order[j] to the index of the j-th least key, or with a `sign` of -1 the j-th greatest. No
 * key is NaN. `places` is room for n Reals. This starts and ends with a SYNC(). */
INLINE void find_order(const Team *team, SPACE Real *order, SPACE const Real *keys, int n,
                       Lane sign, SPACE Real *places)
{
    SYNC();
    SHARED_FOR (j, 0, n) {
        Real place = REAL(0), key = keys[j] * sign;
        for (int i = 0; i < n; i++)
            place += (i < j ? keys[i] * sign <= key : keys[i] * sign < key) ? REAL(1) : REAL(0);
        places[j] = place;
    }
    SYNC();
    SHARED_FOR (j, 0, n) {
        Real index = REAL(0);
        for (int i = 0; i < n; i++)
            index = places[i] == REAL(j) ? REAL(i) : index;
        order[j] = index;
    }
    SYNC();
}

/* reals[index * step], where each lane has its own index. */
INLINE Real pick_real(SPACE const Real *reals, Real index, int step)
{
    Lane lanes[LANES];
    to_lanes(index, lanes);
    EACH_LANE (l)
        lanes[l] = ((SPACE const Lane *)(reals + (int)lanes[l] * step))[l];
    return from_lanes(lanes);
}

/* Element `i` of the line that each lane names. */
INLINE Scalar pick_element(SPACE const Scalar *lines, Real line, int i)
{
    SPACE const Real *parts = (SPACE const Real *)(lines + i);
    return scalar(pick_real(parts, line, (1 + IS_COMPLEX) * PITCH),
                  pick_real(parts + 1, line, 2 * PITCH));
}
