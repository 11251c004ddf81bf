/* A epilogue for the reducer in extremes.cl: one value is its own least and greatest. */

INLINE void element(PREQUEL_PARAMETERS, Total *totals)
{
    Value values[LANES];
    prequel(PREQUEL_ARGUMENTS, values);
    EACH_LANE (l)
        totals[l] = pair(values[l], values[l]);
}
