/* Opens libtiff on first use, and gives it a descriptor to work on and a place for its messages. */
#include "io/tiff/library.h"

#include "base/alloc.h"
#include "io/frames/libraries.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef int64_t tiff_transfer(void *stream, void *data, int64_t bytes);
typedef int tiff_handler(void *tiff, void *stream, const char *module, const char *format, va_list);
typedef void tiff_printer(const char *module, const char *format, va_list);
typedef void tiff_global_handler(void *stream, const char *module, const char *format, va_list);

static struct tiff_table {
    clr_tiff_functions functions;
    /* Without the last argument before libtiff 4.5, where an extra one does no harm. */
    void *(*open)(const char *name, const char *mode, void *stream, tiff_transfer *read,
                  tiff_transfer *write, uint64_t (*seek)(void *, uint64_t, int),
                  int (*close)(void *), uint64_t (*size)(void *), void *map, void *unmap,
                  void *options);
    /* From 4.5 on, each handle has its own handlers. */
    void *(*new_options)(void);
    void (*free_options)(void *);
    void (*on_error)(void *, tiff_handler *, void *), (*on_warning)(void *, tiff_handler *, void *);
    tiff_printer *(*print_errors)(tiff_printer *), *(*print_warnings)(tiff_printer *);
    tiff_global_handler *(*on_any_error)(tiff_global_handler *);
    tiff_global_handler *(*on_any_warning)(tiff_global_handler *);
} table;

const clr_tiff_functions *const clr_tiff = &table.functions;

static int note_error(void *tiff, void *user, const char *module, const char *format,
                      va_list values)
{
    (void)tiff, (void)module;
    clr_tiff_stream *stream = user;
    if (!*stream->complaint) vsnprintf(stream->complaint, sizeof stream->complaint, format, values);
    return 1;
}

/* Most warnings are about tags, and harmless. These decoders fill in what they cannot read. */
static int note_warning(void *tiff, void *user, const char *module, const char *format,
                        va_list values)
{
    if (!module || (strcmp(module, "JPEGLib") != 0 && strncmp(module, "Fax", 3) != 0 &&
                    strcmp(module, "PackBitsDecode") != 0))
        return 1;
    ((clr_tiff_stream *)user)->has_lost_data = true;
    return note_error(tiff, user, module, format, values);
}

/* Before 4.5 the handlers are the process's, so they hear of other users' files too. A thread's
 * stream is known by its last read or write, which comes before any complaint about the data. */
static _Thread_local const void *current;

static void note_any_error(void *user, const char *module, const char *format, va_list values)
{
    if (user && user == current) note_error(NULL, user, module, format, values);
}

static void note_any_warning(void *user, const char *module, const char *format, va_list values)
{
    if (user && user == current) note_warning(NULL, user, module, format, values);
}

static claret_status prepare_libtiff(void)
{
    if (table.new_options) return CLARET_OK;
    table.print_errors(NULL);
    table.print_warnings(NULL);
    table.on_any_error(note_any_error);
    table.on_any_warning(note_any_warning);
    return CLARET_OK;
}

#define AT(field) offsetof(struct tiff_table, field)
static const clr_library_symbol symbols[] = {
    {"TIFFClientOpenExt TIFFClientOpen", AT(open), false},
    {"TIFFOpenOptionsAlloc", AT(new_options), true},
    {"TIFFOpenOptionsFree", AT(free_options), true},
    {"TIFFOpenOptionsSetErrorHandlerExtR", AT(on_error), true},
    {"TIFFOpenOptionsSetWarningHandlerExtR", AT(on_warning), true},
    {"TIFFSetErrorHandler", AT(print_errors), false},
    {"TIFFSetWarningHandler", AT(print_warnings), false},
    {"TIFFSetErrorHandlerExt", AT(on_any_error), false},
    {"TIFFSetWarningHandlerExt", AT(on_any_warning), false},
    {"TIFFStripSize64", AT(functions.Cleanup), false}, /* only to refuse libtiff 3 */
#define X(result, name, parameters) {"TIFF" #name, AT(functions.name), false},
    CLR_TIFF_FUNCTIONS(X)
#undef X
};

/* A system's current libtiff comes first, since it has libdeflate and Pillow's has not. */
static clr_library library = {
    .title = "libtiff 4",
    .variable = "CLARET_LIBTIFF",
    .candidates = "libtiff.so.6 pillow.libs/libtiff-*.so* libtiff.so.5",
    .advice = "Debian and Ubuntu: apt install libtiff-dev; pip: pip install pillow",
    .symbols = symbols,
    .symbol_count = CLR_COUNT(symbols),
    .table = &table,
    .prepare = prepare_libtiff,
    .lock = PTHREAD_MUTEX_INITIALIZER};

static size_t transfer_all(clr_tiff_stream *stream, bool writes, uint64_t at, char *data,
                           size_t bytes)
{
    size_t done = 0;
    for (ssize_t moved = 1; done < bytes && moved;) {
        moved = writes ? pwrite(stream->descriptor, data + done, bytes - done, (off_t)(at + done))
                       : pread(stream->descriptor, data + done, bytes - done, (off_t)(at + done));
        if (moved > 0) done += (size_t)moved;
        if (moved >= 0 || errno == EINTR) continue;
        if (!stream->error) stream->error = errno;
        break;
    }
    return done;
}

bool clr_tiff_stream_read(clr_tiff_stream *stream, uint64_t at, void *out, size_t bytes)
{
    if (at > stream->size || bytes > stream->size - at) return false;
    if (bytes > sizeof stream->cache / 2)
        return transfer_all(stream, false, at, out, bytes) == bytes;
    if (at < stream->cached_at || at + bytes > stream->cached_at + stream->cached) {
        stream->cached_at = at;
        stream->cached = transfer_all(stream, false, at, stream->cache,
                                      CLR_MIN(sizeof stream->cache, stream->size - at));
        if (stream->cached < bytes) return false;
    }
    memcpy(out, stream->cache + (at - stream->cached_at), bytes);
    return true;
}

static int64_t read_for_libtiff(void *user, void *data, int64_t bytes)
{
    clr_tiff_stream *stream = user;
    current = stream;
    if (stream->position >= stream->size || bytes < 0) return 0;
    size_t count = CLR_MIN((size_t)bytes, stream->size - stream->position);
    if (!clr_tiff_stream_read(stream, stream->position, data, count)) return 0;
    stream->position += count;
    return (int64_t)count;
}

static int64_t write_for_libtiff(void *user, void *data, int64_t bytes)
{
    clr_tiff_stream *stream = user;
    current = stream;
    if (stream->sought && (size_t)bytes == strlen(stream->sought) + 1 &&
        memcmp(data, stream->sought, (size_t)bytes) == 0) {
        stream->found_at = stream->position;
        stream->sought = NULL;
    }
    size_t done = transfer_all(stream, true, stream->position, data, (size_t)bytes);
    stream->position += done;
    stream->size = CLR_MAX(stream->size, stream->position);
    stream->cached = 0;
    return (int64_t)done;
}

static uint64_t seek_for_libtiff(void *user, uint64_t offset, int whence)
{
    clr_tiff_stream *stream = user;
    uint64_t base = whence == SEEK_END ? stream->size : whence == SEEK_CUR ? stream->position : 0;
    return stream->position = base + offset;
}

static uint64_t size_for_libtiff(void *user)
{
    return ((clr_tiff_stream *)user)->size;
}

static int leave_open(void *user)
{
    (void)user;
    return 0;
}

claret_status clr_tiff_stream_open(clr_tiff_stream **out, int descriptor, const char *mode)
{
    *out = NULL;
    CLR_TRY(clr_library_load(&library));
    clr_tiff_stream *stream = clr_alloc_zeroed(1, sizeof *stream);
    if (!stream) return CLARET_ERROR_MEMORY;
    struct stat about;
    stream->descriptor = descriptor;
    stream->size = fstat(descriptor, &about) ? 0 : (uint64_t)about.st_size;
    void *options = table.new_options ? table.new_options() : NULL;
    if (options) {
        table.on_error(options, note_error, stream);
        table.on_warning(options, note_warning, stream);
    }
    stream->tiff = table.open("the file", mode, stream, read_for_libtiff, write_for_libtiff,
                              seek_for_libtiff, leave_open, size_for_libtiff, NULL, NULL, options);
    if (options) table.free_options(options);
    claret_status status = stream->tiff ? CLARET_OK : clr_tiff_failure(stream);
    if (status) clr_tiff_stream_close(stream);
    *out = status ? NULL : stream;
    return status;
}

void clr_tiff_stream_close(clr_tiff_stream *stream)
{
    if (stream && stream->tiff) clr_tiff->Cleanup(stream->tiff);
    current = NULL;
    free(stream);
}

claret_status clr_tiff_failure(clr_tiff_stream *stream)
{
    if (stream->error) {
        clr_error_record("%s", strerror(stream->error));
        clr_error_set_errno(stream->error);
        return CLARET_ERROR_IO;
    }
    clr_error_record("the TIFF file is damaged or truncated: %s",
                     *stream->complaint ? stream->complaint : "libtiff gives no reason");
    *stream->complaint = '\0';
    return CLARET_ERROR_FORMAT;
}
