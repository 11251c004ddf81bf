/* Expression trees as a C caller builds and keeps them, and the names of the operations. */
#include "expr/table.h"
#include "support/kernels.h"

#define REDUCE_OPTIONS(...) CLARET_OPTIONS(claret_reduce_options, __VA_ARGS__)

TEST(a_tree_reads_its_arrays_each_time_it_runs)
{
    claret_array *a = new_ramp(shared_queue(), 4, 0), *first, *second;
    claret_expr *sum, *tree;
    OK(claret_expr_reduce(&sum, CLARET_SUM, CLARET_VALUE(a), REDUCE_OPTIONS(.dtype = CLARET_I32)));
    OK(claret_expr_apply(&tree, CLARET_OP_SUBTRACT,
                         CLARET_VALUES(CLARET_VALUE(a), CLARET_VALUE(sum))));
    OK(claret_expr_run(&first, NULL, tree));
    assert_ints(first, -6, -5, -4, -3);
    OK(claret_array_write(a, (int32_t[]){0, 2, 4, 6}, (int64_t[]){sizeof(int32_t)}, NULL));
    OK(claret_expr_run(&second, NULL, tree));
    assert_ints(second, -12, -10, -8, -6);
    claret_expr_release(sum);
    claret_expr_release(tree);
    RELEASE(a, first, second);
}

TEST(options_that_do_not_apply_are_refused)
{
    claret_array *a = new_ramp(shared_queue(), 3, 0);
    claret_expr *tree;
    REQUIRE(claret_expr_reduce(&tree, CLARET_MAX, CLARET_VALUE(a),
                               REDUCE_OPTIONS(.dtype = CLARET_F64)));
    REQUIRE(claret_expr_reduce(&tree, CLARET_MAX, CLARET_VALUE(a), REDUCE_OPTIONS(.ddof = 1)));
    RELEASE(a);
}

TEST(each_name_finds_its_own_operation_or_reduction)
{
    for (claret_op op = CLARET_OP_ADD, found; op <= (int)CLR_OP_LAST_PUBLIC; op++) {
        OK(claret_op_find(&found, claret_op_name(op)));
        assert_int_equal(found, op);
        assert_in_range(claret_op_arity(op), 1, 3);
    }
    assert_null(claret_op_name(CLR_OP_LAST_PUBLIC + 1));
    for (claret_reduction reduction = CLARET_SUM, found; reduction <= CLARET_STD; reduction++) {
        OK(claret_reduction_find(&found, claret_reduction_name(reduction)));
        assert_int_equal(found, reduction);
    }
    assert_null(claret_reduction_name(CLARET_STD + 1));
}

TEST(other_names_mean_what_they_do_in_numpy)
{
    static const char *const names[][2] = {
        {"absolute", "abs"},
        {"true_divide", "divide"},
        {"mod", "remainder"},
        {"pow", "power"},
        {"conjugate", "conj"},
        {"asin", "arcsin"},
        {"acos", "arccos"},
        {"atan", "arctan"},
        {"atan2", "arctan2"},
        {"asinh", "arcsinh"},
        {"acosh", "arccosh"},
        {"atanh", "arctanh"},
        {"bitwise_invert", "invert"},
        {"bitwise_left_shift", "left_shift"},
        {"bitwise_right_shift", "right_shift"},
    };
    for (size_t i = 0; i < CLR_COUNT(names); i++) {
        claret_op op;
        OK(claret_op_find(&op, names[i][0]));
        assert_string_equal(claret_op_name(op), names[i][1]);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_reads_its_arrays_each_time_it_runs),
        cmocka_unit_test(options_that_do_not_apply_are_refused),
        cmocka_unit_test(each_name_finds_its_own_operation_or_reduction),
        cmocka_unit_test(other_names_mean_what_they_do_in_numpy),
    };
    return RUN_TESTS(tests, argc, argv);
}
