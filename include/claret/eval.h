/* NumPy-style text, run as fused kernels.
 *
 * Statements are separated by newlines or semicolons:
 *     name = expression         a new array
 *     name[...] = expression    in place; also name[1:] = ..., name[mask] = ..., name += ...
 *     name, name = a, b         the right side first; also name[0], name[1] = ...
 *     expression                only as the last statement
 * normal(0, 1, n) draws from claret_generator_default, and rng.normal(0, 1, n) from an argument.
 * A text with a mistake leaves its arguments as they were, even where the mistake is in the data,
 * as with an index out of range. Only a failure of the device or of memory can leave part done. */
#ifndef CLARET_EVAL_H
#define CLARET_EVAL_H

#include <claret/value.h>

CLARET_BEGIN_DECLS

/* Gives the last statement's value; other names are temporaries. As in NumPy, a bare name or slice
 * is a view, not a copy. `out` may be NULL for a text that works in place. */
CLARET_CALL claret_eval(claret_array **out, claret_queue *queue, const char *text,
                        claret_args args);

/* The same for a value of one element, which these wait for: see claret_read_double. */
CLARET_CALL claret_eval_double(double *out, claret_queue *queue, const char *text,
                               claret_args args);
CLARET_CALL claret_eval_integer(int64_t *out, claret_queue *queue, const char *text,
                                claret_args args);

/* Gives every name that the text assigns or writes to, in order of first assignment, except those
 * that start with an underscore. A last bare expression comes last, under the name "". */
CLARET_CALL claret_eval_all(claret_bundle **out, claret_queue *queue, const char *text,
                            claret_args args);

CLARET_END_DECLS

#endif
