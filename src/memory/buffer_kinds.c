/* Buffers of every kind of memory, and what can be asked about one. */
#include "base/alloc.h"
#include "base/options.h"
#include "memory/buffer.h"
#include "memory/transfer/commands.h"
#include "runtime/mapped.h"

#include <utlist.h>

/* The caller's memory that a buffer lies over. Two buffers over the same memory could be neither
 * ordered nor kept coherent. */
typedef struct clr_host_range {
    uintptr_t low, high;
    bool read_only;
    struct clr_host_range *prev, *next;
} clr_host_range;

static clr_host_range *host_ranges;
static pthread_mutex_t host_ranges_lock = PTHREAD_MUTEX_INITIALIZER;

static claret_status add_host_range(claret_buffer *buffer)
{
    clr_host_range *range = clr_alloc(sizeof *range);
    if (!range) return CLARET_ERROR_MEMORY;
    uintptr_t low = clr_buffer_address(buffer);
    *range = (clr_host_range){low, low + buffer->bytes, buffer->resource.flags & CL_MEM_READ_ONLY,
                              NULL, NULL};
    bool taken = false;
    pthread_mutex_lock(&host_ranges_lock);
    for (const clr_host_range *other = host_ranges; other && !taken; other = other->next)
        taken = other->low < range->high && low < other->high &&
                !(other->read_only && range->read_only);
    if (!taken) DL_APPEND(host_ranges, range);
    pthread_mutex_unlock(&host_ranges_lock);
    if (!taken) {
        buffer->host_range = range;
        return CLARET_OK;
    }
    free(range);
    return clr_fail(CLARET_ERROR_VALUE, "another buffer already uses some of this host memory; "
                                        "take a sub-buffer of that one");
}

void clr_buffer_remove_host_range(claret_buffer *buffer)
{
    pthread_mutex_lock(&host_ranges_lock);
    DL_DELETE(host_ranges, buffer->host_range);
    pthread_mutex_unlock(&host_ranges_lock);
    free(buffer->host_range);
}

claret_status clr_access_flag(cl_mem_flags *out, claret_access access)
{
    static const cl_mem_flags flags[] = {CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
    if ((unsigned)access >= CLR_COUNT(flags))
        return clr_fail(CLARET_ERROR_VALUE, "%d is not an access that kernels can have",
                        (int)access);
    *out = flags[access];
    return CLARET_OK;
}

claret_access clr_access_of(cl_mem_flags flags)
{
    if (flags & CL_MEM_READ_ONLY) return CLARET_ACCESS_READ;
    return flags & CL_MEM_WRITE_ONLY ? CLARET_ACCESS_WRITE : CLARET_ACCESS_READ_WRITE;
}

static claret_status check_sharing(const claret_context *context, bool fine)
{
    for (size_t i = 0; i < context->device_count; i++) {
        const claret_device_info *info = &context->devices[i]->capabilities.info;
        if (fine ? !info->fine_shared_memory : !info->shared_virtual_memory)
            return clr_fail(CLARET_ERROR_UNSUPPORTED, "%s has no %sshared virtual memory",
                            info->name, fine ? "fine-grained " : "");
    }
    return CLARET_OK;
}

static claret_status check_buffer_options(const claret_buffer_options *given, size_t bytes)
{
    if ((unsigned)given->kind > CLARET_MEMORY_SHARED_FINE)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of memory", (int)given->kind);
    bool on_host = given->kind == CLARET_MEMORY_HOST;
    if (on_host ? given->data || (bytes && !given->host) : given->host != NULL)
        return clr_fail(CLARET_ERROR_VALUE, "CLARET_MEMORY_HOST needs `host`, and only the other "
                                            "kinds of memory take `data` instead");
    return CLARET_OK;
}

claret_status claret_buffer_create(claret_buffer **out, claret_queue *queue, size_t bytes,
                                   const claret_buffer_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    claret_buffer_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(check_buffer_options(&given, bytes));
    bool shared = given.kind >= CLARET_MEMORY_SHARED;
    if (shared) CLR_TRY(check_sharing(queue->context, given.kind == CLARET_MEMORY_SHARED_FINE));
    clr_request request = {
        .bytes = bytes, .kind = given.kind, .host = given.host, .data = shared ? NULL : given.data};
    CLR_TRY(clr_access_flag(&request.access, given.access));
    claret_buffer *buffer;
    CLR_TRY(clr_buffer_allocate(&buffer, queue, &request));
    claret_status status = given.host && bytes ? add_host_range(buffer) : CLARET_OK;
    if (shared && given.data) status = clr_buffer_write(buffer, queue, 0, given.data, bytes);
    if (status)
        claret_buffer_release(buffer);
    else
        *out = buffer;
    return status;
}

claret_status claret_buffer_get_info(claret_buffer_info *info, const claret_buffer *buffer)
{
    CLR_REQUIRE(info);
    CLR_REQUIRE(buffer);
    CLR_TRY(clr_check_fork());
    const clr_block *block = &buffer->root->block;
    claret_buffer_info ours = {.kind = block->kind,
                               .access = clr_access_of(buffer->resource.flags),
                               .base = buffer->parent,
                               .offset =
                                   buffer->parent ? buffer->origin - buffer->parent->origin : 0,
                               .host = block->host ? block->host + buffer->origin : NULL,
                               .references = buffer->resource.refs,
                               .mappings = clr_buffer_mapping_count(buffer)};
    return clr_results_write(info, &ours, sizeof ours);
}
