/* Keeps the buffer in which kernels report that their loops were cut short, and reads it after
 * waits. */
#include "runtime/loop_watch.h"

#include "base/alloc.h"
#include "runtime/failure.h"

#include <stdio.h>

enum { REMEMBERED_LAUNCHES = 256, NAME_SIZE = 80 };

/* The context's submit lock guards it. */
typedef struct loop_watch {
    clr_attachment attachment;
    const claret_device *device;
    cl_mem reports;
    cl_command_queue queue; /* its own, which nothing can be holding up */
    cl_uint launches, last_cut;
    clr_failure *failure; /* of last_cut */
    char names[REMEMBERED_LAUNCHES][NAME_SIZE];
} loop_watch;

static void destroy_watch(clr_attachment *attachment)
{
    loop_watch *watch = (loop_watch *)attachment;
    if (watch->queue) clr_cl.ReleaseCommandQueue(watch->queue);
    if (watch->reports) clr_cl.ReleaseMemObject(watch->reports);
    clr_failure_release(watch->failure);
    free(watch);
}

static cl_int start_watch(claret_context *context, const claret_device *device)
{
    loop_watch *watch = clr_alloc_zeroed(1, sizeof *watch);
    if (!watch) return CL_OUT_OF_HOST_MEMORY;
    watch->attachment.destroy = destroy_watch;
    watch->device = device;
    cl_uint words[CLR_WATCH_WORDS] = {[CLR_TURNS_TO_TRY] = CLR_TRIAL_TURNS};
    cl_int code;
    watch->reports =
        clr_cl.CreateBuffer(context->id, CL_MEM_COPY_HOST_PTR, sizeof words, words, &code);
    if (!code) watch->queue = clr_cl.CreateCommandQueue(context->id, device->id, 0, &code);
    if (code)
        destroy_watch(&watch->attachment);
    else
        context->loop_watch = &watch->attachment;
    return code;
}

cl_int clr_loop_watch_enter(cl_mem *reports, cl_uint *number, claret_context *context,
                            const claret_device *device, const char *name)
{
    cl_int code = context->loop_watch ? CL_SUCCESS : start_watch(context, device);
    if (code) return code;
    loop_watch *watch = (loop_watch *)context->loop_watch;
    *reports = watch->reports;
    *number = ++watch->launches;
    snprintf(watch->names[*number % REMEMBERED_LAUNCHES], NAME_SIZE, "%s", name);
    return CL_SUCCESS;
}

static claret_status read_reports(loop_watch *watch)
{
    cl_uint cut;
    CLR_TRY(clr_check(clr_cl.EnqueueReadBuffer(watch->queue, watch->reports, CL_TRUE,
                                               CLR_LAST_CUT_LAUNCH * sizeof cut, sizeof cut, &cut,
                                               0, NULL, NULL),
                      "learn whether the kernels' loops ran to their end"));
    if (cut == watch->last_cut) return CLARET_OK;
    const claret_device_info *info = &watch->device->capabilities.info;
    bool is_named = watch->launches - cut < REMEMBERED_LAUNCHES;
    char message[CLR_MESSAGE_SIZE];
    snprintf(message, sizeof message,
             "the results of %s%s are wrong: the driver %s of %s ends a work-item's loops after "
             "%d turns in all; give each work-item less to do, or use another device",
             is_named ? "the kernel " : "an earlier kernel",
             is_named ? watch->names[cut % REMEMBERED_LAUNCHES] : "", info->platform->name,
             info->name, CLR_CAPPED_TURNS);
    clr_failure_release(watch->failure);
    watch->failure = clr_failure_create(CLARET_ERROR_LIMIT, message);
    watch->last_cut = cut;
    return CLARET_OK;
}

static claret_status find_failure(claret_context *context, bool tell)
{
    loop_watch *watch = (loop_watch *)context->loop_watch;
    if (!watch) return CLARET_OK;
    pthread_mutex_lock(&context->submit_lock);
    claret_status status = read_reports(watch);
    if (!status && watch->failure && !clr_failure_is_known_to(watch->failure, clr_this_thread())) {
        status = clr_failure_raise(watch->failure);
        if (tell) clr_failure_tell(watch->failure);
    }
    pthread_mutex_unlock(&context->submit_lock);
    return status;
}

claret_status clr_loop_watch_take_failure(claret_context *context)
{
    return find_failure(context, true);
}

bool clr_loop_watch_has_failure(claret_context *context)
{
    return find_failure(context, false) != CLARET_OK;
}
