/* A caller's snippet runs only on lanes that exist. A whole pack needs no test for that. */

#define ELEMENT_TAKES_COUNT

#if GPU_SHAPE
#define EACH_RAGGED_LANE EACH_LANE
#else
#define EACH_RAGGED_LANE(l)                                                                        \
    _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)") for (int l = 0;   \
                                                                                      l < LANES;   \
                                                                                      l++)
#endif
#define EXISTS_IN_RAGGED_PACK(l) ((l) < count && (l) < LANES - 1)
