/* The logistic function, its inverse and its logarithm, and products with logarithms. */

SHORT Real claret_expit(Real x)
{
    Real small = clr_exp(-fabs(x));
    return PICK(x < 0, small, 1) / (1 + small);
}

SHORT Real claret_logit(Real p)
{
    Mask is_low = p < LIT(0.25);
    Real ratio = PICK(is_low, p, 2 * p - 1) / (1 - p);
    return clr_log(PICK(is_low, ratio, 1 + ratio), ratio);
}

SHORT Real claret_log_expit(Real x)
{
    return -(clr_log1p(clr_exp(-fabs(x))) - clr_least(x, (Real)0));
}

SHORT Real claret_xlogy(Real x, Real y)
{
    return PICK((x == 0) & (y == y), 0, x * clr_log(y));
}

SHORT Real claret_xlog1py(Real x, Real y)
{
    return PICK((x == 0) & (y == y), 0, x * clr_log1p(y));
}
