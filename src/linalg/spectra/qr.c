/* The QR decomposition, in NumPy's four modes. */
#include "base/options.h"
#include "linalg/spectra/on_host.h"

#include <claret/arrange.h>

extern const char clr_small_qr_cl[];

/* With `tau`, `r` is left as geqrf leaves it. At most one of `q` and `tau` is wanted. */
typedef struct qr_request {
    claret_array **q, **r, **tau;
    int64_t r_rows; /* and columns of q */
} qr_request;

static clr_small_job qr_job(const clr_stack *stack, const qr_request *request)
{
    int capacity = clr_small_capacity(clr_longer_side(stack));
    return (clr_small_job){
        .name = "qr",
        .sources = {clr_small_scaling_cl, clr_small_householder_cl, clr_small_qr_cl},
        .defines = request->q     ? "#define WANTS_Q"
                   : request->tau ? "#define WANTS_TAU"
                                  : NULL,
        .dtype = stack->working,
        .capacity = capacity,
        .scalars = (request->q ? 2 : 1) * clr_small_square(capacity) + capacity,
        .input_count = 1};
}

static claret_status qr_on_device(const qr_request *request, clr_work *work, const clr_stack *stack,
                                  const claret_array *a, clr_small_job *job)
{
    claret_array *input, *triangle, *third = NULL;
    CLR_TRY(clr_stack_flatten(&input, work, stack, a, 2));
    CLR_TRY(clr_stack_result(request->r, &triangle, work, stack, stack->result,
                             CLARET_SHAPE(request->r_rows, stack->columns)));
    if (request->q)
        CLR_TRY(clr_stack_result(request->q, &third, work, stack, stack->result,
                                 CLARET_SHAPE(stack->rows, request->r_rows)));
    if (request->tau)
        CLR_TRY(clr_stack_result(request->tau, &third, work, stack, stack->result,
                                 CLARET_SHAPE(clr_shorter_side(stack))));
    job->operands[0] = input;
    job->operands[1] = triangle;
    job->operands[2] = third;
    return clr_small_launch(work->queue, job);
}

static claret_status decompose(const qr_request *request, clr_work *work, const clr_stack *stack,
                               const claret_array *a)
{
    clr_small_job job = qr_job(stack, request);
    bool uses_kernel;
    CLR_TRY(clr_prefers_kernel(&uses_kernel, work, stack, &job));
    if (uses_kernel) return qr_on_device(request, work, stack, a, &job);
    CLR_TRY(clr_qr_on_host(request->r, request->tau, request->q, work, stack, a, request->r_rows));
    if (!request->tau) {
        claret_array *top =
            clr_steps_block(work, *request->r, 0, request->r_rows, 0, stack->columns);
        *request->r = CLR_STEP(work, claret_triu, work->queue, CLARET_VALUE(top), 0);
    }
    clr_host_result(request->q, work, stack);
    clr_host_result(request->r, work, stack);
    clr_host_result(request->tau, work, stack);
    return work->status;
}

claret_status claret_qr(claret_array **q, claret_array **r, claret_queue *queue,
                        const claret_array *a, const claret_qr_options *options)
{
    clr_outputs outputs = {{q, r}};
    clr_outputs_clear(outputs);
    CLR_REQUIRE(r);
    claret_qr_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, "qr", queue, a, false));
    qr_request request = {q, r, .r_rows = given.complete ? stack.rows : clr_shorter_side(&stack)};
    return clr_outputs_give(outputs, &work, decompose(&request, &work, &stack, a));
}

claret_status claret_qr_raw(claret_array **reflectors, claret_array **tau, claret_queue *queue,
                            const claret_array *a)
{
    clr_outputs outputs = {{reflectors, tau}};
    clr_outputs_clear(outputs);
    CLR_REQUIRE(reflectors);
    CLR_REQUIRE(tau);
    clr_stack stack;
    clr_work work;
    CLR_TRY(clr_stack_start(&stack, &work, "qr", queue, a, false));
    work.status = decompose(&(qr_request){NULL, reflectors, tau, stack.rows}, &work, &stack, a);
    *reflectors = clr_steps_transpose(&work, *reflectors);
    return clr_outputs_give(outputs, &work, work.status);
}
