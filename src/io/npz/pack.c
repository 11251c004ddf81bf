/* Writing zip archives. */
#include "io/npz/zip.h"

#include "base/alloc.h"

#include <string.h>
#include <zip.h>

enum { UTF8_NAME = 1 << 11 };

/* For minizip. The "file name" is the stream itself, which stays the caller's. */
static voidpf open_stream(voidpf opaque, const void *name, int mode)
{
    (void)opaque, (void)mode;
    return (voidpf)name;
}

static int leave_open(voidpf opaque, voidpf stream)
{
    (void)opaque, (void)stream;
    return 0;
}

claret_status clr_zip_start(clr_zip_writer *zip, clr_output *out, bool compress)
{
    if (fseeko(out->stream, 0, SEEK_CUR) != 0)
        return clr_fail_errno("write an archive to", out->file.path);
    zlib_filefunc64_def calls;
    fill_fopen64_filefunc(&calls);
    calls.zopen64_file = open_stream;
    calls.zclose_file = leave_open;
    *zip = (clr_zip_writer){zipOpen2_64(out->stream, APPEND_STATUS_CREATE, NULL, &calls), out,
                            compress};
    return zip->handle ? CLARET_OK : clr_fail_errno("write", out->file.path);
}

static claret_status check_written(const clr_zip_writer *zip, int code)
{
    return code ? clr_fail_errno("write", zip->out->file.path) : CLARET_OK;
}

claret_status clr_zip_write(clr_zip_writer *zip, clr_text_span bytes)
{
    while (bytes.length) {
        size_t count = CLR_MIN(bytes.length, CLR_OUTPUT_STEP);
        CLR_TRY(
            check_written(zip, !clr_output_goes_on(zip->out) ||
                                   zipWriteInFileInZip(zip->handle, bytes.at, (unsigned)count)));
        bytes = clr_text_span_after(bytes, count);
    }
    return CLARET_OK;
}

claret_status clr_zip_begin_member(clr_zip_writer *zip, const char *name, uint64_t most_bytes)
{
    if (strlen(name) > UINT16_MAX)
        return clr_fail(CLARET_ERROR_LIMIT, "a name in an archive has at most %d bytes",
                        UINT16_MAX);
    /* A fixed date, so that the same arrays give the same file. */
    zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    bool zip64 = most_bytes > INT32_MAX; /* deflating may lengthen it */
    return check_written(zip, zipOpenNewFileInZip4_64(zip->handle, name, &info, NULL, 0, NULL, 0,
                                                      NULL, zip->compress ? Z_DEFLATED : 0,
                                                      zip->compress ? Z_DEFAULT_COMPRESSION : 0, 0,
                                                      -MAX_WBITS, DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY,
                                                      NULL, 0, 0, UTF8_NAME, zip64));
}

claret_status clr_zip_end_member(clr_zip_writer *zip)
{
    return check_written(zip, zipCloseFileInZip(zip->handle));
}

claret_status clr_zip_finish(clr_zip_writer *zip, claret_status status)
{
    if (zipClose(zip->handle, NULL) && !status) return clr_fail_errno("write", zip->out->file.path);
    return status;
}
