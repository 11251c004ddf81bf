/* A queue whose allocator surrounds memory with guard bytes, to catch writes out of bounds. */
#include "guarded.h"

enum { GUARD_BYTES = 4096, RUBBISH = 0xA5 };

static claret_queue *queue;
static int broken_guards;

bool is_simulated(void)
{
    return strstr(claret_device_describe(claret_queue_device(shared_queue()))->name, "Oclgrind");
}

/* A simulator finds stray reads too, if the buffer ends where the data does. */
static size_t guard_bytes(void)
{
    return is_simulated() ? 0 : GUARD_BYTES;
}

static claret_array *bytes_of(claret_buffer *buffer, size_t offset)
{
    claret_array *bytes;
    OK(claret_array_from_buffer(&bytes, shared_queue(), buffer, offset, CLARET_U8,
                                CLARET_SHAPE((int64_t)(claret_buffer_bytes(buffer) - offset)),
                                NULL));
    return bytes;
}

static claret_status allocate(claret_buffer **out, claret_queue *user_queue, size_t size,
                              void *unused)
{
    (void)unused;
    OK(claret_buffer_create(out, user_queue, size + guard_bytes(), NULL));
    claret_array *bytes = bytes_of(*out, 0);
    void *rubbish =
        memset(new_host(claret_array_size(bytes), 1), RUBBISH, claret_array_bytes(bytes));
    OK(claret_array_write(bytes, rubbish, NULL, NULL));
    free(rubbish);
    claret_array_release(bytes);
    return CLARET_OK;
}

static void check_and_release(claret_buffer *buffer, void *unused)
{
    (void)unused;
    uint8_t guard[GUARD_BYTES];
    claret_array *bytes = bytes_of(buffer, claret_buffer_bytes(buffer) - guard_bytes());
    OK(claret_download(bytes, guard, guard_bytes()));
    for (size_t i = 0; i < guard_bytes(); i++)
        broken_guards += guard[i] != RUBBISH;
    claret_array_release(bytes);
    claret_buffer_release(buffer);
}

int open_guarded_queue(void **state)
{
    (void)state;
    broken_guards = 0;
    claret_allocator guard = {
        .size = sizeof guard, .allocate = allocate, .release = check_and_release};
    queue = new_queue(CLARET_OPTIONS(claret_queue_options, .allocator = &guard));
    return 0;
}

int close_guarded_queue(void **state)
{
    (void)state;
    OK(claret_queue_finish(queue));
    claret_queue_release(queue);
    return broken_guards;
}

claret_queue *guarded_queue(void)
{
    return queue;
}

int64_t next_length(int64_t length)
{
    static const int64_t simulated[] = {1, 33, 65, 513, 4097, 13001};
    if (is_simulated()) {
        for (size_t i = 0; i < CLR_COUNT(simulated); i++)
            if (simulated[i] > length) return simulated[i];
        return -1;
    }
    /* Tiles hold 1, 3, 5 or 7 times a power of two. */
    for (int64_t next = length + 1; next <= 1 << 17; next++)
        for (int64_t tile = next > 1 ? next - 1 : 1; tile <= next + 1; tile++)
            if (tile >> __builtin_ctzll((uint64_t)tile) <= (tile < 1 << 14 ? 7 : 1)) return next;
    /* A GPU changes its tiles when they would fill it. */
    bool is_gpu = claret_device_describe(claret_queue_device(queue))->type != CLARET_DEVICE_CPU;
    int64_t longest = (is_gpu ? 1 << 22 : 1 << 19) + 3;
    return length < longest ? longest : -1;
}

void *new_host(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    REQUIRE(memory);
    return memory;
}

claret_array *upload(claret_dtype dtype, claret_shape shape, const void *host)
{
    claret_array *array;
    OK(claret_upload(&array, queue, dtype, shape, host));
    return array;
}

void assert_holds(claret_array *array, const void *expected, int64_t count, const char *what)
{
    size_t item = claret_dtype_size(claret_array_dtype(array));
    if (claret_array_size(array) != count)
        FAIL("%s: %ld elements, not %ld", what, (long)claret_array_size(array), (long)count);
    char *got = new_host(count, item);
    OK(claret_download(array, got, (size_t)count * item));
    int64_t at = 0;
    while (at < count && memcmp(got + at * item, (const char *)expected + at * item, item) == 0)
        at++;
    free(got);
    claret_array_release(array);
    if (at < count) FAIL("%s: element %ld of %ld is wrong", what, (long)at, (long)count);
}
