/* As WIDE1 of prelude.cl, for a function of three numbers and for one of a complex number. */

#if GPU_SHAPE
#define WIDE3(f, R, out, a, b, c)                                                                  \
    EACH_LANE (l)                                                                                  \
        out[l] = f(a[l], b[l], c[l]);
#define WIDE_COMPLEX(f, R, out, a) WIDE1(f, out, a)
#else
/* The last lane stands in for any that the last eight lack. */
#define BY_EIGHTS(Vector, out, call)                                                               \
    _Pragma("nounroll") for (int eight = 0; eight < LANES; eight += 8)                             \
    {                                                                                              \
        union {                                                                                    \
            Vector all;                                                                            \
            __typeof__(+*out) each[8];                                                             \
        } result = {call};                                                                         \
        UNROLLED (int k = 0; k < 8; k++)                                                           \
            if (eight + k < LANES) out[eight + k] = result.each[k];                                \
    }
#define LANE_OF(a, k) a[eight + k < LANES ? eight + k : LANES - 1]
#define LANES_OF(Vector, a)                                                                        \
    (Vector)(LANE_OF(a, 0), LANE_OF(a, 1), LANE_OF(a, 2), LANE_OF(a, 3), LANE_OF(a, 4),            \
             LANE_OF(a, 5), LANE_OF(a, 6), LANE_OF(a, 7))
#define WIDE3(f, R, out, a, b, c)                                                                  \
    BY_EIGHTS(R##8, out, f(LANES_OF(R##8, a), LANES_OF(R##8, b), LANES_OF(R##8, c)))
#define WIDE_COMPLEX(f, R, out, a) BY_EIGHTS(R##16, out, f(LANES_OF(R##16, a)))
#endif
