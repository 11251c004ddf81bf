/* Raw buffers: their kinds of memory, sub-buffers, and what can be asked about them. */
#include "support/memory.h"

#include "runtime/device.h"

static const char source[] = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }\n"
                             "kernel void wide(global float4 *x) { *x = 0; }\n"
                             "typedef struct node { global struct node *next; long value; } node;\n"
                             "kernel void walk(global void *first, global int *sum)\n"
                             "{ for (global node *n = first; n; n = n->next) *sum += n->value; }\n";

static claret_status double_ints(claret_buffer *buffer)
{
    claret_kernel *twice = kernel_from(source, "twice");
    claret_status status =
        claret_launch(twice, shared_queue(), ARGS(NEXT(buffer)),
                      LAUNCH_OPTIONS(.global = CLARET_SHAPE(claret_buffer_bytes(buffer) / 4),
                                     .local = CLARET_SHAPE(1)));
    claret_kernel_release(twice);
    return status;
}

static const claret_device_info *device(void)
{
    return claret_device_describe(claret_queue_device(shared_queue()));
}

static bool is_offered(claret_memory_kind kind)
{
    if (kind == CLARET_MEMORY_SHARED_FINE) return device()->fine_shared_memory;
    return kind != CLARET_MEMORY_SHARED || device()->shared_virtual_memory;
}

static void use_as_array(claret_buffer *buffer)
{
    claret_array *array;
    OK(claret_array_from_buffer(&array, shared_queue(), buffer, 0, CLARET_I32, CLARET_SHAPE(4),
                                NULL));
    OK(double_ints(buffer));
    add_to(array, 1);
    assert_ints(array, 3, 5, 7, 9);
    claret_array_release(array);
}

TEST(every_kind_of_memory_serves_kernels_and_arrays_within_the_budget)
{
    for (claret_memory_kind kind = 0; kind <= CLARET_MEMORY_SHARED_FINE; kind++) {
        int32_t host[] = {1, 2, 3, 4};
        bool lent = kind == CLARET_MEMORY_HOST;
        claret_buffer_options options = {sizeof options, kind, .host = lent ? host : NULL,
                                         .data = lent ? NULL : host};
        claret_buffer *buffer;
        claret_status status = claret_buffer_create(&buffer, shared_queue(), sizeof host, &options);
        if (!is_offered(kind)) {
            FAILS(CLARET_ERROR_UNSUPPORTED, "shared virtual memory", status);
            continue;
        }
        OK(status);
        assert_int_equal(buffer_info(buffer).kind, kind);
        assert_int_equal(buffer_info(buffer).host != NULL, kind >= CLARET_MEMORY_HOST);
        use_as_array(buffer);
        atomic_int freed = 0;
        OK(claret_buffer_on_free(buffer, count_free, &freed));
        claret_buffer_release(buffer);
        OK(claret_queue_finish(shared_queue()));
        await_count(&freed, 1);
        FAILS(
            CLARET_ERROR_MEMORY, "one allocation may have",
            claret_buffer_create(&buffer, shared_queue(), device()->max_allocation + 1, &options));
    }
}

TEST(pinned_and_shared_memory_are_charged_until_freed)
{
    IN_NEW_PROCESS(NULL);
    const claret_device *owner = claret_queue_device(shared_queue());
    claret_memory_kind kinds[] = {CLARET_MEMORY_PINNED, CLARET_MEMORY_SHARED};
    for (size_t i = 0; i < CLR_COUNT(kinds) && is_offered(kinds[i]); i++) {
        start_spying();
        claret_array *array;
        OK(claret_empty(&array, shared_queue(), CLARET_U8, CLARET_SHAPE(4 * MIB),
                        CLARET_OPTIONS(claret_array_options, .memory = kinds[i])));
        assert_int_equal(buffer_info(claret_array_buffer(array)).kind, kinds[i]);
        assert_int_equal(owner->allocated_bytes, 4 * MIB);
        claret_array_release(array);
        assert_nothing_is_kept();
    }
}

TEST(the_callers_memory_holds_the_results_once_mapped_however_it_is_aligned)
{
    static _Alignas(128) int32_t host[1001];
    for (int32_t i = 0; i < 1000; i++)
        host[i + 1] = i;
    claret_buffer *buffer;
    claret_array *array;
    OK(claret_buffer_create(&buffer, shared_queue(), 4000,
                            BUFFER_OPTIONS(.kind = CLARET_MEMORY_HOST, .host = host + 1)));
    FAILS(CLARET_ERROR_VALUE, "multiples of 8",
          claret_array_from_buffer(&array, shared_queue(), buffer, 0, CLARET_I64, CLARET_SHAPE(2),
                                   NULL));
    claret_kernel *wide = kernel_from(source, "wide");
    FAILS(CLARET_ERROR_VALUE, "not aligned to 16", claret_kernel_set(wide, ARGS(NEXT(buffer))));
    claret_kernel_release(wide);
    OK(claret_array_from_buffer(&array, shared_queue(), buffer, 0, CLARET_I32, CLARET_SHAPE(1000),
                                NULL));
    add_to(array, 5);
    claret_mapping *mapping;
    OK(claret_array_map(&mapping, array, CLARET_ACCESS_READ, NULL));
    assert_ptr_equal(claret_mapping_describe(mapping)->data, host + 1);
    for (int32_t i = 0; i < 1000; i++)
        assert_int_equal(host[i + 1], i + 5);
    claret_mapping_release(mapping);
    claret_array_release(array);
    claret_buffer_release(buffer);
}

static claret_status lend(claret_buffer **out, char *host, claret_access access)
{
    return claret_buffer_create(
        out, shared_queue(), 128,
        BUFFER_OPTIONS(.kind = CLARET_MEMORY_HOST, .host = host, .access = access));
}

TEST(host_memory_is_lent_once_unless_only_read)
{
    static char host[256];
    claret_buffer *first, *second, *third;
    OK(lend(&first, host, CLARET_ACCESS_READ));
    FAILS(CLARET_ERROR_VALUE, "already uses", lend(&second, host + 127, CLARET_ACCESS_READ_WRITE));
    OK(lend(&second, host + 128, CLARET_ACCESS_READ_WRITE));
    OK(lend(&third, host, CLARET_ACCESS_READ));
    claret_buffer_release(first);
    claret_buffer_release(third);
    OK(lend(&first, host, CLARET_ACCESS_READ_WRITE));
    claret_buffer_release(first);
    claret_buffer_release(second);
}

TEST(a_kernel_follows_the_hosts_pointers_in_shared_memory)
{
    if (!is_offered(CLARET_MEMORY_SHARED)) skip_because("no shared virtual memory");
    struct node {
        struct node *next;
        int64_t value;
    } * nodes;
    claret_buffer *buffer;
    claret_mapping *mapping;
    OK(claret_buffer_create(&buffer, shared_queue(), 3 * sizeof *nodes,
                            BUFFER_OPTIONS(.kind = CLARET_MEMORY_SHARED)));
    OK(claret_buffer_map(&mapping, buffer, shared_queue(), 0, 3 * sizeof *nodes,
                         CLARET_ACCESS_OVERWRITE, NULL));
    nodes = claret_mapping_describe(mapping)->data;
    assert_ptr_equal(nodes, buffer_info(buffer).host);
    nodes[0] = (struct node){&nodes[2], 1};
    nodes[1] = (struct node){NULL, 20};
    nodes[2] = (struct node){NULL, 300};
    claret_mapping_release(mapping);

    claret_kernel *walk = kernel_from(source, "walk");
    claret_array *sum = new_ramp(shared_queue(), 1, 0);
    OK(claret_launch(walk, shared_queue(), ARGS(NEXT(buffer), NEXT(sum)), NULL));
    claret_buffer_release(buffer);
    assert_ints(sum, 301);
    claret_array_release(sum);
    claret_kernel_release(walk);
}

TEST(fine_shared_memory_needs_no_mapping)
{
    if (!is_offered(CLARET_MEMORY_SHARED_FINE)) skip_because("no fine-grained shared memory");
    claret_buffer *buffer;
    OK(claret_buffer_create(&buffer, shared_queue(), 4,
                            BUFFER_OPTIONS(.kind = CLARET_MEMORY_SHARED_FINE)));
    int32_t *number = buffer_info(buffer).host;
    *number = 21;
    OK(double_ints(buffer));
    OK(claret_queue_finish(shared_queue()));
    assert_int_equal(*number, 42);
    claret_buffer_release(buffer);
}

TEST(sub_buffers_nest_at_any_offset_and_keep_their_base)
{
    claret_array *ramp = new_ramp(shared_queue(), 300, 0);
    claret_buffer *base = claret_array_buffer(ramp), *outer, *inner;
    assert_int_equal(buffer_info(base).references, 1);
    assert_null(buffer_info(base).base);
    OK(claret_buffer_sub(&outer, base, 500, 100));
    OK(claret_buffer_sub(&inner, outer, 12, 8));
    assert_int_equal(buffer_info(base).references, 2);
    assert_ptr_equal(buffer_info(inner).base, outer);
    assert_int_equal(buffer_info(inner).offset, 12);
    claret_array_release(ramp);
    OK(double_ints(outer));
    OK(double_ints(inner));
    assert_bytes(inner, (int32_t[]){4 * 128, 4 * 129});
    int32_t around[2];
    OK(claret_buffer_read(base, shared_queue(), 496, around, sizeof around, NULL));
    assert_memory_equal(around, ((int32_t[]){124, 250}), sizeof around);

    cl_mem id;
    size_t origin;
    FAILS(CLARET_ERROR_VALUE, "offset 500 has no OpenCL handle",
          claret_buffer_cl(&id, outer, shared_queue()));
    OK(claret_buffer_cl(&id, inner, shared_queue()));
    CL_OK(clr_cl.GetMemObjectInfo(id, CL_MEM_OFFSET, sizeof origin, &origin, NULL));
    assert_int_equal(origin, 512);
    claret_buffer_release(outer);
    claret_buffer_release(inner);
}

TEST(the_callback_waits_for_views_sub_buffers_and_queued_work)
{
    for (int pooled = 0; pooled < 2; pooled++) {
        claret_buffer *base, *part;
        claret_pool *pool = claret_queue_pool(shared_queue());
        OK(pooled ? claret_pool_allocate(&base, pool, shared_queue(), 64)
                  : claret_buffer_create(&base, shared_queue(), 64, NULL));
        OK(claret_buffer_sub(&part, base, 8, 8));
        atomic_int freed = 0;
        OK(claret_buffer_on_free(part, count_free, &freed));
        OK(claret_buffer_on_free(base, count_free, &freed));
        claret_buffer_release(part);
        claret_event *gate = new_user_event();
        OK(claret_buffer_fill(base, shared_queue(), 0, 64, "", 1, COMMAND(AFTER(gate))));
        claret_buffer_release(base);
        give_time_to(shared_queue());
        assert_int_equal(freed, 0);
        OK(claret_event_complete(gate));
        claret_event_release(gate);
        OK(claret_queue_finish(shared_queue()));
        await_count(&freed, 2);

        OK(claret_pool_allocate(&base, pool, shared_queue(), 64));
        claret_buffer_release(base);
        give_time_to(shared_queue());
        assert_int_equal(freed, 2);
    }
}

TEST(an_empty_buffer_has_a_callback_too)
{
    claret_buffer *empty = new_buffer(0, "");
    atomic_int freed = 0;
    OK(claret_buffer_on_free(empty, count_free, &freed));
    claret_buffer_release(empty);
    OK(claret_queue_finish(shared_queue()));
    await_count(&freed, 1);
}

TEST(bad_requests_are_refused)
{
    claret_queue *q = shared_queue();
    claret_buffer *buffer, *part;
    char host[4];
    FAILS(CLARET_ERROR_VALUE, "needs `host`",
          claret_buffer_create(&buffer, q, 4, BUFFER_OPTIONS(.kind = CLARET_MEMORY_HOST)));
    FAILS(CLARET_ERROR_VALUE, "needs `host`",
          claret_buffer_create(&buffer, q, 4, BUFFER_OPTIONS(.host = host)));
    FAILS(CLARET_ERROR_VALUE, "9 is not a kind",
          claret_buffer_create(&buffer, q, 4, BUFFER_OPTIONS(.kind = 9)));
    FAILS(CLARET_ERROR_VALUE, "not an access",
          claret_buffer_create(&buffer, q, 4, BUFFER_OPTIONS(.access = CLARET_ACCESS_OVERWRITE)));
    OK(claret_buffer_create(&buffer, q, 4, BUFFER_OPTIONS(.access = CLARET_ACCESS_READ)));
    assert_int_equal(buffer_info(buffer).access, CLARET_ACCESS_READ);
    FAILS(CLARET_ERROR_VALUE, "cannot write", double_ints(buffer));
    FAILS(CLARET_ERROR_VALUE, "outside a buffer of 4", claret_buffer_sub(&part, buffer, 2, 3));
    FAILS(CLARET_ERROR_VALUE, "outside", claret_buffer_sub(&part, buffer, 2, SIZE_MAX));
    claret_buffer_release(buffer);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_memory_serves_kernels_and_arrays_within_the_budget),
        cmocka_unit_test(pinned_and_shared_memory_are_charged_until_freed),
        cmocka_unit_test(the_callers_memory_holds_the_results_once_mapped_however_it_is_aligned),
        cmocka_unit_test(host_memory_is_lent_once_unless_only_read),
        cmocka_unit_test(a_kernel_follows_the_hosts_pointers_in_shared_memory),
        cmocka_unit_test(fine_shared_memory_needs_no_mapping),
        cmocka_unit_test(sub_buffers_nest_at_any_offset_and_keep_their_base),
        cmocka_unit_test(the_callback_waits_for_views_sub_buffers_and_queued_work),
        cmocka_unit_test(an_empty_buffer_has_a_callback_too),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
