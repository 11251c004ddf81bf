/* Mapping views, buffers and images for the host, and giving them back. */
#include "array/array.h"
#include "base/alloc.h"
#include "memory/transfer/pinned.h"
#include "ops/transfer/image_region.h"
#include "runtime/deferral.h"

struct claret_mapping {
    clr_refs refs;
    claret_mapping_info info;
    clr_layout layout; /* its offset is from `start` */
    claret_queue *queue;
    claret_buffer *buffer;
    cl_mem image; /* NULL when it maps the bytes of the buffer's root */
    cl_map_flags flags;
    clr_mapped range;
    bool is_listed;
    clr_pinned_range pinned;
    atomic_bool is_open;
    char *start; /* what the driver gave */
    size_t row_pitch, slice_pitch;
};

static cl_mem id_of(const claret_mapping *m)
{
    return m->image ? m->image : m->buffer->root->block.id;
}

static cl_int enqueue_map(const void *details, cl_command_queue queue, cl_event *event)
{
    claret_mapping *m = (claret_mapping *)details;
    const clr_box *box = &m->range.box;
    cl_int code;
    void *start =
        m->image
            ? clr_cl.EnqueueMapImage(queue, m->image, CL_FALSE, m->flags, box->origin, box->extent,
                                     &m->row_pitch, &m->slice_pitch, 0, NULL, event, &code)
            : clr_cl.EnqueueMapBuffer(queue, id_of(m), CL_FALSE, m->flags, box->origin[0],
                                      box->extent[0], 0, NULL, event, &code);
    m->start = code ? NULL : start;
    return code;
}

typedef struct unmap {
    cl_mem id;
    void *start;
} unmap;

static cl_int enqueue_unmap(const void *details, cl_command_queue queue, cl_event *event)
{
    const unmap *u = details;
    return clr_cl.EnqueueUnmapMemObject(queue, u->id, u->start, 0, NULL, event);
}

/* The wait list goes to a barrier, so that its failure cannot leave the memory mapped. */
static claret_status submit_unmap(claret_mapping *m, const claret_command_options *options)
{
    if (options->after.count)
        CLR_TRY(claret_queue_barrier(
            m->queue, CLARET_OPTIONS(claret_command_options, .after = options->after)));
    if (!m->start) return clr_submit_nothing(m->queue, (claret_events){0}, options->event);
    clr_command command = {.action = "unmap memory",
                           .name = "unmap",
                           .accesses = &(clr_access){&m->buffer->resource, m->range.write},
                           .access_count = 1,
                           .enqueue = enqueue_unmap,
                           .details = &(unmap){id_of(m), m->start},
                           .details_size = sizeof(unmap),
                           .unmaps = true,
                           .maps = true,
                           .event = options->event};
    return clr_submit(m->queue, &command);
}

static void unlist_mapping(claret_mapping *m)
{
    if (m->is_listed) clr_mapped_remove(&m->range, &m->buffer->resource);
    m->is_listed = false;
    clr_pinned_range_remove(&m->pinned);
    m->info.data = NULL;
}

claret_status claret_mapping_unmap(claret_mapping *mapping, const claret_command_options *options)
{
    claret_command_options given;
    CLR_TRY(clr_command_options_read(&given, options));
    CLR_REQUIRE(mapping);
    if (!atomic_exchange(&mapping->is_open, false))
        return clr_fail(CLARET_ERROR_VALUE, "the memory has already been unmapped");
    claret_status status = submit_unmap(mapping, &given);
    if (status)
        mapping->is_open = true;
    else
        unlist_mapping(mapping);
    return status;
}

claret_mapping *claret_mapping_retain(claret_mapping *mapping)
{
    if (mapping) clr_refs_add(&mapping->refs);
    return mapping;
}

/* After a failure what was written may be lost, which the memory's next user must hear. */
static void unmap_quietly(claret_mapping *m)
{
    clr_error_detail saved;
    clr_error_save(&saved);
    clr_failure *failure = clr_failure_capture(submit_unmap(m, &(claret_command_options){0}));
    clr_error_restore(&saved);
    if (!failure) return;
    pthread_mutex_lock(&m->buffer->resource.context->submit_lock);
    if (m->range.write) clr_usage_set_failure(m->buffer->resource.root->usage, failure);
    pthread_mutex_unlock(&m->buffer->resource.context->submit_lock);
    clr_failure_release(failure);
}

void claret_mapping_release(claret_mapping *mapping)
{
    if (!mapping || clr_forked || !clr_refs_drop(&mapping->refs)) return;
    if (mapping->is_open) unmap_quietly(mapping);
    unlist_mapping(mapping);
    claret_buffer_release(mapping->buffer);
    claret_queue_release(mapping->queue);
    free(mapping);
}

const claret_mapping_info *claret_mapping_describe(const claret_mapping *mapping)
{
    return &mapping->info;
}

/* What is to be mapped. */
typedef struct map_request {
    claret_queue *queue;
    claret_buffer *buffer;
    cl_mem image;
    clr_box box;
    claret_dtype dtype;
    clr_layout layout;
    claret_access access;
} map_request;

static claret_status create_mapping(claret_mapping **out, const map_request *request)
{
    /* In the order of claret_access. */
    static const cl_map_flags flags[] = {CL_MAP_READ | CL_MAP_WRITE, CL_MAP_READ, CL_MAP_WRITE,
                                         CL_MAP_WRITE_INVALIDATE_REGION};
    CLR_TRY(clr_check_fork());
    if ((unsigned)request->access >= CLR_COUNT(flags))
        return clr_fail(CLARET_ERROR_VALUE, "%d is not an access", (int)request->access);
    claret_mapping *m = *out = clr_alloc_zeroed(1, sizeof *m);
    if (!m) return CLARET_ERROR_MEMORY;
    atomic_init(&m->refs, 1);
    atomic_init(&m->is_open, true);
    m->layout = request->layout;
    m->queue = claret_queue_retain(request->queue);
    m->buffer = claret_buffer_retain(request->buffer);
    m->image = request->image;
    m->flags = flags[request->access];
    m->range = (clr_mapped){.box = request->box, .write = request->access != CLARET_ACCESS_READ};
    m->info = (claret_mapping_info){NULL, request->dtype, clr_layout_shape(&m->layout),
                                    m->layout.strides, m->range.write};
    return CLARET_OK;
}

static claret_status submit_map(claret_mapping *m, const claret_transfer_options *options)
{
    /* Earlier work must come first, as if it had been submitted when it was recorded. */
    CLR_TRY(clr_settle(&m->buffer->resource, m->queue, true));
    CLR_TRY(clr_mapped_add(&m->range, &m->buffer->resource));
    m->is_listed = true;
    clr_command command = {.action = "map memory",
                           .name = "map",
                           .accesses = &(clr_access){&m->buffer->resource, m->range.write},
                           .access_count = 1,
                           .enqueue = enqueue_map,
                           .details = m,
                           .maps = true};
    CLR_TRY(clr_submit_with_host(m->queue, &command, options));
    m->info.data = m->start + m->layout.offset;
    if (!m->image && m->buffer->root->block.kind == CLARET_MEMORY_PINNED)
        clr_pinned_range_add(&m->pinned, m->start, m->range.box.extent[0]);
    return CLARET_OK;
}

static claret_status map_box(claret_mapping **out, const map_request *request,
                             claret_transfer_options *options)
{
    claret_mapping *m;
    CLR_TRY(create_mapping(&m, request));
    options->no_wait = false;
    claret_status status = clr_shape_count(m->info.shape)
                               ? submit_map(m, options)
                               : clr_transfer_nothing(request->queue, options);
    if (status)
        claret_mapping_release(m);
    else
        *out = m;
    return status;
}

/* The driver maps the whole span, so gaps between the elements must be fetched and kept. */
static claret_status map_elements(claret_mapping **out, map_request *request,
                                  claret_transfer_options *options)
{
    clr_span span = clr_layout_span(&request->layout);
    request->box =
        (clr_box){{request->buffer->origin + (size_t)span.low}, {span.high - span.low, 1, 1}};
    request->layout.offset -= span.low;
    if (request->access == CLARET_ACCESS_OVERWRITE &&
        clr_shape_count(clr_layout_shape(&request->layout)) * request->layout.item !=
            span.high - span.low)
        request->access = CLARET_ACCESS_WRITE;
    return map_box(out, request, options);
}

claret_status claret_array_map(claret_mapping **out, const claret_array *array,
                               claret_access access, const claret_command_options *options)
{
    claret_transfer_options given;
    CLR_OUTPUT(out);
    CLR_TRY(clr_copy_options_read(&given, options));
    CLR_REQUIRE(array);
    if (access != CLARET_ACCESS_READ) CLR_TRY(clr_array_check_target(array, CLARET_SHAPE_0D));
    map_request request = {array->queue, array->buffer, .dtype = array->dtype, array->layout,
                           access};
    const clr_dtype_info *element = clr_dtype(array->dtype);
    if (element->kind == CLARET_KIND_VECTOR) {
        request.dtype = element->fields[0].dtype;
        request.layout.item = (int64_t)claret_dtype_size(request.dtype);
        CLR_TRY(
            clr_layout_append(&request.layout, (int64_t)element->field_count, request.layout.item));
    }
    return map_elements(out, &request, &given);
}

claret_status claret_buffer_map(claret_mapping **out, claret_buffer *buffer, claret_queue *queue,
                                size_t offset, size_t bytes, claret_access access,
                                const claret_command_options *options)
{
    claret_transfer_options given;
    CLR_OUTPUT(out);
    CLR_TRY(clr_copy_options_read(&given, options));
    CLR_REQUIRE(buffer);
    CLR_REQUIRE(queue);
    CLR_TRY(clr_buffer_check_range(buffer, offset, bytes));
    map_request request = {queue, buffer, .dtype = CLARET_U8, .access = access};
    clr_layout_dense(&request.layout, CLARET_SHAPE((int64_t)bytes), 1, NULL);
    request.layout.offset = (int64_t)offset;
    return map_elements(out, &request, &given);
}

static void take_pitches(claret_mapping *m, claret_image_kind kind)
{
    int64_t *strides = m->layout.strides;
    if (m->layout.ndim > 1) strides[m->layout.ndim - 2] = (int64_t)m->row_pitch;
    if ((m->layout.ndim == 3 || kind == CLARET_IMAGE_1D_ARRAY) && m->slice_pitch)
        strides[0] = (int64_t)m->slice_pitch;
}

claret_status claret_image_map(claret_mapping **out, claret_image *image, claret_queue *queue,
                               const claret_region *region, claret_access access,
                               const claret_command_options *options)
{
    claret_transfer_options given;
    CLR_OUTPUT(out);
    CLR_TRY(clr_copy_options_read(&given, options));
    CLR_REQUIRE(image);
    CLR_REQUIRE(queue);
    clr_patch patch;
    CLR_TRY(clr_patch_checked(&patch, image, region));
    map_request request = {queue, image->memory, .box = patch.box, .access = access};
    CLR_TRY(claret_image_format_dtype(&request.dtype, image->format));
    clr_layout_dense(&request.layout, clr_patch_shape(&patch), (int64_t)image->pixel_bytes, NULL);
    if (image->kind == CLARET_IMAGE_1D_BUFFER) { /* as bytes, like the buffer's other mappings */
        request.layout.offset = (int64_t)(patch.box.origin[0] * image->pixel_bytes);
        return map_elements(out, &request, &given);
    }
    request.image = clr_image_id(image);
    CLR_TRY(map_box(out, &request, &given));
    if ((*out)->start) take_pitches(*out, image->kind);
    return CLARET_OK;
}
