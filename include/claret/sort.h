/* Stable sorts in NumPy's order: NaN comes last, and -0.0 equals 0.0. Complex numbers go by their
 * real and then their imaginary parts. */
#ifndef CLARET_SORT_H
#define CLARET_SORT_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_sort_options {
    size_t size;
    claret_axes axis; /* one; default: the last */
    bool flatten;     /* all elements in C order, giving one dimension */
    bool descending;  /* equal keys still keep their order, and NaN is still last */
    int key_bits;     /* only this many low bits of an integer key count, read as unsigned */
} claret_sort_options;

CLARET_CALL claret_sort(claret_array **out, claret_queue *queue, claret_value keys,
                        const claret_sort_options *options);
/* The indices that sort, as int64. */
CLARET_CALL claret_argsort(claret_array **out, claret_queue *queue, claret_value keys,
                           const claret_sort_options *options);

/* Sorts arrays of the keys' shape, and of any dtypes, in the keys' order. `sorted` receives one for
 * each of them; `sorted_keys` may be NULL. */
CLARET_CALL claret_sort_by_key(claret_array **sorted_keys, claret_array **sorted,
                               claret_queue *queue, claret_value keys, claret_arrays carried,
                               const claret_sort_options *options);

/* The indices that sort by the last key, and where that is equal by the one before, and so on. The
 * keys have one shape; the default axis is the last. */
CLARET_CALL claret_lexsort(claret_array **out, claret_queue *queue, claret_values keys,
                           claret_axes axis);

typedef struct claret_partition_options {
    size_t size;
    claret_axes axis; /* one; default: the last */
    bool flatten;     /* all elements in C order, giving one dimension */
} claret_partition_options;

/* A copy in which the place of each of `count` ranks holds what a sort would put there, with
 * nothing greater before it and nothing less after it. Negative ranks count from the end. */
CLARET_CALL claret_partition(claret_array **out, claret_queue *queue, claret_value operand,
                             const int64_t *ranks, size_t count,
                             const claret_partition_options *options);
/* The indices that do so, as int64. */
CLARET_CALL claret_argpartition(claret_array **out, claret_queue *queue, claret_value operand,
                                const int64_t *ranks, size_t count,
                                const claret_partition_options *options);

CLARET_END_DECLS

#endif
