/* Contexts, queues, raw handles, the order of work, and the order of release. */
#include "support/support.h"

enum { COUNT = 1024, BYTES = COUNT * sizeof(int32_t) };

static claret_array *on_queue(const claret_array *array, claret_queue *queue)
{
    claret_array *moved;
    OK(claret_array_with_queue(&moved, array, queue));
    return moved;
}

static claret_array *plus(claret_queue *queue, const claret_array *array, int amount)
{
    claret_array *sum;
    OK(claret_binary(&sum, queue, CLARET_OP_ADD, array, amount));
    return sum;
}

static claret_context *new_context(void)
{
    claret_context *context;
    const claret_device *device = claret_queue_device(shared_queue());
    OK(claret_context_create(&context, &device, 1));
    return context;
}

static claret_queue *wrap_new_queue(cl_context context, cl_device_id device,
                                    cl_command_queue_properties properties)
{
    cl_int code;
    cl_command_queue id = clr_cl.CreateCommandQueue(context, device, properties, &code);
    CL_OK(code);
    claret_queue *queue;
    OK(claret_queue_wrap(&queue, id, NULL));
    assert_ptr_equal(claret_queue_cl(queue), id);
    CL_OK(clr_cl.ReleaseCommandQueue(id));
    return queue;
}

static cl_mem new_raw_ramp(claret_queue *queue, cl_mem_flags flags)
{
    int32_t host[COUNT];
    for (int i = 0; i < COUNT; i++)
        host[i] = i;
    cl_int code;
    cl_mem id = clr_cl.CreateBuffer(claret_context_cl(claret_queue_context(queue)),
                                    flags | CL_MEM_COPY_HOST_PTR, BYTES, host, &code);
    CL_OK(code);
    return id;
}

static claret_array *wrap_as_array(claret_queue *queue, cl_mem id)
{
    claret_buffer *buffer;
    claret_array *array;
    OK(claret_buffer_wrap(&buffer, id));
    int64_t count = (int64_t)(claret_buffer_bytes(buffer) / sizeof(int32_t));
    OK(claret_array_from_buffer(&array, queue, buffer, 0, CLARET_I32, CLARET_SHAPE(count), NULL));
    claret_buffer_release(buffer);
    return array;
}

/* This test runs first, so that no earlier test's handles are released while it counts. */
TEST(any_order_of_release_frees_everything)
{
    start_spying();
    enum { HANDLES = 6 };
    uint64_t seed = 7;
    for (int round = 0; round < 24; round++) {
        claret_context *context = new_context();
        claret_pool *pool;
        OK(claret_pool_create(&pool, context, NULL));
        claret_queue *queue = new_queue(CLARET_OPTIONS(claret_queue_options, .pool = pool));
        claret_array *array = new_ramp(queue, COUNT, round), *copy;
        OK(claret_copy(&copy, array, NULL));
        claret_buffer *buffer = claret_buffer_retain(claret_array_buffer(array));
        for (unsigned left = (1U << HANDLES) - 1; left;) {
            unsigned which = next_random(&seed) % HANDLES;
            if (!(left >> which & 1)) continue;
            left ^= 1U << which;
            if (which == 0) claret_context_release(context);
            if (which == 1) claret_pool_release(pool);
            if (which == 2) claret_queue_release(queue);
            if (which == 3) claret_array_release(array);
            if (which == 4) claret_buffer_release(buffer);
            if (which == 5) assert_ramp(copy, round), claret_array_release(copy);
        }
        assert_nothing_is_kept();
    }
}

TEST(queues_share_the_devices_context_unless_given_another)
{
    claret_context *own = new_context(), *shared = claret_queue_context(shared_queue());
    claret_queue *near = new_queue(NULL);
    claret_queue *far = new_queue(CLARET_OPTIONS(claret_queue_options, .context = own));
    assert_ptr_equal(claret_queue_context(near), shared);
    assert_ptr_equal(claret_queue_pool(far), claret_context_pool(own));
    assert_null(claret_context_device(own, 1));

    claret_array *a = new_ramp(near, 4, 0), *b = new_ramp(far, 4, 0), *out;
    FAILS(CLARET_ERROR_VALUE, "context", claret_binary(&out, NULL, CLARET_OP_ADD, a, b));
    FAILS(CLARET_ERROR_VALUE, "context", claret_assign(a, CLARET_VALUE(b)));
    FAILS(CLARET_ERROR_VALUE, "context", claret_array_with_queue(&out, a, far));
    claret_queue *mixed;
    FAILS(CLARET_ERROR_VALUE, "context",
          claret_queue_open(&mixed, CLARET_OPTIONS(claret_queue_options, .context = shared,
                                                   .pool = claret_context_pool(own))));
    RELEASE(a, b);
    claret_queue_release(near);
    claret_queue_release(far);
    claret_context_release(own);
}

TEST(a_callers_context_queue_and_buffer_outlive_the_callers_references)
{
    cl_device_id device = claret_device_cl(claret_queue_device(shared_queue()));
    cl_int code;
    cl_context id = clr_cl.CreateContext(NULL, 1, &device, NULL, NULL, &code);
    CL_OK(code);
    claret_queue *queue = wrap_new_queue(id, device, 0);
    claret_context *context;
    OK(claret_context_wrap(&context, id));
    assert_ptr_equal(context, claret_queue_context(queue));
    claret_context_release(context);
    CL_OK(clr_cl.ReleaseContext(id));

    cl_mem memory = new_raw_ramp(queue, CL_MEM_READ_WRITE);
    claret_array *array = wrap_as_array(queue, memory), *again = wrap_as_array(queue, memory);
    CL_OK(clr_cl.ReleaseMemObject(memory));
    claret_queue_release(queue);
    assert_true(claret_array_may_overlap(array, again));
    add_to(array, 5);
    assert_ramp(again, 5);
    RELEASE(array, again);
}

TEST(a_sub_buffer_is_a_range_of_its_parent)
{
    cl_mem parent = new_raw_ramp(shared_queue(), CL_MEM_READ_WRITE), given;
    cl_int code;
    cl_mem half = RAW(clCreateSubBuffer)(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                         &(cl_buffer_region){BYTES / 2, BYTES / 2}, &code);
    CL_OK(code);
    claret_array *part = wrap_as_array(shared_queue(), half);
    claret_array *whole = wrap_as_array(shared_queue(), parent);
    OK(claret_buffer_cl(&given, claret_array_buffer(part), shared_queue()));
    assert_ptr_equal(given, half);
    CL_OK(clr_cl.ReleaseMemObject(half));
    CL_OK(clr_cl.ReleaseMemObject(parent));

    assert_ramp(part, COUNT / 2);
    add_to(whole, 3);
    assert_ramp(part, COUNT / 2 + 3);
    OK(claret_eval(NULL, NULL, "part[...] = whole[1:513]",
                   CLARET_ARGS(CLARET_ARG("part", part), CLARET_ARG("whole", whole))));
    assert_ramp(part, 4);
    RELEASE(part, whole);
}

TEST(kernels_keep_to_a_buffers_access_flags)
{
    cl_mem ids[] = {new_raw_ramp(shared_queue(), CL_MEM_READ_ONLY),
                    new_raw_ramp(shared_queue(), CL_MEM_WRITE_ONLY)};
    claret_array *source = wrap_as_array(shared_queue(), ids[0]);
    claret_array *sink = wrap_as_array(shared_queue(), ids[1]), *sum;
    claret_values operands = CLARET_VALUES(CLARET_VALUE(source), CLARET_VALUE(1));
    FAILS(CLARET_ERROR_VALUE, "CL_MEM_READ_ONLY",
          claret_apply_into(source, CLARET_OP_ADD, operands));
    FAILS(CLARET_ERROR_VALUE, "CL_MEM_WRITE_ONLY",
          claret_binary(&sum, NULL, CLARET_OP_ADD, sink, 1));
    OK(claret_apply_into(sink, CLARET_OP_ADD, operands));
    FAILS(CLARET_ERROR_NAME, "missing",
          claret_eval(NULL, NULL, "a[1:] = 0; missing", CLARET_ARGS(CLARET_ARG("a", sink))));
    assert_ramp(source, 0);
    assert_ramp(sink, 1);
    RELEASE(source, sink);
    CL_OK(clr_cl.ReleaseMemObject(ids[0]));
    CL_OK(clr_cl.ReleaseMemObject(ids[1]));
}

TEST(a_sub_device_can_be_wrapped)
{
    skip_on_early_rusticl("it has no sub-devices");
    cl_device_id part;
    cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    if (RAW(clCreateSubDevices)(claret_device_cl(cpu_device()), one_unit, 1, &part, NULL))
        skip_because("the CPU device cannot be divided");
    const claret_device *device;
    OK(claret_device_wrap(&device, part));
    CL_OK(RAW(clReleaseDevice)(part));
    assert_int_equal(claret_device_describe(device)->compute_units, 1);
    claret_queue *queue = new_queue(CLARET_OPTIONS(claret_queue_options, .device_handle = device));
    claret_array *array = new_ramp(queue, COUNT, 0);
    add_to(array, 2);
    assert_ramp(array, 2);
    claret_array_release(array);
    claret_queue_release(queue);
}

TEST(a_read_follows_a_write_on_another_queue)
{
    claret_queue *slow = new_queue(NULL);
    claret_array *array = new_ramp(slow, COUNT, 0);
    add_to(array, 1);
    cl_event gate = close_gate(slow);
    add_to(array, 10);
    claret_array *sum = plus(shared_queue(), array, 100);
    give_time_to(shared_queue());
    open_gate(gate);
    assert_ramp(sum, 111);
    RELEASE(array, sum);
    claret_queue_release(slow);
}

TEST(a_write_follows_the_reads_of_every_queue)
{
    claret_queue *slow = new_queue(NULL), *quick = new_queue(NULL);
    claret_array *array = new_ramp(shared_queue(), COUNT, 0);
    cl_event gate = close_gate(slow);
    claret_array *late = plus(slow, array, 1), *early = plus(quick, array, 2);
    assert_ramp(early, 2); /* readers do not wait for each other */
    add_to(array, 100);
    give_time_to(shared_queue());
    claret_queue_release(slow);
    open_gate(gate);
    assert_ramp(late, 1);
    assert_ramp(array, 100);
    RELEASE(array, late, early);
    claret_queue_release(quick);
}

TEST(a_callers_commands_take_their_place_in_the_order)
{
    claret_queue *theirs = new_queue(NULL);
    claret_array *source = new_ramp(shared_queue(), COUNT, 0),
                 *target = new_ramp(theirs, COUNT, -9);
    add_to(source, 1);
    cl_mem from, to;
    OK(claret_buffer_cl(&from, claret_array_buffer(source), theirs));
    OK(claret_buffer_cl(&to, claret_array_buffer(target), theirs));
    OK(claret_queue_finish(theirs)); /* does not end their use */
    cl_event gate = close_gate(theirs);
    CL_OK(clr_cl.EnqueueCopyBuffer(claret_queue_cl(theirs), from, to, 0, 0, BYTES, 0, NULL, NULL));
    add_to(source, 100);
    claret_array *sum = plus(shared_queue(), target, 10);
    give_time_to(shared_queue());
    open_gate(gate);
    assert_ramp(sum, 11);
    RELEASE(source, target, sum);
    claret_queue_release(theirs);
}

/* Each step reads one array and writes another, on any queue, and the host does the same sums. */
static void check_random_program(claret_queue *const *queues, size_t queue_count)
{
    enum { ARRAYS = 4, LONG = 20000 };
    claret_array *arrays[ARRAYS];
    int32_t firsts[ARRAYS] = {0};
    for (int i = 0; i < ARRAYS; i++)
        arrays[i] = new_ramp(queues[0], LONG, 0);
    uint64_t seed = 3;
    for (int step = 0; step < 400; step++) {
        size_t from = next_random(&seed) % ARRAYS, to = next_random(&seed) % ARRAYS;
        claret_array *target = on_queue(arrays[to], queues[next_random(&seed) % queue_count]);
        claret_array *sum = plus(queues[next_random(&seed) % queue_count], arrays[from], step);
        OK(claret_assign(target, CLARET_VALUE(sum)));
        firsts[to] = firsts[from] + step;
        if (step % 50 == 0) assert_ramp(target, firsts[to]);
        RELEASE(target, sum);
    }
    for (int i = 0; i < ARRAYS; i++)
        assert_ramp(arrays[i], firsts[i]);
    release_all(arrays, ARRAYS);
}

TEST(work_spread_over_queues_keeps_program_order)
{
    claret_queue *queues[] = {shared_queue(), new_queue(NULL), new_queue(NULL)};
    check_random_program(queues, CLR_COUNT(queues));
    claret_queue_release(queues[1]);
    claret_queue_release(queues[2]);
}

TEST(an_out_of_order_queue_keeps_program_order)
{
    const claret_device *device = claret_queue_device(shared_queue());
    if (!claret_device_describe(device)->out_of_order) skip_because("no out-of-order queues");
    claret_queue *queues[] = {
        wrap_new_queue(claret_context_cl(claret_queue_context(shared_queue())),
                       claret_device_cl(device), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
        shared_queue()};
    check_random_program(queues, 1);
    check_random_program(queues, 2);
    claret_queue_release(queues[0]);
}

TEST(a_queue_over_a_base_shares_all_but_its_pool)
{
    claret_queue *base, *queue;
    claret_pool *pool;
    OK(claret_queue_open(&base, NULL));
    OK(claret_pool_create(&pool, claret_queue_context(base), NULL));
    assert_int_equal(claret_queue_open(&queue, CLARET_OPTIONS(claret_queue_options, .base = base,
                                                              .profile = true)),
                     CLARET_ERROR_VALUE);
    OK(claret_queue_open(&queue, CLARET_OPTIONS(claret_queue_options, .base = base, .pool = pool)));
    assert_ptr_equal(claret_queue_pool(queue), pool);
    claret_array *zeros;
    OK(claret_zeros(&zeros, queue, CLARET_F32, CLARET_SHAPE(4), NULL));
    claret_queue_stats stats = {.size = sizeof stats};
    OK(claret_queue_get_stats(&stats, base));
    assert_int_equal(stats.commands, 1);
    claret_queue_release(base);
    claret_pool_release(pool);
    OK(claret_queue_finish(queue));
    claret_queue_release(queue);
    claret_array_release(zeros);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_of_release_frees_everything),
        cmocka_unit_test(queues_share_the_devices_context_unless_given_another),
        cmocka_unit_test(a_callers_context_queue_and_buffer_outlive_the_callers_references),
        cmocka_unit_test(a_queue_over_a_base_shares_all_but_its_pool),
        cmocka_unit_test(a_sub_buffer_is_a_range_of_its_parent),
        cmocka_unit_test(kernels_keep_to_a_buffers_access_flags),
        cmocka_unit_test(a_sub_device_can_be_wrapped),
        cmocka_unit_test(a_read_follows_a_write_on_another_queue),
        cmocka_unit_test(a_write_follows_the_reads_of_every_queue),
        cmocka_unit_test(a_callers_commands_take_their_place_in_the_order),
        cmocka_unit_test(work_spread_over_queues_keeps_program_order),
        cmocka_unit_test(an_out_of_order_queue_keeps_program_order),
    };
    return RUN_TESTS(tests, argc, argv);
}
