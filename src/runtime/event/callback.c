/* Users' callbacks for the end of an event, which run on the library's worker threads. */
#include "base/alloc.h"
#include "runtime/event/event.h"

#include <utlist.h>

struct clr_callback {
    clr_worker_task task;
    claret_event *event; /* owned once the task is posted */
    claret_event_callback *function;
    void *user;
    clr_callback *prev, *next;
};

static void run_event_callback(clr_worker_task *task)
{
    clr_callback *callback = (clr_callback *)task;
    claret_event *event = callback->event;
    callback->function(event, clr_event_await(event, &(clr_wait){0}), callback->user);
    free(callback);
    pthread_mutex_lock(&event->context->submit_lock);
    event->open_callbacks--;
    pthread_cond_broadcast(&event->context->changed);
    pthread_mutex_unlock(&event->context->submit_lock);
    claret_event_release(event);
}

void clr_event_post_callbacks(claret_event *event)
{
    bool in_driver = event->phase == CLR_SENT;
    if (event->callbacks && in_driver && event->timeline) clr_cl.Flush(event->timeline->id);
    while (event->callbacks) {
        clr_callback *callback = event->callbacks;
        DL_DELETE(event->callbacks, callback);
        callback->event = claret_event_retain(event);
        callback->task.after = in_driver ? event->id : NULL;
        clr_worker_post(&callback->task);
    }
}

claret_status claret_event_on_end(claret_event *event, claret_event_callback *callback, void *user)
{
    CLR_REQUIRE(event);
    CLR_REQUIRE(callback);
    CLR_TRY(clr_worker_start());
    clr_callback *added = clr_alloc(sizeof *added);
    if (!added) return CLARET_ERROR_MEMORY;
    *added = (clr_callback){.task.run = run_event_callback, .function = callback, .user = user};
    pthread_mutex_lock(&event->context->submit_lock);
    DL_APPEND(event->callbacks, added);
    event->open_callbacks++;
    if (!clr_event_is_pending(event)) clr_event_post_callbacks(event);
    pthread_mutex_unlock(&event->context->submit_lock);
    return CLARET_OK;
}
