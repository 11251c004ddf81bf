/* A work-group takes one tile of a mesh through several turns. Each work-item keeps `width` cells
 * of every field in registers, one after another along the first axis. Neighbours pass values
 * through local memory. A cell at the tile's edge reads a wrong neighbour, but the halo is wide
 * enough for that never to reach the core, which is all that is stored. */

#ifndef HAS_HALO_TILES
#define HAS_HALO_TILES

/* The kernel's words start with four for each axis. */
#define MESH_EXTENT(axis) ((int)words[4 * (axis)])
#define TILE_CORE(axis) ((int)words[4 * (axis) + 1])
#define TILE_BELOW(axis) ((int)words[4 * (axis) + 2])
#define TILE_COUNT(axis) ((uint)words[4 * (axis) + 3])

/* The mesh wraps around. */
INLINE int place_cell(bool *is_core, const long *words, int axis, int tile, int within)
{
    int cell = tile * TILE_CORE(axis) + within - TILE_BELOW(axis);
    *is_core =
        (uint)(within - TILE_BELOW(axis)) < (uint)TILE_CORE(axis) && cell < MESH_EXTENT(axis);
    _Pragma("nounroll") while (cell < 0) cell += MESH_EXTENT(axis);
    _Pragma("nounroll") while (cell >= MESH_EXTENT(axis)) cell -= MESH_EXTENT(axis);
    return cell;
}

#define PLACE_CELLS(rank, items1, items2)                                                          \
    const int self = get_local_id(0);                                                              \
    int cell0[width], cell1 = 0, cell2 = 0;                                                        \
    bool is_core[width], is_core1 = true, is_core2 = true;                                         \
    uint tile = get_group_id(0);                                                                   \
    if (rank > 2) {                                                                                \
        cell2 = place_cell(&is_core2, words, 2, tile % TILE_COUNT(2), self % items2);              \
        tile /= TILE_COUNT(2);                                                                     \
    }                                                                                              \
    if (rank > 1) {                                                                                \
        cell1 = place_cell(&is_core1, words, 1, tile % TILE_COUNT(1), self / items2 % items1);     \
        tile /= TILE_COUNT(1);                                                                     \
    }                                                                                              \
    const int first_lane = self / (items1 * items2) * width;                                       \
    cell0[0] = place_cell(&is_core[0], words, 0, tile, first_lane);                                \
    EACH (l) {                                                                                     \
        const int past = first_lane + l - TILE_BELOW(0);                                           \
        if (l) cell0[l] = cell0[l - 1] + 1 == MESH_EXTENT(0) ? 0 : cell0[l - 1] + 1;               \
        is_core[l] = is_core1 & is_core2 & ((uint)past < (uint)TILE_CORE(0)) &                     \
                     ((int)tile * TILE_CORE(0) + past < MESH_EXTENT(0));                           \
    }

/* A field's three extents are at `word`. */
#define HAS_CELL(word)                                                                             \
    ((cell0[l] < (int)words[word]) & (cell1 < (int)words[word + 1]) &                              \
     (cell2 < (int)words[word + 2]))
#define FIELD_CELL(T, block, word)                                                                 \
    ((global T *)block +                                                                           \
     (cell1 * (long)(int)words[word + 2] + cell2))[cell0[l] * (words[word + 1] * words[word + 2])]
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

/* The cell `along` the first axis from this one, and `across` work-items further in a plane. */
#define FAR_LANE(along) (l + (along) + 8 * width)
#define NEIGHBOUR(field, T, byte, along, across, plane)                                            \
    (!(across) && FAR_LANE(along) / width == 8                                                     \
         ? field[FAR_LANE(along) % width]                                                          \
         : EXCHANGED(                                                                              \
               T,                                                                                  \
               byte)[FAR_LANE(along) % width * GROUP +                                             \
                     ((self + (FAR_LANE(along) / width - 8) * (plane) + (across)) & (GROUP - 1))])

#define IS_BETWEEN(cell, word) ((uint)((cell) - (int)words[word]) < (uint)words[(word) + 1])

#endif
