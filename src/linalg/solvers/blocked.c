/* Launches the kernels of blocked factorisations, and records the products between them. */
#include "linalg/solvers/blocked.h"

#include "base/alloc.h"
#include "linalg/operands.h"
#include "linalg/scalars.h"
#include "patterns/plain_kernel.h"
#include "program/launch/group_limit.h"

#include <claret/linalg.h>
#include <claret/ops.h>

extern const char clr_blocked_cl[];

enum { WIDEST_PANEL = 32 };

int clr_panel_width(const clr_solver *s)
{
    /* No kernel keeps more than this for each column of a panel. */
    int64_t bytes =
        (int64_t)(WIDEST_PANEL + 2 * CLR_PANEL_TILE) * (int64_t)claret_dtype_size(s->stack.working);
    return clr_halve_to_fit(WIDEST_PANEL, bytes, s->tuning.local_bytes);
}

static int panel_group(const clr_solver *s, const clr_panel_kernel *kernel)
{
    if (!s->tuning.gpu_shape) return 1;
    /* A pivot's search takes local memory for each work-item, beside the panel's. */
    enum { ROOM_PER_ITEM = 32 };
    int64_t most = (int64_t)clr_most_in_group(s->work.queue->device);
    return clr_halve_to_fit(kernel->group, 1, CLR_MIN(most, s->tuning.local_bytes / ROOM_PER_ITEM));
}

claret_status clr_panel_array(claret_array **out, clr_solver *s, claret_dtype dtype, int64_t rows,
                              int64_t columns)
{
    claret_shape shape = CLARET_SHAPE(s->stack.count, rows, columns);
    CLR_TRY(clr_shape_check(shape, (int64_t)claret_dtype_size(dtype)));
    claret_array *elements;
    CLR_HOLD(&s->work, clr_allocate_alone, &elements, s->work.queue, dtype, clr_shape_count(shape));
    return clr_work_hold(&s->work, out, claret_reshape(out, elements, shape));
}

static claret_status plan_and_launch(const clr_solver *s, const clr_panel_kernel *panel_kernel,
                                     const clr_panel_step *step,
                                     claret_array *const arrays[CLR_PANEL_MOST_ARRAYS])
{
    int group = panel_group(s, panel_kernel);
    clr_panel_step sized = *step;
    if (sized.rows_above) sized.groups = clr_divide_up(sized.rows_above, group);
    clr_plain_kernel kernel = {.entry = panel_kernel->entry,
                               .dtype = s->stack.working,
                               .group = group,
                               .constants = {CLR_SCALAR_CONSTANTS(s->stack.working),
                                             {"PANEL", clr_panel_width(s)},
                                             {"TILE", CLR_PANEL_TILE},
                                             {"TEAM", group}},
                               .sources = {clr_scalars_cl, clr_blocked_cl}};
    memcpy((void *)(kernel.sources + 2), (const void *)panel_kernel->sources,
           sizeof panel_kernel->sources);
    clr_argument arguments[1 + CLR_PANEL_MOST_ARRAYS] = {{.value = &sized, .size = sizeof sized}};
    size_t count = 1;
    for (; count < CLR_COUNT(arguments) && arrays[count - 1]; count++)
        arguments[count] = (clr_argument){.buffer = arrays[count - 1]->buffer, .write = true};
    return clr_plain_launch(s->work.queue, &s->tuning, &kernel, s->stack.count * sized.groups,
                            arguments, count);
}

claret_status clr_panel_launch(const clr_solver *s, const clr_panel_kernel *panel_kernel,
                               const clr_panel_step *step,
                               claret_array *const arrays[CLR_PANEL_MOST_ARRAYS])
{
    CLR_RETURN_FITTED(plan_and_launch(s, panel_kernel, step, arrays));
}

claret_status clr_submatrix_view(claret_array **out, clr_work *work, clr_submatrix part)
{
    CLR_TRY(clr_work_part(out, work, part.stack, CLR_STACK_ROWS, part.row, part.rows));
    CLR_TRY(clr_work_part(out, work, *out, CLR_STACK_COLUMNS, part.column, part.columns));
    if (part.is_conjugated && clr_is_complex(part.stack->dtype))
        CLR_TRY(clr_work_array(out, work, CLR_OP1(work, CONJ, *out)));
    return part.is_transposed ? clr_stack_transpose(out, work, *out) : CLARET_OK;
}

static claret_status record_update(clr_work *work, clr_submatrix c, clr_submatrix a,
                                   clr_submatrix b)
{
    claret_array *target, *left, *right, *product;
    CLR_TRY(clr_submatrix_view(&target, work, c));
    CLR_TRY(clr_submatrix_view(&left, work, a));
    CLR_TRY(clr_submatrix_view(&right, work, b));
    CLR_HOLD(work, claret_matmul, &product, work->queue, left, right);
    return claret_apply_into(
        target, CLARET_OP_SUBTRACT,
        CLARET_VALUES(claret_value_array(target), claret_value_array(product)));
}

/* The product is released before the next launch, so the graph need never store it. */
claret_status clr_subtract_product(const clr_solver *s, clr_submatrix c, clr_submatrix a,
                                   clr_submatrix b)
{
    if (!c.rows || !c.columns || !a.rows || !a.columns) return CLARET_OK;
    clr_work work = {.queue = s->work.queue};
    return clr_work_end(&work, record_update(&work, c, a, b));
}
