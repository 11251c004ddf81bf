/* The method reduceat of ufuncs. segments.cl has the algorithm. */
#include "base/alloc.h"
#include "base/options.h"
#include "expr/reducer.h"
#include "graph/trees/trees.h"
#include "ops/readback.h"
#include "ops/ufunc/combining.h"
#include "patterns/walk.h"

#include <claret/ops.h>
#include <inttypes.h>

extern const char clr_segments_cl[];

enum {
    BLOCK = 64,
    LONGEST_TOP_LEVEL = 16 * BLOCK /* A level above this one would save less than it costs. */
};

typedef struct pyramid {
    claret_array *totals; /* (outer, the levels one after another, inner); NULL without levels */
    int levels;
    int64_t length;
} pyramid;

static claret_status total_blocks(claret_array *above, clr_work *work, claret_op op,
                                  const claret_array *below)
{
    clr_layout layout = below->layout;
    layout.shape[1] = above->layout.shape[1];
    layout.strides[1] *= BLOCK;
    CLR_TRY(clr_layout_append(&layout, BLOCK, below->layout.strides[1]));
    claret_array *blocks, *totals;
    CLR_HOLD(work, clr_array_view, &blocks, below, below->dtype, &layout);
    CLR_HOLD(work, claret_op_reduce, &totals, work->queue, op, CLARET_VALUE(blocks),
             CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(3), .dtype = below->dtype));
    return clr_work_assign(work, above, CLARET_VALUE(totals));
}

static claret_status build_pyramid(pyramid *p, clr_work *work, claret_op op,
                                   const claret_array *lines)
{
    const int64_t *dims = lines->layout.shape;
    for (int64_t length = dims[1]; length > LONGEST_TOP_LEVEL; p->levels++)
        p->length += length /= BLOCK;
    if (!p->levels) return CLARET_OK;
    CLR_TRY(
        clr_work_empty(&p->totals, work, lines->dtype, CLARET_SHAPE(dims[0], p->length, dims[2])));
    const claret_array *below = lines;
    for (int64_t start = 0; start < p->length; start += below->layout.shape[1]) {
        claret_array *level;
        CLR_TRY(clr_work_part(&level, work, p->totals, 1, start, below->layout.shape[1] / BLOCK));
        CLR_TRY(total_blocks(level, work, op, below));
        below = level;
    }
    return CLARET_OK;
}

static claret_status read_starts(claret_array **out, clr_work *work, claret_value starts,
                                 int64_t length)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, starts));
    if (node->layout.ndim != 1)
        return clr_fail(CLARET_ERROR_VALUE, "reduceat needs indices of one dimension, not shape %s",
                        clr_shape_format(clr_node_shape(node)).text);
    if (!clr_is_integer(node->dtype) && node->dtype != CLARET_BOOL)
        return clr_fail(CLARET_ERROR_TYPE, "reduceat needs indices that are integers, not %s",
                        claret_dtype_name(node->dtype));
    CLR_TRY(clr_work_lines(out, work, clr_work_cast(work, CLARET_VALUE(node), CLARET_I64),
                           clr_node_shape(node), 0));
    if (!claret_array_size(*out)) return CLARET_OK;
    clr_number ends[2];
    CLR_TRY(clr_work_node(&node, work, CLARET_VALUE(*out)));
    CLR_TRY(clr_read_extremes(ends, work->queue, node));
    if (ends[0].integer >= 0 && ends[1].integer < length) return CLARET_OK;
    return clr_fail(CLARET_ERROR_INDEX,
                    "index %" PRId64 " of reduceat is out of range for length %" PRId64,
                    (int64_t)ends[ends[0].integer >= 0].integer, length);
}

/* Fails if an integer is to be raised to a negative power. A segment's first element is a base. */
static claret_status check_exponents(clr_work *work, const claret_array *lines,
                                     const claret_array *starts)
{
    claret_array *least;
    CLR_HOLD(work, claret_copy, &least, lines, NULL);
    claret_array *flat;
    CLR_TRY(clr_work_flat(&flat, work, CLARET_VALUE(starts)));
    CLR_TRY(claret_scatter(
        least, CLARET_SUBSCRIPTS(claret_subscript_basic(claret_whole()), CLARET_BY(flat)),
        claret_value_int(0)));
    CLR_HOLD(work, claret_op_reduceat, &least, work->queue, CLARET_OP_MINIMUM, CLARET_VALUE(least),
             CLARET_VALUE(flat), CLARET_OPTIONS(claret_reduceat_options, .axis = CLARET_AXES(1)));
    claret_expr *power;
    CLR_TRY(clr_work_node(&power, work, CLR_OP2(work, POWER, least, least)));
    return clr_check_exponents(work->queue, power);
}

static claret_status reduce_segments(claret_array *out, clr_work *work, claret_op op,
                                     const claret_array *lines, const claret_array *starts)
{
    claret_dtype dtype = lines->dtype;
    clr_combining combining = {op, dtype, dtype, dtype, clr_segments_cl, "SEGMENTS", BLOCK};
    CLR_TRY(clr_combining_check(work, &combining));
    if (op == CLARET_OP_POWER && clr_is_signed(dtype))
        CLR_TRY(check_exponents(work, lines, starts));
    pyramid p = {0};
    if (clr_combiner_of(op)) CLR_TRY(build_pyramid(&p, work, op, lines));

    const int64_t *dims = lines->layout.shape;
    claret_shape shape = CLARET_SHAPE(dims[0], claret_array_size(starts), dims[2]);
    uint64_t scalars[] = {(uint64_t)dims[1], (uint64_t)dims[2], (uint64_t)shape.dims[1],
                          (uint64_t)p.levels, (uint64_t)p.length};
    clr_pointer pointers[] = {clr_pointer_to(lines, false), clr_pointer_to(starts, false),
                              p.levels ? clr_pointer_to(p.totals, false) : (clr_pointer){0}};
    clr_snippet snippet = {clr_combining_code(&combining), scalars, CLR_COUNT(scalars), pointers,
                           CLR_COUNT(pointers)};
    clr_layout positions[3];
    clr_operand operands[4];
    for (int axis = 0; axis < 3; axis++) {
        clr_layout_dense(&positions[axis], shape, 1, NULL);
        for (int other = 0; other < 3; other++)
            positions[axis].strides[other] = other == axis;
        operands[axis] = (clr_operand){NULL, &positions[axis], "long"};
    }
    CLR_HOLD(work, claret_reshape_view, &out, out, shape);
    operands[3] = clr_operand_of(out);
    return clr_walk(work->queue, &(clr_walk_job){&snippet, operands, 3, 4, shape, false});
}

static claret_status reduceat(claret_array **out, clr_work *work, claret_op op, claret_value value,
                              claret_value indices, const claret_reduceat_options *options)
{
    claret_expr *operand;
    CLR_TRY(clr_type_combining(&operand, work, op, value, options->dtype, "reduceat"));
    clr_layout layout = operand->layout;
    int axis;
    CLR_TRY(clr_one_axis(&axis, options->axis, 0, (size_t)layout.ndim));
    claret_array *starts, *lines, *wide;
    CLR_TRY(read_starts(&starts, work, indices, layout.shape[axis]));
    layout.shape[axis] = claret_array_size(starts);
    claret_shape shape = clr_layout_shape(&layout);
    /* As in any reduction, totals of float16 are kept in float32. */
    claret_dtype dtype = operand->dtype;
    claret_dtype total = dtype == CLARET_F16 && clr_combiner_of(op) ? CLARET_F32 : dtype;
    CLR_TRY(clr_work_empty(&wide, work, total, shape));
    if (clr_shape_count(shape)) {
        CLR_TRY(clr_work_lines(&lines, work, clr_work_cast(work, CLARET_VALUE(operand), total),
                               clr_node_shape(operand), axis));
        CLR_TRY(reduce_segments(wide, work, op, lines, starts));
    }
    *out = wide;
    return total == dtype ? CLARET_OK : clr_work_hold(work, out, claret_cast(out, wide, dtype));
}

claret_status claret_op_reduceat(claret_array **out, claret_queue *queue, claret_op op,
                                 claret_value operand, claret_value starts,
                                 const claret_reduceat_options *options)
{
    CLR_OUTPUT(out);
    claret_reduceat_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand, starts)));
    return clr_work_give(&work, out, reduceat(out, &work, op, operand, starts, &given));
}
