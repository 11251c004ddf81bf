/* The methods reduce, accumulate and outer of ufuncs. An operation that may be reordered is one of
 * the graph's reductions, or a scan. Any other is a fold, with a work-item for each line. */
#include "base/alloc.h"
#include "base/options.h"
#include "expr/reducer.h"
#include "graph/trees/trees.h"
#include "ops/arithmetic/scan.h"
#include "ops/ufunc/combining.h"
#include "patterns/walk.h"

#include <claret/ops.h>

extern const char clr_fold_cl[];

enum { FEWEST_IN_STRIP = 8, CPU_STRIP = 512 }; /* neighbouring lines */

typedef struct fold {
    claret_op op;
    claret_expr *operand;
    int axis;
    bool keeps_steps;
    claret_array *mask, *initial; /* optional */
} fold;

static clr_pointer optional_pointer(const claret_array *array)
{
    return array && claret_array_size(array) ? clr_pointer_to(array, false) : (clr_pointer){0};
}

/* Fails if an integer is to be raised to a negative power. */
static claret_status check_exponents(clr_work *work, const fold *f, const claret_array *lines)
{
    if (f->op != CLARET_OP_POWER || !clr_is_signed(lines->dtype)) return CLARET_OK;
    claret_array *rest;
    CLR_TRY(
        clr_work_part(&rest, work, lines, 1, !f->initial, lines->layout.shape[1] - !f->initial));
    claret_value exponents = f->mask ? CLR_WHERE(work, f->mask, rest, 0) : CLARET_VALUE(rest);
    claret_expr *power;
    CLR_TRY(clr_work_node(&power, work, CLR_OP2(work, POWER, rest, exponents)));
    return clr_check_exponents(work->queue, power);
}

static claret_status run_fold(claret_array **out, clr_work *work, const fold *f, claret_shape shape)
{
    claret_dtype dtype = f->operand->dtype;
    CLR_TRY(clr_work_empty(out, work, dtype, shape));
    if (!clr_shape_count(shape)) return CLARET_OK;
    claret_array *lines;
    CLR_TRY(clr_work_lines(&lines, work, CLARET_VALUE(f->operand), clr_node_shape(f->operand),
                           f->axis));
    CLR_TRY(check_exponents(work, f, lines));
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_MAP));
    const int64_t *dims = lines->layout.shape;
    int strip = !tuning.gpu_shape && dims[2] >= FEWEST_IN_STRIP ? CPU_STRIP : 1;
    clr_combining combining = {f->op, dtype, dtype, dtype, clr_fold_cl, "FOLD", strip};
    CLR_TRY(clr_combining_check(work, &combining));

    uint64_t scalars[] = {(uint64_t)dims[1], (uint64_t)dims[2], f->keeps_steps, 0, 0};
    clr_pointer pointers[] = {optional_pointer(lines), clr_pointer_to(*out, true),
                              optional_pointer(f->mask), optional_pointer(f->initial)};
    clr_snippet snippet = {clr_combining_code(&combining), scalars, CLR_COUNT(scalars), pointers,
                           CLR_COUNT(pointers)};
    int64_t strips = clr_divide_up(dims[2], strip);
    clr_layout outer = {.ndim = 2, .item = 1, .shape = {dims[0], strips}, .strides = {1, 0}};
    clr_layout column = {.ndim = 2, .item = 1, .shape = {dims[0], strips}, .strides = {0, strip}};
    clr_operand operands[] = {{NULL, &outer, "long"}, {NULL, &column, "long"}};
    int64_t done = 0, most = tuning.gpu_shape ? clr_most_steps(work->queue) : dims[1];
    do {
        scalars[3] = (uint64_t)done;
        scalars[4] = (uint64_t)(done = CLR_MIN(done + most, dims[1]));
        CLR_TRY(clr_walk(work->queue, &(clr_walk_job){&snippet, operands, 2, 2,
                                                      clr_layout_shape(&outer), false}));
    } while (done < dims[1]);
    return CLARET_OK;
}

static claret_status fold_extras(fold *f, clr_work *work, const claret_reduce_options *options)
{
    claret_shape shape = clr_node_shape(f->operand);
    claret_expr *node;
    if (options->where.kind) {
        CLR_TRY(clr_reduction_mask(&node, options->where, shape));
        claret_status status = clr_work_lines(&f->mask, work, CLARET_VALUE(node), shape, f->axis);
        claret_expr_release(node);
        CLR_TRY(status);
    }
    if (!options->initial.kind) return CLARET_OK;
    CLR_TRY(clr_reduction_initial(&node, options->initial, f->operand->dtype));
    claret_status status = clr_work_array(&f->initial, work, CLARET_VALUE(node));
    claret_expr_release(node);
    return status;
}

static claret_status reduce_in_order(claret_array **out, clr_work *work, claret_op op,
                                     claret_expr *operand, const clr_typed_reduction *typed)
{
    uint32_t axes = typed->how.axes;
    if (axes & (axes - 1))
        return clr_fail(CLARET_ERROR_VALUE,
                        "%s cannot be reordered, so it reduces at most one axis",
                        claret_op_name(op));
    /* With no axis to reduce, each line is one element, on an axis past the last. */
    fold f = {.op = op, .operand = operand, .axis = axes ? __builtin_ctz(axes) : CLARET_MAX_DIMS};
    CLR_TRY(fold_extras(&f, work, &typed->options));
    clr_layout layout;
    clr_reduced_layout(&layout, &operand->layout, typed->how, typed->options.keepdims);
    return run_fold(out, work, &f, clr_layout_shape(&layout));
}

static claret_status reduce(claret_array **out, clr_work *work, claret_op op, claret_value value,
                            const claret_reduce_options *options)
{
    claret_expr *operand;
    CLR_TRY(clr_type_combining(&operand, work, op, value, options->dtype, "reduce"));
    clr_typed_reduction typed;
    claret_shape shape = clr_node_shape(operand);
    CLR_TRY(clr_type_reduction(&typed, CLARET_SUM, operand->dtype, shape, options));
    CLR_TRY(clr_check_has_start(&typed, op, claret_op_name(op), shape));
    if (!clr_combiner_of(op)) return reduce_in_order(out, work, op, operand, &typed);
    /* These lose the sign even of a single element, since they start from their identity. */
    if (op == CLARET_OP_HYPOT || op == CLARET_OP_GCD)
        CLR_TRY(clr_work_node(&operand, work, CLR_OP1(work, ABS, operand)));
    claret_expr *total;
    CLR_TRY(clr_reorderable_total(&total, op, operand, options));
    claret_status status = clr_work_hold(work, out, claret_expr_run(out, work->queue, total));
    claret_expr_release(total);
    return status;
}

claret_status claret_op_reduce(claret_array **out, claret_queue *queue, claret_op op,
                               claret_value operand, const claret_reduce_options *options)
{
    CLR_OUTPUT(out);
    claret_reduce_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    given.size = sizeof given; /* They are passed on. */
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, reduce(out, &work, op, operand, &given));
}

static claret_status scan(claret_array **out, clr_work *work, claret_op op, claret_expr *operand,
                          const claret_cumulative_options *options)
{
    claret_expr *total;
    CLR_TRY(clr_reorderable_total(&total, op, operand,
                                  &(claret_reduce_options){.size = sizeof(claret_reduce_options)}));
    claret_status status =
        clr_work_hold(work, out, clr_running_totals(out, work->queue, total, options));
    claret_expr_release(total);
    return status;
}

static claret_status accumulate(claret_array **out, clr_work *work, claret_op op,
                                claret_value value, const claret_cumulative_options *options)
{
    claret_expr *operand;
    CLR_TRY(clr_type_combining(&operand, work, op, value, options->dtype, "accumulate"));
    if (options->include_initial && op != CLARET_OP_ADD && op != CLARET_OP_MULTIPLY)
        return clr_fail(CLARET_ERROR_VALUE, "include_initial is for add and multiply, not %s",
                        claret_op_name(op));
    bool loses_sign = op == CLARET_OP_HYPOT || op == CLARET_OP_GCD;
    if (clr_combiner_of(op) && !loses_sign) return scan(out, work, op, operand, options);
    claret_array *array, *first, *start;
    fold f = {.op = op, .keeps_steps = true};
    CLR_TRY(clr_work_along(&array, &f.axis, work, CLARET_VALUE(operand), options->axis));
    CLR_TRY(clr_work_node(&f.operand, work, CLARET_VALUE(array)));
    if (!loses_sign || !claret_array_size(array))
        return run_fold(out, work, &f, claret_array_shape(array));
    /* The first result is the first element as it is. */
    CLR_TRY(scan(out, work, op, f.operand, options));
    CLR_TRY(clr_work_part(&first, work, array, f.axis, 0, 1));
    CLR_TRY(clr_work_part(&start, work, *out, f.axis, 0, 1));
    return clr_work_assign(work, start, CLARET_VALUE(first));
}

claret_status claret_op_accumulate(claret_array **out, claret_queue *queue, claret_op op,
                                   claret_value operand, const claret_cumulative_options *options)
{
    CLR_OUTPUT(out);
    claret_cumulative_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, accumulate(out, &work, op, operand, &given));
}

static claret_status outer(claret_array **out, clr_work *work, claret_op op, claret_value a,
                           claret_value b)
{
    claret_array *left, *right;
    CLR_TRY(clr_work_array(&left, work, a));
    CLR_TRY(clr_work_array(&right, work, b));
    clr_layout layout = left->layout;
    for (int axis = 0; axis < right->layout.ndim; axis++)
        CLR_TRY(clr_layout_append(&layout, 1, 0));
    CLR_HOLD(work, clr_array_view, &left, left, left->dtype, &layout);
    return clr_work_hold(work, out, claret_binary(out, work->queue, op, left, right));
}

claret_status claret_op_outer(claret_array **out, claret_queue *queue, claret_op op, claret_value a,
                              claret_value b)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(a, b)));
    return clr_work_give(&work, out, outer(out, &work, op, a, b));
}
