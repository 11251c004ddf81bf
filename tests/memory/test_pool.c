/* Size classes, pools, and a caller's allocator. */
#include "support/support.h"

static void check_class(uint64_t bytes)
{
    uint32_t bin = claret_pool_bin_number(bytes);
    uint64_t size = claret_pool_alloc_size(bin);
    if (!size || size < bytes || claret_pool_bin_number(size) != bin ||
        (bytes && (size - bytes > (bytes - 1) / 8 || claret_pool_alloc_size(bin - 1) >= bytes)))
        FAIL("%ju bytes get class %u, of %ju", (uintmax_t)bytes, bin, (uintmax_t)size);
}

TEST(a_class_is_the_least_that_fits_and_wastes_under_an_eighth)
{
    for (uint64_t bytes = 0; bytes < 70000; bytes++)
        check_class(bytes);
    uint64_t seed = 1;
    for (int shift = 0; shift < 61; shift++) {
        for (uint64_t eighths = 8; eighths < 16; eighths++)
            for (int near = -1; near <= 1; near++)
                check_class((eighths << shift) + near);
        for (int i = 0; i < 1000; i++)
            check_class(next_random(&seed) >> shift);
    }
    check_class(UINT64_MAX);
}

static claret_pool *new_pool(uint64_t limit)
{
    claret_pool *pool;
    OK(claret_pool_create(&pool, claret_queue_context(shared_queue()),
                          CLARET_OPTIONS(claret_pool_options, .limit = limit)));
    return pool;
}

static claret_buffer *take(claret_pool *pool, size_t bytes)
{
    claret_buffer *buffer;
    OK(claret_pool_allocate(&buffer, pool, shared_queue(), bytes));
    assert_int_equal(claret_buffer_bytes(buffer), bytes);
    return buffer;
}

#define assert_bytes(pool, active, held)                                                           \
    (assert_int_equal(pool_stats(pool).active_bytes, active),                                      \
     assert_int_equal(pool_stats(pool).held_bytes, held))

TEST(statistics_follow_the_blocks)
{
    claret_pool *pool = new_pool(0);
    claret_buffer *small = take(pool, 1000), *large = take(pool, 4096), *none = take(pool, 0);
    assert_bytes(pool, 1024 + 4096, 0);
    claret_buffer_release(small);
    assert_bytes(pool, 4096, 1024);
    small = take(pool, 1024);
    claret_buffer_release(large);
    claret_pool_stats wanted = {.size = sizeof wanted,
                                .active_blocks = 1,
                                .active_bytes = 1024,
                                .held_blocks = 1,
                                .held_bytes = 4096,
                                .peak_active_bytes = 1024 + 4096,
                                .reuses = 1,
                                .driver_allocations = 2};
    claret_pool_stats got = pool_stats(pool);
    assert_memory_equal(&got, &wanted, sizeof got);
    claret_pool_reset_peak(pool);
    assert_int_equal(pool_stats(pool).peak_active_bytes, 1024);
    claret_buffer_release(small);
    claret_buffer_release(none);
    claret_pool_release(pool);
}

TEST(free_held_empties_the_pool_and_stop_holding_keeps_it_so)
{
    claret_pool *pool = new_pool(0);
    claret_buffer *kept = take(pool, 64);
    claret_buffer_release(take(pool, 128));
    claret_pool_free_held(pool);
    assert_bytes(pool, 64, 0);
    claret_buffer_release(take(pool, 128));
    assert_bytes(pool, 64, 128);
    claret_pool_stop_holding(pool);
    claret_buffer_release(kept);
    assert_bytes(pool, 0, 0);
    claret_pool_release(pool);
}

TEST(a_limit_covers_active_and_held_blocks)
{
    claret_pool *pool = new_pool(10000);
    claret_buffer_release(take(pool, 4096));
    claret_buffer *first = take(pool, 8192), *refused;
    assert_bytes(pool, 8192, 0);
    FAILS(CLARET_ERROR_MEMORY, "limit of 10000",
          claret_pool_allocate(&refused, pool, shared_queue(), 1809));
    claret_error_set(CLARET_ERROR_VALUE, "earlier");
    claret_buffer *rest = take(pool, 1808); /* fits, though its class does not */
    assert_string_equal(claret_error_message(), "earlier");
    assert_bytes(pool, 10000, 0);
    claret_buffer_release(first);
    claret_pool_set_limit(pool, 100);
    assert_bytes(pool, 1808, 0);
    claret_buffer_release(rest);
    claret_pool_set_limit(pool, 0);
    claret_buffer_release(take(pool, 20480));
    assert_bytes(pool, 0, 20480);
    claret_pool_release(pool);
}

TEST(an_impossible_request_fails_and_costs_the_pool_nothing)
{
    claret_pool *pool = new_pool(0);
    claret_buffer_release(take(pool, 64));
    size_t sizes[] = {claret_device_describe(claret_queue_device(shared_queue()))->max_allocation +
                          1,
                      SIZE_MAX / 2, SIZE_MAX};
    for (size_t i = 0; i < CLR_COUNT(sizes); i++) {
        claret_buffer *buffer;
        FAILS(CLARET_ERROR_MEMORY, formatted("%zu bytes", sizes[i]).text,
              claret_pool_allocate(&buffer, pool, shared_queue(), sizes[i]));
    }
    assert_bytes(pool, 0, 64);
    assert_int_equal(pool_stats(pool).peak_active_bytes, 64);
    claret_pool_release(pool);
}

TEST(an_array_can_name_its_pool)
{
    claret_pool *pool = new_pool(0);
    claret_array *array;
    OK(claret_empty(&array, shared_queue(), CLARET_I32, CLARET_SHAPE(4, 4),
                    CLARET_OPTIONS(claret_array_options, .pool = pool)));
    assert_bytes(pool, 64, 0);
    claret_pool_release(pool);
    claret_array_release(array);
}

/* Releases a block whose write still waits on one queue, and allocates on another. */
static uint64_t count_reuses_behind_a_gate(uint64_t limit)
{
    claret_pool *pool = new_pool(limit);
    claret_queue *slow = new_queue(CLARET_OPTIONS(claret_queue_options, .pool = pool));
    claret_queue *quick = new_queue(CLARET_OPTIONS(claret_queue_options, .pool = pool));
    claret_array *source = new_ramp(shared_queue(), 1024, 7), *old = new_ramp(slow, 1024, 0), *new;
    add_to(old, 1);
    cl_event gate = close_gate(slow);
    add_to(old, 1000);
    claret_array_release(old);
    OK(claret_binary(&new, quick, CLARET_OP_ADD, source, 1));
    if (!limit) assert_ramp(new, 8); /* with room to spare, the queues stay independent */
    give_time_to(quick);
    open_gate(gate);
    OK(claret_queue_finish(slow));
    assert_ramp(new, 8);
    uint64_t reuses = pool_stats(pool).reuses;
    RELEASE(source, new);
    claret_queue_release(slow);
    claret_queue_release(quick);
    claret_pool_release(pool);
    return reuses;
}

TEST(a_busy_block_goes_to_another_queue_only_when_it_must_and_then_in_order)
{
    assert_int_equal(count_reuses_behind_a_gate(0), 0);
    assert_int_equal(count_reuses_behind_a_gate(4096), 1);
}

TEST(an_idle_block_goes_to_any_queue)
{
    claret_pool *pool = new_pool(0);
    for (int i = 0; i < 5; i++) {
        claret_queue *queue = new_queue(CLARET_OPTIONS(claret_queue_options, .pool = pool));
        claret_array_release(new_ramp(queue, 1024, 0));
        claret_queue_release(queue);
    }
    assert_int_equal(pool_stats(pool).driver_allocations, 1);
    claret_pool_release(pool);
}

typedef struct ledger {
    int allocated, released, destroyed;
    size_t shortfall;
    claret_status refusal;
    const char *reason;
} ledger;

static claret_status allocate(claret_buffer **out, claret_queue *queue, size_t bytes, void *user)
{
    ledger *book = user;
    if (book->reason) claret_error_set(book->refusal, book->reason);
    if (book->refusal) return book->refusal;
    book->allocated++;
    return claret_buffer_create(out, queue, bytes - book->shortfall, NULL);
}

static void release(claret_buffer *buffer, void *user)
{
    ((ledger *)user)->released++;
    claret_buffer_release(buffer);
}

static void destroy(void *user)
{
    ((ledger *)user)->destroyed++;
}

static claret_queue *new_queue_with(ledger *book)
{
    claret_allocator allocator = {sizeof allocator, allocate, release, destroy, book};
    return new_queue(CLARET_OPTIONS(claret_queue_options, .allocator = &allocator));
}

TEST(an_allocator_serves_arrays_and_scratch_and_goes_last)
{
    ledger book = {0};
    claret_queue *queue = new_queue_with(&book);
    assert_null(claret_queue_pool(queue));
    claret_pool_stats before = pool_stats(claret_queue_pool(shared_queue()));
    claret_error_set(CLARET_ERROR_VALUE, "earlier");
    claret_array *array = new_ramp(queue, 200000, 0);
    claret_array *sum = evaluate(NULL, "sum(a)", CLARET_ARGS(CLARET_ARG("a", array)));
    int64_t total;
    OK(claret_download(sum, &total, sizeof total));
    assert_int_equal(total, INT64_C(199999) * 100000);
    assert_string_equal(claret_error_message(), "earlier");
    assert_true(book.released > 0 && book.allocated == book.released + 2);
    claret_pool_stats after = pool_stats(claret_queue_pool(shared_queue()));
    assert_memory_equal(&before, &after, sizeof after);

    claret_array *moved;
    OK(claret_array_with_queue(&moved, array, shared_queue()));
    claret_queue_release(queue);
    RELEASE(array, sum);
    assert_int_equal(book.destroyed, 0);
    claret_array_release(moved);
    assert_int_equal(book.released, book.allocated);
    assert_int_equal(book.destroyed, 1);
}

static claret_status try_with(ledger book)
{
    claret_queue *queue = new_queue_with(&book);
    claret_array *array;
    claret_status status = claret_empty(&array, queue, CLARET_U8, CLARET_SHAPE(100), NULL);
    claret_queue_release(queue);
    assert_null(array);
    assert_int_equal(book.released, book.allocated);
    return status;
}

TEST(an_allocators_faults_are_reported)
{
    FAILS(CLARET_ERROR_LIMIT, "quota",
          try_with((ledger){.refusal = CLARET_ERROR_LIMIT, .reason = "quota"}));
    FAILS(CLARET_ERROR_MEMORY, "allocator", try_with((ledger){.refusal = CLARET_ERROR_MEMORY}));
    FAILS(CLARET_ERROR_VALUE, "99 bytes", try_with((ledger){.shortfall = 1}));

    ledger book = {0};
    claret_allocator lacking = {.size = sizeof lacking, .free_user = destroy, .user = &book};
    claret_queue *queue;
    FAILS(CLARET_ERROR_VALUE, "no allocate",
          claret_queue_open(&queue, CLARET_OPTIONS(claret_queue_options, .allocator = &lacking)));
    assert_int_equal(book.destroyed, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_class_is_the_least_that_fits_and_wastes_under_an_eighth),
        cmocka_unit_test(statistics_follow_the_blocks),
        cmocka_unit_test(free_held_empties_the_pool_and_stop_holding_keeps_it_so),
        cmocka_unit_test(a_limit_covers_active_and_held_blocks),
        cmocka_unit_test(an_impossible_request_fails_and_costs_the_pool_nothing),
        cmocka_unit_test(an_array_can_name_its_pool),
        cmocka_unit_test(a_busy_block_goes_to_another_queue_only_when_it_must_and_then_in_order),
        cmocka_unit_test(an_idle_block_goes_to_any_queue),
        cmocka_unit_test(an_allocator_serves_arrays_and_scratch_and_goes_last),
        cmocka_unit_test(an_allocators_faults_are_reported),
    };
    return RUN_TESTS(tests, argc, argv);
}
