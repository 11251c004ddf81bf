/* Runs work on another thread, and carries its error back. */
#include "io/frames/background.h"

#include "runtime/worker.h"

static _Thread_local const clr_background *own_task;

static void *run_in_background(void *argument)
{
    clr_background *task = argument;
    own_task = task;
    task->status = task->work(task->details);
    if (task->status) clr_error_save(&task->error);
    own_task = NULL;
    return NULL;
}

void clr_background_start(clr_background *task, claret_status (*work)(void *), void *details)
{
    task->work = work;
    task->details = details;
    task->has_thread = clr_thread_start(&task->thread, run_in_background, task);
}

void clr_background_abandon(clr_background *task)
{
    if (task->has_thread) pthread_join(task->thread, NULL);
    task->has_thread = false;
    task->work = NULL;
}

claret_status clr_background_join(clr_background *task)
{
    if (!task->work) return CLARET_OK;
    if (!task->has_thread) run_in_background(task);
    clr_background_abandon(task);
    if (task->status) clr_error_restore(&task->error);
    return task->status;
}

void clr_background_dispose(const clr_background *task, void *(*destroy)(void *), void *owner)
{
    pthread_t thread;
    if (own_task != task)
        destroy(owner);
    else if (clr_thread_start(&thread, destroy, owner))
        pthread_detach(thread);
}
