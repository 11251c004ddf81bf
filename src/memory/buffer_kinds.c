/* Buffers of every kind of memory, and what can be asked about one. */
#include "base/alloc.h"
#include "base/options.h"
#include "memory/buffer.h"
#include "memory/transfer/commands.h"
#include "runtime/mapped.h"

#include <utlist.h>

/* Two buffers over the same memory could be neither ordered nor kept coherent. */
typedef struct clr_loan {
    uintptr_t low, high;
    bool read_only;
    struct clr_loan *prev, *next;
} clr_loan;

static clr_loan *loans;
static pthread_mutex_t loans_lock = PTHREAD_MUTEX_INITIALIZER;

static claret_status begin_loan(claret_buffer *buffer)
{
    clr_loan *loan = clr_alloc(sizeof *loan);
    if (!loan) return CLARET_ERROR_MEMORY;
    uintptr_t low = clr_buffer_address(buffer);
    *loan =
        (clr_loan){low, low + buffer->bytes, buffer->resource.flags & CL_MEM_READ_ONLY, NULL, NULL};
    bool taken = false;
    pthread_mutex_lock(&loans_lock);
    for (const clr_loan *other = loans; other && !taken; other = other->next)
        taken =
            other->low < loan->high && low < other->high && !(other->read_only && loan->read_only);
    if (!taken) DL_APPEND(loans, loan);
    pthread_mutex_unlock(&loans_lock);
    if (!taken) {
        buffer->loan = loan;
        return CLARET_OK;
    }
    free(loan);
    return clr_fail(CLARET_ERROR_VALUE, "another buffer already uses some of this host memory; "
                                        "take a sub-buffer of that one");
}

void clr_buffer_end_loan(claret_buffer *buffer)
{
    pthread_mutex_lock(&loans_lock);
    DL_DELETE(loans, buffer->loan);
    pthread_mutex_unlock(&loans_lock);
    free(buffer->loan);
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

static claret_status check_options(const claret_buffer_options *given, size_t bytes)
{
    if ((unsigned)given->kind > CLARET_MEMORY_SHARED_FINE)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a kind of memory", (int)given->kind);
    bool lent = given->kind == CLARET_MEMORY_HOST;
    if (lent ? given->data || (bytes && !given->host) : given->host != NULL)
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
    CLR_TRY(check_options(&given, bytes));
    bool shared = given.kind >= CLARET_MEMORY_SHARED;
    if (shared) CLR_TRY(check_sharing(queue->context, given.kind == CLARET_MEMORY_SHARED_FINE));
    clr_request request = {
        .bytes = bytes, .kind = given.kind, .host = given.host, .data = shared ? NULL : given.data};
    CLR_TRY(clr_access_flag(&request.access, given.access));
    claret_buffer *buffer;
    CLR_TRY(clr_buffer_allocate(&buffer, queue, &request));
    claret_status status = given.host && bytes ? begin_loan(buffer) : CLARET_OK;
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
