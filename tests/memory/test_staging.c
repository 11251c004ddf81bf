/* Large transfers through pinned chunks, forced here at small sizes and on any device. */
#include "support/events.h"

#include "memory/transfer/pinned.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FROM = 1000, CHUNK = 1024, THREADS = 3, ROOM = 20 * CHUNK, COUNT = ROOM / 4, GUARD = 0xA5 };

static clr_opencl real;
static atomic_long crossings, widest, pinned_bytes, crossings_left;

static cl_int count_crossing(size_t bytes)
{
    crossings++;
    for (long seen = widest; (long)bytes > seen;)
        atomic_compare_exchange_weak(&widest, &seen, (long)bytes);
    return --crossings_left == 0 ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

static cl_int watch_write(cl_command_queue queue, cl_mem id, cl_bool wait, size_t at, size_t bytes,
                          const void *host, cl_uint count, const cl_event *after, cl_event *event)
{
    cl_int code = count_crossing(bytes);
    return code ? code
                : real.EnqueueWriteBuffer(queue, id, wait, at, bytes, host, count, after, event);
}

static cl_int watch_read(cl_command_queue queue, cl_mem id, cl_bool wait, size_t at, size_t bytes,
                         void *host, cl_uint count, const cl_event *after, cl_event *event)
{
    cl_int code = count_crossing(bytes);
    return code ? code
                : real.EnqueueReadBuffer(queue, id, wait, at, bytes, host, count, after, event);
}

static cl_mem watch_create(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                           cl_int *code)
{
    if (flags & CL_MEM_ALLOC_HOST_PTR) pinned_bytes += (long)bytes;
    return real.CreateBuffer(context, flags, bytes, host, code);
}

static void watch_driver(void)
{
    shared_queue();
    crossings = widest = pinned_bytes = crossings_left = 0;
    if (real.Flush) return;
    real = clr_cl;
    clr_cl.EnqueueWriteBuffer = watch_write;
    clr_cl.EnqueueReadBuffer = watch_read;
    clr_cl.CreateBuffer = watch_create;
}

static void fill_randomly(uint8_t *bytes, size_t count, uint64_t *seed)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)next_random(seed);
}

/* This goes through a mapping, so it does not depend on the pinned chunks under test. */
static void assert_holds(claret_buffer *buffer, const uint8_t *expected)
{
    claret_mapping *mapping;
    OK(claret_buffer_map(&mapping, buffer, shared_queue(), 0, ROOM, CLARET_ACCESS_READ, NULL));
    assert_memory_equal(claret_mapping_describe(mapping)->data, expected, ROOM);
    claret_mapping_release(mapping);
}

TEST(any_range_crosses_in_chunks_and_touches_nothing_else)
{
    static uint8_t model[ROOM], host[ROOM + 2 * CHUNK];
    uint64_t seed = 1;
    claret_buffer *whole, *part;
    OK(claret_buffer_create(&whole, shared_queue(), ROOM,
                            CLARET_OPTIONS(claret_buffer_options, .data = model)));
    OK(claret_buffer_sub(&part, whole, 7, ROOM - 7));
    watch_driver();
    for (int round = 0; round < 60; round++) {
        size_t bytes = round % 2 ? CHUNK * (1 + next_random(&seed) % 9) + round % 3 - 1
                                 : FROM + next_random(&seed) % (ROOM / 2);
        size_t at = next_random(&seed) % (ROOM - 7 - bytes);
        uint8_t *start =
            host + 1 + (round % 4 ? next_random(&seed) % CHUNK : -(uintptr_t)(host + 1) % CHUNK);
        fill_randomly(start, bytes, &seed);
        memcpy(model + 7 + at, start, bytes);
        OK(claret_buffer_write(part, shared_queue(), at, start, bytes, NULL));
        assert_holds(whole, model);
        memset(host, GUARD, sizeof host);
        OK(claret_buffer_read(part, shared_queue(), at, start, bytes, NULL));
        assert_memory_equal(start, model + 7 + at, bytes);
        assert_true(start[-1] == GUARD && start[bytes] == GUARD);
    }
    assert_int_equal(widest, CHUNK);
    claret_buffer_release(part);
    claret_buffer_release(whole);
}

TEST(a_download_fills_memory_that_was_never_touched)
{
    enum { MANY = 5 * MIB / 4 };
    claret_array *x = new_ramp(shared_queue(), MANY, 3);
    int32_t *fresh =
        mmap(NULL, 6 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(fresh != MAP_FAILED);
    OK(claret_download(x, fresh + 1, 5 * MIB));
    for (int32_t i = 0; i < MANY; i++)
        REQUIRE(fresh[i + 1] == i + 3);
    assert_true(fresh[0] == 0 && fresh[MANY + 1] == 0);
    munmap(fresh, 6 * MIB);
    RELEASE(x);
}

TEST(small_pinned_and_unwaited_transfers_go_straight_to_the_driver)
{
    static char host[ROOM];
    claret_queue *queue = shared_queue();
    claret_buffer *buffer, *pinned;
    claret_mapping *mapping;
    OK(claret_buffer_create(&buffer, queue, ROOM, NULL));
    OK(claret_buffer_create(&pinned, queue, ROOM,
                            CLARET_OPTIONS(claret_buffer_options, .kind = CLARET_MEMORY_PINNED)));
    OK(claret_buffer_map(&mapping, pinned, queue, 0, ROOM, CLARET_ACCESS_READ_WRITE, NULL));
    char *mapped = claret_mapping_describe(mapping)->data;
    watch_driver();
    OK(claret_buffer_write(buffer, queue, 0, host, FROM - 1, NULL));
    OK(claret_buffer_write(buffer, queue, 0, host, ROOM,
                           CLARET_OPTIONS(claret_transfer_options, .no_wait = true)));
    OK(claret_buffer_read(buffer, queue, 0, mapped + 8, ROOM - 8, NULL));
    assert_int_equal(crossings, 3);
    claret_mapping_release(mapping);
    assert_false(clr_is_pinned(mapped));
    claret_buffer_release(pinned);
    claret_buffer_release(buffer);
}

TEST(it_is_one_command_with_an_event_and_times)
{
    static int32_t host[COUNT];
    claret_queue *queue = QUEUE(.profile = true);
    claret_array *x = new_ramp(queue, COUNT, 0);
    uint64_t before = queue_stats(queue).commands;
    claret_event *event;
    OK(claret_array_read(x, host, NULL, CLARET_OPTIONS(claret_transfer_options, .event = &event)));
    assert_int_equal(queue_stats(queue).commands, before + 1);
    assert_state(event, CLARET_EVENT_COMPLETE);
    claret_event_times times = {.size = sizeof times};
    OK(claret_event_get_times(&times, event));
    assert_true(times.ended > times.started);
    RELEASE_EVENTS(event);
    RELEASE(x);
    claret_queue_release(queue);
}

static void *set_soon(void *event)
{
    usleep(20000);
    return claret_event_complete(event) ? event : NULL;
}

TEST(it_follows_held_work_on_another_queue)
{
    claret_queue *other = QUEUE(.out_of_order = true);
    claret_array *x = new_ramp(shared_queue(), COUNT, 0),
                 *source = new_ramp(shared_queue(), COUNT, 9);
    claret_event *gate = new_user_event();
    OK(claret_buffer_copy(claret_array_buffer(x), other, 0, claret_array_buffer(source), 0, ROOM,
                          COMMAND(AFTER(gate))));
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, set_soon, gate));
    assert_ramp(x, 9);
    pthread_join(thread, NULL);
    RELEASE_EVENTS(gate);
    RELEASE(x, source);
    claret_queue_release(other);
}

static bool always(void *unused)
{
    (void)unused;
    return true;
}

TEST(an_interrupt_or_a_failed_wait_list_leaves_the_target)
{
    static const int32_t zeros[COUNT];
    claret_array *x = new_ramp(shared_queue(), COUNT, 5);
    claret_event *gate = new_user_event();
    const claret_transfer_options *gated = CLARET_OPTIONS(claret_transfer_options, AFTER(gate));
    claret_set_interrupt_check(always, NULL);
    claret_status status = claret_array_write(x, zeros, NULL, gated);
    claret_set_interrupt_check(NULL, NULL);
    assert_int_equal(status, CLARET_ERROR_INTERRUPTED);
    OK(claret_event_fail(gate, CLARET_ERROR_VALUE, "called off"));
    FAILS(CLARET_ERROR_VALUE, "called off", claret_queue_finish(shared_queue()));
    FAILS(CLARET_ERROR_VALUE, "called off", claret_array_write(x, zeros, NULL, gated));
    assert_ramp(x, 5);
    RELEASE_EVENTS(gate);
    RELEASE(x);
}

TEST(a_chunk_that_fails_is_reported_once)
{
    static int32_t host[COUNT];
    claret_array *x = new_ramp(shared_queue(), COUNT, 0);
    OK(claret_download(x, host, ROOM));
    watch_driver();
    for (long chunk = 1; chunk <= ROOM / CHUNK; chunk += 3) {
        crossings_left = chunk;
        FAILS(CLARET_ERROR_DRIVER, "cannot upload", claret_array_write(x, host, NULL, NULL));
        crossings_left = chunk;
        FAILS(CLARET_ERROR_DRIVER, "cannot download", claret_download(x, host, ROOM));
        assert_ramp(x, 0);
    }
    RELEASE(x);
}

static claret_queue *queue_in_new_context(void)
{
    const claret_device *device = claret_queue_device(shared_queue());
    claret_context *context;
    OK(claret_context_create(&context, &device, 1));
    claret_queue *queue = QUEUE(.context = context);
    claret_context_release(context);
    return queue;
}

static claret_status there_and_back(claret_queue *queue, uint64_t seed)
{
    uint8_t sent[ROOM], received[ROOM];
    fill_randomly(sent, ROOM, &seed);
    claret_array *x;
    CLR_TRY(claret_upload(&x, queue, CLARET_U8, CLARET_SHAPE(ROOM), sent));
    claret_status status = claret_download(x, received, ROOM);
    claret_array_release(x);
    if (!status && memcmp(sent, received, ROOM) != 0) abort(); /* on any thread */
    return status;
}

static void *cross_often(void *queue)
{
    static atomic_uint seeds = 1;
    for (int round = 0; round < 20; round++)
        if (there_and_back(queue, seeds++)) return queue;
    return NULL;
}

TEST(callers_on_many_threads_share_a_bounded_set_of_chunks)
{
    claret_queue *first = queue_in_new_context();
    claret_queue *queues[] = {first, QUEUE(.context = claret_queue_context(first)),
                              QUEUE(.context = claret_queue_context(first), .out_of_order = true)};
    watch_driver();
    pthread_t threads[6];
    for (size_t i = 0; i < CLR_COUNT(threads); i++)
        REQUIRE(!pthread_create(&threads[i], NULL, cross_often, queues[i % CLR_COUNT(queues)]));
    for (size_t i = 0; i < CLR_COUNT(threads); i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    assert_in_range(pinned_bytes, 2 * CHUNK, THREADS * 2 * CHUNK);
    for (size_t i = 0; i < CLR_COUNT(queues); i++)
        claret_queue_release(queues[i]);
}

static claret_status cross_in_host_function(void *const *data, void *queue)
{
    (void)data;
    return there_and_back(queue, 7);
}

TEST(a_host_function_may_use_another_queue_but_not_its_own)
{
    claret_queue *other = new_queue(NULL);
    OK(claret_queue_call(shared_queue(), cross_in_host_function, other, NULL));
    OK(claret_queue_finish(shared_queue()));
    OK(claret_queue_call(other, cross_in_host_function, other, NULL));
    FAILS(CLARET_ERROR_VALUE, "its own queue", claret_queue_finish(other));
    claret_queue_release(other);
}

TEST(any_call_may_fail_and_nothing_is_kept)
{
    IN_NEW_PROCESS(NULL);
    setenv("CLARET_STAGING", "from=1000,chunk=8K,threads=2", 1);
    start_spying();
    int overcome = 0, reported = 0;
    for (long call = 1;; call++) {
        claret_queue *queue = queue_in_new_context();
        fail_opencl_call(call);
        claret_status status = there_and_back(queue, (uint64_t)call);
        fail_opencl_call(0);
        const char *failed = failed_opencl_call();
        *(status ? &reported : &overcome) += failed != NULL;
        if (!failed) OK(status);
        OK(there_and_back(queue, 1));
        claret_queue_release(queue);
        assert_nothing_is_kept();
        if (!failed) break;
    }
    assert_true(overcome > 0 && reported > 0);
}

TEST(without_a_free_lane_the_driver_does_it_all)
{
    clr_pinned_buffer *lanes[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE((lanes[i] = clr_pinned_take_chunks(shared_queue(), THREADS, CHUNK)));
    watch_driver();
    OK(there_and_back(shared_queue(), 3));
    assert_int_equal(crossings, 2);
    for (int i = 0; i < THREADS; i++)
        clr_pinned_give_back(lanes[i]);
}

TEST(a_forked_child_is_refused)
{
    static int32_t host[COUNT];
    claret_array *x = new_ramp(shared_queue(), COUNT, 0);
    pid_t child = fork();
    if (!child) _exit(claret_download(x, host, ROOM) && strstr(claret_error_message(), "fork"));
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    assert_ramp(x, 0);
    RELEASE(x);
}

TEST(a_bad_setting_is_quoted)
{
    IN_NEW_PROCESS(NULL);
    setenv("CLARET_STAGING", "threads=2,chunk=1000", 1);
    FAILS(CLARET_ERROR_VALUE, "CLARET_STAGING: \"chunk=1000\"", there_and_back(shared_queue(), 1));
}

int main(int argc, char **argv)
{
    setenv("CLARET_STAGING", "from=1000,chunk=1K,threads=3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_range_crosses_in_chunks_and_touches_nothing_else),
        cmocka_unit_test(a_download_fills_memory_that_was_never_touched),
        cmocka_unit_test(small_pinned_and_unwaited_transfers_go_straight_to_the_driver),
        cmocka_unit_test(it_is_one_command_with_an_event_and_times),
        cmocka_unit_test(it_follows_held_work_on_another_queue),
        cmocka_unit_test(an_interrupt_or_a_failed_wait_list_leaves_the_target),
        cmocka_unit_test(a_chunk_that_fails_is_reported_once),
        cmocka_unit_test(callers_on_many_threads_share_a_bounded_set_of_chunks),
        cmocka_unit_test(a_host_function_may_use_another_queue_but_not_its_own),
        cmocka_unit_test(any_call_may_fail_and_nothing_is_kept),
        cmocka_unit_test(without_a_free_lane_the_driver_does_it_all),
        cmocka_unit_test(a_forked_child_is_refused),
        cmocka_unit_test(a_bad_setting_is_quoted),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
