/* A kernel's arguments, and coordinates in its loops. Each row of an operand list is
 * X(slot, type, access, chunk), where a chunk is the widest piece of a pack. */

#if WIDE_INDEX
typedef long Index;
typedef ulong Count;
#else
typedef int Index;
typedef uint Count;
#endif

typedef struct {
    long extent[NDIM];
    long offset[OPERAND_COUNT];
    long strides[OPERAND_COUNT *
                 NDIM]; /* flat, since a driver miscounts the size of nested arrays */
    ulong scalars[SCALAR_COUNT + POINTER_COUNT + WORKSPACE_COUNT + 1];
} Geometry;

typedef struct {
    Geometry geometry;
    global uchar *first[OPERAND_COUNT];
} Operands;

/* A kernel defines its Plan, takes PARAMETERS, and starts with UNPACK, which gives it `plan` and
 * `operands`. */
#define DEFINE_ARGUMENTS                                                                           \
    typedef struct {                                                                               \
        Plan plan;                                                                                 \
        Geometry geometry;                                                                         \
    } Arguments
#define BUFFER_PARAMETER(slot, T, ACCESS, Chunk) , global uchar *buffer##slot
#define POINTER_PARAMETER(k) , global uchar *pointer##k
#if ARGUMENTS_IN_MEMORY
#define PARAMETERS                                                                                 \
    global const Arguments *stored BUFFERS(BUFFER_PARAMETER) POINTERS(POINTER_PARAMETER)
#define ARGUMENTS (*stored)
#else
#define PARAMETERS const Arguments given BUFFERS(BUFFER_PARAMETER) POINTERS(POINTER_PARAMETER)
#define ARGUMENTS given
#endif
#define FIND_FIRST(slot, T, ACCESS, Chunk)                                                         \
    operands.first[slot] = buffer##slot + operands.geometry.offset[slot];
/* Pointers ride among the scalars, so that snippets have one kind of signature. */
#define FIND_POINTER(k)                                                                            \
    operands.geometry.scalars[SCALAR_COUNT + k] =                                                  \
        (size_t)(pointer##k + operands.geometry.scalars[SCALAR_COUNT + k]);
#define WORKSPACE_IN(operands, T, k)                                                               \
    ((global T *)(size_t)(operands)->geometry.scalars[SCALAR_COUNT + POINTER_COUNT + (k)])
#define WORKSPACE(T, k) WORKSPACE_IN(operands, T, k)
#define UNPACK                                                                                     \
    const Plan plan = ARGUMENTS.plan;                                                              \
    Operands operands;                                                                             \
    operands.geometry = ARGUMENTS.geometry;                                                        \
    BUFFERS(FIND_FIRST) POINTERS(FIND_POINTER)(void) 0
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* Coordinates count elements, and move by a step: a pack, a tile, or one. */
typedef struct {
    Index along[NDIM];
} Place;

INLINE Index step_along(int axis)
{
#ifdef TILE
    return axis >= NDIM - 2 ? TILE : 1;
#else
    return axis == LANE_AXIS ? LANES : 1;
#endif
}

INLINE Index extent_of(const Operands *operands, int axis)
{
    return (Index)operands->geometry.extent[axis];
}

/* Sets the coordinates from `first` up to `end` to those of step number `flat`. */
INLINE void locate(Place *place, const Operands *operands, int first, int end, Count flat)
{
    UNROLLED (int axis = NDIM - 1; axis >= 0; axis--) {
        Count step = step_along(axis), steps = (extent_of(operands, axis) + step - 1) / step;
        if (axis == first) place->along[axis] = flat * step;
        if (axis > first && axis < end) {
            place->along[axis] = flat % steps * step;
            flat /= steps;
        }
    }
}

/* Moves those coordinates on to the next step. */
INLINE void advance(Place *place, const Operands *operands, int first, int end)
{
    bool carry = true;
    UNROLLED (int axis = NDIM - 1; axis >= 0; axis--) {
        if (carry && axis >= first && axis < end) {
            place->along[axis] += step_along(axis);
            carry = axis > first && place->along[axis] >= extent_of(operands, axis);
            if (carry) place->along[axis] = 0;
        }
    }
}

/* How many lanes of the pack that runs along `axis` hold data; zero or less past the end. */
INLINE int lanes_along(const Operands *operands, const Place *place, int axis)
{
    return (int)min(extent_of(operands, axis) - place->along[axis], (Index)LANES);
}

INLINE Index offset_at(const Operands *operands, int slot, const Place *place)
{
    Count offset = 0;
    UNROLLED (int axis = 0; axis < NDIM; axis++)
        offset += (Count)place->along[axis] * (Count)operands->geometry.strides[(slot)*NDIM + axis];
    return (Index)offset;
}
