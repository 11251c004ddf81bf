/* Copies options between a caller's struct and ours, which may be of different releases. */
#include "base/options.h"

#include "base/alloc.h"
#include "base/error.h"

/* Larger than any of these structs will be, and smaller than most stray values. */
enum { LARGEST_SIZE = 4096 };

static claret_status stated_size(size_t *size, const void *theirs)
{
    memcpy(size, theirs, sizeof *size);
    if (*size >= sizeof *size && *size <= LARGEST_SIZE) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "a struct's size field is %zu; set it to sizeof the struct, as "
                    "CLARET_OPTIONS does",
                    *size);
}

claret_status clr_options_adapt(void *ours, size_t size, const void *theirs)
{
    memset(ours, 0, size);
    if (!theirs) return CLARET_OK;
    size_t given;
    CLR_TRY(stated_size(&given, theirs));
    for (size_t i = size; i < given; i++)
        if (((const unsigned char *)theirs)[i])
            return clr_fail(CLARET_ERROR_UNSUPPORTED,
                            "an option is set that Claret " CLARET_VERSION " does not have");
    memcpy(ours, theirs, CLR_MIN(given, size));
    return CLARET_OK;
}

claret_status clr_results_write(void *theirs, const void *ours, size_t size)
{
    size_t given;
    CLR_TRY(stated_size(&given, theirs));
    memset(theirs, 0, given);
    memcpy(theirs, ours, CLR_MIN(given, size));
    memcpy(theirs, &given, sizeof given);
    return CLARET_OK;
}
