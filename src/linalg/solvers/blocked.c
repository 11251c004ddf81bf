/* Launches the kernels of blocked factorisations, and records the products between them. */
#include "linalg/solvers/blocked.h"

#include "base/alloc.h"
#include "linalg/operands.h"
#include "linalg/scalars.h"
#include "program/kernel.h"

#include <claret/linalg.h>
#include <claret/ops.h>

extern const char clr_blocked_cl[];

enum { WIDEST_PANEL = 32 };

typedef struct panel_variant {
    clr_scalar_variant scalar;
    int32_t width, group;
} panel_variant;

typedef struct panel_details {
    const clr_panel_kernel *kernel;
    panel_variant variant;
} panel_details;

int clr_panel_width(const clr_solver *s)
{
    /* No kernel keeps more than this for each column of a panel. */
    int64_t bytes =
        (int64_t)(WIDEST_PANEL + 2 * CLR_PANEL_TILE) * (int64_t)claret_dtype_size(s->stack.working);
    return clr_halve_to_fit(WIDEST_PANEL, bytes, s->tuning.local_bytes);
}

int clr_panel_group(const clr_solver *s, const clr_panel_kernel *kernel)
{
    if (!s->tuning.gpu_shape) return 1;
    /* A pivot's search takes local memory for each work-item, beside the panel's. */
    enum { ROOM_PER_ITEM = 32 };
    int64_t most = (int64_t)s->work.queue->device->capabilities.info.max_group_size;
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

static void write_kernel(clr_text *source, const void *user)
{
    const panel_details *details = user;
    const clr_panel_kernel *kernel = details->kernel;
    clr_text_printf(source, "#define PANEL %d\n#define TILE %d\n#define TEAM %d\n",
                    details->variant.width, CLR_PANEL_TILE, details->variant.group);
    clr_write_scalars(source, &details->variant.scalar);
    clr_text_add(source, clr_blocked_cl);
    for (size_t i = 0; i < CLR_COUNT(kernel->sources) && kernel->sources[i]; i++)
        clr_text_add(source, kernel->sources[i]);
}

static void describe(clr_text *name, const void *user)
{
    const panel_details *details = user;
    clr_text_printf(name, "%s (%s)", details->kernel->entry,
                    claret_dtype_name((claret_dtype)details->variant.scalar.dtype));
}

claret_status clr_panel_launch(const clr_solver *s, const clr_panel_kernel *panel_kernel,
                               const clr_panel_step *step,
                               claret_array *const arrays[CLR_PANEL_MOST_ARRAYS])
{
    panel_details details = {panel_kernel,
                             {clr_scalar_variant_of(s->stack.working, 1, &s->tuning),
                              clr_panel_width(s), clr_panel_group(s, panel_kernel)}};
    clr_argument arguments[1 + CLR_PANEL_MOST_ARRAYS] = {{.value = step, .size = sizeof *step}};
    size_t count = 1, group = (size_t)details.variant.group;
    for (; count < CLR_COUNT(arguments) && arrays[count - 1]; count++)
        arguments[count] = (clr_argument){.buffer = arrays[count - 1]->buffer, .write = true};
    size_t groups = (size_t)(s->stack.count * step->groups);
    clr_launch launch = {.grid = {.dims = 1, .global = {groups * group}, .local = {group}},
                         .arguments = arguments,
                         .argument_count = count};
    clr_hash key = clr_hash_bytes(&details.variant, sizeof details.variant);
    return clr_recipe_launch(s->work.queue,
                             &(clr_recipe){.key = clr_hash_string(key, panel_kernel->entry),
                                           .entry = panel_kernel->entry,
                                           .describe = describe,
                                           .write = write_kernel,
                                           .details = &details},
                             &launch);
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
