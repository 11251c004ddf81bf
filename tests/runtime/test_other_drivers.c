/* Claret on drivers that cannot run here, which the simulated device imitates. */
#include "base/clock.h"
#include "support/kernels.h"
#include "support/simulated/device.h"

#include <stdatomic.h>
#include <unistd.h>

#define AS(description) ENV("CLARET_SMALL_DEVICE=" description, "CLARET_SELF_CHECK=0")
#define SET_TO_SEVEN "kernel void seven(global int *out) { *out = 7; }"

static bool comes_true(const atomic_int *flag)
{
    for (double end = clr_seconds() + 30; !*flag && clr_seconds() < end;)
        usleep(1000);
    return *flag;
}

static void raise_flag(void *flag)
{
    *(atomic_int *)flag = 1;
}

static claret_buffer *unpooled_buffer(const claret_buffer_options *options)
{
    claret_buffer *buffer;
    OK(claret_buffer_create(&buffer, shared_queue(), sizeof(int32_t), options));
    return buffer;
}

#define OVER(memory)                                                                               \
    CLARET_OPTIONS(claret_buffer_options, .kind = CLARET_MEMORY_HOST, .host = (memory))

static void launch_on(claret_kernel *kernel, claret_buffer *buffer, claret_event **event)
{
    OK(claret_launch(kernel, shared_queue(), ARGS(NEXT(buffer)),
                     LAUNCH_OPTIONS(.global = CLARET_SHAPE(1), .event = event)));
}

TEST(work_starts_without_a_wait)
{
    IN_NEW_PROCESS(AS("as=rusticl"));
    if (!strstr(claret_device_describe(claret_queue_device(shared_queue()))->platform->version,
                "PoCL"))
        skip_because("only PoCL is known to write to the host's memory as it goes");
    static _Alignas(4096) atomic_int written[2][1024];
    claret_kernel *kernel = kernel_from(SET_TO_SEVEN, "seven");
    /* A kernel's first launch is flushed in any case. */
    for (int turn = 0; turn < 2; turn++) {
        claret_buffer *buffer = unpooled_buffer(OVER(written[turn]));
        launch_on(kernel, buffer, NULL);
        assert_true(comes_true(written[turn]));
        claret_buffer_release(buffer);
    }
    claret_kernel_release(kernel);
}

TEST(a_kernel_does_not_keep_its_last_buffer)
{
    IN_NEW_PROCESS(AS("as=rusticl"));
    static _Alignas(4096) int32_t memory[1024];
    static atomic_int is_freed;
    claret_kernel *kernel = kernel_from(SET_TO_SEVEN, "seven");
    claret_buffer *buffer = unpooled_buffer(OVER(memory));
    OK(claret_buffer_on_free(buffer, raise_flag, &is_freed));
    launch_on(kernel, buffer, NULL);
    OK(claret_queue_finish(shared_queue()));
    claret_buffer_release(buffer);
    assert_true(comes_true(&is_freed));
    claret_kernel_release(kernel);
}

TEST(a_release_does_not_wait_for_the_device)
{
    IN_NEW_PROCESS(AS("as=intel"));
    static _Alignas(4096) int32_t memory[1024];
    static atomic_int is_freed;
    claret_kernel *kernel = kernel_from(SET_TO_SEVEN, "seven");
    claret_buffer *buffer = unpooled_buffer(OVER(memory));
    OK(claret_buffer_on_free(buffer, raise_flag, &is_freed));
    cl_event gate = close_gate(shared_queue());
    launch_on(kernel, buffer, NULL);
    alarm(30); /* ends the process if the release waits for the gate */
    claret_buffer_release(buffer);
    alarm(0);
    assert_false(is_freed);
    open_gate(gate);
    assert_true(comes_true(&is_freed));
    claret_kernel_release(kernel);
}

TEST(a_program_has_its_kernels_on_a_second_device)
{
    IN_NEW_PROCESS(
        ENV("CLARET_SMALL_DEVICE=as=intel", "POCL_DEVICES=basic pthread", "CLARET_SELF_CHECK=0"));
    const claret_device *pair[2];
    if (claret_device_find(&pair[0], "0") || claret_device_find(&pair[1], "1") ||
        claret_device_describe(pair[0])->platform != claret_device_describe(pair[1])->platform)
        skip_because("no platform has two devices");
    claret_context *context;
    OK(claret_context_create(&context, pair, 2));
    claret_queue *queue = new_queue(
        CLARET_OPTIONS(claret_queue_options, .context = context, .device_handle = pair[1]));
    claret_program *program;
    OK(claret_program_from_text(&program, queue, SET_TO_SEVEN, NULL));
    claret_kernel *kernel = new_kernel(program, "seven");
    claret_array *out = new_ramp(queue, 1, 0);
    OK(claret_launch(kernel, queue, ARGS(ARG("out", out)), NULL));
    assert_ints(out, 7);
    RELEASE(out);
    claret_kernel_release(kernel);
    claret_program_release(program);
    claret_queue_release(queue);
    claret_context_release(context);
}

TEST(a_kernel_gets_the_group_that_it_requires)
{
    IN_NEW_PROCESS(AS("as=rocm group=256"));
    claret_kernel *kernel = kernel_from("kernel __attribute__((reqd_work_group_size(1024, 1, 1)))\n"
                                        "void count(global int *out) { atomic_inc(out); }",
                                        "count");
    claret_array *out = new_ramp(shared_queue(), 1, 0);
    OK(claret_launch(kernel, shared_queue(), ARGS(NEXT(out)),
                     LAUNCH_OPTIONS(.global = CLARET_SHAPE(2048))));
    assert_ints(out, 2048);
    claret_kernel *plain = kernel_from(SET_TO_SEVEN, "seven");
    FAILS(CLARET_ERROR_VALUE, "256 work-items",
          claret_launch(plain, shared_queue(), ARGS(NEXT(out)),
                        LAUNCH_OPTIONS(.global = CLARET_SHAPE(512), .local = CLARET_SHAPE(512))));
    RELEASE(out);
    claret_kernel_release(plain);
    claret_kernel_release(kernel);
}

TEST(polling_flushes_once)
{
    IN_NEW_PROCESS(AS("as=rocm"));
    claret_kernel *kernel = kernel_from(SET_TO_SEVEN, "seven");
    claret_buffer *buffer = unpooled_buffer(NULL);
    cl_event gate = close_gate(shared_queue());
    claret_event *event;
    launch_on(kernel, buffer, &event);
    long before = small_device_flushes();
    for (int i = 0; i < 100; i++)
        assert_int_not_equal(claret_event_poll(event), CLARET_EVENT_COMPLETE);
    assert_int_equal(small_device_flushes() - before, 1);
    open_gate(gate);
    OK(claret_event_wait(event));
    claret_event_release(event);
    claret_buffer_release(buffer);
    claret_kernel_release(kernel);
}

TEST(a_grid_past_32_bits_runs_whole)
{
    IN_NEW_PROCESS(AS("as=rocm group=256"));
    claret_kernel *kernel = kernel_from(
        "kernel void survey(global int *out) {\n"
        "  size_t group = get_group_id(0), id = get_global_id(0) - get_global_offset(0);\n"
        "  if (get_local_id(0) || group % 4096) return;\n"
        "  atomic_inc(out);\n"
        "  atomic_add(out + 1, id == group * 256 && get_global_offset(0) == 5);\n"
        "  atomic_max(out + 2, (int)group);\n"
        "  out[3] = get_num_groups(0), out[4] = get_global_size(0) >> 8; }",
        "survey");
    enum { GROUPS = (1 << 24) + 3 };
    claret_array *out = new_array(CLARET_I32, 5, (int32_t[5]){0});
    OK(claret_launch(kernel, shared_queue(), ARGS(NEXT(out)),
                     LAUNCH_OPTIONS(.global = CLARET_SHAPE((int64_t)GROUPS * 256),
                                    .local = CLARET_SHAPE(256), .offset = CLARET_SHAPE(5))));
    assert_ints(out, 4097, 4097, 1 << 24, GROUPS, GROUPS);
    assert_int_equal(small_device_refusals(), 0);
    RELEASE(out);
    claret_kernel_release(kernel);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_starts_without_a_wait),
        cmocka_unit_test(a_kernel_does_not_keep_its_last_buffer),
        cmocka_unit_test(a_release_does_not_wait_for_the_device),
        cmocka_unit_test(a_program_has_its_kernels_on_a_second_device),
        cmocka_unit_test(a_kernel_gets_the_group_that_it_requires),
        cmocka_unit_test(polling_flushes_once),
        cmocka_unit_test(a_grid_past_32_bits_runs_whole),
    };
    return RUN_TESTS(tests, argc, argv);
}
