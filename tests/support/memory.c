/* Small steps with buffers, which fail the test when they go wrong. */
#include "memory.h"

void fill_randomly(void *memory, size_t bytes, uint64_t *seed)
{
    for (size_t i = 0; i < bytes; i++)
        ((uint8_t *)memory)[i] = (uint8_t)random_below(256, seed);
}

size_t random_below(size_t limit, uint64_t *seed)
{
    return (next_random(seed) >> 8) % limit;
}

claret_buffer *new_buffer(size_t bytes, const void *data)
{
    claret_buffer *buffer;
    OK(claret_buffer_create(&buffer, shared_queue(), bytes, BUFFER_OPTIONS(.data = data)));
    return buffer;
}

claret_buffer_info buffer_info(const claret_buffer *buffer)
{
    claret_buffer_info info = {.size = sizeof info};
    OK(claret_buffer_get_info(&info, buffer));
    return info;
}

void assert_bytes(claret_buffer *buffer, const void *wanted)
{
    size_t bytes = claret_buffer_bytes(buffer);
    void *got = test_malloc(bytes);
    OK(claret_buffer_read(buffer, shared_queue(), 0, got, bytes, NULL));
    assert_memory_equal(got, wanted, bytes);
    test_free(got);
}

claret_array *new_slice(const claret_array *array, int64_t start, int64_t step)
{
    claret_array *view;
    OK(claret_view(&view, array, CLARET_INDICES(claret_slice(start, CLARET_NONE, step))));
    return view;
}
