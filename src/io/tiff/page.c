/* Reads a page's tags, checks them against the file's size, and decodes its strips and tiles. */
#include "io/tiff/page.h"

#include "array/layout.h"
#include "base/alloc.h"
#include "io/tiff/directory.h"

#include <inttypes.h>
#include <string.h>

static uint16_t short_tag(const clr_tiff_stream *stream, uint32_t tag)
{
    uint16_t value = 0;
    clr_tiff->GetFieldDefaulted(stream->tiff, tag, &value);
    return value;
}

static uint32_t long_tag(const clr_tiff_stream *stream, uint32_t tag)
{
    uint32_t value = 0;
    clr_tiff->GetFieldDefaulted(stream->tiff, tag, &value);
    return value;
}

claret_status clr_tiff_turn_to(clr_tiff_stream *stream, uint64_t directory)
{
    if (clr_tiff->CurrentDirOffset(stream->tiff) != directory &&
        !clr_tiff->SetSubDirectory(stream->tiff, directory))
        return clr_tiff_failure(stream);
    /* libtiff complains of tags that it then does without. */
    *stream->complaint = '\0';
    if (short_tag(stream, CLR_TAG_COMPRESSION) == CLR_TIFF_JPEG &&
        short_tag(stream, CLR_TAG_PHOTOMETRIC) == CLR_TIFF_YCBCR)
        clr_tiff->SetField(stream->tiff, CLR_TAG_JPEG_COLORS, 1 /* as RGB */);
    return CLARET_OK;
}

static claret_dtype dtype_of_samples(unsigned format, unsigned bits)
{
    if (format == CLR_TIFF_FLOAT)
        return bits == 16 ? CLARET_F16 : bits == 32 ? CLARET_F32 : bits == 64 ? CLARET_F64 : 0;
    if (format == CLR_TIFF_COMPLEX) return bits == 64 ? CLARET_C64 : bits == 128 ? CLARET_C128 : 0;
    if (format > CLR_TIFF_UNDEFINED || !bits || (bits > 32 && bits != 64)) return 0;
    if (bits == 1) return CLARET_BOOL;
    return (format == CLR_TIFF_SIGNED ? CLARET_I8 : CLARET_U8) + (bits > 8) + (bits > 16) +
           (bits > 32);
}

static const char *compression_name(unsigned code)
{
    switch (code) {
    case 6:
    case CLR_TIFF_JPEG: return "JPEG";
    case CLR_TIFF_DEFLATE:
    case 32946: return "deflate";
    case 33003:
    case 33005:
    case 34712: return "JPEG 2000";
    case 34661: return "JBIG";
    case 34887: return "LERC";
    case 34925: return "LZMA";
    case 34933: return "PNG";
    case 34934: return "JPEG XR";
    case 50000: return "zstd";
    case 50001: return "WebP";
    case 50002:
    case 52546: return "JPEG XL";
    default: return "unknown";
    }
}

static claret_status check_encoding(const clr_tiff_page *page, const clr_tiff_stream *stream)
{
    uint16_t compression = short_tag(stream, CLR_TAG_COMPRESSION), across = 1, down = 1;
    if (!page->dtype)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "no dtype has samples of format %u and %u bits",
                        short_tag(stream, CLR_TAG_SAMPLE_FORMAT), page->bits);
    if (!clr_tiff->IsCODECConfigured(compression))
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "this libtiff lacks its compression, %s (%u)",
                        compression_name(compression), compression);
    if (long_tag(stream, CLR_TAG_DEPTH) > 1)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "a page with a depth cannot be read");
    if (short_tag(stream, CLR_TAG_PHOTOMETRIC) == CLR_TIFF_YCBCR &&
        (compression != CLR_TIFF_JPEG || page->dims[CLR_PAGE_PLANES] > 1))
        clr_tiff->GetFieldDefaulted(stream->tiff, CLR_TAG_SUBSAMPLING, &across, &down);
    if (across == 1 && down == 1) return CLARET_OK;
    return clr_fail(CLARET_ERROR_UNSUPPORTED, "subsampled colours can be read only from JPEG");
}

static uint64_t packed_row_bytes(const clr_tiff_page *page)
{
    return ((uint64_t)(page->block[CLR_PAGE_COLUMNS] * page->block[CLR_PAGE_SAMPLES]) * page->bits +
            7) /
           8;
}

static bool is_packed(const clr_tiff_page *page)
{
    return page->bits != 8 * claret_dtype_size(page->dtype);
}

static claret_status check_predictor(clr_tiff_page *page, clr_tiff_stream *stream)
{
    enum { LZW = 5, PACK_BITS = 32773, OLD_DEFLATE = 32946, LZMA = 34925, ZSTD = 50000 };
    uint16_t code = short_tag(stream, CLR_TAG_COMPRESSION);
    unsigned predictor = code == CLR_TIFF_PLAIN ? 1 : clr_tiff_predictor(stream);
    bool takes_one = code == LZW || code == CLR_TIFF_DEFLATE || code == OLD_DEFLATE ||
                     code == LZMA || code == ZSTD;
    page->has_differences = predictor == CLR_TIFF_DIFFERENCES && takes_one && !is_packed(page) &&
                            page->dtype <= CLARET_F64 && page->dims[CLR_PAGE_SAMPLES] == 1;
    if (predictor == 1 || code != PACK_BITS) return CLARET_OK;
    return clr_fail(
        CLARET_ERROR_UNSUPPORTED,
        "it has PackBits with a predictor, which some programs apply and others ignore");
}

/* Checks that the file has all of the page's data, and notes whether it is one plain run. */
static claret_status locate_data(clr_tiff_page *page, clr_tiff_stream *stream)
{
    const uint64_t *offsets = NULL, *lengths = NULL;
    if (!clr_tiff->GetField(stream->tiff, CLR_TAG_STRIP_OFFSETS, &offsets) || !offsets ||
        !clr_tiff->GetField(stream->tiff, CLR_TAG_STRIP_BYTES, &lengths) || !lengths)
        return clr_tiff_failure(stream);
    uint32_t count =
        (page->is_tiled ? clr_tiff->NumberOfTiles : clr_tiff->NumberOfStrips)(stream->tiff);
    bool is_stored = short_tag(stream, CLR_TAG_COMPRESSION) == CLR_TIFF_PLAIN;
    bool is_plain = is_stored && !page->is_tiled && !is_packed(page) &&
                    short_tag(stream, CLR_TAG_FILL_ORDER) == 1;
    int64_t height = page->dims[CLR_PAGE_ROWS], rows = page->block[CLR_PAGE_ROWS], row = 0;
    uint64_t end = count ? *offsets : 0;
    for (uint32_t i = 0; i < count; i++, row = row + rows < height ? row + rows : 0) {
        uint64_t needed = !is_stored
                              ? lengths[i]
                              : (uint64_t)(page->is_tiled ? rows : CLR_MIN(rows, height - row)) *
                                    packed_row_bytes(page);
        if (!offsets[i] || !lengths[i] || lengths[i] < needed)
            return clr_fail(CLARET_ERROR_FORMAT,
                            "the TIFF file is damaged or truncated: it lacks data");
        if (offsets[i] > stream->size || needed > stream->size - offsets[i])
            return clr_fail(CLARET_ERROR_FORMAT,
                            "the TIFF file is truncated: it has %" PRIu64
                            " bytes, and needs %" PRIu64 " from byte %" PRIu64 " on",
                            stream->size, needed, offsets[i]);
        is_plain &= offsets[i] == end;
        end += needed;
    }
    if (is_plain && count) page->plain_from = *offsets;
    return CLARET_OK;
}

claret_status clr_tiff_describe(clr_tiff_page *page, clr_tiff_stream *stream)
{
    enum { REDUCED_IMAGE = 1, MASK = 4, SEPARATE_PLANES = 2 };
    int64_t samples = short_tag(stream, CLR_TAG_SAMPLES);
    int64_t height = long_tag(stream, CLR_TAG_HEIGHT), width = long_tag(stream, CLR_TAG_WIDTH);
    bool is_planar = short_tag(stream, CLR_TAG_PLANAR) == SEPARATE_PLANES;
    bool is_tiled = clr_tiff->IsTiled(stream->tiff);
    *page = (clr_tiff_page){
        .directory = clr_tiff->CurrentDirOffset(stream->tiff),
        .dims = {is_planar ? samples : 1, height, width, is_planar ? 1 : samples},
        .block = {1,
                  is_tiled ? long_tag(stream, CLR_TAG_TILE_HEIGHT)
                           : CLR_MIN(height, long_tag(stream, CLR_TAG_ROWS_PER_STRIP)),
                  is_tiled ? long_tag(stream, CLR_TAG_TILE_WIDTH) : width, is_planar ? 1 : samples},
        .bits = short_tag(stream, CLR_TAG_BITS),
        .is_tiled = is_tiled,
        .is_thumbnail = long_tag(stream, CLR_TAG_SUBFILE_TYPE) & (REDUCED_IMAGE | MASK)};
    page->dtype = dtype_of_samples(short_tag(stream, CLR_TAG_SAMPLE_FORMAT), page->bits);
    claret_shape shape = {CLR_PAGE_AXES, page->dims}, block = {CLR_PAGE_AXES, page->block};
    /* Their bits are counted too. */
    CLR_TRY(clr_shape_check(shape, UINT8_MAX));
    CLR_TRY(clr_shape_check(block, UINT8_MAX));
    if (!clr_shape_count(shape) || !clr_shape_count(block))
        return clr_fail(CLARET_ERROR_FORMAT, "the TIFF file is damaged: a size is zero");
    CLR_TRY(check_encoding(page, stream));
    CLR_TRY(check_predictor(page, stream));
    return locate_data(page, stream);
}

static uint32_t packed_sample(const unsigned char *row, uint64_t index, unsigned bits)
{
    const unsigned char *at = row + index * bits / 8;
    /* libtiff has put these in the host's order. The others run from each byte's highest bit. */
    if (bits == 24) return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16;
    unsigned end = (unsigned)(index * bits % 8) + bits, taken = 0;
    uint64_t word = 0;
    for (; taken < end; taken += 8)
        word = word << 8 | *at++;
    return (uint32_t)(word >> (taken - end) & ((1ULL << bits) - 1));
}

/* Widens the samples where they are. It goes backwards, so that none is overwritten unread. */
static void unpack_rows(const clr_tiff_page *page, char *data, uint64_t rows)
{
    uint64_t width = (uint64_t)(page->block[CLR_PAGE_COLUMNS] * page->block[CLR_PAGE_SAMPLES]);
    size_t item = claret_dtype_size(page->dtype);
    unsigned bits = page->bits;
    uint32_t sign = claret_dtype_kind(page->dtype) == CLARET_KIND_SIGNED ? 1U << (bits - 1) : 0;
    while (rows--) {
        const unsigned char *packed = (unsigned char *)data + rows * packed_row_bytes(page);
        char *out = data + rows * width * item;
        for (uint64_t i = width; bits == 1 && i--;)
            out[i] = (char)(packed[i / 8] >> (7 - i % 8) & 1);
        for (uint64_t i = width; bits > 1 && i--;) {
            uint32_t value = (packed_sample(packed, i, bits) ^ sign) - sign;
            if (item == 1) out[i] = (char)value;
            if (item == 2) memcpy(out + 2 * i, &(uint16_t){(uint16_t)value}, 2);
            if (item == 4) memcpy(out + 4 * i, &value, 4);
        }
    }
}

#define SUM_EACH(bits)                                                                             \
    for (uint##bits##_t sum = 0, next; row < end; row += sizeof sum) {                             \
        memcpy(&next, row, sizeof next);                                                           \
        sum += next;                                                                               \
        memcpy(row, &sum, sizeof sum);                                                             \
    }

/* libtiff's loop goes through memory for each sum, and takes half as long as inflating does. */
static void sum_differences(char *row, const char *end, size_t item)
{
    if (item == 1) SUM_EACH(8)
    if (item == 2) SUM_EACH(16)
    if (item == 4) SUM_EACH(32)
    if (item == 8) SUM_EACH(64)
}

claret_status clr_tiff_decode(clr_tiff_stream *stream, const clr_tiff_page *page,
                              const int64_t *corner, char *into, size_t bytes)
{
    CLR_TRY(clr_tiff_turn_to(stream, page->directory));
    if (page->has_differences && !clr_tiff->SetField(stream->tiff, CLR_TAG_PREDICTOR, 1))
        return clr_tiff_failure(stream);
    int64_t number = 0;
    for (size_t axis = 0; axis < CLR_PAGE_SAMPLES; axis++)
        number = number * ((page->dims[axis] - 1) / page->block[axis] + 1) +
                 corner[axis] / page->block[axis];
    uint64_t row_bytes = (uint64_t)(page->block[CLR_PAGE_COLUMNS] * page->block[CLR_PAGE_SAMPLES]) *
                         claret_dtype_size(page->dtype);
    uint64_t rows = bytes / row_bytes;
    /* A tile of one row is cut short at the page's right edge. */
    int64_t stored = (int64_t)(rows ? rows * packed_row_bytes(page) : bytes);
    if (!rows && is_packed(page))
        return clr_fail(CLARET_ERROR_FORMAT, "the TIFF file is damaged: its tiles have one row");
    int64_t got = (page->is_tiled ? clr_tiff->ReadEncodedTile : clr_tiff->ReadEncodedStrip)(
        stream->tiff, (uint32_t)number, into, stored);
    if (got != stored || stream->has_lost_data) return clr_tiff_failure(stream);
    for (size_t at = 0; page->has_differences && at < bytes; at += row_bytes)
        sum_differences(into + at, into + CLR_MIN(at + row_bytes, bytes),
                        claret_dtype_size(page->dtype));
    if (is_packed(page)) unpack_rows(page, into, rows);
    return CLARET_OK;
}
