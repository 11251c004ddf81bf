/* Making a window as a sub-buffer, or as a second buffer over the same host memory. */
#include "memory/window.h"

static bool avoids_sub_buffers(const claret_context *context)
{
    return context->devices[0]->capabilities.fragile_sub_buffers;
}

/* NULL unless every device works on the root's bytes in place, at an address that we know. */
static char *host_address(const claret_buffer *root)
{
    for (size_t i = 0; i < root->resource.context->device_count; i++)
        if (!root->resource.context->devices[i]->capabilities.runs_on_host) return NULL;
    return clr_block_storage(&root->block);
}

bool clr_window_is_possible(const claret_buffer *parent, size_t offset)
{
    return (parent->origin + offset) % clr_context_buffer_alignment(parent->resource.context) ==
               0 &&
           (!avoids_sub_buffers(parent->resource.context) || host_address(parent->root));
}

static void CL_CALLBACK release_root(cl_mem alias, void *root)
{
    (void)alias;
    clr_cl.ReleaseMemObject(root);
}

/* Another buffer over the same bytes. Like a sub-buffer, it keeps them while commands use it. */
static cl_mem create_alias(const claret_buffer *range, cl_int *code)
{
    const claret_buffer *root = range->root;
    cl_mem alias =
        clr_cl.CreateBuffer(root->resource.context->id, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                            range->bytes, host_address(root) + range->origin, code);
    if (!*code) *code = clr_cl.SetMemObjectDestructorCallback(alias, release_root, root->block.id);
    if (!*code) clr_cl.RetainMemObject(root->block.id);
    return alias;
}

claret_status clr_window_create(claret_buffer **out, claret_buffer *parent, size_t offset,
                                size_t bytes)
{
    parent->root->has_windows = true;
    CLR_TRY(claret_buffer_sub(out, parent, offset, bytes));
    cl_int code;
    (*out)->sub_buffer = avoids_sub_buffers(parent->resource.context)
                             ? create_alias(*out, &code)
                             : clr_create_sub_buffer(*out, &code);
    if (!code) return CLARET_OK;
    claret_buffer_release(*out);
    *out = NULL;
    return clr_check(code, "create a sub-buffer");
}
