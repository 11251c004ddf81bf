/* The device code that combines a reduction's elements. */
#ifndef CLR_EXPR_REDUCER_H
#define CLR_EXPR_REDUCER_H

#include "expr/tree.h"
#include "patterns/reduce.h"

/* All that the code depends on. */
typedef struct clr_reducer_kind {
    claret_reduction combiner;
    clr_finish finish;
    claret_dtype total, result; /* the first is also the dtype of the elements */
    bool fits_one_word;         /* a rank and a position take 32 bits each */
} clr_reducer_kind;

/* What a reduction keeps beside the value of a total. */
typedef enum clr_total_form { CLR_TOTAL_BARE, CLR_TOTAL_PLACED, CLR_TOTAL_SCALED } clr_total_form;

clr_reducer_kind clr_reducer_kind_of(clr_reduction reduction, claret_dtype total,
                                     claret_dtype result, claret_shape operand);
clr_reducer_kind clr_node_reducer(const claret_expr *reduction);

/* A number that differs between kinds. */
int clr_reducer_code(clr_reducer_kind kind);
clr_total_form clr_total_form_of(clr_reducer_kind kind);
int64_t clr_total_bytes(clr_reducer_kind kind);
claret_op clr_combining_op(claret_reduction combiner);
/* The combiner that reduces by an operation, or 0 if its operands cannot be reordered. */
claret_reduction clr_combiner_of(claret_op op);
const char *clr_combiner_name(claret_reduction combiner);

/* Appends the code of clr_reducer, with _r and that number after each of its names. */
void clr_write_named_reducer(clr_text *source, clr_reducer_kind kind);
/* The code for running totals, where a sum keeps the sign of a leading zero. */
clr_reducer clr_scanner_of(const claret_expr *reduction);

#endif
