/* Loading, computing and storing packs: LANES elements of each operand. */

#define DECLARE_LANES(slot, T, ACCESS, Chunk) T of##slot[LANES];
typedef struct {
    OPERANDS(DECLARE_LANES)
#ifdef ELEMENT_TAKES_COUNT
    int count;
#endif
} Pack;
#define LANES_IN_SLOT(pack, slot) (pack).of##slot
#define LANES_OF(pack, slot) LANES_IN_SLOT(pack, slot)

/* One compiler crashes on a struct at a byte pointer's offset, and not on one at a number. The
 * last term is a zero that it cannot see, which keeps the address a number. */
#ifdef CLR_FRAGILE_STRUCT_CASTS
#define ELEMENT(T, l) (*(global T *)((size_t)address + (l)*stride + get_global_offset(2)))
#else
#define ELEMENT(T, l) (*(global T *)(address + (l)*stride))
#endif
#define CHUNKS(T, Chunk) ((int)(sizeof(T) * LANES / sizeof(Chunk)))
#define DECLARE_CHUNKS(T, Chunk)                                                                   \
    union {                                                                                        \
        T lane[LANES];                                                                             \
        Chunk chunk[CHUNKS(T, Chunk)];                                                             \
    } moved

#if GPU_SHAPE
#define EACH_CHUNK(T, Chunk) UNROLLED (int c = 0; c < CHUNKS(T, Chunk); c++)
#define LOAD_PACKED(lanes, T, Chunk)                                                               \
    DECLARE_CHUNKS(T, Chunk);                                                                      \
    EACH_CHUNK (T, Chunk)                                                                          \
        moved.chunk[c] = ((global const Chunk *)address)[c];                                       \
    EACH_LANE (l)                                                                                  \
        lanes[l] = moved.lane[l];
#define STORE_PACKED(lanes, T, Chunk)                                                              \
    DECLARE_CHUNKS(T, Chunk);                                                                      \
    EACH_LANE (l)                                                                                  \
        moved.lane[l] = lanes[l];                                                                  \
    EACH_CHUNK (T, Chunk)                                                                          \
        ((global Chunk *)address)[c] = moved.chunk[c];
#else
#ifdef TILE
#define FETCH_DISTANCE (bytes / LANES * TILE)
#else
#define FETCH_DISTANCE 1024
#endif
/* Between its bursts of loads a pack is computed, which a CPU's own prefetcher takes badly. */
INLINE void fetch_ahead(global const uchar *address, int bytes)
{
#ifdef __x86_64__
    UNROLLED (int line = 0; line < bytes; line += 64)
        __builtin_prefetch((const void *)(size_t)(address + FETCH_DISTANCE + line));
#endif
}
#define LOAD_PACKED(lanes, T, Chunk)                                                               \
    fetch_ahead(address, sizeof(T) * LANES);                                                       \
    EACH_LANE (l)                                                                                  \
        lanes[l] = ((global const T *)address)[l];
#define STORE_PACKED(lanes, T, Chunk)                                                              \
    EACH_LANE (l)                                                                                  \
        ((global T *)address)[l] = lanes[l];
#endif
#define LOAD_REPEATED(lanes, T, Chunk)                                                             \
    T value = ELEMENT(T, 0);                                                                       \
    EACH_LANE (l)                                                                                  \
        lanes[l] = value;
#define LOAD_STRIDED(lanes, T, Chunk)                                                              \
    EACH_LANE (l)                                                                                  \
        lanes[l] = ELEMENT(T, l);
#define STORE_STRIDED(lanes, T, Chunk)                                                             \
    EACH_LANE (l)                                                                                  \
        ELEMENT(T, l) = lanes[l];

#define FIND(slot, axis)                                                                           \
    global uchar *address = operands->first[slot] + offset_at(operands, slot, place);              \
    Index stride = (Index)operands->geometry.strides[(slot)*NDIM + axis]

/* For a ragged pack. Vectorising these loops would take most of a CPU's compile time. */
#if GPU_SHAPE
#define EACH_RARE_LANE EACH_LANE
#else
#define EACH_RARE_LANE(l)                                                                          \
    _Pragma("clang loop vectorize(disable) interleave(disable)") for (int l = 0; l < LANES; l++)
#endif

/* These use `pack`, `operands`, `place` and `count`. */
#define LOAD_MEMORY(slot, T, ACCESS, Chunk, axis)                                                  \
    FIND(slot, axis);                                                                              \
    if (count == LANES) {                                                                          \
        LOAD_##ACCESS(pack->of##slot, T, Chunk)                                                    \
    } else {                                                                                       \
        const union {                                                                              \
            uchar bytes[sizeof(T)];                                                                \
            T value;                                                                               \
        } zero = {{0}};                                                                            \
        EACH_RARE_LANE (l)                                                                         \
            pack->of##slot[l] = l < count ? ELEMENT(T, l) : zero.value;                            \
    }
#define LOAD_FROM_PACKED LOAD_MEMORY
#define LOAD_FROM_REPEATED LOAD_MEMORY
#define LOAD_FROM_STRIDED LOAD_MEMORY
#define LOAD_FROM_POSITION(slot, T, ACCESS, Chunk, axis)                                           \
    T position = offset_at(operands, slot, place);                                                 \
    EACH_LANE (l)                                                                                  \
        pack->of##slot[l] = position + l * operands->geometry.strides[(slot)*NDIM + axis];
#define LOAD(slot, T, ACCESS, Chunk)                                                               \
    {                                                                                              \
        LOAD_FROM_##ACCESS(slot, T, ACCESS, Chunk, LANE_AXIS)                                      \
    }
#define STORE(slot, T, ACCESS, Chunk)                                                              \
    {                                                                                              \
        FIND(slot, LANE_AXIS);                                                                     \
        if (count == LANES) {                                                                      \
            STORE_##ACCESS(pack->of##slot, T, Chunk)                                               \
        } else {                                                                                   \
            EACH_RARE_LANE (l)                                                                     \
                if (l < count) ELEMENT(T, l) = pack->of##slot[l];                                  \
        }                                                                                          \
    }

INLINE void load(Pack *pack, const Operands *operands, const Place *place, int count)
{
    DIRECT_INPUTS(LOAD);
#ifdef ELEMENT_TAKES_COUNT
    pack->count = count;
#endif
}

#define LANES_ARGUMENT(slot, T, ACCESS, Chunk) , pack->of##slot
#ifdef ELEMENT_TAKES_COUNT
#define AND_COUNT(pack) , (pack)->count
#else
#define AND_COUNT(pack)
#endif
/* A scan's outputs are not those of its `element`. */
#ifndef EMITS
INLINE void compute(Pack *pack, const Operands *operands)
{
    element(operands->geometry.scalars OPERANDS(LANES_ARGUMENT) AND_COUNT(pack));
}
#endif

INLINE void store(const Pack *pack, const Operands *operands, const Place *place, int count)
{
    OUTPUTS(STORE)
}
