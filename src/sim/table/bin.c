/* Bins a table's rows into the cells of a grid. That takes one sort of their cells' numbers, by as
 * few bits as those have. */
#include "base/alloc.h"
#include "base/options.h"
#include "patterns/sort/sort.h"
#include "runtime/queue.h"
#include "sim/table/kernels.h"
#include "sim/table/table.h"

#include <claret/transfer.h>
#include <inttypes.h>
#include <math.h>

extern const char clr_cells_cl[], clr_bin_cl[];

static claret_status describe_axis(clr_device_grid *out, const claret_grid *grid, size_t axis)
{
    const char *name = grid->positions.items[axis];
    double origin = grid->origin[axis], width = grid->width[axis];
    int64_t cells = grid->cells[axis];
    CLR_TRY(clr_check_name(name, "column"));
    if (!isfinite(origin) || !isfinite(width) || width <= 0)
        return clr_fail(CLARET_ERROR_VALUE,
                        "along %s, the grid needs a finite origin and a finite width above zero",
                        name);
    if (cells < 1)
        return clr_fail(CLARET_ERROR_VALUE, "along %s, the grid has %" PRId64 " cells", name,
                        cells);
    if (cells > CLARET_MAX_CELLS / out->count)
        return clr_fail(CLARET_ERROR_LIMIT, "a grid may have %" PRId64 " cells", CLARET_MAX_CELLS);
    out->origin64[axis] = origin;
    out->width64[axis] = width;
    out->origin32[axis] = (float)clr_round_to(origin, CLARET_F32);
    out->width32[axis] = (float)clr_round_to(width, CLARET_F32);
    out->cells[axis] = (uint32_t)cells;
    out->count *= (uint32_t)cells;
    out->periodic |= (uint32_t)grid->periodic[axis] << axis;
    return CLARET_OK;
}

static claret_status check_positions(const claret_table *table, const clr_device_grid *grid,
                                     const char *const *names)
{
    claret_dtype dtype = 0;
    for (size_t axis = 0; axis < grid->dims; axis++) {
        const claret_array *column = claret_bundle_find(table->columns.arrays, names[axis]);
        if (!column) return clr_particles_fail_name(table, names[axis]);
        if (!axis) dtype = column->dtype;
        if (column->dtype != dtype || (dtype != CLARET_F32 && dtype != CLARET_F64))
            return clr_fail(CLARET_ERROR_TYPE,
                            "positions must be all float32 or all float64, and %s is %s",
                            names[axis], claret_dtype_name(column->dtype));
        if (dtype == CLARET_F32 &&
            !(isfinite(grid->origin32[axis]) && isnormal(grid->width32[axis])))
            return clr_fail(CLARET_ERROR_VALUE, "along %s, the grid is beyond the range of float32",
                            names[axis]);
    }
    if (dtype != CLARET_F64 || table->queue->device->capabilities.info.fp64) return CLARET_OK;
    return clr_fail(CLARET_ERROR_UNSUPPORTED, "%s cannot bin by float64 positions",
                    table->queue->device->capabilities.info.name);
}

claret_status clr_check_binning(const claret_table *table)
{
    if (!table->grid.dims) return clr_fail(CLARET_ERROR_VALUE, "the table has no grid to bin into");
    return check_positions(table, &table->grid, (const char *const *)table->positions);
}

static claret_status keep_grid(claret_table *table, const clr_device_grid *grid,
                               const char *const *names)
{
    char *copies[3] = {0};
    claret_status status = CLARET_OK;
    for (size_t axis = 0; axis < grid->dims; axis++)
        if (!(copies[axis] = clr_strndup(names[axis], strlen(names[axis]))))
            status = CLARET_ERROR_MEMORY;
    for (size_t axis = 0; axis < CLR_COUNT(copies); axis++) {
        free(status ? copies[axis] : table->positions[axis]);
        if (!status) table->positions[axis] = copies[axis];
    }
    CLR_TRY(status);
    table->grid = *grid;
    clr_particles_forget_cells(table);
    return CLARET_OK;
}

claret_status clr_copy_grid(claret_table *target, const claret_table *source)
{
    return keep_grid(target, &source->grid, (const char *const *)source->positions);
}

claret_status claret_table_set_grid(claret_table *table, const claret_grid *grid)
{
    CLR_REQUIRE(table);
    CLR_REQUIRE(grid);
    claret_grid given;
    CLR_TRY(clr_options_read(&given, sizeof given, grid));
    size_t dims = given.positions.count;
    if (dims < 1 || dims > 3 || !given.positions.items)
        return clr_fail(CLARET_ERROR_VALUE, "a grid has 1 to 3 positions, not %zu", dims);
    clr_device_grid described = {.cells = {1, 1, 1}, .count = 1, .dims = (uint32_t)dims};
    for (size_t axis = 0; axis < dims; axis++)
        CLR_TRY(describe_axis(&described, &given, axis));
    CLR_TRY(check_positions(table, &described, given.positions.items));
    return keep_grid(table, &described, given.positions.items);
}

typedef struct binning {
    clr_work work;
    const claret_table *table;
    bool keeps_order;
    uint32_t rows, cells;
    claret_array *sorted, *arrays[CLR_CELL_ARRAYS];
} binning;

static const claret_array *position(const claret_table *table, size_t axis)
{
    if (axis >= table->grid.dims) return NULL;
    return claret_bundle_find(table->columns.arrays, table->positions[axis]);
}

static claret_status launch(const binning *b, const char *entry, const char *name, int64_t items,
                            const clr_particles_argument *arguments, size_t count)
{
    clr_particles_kernel kernel = {entry, name, clr_cells_cl, clr_bin_cl,
                                   claret_dtype_c_name(position(b->table, 0)->dtype)};
    return clr_particles_launch(b->work.queue, &kernel, items, arguments, count);
}

static claret_status allocate(binning *b, int which, claret_shape shape)
{
    claret_array **out = &b->arrays[which];
    return clr_work_hold(&b->work, out, clr_pooled_array(out, b->work.queue, CLARET_U32, shape));
}

static claret_status find_cells(binning *b)
{
    CLR_TRY(allocate(b, CLR_CELL, CLARET_SHAPE(b->rows)));
    clr_particles_argument arguments[] = {CLR_BY_VALUE(b->rows),
                                          CLR_BY_VALUE(b->table->grid),
                                          CLR_READS(position(b->table, 0)),
                                          CLR_READS(position(b->table, 1)),
                                          CLR_READS(position(b->table, 2)),
                                          CLR_WRITES(b->arrays[CLR_CELL])};
    return launch(b, "find_cells", "find cells", b->rows, arguments, CLR_COUNT(arguments));
}

static claret_status sort_cells(binning *b)
{
    clr_sort_job job = {.keys = b->arrays[CLR_CELL],
                        .keys_are_spare = !b->keeps_order,
                        .key_bits = 32 - __builtin_clz(b->cells),
                        .positions = CLARET_U32};
    claret_array **order = &b->arrays[CLR_CELL_ORDER];
    CLR_TRY(clr_sort(&b->sorted, order, b->work.queue, &job));
    claret_status status = clr_work_hold(&b->work, order, CLARET_OK);
    if (status) claret_array_release(b->sorted);
    CLR_TRY(clr_work_hold(&b->work, &b->sorted, status));
    CLR_TRY(clr_make_plain(order, &b->work));
    CLR_TRY(clr_make_plain(&b->sorted, &b->work));
    if (!b->keeps_order) b->arrays[CLR_CELL] = b->sorted;
    return CLARET_OK;
}

static claret_status find_offsets(binning *b)
{
    CLR_TRY(allocate(b, CLR_CELL_OFFSETS, CLARET_SHAPE(b->cells + 1)));
    clr_particles_argument arguments[] = {CLR_BY_VALUE(b->rows), CLR_BY_VALUE(b->cells),
                                          CLR_READS(b->sorted),
                                          CLR_WRITES(b->arrays[CLR_CELL_OFFSETS])};
    return launch(b, "find_offsets", "find cell offsets", b->cells + 1, arguments,
                  CLR_COUNT(arguments));
}

static claret_status find_places(binning *b)
{
    CLR_TRY(allocate(b, CLR_CELL_PLACE, CLARET_SHAPE(b->rows)));
    CLR_TRY(allocate(b, CLR_CELL_COUNTS, CLARET_SHAPE(b->cells)));
    CLR_TRY(allocate(b, CLR_OUTSIDE, CLARET_SHAPE_0D));
    clr_particles_argument arguments[] = {
        CLR_BY_VALUE(b->rows),
        CLR_BY_VALUE(b->cells),
        CLR_READS(b->sorted),
        CLR_READS(b->keeps_order ? b->arrays[CLR_CELL_ORDER] : NULL),
        CLR_READS(b->arrays[CLR_CELL_OFFSETS]),
        CLR_WRITES(b->arrays[CLR_CELL_PLACE]),
        CLR_WRITES(b->arrays[CLR_CELL_COUNTS]),
        CLR_WRITES(b->arrays[CLR_OUTSIDE])};
    return launch(b, "find_places", "find places in cells", CLR_MAX(b->rows, b->cells), arguments,
                  CLR_COUNT(arguments));
}

static claret_status bin(binning *b, claret_table *table)
{
    CLR_TRY(find_cells(b));
    CLR_TRY(sort_cells(b));
    CLR_TRY(find_offsets(b));
    CLR_TRY(find_places(b));
    if (!b->keeps_order) CLR_TRY(clr_particles_reorder(table, b->arrays[CLR_CELL_ORDER], true));
    clr_particles_forget_cells(table);
    for (int i = 0; i < CLR_CELL_ARRAYS; i++)
        table->cells[i] = claret_array_retain(b->arrays[i]);
    return CLARET_OK;
}

claret_status claret_table_bin(claret_table *table, const claret_bin_options *options)
{
    CLR_REQUIRE(table);
    claret_bin_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(clr_check_binning(table));
    for (int i = 0; i < CLR_CELL_ARRAYS; i++)
        if (claret_bundle_find(table->columns.arrays, clr_cell_names[i]))
            return clr_fail(CLARET_ERROR_NAME, "column %s would hide a result of binning",
                            clr_cell_names[i]);
    binning b = {.work.queue = table->queue,
                 .table = table,
                 .keeps_order = given.keep_order,
                 .rows = (uint32_t)table->columns.length,
                 .cells = table->grid.count};
    return clr_work_end(&b.work, bin(&b, table));
}

claret_status claret_table_count_outside(int64_t *count, const claret_table *table)
{
    CLR_OUTPUT(count);
    CLR_REQUIRE(table);
    if (!table->cells[CLR_OUTSIDE]) return clr_particles_fail_name(table, "outside");
    uint32_t outside;
    CLR_TRY(claret_download(table->cells[CLR_OUTSIDE], &outside, sizeof outside));
    *count = outside;
    return CLARET_OK;
}
