/* Finds a file's entries by name, and the one that stands for the whole file. */
#include "base/alloc.h"
#include "io/contents.h"

#include <string.h>

/* A message has room for about so much of a list. */
enum { MOST_LISTED_BYTES = 1400 };

const char *clr_entry_noun(claret_file_format format)
{
    return format == CLARET_FORMAT_TEXT   ? "column"
           : format == CLARET_FORMAT_TIFF ? "stack"
           : format == CLARET_FORMAT_HDF5 ? "dataset"
                                          : "member";
}

static size_t original_of(const claret_file *file, size_t index)
{
    return file->container.format ? file->container.datasets[index].original : index;
}

/* Whether the entry could be the array that the file is for. */
static bool is_candidate(const claret_file *file, size_t index)
{
    return original_of(file, index) == index &&
           !(file->container.format && file->container.datasets[index].is_incidental);
}

static int64_t weight_of(const claret_file *file, size_t index)
{
    const claret_file_entry *entry = &file->entries[index].info;
    return entry->problem ? 0 : clr_shape_count(entry->shape);
}

/* The largest come first, since a NeXus file has hundreds of single numbers. */
static claret_status list_candidates(const claret_file *file, claret_status status)
{
    size_t listed = 0, left = 0;
    for (size_t i = 0; i < file->info.count; i++)
        left += is_candidate(file, i);
    for (size_t last = SIZE_MAX; left && strlen(claret_error_message()) < MOST_LISTED_BYTES;
         left--) {
        size_t next = SIZE_MAX;
        for (size_t i = 0; i < file->info.count; i++) {
            int64_t weight = weight_of(file, i);
            bool follows = last == SIZE_MAX || weight < weight_of(file, last) ||
                           (weight == weight_of(file, last) && i > last);
            if (follows && is_candidate(file, i) &&
                (next == SIZE_MAX || weight > weight_of(file, next)))
                next = i;
        }
        const claret_file_entry *entry = &file->entries[last = next].info;
        clr_error_append("%s%s ", listed++ ? ", " : ": ", entry->name);
        if (entry->problem)
            clr_error_append("(unusable)");
        else
            clr_error_append("%s %s", claret_dtype_name(entry->dtype),
                             clr_shape_format(entry->shape).text);
    }
    if (left) clr_error_append(", and %zu more", left);
    if (!listed) clr_error_append(": none");
    return clr_file_blame(file, status);
}

static bool ends_path(const char *path, const char *name, bool wholly)
{
    size_t length = strlen(path), own = strlen(name);
    if (wholly) return strcmp(path, name + (*name == '/')) == 0;
    return length > own && path[length - own - 1] == '/' && strcmp(path + length - own, name) == 0;
}

/* A whole path comes before the end of another. */
static claret_status find_dataset(size_t *index, const claret_file *file, const char *name)
{
    bool found = false;
    for (int wholly = 1; wholly >= 0 && !found; wholly--) {
        for (size_t i = 0; i < file->info.count; i++) {
            if (!ends_path(file->entries[i].info.name, name, wholly)) continue;
            if (found && original_of(file, i) != original_of(file, *index))
                return clr_file_blame(file, clr_fail(CLARET_ERROR_FORMAT, "%s could be %s or %s",
                                                     name, file->entries[*index].info.name,
                                                     file->entries[i].info.name));
            if (!found) *index = i;
            found = true;
        }
    }
    return found ? CLARET_OK
                 : clr_file_blame(file, clr_fail(CLARET_ERROR_NAME, "nothing is named %s", name));
}

claret_status claret_file_find(size_t *index, const claret_file *file, const char *name)
{
    CLR_OUTPUT(index);
    CLR_REQUIRE(file);
    CLR_REQUIRE(name);
    if (file->info.format == CLARET_FORMAT_HDF5) return find_dataset(index, file, name);
    bool table = file->info.format == CLARET_FORMAT_TEXT, found = false;
    for (size_t i = 0; i < file->info.count; i++) {
        if (strcmp(file->entries[i].info.name, name) != 0) continue;
        if (found)
            return clr_file_blame(file, clr_fail(CLARET_ERROR_FORMAT,
                                                 "%s could be %s %zu or %zu, counting from 0%s",
                                                 name, clr_entry_noun(file->info.format), *index, i,
                                                 table ? "; the columns option renames them" : ""));
        found = true;
        *index = i;
    }
    if (found) return CLARET_OK;
    if (table && clr_position_in(name) < file->info.count) {
        *index = clr_position_in(name);
        return CLARET_OK;
    }
    return clr_file_blame(file, clr_fail(CLARET_ERROR_NAME, "nothing is named %s", name));
}

/* A path may go through a link to a file that is missing, which is then the cause. */
static claret_status refuse_name(const claret_file *file, const char *name)
{
    name += strspn(name, "/");
    for (size_t i = 0; file->info.format == CLARET_FORMAT_HDF5 && i < file->info.count; i++) {
        const char *path = file->entries[i].info.name;
        if (strncmp(name, path, strlen(path)) == 0 && name[strlen(path)] == '/')
            CLR_TRY(clr_file_blame(file, clr_file_check_entry(file, i)));
    }
    return list_candidates(
        file, clr_fail(CLARET_ERROR_NAME, "nothing is named %s; its arrays are", name));
}

claret_status clr_file_follow_name(claret_file *file)
{
    const char *name = file->options.name;
    if (!name || !*name || file->container.has_used_name) return CLARET_OK;
    size_t index;
    claret_status status = claret_file_find(&index, file, name);
    if (status == CLARET_ERROR_NAME) return refuse_name(file, name);
    file->named = index + 1;
    file->is_narrowed = true;
    return status;
}

claret_status claret_file_find_main(size_t *index, const claret_file *file)
{
    CLR_OUTPUT(index);
    CLR_REQUIRE(file);
    *index = file->named ? file->named - 1 : 0;
    if (file->named || file->info.count == 1) return CLARET_OK;
    size_t count = 0;
    for (size_t i = 0; i < file->info.count; i++)
        if (is_candidate(file, i) && !count++) *index = i;
    if (count == 1) return CLARET_OK;
    if (!count)
        return clr_file_blame(file, clr_fail(CLARET_ERROR_VALUE, "it has 0 arrays, not one"));
    return list_candidates(
        file, clr_fail(CLARET_ERROR_VALUE, "it has %zu arrays, not one; name one of these", count));
}
