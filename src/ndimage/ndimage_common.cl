/* What the kernels for images and signals share: indices, packs and boundaries. */

#define PASTE(a, b) a##b
#define JOINED(a, b) PASTE(a, b)

#if WIDE_INDEX
#define INDEX long
#else
#define INDEX int
#endif
typedef INDEX Index;
typedef JOINED(u, INDEX) UnsignedIndex;

/* A pack is LANES neighbouring elements: a vector on a CPU, and a single one on a GPU. */
#if LANES > 1
#define PACK_OF(T) JOINED(T, LANES)
#define LOAD_PACK(pointer) JOINED(vload, LANES)(0, pointer)
#define STORE_PACK(pack, pointer) JOINED(vstore, LANES)(pack, 0, pointer)
#define ANY_LANE(condition) any(condition)
#if GPU_SHAPE
#define LANE(pack, l) ((__typeof__((pack).s0) *)&(pack))[l]
#else
#define LANE(pack, l) (pack)[l]
#endif
#else
#define PACK_OF(T) T
#define LOAD_PACK(pointer) (*(pointer))
#define STORE_PACK(pack, pointer) (*(pointer) = (pack))
#define ANY_LANE(condition) (condition)
#define LANE(pack, l) (pack)
#endif
#define CONVERT_PACK(T, pack) JOINED(convert_, PACK_OF(T))(pack)
#define PACK_AS(T, pack) JOINED(as_, PACK_OF(T))(pack)

#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

/* The T that the host has put in the low bytes of a long. */
#define BITS_AS(T, bits)                                                                           \
    (((union {                                                                                     \
         long given;                                                                               \
         T value;                                                                                  \
     }){.given = (bits)})                                                                          \
         .value)

#if GROUP > 1
#define ITEM ((int)get_local_id(0))
#define GROUP_BARRIER(fence) barrier(fence)
#else
#define ITEM 0
#define GROUP_BARRIER(fence)
#endif

/* As claret_boundary. */
enum { REFLECT = 1, MIRROR, NEAREST, GRID_WRAP, GRID_CONSTANT, WRAP, CONSTANT };

/* The element that stands for any place along an axis, or -1 for cval. The mode is one up to
 * GRID_CONSTANT. */
INLINE Index element_for(Index place, Index extent, int mode)
{
    if ((UnsignedIndex)place < (UnsignedIndex)extent) return place;
    if (mode == GRID_CONSTANT) return -1;
    if (mode == NEAREST || extent == 1) return place < 0 ? 0 : extent - 1;
    Index period = mode == GRID_WRAP ? extent : mode == REFLECT ? 2 * extent : 2 * extent - 2;
    if (place >= period) place -= period;
    if (place < -period || place >= period) place %= period;
    if (place < 0) place += period;
    return place < extent ? place : period - place - (mode == REFLECT);
}
