/* What the tests of callers' patterns share. */
#ifndef TESTS_PATTERNS_H
#define TESTS_PATTERNS_H

#include "support.h"

#define SPEC(...) CLARET_OPTIONS(claret_pattern_spec, __VA_ARGS__)
#define HOW(...) CLARET_OPTIONS(claret_pattern_options, __VA_ARGS__)
#define RANGE(start, stop, step) HOW(.range = &(claret_range){start, stop, step})

static inline claret_pattern *new_pattern(const claret_pattern_spec *spec)
{
    claret_pattern *pattern;
    OK(claret_pattern_create(&pattern, spec));
    return pattern;
}

static inline claret_array *uploaded(claret_dtype dtype, int64_t count, const void *host)
{
    claret_array *array;
    OK(claret_upload(&array, shared_queue(), dtype, CLARET_SHAPE(count), host));
    return array;
}

static inline claret_array *sliced(const claret_array *array, int64_t start, int64_t stop,
                                   int64_t step)
{
    claret_array *view;
    OK(claret_view(&view, array, CLARET_INDICES(claret_slice(start, stop, step))));
    return view;
}

/* Compares bits, and releases the array. */
#define assert_and_release(array, expected) check_and_release(array, expected, __FILE__, __LINE__)
static inline void check_and_release(claret_array *array, const void *expected, const char *file,
                                     int line)
{
    size_t bytes = claret_array_bytes(array), item = claret_dtype_size(claret_array_dtype(array));
    char *host = malloc(bytes + 1);
    REQUIRE(host);
    OK(claret_download(array, host, bytes));
    size_t at = 0;
    while (at < bytes && memcmp(host + at, (const char *)expected + at, item) == 0)
        at += item;
    free(host);
    claret_array_release(array);
    if (at < bytes) fail_at(file, line, "element %zu of %zu is wrong", at / item, bytes / item);
}

#endif
