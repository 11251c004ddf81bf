/* Events that come from outside a queue: the caller's to set, or the caller's cl_event. */
#include "base/alloc.h"
#include "runtime/event/event.h"

claret_status claret_event_create(claret_event **out, claret_context *context)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(context);
    CLR_TRY(clr_check_fork());
    CLR_TRY(clr_event_create(out, context, NULL));
    (*out)->is_user = true;
    return CLARET_OK;
}

static claret_status set_user_event(claret_event *event, claret_status status, const char *message)
{
    CLR_TRY(clr_check_fork());
    if (!event->is_user) return clr_fail(CLARET_ERROR_VALUE, "only a user event can be set");
    if (clr_event_end(event, status ? clr_failure_create(status, message) : NULL)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "this user event has been set already");
}

claret_status claret_event_complete(claret_event *event)
{
    CLR_REQUIRE(event);
    return set_user_event(event, CLARET_OK, NULL);
}

claret_status claret_event_fail(claret_event *event, claret_status status, const char *message)
{
    CLR_REQUIRE(event);
    if (!status) return clr_fail(CLARET_ERROR_VALUE, "an event cannot fail with the status 0");
    return set_user_event(event, status, message ? message : "a user event failed");
}

typedef struct wrapped_event_task {
    clr_worker_task task;
    claret_event *event;
} wrapped_event_task;

static void end_wrapped(clr_worker_task *task)
{
    claret_event *event = ((wrapped_event_task *)task)->event;
    static const char action[] = "wait for a wrapped event";
    claret_status status = clr_check(clr_event_status(event->id), action);
    if (!status) status = clr_driver_event_await(event->id, NULL, 0, action);
    clr_event_end(event, clr_failure_capture(status));
    claret_event_release(event);
    free(task);
}

claret_status clr_event_query(cl_event id, cl_uint key, size_t size, void *value)
{
    return clr_check(clr_cl.GetEventInfo(id, key, size, value, NULL), "query the event");
}

claret_status clr_event_wrap(claret_event **out, claret_context *context, cl_event event)
{
    cl_command_queue queue;
    CLR_TRY(clr_event_query(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue));
    wrapped_event_task *added = clr_alloc(sizeof *added);
    claret_status status = added ? clr_event_create(out, context, NULL) : CLARET_ERROR_MEMORY;
    if (status) {
        free(added);
        return status;
    }
    clr_cl.RetainEvent(event);
    (*out)->id = event;
    *added = (wrapped_event_task){{.run = end_wrapped, .after = event}, claret_event_retain(*out)};
    if (queue && clr_event_status(event) > CL_COMPLETE) clr_cl.Flush(queue);
    clr_worker_post(&added->task);
    return CLARET_OK;
}

static void complete_proxy(claret_event *event, claret_status status, void *proxy)
{
    (void)event, (void)status;
    clr_cl.SetUserEventStatus(proxy, CL_COMPLETE);
}

static claret_status create_proxy(cl_event *out, claret_event *event)
{
    cl_int code;
    cl_event proxy = clr_cl.CreateUserEvent(event->context->id, &code);
    CLR_TRY(clr_check(code, "create a user event"));
    claret_status status = claret_event_on_end(event, complete_proxy, proxy);
    if (status) {
        complete_proxy(event, status, proxy);
        clr_cl.ReleaseEvent(proxy);
    } else {
        *out = event->proxy = proxy;
    }
    return status;
}

claret_status claret_event_cl(cl_event *out, claret_event *event)
{
    static pthread_mutex_t proxies_lock = PTHREAD_MUTEX_INITIALIZER;
    CLR_OUTPUT(out);
    CLR_REQUIRE(event);
    CLR_TRY(clr_check_fork());
    pthread_mutex_lock(&proxies_lock);
    pthread_mutex_lock(&event->context->submit_lock);
    *out = event->proxy ? event->proxy : event->id;
    pthread_mutex_unlock(&event->context->submit_lock);
    claret_status status = *out ? CLARET_OK : create_proxy(out, event);
    pthread_mutex_unlock(&proxies_lock);
    if (event->timeline) clr_cl.Flush(event->timeline->id);
    return status;
}
