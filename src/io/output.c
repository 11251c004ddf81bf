/* The stream that a save writes to. It compresses if asked, and stops when it is interrupted. */
#include "io/output.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum { SYNC_EVERY = 32 << 20, GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };

claret_status clr_check_signal(void)
{
    clr_wait wait = clr_wait_begin();
    wait.next_check = 0;
    return clr_wait_poll(&wait);
}

bool clr_output_goes_on(clr_output *out)
{
    if (!out->error && clr_wait_poll(&out->wait)) out->error = EINTR;
    return !out->error;
}

/* The disk keeps up as the file grows, or the last fsync, which nothing can end, would be long. */
static void write_plain(clr_output *out, const char *bytes, size_t count)
{
    int descriptor = fileno(out->file.stream);
    while (count && clr_output_goes_on(out)) {
        size_t asked = CLR_MIN(count, CLR_OUTPUT_STEP);
        ssize_t written = write(descriptor, bytes, asked);
        if (written < 0 && errno != EINTR) out->error = errno;
        if (written != (ssize_t)asked) out->wait.next_check = 0; /* a signal may be the cause */
        if (written < 0) continue;
        bytes += written;
        count -= (size_t)written;
        out->unsynced += (size_t)written;
        if (out->unsynced < SYNC_EVERY) continue;
        out->unsynced = 0;
        /* Waiting takes the report of a failed write away from fsync. */
        if (sync_file_range(descriptor, 0, 0,
                            SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE) &&
            (errno == EIO || errno == ENOSPC || errno == EDQUOT))
            out->error = errno;
    }
}

static void write_deflated(clr_output *out, const char *bytes, size_t count, int flush)
{
    char packed[16384];
    z_stream *gzip = out->gzip;
    gzip->next_in = (const Bytef *)bytes;
    gzip->avail_in = (uInt)count;
    do {
        gzip->next_out = (Bytef *)packed;
        gzip->avail_out = sizeof packed;
        deflate(gzip, flush);
        write_plain(out, packed, sizeof packed - gzip->avail_out);
    } while (!gzip->avail_out && !out->error);
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t count)
{
    clr_output *out = cookie;
    for (size_t at = 0; at < count && clr_output_goes_on(out); at += CLR_OUTPUT_STEP) {
        size_t step = CLR_MIN(count - at, CLR_OUTPUT_STEP);
        if (out->gzip)
            write_deflated(out, bytes + at, step, Z_NO_FLUSH);
        else
            write_plain(out, bytes + at, step);
    }
    if (out->error) errno = out->error;
    return out->error ? 0 : (ssize_t)count;
}

static int seek(void *cookie, off64_t *offset, int whence)
{
    const clr_output *out = cookie;
    *offset = lseek(fileno(out->file.stream), *offset, whence);
    return *offset < 0 ? -1 : 0;
}

static void end_gzip(clr_output *out)
{
    if (out->gzip) deflateEnd(out->gzip);
    free(out->gzip);
}

claret_status clr_output_open(clr_output *out, const char *path, bool gzip)
{
    *out = (clr_output){.wait = clr_wait_begin()};
    claret_status status;
    /* A pipe waits for its reader here. */
    while ((status = clr_new_file_open(&out->file, path)) && claret_error_errno() == EINTR)
        CLR_TRY(clr_check_signal());
    CLR_TRY(status);
    if (gzip) out->gzip = clr_alloc_zeroed(1, sizeof *out->gzip);
    if (!gzip || (out->gzip && deflateInit2(out->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                            GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK))
        out->stream =
            fopencookie(out, "w", (cookie_io_functions_t){.write = write_bytes, .seek = seek});
    if (out->stream) return CLARET_OK;
    end_gzip(out);
    clr_new_file_discard(&out->file);
    return clr_fail(CLARET_ERROR_MEMORY, "out of host memory, starting to write %s", path);
}

claret_status clr_output_close(clr_output *out, claret_status status)
{
    int first_error = out->error;
    if (status) out->error = ECANCELED; /* what is still buffered is not written */
    fclose(out->stream);
    if (out->gzip && !out->error) write_deflated(out, "", 0, Z_FINISH);
    end_gzip(out);
    errno = status ? first_error : out->error;
    if (out->wait.interrupted)
        status = clr_fail(CLARET_ERROR_INTERRUPTED, "saving %s was interrupted", out->file.path);
    else if (errno)
        status = clr_fail_errno("write", out->file.path);
    return clr_new_file_close(&out->file, status, true);
}
