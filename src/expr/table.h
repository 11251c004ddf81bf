/* The operator table: each operation's names, typing rule and device code. */
#ifndef CLR_EXPR_TABLE_H
#define CLR_EXPR_TABLE_H

#include "expr/tree.h"

/* Rows that only the typing rules choose, after the public ones. */
enum {
    CLR_OP_LAST_PUBLIC = CLARET_OP_XLOG1PY,
    CLR_OP_POWER_BY_SCALAR,
    CLR_OP_ABS_SQUARED,
    CLR_OP_INDEX_TO_OFFSET, /* of an index, an extent and a stride; it never leaves the axis */
    CLR_OP_END
};

/* The one dtype to which an operation's operands are converted. */
typedef enum clr_operand_rule {
    CLR_COMMON,      /* their promotion */
    CLR_NO_BOOL,     /* the same, with bool as int8 */
    CLR_INEXACT,     /* the smallest float that holds each */
    CLR_TRUE_DIVIDE, /* their promotion, with integers as float64 */
    CLR_DOUBLE,      /* float64, or complex128 if any is complex */
    CLR_SCALING,     /* the smallest float that holds the first; the second must be an integer */
    CLR_NO_HALF,     /* as CLR_INEXACT, with float16 as float32 */
    CLR_AS_COMPLEX,  /* the smallest complex dtype that holds each */
    CLR_TRUTH,       /* bool */
    CLR_CONDITION    /* bool for the first, and the promotion of the rest */
} clr_operand_rule;

typedef enum clr_result_rule {
    CLR_SAME,
    CLR_GIVES_BOOL,
    CLR_GIVES_UINT8,
    CLR_GIVES_INT32,
    CLR_GIVES_REAL,
    CLR_GIVES_COMPLEX
} clr_result_rule;

/* Code is an expression in which $0, $1 and $2 are the operands, $T is their type, $R its real
 * type, and $U an unsigned type at least as wide as it and as uint. Helpers, named clr_NAME_$T, are
 * in integer.cl, real.cl and complex.cl; those named claret_NAME are in program/headers/special.
 * Code that holds $= is a statement over whole arrays of lanes, of which $= is the result. No code
 * means no such operation. */
typedef struct clr_operator {
    const char *name, *alias;
    size_t arity;
    clr_operand_rule operands;
    clr_result_rule result;
    const char *for_bool, *for_integer, *for_float, *for_complex;
} clr_operator;

/* NULL past the table. */
const clr_operator *clr_operator_at(int op);
const char *clr_operator_code(const clr_operator *row, claret_dtype dtype);

/* These give 0 for a name that is not one. */
claret_op clr_find_op(const char *name, size_t length);
claret_reduction clr_find_reduction(const char *name, size_t length);

#endif
