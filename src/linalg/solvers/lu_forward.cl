/* Applies a factored panel to TILE of the columns on its right: exchanges their rows, and solves
 * with the panel's unit lower triangle. The matrix is stored by columns. */

/* The row that the panel's exchanges bring to `row`. */
INLINE int source_of(int row, local const int *pivot_rows, int width)
{
    for (int k = width - 1; k >= 0; k--)
        row = row == k ? pivot_rows[k] : row == pivot_rows[k] ? k : row;
    return row;
}

PANEL_KERNEL lu_forward(Step step, global Scalar *columns, global const int *all_pivot_rows)
{
    local Scalar lower[PANEL * PITCH], tile[TILE * PITCH];
    local int pivot_rows[PANEL], sources[PANEL], displaced[PANEL];
    int member = get_local_id(0), width = step.width;
    long matrix = own_matrix(step), n = step.n, skipped = width + own_part(step) * TILE;
    int count = min(step.lines - step.first - skipped, (long)TILE);
    global Scalar *corner = columns + (matrix * step.lines + step.first) * n + step.first;
    global Scalar *own = corner + skipped * n;

    SHARED_FOR (k, 0, width)
        pivot_rows[k] = all_pivot_rows[matrix * PANEL + k];
    SHARED_PLACES (j, i, width, width)
        lower[j * PITCH + i] = corner[j * n + i];
    SYNC();
    /* With the exchanges composed, no load waits for another. A row below the block gets one of the
     * block's own, and only the last exchange that names it moves that. */
    SHARED_FOR (k, 0, width) {
        bool is_last = pivot_rows[k] >= width;
        for (int later = k + 1; later < width; later++)
            is_last &= pivot_rows[later] != pivot_rows[k];
        sources[k] = source_of(k, pivot_rows, width);
        displaced[k] = is_last ? source_of(pivot_rows[k], pivot_rows, width) : -1;
    }
    SYNC();
    SHARED_PLACES (j, i, count, width)
        tile[j * PITCH + i] = own[j * n + sources[i]];
    SYNC_GLOBAL();
    SHARED_PLACES (j, i, count, width)
        if (displaced[i] >= 0) own[j * n + pivot_rows[i]] = own[j * n + displaced[i]];
    SYNC_GLOBAL();
    for (int k = 0; k < width; k++) {
        SHARED_PLACES (j, i, count, width)
            if (i > k)
                tile[j * PITCH + i] =
                    minus_product(tile[j * PITCH + i], lower[k * PITCH + i], tile[j * PITCH + k]);
        SYNC();
    }
    SHARED_PLACES (j, i, count, width)
        own[j * n + i] = tile[j * PITCH + i];
}
