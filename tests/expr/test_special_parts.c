/* The special functions from C, and which of their code goes into a program. */
#include "expr/code.h"
#include "expr/table.h"
#include "support/kernels.h"

#include <string.h>

static clr_special_parts parts_of(int op, claret_dtype dtype)
{
    const char *code = clr_operator_code(clr_operator_at(op), dtype);
    return code ? clr_code_special_parts(code, dtype) : 0;
}

TEST(each_special_function_is_found_in_a_part)
{
    for (int op = CLARET_OP_J0; op <= CLARET_OP_XLOG1PY; op++)
        assert_true(parts_of(op, op == CLARET_OP_WOFZ ? CLARET_C64 : CLARET_F32));
    assert_false(parts_of(CLARET_OP_EXP, CLARET_F32));
}

TEST(a_program_gets_only_the_family_and_the_precision_that_it_calls)
{
    clr_text source = {0};
    clr_write_special_parts(&source, 0);
    assert_int_equal(source.length, 0);
    clr_write_special_parts(&source, parts_of(CLARET_OP_J1, CLARET_F32));
    assert_non_null(strstr(clr_text_string(&source), "claret_j1("));
    assert_null(strstr(clr_text_string(&source), "claret_gamma("));
    assert_null(strstr(clr_text_string(&source), "#define CLR_SPECIAL_BITS 64"));
    clr_text_free(&source);
}

TEST(an_inverse_undoes_its_function)
{
    claret_array *ramp = new_ramp(shared_queue(), 4, 1), *back;
    claret_expr *x, *tail, *tree;
    OK(claret_expr_cast(&x, CLARET_VALUE(ramp), CLARET_F32));
    OK(claret_expr_apply(&tail, CLARET_OP_GAMMAINCC,
                         CLARET_VALUES(claret_value_float(2.5), CLARET_VALUE(x))));
    OK(claret_expr_apply(&tree, CLARET_OP_GAMMAINCCINV,
                         CLARET_VALUES(claret_value_float(2.5), CLARET_VALUE(tail))));
    OK(claret_expr_run(&back, NULL, tree));
    float values[4];
    OK(claret_array_read(back, values, (int64_t[]){sizeof(float)}, NULL));
    for (int i = 0; i < 4; i++)
        assert_float_equal(values[i], (float)(i + 1), 1e-5F);
    claret_expr_release(x);
    claret_expr_release(tail);
    claret_expr_release(tree);
    RELEASE(ramp, back);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_special_function_is_found_in_a_part),
        cmocka_unit_test(a_program_gets_only_the_family_and_the_precision_that_it_calls),
        cmocka_unit_test(an_inverse_undoes_its_function),
    };
    return RUN_TESTS(tests, argc, argv);
}
