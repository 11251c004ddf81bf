/* Mapping views for the host, and what a mapping excludes. */
#include "support/memory.h"

static claret_mapping *new_mapping(const claret_array *array, claret_access access)
{
    claret_mapping *mapping;
    OK(claret_array_map(&mapping, array, access, NULL));
    return mapping;
}

static int32_t *element(const claret_mapping *mapping, int64_t i, int64_t j)
{
    const claret_mapping_info *info = claret_mapping_describe(mapping);
    int64_t offset = i * info->strides[0] + (info->shape.ndim > 1 ? j * info->strides[1] : 0);
    return (int32_t *)((char *)info->data + offset);
}

static claret_index random_slice(int64_t extent, uint64_t *seed)
{
    static const int64_t steps[] = {1, 2, 3, -1, -2};
    return claret_slice((int64_t)random_below((size_t)extent, seed), CLARET_NONE,
                        steps[random_below(CLR_COUNT(steps), seed)]);
}

TEST(any_view_maps_with_any_access)
{
    enum { ROWS = 7, COLUMNS = 50 };
    uint64_t seed = 1;
    int32_t model[ROWS][COLUMNS];
    fill_randomly(model, sizeof model, &seed);
    claret_array *base, *view;
    OK(claret_upload(&base, shared_queue(), CLARET_I32, CLARET_SHAPE(ROWS, COLUMNS), model));
    for (int round = 0; round < 200; round++) {
        claret_index y = random_slice(ROWS, &seed), x = random_slice(COLUMNS, &seed);
        claret_access access = (claret_access)(round % 4);
        OK(claret_view(&view, base, CLARET_INDICES(y, x)));
        claret_mapping *mapping = new_mapping(view, access);
        claret_array_release(view);
        const claret_mapping_info *info = claret_mapping_describe(mapping);
        assert_int_equal(info->dtype, CLARET_I32);
        assert_int_equal(info->writable, access != CLARET_ACCESS_READ);
        for (int64_t i = 0; i < info->shape.dims[0]; i++)
            for (int64_t j = 0; j < info->shape.dims[1]; j++) {
                int32_t *wanted = &model[y.start + i * y.step][x.start + j * x.step];
                if (access <= CLARET_ACCESS_READ)
                    assert_int_equal(*element(mapping, i, j), *wanted);
                if (info->writable) *element(mapping, i, j) = *wanted = (int32_t)next_random(&seed);
            }
        claret_mapping_release(mapping);
        int32_t got[ROWS][COLUMNS];
        OK(claret_download(base, got, sizeof got));
        assert_memory_equal(got, model, sizeof got);
    }
    claret_array_release(base);
}

TEST(a_cpu_device_maps_its_own_memory)
{
    claret_queue *queue = new_cpu_queue();
    claret_array *array = new_ramp(queue, 10, 0), *reversed = new_slice(array, 9, -1);
    cl_mem id;
    int32_t *storage;
    OK(claret_buffer_cl(&id, claret_array_buffer(array), queue));
    CL_OK(clr_cl.GetMemObjectInfo(id, CL_MEM_HOST_PTR, sizeof storage, &storage, NULL));
    claret_mapping *mapping = new_mapping(reversed, CLARET_ACCESS_READ);
    assert_ptr_equal(element(mapping, 0, 0), storage + 9);
    assert_int_equal(claret_mapping_describe(mapping)->strides[0], -4);
    claret_mapping_release(mapping);
    RELEASE(array, reversed);
    claret_queue_release(queue);
}

TEST(vectors_add_an_axis_of_lanes)
{
    float host[40];
    for (int i = 0; i < 40; i++)
        host[i] = (float)i;
    for (int64_t lanes = 2; lanes <= 3; lanes++) {
        claret_dtype vector;
        OK(claret_dtype_vector(&vector, CLARET_F32, (size_t)lanes));
        claret_array *array = new_array(vector, 10, host);
        claret_mapping *mapping = new_mapping(array, CLARET_ACCESS_READ);
        const claret_mapping_info *info = claret_mapping_describe(mapping);
        int64_t room = lanes == 3 ? 4 : 2;
        assert_int_equal(info->dtype, CLARET_F32);
        assert_int_equal(info->shape.ndim, 2);
        assert_memory_equal(info->shape.dims, ((int64_t[]){10, lanes}), 16);
        assert_memory_equal(info->strides, ((int64_t[]){4 * room, 4}), 16);
        assert_memory_equal(element(mapping, 9, lanes - 1), &host[9 * room + lanes - 1], 4);
        claret_mapping_release(mapping);
        claret_array_release(array);
    }
}

TEST(broadcasts_scalars_and_empty_views_map)
{
    claret_array *array = new_ramp(shared_queue(), 3, 5), *wide, *one;
    claret_array *none = new_slice(array, 3, 1);
    OK(claret_broadcast_to(&wide, array, CLARET_SHAPE(1000, 3)));
    OK(claret_view(&one, array, CLARET_INDICES(claret_at(2))));
    claret_mapping *mapping;
    FAILS(CLARET_ERROR_VALUE, "read-only",
          claret_array_map(&mapping, wide, CLARET_ACCESS_WRITE, NULL));
    FAILS(CLARET_ERROR_VALUE, "7 is not an access", claret_array_map(&mapping, array, 7, NULL));
    mapping = new_mapping(wide, CLARET_ACCESS_READ);
    assert_int_equal(*element(mapping, 999, 1), 6);
    claret_mapping_release(mapping);
    mapping = new_mapping(one, CLARET_ACCESS_READ);
    assert_int_equal(claret_mapping_describe(mapping)->shape.ndim, 0);
    assert_int_equal(*(int32_t *)claret_mapping_describe(mapping)->data, 7);
    claret_mapping_release(mapping);
    mapping = new_mapping(none, CLARET_ACCESS_WRITE);
    assert_null(claret_mapping_describe(mapping)->data);
    assert_ramp(array, 5);
    OK(claret_mapping_unmap(mapping, NULL));
    claret_mapping_release(mapping);
    RELEASE(array, wide, one, none);
}

TEST(the_device_may_not_use_what_a_mapping_excludes)
{
    claret_queue *q = shared_queue();
    claret_array *array = new_ramp(q, 4, 0), *tail = new_slice(array, 2, 1);
    claret_args args = ARGS(ARG("a", array));
    int32_t host[4] = {0};
    atomic_int calls = 0;
    claret_mapping *mapping = new_mapping(tail, CLARET_ACCESS_READ);
    assert_ramp(array, 0);
    FAILS(CLARET_ERROR_VALUE, "would write memory that is mapped for reading",
          claret_eval(NULL, q, "a += 1", args));
    FAILS(CLARET_ERROR_VALUE, "cannot upload", claret_array_write(array, host, NULL, NULL));
    claret_mapping_release(mapping);

    mapping = new_mapping(tail, CLARET_ACCESS_WRITE);
    FAILS(CLARET_ERROR_VALUE, "would read memory that is mapped for writing",
          claret_download(array, host, sizeof host));
    FAILS(CLARET_ERROR_VALUE, "mapped for writing",
          claret_queue_call(q, count_call, &calls,
                            CLARET_OPTIONS(claret_host_options, .reads = CLARET_ARRAYS(array))));
    OK(claret_mapping_unmap(mapping, NULL));
    assert_null(claret_mapping_describe(mapping)->data);
    FAILS(CLARET_ERROR_VALUE, "already been unmapped", claret_mapping_unmap(mapping, NULL));
    add_to(array, 1);
    assert_ramp(array, 1);
    assert_int_equal(calls, 0);
    claret_mapping_release(mapping);
    RELEASE(array, tail);
}

TEST(work_on_a_copy_of_a_mapped_view_is_refused_before_it_begins)
{
    claret_program *program =
        new_program("kernel void both(global int *a, global int *b) { *a = *b = -1; }", NULL);
    claret_kernel *both = new_kernel(program, NULL);
    claret_array *array = new_ramp(shared_queue(), 4, 0), *odd = new_slice(array, 1, 2);
    claret_array *other = new_ramp(shared_queue(), 4, 0);
    claret_mapping *mapping = new_mapping(array, CLARET_ACCESS_READ);
    uint64_t commands = queue_stats(shared_queue()).commands;
    FAILS(CLARET_ERROR_VALUE, "mapped for reading",
          claret_launch(both, shared_queue(), ARGS(NEXT(other), NEXT(odd)),
                        LAUNCH_OPTIONS(.global = CLARET_SHAPE(1))));
    FAILS(CLARET_ERROR_VALUE, "mapped for reading",
          claret_array_write(odd, (int32_t[2]){0}, NULL, TRANSFER_OPTIONS(.no_wait = true)));
    assert_int_equal(queue_stats(shared_queue()).commands, commands);
    claret_mapping_release(mapping);
    RELEASE(array, odd, other);
    claret_kernel_release(both);
    claret_program_release(program);
}

TEST(mappings_overlap_only_to_read_and_are_counted)
{
    claret_queue *q = shared_queue();
    claret_buffer *buffer = new_buffer(12, "abcdefghijk"), *end;
    claret_mapping *first, *second, *third, *refused;
    OK(claret_buffer_sub(&end, buffer, 8, 4));
    OK(claret_buffer_map(&first, buffer, q, 0, 6, CLARET_ACCESS_READ, NULL));
    OK(claret_buffer_map(&second, buffer, q, 4, 4, CLARET_ACCESS_READ, NULL));
    assert_int_equal(buffer_info(end).mappings, 0);
    OK(claret_buffer_map(&third, end, q, 0, 2, CLARET_ACCESS_OVERWRITE, NULL));
    assert_int_equal(buffer_info(buffer).mappings, 3);
    assert_int_equal(buffer_info(end).mappings, 1);
    FAILS(CLARET_ERROR_VALUE, "mapped for reading",
          claret_buffer_map(&refused, buffer, q, 7, 1, CLARET_ACCESS_WRITE, NULL));
    FAILS(CLARET_ERROR_VALUE, "mapped for writing",
          claret_buffer_map(&refused, buffer, q, 9, 3, CLARET_ACCESS_READ, NULL));
    FAILS(CLARET_ERROR_VALUE, "outside",
          claret_buffer_map(&refused, end, q, 2, 3, CLARET_ACCESS_READ, NULL));
    assert_memory_equal(claret_mapping_describe(second)->data, "efgh", 4);
    memcpy(claret_mapping_describe(third)->data, (char[]){'I', 'J'}, 2);
    claret_mapping_release(claret_mapping_retain(first));
    assert_int_equal(buffer_info(buffer).mappings, 3);
    claret_mapping_release(first);
    claret_mapping_release(second);
    claret_mapping_release(third);
    assert_int_equal(buffer_info(buffer).mappings, 0);
    assert_bytes(buffer, "abcdefghIJk");
    claret_buffer_release(end);
    claret_buffer_release(buffer);
}

TEST(a_mapping_follows_and_precedes_work_on_other_queues)
{
    claret_queue *other = QUEUE(.out_of_order = true);
    claret_array *array = new_ramp(shared_queue(), 100000, 0), *there;
    OK(claret_array_with_queue(&there, array, other));
    for (int32_t round = 0; round < 20; round++) {
        add_to(array, 1);
        claret_mapping *mapping = new_mapping(there, CLARET_ACCESS_READ_WRITE);
        assert_int_equal(*element(mapping, 99999, 0), 100000 + 2 * round);
        *element(mapping, 99999, 0) += 1;
        claret_mapping_release(mapping);
    }
    RELEASE(array, there);
    claret_queue_release(other);
}

TEST(a_failed_wait_list_leaves_nothing_mapped)
{
    claret_array *array = new_ramp(shared_queue(), 2, 0);
    claret_event *gate = new_user_event(), *unmapped;
    claret_mapping *mapping = new_mapping(array, CLARET_ACCESS_READ_WRITE);
    *element(mapping, 1, 0) = 7;
    OK(claret_mapping_unmap(mapping, COMMAND(CLARET_EVENTS(gate), &unmapped)));
    claret_mapping_release(mapping);
    assert_int_equal(claret_event_poll(unmapped), CLARET_EVENT_QUEUED);
    OK(claret_event_fail(gate, CLARET_ERROR_IO, "no input"));
    FAILS(CLARET_ERROR_IO, "no input", claret_queue_finish(shared_queue()));
    FAILS(CLARET_ERROR_IO, "no input",
          claret_array_map(&mapping, array, CLARET_ACCESS_WRITE, COMMAND(AFTER(gate))));
    assert_null(mapping);
    assert_int_equal(buffer_info(claret_array_buffer(array)).mappings, 0);
    assert_ints(array, 0, 7);
    claret_event_release(gate);
    claret_event_release(unmapped);
    claret_array_release(array);
}

TEST(mapped_pinned_memory_feeds_transfers)
{
    claret_queue *q = shared_queue();
    claret_array *pinned, *array = new_ramp(q, 1000, 0);
    OK(claret_empty(&pinned, q, CLARET_I32, CLARET_SHAPE(1000),
                    CLARET_OPTIONS(claret_array_options, .memory = CLARET_MEMORY_PINNED)));
    claret_mapping *mapping = new_mapping(pinned, CLARET_ACCESS_READ_WRITE);
    int32_t *host = element(mapping, 0, 0);
    for (int32_t i = 0; i < 1000; i++)
        host[i] = 50 + i;
    OK(claret_array_write(array, host, NULL, TRANSFER_OPTIONS(.no_wait = true)));
    add_to(array, 1);
    OK(claret_array_read(array, host, NULL, TRANSFER_OPTIONS(.no_wait = true)));
    OK(claret_queue_finish(q));
    assert_int_equal(host[999], 1050);
    claret_mapping_release(mapping);
    assert_ramp(pinned, 51);
    RELEASE(pinned, array);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_view_maps_with_any_access),
        cmocka_unit_test(a_cpu_device_maps_its_own_memory),
        cmocka_unit_test(vectors_add_an_axis_of_lanes),
        cmocka_unit_test(broadcasts_scalars_and_empty_views_map),
        cmocka_unit_test(the_device_may_not_use_what_a_mapping_excludes),
        cmocka_unit_test(work_on_a_copy_of_a_mapped_view_is_refused_before_it_begins),
        cmocka_unit_test(mappings_overlap_only_to_read_and_are_counted),
        cmocka_unit_test(a_mapping_follows_and_precedes_work_on_other_queues),
        cmocka_unit_test(a_failed_wait_list_leaves_nothing_mapped),
        cmocka_unit_test(mapped_pinned_memory_feeds_transfers),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
