/* Callbacks that tell a caller when a buffer's memory has been freed. They run on a
 * worker thread. */
#include "base/alloc.h"
#include "memory/buffer.h"
#include "runtime/worker.h"

typedef struct clr_destructor {
    clr_worker_task task;
    claret_free_callback *callback;
    void *user;
    struct clr_destructor *next;
} clr_destructor;

static void run_destructor(clr_worker_task *task)
{
    clr_destructor *destructor = (clr_destructor *)task;
    destructor->callback(destructor->user);
    free(destructor);
}

static void CL_CALLBACK post_destructor(cl_mem id, void *destructor)
{
    (void)id;
    clr_worker_post(destructor);
}

void clr_buffer_post_destructors(claret_buffer *buffer)
{
    while (buffer->destructors) {
        clr_destructor *destructor = buffer->destructors;
        buffer->destructors = destructor->next;
        clr_worker_post(&destructor->task);
    }
}

static claret_status create_destructor(clr_destructor **out, claret_free_callback *callback,
                                       void *user)
{
    CLR_TRY(clr_worker_start());
    *out = clr_alloc(sizeof **out);
    if (!*out) return CLARET_ERROR_MEMORY;
    **out = (clr_destructor){.task.run = run_destructor, .callback = callback, .user = user};
    return CLARET_OK;
}

claret_status clr_buffer_on_last_release(claret_buffer *buffer, claret_free_callback *callback,
                                         void *user)
{
    clr_destructor *destructor;
    CLR_TRY(create_destructor(&destructor, callback, user));
    pthread_mutex_lock(&buffer->resource.context->submit_lock);
    destructor->next = buffer->destructors;
    buffer->destructors = destructor;
    pthread_mutex_unlock(&buffer->resource.context->submit_lock);
    return CLARET_OK;
}

claret_status claret_buffer_on_free(claret_buffer *buffer, claret_free_callback *callback,
                                    void *user)
{
    CLR_REQUIRE(buffer);
    CLR_REQUIRE(callback);
    while (buffer->parent && !buffer->allocator_queue)
        buffer = buffer->parent;
    if (!buffer->block.id || buffer->pool)
        return clr_buffer_on_last_release(buffer, callback, user);
    clr_destructor *destructor;
    CLR_TRY(create_destructor(&destructor, callback, user));
    cl_int code =
        clr_cl.SetMemObjectDestructorCallback(buffer->block.id, post_destructor, destructor);
    if (code) free(destructor);
    return clr_check(code, "set a callback on memory");
}
