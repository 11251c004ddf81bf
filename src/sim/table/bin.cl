/* Binning: each row's cell, and after a sort by that, what follows from the sorted cells. */

kernel void find_cells(uint rows, claret_grid grid, global const T *x, global const T *y,
                       global const T *z, global uint *cell)
{
    size_t i = get_global_id(0);
    if (i < rows)
        cell[i] = claret_cell_of(grid, x[i], grid.dims > 1 ? y[i] : 0, grid.dims > 2 ? z[i] : 0);
}

/* A search for each cell costs the same however the rows cluster, and needs no atomics. */
kernel void find_offsets(uint rows, uint cells, global const uint *sorted, global uint *offsets)
{
    size_t cell = get_global_id(0);
    if (cell > cells) return;
    uint low = 0, high = rows;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (sorted[middle] < cell)
            low = middle + 1;
        else
            high = middle;
    }
    offsets[cell] = low;
}

/* `order` is null when the rows are sorted too. */
kernel void find_places(uint rows, uint cells, global const uint *sorted, global const uint *order,
                        global const uint *offsets, global uint *place, global uint *counts,
                        global uint *outside)
{
    size_t i = get_global_id(0);
    if (i < rows) place[order ? order[i] : i] = i - offsets[sorted[i]];
    if (i < cells) counts[i] = offsets[i + 1] - offsets[i];
    if (i == 0) *outside = rows - offsets[cells];
}
