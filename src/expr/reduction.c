/* NumPy's typing of reductions. Mean, var and std become sums that are finished by a division. */
#include "base/alloc.h"
#include "base/options.h"
#include "expr/reducer.h"
#include "expr/table.h"

#include <claret/ufunc.h>

/* Totals of float16 are kept in float32. */
static claret_dtype total_dtype(claret_dtype dtype)
{
    return dtype == CLARET_F16 ? CLARET_F32 : dtype;
}

claret_dtype clr_sum_dtype(claret_dtype dtype)
{
    if (clr_is_inexact(dtype)) return dtype;
    return claret_dtype_kind(dtype) == CLARET_KIND_UNSIGNED ? CLARET_U64 : CLARET_I64;
}

static void type_sum(clr_typed_reduction *typed, claret_dtype operand)
{
    claret_dtype dtype = typed->options.dtype ? typed->options.dtype : clr_sum_dtype(operand);
    typed->total = total_dtype(dtype);
    typed->result = dtype;
}

static claret_status type_moment(clr_typed_reduction *typed, claret_dtype operand, int64_t count)
{
    claret_dtype dtype = typed->options.dtype;
    if (dtype && !clr_is_inexact(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s needs a float or complex dtype, not %s",
                        claret_reduction_name(typed->how.combiner), claret_dtype_name(dtype));
    if (!dtype) dtype = clr_is_inexact(operand) ? operand : CLARET_F64;
    typed->how = (clr_reduction){CLARET_SUM, CLR_DIVIDE, (double)count, typed->how.axes};
    typed->total = total_dtype(dtype);
    typed->result = dtype;
    return CLARET_OK;
}

static bool gives_places(claret_reduction reduction)
{
    return reduction == CLARET_ARGMIN || reduction == CLARET_ARGMAX;
}

/* The number of elements behind each result. */
static int64_t count_reduced(claret_shape shape, uint32_t axes)
{
    int64_t count = 1;
    for (size_t axis = 0; axis < shape.ndim; axis++)
        if (axes >> axis & 1) count *= shape.dims[axis];
    return count;
}

claret_status clr_check_has_start(const clr_typed_reduction *typed, claret_op op, const char *name,
                                  claret_shape shape)
{
    if (typed->options.initial.kind || claret_op_identity(op).kind) return CLARET_OK;
    if (typed->options.where.kind)
        return clr_fail(CLARET_ERROR_VALUE, "%s has no identity, so where needs initial", name);
    if (count_reduced(shape, typed->how.axes)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s of no elements has no value; the shape is %s", name,
                    clr_shape_format(shape).text);
}

static claret_status type_selection(clr_typed_reduction *typed, claret_dtype operand,
                                    claret_shape shape)
{
    claret_reduction reduction = typed->how.combiner;
    const char *name = claret_reduction_name(reduction);
    bool is_test = reduction == CLARET_ANY || reduction == CLARET_ALL;
    if (typed->options.dtype) return clr_fail(CLARET_ERROR_TYPE, "%s takes no dtype", name);
    CLR_TRY(clr_check_has_start(typed, clr_combining_op(reduction), name, shape));
    claret_dtype dtype = is_test ? CLARET_BOOL : operand;
    typed->total = total_dtype(dtype);
    typed->result = gives_places(reduction) ? CLARET_I64 : dtype;
    return CLARET_OK;
}

/* The name of an option that was given, and that the reduction does not take; or else NULL. */
static const char *misplaced_option(claret_reduction reduction, const claret_reduce_options *given)
{
    if (reduction < CLARET_VAR && given->ddof != 0) return "ddof";
    if (reduction < CLARET_VAR && given->mean.kind) return "mean";
    if (gives_places(reduction) && given->where.kind) return "where";
    return (gives_places(reduction) || reduction >= CLARET_MEAN) && given->initial.kind ? "initial"
                                                                                        : NULL;
}

claret_status clr_type_reduction(clr_typed_reduction *out, claret_reduction reduction,
                                 claret_dtype dtype, claret_shape shape,
                                 const claret_reduce_options *options)
{
    const char *name = claret_reduction_name(reduction);
    if (!name) return clr_fail(CLARET_ERROR_VALUE, "%d is not a reduction", (int)reduction);
    CLR_TRY(clr_options_read(&out->options, sizeof out->options, options));
    if (!clr_is_number(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s does not take %s; use a view of one field", name,
                        claret_dtype_name(dtype));
    const char *misplaced = misplaced_option(reduction, &out->options);
    if (misplaced) return clr_fail(CLARET_ERROR_TYPE, "%s takes no %s", name, misplaced);
    if (out->options.dtype) CLR_TRY(clr_dtype_check(out->options.dtype));
    out->how = (clr_reduction){.combiner = reduction};
    CLR_TRY(clr_axes_mask(&out->how.axes, out->options.axes, shape.ndim));
    if (reduction >= CLARET_MEAN)
        return type_moment(out, dtype, count_reduced(shape, out->how.axes));
    if (reduction > CLARET_PROD) return type_selection(out, dtype, shape);
    type_sum(out, dtype);
    return CLARET_OK;
}

void clr_reduced_layout(clr_layout *out, const clr_layout *in, clr_reduction how, bool keepdims)
{
    out->ndim = 0;
    for (int axis = 0; axis < in->ndim; axis++) {
        bool reduced = how.axes >> axis & 1;
        if (reduced && !keepdims) continue;
        out->shape[out->ndim] = reduced ? 1 : in->shape[axis];
        out->strides[out->ndim++] = in->strides[axis];
    }
    /* NumPy's positions are in C order, whatever the operand's. */
    if (gives_places(how.combiner)) clr_layout_dense(out, clr_layout_shape(out), 1, NULL);
}

/* The nodes of one reduction's tree. After a failure, every step gives NULL. */
typedef struct held_nodes {
    claret_expr *nodes[32];
    size_t count;
    claret_status status;
} held_nodes;

#define STEP(b, function, ...)                                                                     \
    ((b)->status || ((b)->status = function(&(b)->nodes[(b)->count], __VA_ARGS__))                 \
         ? NULL                                                                                    \
         : (b)->nodes[(b)->count++])

static claret_expr *node_of(held_nodes *b, claret_value value)
{
    return STEP(b, clr_node_from_value, value);
}

static claret_expr *converted(held_nodes *b, claret_expr *node, claret_dtype dtype)
{
    return STEP(b, clr_convert, node, dtype);
}

/* Operands that the operation does not take are NULL. */
static claret_expr *applied(held_nodes *b, int op, claret_expr *x, claret_expr *y, claret_expr *z)
{
    claret_expr *const operands[] = {x, y, z};
    return STEP(b, clr_apply, (claret_op)op, operands, clr_operator_at(op)->arity);
}

static claret_expr *reduced(held_nodes *b, claret_expr *node, claret_dtype dtype, clr_reduction how,
                            bool keepdims)
{
    return STEP(b, clr_node_reduce, node, dtype, how, keepdims);
}

static claret_status finish(claret_expr **out, held_nodes *b, const claret_expr *result)
{
    *out = b->status ? NULL : claret_expr_retain(result);
    clr_nodes_release(b->nodes, b->count);
    return b->status;
}

claret_status clr_reduction_mask(claret_expr **out, claret_value where, claret_shape shape)
{
    held_nodes b = {0};
    claret_expr *mask = converted(&b, node_of(&b, where), CLARET_BOOL);
    if (mask &&
        ((size_t)mask->layout.ndim > shape.ndim || !clr_shape_fits(clr_node_shape(mask), shape)))
        b.status =
            clr_fail(CLARET_ERROR_VALUE, "where has shape %s, which does not fit shape %s",
                     clr_shape_format(clr_node_shape(mask)).text, clr_shape_format(shape).text);
    return finish(out, &b, mask);
}

claret_status clr_reduction_initial(claret_expr **out, claret_value initial, claret_dtype dtype)
{
    held_nodes b = {0};
    initial.dtype = 0; /* A number is converted on the host, which checks that it fits. */
    claret_expr *first = converted(&b, node_of(&b, initial), dtype);
    if (first && first->layout.ndim)
        b.status = clr_fail(CLARET_ERROR_VALUE, "initial must be one number, not of shape %s",
                            clr_shape_format(clr_node_shape(first)).text);
    return finish(out, &b, first);
}

/* NULL where every element counts. */
static claret_expr *mask_of(held_nodes *b, const claret_expr *operand,
                            const clr_typed_reduction *typed)
{
    if (!typed->options.where.kind) return NULL;
    return STEP(b, clr_reduction_mask, typed->options.where, clr_node_shape(operand));
}

static claret_expr *identity_of(held_nodes *b, claret_op op, claret_dtype dtype)
{
    bool has_all_bits = op == CLARET_OP_BITWISE_AND; /* Its -1 fits no unsigned dtype. */
    claret_value number = has_all_bits ? claret_value_int(0) : claret_op_identity(op);
    claret_expr *identity = converted(b, node_of(b, number), dtype);
    return has_all_bits ? applied(b, CLARET_OP_INVERT, identity, NULL, NULL) : identity;
}

static claret_expr *total_of(held_nodes *b, claret_expr *operand, const clr_typed_reduction *typed)
{
    const claret_reduce_options *options = &typed->options;
    claret_op op = clr_combining_op(typed->how.combiner);
    claret_expr *values = converted(b, operand, typed->total), *mask = mask_of(b, operand, typed);
    claret_expr *initial = NULL;
    if (options->initial.kind)
        initial = STEP(b, clr_reduction_initial, options->initial, typed->result);
    if (mask) {
        /* Those without an identity choose an element, so the initial value may come many times. */
        claret_expr *filler =
            claret_op_identity(op).kind ? identity_of(b, op, typed->total) : initial;
        values = applied(b, CLARET_OP_WHERE, mask, values, filler);
    }
    claret_expr *total = reduced(b, values, typed->result, typed->how, options->keepdims);
    return initial ? applied(b, op, initial, total, NULL) : total;
}

claret_status clr_build_total(claret_expr **out, claret_expr *operand,
                              const clr_typed_reduction *typed)
{
    held_nodes b = {0};
    return finish(out, &b, total_of(&b, operand, typed));
}

/* The sum of the values over their count less `ddof`, finished as `how` says. */
static claret_expr *average_of(held_nodes *b, claret_expr *values, claret_expr *mask,
                               claret_dtype result, clr_reduction how, double ddof, bool keepdims)
{
    how.divisor = CLR_MAX(how.divisor - ddof, 0);
    if (!mask) return reduced(b, values, result, how, keepdims);
    if (b->status) return NULL;
    clr_reduction plain = {.combiner = CLARET_SUM, .axes = how.axes};
    claret_expr *zero = node_of(b, claret_value_int(0));
    claret_expr *kept = applied(b, CLARET_OP_WHERE, mask, values, zero);
    if (!clr_shape_equal(clr_node_shape(mask), clr_node_shape(values))) {
        claret_expr *truth = converted(b, values, CLARET_BOOL); /* only lends its shape */
        mask = applied(b, CLARET_OP_WHERE, node_of(b, claret_value_bool(true)), mask, truth);
    }
    claret_expr *count = reduced(b, converted(b, mask, CLARET_I64), CLARET_I64, plain, keepdims);
    count = converted(b, count, clr_real_dtype(values->dtype));
    if (ddof != 0) {
        count = applied(b, CLARET_OP_SUBTRACT, count, node_of(b, claret_value_float(ddof)), NULL);
        count = applied(b, CLARET_OP_MAXIMUM, count, zero, NULL);
    }
    claret_expr *sum = reduced(b, kept, values->dtype, plain, keepdims);
    claret_expr *mean = applied(b, CLARET_OP_DIVIDE, sum, count, NULL);
    if (how.finish == CLR_DIVIDE_AND_ROOT) mean = applied(b, CLARET_OP_SQRT, mean, NULL, NULL);
    return converted(b, mean, result);
}

/* Two passes, as in NumPy: the mean, and then the squares of the distances from it. */
static claret_expr *spread_of(held_nodes *b, claret_expr *operand, const clr_typed_reduction *typed,
                              bool takes_root)
{
    const claret_reduce_options *options = &typed->options;
    claret_dtype total = typed->total;
    if (clr_is_complex(operand->dtype)) total = clr_complex_dtype(total);
    clr_reduction how = typed->how;
    claret_expr *values = converted(b, operand, total), *mask = mask_of(b, operand, typed);
    claret_expr *mean = options->mean.kind ? converted(b, node_of(b, options->mean), total)
                                           : average_of(b, values, mask, total, how, 0, true);
    claret_expr *distances = applied(b, CLARET_OP_SUBTRACT, values, mean, NULL);
    if (distances && !clr_shape_equal(clr_node_shape(distances), clr_node_shape(operand)))
        b->status = clr_fail(CLARET_ERROR_VALUE, "the mean's shape does not fit shape %s",
                             clr_shape_format(clr_node_shape(operand)).text);
    if (takes_root) how.finish = CLR_DIVIDE_AND_ROOT;
    return average_of(b, applied(b, CLR_OP_ABS_SQUARED, distances, NULL, NULL), mask,
                      clr_real_dtype(typed->result), how, options->ddof, options->keepdims);
}

static claret_expr *build(held_nodes *b, claret_reduction reduction, claret_expr *operand,
                          const claret_reduce_options *options)
{
    clr_typed_reduction typed;
    if (!operand) return NULL;
    b->status =
        clr_type_reduction(&typed, reduction, operand->dtype, clr_node_shape(operand), options);
    if (b->status) return NULL;
    if (reduction >= CLARET_VAR) return spread_of(b, operand, &typed, reduction == CLARET_STD);
    if (reduction != CLARET_MEAN) return total_of(b, operand, &typed);
    claret_expr *values = converted(b, operand, typed.total);
    return average_of(b, values, mask_of(b, operand, &typed), typed.result, typed.how, 0,
                      typed.options.keepdims);
}

claret_status claret_expr_reduce(claret_expr **out, claret_reduction reduction,
                                 claret_value operand, const claret_reduce_options *options)
{
    CLR_OUTPUT(out);
    held_nodes b = {0};
    return finish(out, &b, build(&b, reduction, node_of(&b, operand), options));
}
