/* Fails each host allocation, and each OpenCL call, in turn. A run then either reports the failure
 * or gives the right answer, and keeps nothing. */
#include "support/allocations.h"
#include "support/support.h"

typedef struct handles {
    claret_context *context;
    claret_pool *pool;
    claret_queue *queue, *other, *wrapped;
    claret_buffer *buffer;
    claret_array *a, *alias, *copy;
    claret_bundle *results;
} handles;

static claret_status open_queues(handles *h)
{
    const claret_device *device = claret_queue_device(shared_queue());
    CLR_TRY(claret_context_create(&h->context, &device, 1));
    CLR_TRY(claret_pool_create(&h->pool, h->context, NULL));
    CLR_TRY(claret_queue_open(&h->queue, CLARET_OPTIONS(claret_queue_options, .pool = h->pool)));
    CLR_TRY(claret_queue_open(&h->other, CLARET_OPTIONS(claret_queue_options, .pool = h->pool)));
    return claret_queue_wrap(&h->wrapped, claret_queue_cl(h->other), NULL);
}

static claret_status compute(handles *h)
{
    CLR_TRY(open_queues(h));
    CLR_TRY(claret_upload(&h->a, h->queue, CLARET_I32, CLARET_SHAPE(2, 3),
                          (int32_t[]){1, 2, 3, 4, 5, 6}));
    cl_mem id;
    CLR_TRY(claret_buffer_cl(&id, claret_array_buffer(h->a), h->queue));
    CLR_TRY(claret_buffer_wrap(&h->buffer, id));
    CLR_TRY(claret_array_from_buffer(&h->alias, h->wrapped, h->buffer, 0, CLARET_I32,
                                     CLARET_SHAPE(6), NULL));
    CLR_TRY(claret_eval_all(
        &h->results, h->other, "b[1:] = b[:-1]; total = sum(a * k, axis=0)",
        CLARET_ARGS(CLARET_ARG("a", h->a), CLARET_ARG("b", h->alias), CLARET_ARG("k", 10))));
    CLR_TRY(claret_copy(&h->copy, claret_bundle_find(h->results, "total"), NULL));
    int64_t totals[3];
    CLR_TRY(claret_array_read(h->copy, &totals[2], (int64_t[]){-8}, NULL));
    assert_memory_equal(totals, ((int64_t[]){70, 50, 40}), sizeof totals);
    return claret_queue_finish(h->other);
}

static claret_status whole_program(void)
{
    handles h = {0};
    claret_status status = compute(&h);
    claret_context_release(h.context);
    claret_pool_release(h.pool);
    claret_queue_release(h.queue);
    claret_queue_release(h.other);
    claret_queue_release(h.wrapped);
    claret_buffer_release(h.buffer);
    claret_bundle_release(h.results);
    RELEASE(h.a, h.alias, h.copy);
    return status;
}

typedef struct memories {
    claret_queue *queue;
    claret_buffer *buffer, *part;
    claret_array *array;
    claret_image *image, *wrapped;
    claret_sampler *sampler;
    claret_mapping *bytes, *pixels;
} memories;

static void do_nothing(void *user)
{
    (void)user;
}

/* Leaves "abcabcab" in the part. */
static claret_status use_buffers(memories *m)
{
    const claret_device *device = claret_queue_device(shared_queue());
    claret_context *context;
    CLR_TRY(claret_context_create(&context, &device, 1));
    claret_status status =
        claret_queue_open(&m->queue, CLARET_OPTIONS(claret_queue_options, .context = context));
    claret_context_release(context);
    CLR_TRY(status);
    claret_memory_kind kind = claret_device_describe(device)->shared_virtual_memory
                                  ? CLARET_MEMORY_SHARED
                                  : CLARET_MEMORY_PINNED;
    CLR_TRY(claret_buffer_create(&m->buffer, m->queue, KIB,
                                 CLARET_OPTIONS(claret_buffer_options, kind)));
    CLR_TRY(claret_buffer_on_free(m->buffer, do_nothing, NULL));
    CLR_TRY(claret_buffer_sub(&m->part, m->buffer, 512, 8));
    CLR_TRY(claret_buffer_cl(&(cl_mem){NULL}, m->part, m->queue));
    CLR_TRY(claret_buffer_fill(m->part, m->queue, 0, 6, "abc", 3, NULL));
    claret_rect tail = {{1, 2, 1}, .target.origin = {6}};
    CLR_TRY(claret_buffer_copy_rect(m->part, m->queue, m->part, &tail, NULL));
    return claret_buffer_map(&m->bytes, m->part, m->queue, 0, 8, CLARET_ACCESS_READ, NULL);
}

static claret_status use_images(memories *m)
{
    claret_image_format format = {CLARET_CHANNELS_RGBA, CLARET_CHANNEL_U8};
    CLR_TRY(claret_image_create(&m->image, m->queue, format, CLARET_SHAPE(2), NULL));
    CLR_TRY(claret_array_from_buffer(&m->array, m->queue, m->part, 0, CLARET_U8, CLARET_SHAPE(2, 4),
                                     NULL));
    CLR_TRY(claret_image_copy_from_array(m->image, NULL, m->array, NULL));
    CLR_TRY(claret_sampler_create(&m->sampler, claret_queue_context(m->queue), NULL));
    cl_mem id;
    CLR_TRY(claret_image_cl(&id, m->image, m->queue));
    CLR_TRY(claret_image_wrap(&m->wrapped, id));
    CLR_TRY(claret_image_map(&m->pixels, m->wrapped, m->queue, NULL, CLARET_ACCESS_READ, NULL));
    assert_memory_equal(claret_mapping_describe(m->pixels)->data, "abcabcab", 8);
    CLR_TRY(claret_mapping_unmap(m->pixels, NULL));
    return claret_mapping_unmap(m->bytes, NULL);
}

static claret_status memory_program(void)
{
    memories m = {0};
    claret_status status = use_buffers(&m);
    if (!status) status = use_images(&m);
    claret_queue_release(m.queue);
    claret_buffer_release(m.buffer);
    claret_buffer_release(m.part);
    claret_array_release(m.array);
    claret_image_release(m.image);
    claret_image_release(m.wrapped);
    claret_sampler_release(m.sampler);
    claret_mapping_release(m.bytes);
    claret_mapping_release(m.pixels);
    return status;
}

static claret_status staged_text(void)
{
    claret_queue *queue = shared_queue();
    claret_array *a = NULL, *result = NULL;
    int64_t got[2];
    claret_status status =
        claret_upload(&a, queue, CLARET_I64, CLARET_SHAPE(3), (int64_t[]){1, 2, 9});
    if (!status)
        status = claret_eval(&result, queue, "a += a; a[[0]] = 16; n, _ = histogram(a, 2); n",
                             CLARET_ARGS(CLARET_ARG("a", a)));
    if (!status) status = claret_download(result, got, sizeof got);
    if (!status) assert_memory_equal(got, ((int64_t[]){1, 2}), sizeof got);
    RELEASE(a, result);
    return status;
}

static claret_status cold_build(void)
{
    string text = formatted("#include \"%s\"\nkernel void answer(global int *out) { *out = N; }",
                            scratch_path("n.h").text);
    clr_source source = {.text = text.text, .path = "main.cl", .options = ""};
    int32_t got;
    CLR_TRY(run_source(&got, 1, shared_queue(), &source));
    assert_int_equal(got, 42);
    return claret_cache_clear();
}

static void prepare(claret_status (*program)(void))
{
    setenv("CLARET_CACHE_DIR", scratch_path("cache").text, 1);
    unsetenv("CLARET_CACHE_MB");
    write_file(scratch_path("n.h").text, "#define N 42\n");
    start_spying();
    OK(program());
    assert_nothing_is_kept();
}

/* Returns how many runs failed. */
static int fail_each_allocation(claret_status (*program)(void), void (*check_after)(void))
{
    int failures = 0;
    for (long number = 1; number == 1 || allocations_left <= 0; number++) {
        claret_error_set(CLARET_ERROR_VALUE, "earlier");
        allocations_left = number;
        clr_alloc_should_fail = count_down;
        claret_status status = program();
        clr_alloc_should_fail = NULL;
        if (status) FAILS(CLARET_ERROR_MEMORY, "out of host memory", status);
        if (check_after) check_after();
        failures += status != CLARET_OK;
    }
    return failures;
}

static int fail_each_call(claret_status (*program)(void), void (*check_after)(void))
{
    int failures = 0;
    for (long number = 1; number == 1 || failed_opencl_call(); number++) {
        claret_error_set(CLARET_ERROR_VALUE, "earlier");
        fail_opencl_call(number);
        claret_status status = program();
        fail_opencl_call(0);
        if (!status) assert_string_equal(claret_error_message(), "earlier");
        if (status) FAILS(CLARET_ERROR_DRIVER, "CL_OUT_OF_RESOURCES", status);
        if (status) assert_int_equal(claret_error_opencl_code(), CL_OUT_OF_RESOURCES);
        check_after();
        failures += status != CLARET_OK;
    }
    return failures;
}

static claret_status find_a_device(void)
{
    const claret_device *device;
    return claret_device_find(&device, NULL);
}

TEST(finding_devices_survives_each_failed_allocation)
{
    IN_NEW_PROCESS(NULL);
    assert_true(fail_each_allocation(find_a_device, NULL) > 10);
}

TEST(a_program_survives_each_failed_allocation)
{
    prepare(whole_program);
    assert_true(fail_each_allocation(whole_program, assert_nothing_is_kept) > 30);
}

TEST(a_program_survives_each_failed_opencl_call)
{
    prepare(whole_program);
    assert_true(fail_each_call(whole_program, assert_nothing_is_kept) > 20);
}

TEST(buffers_images_and_mappings_survive_each_failure)
{
    if (!claret_device_describe(claret_queue_device(shared_queue()))->images)
        skip_because("no images");
    prepare(memory_program);
    assert_true(fail_each_allocation(memory_program, assert_nothing_is_kept) > 10);
    assert_true(fail_each_call(memory_program, assert_nothing_is_kept) > 20);
}

TEST(a_text_with_patterns_survives_each_failed_allocation)
{
    OK(staged_text());
    assert_true(fail_each_allocation(staged_text, NULL) > 30);
}

static void check_and_cool(void)
{
    assert_nothing_is_kept();
    OK(claret_cache_clear());
}

TEST(a_build_survives_each_failure)
{
    /* On a card, the first download leaves pinned memory with the context. */
    claret_array *first = new_ramp(shared_queue(), 1, 0);
    assert_ramp(first, 0);
    prepare(cold_build);
    assert_true(fail_each_allocation(cold_build, check_and_cool) > 4);
    assert_true(fail_each_call(cold_build, check_and_cool) > 4);
    RELEASE(first);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finding_devices_survives_each_failed_allocation),
        cmocka_unit_test(a_program_survives_each_failed_allocation),
        cmocka_unit_test(a_program_survives_each_failed_opencl_call),
        cmocka_unit_test(buffers_images_and_mappings_survive_each_failure),
        cmocka_unit_test(a_build_survives_each_failure),
        cmocka_unit_test(a_text_with_patterns_survives_each_failed_allocation),
    };
    return RUN_TESTS(tests, argc, argv);
}
