/* Raw cl_mem handles in and out. One cl_mem has one root buffer, so that ordering and overlap hold
 * however often it is wrapped. */
#include "base/alloc.h"
#include "memory/buffer.h"
#include "runtime/submit.h"

static claret_buffer *registry;
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;

/* The caller holds registry_lock. */
static claret_status add_to_registry(claret_buffer *buffer)
{
    if (buffer->registered) return CLARET_OK;
    HASH_ADD(hh, registry, block.id, sizeof(cl_mem), buffer);
    if (!buffer->hh.tbl) return clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
    buffer->registered = true;
    return CLARET_OK;
}

void clr_buffer_unregister(claret_buffer *buffer)
{
    pthread_mutex_lock(&registry_lock);
    HASH_DEL(registry, buffer);
    buffer->registered = false;
    pthread_mutex_unlock(&registry_lock);
}

static claret_buffer *find_alive(cl_mem id)
{
    claret_buffer *buffer;
    HASH_FIND(hh, registry, &id, sizeof(cl_mem), buffer);
    return buffer && clr_refs_add_if_alive(&buffer->resource.refs) ? buffer : NULL;
}

static claret_status ask_memory(cl_mem id, cl_uint key, size_t size, void *value)
{
    return clr_check(clr_cl.GetMemObjectInfo(id, key, size, value, NULL), "query the buffer");
}

static claret_status add_root(claret_buffer **out, claret_context *context, cl_mem id)
{
    size_t bytes;
    cl_mem_flags flags;
    CLR_TRY(ask_memory(id, CL_MEM_SIZE, sizeof bytes, &bytes));
    CLR_TRY(ask_memory(id, CL_MEM_FLAGS, sizeof flags, &flags));
    clr_block block = {.id = id, .bytes = bytes};
    if (flags & CL_MEM_ALLOC_HOST_PTR) block.kind = CLARET_MEMORY_PINNED;
    if (flags & CL_MEM_USE_HOST_PTR) {
        block.kind = CLARET_MEMORY_HOST;
        CLR_TRY(ask_memory(id, CL_MEM_HOST_PTR, sizeof block.host, &block.host));
    }
    claret_buffer *buffer = clr_buffer_create_root(context, flags);
    if (!buffer) return CLARET_ERROR_MEMORY;
    buffer->block = block;
    claret_status status = add_to_registry(buffer);
    if (status) {
        free(buffer);
        return status;
    }
    clr_cl.RetainMemObject(id);
    *out = clr_buffer_activate(buffer, bytes);
    return CLARET_OK;
}

claret_status clr_buffer_wrap_root(claret_buffer **out, cl_mem id)
{
    cl_context context_id;
    claret_context *context;
    CLR_TRY(ask_memory(id, CL_MEM_CONTEXT, sizeof(cl_context), &context_id));
    CLR_TRY(claret_context_wrap(&context, context_id));
    pthread_mutex_lock(&registry_lock);
    *out = find_alive(id);
    claret_status status = *out ? CLARET_OK : add_root(out, context, id);
    pthread_mutex_unlock(&registry_lock);
    claret_context_release(context);
    return status;
}

claret_status clr_buffer_wrap_range(claret_buffer **out, claret_buffer *parent, size_t origin,
                                    size_t bytes, cl_mem id)
{
    cl_mem_flags flags;
    CLR_TRY(ask_memory(id, CL_MEM_FLAGS, sizeof flags, &flags));
    CLR_TRY(claret_buffer_sub(out, parent, origin, bytes));
    (*out)->resource.flags |= flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    clr_cl.RetainMemObject((*out)->sub_buffer = id);
    return CLARET_OK;
}

static claret_status wrap_sub_buffer(claret_buffer **out, cl_mem id, cl_mem parent_id)
{
    size_t origin, bytes;
    claret_buffer *parent;
    CLR_TRY(ask_memory(id, CL_MEM_OFFSET, sizeof origin, &origin));
    CLR_TRY(ask_memory(id, CL_MEM_SIZE, sizeof bytes, &bytes));
    CLR_TRY(clr_buffer_wrap_root(&parent, parent_id));
    claret_status status = clr_buffer_wrap_range(out, parent, origin, bytes, id);
    claret_buffer_release(parent);
    return status;
}

claret_status claret_buffer_wrap(claret_buffer **out, cl_mem buffer)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(buffer);
    CLR_TRY(clr_opencl_load());
    cl_mem_object_type type;
    cl_mem parent;
    CLR_TRY(ask_memory(buffer, CL_MEM_TYPE, sizeof type, &type));
    if (type != CL_MEM_OBJECT_BUFFER)
        return clr_fail(CLARET_ERROR_TYPE, "the cl_mem is an image or a pipe, not a buffer");
    CLR_TRY(ask_memory(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent));
    return parent ? wrap_sub_buffer(out, buffer, parent) : clr_buffer_wrap_root(out, buffer);
}

cl_mem clr_create_sub_buffer(const claret_buffer *range, cl_int *code)
{
    return clr_cl.CreateSubBuffer(range->root->block.id, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){range->origin, range->bytes}, code);
}

/* The caller holds registry_lock. */
static claret_status add_sub_buffer(claret_buffer *buffer)
{
    size_t alignment = clr_context_buffer_alignment(buffer->resource.context);
    if (buffer->origin % alignment)
        return clr_fail(CLARET_ERROR_VALUE,
                        "a sub-buffer at offset %zu has no OpenCL handle, which needs a multiple "
                        "of %zu bytes",
                        buffer->origin, alignment);
    cl_int code;
    buffer->sub_buffer = clr_create_sub_buffer(buffer, &code);
    return clr_check(code, "create a sub-buffer");
}

claret_status clr_buffer_handle(cl_mem *out, claret_buffer *buffer)
{
    while (buffer->allocator_queue)
        buffer = buffer->parent;
    pthread_mutex_lock(&registry_lock);
    claret_status status = add_to_registry(buffer->root);
    if (!status && buffer->parent && !buffer->sub_buffer) status = add_sub_buffer(buffer);
    if (!status) *out = buffer->parent ? buffer->sub_buffer : buffer->block.id;
    pthread_mutex_unlock(&registry_lock);
    return status;
}

claret_status claret_buffer_cl(cl_mem *out, claret_buffer *buffer, claret_queue *queue)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(buffer);
    CLR_REQUIRE(queue);
    if (!buffer->bytes) return CLARET_OK;
    CLR_TRY(clr_submit_external(queue, &buffer->resource));
    return clr_buffer_handle(out, buffer);
}
