/* Checks that the sources of a virtual dataset exist and can be read, and are long enough. */
#include "base/alloc.h"
#include "io/hdf5/dataset.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEPTH = 8, NO_SELECTION = 0, HYPERSLABS = 2 };

/* One mapping of a virtual dataset, from a selection of a source to one of its own. */
typedef struct source_mapping {
    const clr_hdf5_dataset *dataset;
    size_t index;
    int depth;
    int64_t low[CLARET_MAX_DIMS], high[CLARET_MAX_DIMS]; /* its bounds in the virtual dataset */
    int64_t elements;                                    /* that it takes; 0 if it has no end */
    int64_t first_block, last_block;                     /* for names with %b */
} source_mapping;

static claret_status check_mappings(const clr_hdf5_dataset *dataset, const clr_hyperslab *slab,
                                    int depth);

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

static claret_status check_source(const source_mapping *mapping, const char *file_name,
                                  const char *name)
{
    char path[PATH_MAX];
    bool is_own = strcmp(file_name, ".") == 0;
    if (!is_own && !find_source_file(path, mapping->dataset->id, file_name))
        return clr_fail(CLARET_ERROR_IO, "the file is missing");
    CLR_SCOPED_HID file =
        is_own ? clr_h5->Iget_file_id(mapping->dataset->id) : clr_h5->Fopen(path, 0, 0);
    CLR_H5_TRY(file);
    clr_hid id = clr_h5->Oopen(file, name, 0);
    if (id < 0) return clr_fail(CLARET_ERROR_FORMAT, "the dataset is missing");
    clr_hdf5_dataset source;
    clr_hyperslab whole;
    claret_status status = clr_hdf5_dataset_describe(&source, id, &(clr_struct_tally){0});
    if (!status) status = check_length(mapping, &source);
    if (!status && source.layout == CLR_H5_VIRTUAL) {
        clr_hyperslab_whole(&whole, (claret_shape){source.ndim, source.dims});
        status = check_mappings(&source, &whole, mapping->depth + 1);
    }
    clr_hdf5_dataset_close(&source);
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

static claret_status check_mapping(const source_mapping *mapping)
{
    char file_pattern[PATH_MAX], name_pattern[PATH_MAX], file[PATH_MAX], name[PATH_MAX];
    clr_hid properties = mapping->dataset->properties;
    CLR_H5_TRY(clr_h5->Pget_virtual_filename(properties, mapping->index, file_pattern, PATH_MAX));
    CLR_H5_TRY(clr_h5->Pget_virtual_dsetname(properties, mapping->index, name_pattern, PATH_MAX));
    file_pattern[PATH_MAX - 1] = name_pattern[PATH_MAX - 1] = '\0';
    bool is_numbered = strstr(file_pattern, "%b") || strstr(name_pattern, "%b");
    int64_t last = is_numbered ? mapping->last_block : mapping->first_block;
    for (int64_t block = mapping->first_block; block <= last; block++) {
        expand_name(file, file_pattern, block);
        expand_name(name, name_pattern, block);
        claret_status status = check_source(mapping, file, name);
        if (status && mapping->depth < 2) clr_error_prefix("its source %s in %s: ", name, file);
        CLR_TRY(status);
    }
    return CLARET_OK;
}

static claret_status check_mappings(const clr_hdf5_dataset *dataset, const clr_hyperslab *slab,
                                    int depth)
{
    if (depth == MOST_DEPTH)
        return clr_fail(CLARET_ERROR_FORMAT,
                        "virtual datasets form a ring, or are nested over %d deep", MOST_DEPTH);
    size_t count = 0;
    CLR_H5_TRY(clr_h5->Pget_virtual_count(dataset->properties, &count));
    for (size_t i = 0; i < count; i++) {
        source_mapping mapping = {dataset, i, .depth = depth};
        bool is_needed = false;
        CLR_TRY(bound_mapping(&is_needed, &mapping, slab));
        if (is_needed) CLR_TRY(check_mapping(&mapping));
    }
    return CLARET_OK;
}

claret_status clr_hdf5_check_sources(const clr_hdf5_dataset *dataset, const clr_hyperslab *slab)
{
    return check_mappings(dataset, slab, 0);
}
