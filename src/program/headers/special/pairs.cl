/* Numbers of twice the precision, each the sum of two. An exponent or a phase needs them, since its
 * absolute error becomes the result's relative error. */

typedef struct {
    Real high, low;
} Pair;

SHORT Pair clr_pair(Real high, Real low)
{
    Pair pair = {high, low};
    return pair;
}

SHORT Pair clr_pair(Real x)
{
    return clr_pair(x, (Real)0);
}

SHORT Pair clr_pick(Mask mask, Pair a, Pair b)
{
    return clr_pair(PICK(mask, a.high, b.high), PICK(mask, a.low, b.low));
}

/* For a factor that rounds nothing: a sign, or a power of two. */
SHORT Pair clr_scale(Pair a, Real factor)
{
    return clr_pair(a.high * factor, a.low * factor);
}

SHORT Pair clr_plus(Real a, Real b)
{
#pragma OPENCL FP_CONTRACT OFF
    Real sum = a + b, part = sum - a;
    return clr_pair(sum, (a - (sum - part)) + (b - part));
}

SHORT Pair clr_tidy(Real large, Real small)
{
#pragma OPENCL FP_CONTRACT OFF
    Real sum = large + small;
    return clr_pair(sum, small - (sum - large));
}

SHORT Pair clr_plus(Pair a, Real b)
{
    Pair sum = clr_plus(a.high, b);
    return clr_tidy(sum.high, sum.low + a.low);
}

SHORT Pair clr_plus(Pair a, Pair b)
{
    Pair sum = clr_plus(a.high, b.high);
    return clr_tidy(sum.high, sum.low + (a.low + b.low));
}

SHORT Pair clr_minus(Pair a, Pair b)
{
    return clr_plus(a, clr_pair(-b.high, -b.low));
}

SHORT Pair clr_times(Real a, Real b)
{
#pragma OPENCL FP_CONTRACT OFF
    Real product = a * b;
    return clr_pair(product, fma(a, b, -product));
}

SHORT Pair clr_times(Pair a, Real b)
{
    Pair product = clr_times(a.high, b);
    return clr_pair(product.high, fma(a.low, b, product.low));
}

SHORT Pair clr_times(Pair a, Pair b)
{
    Pair product = clr_times(a, b.high);
    return clr_pair(product.high, fma(a.high, b.low, product.low));
}

SHORT Pair clr_over(Real a, Real b)
{
    Real first = a / b;
    return clr_pair(first, fma(-first, b, a) / b);
}

/* The divisor's reciprocal must be finite. */
SHORT Pair clr_over(Pair a, Pair b)
{
    Real inverse = 1 / b.high, first = clr_times(a.high, inverse).high;
    return clr_tidy(first, (fma(-first, b.high, a.high) + fma(-first, b.low, a.low)) * inverse);
}

SHORT Pair clr_root(Pair a)
{
    Real first = sqrt(a.high);
    return clr_tidy(first, (fma(-first, first, a.high) + a.low) / (2 * first));
}
