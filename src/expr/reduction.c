/* NumPy's typing of reductions. Mean, var and std become sums that are finished by a division. */
#include "base/alloc.h"
#include "base/options.h"
#include "expr/table.h"

/* Totals of float16 are kept in float32. */
static claret_dtype total_dtype(claret_dtype dtype)
{
    return dtype == CLARET_F16 ? CLARET_F32 : dtype;
}

static void type_sum(clr_typed_reduction *typed, claret_dtype operand)
{
    claret_dtype dtype = typed->options.dtype ? typed->options.dtype : operand;
    if (!typed->options.dtype && !clr_is_inexact(dtype))
        dtype = claret_dtype_kind(dtype) == CLARET_KIND_UNSIGNED ? CLARET_U64 : CLARET_I64;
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

static claret_status type_selection(clr_typed_reduction *typed, claret_dtype operand,
                                    claret_shape shape, int64_t count)
{
    claret_reduction reduction = typed->how.combiner;
    const char *name = claret_reduction_name(reduction);
    bool is_test = reduction == CLARET_ANY || reduction == CLARET_ALL;
    if (typed->options.dtype) return clr_fail(CLARET_ERROR_TYPE, "%s takes no dtype", name);
    if (!is_test && !count)
        return clr_fail(CLARET_ERROR_VALUE, "%s of no elements has no value; the shape is %s", name,
                        clr_shape_format(shape).text);
    claret_dtype dtype = is_test ? CLARET_BOOL : operand;
    typed->total = total_dtype(dtype);
    typed->result = gives_places(reduction) ? CLARET_I64 : dtype;
    return CLARET_OK;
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
    if (out->options.ddof != 0 && reduction < CLARET_VAR)
        return clr_fail(CLARET_ERROR_TYPE, "%s takes no ddof", name);
    if (out->options.dtype) CLR_TRY(clr_dtype_check(out->options.dtype));
    out->how = (clr_reduction){.combiner = reduction};
    CLR_TRY(clr_axes_mask(&out->how.axes, out->options.axes, shape.ndim));
    int64_t count = 1; /* of the elements behind each result */
    for (size_t axis = 0; axis < shape.ndim; axis++)
        if (out->how.axes >> axis & 1) count *= shape.dims[axis];
    if (reduction >= CLARET_MEAN) return type_moment(out, dtype, count);
    if (reduction > CLARET_PROD) return type_selection(out, dtype, shape, count);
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

/* Two passes, as in NumPy: the mean, and then the squares of the distances from it. */
static claret_status build_spread(claret_expr **out, claret_expr *operand,
                                  const clr_typed_reduction *typed, bool takes_root)
{
    claret_dtype total = typed->total;
    if (clr_is_complex(operand->dtype)) total = clr_complex_dtype(total);
    clr_reduction sum = typed->how;
    claret_expr *parts[4] = {0}; /* the values, their mean, the distances, their squares */
    claret_status status = clr_convert(&parts[0], operand, total);
    if (!status) status = clr_node_reduce(&parts[1], parts[0], total, sum, true);
    if (!status) status = clr_apply(&parts[2], CLARET_OP_SUBTRACT, parts, 2);
    if (!status) status = clr_apply(&parts[3], (claret_op)CLR_OP_ABS_SQUARED, &parts[2], 1);
    sum.divisor = CLR_MAX(sum.divisor - typed->options.ddof, 0);
    if (takes_root) sum.finish = CLR_DIVIDE_AND_ROOT;
    if (!status)
        status = clr_node_reduce(out, parts[3], clr_real_dtype(typed->result), sum,
                                 typed->options.keepdims);
    clr_nodes_release(parts, CLR_COUNT(parts));
    return status;
}

static claret_status build(claret_expr **out, claret_reduction reduction, claret_expr *operand,
                           const claret_reduce_options *options)
{
    clr_typed_reduction typed;
    CLR_TRY(
        clr_type_reduction(&typed, reduction, operand->dtype, clr_node_shape(operand), options));
    if (reduction >= CLARET_VAR) return build_spread(out, operand, &typed, reduction == CLARET_STD);
    claret_expr *converted;
    CLR_TRY(clr_convert(&converted, operand, typed.total));
    claret_status status =
        clr_node_reduce(out, converted, typed.result, typed.how, typed.options.keepdims);
    claret_expr_release(converted);
    return status;
}

claret_status claret_expr_reduce(claret_expr **out, claret_reduction reduction,
                                 claret_value operand, const claret_reduce_options *options)
{
    CLR_OUTPUT(out);
    claret_expr *node;
    CLR_TRY(clr_node_from_value(&node, operand));
    claret_status status = build(out, reduction, node, options);
    claret_expr_release(node);
    return status;
}
