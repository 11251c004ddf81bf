/* Writes arrays as stacks of TIFF pages, each with tifffile's description of its shape. */
#include "base/alloc.h"
#include "base/file.h"
#include "io/tiff/description.h"
#include "io/tiff/tiff.h"

#include <string.h>
#include <unistd.h>

/* Compressed strips are small, so that threads can share a page and a few rows cost little. */
enum { PLAIN_STRIP_BYTES = 8 << 20, COMPRESSED_STRIP_BYTES = 128 << 10 };

enum {
    USUAL_TAG_BYTES = 256,
    MOST_TAG_BYTES = 2048
}; /* of a page, without and with a description */

typedef struct tiff_writer {
    clr_tiff_stream *stream; /* NULL until the first page */
    char *strip;             /* libtiff changes what it is given to compress */
    size_t strip_capacity;
    clr_layout stack; /* the one that is being written */
    char name[CLR_STACK_NAME_SIZE];
    char description[CLR_DESCRIPTION_SIZE];
    bool is_described;
} tiff_writer;

typedef struct page_plan {
    claret_dtype dtype;
    uint32_t height, width, samples, rows_per_strip;
    size_t row_bytes; /* in memory */
    bool compress;
} page_plan;

/* The last two axes make a page, or the last three where they look like colours. */
static claret_status plan_pages(page_plan *plan, const clr_container_writer *self,
                                const clr_host_array *array)
{
    claret_shape shape = array->shape;
    if (array->dtype > CLARET_C128)
        return clr_fail(CLARET_ERROR_TYPE, "a TIFF file holds numbers, not %s",
                        claret_dtype_name(array->dtype));
    if (self->in_parts && shape.ndim < 3)
        return clr_fail(CLARET_ERROR_VALUE, "a part of a TIFF stack needs three dimensions");
    if (!clr_shape_count((claret_shape){shape.ndim - self->in_parts, shape.dims + self->in_parts}))
        return clr_fail(CLARET_ERROR_VALUE, "a TIFF file cannot hold an empty array");
    int64_t last = shape.ndim ? shape.dims[shape.ndim - 1] : 1;
    bool is_rgb = shape.ndim >= 3U + self->in_parts && (last == 3 || last == 4) &&
                  (array->dtype == CLARET_U8 || array->dtype == CLARET_U16);
    size_t ndim = shape.ndim - is_rgb;
    int64_t width = ndim ? shape.dims[ndim - 1] : 1, height = ndim > 1 ? shape.dims[ndim - 2] : 1;
    if (CLR_MAX(width, height) > INT32_MAX)
        return clr_fail(CLARET_ERROR_LIMIT, "a TIFF page has under 2^31 rows and columns");
    *plan = (page_plan){array->dtype, (uint32_t)height, (uint32_t)width,
                        .samples = is_rgb ? (uint32_t)last : 1};
    plan->row_bytes = (size_t)width * plan->samples * claret_dtype_size(array->dtype);
    /* tifffile takes a stack for one run if it is shorter than the way to the second page's tags,
     * and would then read the first page's tags as data. */
    bool is_stack = self->in_parts || clr_shape_count(shape) > height * width * plan->samples;
    plan->compress =
        self->compress || (is_stack && plan->height * plan->row_bytes < MOST_TAG_BYTES);
    size_t rows = (plan->compress ? COMPRESSED_STRIP_BYTES : PLAIN_STRIP_BYTES) / plan->row_bytes;
    plan->rows_per_strip = (uint32_t)CLR_MAX(1, CLR_MIN(rows, plan->height));
    return CLARET_OK;
}

static bool set_tags(void *tiff, const page_plan *plan)
{
    bool compress = plan->compress;
    enum { UNASSOCIATED_ALPHA = 2 };
    claret_kind kind = claret_dtype_kind(plan->dtype);
    uint32_t bits = kind == CLARET_KIND_BOOL ? 1 : 8 * (uint32_t)claret_dtype_size(plan->dtype);
    bool is_integer = kind == CLARET_KIND_SIGNED || kind == CLARET_KIND_UNSIGNED;
    const uint32_t tags[][2] = {
        {CLR_TAG_WIDTH, plan->width},
        {CLR_TAG_HEIGHT, plan->height},
        {CLR_TAG_BITS, bits},
        {CLR_TAG_SAMPLES, plan->samples},
        {CLR_TAG_SAMPLE_FORMAT, kind == CLARET_KIND_SIGNED    ? CLR_TIFF_SIGNED
                                : kind == CLARET_KIND_FLOAT   ? CLR_TIFF_FLOAT
                                : kind == CLARET_KIND_COMPLEX ? CLR_TIFF_COMPLEX
                                                              : CLR_TIFF_UNSIGNED},
        {CLR_TAG_PHOTOMETRIC, plan->samples > 1 ? CLR_TIFF_RGB : CLR_TIFF_GRAY},
        {CLR_TAG_PLANAR, 1},
        {CLR_TAG_ROWS_PER_STRIP, plan->rows_per_strip},
        {CLR_TAG_COMPRESSION, compress ? CLR_TIFF_DEFLATE : CLR_TIFF_PLAIN}};
    for (size_t i = 0; i < CLR_COUNT(tags); i++)
        if (!clr_tiff->SetField(tiff, tags[i][0], tags[i][1])) return false;
    if (plan->samples == 4 &&
        !clr_tiff->SetField(tiff, CLR_TAG_EXTRA_SAMPLES, 1, &(uint16_t){UNASSOCIATED_ALPHA}))
        return false;
    /* Older readers have no predictor for 64 bits. */
    return !compress || !is_integer || bits > 32 ||
           clr_tiff->SetField(tiff, CLR_TAG_PREDICTOR, CLR_TIFF_DIFFERENCES);
}

/* Gives the number of bytes that the rows take in the file, before compression. */
static size_t copy_rows(char *out, const char *in, const page_plan *plan, size_t rows)
{
    if (plan->dtype != CLARET_BOOL) {
        memcpy(out, in, rows * plan->row_bytes);
        return rows * plan->row_bytes;
    }
    size_t packed = (plan->width + 7) / 8;
    memset(out, 0, rows * packed);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < plan->width; i++)
            if (*in++) ((unsigned char *)out)[row * packed + i / 8] |= 0x80 >> i % 8;
    return rows * packed;
}

static claret_status write_page(const clr_container_writer *self, const page_plan *plan,
                                const char *data)
{
    tiff_writer *writer = self->writer;
    clr_tiff_stream *stream = writer->stream;
    if (!set_tags(stream->tiff, plan) ||
        (!writer->is_described &&
         !(clr_tiff->SetField(stream->tiff, CLR_TAG_DESCRIPTION, writer->description) &&
           clr_tiff->SetField(stream->tiff, CLR_TAG_SOFTWARE, "Claret"))))
        return clr_tiff_failure(stream);
    for (uint32_t row = 0, strip = 0; row < plan->height; row += plan->rows_per_strip, strip++) {
        CLR_TRY(clr_wait_poll(self->wait));
        size_t rows = CLR_MIN(plan->rows_per_strip, plan->height - row),
               bytes = rows * plan->row_bytes;
        char *from = (char *)data + row * plan->row_bytes;
        if (plan->compress || plan->dtype == CLARET_BOOL) {
            CLR_TRY(clr_reserve(&writer->strip, &writer->strip_capacity, bytes, 1));
            bytes = copy_rows(writer->strip, from, plan, rows);
            from = writer->strip;
        }
        if (clr_tiff->WriteEncodedStrip(stream->tiff, strip, from, (int64_t)bytes) < 0)
            return clr_tiff_failure(stream);
    }
    if (!writer->is_described) stream->sought = writer->description;
    writer->is_described = true;
    return clr_tiff->WriteDirectory(stream->tiff) ? CLARET_OK : clr_tiff_failure(stream);
}

/* A stack that came in parts has grown since its description was written. */
static claret_status end_stack(const clr_container_writer *self)
{
    tiff_writer *writer = self->writer;
    if (!self->in_parts || !writer->is_described) return CLARET_OK;
    if (writer->stream->sought) return clr_fail(CLARET_ERROR_IO, "libtiff wrote no description");
    CLR_TRY(clr_tiff_shape_compose(writer->description, clr_layout_shape(&writer->stack),
                                   writer->name));
    size_t length = strlen(writer->description);
    if (pwrite(self->descriptor, writer->description, length, (off_t)writer->stream->found_at) !=
        (ssize_t)length)
        return clr_fail_errno("write", "the description");
    return CLARET_OK;
}

static claret_status begin_stack(const clr_container_writer *self, const clr_host_array *array)
{
    tiff_writer *writer = self->writer;
    if (array->continues && strcmp(writer->name, array->name) != 0)
        return clr_fail(
            CLARET_ERROR_VALUE,
            "the parts of %s must follow one another in a TIFF file; HDF5 takes them in any order",
            *array->name ? array->name : "the unnamed array");
    if (array->continues) {
        writer->stack.shape[0] += array->shape.dims[0];
        return CLARET_OK;
    }
    CLR_TRY(end_stack(self));
    writer->is_described = false;
    snprintf(writer->name, sizeof writer->name, "%s", array->name);
    clr_layout_dense(&writer->stack, array->shape, 1, NULL);
    return clr_tiff_shape_compose(writer->description, array->shape, array->name);
}

static claret_status write_stack(clr_container_writer *self, const clr_host_array *array)
{
    tiff_writer *writer = self->writer;
    page_plan plan;
    CLR_TRY(plan_pages(&plan, self, array));
    size_t page_bytes = plan.height * plan.row_bytes;
    size_t bytes = (size_t)clr_shape_count(array->shape) * claret_dtype_size(array->dtype);
    CLR_TRY(begin_stack(self, array));
    if (!bytes) return CLARET_OK;
    /* Many programs cannot read BigTIFF, so it is only for files that may pass 4 GiB. */
    double most = (double)self->bytes * (1.02 + USUAL_TAG_BYTES / (double)page_bytes);
    if (!writer->stream)
        CLR_TRY(clr_tiff_stream_open(&writer->stream, self->descriptor,
                                     self->in_parts || most > 0xffff0000 ? "wl8" : "wl"));
    for (size_t at = 0; at < bytes; at += page_bytes)
        CLR_TRY(write_page(self, &plan, array->data + at));
    return CLARET_OK;
}

static claret_status finish_tiff(clr_container_writer *self, claret_status status)
{
    tiff_writer *writer = self->writer;
    if (!status && !writer->stream)
        status = clr_fail(CLARET_ERROR_VALUE, "a TIFF file needs at least one page");
    if (!status) status = end_stack(self);
    clr_tiff_stream_close(writer->stream);
    free(writer->strip);
    free(writer);
    return status;
}

claret_status clr_tiff_start(clr_container_writer *writer)
{
    writer->write = write_stack;
    writer->finish = finish_tiff;
    writer->writer = clr_alloc_zeroed(1, sizeof(tiff_writer));
    return writer->writer ? CLARET_OK : CLARET_ERROR_MEMORY;
}
