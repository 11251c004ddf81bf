/* CLBlast's product as one command. */
#include "base/alloc.h"
#include "ext/clblast.h"
#include "ext/gemm.h"
#include "ext/operands.h"
#include "program/first_launch.h"
#include "runtime/submit.h"

typedef struct command_details {
    clr_blast_product product;
    size_t each_call; /* products */
    bool on_host, out_of_order;
} command_details;

/* CLBlast's kernels count elements in an int, from the start of the memory. */
static bool is_within_reach(const claret_array *stack)
{
    int64_t end = clr_layout_span(&stack->layout).high + (int64_t)stack->buffer->origin;
    return end / stack->layout.item <= INT32_MAX;
}

static bool runs_along(const clr_layout *layout, int fast, int slow)
{
    return layout->strides[fast] == layout->item &&
           layout->strides[slow] >= layout->shape[fast] * layout->item;
}

bool clr_suits_clblast(const claret_array *stack)
{
    const clr_layout *layout = &stack->layout;
    int64_t bits = clr_array_first_byte(stack);
    for (int axis = 0; axis < layout->ndim; axis++)
        bits |= layout->strides[axis];
    return bits >= 0 && bits % layout->item == 0 && is_within_reach(stack) &&
           (runs_along(layout, CLR_COLUMNS, CLR_ROWS) || runs_along(layout, CLR_ROWS, CLR_COLUMNS));
}

static clr_blast_matrix matrix_of(const claret_array *stack)
{
    const clr_layout *layout = &stack->layout;
    bool transposed = !runs_along(layout, CLR_COLUMNS, CLR_ROWS);
    return (clr_blast_matrix){
        .memory = stack->buffer->root->block.id,
        .offset = (size_t)(clr_array_first_byte(stack) / layout->item),
        .leading = (size_t)(layout->strides[transposed ? CLR_COLUMNS : CLR_ROWS] / layout->item),
        .batch_stride = (size_t)(layout->strides[CLR_BATCH] / layout->item),
        .transposed = transposed};
}

static clr_blast_product starting_at(clr_blast_product product, size_t batch)
{
    product.a.offset += batch * product.a.batch_stride;
    product.b.offset += batch * product.b.batch_stride;
    product.c.offset += batch * product.c.batch_stride;
    product.batches -= batch;
    return product;
}

static cl_int enqueue_calls(const command_details *self, cl_command_queue queue, cl_event *event)
{
    cl_int code = CL_SUCCESS;
    for (size_t done = 0; done < self->product.batches && !code; done += self->each_call) {
        clr_blast_product part = starting_at(self->product, done);
        bool is_last = part.batches <= self->each_call;
        if (!is_last) part.batches = self->each_call;
        code = clr_blast_enqueue(&part, queue, is_last ? event : NULL);
        if (!code && !is_last && self->out_of_order)
            code = clr_cl.EnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
    }
    /* A failed command is not on record as using its memory, though some of its kernels do. */
    if (code) clr_cl.Finish(queue);
    return code;
}

/* Which of CLBlast's launches is a kernel's first cannot be told, so all of them are watched. */
static cl_int enqueue_product(const void *details, cl_command_queue queue, cl_event *event)
{
    const command_details *self = details;
    if (!self->on_host) return enqueue_calls(self, queue, event);
    cl_event last = NULL;
    cl_int code = enqueue_calls(self, queue, &last);
    if (code) return code;
    if (event) clr_cl.RetainEvent(*event = last);
    clr_cl.Flush(queue);
    clr_watch_first_launch(NULL, last);
    return CL_SUCCESS;
}

/* What CLBlast may allocate by itself, outside the budget. A driver that uses the host's memory may
 * abort when that fails. The bound also keeps CLBlast's offsets within an int. */
static uint64_t loose_bytes(const claret_device *device)
{
    const claret_device_info *info = &device->capabilities.info;
    if (info->host_memory) return 0;
    uint64_t left = info->global_memory - CLR_MIN(device->allocated_bytes, info->global_memory);
    return CLR_MIN(left / 4, 1 << 30);
}

/* Large matrices are copied to scratch first. Small ones need none, and all go in one call. */
static claret_status plan_calls(command_details *details, size_t *scratch_bytes,
                                const claret_queue *queue)
{
    clr_blast_product *product = &details->product;
    /* An operand that does not start its memory may need scratch for that reason alone. */
    clr_blast_product last = starting_at(*product, product->batches - 1);
    CLR_TRY(clr_check(clr_blast_scratch_bytes(scratch_bytes, &last, queue->timeline->id),
                      "plan a matrix product"));
    size_t most = *scratch_bytes ? loose_bytes(queue->device) / *scratch_bytes : SIZE_MAX;
    details->each_call = CLR_MAX(CLR_MIN(most, product->batches), 1);
    product->batched = details->each_call > 1;
    if (product->batched) *scratch_bytes = 0;
    return CLARET_OK;
}

claret_status clr_gemm_clblast(claret_queue *queue, const clr_gemm *gemm)
{
    CLR_TRY(clr_check_fork());
    if (!is_within_reach(gemm->a) || !is_within_reach(gemm->b) || !is_within_reach(gemm->c))
        return clr_fail(CLARET_ERROR_LIMIT,
                        "CLBlast's operands and results may have 2^31 - 1 elements");
    CLR_TRY(clr_blast_load());
    const int64_t *shape = gemm->c->layout.shape;
    command_details details = {{gemm->c->dtype, (size_t)shape[CLR_BATCH], (size_t)shape[CLR_ROWS],
                                (size_t)shape[CLR_COLUMNS],
                                (size_t)gemm->a->layout.shape[CLR_COLUMNS], matrix_of(gemm->a),
                                matrix_of(gemm->b), matrix_of(gemm->c), .scratch = NULL},
                               .on_host = queue->device->capabilities.runs_on_host,
                               .out_of_order = queue->timeline->out_of_order};
    size_t scratch_bytes;
    CLR_TRY(plan_calls(&details, &scratch_bytes, queue));
    CLR_TRY(clr_blast_build(queue, &details.product));
    claret_array *scratch = NULL;
    if (scratch_bytes) {
        CLR_TRY(clr_allocate_alone(&scratch, queue, CLARET_U8, (int64_t)scratch_bytes));
        details.product.scratch = scratch->buffer->root->block.id;
    }
    const clr_access accesses[] = {{gemm->a->buffer, false},
                                   {gemm->b->buffer, false},
                                   {gemm->c->buffer, true},
                                   {scratch ? scratch->buffer : NULL, true}};
    claret_status status =
        clr_submit(queue, &(clr_command){.action = "multiply matrices with CLBlast",
                                         .name = "matmul (CLBlast)",
                                         .kind = CLR_KERNEL,
                                         .accesses = accesses,
                                         .access_count = scratch ? 4 : 3,
                                         .enqueue = enqueue_product,
                                         .details = &details,
                                         .details_size = sizeof details});
    claret_array_release(scratch);
    return status;
}
