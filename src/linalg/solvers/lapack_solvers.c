/* Solves and factors with LAPACK, one matrix after another. The routines that end in "_work" do
 * not refuse NaN. */
#include "base/alloc.h"
#include "linalg/lapack.h"
#include "linalg/solvers/solver.h"

typedef int gesv_function(int layout, int n, int sides, void *a, int lda, int *pivot_rows, void *b,
                          int ldb);
typedef int getrf_function(int layout, int m, int n, void *a, int lda, int *pivot_rows);
typedef int potrf_function(int layout, char triangle, int n, void *a, int lda);

static claret_status copy_to_host(clr_host_stack *host, const clr_solver *s,
                                  const claret_array *flat)
{
    return clr_host_stack_copy(host, s->work.queue, s->stack.working, claret_array_shape(flat),
                               flat);
}

/* Unless `status` is a failure, lends the host's matrices as an array that the work holds. */
static claret_status take_back(claret_array **out, clr_solver *s, clr_host_stack *host,
                               claret_status status)
{
    return clr_work_hold(&s->work, out, clr_host_stack_finish(out, host, status));
}

static claret_status solve_each(const clr_solver *s, const clr_host_stack *a,
                                const clr_host_stack *b)
{
    clr_blas_function *gesv;
    CLR_TRY(clr_find_lapack(&gesv, s->stack.working, "gesv_work"));
    int *pivot_rows = clr_alloc_zeroed((size_t)a->rows, sizeof *pivot_rows);
    claret_status status = pivot_rows ? CLARET_OK : CLARET_ERROR_MEMORY;
    for (int64_t i = 0; i < a->count && !status; i++) {
        int info = ((gesv_function *)gesv)(CLR_BLAS_COLUMN_MAJOR, a->rows, b->columns,
                                           clr_host_stack_at(a, i), a->leading, pivot_rows,
                                           clr_host_stack_at(b, i), b->leading);
        status =
            info > 0 ? clr_stack_fail(&s->stack, i, CLR_SINGULAR) : clr_lapack_check(info, "gesv");
    }
    free(pivot_rows);
    return status;
}

claret_status clr_lapack_solve(clr_solver *s, claret_array *x, const claret_array *b)
{
    clr_host_stack matrices = {0}, sides = {0};
    claret_status status = copy_to_host(&matrices, s, s->a);
    if (!status) status = copy_to_host(&sides, s, b);
    if (!status) status = solve_each(s, &matrices, &sides);
    claret_array *solved;
    CLR_TRY(take_back(&solved, s, &sides, clr_host_stack_finish(NULL, &matrices, status)));
    return clr_work_assign(&s->work, x, claret_value_array(solved));
}

/* Negates a real or complex element, whose parts are little-endian. */
static void negate(unsigned char *element, claret_dtype dtype)
{
    size_t part = claret_dtype_size(clr_real_dtype(dtype));
    for (size_t end = part; end <= claret_dtype_size(dtype); end += part)
        element[end - 1] ^= 0x80;
}

static claret_status find_pivots(const clr_solver *s, const clr_host_stack *a,
                                 const clr_host_stack *pivots)
{
    clr_blas_function *getrf;
    CLR_TRY(clr_find_lapack(&getrf, s->stack.working, "getrf_work"));
    size_t n = (size_t)a->rows, item = claret_dtype_size(s->stack.working);
    int *pivot_rows = clr_alloc_zeroed(n, sizeof *pivot_rows);
    claret_status status = pivot_rows ? CLARET_OK : CLARET_ERROR_MEMORY;
    for (int64_t i = 0; i < a->count && !status; i++) {
        unsigned char *lu = clr_host_stack_at(a, i), *column = clr_host_stack_at(pivots, i);
        status = clr_lapack_check(((getrf_function *)getrf)(CLR_BLAS_COLUMN_MAJOR, a->rows, a->rows,
                                                            lu, a->leading, pivot_rows),
                                  "getrf");
        for (size_t k = 0; k < n; k++) {
            memcpy(column + k * item, lu + k * (n + 1) * item, item);
            if ((size_t)pivot_rows[k] != k + 1) negate(column + k * item, s->stack.working);
        }
    }
    free(pivot_rows);
    return status;
}

claret_status clr_lapack_pivots(claret_array **out, clr_solver *s)
{
    clr_host_stack matrices = {0}, pivots = {0};
    claret_status status = copy_to_host(&matrices, s, s->a);
    if (!status)
        status = clr_host_stack_of_matrices(&pivots, s->work.queue, s->stack.working,
                                            CLARET_SHAPE(s->stack.count, s->stack.rows, 1));
    if (!status) status = find_pivots(s, &matrices, &pivots);
    return take_back(out, s, &pivots, clr_host_stack_finish(NULL, &matrices, status));
}

static claret_status factor_upper(const clr_solver *s, const clr_host_stack *a)
{
    clr_blas_function *potrf;
    CLR_TRY(clr_find_lapack(&potrf, s->stack.working, "potrf_work"));
    size_t n = (size_t)a->rows, item = claret_dtype_size(s->stack.working);
    for (int64_t i = 0; i < a->count; i++) {
        char *matrix = clr_host_stack_at(a, i);
        int info =
            ((potrf_function *)potrf)(CLR_BLAS_COLUMN_MAJOR, 'U', a->rows, matrix, a->leading);
        if (info > 0) return clr_stack_fail(&s->stack, i, CLR_INDEFINITE);
        CLR_TRY(clr_lapack_check(info, "potrf"));
        for (size_t k = 0; k < n; k++)
            memset(matrix + (k * n + k + 1) * item, 0, (n - k - 1) * item);
    }
    return CLARET_OK;
}

/* It takes the upper factor of the transpose, so that matrices in C order are copied straight. */
claret_status clr_lapack_cholesky(clr_solver *s, claret_array *lower)
{
    claret_array *transposed, *target, *upper;
    CLR_TRY(clr_stack_transpose(&transposed, &s->work, s->a));
    CLR_TRY(clr_stack_transpose(&target, &s->work, lower));
    clr_host_stack matrices = {0};
    claret_status status = copy_to_host(&matrices, s, transposed);
    if (!status) status = factor_upper(s, &matrices);
    CLR_TRY(take_back(&upper, s, &matrices, status));
    return clr_work_assign(&s->work, target, claret_value_array(upper));
}
