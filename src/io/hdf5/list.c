/* Lists the datasets of an HDF5 file, and finds the one that a name or NeXus's attributes point to.
 */
#include "base/alloc.h"
#include "base/text.h"
#include "io/hdf5/dataset.h"
#include "io/hdf5/hdf5.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { HARD_LINK = 0, SOFT_LINK = 1, MOST_DEPTH = 8, ATTRIBUTE_SIZE = 1024 };

/* The numbers of an object's file and of its place there. */
typedef struct object_identity {
    uint64_t file, place;
} object_identity;

typedef struct listed_object {
    object_identity identity;
    bool is_signal; /* a NeXus group names it as its data */
} listed_object;

typedef struct hdf5_listing {
    clr_container *container;
    clr_hdf5_reader *reader;
    listed_object *objects; /* one for each dataset */
    size_t object_capacity;
    clr_text signals; /* the paths that groups name, each ended by a NUL */
    /* The groups whose links are being visited: the first, and those that links led to. */
    object_identity groups[MOST_DEPTH];
    int depth;
    clr_text path; /* of the innermost, without a last slash */
    claret_status status;
} hdf5_listing;

static object_identity identity_of(clr_hid object)
{
    enum { BASIC = 1 };
    uint64_t info[64] = {0};
    clr_h5->Oget_info(object, info, BASIC);
    return (object_identity){info[0], info[1]};
}

static bool is_same_object(object_identity a, object_identity b)
{
    return a.place && a.file == b.file && a.place == b.place;
}

/* Gives an attribute that is one string, or one integer in digits. False for any other. */
static bool read_attribute(char text[ATTRIBUTE_SIZE], clr_hid object, const char *name)
{
    if (clr_h5->Aexists(object, name) <= 0) return false;
    CLR_SCOPED_HID attribute = clr_h5->Aopen(object, name, 0);
    CLR_SCOPED_HID type = clr_h5->Aget_type(attribute);
    CLR_SCOPED_HID space = clr_h5->Aget_space(attribute);
    if (clr_h5->Sget_simple_extent_npoints(space) != 1) return false;
    memset(text, 0, ATTRIBUTE_SIZE);
    int32_t number;
    if (clr_h5->Tget_class(type) != CLR_H5_STRING)
        return clr_h5->Aread(attribute, *clr_h5->T_STD_I32LE, &number) >= 0 &&
               sprintf(text, "%d", number);
    if (clr_h5->Tis_variable_str(type) <= 0)
        return clr_h5->Tget_size(type) < ATTRIBUTE_SIZE &&
               clr_h5->Aread(attribute, type, text) >= 0 && *text;
    char *held = NULL;
    if (clr_h5->Aread(attribute, type, &held) >= 0 && held)
        snprintf(text, ATTRIBUTE_SIZE, "%s", held);
    clr_h5->free_memory(held);
    return *text;
}

static clr_dataset *add_listed(hdf5_listing *job, const char *path, listed_object object)
{
    size_t index = job->container->count;
    if (clr_reserve(&job->objects, &job->object_capacity, index + 1, sizeof object)) return NULL;
    job->objects[index] = object;
    return clr_container_add(job->container, path);
}

/* Takes over the identifier. */
static claret_status add_dataset(hdf5_listing *job, const char *path, clr_hid id)
{
    char signal[ATTRIBUTE_SIZE];
    clr_hdf5_reader *reader = job->reader;
    listed_object object = {identity_of(id), !job->container->named &&
                                                 read_attribute(signal, id, "signal") &&
                                                 strcmp(signal, "1") == 0};
    clr_hdf5_dataset_close(&reader->kept);
    reader->kept_index = job->container->count;
    claret_status status = clr_hdf5_dataset_describe(&reader->kept, id, &reader->structs);
    if (status) clr_hdf5_dataset_close(&reader->kept);
    clr_dataset *dataset = add_listed(job, path, object);
    if (!dataset) return CLARET_ERROR_MEMORY;
    dataset->is_incidental = status == CLARET_ERROR_TYPE;
    if (status) return clr_dataset_note(dataset, status);
    const clr_hdf5_dataset *found = &reader->kept;
    dataset->dtype = found->dtype;
    dataset->ndim = found->ndim;
    memcpy(dataset->dims, found->dims, sizeof found->dims);
    if (found->layout == CLR_H5_CHUNKED) memcpy(dataset->chunk, found->chunk, sizeof found->chunk);
    return CLARET_OK;
}

/* What cannot be opened may have been the data, so it is listed with the reason. */
static claret_status add_unreachable(hdf5_listing *job, const char *path, int kind)
{
    claret_status status = clr_hdf5_failure();
    char target[2 * PATH_MAX] = "";
    if (kind != HARD_LINK &&
        clr_h5->Lget_val(job->reader->file, path, target, sizeof target - 2, 0) >= 0) {
        /* An external link's value is a byte of flags, a file's name and a path. */
        const char *file = target + 1;
        status = kind == SOFT_LINK
                     ? clr_fail(CLARET_ERROR_FORMAT, "it is a link to %s, which is missing", target)
                     : clr_fail(CLARET_ERROR_IO,
                                "it is a link to %s in %s, which is missing or cannot be opened",
                                file + strlen(file) + 1, file);
    }
    clr_dataset *dataset = add_listed(job, path, (listed_object){{0, 0}, false});
    return dataset ? clr_dataset_note(dataset, status) : CLARET_ERROR_MEMORY;
}

static claret_status note_signal(hdf5_listing *job, clr_hid group, const char *path)
{
    char signal[ATTRIBUTE_SIZE];
    if (!read_attribute(signal, group, "signal")) return CLARET_OK;
    clr_text_printf(&job->signals, "%s/%s", path, signal);
    clr_text_add_bytes(&job->signals, "", 1);
    return clr_text_status(&job->signals);
}

static claret_status visit_group(hdf5_listing *job, clr_hid group);

/* The library itself goes into the groups of hard links. Those of soft links are elsewhere in the
 * file, and so are listed anyway. */
static claret_status add_link(hdf5_listing *job, clr_hid group, const char *name, int kind)
{
    CLR_TRY(clr_text_status(&job->path));
    clr_hid object = clr_h5->Oopen(group, name, 0);
    if (object < 0) return add_unreachable(job, job->path.data, kind);
    if (clr_h5->Iget_type(object) == CLR_H5_DATASET)
        return add_dataset(job, job->path.data, object);
    CLR_SCOPED_HID other = object;
    if (clr_h5->Iget_type(other) != CLR_H5_GROUP || kind == SOFT_LINK) return CLARET_OK;
    return kind == HARD_LINK ? note_signal(job, other, job->path.data) : visit_group(job, other);
}

static int visit_link(clr_hid group, const char *name, const int *kind, void *details)
{
    hdf5_listing *job = details;
    size_t length = job->path.length;
    clr_text_printf(&job->path, "/%s", name);
    job->status = add_link(job, group, name, *kind);
    if (!job->status) job->path.data[job->path.length = length] = '\0';
    return job->status ? 1 : 0;
}

static claret_status visit_group(hdf5_listing *job, clr_hid group)
{
    enum { BY_NAME = 0, INCREASING = 0 };
    object_identity identity = identity_of(group);
    for (int i = 0; i < job->depth; i++)
        if (is_same_object(job->groups[i], identity)) return CLARET_OK;
    if (job->depth == MOST_DEPTH)
        return clr_fail(CLARET_ERROR_LIMIT, "links lead through over %d files", MOST_DEPTH);
    CLR_TRY(note_signal(job, group, clr_text_string(&job->path)));
    job->groups[job->depth++] = identity;
    CLR_H5_TRY(clr_h5->Lvisit(group, BY_NAME, INCREASING, visit_link, job));
    job->depth--;
    return job->status;
}

/* The path at which NeXus's `default` attributes end, with that group's `signal` after it. */
static claret_status follow_defaults(clr_text *path, clr_hid file)
{
    char name[ATTRIBUTE_SIZE];
    for (int depth = 0; depth < MOST_DEPTH; depth++) {
        CLR_TRY(clr_text_status(path));
        CLR_SCOPED_HID group = clr_h5->Oopen(file, path->length ? path->data : "/", 0);
        if (group < 0 || clr_h5->Iget_type(group) != CLR_H5_GROUP) break;
        if (!read_attribute(name, group, "default") && !read_attribute(name, group, "signal"))
            break;
        if (*name == '/') clr_text_free(path);
        clr_text_printf(path, "%s%s", *name == '/' ? "" : "/", name);
    }
    return clr_text_status(path);
}

static int compare_identities(const void *a, const void *b, void *objects)
{
    size_t i = *(const size_t *)a, k = *(const size_t *)b;
    const listed_object *listed = objects;
    int order = memcmp(&listed[i].identity, &listed[k].identity, sizeof(object_identity));
    return order ? order : (i > k) - (i < k);
}

/* NeXus links one dataset into several groups. */
static claret_status find_originals(const hdf5_listing *job)
{
    clr_container *container = job->container;
    size_t *order = clr_alloc_zeroed(container->count, sizeof *order);
    if (!order) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < container->count; i++)
        order[i] = i;
    qsort_r(order, container->count, sizeof *order, compare_identities, job->objects);
    for (size_t i = 1; i < container->count; i++)
        if (is_same_object(job->objects[order[i]].identity, job->objects[order[i - 1]].identity))
            container->datasets[order[i]].original = container->datasets[order[i - 1]].original;
    free(order);
    return CLARET_OK;
}

/* The defaults lead to the data, or else to a group in which just one dataset is a signal. */
static void choose_signal(const hdf5_listing *job, const clr_text *home)
{
    clr_container *container = job->container;
    size_t chosen = 0;
    bool is_ambiguous = false;
    for (size_t i = 0; i < container->count; i++) {
        const clr_dataset *dataset = &container->datasets[i];
        if (strncmp(dataset->name, clr_text_string(home), home->length) != 0) continue;
        if (!dataset->name[home->length]) {
            container->named = i + 1;
            return;
        }
        bool is_signal = job->objects[i].is_signal;
        for (size_t at = 0; at < job->signals.length; at += strlen(job->signals.data + at) + 1)
            is_signal |= strcmp(job->signals.data + at, dataset->name) == 0;
        if (!is_signal || dataset->name[home->length] != '/') continue;
        is_ambiguous |= chosen && container->datasets[chosen - 1].original != dataset->original;
        if (!chosen) chosen = i + 1;
    }
    if (!is_ambiguous) container->named = chosen;
}

/* The defaults may lead through a soft link to a group, and so to a path that was not visited. */
static claret_status add_default(hdf5_listing *job, const char *path)
{
    for (size_t i = 0; i < job->container->count; i++)
        if (strcmp(job->container->datasets[i].name, path) == 0) return CLARET_OK;
    clr_hid object = *path ? clr_h5->Oopen(job->reader->file, path, 0) : -1;
    if (object >= 0 && clr_h5->Iget_type(object) == CLR_H5_DATASET)
        return add_dataset(job, path, object);
    clr_hid_close(&object);
    return CLARET_OK;
}

static claret_status list_group(hdf5_listing *job, clr_hid group, bool chooses)
{
    clr_text home = {0};
    clr_text_add(&home, clr_text_string(&job->path));
    claret_status status = visit_group(job, group);
    if (!status) status = follow_defaults(&home, job->reader->file);
    if (!status) status = add_default(job, clr_text_string(&home));
    if (!status) status = find_originals(job);
    if (!status && chooses) choose_signal(job, &home);
    clr_text_free(&home);
    return status;
}

/* A name that is a dataset's path spares the listing of the rest, and one that is a group's narrows
 * it. Any other is looked for in the whole list, by claret_file_find. */
static claret_status list_named(hdf5_listing *job, const char *name)
{
    clr_container *container = job->container;
    name += strspn(name, "/");
    size_t length = strlen(name);
    while (length && name[length - 1] == '/')
        length--;
    if (length) clr_text_printf(&job->path, "/%.*s", (int)length, name);
    CLR_TRY(clr_text_status(&job->path));
    clr_hid object = clr_h5->Oopen(job->reader->file, length ? job->path.data : "/", 0);
    if (object >= 0 && clr_h5->Iget_type(object) == CLR_H5_DATASET) {
        container->named = 1;
        container->has_used_name = true;
        return add_dataset(job, job->path.data, object);
    }
    container->has_used_name = object >= 0;
    if (object < 0) clr_text_free(&job->path);
    CLR_SCOPED_HID group = object < 0 ? clr_h5->Oopen(job->reader->file, "/", 0) : object;
    CLR_H5_TRY(group);
    return list_group(job, group, container->has_used_name);
}

static claret_status open_and_list(hdf5_listing *job)
{
    /* Links and sources are looked for beside the file, even if the process changes its folder. */
    const char *path = job->container->path;
    char folder[PATH_MAX];
    if (path && *path != '/' && getcwd(folder, sizeof folder))
        clr_text_printf(&job->path, "%s/", folder);
    if (path) clr_text_add(&job->path, path);
    CLR_TRY(clr_text_status(&job->path));
    CLR_H5_TRY(job->reader->file =
                   path ? clr_h5->Fopen(job->path.data, 0, 0)
                        : clr_hdf5_open_descriptor(job->container->descriptor, false));
    clr_text_free(&job->path);
    return list_named(job, job->container->name ? job->container->name : "");
}

static void close_hdf5_reader(void *details)
{
    clr_hdf5_reader *reader = details;
    /* In a forked child the lock may belong to a thread that is not there. */
    if (clr_forked) return;
    clr_hdf5_enter();
    clr_hdf5_dataset_close(&reader->kept);
    clr_hid_close(&reader->file);
    clr_hdf5_leave(CLARET_OK);
    free(reader);
}

claret_status clr_hdf5_open(clr_container *container)
{
    CLR_TRY(clr_hdf5_load());
    if (!(container->reader = clr_alloc_zeroed(1, sizeof(clr_hdf5_reader))))
        return CLARET_ERROR_MEMORY;
    container->read = clr_hdf5_read;
    container->close = close_hdf5_reader;
    hdf5_listing job = {.container = container, .reader = container->reader};
    clr_hdf5_enter();
    claret_status status = clr_hdf5_leave(open_and_list(&job));
    free(job.objects);
    clr_text_free(&job.signals);
    clr_text_free(&job.path);
    return status;
}
