/* Allocates host memory and growing lists, and records an error when there is none. */
#include "base/alloc.h"

#include "base/error.h"

#include <string.h>

bool (*clr_alloc_should_fail)(void);

static bool allowed(void)
{
    return !clr_alloc_should_fail || !clr_alloc_should_fail();
}

static void *checked(void *memory, size_t bytes)
{
    if (!memory) clr_error_record("out of host memory, asking for %zu bytes", bytes);
    return memory;
}

void *clr_alloc(size_t bytes)
{
    return checked(allowed() ? malloc(bytes ? bytes : 1) : NULL, bytes);
}

void *clr_alloc_zeroed(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) return checked(NULL, SIZE_MAX);
    return checked(allowed() ? calloc(1, bytes ? bytes : 1) : NULL, bytes);
}

void *clr_realloc(void *memory, size_t bytes)
{
    return checked(allowed() ? realloc(memory, bytes ? bytes : 1) : NULL, bytes);
}

char *clr_strndup(const char *text, size_t length)
{
    char *copy = clr_alloc(length + 1);
    if (!copy) return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

claret_status clr_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity) return CLARET_OK;
    size_t wanted = CLR_MAX(needed, CLR_MAX(8, *capacity * 2));
    size_t bytes;
    if (__builtin_mul_overflow(wanted, item_size, &bytes))
        return clr_fail(CLARET_ERROR_MEMORY, "out of host memory, asking for %zu items", needed);
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = clr_realloc(memory, bytes);
    if (!memory) return CLARET_ERROR_MEMORY;
    memcpy(items, &memory, sizeof memory);
    *capacity = wanted;
    return CLARET_OK;
}

void claret_free(void *memory)
{
    free(memory);
}
