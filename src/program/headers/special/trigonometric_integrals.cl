/* The sine and cosine integrals: power series near 0, and a modulus and a phase beyond. */

SHORT Mask clr_sici_is_far(Real x)
{
    return x > BY_PRECISION(2.0, 5.0);
}

/* Ci if `quarters` is 0, and pi / 2 - Si if it is 2. */
SHORT Real clr_sici_wave(Real x, int quarters)
{
    Real inverse = 1 / x, t = inverse - LIT(0.125);
    Real y = inverse * clr_sici_modulus(t) * clr_sin(x, (Real)quarters, -clr_sici_phase(t));
    return PICK(x == INFINITY, 0, y);
}

SHORT Real claret_sici_si(Real x)
{
    Real size = fabs(x), z = x * x, y = fma(size * z, clr_si_near(z), size);
    WHERE(clr_sici_is_far(size), y, PI / 2 - clr_sici_wave(size, 2));
    return copysign(y, x);
}

/* For a negative x, the real part. */
SHORT Real claret_sici_ci(Real x)
{
    Real size = fabs(x), y = 0;
    WHERE(!clr_sici_is_far(size), y, clr_log(size) + clr_ci_near(x * x));
    WHERE(clr_sici_is_far(size), y, clr_sici_wave(size, 0));
    return PICK(x == -INFINITY, NAN, y);
}
