/* Reads a hyperslab into a new array: in place where the device's memory is the host's, and
 * otherwise through a bounded piece of host memory. */
#include "io/frames/upload.h"

#include "array/array.h"
#include "base/alloc.h"
#include "memory/pressure.h"
#include "memory/transfer/settings.h"

#include <claret/claret.h>

/* A piece is so many of the chunks in which large uploads go. */
enum { CHUNKS_PER_PIECE = 64, MAP_FROM = 256 << 10, HEAP_BELOW = 32 << 20 };

typedef struct slab_upload {
    const clr_container *container;
    size_t index;
    const clr_hyperslab *slab;
    claret_array *array;
    char *mapped; /* the array's elements, or NULL */
    clr_upload_room *room;
    clr_wait *wait;
} slab_upload;

void clr_upload_room_free(clr_upload_room *room)
{
    clr_pages_free(&room->pages);
    free(room->elements.owned);
    *room = (clr_upload_room){0};
}

static claret_status widen_room(clr_upload_room *room, size_t bytes)
{
    if (bytes <= room->bytes) return CLARET_OK;
    clr_upload_room_free(room);
    CLR_TRY(clr_make_host_room(bytes, "a file's frames"));
    /* Up to some size the heap gives pages that have been used before, and so cost no faults. */
    if (bytes < HEAP_BELOW ? !(room->pages.start = malloc(bytes))
                           : !clr_pages_take(&room->pages, bytes, false))
        return clr_fail(CLARET_ERROR_MEMORY, "out of host memory, for %zu bytes of a file", bytes);
    if (bytes < HEAP_BELOW) clr_pages_prefer_huge(room->pages.start, bytes);
    room->bytes = bytes;
    return CLARET_OK;
}

static claret_status move_piece(const slab_upload *job, const clr_hyperslab *piece, size_t offset,
                                size_t bytes)
{
    if (!job->mapped) CLR_TRY(widen_room(job->room, bytes));
    clr_slab_read request = {*piece, job->mapped ? job->mapped + offset : job->room->pages.start,
                             job->wait};
    CLR_TRY(clr_wait_poll(job->wait));
    CLR_TRY(job->container->read(job->container, job->index, &request));
    if (job->mapped) return CLARET_OK;
    return claret_buffer_write(job->array->buffer, job->array->queue,
                               claret_array_offset(job->array) + offset, request.out, bytes, NULL);
}

/* The pieces end where the file's chunks do, so that none is decoded twice. */
static claret_status move_pieces_of_slab(const slab_upload *job)
{
    const clr_hyperslab *slab = job->slab;
    size_t bytes = claret_array_bytes(job->array), axis = 0;
    size_t most = (size_t)clr_transfer_settings_get()->chunk * CHUNKS_PER_PIECE;
    while (axis < slab->ndim && slab->count[axis] == 1)
        axis++;
    if (bytes <= most || axis == slab->ndim) return move_piece(job, slab, 0, bytes);
    size_t each = bytes / (size_t)slab->count[axis];
    int64_t chunk = job->container->datasets[job->index].chunk[axis], step = slab->step[axis];
    for (int64_t done = 0; done < slab->count[axis];) {
        clr_hyperslab piece = *slab;
        clr_hyperslab_narrow(&piece, axis, done, (int64_t)CLR_MAX(most / each, 1));
        int64_t last = clr_hyperslab_last(&piece, axis), start = piece.start[axis];
        int64_t count = (last - last % chunk + chunk - 1 - start) / step + 1;
        piece.count[axis] = CLR_MIN(count, slab->count[axis] - done);
        CLR_TRY(move_piece(job, &piece, (size_t)done * each, (size_t)piece.count[axis] * each));
        done += piece.count[axis];
    }
    return CLARET_OK;
}

static claret_status fill_from_container(slab_upload *job)
{
    /* Whoever sets CLARET_STAGING's threshold asks for a card's way on any device. */
    bool in_place = claret_device_describe(claret_queue_device(job->array->queue))->host_memory &&
                    clr_transfer_settings_get()->from == CLR_SETTING_UNSET;
    size_t bytes = claret_array_bytes(job->array);
    if (!in_place || bytes < MAP_FROM) return move_pieces_of_slab(job);
    claret_mapping *mapping;
    CLR_TRY(claret_buffer_map(&mapping, job->array->buffer, job->array->queue,
                              claret_array_offset(job->array), bytes, CLARET_ACCESS_OVERWRITE,
                              NULL));
    job->mapped = claret_mapping_describe(mapping)->data;
    claret_status status = move_pieces_of_slab(job);
    if (!status) status = claret_mapping_unmap(mapping, NULL);
    claret_mapping_release(mapping);
    return status;
}

/* All of an .npy file is in host memory, so a hyperslab of it is a view. */
static claret_status fill_from_npy(claret_array *array, const claret_file *file, size_t index,
                                   const clr_hyperslab *slab, clr_upload_room *room)
{
    const clr_entry *entry = &file->entries[index];
    int order[CLARET_MAX_DIMS];
    clr_layout stored;
    clr_layout_dense(&stored, entry->info.shape, (int64_t)claret_dtype_size(array->dtype),
                     clr_order_axes(order, slab->ndim,
                                    entry->npy->fortran_order ? CLARET_ORDER_F : CLARET_ORDER_C));
    int64_t offset = 0, strides[CLARET_MAX_DIMS], *next = strides;
    for (size_t axis = 0; axis < slab->ndim; axis++) {
        offset += slab->start[axis] * stored.strides[axis];
        if (!(slab->dropped >> axis & 1)) *next++ = slab->step[axis] * stored.strides[axis];
    }
    claret_status status =
        room->elements.data ? CLARET_OK : clr_file_elements(&room->elements, file, index);
    if (status) clr_upload_room_free(room);
    return status ? status : claret_array_write(array, room->elements.data + offset, strides, NULL);
}

claret_status clr_file_choose_frames(clr_hyperslab *out, const claret_file *file, size_t index,
                                     claret_indices frames)
{
    CLR_TRY(clr_file_check_index(file, index));
    if (file->info.format == CLARET_FORMAT_TEXT)
        return clr_fail(CLARET_ERROR_VALUE, "a table has no frames; choose its lines instead");
    CLR_TRY(clr_file_check_entry(file, index));
    return clr_hyperslab_choose(out, file->entries[index].info.shape, frames);
}

static claret_status check_sizes(const claret_file *file, size_t index, const clr_hyperslab *slab)
{
    const clr_dataset *dataset = &file->container.datasets[index];
    uint64_t item = claret_dtype_size(dataset->dtype);
    uint64_t chunk = (uint64_t)clr_shape_count((claret_shape){dataset->ndim, dataset->chunk});
    CLR_TRY(clr_file_check_limit(file, (uint64_t)clr_hyperslab_size(slab) * item, "unpacks to"));
    CLR_TRY(clr_file_check_limit(file, chunk * item, "has chunks of"));
    return clr_make_host_room(2 * chunk * item, "a file's chunk, before and after decoding");
}

claret_status clr_file_upload(claret_array **out, claret_queue *queue, const claret_file *file,
                              size_t index, const clr_hyperslab *slab, clr_upload_room *room,
                              clr_wait *wait)
{
    int64_t dims[CLARET_MAX_DIMS];
    *out = NULL;
    bool is_open = file->container.format;
    claret_status status = is_open ? check_sizes(file, index, slab) : CLARET_OK;
    if (!status)
        status = claret_empty(out, queue, file->entries[index].info.dtype,
                              clr_hyperslab_result(dims, slab), NULL);
    if (status || !clr_hyperslab_size(slab)) return clr_file_blame_entry(file, index, status);
    if (!is_open) return clr_array_keep_if_ok(out, fill_from_npy(*out, file, index, slab, room));
    status =
        fill_from_container(&(slab_upload){&file->container, index, slab, *out, NULL, room, wait});
    return clr_array_keep_if_ok(out, clr_file_blame_entry(file, index, status));
}
