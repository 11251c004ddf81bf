/* Allocating a block from the driver, and counting it against the device's memory and the host's
 * limits until the driver frees it. */
#include "memory/block.h"

#include "base/alloc.h"
#include "base/host_memory.h"
#include "runtime/worker.h"

#include <inttypes.h>
#include <string.h>

enum {
    CHECK_EVERY = 8 << 20, /* reading the limits costs too much for every small block */
    HEADROOM = 128 << 20,  /* for the driver's compiler and threads */
    RECORDS = 2 << 10,     /* ours and the driver's, of each block */
};

/* A block's share of the budget. It lasts until the driver really frees the block. */
struct clr_charge {
    clr_worker_task task; /* for the calls that may not be made where they fall due */
    cl_mem to_release;
    claret_device *device;
    size_t bytes;
    bool needs_pages, counts_use; /* under a cgroup, only pages that are touched count */
    clr_pages pages;
    void *shared;
    cl_context shared_context; /* retained */
    uint64_t generation;       /* of `returning`, once freed; otherwise 0 */
};

/* Freed blocks that the driver still has. Giving up on them starts a new generation. */
static struct {
    pthread_mutex_t lock;
    uint64_t generation;
    atomic_size_t count;
} returning = {.lock = PTHREAD_MUTEX_INITIALIZER, .generation = 1};

static void end_charge(clr_charge *charge)
{
    clr_pages_free(&charge->pages);
    if (charge->shared) {
        clr_cl.SVMFree(charge->shared_context, charge->shared);
        clr_cl.ReleaseContext(charge->shared_context);
    }
    charge->device->allocated_bytes -= charge->bytes;
    pthread_mutex_lock(&returning.lock);
    if (charge->generation == returning.generation) returning.count--;
    pthread_mutex_unlock(&returning.lock);
    free(charge);
}

static void end_charge_as_task(clr_worker_task *task)
{
    end_charge((clr_charge *)task);
}

static void CL_CALLBACK on_block_freed(cl_mem id, void *user)
{
    (void)id;
    clr_charge *charge = user;
    charge->task.run = end_charge_as_task;
    if (charge->shared) /* A driver's callback may not free that. */
        clr_worker_post(&charge->task);
    else
        end_charge(charge);
}

static claret_status fail_over_budget(const clr_charge *charge, const char *limit, uint64_t left)
{
    return clr_fail(CLARET_ERROR_MEMORY,
                    "out of memory on %s: %zu bytes were asked for, and %s leaves %" PRIu64,
                    charge->device->capabilities.info.name, charge->bytes, limit, left);
}

static claret_status take_pages(clr_charge *charge, bool touch)
{
    charge->counts_use = touch;
    if (!charge->needs_pages || clr_pages_take(&charge->pages, charge->bytes, touch))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_MEMORY, "out of memory: the system refused %zu bytes",
                    charge->bytes);
}

/* After many small blocks have gone, the addresses that a limit counts are free in the heap. A
 * thread's first malloc may have taken half of the headroom for good, so less of it is asked. */
static bool take_from_heap(clr_charge *charge, const clr_host_room *room)
{
    return charge->needs_pages && room->bytes >= HEADROOM / 4 &&
           charge->bytes + HEADROOM <= room->usable_bytes &&
           clr_pages_take_from_heap(&charge->pages, charge->bytes, (size_t)2 * CHECK_EVERY,
                                    room->counts_use);
}

static claret_status take_host_memory(clr_charge *charge)
{
    static atomic_size_t unchecked = CHECK_EVERY;
    static atomic_bool touch;
    size_t cost = charge->bytes + RECORDS;
    if (atomic_fetch_add(&unchecked, cost) + cost < CHECK_EVERY) return take_pages(charge, touch);
    /* Two threads must not both count on the same room. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    clr_host_room room = clr_host_room_read("");
    uint64_t left = room.bytes - CLR_MIN(room.bytes, HEADROOM);
    touch = room.counts_use;
    claret_status status = CLARET_OK;
    if (cost <= left)
        status = take_pages(charge, touch);
    else if (!take_from_heap(charge, &room))
        status = fail_over_budget(charge, room.limit, left);
    if (!status) unchecked = 0;
    pthread_mutex_unlock(&lock);
    return status;
}

static claret_status begin_charge(clr_charge **out, const claret_device *device,
                                  const clr_request *request)
{
    size_t bytes = request->bytes;
    const claret_device_info *info = &device->capabilities.info;
    if (!clr_block_could_fit(device, bytes))
        return clr_fail(CLARET_ERROR_MEMORY,
                        "out of memory on %s: %zu bytes were asked for, and one allocation may "
                        "have %" PRIu64,
                        info->name, bytes, info->max_allocation);
    clr_charge *charge = clr_alloc(sizeof *charge);
    if (!charge) return CLARET_ERROR_MEMORY;
    *charge = (clr_charge){.device = (claret_device *)device,
                           .bytes = bytes,
                           .needs_pages = device->capabilities.runs_on_host &&
                                          request->kind <= CLARET_MEMORY_PINNED};
    uint64_t before = atomic_fetch_add(&charge->device->allocated_bytes, bytes);
    uint64_t left = info->global_memory - CLR_MIN(before, info->global_memory);
    claret_status status = bytes > left ? fail_over_budget(charge, "its memory", left) : CLARET_OK;
    bool on_host = request->kind ? request->kind != CLARET_MEMORY_HOST : info->host_memory;
    if (!status && on_host) status = take_host_memory(charge);
    if (status)
        end_charge(charge);
    else
        *out = charge;
    return status;
}

/* While allocating, drivers also report a shortage as CL_OUT_OF_RESOURCES. */
static claret_status check_allocation(cl_int code, size_t bytes)
{
    claret_status status = clr_check(code, "allocate device memory");
    if (status) clr_error_append(", asking for %zu bytes", bytes);
    return code == CL_OUT_OF_RESOURCES ? CLARET_ERROR_MEMORY : status;
}

static cl_int take_shared(clr_charge *charge, cl_context context, const clr_request *request)
{
    bool fine = request->kind == CLARET_MEMORY_SHARED_FINE;
    charge->shared = clr_cl.SVMAlloc(
        context, CL_MEM_READ_WRITE | (fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0), request->bytes, 0);
    if (!charge->shared) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    clr_cl.RetainContext(charge->shared_context = context);
    if (charge->counts_use && (fine || charge->device->capabilities.runs_on_host))
        clr_pages_touch(charge->shared, request->bytes);
    return CL_SUCCESS;
}

/* A buffer over shared memory has that as its storage, so the same commands serve every kind. */
static cl_mem create_object(cl_context context, const clr_request *request, void *storage,
                            cl_int *code)
{
    cl_mem_flags flags = request->access ? request->access : CL_MEM_READ_WRITE;
    if (storage && request->data) memcpy(storage, request->data, request->bytes);
    if (storage) flags |= CL_MEM_USE_HOST_PTR;
    if (!storage && request->data) flags |= CL_MEM_COPY_HOST_PTR;
    if (!storage && request->kind == CLARET_MEMORY_PINNED) flags |= CL_MEM_ALLOC_HOST_PTR;
    void *host = storage ? storage : (void *)request->data;
    return request->image
               ? clr_cl.CreateImage(context, flags, request->format, request->image, host, code)
               : clr_cl.CreateBuffer(context, flags, request->bytes, host, code);
}

claret_status clr_block_allocate(clr_block *block, const claret_queue *queue,
                                 const clr_request *request)
{
    *block = (clr_block){.kind = request->kind};
    if (!request->bytes) return CLARET_OK;
    bool shared = request->kind >= CLARET_MEMORY_SHARED;
    if (shared || queue->device->capabilities.release_waits) CLR_TRY(clr_worker_start());
    clr_charge *charge = NULL;
    CLR_TRY(begin_charge(&charge, queue->device, request));
    cl_context context = queue->context->id;
    cl_int code = shared ? take_shared(charge, context, request) : CL_SUCCESS;
    void *host = shared ? charge->shared : request->host;
    cl_mem id = NULL;
    if (!code) id = create_object(context, request, host ? host : charge->pages.start, &code);
    if (!code) {
        code = clr_cl.SetMemObjectDestructorCallback(id, on_block_freed, charge);
        if (code) clr_cl.ReleaseMemObject(id);
    }
    if (code)
        end_charge(charge);
    else
        *block = (clr_block){.id = id,
                             .bytes = request->bytes,
                             .charge = charge,
                             .kind = request->kind,
                             .host = host};
    return check_allocation(code, request->bytes);
}

static void release_as_task(clr_worker_task *task)
{
    clr_cl.ReleaseMemObject(((clr_charge *)task)->to_release);
}

/* The caller may hold the pool's lock, or Python's, so it must not wait for the device. */
static void release_object(const clr_block *block)
{
    clr_charge *charge = block->charge;
    if (!charge || !charge->device->capabilities.release_waits || clr_forked) {
        clr_cl.ReleaseMemObject(block->id);
        return;
    }
    charge->to_release = block->id;
    charge->task.run = release_as_task;
    clr_worker_post(&charge->task);
}

void clr_block_free(clr_block *block)
{
    clr_usage_free(&block->usage);
    if (block->charge) {
        pthread_mutex_lock(&returning.lock);
        block->charge->generation = returning.generation;
        returning.count++;
        pthread_mutex_unlock(&returning.lock);
    }
    if (block->id) release_object(block);
    *block = (clr_block){0};
}

char *clr_block_storage(const clr_block *block)
{
    return block->host || !block->charge ? block->host : block->charge->pages.start;
}

bool clr_blocks_are_returning(void)
{
    return returning.count > 0;
}

void clr_blocks_stop_expecting(void)
{
    pthread_mutex_lock(&returning.lock);
    returning.generation++;
    returning.count = 0;
    pthread_mutex_unlock(&returning.lock);
}
