/* A stage that is a matrix product, as a kernel of our own or as a call of OpenBLAS. */
#ifndef CLR_GRAPH_KERNELS_PRODUCT_H
#define CLR_GRAPH_KERNELS_PRODUCT_H

#include "graph/kernels/source.h"
#include "patterns/blas_product.h"

void clr_divide_product(clr_nest *nest);
/* The nest as CLR_LEFT or CLR_RIGHT is computed: with lanes along the axis that it lies along. */
clr_nest clr_operand_nest(const clr_nest *nest, int side);
/* Writes the loops of the stage, after its bodies. */
void clr_write_product(clr_text *text, const clr_nest *nest);

/* False if our own kernel has to run it. Otherwise the lists get the offsets and the blocks. */
bool clr_describe_for_blas(clr_blas_product *out, clr_parameter_lists *lists, const clr_nest *nest);

#endif
