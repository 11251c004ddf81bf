/* Eigenvalues and eigenvectors: eigh, eigvalsh, eig and eigvals. */
#include "base/options.h"
#include "linalg/spectra/on_host.h"

extern const char clr_small_eigh_cl[];

#define TEXT_OF(number) #number
#define NAN_LIMIT(number) "#define LARGEST_OF_NAN " TEXT_OF(number) "\n"

static clr_small_job eigh_job(const clr_stack *stack, bool wants_vectors)
{
    int capacity = clr_small_capacity(stack->rows);
    return (clr_small_job){
        .name = wants_vectors ? "eigh" : "eigvalsh",
        .sources = {clr_small_scaling_cl, clr_small_jacobi_cl, clr_small_eigh_cl},
        .defines = wants_vectors ? NAN_LIMIT(CLR_LARGEST_EIGH_OF_NAN) "#define WANTS_VECTORS 1"
                                 : NAN_LIMIT(CLR_LARGEST_EIGH_OF_NAN) "#define WANTS_VECTORS 0",
        .dtype = stack->working,
        .capacity = capacity,
        .scalars = (1 + wants_vectors) * clr_small_square(capacity) + capacity / 2,
        .reals = 3 * capacity,
        .input_count = 1};
}

static claret_status eigh_on_device(claret_array **values, claret_array **vectors, clr_work *work,
                                    const clr_stack *stack, const claret_array *a,
                                    clr_small_job *job)
{
    int64_t n = stack->rows;
    claret_array *input, *flat_values, *flat_vectors = NULL;
    CLR_TRY(clr_stack_flatten(&input, work, stack, a, 2));
    CLR_TRY(clr_stack_result(values, &flat_values, work, stack, clr_real_dtype(stack->result),
                             CLARET_SHAPE(n)));
    if (vectors)
        CLR_TRY(clr_stack_result(vectors, &flat_vectors, work, stack, stack->result,
                                 CLARET_SHAPE(n, n)));
    job->operands[0] = input;
    job->operands[1] = flat_values;
    job->operands[2] = flat_vectors;
    return clr_small_launch_checked(work, stack, job, CLR_EIGH_PROBLEM);
}

claret_status clr_eigh(claret_array **values, claret_array **vectors, clr_work *work,
                       const clr_stack *stack, const claret_array *a, bool upper)
{
    clr_small_job job = eigh_job(stack, vectors != NULL);
    bool uses_kernel;
    CLR_TRY(clr_prefers_kernel(&uses_kernel, work, stack, &job));
    if (uses_kernel) {
        if (upper) a = clr_steps_adjoint(work, a);
        CLR_TRY(work->status);
        return eigh_on_device(values, vectors, work, stack, a, &job);
    }
    CLR_TRY(clr_eigh_on_host(values, vectors, work, stack, a, upper));
    clr_host_result(values, work, stack);
    clr_host_result(vectors, work, stack);
    return work->status;
}

static claret_status call_eigh(const char *call, claret_array **values, claret_array **vectors,
                               claret_queue *queue, const claret_array *a,
                               const claret_eigh_options *options)
{
    claret_eigh_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, call, queue, a, true));
    return clr_outputs_give((clr_outputs){{values, vectors}}, &work,
                            clr_eigh(values, vectors, &work, &stack, a, given.upper));
}

claret_status claret_eigh(claret_array **values, claret_array **vectors, claret_queue *queue,
                          const claret_array *a, const claret_eigh_options *options)
{
    clr_outputs_clear((clr_outputs){{values, vectors}});
    CLR_REQUIRE(values);
    CLR_REQUIRE(vectors);
    return call_eigh("eigh", values, vectors, queue, a, options);
}

claret_status claret_eigvalsh(claret_array **out, claret_queue *queue, const claret_array *a,
                              const claret_eigh_options *options)
{
    CLR_OUTPUT(out);
    return call_eigh("eigvalsh", out, NULL, queue, a, options);
}

static claret_status call_eig(const char *call, claret_array **values, claret_array **vectors,
                              claret_queue *queue, const claret_array *a)
{
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, call, queue, a, true));
    work.status = clr_eig_on_host(values, vectors, &work, &stack, a);
    clr_host_result(values, &work, &stack);
    clr_host_result(vectors, &work, &stack);
    return clr_outputs_give((clr_outputs){{values, vectors}}, &work, work.status);
}

claret_status claret_eig(claret_array **values, claret_array **vectors, claret_queue *queue,
                         const claret_array *a)
{
    clr_outputs_clear((clr_outputs){{values, vectors}});
    CLR_REQUIRE(values);
    CLR_REQUIRE(vectors);
    return call_eig("eig", values, vectors, queue, a);
}

claret_status claret_eigvals(claret_array **out, claret_queue *queue, const claret_array *a)
{
    CLR_OUTPUT(out);
    return call_eig("eigvals", out, NULL, queue, a);
}
