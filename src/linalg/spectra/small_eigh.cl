/* Eigenvalues of small Hermitian matrices, by the cyclic Jacobi method in parallel order.
 * Operands: the matrices, of which the lower triangle is read; the values; the vectors, if wanted.
 *
 * A matrix of odd size gets a last row of zeros, which is never rotated. */

/* The members that share one pair's work. */
#define SPLIT (TEAM > 1 ? 2 : 1)

typedef struct {
    SPACE Scalar *lower, *sines, *vectors; /* each vector is a line */
    SPACE Real *diagonal, *cosines;
    int n, pairs;
} Jacobi;

INLINE int place_below(int i, int j)
{
    return max(i, j) * PITCH + min(i, j);
}

INLINE Scalar get_element(const Jacobi *m, int i, int j)
{
    Scalar x = m->lower[place_below(i, j)];
    return scalar(real_part(x), i > j ? x.im : -x.im);
}

INLINE void set_element(const Jacobi *m, int i, int j, Scalar x)
{
    m->lower[place_below(i, j)] = scalar(real_part(x), i > j ? x.im : -x.im);
}

INLINE Rotation rotation_of(const Jacobi *m, int k)
{
    Rotation rotation = {m->cosines[k], m->sines[k]};
    return rotation;
}

/* Whether this member's rows still have an element that matters. */
INLINE Mask is_unfinished(const Team *team, const Jacobi *m)
{
    Mask found = 0;
    SHARED_FOR (i, 1, m->n)
        for (int j = 0; j < i; j++)
            found |= is_coupled(m->diagonal[i], m->diagonal[j], m->lower[i * PITCH + j],
                                EPSILON * EPSILON);
    return found;
}

/* Chooses pair k's rotation, and applies it where the pair's own rows and columns cross. */
INLINE void choose_rotation(const Jacobi *m, int round, int k)
{
    Pair pair = pair_of(round, k, m->pairs);
    Real pp = m->diagonal[pair.p], qq = m->diagonal[pair.q], shift;
    Scalar pq = get_element(m, pair.p, pair.q);
    Rotation rotation =
        diagonalising(pp, qq, pq, is_coupled(pp, qq, pq, EPSILON * EPSILON), &shift);
    m->diagonal[pair.p] = pp - shift;
    m->diagonal[pair.q] = qq + shift;
    set_element(m, pair.p, pair.q, ZERO);
    m->cosines[k] = rotation.cosine;
    m->sines[k] = rotation.sine;
}

/* Rotates the four elements where one pair's rows cross another's columns. */
INLINE void rotate_block(const Jacobi *m, Pair rows, Rotation left, Pair columns, Rotation right)
{
    Scalar pp = get_element(m, rows.p, columns.p), pq = get_element(m, rows.p, columns.q);
    Scalar qp = get_element(m, rows.q, columns.p), qq = get_element(m, rows.q, columns.q);
    left.sine = conjugate(left.sine);
    rotate_pair(right, &pp, &pq);
    rotate_pair(right, &qp, &qq);
    rotate_pair(left, &pp, &qp);
    rotate_pair(left, &pq, &qq);
    set_element(m, rows.p, columns.p, pp);
    set_element(m, rows.p, columns.q, pq);
    set_element(m, rows.q, columns.p, qp);
    set_element(m, rows.q, columns.q, qq);
}

/* Each pair takes the blocks that it shares with the half of the others that follow it. */
INLINE void apply_rotation(const Jacobi *m, int round, int k, int share)
{
    Pair pair = pair_of(round, k, m->pairs);
    Rotation rotation = rotation_of(m, k);
    int blocks = (m->pairs - (2 * k >= m->pairs)) / 2;
    for (int ahead = 1 + share; ahead <= blocks; ahead += SPLIT) {
        int other = k + ahead - (k + ahead >= m->pairs ? m->pairs : 0);
        rotate_block(m, pair, rotation, pair_of(round, other, m->pairs), rotation_of(m, other));
    }
    /* Shares that lie half a capacity apart use different banks of local memory. */
    int first = share * (CAPACITY / SPLIT), end = min(first + CAPACITY / SPLIT, m->n);
    if (WANTS_VECTORS && pair.q < m->n) rotate_lines(rotation, m->vectors, pair, first, end);
}

INLINE void each_matrix(const Team *team, SPACE Scalar *scalars, SPACE Real *reals)
{
    int n = ROWS(0), pairs = (n + 1) / 2;
    SPACE Scalar *sines = scalars + CAPACITY * PITCH;
    SPACE Real *spare = reals + CAPACITY, *order = spare + CAPACITY;
    Jacobi m = {scalars, sines, sines + CAPACITY / 2, reals, spare, n, pairs};

    SHARED_ELEMENTS (i, j, 0, n) {
        Scalar x = ZERO;
        if (j <= i) x = read_element(team, 0, i, j);
        m.lower[i * PITCH + j] = scalar(real_part(x), i == j ? REAL(0) : x.im);
    }
    SHARED_FOR (j, 0, n % 2 ? n + 1 : 0)
        m.lower[n * PITCH + j] = ZERO;
    Real unit = normalise(team, m.lower, n, n, spare);
    SHARED_FOR (i, 0, 2 * pairs)
        m.diagonal[i] = real_part(m.lower[i * PITCH + i]);
    if (WANTS_VECTORS) set_identity(team, m.vectors, n, n);
    if (IS_LEADER) {
        m.cosines[0] = REAL(1);
        m.sines[0] = ZERO;
    }
    SYNC();

    Mask unfinished = is_unfinished(team, &m);
    for (int sweep = 0; any_matrix(team, unfinished) && sweep < MOST_SWEEPS; sweep++) {
        for (int round = 0; round < 2 * pairs - 1; round++) {
            SHARED_FOR (k, n % 2, pairs)
                choose_rotation(&m, round, k);
            SYNC();
            SHARED_FOR (task, 0, SPLIT * pairs)
                apply_rotation(&m, round, task / SPLIT, task % SPLIT);
            SYNC();
        }
        unfinished = is_unfinished(team, &m);
    }
    if (n > LARGEST_OF_NAN) unfinished |= !(unit < REAL(INFINITY));
    fail_if(team, unfinished);

    find_order(team, order, m.diagonal, n, 1, spare);
    SHARED_FOR (j, 0, n)
        write_element(team, 1, j, 0,
                      unless_spoilt(from_real(pick_real(m.diagonal, order[j], 1) * unit), unit));
#if WANTS_VECTORS
    SHARED_ELEMENTS (i, j, 2, n)
        write_element(team, 2, i, j, unless_spoilt(pick_element(m.vectors, order[j], i), unit));
#endif
}
