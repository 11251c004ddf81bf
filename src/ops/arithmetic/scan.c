/* Running sums, products and other totals. They are typed as reductions, and use their combiners.
 */
#include "ops/arithmetic/scan.h"

#include "base/options.h"
#include "expr/reducer.h"
#include "graph/trees/trees.h"
#include "patterns/scan.h"

#include <claret/ops.h>
#include <claret/scan.h>

typedef struct scan_request {
    const claret_expr *reduction;
    int axis;
    claret_array *totals; /* of the operand's shape */
} scan_request;

static claret_status consume(claret_queue *queue, const clr_elements *elements, void *user)
{
    const scan_request *asked = user;
    clr_reducer reducer = clr_scanner_of(asked->reduction);
    clr_scan_job job = {.elements = *elements,
                        .reducer = &reducer,
                        .axis = asked->axis,
                        .outputs = (const claret_array *[]){asked->totals},
                        .output_count = 1};
    return clr_scan(queue, &job);
}

static claret_status allocate(claret_array **out, claret_queue *queue, const scan_request *asked,
                              bool initial)
{
    const clr_layout *layout = &asked->reduction->operands[0]->layout;
    claret_dtype dtype = asked->reduction->dtype;
    if (asked->axis == CLR_ALL_AXES)
        return clr_array_allocate(out, queue, dtype,
                                  CLARET_SHAPE(clr_shape_count(clr_layout_shape(layout)) + initial),
                                  NULL);
    int order[CLARET_MAX_DIMS];
    clr_result_order(order, layout->ndim, &layout, 1);
    clr_layout longer = *layout;
    longer.shape[asked->axis] += initial;
    return clr_array_allocate(out, queue, dtype, clr_layout_shape(&longer), order);
}

static claret_status write_initial(const claret_array *result, int axis, int value)
{
    clr_layout layout = result->layout;
    layout.shape[axis] = 1;
    claret_array *first;
    CLR_TRY(clr_array_view(&first, result, result->dtype, &layout));
    claret_status status = claret_assign(first, claret_value_int(value));
    claret_array_release(first);
    return status;
}

static claret_status run(const claret_array *result, claret_queue *queue, scan_request *asked,
                         bool initial)
{
    const claret_expr *operand = asked->reduction->operands[0];
    int axis = asked->axis == CLR_ALL_AXES ? 0 : asked->axis;
    if (initial)
        CLR_TRY(
            write_initial(result, axis, asked->reduction->as.reduction.combiner == CLARET_PROD));
    clr_layout layout = result->layout;
    layout.shape[axis] -= initial;
    if (asked->axis == CLR_ALL_AXES)
        clr_layout_dense(&layout, clr_node_shape(operand), layout.item, NULL);
    if (!clr_shape_count(clr_layout_shape(&layout))) return CLARET_OK;
    layout.offset = initial * result->layout.strides[axis];
    CLR_TRY(clr_array_view(&asked->totals, result, result->dtype, &layout));
    claret_status status = clr_run_totals(queue, asked->reduction, consume, asked);
    claret_array_release(asked->totals);
    return status;
}

claret_status clr_running_totals(claret_array **out, claret_queue *queue,
                                 const claret_expr *reduction,
                                 const claret_cumulative_options *options)
{
    *out = NULL;
    scan_request asked = {.reduction = reduction, .axis = CLR_ALL_AXES};
    /* As in NumPy, a single number counts as one dimension. */
    size_t ndim = clr_node_shape(reduction->operands[0]).ndim;
    CLR_TRY(clr_axis_choose(&asked.axis, options->axis, ndim ? ndim : 1));
    if (!ndim) asked.axis = CLR_ALL_AXES;
    CLR_TRY(clr_choose_queue(&queue, &asked.reduction, 1));
    CLR_TRY(allocate(out, queue, &asked, options->include_initial));
    return clr_array_keep_if_ok(out, run(*out, queue, &asked, options->include_initial));
}

static claret_status accumulate(claret_array **out, claret_queue *queue, claret_reduction kind,
                                claret_value operand, const claret_cumulative_options *given)
{
    CLR_OUTPUT(out);
    claret_cumulative_options options;
    CLR_TRY(clr_options_read(&options, sizeof options, given));
    claret_expr *reduction;
    CLR_TRY(claret_expr_reduce(&reduction, kind, operand,
                               CLARET_OPTIONS(claret_reduce_options, .dtype = options.dtype)));
    claret_status status = clr_running_totals(out, queue, reduction, &options);
    claret_expr_release(reduction);
    return status;
}

claret_status claret_cumsum(claret_array **out, claret_queue *queue, claret_value operand,
                            const claret_cumulative_options *options)
{
    return accumulate(out, queue, CLARET_SUM, operand, options);
}

claret_status claret_cumprod(claret_array **out, claret_queue *queue, claret_value operand,
                             const claret_cumulative_options *options)
{
    return accumulate(out, queue, CLARET_PROD, operand, options);
}
