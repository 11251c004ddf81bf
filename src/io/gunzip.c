/* Unpacks a gzip file in memory with zlib, up to a limit on its size. */
#include "io/gunzip.h"

#include "base/alloc.h"
#include "memory/pressure.h"

#include <inttypes.h>
#define ZLIB_CONST
#include <zlib.h>

enum { STEP = 1 << 16, GZIP_WINDOW = MAX_WBITS + 16 };

static claret_status inflate_all(clr_text *out, z_stream *stream, clr_text_span packed,
                                 uint64_t limit)
{
    for (;;) {
        if (out->length + STEP >= out->capacity) /* which doubles */
            CLR_TRY(clr_make_host_room(out->length, "the unpacked file"));
        CLR_TRY(clr_reserve(&out->data, &out->capacity, out->length + STEP + 1, 1));
        stream->next_in = (const Bytef *)packed.at;
        stream->avail_in = (uInt)CLR_MIN(packed.length, STEP);
        stream->next_out = (Bytef *)out->data + out->length;
        stream->avail_out = STEP;
        int result = inflate(stream, Z_NO_FLUSH);
        packed = clr_text_span_after(packed, (size_t)((const char *)stream->next_in - packed.at));
        out->length += STEP - stream->avail_out;
        out->data[out->length] = '\0';
        if (out->length > limit)
            return clr_fail(CLARET_ERROR_LIMIT,
                            "it unpacks to more than the limit option's %" PRIu64
                            " bytes, by default half of the free memory",
                            limit);
        if (result == Z_MEM_ERROR)
            return clr_fail(CLARET_ERROR_MEMORY, "out of host memory, inflating");
        if (result != Z_OK && result != Z_STREAM_END)
            return clr_fail(CLARET_ERROR_FORMAT, "the gzip file is %s",
                            result == Z_BUF_ERROR ? "cut off" : "damaged");
        if (result == Z_OK) continue;
        /* Files that were joined have several members, and a tape's blocks are padded with zeros.
         */
        while (packed.length && !*packed.at)
            packed = clr_text_span_after(packed, 1);
        if (!packed.length) return CLARET_OK;
        inflateReset(stream);
    }
}

claret_status clr_gunzip(clr_text *out, clr_text_span packed, uint64_t limit)
{
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return clr_fail(CLARET_ERROR_MEMORY, "out of host memory, inflating");
    claret_status status = inflate_all(out, &stream, packed, limit);
    inflateEnd(&stream);
    return status;
}
