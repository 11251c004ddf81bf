/* Gives a file's array in parts. A thread reads and uploads the next part, on a queue of its own,
 * while the caller computes with the last. */
#include "base/alloc.h"
#include "base/options.h"
#include "io/contents.h"
#include "io/frames/background.h"
#include "io/frames/side_queue.h"
#include "io/frames/upload.h"

#include <claret/claret.h>

/* A part is at most a small share of the device, since computing with it takes several times its
 * size. To end where the file's chunks do, it may grow by the last factor. */
enum { USUAL_PART_BYTES = 128 << 20, PARTS_PER_DEVICE = 64, GROWTH_FOR_CHUNKS = 4 };

struct claret_part_reader {
    clr_refs refs;
    pthread_mutex_t lock;
    claret_part_reader_info info;
    int64_t dims[CLARET_MAX_DIMS];
    claret_file *file;
    size_t index;
    clr_hyperslab slab;
    size_t axis; /* of the hyperslab */
    claret_queue *queue, *side;
    claret_event *earlier_work; /* what the caller had queued when it took the last part */
    size_t given;
    clr_background task;
    atomic_bool is_closing;
    claret_array *ready; /* the task's result */
    clr_upload_room room;
};

static bool is_closing(void *reader)
{
    return ((claret_part_reader *)reader)->is_closing;
}

static claret_status read_part(void *details)
{
    claret_part_reader *reader = details;
    clr_hyperslab part = reader->slab;
    clr_hyperslab_narrow(&part, reader->axis, (int64_t)reader->given * reader->info.length,
                         reader->info.length);
    clr_wait wait = {.check = is_closing, .user = reader};
    return clr_file_upload(&reader->ready, reader->side, reader->file, reader->index, &part,
                           &reader->room, &wait);
}

static void read_ahead(claret_part_reader *reader)
{
    if (reader->given < reader->info.count) clr_background_start(&reader->task, read_part, reader);
}

static int64_t usual_length(const claret_part_reader *reader)
{
    const claret_device_info *device = claret_device_describe(claret_queue_device(reader->queue));
    uint64_t most = CLR_MIN(USUAL_PART_BYTES, device->global_memory / PARTS_PER_DEVICE);
    clr_hyperslab frame = reader->slab;
    frame.count[reader->axis] = 1;
    uint64_t each = (uint64_t)clr_hyperslab_size(&frame) * claret_dtype_size(reader->info.dtype);
    int64_t length =
        (int64_t)CLR_MAX(CLR_MIN(most, reader->file->options.limit) / CLR_MAX(each, 1), 1);
    const clr_container *container = &reader->file->container;
    if (!container->format || reader->slab.step[reader->axis] > 1) return length;
    int64_t chunk = container->datasets[reader->index].chunk[reader->axis];
    if (chunk <= length) return length - length % chunk;
    bool fits = chunk <= GROWTH_FOR_CHUNKS * length &&
                (uint64_t)chunk * each <= reader->file->options.limit;
    return fits ? chunk : length;
}

static claret_status plan_parts(claret_part_reader *reader, const claret_part_options *options)
{
    claret_part_reader_info *info = &reader->info;
    CLR_TRY(clr_file_choose_frames(&reader->slab, reader->file, reader->index, options->frames));
    if (options->length < 0) return clr_fail(CLARET_ERROR_VALUE, "a part's length is negative");
    info->dtype = reader->file->entries[reader->index].info.dtype;
    info->shape = clr_hyperslab_result(reader->dims, &reader->slab);
    CLR_TRY(clr_axis_resolve(&info->axis, options->axis, info->shape.ndim));
    for (int kept = 0; (kept += !(reader->slab.dropped >> reader->axis & 1)) <= info->axis;)
        reader->axis++;
    int64_t total = reader->dims[info->axis];
    info->length = CLR_MIN(options->length ? options->length : usual_length(reader), total);
    info->count = total ? (size_t)((total - 1) / info->length + 1) : 0;
    return CLARET_OK;
}

claret_status claret_part_reader_open(claret_part_reader **out, claret_queue *queue,
                                      const claret_file *file, size_t index,
                                      const claret_part_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(file);
    claret_part_options ours;
    CLR_TRY(clr_options_read(&ours, sizeof ours, options));
    claret_part_reader *reader = clr_alloc_zeroed(1, sizeof *reader);
    if (!reader) return CLARET_ERROR_MEMORY;
    atomic_init(&reader->refs, 1);
    pthread_mutex_init(&reader->lock, NULL);
    reader->file = claret_file_retain((claret_file *)file);
    reader->index = index;
    reader->queue = claret_queue_retain(queue);
    claret_status status = plan_parts(reader, &ours);
    /* Python knows a wrong axis by how the message starts. */
    if (status != CLARET_ERROR_INDEX) clr_file_blame(file, status);
    if (!status) status = clr_side_queue_open(&reader->side, queue);
    if (status) claret_part_reader_release(reader);
    *out = status ? NULL : reader;
    return status;
}

/* Starts the caller's deferred work, and waits for that on the part before. So a slow device holds
 * the reading back, and parts do not pile up on it. */
static claret_status keep_pace(claret_part_reader *reader)
{
    if (reader->earlier_work) CLR_TRY(claret_queue_flush(reader->queue));
    if (reader->earlier_work) CLR_TRY(claret_event_wait(reader->earlier_work));
    claret_event_release(reader->earlier_work);
    reader->earlier_work = NULL;
    return claret_queue_marker(
        reader->queue, CLARET_OPTIONS(claret_command_options, .event = &reader->earlier_work));
}

static claret_status take_part(claret_array **out, claret_part_reader *reader)
{
    if (reader->given == reader->info.count) return CLARET_OK;
    CLR_TRY(keep_pace(reader));
    claret_status status = clr_background_join(&reader->task);
    /* The caller may have freed memory since the thread tried. */
    if (!reader->ready && (!status || status == CLARET_ERROR_MEMORY)) status = read_part(reader);
    CLR_TRY(clr_file_blame(reader->file, status));
    CLR_TRY(claret_array_with_queue(out, reader->ready, reader->queue));
    claret_array_release(reader->ready);
    reader->ready = NULL;
    reader->given++;
    read_ahead(reader);
    return CLARET_OK;
}

claret_status claret_part_reader_next(claret_array **out, claret_part_reader *reader)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(reader);
    CLR_TRY(clr_check_fork());
    pthread_mutex_lock(&reader->lock);
    claret_status status = take_part(out, reader);
    pthread_mutex_unlock(&reader->lock);
    return status;
}

const claret_part_reader_info *claret_part_reader_describe(const claret_part_reader *reader)
{
    return reader ? &reader->info : NULL;
}

claret_part_reader *claret_part_reader_retain(claret_part_reader *reader)
{
    if (reader) clr_refs_add(&reader->refs);
    return reader;
}

static void *destroy_part_reader(void *owner)
{
    claret_part_reader *reader = owner;
    reader->is_closing = true;
    clr_background_abandon(&reader->task);
    claret_array_release(reader->ready);
    clr_upload_room_free(&reader->room);
    claret_event_release(reader->earlier_work);
    claret_queue_release(reader->side);
    claret_queue_release(reader->queue);
    claret_file_release(reader->file);
    pthread_mutex_destroy(&reader->lock);
    free(reader);
    return NULL;
}

void claret_part_reader_release(claret_part_reader *reader)
{
    if (reader && !clr_forked && clr_refs_drop(&reader->refs))
        clr_background_dispose(&reader->task, destroy_part_reader, reader);
}
