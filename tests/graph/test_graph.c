/* Each kind of fused kernel, at sizes that a simulator can run, and the graph's calls and threads.
 * The Python tests compare many more programs with NumPy. */
#include "support/events.h"
#include "support/guarded.h"

#include <math.h>
#include <pthread.h>

/* No extent is a multiple of a pack, so that each kernel has a ragged edge. */
enum { ROWS = 37, COLUMNS = 71, COUNT = ROWS * COLUMNS, THREADS = 4, TURNS = 40 };

#define GRID CLARET_SHAPE(ROWS, COLUMNS)
#define ALONG(axis) CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(axis))

static int32_t item(int64_t i)
{
    return (int32_t)(i * 7919 % 1009) - 500;
}

static claret_array *new_matrix(claret_queue *queue, claret_shape shape)
{
    int64_t count = shape.dims[0] * shape.dims[1];
    int32_t *items = test_malloc((size_t)count * sizeof *items);
    for (int64_t i = 0; i < count; i++)
        items[i] = item(i);
    claret_array *matrix;
    OK(claret_upload(&matrix, queue, CLARET_I32, shape, items));
    test_free(items);
    return matrix;
}

static claret_array *reduced(claret_reduction reduction, const claret_array *array,
                             const claret_reduce_options *options)
{
    claret_array *result;
    OK(claret_reduce(&result, NULL, reduction, CLARET_VALUE(array), options));
    return result;
}

/* Compares bits, and releases the array. */
#define assert_equals(array, wanted) check_equals(array, wanted, sizeof(wanted), __LINE__)
static void check_equals(claret_array *array, const void *wanted, size_t bytes, int line)
{
    size_t size = claret_dtype_size(claret_array_dtype(array)), at = 0;
    char *got = test_malloc(bytes);
    OK(claret_download(array, got, bytes));
    while (at < bytes && got[at] == ((const char *)wanted)[at])
        at++;
    test_free(got);
    claret_array_release(array);
    if (at < bytes) fail_at(__FILE__, line, "element %zu of %zu is wrong", at / size, bytes / size);
}

static uint64_t kernels_launched(void)
{
    return queue_stats(shared_queue()).kernels;
}

static void step_on_host(int32_t u[ROWS][COLUMNS])
{
    int32_t old[ROWS][COLUMNS];
    memcpy(old, u, sizeof old);
    for (int y = 1; y < ROWS - 1; y++)
        for (int x = 1; x < COLUMNS - 1; x++)
            u[y][x] = old[y + 1][x] + old[y - 1][x] - old[y][x + 1] + 2 * old[y][x - 1];
    for (int x = 0; x < COLUMNS; x++) {
        u[0][x] = u[1][x];
        u[ROWS - 1][x] = 3;
    }
    for (int y = 0; y < ROWS; y++) {
        u[y][0] = -u[y][1];
        u[y][COLUMNS - 1] = u[y][0];
    }
}

TEST(a_stencil_in_place_with_its_boundary_rows)
{
    int32_t wanted[ROWS][COLUMNS];
    for (int i = 0; i < COUNT; i++)
        wanted[i / COLUMNS][i % COLUMNS] = item(i);
    claret_array *u = new_matrix(shared_queue(), GRID);
    for (int step = 0; step < 3; step++) {
        OK(claret_eval(
            NULL, NULL,
            "u[1:-1, 1:-1] = u[2:, 1:-1] + u[:-2, 1:-1] - u[1:-1, 2:] + 2 * u[1:-1, :-2]\n"
            "u[0] = u[1]; u[-1] = 3; u[:, 0] = -u[:, 1]; u[:, -1] = u[:, 0]",
            CLARET_ARGS(CLARET_ARG("u", u))));
        step_on_host(wanted);
    }
    assert_equals(u, wanted);
}

TEST(rolls_under_arithmetic_are_one_kernel)
{
    int32_t wanted[COUNT];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            wanted[y * COLUMNS + x] = item((y + ROWS - 1) % ROWS * COLUMNS + x) -
                                      2 * item(y * COLUMNS + (x + 3) % COLUMNS);
    claret_array *c = new_matrix(shared_queue(), GRID);
    uint64_t before = kernels_launched();
    assert_equals(
        evaluate(NULL, "roll(c, 1, 0) - 2 * roll(c, -3, 1)", CLARET_ARGS(CLARET_ARG("c", c))),
        wanted);
    assert_int_equal(kernels_launched() - before, 1);
    RELEASE(c);
}

TEST(a_softmax_is_one_kernel)
{
    claret_array *m = new_matrix(shared_queue(), GRID);
    uint64_t before = kernels_launched();
    claret_array *shares = evaluate(NULL,
                                    "x = float32(m) / 256; e = exp(x - max(x, 1, keepdims=True))\n"
                                    "e / sum(e, 1, keepdims=True)",
                                    CLARET_ARGS(CLARET_ARG("m", m)));
    float got[ROWS][COLUMNS];
    OK(claret_download(shares, got, sizeof got));
    assert_int_equal(kernels_launched() - before, 1);
    for (int y = 0; y < ROWS; y++) {
        double total = 0;
        for (int x = 0; x < COLUMNS; x++)
            total += exp(item(y * COLUMNS + x) / 256.0);
        for (int x = 0; x < COLUMNS; x++)
            REQUIRE(fabs(got[y][x] * total / exp(item(y * COLUMNS + x) / 256.0) - 1) < 1e-5);
    }
    RELEASE(m, shares);
}

/* Takes the sums, the least and the greatest along an axis, and gives the kernels launched. */
static uint64_t check_siblings(int64_t rows, int64_t columns, int axis)
{
    int64_t results = axis ? rows : columns;
    int64_t *sums = test_calloc((size_t)results, sizeof *sums);
    int32_t *least = test_malloc(2 * (size_t)results * sizeof *least), *most = least + results;
    for (int64_t k = 0; k < results; k++) {
        least[k] = INT32_MAX;
        most[k] = INT32_MIN;
    }
    for (int64_t i = 0; i < rows * columns; i++) {
        int64_t k = axis ? i / columns : i % columns;
        sums[k] += item(i);
        least[k] = CLR_MIN(least[k], item(i));
        most[k] = CLR_MAX(most[k], item(i));
    }
    claret_array *m = new_matrix(shared_queue(), CLARET_SHAPE(rows, columns));
    uint64_t before = kernels_launched();
    claret_array *got[] = {reduced(CLARET_SUM, m, ALONG(axis)), reduced(CLARET_MIN, m, ALONG(axis)),
                           reduced(CLARET_MAX, m, ALONG(axis))};
    uint64_t kernels = kernels_launched() - before;
    check_equals(got[0], sums, (size_t)results * sizeof *sums, __LINE__);
    check_equals(got[1], least, (size_t)results * sizeof *least, __LINE__);
    check_equals(got[2], most, (size_t)results * sizeof *most, __LINE__);
    RELEASE(m);
    test_free(sums);
    test_free(least);
    return kernels;
}

/* New small work may be fused only on its second run. */
static uint64_t kernels_of_siblings(int64_t rows, int64_t columns, int axis)
{
    check_siblings(rows, columns, axis);
    return check_siblings(rows, columns, axis);
}

TEST(sibling_reductions_of_rows_share_a_kernel)
{
    assert_int_equal(kernels_of_siblings(ROWS, COLUMNS, 1), 1);
}

TEST(sibling_reductions_of_columns_share_a_kernel)
{
    assert_int_equal(kernels_of_siblings(ROWS, COLUMNS, 0), 1);
    assert_int_equal(kernels_of_siblings(ROWS, COLUMNS + 1, 0), 1);
}

TEST(long_reductions_are_split_and_take_a_second_kernel)
{
    assert_int_equal(kernels_of_siblings(1, 70001, 1), 2);
    assert_int_equal(kernels_of_siblings(3001, 9, 0), 2);
}

/* Runs a text once for each turn `i`, on a matrix `u`. A turn of `on_host` does the same, with sums
 * that wrap around. Gives the kernels launched. */
static uint64_t check_loop(int64_t rows, int64_t columns, int turns, const char *text,
                           void (*on_host)(uint32_t *u, int64_t rows, int64_t columns, int i))
{
    size_t bytes = (size_t)(rows * columns) * sizeof(uint32_t);
    uint32_t *wanted = test_malloc(bytes);
    for (int64_t k = 0; k < rows * columns; k++)
        wanted[k] = (uint32_t)item(k);
    claret_array *u = new_matrix(shared_queue(), CLARET_SHAPE(rows, columns));
    uint64_t before = kernels_launched();
    for (int i = 0; i < turns; i++) {
        OK(claret_eval(NULL, NULL, text, CLARET_ARGS(CLARET_ARG("u", u), CLARET_ARG("i", i))));
        on_host(wanted, rows, columns, i);
    }
    uint64_t kernels = kernels_launched() - before;
    check_equals(u, wanted, bytes, __LINE__);
    test_free(wanted);
    return kernels;
}

static void add_row_above(uint32_t *u, int64_t rows, int64_t columns, int i)
{
    (void)rows;
    for (int64_t k = i * columns; k < (i + 1) * columns; k++)
        u[k + columns] += 3 * u[k] + (uint32_t)i;
}

TEST(a_loop_over_rows_is_walked)
{
    assert_int_equal(check_loop(ROWS, COLUMNS, ROWS - 1, "u[i + 1] += 3 * u[i] + i", add_row_above),
                     1);
}

static void add_greatest_above(uint32_t *u, int64_t rows, int64_t columns, int i)
{
    (void)rows;
    int32_t most = INT32_MIN;
    for (int64_t k = i * columns; k < (i + 1) * columns; k++)
        most = CLR_MAX(most, (int32_t)u[k]);
    for (int64_t k = i * columns + 1; k < (i + 1) * columns; k++)
        u[k + columns] += u[k - 1] - (uint32_t)most;
}

TEST(a_small_loop_with_a_total_is_run_in_one_group)
{
    bool is_divided = claret_queue_device(shared_queue())->capabilities.caps_loops;
    const char *text = "u[i + 1, 1:] += u[i, :-1] - max(u[i])";
    assert_int_equal(check_loop(ROWS, COLUMNS, ROWS - 1, text, add_greatest_above),
                     is_divided ? 6 : 1);
}

static const char stencil_text[] = "u[1:-1, 1:-1] = u[2:, 1:-1] - 3 * u[:-2, 2:] + u[1:-1, :-2]\n"
                                   "u[0] = u[-2]; u[:, -1] = i";

static void take_stencil_step(uint32_t *u, int64_t rows, int64_t columns, int i)
{
    size_t bytes = (size_t)(rows * columns) * sizeof *u;
    uint32_t *old = memcpy(test_malloc(bytes), u, bytes);
    for (int64_t y = 1; y < rows - 1; y++)
        for (int64_t k = y * columns + 1; k < (y + 1) * columns - 1; k++)
            u[k] = old[k + columns] - 3 * old[k - columns + 1] + old[k - 1];
    memcpy(u, u + (rows - 2) * columns, (size_t)columns * sizeof *u);
    for (int64_t y = 0; y < rows; y++)
        u[y * columns + columns - 1] = (uint32_t)i;
    test_free(old);
}

/* In the GPU shape this takes halo tiles, and in the other one group. */
TEST(a_stencil_takes_several_turns_in_a_launch)
{
    assert_in_range(check_loop(2L * ROWS, COLUMNS, 21, stencil_text, take_stencil_step), 1, 7);
}

/* In the CPU shape this takes bands of rows. */
TEST(a_large_stencil_takes_several_turns_in_a_launch)
{
    if (is_simulated()) skip_because("the grid is too large for a simulator");
    assert_in_range(check_loop(40L * ROWS, COLUMNS, 41, stencil_text, take_stencil_step), 1, 22);
}

TEST(explain_names_pending_work_and_runs_nothing)
{
    claret_array *x = new_ramp(shared_queue(), COUNT, 0), *y;
    uint64_t before = kernels_launched();
    OK(claret_binary(&y, NULL, CLARET_OP_MULTIPLY, x, x));
    char *pending, *dropped;
    OK(claret_queue_explain(&pending, shared_queue()));
    RELEASE(y);
    OK(claret_queue_explain(&dropped, shared_queue()));
    assert_non_null(strstr(pending, "multiply"));
    assert_null(strstr(dropped, "multiply"));
    assert_int_equal(kernels_launched(), before);
    claret_free(pending);
    claret_free(dropped);
    RELEASE(x);
}

static uint64_t kernels_of_three_additions(claret_queue *queue)
{
    claret_array *x = new_ramp(queue, COUNT, 0);
    uint64_t before = queue_stats(queue).kernels;
    for (int amount = 1; amount <= 3; amount++)
        add_to(x, amount);
    assert_ramp(x, 6);
    RELEASE(x);
    return queue_stats(queue).kernels - before;
}

TEST(a_queue_defers_unless_it_is_told_not_to)
{
    claret_queue *queue = new_queue(NULL);
    assert_true(claret_queue_defers(queue));
    OK(claret_queue_set_defers(queue, false));
    assert_false(claret_queue_defers(queue));
    assert_true(claret_queue_defers(shared_queue()));
    assert_int_equal(kernels_of_three_additions(queue), 3);
    OK(claret_queue_set_defers(queue, true));
    kernels_of_three_additions(queue);
    assert_int_equal(kernels_of_three_additions(queue), 1);
    claret_queue_release(queue);
}

static claret_queue *new_queue_with_pool(void)
{
    claret_pool *pool;
    OK(claret_pool_create(&pool, claret_queue_context(shared_queue()), NULL));
    claret_queue *queue = new_queue(CLARET_OPTIONS(claret_queue_options, .pool = pool));
    claret_pool_release(pool);
    return queue;
}

/* The result would fit alone, so its own line does not refuse it. */
static claret_array *square_without_room(const claret_array *x)
{
    claret_pool *pool = claret_queue_pool(claret_array_queue(x));
    claret_pool_set_limit(pool, pool_stats(pool).active_bytes * 3 / 2);
    claret_array *square;
    OK(claret_binary(&square, NULL, CLARET_OP_MULTIPLY, x, x));
    return square;
}

TEST(a_failed_result_names_its_operation_and_stays_failed)
{
    claret_queue *queue = new_queue_with_pool();
    claret_array *x = new_ramp(queue, COUNT, 0), *failed = square_without_room(x), *dependent;
    int32_t host[COUNT];
    FAILS(CLARET_ERROR_MEMORY, "compute the multiply", claret_download(failed, host, sizeof host));

    claret_pool_set_limit(claret_queue_pool(queue), 0);
    FAILS(CLARET_ERROR_MEMORY, "compute the multiply", claret_download(failed, host, sizeof host));
    claret_status status = claret_binary(&dependent, NULL, CLARET_OP_ADD, failed, 1);
    if (!status) status = claret_download(dependent, host, sizeof host);
    FAILS(CLARET_ERROR_MEMORY, "compute the multiply", status);
    OK(claret_queue_finish(queue));

    add_to(x, 1);
    assert_ramp(x, 1);
    OK(claret_assign(failed, CLARET_VALUE(x)));
    assert_ramp(failed, 1);
    RELEASE(x, failed, dependent);
    claret_queue_release(queue);
}

TEST(a_failure_is_forgotten_with_its_result)
{
    claret_queue *queue = new_queue_with_pool();
    claret_array *x = new_ramp(queue, COUNT, 0), *failed = square_without_room(x);
    OK(claret_queue_flush(queue));
    FAILS(CLARET_ERROR_MEMORY, "compute the multiply", claret_queue_finish(queue));
    RELEASE(failed);
    failed = square_without_room(x);
    OK(claret_queue_flush(queue));
    RELEASE(failed);
    OK(claret_queue_finish(queue));
    RELEASE(x);
    claret_queue_release(queue);
}

/* The graph uses the buffers of dropped results again, which a caller must not notice. */
TEST(a_result_that_is_dropped_uncomputed_is_freed_once)
{
    static atomic_int freed;
    claret_array *x = new_ramp(shared_queue(), ROWS, 0), *kept, *dropped;
    OK(claret_binary(&kept, NULL, CLARET_OP_ADD, x, 1));
    OK(claret_binary(&dropped, NULL, CLARET_OP_ADD, x, 2));
    OK(claret_buffer_on_free(claret_array_buffer(dropped), count_free, &freed));
    RELEASE(dropped);
    await_count(&freed, 1);
    for (int turn = 0; turn < 3; turn++) {
        OK(claret_binary(&dropped, NULL, CLARET_OP_ADD, kept, turn));
        if (turn == 2) assert_ramp(dropped, 3);
        RELEASE(dropped);
    }
    assert_ramp(kept, 1);
    RELEASE(kept, x);
    assert_int_equal(freed, 1);
}

TEST(the_buffer_of_a_pending_result_outlives_its_array_and_queue)
{
    claret_queue *queue = new_queue(NULL);
    claret_array *x = new_ramp(queue, ROWS, 0), *result;
    OK(claret_binary(&result, NULL, CLARET_OP_ADD, x, 1));
    claret_dtype dtype = claret_array_dtype(result);
    claret_buffer *buffer = claret_buffer_retain(claret_array_buffer(result));
    RELEASE(result, x);
    claret_queue_release(queue);
    OK(claret_array_from_buffer(&result, shared_queue(), buffer, 0, dtype, CLARET_SHAPE(ROWS),
                                NULL));
    claret_buffer_release(buffer);
    assert_ramp(result, 1);
    RELEASE(result);
}

typedef struct worker {
    pthread_t thread;
    int number;
    claret_queue *queue;
    const claret_array *input; /* a ramp from 1, which is still pending when the threads start */
    string failure;
} worker;

/* Every other result is dropped, so that drops race with the other threads' runs. */
static claret_status take_turn(const worker *self, int turn)
{
    claret_array *doubled, *result = NULL;
    claret_status status =
        claret_binary(&doubled, self->queue, CLARET_OP_ADD, self->input, self->input);
    if (!status) status = claret_binary(&result, NULL, CLARET_OP_SUBTRACT, doubled, self->input);
    claret_array_release(doubled);
    int amount = 1000 * self->number + turn;
    if (!status)
        status = claret_apply_into(result, CLARET_OP_ADD,
                                   CLARET_VALUES(CLARET_VALUE(result), CLARET_VALUE(amount)));
    if (!status && turn % 2 && count_off_ramp(result, 1 + amount))
        status = claret_error_set(CLARET_ERROR_CALLER, "a result is wrong, or cannot be read");
    claret_array_release(result);
    return status;
}

static void *work(void *argument)
{
    worker *self = argument;
    claret_status status = CLARET_OK;
    for (int turn = 0; turn < TURNS && !status; turn++)
        status = take_turn(self, turn);
    if (status) self->failure = formatted("%.1000s", claret_error_message());
    return NULL;
}

static void record_together(bool on_own_queues)
{
    if (is_simulated()) skip_because("Oclgrind cannot run kernels from several threads");
    claret_array *input = new_ramp(shared_queue(), ROWS, 0);
    add_to(input, 1);
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        claret_queue *queue = on_own_queues ? new_queue(NULL) : claret_queue_retain(shared_queue());
        workers[i] = (worker){.number = i, .queue = queue, .input = input};
    }
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) {
        assert_string_equal(workers[i].failure.text, "");
        OK(claret_queue_finish(workers[i].queue));
        claret_queue_release(workers[i].queue);
    }
    assert_ramp(input, 1);
    RELEASE(input);
}

TEST(threads_record_on_one_queue)
{
    record_together(false);
}

TEST(threads_record_on_their_own_queues_from_one_input)
{
    record_together(true);
}

int main(int argc, char **argv)
{
    unsetenv("CLARET_DEFER");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stencil_in_place_with_its_boundary_rows),
        cmocka_unit_test(rolls_under_arithmetic_are_one_kernel),
        cmocka_unit_test(a_softmax_is_one_kernel),
        cmocka_unit_test(sibling_reductions_of_rows_share_a_kernel),
        cmocka_unit_test(sibling_reductions_of_columns_share_a_kernel),
        cmocka_unit_test(long_reductions_are_split_and_take_a_second_kernel),
        cmocka_unit_test(a_loop_over_rows_is_walked),
        cmocka_unit_test(a_small_loop_with_a_total_is_run_in_one_group),
        cmocka_unit_test(a_stencil_takes_several_turns_in_a_launch),
        cmocka_unit_test(a_large_stencil_takes_several_turns_in_a_launch),
        cmocka_unit_test(explain_names_pending_work_and_runs_nothing),
        cmocka_unit_test(a_queue_defers_unless_it_is_told_not_to),
        cmocka_unit_test(a_failed_result_names_its_operation_and_stays_failed),
        cmocka_unit_test(a_failure_is_forgotten_with_its_result),
        cmocka_unit_test(a_result_that_is_dropped_uncomputed_is_freed_once),
        cmocka_unit_test(the_buffer_of_a_pending_result_outlives_its_array_and_queue),
        cmocka_unit_test(threads_record_on_one_queue),
        cmocka_unit_test(threads_record_on_their_own_queues_from_one_input),
    };
    return RUN_TESTS(tests, argc, argv);
}
