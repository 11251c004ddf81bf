/* NumPy's typing of reductions. Mean, var and std become sums that are finished by a division. */
#include "base/alloc.h"
#include "base/options.h"
#include "expr/table.h"

typedef struct reduction_request {
    claret_reduction reduction;
    claret_reduce_options options;
    uint32_t axes;
    int64_t count; /* of the elements behind each result */
} reduction_request;

/* Totals of float16 are kept in float32. */
static claret_dtype total_dtype(claret_dtype dtype)
{
    return dtype == CLARET_F16 ? CLARET_F32 : dtype;
}

static claret_status reduce_as(claret_expr **out, claret_expr *operand, claret_dtype total,
                               claret_dtype result, clr_reduction reduction, bool keepdims)
{
    claret_expr *converted;
    CLR_TRY(clr_convert(&converted, operand, total));
    claret_status status = clr_node_reduce(out, converted, result, reduction, keepdims);
    claret_expr_release(converted);
    return status;
}

static claret_status build_sum(claret_expr **out, claret_expr *operand,
                               const reduction_request *asked)
{
    claret_dtype dtype = asked->options.dtype ? asked->options.dtype : operand->dtype;
    if (!asked->options.dtype && !clr_is_inexact(dtype))
        dtype = claret_dtype_kind(dtype) == CLARET_KIND_UNSIGNED ? CLARET_U64 : CLARET_I64;
    clr_reduction reduction = {.combiner = asked->reduction, .axes = asked->axes};
    return reduce_as(out, operand, total_dtype(dtype), dtype, reduction, asked->options.keepdims);
}

/* Two passes, as in NumPy: the mean, and then the squares of the distances from it. */
static claret_status build_spread(claret_expr **out, claret_expr *operand, claret_dtype dtype,
                                  clr_reduction sum, const reduction_request *asked)
{
    claret_dtype total = total_dtype(dtype);
    if (clr_is_complex(operand->dtype)) total = clr_complex_dtype(total);
    claret_expr *parts[4] = {0}; /* the values, their mean, the distances, their squares */
    claret_status status = clr_convert(&parts[0], operand, total);
    if (!status) status = clr_node_reduce(&parts[1], parts[0], total, sum, true);
    if (!status) status = clr_apply(&parts[2], CLARET_OP_SUBTRACT, parts, 2);
    if (!status) status = clr_apply(&parts[3], (claret_op)CLR_OP_ABS_SQUARED, &parts[2], 1);
    sum.divisor = CLR_MAX(sum.divisor - asked->options.ddof, 0);
    if (asked->reduction == CLARET_STD) sum.finish = CLR_DIVIDE_AND_ROOT;
    if (!status)
        status =
            clr_node_reduce(out, parts[3], clr_real_dtype(dtype), sum, asked->options.keepdims);
    clr_nodes_release(parts, CLR_COUNT(parts));
    return status;
}

static claret_status build_moment(claret_expr **out, claret_expr *operand,
                                  const reduction_request *asked)
{
    claret_dtype dtype = asked->options.dtype;
    if (dtype && !clr_is_inexact(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s needs a float or complex dtype, not %s",
                        claret_reduction_name(asked->reduction), claret_dtype_name(dtype));
    if (!dtype) dtype = clr_is_inexact(operand->dtype) ? operand->dtype : CLARET_F64;
    clr_reduction sum = {CLARET_SUM, CLR_DIVIDE, (double)asked->count, asked->axes};
    if (asked->reduction != CLARET_MEAN) return build_spread(out, operand, dtype, sum, asked);
    return reduce_as(out, operand, total_dtype(dtype), dtype, sum, asked->options.keepdims);
}

static claret_status build_selection(claret_expr **out, claret_expr *operand,
                                     const reduction_request *asked)
{
    const char *name = claret_reduction_name(asked->reduction);
    bool is_test = asked->reduction == CLARET_ANY || asked->reduction == CLARET_ALL;
    bool is_place = asked->reduction == CLARET_ARGMIN || asked->reduction == CLARET_ARGMAX;
    if (asked->options.dtype) return clr_fail(CLARET_ERROR_TYPE, "%s takes no dtype", name);
    if (!is_test && !asked->count)
        return clr_fail(CLARET_ERROR_VALUE, "%s of no elements has no value; the shape is %s", name,
                        clr_shape_format(clr_node_shape(operand)).text);
    claret_dtype dtype = is_test ? CLARET_BOOL : operand->dtype;
    clr_reduction reduction = {.combiner = asked->reduction, .axes = asked->axes};
    CLR_TRY(reduce_as(out, operand, total_dtype(dtype), is_place ? CLARET_I64 : dtype, reduction,
                      asked->options.keepdims));
    /* NumPy's positions are in C order, whatever the operand's. */
    if (is_place) clr_layout_dense(&(*out)->layout, clr_node_shape(*out), 1, NULL);
    return CLARET_OK;
}

static claret_status build(claret_expr **out, claret_expr *operand, reduction_request *asked)
{
    const char *name = claret_reduction_name(asked->reduction);
    if (!clr_is_number(operand->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s does not take %s; use a view of one field", name,
                        claret_dtype_name(operand->dtype));
    if (asked->options.ddof != 0 && asked->reduction < CLARET_VAR)
        return clr_fail(CLARET_ERROR_TYPE, "%s takes no ddof", name);
    if (asked->options.dtype) CLR_TRY(clr_dtype_check(asked->options.dtype));
    CLR_TRY(clr_axes_mask(&asked->axes, asked->options.axes, (size_t)operand->layout.ndim));
    asked->count = 1;
    for (int axis = 0; axis < operand->layout.ndim; axis++)
        if (asked->axes >> axis & 1) asked->count *= operand->layout.shape[axis];
    if (asked->reduction <= CLARET_PROD) return build_sum(out, operand, asked);
    if (asked->reduction >= CLARET_MEAN) return build_moment(out, operand, asked);
    return build_selection(out, operand, asked);
}

claret_status claret_expr_reduce(claret_expr **out, claret_reduction reduction,
                                 claret_value operand, const claret_reduce_options *options)
{
    CLR_OUTPUT(out);
    if (!claret_reduction_name(reduction))
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a reduction", (int)reduction);
    reduction_request asked = {.reduction = reduction};
    CLR_TRY(clr_options_read(&asked.options, sizeof asked.options, options));
    claret_expr *node;
    CLR_TRY(clr_node_from_value(&node, operand));
    claret_status status = build(out, node, &asked);
    claret_expr_release(node);
    return status;
}
