/* Blocked LU with partial pivoting on the device, right-looking, and the solve that follows it.
 *
 * The right-hand sides are further columns of the matrix, so the factorisation does their forward
 * substitution, and rows need not be exchanged to the left of a panel. The arrays here are in C
 * order and hold transposes, so each product is the transpose of the textbook's. */
#include "base/alloc.h"
#include "linalg/solvers/blocked.h"

extern const char clr_lu_panel_cl[], clr_lu_forward_cl[], clr_lu_backward_cl[];

/* A panel has one group. Short ones take a small group, so that many run side by side. */
enum { LONGEST_SHORT_PANEL = 256, SHORT_PANEL_GROUP = 64, LONG_PANEL_GROUP = 512 };

typedef struct lu_arrays {
    claret_array *columns; /* those of the matrix, then those of the right-hand sides */
    claret_array *pivot_rows, *pivots, *flag;
} lu_arrays;

static claret_status copy_columns(clr_solver *s, const lu_arrays *lu, int64_t first,
                                  const claret_array *from)
{
    claret_array *to;
    clr_submatrix part = {lu->columns, first,         from->layout.shape[CLR_STACK_COLUMNS],
                          0,           s->stack.rows, .is_transposed = true};
    CLR_TRY(clr_submatrix_view(&to, &s->work, part));
    return clr_work_assign(&s->work, to, claret_value_array(from));
}

static claret_status prepare(lu_arrays *lu, clr_solver *s, const claret_array *b)
{
    int64_t n = s->stack.rows, sides = b ? b->layout.shape[CLR_STACK_COLUMNS] : 0;
    CLR_TRY(clr_panel_array(&lu->columns, s, s->stack.working, n + sides, n));
    CLR_TRY(clr_panel_array(&lu->pivot_rows, s, CLARET_I32, clr_panel_width(s), 1));
    CLR_TRY(clr_panel_array(&lu->pivots, s, s->stack.working, n, 1));
    CLR_TRY(clr_failure_flag_create(&lu->flag, &s->work));
    CLR_TRY(copy_columns(s, lu, 0, s->a));
    return b ? copy_columns(s, lu, n, b) : CLARET_OK;
}

static clr_panel_step step_at(const clr_solver *s, const lu_arrays *lu, int64_t first)
{
    return (clr_panel_step){.lines = lu->columns->layout.shape[CLR_STACK_ROWS],
                            .groups = 1,
                            .n = (int32_t)s->stack.rows,
                            .first = (int32_t)first,
                            .width = (int32_t)CLR_MIN(s->stack.rows - first, clr_panel_width(s))};
}

static claret_status factor(lu_arrays *lu, clr_solver *s, const claret_array *b)
{
    static const clr_panel_kernel forward = {"lu_forward", {clr_lu_forward_cl}, CLR_TILE_GROUP};
    int64_t n = s->stack.rows;
    clr_panel_kernel panel = {"lu_panel",
                              {clr_lu_panel_cl},
                              n <= LONGEST_SHORT_PANEL ? SHORT_PANEL_GROUP : LONG_PANEL_GROUP};
    CLR_TRY(prepare(lu, s, b));
    claret_array *columns = lu->columns;
    for (int64_t first = 0; first < n; first += clr_panel_width(s)) {
        clr_panel_step step = step_at(s, lu, first);
        CLR_TRY(clr_panel_launch(s, &panel, &step,
                                 CLR_PANEL_ARRAYS(columns, lu->pivot_rows, lu->pivots, lu->flag)));
        int64_t next = first + step.width, right = step.lines - next, below = n - next;
        if (!right) break;
        step.groups = clr_divide_up(right, CLR_PANEL_TILE);
        CLR_TRY(clr_panel_launch(s, &forward, &step, CLR_PANEL_ARRAYS(columns, lu->pivot_rows)));
        CLR_TRY(clr_subtract_product(s, clr_submatrix_of(columns, next, right, next, below),
                                     clr_submatrix_of(columns, next, right, first, step.width),
                                     clr_submatrix_of(columns, first, step.width, next, below)));
    }
    return CLARET_OK;
}

static claret_status substitute_back(clr_solver *s, const lu_arrays *lu, claret_array *solved)
{
    static const clr_panel_kernel backward = {"lu_backward", {clr_lu_backward_cl}, CLR_TILE_GROUP};
    int64_t n = s->stack.rows, sides = solved->layout.shape[CLR_STACK_ROWS];
    int width = clr_panel_width(s);
    for (int64_t first = (n - 1) / width * width; first >= 0; first -= width) {
        clr_panel_step step = step_at(s, lu, first);
        /* For a few right-hand sides, a product would cost more to launch than to compute. */
        step.rows_above = sides <= CLR_PANEL_TILE ? step.first : 0;
        step.groups = clr_divide_up(sides, CLR_PANEL_TILE);
        CLR_TRY(clr_panel_launch(s, &backward, &step, CLR_PANEL_ARRAYS(lu->columns, solved)));
        if (step.rows_above) continue;
        CLR_TRY(clr_subtract_product(s, clr_submatrix_of(lu->columns, n, sides, 0, first),
                                     clr_submatrix_of(solved, 0, sides, first, step.width),
                                     clr_submatrix_of(lu->columns, first, step.width, 0, first)));
    }
    return CLARET_OK;
}

claret_status clr_blocked_solve(clr_solver *s, claret_array *x, const claret_array *b)
{
    lu_arrays lu;
    claret_array *solved;
    CLR_TRY(factor(&lu, s, b));
    CLR_TRY(clr_panel_array(&solved, s, s->stack.working, b->layout.shape[CLR_STACK_COLUMNS],
                            s->stack.rows));
    CLR_TRY(substitute_back(s, &lu, solved));
    CLR_TRY(clr_failure_flag_check(lu.flag, &s->stack, CLR_SINGULAR));
    CLR_TRY(clr_stack_transpose(&solved, &s->work, solved));
    return clr_work_assign(&s->work, x, claret_value_array(solved));
}

claret_status clr_blocked_pivots(claret_array **out, clr_solver *s)
{
    lu_arrays lu;
    CLR_TRY(factor(&lu, s, NULL));
    *out = lu.pivots;
    return CLARET_OK;
}
