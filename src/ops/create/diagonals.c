/* eye, tril and triu. Each compares the number of an element's diagonal with the given one. */
#include "base/alloc.h"
#include "graph/trees/trees.h"
#include "ops/work.h"

#include <claret/arrange.h>
#include <claret/ops.h>
#include <claret/ranges.h>

static claret_status eye(claret_array **out, clr_work *work, claret_dtype dtype, claret_shape shape,
                         int64_t diagonal)
{
    CLR_TRY(clr_work_empty(out, work, dtype, shape));
    clr_layout counting = {.ndim = 2, .shape = {shape.dims[0], shape.dims[1]}, .strides = {-1, 1}};
    return clr_work_assign(work, *out,
                           CLR_OP2(work, EQUAL, clr_work_position(work, &counting), diagonal));
}

claret_status claret_eye(claret_array **out, claret_queue *queue, claret_dtype dtype, int64_t rows,
                         int64_t columns, int64_t diagonal)
{
    CLR_OUTPUT(out);
    clr_work work = {.queue = queue};
    return clr_work_give(&work, out, eye(out, &work, dtype, CLARET_SHAPE(rows, columns), diagonal));
}

/* The elements' bits as unsigned integers, along a new last axis. */
static claret_status view_bits(claret_array **out, clr_work *work, const claret_array *array)
{
    clr_layout layout = array->layout;
    layout.item = (int64_t)CLR_MIN(claret_dtype_alignment(array->dtype), sizeof(uint64_t));
    CLR_TRY(clr_layout_append(&layout, array->layout.item / layout.item, layout.item));
    claret_dtype dtype = CLARET_U8 + __builtin_ctzll((uint64_t)layout.item);
    return clr_work_hold(work, out, clr_array_view(out, array, dtype, &layout));
}

static claret_status read_matrices(claret_array **out, clr_work *work, claret_value operand)
{
    CLR_TRY(clr_work_array(out, work, operand));
    const clr_layout *layout = &(*out)->layout;
    if (!layout->ndim) return clr_fail(CLARET_ERROR_TYPE, "a single element has no diagonals");
    if (layout->ndim == 1) /* as in NumPy, it is every row of a square */
        CLR_HOLD(work, claret_broadcast_to, out, *out,
                 CLARET_SHAPE(*layout->shape, *layout->shape));
    return CLARET_OK;
}

/* Keeps the elements whose own diagonal compares so with the given one. */
static claret_status keep_triangle(claret_array **out, clr_work *work, claret_value operand,
                                   claret_op comparison, int64_t diagonal)
{
    claret_array *source, *target;
    CLR_TRY(read_matrices(&source, work, operand));
    const int64_t *last = &source->layout.shape[source->layout.ndim - 1];
    /* NumPy chooses by a mask in C order, which has its say in the result's. */
    clr_layout mask;
    clr_layout_dense(&mask, CLARET_SHAPE(last[-1], last[0]), 1, NULL);
    int order[CLARET_MAX_DIMS];
    clr_result_order(order, source->layout.ndim, (const clr_layout *[]){&mask, &source->layout}, 2);
    CLR_TRY(clr_work_empty_in(out, work, source->dtype, claret_array_shape(source), order));
    clr_layout counting = {.ndim = 2, .shape = {last[-1], last[0]}, .strides = {-1, 1}};
    target = *out;
    /* Only work in the array's own dtype fuses with its neighbours. But a kernel holds a float16 as
     * a float, which would not keep every NaN's bits. */
    if (!clr_is_recordable(work->queue, source->dtype) || source->dtype == CLARET_F16) {
        CLR_TRY(clr_layout_append(&counting, 1, 0));
        CLR_TRY(view_bits(&source, work, source));
        CLR_TRY(view_bits(&target, work, target));
    }
    claret_value kept =
        clr_work_apply(work, comparison,
                       CLARET_VALUES(clr_work_position(work, &counting), CLARET_VALUE(diagonal)));
    return clr_work_assign(work, target, CLR_WHERE(work, kept, source, (bool)false));
}

static claret_status triangle(claret_array **out, claret_queue *queue, claret_value operand,
                              claret_op comparison, int64_t diagonal)
{
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, keep_triangle(out, &work, operand, comparison, diagonal));
}

claret_status claret_tril(claret_array **out, claret_queue *queue, claret_value operand,
                          int64_t diagonal)
{
    CLR_OUTPUT(out);
    return triangle(out, queue, operand, CLARET_OP_LESS_EQUAL, diagonal);
}

claret_status claret_triu(claret_array **out, claret_queue *queue, claret_value operand,
                          int64_t diagonal)
{
    CLR_OUTPUT(out);
    return triangle(out, queue, operand, CLARET_OP_GREATER_EQUAL, diagonal);
}
