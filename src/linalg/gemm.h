/* Products of stacks of matrices. */
#ifndef CLR_LINALG_GEMM_H
#define CLR_LINALG_GEMM_H

#include "array/array.h"

enum { CLR_BATCH, CLR_ROWS, CLR_COLUMNS };

/* c = a @ b. Each has these three axes, none empty, and one dtype; `c` is dense and apart. */
typedef struct clr_gemm {
    const claret_array *a, *b, *c;
} clr_gemm;

/* For any strides, and for bool, integers and float16. */
CLARET_MUST_USE claret_status clr_gemm_tiled(claret_queue *queue, const clr_gemm *gemm);

/* For float32, float64 and complex operands whose strides suit CLBlast. */
CLARET_MUST_USE claret_status clr_gemm_clblast(claret_queue *queue, const clr_gemm *gemm);
bool clr_suits_clblast(const claret_array *stack);

#endif
