/* Finds the sources of a virtual dataset, and checks that they can be read and are long enough. */
#include "io/hdf5/virtual.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEPTH = 8, NO_SELECTION = 0, HYPERSLABS = 2 };

/* One mapping of a virtual dataset, from a selection of a source to one of its own. */
typedef struct source_mapping {
    const clr_hdf5_dataset *dataset;
    size_t index;
    int64_t low[CLARET_MAX_DIMS], high[CLARET_MAX_DIMS]; /* its bounds in the virtual dataset */
    int64_t elements;                                    /* that it takes; 0 if it has no end */
    int64_t first_block, last_block;                     /* for names with %b */
} source_mapping;

/* The library keeps every source open, and has fill values for those that it lacks descriptors for.
 * So a check keeps them open too. */
typedef struct source_check {
    int depth;
    clr_hid *files;
    size_t count, capacity;
} source_check;

static claret_status check_mappings(source_check *check, const clr_hdf5_dataset *dataset,
                                    const clr_hyperslab *slab);

static void expand_name(char out[PATH_MAX], const char *pattern, int64_t block)
{
    size_t length = 0;
    for (; *pattern && length + 24 < PATH_MAX; pattern++) {
        if (*pattern == '%' && pattern[1] && *++pattern == 'b')
            length += (size_t)sprintf(out + length, "%" PRId64, block);
        else
            out[length++] = *pattern;
    }
    out[length] = '\0';
}

static int folder_length_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static bool is_in_folder(char path[PATH_MAX], const char *folder, int length, const char *name)
{
    return snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name) <
               PATH_MAX &&
           access(path, F_OK) == 0;
}

/* Looks where the library does, in its order. */
static bool find_source_file(char path[PATH_MAX], clr_hid dataset, const char *name)
{
    char own[PATH_MAX] = "", folder[PATH_MAX];
    clr_h5->Fget_name(dataset, own, sizeof own);
    if (*name == '/' && is_in_folder(path, "", 0, name)) return true;
    if (*name == '/') name = strrchr(name, '/') + 1;
    for (const char *list = getenv("HDF5_VDS_PREFIX"); list && *list; list += *list == ':') {
        int length = (int)strcspn(list, ":"), origin = strncmp(list, "${ORIGIN}", 9) ? 0 : 9;
        snprintf(folder, sizeof folder, "%.*s%.*s", origin ? folder_length_of(own) : 0, own,
                 length - origin, list + origin);
        if (is_in_folder(path, folder, (int)strlen(folder), name)) return true;
        list += length;
    }
    return is_in_folder(path, own, folder_length_of(own), name) ||
           is_in_folder(path, "", 0, name) ||
           (realpath(own, folder) && is_in_folder(path, folder, folder_length_of(folder), name));
}

static claret_status check_length(const source_mapping *mapping, const clr_hdf5_dataset *source)
{
    claret_shape shape = {source->ndim, source->dims};
    bool fits = clr_shape_count(shape) >= mapping->elements;
    CLR_SCOPED_HID taken =
        clr_h5->Pget_virtual_srcspace(mapping->dataset->properties, mapping->index);
    int64_t low[CLARET_MAX_DIMS], high[CLARET_MAX_DIMS];
    if (mapping->elements && clr_h5->Sget_select_type(taken) == HYPERSLABS &&
        clr_h5->Sget_select_bounds(taken, low, high) >= 0) {
        fits &= clr_h5->Sget_simple_extent_ndims(taken) == (int)shape.ndim;
        for (size_t axis = 0; fits && axis < shape.ndim; axis++)
            fits = high[axis] < shape.dims[axis];
    }
    if (fits) return CLARET_OK;
    return clr_fail(CLARET_ERROR_FORMAT, "it has the shape %s, which lacks some of what is mapped",
                    clr_shape_format(shape).text);
}

static claret_status name_source(clr_hdf5_source *source, const source_mapping *mapping,
                                 int64_t block)
{
    char pattern[PATH_MAX] = "";
    clr_hid properties = mapping->dataset->properties;
    CLR_H5_TRY(clr_h5->Pget_virtual_filename(properties, mapping->index, pattern, PATH_MAX - 1));
    expand_name(source->file, pattern, block);
    CLR_H5_TRY(clr_h5->Pget_virtual_dsetname(properties, mapping->index, pattern, PATH_MAX - 1));
    expand_name(source->name, pattern, block);
    return CLARET_OK;
}

static claret_status open_source(clr_hdf5_source *source, const source_mapping *mapping,
                                 int64_t block)
{
    CLR_TRY(name_source(source, mapping, block));
    char path[PATH_MAX];
    bool is_own = strcmp(source->file, ".") == 0;
    if (!is_own && !find_source_file(path, mapping->dataset->id, source->file))
        return clr_fail(CLARET_ERROR_IO, "the file is missing");
    CLR_SCOPED_HID file =
        is_own ? clr_h5->Iget_file_id(mapping->dataset->id) : clr_h5->Fopen(path, 0, 0);
    CLR_H5_TRY(file);
    clr_hid id = clr_h5->Oopen(file, source->name, 0);
    if (id < 0) return clr_fail(CLARET_ERROR_FORMAT, "the dataset is missing");
    CLR_TRY(clr_hdf5_dataset_describe(&source->dataset, id, &(clr_struct_tally){0}));
    return check_length(mapping, &source->dataset);
}

claret_status clr_hdf5_blame_source(const clr_hdf5_source *source, claret_status status)
{
    if (status) clr_error_prefix("its source %s in %s: ", source->name, source->file);
    return status;
}

static claret_status check_source(source_check *check, clr_hdf5_source *source,
                                  const source_mapping *mapping, int64_t block)
{
    CLR_TRY(clr_reserve(&check->files, &check->capacity, check->count + 1, sizeof *check->files));
    CLR_TRY(open_source(source, mapping, block));
    const clr_hdf5_dataset *dataset = &source->dataset;
    check->files[check->count++] = clr_h5->Iget_file_id(dataset->id);
    if (dataset->layout != CLR_H5_VIRTUAL) return CLARET_OK;
    clr_hyperslab whole;
    clr_hyperslab_whole(&whole, (claret_shape){dataset->ndim, dataset->dims});
    check->depth++;
    claret_status status = check_mappings(check, dataset, &whole);
    check->depth--;
    return status;
}

/* A mapping without an end repeats a block along one axis, perhaps from a new source each time. */
static bool bound_endless(source_mapping *mapping, clr_hid space, const clr_hyperslab *slab)
{
    int64_t step[CLARET_MAX_DIMS], count[CLARET_MAX_DIMS], block[CLARET_MAX_DIMS];
    if (clr_h5->Sget_regular_hyperslab(space, mapping->low, step, count, block) < 0) return false;
    bool is_endless = false;
    for (size_t axis = 0; axis < slab->ndim; axis++) {
        int64_t low = mapping->low[axis];
        bool has_end = count[axis] != CLR_H5_UNLIMITED && block[axis] != CLR_H5_UNLIMITED;
        mapping->high[axis] =
            has_end ? low + (count[axis] - 1) * step[axis] + block[axis] - 1 : INT64_MAX;
        is_endless |= !has_end;
        if (count[axis] != CLR_H5_UNLIMITED || step[axis] < 1) continue;
        mapping->first_block = CLR_MAX(slab->start[axis] - low, 0) / step[axis];
        mapping->last_block = (clr_hyperslab_last(slab, axis) - low) / step[axis];
    }
    return is_endless;
}

static claret_status bound_mapping(bool *is_needed, source_mapping *mapping,
                                   const clr_hyperslab *slab)
{
    CLR_SCOPED_HID space =
        clr_h5->Pget_virtual_vspace(mapping->dataset->properties, mapping->index);
    CLR_H5_TRY(space);
    *is_needed = clr_h5->Sget_select_type(space) != NO_SELECTION;
    if (!*is_needed) return CLARET_OK;
    if (!bound_endless(mapping, space, slab)) {
        CLR_H5_TRY(clr_h5->Sget_select_bounds(space, mapping->low, mapping->high));
        CLR_H5_TRY(mapping->elements = clr_h5->Sget_select_npoints(space));
    }
    for (size_t axis = 0; axis < slab->ndim; axis++)
        *is_needed &= mapping->high[axis] >= slab->start[axis] &&
                      mapping->low[axis] <= clr_hyperslab_last(slab, axis);
    return CLARET_OK;
}

static claret_status check_mapping(source_check *check, const source_mapping *mapping)
{
    clr_hdf5_source source = {0}, next = {0};
    /* Each block has a source of its own only if the names have its number. */
    CLR_TRY(name_source(&source, mapping, 0));
    CLR_TRY(name_source(&next, mapping, 1));
    bool is_numbered = strcmp(source.file, next.file) != 0 || strcmp(source.name, next.name) != 0;
    int64_t last = is_numbered ? mapping->last_block : mapping->first_block;
    for (int64_t block = mapping->first_block; block <= last; block++) {
        claret_status status = check_source(check, &source, mapping, block);
        clr_hdf5_dataset_close(&source.dataset);
        CLR_TRY(check->depth < 2 ? clr_hdf5_blame_source(&source, status) : status);
    }
    return CLARET_OK;
}

static claret_status check_mappings(source_check *check, const clr_hdf5_dataset *dataset,
                                    const clr_hyperslab *slab)
{
    if (check->depth == MOST_DEPTH)
        return clr_fail(CLARET_ERROR_FORMAT, "virtual datasets form a ring, or are nested %d deep",
                        MOST_DEPTH);
    size_t count = 0;
    CLR_H5_TRY(clr_h5->Pget_virtual_count(dataset->properties, &count));
    for (size_t i = 0; i < count; i++) {
        source_mapping mapping = {dataset, .index = i};
        bool is_needed = false;
        CLR_TRY(bound_mapping(&is_needed, &mapping, slab));
        if (is_needed) CLR_TRY(check_mapping(check, &mapping));
    }
    return CLARET_OK;
}

claret_status clr_hdf5_check_sources(const clr_hdf5_dataset *dataset, const clr_hyperslab *slab)
{
    source_check check = {0};
    claret_status status = check_mappings(&check, dataset, slab);
    while (check.count)
        clr_hid_close(&check.files[--check.count]);
    free(check.files);
    return status;
}

/* The hyperslab's frames that lie within the mapping's bounds. */
static clr_hyperslab share_of(const source_mapping *mapping, const clr_hyperslab *slab)
{
    clr_hyperslab share = *slab;
    int64_t before = *mapping->low - *slab->start, step = *slab->step;
    int64_t skipped = before > 0 ? (before - 1) / step + 1 : 0;
    clr_hyperslab_narrow(&share, 0, skipped, (*mapping->high - *slab->start) / step + 1 - skipped);
    return share;
}

bool clr_hdf5_joins_frames(const clr_hdf5_dataset *dataset, const clr_hyperslab *slab)
{
    size_t count = 0;
    int64_t done = 0;
    if (!slab->ndim || clr_h5->Pget_virtual_count(dataset->properties, &count) < 0) return false;
    for (size_t i = 0; i < count; i++) {
        source_mapping mapping = {dataset, .index = i};
        bool is_needed = false;
        if (bound_mapping(&is_needed, &mapping, slab)) return false;
        if (!is_needed) continue;
        if (!mapping.elements) return false;
        uint64_t within = 1;
        for (size_t axis = 0; axis < slab->ndim; axis++) {
            if (axis && (mapping.low[axis] > slab->start[axis] ||
                         mapping.high[axis] < clr_hyperslab_last(slab, axis)))
                return false;
            within *= (uint64_t)(mapping.high[axis] - mapping.low[axis] + 1);
        }
        clr_hyperslab share = share_of(&mapping, slab);
        if (within != (uint64_t)mapping.elements ||
            *share.start != *slab->start + done * *slab->step)
            return false;
        done += *share.count;
    }
    return done == *slab->count;
}

/* The source's selection must be a box of the mapping's extents, but for those that are one. */
static bool translate_share(clr_hdf5_source *source, const source_mapping *mapping,
                            const clr_hyperslab *share)
{
    enum { ALL = 3 };
    clr_hyperslab *out = &source->slab;
    clr_hyperslab_whole(out, (claret_shape){source->dataset.ndim, source->dataset.dims});
    CLR_SCOPED_HID taken =
        clr_h5->Pget_virtual_srcspace(mapping->dataset->properties, mapping->index);
    int kind = clr_h5->Sget_select_type(taken);
    if (kind != ALL &&
        (kind != HYPERSLABS || clr_h5->Sget_select_bounds(taken, out->start, out->count) < 0))
        return false;
    size_t axis = 0;
    for (size_t own = 0; own < out->ndim; own++) {
        if (kind != ALL) out->count[own] += 1 - out->start[own];
        if (out->count[own] == 1) continue;
        while (axis < share->ndim && mapping->low[axis] == mapping->high[axis])
            axis++;
        if (axis == share->ndim || out->count[own] != mapping->high[axis] - mapping->low[axis] + 1)
            return false;
        out->start[own] += share->start[axis] - mapping->low[axis];
        out->step[own] = share->step[axis];
        out->count[own] = share->count[axis++];
    }
    return clr_hyperslab_size(out) == clr_hyperslab_size(share);
}

claret_status clr_hdf5_source_open(clr_hdf5_source *out, const clr_hdf5_dataset *dataset,
                                   size_t *index, const clr_hyperslab *slab)
{
    for (;; ++*index) {
        source_mapping mapping = {dataset, .index = *index};
        bool is_needed = false;
        CLR_TRY(bound_mapping(&is_needed, &mapping, slab));
        if (!is_needed) continue;
        clr_hyperslab share = share_of(&mapping, slab);
        if (!*share.count) continue;
        CLR_TRY(open_source(out, &mapping, 0));
        out->is_simple =
            out->dataset.dtype == dataset->dtype && translate_share(out, &mapping, &share);
        return CLARET_OK;
    }
}
