/* Views that reach a kernel in place, on drivers whose sub-buffers cannot be trusted. */
#include "support/memory.h"

#include "runtime/device.h"

enum { COUNT = 4096, START = 1024, PART = 16, BYTES = COUNT * sizeof(int32_t) };

static claret_status negate(claret_buffer *buffer, size_t first, size_t count)
{
    static const char source[] = "kernel void negate(global int *x) { x[get_global_id(0)] *= -1; }";
    claret_program *program = NULL;
    claret_kernel *kernel = NULL;
    claret_buffer *part = NULL;
    claret_status status = claret_program_from_text(&program, shared_queue(), source, NULL);
    if (!status) status = claret_kernel_create(&kernel, program, "negate", NULL);
    if (!status)
        status = claret_buffer_sub(&part, buffer, first * sizeof(int32_t), count * sizeof(int32_t));
    if (!status)
        status = claret_launch(
            kernel, shared_queue(), ARGS(NEXT(part)),
            LAUNCH_OPTIONS(.global = CLARET_SHAPE((int64_t)count), .local = CLARET_SHAPE(1)));
    claret_buffer_release(part);
    claret_kernel_release(kernel);
    claret_program_release(program);
    return status;
}

static void fill_ramp(int32_t *values, bool with_negated_part)
{
    for (int32_t i = 0; i < COUNT; i++)
        values[i] = with_negated_part && i >= START && i < START + PART ? -i : i;
}

static void assert_part_is_negated(claret_buffer *buffer)
{
    int32_t wanted[COUNT];
    fill_ramp(wanted, true);
    assert_bytes(buffer, wanted);
}

static cl_mem refuse_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *code)
{
    (void)parent, (void)flags, (void)type, (void)region;
    *code = CL_INVALID_OPERATION;
    return NULL;
}

/* From here on, any release of PoCL is treated as a driver whose sub-buffers are faulty. */
static void distrust_sub_buffers(void)
{
    claret_device *device = (claret_device *)claret_queue_device(shared_queue());
    if (!device->capabilities.runs_on_host || !strstr(device->capabilities.info.version, "PoCL"))
        skip_because("this needs PoCL on a CPU");
    device->capabilities.fragile_sub_buffers = true;
    clr_cl.CreateSubBuffer = refuse_sub_buffer;
}

/* With sub-buffers, PoCL 7.1 aborts here. */
TEST(a_parent_is_used_while_its_windows_are_being_freed)
{
    int32_t values[COUNT];
    fill_ramp(values, false);
    claret_buffer *buffer = new_buffer(BYTES, values);
    for (int round = 0; round <= 4000; round++) {
        OK(negate(buffer, START, PART));
        for (int i = 0; i < round % 4; i++)
            OK(claret_buffer_fill(buffer, shared_queue(), 0, 1, "", 1, NULL));
        if (round % 2) OK(claret_buffer_read(buffer, shared_queue(), 0, values, 4, NULL));
    }
    assert_part_is_negated(buffer);
    claret_buffer_release(buffer);
}

TEST(each_kind_of_memory_is_written_in_place)
{
    distrust_sub_buffers();
    static _Alignas(128) int32_t lent[COUNT];
    for (claret_memory_kind kind = 0; kind <= CLARET_MEMORY_SHARED_FINE; kind++) {
        fill_ramp(lent, false);
        bool lends = kind == CLARET_MEMORY_HOST;
        claret_buffer *buffer;
        OK(claret_buffer_create(&buffer, shared_queue(), BYTES,
                                BUFFER_OPTIONS(.kind = kind, .host = lends ? lent : NULL,
                                               .data = lends ? NULL : lent)));
        uint64_t before = queue_stats(shared_queue()).commands;
        OK(negate(buffer, START, PART));
        assert_int_equal(queue_stats(shared_queue()).commands, before + 1);
        assert_part_is_negated(buffer);
        claret_buffer_release(buffer);
    }
}

TEST(memory_at_an_unknown_address_is_copied)
{
    distrust_sub_buffers();
    int32_t values[COUNT];
    fill_ramp(values, false);
    cl_int code;
    cl_mem raw = clr_cl.CreateBuffer(claret_context_cl(claret_queue_context(shared_queue())),
                                     CL_MEM_COPY_HOST_PTR, BYTES, values, &code);
    CL_OK(code);
    claret_buffer *buffer;
    OK(claret_buffer_wrap(&buffer, raw));
    CL_OK(clr_cl.ReleaseMemObject(raw));
    OK(negate(buffer, START, PART));
    assert_part_is_negated(buffer);
    claret_buffer_release(buffer);
}

TEST(queued_work_on_a_window_keeps_the_parents_memory)
{
    distrust_sub_buffers();
    int32_t values[COUNT] = {0};
    claret_buffer *buffer = new_buffer(BYTES, values);
    static atomic_int freed;
    OK(claret_buffer_on_free(buffer, count_free, &freed));
    cl_event gate = close_gate(shared_queue());
    OK(negate(buffer, START, PART));
    claret_buffer_release(buffer);
    give_time_to(shared_queue());
    int freed_early = freed;
    open_gate(gate);
    assert_int_equal(freed_early, 0);
    OK(claret_queue_finish(shared_queue()));
    await_count(&freed, 1);
}

TEST(a_failed_call_keeps_no_window)
{
    distrust_sub_buffers();
    IN_NEW_PROCESS(NULL);
    int32_t values[COUNT] = {0};
    claret_buffer *warming = new_buffer(BYTES, values);
    OK(negate(warming, 0, COUNT));
    OK(claret_queue_finish(shared_queue()));
    start_spying();
    int failures = 0;
    for (long number = 1; number == failures + 1; number++) {
        claret_buffer *buffer = new_buffer(BYTES, values);
        fail_opencl_call(number);
        failures += negate(buffer, START, PART) != CLARET_OK;
        fail_opencl_call(0);
        claret_buffer_release(buffer);
        OK(claret_queue_finish(shared_queue()));
        assert_nothing_is_kept();
    }
    assert_true(failures >= 4);
    claret_buffer_release(warming);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parent_is_used_while_its_windows_are_being_freed),
        cmocka_unit_test(each_kind_of_memory_is_written_in_place),
        cmocka_unit_test(memory_at_an_unknown_address_is_copied),
        cmocka_unit_test(queued_work_on_a_window_keeps_the_parents_memory),
        cmocka_unit_test(a_failed_call_keeps_no_window),
    };
    return RUN_TESTS(tests, argc, argv);
}
