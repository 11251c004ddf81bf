/* What an expression costs in kernels, programs and memory, and expressions too large for one. */
#include "support/support.h"

#include "base/text.h"

enum { COUNT = 1024 };

TEST(new_scalars_and_lengths_build_nothing)
{
    uint64_t built = 0;
    for (int k = 0; k < 6; k++) {
        claret_array *a = new_ramp(shared_queue(), COUNT + 100 * k, 0);
        claret_array *sum = evaluate(NULL, formatted("a + k + %d", 10 * k).text,
                                     CLARET_ARGS(CLARET_ARG("a", a), CLARET_ARG("k", k)));
        assert_ramp(sum, 11 * k);
        if (!k) built = programs_built();
        RELEASE(a, sum);
    }
    assert_int_equal(programs_built(), built);
}

typedef struct cost {
    uint64_t kernels, allocations, peak_bytes;
} cost;

static cost cost_of(const char *text, int64_t count)
{
    claret_pool *pool;
    OK(claret_pool_create(&pool, claret_queue_context(shared_queue()), NULL));
    claret_queue *queue = new_queue(CLARET_OPTIONS(claret_queue_options, .pool = pool));
    claret_array *a = new_ramp(shared_queue(), count, 0), *b = new_ramp(shared_queue(), count, 5);
    claret_bundle *results;
    OK(claret_eval_all(&results, queue, text, CLARET_ARGS(CLARET_ARG("a", a), CLARET_ARG("b", b))));
    OK(claret_queue_finish(queue));
    claret_pool_stats stats = pool_stats(pool);
    cost total = {queue_stats(queue).kernels, stats.reuses + stats.driver_allocations,
                  stats.peak_active_bytes};
    claret_bundle_release(results);
    RELEASE(a, b);
    claret_queue_release(queue);
    claret_pool_release(pool);
    return total;
}

static void assert_one_kernel(const char *text, uint64_t outputs)
{
    cost got = cost_of(text, COUNT);
    assert_int_equal(got.kernels, 1);
    assert_int_equal(got.allocations, outputs);
    assert_int_equal(got.peak_bytes, outputs * COUNT * sizeof(int32_t));
}

TEST(elementwise_work_is_one_kernel_that_allocates_only_its_outputs)
{
    assert_one_kernel("where(a > 3, a * b, abs(a - b)) + 1", 1);
    assert_one_kernel("_t = a * b; x = _t + a; y = _t - b", 2);
    assert_one_kernel("a += b * b", 0);
}

TEST(a_reduction_absorbs_the_work_under_it)
{
    cost got = cost_of("sum(a * b + 1)", 1 << 20);
    assert_in_range(got.kernels, 1, 2);
    assert_in_range(got.peak_bytes, 8, 4 * MIB / 100);
}

/* With elementwise work, a text costs what it does on bare arrays. */
static void assert_absorbed(const char *text, const char *bare)
{
    enum { LONG = 1 << 18 };
    cost got = cost_of(text, LONG), wanted = cost_of(bare, LONG);
    assert_int_equal(got.kernels, wanted.kernels);
    assert_int_equal(got.allocations, wanted.allocations);
    assert_int_equal(got.peak_bytes, wanted.peak_bytes);
}

TEST(scans_masks_and_histograms_absorb_the_work_under_them)
{
    assert_absorbed("cumsum(a * b + 1)", "cumsum(a)");
    assert_absorbed("(a * b + 1)[a - b < 0]", "a[a >= 0]");
    assert_absorbed("bincount(b - 5)", "bincount(a)");
    assert_absorbed("histogram(a * b + 1, 20)", "histogram(a, 20)");
    /* Neither the mask nor a copy of the values is stored. */
    assert_in_range(cost_of("(a * b + 1)[a - b < 0]", 1 << 18).peak_bytes, MIB, MIB + MIB / 50);
    assert_in_range(cost_of("histogram(a * b + 1, 20)", 1 << 18).peak_bytes, 1, MIB / 10);
}

TEST(a_write_of_one_value_through_a_mask_is_elementwise)
{
    assert_one_kernel("a[a * b > 9] = 0; b[a > 3] += 1", 0);
}

TEST(only_a_write_that_a_scan_needs_stores_its_old_version)
{
    uint64_t scan = cost_of("cumsum(a)", COUNT).allocations;
    assert_int_equal(cost_of("b += a; cumsum(a)", COUNT).allocations, scan);
    assert_int_equal(cost_of("a += b; cumsum(a)", COUNT).allocations, scan + 1);
}

TEST(hundreds_of_arrays_in_one_expression)
{
    enum { ARRAYS = 300 };
    claret_bundle *inputs;
    OK(claret_bundle_create(&inputs));
    clr_text text = {0};
    for (int i = 0; i < ARRAYS; i++) {
        claret_array *array = new_ramp(shared_queue(), COUNT, i * i);
        OK(claret_bundle_set(inputs, formatted("a%d", i).text, array));
        clr_text_printf(&text, "%sa%d", i ? " + " : "", i);
        claret_array_release(array);
    }
    claret_array *sum = evaluate(NULL, text.data, claret_bundle_args(inputs));
    int32_t got[COUNT];
    OK(claret_download(sum, got, sizeof got));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(got[i], ARRAYS * i + (ARRAYS - 1) * ARRAYS * (2 * ARRAYS - 1) / 6);
    claret_array_release(sum);
    claret_bundle_release(inputs);
    clr_text_free(&text);
}

static claret_status extend(claret_expr **tree, claret_op op, claret_value operand)
{
    claret_expr *longer;
    CLR_TRY(claret_expr_apply(&longer, op, CLARET_VALUES(CLARET_VALUE(*tree), operand)));
    claret_expr_release(*tree);
    *tree = longer;
    return CLARET_OK;
}

TEST(thousands_of_operations_run_and_the_depth_has_a_limit)
{
    enum { ROUNDS = 990, SHORT = 40 };
    claret_array *a = new_ramp(shared_queue(), SHORT, 0), *result;
    claret_expr *tree;
    OK(claret_expr_cast(&tree, CLARET_VALUE(a), CLARET_I32));
    for (int round = 0; round < ROUNDS; round++) {
        OK(extend(&tree, CLARET_OP_BITWISE_XOR, CLARET_VALUE(a)));
        OK(extend(&tree, CLARET_OP_ADD, CLARET_VALUE(round)));
    }
    OK(claret_expr_run(&result, NULL, tree));
    int32_t got[SHORT];
    OK(claret_download(result, got, sizeof got));
    for (int32_t i = 0; i < SHORT; i++) {
        int32_t wanted = i;
        for (int round = 0; round < ROUNDS; round++)
            wanted = (wanted ^ i) + round;
        assert_int_equal(got[i], wanted);
    }
    claret_status status = CLARET_OK;
    for (int i = 0; i < 1000000 && !status; i++)
        status = extend(&tree, CLARET_OP_ADD, CLARET_VALUE(1));
    FAILS(CLARET_ERROR_LIMIT, "deep", status);
    claret_expr_release(tree);
    RELEASE(a, result);
}

static size_t largest_argument;
static cl_int (*real_set_argument)(cl_kernel, cl_uint, size_t, const void *);

static cl_int measure_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    largest_argument = CLR_MAX(largest_argument, size);
    return real_set_argument(kernel, index, size, value);
}

/* Ten operands with ten axes that cannot merge, with the least room of an embedded device. */
TEST(arguments_beyond_the_parameter_limit_go_through_memory)
{
    enum { AXES = 10, ROOM = 256 };
    ((claret_device *)claret_queue_device(shared_queue()))->capabilities.max_parameter_bytes = ROOM;
    real_set_argument = clr_cl.SetKernelArg;
    clr_cl.SetKernelArg = measure_argument;
    claret_expr *tree = NULL;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t dims[AXES];
        for (int i = 0; i < AXES; i++)
            dims[i] = i == axis ? 2 : 1;
        claret_array *bit;
        OK(claret_upload(&bit, shared_queue(), CLARET_I32, (claret_shape){AXES, dims},
                         (int32_t[]){0, 1 << (AXES - 1 - axis)}));
        OK(tree ? extend(&tree, CLARET_OP_ADD, CLARET_VALUE(bit))
                : claret_expr_cast(&tree, CLARET_VALUE(bit), CLARET_I32));
        claret_array_release(bit);
    }
    claret_array *result;
    OK(claret_expr_run(&result, NULL, tree));
    OK(claret_queue_flush(shared_queue()));
    clr_cl.SetKernelArg = real_set_argument;
    assert_int_equal(largest_argument, sizeof(cl_mem));
    assert_ramp(result, 0);
    claret_expr_release(tree);
    claret_array_release(result);
}

static int host_allocations;

static bool count_allocation(void)
{
    host_allocations++;
    return false;
}

/* Three elements of a ramp of eight. */
static claret_array *stretch_of(const claret_array *ramp, int first, int step)
{
    claret_array *view;
    OK(claret_view(&view, ramp, CLARET_INDICES(claret_slice(first, first + 3 * step, step))));
    return view;
}

TEST(a_repeated_operation_is_not_planned_again_and_sees_its_own_operands)
{
    uint64_t seed = 3;
    int planned[2] = {0};
    for (int round = 0; round < 200; round++) {
        int first = (int)(next_random(&seed) % 2), step = 1 + (int)(next_random(&seed) % 2);
        int kind = (int)(next_random(&seed) % 3), number = (int)(next_random(&seed) % 2);
        for (int again = 0; again < 2; again++) {
            int32_t base = round + 7 * again, got[3];
            claret_array *x = new_ramp(shared_queue(), 8, base),
                         *y = new_ramp(shared_queue(), 8, 900);
            claret_array *a = stretch_of(x, first, step), *b = stretch_of(kind ? x : y, 0, 1), *c;
            claret_value other = kind == 2 ? CLARET_VALUE(number) : CLARET_VALUE(b);
            host_allocations = 0;
            clr_alloc_should_fail = count_allocation;
            OK(claret_binary(&c, NULL, CLARET_OP_SUBTRACT, a, other));
            OK(claret_queue_flush(shared_queue()));
            clr_alloc_should_fail = NULL;
            /* Recording and replaying take about a dozen, and planning takes many more. */
            planned[again] += round && host_allocations > 20;
            OK(claret_download(c, got, sizeof got));
            for (int i = 0; i < 3; i++)
                assert_int_equal(got[i], base + first + i * step -
                                             (kind == 2 ? number : (kind ? base : 900) + i));
            RELEASE(x, y, a, b, c);
        }
    }
    assert_true(planned[0] > 0);
    assert_int_equal(planned[1], 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_scalars_and_lengths_build_nothing),
        cmocka_unit_test(elementwise_work_is_one_kernel_that_allocates_only_its_outputs),
        cmocka_unit_test(a_reduction_absorbs_the_work_under_it),
        cmocka_unit_test(scans_masks_and_histograms_absorb_the_work_under_them),
        cmocka_unit_test(a_write_of_one_value_through_a_mask_is_elementwise),
        cmocka_unit_test(only_a_write_that_a_scan_needs_stores_its_old_version),
        cmocka_unit_test(a_repeated_operation_is_not_planned_again_and_sees_its_own_operands),
        cmocka_unit_test(hundreds_of_arrays_in_one_expression),
        cmocka_unit_test(thousands_of_operations_run_and_the_depth_has_a_limit),
        cmocka_unit_test(arguments_beyond_the_parameter_limit_go_through_memory),
    };
    return RUN_TESTS(tests, argc, argv);
}
