/* Structs that start with their size, from callers built against any release. */
#ifndef CLR_BASE_OPTIONS_H
#define CLR_BASE_OPTIONS_H

#include <claret/error.h>
#include <string.h>

CLARET_MUST_USE claret_status clr_options_adapt(void *ours, size_t size, const void *theirs);

/* Copies the caller's options, or NULL, into ours; fields that the caller lacks are zero. */
CLARET_MUST_USE static inline claret_status clr_options_read(void *ours, size_t size,
                                                             const void *theirs)
{
    if (!theirs || *(const size_t *)theirs != size) return clr_options_adapt(ours, size, theirs);
    memcpy(ours, theirs, size);
    return CLARET_OK;
}

/* Copies as much of our results as the caller's struct has room for. */
CLARET_MUST_USE claret_status clr_results_write(void *theirs, const void *ours, size_t size);

#endif
