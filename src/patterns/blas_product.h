/* Matrix products by OpenBLAS, as a command that a CPU's driver runs in its turn. */
#ifndef CLR_PATTERNS_BLAS_PRODUCT_H
#define CLR_PATTERNS_BLAS_PRODUCT_H

#include "memory/buffer.h"
#include "patterns/tuning/tuning.h"

#include <claret/array.h>

enum { CLR_LEFT, CLR_RIGHT, CLR_PRODUCT, CLR_BLAS_OPERANDS };

/* In bytes. A line is a row of the left operand or the product, and a column of the right. */
typedef struct clr_blas_operand {
    int64_t line_stride, element_stride, batch_strides[CLARET_MAX_DIMS];
} clr_blas_operand;

typedef struct clr_blas_product {
    claret_dtype dtype;
    bool is_gram; /* the right operand is the left one, transposed */
    int64_t rows, columns, depth;
    int batch_axes;
    int64_t batch_extents[CLARET_MAX_DIMS];
    clr_blas_operand operands[CLR_BLAS_OPERANDS];
} clr_blas_product;

/* Whether this device leaves products of this dtype to OpenBLAS. */
bool clr_blas_multiplies(const claret_device *device, const clr_tuning *tuning, claret_dtype dtype);
/* Whether it can read so many lines of `depth` elements with these strides. */
bool clr_blas_reads(int64_t lines, int64_t depth, int64_t line_stride, int64_t element_stride,
                    int64_t item);

/* The offsets are those of the first elements, within the buffers' roots. */
CLARET_MUST_USE claret_status clr_blas_multiply(claret_queue *queue,
                                                const clr_blas_product *product,
                                                claret_buffer *const *buffers,
                                                const int64_t *offsets, uint64_t bytes);

#endif
