/* A work-group takes one tile of a mesh through several turns. Each work-item keeps `width` cells
 * of every field in registers, one after another along the first axis. Neighbours pass values
 * through local memory. A cell at the tile's edge reads a wrong neighbour, but the halo is wide
 * enough for that never to reach the core, which is all that is stored.
 *
 * In three dimensions the tile lies in a plane, and the group steps from plane to plane with all
 * the turns in a pipeline; see loops/pipeline.c. The axis of the planes is the tile's third. */

#ifndef HAS_HALO_TILES
#define HAS_HALO_TILES

/* The kernel's words start with four for each axis. */
#define MESH_EXTENT(axis) ((int)words[4 * (axis)])
#define TILE_CORE(axis) ((int)words[4 * (axis) + 1])
#define TILE_BELOW(axis) ((int)words[4 * (axis) + 2])
#define TILE_COUNT(axis) ((uint)words[4 * (axis) + 3])

INLINE int wrap_cell(int cell, int extent)
{
    _Pragma("nounroll") while (cell < 0) cell += extent;
    _Pragma("nounroll") while (cell >= extent) cell -= extent;
    return cell;
}

INLINE int place_cell(bool *is_core, const long *words, int axis, int tile, int within)
{
    int cell = tile * TILE_CORE(axis) + within - TILE_BELOW(axis);
    *is_core =
        (uint)(within - TILE_BELOW(axis)) < (uint)TILE_CORE(axis) && cell < MESH_EXTENT(axis);
    return wrap_cell(cell, MESH_EXTENT(axis));
}

#define PLACE_CELLS(rank)                                                                          \
    const int self = get_local_id(0);                                                              \
    int cell0[width], cell1 = 0, first_plane = 0;                                                  \
    bool is_core[width], is_core1 = true;                                                          \
    uint tile = get_group_id(0);                                                                   \
    if (rank > 1) {                                                                                \
        cell1 = place_cell(&is_core1, words, 1, tile % TILE_COUNT(1), self % row);                 \
        tile /= TILE_COUNT(1);                                                                     \
    }                                                                                              \
    if (rank > 2) {                                                                                \
        first_plane = tile / TILE_COUNT(0) * TILE_CORE(2);                                         \
        tile %= TILE_COUNT(0);                                                                     \
    }                                                                                              \
    const int first_lane = self / row * width;                                                     \
    cell0[0] = place_cell(&is_core[0], words, 0, tile, first_lane);                                \
    EACH (l) {                                                                                     \
        const int past = first_lane + l - TILE_BELOW(0);                                           \
        if (l) cell0[l] = cell0[l - 1] + 1 == MESH_EXTENT(0) ? 0 : cell0[l - 1] + 1;               \
        is_core[l] = is_core1 & ((uint)past < (uint)TILE_CORE(0)) &                                \
                     ((int)tile * TILE_CORE(0) + past < MESH_EXTENT(0));                           \
    }

#define CORE_PLANES min(TILE_CORE(2), MESH_EXTENT(2) - first_plane)
#define EACH_STEP(lag)                                                                             \
    _Pragma("nounroll") for (int step = -TILE_BELOW(2),                                            \
                             front = wrap_cell(first_plane + step, MESH_EXTENT(2));                \
                             step < CORE_PLANES + lag;                                             \
                             step++, front = front + 1 == MESH_EXTENT(2) ? 0 : front + 1)
/* No lag is more than the number of planes. */
#define AT_PLANE(lag) const int plane = front - lag + (front < lag ? MESH_EXTENT(2) : 0);
#define IS_CORE_PLANE(lag) ((uint)(step - lag) < (uint)CORE_PLANES)
#define DELAY(line, depth)                                                                         \
    UNROLLED (int age = depth - 1; age > 0; age--)                                                 \
        EACH (l)                                                                                   \
            line[age][l] = line[age - 1][l];

/* A field's three extents are at `word`. */
#define HAS_CELL(word)                                                                             \
    ((cell0[l] < (int)words[word]) & (cell1 < (int)words[word + 1]) &                              \
     (plane < (int)words[word + 2]))
#define FIELD_CELL(T, block, word)                                                                 \
    ((global T *)block +                                                                           \
     plane * (words[word] * words[word + 1]))[cell0[l] * (long)(int)words[word + 1] + cell1]
#define LOAD_FIELD(field, T, block, word)                                                          \
    EACH (l)                                                                                       \
        field[l] = HAS_CELL(word) ? FIELD_CELL(T, block, word) : (T)(0);
#define STORE_FIELD(field, T, block, word)                                                         \
    EACH (l)                                                                                       \
        if (is_core[l] & HAS_CELL(word)) FIELD_CELL(T, block, word) = field[l];

/* Only the `lanes` at each end are wanted by others. */
#define EXCHANGED(T, byte) ((local T *)((local uchar *)shared + (byte) * (GROUP * width)))
#define OFFER_FIELD(field, T, byte, lanes)                                                         \
    EACH (l)                                                                                       \
        if (l < lanes || l >= width - lanes) EXCHANGED(T, byte)[l * GROUP + self] = field[l];

/* The cell `along` the first axis from this one, and `across` work-items further in a row. */
#define FAR_LANE(along) (l + (along) + 8 * width)
#define NEIGHBOUR(field, T, byte, along, across)                                                   \
    (!(across) && FAR_LANE(along) / width == 8                                                     \
         ? field[FAR_LANE(along) % width]                                                          \
         : EXCHANGED(                                                                              \
               T, byte)[FAR_LANE(along) % width * GROUP +                                          \
                        ((self + (FAR_LANE(along) / width - 8) * row + (across)) & (GROUP - 1))])

#define IS_BETWEEN(cell, word) ((uint)((cell) - (int)words[word]) < (uint)words[(word) + 1])

#endif
