/* Particle tables: columns, rows, texts and files. */
#include "support/allocations.h"
#include "support/tables.h"

/* a = 3, 1, 2, 1 and b = 10, 20, 30, 40 */
static claret_table *small_table(void)
{
    return new_table(CLARET_COLUMNS({"a", CLARET_I32, INTS(3, 1, 2, 1)},
                                    {"b", CLARET_I32, INTS(10, 20, 30, 40)}),
                     4);
}

static void assert_is_small_table(const claret_table *table)
{
    assert_int_equal(claret_table_column_count(table), 2);
    assert_column(table, "a", 3, 1, 2, 1);
    assert_column(table, "b", 10, 20, 30, 40);
}

TEST(a_matrix_in_any_order_becomes_six_columns)
{
    int16_t by_particle[2][6] = {{1, 2, 3, 4, 5, 6}, {-1, -2, -3, -4, -5, -6}};
    claret_host_matrix matrix = {by_particle, CLARET_I16, {6, 2}, (int64_t[]){2, 12}};
    claret_table *table;
    OK(claret_table_from_matrix(&table, shared_queue(), &matrix, (claret_strings){0},
                                CLARET_OPTIONS(claret_table_options, .real = CLARET_F32)));
    const char *names[] = {"x", "px", "y", "py", "theta", "gamma"};
    for (size_t k = 0; k < 6; k++) {
        assert_string_equal(claret_table_column_name(table, k), names[k]);
        assert_column_bytes(table, names[k], (float[]){(float)k + 1, -(float)k - 1}, 8);
    }
    claret_table_release(table);
    matrix = (claret_host_matrix){by_particle, CLARET_I16, {2, 6}, NULL};
    FAILS(CLARET_ERROR_VALUE, "(2, 6), and needs a row for each of 6",
          claret_table_from_matrix(&table, shared_queue(), &matrix, (claret_strings){0}, NULL));
    FAILS(
        CLARET_ERROR_NAME, "already has a column u",
        claret_table_from_matrix(&table, shared_queue(), &matrix, CLARET_STRINGS("u", "u"), NULL));
    assert_null(table);
}

TEST(appending_row_by_row_moves_the_columns_rarely)
{
    claret_table *table = new_table(CLARET_COLUMNS({"id", CLARET_I32, NULL}), 0);
    claret_array *ramp = new_ramp(shared_queue(), 1000, 0);
    int moves = 0;
    for (int i = 0; i < 1000; i++) {
        int64_t capacity = claret_table_capacity(table);
        claret_array *row;
        OK(claret_view(&row, ramp, CLARET_INDICES(claret_slice(i, i + 1, 1))));
        OK(claret_table_append(table, ARGS(ARG("id", row))));
        claret_array_release(row);
        moves += claret_table_capacity(table) != capacity;
    }
    assert_int_equal(moves, 11);
    OK(claret_table_reserve(table, 0));
    assert_int_equal(claret_table_capacity(table), 1000);
    assert_int_equal(claret_table_length(table), 1000);
    assert_ramp(claret_table_find(table, "id"), 0);
    claret_array_release(ramp);
    claret_table_release(table);
}

TEST(rows_are_merged_resized_got_and_set)
{
    claret_table *table = small_table(), *part;
    OK(claret_table_merge(table, table));
    assert_column(table, "a", 3, 1, 2, 1, 3, 1, 2, 1);
    OK(claret_table_resize(table, 3));
    OK(claret_table_resize(table, 5));
    OK(claret_table_append(table, ARGS(ARG("b", 7), ARG("a", 8))));
    assert_column(table, "b", 10, 20, 30, 0, 0, 7);
    OK(claret_table_get_rows(&part, table, 1, 3));
    OK(claret_table_set_rows(table, 3, 5, claret_table_args(part)));
    assert_column(table, "a", 3, 1, 2, 1, 2, 8);
    OK(claret_table_set_rows(
        part, 0, 2,
        ARGS(ARG("a", claret_table_find(part, "b")), ARG("b", claret_table_find(part, "a")))));
    OK(claret_table_swap(table, part));
    assert_column(table, "a", 20, 30);
    assert_column(table, "b", 1, 2);
    assert_column(part, "b", 10, 20, 30, 20, 30, 7);
    claret_table_release(table);
    claret_table_release(part);
}

TEST(texts_see_columns_and_assign_them)
{
    claret_table *table = small_table(), *chosen;
    OK(claret_table_update(table, "old = a; _t = a + k; a = b; b = _t", ARGS(ARG("k", 100))));
    assert_int_equal(claret_table_column_count(table), 3);
    assert_column(table, "old", 3, 1, 2, 1);
    assert_column(table, "a", 10, 20, 30, 40);
    assert_column(table, "b", 103, 101, 102, 101);
    OK(claret_table_sort(table, "old", CLARET_NO_ARGS, NULL));
    assert_column(table, "a", 20, 40, 30, 10);
    OK(claret_table_sort(table, "old", CLARET_NO_ARGS,
                         CLARET_OPTIONS(claret_table_sort_options, .descending = true)));
    assert_column(table, "a", 10, 30, 20, 40);
    OK(claret_table_select(&chosen, table, "old == 1", CLARET_NO_ARGS));
    assert_column(chosen, "a", 20, 40);
    int64_t removed;
    OK(claret_table_remove(&removed, table, "old == k", ARGS(ARG("k", 2))));
    assert_int_equal(removed, 1);
    assert_column(table, "b", 103, 101, 101);
    OK(claret_table_drop_column(table, "a"));
    OK(claret_table_add_column(table, "c", CLARET_I32, CLARET_VALUE(5)));
    assert_string_equal(claret_table_column_name(table, 2), "c");
    assert_column(table, "c", 5, 5, 5);
    OK(claret_table_remove(&removed, chosen, "a == k", ARGS(ARG("k", 20))));
    OK(claret_table_remove(&removed, chosen, "a == k", ARGS(ARG("k", 40))));
    OK(claret_table_sort(chosen, "a", CLARET_NO_ARGS, NULL));
    assert_int_equal(claret_table_length(chosen), 0);
    claret_table_release(table);
    claret_table_release(chosen);
}

TEST(a_refused_call_changes_nothing)
{
    claret_table *table = small_table(), *other;
    claret_array *three = new_ramp(shared_queue(), 3, 0);
    FAILS(CLARET_ERROR_NAME, "no column b", claret_table_append(table, ARGS(ARG("a", 1))));
    FAILS(CLARET_ERROR_NAME, "no column c; it has a, b",
          claret_table_set_rows(table, 0, 1, ARGS(ARG("a", 1), ARG("c", 1))));
    FAILS(CLARET_ERROR_TYPE, "b holds int32, and cannot take float64",
          claret_table_set_rows(table, 0, 1, ARGS(ARG("a", 1), ARG("b", 0.5))));
    FAILS(CLARET_ERROR_OVERFLOW, "int32",
          claret_table_set_rows(table, 0, 1, ARGS(ARG("a", 1), ARG("b", INT64_MAX))));
    FAILS(CLARET_ERROR_VALUE, "b has 3 rows, not 4",
          claret_table_set_rows(table, 0, 4, ARGS(ARG("a", 1), ARG("b", three))));
    FAILS(CLARET_ERROR_INDEX, "rows 2 to 5", claret_table_get_rows(&other, table, 2, 5));
    FAILS(CLARET_ERROR_VALUE,
          "c: ", claret_table_update(table, "a += 1; c = t", ARGS(ARG("t", three))));
    FAILS(CLARET_ERROR_TYPE, "b holds int32",
          claret_table_update(table, "a += 1; b = b / 2", CLARET_NO_ARGS));
    FAILS(CLARET_ERROR_VALUE, "the table has 4 rows",
          claret_table_sort(table, "a[1:]", CLARET_NO_ARGS, NULL));
    FAILS(CLARET_ERROR_VALUE, "cannot name a column",
          claret_table_add_column(table, "a b", 0, CLARET_VALUE(0)));
    FAILS(CLARET_ERROR_LIMIT, "4000000000 rows", claret_table_resize(table, INT64_MAX));
    FAILS(CLARET_ERROR_VALUE, "-1 rows", claret_table_resize(table, -1));
    other = new_table(CLARET_COLUMNS({"b", CLARET_I32, NULL}, {"a", CLARET_I64, NULL}), 1);
    FAILS(CLARET_ERROR_TYPE, "a is int32 in one table and int64", claret_table_merge(table, other));
    assert_is_small_table(table);
    claret_array_release(three);
    claret_table_release(table);
    claret_table_release(other);
}

TEST(a_replaced_column_keeps_its_values_and_refuses_writes)
{
    claret_table *table = small_table();
    claret_array *a = claret_array_retain(claret_table_find(table, "a"));
    OK(claret_table_set_column(table, "a", CLARET_VALUE(claret_table_find(table, "b"))));
    OK(claret_table_set_column(table, "b", CLARET_VALUE(a)));
    FAILS(CLARET_ERROR_VALUE, "its table has replaced",
          claret_array_write(a, INTS(0, 0, 0, 0), NULL, NULL));
    assert_false(claret_array_is_writable(a));
    claret_array_release(a);
    /* The pool gives the old memory to the next column, which must take writes. */
    OK(claret_table_sort(table, "b", CLARET_NO_ARGS, NULL));
    OK(claret_table_update(table, "a += 1; b += 1", CLARET_NO_ARGS));
    assert_column(table, "a", 21, 41, 31, 11);
    assert_column(table, "b", 2, 2, 3, 4);
    claret_table_release(table);
}

static claret_status change(claret_table *table, int how)
{
    switch (how) {
    case 0: return claret_table_merge(table, table);
    case 1: return claret_table_sort(table, "a", CLARET_NO_ARGS, NULL);
    case 2: return claret_table_remove(NULL, table, "a == k", ARGS(ARG("k", 1)));
    case 5: return claret_table_set_column(table, "a", CLARET_VALUE(5));
    case 3: return claret_table_set_rows(table, 0, 2, ARGS(ARG("a", 5), ARG("b", 6)));
    default: return claret_table_update(table, "c = a; a = b; b = c", CLARET_NO_ARGS);
    }
}

TEST(a_call_without_memory_changes_nothing)
{
    for (int how = 0; how < 6; how++) {
        long failures = 0;
        /* The first round builds the kernels, and fails nothing. */
        for (long allowed = 0; !allowed || allocations_left <= 0 || allowed == 1; allowed++) {
            claret_table *table = small_table();
            allocations_left = allowed;
            clr_alloc_should_fail = allowed ? count_down : NULL;
            claret_status status = change(table, how);
            clr_alloc_should_fail = NULL;
            failures += status != CLARET_OK;
            if (status) assert_is_small_table(table);
            claret_table_release(table);
        }
        assert_true(failures > 2);
    }
}

TEST(columns_of_every_size_follow_a_sort)
{
    enum { ROWS = 1000, COLUMNS = 14, WIDEST = 16 };
    claret_dtype triple;
    OK(claret_dtype_struct(&triple, "triple", &(claret_field){"v", CLARET_I32, 3, 0}, 1));
    claret_dtype dtypes[COLUMNS] = {CLARET_I32, CLARET_U8, CLARET_F16, CLARET_C128, triple};
    static uint8_t bytes[COLUMNS][ROWS * WIDEST], wanted[ROWS * WIDEST];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)next_random(&seed);
    int32_t keys[ROWS];
    for (int i = 0; i < ROWS; i++)
        keys[i] = (int32_t)(next_random(&seed) % 7);
    memcpy(bytes[0], keys, sizeof keys);
    claret_column columns[COLUMNS];
    char names[COLUMNS][2] = {0};
    for (int k = 0; k < COLUMNS; k++) {
        names[k][0] = (char)('a' + k);
        columns[k] = (claret_column){names[k], dtypes[k] ? dtypes[k] : CLARET_U64, bytes[k]};
    }
    claret_table *table = new_table((claret_columns){COLUMNS, columns}, ROWS);
    OK(claret_table_sort(table, "a", CLARET_NO_ARGS, NULL));
    for (int k = 0; k < COLUMNS; k++) {
        size_t size = claret_dtype_size(columns[k].dtype), done = 0;
        for (int key = 0; key < 7; key++)
            for (size_t i = 0; i < ROWS; i++)
                if (keys[i] == key) memcpy(wanted + size * done++, bytes[k] + size * i, size);
        assert_column_bytes(table, names[k], wanted, size * ROWS);
    }
    claret_table_release(table);
}

TEST(a_saved_table_keeps_its_order_and_dtypes)
{
    string path = scratch_path("table.npz");
    for (int64_t rows = 0; rows <= 2; rows += 2) {
        claret_table *loaded, *table = new_table(CLARET_COLUMNS({"z", CLARET_I32, INTS(7, 8)},
                                                                {"a", CLARET_F32, (float[]){1, 2}},
                                                                {"m", CLARET_BOOL, NULL}),
                                                 rows);
        OK(claret_table_save(path.text, table, NULL));
        OK(claret_table_load(&loaded, shared_queue(), path.text, NULL));
        assert_int_equal(claret_table_column_count(loaded), 3);
        assert_int_equal(claret_table_real(loaded), CLARET_F32);
        for (size_t k = 0; k < 3; k++) {
            assert_string_equal(claret_table_column_name(loaded, k),
                                claret_table_column_name(table, k));
            assert_int_equal(claret_array_dtype(claret_table_column(loaded, k)),
                             claret_array_dtype(claret_table_column(table, k)));
        }
        assert_column_bytes(loaded, "z", INTS(7, 8), (size_t)rows * 4);
        claret_table_release(table);
        claret_table_release(loaded);
    }
}

TEST(a_kernel_gets_the_columns_that_it_names)
{
    claret_table *table = small_table();
    claret_program *program =
        new_program("kernel void f(int k, uint n, global int *b, global const int *a)\n"
                    "{ uint i = get_global_id(0); if (i < n) b[i] += k * a[i]; }",
                    NULL);
    claret_kernel *kernel = new_kernel(program, NULL);
    OK(claret_table_launch(table, kernel, ARGS(NEXT(2)), NULL));
    assert_column(table, "b", 16, 22, 34, 42);
    OK(claret_table_launch(table, kernel, ARGS(ARG("n", 1), ARG("k", -2)), NULL));
    assert_column(table, "b", 10, 22, 34, 42);
    FAILS(CLARET_ERROR_NAME, "no parameter c",
          claret_table_launch(table, kernel, ARGS(ARG("c", 1)), NULL));
    FAILS(CLARET_ERROR_TYPE, "k is given twice",
          claret_table_launch(table, kernel, ARGS(NEXT(1), ARG("k", 1)), NULL));
    FAILS(CLARET_ERROR_TYPE, "k", claret_table_launch(table, kernel, CLARET_NO_ARGS, NULL));
    OK(claret_kernel_set(kernel, ARGS(ARG("k", 1))));
    OK(claret_table_launch(table, kernel, CLARET_NO_ARGS, NULL));
    assert_column(table, "b", 13, 23, 36, 43);
    OK(claret_table_add_column(table, "n", CLARET_I32, CLARET_VALUE(0)));
    FAILS(CLARET_ERROR_NAME, "n is both", claret_table_launch(table, kernel, CLARET_NO_ARGS, NULL));
    claret_kernel_release(kernel);
    claret_program_release(program);
    claret_table_release(table);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_matrix_in_any_order_becomes_six_columns),
        cmocka_unit_test(appending_row_by_row_moves_the_columns_rarely),
        cmocka_unit_test(rows_are_merged_resized_got_and_set),
        cmocka_unit_test(texts_see_columns_and_assign_them),
        cmocka_unit_test(a_kernel_gets_the_columns_that_it_names),
        cmocka_unit_test(a_refused_call_changes_nothing),
        cmocka_unit_test(a_replaced_column_keeps_its_values_and_refuses_writes),
        cmocka_unit_test(a_call_without_memory_changes_nothing),
        cmocka_unit_test(columns_of_every_size_follow_a_sort),
        cmocka_unit_test(a_saved_table_keeps_its_order_and_dtypes),
    };
    return RUN_TESTS(tests, argc, argv);
}
