/* The continuous distributions, each a function of a key and of NumPy's parameters. A rejection
 * test is written so that NaN passes it, and goes on to the result. */

/* The key is a random word itself, which is all that an inversion needs. */
INLINE Real NAME(unit_exponential)(Key key)
{
    return -NAME(log_of_normal)(NAME(fraction)(key));
}

/* One half of the Box-Muller transform, from two words. */
INLINE Real NAME(normal)(Key key, int index)
{
    return sqrt(2 * NAME(unit_exponential)(NAME(word)(key, index))) *
           NAME(sin)(HALF_TURN * (NAME(uniform)(key, index + 1) - K(0.5)));
}

INLINE Real NAME(exponential)(Key key, Real scale)
{
    return scale * NAME(unit_exponential)(key);
}

INLINE Real NAME(rayleigh)(Key key, Real scale)
{
    return scale * sqrt(2 * NAME(unit_exponential)(key));
}

INLINE Real NAME(gumbel)(Key key, Real loc, Real scale)
{
    return loc - scale * NAME(log_of_normal)(NAME(unit_exponential)(key));
}

INLINE Real NAME(laplace)(Key key, Real loc, Real scale)
{
    Real distance = scale * NAME(unit_exponential)(key << 1);
    return loc + PICK(NAME(fraction)(key) < K(0.5), -distance, distance);
}

INLINE Real NAME(logistic)(Key key, Real loc, Real scale)
{
    return loc + scale * NAME(log_of_normal)(NAME(fraction)(key) / NAME(fraction)(~key));
}

INLINE Real NAME(lognormal)(Key key, Real mean, Real sigma)
{
    return NAME(exp)(mean + sigma * NAME(normal)(key, 0));
}

INLINE Real NAME(pareto)(Key key, Real a)
{
    return NAME(expm1)(NAME(unit_exponential)(key) / a);
}

INLINE Real NAME(power)(Key key, Real a)
{
    return NAME(exp)(-NAME(unit_exponential)(key) / a);
}

INLINE Real NAME(weibull)(Key key, Real a)
{
    return PICK(a == 0, 0, NAME(exp)(NAME(log_of_normal)(NAME(unit_exponential)(key)) / a));
}

INLINE Real NAME(standard_cauchy)(Key key)
{
    Real u = NAME(fraction)(key), rest = NAME(fraction)(~key);
    return NAME(sin)(HALF_TURN * (u - K(0.5))) / NAME(sin)(HALF_TURN * AT_MOST(u, rest));
}

/* From 0 to 1. */
INLINE Real NAME(triangular)(Key key, Real mode)
{
    Real u = NAME(fraction)(key), root = sqrt(PICK(u <= mode, u * mode, (1 - u) * (1 - mode)));
    return PICK(u <= mode, root, 1 - root);
}

/* Michael, Schucany and Haas: one of a quadratic's two roots, whose product is the mean's square.
 */
INLINE Real NAME(wald)(Key key, Real mean, Real scale)
{
    Real z = NAME(normal)(key, 0), y = mean / (2 * scale) * z * z;
    Real ratio = 1 + y + sqrt(y) * sqrt(y + 2);
    return mean * PICK(NAME(uniform)(key, 2) * (1 + ratio) <= ratio, 1 / ratio, ratio);
}

/* Marsaglia and Tsang's method, which needs a shape of 1 or more. A smaller one is raised by 1, and
 * the result is then to be multiplied by exp(-gamma_shrinkage / shape). */
INLINE Real NAME(raised_gamma)(Key key, Real shape)
{
    Real d = PICK(shape < 1, shape + 1, shape) - K(1.0) / 3, c = 1 / (3 * sqrt(d)), result = d;
    Mask is_pending = ALL_LANES;
    WHILE_PENDING (attempt, is_pending) {
        Real z = NAME(normal)(key, 3 * attempt + 1), u = NAME(uniform)(key, 3 * attempt + 3);
        Real x = c * z, cube = (1 + x) * (1 + x) * (1 + x), square = z * z;
        result = PICK(is_pending, d * cube, result);
        is_pending = is_pending && (x <= -1 || u >= 1 - K(0.0331) * square * square);
        if (!ANY(is_pending)) break;
        Real deviance = NAME(deviance)((Real)(1), cube, -x * (3 + x * (3 + x)));
        is_pending = is_pending && (x <= -1 || NAME(log_of_normal)(u) >= square / 2 - d * deviance);
    }
    return result;
}

INLINE Real NAME(gamma_shrinkage)(Key key, Real shape)
{
    return ANY(shape < 1) ? PICK(shape < 1, NAME(unit_exponential)(key), 0) : (Real)(0);
}

INLINE Real NAME(gamma)(Key key, Real shape, Real scale)
{
    Real x = scale * NAME(raised_gamma)(key, shape);
    if (ANY(shape < 1)) x *= NAME(exp)(-NAME(gamma_shrinkage)(key, shape) / fabs(shape));
    return x;
}

/* The logarithm keeps what a tiny shape's variate would lose by underflow. */
INLINE Real NAME(log_gamma)(Key key, Real shape)
{
    Real fall = NAME(gamma_shrinkage)(key, shape) / shape;
    return PICK(shape == 0, -INFINITY,
                NAME(log)(NAME(raised_gamma)(key, shape)) - AT_MOST(fall, GREATEST));
}

/* A gamma variate of shape a over one of shape b, also where both would underflow. */
INLINE Real NAME(gamma_ratio)(Key key, Real a, Real b)
{
    Key other = NAME(word)(key, -1);
    Real ratio = NAME(raised_gamma)(key, a) / NAME(raised_gamma)(other, b), least = AT_MOST(a, b);
    if (!ANY(a < 1 || b < 1)) return ratio;
    Real rise =
        NAME(gamma_shrinkage)(other, b) * (least / b) - NAME(gamma_shrinkage)(key, a) * (least / a);
    return PICK(least < 1, ratio * NAME(exp)(rise / least), ratio);
}

INLINE Real NAME(beta)(Key key, Real a, Real b)
{
    return 1 / (1 + NAME(gamma_ratio)(key, b, a));
}

INLINE Real NAME(chisquare)(Key key, Real df)
{
    return NAME(gamma)(key, df / 2, (Real)(2));
}

INLINE Real NAME(f)(Key key, Real dfnum, Real dfden)
{
    return NAME(gamma_ratio)(key, dfnum / 2, dfden / 2) * (dfden / dfnum);
}

INLINE Real NAME(standard_t)(Key key, Real df)
{
    return NAME(normal)(NAME(word)(key, -1), 0) * sqrt(df / NAME(chisquare)(key, df));
}

/* The density is exp(-2 kappa sin(angle / 2)^2). It lies under 1, and since the sine lies over its
 * chord, under a normal density too. Of the two, this proposes from that with less area. */
INLINE Real NAME(vonmises)(Key key, Real mu, Real kappa)
{
    Real deviation = HALF_TURN / (2 * sqrt(kappa)), angle = 0;
    Mask is_broad = kappa < HALF_TURN / 8, is_pending = ALL_LANES;
    WHILE_PENDING (attempt, is_pending) {
        Real z = 0;
        if (ANY(!is_broad)) z = PICK(is_broad, 0, NAME(normal)(key, 3 * attempt + 1));
        Real x = PICK(is_broad, HALF_TURN * (2 * NAME(uniform)(key, 3 * attempt + 1) - 1),
                      deviation * z);
        Real sine = NAME(sin)(x / 2), fall = 2 * (kappa * sine * sine) - z * z / 2;
        angle = PICK(is_pending, x, angle);
        is_pending =
            is_pending && (fabs(x) > HALF_TURN ||
                           NAME(unit_exponential)(NAME(word)(key, 3 * attempt + 3)) < fall);
    }
    angle += mu;
    angle -= 2 * HALF_TURN * rint(angle / (2 * HALF_TURN));
    return AT_MOST(AT_LEAST(angle, -HALF_TURN), HALF_TURN);
}
