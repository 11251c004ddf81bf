/* Packing truth values eight to a byte, and unpacking them, as NumPy does. Both are deferred. */
#ifndef CLARET_BITS_H
#define CLARET_BITS_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_bits_options {
    size_t size;
    claret_axes axis; /* one; default: all elements in C order, giving one dimension */
    bool little;      /* the first of eight is the lowest bit; default: the highest */
} claret_bits_options;

/* Gives uint8, with a bit set for each integer or bool that is not zero. The last byte along the
 * axis is filled up with zeros. */
CLARET_CALL claret_packbits(claret_array **out, claret_queue *queue, claret_value operand,
                            const claret_bits_options *options);
/* Gives eight uint8 of 0 or 1 for each uint8 of the operand. */
CLARET_CALL claret_unpackbits(claret_array **out, claret_queue *queue, claret_value operand,
                              const claret_bits_options *options);

CLARET_END_DECLS

#endif
