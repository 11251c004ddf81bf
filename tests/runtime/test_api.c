/* The conventions of the public headers: macros, sized structs, errors and NULL. */
#include "support/support.h"

#include <pthread.h>

TEST(lists_count_their_items_and_evaluate_them_once)
{
    int next = 3;
    claret_shape shape = CLARET_SHAPE(2, next++, INT64_C(1) << 40);
    assert_int_equal(next, 4);
    assert_int_equal(shape.ndim, 3);
    assert_memory_equal(shape.dims, ((int64_t[]){2, 3, INT64_C(1) << 40}), 3 * sizeof(int64_t));
    assert_int_equal(CLARET_AXES(0, -1).items[1], -1);
    assert_int_equal(CLARET_INDICES(claret_at(1), claret_whole()).count, 2);
    assert_int_equal(CLARET_SHAPE_0D.ndim + CLARET_NO_ARGS.count, 0);
    assert_null(CLARET_AXES_DEFAULT.items);

    claret_args args = CLARET_ARGS(CLARET_ARG("a", next++), CLARET_ARG("b", 0.5));
    assert_int_equal(next, 5);
    assert_int_equal(args.count, 2);
    assert_string_equal(args.items[1].name, "b");
    assert_int_equal(args.items[0].value.as.integer, 4);
}

TEST(a_value_follows_its_c_type)
{
    const claret_array *array = NULL;
    claret_expr *expr = NULL;
    assert_int_equal(CLARET_VALUE(array).kind, CLARET_VALUE_ARRAY);
    assert_int_equal(CLARET_VALUE(expr).kind, CLARET_VALUE_EXPR);
    assert_int_equal(CLARET_VALUE((bool)1).kind, CLARET_VALUE_BOOL);
    assert_int_equal(CLARET_VALUE((int8_t)-5).as.integer, -5);
    assert_int_equal(CLARET_VALUE(INT64_MIN).as.integer, INT64_MIN);
    assert_int_equal(CLARET_VALUE(UINT64_MAX).kind, CLARET_VALUE_UINT);
    assert_int_equal(CLARET_VALUE(UINT64_MAX).as.natural, UINT64_MAX);
    assert_true(CLARET_VALUE(0.25F).as.parts[0] == 0.25);
    assert_int_equal(CLARET_VALUE(0.25).dtype, 0);
    assert_true(CLARET_VALUE(claret_value_complex(1, 2)).as.parts[1] == 2);
    assert_int_equal(claret_value_typed(CLARET_VALUE(2), CLARET_F64).dtype, CLARET_F64);
}

TEST(operator_macros_take_arrays_and_numbers)
{
    claret_array *a = new_ramp(shared_queue(), 5, 0), *minus, *sum;
    OK(claret_unary(&minus, NULL, CLARET_OP_NEGATIVE, a));
    OK(claret_binary(&sum, NULL, CLARET_OP_SUBTRACT, 7, minus));
    assert_ramp(sum, 7);
    RELEASE(a, minus, sum);
}

TEST(options_from_an_earlier_release_are_read_only_so_far)
{
    claret_pool *pool;
    claret_pool_options options = {.size = offsetof(claret_pool_options, limit), .limit = 5};
    OK(claret_pool_create(&pool, claret_queue_context(shared_queue()), &options));
    assert_int_equal(pool_stats(pool).limit, 0);
    claret_pool_release(pool);
}

TEST(options_from_a_later_release_work_unless_a_new_one_is_set)
{
    claret_context *context = claret_queue_context(shared_queue());
    struct {
        claret_pool_options known;
        uint64_t later;
    } options = {{sizeof options, 5}, 0};
    claret_pool *pool;
    OK(claret_pool_create(&pool, context, &options.known));
    assert_int_equal(pool_stats(pool).limit, 5);
    claret_pool_release(pool);
    options.later = 1;
    FAILS(CLARET_ERROR_UNSUPPORTED, "option", claret_pool_create(&pool, context, &options.known));
    assert_null(pool);
}

TEST(a_struct_without_its_size_is_refused)
{
    claret_queue *queue;
    FAILS(CLARET_ERROR_VALUE, "size", claret_queue_open(&queue, &(claret_queue_options){0}));
    claret_queue_stats stats = {.size = SIZE_MAX};
    FAILS(CLARET_ERROR_VALUE, "size", claret_queue_get_stats(&stats, shared_queue()));
}

TEST(results_fill_exactly_the_callers_struct)
{
    claret_array *array = new_ramp(shared_queue(), 4, 0);
    struct {
        claret_queue_stats known;
        uint64_t later;
    } stats = {{offsetof(claret_queue_stats, commands), 999, 999, 0}, 999};
    OK(claret_queue_get_stats(&stats.known, shared_queue()));
    assert_int_equal(stats.known.kernels, queue_stats(shared_queue()).kernels);
    assert_int_equal(stats.known.commands, 999);
    stats.known.size = sizeof stats;
    OK(claret_queue_get_stats(&stats.known, shared_queue()));
    assert_in_range(stats.known.commands, 1, 998);
    assert_int_equal(stats.later, 0);
    assert_int_equal(stats.known.size, sizeof stats);
    claret_array_release(array);
}

TEST(null_is_named_and_clears_the_output)
{
    claret_buffer *buffer = (claret_buffer *)&buffer;
    FAILS(CLARET_ERROR_VALUE, "queue is NULL", claret_buffer_create(&buffer, NULL, 1, NULL));
    assert_null(buffer);
    FAILS(CLARET_ERROR_VALUE, "out is NULL", claret_queue_open(NULL, NULL));
    claret_array_release(claret_array_retain(NULL));
    claret_buffer_release(claret_buffer_retain(NULL));
    claret_bundle_release(claret_bundle_retain(NULL));
    claret_context_release(claret_context_retain(NULL));
    claret_expr_release(claret_expr_retain(NULL));
    claret_pool_release(claret_pool_retain(NULL));
    claret_queue_release(claret_queue_retain(NULL));
}

static void *fail_elsewhere(void *started_clean)
{
    *(bool *)started_clean = !*claret_error_message() && claret_error_offset() == -1;
    claret_error_set(CLARET_ERROR_IO, "elsewhere");
    return NULL;
}

TEST(each_thread_has_its_own_last_failure)
{
    FAILS(CLARET_ERROR_NAME, "nope", claret_eval(NULL, shared_queue(), "1 + nope", CLARET_NO_ARGS));
    pthread_t thread;
    bool started_clean = false;
    REQUIRE(!pthread_create(&thread, NULL, fail_elsewhere, &started_clean));
    pthread_join(thread, NULL);
    assert_true(started_clean);
    assert_non_null(strstr(claret_error_message(), "nope"));
    assert_int_equal(claret_error_offset(), 4);
    claret_error_set(CLARET_ERROR_VALUE, "100%s");
    assert_string_equal(claret_error_message(), "100%s");
    assert_int_equal(claret_error_offset(), -1);
}

TEST(every_status_has_its_own_name)
{
    for (claret_status a = CLARET_OK; a <= CLARET_ERROR_LINALG; a++)
        for (claret_status b = a + 1; b <= CLARET_ERROR_LINALG + 1; b++)
            assert_string_not_equal(claret_status_name(a), claret_status_name(b));
    assert_string_equal(claret_version(), CLARET_VERSION);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_count_their_items_and_evaluate_them_once),
        cmocka_unit_test(a_value_follows_its_c_type),
        cmocka_unit_test(operator_macros_take_arrays_and_numbers),
        cmocka_unit_test(options_from_an_earlier_release_are_read_only_so_far),
        cmocka_unit_test(options_from_a_later_release_work_unless_a_new_one_is_set),
        cmocka_unit_test(a_struct_without_its_size_is_refused),
        cmocka_unit_test(results_fill_exactly_the_callers_struct),
        cmocka_unit_test(null_is_named_and_clears_the_output),
        cmocka_unit_test(each_thread_has_its_own_last_failure),
        cmocka_unit_test(every_status_has_its_own_name),
    };
    return RUN_TESTS(tests, argc, argv);
}
