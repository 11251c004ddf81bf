/* A epilogue that turns values into bins, given Edge and the rising edges. The expression gives
 * each value, the number of bins, a guess at the bin if GUESSED, and the weight if WITH_WEIGHT. */

#if GUESSED
#define GUESS_ARGUMENT , guesses
#else
#define GUESS_ARGUMENT
#endif
#if WITH_WEIGHT
#define WEIGHT_PARAMETER , GivenWeight *weights
#define WEIGHT_ARGUMENT , weights
#else
#define WEIGHT_PARAMETER
#define WEIGHT_ARGUMENT
#endif

INLINE void element(PREQUEL_PARAMETERS, long *bins WEIGHT_PARAMETER)
{
    global const Edge *edges = POINTER(const Edge, 0);
    Edge values[LANES], guesses[LANES];
    int counts[LANES], found[LANES];
    prequel(PREQUEL_ARGUMENTS, values, counts GUESS_ARGUMENT WEIGHT_ARGUMENT);
    int count = counts[0];
    Edge first = edges[0], last = edges[count];
#if GUESSED
    EACH_LANE (l) {
        int guess = (int)(guesses[l] > 0 ? guesses[l] < count ? guesses[l] : count : 0);
        found[l] = guess < count ? guess : count - 1;
    }
    /* The edges decide, and rounding can leave a guess beside its bin. */
    EACH_LANE (l) {
        while (values[l] < edges[found[l]] && found[l] > 0)
            found[l]--;
        while (values[l] >= edges[found[l] + 1] && found[l] < count - 1)
            found[l]++;
    }
#else
    /* The lanes search in step, so that their loads overlap. */
    EACH_LANE (l)
        found[l] = 0;
    for (int left = count; left > 1; left -= left / 2) {
        EACH_LANE (l)
            found[l] += edges[found[l] + left / 2] <= values[l] ? left / 2 : 0;
    }
#endif
    EACH_LANE (l)
        bins[l] = values[l] >= first && values[l] <= last ? found[l] : -1;
}
