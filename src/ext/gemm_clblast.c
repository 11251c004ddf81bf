/* CLBlast's product as one command. */
#include "base/alloc.h"
#include "ext/clblast.h"
#include "ext/gemm.h"
#include "ext/operands.h"
#include "program/first_launch.h"
#include "runtime/submit.h"

typedef struct command_details {
    clr_blast_product product;
    bool on_host;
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

static cl_int run_sample(const claret_queue *queue, clr_blast_product sample)
{
    enum { ELEMENTS = 8 };
    cl_int code;
    cl_double2 zeros[ELEMENTS] = {0};
    cl_command_queue own =
        clr_cl.CreateCommandQueue(queue->context->id, queue->device->id, 0, &code);
    if (code) return code;
    cl_mem memory =
        clr_cl.CreateBuffer(queue->context->id, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &code);
    if (!code) {
        sample.a = sample.b = sample.c = (clr_blast_matrix){memory, 0, 1, 1, false};
        sample.c.offset = ELEMENTS / 2;
        code = clr_blast_enqueue(&sample, own, NULL);
        clr_cl.Finish(own);
        clr_cl.ReleaseMemObject(memory);
    }
    clr_cl.ReleaseCommandQueue(own);
    return code;
}

static claret_status check_sample(cl_int code, const claret_device *device)
{
    enum { TOO_MUCH_LOCAL_MEMORY = -2046 }; /* CLBlast's own */
    const claret_device_info *info = &device->capabilities.info;
    if (code != CL_INVALID_WORK_GROUP_SIZE && code != CL_INVALID_WORK_ITEM_SIZE &&
        code != TOO_MUCH_LOCAL_MEMORY)
        return clr_check(code, "build CLBlast's kernels");
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "CLBlast needs more than %s has: groups of %zu, and %zu bytes of local memory",
                    info->name, info->max_group_size, (size_t)info->local_memory);
}

static void destroy_note(clr_cached *note)
{
    free(note);
}

/* CLBlast builds a routine at its first use, which takes seconds. So that use is on a queue of its
 * own, and not under the lock that every thread's commands need. */
static claret_status build_routine(const claret_queue *queue, const clr_blast_product *product)
{
    clr_blast_product sample = {product->dtype, CLR_MIN(product->batches, 2), .rows = 1,
                                .columns = 1, .depth = 1};
    const size_t words[] = {(size_t)sample.dtype, sample.batches};
    clr_hash key = clr_hash_string(clr_hash_bytes(words, sizeof words), "CLBlast");
    clr_cached *note = clr_memory_cache_find(queue->context, queue->device, key);
    if (!note) {
        /* CLBlast can crash when two threads make its first call at once. */
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        pthread_mutex_lock(&lock);
        cl_int code = run_sample(queue, sample);
        pthread_mutex_unlock(&lock);
        CLR_TRY(check_sample(code, queue->device));
        if (!(note = clr_alloc_zeroed(1, sizeof *note))) return CLARET_ERROR_MEMORY;
        atomic_init(&note->refs, 1);
        note->destroy = destroy_note;
        note = clr_memory_cache_keep(queue->context, queue->device, key, note);
    }
    clr_cached_release(note);
    return CLARET_OK;
}

/* Which of CLBlast's launches is a kernel's first cannot be told, so all of them are watched. */
static cl_int enqueue_product(const void *details, cl_command_queue queue, cl_event *event)
{
    const command_details *self = details;
    if (!self->on_host) return clr_blast_enqueue(&self->product, queue, event);
    cl_event last;
    cl_int code = clr_blast_enqueue(&self->product, queue, &last);
    if (code) return code;
    if (event) clr_cl.RetainEvent(*event = last);
    clr_cl.Flush(queue);
    clr_watch_first_launch(NULL, last);
    return CL_SUCCESS;
}

static claret_status allocate_scratch(claret_array **out, claret_queue *queue,
                                      const clr_blast_product *product)
{
    size_t bytes;
    *out = NULL;
    CLR_TRY(clr_check(clr_blast_scratch_bytes(&bytes, product, queue->timeline->id),
                      "plan a matrix product"));
    return bytes ? clr_allocate_alone(out, queue, CLARET_U8, (int64_t)bytes) : CLARET_OK;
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
                                matrix_of(gemm->b), matrix_of(gemm->c), NULL},
                               queue->device->capabilities.runs_on_host};
    CLR_TRY(build_routine(queue, &details.product));
    claret_array *scratch;
    CLR_TRY(allocate_scratch(&scratch, queue, &details.product));
    if (scratch) details.product.scratch = scratch->buffer->root->block.id;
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
