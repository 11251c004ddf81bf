/* Lowering: trees become a list of steps for a pattern's snippet. The steps hold no values or
 * addresses, so they are the kernel's key. */
#ifndef CLR_EXPR_LOWER_H
#define CLR_EXPR_LOWER_H

#include "expr/reducer.h"

enum { CLR_MOST_STEPS = 768, CLR_MOST_ARRAYS = CLR_MOST_OPERANDS - 4 };

typedef enum clr_step_kind {
    CLR_STEP_INPUT,  /* args[0] is its number */
    CLR_STEP_SCALAR, /* args[0] is its first word */
    CLR_STEP_CAST,
    CLR_STEP_APPLY,
    CLR_STEP_OUTPUT, /* of step args[0], to output args[1] */
    CLR_STEP_TOTAL   /* step args[0] goes to a running total; op is its clr_total_form */
} clr_step_kind;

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
    size_t steps, inputs, scalars, seen;
} clr_lowered_counts;

typedef struct clr_lowered {
    const clr_known *known;
    size_t known_count;
    clr_lowered_counts count;
    clr_step steps[CLR_MOST_STEPS];
    const claret_array *inputs[CLR_MOST_OPERANDS];
    uint64_t scalars[CLR_MOST_SCALARS];
    struct {
        const claret_expr *node;
        uint16_t step;
    } seen[CLR_MOST_STEPS];
    /* After trees that did not fit: a node that must be in an array first. */
    const claret_expr *blocker;
} clr_lowered;

void clr_lower_start(clr_lowered *kernel, const clr_known *known, size_t known_count);
/* Makes the kernel the elementwise part of a reduction node, which has no positions. */
bool clr_lower_total(clr_lowered *kernel, const claret_expr *reduction);

/* Makes the kernel's outputs these nodes' values, with no arrays behind them. */
bool clr_lower_values(clr_lowered *kernel, const claret_expr *const *nodes, size_t count);

/* A float as a kernel receives it: the bits of a double for 64-bit parts, or else of a float. */
static inline uint64_t clr_float_bits(double value, claret_dtype dtype)
{
    union {
        double wide;
        float narrow;
        uint64_t wide_bits;
        uint32_t narrow_bits;
    } number = {value};
    if (clr_real_dtype(dtype) == CLARET_F64) return number.wide_bits;
    number.narrow = (float)value;
    return number.narrow_bits;
}

clr_snippet clr_lowered_snippet(const clr_lowered *kernel);

#endif
