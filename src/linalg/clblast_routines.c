/* Having CLBlast build a routine for a context, and let go of it with the context. */
#include "base/alloc.h"
#include "linalg/clblast.h"
#include "program/compiler_room.h"
#include "program/memory_cache.h"
#include "runtime/queue.h"

static cl_int run_sample(const claret_queue *queue, clr_blast_product sample)
{
    enum { ELEMENTS = 8 };
    cl_int code;
    cl_double2 zeros[ELEMENTS] = {0};
    cl_command_queue own =
        clr_cl.CreateCommandQueue(queue->context->id, queue->device->id, 0, &code);
    if (code) return code;
    cl_mem memory =
        clr_cl.CreateBuffer(queue->context->id, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &code);
    if (!code) {
        sample.a = sample.b = sample.c = (clr_blast_matrix){memory, 0, 1, 1, false};
        sample.c.offset = ELEMENTS / 2;
        code = clr_blast_enqueue(&sample, own, NULL);
        clr_cl.Finish(own);
        clr_cl.ReleaseMemObject(memory);
    }
    clr_cl.ReleaseCommandQueue(own);
    return code;
}

static claret_status check_sample(cl_int code, const claret_device *device)
{
    enum { TOO_MUCH_LOCAL_MEMORY = -2046 }; /* CLBlast's own */
    const claret_device_info *info = &device->capabilities.info;
    if (code != CL_INVALID_WORK_GROUP_SIZE && code != CL_INVALID_WORK_ITEM_SIZE &&
        code != TOO_MUCH_LOCAL_MEMORY)
        return clr_check(code, "build CLBlast's kernels");
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "CLBlast needs more than %s has: groups of %zu, and %zu bytes of local memory",
                    info->name, info->max_group_size, (size_t)info->local_memory);
}

static void destroy_note(clr_cached *note)
{
    free(note);
}

static void forget_context(clr_attachment *unused)
{
    (void)unused;
    clr_blast_forget();
}

static claret_status build(const claret_queue *queue, clr_blast_product sample)
{
    static clr_attachment farewell = {forget_context};
    clr_compilation compilation;
    CLR_TRY(clr_compilation_begin(&compilation, &(clr_compiler){queue->context, queue->device}));
    CLR_TRY(clr_make_room_for_binary(queue->device)); /* which CLBlast keeps of each program */
    queue->context->products = &farewell;
    cl_int code = run_sample(queue, sample);
    clr_compilation_end(&compilation);
    return check_sample(code, queue->device);
}

claret_status clr_blast_build(const claret_queue *queue, const clr_blast_product *product)
{
    clr_blast_product sample = {product->dtype, .batches = 2, .rows = 1,
                                .columns = 1,   .depth = 1,   .batched = product->batched};
    const uint64_t words[] = {(uint64_t)sample.dtype, sample.batched, clr_blast_era()};
    clr_hash key = clr_hash_string(clr_hash_bytes(words, sizeof words), "CLBlast");
    clr_cached *note = clr_memory_cache_find(queue->context, queue->device, key);
    if (!note) {
        CLR_TRY(build(queue, sample));
        if (!(note = clr_alloc_zeroed(1, sizeof *note))) return CLARET_ERROR_MEMORY;
        atomic_init(&note->refs, 1);
        note->destroy = destroy_note;
        note = clr_memory_cache_keep(queue->context, queue->device, key, note);
    }
    clr_cached_release(note);
    return CLARET_OK;
}
