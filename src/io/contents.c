/* Opens a file or reads it into host memory, recognises its format, and lists the arrays in it. */
#include "io/contents.h"

#include "base/alloc.h"
#include "base/host_memory.h"
#include "base/options.h"
#include "io/frames/open_npy.h"
#include "io/gunzip.h"
#include "io/output.h"
#include "memory/pool.h"
#include "memory/pressure.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* By how much an archive's .npy headers, which are all parsed, may exceed the archive itself. */
enum { MOST_HEADER_GROWTH = 32 << 20 };

static uint64_t default_limit(void)
{
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    clr_host_room room = clr_host_room_read("");
    uint64_t left = CLR_MIN(installed, clr_room_for_malloc(&room));
    return CLR_MIN(installed, left + clr_pools_held_on_host()) / 2;
}

static claret_status check_options(const claret_load_options *options)
{
    if (!strchr(" \t,;|", options->separator))
        return clr_fail(CLARET_ERROR_VALUE, "the separator is a space, a tab, ',', ';' or '|'");
    if (!strchr(".,", options->decimal))
        return clr_fail(CLARET_ERROR_VALUE, "the decimal mark is '.' or ','");
    if (options->comments && options->comments[strspn(options->comments, "#%!/;*@&'")])
        return clr_fail(CLARET_ERROR_VALUE, "the marks of comments are among #%%!/;*@&'");
    if (options->last_line && options->last_line < options->first_line)
        return clr_fail(CLARET_ERROR_VALUE, "the last line, %zu, is before the first, %zu",
                        options->last_line, options->first_line);
    if (options->dtype < 0 || options->dtype > CLARET_F64)
        return clr_fail(CLARET_ERROR_TYPE, "a table's dtype is bool, an integer or a real float");
    return CLARET_OK;
}

static claret_status create(claret_file **out, const claret_load_options *options)
{
    claret_load_options ours;
    CLR_TRY(clr_options_read(&ours, sizeof ours, options));
    CLR_TRY(check_options(&ours));
    *out = clr_alloc_zeroed(1, sizeof **out);
    if (!*out) return CLARET_ERROR_MEMORY;
    atomic_init(&(*out)->refs, 1);
    (*out)->options = ours;
    return CLARET_OK;
}

claret_status clr_file_check_limit(const claret_file *file, uint64_t bytes, const char *what)
{
    if (bytes <= file->options.limit) return CLARET_OK;
    return clr_fail(CLARET_ERROR_LIMIT,
                    "it %s %" PRIu64 " bytes, more than the limit option's %" PRIu64
                    ", by default half of the free memory",
                    what, bytes, file->options.limit);
}

static clr_text_span all_bytes(const claret_file *file)
{
    return (clr_text_span){clr_text_string(&file->bytes), file->bytes.length};
}

static claret_status add_entries(claret_file *file, claret_file_format format, size_t count)
{
    file->entries = clr_alloc_zeroed(count, sizeof *file->entries);
    if (!file->entries) return CLARET_ERROR_MEMORY;
    file->info = (claret_file_info){.format = format, .count = count};
    return CLARET_OK;
}

static claret_status describe_array(claret_file *file, clr_entry *entry, clr_text_span header,
                                    uint64_t bytes)
{
    entry->npy = clr_alloc(sizeof *entry->npy);
    if (!entry->npy) return CLARET_ERROR_MEMORY;
    CLR_TRY(clr_npy_parse(entry->npy, header, bytes, &file->structs));
    entry->info.dtype = entry->npy->record.dtype;
    entry->info.shape = (claret_shape){entry->npy->ndim, entry->npy->dims};
    return CLARET_OK;
}

static claret_status parse_npy(claret_file *file)
{
    CLR_TRY(add_entries(file, CLARET_FORMAT_NPY, 1));
    file->entries->info = (claret_file_entry){.name = "data", .heading = ""};
    return describe_array(file, file->entries, all_bytes(file), file->bytes.length);
}

/* `unpacked` totals the headers, which a small archive could make huge. */
static claret_status describe_member(claret_file *file, size_t index, uint64_t *unpacked)
{
    uint64_t size = file->zip.members[index].size;
    char prefix[CLR_NPY_PREFIX];
    size_t bytes = CLR_MIN(size, sizeof prefix);
    CLR_TRY(clr_zip_read(prefix, bytes, &file->zip, index));
    CLR_TRY(clr_npy_header_bytes(&bytes, (clr_text_span){prefix, bytes}));
    bytes = CLR_MIN(size, bytes);
    CLR_TRY(clr_file_check_limit(file, size, "unpacks to"));
    *unpacked += bytes;
    if (*unpacked > file->bytes.length + MOST_HEADER_GROWTH)
        return clr_fail(CLARET_ERROR_LIMIT,
                        "the archive's .npy headers unpack to over %d MiB more than its own size",
                        MOST_HEADER_GROWTH >> 20);
    char *header = clr_alloc(bytes);
    if (!header) return CLARET_ERROR_MEMORY;
    claret_status status = clr_zip_read(header, bytes, &file->zip, index);
    if (!status)
        status = describe_array(file, &file->entries[index], (clr_text_span){header, bytes}, size);
    free(header);
    return status;
}

static bool drop_extension(char *name)
{
    char *dot = strrchr(name, '.');
    if (!dot || strcmp(dot, ".npy") != 0) return false;
    *dot = '\0';
    return true;
}

/* A member that cannot be read leaves the others usable. */
static claret_status parse_npz(claret_file *file)
{
    CLR_TRY(clr_zip_list(&file->zip, all_bytes(file)));
    CLR_TRY(add_entries(file, CLARET_FORMAT_NPZ, file->zip.count));
    uint64_t unpacked = 0;
    bool arrays = !file->zip.count;
    for (size_t i = 0; i < file->zip.count; i++) {
        clr_entry *entry = &file->entries[i];
        entry->info = (claret_file_entry){.name = file->zip.members[i].name, .heading = ""};
        entry->status = describe_member(file, i, &unpacked);
        arrays |= drop_extension(file->zip.members[i].name) || !entry->status;
        if (!entry->status) continue;
        if (entry->status == CLARET_ERROR_MEMORY) return entry->status;
        entry->problem = clr_strndup(claret_error_message(), strlen(claret_error_message()));
        if (!entry->problem) return CLARET_ERROR_MEMORY;
        entry->info.problem = entry->problem;
    }
    if (arrays) return CLARET_OK;
    return clr_fail(CLARET_ERROR_FORMAT,
                    "the zip archive has no .npy files; unpack it, or save a spreadsheet as CSV");
}

static claret_status parse_table(claret_file *file)
{
    const clr_text_table *table = &file->table;
    CLR_TRY(clr_table_parse(&file->table, all_bytes(file), &file->options));
    CLR_TRY(add_entries(file, CLARET_FORMAT_TEXT, table->width));
    file->info.first_line = clr_table_line(table, 0);
    file->info.last_line = clr_table_line(table, table->height - 1);
    file->height = (int64_t)table->height;
    for (size_t i = 0; i < table->width; i++) {
        const clr_column *column = &table->columns[i];
        claret_dtype dtype = file->options.dtype ? file->options.dtype : column->dtype;
        file->entries[i] = (clr_entry){
            .info = {column->name, column->heading, column->problem, dtype, {1, &file->height}},
            .status = column->numeric ? CLARET_ERROR_OVERFLOW : CLARET_ERROR_FORMAT};
    }
    return CLARET_OK;
}

/* Takes over the descriptor. */
static claret_status open_container(claret_file *file, claret_file_format format, int descriptor,
                                    const char *path)
{
    clr_container *container = &file->container;
    *container = (clr_container){format, descriptor, path, .name = file->options.name};
    CLR_TRY(clr_container_open(container));
    CLR_TRY(add_entries(file, format, container->count));
    for (size_t i = 0; i < container->count; i++) {
        const clr_dataset *dataset = &container->datasets[i];
        /* HDF5's paths start at the root anyway, and so a saved name comes back as it was. */
        const char *name = dataset->name + (format == CLARET_FORMAT_HDF5);
        file->entries[i] = (clr_entry){
            .info = {name, "", dataset->problem, dataset->dtype, clr_dataset_shape(dataset)},
            .status = dataset->status};
    }
    file->named = container->named;
    return CLARET_OK;
}

/* The libraries read files, so bytes from memory, a pipe or gzip become one that has no name. */
static claret_status parse_container(claret_file *file, claret_file_format format)
{
    int descriptor = memfd_create("claret", MFD_CLOEXEC);
    for (size_t done = 0; descriptor >= 0;) {
        ssize_t written = write(descriptor, file->bytes.data + done, file->bytes.length - done);
        if (written <= 0) break;
        if ((done += (size_t)written) < file->bytes.length) continue;
        clr_text_free(&file->bytes);
        return open_container(file, format, descriptor, NULL);
    }
    claret_status status = clr_fail_errno("keep", "the file in memory");
    if (descriptor >= 0) close(descriptor);
    return status;
}

static claret_status unpack(claret_file *file)
{
    clr_text packed = file->bytes;
    file->bytes = (clr_text){0};
    claret_status status =
        clr_gunzip(&file->bytes, (clr_text_span){packed.data, packed.length}, file->options.limit);
    clr_text_free(&packed);
    return status;
}

static claret_status parse(claret_file *file)
{
    static const char *const strangers[][2] = {
        {CLR_GZIP_MAGIC, "compressed with gzip twice; unpack it"},
        {"BZh91AY", "compressed with bzip2; unpack it"},
        {"\xFD"
         "7zXZ",
         "compressed with xz; unpack it"},
        {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it"},
        {"\x89HDF", "HDF5 that was damaged, as by a transfer in text mode"},
        {"\x0e\x03\x13\x01", "HDF4; convert it with h4toh5"},
        {"\xD0\xCF\x11\xE0", "an Office document; save it as CSV"},
    };
    if (clr_text_span_starts(all_bytes(file), CLR_GZIP_MAGIC)) CLR_TRY(unpack(file));
    clr_text_span bytes = all_bytes(file);
    if (!bytes.length) return clr_fail(CLARET_ERROR_FORMAT, "the file is empty");
    if (clr_text_span_starts(bytes, CLR_NPY_MAGIC)) return parse_npy(file);
    if (clr_is_zip(bytes)) return parse_npz(file);
    claret_file_format format = clr_container_format_of(bytes.at, bytes.length);
    if (format) return parse_container(file, format);
    for (size_t i = 0; i < CLR_COUNT(strangers); i++)
        if (clr_text_span_starts(bytes, strangers[i][0]))
            return clr_fail(CLARET_ERROR_FORMAT, "the file is %s", strangers[i][1]);
    return parse_table(file);
}

claret_status clr_file_blame(const claret_file *file, claret_status status)
{
    if (status && file->path) clr_error_prefix("%s: ", file->path);
    return status;
}

static claret_status finish(claret_file **out, claret_file *file, claret_status status)
{
    if (!status && !file->container.format) status = clr_file_blame(file, parse(file));
    if (!status) status = clr_file_follow_name(file);
    file->renamed = file->options.columns;
    file->options.columns = file->options.name = file->container.name = NULL; /* the caller's */
    const char *marks = file->options.comments;
    if (marks) file->options.comments = file->comments = clr_strndup(marks, strlen(marks));
    if (marks && !file->comments) status = CLARET_ERROR_MEMORY;
    if (status) claret_file_release(file);
    *out = status ? NULL : file;
    return status;
}

static claret_status read_bytes(claret_file *file, const char *path)
{
    file->path = clr_strndup(path, strlen(path));
    if (!file->path) return CLARET_ERROR_MEMORY;
    struct stat about;
    bool is_regular = stat(path, &about) == 0 && S_ISREG(about.st_mode);
    int descriptor = is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    claret_file_format format = descriptor < 0 ? 0 : clr_container_format(descriptor);
    uint64_t limit = file->options.limit;
    if (descriptor >= 0 && file->options.stays_open &&
        (!limit || (uint64_t)about.st_size <= limit) && clr_npy_can_stay_open(descriptor))
        format = CLARET_FORMAT_NPY;
    if (!limit) file->options.limit = format ? UINT64_MAX : default_limit();
    if (format) return clr_file_blame(file, open_container(file, format, descriptor, file->path));
    if (descriptor >= 0) close(descriptor);
    if (is_regular) {
        CLR_TRY(clr_file_blame(file, clr_file_check_limit(file, (uint64_t)about.st_size, "has")));
        CLR_TRY(clr_make_host_room((uint64_t)about.st_size, "a file's bytes"));
        CLR_TRY(
            clr_reserve(&file->bytes.data, &file->bytes.capacity, (size_t)about.st_size + 1, 1));
        clr_pages_prefer_huge(file->bytes.data, (size_t)about.st_size);
    }
    return clr_file_read_checked(&file->bytes, path, file->options.limit, clr_check_signal);
}

claret_status clr_file_open(claret_file **out, const char *path, const claret_load_options *options,
                            bool stays_open)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(path);
    claret_file *file;
    CLR_TRY(create(&file, options));
    file->options.stays_open |= stays_open;
    return finish(out, file, read_bytes(file, path));
}

claret_status claret_file_read(claret_file **out, const char *path,
                               const claret_load_options *options)
{
    return clr_file_open(out, path, options, false);
}

claret_status claret_file_parse(claret_file **out, const void *bytes, size_t length,
                                const claret_load_options *options)
{
    CLR_OUTPUT(out);
    if (length) CLR_REQUIRE(bytes);
    claret_file *file;
    CLR_TRY(create(&file, options));
    if (!file->options.limit) file->options.limit = default_limit();
    claret_status status = clr_file_check_limit(file, length, "has");
    if (!status) clr_text_add_bytes(&file->bytes, bytes, length);
    return finish(out, file, status ? status : clr_text_status(&file->bytes));
}

claret_file *claret_file_retain(claret_file *file)
{
    if (file) clr_refs_add(&file->refs);
    return file;
}

void claret_file_release(claret_file *file)
{
    if (!file || !clr_refs_drop(&file->refs)) return;
    for (size_t i = 0; i < file->info.count; i++) {
        clr_entry *entry = &file->entries[i];
        if (entry->npy) clr_record_free(&entry->npy->record);
        free(entry->npy);
        free(entry->problem);
    }
    free(file->entries);
    clr_table_free(&file->table);
    clr_zip_free(&file->zip);
    clr_container_close(&file->container);
    clr_text_free(&file->bytes);
    free(file->path);
    free(file->comments);
    free(file);
}

const claret_file_info *claret_file_describe(const claret_file *file)
{
    return file ? &file->info : NULL;
}

const claret_file_entry *claret_file_entry_at(const claret_file *file, size_t index)
{
    return file && index < file->info.count ? &file->entries[index].info : NULL;
}

claret_status clr_file_blame_entry(const claret_file *file, size_t index, claret_status status)
{
    const char *name = file->entries[index].info.name;
    claret_file_format format = file->info.format;
    if (status && format != CLARET_FORMAT_NPY &&
        (format != CLARET_FORMAT_TIFF || file->info.count > 1))
        clr_error_prefix("%s %s: ", clr_entry_noun(format),
                         clr_excerpt_of((clr_text_span){name, strlen(name)}).text);
    return status;
}

claret_status clr_file_check_index(const claret_file *file, size_t index)
{
    if (index < file->info.count) return CLARET_OK;
    return clr_fail(CLARET_ERROR_INDEX, "there is no entry %zu in a file of %zu", index,
                    file->info.count);
}

claret_status clr_file_check_entry(const claret_file *file, size_t index)
{
    const clr_entry *entry = &file->entries[index];
    if (!entry->info.problem) return CLARET_OK;
    return clr_file_blame_entry(file, index, clr_fail(entry->status, "%s", entry->info.problem));
}

static claret_status to_device_layout(clr_host_elements *elements, const clr_npy *npy)
{
    if (clr_record_is_native(&npy->record)) return CLARET_OK;
    char *unpacked =
        clr_alloc_with_room(npy->count, claret_dtype_size(npy->record.dtype), "a file's elements");
    if (!unpacked) return CLARET_ERROR_MEMORY;
    clr_record_unpack(unpacked, elements->data, &npy->record, npy->count);
    free(elements->owned);
    *elements = (clr_host_elements){unpacked, unpacked};
    return CLARET_OK;
}

claret_status clr_file_member(char **out, const claret_file *file, size_t index)
{
    size_t size = file->zip.members[index].size;
    *out = NULL;
    CLR_TRY(clr_file_blame_entry(file, index, clr_file_check_limit(file, size, "unpacks to")));
    *out = clr_alloc_with_room(size, 1, "an archive's member");
    if (!*out) return CLARET_ERROR_MEMORY;
    return clr_file_blame_entry(file, index, clr_zip_read(*out, size, &file->zip, index));
}

claret_status clr_file_elements(clr_host_elements *out, const claret_file *file, size_t index)
{
    *out = (clr_host_elements){file->bytes.data, NULL};
    if (file->info.format == CLARET_FORMAT_NPZ)
        CLR_TRY(clr_file_blame_entry(file, index, clr_zip_lend(&out->data, &file->zip, index)));
    if (!out->data) {
        CLR_TRY(clr_file_member(&out->owned, file, index));
        out->data = out->owned;
    }
    const clr_npy *npy = file->entries[index].npy;
    out->data += npy->header_bytes;
    return to_device_layout(out, npy);
}
