/* The methods of ufuncs, and a reduction's where and initial, as a C caller sees them. */
#include "support/kernels.h"

#define V CLARET_VALUE
#define INTS(...)                                                                                  \
    new_array(CLARET_I32, CLR_COUNT(((int32_t[]){__VA_ARGS__})), (int32_t[]){__VA_ARGS__})

TEST(reduce_and_accumulate_take_any_operation)
{
    claret_array *x = INTS(12, 18, 8, 20), *results[4];
    OK(claret_op_reduce(&results[0], NULL, CLARET_OP_BITWISE_XOR, V(x), NULL));
    assert_ints(results[0], 2);
    OK(claret_op_reduce(&results[1], NULL, CLARET_OP_SUBTRACT, V(x),
                        CLARET_OPTIONS(claret_reduce_options, .initial = V(100))));
    assert_ints(results[1], 42);
    OK(claret_op_accumulate(&results[2], NULL, CLARET_OP_MAXIMUM, V(x), NULL));
    assert_ints(results[2], 12, 18, 18, 20);
    OK(claret_op_accumulate(&results[3], NULL, CLARET_OP_SUBTRACT, V(x), NULL));
    assert_ints(results[3], 12, -6, -14, -34);
    for (size_t i = 0; i < CLR_COUNT(results); i++)
        claret_array_release(results[i]);
    assert_int_equal(claret_op_reduce(results, NULL, CLARET_OP_SIN, V(x), NULL),
                     CLARET_ERROR_VALUE);
    assert_null(results[0]);
    claret_array_release(x);
}

TEST(where_may_be_an_expression)
{
    claret_array *x = INTS(12, 18, 8, 20), *least;
    claret_expr *large;
    OK(claret_expr_apply(&large, CLARET_OP_GREATER, CLARET_VALUES(V(x), V(10))));
    claret_reduce_options options = {.size = sizeof options, .where = V(large)};
    assert_int_equal(claret_reduce(&least, NULL, CLARET_MIN, V(x), &options), CLARET_ERROR_VALUE);
    options.initial = V(99);
    OK(claret_reduce(&least, NULL, CLARET_MIN, V(x), &options));
    assert_ints(least, 12);
    claret_array_release(least);
    claret_expr_release(large);
    claret_array_release(x);
}

TEST(reduceat_and_outer)
{
    claret_array *x = INTS(1, 2, 3, 4), *starts = INTS(0, 3, 1), *segments, *pairs;
    OK(claret_op_reduceat(&segments, NULL, CLARET_OP_BITWISE_OR, V(x), V(starts), NULL));
    assert_ints(segments, 3, 4, 7);
    OK(claret_op_outer(&pairs, NULL, CLARET_OP_SUBTRACT, V(starts), V(starts)));
    assert_int_equal(claret_array_ndim(pairs), 2);
    assert_ints(pairs, 0, -3, -1, 3, 0, 2, 1, -2, 0);
    claret_array_release(pairs);
    claret_array_release(segments);
    claret_array_release(starts);
    claret_array_release(x);
}

TEST(at_takes_repeated_indices_in_order)
{
    claret_array *x = INTS(100, 100, 100), *indices = INTS(2, 0, -1, 2), *values = INTS(7, 3, 5, 2);
    claret_subscripts chosen = CLARET_SUBSCRIPTS(CLARET_BY(indices));
    OK(claret_op_at(x, CLARET_OP_FLOOR_DIVIDE, chosen, V(values)));
    assert_ints(x, 33, 100, 1);
    OK(claret_op_at(x, CLARET_OP_MAXIMUM, chosen, V(values)));
    assert_ints(x, 33, 100, 7);
    OK(claret_op_at(x, CLARET_OP_NEGATIVE, chosen, (claret_value){0}));
    assert_ints(x, -33, 100, -7);
    claret_array_release(values);
    claret_array_release(indices);
    claret_array_release(x);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduce_and_accumulate_take_any_operation),
        cmocka_unit_test(where_may_be_an_expression),
        cmocka_unit_test(reduceat_and_outer),
        cmocka_unit_test(at_takes_repeated_indices_in_order),
    };
    return RUN_TESTS(tests, argc, argv);
}
