/* Queues a function of the host among the device's commands. Its arrays are mapped before the call,
 * and unmapped after it. */
#include "array/array.h"
#include "base/alloc.h"
#include "base/options.h"
#include "runtime/deferral.h"
#include "runtime/submit.h"
#include "runtime/worker.h"

#include <claret/host.h>

enum { MOST_ARRAYS = 256 };

/* Mappings for writing may not overlap, so the first array in each buffer maps for them all. */
typedef struct mapped_array {
    cl_mem id; /* NULL for an empty array */
    int64_t first_element;
    struct mapped_array *mapper;
    clr_span span;
    bool write;
    char *mapped;
} mapped_array;

typedef struct queued_host_call {
    claret_host_function *function;
    void *user;
    void (*free_user)(void *user);
    const char *name;
    size_t count;
    mapped_array arrays[];
} queued_host_call;

static cl_int enqueue_unmaps(const void *details, cl_command_queue queue, cl_event *unused)
{
    (void)unused;
    queued_host_call *call = (queued_host_call *)details;
    cl_int code = CL_SUCCESS;
    for (mapped_array *s = call->arrays; s < call->arrays + call->count && !code; s++) {
        if (s->mapped) code = clr_cl.EnqueueUnmapMemObject(queue, s->id, s->mapped, 0, NULL, NULL);
        if (!code) s->mapped = NULL;
    }
    return code;
}

static cl_int enqueue_maps(const void *details, cl_command_queue queue, cl_event *event)
{
    queued_host_call *call = (queued_host_call *)details;
    cl_int code = CL_SUCCESS;
    for (mapped_array *s = call->arrays; s < call->arrays + call->count && !code; s++)
        if (s->mapper == s)
            s->mapped = clr_cl.EnqueueMapBuffer(
                queue, s->id, CL_FALSE, s->write ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ,
                (size_t)s->span.low, (size_t)(s->span.high - s->span.low), 0, NULL, NULL, &code);
    if (!code) code = clr_cl.EnqueueMarkerWithWaitList(queue, 0, NULL, event);
    if (code) enqueue_unmaps(call, queue, NULL);
    return code;
}

static claret_status run_function(const void *details, claret_queue *queue)
{
    (void)queue;
    const queued_host_call *call = details;
    void *data[MOST_ARRAYS];
    for (size_t i = 0; i < call->count; i++) {
        const mapped_array *mapper = call->arrays[i].mapper;
        data[i] =
            mapper ? mapper->mapped + (call->arrays[i].first_element - mapper->span.low) : NULL;
    }
    clr_error_record("it gave no reason");
    claret_status status = call->function(data, call->user);
    if (status) clr_error_prefix("%s failed: ", call->name);
    return status;
}

static void end_call(const void *details)
{
    const queued_host_call *call = details;
    if (call->free_user) call->free_user(call->user);
}

static const clr_host_part host_part = {run_function, enqueue_unmaps, end_call};

static void add_array(queued_host_call *call, const claret_array *array, bool write)
{
    mapped_array *own = &call->arrays[call->count++];
    if (!claret_array_size(array)) return;
    int64_t origin = (int64_t)array->buffer->origin;
    clr_span span = clr_layout_span(&array->layout);
    span = (clr_span){span.low + origin, span.high + origin};
    *own = (mapped_array){array->buffer->root->block.id,
                          array->layout.offset + origin,
                          call->arrays,
                          span,
                          write,
                          NULL};
    while (own->mapper->id != own->id)
        own->mapper++;
    mapped_array *mapper = own->mapper;
    mapper->span =
        (clr_span){CLR_MIN(mapper->span.low, span.low), CLR_MAX(mapper->span.high, span.high)};
    mapper->write |= write;
}

static claret_status add_arrays(queued_host_call *call, clr_access *accesses, claret_arrays arrays,
                                claret_queue *queue, bool write)
{
    for (size_t i = 0; i < arrays.count; i++) {
        if (!arrays.items || !arrays.items[i])
            return clr_fail(CLARET_ERROR_VALUE, "an array of %s is NULL", call->name);
        if (write) CLR_TRY(clr_array_check_target(arrays.items[i], CLARET_SHAPE_0D));
        accesses[call->count] = (clr_access){&arrays.items[i]->buffer->resource, write};
        CLR_TRY(clr_array_check_queue(arrays.items[i], queue));
        CLR_TRY(clr_settle(&arrays.items[i]->buffer->resource, queue, write));
        add_array(call, arrays.items[i], write);
    }
    return CLARET_OK;
}

/* A host function is always held, which takes the call over as it is. */
static void *hand_over(const void *call)
{
    return (void *)call;
}

claret_status claret_queue_call(claret_queue *queue, claret_host_function *function, void *user,
                                const claret_host_options *options)
{
    claret_host_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (given.event) *given.event = NULL;
    CLR_REQUIRE(queue);
    CLR_REQUIRE(function);
    if (given.reads.count > MOST_ARRAYS || given.writes.count > MOST_ARRAYS - given.reads.count)
        return clr_fail(CLARET_ERROR_LIMIT, "a host function may have %d arrays", MOST_ARRAYS);
    CLR_TRY(clr_worker_start());
    const char *name = given.name ? given.name : "host function";
    size_t count = given.reads.count + given.writes.count;
    queued_host_call *call =
        clr_alloc_zeroed(1, sizeof *call + count * sizeof(mapped_array) + strlen(name) + 1);
    if (!call) return CLARET_ERROR_MEMORY;
    *call = (queued_host_call){function, user, given.free_user,
                               memcpy(call->arrays + count, name, strlen(name) + 1), 0};

    clr_access accesses[MOST_ARRAYS];
    clr_command command = {.action = "run a host function",
                           .name = call->name,
                           .accesses = accesses,
                           .access_count = count,
                           .enqueue = enqueue_maps,
                           .host = &host_part,
                           .details = call,
                           .copy = hand_over,
                           .drop = free,
                           .after = given.after,
                           .event = given.event};
    claret_status status = add_arrays(call, accesses, given.reads, queue, false);
    if (!status) status = add_arrays(call, accesses, given.writes, queue, true);
    if (!status) status = clr_submit(queue, &command);
    if (status) free(call);
    return status;
}
