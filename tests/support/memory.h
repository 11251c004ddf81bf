/* Small steps with buffers, on the shared queue. */
#ifndef TESTS_MEMORY_H
#define TESTS_MEMORY_H

#include "events.h"
#include "kernels.h"

#define BUFFER_OPTIONS(...) CLARET_OPTIONS(claret_buffer_options, __VA_ARGS__)
#define TRANSFER_OPTIONS(...) CLARET_OPTIONS(claret_transfer_options, __VA_ARGS__)

void fill_randomly(void *memory, size_t bytes, uint64_t *seed);
/* From 0 up to but not including `limit`. */
size_t random_below(size_t limit, uint64_t *seed);

claret_buffer *new_buffer(size_t bytes, const void *data);
claret_buffer_info buffer_info(const claret_buffer *buffer);
/* The whole buffer holds these bytes. */
void assert_bytes(claret_buffer *buffer, const void *wanted);
/* array[start::step] */
claret_array *new_slice(const claret_array *array, int64_t start, int64_t step);

#endif
