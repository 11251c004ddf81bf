/* Targets for files of arrays: each is parsed, and all that it offers is loaded. */
#include "array/dtype.h"
#include "fuzz.h"
#include "io/frames/container.h"
#include "io/npy/npy.h"
#include "io/npz/zip.h"

#include <zlib.h>

enum { LIMIT = 1 << 20, MOST_LOADED = 16 };

static claret_status load_entry(const claret_file *file, size_t index)
{
    const claret_file_entry *entry = claret_file_entry_at(file, index);
    touch_string(entry->heading);
    size_t found;
    if (!claret_file_find(&found, file, entry->name)) EXPECT(found == index);
    claret_array *array;
    claret_status status = claret_file_load(&array, stub_queue(false), file, index);
    EXPECT(status || !entry->problem);
    EXPECT(!status == !!array);
    if (status) return status;
    claret_shape shape = claret_array_shape(array);
    EXPECT(claret_array_dtype(array) == entry->dtype && shape.ndim == entry->shape.ndim);
    for (size_t axis = 0; axis < shape.ndim; axis++)
        EXPECT(shape.dims[axis] == entry->shape.dims[axis]);
    claret_array_release(array);
    return CLARET_OK;
}

/* Gives the status of the last entry. */
static claret_status load_all(const char *bytes, size_t size, claret_load_options options)
{
    options.size = sizeof options;
    options.limit = LIMIT;
    claret_file *file;
    claret_status status = claret_file_parse(&file, bytes, size, &options);
    if (!status) {
        claret_array *whole;
        if (!claret_file_load_whole(&whole, stub_queue(false), file)) claret_array_release(whole);
        for (size_t i = 0; i < CLR_MIN(claret_file_describe(file)->count, MOST_LOADED); i++)
            status = load_entry(file, i);
        claret_file_release(file);
    }
    EXPECT(status != CLARET_ERROR_MEMORY);
    clr_composite_forget_all();
    return status;
}

/* A mutation would rarely keep the header's length right, or the data's. So the input is also
 * tried as a bare header, with as much data as that asks for. */
static claret_status load_header(const char *literal, size_t size)
{
    clr_text file = {0};
    clr_text_add_bytes(&file, CLR_NPY_MAGIC "\2\0", 8);
    clr_text_add_bytes(&file, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    clr_text_add_bytes(&file, literal, size);
    claret_status status = load_all(file.data, file.length, (claret_load_options){0});
    const char *needs = status ? strstr(claret_error_message(), "its shape needs ") : NULL;
    size_t bytes = needs ? strtoull(needs + strlen("its shape needs "), NULL, 10) : 0;
    if (bytes && bytes < LIMIT / 16) {
        for (size_t at = 0; at < bytes; at += size)
            clr_text_add_bytes(&file, literal, CLR_MIN(size, bytes - at));
        status = load_all(file.data, file.length, (claret_load_options){0});
    }
    clr_text_free(&file);
    return status;
}

claret_status fuzz_npy(const char *input, size_t size)
{
    if (strncmp(input, CLR_NPY_MAGIC, strlen(CLR_NPY_MAGIC)) != 0) return load_header(input, size);
    return load_all(input, size, (claret_load_options){0});
}

/* Gives each member that unpacks the checksum of its data. */
static void mend_checksums(char *bytes, size_t size)
{
    enum { CHECKSUM_BEFORE_NAME = 30 };
    static char data[LIMIT / 16];
    clr_zip zip;
    size_t count = clr_zip_list(&zip, (clr_text_span){bytes, size}) ? 0 : zip.count;
    for (size_t i = 0; i < CLR_MIN(count, MOST_LOADED); i++) {
        const clr_zip_member *member = &zip.members[i];
        if (member->size > sizeof data || !clr_zip_read(data, member->size, &zip, i) ||
            !strstr(claret_error_message(), "checksum"))
            continue;
        uint32_t checksum = (uint32_t)crc32_z(0, (const Bytef *)data, member->size);
        size_t name_at = (size_t)(member->full_name.at - bytes);
        memcpy(bytes + name_at - CHECKSUM_BEFORE_NAME, &checksum, sizeof checksum);
    }
    clr_zip_free(&zip);
}

claret_status fuzz_npz(const char *input, size_t size)
{
    if (!clr_is_zip((clr_text_span){input, size}))
        return clr_fail(CLARET_ERROR_FORMAT, "not a zip");
    claret_status status = load_all(input, size, (claret_load_options){0});
    if (!status || !strstr(claret_error_message(), "checksum")) return status;
    char *mended = clr_strndup(input, size);
    EXPECT(mended);
    mend_checksums(mended, size);
    status = load_all(mended, size, (claret_load_options){0});
    free(mended);
    return status;
}

claret_status fuzz_tiff(const char *input, size_t size)
{
    if (clr_container_format_of(input, size) != CLARET_FORMAT_TIFF)
        return clr_fail(CLARET_ERROR_FORMAT, "not a TIFF file");
    return load_all(input, size, (claret_load_options){0});
}

/* A first byte of 1 is followed by four that choose the options. */
claret_status fuzz_table(const char *input, size_t size)
{
    enum { OPTION_BYTES = 5 };
    if (size < OPTION_BYTES || *input != 1) return load_all(input, size, (claret_load_options){0});
    static const char *const columns[] = {NULL, NULL, NULL, "x", "q,I", "a,,c", "c1,c0", "1, ,"};
    const unsigned char *choices = (const unsigned char *)input + 1;
    claret_load_options options = {.separator = " \t,;|\0\0"[choices[0] % 8],
                                   .decimal = ".,\0"[choices[0] / 8 % 4],
                                   .missing = choices[0] & 32,
                                   .comments =
                                       (const char *[]){NULL, NULL, "", "#;"}[choices[0] / 64],
                                   .dtype = choices[1] % 32 <= CLARET_F64 ? choices[1] % 32 : 0,
                                   .columns = columns[choices[1] / 32],
                                   .first_line = choices[2] % 16,
                                   .last_line = choices[3] % 16};
    return load_all(input + OPTION_BYTES, size - OPTION_BYTES, options);
}
