/* Binning and the loop over neighbours, against plain loops. */
#include "support/tables.h"

#include <math.h>

static const char *const axes[] = {"x", "y", "z"};

/* Positions are sixteenths, and origins and widths powers of two, so every dtype agrees. */
typedef struct cloud {
    claret_grid grid;
    uint32_t rows, cells, *cell;
    claret_table *table;
} cloud;

static void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    REQUIRE(memory);
    return memory;
}

static double random_position(const claret_grid *grid, size_t axis, uint64_t *seed)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, 1e30};
    if (next_random(seed) % 50 == 0) return odd[next_random(seed) % 4];
    return (double)(next_random(seed) % (uint64_t)(8 * grid->cells[axis] + 8)) / 16 - 1.25;
}

static uint32_t cell_of(const cloud *c, const double *position)
{
    int64_t cell = 0;
    for (size_t axis = c->grid.positions.count; axis-- > 0;) {
        double cells = (double)c->grid.cells[axis];
        double place = floor((position[axis] - c->grid.origin[axis]) / c->grid.width[axis]);
        if (c->grid.periodic[axis] && fabs(place) < 1e18) place -= cells * floor(place / cells);
        if (!(place >= 0 && place < cells)) return c->cells;
        cell = cell * c->grid.cells[axis] + (int64_t)place;
    }
    return (uint32_t)cell;
}

static cloud new_cloud(uint32_t rows, claret_shape cells, unsigned periodic, claret_dtype real)
{
    cloud c = {{sizeof c.grid, {cells.ndim, axes}, {-1, -1, -1}, {0.5, 0.5, 0.5}, {1, 1, 1}, {0}},
               rows,
               1,
               zeroed(rows, 4),
               NULL};
    for (size_t axis = 0; axis < cells.ndim; axis++) {
        c.cells *= (uint32_t)(c.grid.cells[axis] = cells.dims[axis]);
        c.grid.periodic[axis] = periodic >> axis & 1;
    }
    uint64_t seed = rows + c.cells;
    double(*positions)[3] = zeroed(rows, sizeof *positions);
    for (uint32_t i = 0; i < rows; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            positions[i][axis] = random_position(&c.grid, axis, &seed);
        c.cell[i] = cell_of(&c, positions[i]);
    }
    claret_host_matrix matrix = {positions, CLARET_F64, {3, rows}, (int64_t[]){8, 24}};
    OK(claret_table_from_matrix(&c.table, shared_queue(), &matrix, (claret_strings){3, axes},
                                CLARET_OPTIONS(claret_table_options, .real = real)));
    free(positions);
    claret_array *ids = new_ramp(shared_queue(), rows, 0);
    OK(claret_table_add_column(c.table, "id", 0, CLARET_VALUE(ids)));
    claret_array_release(ids);
    OK(claret_table_set_grid(c.table, &c.grid));
    return c;
}

static void free_cloud(cloud *c)
{
    free(c->cell);
    claret_table_release(c->table);
}

/* Bins the cloud, and compares with a counting sort. */
static void check_binning(cloud *c, bool keep_order)
{
    size_t rows = c->rows, cells = c->cells;
    uint32_t *counts = zeroed(cells, 4), *offsets = zeroed(cells, 4), *place = zeroed(rows, 4),
             *order = zeroed(rows, 4), *cell = zeroed(rows, 4), *moved = zeroed(rows, 4);
    for (size_t i = 0; i < rows; i++)
        place[i] = counts[c->cell[i]]++;
    for (size_t k = 0; k < cells; k++)
        offsets[k + 1] = offsets[k] + counts[k];
    for (uint32_t i = 0; i < rows; i++)
        order[offsets[c->cell[i]] + place[i]] = i;
    size_t item = claret_dtype_size(claret_table_real(c->table));
    char *z = read_column(c->table, "z"), *sorted_z = zeroed(rows, item);
    for (size_t i = 0; i < rows; i++) {
        cell[i] = c->cell[order[i]];
        moved[i] = place[order[i]];
        memcpy(sorted_z + i * item, z + order[i] * item, item);
    }
    OK(claret_table_bin(c->table, CLARET_OPTIONS(claret_bin_options, keep_order)));
    assert_column_bytes(c->table, "cell", keep_order ? c->cell : cell, 4 * rows);
    assert_column_bytes(c->table, "cell_place", keep_order ? place : moved, 4 * rows);
    assert_column_bytes(c->table, "cell_order", order, 4 * rows);
    assert_column_bytes(c->table, "cell_counts", counts, 4 * cells);
    assert_column_bytes(c->table, "cell_offsets", offsets, 4 * (cells + 1));
    assert_column_bytes(c->table, "z", keep_order ? z : sorted_z, item * rows);
    int64_t outside;
    OK(claret_table_count_outside(&outside, c->table));
    assert_int_equal(outside, counts[cells]);
    if (!keep_order) memcpy(c->cell, cell, 4 * rows);
    void *used[] = {counts, offsets, place, order, cell, moved, z, sorted_z};
    for (size_t i = 0; i < CLR_COUNT(used); i++)
        free(used[i]);
}

static bool touch(const cloud *c, int64_t a, int64_t b)
{
    if (a == c->cells || b == c->cells) return false;
    for (size_t axis = 0; axis < 3; a /= c->grid.cells[axis], b /= c->grid.cells[axis], axis++) {
        int64_t cells = c->grid.cells[axis], apart = llabs(a % cells - b % cells);
        if (apart > 1 && !(c->grid.periodic[axis] && apart == cells - 1)) return false;
    }
    return true;
}

static const char neighbor_source[] =
    "#include <claret/cells.cl>\n"
    "kernel void visit(uint n, claret_grid grid, global const real *x, global const real *y,\n"
    "                  global const real *z, global const uint *cell_offsets, global uint *sum)\n"
    "{\n"
    "    uint i = get_global_id(0), total = 0;\n"
    "    if (i >= n) return;\n"
    "    CLARET_FOR_NEIGHBORS(j, grid, cell_offsets, claret_cell_of(grid, x[i], y[i], z[i])) {\n"
    "        if (j == i) continue;\n"
    "        total += j * j + 1;\n"
    "    }\n"
    "    sum[i] = total;\n"
    "}\n";

static void check_neighbors(const cloud *c, claret_kernel *visit)
{
    uint32_t *sums = zeroed(c->rows, 4);
    for (uint32_t i = 0; i < c->rows; i++)
        for (uint32_t j = 0; j < c->rows; j++)
            if (i != j && touch(c, c->cell[i], c->cell[j])) sums[i] += j * j + 1;
    OK(claret_table_add_column(c->table, "sum", CLARET_U32, CLARET_VALUE(0)));
    claret_arg args[7];
    for (size_t k = 0; k < CLR_COUNT(args); k++) {
        args[k].name = claret_kernel_parameter(visit, k)->name;
        OK(claret_table_get(&args[k].value, c->table, args[k].name));
    }
    OK(claret_launch(visit, shared_queue(), (claret_args){CLR_COUNT(args), args},
                     LAUNCH_OPTIONS(.local = CLARET_SHAPE(32), .round_up = true)));
    assert_column_bytes(c->table, "sum", sums, 4 * (size_t)c->rows);
    free(sums);
}

TEST(cells_and_neighbors_match_plain_loops)
{
    claret_program *program = new_program(neighbor_source, PROGRAM_OPTIONS(.real = CLARET_F32));
    claret_kernel *visit = new_kernel(program, NULL);
    uint64_t seed = 5;
    for (unsigned round = 0; round < 72; round++) {
        int64_t cells[3];
        for (int axis = 0; axis < 3; axis++)
            cells[axis] = 1 + (int64_t)(next_random(&seed) % 6);
        uint32_t rows = round < 3 ? round : 200 + (uint32_t)(next_random(&seed) % 200);
        cloud c = new_cloud(rows, (claret_shape){1 + round % 3, cells}, round % 8, CLARET_F32);
        check_binning(&c, true);
        check_binning(&c, false);
        check_neighbors(&c, visit);
        free_cloud(&c);
    }
    claret_kernel_release(visit);
    claret_program_release(program);
}

/* Large enough to be packed while it is shuffled; the second time it is in order. */
TEST(a_large_table_is_binned_shuffled_and_sorted)
{
    if (!claret_device_describe(claret_queue_device(shared_queue()))->fp64)
        skip_because("no float64");
    cloud c = new_cloud(1400001, CLARET_SHAPE(256, 256), 0, CLARET_F64);
    check_binning(&c, false);
    check_binning(&c, false);
    free_cloud(&c);
}

TEST(stale_cells_and_bad_grids_are_refused)
{
    cloud c = new_cloud(300, CLARET_SHAPE(4), 0, CLARET_F32);
    claret_value value;
    OK(claret_table_bin(c.table, NULL));
    OK(claret_table_resize(c.table, 5));
    FAILS(CLARET_ERROR_NAME, "has not been binned",
          claret_table_get(&value, c.table, "cell_offsets"));
    FAILS(CLARET_ERROR_VALUE, "width above zero",
          claret_table_set_grid(c.table, GRID(CLARET_STRINGS("x"), .cells = {4})));
    FAILS(CLARET_ERROR_VALUE, "along y, the grid has 0 cells",
          claret_table_set_grid(c.table, GRID(CLARET_STRINGS("x", "y"), {0}, {1, 1}, {4})));
    FAILS(CLARET_ERROR_LIMIT, "2000000000 cells",
          claret_table_set_grid(c.table,
                                GRID(CLARET_STRINGS("x", "y"), {0}, {1, 1}, {65536, 65536})));
    FAILS(CLARET_ERROR_TYPE, "id is int32",
          claret_table_set_grid(c.table, GRID(CLARET_STRINGS("id"), {0}, {1}, {4})));
    FAILS(CLARET_ERROR_VALUE, "range of float32",
          claret_table_set_grid(c.table, GRID(CLARET_STRINGS("x"), {0}, {1e-60}, {4})));
    OK(claret_table_drop_column(c.table, "x"));
    FAILS(CLARET_ERROR_NAME, "no column x", claret_table_bin(c.table, NULL));
    free_cloud(&c);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_and_neighbors_match_plain_loops),
        cmocka_unit_test(a_large_table_is_binned_shuffled_and_sorted),
        cmocka_unit_test(stale_cells_and_bad_grids_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
