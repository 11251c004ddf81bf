/* Lowering: trees become a list of steps for one kernel. The steps hold no values or addresses, so
 * they are the kernel's key. */
#ifndef CLR_EXPR_LOWER_H
#define CLR_EXPR_LOWER_H

#include "expr/tree.h"
#include "patterns/reduce.h"

enum { CLR_MOST_STEPS = 768, CLR_MOST_ARRAYS = CLR_MOST_OPERANDS - 4 };

typedef enum clr_step_kind {
    CLR_STEP_INPUT,  /* args[0] is its number */
    CLR_STEP_SCALAR, /* args[0] is its first word */
    CLR_STEP_CAST,
    CLR_STEP_APPLY,
    CLR_STEP_OUTPUT, /* of step args[0], to output args[1]; the last one to an output counts */
    CLR_STEP_TOTAL   /* step args[0] goes to a reduction; op is its clr_total_form */
} clr_step_kind;

/* What a reduction keeps beside the value of a total. */
typedef enum clr_total_form { CLR_TOTAL_BARE, CLR_TOTAL_PLACED, CLR_TOTAL_SCALED } clr_total_form;

typedef struct clr_step {
    uint8_t kind, dtype;
    uint16_t op, args[CLR_MOST_ARITY];
} clr_step;

/* Nodes whose values are already in arrays. */
typedef struct clr_known {
    const claret_expr *node;
    claret_array *array;
} clr_known;

typedef struct clr_lowered_counts {
    size_t steps, inputs, outputs, scalars, seen;
} clr_lowered_counts;

typedef struct clr_lowered {
    const clr_known *known;
    size_t known_count;
    clr_lowered_counts count;
    clr_step steps[CLR_MOST_STEPS];
    const claret_array *inputs[CLR_MOST_OPERANDS], *outputs[CLR_MOST_ARRAYS];
    const claret_array *last_target;
    uint16_t output_values[CLR_MOST_ARRAYS];
    uint64_t scalars[CLR_MOST_SCALARS];
    struct {
        const claret_expr *node;
        uint16_t step;
    } seen[CLR_MOST_STEPS];
    /* After a first store or a total that did not fit: a node that must be in an array first. */
    const claret_expr *blocker;
} clr_lowered;

void clr_lower_start(clr_lowered *kernel, const clr_known *known, size_t known_count);
/* Adds target[...] = value, to follow the stores already there; the dtypes are equal. False when it
 * needs a kernel of its own, which leaves the earlier stores as they were. */
bool clr_lower_store(clr_lowered *kernel, const claret_array *target, const claret_expr *value);
/* Makes the kernel the elementwise part of a reduction node. */
bool clr_lower_total(clr_lowered *kernel, const claret_expr *reduction);

/* Makes the kernel's outputs these nodes' values, with no arrays behind them. */
bool clr_lower_values(clr_lowered *kernel, const claret_expr *const *nodes, size_t count);

/* A float as a kernel receives it: the bits of a double for 64-bit parts, or else of a float. */
uint64_t clr_float_bits(double value, claret_dtype dtype);

clr_snippet clr_lowered_snippet(const clr_lowered *kernel);
clr_reducer clr_reducer_of(const claret_expr *reduction);
/* The same for running totals, where a sum keeps the sign of a leading zero. */
clr_reducer clr_scanner_of(const claret_expr *reduction);
bool clr_reduction_needs_position(const claret_expr *reduction);
clr_total_form clr_total_form_of(const claret_expr *reduction);

#endif
