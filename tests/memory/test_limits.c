/* Very large arrays, and the limits that a process runs under. */
#include "support/support.h"

#include "base/clock.h"
#include "base/host_memory.h"
#include "memory/block.h"

#include <sys/resource.h>
#include <unistd.h>

static int64_t integer_of(const char *text, claret_array *array)
{
    claret_array *result = evaluate(NULL, text, CLARET_ARGS(CLARET_ARG("a", array)));
    int64_t value;
    OK(claret_download(result, &value, sizeof value));
    claret_array_release(result);
    return value;
}

TEST(over_two_billion_elements)
{
    const int64_t count = (INT64_C(1) << 31) + 8;
    claret_array *array;
    claret_status status =
        claret_empty(&array, shared_queue(), CLARET_U8, CLARET_SHAPE(count), NULL);
    if (status == CLARET_ERROR_MEMORY) skip_because(claret_error_message());
    OK(status);
    OK(claret_fill(array, &(uint8_t){3}, 1));
    OK(claret_eval(NULL, NULL, "a[-3] = 200", CLARET_ARGS(CLARET_ARG("a", array))));
    assert_int_equal(integer_of("sum(a)", array), 3 * count + 197);
    assert_int_equal(integer_of("argmax(a)", array), count - 3);

    claret_array *ends;
    uint8_t got[3];
    OK(claret_view(&ends, array, CLARET_INDICES(claret_slice(-3, CLARET_NONE, -(1 << 30)))));
    add_to(ends, 1);
    OK(claret_download(ends, got, sizeof got));
    assert_memory_equal(got, ((uint8_t[]){201, 4, 4}), sizeof got);
    assert_int_equal(integer_of("sum(a[5::1024])", array), 3 * ((1 << 21) + 1) + 197 + 3);
    RELEASE(array, ends);
    claret_pool_free_held(claret_queue_pool(shared_queue()));
}

static claret_status try_filled(claret_array **out, claret_queue *queue, size_t bytes)
{
    CLR_TRY(claret_zeros(out, queue, CLARET_U8, CLARET_SHAPE((int64_t)bytes), NULL));
    claret_status status = claret_queue_finish(queue);
    if (status) claret_array_release(*out);
    return status;
}

/* The driver has built the kernel and started its threads before the limit applies. */
static claret_queue *new_queue_with_room(size_t bytes)
{
    claret_queue *queue = new_cpu_queue();
    claret_array *array;
    OK(try_filled(&array, queue, 16 * MIB));
    claret_array_release(array);
    claret_pool_free_held(claret_queue_pool(queue));
    char pages[64];
    FILE *stream = fopen("/proc/self/statm", "r");
    REQUIRE(stream && fgets(pages, sizeof pages, stream));
    fclose(stream);
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + bytes;
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
    return queue;
}

TEST(held_blocks_make_way_under_an_address_space_limit)
{
    IN_NEW_PROCESS(NULL);
    claret_queue *queue = new_queue_with_room(700 * MIB);
    for (size_t size = 300; size <= 450; size += 50) {
        claret_array *array; /* released with its work still queued */
        OK(claret_zeros(&array, queue, CLARET_U8, CLARET_SHAPE((int64_t)(size * MIB)), NULL));
        claret_array_release(array);
    }
    OK(claret_queue_finish(queue));
    claret_queue_release(queue);
}

TEST(a_block_whose_handle_was_lent_makes_way_too)
{
    IN_NEW_PROCESS(NULL);
    claret_queue *queue = new_queue_with_room(500 * MIB);
    for (size_t size = 200; size <= 300; size += 50) {
        claret_array *array;
        cl_mem id;
        OK(claret_zeros(&array, queue, CLARET_U8, CLARET_SHAPE((int64_t)(size * MIB)), NULL));
        OK(claret_buffer_cl(&id, claret_array_buffer(array), queue));
        claret_array_release(array);
    }
    OK(claret_queue_finish(queue));
    claret_queue_release(queue);
}

TEST(a_block_that_the_caller_keeps_is_given_up_on)
{
    IN_NEW_PROCESS(NULL);
    claret_queue *queue = new_cpu_queue();
    claret_buffer *buffer;
    cl_mem id;
    OK(claret_buffer_create(&buffer, queue, MIB, NULL));
    OK(claret_buffer_cl(&id, buffer, queue));
    CL_OK(clr_cl.RetainMemObject(id));
    claret_buffer_release(buffer);
    assert_true(clr_blocks_are_returning());
    clr_blocks_stop_expecting();
    assert_false(clr_blocks_are_returning());
    assert_int_equal(cpu_device()->allocated_bytes, MIB);
    CL_OK(clr_cl.ReleaseMemObject(id));
    /* The driver's own thread may let go of it a moment later. */
    for (double end = clr_seconds() + 10; cpu_device()->allocated_bytes && clr_seconds() < end;)
        clr_sleep_briefly();
    assert_false(clr_blocks_are_returning());
    assert_int_equal(cpu_device()->allocated_bytes, 0);
    claret_queue_release(queue);
}

TEST(too_much_is_an_error_and_the_next_call_works)
{
    IN_NEW_PROCESS(NULL);
    claret_queue *queue = new_queue_with_room(300 * MIB);
    claret_array *array;
    FAILS(CLARET_ERROR_MEMORY, "address-space limit", try_filled(&array, queue, 400 * MIB));
    FAILS(CLARET_ERROR_MEMORY, "out of memory", try_filled(&array, queue, 7 * GIB));
    OK(try_filled(&array, queue, 100 * MIB));
    claret_array_release(array);
    claret_queue_release(queue);
}

TEST(small_blocks_count_before_their_first_use)
{
    IN_NEW_PROCESS(NULL);
    enum { MOST = 1500 };
    claret_queue *queue = new_queue_with_room(250 * MIB);
    claret_array *arrays[MOST];
    size_t count = 0;
    while (count < MOST &&
           !claret_empty(&arrays[count], queue, CLARET_U8, CLARET_SHAPE(512 * KIB), NULL))
        count++;
    assert_in_range(count, 100, 500);
    for (size_t i = 0; i < count; i++)
        OK(claret_fill(arrays[i], &(uint8_t){1}, 1));
    OK(claret_queue_finish(queue));
    release_all(arrays, count);
    claret_queue_release(queue);
}

/* Deferred work meets a shortage only when it runs. */
static claret_status try_computed(const char *text, const claret_array *a)
{
    claret_array *made;
    claret_status status = claret_eval(&made, NULL, text, CLARET_ARGS(CLARET_ARG("a", a)));
    if (!status) status = claret_queue_finish(claret_array_queue(a));
    claret_array_release(made);
    return status;
}

/* The operand fits, and what each of these needs besides does not. */
TEST(every_kind_of_allocation_heeds_an_address_space_limit)
{
    IN_NEW_PROCESS(NULL);
    static const char *const texts[] = {"a + a",      "cumsum(a)",           "sort(a)",
                                        "argsort(a)", "concatenate((a, a))", "a[a]"};
    claret_queue *queue = new_queue_with_room(700 * MIB);
    claret_array *a;
    OK(try_filled(&a, queue, 320 * MIB));
    for (size_t i = 0; i < CLR_COUNT(texts); i++)
        FAILS(CLARET_ERROR_MEMORY, "out of memory", try_computed(texts[i], a));
    claret_buffer *buffer;
    FAILS(CLARET_ERROR_MEMORY, "out of memory",
          claret_buffer_create(&buffer, queue, 400 * MIB,
                               CLARET_OPTIONS(claret_buffer_options, CLARET_MEMORY_PINNED)));
    claret_image *image;
    claret_image_format format = {CLARET_CHANNELS_RGBA, CLARET_CHANNEL_F32};
    if (claret_device_describe(cpu_device())->images)
        FAILS(CLARET_ERROR_MEMORY, "out of memory",
              claret_image_create(&image, queue, format, CLARET_SHAPE(5120, 5120), NULL));
    claret_array_release(a);
    OK(try_filled(&a, queue, 400 * MIB));
    claret_array_release(a);
    claret_queue_release(queue);
}

static void put(const char *root, const char *path, const char *text)
{
    write_file(formatted("%s/%s", scratch_path(root).text, path).text, text);
}

static clr_host_room room_under(const char *root)
{
    return clr_host_room_read(scratch_path(root).text);
}

TEST(the_tightest_cgroup_binds_and_file_pages_are_free)
{
    put("v2", "proc/self/cgroup", "0::/jobs/mine\n");
    put("v2", "sys/fs/cgroup/jobs/mine/memory.max", "max\n");
    assert_false(room_under("v2").counts_use);
    put("v2", "sys/fs/cgroup/jobs/mine/memory.max", "9000\n");
    put("v2", "sys/fs/cgroup/jobs/mine/memory.stat",
        "anon_thp 7\nanon 1000\nfile 5000\nshmem 20\n");
    assert_int_equal(room_under("v2").bytes, 7980);
    assert_true(room_under("v2").counts_use);
    assert_non_null(strstr(room_under("v2").limit, "cgroup"));
    put("v2", "sys/fs/cgroup/jobs/memory.max", "10000\n");
    put("v2", "sys/fs/cgroup/jobs/memory.stat", "anon 6000\n");
    assert_int_equal(room_under("v2").bytes, 4000);
    put("v2", "sys/fs/cgroup/jobs/memory.stat", "anon 10001\n");
    assert_int_equal(room_under("v2").bytes, 0);
}

TEST(a_container_sees_its_cgroup_at_the_top)
{
    put("inside", "proc/self/cgroup", "0::/\n");
    put("inside", "sys/fs/cgroup/memory.max", "5000\n");
    assert_int_equal(room_under("inside").bytes, 5000);
    put("inside", "proc/self/cgroup", "0::/a/name/from/outside\n");
    assert_int_equal(room_under("inside").bytes, 5000);
}

TEST(cgroups_of_version_1_count_too)
{
    put("v1", "proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n");
    put("v1", "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
    assert_false(room_under("v1").counts_use);
    put("v1", "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8000\n");
    put("v1", "sys/fs/cgroup/memory/job/memory.stat", "rss 1\ntotal_rss 3000\ntotal_cache 99\n");
    assert_int_equal(room_under("v1").bytes, 5000);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(over_two_billion_elements),
        cmocka_unit_test(held_blocks_make_way_under_an_address_space_limit),
        cmocka_unit_test(a_block_whose_handle_was_lent_makes_way_too),
        cmocka_unit_test(a_block_that_the_caller_keeps_is_given_up_on),
        cmocka_unit_test(too_much_is_an_error_and_the_next_call_works),
        cmocka_unit_test(small_blocks_count_before_their_first_use),
        cmocka_unit_test(every_kind_of_allocation_heeds_an_address_space_limit),
        cmocka_unit_test(the_tightest_cgroup_binds_and_file_pages_are_free),
        cmocka_unit_test(a_container_sees_its_cgroup_at_the_top),
        cmocka_unit_test(cgroups_of_version_1_count_too),
    };
    return RUN_TESTS(tests, argc, argv);
}
