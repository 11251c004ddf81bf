/* What snippets may use. */

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
/* NumPy rounds every product, and results must not depend on what was fused. */
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll") for
#define POINTER(T, k) ((global T *)(size_t)scalars[SCALAR_COUNT + (k)])

/* The compiler merges calls across a barrier, and some drivers then give every work-item the last
 * one's id. Calls with an axis that it cannot see are not merged. */
#if STALE_LOCAL_IDS
INLINE size_t fresh_local_id(uint axis)
{
    volatile uint hidden = axis;
    return get_local_id(hidden);
}
#define get_local_id fresh_local_id
#endif

/* A GPU keeps lanes in registers; a CPU's compiler turns the loop into vector instructions, unless
 * it is short. */
#if GPU_SHAPE || LANES <= 16
#define EACH_LANE(l) UNROLLED (int l = 0; l < LANES; l++)
#else
#define EACH_LANE(l) _Pragma("clang loop interleave_count(4)") for (int l = 0; l < LANES; l++)
#endif

/* A built-in function over all lanes. A CPU's compiler cannot vectorise the call itself, so there
 * it takes vectors of eight. It does so for a single lane too, or the bits would differ. */
#if GPU_SHAPE
#define WIDE1(f, out, a)                                                                           \
    EACH_LANE (l)                                                                                  \
        out[l] = f(a[l]);
#define WIDE2(f, out, a, b)                                                                        \
    EACH_LANE (l)                                                                                  \
        out[l] = f(a[l], b[l]);
#elif LANES % 8
#define EIGHT_OF(lanes, l) ((__typeof__(vload8(0, lanes)))(lanes[l]))
#define WIDE1(f, out, a)                                                                           \
    _Pragma("nounroll") for (int l = 0; l < LANES; l++) out[l] = f(EIGHT_OF(a, l)).s0;
#define WIDE2(f, out, a, b)                                                                        \
    _Pragma("nounroll") for (int l = 0; l < LANES; l++) out[l] =                                   \
        f(EIGHT_OF(a, l), EIGHT_OF(b, l)).s0;
#else
#define EACH_EIGHT(v) _Pragma("nounroll") for (int v = 0; v < LANES / 8; v++)
#define WIDE1(f, out, a)                                                                           \
    EACH_EIGHT (v)                                                                                 \
        vstore8(f(vload8(v, a)), v, out);
#define WIDE2(f, out, a, b)                                                                        \
    EACH_EIGHT (v)                                                                                 \
        vstore8(f(vload8(v, a), vload8(v, b)), v, out);
#endif
