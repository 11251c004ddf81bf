/* Telling a caller that memory has been freed. */
#include "base/alloc.h"
#include "memory/buffer.h"
#include "runtime/worker.h"

typedef struct clr_farewell {
    clr_worker_task job;
    claret_free_callback *callback;
    void *user;
    struct clr_farewell *next;
} clr_farewell;

static void run_farewell(clr_worker_task *job)
{
    clr_farewell *farewell = (clr_farewell *)job;
    farewell->callback(farewell->user);
    free(farewell);
}

static void CL_CALLBACK on_driver_free(cl_mem id, void *farewell)
{
    (void)id;
    clr_worker_post(farewell);
}

void clr_buffer_say_farewell(claret_buffer *buffer)
{
    while (buffer->farewells) {
        clr_farewell *farewell = buffer->farewells;
        buffer->farewells = farewell->next;
        clr_worker_post(&farewell->job);
    }
}

static claret_status create_farewell(clr_farewell **out, claret_free_callback *callback, void *user)
{
    CLR_TRY(clr_worker_start());
    *out = clr_alloc(sizeof **out);
    if (!*out) return CLARET_ERROR_MEMORY;
    **out = (clr_farewell){.job.run = run_farewell, .callback = callback, .user = user};
    return CLARET_OK;
}

claret_status clr_buffer_on_last_release(claret_buffer *buffer, claret_free_callback *callback,
                                         void *user)
{
    clr_farewell *farewell;
    CLR_TRY(create_farewell(&farewell, callback, user));
    pthread_mutex_lock(&buffer->resource.context->submit_lock);
    farewell->next = buffer->farewells;
    buffer->farewells = farewell;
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
    clr_farewell *farewell;
    CLR_TRY(create_farewell(&farewell, callback, user));
    cl_int code = clr_cl.SetMemObjectDestructorCallback(buffer->block.id, on_driver_free, farewell);
    if (code) free(farewell);
    return clr_check(code, "set a callback on memory");
}
