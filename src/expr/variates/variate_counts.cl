/* The discrete distributions, and those that are mixtures over them.
 *
 * A small mean is sampled by adding up probabilities from 0, and a large one by rejection. There a
 * count is a whole base plus an offset, so that it stays exact where a Real could not hold it. */

#define SMALL_MEAN 10

/* NaN gives 0, and what is too large the greatest integer. */
INLINE Whole NAME(whole)(Real x)
{
    Mask is_huge = x >= K(0x1p63);
    return TO_WHOLE(is_huge) ? (Whole)(LONG_MAX) : TO_WHOLE(PICK(fabs(x) < K(0x1p63), x, 0));
}

/* A Poisson count of k has the probability exp(-surprise) / sqrt(2 pi spread), after Loader.
 * Binomial and hypergeometric probabilities are in proportion to products of those. */
INLINE Real NAME(spread)(Real k)
{
    return AT_LEAST(k, 1 / (2 * HALF_TURN));
}

/* What Stirling's formula lacks of log(k!). */
INLINE Real NAME(stirling_error)(Real k)
{
    const Scalar small[] = {0,
                            K(0.081061466795327258),
                            K(0.041340695955409294),
                            K(0.027677925684998339),
                            K(0.020790672103765093),
                            K(0.016644691189821192),
                            K(0.013876128823070748),
                            K(0.011896709945891770),
                            K(0.010411265261972096),
                            K(0.0092554621827127329)};
    Real x = 1 / k, y = x * x;
    Real error = FMA(FMA(y, K(1.0) / 1188, K(-1.0) / 1680), y, K(1.0) / 1260);
    error = x * FMA(FMA(error, y, K(-1.0) / 360), y, K(1.0) / 12);
    if (ANY(k < 10)) {
        UNROLLED (int i = 0; i < 10; i++)
            error = PICK(k == i, small[i], error);
    }
    return error;
}

INLINE Real NAME(surprise)(Real k, Real mean, Real difference)
{
    return NAME(deviance)(k, mean, difference) + NAME(stirling_error)(k);
}

/* P(k + 1) / P(k) is (a - b k)(1 - c k) / ((k + 1)(1 + d k)). */
typedef struct {
    Real a, b, c, d;
} NAME(Recurrence);

/* Inversion. The remainder is kept multiplied by the denominators, which saves their divisions.
 * Where rounding has let it outlast every likely count, the search starts again. */
INLINE Real NAME(search)(Key key, Mask is_pending, Real odds_against_zero, NAME(Recurrence) next,
                         Real mean, Real most)
{
    Real count = 0;
    most = AT_MOST(most, mean + 10 * sqrt(mean + 1));
    WHILE_PENDING (attempt, is_pending) {
        Real rest = NAME(uniform)(key, attempt) * odds_against_zero - 1, term = 1;
        Mask goes_on = is_pending && rest > 0;
        count = PICK(is_pending, 0, count);
        _Pragma("nounroll") for (Scalar k = 0; k < 50 && ANY(goes_on); k++)
        {
            /* Both are scaled down, so that they stay within a float. */
            term *= (next.a - next.b * k) * (1 - next.c * k) * K(0.125);
            rest = rest * ((k + 1) * K(0.125) * (1 + next.d * k)) - term;
            count += PICK(goes_on, 1, 0);
            goes_on = goes_on && rest > 0;
        }
        is_pending = is_pending && count > most;
    }
    return count;
}

/* Hormann's transformed rejection: a proposal `x`, and a height `v` to set against its probability
 * times a constant. */
typedef struct {
    Real x, v;
    Mask is_sure;
} NAME(Proposal);

INLINE NAME(Proposal) NAME(propose)(Key key, int attempt, Real a, Real b, Real sure_below)
{
    Real u = NAME(uniform)(key, 2 * attempt) - K(0.5), v = NAME(uniform)(key, 2 * attempt + 1);
    Real edge = K(0.5) - fabs(u), inverse = 1 / edge;
    NAME(Proposal)
    proposal = {(2 * a * inverse + b) * u, v / (a * inverse * inverse + b),
                edge >= K(0.07) && v <= sure_below};
    return proposal;
}

/* Gives the count less `*base`. */
INLINE Real NAME(poisson_offset)(Key key, Real lam, Real *base)
{
    Mask is_large = lam >= SMALL_MEAN, is_pending = is_large;
    Real offset = 0;
    *base = PICK(is_large, floor(lam), 0);
    if (ANY(!is_large)) {
        NAME(Recurrence) next = {lam, 0, 0, 0};
        offset = NAME(search)(key, !is_large, NAME(exp)(lam), next, lam, (Real)(INFINITY));
    }
    if (!ANY(is_large)) return offset;
    Real b = K(0.931) + K(2.53) * sqrt(lam), a = K(0.02483) * b - K(0.059), part = lam - *base;
    Real hat = K(1.1239) + K(1.1328) / (b - K(3.4)), sure_below = K(0.9277) - K(3.6224) / (b - 2);
    WHILE_PENDING (attempt, is_pending) {
        NAME(Proposal) drawn = NAME(propose)(key, attempt, a, b, sure_below);
        offset = PICK(is_pending, floor(drawn.x + part + K(0.43)), offset);
        is_pending = is_pending && !drawn.is_sure;
        if (!ANY(is_pending)) break;
        Real k = *base + offset, height = drawn.v * hat;
        is_pending =
            is_pending && (k < 0 || height * NAME(spread)(k) * height * (2 * HALF_TURN) >=
                                        NAME(exp)(-2 * NAME(surprise)(k, lam, offset - part)));
    }
    return offset;
}

INLINE Whole NAME(poisson)(Key key, Real lam)
{
    Real base, offset = NAME(poisson_offset)(key, lam, &base);
    return NAME(whole)(base) + NAME(whole)(offset);
}

INLINE Whole NAME(negative_binomial)(Key key, Real n, Real p)
{
    Real lam = NAME(gamma)(NAME(word)(key, -1), n, (1 - p) / p);
    return NAME(poisson)(key, AT_MOST(lam, K(9.2233720e18)));
}

/* One degree of freedom takes the whole shift. With fewer, it is a Poisson mixture. */
INLINE Real NAME(noncentral_chisquare)(Key key, Real df, Real nonc)
{
    Real more = -1, shifted = 0, base;
    if (ANY(df <= 1)) {
        Real offset = NAME(poisson_offset)(NAME(word)(key, -1), PICK(df <= 1, nonc / 2, 0), &base);
        more = PICK(df <= 1, 2 * (base + offset), more);
    }
    if (ANY(df > 1)) shifted = NAME(normal)(NAME(word)(key, -2), 0) + sqrt(nonc);
    return NAME(chisquare)(key, df + more) +
           PICK(df > 1 || nonc != nonc, shifted * shifted + 0 * nonc, 0);
}

INLINE Whole NAME(binomial)(Key key, Whole trials, Real chance)
{
    Real n = TO_REAL(trials), p = AT_MOST(chance, 1 - chance), q = 1 - p, mean = n * p, offset = 0;
    Mask is_large = mean >= SMALL_MEAN, is_pending = is_large;
    Real base = PICK(is_large, floor(mean), 0), part = mean - base;
    if (ANY(!is_large)) {
        NAME(Recurrence) next = {mean / q, p / q, 0, 0};
        offset = NAME(search)(key, !is_large, NAME(exp)(-n * NAME(log1p)(-p)), next, mean, n);
    }
    if (ANY(is_large)) {
        Real deviation = sqrt(mean * q), b = K(1.15) + K(2.53) * deviation;
        Real a = K(0.0248) * b + K(0.01) * p - K(0.0873), sure_below = K(0.92) - K(4.2) / b;
        Real hat = (K(2.83) + K(5.1) / b) * deviation, mode = floor(part + p), top = base + mode;
        Real over_top = 1 / top, over_rest = 1 / (n - top);
        Real least_surprise =
            NAME(surprise)(top, mean, mode - part) + NAME(surprise)(n - top, n - mean, part - mode);
        WHILE_PENDING (attempt, is_pending) {
            NAME(Proposal) drawn = NAME(propose)(key, attempt, a, b, sure_below);
            offset = PICK(is_pending, floor(drawn.x + part + K(0.5)), offset);
            is_pending = is_pending && !drawn.is_sure;
            if (!ANY(is_pending)) break;
            Real k = base + offset, height = drawn.v * hat;
            Real surprise = NAME(surprise)(k, mean, offset - part) +
                            NAME(surprise)(n - k, n - mean, part - offset);
            Real spread = NAME(spread)(k) * over_top * (NAME(spread)(n - k) * over_rest);
            is_pending = is_pending &&
                         (k < 0 || k > n ||
                          height * height * spread >= NAME(exp)(2 * (least_surprise - surprise)));
        }
    }
    Whole count = NAME(whole)(base) + NAME(whole)(offset);
    return TO_WHOLE(chance > K(0.5)) ? trials - count : count;
}

/* The table of good and bad against taken and left: its four counts where `base` good ones are
 * taken, and how far that is below the mean. */
typedef struct {
    Real cell[4], part;
} NAME(Urn);

/* Returns the surprise of base + offset, and gives the product of the spreads. */
INLINE Real NAME(urn_surprise)(const NAME(Urn) * urn, Real offset, Real *spread)
{
    Real surprise = 0;
    *spread = 1;
    _Pragma("nounroll") for (int i = 0; i < 4; i++)
    {
        Scalar sign = i < 2 ? 1 : -1;
        Real k = urn->cell[i] + sign * offset;
        surprise += NAME(surprise)(k, urn->cell[i] + sign * urn->part, sign * (offset - urn->part));
        *spread *= NAME(spread)(k);
    }
    return surprise;
}

/* The good are in the high half of `items`, and the bad in the low. By symmetry, neither the good
 * nor the sample need be over half of all. Rejection is Stadlober's ratio of uniforms. */
INLINE Whole NAME(hypergeometric)(Key key, Whole items, Whole wanted)
{
    Whole given_good = items >> 32, all = given_good + (items & 0xffffffffL);
    Whole fewer = min(given_good, all - given_good), taken = min(wanted, all - wanted);
    Whole divisor = max(all, (Whole)(1));
    Real good = TO_REAL(fewer), sample = TO_REAL(taken), total = TO_REAL(divisor);
    Real mean = good * sample / total, offset = 0, spread;
    Mask is_large = mean >= SMALL_MEAN, is_pending = is_large;
    Whole base = NAME(whole)(PICK(is_large, floor(mean), 0));
    NAME(Urn)
    urn = {{TO_REAL(base), TO_REAL(all - fewer - taken + base), TO_REAL(fewer - base),
            TO_REAL(taken - base)},
           TO_REAL(fewer * taken - base * divisor) / total};
    Real mode = PICK(is_large, floor(urn.part + (good + sample + 1 - 2 * mean) / (total + 2)), 0);
    Real least_spread, least_surprise = NAME(urn_surprise)(&urn, mode, &least_spread);
    if (ANY(!is_large)) {
        /* The margins of the table make a probability of that product. */
        Real margins[] = {good, TO_REAL(all - fewer), sample, TO_REAL(all - taken)};
        Real surprise = least_surprise + NAME(stirling_error)(total);
        spread = 1;
        _Pragma("nounroll") for (int i = 0; i < 4; i++)
        {
            surprise -= NAME(stirling_error)(margins[i]);
            spread *= NAME(spread)(margins[i]);
        }
        Real odds = NAME(exp)(surprise) * sqrt(least_spread / spread * total * (2 * HALF_TURN)),
             rest = urn.cell[1] + 1;
        NAME(Recurrence) next = {good * sample / rest, sample / rest, 1 / sample, 1 / rest};
        Real count =
            NAME(search)(key, !is_large && mean > 0, odds, next, mean, AT_MOST(good, sample));
        offset = PICK(is_large, 0, count);
    }
    Real variance = mean * (1 - good / total) * ((total - sample) / (total - 1));
    Real width = K(1.7155277699214135) * sqrt(variance + K(0.5)) + K(0.8989161620588988);
    WHILE_PENDING (attempt, is_pending) {
        Real u = NAME(uniform)(key, 2 * attempt), v = NAME(uniform)(key, 2 * attempt + 1);
        offset = PICK(is_pending, floor(urn.part + K(0.5) + width * (v - K(0.5)) / u), offset);
        Real surprise = NAME(urn_surprise)(&urn, offset, &spread);
        is_pending =
            is_pending && (offset < -urn.cell[0] || offset > urn.cell[2] || offset > urn.cell[3] ||
                           !(u * u * u * u * (spread / least_spread) <
                             NAME(exp)(2 * (least_surprise - surprise))));
    }
    Whole count = base + NAME(whole)(offset);
    count = fewer == given_good ? count : taken - count;
    return taken == wanted ? count : given_good - count;
}

INLINE Whole NAME(geometric)(Key key, Real p)
{
    return NAME(whole)(1 + floor(NAME(unit_exponential)(key) / -NAME(log1p)(-p)));
}

/* Kemp's method: a geometric count, whose chance of success is (1 - p) to a uniform power. */
INLINE Whole NAME(logseries)(Key key, Real p)
{
    Real chance = NAME(exp)(NAME(uniform)(key, 1) * NAME(log1p)(-p));
    return NAME(geometric)(key, chance);
}

/* Devroye's rejection from a Pareto variate, here cut off at the greatest integer. */
INLINE Whole NAME(zipf)(Key key, Real a)
{
    Real tail = a - 1, reach = NAME(expm1)(-63 * LOG_TWO * tail);
    Real bound = NAME(expm1)(-LOG_TWO * tail), k = 1;
    Mask is_pending = ALL_LANES;
    WHILE_PENDING (attempt, is_pending) {
        Real fall = NAME(log1p)(NAME(uniform)(key, 2 * attempt) * reach);
        k = PICK(is_pending, floor(NAME(exp)(-fall / tail)), k);
        is_pending = is_pending && k > 1;
        if (!ANY(is_pending)) break;
        Real step = NAME(expm1)(-tail * NAME(log1p)(1 / k));
        is_pending = is_pending && NAME(uniform)(key, 2 * attempt + 1) * k * step < bound;
    }
    return NAME(whole)(k);
}

/* From 0 through `greatest`. Words are cut to as many bits as that has, until one is within it. */
INLINE Key NAME(bounded)(Key key, Key greatest)
{
    Key mask = greatest;
    UNROLLED (int shift = 1; shift < 64; shift *= 2)
        mask |= mask >> shift;
    Key result = key & mask;
    WHILE_PENDING (attempt, result > greatest)
        result = result > greatest ? NAME(word)(key, attempt + 1) & mask : result;
    return min(result, greatest);
}
