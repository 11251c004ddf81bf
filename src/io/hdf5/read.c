/* Reads a hyperslab of an HDF5 dataset. Contiguous data comes straight from the file, and the usual
 * compressions are undone on threads. The library reads all else by itself. */
#include "base/alloc.h"
#include "io/frames/blocks.h"
#include "io/hdf5/dataset.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct dataset_read {
    const clr_container *container;
    size_t index;
    clr_hdf5_dataset dataset; /* a copy, whose identifiers are valid only after use_dataset */
    int descriptor;           /* of contiguous data, or -1 */
    uint64_t offset;
} dataset_read;

/* Another thread may have read another dataset since this one was last in the library. */
static claret_status use_dataset(const clr_hdf5_dataset **out, const dataset_read *job)
{
    clr_hdf5_reader *reader = job->container->reader;
    const clr_dataset *listed = &job->container->datasets[job->index];
    *out = &reader->kept;
    if (reader->kept.id > 0 && reader->kept_index == job->index) return CLARET_OK;
    clr_hdf5_dataset_close(&reader->kept);
    reader->kept_index = job->index;
    claret_status status = clr_hdf5_dataset_describe(
        &reader->kept, clr_h5->Oopen(reader->file, listed->name, 0), &reader->structs);
    if (!status && (reader->kept.dtype != listed->dtype ||
                    !clr_shape_equal((claret_shape){reader->kept.ndim, reader->kept.dims},
                                     clr_dataset_shape(listed))))
        status = clr_fail(CLARET_ERROR_FORMAT, "it has changed since the file was opened");
    if (status) clr_hdf5_dataset_close(&reader->kept);
    return status;
}

/* Reads into the corner of an array of the shape `room`. */
static claret_status read_by_library(const clr_hdf5_dataset *dataset, const clr_hyperslab *slab,
                                     const int64_t *room, void *out)
{
    static const int64_t corner[CLARET_MAX_DIMS];
    CLR_SCOPED_HID stored = clr_hdf5_select(dataset->id, slab);
    CLR_H5_TRY(stored);
    CLR_SCOPED_HID memory = clr_h5->Screate_simple((int)slab->ndim, room, NULL);
    if (room != slab->count)
        CLR_H5_TRY(clr_h5->Sselect_hyperslab(memory, 0, corner, NULL, slab->count, NULL));
    CLR_H5_TRY(clr_h5->Dread(dataset->id, dataset->memory_type, memory, stored, 0, out));
    return CLARET_OK;
}

/* A chunk that was never written has the fill value, which the library knows. */
static claret_status read_absent_chunk(const clr_hdf5_dataset *dataset, const int64_t *corner,
                                       char *into)
{
    clr_hyperslab slab;
    clr_hyperslab_whole(&slab, (claret_shape){dataset->ndim, dataset->dims});
    for (size_t axis = 0; axis < slab.ndim; axis++)
        clr_hyperslab_narrow(&slab, axis, corner[axis], dataset->chunk[axis]);
    return read_by_library(dataset, &slab, dataset->chunk, into);
}

/* Leaves the chunk's length at zero when `into` has been filled instead. */
static claret_status take_stored_chunk(clr_chunk_bytes *chunk, uint32_t *skipped,
                                       const dataset_read *job, const int64_t *corner, char *into,
                                       size_t chunk_bytes)
{
    const clr_hdf5_dataset *dataset;
    CLR_TRY(use_dataset(&dataset, job));
    uint64_t stored = 0;
    chunk->length = 0;
    if (clr_h5->Dget_chunk_storage_size(dataset->id, corner, &stored) < 0 || !stored)
        return read_absent_chunk(dataset, corner, into);
    if (stored / 2 > chunk_bytes + 4096)
        return clr_fail(CLARET_ERROR_FORMAT, "the HDF5 file is damaged: a chunk's size is wrong");
    CLR_TRY(clr_reserve(&chunk->data, &chunk->capacity, stored, 1));
    chunk->length = stored;
    CLR_H5_TRY(clr_h5->Dread_chunk(dataset->id, 0, corner, skipped, chunk->data, &chunk->length));
    if (chunk->length == stored) return CLARET_OK;
    return clr_fail(CLARET_ERROR_FORMAT, "it has changed since the file was opened");
}

static claret_status fetch_chunk(const void *source, void **state, const int64_t *corner,
                                 char *into, size_t bytes)
{
    const dataset_read *job = source;
    const clr_hdf5_dataset *dataset = &job->dataset;
    if (!*state && !(*state = clr_alloc_zeroed(1, sizeof(clr_chunk_bytes))))
        return CLARET_ERROR_MEMORY;
    clr_chunk_bytes *chunk = *state;
    size_t chunk_bytes = (size_t)clr_shape_count((claret_shape){dataset->ndim, dataset->chunk}) *
                         claret_dtype_size(dataset->dtype);
    uint32_t skipped = 0;
    clr_hdf5_enter();
    CLR_TRY(clr_hdf5_leave(take_stored_chunk(chunk, &skipped, job, corner, into, chunk_bytes)));
    if (!chunk->length) return CLARET_OK;
    CLR_TRY(clr_hdf5_unfilter(into, bytes, chunk_bytes, chunk, &dataset->filters, skipped));
    if (dataset->is_swapped) clr_swap_bytes(into, bytes, dataset->dtype);
    return CLARET_OK;
}

static void free_chunk_bytes(void *state)
{
    clr_chunk_bytes *chunk = state;
    free(chunk->data);
    free(chunk->spare);
    free(chunk);
}

static claret_status read_chunks(const dataset_read *job, const clr_slab_read *request)
{
    clr_block_grid grid = {.item = claret_dtype_size(job->dataset.dtype),
                           .bytes_per_thread = CLR_DECODED_PER_THREAD,
                           .source = job,
                           .fetch = fetch_chunk,
                           .free_state = free_chunk_bytes};
    memcpy(grid.extent, job->dataset.chunk, sizeof grid.extent);
    memcpy(grid.end, job->dataset.dims, sizeof grid.end);
    return clr_read_blocks(&grid, request);
}

/* A link may have led to another file, so the descriptor is a copy of the library's. */
static void find_contiguous(dataset_read *job, const clr_hdf5_dataset *dataset)
{
    if (dataset->layout != CLR_H5_CONTIGUOUS || !job->container->path || getenv("HDF5_DRIVER"))
        return;
    job->offset = clr_h5->Dget_offset(dataset->id);
    /* Without data the offset is all ones, to which some releases add the user block's size. */
    if (job->offset == UINT64_MAX || job->offset % 512 == 511) return;
    CLR_SCOPED_HID file = clr_h5->Iget_file_id(dataset->id);
    void *handle = NULL;
    if (clr_h5->Fget_vfd_handle(file, 0, &handle) >= 0 && handle)
        job->descriptor = fcntl(*(int *)handle, F_DUPFD_CLOEXEC, 0);
}

/* Reads at once if only the library can, and otherwise prepares for a faster way. */
static claret_status read_or_prepare(bool *is_done, dataset_read *job, const clr_slab_read *request)
{
    const clr_hdf5_dataset *dataset;
    CLR_TRY(use_dataset(&dataset, job));
    job->dataset = *dataset;
    if (dataset->is_as_in_memory) find_contiguous(job, dataset);
    if (job->descriptor >= 0 ||
        (dataset->is_as_in_memory && dataset->filters.count && dataset->filters.run_on_threads))
        return CLARET_OK;
    *is_done = true;
    if (dataset->layout == CLR_H5_VIRTUAL) CLR_TRY(clr_hdf5_check_sources(dataset, &request->slab));
    return read_by_library(dataset, &request->slab, request->slab.count, request->out);
}

claret_status clr_hdf5_read(const clr_container *container, size_t index,
                            const clr_slab_read *request)
{
    dataset_read job = {container, index, .descriptor = -1};
    const clr_hdf5_dataset *dataset = &job.dataset;
    bool is_done = false;
    clr_hdf5_enter();
    claret_status status = clr_hdf5_leave(read_or_prepare(&is_done, &job, request));
    if (job.descriptor >= 0) {
        status = clr_read_plain(&(clr_plain_elements){job.descriptor,
                                                      {dataset->ndim, dataset->dims},
                                                      dataset->dtype,
                                                      dataset->is_swapped,
                                                      0,
                                                      &job.offset},
                                request);
        close(job.descriptor);
    } else if (!status && !is_done) {
        status = read_chunks(&job, request);
    }
    /* NumPy takes any byte but zero for true. */
    if (!status && dataset->dtype == CLARET_BOOL)
        for (int64_t i = clr_hyperslab_size(&request->slab); i--;)
            request->out[i] = (char)(request->out[i] != 0);
    return status;
}
