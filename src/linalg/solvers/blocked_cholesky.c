/* Blocked Cholesky on the device, at two levels. Within a block of columns, each panel takes the
 * updates of those before it. A finished block updates all that follows it, in a product that is
 * both deep and wide enough to fill a GPU. What lies above the diagonal is updated too, but never
 * used. */
#include "base/alloc.h"
#include "linalg/solvers/blocked.h"

extern const char clr_cholesky_columns_cl[], clr_cholesky_panel_cl[];

enum { BLOCK_COLUMNS = 256 };

/* Takes the factor's columns from `start` up to `next` out of the `count` columns after them. */
static claret_status update(const clr_solver *s, const claret_array *updated,
                            const claret_array *factor, int64_t start, int64_t next, int64_t count)
{
    int64_t rows = s->stack.rows - next;
    clr_submatrix adjoint = {factor, next, count, start, next - start, true, true};
    return clr_subtract_product(s, clr_submatrix_of(updated, next, rows, next, count),
                                clr_submatrix_of(factor, next, rows, start, next - start), adjoint);
}

claret_status clr_blocked_cholesky(clr_solver *s, claret_array *lower)
{
    static const clr_panel_kernel panel = {
        "cholesky_panel", {clr_cholesky_columns_cl, clr_cholesky_panel_cl}, CLR_TILE_GROUP};
    int64_t n = s->stack.rows;
    claret_array *updated, *factor, *flag;
    CLR_TRY(clr_panel_array(&updated, s, s->stack.working, n, n));
    CLR_TRY(clr_panel_array(&factor, s, s->stack.working, n, n));
    CLR_TRY(clr_failure_flag_create(&flag, &s->work));
    CLR_TRY(clr_work_assign(&s->work, updated, claret_value_array(s->a)));
    CLR_TRY(clr_work_assign(&s->work, factor, CLARET_VALUE(0)));
    for (int64_t start = 0; start < n; start += BLOCK_COLUMNS) {
        int64_t end = CLR_MIN(start + BLOCK_COLUMNS, n);
        for (int64_t first = start; first < end; first += clr_panel_width(s)) {
            int64_t width = CLR_MIN(end - first, clr_panel_width(s));
            int64_t groups = clr_divide_up(n - first - width, CLR_PANEL_TILE);
            clr_panel_step step = {.lines = n,
                                   .groups = CLR_MAX(groups, 1),
                                   .n = (int32_t)n,
                                   .first = (int32_t)first,
                                   .width = (int32_t)width};
            CLR_TRY(update(s, updated, factor, start, first, width));
            CLR_TRY(clr_panel_launch(s, &panel, &step, CLR_PANEL_ARRAYS(updated, factor, flag)));
        }
        CLR_TRY(update(s, updated, factor, start, end, n - end));
    }
    CLR_TRY(clr_failure_flag_check(flag, &s->stack, CLR_INDEFINITE));
    return clr_work_assign(&s->work, lower, claret_value_array(factor));
}
