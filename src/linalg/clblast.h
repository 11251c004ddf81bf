/* The few functions of CLBlast that are used, from a library opened at run time. */
#ifndef CLR_LINALG_CLBLAST_H
#define CLR_LINALG_CLBLAST_H

#include "driver/opencl.h"

#include <claret/dtype.h>
#include <claret/queue.h>

/* A row-major operand, in elements. */
typedef struct clr_blast_matrix {
    cl_mem memory;
    size_t offset, leading, batch_stride;
    bool transposed;
} clr_blast_matrix;

typedef struct clr_blast_product {
    claret_dtype dtype;
    size_t batches, rows, columns, depth;
    clr_blast_matrix a, b, c;
    bool batched;     /* Without it, only the first product of the stack is done. */
    bool accumulates; /* The product is added to what `c` holds. */
    cl_mem scratch;   /* optional */
} clr_blast_product;

/* Says what to install when it fails. The others need it first. */
CLARET_MUST_USE claret_status clr_blast_load(void);

/* CLBlast keeps its programs, and so their contexts, until it is told to forget them all. */
void clr_blast_forget(void);
/* How often it has been. */
uint64_t clr_blast_era(void);

/* These two give OpenCL's codes, or CLBlast's own. The bytes are for the first product. */
cl_int clr_blast_scratch_bytes(size_t *bytes, const clr_blast_product *product,
                               cl_command_queue queue);
cl_int clr_blast_enqueue(const clr_blast_product *product, cl_command_queue queue, cl_event *event);

/* CLBlast builds a routine at its first use, which takes seconds. This makes that use on a queue of
 * its own, and not under the lock that every thread's commands need. */
CLARET_MUST_USE claret_status clr_blast_build(const claret_queue *queue,
                                              const clr_blast_product *product);

#endif
