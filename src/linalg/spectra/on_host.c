/* Calls LAPACK's syevd, geev, gesdd, geqrf and gelsd, and their complex twins, on stacks. */
#include "linalg/spectra/on_host.h"

#include "base/alloc.h"
#include "linalg/spectra/elements.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { LAYOUT = CLR_BLAS_COLUMN_MAJOR };

typedef int syevd(int layout, char job, char triangle, int n, void *a, int lda, void *values);
typedef int real_geev(int layout, char left_job, char right_job, int n, void *a, int lda,
                      void *real_parts, void *imaginary_parts, void *left, int ldl, void *right,
                      int ldr);
typedef int complex_geev(int layout, char left_job, char right_job, int n, void *a, int lda,
                         void *values, void *left, int ldl, void *right, int ldr);
typedef int gesdd(int layout, char job, int m, int n, void *a, int lda, void *s, void *u, int ldu,
                  void *vh, int ldvh);
typedef int geqrf_work(int layout, int m, int n, void *a, int lda, void *tau, void *work, int size);
typedef int orgqr_work(int layout, int m, int n, int k, void *a, int lda, const void *tau,
                       void *work, int size);
typedef int single_gelsd(int layout, int m, int n, int sides, void *a, int lda, void *b, int ldb,
                         void *s, float rcond, int *rank);
typedef int double_gelsd(int layout, int m, int n, int sides, void *a, int lda, void *b, int ldb,
                         void *s, double rcond, int *rank);

/* LAPACK counts its workspace in 32 bits too, and does not notice an overflow. */
static claret_status check_workspace(const clr_stack *stack, double elements, const char *routine)
{
    if (elements < INT_MAX) return CLARET_OK;
    return clr_fail(CLARET_ERROR_LIMIT,
                    "a matrix of shape %s needs a larger workspace than LAPACK's %s can count",
                    clr_shape_format(CLARET_SHAPE(stack->rows, stack->columns)).text, routine);
}

/* Empty input needs no LAPACK, and then the routine is NULL. */
static claret_status find_routine(clr_blas_function **out, const clr_stack *stack, const char *name)
{
    *out = NULL;
    return clr_is_empty_stack(stack) ? CLARET_OK : clr_find_lapack(out, stack->working, name);
}

static claret_status copy_input(clr_host_stack *stack, const clr_work *work, const claret_array *a,
                                claret_dtype dtype)
{
    return clr_host_stack_copy(stack, work->queue, dtype, claret_array_shape(a), a);
}

/* These two make a result with a matrix, or a vector, for each matrix of the stack. */
static claret_status make_matrices(clr_host_stack *result, const clr_work *work,
                                   const clr_stack *stack, claret_dtype dtype, int64_t rows,
                                   int64_t columns)
{
    clr_stack wider = *stack;
    wider.dims[wider.ndim++] = rows;
    wider.dims[wider.ndim++] = columns;
    return clr_host_stack_of_matrices(result, work->queue, dtype,
                                      (claret_shape){wider.ndim, wider.dims});
}

static claret_status make_vectors(clr_host_stack *result, const clr_work *work,
                                  const clr_stack *stack, claret_dtype dtype, int64_t length)
{
    clr_stack wider = *stack;
    wider.dims[wider.ndim++] = length;
    return clr_host_stack_of_vectors(result, work->queue, dtype,
                                     (claret_shape){wider.ndim, wider.dims});
}

/* Finishes a stack, whose array the work then holds unless `out` is NULL. */
static claret_status finish(claret_array **out, clr_work *work, clr_host_stack *stack,
                            claret_status status)
{
    status = clr_host_stack_finish(out, stack, status);
    return out && !status ? clr_work_hold(work, out, status) : status;
}

static bool triangle_is_finite(const clr_host_stack *a, int64_t matrix, bool upper)
{
    for (int j = 0; j < a->columns; j++) {
        /* The imaginary part of the diagonal is not read, but LAPACKE refuses a NaN there. */
        clr_reals diagonal = clr_reals_of_column(a, matrix, j, j, j + 1);
        if (diagonal.count == 2) clr_reals_set(diagonal, 1, 0);
        if (!clr_reals_are_finite(
                clr_reals_of_column(a, matrix, j, upper ? 0 : j, upper ? j + 1 : a->rows)))
            return false;
    }
    return true;
}

static claret_status run_syevd(const clr_host_stack *a, const clr_host_stack *values,
                               const clr_stack *stack, syevd *routine, char job, bool upper)
{
    for (int64_t i = 0; routine && i < a->count; i++) {
        int info = 0;
        if (triangle_is_finite(a, i, upper)) {
            info = routine(LAYOUT, job, upper ? 'U' : 'L', a->rows, clr_host_stack_at(a, i),
                           a->leading, clr_host_stack_at(values, i));
        } else {
            clr_reals_fill(clr_reals_of_matrix(a, i), NAN);
            clr_reals_fill(clr_reals_of_matrix(values, i), NAN);
            info = a->rows > CLR_LARGEST_EIGH_OF_NAN;
        }
        CLR_TRY(clr_lapack_check(info, "syevd"));
        if (info) return clr_stack_fail(stack, i, CLR_EIGH_PROBLEM);
    }
    return CLARET_OK;
}

claret_status clr_eigh_on_host(claret_array **values, claret_array **vectors, clr_work *work,
                               const clr_stack *stack, const claret_array *a, bool upper)
{
    claret_dtype dtype = stack->working;
    double n = (double)stack->rows;
    if (vectors) CLR_TRY(check_workspace(stack, 2 * n * n + 6 * n + 1, "syevd"));
    clr_blas_function *routine;
    CLR_TRY(find_routine(&routine, stack, clr_is_complex(dtype) ? "heevd" : "syevd"));
    clr_host_stack input = {0}, w = {0};
    claret_status status = copy_input(&input, work, a, dtype);
    if (!status) status = make_vectors(&w, work, stack, clr_real_dtype(dtype), input.rows);
    if (!status)
        status = run_syevd(&input, &w, stack, (syevd *)routine, vectors ? 'V' : 'N', upper);
    return finish(values, work, &w, finish(vectors, work, &input, status));
}

/* For real input geev gives real and imaginary parts apart. Of a conjugate pair of eigenvectors it
 * gives only the first, as two neighbouring columns. */
typedef struct eig_stacks {
    clr_host_stack input, values, vectors;
    clr_host_stack parts, packed; /* one matrix each, for real input */
    bool has_complex_value;
} eig_stacks;

static void unpack_eigenvalue(eig_stacks *e, int64_t matrix, int j)
{
    int n = e->input.rows;
    clr_reals parts = clr_reals_of_matrix(&e->parts, 0);
    clr_reals value = clr_reals_of_column(&e->values, matrix, 0, j, j + 1);
    double imaginary = clr_reals_get(parts, (int64_t)n + j);
    clr_reals_set(value, 0, clr_reals_get(parts, j));
    clr_reals_set(value, 1, imaginary);
    e->has_complex_value |= imaginary != 0;
    if (!e->vectors.array) return;
    clr_reals packed = clr_reals_of_matrix(&e->packed, 0);
    clr_reals vector = clr_reals_of_column(&e->vectors, matrix, j, 0, n);
    int64_t first = (int64_t)(imaginary < 0 ? j - 1 : j) * n;
    for (int64_t i = 0; i < n; i++) {
        double part = imaginary != 0 ? clr_reals_get(packed, first + n + i) : 0;
        clr_reals_set(vector, 2 * i, clr_reals_get(packed, first + i));
        clr_reals_set(vector, 2 * i + 1, imaginary < 0 ? -part : part);
    }
}

static int geev_one(eig_stacks *e, int64_t i, clr_blas_function *routine)
{
    int n = e->input.rows;
    char job = e->vectors.array ? 'V' : 'N';
    void *a = clr_host_stack_at(&e->input, i);
    if (!e->parts.array)
        return ((complex_geev *)routine)(LAYOUT, 'N', job, n, a, n,
                                         clr_host_stack_at(&e->values, i), NULL, 1,
                                         clr_host_stack_at(&e->vectors, i), n);
    int info = ((real_geev *)routine)(LAYOUT, 'N', job, n, a, n, e->parts.data,
                                      clr_reals_of_column(&e->parts, 0, 1, 0, n).data, NULL, 1,
                                      e->packed.data, n);
    for (int j = 0; !info && j < n; j++)
        unpack_eigenvalue(e, i, j);
    return info;
}

static claret_status run_geev(eig_stacks *e, const clr_work *work, const clr_stack *stack,
                              const claret_array *a, bool wants_vectors)
{
    claret_dtype dtype = stack->working;
    int64_t n = stack->rows;
    clr_blas_function *routine;
    CLR_TRY(find_routine(&routine, stack, "geev"));
    CLR_TRY(copy_input(&e->input, work, a, dtype));
    CLR_TRY(make_vectors(&e->values, work, stack, clr_complex_dtype(dtype), n));
    if (wants_vectors)
        CLR_TRY(make_matrices(&e->vectors, work, stack, clr_complex_dtype(dtype), n, n));
    if (!clr_is_complex(dtype)) {
        CLR_TRY(clr_host_stack_of_matrices(&e->parts, work->queue, dtype, CLARET_SHAPE(n, 2)));
        if (wants_vectors)
            CLR_TRY(clr_host_stack_of_matrices(&e->packed, work->queue, dtype, CLARET_SHAPE(n, n)));
    }
    for (int64_t i = 0; routine && i < e->input.count; i++) {
        if (!clr_reals_are_finite(clr_reals_of_matrix(&e->input, i)))
            return clr_stack_fail(stack, i, "must not contain infs or NaNs");
        int info = geev_one(e, i, routine);
        CLR_TRY(clr_lapack_check(info, "geev"));
        if (info) return clr_stack_fail(stack, i, "has eigenvalues that did not converge");
    }
    return CLARET_OK;
}

claret_status clr_eig_on_host(claret_array **values, claret_array **vectors, clr_work *work,
                              const clr_stack *stack, const claret_array *a)
{
    eig_stacks e = {0};
    claret_status status = run_geev(&e, work, stack, a, vectors != NULL);
    status = finish(NULL, work, &e.input, status);
    status = finish(NULL, work, &e.parts, finish(NULL, work, &e.packed, status));
    CLR_TRY(finish(values, work, &e.values, finish(vectors, work, &e.vectors, status)));
    if (clr_is_complex(stack->working) || e.has_complex_value) return CLARET_OK;
    *values = CLR_STEP1(work, REAL, *values);
    if (vectors) *vectors = CLR_STEP1(work, REAL, *vectors);
    return work->status;
}

typedef struct svd_stacks {
    clr_host_stack input, u, s, vh;
} svd_stacks;

static int gesdd_one(const svd_stacks *d, int64_t i, gesdd *routine, char job)
{
    clr_reals elements = clr_reals_of_matrix(&d->input, i);
    if (!clr_reals_are_finite(elements)) {
        clr_reals_fill(clr_reals_of_matrix(&d->s, i), NAN);
        if (job != 'N') clr_reals_fill(clr_reals_of_matrix(&d->u, i), NAN);
        if (job != 'N') clr_reals_fill(clr_reals_of_matrix(&d->vh, i), NAN);
        return clr_reals_have_nan(elements);
    }
    if (routine)
        return routine(LAYOUT, job, d->input.rows, d->input.columns, elements.data,
                       d->input.leading, clr_host_stack_at(&d->s, i), clr_host_stack_at(&d->u, i),
                       CLR_MAX(d->u.leading, 1), clr_host_stack_at(&d->vh, i),
                       CLR_MAX(d->vh.leading, 1));
    if (job != 'N') clr_host_stack_set_identity(&d->u, i);
    if (job != 'N') clr_host_stack_set_identity(&d->vh, i);
    return 0;
}

static claret_status run_gesdd(svd_stacks *d, const clr_work *work, const clr_stack *stack,
                               const claret_array *a, char job)
{
    claret_dtype dtype = stack->working;
    int64_t m = stack->rows, n = stack->columns, k = CLR_MIN(m, n);
    double shorter = (double)k, longer = (double)CLR_MAX(m, n);
    double room = clr_is_complex(dtype) ? fmax(5 * shorter, 2 * (longer + shorter)) : 4 * shorter;
    if (job != 'N') CLR_TRY(check_workspace(stack, shorter * (room + 7) + longer, "gesdd"));
    clr_blas_function *routine;
    CLR_TRY(find_routine(&routine, stack, "gesdd"));
    if (job != 'N') CLR_TRY(make_matrices(&d->u, work, stack, dtype, m, job == 'A' ? m : k));
    if (job != 'N') CLR_TRY(make_matrices(&d->vh, work, stack, dtype, job == 'A' ? n : k, n));
    CLR_TRY(make_vectors(&d->s, work, stack, clr_real_dtype(dtype), k));
    CLR_TRY(copy_input(&d->input, work, a, dtype));
    if (!routine && !d->u.data && !d->vh.data) return CLARET_OK;
    for (int64_t i = 0; i < d->input.count; i++) {
        int info = gesdd_one(d, i, (gesdd *)routine, job);
        CLR_TRY(clr_lapack_check(info, "gesdd"));
        if (info) return clr_stack_fail(stack, i, CLR_SVD_PROBLEM);
    }
    return CLARET_OK;
}

claret_status clr_svd_on_host(claret_array **u, claret_array **s, claret_array **vh, clr_work *work,
                              const clr_stack *stack, const claret_array *a, bool reduced)
{
    svd_stacks d = {0};
    char job = (char)(!u ? 'N' : reduced ? 'S' : 'A');
    claret_status status = run_gesdd(&d, work, stack, a, job);
    status = finish(s, work, &d.s, finish(NULL, work, &d.input, status));
    return finish(u, work, &d.u, finish(vh, work, &d.vh, status));
}

/* The routines that take a workspace do not refuse NaN, which then spreads as it does in NumPy. */
static claret_status run_geqrf(const clr_host_stack *a, const clr_host_stack *tau,
                               const clr_host_stack *q, geqrf_work *factor, orgqr_work *expand)
{
    enum { WIDEST_BLOCK = 64 };
    int k = tau->rows, size = CLR_MAX(a->columns, q->columns) * CLR_MIN(k, WIDEST_BLOCK);
    size_t item = (size_t)a->array->layout.item;
    void *workspace = clr_alloc((size_t)size * item);
    if (!workspace) return CLARET_ERROR_MEMORY;
    int info = 0;
    for (int64_t i = 0; !info && i < a->count; i++) {
        void *factors = clr_host_stack_at(a, i), *scales = clr_host_stack_at(tau, i);
        info = factor(LAYOUT, a->rows, a->columns, factors, a->leading, scales, workspace, size);
        if (info || !q->array) continue;
        memcpy(clr_host_stack_at(q, i), factors, (size_t)a->rows * (size_t)k * item);
        info = expand(LAYOUT, q->rows, q->columns, k, clr_host_stack_at(q, i), q->leading, scales,
                      workspace, size);
    }
    free(workspace);
    return clr_lapack_check(info, "geqrf");
}

claret_status clr_qr_on_host(claret_array **factors, claret_array **tau, claret_array **q,
                             clr_work *work, const clr_stack *stack, const claret_array *a,
                             int64_t q_columns)
{
    claret_dtype dtype = stack->working;
    clr_blas_function *factor, *expand;
    CLR_TRY(find_routine(&factor, stack, "geqrf_work"));
    CLR_TRY(find_routine(&expand, stack, clr_is_complex(dtype) ? "ungqr_work" : "orgqr_work"));
    clr_host_stack input = {0}, scales = {0}, basis = {0};
    claret_status status =
        q ? make_matrices(&basis, work, stack, dtype, stack->rows, q_columns) : CLARET_OK;
    if (!status) status = copy_input(&input, work, a, dtype);
    if (!status) status = make_vectors(&scales, work, stack, dtype, clr_shorter_side(stack));
    if (!status && factor && expand)
        status = run_geqrf(&input, &scales, &basis, (geqrf_work *)factor, (orgqr_work *)expand);
    for (int64_t i = 0; !status && !factor && basis.data && i < basis.count; i++)
        clr_host_stack_set_identity(&basis, i);
    status = finish(tau, work, &scales, finish(q, work, &basis, status));
    return finish(factors, work, &input, status);
}

static int call_gelsd(const clr_host_stack *a, const clr_host_stack *b, const clr_host_stack *s,
                      int *rank, clr_blas_function *routine, double rcond)
{
    if (s->array->dtype == CLARET_F64)
        return ((double_gelsd *)routine)(LAYOUT, a->rows, a->columns, b->columns, a->data,
                                         a->leading, b->data, b->leading, s->data, rcond, rank);
    return ((single_gelsd *)routine)(LAYOUT, a->rows, a->columns, b->columns, a->data, a->leading,
                                     b->data, b->leading, s->data, (float)rcond, rank);
}

/* A column of `b` that is not finite is solved as zeros, and then made NaN. Otherwise gelsd's
 * scaling would spoil the other columns too. */
static claret_status run_gelsd(const clr_host_stack *a, const clr_host_stack *b,
                               const clr_host_stack *s, int *rank, clr_blas_function *routine,
                               double rcond)
{
    if (!clr_reals_are_finite(clr_reals_of_matrix(a, 0)))
        return clr_fail(CLARET_ERROR_LINALG, "lstsq: the matrix must not contain infs or NaNs");
    bool *is_spoilt = clr_alloc_zeroed((size_t)b->columns, sizeof *is_spoilt);
    if (!is_spoilt) return CLARET_ERROR_MEMORY;
    for (int j = 0; j < b->columns; j++) {
        clr_reals column = clr_reals_of_column(b, 0, j, 0, b->rows);
        is_spoilt[j] = !clr_reals_are_finite(column);
        if (is_spoilt[j]) clr_reals_fill(column, 0);
    }
    int info = call_gelsd(a, b, s, rank, routine, rcond);
    for (int j = 0; j < b->columns; j++)
        if (is_spoilt[j]) clr_reals_fill(clr_reals_of_column(b, 0, j, 0, b->rows), NAN);
    free(is_spoilt);
    if (info <= 0) return clr_lapack_check(info, "gelsd");
    return clr_fail(CLARET_ERROR_LINALG, "lstsq: the SVD of the matrix did not converge");
}

claret_status clr_lstsq_on_host(claret_array **solved, claret_array **s, int *rank, clr_work *work,
                                const clr_stack *stack, const claret_array *a,
                                const claret_array *b, double rcond)
{
    claret_dtype dtype = stack->working;
    /* This bounds what gelsd asks for, of which a wide matrix's triangle is the most. */
    double shorter = (double)clr_shorter_side(stack), sides = (double)b->layout.shape[1];
    double triangle = stack->columns > stack->rows ? shorter : 0;
    CLR_TRY(check_workspace(stack, (shorter + 80) * (triangle + 3 * sides + 200), "gelsd"));
    clr_blas_function *routine;
    CLR_TRY(find_routine(&routine, stack, "gelsd"));
    clr_host_stack input = {0}, right = {0}, values = {0};
    *rank = 0;
    claret_status status = copy_input(&input, work, a, dtype);
    if (!status) status = copy_input(&right, work, b, dtype);
    if (!status)
        status = make_vectors(&values, work, stack, clr_real_dtype(dtype), clr_shorter_side(stack));
    if (!status && routine) status = run_gelsd(&input, &right, &values, rank, routine, rcond);
    status = finish(s, work, &values, finish(NULL, work, &input, status));
    return finish(solved, work, &right, status);
}
