/* The singular value decomposition: svd and svdvals. */
#include "base/options.h"
#include "linalg/spectra/on_host.h"

#include <claret/index.h>
#include <claret/sort.h>

extern const char clr_small_svd_cl[];

static clr_small_job svd_job(const clr_stack *stack, bool wants_vectors)
{
    int capacity = clr_small_capacity(clr_longer_side(stack));
    return (clr_small_job){.name = wants_vectors ? "svd" : "svdvals",
                           .sources = {clr_small_scaling_cl, clr_small_jacobi_cl,
                                       clr_small_householder_cl, clr_small_svd_cl},
                           .defines = wants_vectors ? "#define WANTS_VECTORS 1"
                                                    : "#define WANTS_VECTORS 0",
                           .dtype = stack->working,
                           .capacity = capacity,
                           .team = capacity / 2,
                           .scalars = (1 + wants_vectors) * clr_small_square(capacity) + capacity,
                           .reals = 3 * capacity,
                           .input_count = 1};
}

/* The kernel takes tall matrices. A wide one is transposed, which swaps and transposes u and vh. */
static claret_status svd_on_device(claret_array **u, claret_array **s, claret_array **vh,
                                   clr_work *work, const clr_stack *stack, const claret_array *a,
                                   bool reduced, clr_small_job *job)
{
    int64_t m = stack->rows, n = stack->columns, k = clr_shorter_side(stack);
    claret_array *input, *values, *left = NULL, *right = NULL;
    CLR_TRY(clr_stack_flatten(&input, work, stack, a, 2));
    if (m < n) CLR_TRY(clr_stack_transpose(&input, work, input));
    CLR_TRY(
        clr_stack_result(s, &values, work, stack, clr_real_dtype(stack->result), CLARET_SHAPE(k)));
    if (u) {
        CLR_TRY(clr_stack_result(u, m < n ? &right : &left, work, stack, stack->result,
                                 CLARET_SHAPE(m, reduced ? k : m)));
        CLR_TRY(clr_stack_result(vh, m < n ? &left : &right, work, stack, stack->result,
                                 CLARET_SHAPE(reduced ? k : n, n)));
        if (m < n) CLR_TRY(clr_stack_transpose(&left, work, left));
        if (m < n) CLR_TRY(clr_stack_transpose(&right, work, right));
    }
    job->operands[0] = input;
    job->operands[1] = values;
    job->operands[2] = left;
    job->operands[3] = right;
    return clr_small_launch_checked(work, stack, job, CLR_SVD_PROBLEM);
}

static claret_array *as_rows(clr_work *work, const claret_array *vectors)
{
    return clr_steps_index(work, vectors,
                           CLARET_INDICES(claret_ellipsis(), claret_new_axis(), claret_whole()));
}

static claret_array *reorder(clr_work *work, const claret_array *array, const claret_array *order)
{
    return CLR_STEP(work, claret_take_along_axis, work->queue, CLARET_VALUE(array),
                    CLARET_VALUE(order), CLARET_AXES(-1));
}

/* The singular values are the sizes of the eigenvalues, whose signs go into vh. */
static claret_status svd_of_hermitian(claret_array **u, claret_array **s, claret_array **vh,
                                      clr_work *work, const clr_stack *stack, const claret_array *a)
{
    claret_array *values;
    CLR_TRY(clr_eigh(&values, u, work, stack, a, false));
    claret_array *sizes = CLR_STEP1(work, ABS, values);
    claret_array *order = CLR_STEP(work, claret_argsort, work->queue, CLARET_VALUE(sizes),
                                   CLARET_OPTIONS(claret_sort_options, .descending = true));
    values = reorder(work, values, order);
    *s = CLR_STEP1(work, ABS, values);
    if (!u) return work->status;
    *u = reorder(work, *u, as_rows(work, order));
    claret_array *signs = as_rows(work, CLR_STEP2(work, COPYSIGN, 1.0, values));
    *vh = clr_steps_adjoint(work, CLR_STEP2(work, MULTIPLY, *u, signs));
    return work->status;
}

claret_status clr_svd(claret_array **u, claret_array **s, claret_array **vh, clr_work *work,
                      const clr_stack *stack, const claret_array *a,
                      const claret_svd_options *options)
{
    if (options->hermitian) return svd_of_hermitian(u, s, vh, work, stack, a);
    clr_small_job job = svd_job(stack, u != NULL);
    bool uses_kernel;
    CLR_TRY(clr_prefers_kernel(&uses_kernel, work, stack, &job));
    if (uses_kernel) return svd_on_device(u, s, vh, work, stack, a, options->reduced, &job);
    CLR_TRY(clr_svd_on_host(u, s, vh, work, stack, a, options->reduced));
    clr_host_result(u, work, stack);
    clr_host_result(s, work, stack);
    clr_host_result(vh, work, stack);
    return work->status;
}

claret_status claret_svd(claret_array **u, claret_array **s, claret_array **vh, claret_queue *queue,
                         const claret_array *a, const claret_svd_options *options)
{
    clr_outputs outputs = {{u, s, vh}};
    clr_outputs_clear(outputs);
    CLR_REQUIRE(s);
    if (!u != !vh) return clr_fail(CLARET_ERROR_VALUE, "svd gives both u and vh, or neither");
    claret_svd_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, "svd", queue, a, given.hermitian));
    return clr_outputs_give(outputs, &work, clr_svd(u, s, vh, &work, &stack, a, &given));
}

claret_status claret_svdvals(claret_array **out, claret_queue *queue, const claret_array *a)
{
    CLR_OUTPUT(out);
    return claret_svd(NULL, out, NULL, queue, a, NULL);
}
