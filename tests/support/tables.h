/* Small steps with particle tables, which fail the test when they go wrong. */
#ifndef TESTS_TABLES_H
#define TESTS_TABLES_H

#include "kernels.h"

#define GRID(...) CLARET_OPTIONS(claret_grid, __VA_ARGS__)
#define STEP(...) CLARET_OPTIONS(claret_step_options, __VA_ARGS__)
#define GROUP(...) CLARET_OPTIONS(claret_group_options, __VA_ARGS__)
#define INTS(...) ((const int32_t[]){__VA_ARGS__})
#define assert_column(table, name, ...) assert_ints(claret_table_find(table, name), __VA_ARGS__)

static inline claret_table *new_table(claret_columns columns, int64_t rows)
{
    claret_table *table;
    OK(claret_table_create(&table, shared_queue(), columns, rows, NULL));
    return table;
}

/* The caller frees it. */
static inline void *read_column(const claret_table *table, const char *name)
{
    claret_array *array = claret_table_find(table, name);
    void *host = malloc(claret_array_bytes(array) + 1);
    REQUIRE(array && host);
    OK(claret_download(array, host, claret_array_bytes(array)));
    return host;
}

static inline void assert_column_bytes(const claret_table *table, const char *name,
                                       const void *wanted, size_t bytes)
{
    void *got = read_column(table, name);
    assert_int_equal(claret_array_bytes(claret_table_find(table, name)), bytes);
    if (memcmp(got, wanted, bytes) != 0) FAIL("%s differs", name);
    free(got);
}

#endif
