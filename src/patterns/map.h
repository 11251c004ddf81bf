/* The map pattern, and the copy built on it. */
#ifndef CLR_PATTERNS_MAP_H
#define CLR_PATTERNS_MAP_H

#include "patterns/skeleton.h"

/* Runs the snippet for each element of the outputs, which have one shape and do not overlap each
 * other. Inputs come first in `arrays`; they broadcast, and are read as they were before the call.
 */
CLARET_MUST_USE claret_status clr_map(claret_queue *queue, const clr_snippet *snippet,
                                      const claret_array *const *arrays, size_t input_count,
                                      size_t count);

/* The same, but the snippet may also take each element's position. There may be no outputs, for a
 * snippet that takes the position and writes through its pointers; what those reach is not
 * protected from overlap. */
CLARET_MUST_USE claret_status clr_map_elements(claret_queue *queue, const clr_elements *elements,
                                               const claret_array *const *outputs, size_t count);

/* The same, for operands known not to overlap. Without outputs, the last input has the shape. */
CLARET_MUST_USE claret_status clr_map_operands(claret_queue *queue, const clr_snippet *snippet,
                                               const clr_operand *operands, size_t input_count,
                                               size_t count);

/* target[...] = source, for one dtype of any kind. They may overlap. */
CLARET_MUST_USE claret_status clr_copy(claret_queue *queue, const claret_array *target,
                                       const claret_array *source);
/* A dense copy with its axes in the source's order. */
CLARET_MUST_USE claret_status clr_snapshot(claret_array **out, claret_queue *queue,
                                           const claret_array *source);

typedef struct clr_protected {
    claret_array *arrays[CLR_MOST_OPERANDS];
    size_t count;
} clr_protected;

/* Points the operands of inputs that the outputs would overwrite at snapshots instead. */
CLARET_MUST_USE claret_status clr_protect_inputs(clr_protected *copies, clr_operand *operands,
                                                 claret_queue *queue, const clr_elements *elements,
                                                 const claret_array *const *outputs, size_t count);
void clr_protected_free(clr_protected *copies);

enum { CLR_WIDEST_UNIT = 16 };
/* Names the OpenCL C type that moves so many bytes, which is a power of two up to CLR_WIDEST_UNIT.
 */
const char *clr_unit_type(int64_t bytes);
/* Fills an array whose elements' size is their alignment, up to CLR_WIDEST_UNIT bytes. */
CLARET_MUST_USE claret_status clr_fill_unit(claret_queue *queue, const claret_array *target,
                                            const void *element);
/* Sets every byte of a dense array to zero. */
CLARET_MUST_USE claret_status clr_clear(claret_queue *queue, const claret_array *target);
CLARET_MUST_USE claret_status clr_allocate_zeroed(claret_array **out, claret_queue *queue,
                                                  claret_dtype dtype, claret_shape shape);

#endif
