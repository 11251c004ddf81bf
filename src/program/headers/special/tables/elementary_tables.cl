/* The coefficients of elementary.cl, written by scripts/special_coefficients.py. */
/* clang-format off */
#if SINGLE

/* (exp(x) - 1 - x) / x^2, for x from -0.35 to 0.35. */
SHORT Real clr_exp_rest(Real x)
{
    const Scalar terms[] = {
        5.00000001e-01f, 1.66666667e-01f, 4.16664569e-02f, 8.33329708e-03f, 1.39345342e-03f,
        1.99004305e-04f};
    RETURN_POLYNOMIAL(terms, x);
}

/* (atanh(s) - s - s^3 / 3) / s^5, of x = s^2, for x from -0.01 to 0.0295. */
SHORT Real clr_atanh_rest(Real x)
{
    const Scalar terms[] = {
        2.00000001e-01f, 1.42856833e-01f, 1.11096289e-01f, 9.40078200e-02f};
    RETURN_POLYNOMIAL(terms, x);
}

/* 2 (atanh(s) - s) / s^3, of x = s^2, for x from 0 to 0.0295. */
SHORT Real clr_log_rest(Real x)
{
    const Scalar terms[] = {
        6.66666853e-01f, 3.99887008e-01f, 2.95832123e-01f};
    RETURN_POLYNOMIAL(terms, x);
}

/* (sin(r) - r) / r^3, of x = r^2, for x from 0 to 2.6. */
SHORT Real clr_sin_rest(Real x)
{
    const Scalar terms[] = {
        -1.66666667e-01f, 8.33333264e-03f, -1.98410560e-04f, 2.75342093e-06f, -2.40293163e-08f};
    RETURN_POLYNOMIAL(terms, x);
}

#else

/* (exp(x) - 1 - x) / x^2, for x from -0.35 to 0.35. */
SHORT Real clr_exp_rest(Real x)
{
    const Scalar terms[] = {
        5.0000000000000011e-01, 1.6666666666666671e-01, 4.1666666666620673e-02,
        8.3333333333255512e-03, 1.3888888918920927e-03, 1.9841269876842176e-04,
        2.4801518669627899e-05, 2.7557252861387166e-06, 2.7621325347067737e-07,
        2.5106263269311678e-08};
    RETURN_POLYNOMIAL(terms, x);
}

/* (atanh(s) - s - s^3 / 3) / s^5, of x = s^2, for x from -0.01 to 0.0295. */
SHORT Real clr_atanh_rest(Real x)
{
    const Scalar terms[] = {
        2.0000000000000001e-01, 1.4285714285714649e-01, 1.1111111111050560e-01,
        9.0909090799612319e-02, 7.6923091653658807e-02, 6.6667006966405554e-02,
        5.8727206098807529e-02, 5.6540998988298091e-02};
    RETURN_POLYNOMIAL(terms, x);
}

/* 2 (atanh(s) - s) / s^3, of x = s^2, for x from 0 to 0.0295. */
SHORT Real clr_log_rest(Real x)
{
    const Scalar terms[] = {
        6.6666666666666696e-01, 3.9999999999897684e-01, 2.8571428626770368e-01,
        2.2222211008834311e-01, 1.8182898079840507e-01, 1.5331430055741951e-01,
        1.4619989921410159e-01};
    RETURN_POLYNOMIAL(terms, x);
}

/* (sin(r) - r) / r^3, of x = r^2, for x from 0 to 2.6. */
SHORT Real clr_sin_rest(Real x)
{
    const Scalar terms[] = {
        -1.6666666666666666e-01, 8.3333333333333089e-03, -1.9841269841249531e-04,
        2.7557319217732303e-06, -2.5052107439595425e-08, 1.6058966113545100e-10,
        -7.6436220982721066e-13, 2.7272158651778555e-15};
    RETURN_POLYNOMIAL(terms, x);
}

#endif
