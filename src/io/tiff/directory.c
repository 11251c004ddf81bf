/* Steps through directories of tags, in classic TIFF and in BigTIFF. */
#include "io/tiff/directory.h"

/* A directory is a count, that many tags, and the next one's offset. A tag is its number, its type,
 * a count and a value; the last two are as wide as offsets are. */
typedef struct tag_directory {
    uint64_t first, count;
    size_t offset_size, tag_size;
} tag_directory;

static bool read_unsigned(uint64_t *out, clr_tiff_stream *stream, uint64_t at, size_t size)
{
    unsigned char bytes[sizeof *out];
    if (!clr_tiff_stream_read(stream, at, bytes, size)) return false;
    bool is_big_endian = clr_tiff->IsBigEndian(stream->tiff);
    *out = 0;
    for (size_t i = 0; i < size; i++)
        *out = *out << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return true;
}

static bool open_directory(tag_directory *out, clr_tiff_stream *stream, uint64_t at)
{
    enum { BIG_TIFF = 43 };
    if (!stream->version && !read_unsigned(&stream->version, stream, 2, 2)) return false;
    bool is_big = stream->version == BIG_TIFF;
    size_t count_size = is_big ? 8 : 2;
    *out = (tag_directory){at + count_size, 0, is_big ? 8 : 4, is_big ? 20 : 12};
    return read_unsigned(&out->count, stream, at, count_size) && out->count <= UINT16_MAX;
}

bool clr_tiff_next_directory(uint64_t *offset, clr_tiff_stream *stream)
{
    tag_directory tags;
    return open_directory(&tags, stream, *offset) &&
           read_unsigned(offset, stream, tags.first + tags.count * tags.tag_size, tags.offset_size);
}

unsigned clr_tiff_predictor(clr_tiff_stream *stream)
{
    enum { SHORT = 3 };
    tag_directory tags;
    if (!open_directory(&tags, stream, clr_tiff->CurrentDirOffset(stream->tiff))) return 1;
    for (uint64_t i = 0, at = tags.first, number, type, value; i < tags.count;
         i++, at += tags.tag_size)
        if (read_unsigned(&number, stream, at, 2) && number == CLR_TAG_PREDICTOR &&
            read_unsigned(&type, stream, at + 2, 2) &&
            read_unsigned(&value, stream, at + 4 + tags.offset_size, type == SHORT ? 2 : 4))
            return (unsigned)value;
    return 1;
}
