/* A caller's combiner as a reducer. */

typedef clr_total Result;

#if SEGMENTED

typedef struct {
    clr_total value;
    int restarts; /* a segment starts within the elements that it covers */
} Total;

INLINE Total total_of(clr_total value, long restarts)
{
    Total total;
    total.value = value;
    total.restarts = (int)restarts;
    return total;
}

INLINE Total combine(Total a, Total b)
{
    return b.restarts ? b : total_of(clr_combine(a.value, b.value), a.restarts);
}

#define VALUE_OF(total) ((total).value)
#define PREVIOUS_IN_SEGMENT(own, previous) ((own).restarts ? clr_neutral() : (previous).value)

#else

typedef clr_total Total;

INLINE Total combine(Total a, Total b)
{
    return clr_combine(a, b);
}

#define total_of(value, restarts) (value)
#define VALUE_OF(total) (total)
#define PREVIOUS_IN_SEGMENT(own, previous) (previous)

#endif

INLINE Total neutral(void)
{
    return total_of(clr_neutral(), 0);
}

INLINE Result finish(Total total, ulong parameter)
{
    return VALUE_OF(total);
}
