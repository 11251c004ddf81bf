/* Buffers whose memory comes later than their handles: the results of pending work. */
#include "memory/deferred.h"

#include "memory/pool.h"

_Atomic uint64_t clr_era;

claret_status clr_buffer_create_deferred(claret_buffer **out, claret_context *context, size_t bytes)
{
    claret_buffer *buffer = clr_buffer_create_root(context, 0);
    if (!buffer) return CLARET_ERROR_MEMORY;
    atomic_init(&buffer->resource.lacks_memory, true);
    *out = clr_buffer_activate(buffer, bytes);
    return CLARET_OK;
}

bool clr_can_defer_memory(const claret_queue *queue, size_t bytes)
{
    if (!bytes || !queue->pool) return false;
    uint64_t limit = queue->pool->limit;
    return clr_block_could_fit(queue->device, bytes) && (!limit || bytes <= limit);
}

uint64_t clr_buffer_stamp(const claret_buffer *buffer)
{
    static _Atomic uint64_t last_stamp;
    claret_buffer *root = buffer->root;
    if (clr_buffer_is_exposed(root)) return ++last_stamp;
    uint64_t stamp = root->resource.stamp;
    if (stamp) return stamp;
    uint64_t fresh = ++last_stamp;
    return atomic_compare_exchange_strong(&root->resource.stamp, &stamp, fresh) ? fresh : stamp;
}

bool clr_buffer_can_swap(const claret_buffer *root)
{
    return root->resource.lacks_memory ||
           (root->pool && !root->has_windows && !clr_buffer_is_exposed(root));
}

#define SWAP(type, member)                                                                         \
    do {                                                                                           \
        type kept = a->member;                                                                     \
        a->member = b->member;                                                                     \
        b->member = kept;                                                                          \
    } while (0)

/* The rest of a block is the same for all plain memory, and is read without the submit lock. */
static void trade_blocks(claret_buffer *a, claret_buffer *b)
{
    SWAP(cl_mem, block.id);
    SWAP(size_t, block.bytes);
    SWAP(clr_use *, block.usage.uses);
    SWAP(size_t, block.usage.count);
    SWAP(size_t, block.usage.capacity);
    SWAP(clr_failure *, block.usage.failure);
    SWAP(clr_charge *, block.charge);
    SWAP(claret_pool *, pool);
    SWAP(uint64_t, serial);
    SWAP(bool, resource.lacks_memory);
}

bool clr_buffer_swap(claret_buffer *a, claret_buffer *b)
{
    pthread_mutex_lock(&a->resource.context->submit_lock);
    /* A held command looks for its memory only when it is sent. */
    bool can = clr_buffer_can_swap(a) && clr_buffer_can_swap(b) && !a->resource.held &&
               !b->resource.held && (a->pool == b->pool || !a->pool || !b->pool);
    if (can) trade_blocks(a, b);
    pthread_mutex_unlock(&a->resource.context->submit_lock);
    return can;
}

void clr_buffer_adopt(claret_buffer *root, claret_buffer *fresh)
{
    pthread_mutex_lock(&root->resource.context->submit_lock);
    if (root->resource.lacks_memory) trade_blocks(root, fresh);
    pthread_mutex_unlock(&root->resource.context->submit_lock);
}

claret_status clr_allocate_swappable(claret_buffer **out, claret_queue *queue, size_t bytes)
{
    return claret_pool_allocate(out, queue->pool ? queue->pool : queue->context->pool, queue,
                                bytes);
}

claret_status clr_give_memory(clr_resource *resource, claret_queue *queue)
{
    claret_buffer *root = (claret_buffer *)resource, *memory;
    /* A result that failed has no value, however often it is asked for. */
    pthread_mutex_lock(&resource->context->submit_lock);
    clr_failure *failure = resource->lacks_memory ? root->block.usage.failure : NULL;
    if (failure) clr_unreported_dismiss(&queue->timeline->unreported, failure);
    claret_status status = clr_failure_raise(failure);
    pthread_mutex_unlock(&resource->context->submit_lock);
    CLR_TRY(status);
    CLR_TRY(clr_allocate_swappable(&memory, queue, root->bytes));
    clr_buffer_adopt(root, memory);
    claret_buffer_release(memory);
    return CLARET_OK;
}

void clr_buffer_drop_memory(claret_buffer *root)
{
    claret_buffer *empty;
    if (root->resource.lacks_memory ||
        clr_buffer_create_deferred(&empty, root->resource.context, root->bytes))
        return;
    clr_buffer_swap(root, empty);
    claret_buffer_release(empty);
}
