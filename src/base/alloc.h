/* Host memory. Every allocation passes here, and a failure is recorded; release with free(). */
#ifndef CLR_BASE_ALLOC_H
#define CLR_BASE_ALLOC_H

#include <claret/error.h>
#include <stdlib.h>

#define CLR_COUNT(array) (sizeof(array) / sizeof *(array))
#define CLR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CLR_MAX(a, b) ((a) > (b) ? (a) : (b))

#if defined(__SANITIZE_ADDRESS__)
#define CLR_CHECKS_ADDRESSES 1
#elif defined(__has_feature)
#define CLR_CHECKS_ADDRESSES __has_feature(address_sanitizer)
#else
#define CLR_CHECKS_ADDRESSES 0
#endif

/* These give NULL after recording a memory error. */
void *clr_alloc(size_t bytes);
void *clr_alloc_zeroed(size_t count, size_t size);
void *clr_realloc(void *memory, size_t bytes);
char *clr_strndup(const char *text, size_t length);

/* Makes room for `needed` items in the growing array whose pointer is at `items`. */
CLARET_MUST_USE claret_status clr_reserve(void *items, size_t *capacity, size_t needed,
                                          size_t item_size);

/* For tests: an allocation fails when this is set and returns true. */
extern bool (*clr_alloc_should_fail)(void);

#endif
