/* What blocked LU and blocked Cholesky share: kernels on panels, and updates by a product. */
#ifndef CLR_LINALG_SOLVERS_BLOCKED_H
#define CLR_LINALG_SOLVERS_BLOCKED_H

#include "linalg/solvers/solver.h"

/* A group takes CLR_PANEL_TILE of the rows or columns that lie beside a panel's diagonal block. */
enum { CLR_PANEL_TILE = 16, CLR_TILE_GROUP = 128, CLR_PANEL_MOST_ARRAYS = 4 };

/* Step, in blocked.cl. */
typedef struct clr_panel_step {
    int64_t lines;  /* rows of each matrix in the first array, which is in C order */
    int64_t groups; /* for each matrix; with rows_above, the launch works them out */
    int32_t n;
    int32_t first, width; /* the panel's columns */
    int32_t rows_above;   /* those that back substitution is to update itself */
} clr_panel_step;

typedef struct clr_panel_kernel {
    const char *entry;
    const char *sources[2];
    int group; /* on a GPU that allows it */
} clr_panel_kernel;

/* The columns in a panel: 32, if local memory allows. */
int clr_panel_width(const clr_solver *solver);

/* A flat stack in C order, at the start of its own memory. The solver's work holds it. */
CLARET_MUST_USE claret_status clr_panel_array(claret_array **out, clr_solver *solver,
                                              claret_dtype dtype, int64_t rows, int64_t columns);
/* The arrays are from clr_panel_array, or the failure flag. They end at the first NULL. */
CLARET_MUST_USE claret_status clr_panel_launch(const clr_solver *solver,
                                               const clr_panel_kernel *kernel,
                                               const clr_panel_step *step,
                                               claret_array *const arrays[CLR_PANEL_MOST_ARRAYS]);
#define CLR_PANEL_ARRAYS(...) ((claret_array *[CLR_PANEL_MOST_ARRAYS]){__VA_ARGS__})

/* A rectangle of each matrix in a flat stack. */
typedef struct clr_submatrix {
    const claret_array *stack;
    int64_t row, rows, column, columns;
    bool is_transposed, is_conjugated; /* after it is cut out */
} clr_submatrix;

static inline clr_submatrix clr_submatrix_of(const claret_array *stack, int64_t row, int64_t rows,
                                             int64_t column, int64_t columns)
{
    return (clr_submatrix){stack, row, rows, column, columns, false, false};
}

/* The work holds the view. */
CLARET_MUST_USE claret_status clr_submatrix_view(claret_array **out, clr_work *work,
                                                 clr_submatrix part);
/* c -= a @ b */
CLARET_MUST_USE claret_status clr_subtract_product(const clr_solver *solver, clr_submatrix c,
                                                   clr_submatrix a, clr_submatrix b);

#endif
