/* Writes arrays to a file a part at a time. A thread downloads and writes each part while the
 * caller computes the next. */
#include "array/array.h"
#include "base/alloc.h"
#include "io/frames/background.h"
#include "io/frames/container.h"
#include "io/frames/side_queue.h"
#include "io/save.h"

#include <claret/claret.h>
#include <string.h>

/* What the parts of one name must agree on. */
typedef struct begun_array {
    char *name;
    claret_dtype dtype;
    clr_layout first;
} begun_array;

struct claret_part_writer {
    clr_refs refs;
    pthread_mutex_t lock;
    clr_new_file file; /* its path is NULL once it is closed */
    clr_container_writer container;
    clr_wait never;
    begun_array *arrays;
    size_t count, capacity;
    claret_queue *side;
    clr_background task;
    const char *name; /* these three are the task's */
    claret_array *part;
    bool continues;
};

claret_status claret_part_writer_open(claret_part_writer **out, const char *path,
                                      const claret_save_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(path);
    claret_save_options ours;
    CLR_TRY(clr_save_options_read(&ours, path, options));
    if (!clr_is_container(ours.format))
        return clr_fail(CLARET_ERROR_VALUE,
                        "%s cannot be written in parts; end it in .h5, .nxs or .tif", path);
    claret_part_writer *writer = clr_alloc_zeroed(1, sizeof *writer);
    if (!writer) return CLARET_ERROR_MEMORY;
    claret_status status = clr_new_file_open(&writer->file, path);
    if (!status) {
        writer->container = (clr_container_writer){fileno(writer->file.stream), ours.format,
                                                   ours.compress, true, .wait = &writer->never};
        status = clr_blame_output(path, clr_container_start(&writer->container));
        if (status) clr_new_file_discard(&writer->file);
    }
    if (status) {
        free(writer);
        return status;
    }
    atomic_init(&writer->refs, 1);
    pthread_mutex_init(&writer->lock, NULL);
    *out = writer;
    return CLARET_OK;
}

static claret_status close_file(claret_part_writer *writer, claret_status status)
{
    clr_background_abandon(&writer->task);
    claret_array_release(writer->part);
    writer->part = NULL;
    status = writer->container.finish(&writer->container, status);
    return clr_new_file_close(&writer->file, clr_blame_output(writer->file.path, status), true);
}

static claret_status match_earlier_parts(claret_part_writer *writer, const char *name,
                                         const claret_array *part)
{
    claret_shape shape = claret_array_shape(part);
    if (!shape.ndim) return clr_fail(CLARET_ERROR_VALUE, "a part needs an axis to be joined along");
    for (const begun_array *old = writer->arrays; old < writer->arrays + writer->count; old++) {
        if (strcmp(old->name, name) != 0) continue;
        writer->name = old->name;
        writer->continues = true;
        claret_shape frame = {(size_t)old->first.ndim - 1, old->first.shape + 1};
        if (old->dtype == part->dtype &&
            clr_shape_equal(frame, (claret_shape){shape.ndim - 1, shape.dims + 1}))
            return CLARET_OK;
        return clr_fail(
            CLARET_ERROR_VALUE, "a part of %s and shape %s cannot follow one of %s and shape %s",
            claret_dtype_name(part->dtype), clr_shape_format(shape).text,
            claret_dtype_name(old->dtype), clr_shape_format(clr_layout_shape(&old->first)).text);
    }
    CLR_TRY(
        clr_reserve(&writer->arrays, &writer->capacity, writer->count + 1, sizeof(begun_array)));
    char *copy = clr_strndup(name, strlen(name));
    if (!copy) return CLARET_ERROR_MEMORY;
    writer->arrays[writer->count++] = (begun_array){copy, part->dtype, part->layout};
    writer->name = copy;
    writer->continues = false;
    return CLARET_OK;
}

static claret_status write_part(void *details)
{
    claret_part_writer *writer = details;
    claret_status status =
        clr_container_write(&writer->container, writer->name, writer->part, writer->continues);
    claret_array_release(writer->part);
    writer->part = NULL;
    return status;
}

static claret_status hand_over(claret_part_writer *writer, const char *name, claret_array *copy)
{
    CLR_TRY(claret_queue_flush(copy->queue));
    CLR_TRY(clr_background_join(&writer->task));
    CLR_TRY(match_earlier_parts(writer, name, copy));
    if (writer->side && (claret_queue_context(writer->side) != claret_queue_context(copy->queue) ||
                         claret_queue_device(writer->side) != claret_queue_device(copy->queue))) {
        claret_queue_release(writer->side);
        writer->side = NULL;
    }
    if (!writer->side) CLR_TRY(clr_side_queue_open(&writer->side, copy->queue));
    CLR_TRY(claret_array_with_queue(&writer->part, copy, writer->side));
    clr_background_start(&writer->task, write_part, writer);
    return CLARET_OK;
}

static claret_status check_open(const claret_part_writer *writer)
{
    if (writer->file.path) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the file has been finished, or an earlier part failed");
}

claret_status claret_part_writer_append(claret_part_writer *writer, const char *name,
                                        const claret_array *part)
{
    CLR_REQUIRE(writer);
    CLR_REQUIRE(part);
    CLR_TRY(clr_check_fork());
    pthread_mutex_lock(&writer->lock);
    claret_status status = check_open(writer);
    if (!status) {
        /* The caller may write to its array as soon as this returns. */
        claret_array *copy;
        status =
            claret_copy(&copy, part, CLARET_OPTIONS(claret_array_options, .order = CLARET_ORDER_C));
        if (!status) status = hand_over(writer, name ? name : "", copy);
        claret_array_release(copy);
        if (status) status = close_file(writer, status);
    }
    pthread_mutex_unlock(&writer->lock);
    return status;
}

claret_status claret_part_writer_finish(claret_part_writer *writer)
{
    CLR_REQUIRE(writer);
    CLR_TRY(clr_check_fork());
    pthread_mutex_lock(&writer->lock);
    claret_status status = check_open(writer);
    if (!status) status = close_file(writer, clr_background_join(&writer->task));
    pthread_mutex_unlock(&writer->lock);
    return status;
}

claret_part_writer *claret_part_writer_retain(claret_part_writer *writer)
{
    if (writer) clr_refs_add(&writer->refs);
    return writer;
}

static void *destroy_part_writer(void *owner)
{
    claret_part_writer *writer = owner;
    if (writer->file.path) {
        clr_error_detail saved;
        clr_error_save(&saved);
        close_file(writer, CLARET_ERROR_INTERRUPTED);
        clr_error_restore(&saved);
    }
    for (size_t i = 0; i < writer->count; i++)
        free(writer->arrays[i].name);
    free(writer->arrays);
    claret_queue_release(writer->side);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
    return NULL;
}

void claret_part_writer_release(claret_part_writer *writer)
{
    if (writer && !clr_forked && clr_refs_drop(&writer->refs))
        clr_background_dispose(&writer->task, destroy_part_writer, writer);
}
