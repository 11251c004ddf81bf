/* One block of back substitution: solves with a diagonal block of U, and writes those rows of x.
 * Both are stored by columns, and the right-hand sides are the columns after U's.
 *
 * Each group takes TILE right-hand sides. With `rows_above` there is only one such tile: every
 * group solves it, and then takes the solution out of TEAM of the rows above the block. */

PANEL_KERNEL lu_backward(Step step, global Scalar *columns, global Scalar *x)
{
    local Scalar upper[PANEL * PITCH], tile[TILE * PITCH];
    int member = get_local_id(0), width = step.width;
    long matrix = own_matrix(step), part = own_part(step), n = step.n, sides = step.lines - n;
    long skipped = step.rows_above ? 0 : part * TILE;
    int count = min(sides - skipped, (long)TILE);
    global Scalar *panel = columns + (matrix * step.lines + step.first) * n;
    global Scalar *own = columns + (matrix * step.lines + n + skipped) * n;

    SHARED_PLACES (j, i, width, width)
        upper[j * PITCH + i] = panel[j * n + step.first + i];
    SHARED_PLACES (j, i, count, width)
        tile[j * PITCH + i] = own[j * n + step.first + i];
    SYNC();
    for (int k = width - 1; k >= 0; k--) {
        SHARED_FOR (j, 0, count)
            tile[j * PITCH + k] = over(tile[j * PITCH + k], upper[k * PITCH + k]);
        SYNC();
        SHARED_PLACES (j, i, count, k)
            tile[j * PITCH + i] =
                minus_product(tile[j * PITCH + i], upper[k * PITCH + i], tile[j * PITCH + k]);
        SYNC();
    }
    if (!step.rows_above || part == 0)
        SHARED_PLACES (j, i, count, width)
            x[(matrix * sides + skipped + j) * n + step.first + i] = tile[j * PITCH + i];
    long row = part * TEAM + member;
    if (row >= step.rows_above) return;
    for (int j = 0; j < count; j++) {
        Scalar rest = own[j * n + row];
        _Pragma("unroll 8") for (int k = 0; k < width; k++) rest =
            minus_product(rest, panel[k * n + row], tile[j * PITCH + k]);
        own[j * n + row] = rest;
    }
}
