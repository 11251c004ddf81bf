/* The sort pattern: a stable sort of each row of a dense array. */
#ifndef CLR_PATTERNS_SORT_SORT_H
#define CLR_PATTERNS_SORT_SORT_H

#include "patterns/skeleton.h"

/* Arrays are in C order, and rows run along the last axis. */
typedef struct clr_sort_job {
    const claret_array *keys; /* bool, integers or floats */
    bool keys_are_spare;      /* they may be overwritten, and serve as the result */
    bool descending;
    int key_bits; /* 0 for all */

    /* At most one of these two goes along with the keys. */
    const claret_array *values; /* see clr_sort_can_carry */
    claret_dtype positions;     /* uint32 or int64: the keys' places in their rows */
} clr_sort_job;

bool clr_sort_can_carry(claret_dtype dtype);
/* The longest row that a network sorts at once, without scratch. */
int clr_sort_short_row(const clr_tuning *tuning, int key_bytes);

/* Kernels that order elements see them as unsigned integers, and floats by their exponent's bits.
 */
static inline const char *clr_unsigned_type(int bytes)
{
    return bytes == 1 ? "uchar" : bytes == 2 ? "ushort" : bytes == 4 ? "uint" : "ulong";
}

static inline int clr_exponent_bits(claret_dtype dtype)
{
    return dtype == CLARET_F16 ? 5 : dtype == CLARET_F32 ? 8 : dtype == CLARET_F64 ? 11 : 0;
}

/* `*values` is NULL when nothing goes along. */
CLARET_MUST_USE claret_status clr_sort(claret_array **keys, claret_array **values,
                                       claret_queue *queue, const clr_sort_job *job);

#endif
