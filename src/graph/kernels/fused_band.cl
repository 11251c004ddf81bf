/* A stage of a loop that a CPU runs in bands of rows; see loops/bands.c. A launch for the seams has
 * one work-item too many, and that is how it is told from a launch for the bands. */

#define BANDS PLAN(0)
#define MESH_ROWS PLAN(1)
#define MARGIN(turn) (PLAN(2) + (turn)*PLAN(3))
#define FIRST_ROW PLAN(4)
#define STAGE_ROWS PLAN(5)
#define PER_ROW PLAN(6) /* steps of the outermost loop, with which inner ones may be merged */

INLINE void OWN(run)(Words w, MEMORY, long band, int turn)
{
    const long edge = band * MESH_ROWS / BANDS;
    const bool is_seam = get_global_size(0) > BANDS;
    long low = is_seam ? edge - MARGIN(turn) : edge + MARGIN(turn);
    long high = is_seam ? edge + MARGIN(turn) : (band + 1) * MESH_ROWS / BANDS - MARGIN(turn);
    /* The first seam wraps around to the last rows. */
    ROLLED_FOR (; band < BANDS && low < MESH_ROWS; low += MESH_ROWS, high += MESH_ROWS) {
        Index at[NDIM + 1] = {max(low - FIRST_ROW, 0L) * PER_ROW};
        const Index end = min(high - FIRST_ROW, STAGE_ROWS) * PER_ROW;
        while (at[0] < end) {
            int count = OWN(count_lanes)(at, w);
            if (LANE_LOOP == 0) count = min((Index)count, end - at[0]);
            OWN(map_piece)(w, memory, at, count);
            OWN(advance)(at, w, 0, NDIM, 1);
        }
    }
}

#undef BANDS
#undef MESH_ROWS
#undef MARGIN
#undef FIRST_ROW
#undef STAGE_ROWS
#undef PER_ROW
