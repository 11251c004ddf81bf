/* Saves arrays to a file, in the format that its extension names. */
#include "io/save.h"

#include "base/alloc.h"
#include "base/options.h"
#include "io/contents.h"
#include "io/rewrite.h"
#include "memory/pressure.h"

#include <claret/claret.h>
#include <string.h>

static clr_text_span extension_of(clr_text_span path)
{
    const char *dot = memrchr(path.at, '.', path.length);
    return clr_text_span_after(path, dot ? (size_t)(dot - path.at) : path.length);
}

static bool names_gzip(const char *path)
{
    return clr_text_span_among(extension_of((clr_text_span){path, strlen(path)}), ".gz");
}

claret_status claret_file_format_for_path(claret_file_format *out, const char *path)
{
    static const char *const extensions[] = {[CLARET_FORMAT_NPY] = ".npy",
                                             [CLARET_FORMAT_NPZ] = ".npz",
                                             [CLARET_FORMAT_TEXT] = ".txt .dat",
                                             [CLARET_FORMAT_CSV] = ".csv",
                                             [CLARET_FORMAT_TSV] = ".tsv",
                                             [CLARET_FORMAT_TIFF] = ".tif .tiff",
                                             [CLARET_FORMAT_HDF5] = ".h5 .hdf5 .hdf",
                                             [CLARET_FORMAT_NEXUS] = ".nxs .nx"};
    CLR_OUTPUT(out);
    CLR_REQUIRE(path);
    clr_text_span extension =
        extension_of((clr_text_span){path, strlen(path) - (names_gzip(path) ? strlen(".gz") : 0)});
    for (claret_file_format format = CLARET_FORMAT_NPY; format < CLR_COUNT(extensions); format++)
        if (clr_text_span_among(extension, extensions[format])) *out = format;
    if (*out) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "cannot tell the format of %s: end it in .npy, .npz, .txt, .dat, .csv or .tsv, "
                    "with .gz after it for gzip, or in .tif, .h5 or .nxs",
                    path);
}

/* Where an .npy file's bytes go: to a stream, or else to a new member of an archive. */
typedef struct npy_target {
    FILE *stream;
    clr_zip_writer *zip;
    const char *member;
} npy_target;

static claret_status put_bytes(npy_target target, const char *bytes, size_t count)
{
    if (target.zip) return clr_zip_write(target.zip, (clr_text_span){bytes, count});
    bool is_written = fwrite(bytes, 1, count, target.stream) == count;
    return is_written ? CLARET_OK : clr_fail_errno("write", "the array");
}

/* A contiguous array goes in pieces, so that it needs no second copy and stays in the cache. */
static claret_status put_elements(npy_target target, const claret_array *array)
{
    enum { PIECE_BYTES = 4 << 20 };
    claret_dtype dtype = claret_array_dtype(array);
    int64_t count = claret_array_size(array), item = (int64_t)claret_dtype_size(dtype);
    int64_t most = CLR_MAX(PIECE_BYTES / item, 1);
    claret_array *flat = NULL;
    if (count > most && claret_array_is_contiguous(array, CLARET_ORDER_C))
        CLR_TRY(claret_reshape_view(&flat, array, CLARET_SHAPE(count)));
    else
        most = count;
    char *host = clr_alloc_with_room((size_t)most, (size_t)item, "a copy of an array");
    claret_status status = host ? CLARET_OK : CLARET_ERROR_MEMORY;
    for (int64_t done = 0; done < count && !status; done += most) {
        size_t length = (size_t)CLR_MIN(most, count - done);
        claret_array *piece = NULL;
        if (flat)
            status = claret_view(&piece, flat, CLARET_INDICES(claret_slice(done, done + most, 1)));
        if (!status) status = claret_download(flat ? piece : array, host, length * (size_t)item);
        if (!status)
            status =
                put_bytes(target, host, (size_t)(clr_dtype_pack(host, host, dtype, length) - host));
        claret_array_release(piece);
    }
    free(host);
    claret_array_release(flat);
    return status;
}

static claret_status put_npy(npy_target target, const claret_array *array)
{
    bool fortran_order = claret_array_is_contiguous(array, CLARET_ORDER_F) &&
                         !claret_array_is_contiguous(array, CLARET_ORDER_C);
    clr_text header = {0};
    claret_array *reversed = NULL;
    claret_status status = clr_npy_compose(&header, claret_array_dtype(array),
                                           claret_array_shape(array), fortran_order);
    if (!status && fortran_order) status = claret_transpose(&reversed, array, CLARET_AXES_DEFAULT);
    if (!status && target.zip)
        status = clr_zip_begin_member(target.zip, target.member,
                                      header.length + claret_array_bytes(array));
    if (!status) status = put_bytes(target, header.data, header.length);
    if (!status) status = put_elements(target, reversed ? reversed : array);
    if (!status && target.zip) status = clr_zip_end_member(target.zip);
    claret_array_release(reversed);
    clr_text_free(&header);
    return status;
}

static claret_status write_npy(FILE *stream, const clr_named_array *arrays, size_t count)
{
    if (count != 1)
        return clr_fail(CLARET_ERROR_VALUE, "an .npy file holds one array, not %zu; use .npz",
                        count);
    return put_npy((npy_target){.stream = stream}, arrays->array);
}

static const char *member_name(const clr_named_array *member)
{
    return *member->name ? member->name : "result";
}

static claret_status write_member(clr_zip_writer *zip, const clr_named_array *member)
{
    clr_text name = {0};
    clr_text_printf(&name, "%s.npy", member_name(member));
    claret_status status = clr_text_status(&name);
    if (!status) status = put_npy((npy_target){.zip = zip, .member = name.data}, member->array);
    clr_text_free(&name);
    return status;
}

/* Whatever it holds, also what no device can. */
static claret_status copy_member(clr_zip_writer *zip, const claret_file *old, size_t index)
{
    const clr_zip_member *member = &old->zip.members[index];
    char *name = clr_strndup(member->full_name.at, member->full_name.length), *bytes = NULL;
    claret_status status = name ? clr_file_member(&bytes, old, index) : CLARET_ERROR_MEMORY;
    if (!status) status = clr_zip_begin_member(zip, name, member->size);
    if (!status) status = clr_zip_write(zip, (clr_text_span){bytes, member->size});
    if (!status) status = clr_zip_end_member(zip);
    free(bytes);
    free(name);
    return status;
}

/* The old archive's members keep their order, and new ones follow. */
static claret_status write_members(clr_zip_writer *zip, const clr_named_array *arrays, size_t count,
                                   const claret_file *old)
{
    for (size_t i = 0; old && i < old->zip.count; i++) {
        size_t k = 0;
        while (k < count && strcmp(member_name(&arrays[k]), old->entries[i].info.name) != 0)
            k++;
        CLR_TRY(k < count ? write_member(zip, &arrays[k]) : copy_member(zip, old, i));
    }
    for (size_t k = 0, index; k < count; k++) {
        claret_status found =
            old ? claret_file_find(&index, old, member_name(&arrays[k])) : CLARET_ERROR_NAME;
        CLR_TRY(found == CLARET_ERROR_NAME ? write_member(zip, &arrays[k]) : found);
    }
    return CLARET_OK;
}

static claret_status write_npz(clr_output *out, const clr_named_array *arrays, size_t count,
                               const claret_save_options *options)
{
    bool compress = options->compress;
    for (size_t i = 0; options->keep && i < options->keep->zip.count; i++)
        compress |= options->keep->zip.members[i].method != 0;
    clr_zip_writer zip;
    CLR_TRY(clr_zip_start(&zip, out, compress));
    return clr_zip_finish(&zip, write_members(&zip, arrays, count, options->keep));
}

claret_status clr_blame_output(const char *path, claret_status status)
{
    if (status) clr_error_prefix("cannot write %s: ", path);
    return status;
}

static claret_status write_container(clr_output *out, const clr_named_array *arrays, size_t count,
                                     const claret_save_options *options)
{
    clr_container_writer writer = {fileno(out->file.stream), options->format, options->compress,
                                   .wait = &out->wait};
    for (size_t i = 0; i < count; i++)
        writer.bytes += claret_array_bytes(arrays[i].array);
    CLR_TRY(clr_container_start(&writer));
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = clr_container_write(&writer, arrays[i].name, arrays[i].array, false);
    return writer.finish(&writer, status);
}

static claret_status write_any(clr_output *out, const clr_named_array *arrays, size_t count,
                               const claret_save_options *options)
{
    switch (options->format) {
    case CLARET_FORMAT_NPY: return write_npy(out->stream, arrays, count);
    case CLARET_FORMAT_NPZ: return write_npz(out, arrays, count, options);
    case CLARET_FORMAT_TEXT:
    case CLARET_FORMAT_CSV:
    case CLARET_FORMAT_TSV:
        if (options->keep) return clr_table_rewrite(out->stream, options->keep, arrays, count);
        return clr_table_write(out->stream, arrays, count, options->format);
    case CLARET_FORMAT_TIFF:
    case CLARET_FORMAT_HDF5:
    case CLARET_FORMAT_NEXUS:
        return clr_blame_output(out->file.path, write_container(out, arrays, count, options));
    }
    return clr_fail(CLARET_ERROR_VALUE, "%d is not a format", (int)options->format);
}

claret_status clr_save_options_read(claret_save_options *ours, const char *path,
                                    const claret_save_options *options)
{
    CLR_TRY(clr_options_read(ours, sizeof *ours, options));
    if (!ours->format) CLR_TRY(claret_file_format_for_path(&ours->format, path));
    if (ours->format == CLARET_FORMAT_NPZ && names_gzip(path))
        return clr_fail(CLARET_ERROR_VALUE,
                        "an .npz takes no .gz; the compress option deflates its members");
    if (clr_is_container(ours->format) && names_gzip(path))
        return clr_fail(CLARET_ERROR_VALUE,
                        "TIFF and HDF5 take no .gz; the compress option deflates their data");
    if (ours->keep && clr_is_container(ours->keep->info.format))
        return clr_fail(CLARET_ERROR_VALUE,
                        "%s would lose the tags or attributes of the old file; write to another",
                        path);
    claret_file_format old = ours->keep ? ours->keep->info.format : CLARET_FORMAT_NPY;
    if (old == CLARET_FORMAT_NPY) ours->keep = NULL; /* its one array is replaced */
    if (!ours->keep ||
        (old == CLR_MIN(ours->format, CLARET_FORMAT_TEXT) && !clr_is_container(ours->format)))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE,
                    "%s cannot keep the rest of %s, since its extension names another format", path,
                    old == CLARET_FORMAT_NPZ ? "an archive" : "a table");
}

static claret_status save(const char *path, const clr_named_array *arrays, size_t count,
                          const claret_save_options *options)
{
    clr_output out;
    CLR_TRY(clr_output_open(&out, path, names_gzip(path)));
    return clr_output_close(&out, write_any(&out, arrays, count, options));
}

/* Whether it is a column's second name, which claret_load gives, and will give again. A column of
 * text, which is not loaded, moves the positions after it. */
static bool is_alias(clr_named_array entry, const clr_named_array *earlier, size_t count)
{
    size_t position = clr_position_in(entry.name);
    for (size_t i = 0; position != SIZE_MAX && i < count && i <= position; i++)
        if (earlier[i].array == entry.array &&
            (i == position || clr_position_in(earlier[i].name) == SIZE_MAX))
            return true;
    return false;
}

claret_status claret_save(const char *path, const claret_bundle *bundle,
                          const claret_save_options *options)
{
    CLR_REQUIRE(path);
    CLR_REQUIRE(bundle);
    if (claret_bundle_find(bundle, "") && claret_bundle_find(bundle, "result"))
        return clr_fail(CLARET_ERROR_VALUE,
                        "the unnamed array is saved as 'result', and another has that name");
    claret_save_options ours;
    CLR_TRY(clr_save_options_read(&ours, path, options));
    size_t given = claret_bundle_count(bundle), count = 0;
    clr_named_array *arrays = clr_alloc_zeroed(given, sizeof *arrays);
    if (!arrays) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < given; i++) {
        clr_named_array entry = {claret_bundle_name(bundle, i), claret_bundle_array(bundle, i)};
        if (given > 1) entry.name = member_name(&entry);
        if (ours.format == CLARET_FORMAT_NPZ || clr_is_container(ours.format) ||
            !is_alias(entry, arrays, count))
            arrays[count++] = entry;
    }
    claret_status status = save(path, arrays, count, &ours);
    free(arrays);
    return status;
}

claret_status claret_save_array(const char *path, const claret_array *array,
                                const claret_save_options *options)
{
    CLR_REQUIRE(path);
    CLR_REQUIRE(array);
    claret_save_options ours;
    CLR_TRY(clr_save_options_read(&ours, path, options));
    return save(path, &(clr_named_array){"", array}, 1, &ours);
}
