/* A kernel takes plain pointers, so a view that does not start its buffer is passed as a sub-buffer
 * (a window) where the driver allows one, and otherwise as a dense copy, which is copied back.
 * Where neither serves, the kernel is built again to take the view's offset. */
#include "base/alloc.h"
#include "kernel/kernel.h"
#include "memory/window.h"
#include "patterns/map.h"
#include "runtime/deferral.h"
#include "runtime/mapped.h"

typedef struct view_argument {
    claret_array *view; /* NULL unless it is memory; a buffer is a view of bytes */
    bool writes, needs_stand_in;
    claret_array *copy;
    claret_buffer *window;
    size_t first; /* the first argument that is the same view, which stands for all */
} view_argument;

typedef struct view_launch {
    clr_kernel *kernel;
    const clr_callee *callee;
    claret_queue *queue;
    const claret_value *const *values;
    clr_argument *arguments;
    view_argument *views;
    size_t count;
    uint64_t offsets[CLR_MOST_ARGUMENTS]; /* in their root buffers, of views that are passed so */
    claret_kernel *with_offsets;
} view_launch;

static claret_status collect_view(view_launch *call, size_t index)
{
    const claret_value *value = call->values[index];
    view_argument *own = &call->views[index];
    if (!call->arguments[index].buffer || value->kind == CLARET_VALUE_IMAGE) return CLARET_OK;
    if (value->kind == CLARET_VALUE_ARRAY)
        own->view = claret_array_retain(value->as.array);
    else
        CLR_TRY(claret_array_from_buffer(&own->view, call->queue, value->as.buffer, 0, CLARET_U8,
                                         CLARET_SHAPE((int64_t)value->as.buffer->bytes), NULL));
    while (!call->views[own->first].view ||
           !clr_array_is_same_view(call->views[own->first].view, own->view))
        own->first++;
    call->views[own->first].writes |= call->arguments[index].write;
    call->views[own->first].needs_stand_in |=
        !clr_passes_as_it_is(&call->callee->parameters->items[index], value);
    return CLARET_OK;
}

static bool is_other_view(const view_launch *call, size_t index, size_t other)
{
    return other != index && call->views[other].view && call->views[other].first == other;
}

/* Gives another view that overlaps this one, if both may be written, and otherwise the count. Such
 * a view cannot be a copy, since copying it back would undo the kernel's writes to the other. */
static size_t find_written_overlap(const view_launch *call, size_t index)
{
    for (size_t i = 0; i < call->count && call->views[index].writes; i++)
        if (is_other_view(call, index, i) && call->views[i].writes &&
            claret_array_may_overlap(call->views[i].view, call->views[index].view))
            return i;
    return call->count;
}

/* Drivers need not keep a sub-buffer coherent with the rest of its parent within one command. So
 * that is left to them only where no copy would serve, and the caller wants OpenCL's own rules. */
static bool suits_a_window(const view_launch *call, size_t index)
{
    const view_argument *own = &call->views[index];
    if (!clr_window_is_possible(own->view->buffer, claret_array_offset(own->view)) ||
        !clr_layout_is_dense(&own->view->layout, NULL))
        return false;
    if (call->callee->trusts_arguments && find_written_overlap(call, index) < call->count)
        return true;
    for (size_t i = 0; i < call->count; i++)
        if (is_other_view(call, index, i) &&
            call->views[i].view->buffer->root == own->view->buffer->root &&
            (own->writes || call->views[i].writes))
            return false;
    return true;
}

static bool needs_an_offset(const view_launch *call, size_t index)
{
    const view_argument *first = &call->views[call->views[index].first];
    return call->views[index].view && first->needs_stand_in &&
           clr_layout_is_dense(&first->view->layout, NULL) &&
           find_written_overlap(call, call->views[index].first) < call->count &&
           !suits_a_window(call, call->views[index].first);
}

/* If the kernel cannot take offsets, none is used, and so check_views_apart refuses the call. */
static claret_status choose_offsets(view_launch *call)
{
    bool is_needed = false;
    for (size_t i = 0; i < call->count; i++) {
        if (!needs_an_offset(call, i)) continue;
        const claret_array *view = call->views[i].view;
        call->offsets[i] = view->buffer->origin + claret_array_offset(view);
        is_needed = true;
    }
    if (!is_needed) return CLARET_OK;
    claret_status status =
        clr_kernel_with_offsets(&call->with_offsets, call->queue, call->callee, call->offsets);
    if (status != CLARET_ERROR_BUILD) return status;
    memset(call->offsets, 0, sizeof call->offsets);
    return CLARET_OK;
}

static claret_status check_views_apart(const view_launch *call, size_t index)
{
    size_t other = find_written_overlap(call, index);
    if (other == call->count) return CLARET_OK;
    return clr_callee_blame(call->callee, index,
                            clr_fail_written_overlap(&call->callee->parameters->items[other]));
}

static claret_status make_stand_in(view_launch *call, size_t index)
{
    view_argument *own = &call->views[index];
    const claret_array *view = own->view;
    if (!view || !call->views[own->first].needs_stand_in) return CLARET_OK;
    CLR_TRY(clr_settle(&view->buffer->resource, call->queue, true));
    if (call->offsets[index]) return CLARET_OK;
    if (own->first == index && suits_a_window(call, index)) {
        CLR_TRY(clr_window_create(&own->window, view->buffer, claret_array_offset(view),
                                  claret_array_bytes(view)));
    } else if (own->first == index) {
        CLR_TRY(check_views_apart(call, index));
        CLR_TRY(clr_check_unmapped_early((clr_access){&view->buffer->resource, own->writes},
                                         "launch a kernel"));
        /* From a pool, since an allocator's buffer might not start its own parent. */
        claret_pool *pool = call->queue->pool ? call->queue->pool : call->queue->context->pool;
        CLR_TRY(claret_empty(&own->copy, call->queue, view->dtype, claret_array_shape(view),
                             CLARET_OPTIONS(claret_array_options, .pool = pool)));
    }
    const view_argument *first = &call->views[own->first];
    call->arguments[index].as_sub_buffer = first->window != NULL;
    call->arguments[index].buffer = first->copy ? first->copy->buffer : first->window;
    return CLARET_OK;
}

static claret_status launch_and_copy_back(view_launch *call, const clr_launch *launch)
{
    for (size_t i = 0; i < call->count; i++)
        CLR_TRY(collect_view(call, i));
    if (call->callee->trusts_arguments) CLR_TRY(choose_offsets(call));
    for (size_t i = 0; i < call->count; i++)
        CLR_TRY(make_stand_in(call, i));
    bool waits = launch->after.count > 0;
    for (size_t i = 0; i < call->count; i++) {
        if (!call->views[i].copy) continue;
        /* What the launch waits for may be what fills the view. */
        if (waits)
            CLR_TRY(claret_queue_barrier(
                call->queue, CLARET_OPTIONS(claret_command_options, .after = launch->after)));
        waits = false;
        CLR_TRY(clr_copy(call->queue, call->views[i].copy, call->views[i].view));
    }
    claret_status status =
        call->with_offsets
            ? clr_launch_with_offsets(call->with_offsets, call->queue, call->offsets, launch)
            : clr_kernel_launch(call->kernel, call->queue, launch);
    if (status) clr_error_prefix("%s: ", call->callee->name);
    CLR_TRY(status);
    for (size_t i = 0; i < call->count; i++)
        if (call->views[i].copy && call->views[i].writes)
            CLR_TRY(clr_copy(call->queue, call->views[i].view, call->views[i].copy));
    return CLARET_OK;
}

claret_status clr_launch_with_views(clr_kernel *kernel, claret_queue *queue,
                                    clr_launch_arguments *arguments, const clr_launch *launch)
{
    size_t count = launch->argument_count;
    view_launch call = {.kernel = kernel,
                        .callee = arguments->callee,
                        .queue = queue,
                        .values = arguments->values,
                        .arguments = arguments->bound,
                        .views = clr_alloc_zeroed(count, sizeof(view_argument)),
                        .count = count};
    if (!call.views) return CLARET_ERROR_MEMORY;
    claret_status status = launch_and_copy_back(&call, launch);
    for (size_t i = 0; i < count; i++) {
        claret_array_release(call.views[i].view);
        claret_array_release(call.views[i].copy);
        claret_buffer_release(call.views[i].window);
    }
    free(call.views);
    if (status && launch->event) {
        claret_event_release(*launch->event);
        *launch->event = NULL;
    }
    return status;
}
