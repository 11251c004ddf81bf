/* Reads a hyperslab of an HDF5 dataset. Contiguous data comes straight from the file, and the usual
 * compressions are undone on threads, also for the sources of a virtual dataset that only joins
 * their frames. The library reads all else by itself. */
#include "base/alloc.h"
#include "io/frames/blocks.h"
#include "io/hdf5/virtual.h"

#include <string.h>

/* Gives a dataset of the caller's own, since another thread may go on to read another. */
static claret_status use_dataset(clr_hdf5_dataset *out, const clr_container *container,
                                 size_t index)
{
    clr_hdf5_reader *reader = container->reader;
    clr_hdf5_dataset *kept = &reader->kept;
    const clr_dataset *listed = &container->datasets[index];
    if (kept->id <= 0 || reader->kept_index != index) {
        clr_hdf5_dataset_close(kept);
        reader->kept_index = index;
        claret_status status = clr_hdf5_dataset_describe(
            kept, clr_h5->Oopen(reader->file, listed->name, 0), &reader->structs);
        if (!status &&
            (kept->dtype != listed->dtype ||
             !clr_shape_equal((claret_shape){kept->ndim, kept->dims}, clr_dataset_shape(listed))))
            status = clr_fail(CLARET_ERROR_FORMAT, "it has changed since the file was opened");
        if (status) clr_hdf5_dataset_close(kept);
        CLR_TRY(status);
    }
    *out = *kept;
    clr_h5->Iinc_ref(out->id);
    clr_h5->Iinc_ref(out->properties);
    clr_h5->Iinc_ref(out->memory_type);
    return CLARET_OK;
}

static claret_status close_dataset(clr_hdf5_dataset *dataset, claret_status status)
{
    clr_hdf5_enter();
    clr_hdf5_dataset_close(dataset);
    return clr_hdf5_leave(status);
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
                                       const clr_hdf5_dataset *dataset, const int64_t *corner,
                                       char *into, size_t chunk_bytes)
{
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
    const clr_hdf5_dataset *dataset = source;
    if (!*state && !(*state = clr_alloc_zeroed(1, sizeof(clr_chunk_bytes))))
        return CLARET_ERROR_MEMORY;
    clr_chunk_bytes *chunk = *state;
    size_t chunk_bytes = (size_t)clr_shape_count((claret_shape){dataset->ndim, dataset->chunk}) *
                         claret_dtype_size(dataset->dtype);
    uint32_t skipped = 0;
    clr_hdf5_enter();
    CLR_TRY(clr_hdf5_leave(take_stored_chunk(chunk, &skipped, dataset, corner, into, chunk_bytes)));
    if (!chunk->length) return CLARET_OK;
    CLR_TRY(clr_hdf5_unfilter(into, bytes, chunk_bytes, chunk, &dataset->filters, skipped));
    if (dataset->is_swapped) clr_swap_bytes(into, bytes, dataset->dtype);
    return CLARET_OK;
}

/* The library's own read would copy each chunk through its cache. */
static claret_status fetch_unfiltered(const void *source, void **state, const int64_t *corner,
                                      char *into, size_t bytes)
{
    (void)state;
    const clr_hdf5_dataset *dataset = source;
    size_t stored = bytes;
    clr_hdf5_enter();
    bool is_read =
        clr_h5->Dread_chunk(dataset->id, 0, corner, &(uint32_t){0}, into, &stored) >= 0 &&
        stored == bytes;
    return clr_hdf5_leave(is_read ? CLARET_OK : read_absent_chunk(dataset, corner, into));
}

/* Releases before 2.0 take no size for a chunk's bytes, and would trust a damaged index. */
static bool takes_whole_chunks(const clr_hdf5_dataset *dataset, const clr_hyperslab *slab)
{
    bool takes = dataset->layout == CLR_H5_CHUNKED && !dataset->filters.count &&
                 dataset->is_as_in_memory && !dataset->is_swapped && clr_h5->Tcomplex_create;
    for (size_t axis = 0; takes && axis < slab->ndim; axis++) {
        int64_t chunk = dataset->chunk[axis];
        takes = chunk == 1 || (slab->step[axis] == 1 && slab->start[axis] % chunk == 0 &&
                               slab->count[axis] % chunk == 0);
    }
    return takes;
}

static void free_chunk_bytes(void *state)
{
    clr_chunk_bytes *chunk = state;
    free(chunk->data);
    free(chunk->spare);
    free(chunk);
}

static claret_status read_chunks(const clr_hdf5_dataset *dataset, const clr_slab_read *request)
{
    clr_block_grid grid = {.item = claret_dtype_size(dataset->dtype),
                           .bytes_per_thread = CLR_DECODED_PER_THREAD,
                           .source = dataset,
                           .fetch = fetch_chunk,
                           .free_state = free_chunk_bytes};
    if (!dataset->filters.count) {
        grid.fetch = fetch_unfiltered;
        grid.bytes_per_thread = 0;
    }
    memcpy(grid.extent, dataset->chunk, sizeof grid.extent);
    memcpy(grid.end, dataset->dims, sizeof grid.end);
    return clr_read_blocks(&grid, request);
}

/* Gives the library's own descriptor, since a link may have led to another file; or -1. */
static int find_contiguous(uint64_t *offset, const clr_container *container,
                           const clr_hdf5_dataset *dataset)
{
    /* Only the usual driver has descriptors. */
    if (!container->path || getenv("HDF5_DRIVER")) return -1;
    *offset = clr_h5->Dget_offset(dataset->id);
    /* Without data the offset is all ones, to which some releases add the user block's size. */
    if (*offset % 512 == 511) return -1;
    CLR_SCOPED_HID file = clr_h5->Iget_file_id(dataset->id);
    void *handle = NULL;
    return clr_h5->Fget_vfd_handle(file, 0, &handle) >= 0 && handle ? *(int *)handle : -1;
}

static claret_status read_stored(const clr_container *container, const clr_hdf5_dataset *dataset,
                                 const clr_slab_read *request)
{
    if ((dataset->is_as_in_memory && dataset->filters.count && dataset->filters.run_on_threads) ||
        takes_whole_chunks(dataset, &request->slab))
        return read_chunks(dataset, request);
    uint64_t offset = 0;
    clr_plain_elements elements = {
        -1, {dataset->ndim, dataset->dims}, dataset->dtype, dataset->is_swapped, 0, &offset};
    claret_status status = CLARET_OK;
    clr_hdf5_enter();
    if (dataset->is_as_in_memory && dataset->layout == CLR_H5_CONTIGUOUS)
        elements.descriptor = find_contiguous(&offset, container, dataset);
    if (dataset->layout == CLR_H5_VIRTUAL) status = clr_hdf5_check_sources(dataset, &request->slab);
    if (!status && elements.descriptor < 0)
        status = read_by_library(dataset, &request->slab, request->slab.count, request->out);
    CLR_TRY(clr_hdf5_leave(status));
    return elements.descriptor < 0 ? CLARET_OK : clr_read_plain(&elements, request);
}

/* One source is open at a time, so there may be more of them than a process has descriptors. */
static claret_status read_sources(const clr_container *container, const clr_hdf5_dataset *dataset,
                                  const clr_slab_read *request)
{
    clr_hdf5_enter();
    bool is_simple = clr_hdf5_joins_frames(dataset, &request->slab);
    clr_hdf5_leave(CLARET_OK);
    clr_slab_read own = *request;
    size_t item = claret_dtype_size(dataset->dtype);
    const char *end = own.out + (size_t)clr_hyperslab_size(&own.slab) * item;
    for (size_t mapping = 0; is_simple && own.out < end; mapping++) {
        clr_hdf5_source source = {0};
        clr_hdf5_enter();
        claret_status status =
            clr_hdf5_leave(clr_hdf5_source_open(&source, dataset, &mapping, &request->slab));
        own.slab = source.slab;
        is_simple = source.is_simple;
        if (!status && is_simple) status = read_stored(container, &source.dataset, &own);
        CLR_TRY(close_dataset(&source.dataset, clr_hdf5_blame_source(&source, status)));
        own.out += (size_t)clr_hyperslab_size(&own.slab) * item;
    }
    return is_simple ? CLARET_OK : read_stored(container, dataset, request);
}

claret_status clr_hdf5_read(const clr_container *container, size_t index,
                            const clr_slab_read *request)
{
    clr_hdf5_dataset dataset = {0};
    clr_hdf5_enter();
    CLR_TRY(clr_hdf5_leave(use_dataset(&dataset, container, index)));
    CLR_TRY(close_dataset(&dataset, dataset.layout == CLR_H5_VIRTUAL
                                        ? read_sources(container, &dataset, request)
                                        : read_stored(container, &dataset, request)));
    /* NumPy takes any byte but zero for true. */
    for (int64_t i = dataset.dtype == CLARET_BOOL ? clr_hyperslab_size(&request->slab) : 0; i--;)
        request->out[i] = (char)(request->out[i] != 0);
    return CLARET_OK;
}
