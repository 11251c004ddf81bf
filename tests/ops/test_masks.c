/* Selecting and assigning by a mask, and putting by unique indices: calls that Python lacks. */
#include "support/kernels.h"

#include <math.h>

#define V CLARET_VALUE
#define NEW(dtype, Type, ...)                                                                      \
    new_array(dtype, CLR_COUNT(((Type[]){__VA_ARGS__})), (Type[]){__VA_ARGS__})

static uint64_t kernels_launched(void)
{
    return queue_stats(shared_queue()).kernels;
}

static claret_expr *greater(claret_array *array, int bound)
{
    claret_expr *tree;
    OK(claret_expr_apply(&tree, CLARET_OP_GREATER, CLARET_VALUES(V(array), V(bound))));
    return tree;
}

TEST(a_mask_may_be_an_expression)
{
    claret_array *d = NEW(CLARET_I32, int32_t, 10, 20, 30, 40), *gathered, *selected, *middle;
    claret_expr *above = greater(d, 25), *positive = greater(d, 0);
    OK(claret_gather(&gathered, NULL, V(d), CLARET_SUBSCRIPTS(CLARET_BY(above))));
    assert_ints(gathered, 30, 40);
    OK(claret_select(&selected, NULL, V(d), V(above)));
    assert_ints(selected, 30, 40);

    uint64_t before = kernels_launched();
    OK(claret_assign_mask(d, V(above), V(-1)));
    assert_int_equal(kernels_launched(), before + 1);
    assert_ints(d, 10, 20, -1, -1);
    OK(claret_view(&middle, d, CLARET_INDICES(claret_slice(2, 0, -1))));
    OK(claret_assign_mask(d, V(positive), V(middle)));
    assert_ints(d, -1, 20, -1, -1);
    FAILS(CLARET_ERROR_TYPE, "a mask must be bool", claret_assign_mask(d, V(d), V(1)));
    claret_expr_release(above);
    claret_expr_release(positive);
    RELEASE(d, gathered, selected, middle);
}

TEST(a_mask_over_rows_takes_a_row)
{
    claret_array *flat = new_ramp(shared_queue(), 6, 0), *row = new_ramp(shared_queue(), 2, 7), *d;
    claret_array *mask = NEW(CLARET_BOOL, bool, true, false, true);
    OK(claret_reshape_view(&d, flat, CLARET_SHAPE(3, 2)));
    OK(claret_assign_mask(d, V(mask), V(row)));
    assert_ints(flat, 7, 8, 2, 3, 7, 8);
    RELEASE(flat, row, d, mask);
}

TEST(any_condition_that_broadcasts_selects)
{
    claret_array *d = NEW(CLARET_I32, int32_t, 10, 20, 30, 40), *one, *got[3];
    claret_array *floats = NEW(CLARET_F32, float, 0, NAN, -0.0F, 2);
    claret_array *none = new_ramp(shared_queue(), 0, 0), *three = new_ramp(shared_queue(), 3, 0);
    FAILS(CLARET_ERROR_VALUE, "broadcast", claret_select(got, NULL, V(d), V(three)));
    OK(claret_select(&got[0], NULL, V(d), V(floats)));
    assert_ints(got[0], 20, 40);
    OK(claret_view(&one, d, CLARET_INDICES(claret_at(1))));
    OK(claret_select(&got[1], NULL, V(one), claret_value_bool(true)));
    assert_ints(got[1], 20);
    OK(claret_select(&got[2], NULL, V(none), V(none)));
    assert_int_equal(claret_array_size(got[2]), 0);
    for (size_t i = 0; i < CLR_COUNT(got); i++) {
        assert_int_equal(claret_array_ndim(got[i]), 1);
        assert_int_equal(claret_array_dtype(got[i]), CLARET_I32);
    }
    RELEASE(d, one, floats, none, three, got[0], got[1], got[2]);
}

TEST(structs_are_selected_whole)
{
    struct mote {
        int16_t id;
        double mass;
    } motes[] = {{0, 0}, {1, 0.5}, {2, 1}, {3, 1.5}, {4, 2}, {5, 2.5}}, got[4];
    const claret_field fields[] = {{.name = "id", .dtype = CLARET_I16},
                                   {.name = "mass", .dtype = CLARET_F64}};
    claret_dtype mote;
    OK(claret_dtype_struct(&mote, "mote", fields, CLR_COUNT(fields)));
    claret_array *mask = NEW(CLARET_BOOL, bool, true, false, true), *d, *selected;
    OK(claret_upload(&d, shared_queue(), mote, CLARET_SHAPE(2, 3), motes));
    OK(claret_select(&selected, NULL, V(d), V(mask)));
    assert_int_equal(claret_array_size(selected), CLR_COUNT(got));
    OK(claret_download(selected, got, sizeof got));
    const int wanted[] = {0, 2, 3, 5};
    for (size_t i = 0; i < CLR_COUNT(got); i++)
        REQUIRE(got[i].id == wanted[i] && got[i].mass == motes[wanted[i]].mass);
    RELEASE(mask, d, selected);
}

TEST(a_promise_of_unique_indices_saves_all_but_one_kernel)
{
    enum { COUNT = 20011, STEP = 7919 }; /* Both are prime, so the steps visit every place once. */
    static int64_t order[COUNT];
    static int32_t got[COUNT];
    for (int64_t i = 0; i < COUNT; i++)
        order[i] = i * STEP % COUNT;
    claret_array *indices = new_array(CLARET_I64, COUNT, order),
                 *d = new_array(CLARET_I32, COUNT, got);
    claret_array *values = new_ramp(shared_queue(), COUNT, 0);
    uint64_t before = kernels_launched();
    OK(claret_put(
        d, V(indices), V(values),
        CLARET_OPTIONS(claret_put_options, .bounds = CLARET_BOUNDS_CLIP, .unique = true)));
    assert_int_equal(kernels_launched(), before + 1);
    OK(claret_download(d, got, sizeof got));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(got[order[i]], i);
    RELEASE(indices, d, values);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mask_may_be_an_expression),
        cmocka_unit_test(a_mask_over_rows_takes_a_row),
        cmocka_unit_test(any_condition_that_broadcasts_selects),
        cmocka_unit_test(structs_are_selected_whole),
        cmocka_unit_test(a_promise_of_unique_indices_saves_all_but_one_kernel),
    };
    return RUN_TESTS(tests, argc, argv);
}
