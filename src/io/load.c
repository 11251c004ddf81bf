/* From a file's contents to arrays on a device. */
#include "base/alloc.h"
#include "io/contents.h"
#include "io/frames/upload.h"
#include "memory/pressure.h"

#include <claret/claret.h>
#include <inttypes.h>

/* A bundle is searched entry by entry. */
enum { MOST_ENTRIES = 16384 };

static claret_status upload_npy(claret_array **out, claret_queue *queue, const clr_npy *npy,
                                const void *data)
{
    claret_dtype dtype = npy->record.dtype;
    if (!npy->fortran_order)
        return claret_upload(out, queue, dtype, (claret_shape){npy->ndim, npy->dims}, data);
    int64_t dims[CLARET_MAX_DIMS];
    for (size_t i = 0; i < npy->ndim; i++)
        dims[i] = npy->dims[npy->ndim - 1 - i];
    claret_array *reversed;
    CLR_TRY(claret_upload(&reversed, queue, dtype, (claret_shape){npy->ndim, dims}, data));
    claret_status status = claret_transpose(out, reversed, CLARET_AXES_DEFAULT);
    claret_array_release(reversed);
    return status;
}

static claret_status load_npy(claret_array **out, claret_queue *queue, const claret_file *file,
                              size_t index)
{
    CLR_TRY(clr_file_check_entry(file, index));
    clr_host_elements elements;
    claret_status status = clr_file_elements(&elements, file, index);
    if (!status) status = upload_npy(out, queue, file->entries[index].npy, elements.data);
    free(elements.owned);
    return status;
}

static claret_status load_columns(claret_array **out, claret_queue *queue, const claret_file *file,
                                  size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        CLR_TRY(clr_file_check_entry(file, i));
    bool fp64 = claret_device_describe(claret_queue_device(queue))->fp64;
    claret_dtype dtype = file->options.dtype;
    if (!dtype) dtype = clr_table_dtype(&file->table, first, count, fp64 ? CLARET_F64 : CLARET_F32);
    void *host = clr_alloc_with_room(file->table.height * count, claret_dtype_size(dtype),
                                     "a table's columns");
    if (!host) return CLARET_ERROR_MEMORY;
    const int64_t dims[] = {file->height, (int64_t)count};
    claret_status status = clr_table_convert(host, &file->table, first, count, dtype);
    if (!status)
        status = claret_upload(out, queue, dtype, (claret_shape){count > 1 ? 2 : 1, dims}, host);
    free(host);
    return status;
}

claret_status claret_file_load_frames(claret_array **out, claret_queue *queue,
                                      const claret_file *file, size_t index, claret_indices frames)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(file);
    clr_hyperslab slab;
    CLR_TRY(clr_file_blame(file, clr_file_choose_frames(&slab, file, index, frames)));
    clr_upload_room room = {0};
    clr_wait wait = clr_wait_begin();
    claret_status status = clr_file_upload(out, queue, file, index, &slab, &room, &wait);
    clr_upload_room_free(&room);
    return clr_file_blame(file, status);
}

claret_status claret_file_load(claret_array **out, claret_queue *queue, const claret_file *file,
                               size_t index)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(file);
    CLR_TRY(clr_file_check_index(file, index));
    if (file->container.format)
        return claret_file_load_frames(out, queue, file, index, (claret_indices){0});
    return clr_file_blame(file, file->info.format == CLARET_FORMAT_TEXT
                                    ? load_columns(out, queue, file, index, 1)
                                    : load_npy(out, queue, file, index));
}

claret_status claret_file_load_whole(claret_array **out, claret_queue *queue,
                                     const claret_file *file)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(file);
    if (file->info.format == CLARET_FORMAT_TEXT && !file->named)
        return clr_file_blame(file, load_columns(out, queue, file, 0, file->info.count));
    size_t index;
    CLR_TRY(claret_file_find_main(&index, file));
    return claret_file_load(out, queue, file, index);
}

claret_status claret_load_array(claret_array **out, claret_queue *queue, const char *path,
                                const claret_load_options *options)
{
    CLR_OUTPUT(out);
    claret_file *file;
    CLR_TRY(clr_file_open(&file, path, options, true));
    claret_status status = claret_file_load_whole(out, queue, file);
    claret_file_release(file);
    return status;
}

static bool is_wanted(const claret_file *file, size_t index)
{
    if (file->is_narrowed) return index + 1 == file->named;
    if (file->container.format)
        return !file->container.datasets[index].is_incidental || !file->entries[index].info.problem;
    return file->info.format != CLARET_FORMAT_TEXT || file->table.columns[index].numeric;
}

static bool is_found_as(const claret_file *file, size_t index, const char *name)
{
    size_t found;
    return !claret_file_find(&found, file, name) && found == index;
}

static bool has_own_heading(const claret_file *file, size_t index)
{
    const char *heading = file->entries[index].info.heading;
    if (!*heading || file->renamed || clr_is_identifier(heading, strlen(heading))) return false;
    for (size_t i = 0; i < file->info.count; i++)
        if (i != index && strcmp(file->entries[i].info.heading, heading) == 0) return false;
    return true;
}

/* The entry's name. A column that has none to itself goes by its heading, or by its position. */
static claret_status unique_name(const char **name, const char *position, const claret_file *file,
                                 size_t index)
{
    size_t found;
    *name = file->entries[index].info.name;
    claret_status status = claret_file_find(&found, file, *name);
    if (file->info.format != CLARET_FORMAT_TEXT || (!status && strcmp(*name, position) != 0))
        return status;
    bool headed = has_own_heading(file, index);
    *name = headed ? file->entries[index].info.heading : position;
    return headed || is_found_as(file, index, position) ? CLARET_OK : status;
}

/* Adds the entry under its name, or, once it is there, under its position. */
static claret_status add_entry(claret_bundle *bundle, claret_queue *queue, const claret_file *file,
                               size_t index, bool by_position)
{
    char position[32];
    snprintf(position, sizeof position, "c%zu", index);
    const char *name;
    CLR_TRY(unique_name(&name, position, file, index));
    if (by_position && !is_found_as(file, index, position)) return CLARET_OK;
    if (by_position) return claret_bundle_set(bundle, position, claret_bundle_find(bundle, name));
    /* A dataset that is linked under several names is loaded once. */
    size_t original = file->container.format ? file->container.datasets[index].original : index;
    const claret_array *loaded =
        original == index ? NULL : claret_bundle_find(bundle, file->entries[original].info.name);
    if (loaded) return claret_bundle_set(bundle, name, loaded);
    claret_array *array;
    CLR_TRY(claret_file_load(&array, queue, file, index));
    claret_status status = claret_bundle_set(bundle, name, array);
    claret_array_release(array);
    return status;
}

/* Each member is within the limit, but here all are held at once. */
static claret_status check_total(const claret_file *file)
{
    uint64_t total = 0;
    for (size_t i = 0; i < file->zip.count; i++)
        if (!file->entries[i].info.problem) total += file->zip.members[i].size;
    for (size_t i = 0; i < file->container.count; i++) {
        const clr_dataset *dataset = &file->container.datasets[i];
        uint64_t bytes = (uint64_t)clr_shape_count(clr_dataset_shape(dataset)) *
                         claret_dtype_size(dataset->dtype);
        if (dataset->original == i && !dataset->problem && is_wanted(file, i))
            total += CLR_MIN(bytes, UINT64_MAX - total);
    }
    if (total <= file->options.limit) return CLARET_OK;
    return clr_fail(CLARET_ERROR_LIMIT,
                    "its members unpack to %" PRIu64 " bytes, more than the limit option's %" PRIu64
                    ", by default half of the free memory",
                    total, file->options.limit);
}

static claret_status add_entries(claret_bundle *bundle, claret_queue *queue,
                                 const claret_file *file)
{
    if (file->info.count > MOST_ENTRIES)
        return clr_file_blame(file, clr_fail(CLARET_ERROR_LIMIT,
                                             "it has %zu entries, and claret_load takes %d; use "
                                             "claret_load_array or claret_file_load",
                                             file->info.count, MOST_ENTRIES));
    CLR_TRY(clr_file_blame(file, check_total(file)));
    int rounds = file->info.format == CLARET_FORMAT_TEXT ? 2 : 1;
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < file->info.count; i++)
            if (is_wanted(file, i)) CLR_TRY(add_entry(bundle, queue, file, i, round > 0));
    return CLARET_OK;
}

claret_status claret_load(claret_bundle **out, claret_queue *queue, const char *path,
                          const claret_load_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    claret_file *file;
    CLR_TRY(clr_file_open(&file, path, options, true));
    claret_bundle *bundle;
    claret_status status = claret_bundle_create(&bundle);
    if (!status) status = add_entries(bundle, queue, file);
    claret_file_release(file);
    if (status) claret_bundle_release(bundle);
    *out = status ? NULL : bundle;
    return status;
}
