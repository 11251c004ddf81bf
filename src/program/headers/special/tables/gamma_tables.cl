/* The coefficients of gamma.cl, written by scripts/special_coefficients.py. */
/* clang-format off */
#if SINGLE

/* (1 / gamma(1 + x) - 1) / x, for x from -0.5 to 0.5. */
SHORT Real clr_rgamma_rest(Real x)
{
    const Scalar terms[] = {
        5.77215665e-01f, -6.55878089e-01f, -4.20026276e-02f, 1.66539544e-01f, -4.21979718e-02f,
        -9.63540566e-03f, 7.22161069e-03f, -1.09342222e-03f, -2.27533339e-04f};
    RETURN_POLYNOMIAL(terms, x);
}

/* r times what Stirling's formula lacks of log(gamma(r)), of x = 1 / r^2, for x from 0 to 0.01562.
 * */
SHORT Real clr_stirling_rest(Real x)
{
    const Scalar terms[] = {
        8.33333095e-02f, -2.76551050e-03f};
    RETURN_POLYNOMIAL(terms, x);
}

/* The zero of digamma(1 + x), as a sum. */
constant Scalar OWN(digamma_root)[] = {
    4.61632133e-01f, 1.24381499e-08f};

/* digamma(1 + x) / (x - its zero), for x from 0 to 1. It takes x - 0.5. */
SHORT Real clr_digamma_near(Real x)
{
    const Scalar terms[] = {
        9.51055875e-01f, -4.23627499e-01f, 2.40542659e-01f, -1.48398759e-01f, 9.49807003e-02f,
        -6.20574628e-02f, 4.08948805e-02f, -2.57789427e-02f, 1.69091673e-02f, -1.63877838e-02f,
        1.12328753e-02f};
    RETURN_POLYNOMIAL(terms, x);
}

/* r^2 (log(r) - 1 / (2 r) - digamma(r)), of x = 1 / r^2, for x from 0 to 0.0625. */
SHORT Real clr_digamma_far(Real x)
{
    const Scalar terms[] = {
        8.33333068e-02f, -8.32552634e-03f, 3.62163018e-03f};
    RETURN_POLYNOMIAL(terms, x);
}

#else

/* (1 / gamma(1 + x) - 1) / x, for x from -0.5 to 0.5. */
SHORT Real clr_rgamma_rest(Real x)
{
    const Scalar terms[] = {
        5.7721566490153287e-01, -6.5587807152025357e-01, -4.2002635034109941e-02,
        1.6653861138224893e-01, -4.2197734554597535e-02, -9.6219715260390023e-03,
        7.2189432237517006e-03, -1.1651676268418785e-03, -2.1524140904471690e-04,
        1.2805062405788059e-04, -2.0136441418132388e-05, -1.2522792234330299e-06,
        1.1378266806871810e-06, -2.0088990388905633e-07};
    RETURN_POLYNOMIAL(terms, x);
}

/* r times what Stirling's formula lacks of log(gamma(r)), of x = 1 / r^2, for x from 0 to 0.01562.
 * */
SHORT Real clr_stirling_rest(Real x)
{
    const Scalar terms[] = {
        8.3333333333333301e-02, -2.7777777776081224e-03, 7.9365066590561984e-04,
        -5.9520276602883550e-04, 8.3729591441329676e-04, -1.6529188473810017e-03};
    RETURN_POLYNOMIAL(terms, x);
}

/* The zero of digamma(1 + x), as a sum. */
constant Scalar OWN(digamma_root)[] = {
    4.6163214496836236e-01, -1.5522348162858677e-17};

/* digamma(1 + x) / (x - its zero), for x from 0 to 1. It takes x - 0.5. */
SHORT Real clr_digamma_near(Real x)
{
    const Scalar terms[] = {
        9.5105587603183295e-01, -4.2362742128145719e-01, 2.4054248424077390e-01,
        -1.4840492305487940e-01, 9.4988724454983658e-02, -6.1922133189219297e-02,
        4.0760833810239462e-02, -2.6975800077673581e-02, 1.7907252496345213e-02,
        -1.1908145672170784e-02, 7.9269437944563762e-03, -5.2809116593940525e-03,
        3.5190141649363805e-03, -2.3374996463040591e-03, 1.5565879761797945e-03,
        -1.0778806104401271e-03, 7.2347572520615512e-04, -3.5437441606320951e-04,
        2.2695205071257896e-04, -3.7871896509847022e-04, 2.5991004507150368e-04};
    RETURN_POLYNOMIAL(terms, x);
}

/* r^2 (log(r) - 1 / (2 r) - digamma(r)), of x = 1 / r^2, for x from 0 to 0.0625. */
SHORT Real clr_digamma_far(Real x)
{
    const Scalar terms[] = {
        8.3333333333332996e-02, -8.3333333324257710e-03, 3.9682535686573145e-03,
        -4.1665982327322481e-03, 7.5697923413829329e-03, -2.0792823831761200e-02,
        7.4031735029959508e-02, -2.5769660364335728e-01, 5.4055253563690997e-01};
    RETURN_POLYNOMIAL(terms, x);
}

#endif
