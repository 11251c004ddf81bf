/* A buffer's life: allocating one, taking a range of one, and returning its memory at the last
 * release. */
#include "memory/buffer.h"

#include "base/alloc.h"
#include "memory/pool.h"
#include "memory/pressure.h"
#include "memory/transfer/commands.h"
#include "runtime/deferral.h"

static void free_buffer(clr_resource *resource);

claret_buffer *clr_buffer_create_root(claret_context *context, cl_mem_flags flags)
{
    /* Most operations come here, and calloc has no cache for each thread. */
    claret_buffer *buffer = clr_alloc(sizeof *buffer);
    if (!buffer) return NULL;
    *buffer = (claret_buffer){.root = buffer};
    buffer->resource = (clr_resource){.destroy = free_buffer,
                                      .context = context,
                                      .flags = flags,
                                      .root = &buffer->resource,
                                      .usage = &buffer->block.usage};
    return buffer;
}

claret_status clr_buffer_try_allocate(claret_buffer **out, claret_queue *queue,
                                      const clr_request *request)
{
    claret_buffer *buffer = clr_buffer_create_root(queue->context, request->access);
    if (!buffer) return CLARET_ERROR_MEMORY;
    claret_status status = clr_block_allocate(&buffer->block, queue, request);
    bool is_blank = request->bytes && !request->kind && !request->data && !request->image;
    /* A card's driver allocates at first use, and only then reports a shortage. */
    if (!status && is_blank && !queue->device->capabilities.runs_on_host) {
        status = clr_buffer_touch(buffer, queue);
        if (status && claret_error_opencl_code() == CL_OUT_OF_RESOURCES)
            status = CLARET_ERROR_MEMORY;
    }
    if (status)
        clr_buffer_destroy(buffer);
    else
        *out = buffer;
    return status;
}

typedef struct allocation {
    claret_buffer **out;
    claret_queue *queue;
    const clr_request *request;
} allocation;

static claret_status attempt_allocation(void *details)
{
    const allocation *wanted = details;
    return clr_buffer_try_allocate(wanted->out, wanted->queue, wanted->request);
}

/* No room is made for a request that could never fit. */
static claret_status allocate_with(claret_status (*make_attempts)(clr_attempt *, void *),
                                   claret_buffer **out, claret_queue *queue,
                                   const clr_request *request)
{
    if (!clr_block_could_fit(queue->device, request->bytes))
        return clr_buffer_try_allocate(out, queue, request);
    return make_attempts(attempt_allocation, &(allocation){out, queue, request});
}

claret_status clr_buffer_retry_allocate(claret_buffer **out, claret_queue *queue,
                                        const clr_request *request)
{
    return allocate_with(clr_retry_with_room, out, queue, request);
}

void clr_buffer_destroy(claret_buffer *buffer)
{
    clr_block_free(&buffer->block);
    free(buffer);
}

claret_buffer *clr_buffer_activate(claret_buffer *buffer, size_t bytes)
{
    clr_buffer_renew(buffer, bytes, 1);
    claret_context_retain(buffer->resource.context);
    return buffer;
}

claret_status clr_buffer_allocate(claret_buffer **out, claret_queue *queue,
                                  const clr_request *request)
{
    CLR_TRY(clr_check_fork());
    claret_buffer *buffer = NULL;
    CLR_TRY(allocate_with(clr_attempt_with_room, &buffer, queue, request));
    *out = clr_buffer_activate(buffer, request->bytes);
    return CLARET_OK;
}

/* A range of `parent`, taking over one reference to it on success. */
static claret_status create_range(claret_buffer **out, claret_buffer *parent, size_t origin,
                                  size_t bytes)
{
    claret_buffer *buffer = clr_alloc_zeroed(1, sizeof *buffer);
    if (!buffer) return CLARET_ERROR_MEMORY;
    buffer->resource = (clr_resource){.destroy = free_buffer,
                                      .context = parent->resource.context,
                                      .flags = parent->resource.flags,
                                      .root = parent->resource.root};
    buffer->parent = parent;
    buffer->root = parent->root;
    buffer->origin = parent->origin + origin;
    *out = clr_buffer_activate(buffer, bytes);
    return CLARET_OK;
}

claret_status clr_buffer_check_range(const claret_buffer *buffer, size_t offset, size_t bytes)
{
    if (offset <= buffer->bytes && bytes <= buffer->bytes - offset) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%zu bytes at offset %zu reach outside a buffer of %zu",
                    bytes, offset, buffer->bytes);
}

claret_status claret_buffer_sub(claret_buffer **out, claret_buffer *base, size_t offset,
                                size_t bytes)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(base);
    CLR_TRY(clr_buffer_check_range(base, offset, bytes));
    CLR_TRY(create_range(out, base, offset, bytes));
    claret_buffer_retain(base);
    return CLARET_OK;
}

static void return_to_allocator(claret_buffer *buffer, const claret_queue *queue)
{
    if (queue->allocator.release)
        queue->allocator.release(buffer, queue->allocator.user);
    else
        claret_buffer_release(buffer);
}

static claret_status take_from_allocator(claret_buffer **out, claret_queue *queue, size_t bytes)
{
    claret_buffer *theirs = NULL;
    clr_error_detail earlier;
    clr_error_save(&earlier);
    clr_error_record("the caller's allocator failed to give %zu bytes", bytes);
    CLR_TRY(queue->allocator.allocate(&theirs, queue, bytes, queue->allocator.user));
    if (!theirs) return CLARET_ERROR_MEMORY;
    clr_error_restore(&earlier);
    claret_status status;
    if (theirs->resource.context != queue->context)
        status = clr_fail(CLARET_ERROR_VALUE, "the allocator gave a buffer of another context");
    else if (theirs->bytes < bytes)
        status = clr_fail(CLARET_ERROR_VALUE, "the allocator gave %zu bytes for a request of %zu",
                          theirs->bytes, bytes);
    else
        status = clr_settle(&theirs->resource, queue, true);
    if (!status) status = create_range(out, theirs, 0, bytes);
    if (!status) theirs->root->is_lent = true;
    if (status)
        return_to_allocator(theirs, queue);
    else
        (*out)->allocator_queue = claret_queue_retain(queue);
    return status;
}

claret_status clr_queue_allocate(claret_buffer **out, claret_queue *queue, size_t bytes)
{
    if (!bytes) return claret_buffer_create(out, queue, 0, NULL);
    if (queue->pool) return claret_pool_allocate(out, queue->pool, queue, bytes);
    return take_from_allocator(out, queue, bytes);
}

claret_buffer *claret_buffer_retain(claret_buffer *buffer)
{
    if (buffer) clr_refs_add(&buffer->resource.refs);
    return buffer;
}

static void destroy_range(claret_buffer *buffer)
{
    if (buffer->sub_buffer) clr_cl.ReleaseMemObject(buffer->sub_buffer);
    if (buffer->allocator_queue)
        return_to_allocator(buffer->parent, buffer->allocator_queue);
    else
        claret_buffer_release(buffer->parent);
    claret_queue_release(buffer->allocator_queue);
    free(buffer);
}

static void free_buffer(clr_resource *resource)
{
    claret_buffer *buffer = (claret_buffer *)resource;
    claret_context *context = buffer->resource.context;
    claret_queue *home = buffer->home;
    buffer->home = NULL;
    if (buffer->registered) clr_buffer_unregister(buffer);
    if (buffer->host_range) clr_buffer_remove_host_range(buffer);
    if (buffer->destructors) clr_buffer_post_destructors(buffer);
    clr_attachment *derived = buffer->derived ? atomic_exchange(&buffer->derived, NULL) : NULL;
    if (derived) derived->destroy(derived);
    if (buffer->parent)
        destroy_range(buffer);
    else if (buffer->pool)
        clr_pool_take_back(buffer);
    else
        clr_buffer_destroy(buffer);
    claret_queue_release(home);
    claret_context_release(context);
}

void claret_buffer_release(claret_buffer *buffer)
{
    if (buffer) clr_resource_release(&buffer->resource);
}

size_t clr_buffer_mapping_count(const claret_buffer *buffer)
{
    if (!buffer->bytes) return 0;
    clr_box own = {{buffer->origin}, {buffer->bytes, 1, 1}};
    return clr_mapped_count(&buffer->resource, buffer->parent ? &own : NULL);
}

size_t claret_buffer_bytes(const claret_buffer *buffer)
{
    return buffer->bytes;
}

claret_context *claret_buffer_context(const claret_buffer *buffer)
{
    return buffer->resource.context;
}
