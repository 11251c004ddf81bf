/* CLBlast's product as one command, in blocks that CLBlast gets right. */
#include "base/alloc.h"
#include "linalg/clblast.h"
#include "linalg/gemm.h"
#include "linalg/operands.h"
#include "program/first_launch.h"
#include "runtime/deferral.h"
#include "runtime/submit.h"

enum {
    /* CLBlast adds a result's terms one by one, and a long run of those stalls in float32. */
    DEEPEST_BLOCK = 4096,
    /* In elements. CLBlast pads its copies, and counts their elements in an int. */
    LARGEST_SCRATCH = 1 << 28,
};

typedef struct command_details {
    clr_blast_product product;
    struct {
        size_t batches, rows, columns, depth;
    } block; /* the most that one call takes */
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

static void skip(clr_blast_matrix *matrix, size_t batches, size_t rows, size_t columns)
{
    matrix->offset +=
        batches * matrix->batch_stride +
        (matrix->transposed ? columns * matrix->leading + rows : rows * matrix->leading + columns);
}

/* Takes the last digit from a block's number, and cuts `*extent` to that block's share of it. */
static size_t take_place(size_t *number, size_t *extent, size_t most)
{
    size_t blocks = (*extent + most - 1) / most, start = *number % blocks * most;
    *number /= blocks;
    *extent = CLR_MIN(most, *extent - start);
    return start;
}

/* False when the product has no block of that number. */
static bool find_block(clr_blast_product *block, const command_details *self, size_t number)
{
    *block = self->product;
    size_t depth = take_place(&number, &block->depth, self->block.depth);
    size_t column = take_place(&number, &block->columns, self->block.columns);
    size_t row = take_place(&number, &block->rows, self->block.rows);
    size_t batch = take_place(&number, &block->batches, self->block.batches);
    skip(&block->a, batch, row, depth);
    skip(&block->b, batch, depth, column);
    skip(&block->c, batch, row, column);
    block->accumulates = depth > 0;
    return number == 0;
}

static cl_int enqueue_calls(const command_details *self, cl_command_queue queue, cl_event *event)
{
    cl_int code = CL_SUCCESS;
    clr_blast_product block, next;
    for (size_t number = 0; !code && find_block(&block, self, number); number++) {
        bool is_last = !find_block(&next, self, number + 1);
        code = clr_blast_enqueue(&block, queue, is_last ? event : NULL);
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

/* Large matrices are copied to scratch first, and go one at a time: for those, CLBlast's batched
 * routine ignores offsets and strides. A stack of small ones needs no scratch, and goes whole. */
static claret_status plan_blocks(command_details *details, size_t *scratch_bytes,
                                 const claret_queue *queue)
{
    clr_blast_product block = details->product;
    block.depth = CLR_MIN(block.depth, DEEPEST_BLOCK);
    /* An operand that does not start its memory may need scratch for that reason alone. */
    block.a.offset = block.b.offset = block.c.offset = 1;
    for (;;) {
        CLR_TRY(clr_check(clr_blast_scratch_bytes(scratch_bytes, &block, queue->timeline->id),
                          "plan a matrix product"));
        if (*scratch_bytes / claret_dtype_size(block.dtype) <= LARGEST_SCRATCH) break;
        size_t *longer = block.rows > block.columns ? &block.rows : &block.columns;
        *longer -= *longer / 2;
    }
    details->product.batched = block.batches > 1 && !*scratch_bytes;
    details->block.batches = details->product.batched ? block.batches : 1;
    details->block.rows = block.rows;
    details->block.columns = block.columns;
    details->block.depth = block.depth;
    return CLARET_OK;
}

claret_status clr_gemm_clblast(claret_queue *queue, const clr_gemm *gemm)
{
    CLR_TRY(clr_check_fork());
    if (!is_within_reach(gemm->a) || !is_within_reach(gemm->b) || !is_within_reach(gemm->c))
        return clr_fail(CLARET_ERROR_LIMIT,
                        "CLBlast's operands and results may have 2^31 - 1 elements");
    CLR_TRY(clr_blast_load());
    const claret_array *const arrays[] = {gemm->a, gemm->b, gemm->c};
    for (size_t i = 0; i < CLR_COUNT(arrays); i++)
        CLR_TRY(clr_settle(&arrays[i]->buffer->resource, queue, arrays[i] == gemm->c));
    const int64_t *shape = gemm->c->layout.shape;
    command_details details = {{gemm->c->dtype, (size_t)shape[CLR_BATCH], (size_t)shape[CLR_ROWS],
                                (size_t)shape[CLR_COLUMNS],
                                (size_t)gemm->a->layout.shape[CLR_COLUMNS], matrix_of(gemm->a),
                                matrix_of(gemm->b), matrix_of(gemm->c), .scratch = NULL},
                               .on_host = queue->device->capabilities.runs_on_host,
                               .out_of_order = queue->timeline->out_of_order};
    size_t scratch_bytes;
    CLR_TRY(plan_blocks(&details, &scratch_bytes, queue));
    CLR_TRY(clr_blast_build(queue, &details.product));
    claret_array *scratch = NULL;
    if (scratch_bytes) {
        CLR_TRY(clr_allocate_alone(&scratch, queue, CLARET_U8, (int64_t)scratch_bytes));
        details.product.scratch = scratch->buffer->root->block.id;
    }
    const clr_access accesses[] = {{&gemm->a->buffer->resource, false},
                                   {&gemm->b->buffer->resource, false},
                                   {&gemm->c->buffer->resource, true},
                                   {scratch ? &scratch->buffer->resource : NULL, true}};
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
