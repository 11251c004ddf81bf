/* Map, reduce, scan, sort and histogram, around the caller's own snippets of OpenCL C.
 *
 * A pattern belongs to no device. Its kernels are built when first run, and cached by content, so a
 * snippet that does not compile fails then. */
#ifndef CLARET_PATTERN_H
#define CLARET_PATTERN_H

#include <claret/kernel.h>
#include <claret/view.h>

CLARET_BEGIN_DECLS

typedef struct claret_pattern claret_pattern;

typedef enum claret_pattern_kind {
    CLARET_PATTERN_MAP = 0,      /* operation */
    CLARET_PATTERN_REDUCE = 1,   /* dtype, input, combine, neutral */
    CLARET_PATTERN_SCAN = 2,     /* dtype, input, combine, neutral, output; optionally segment */
    CLARET_PATTERN_SORT = 3,     /* dtype, key */
    CLARET_PATTERN_HISTOGRAM = 4 /* bin; optionally dtype and weight */
} claret_pattern_kind;

/* A type that the preamble defines, and the dtype whose layout it has. */
typedef struct claret_type_name {
    const char *name;
    claret_dtype dtype;
} claret_type_name;

typedef struct claret_type_names {
    size_t count;
    const claret_type_name *items;
} claret_type_names;

#define CLARET_TYPE_NAMES(...) CLARET_LIST(claret_type_names, claret_type_name, __VA_ARGS__)

/* Snippets see the parameters, the index `i` and the length `n` (in a scan also `N`), except that
 * `combine` sees only `a` and `b`, and `neutral` nothing. An array is indexed as if it were dense
 * and in C order. The texts are copied. */
typedef struct claret_pattern_spec {
    size_t size;
    claret_pattern_kind kind;
    const char *name;       /* in messages and profiles */
    const char *parameters; /* "float a, const float *x, float *y" */
    claret_dtype dtype;     /* of the totals, the keys or the weights */

    /* Statements, in which `continue` skips the rest. */
    const char *operation;
    const char *output; /* also sees item, prev_item and last_item */
    /* Expressions. */
    const char *input;
    const char *combine; /* associative; `a` comes before `b` */
    const char *neutral; /* default, only for a + b, a | b, a ^ b and a || b: 0 */
    const char *segment; /* true where a new one starts */
    const char *key;
    const char *bin; /* one that is out of range is skipped */
    const char *weight;
    bool ordered; /* a reduction's `combine` does not commute */

    /* Statements for each element. What `before` declares is seen by every snippet but `output`,
     * `combine` and `neutral`. `after` follows a map's operation, even one that was cut short. */
    const char *before, *after;

    const char *preamble; /* functions, types and macros; it may include files */
    claret_strings defines, include_folders;
    const char *flags;        /* these three as in claret_program_options */
    claret_dtypes structs;    /* to declare, besides those in `parameters` and `dtype` */
    claret_type_names types;  /* for `parameters` and `dtype`; these are not declared again */
    claret_dtype index_dtype; /* of `i` and `n`: an integer of 32 or 64 bits; default: int64 */
} claret_pattern_spec;

CLARET_CALL claret_pattern_create(claret_pattern **out, const claret_pattern_spec *spec);
CLARET_API claret_pattern *claret_pattern_retain(claret_pattern *pattern);
CLARET_API void claret_pattern_release(claret_pattern *pattern);

/* The pattern owns it, and later releases may append fields. */
typedef struct claret_pattern_info {
    claret_pattern_kind kind;
    const char *name;
    const char *declaration; /* "axpy(float a, global const float *x, global float *y)" */
    size_t parameter_count;
    claret_dtype dtype;
    const char *source; /* the preamble, and the snippets in their functions */
} claret_pattern_info;

CLARET_API const claret_pattern_info *claret_pattern_describe(const claret_pattern *pattern);
/* NULL past the end. */
CLARET_API const claret_parameter *claret_pattern_parameter(const claret_pattern *pattern,
                                                            size_t index);

/* As Python's range: nothing wraps, and nothing is clipped. */
typedef struct claret_range {
    int64_t start, stop, step;
} claret_range;

typedef struct claret_pattern_options {
    size_t size;
    claret_events after;  /* a barrier before the work */
    claret_event **event; /* a marker after it, with the work's times */
    /* `n`; default: the number of elements in the first array argument. That is refused where it
     * may be wrong, as when another array that is written at `i` has another size. */
    const int64_t *length;
    /* The values of `i`, by at most one of these; default: from 0 up to n. */
    const claret_range *range;
    const claret_index *slice; /* of n elements, from claret_slice */
    /* For a sort, as in claret_sort_options. */
    bool descending;
    int key_bits;
} claret_pattern_options;

/* Arguments are matched and checked as claret_launch does it. A NULL queue is that of the first
 * array. Each call takes a pattern of its own kind. */

CLARET_CALL claret_pattern_map(claret_pattern *pattern, claret_queue *queue, claret_args args,
                               const claret_pattern_options *options);

/* Gives an array without dimensions. */
CLARET_CALL claret_pattern_reduce(claret_array **out, claret_pattern *pattern, claret_queue *queue,
                                  claret_args args, const claret_pattern_options *options);
/* The target has one element, of the pattern's dtype. */
CLARET_CALL claret_pattern_reduce_into(claret_array *target, claret_pattern *pattern,
                                       claret_queue *queue, claret_args args,
                                       const claret_pattern_options *options);

/* `input` and `segment` see memory as it was before any `output` ran. */
CLARET_CALL claret_pattern_scan(claret_pattern *pattern, claret_queue *queue, claret_args args,
                                const claret_pattern_options *options);

/* Stable. Each carried array has an element for each key, and `sorted` receives a new array of one
 * dimension for each. `sorted_keys` may be NULL. */
CLARET_CALL claret_pattern_sort(claret_array **sorted_keys, claret_array **sorted,
                                claret_pattern *pattern, claret_queue *queue, claret_args args,
                                claret_arrays carried, const claret_pattern_options *options);

/* Adds to `bins`, which are numbered in C order. They are real numbers of four or eight bytes, and
 * with a weight they have the pattern's dtype. */
CLARET_CALL claret_pattern_histogram(claret_array *bins, claret_pattern *pattern,
                                     claret_queue *queue, claret_args args,
                                     const claret_pattern_options *options);

CLARET_END_DECLS

#endif
