/* Typed expression trees. Nodes never change, and may be shared. */
#ifndef CLR_EXPR_TREE_H
#define CLR_EXPR_TREE_H

#include "array/array.h"

#include <claret/expr.h>

enum { CLR_MOST_ARITY = 3, CLR_MOST_DEPTH = 2000 };

__extension__ typedef __int128 clr_integer;

/* A number on the host. Its node's dtype says which members count. */
typedef struct clr_number {
    clr_integer integer; /* bool too; a plain one may be too large for any dtype */
    double real, imag;
} clr_number;

typedef enum clr_node_kind {
    CLR_NODE_ARRAY,
    CLR_NODE_NUMBER,
    CLR_NODE_POSITION,
    CLR_NODE_CAST,
    CLR_NODE_APPLY,
    CLR_NODE_REDUCE,
    /* These are only statements of the graph. */
    CLR_NODE_GATHER,
    CLR_NODE_DRAW
} clr_node_kind;

/* What a reduction does with its total. */
typedef enum clr_finish { CLR_AS_IT_IS, CLR_DIVIDE, CLR_DIVIDE_AND_ROOT } clr_finish;

typedef struct clr_reduction {
    /* Never mean, var or std, which are sums that are finished. See clr_combiner_of for others. */
    claret_reduction combiner;
    clr_finish finish;
    double divisor;
    uint32_t axes;
} clr_reduction;

struct claret_expr {
    clr_refs refs;
    clr_node_kind kind;
    claret_dtype dtype;
    bool plain;         /* a number that takes the precision of what it meets */
    bool literal;       /* a number written in a text, which a kernel may depend on */
    bool scalar;        /* an array that holds one of NumPy's scalars, which no write may change */
    bool has_exponents; /* it is a doubtful power, or has one below it */
    int depth;
    int op; /* a row of the operator table */
    size_t arity;
    claret_expr *operands[CLR_MOST_ARITY];
    claret_queue *queue; /* of the first array below, which keeps it alive */
    union {
        claret_array *array;
        clr_number number;
        clr_reduction reduction;
    } as;
    clr_layout layout; /* the shape, with strides that give a result's order in memory */
};

/* Constructors lend their operands, and check only depth and broadcasting. */
CLARET_MUST_USE claret_status clr_node_from_value(claret_expr **out, claret_value value);
/* An array's or an expression's, and otherwise NULL. */
claret_queue *clr_value_queue(claret_value value);
CLARET_MUST_USE claret_status clr_node_array(claret_expr **out, const claret_array *array);
CLARET_MUST_USE claret_status clr_node_number(claret_expr **out, claret_dtype dtype, bool plain,
                                              clr_number number);
/* An int64 whose value is each element's offset in `counting`. Only the graph can compute it. */
CLARET_MUST_USE claret_status clr_node_position(claret_expr **out, const clr_layout *counting);
CLARET_MUST_USE claret_status clr_node_elementwise(claret_expr **out, clr_node_kind kind, int op,
                                                   claret_dtype dtype, claret_expr *const *operands,
                                                   size_t arity);
CLARET_MUST_USE claret_status clr_node_reduce(claret_expr **out, claret_expr *operand,
                                              claret_dtype dtype, clr_reduction reduction,
                                              bool keepdims);

typedef struct clr_operand_type {
    claret_dtype dtype;
    bool plain;
} clr_operand_type;

/* The dtype in which an operation takes its operands, and that of its result. */
typedef struct clr_typing {
    claret_dtype operands, result;
} clr_typing;

/* `types` has one for each operand. */
CLARET_MUST_USE claret_status clr_type_operation(clr_typing *out, claret_op op,
                                                 const clr_operand_type *types);

/* A row of the operator table, the dtypes of its operands, and that of its result. */
typedef struct clr_single_step {
    uint8_t op, first, others, result;
} clr_single_step;

/* What clr_apply makes of operands of these numbers' dtypes, where it just converts them and makes
 * one node, provided that each plain integer fits. Otherwise the result is 0. */
clr_single_step clr_type_single_step(claret_op op, const clr_operand_type *types, size_t arity);

/* A caller's number and the dtype that it has when it is plain, or 0 for any other value. */
static inline claret_dtype clr_plain_number(clr_number *out, const claret_value *value)
{
    *out = (clr_number){0};
    switch (value->kind) {
    case CLARET_VALUE_BOOL: out->integer = value->as.integer != 0; return CLARET_BOOL;
    case CLARET_VALUE_INT: out->integer = value->as.integer; return CLARET_I64;
    case CLARET_VALUE_UINT:
        out->integer = value->as.natural;
        return out->integer > INT64_MAX ? CLARET_U64 : CLARET_I64;
    case CLARET_VALUE_FLOAT: out->real = value->as.parts[0]; return CLARET_F64;
    case CLARET_VALUE_COMPLEX:
        *out = (clr_number){0, value->as.parts[0], value->as.parts[1]};
        return CLARET_C128;
    default: return 0;
    }
}

/* A reduction's operand is converted to `total`. For var and std, this describes the mean. */
typedef struct clr_typed_reduction {
    claret_reduce_options options;
    claret_dtype total, result;
    clr_reduction how;
} clr_typed_reduction;

CLARET_MUST_USE claret_status clr_type_reduction(clr_typed_reduction *out,
                                                 claret_reduction reduction, claret_dtype dtype,
                                                 claret_shape shape,
                                                 const claret_reduce_options *options);
/* The dtype of a sum or a product of this dtype. */
claret_dtype clr_sum_dtype(claret_dtype dtype);
/* Fails if a result may have no elements, and there is neither an identity nor an initial value. */
CLARET_MUST_USE claret_status clr_check_has_start(const clr_typed_reduction *typed, claret_op op,
                                                  const char *name, claret_shape shape);
/* The tree of a reduction other than mean, var and std, with its where and its initial. */
CLARET_MUST_USE claret_status clr_build_total(claret_expr **out, claret_expr *operand,
                                              const clr_typed_reduction *typed);
/* These convert and check those two options. */
CLARET_MUST_USE claret_status clr_reduction_mask(claret_expr **out, claret_value where,
                                                 claret_shape shape);
CLARET_MUST_USE claret_status clr_reduction_initial(claret_expr **out, claret_value initial,
                                                    claret_dtype dtype);
/* Gives the shape of a reduction's result, with strides that give its order in memory. */
void clr_reduced_layout(clr_layout *out, const clr_layout *in, clr_reduction how, bool keepdims);

/* These follow NumPy's typing. */
CLARET_MUST_USE claret_status clr_apply(claret_expr **out, claret_op op,
                                        claret_expr *const *operands, size_t arity);
CLARET_MUST_USE claret_status clr_apply_values(claret_expr **out, claret_op op,
                                               claret_values operands);
/* Gives the node itself, retained, when it has that dtype and is not plain. */
CLARET_MUST_USE claret_status clr_convert(claret_expr **out, claret_expr *node, claret_dtype dtype);
CLARET_MUST_USE claret_status clr_round(claret_expr **out, claret_expr *node, int64_t decimals);
/* Python's operators on plain numbers. Leaves `*out` NULL for anything else. */
CLARET_MUST_USE claret_status clr_fold(claret_expr **out, claret_op op,
                                       claret_expr *const *operands, size_t arity);
/* A plain integer, as int64 or else uint64 where it must stand alone. */
CLARET_MUST_USE claret_status clr_node_plain_integer(claret_expr **out, clr_integer value);
/* Rounds or truncates a plain number as NumPy's scalar type `to` would. */
CLARET_MUST_USE claret_status clr_convert_plain(clr_number *number, claret_dtype from,
                                                claret_dtype to);
bool clr_integer_fits(clr_integer value, claret_dtype dtype);
/* The nearest value that an inexact dtype, or its parts, can hold. */
double clr_round_to(double value, claret_dtype dtype);

/* NumPy's rule for out= and +=. */
CLARET_MUST_USE claret_status clr_check_in_place(const claret_expr *value, claret_op op,
                                                 claret_dtype dtype, claret_shape shape);

/* Whether it is a power of integers whose exponents, which are on the device, could be negative. */
bool clr_is_doubtful_power(const claret_expr *node);
#define clr_fail_negative_power()                                                                  \
    clr_fail(CLARET_ERROR_VALUE, "integers cannot be raised to negative powers")

CLARET_MUST_USE claret_status clr_check_float64(const claret_queue *queue);

/* Whether running the tree reads memory that `array` covers. True may be cautious. */
bool clr_node_reads(const claret_expr *node, const claret_array *array);

/* Whether NumPy would have a scalar here, and not an array of no dimensions. */
static inline bool clr_node_is_scalar(const claret_expr *node)
{
    return node->kind == CLR_NODE_ARRAY ? node->scalar : !node->layout.ndim;
}

static inline claret_shape clr_node_shape(const claret_expr *node)
{
    return clr_layout_shape(&node->layout);
}

static inline void clr_nodes_release(claret_expr **nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        claret_expr_release(nodes[i]);
}

#endif
