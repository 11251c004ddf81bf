/* Orders of contraction against a trial of every order, and what only C can pass to einsum. */
#include "linalg/einsum/ordering.h"
#include "support/support.h"

#include <math.h>

enum { LABELS = 12, MOST = 16 };

/* Gives the multiplications of one step. An operand that has been consumed has no labels. */
static double contract(clr_label_set *operands, size_t count, clr_pair pair, const clr_equation *e)
{
    clr_label_set both = operands[pair.left] | operands[pair.right], kept = e->result;
    operands[pair.left] = operands[pair.right] = 0;
    for (size_t i = 0; i < count; i++)
        kept |= operands[i];
    operands[pair.left] = both & kept;
    return clr_label_volume(e->lengths, both);
}

static double least_cost(const clr_label_set *operands, size_t count, const clr_equation *e)
{
    double least = count == 1 ? 0 : INFINITY;
    for (size_t right = 1; right < count; right++) {
        for (size_t left = 0; left < right; left++) {
            clr_label_set rest[MOST];
            memcpy(rest, operands, count * sizeof *rest);
            double cost = contract(rest, count, (clr_pair){left, right}, e);
            rest[right] = rest[count - 1];
            least = fmin(least, cost + least_cost(rest, count - 1, e));
        }
    }
    return least;
}

static double cost_of(const clr_pair *pairs, const clr_label_set *operands, size_t count,
                      const clr_equation *e)
{
    clr_label_set rest[MOST];
    bool is_consumed[MOST] = {0};
    double cost = 0;
    memcpy(rest, operands, count * sizeof *rest);
    for (const clr_pair *pair = pairs; pair < pairs + count - 1; pair++) {
        assert_true(pair->left < pair->right && pair->right < count);
        assert_false(is_consumed[pair->left] || is_consumed[pair->right]);
        is_consumed[pair->right] = true;
        cost += contract(rest, count, *pair, e);
    }
    return cost;
}

static double chosen_cost(const clr_label_set *operands, size_t count, const clr_equation *e)
{
    clr_pair pairs[MOST];
    OK(clr_order_tensors(pairs, operands, count, e));
    return cost_of(pairs, operands, count, e);
}

TEST(few_tensors_get_the_best_order)
{
    for (uint64_t trial = 0, random = 1; trial < 200; trial++) {
        size_t count = 3 + trial % 4;
        clr_equation e = {.result = 3};
        clr_label_set operands[MOST] = {0};
        for (int label = 0; label < LABELS; label++) {
            e.lengths[label] = 2 + (int64_t)(next_random(&random) % 9);
            size_t first = next_random(&random) % count;
            operands[first] |= clr_label_bit(label);
            operands[(first + 1 + next_random(&random) % (count - 1)) % count] |= clr_label_bit(label);
        }
        assert_true(chosen_cost(operands, count, &e) == least_cost(operands, count, &e));
    }
}

TEST(a_chain_gets_the_best_order)
{
    clr_equation e = {.lengths = {30, 35, 15, 5, 10, 20, 25}, .result = 1 | 1 << 6};
    clr_label_set operands[] = {3, 3 << 1, 3 << 2, 3 << 3, 3 << 4, 3 << 5};
    clr_pair pairs[5];
    OK(clr_order_chain(pairs, e.lengths, 6));
    assert_true(cost_of(pairs, operands, 6, &e) == least_cost(operands, 6, &e));
}

TEST(many_matrices_are_applied_to_a_vector_in_turn)
{
    for (size_t count = CLR_MOST_SEARCHED; count <= MOST; count++) {
        clr_equation e = {.result = 1};
        clr_label_set operands[MOST];
        for (size_t i = 0; i < count; i++) {
            e.lengths[i] = 100;
            operands[i] = (clr_label_set)(i + 1 < count ? 3 : 1) << i;
        }
        assert_true(chosen_cost(operands, count, &e) == 1e4 * (double)(count - 1));
    }
}

TEST(bad_arguments_are_refused)
{
    claret_array *x = new_ramp(shared_queue(), 3, 0), *column, *out;
    OK(claret_reshape_view(&column, x, CLARET_SHAPE(3, 1)));
    const claret_status statuses[] = {
        claret_einsum(&out, NULL, NULL, CLARET_ARRAYS(x), NULL),
        claret_einsum(&out, NULL, "", (claret_arrays){0}, NULL),
        claret_einsum(&out, NULL, "i,i", CLARET_ARRAYS(x, NULL), NULL),
        claret_multi_dot(&out, NULL, (claret_arrays){2, NULL}),
        claret_matrix_power(&out, NULL, NULL, 2),
        claret_cross(&out, NULL, x, NULL, -1),
        claret_vector_norm(&out, NULL, NULL, 2, NULL),
        claret_matrix_norm(&out, NULL, column, (claret_matrix_order)8, NULL),
        claret_matrix_norm(&out, NULL, column, CLARET_FROBENIUS,
                           CLARET_OPTIONS(claret_norm_options, .axes = CLARET_AXES(0))),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_int_equal(statuses[i], CLARET_ERROR_VALUE);
    assert_null(out);
    RELEASE(x, column);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_tensors_get_the_best_order),
        cmocka_unit_test(a_chain_gets_the_best_order),
        cmocka_unit_test(many_matrices_are_applied_to_a_vector_in_turn),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
