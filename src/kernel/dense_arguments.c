/* A kernel takes plain pointers, so a view that does not start its buffer goes in a window
 * where the driver allows one, and otherwise in a dense copy. */
#include "base/alloc.h"
#include "kernel/kernel.h"
#include "memory/window.h"
#include "patterns/map.h"
#include "runtime/mapped.h"

typedef struct stage {
    claret_array *view; /* a buffer is a view of bytes */
    bool writes, needs_room;
    claret_array *copy;
    claret_buffer *window;
    size_t first; /* the first argument that is the same view, which stands for all */
} stage;

typedef struct staging {
    const claret_kernel *kernel;
    claret_queue *queue;
    const claret_value *const *values;
    clr_argument *arguments;
    stage *stages;
    size_t count;
} staging;

static claret_status collect_view(staging *s, size_t index)
{
    const claret_value *value = s->values[index];
    stage *own = &s->stages[index];
    if (!s->arguments[index].buffer || value->kind == CLARET_VALUE_IMAGE) return CLARET_OK;
    if (value->kind == CLARET_VALUE_ARRAY)
        own->view = claret_array_retain(value->as.array);
    else
        CLR_TRY(claret_array_from_buffer(&own->view, s->queue, value->as.buffer, 0, CLARET_U8,
                                         CLARET_SHAPE((int64_t)value->as.buffer->bytes), NULL));
    while (!s->stages[own->first].view ||
           !clr_array_is_same_view(s->stages[own->first].view, own->view))
        own->first++;
    s->stages[own->first].writes |= s->arguments[index].write;
    s->stages[own->first].needs_room |=
        !clr_passes_as_it_is(&s->kernel->parameters.items[index], value);
    return CLARET_OK;
}

static bool is_other_view(const staging *s, size_t index, size_t other)
{
    return other != index && s->stages[other].view && s->stages[other].first == other;
}

/* Drivers do not keep a sub-buffer coherent with the rest of its parent within one command. */
static bool suits_a_window(const staging *s, size_t index)
{
    const stage *own = &s->stages[index];
    if (!clr_window_is_possible(own->view->buffer, claret_array_offset(own->view))) return false;
    for (size_t i = 0; i < s->count; i++)
        if (is_other_view(s, index, i) &&
            s->stages[i].view->buffer->root == own->view->buffer->root &&
            (own->writes || s->stages[i].writes))
            return false;
    return clr_layout_is_dense(&own->view->layout, NULL);
}

/* Copying one back would undo the kernel's writes to the other. */
static claret_status check_apart(const staging *s, size_t index)
{
    for (size_t i = 0; i < s->count && s->stages[index].writes; i++)
        if (is_other_view(s, index, i) && s->stages[i].writes &&
            claret_array_may_overlap(s->stages[i].view, s->stages[index].view))
            return clr_blame_parameter(
                s->kernel, index,
                clr_fail(CLARET_ERROR_VALUE,
                         "this view overlaps that of %s, and both may be written; make one const",
                         s->kernel->parameters.items[i].name));
    return CLARET_OK;
}

static claret_status make_room(staging *s, size_t index)
{
    stage *own = &s->stages[index];
    const claret_array *view = own->view;
    if (!view || !s->stages[own->first].needs_room) return CLARET_OK;
    if (own->first == index && suits_a_window(s, index)) {
        CLR_TRY(clr_window_create(&own->window, view->buffer, claret_array_offset(view),
                                  claret_array_bytes(view)));
    } else if (own->first == index) {
        CLR_TRY(check_apart(s, index));
        CLR_TRY(clr_check_unmapped_early((clr_access){&view->buffer->resource, own->writes},
                                         "launch a kernel"));
        /* From a pool, since an allocator's buffer might not start its own parent. */
        claret_pool *pool = s->queue->pool ? s->queue->pool : s->queue->context->pool;
        CLR_TRY(claret_empty(&own->copy, s->queue, view->dtype, claret_array_shape(view),
                             CLARET_OPTIONS(claret_array_options, .pool = pool)));
    }
    const stage *first = &s->stages[own->first];
    s->arguments[index].as_sub_buffer = first->window != NULL;
    s->arguments[index].buffer = first->copy ? first->copy->buffer : first->window;
    return CLARET_OK;
}

static claret_status run(staging *s, const clr_launch *launch)
{
    for (size_t i = 0; i < s->count; i++)
        CLR_TRY(collect_view(s, i));
    for (size_t i = 0; i < s->count; i++)
        CLR_TRY(make_room(s, i));
    bool waits = launch->after.count > 0;
    for (size_t i = 0; i < s->count; i++) {
        if (!s->stages[i].copy) continue;
        /* What the launch waits for may be what fills the view. */
        if (waits)
            CLR_TRY(claret_queue_barrier(
                s->queue, CLARET_OPTIONS(claret_command_options, .after = launch->after)));
        waits = false;
        CLR_TRY(clr_copy(s->queue, s->stages[i].copy, s->stages[i].view));
    }
    claret_status status = clr_kernel_launch(s->kernel->kernel, s->queue, launch);
    if (status) clr_error_prefix("%s: ", s->kernel->info.name);
    CLR_TRY(status);
    for (size_t i = 0; i < s->count; i++)
        if (s->stages[i].copy && s->stages[i].writes)
            CLR_TRY(clr_copy(s->queue, s->stages[i].view, s->stages[i].copy));
    return CLARET_OK;
}

claret_status clr_launch_staged(const claret_kernel *kernel, claret_queue *queue,
                                const claret_value *const *values, clr_argument *arguments,
                                const clr_launch *launch)
{
    size_t count = launch->argument_count;
    staging s = {kernel, queue, values, arguments, clr_alloc_zeroed(count, sizeof(stage)), count};
    if (!s.stages) return CLARET_ERROR_MEMORY;
    claret_status status = run(&s, launch);
    for (size_t i = 0; i < count; i++) {
        claret_array_release(s.stages[i].view);
        claret_array_release(s.stages[i].copy);
        claret_buffer_release(s.stages[i].window);
    }
    free(s.stages);
    if (status && launch->event) {
        claret_event_release(*launch->event);
        *launch->event = NULL;
    }
    return status;
}
