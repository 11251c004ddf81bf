/* Solves for the coordinates at which one region's elements lie in another. */
#include "graph/plan/regions.h"

#include "base/alloc.h"

#include <string.h>

int64_t clr_domain_count(const clr_domain *domain, uint64_t axes)
{
    int64_t count = 1;
    for (int axis = 0; axis < domain->ndim; axis++)
        if (axes >> axis & 1) count *= domain->extents[axis];
    return count;
}

bool clr_same_extents(const clr_domain *a, const clr_domain *b)
{
    return a->ndim == b->ndim && !memcmp(a->extents, b->extents, a->ndim * sizeof *a->extents);
}

bool clr_same_address(const clr_address *a, const clr_address *b, int ndim)
{
    return a->offset == b->offset && !memcmp(a->strides, b->strides, ndim * sizeof *a->strides);
}

void clr_bounds_whole(clr_bounds *bounds, const clr_domain *domain)
{
    for (int axis = 0; axis < domain->ndim; axis++) {
        bounds->low[axis] = 0;
        bounds->high[axis] = domain->extents[axis];
    }
}

static int64_t low_of(clr_region region, int axis)
{
    return region.bounds ? region.bounds->low[axis] : 0;
}

static int64_t length_of(clr_region region, int axis)
{
    return region.bounds ? region.bounds->high[axis] - region.bounds->low[axis]
                         : region.domain->extents[axis];
}

/* An axis along which the region has one element, or does not move, has no stride. */
static int64_t stride_of(clr_region region, int axis)
{
    return length_of(region, axis) > 1 ? region.address->strides[axis] : 0;
}

static int64_t first_byte(clr_region region)
{
    int64_t first = region.address->offset;
    for (int axis = 0; region.bounds && axis < region.domain->ndim; axis++)
        first += region.bounds->low[axis] * region.address->strides[axis];
    return first;
}

clr_span clr_region_span(clr_region region)
{
    int64_t first = first_byte(region);
    clr_span span = {first, first + region.item};
    for (int axis = 0; axis < region.domain->ndim; axis++) {
        int64_t reach = stride_of(region, axis) * (length_of(region, axis) - 1);
        *(reach < 0 ? &span.low : &span.high) += reach;
    }
    return span;
}

static void layout_of(clr_layout *layout, clr_region region)
{
    layout->ndim = 0;
    layout->item = region.item;
    layout->offset = first_byte(region);
    for (int axis = 0; axis < region.domain->ndim && layout->ndim < CLARET_MAX_DIMS; axis++) {
        if (!stride_of(region, axis)) continue;
        layout->shape[layout->ndim] = length_of(region, axis);
        layout->strides[layout->ndim++] = stride_of(region, axis);
    }
}

bool clr_regions_overlap(clr_region a, clr_region b)
{
    clr_layout x, y;
    layout_of(&x, a);
    layout_of(&y, b);
    return clr_layout_may_overlap(&x, &y, 0) && clr_layout_may_overlap(&y, &x, 0);
}

bool clr_region_overlaps_itself(clr_region region)
{
    clr_layout layout;
    layout_of(&layout, region);
    return clr_layout_may_self_overlap(&layout);
}

/* The axis with the longest stride that is below `above`, and that divides `multiple`; or -1. */
static int longest_axis(clr_region region, int64_t above, int64_t multiple)
{
    int found = -1;
    int64_t longest = 0;
    for (int axis = 0; axis < region.domain->ndim; axis++) {
        int64_t stride = llabs(stride_of(region, axis));
        if (stride <= longest || stride >= above || multiple % stride) continue;
        found = axis;
        longest = stride;
    }
    return found;
}

/* A written region does not overlap itself, so its longest strides can be taken first. */
static bool find_element(int64_t *coordinates, int64_t byte, clr_region written)
{
    int64_t rest = byte - clr_region_span(written).low, stride = INT64_MAX;
    memset(coordinates, 0, written.domain->ndim * sizeof *coordinates);
    for (int axis; rest >= 0 && (axis = longest_axis(written, stride, 0)) >= 0;) {
        stride = llabs(stride_of(written, axis));
        int64_t steps = rest / stride, last = written.domain->extents[axis] - 1;
        if (steps > last) return false;
        coordinates[axis] = stride_of(written, axis) > 0 ? steps : last - steps;
        rest -= steps * stride;
    }
    return !rest;
}

bool clr_region_locate(clr_index_map *out, clr_region read, clr_region written)
{
    if (!find_element(out->start, first_byte(read), written)) return false;
    int64_t least[CLR_MOST_AXES], most[CLR_MOST_AXES];
    memcpy(least, out->start, written.domain->ndim * sizeof *least);
    memcpy(most, out->start, written.domain->ndim * sizeof *most);
    for (int own = 0; own < read.domain->ndim; own++) {
        int64_t stride = stride_of(read, own);
        out->axes[own] = 0;
        out->steps[own] = 0;
        if (!stride) continue;
        int axis = longest_axis(written, INT64_MAX, stride);
        if (axis < 0) return false;
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the axis that was found moves. */
        int64_t step = stride / stride_of(written, axis);
        *(step < 0 ? &least[axis] : &most[axis]) += step * (length_of(read, own) - 1);
        if (least[axis] < 0 || most[axis] >= written.domain->extents[axis]) return false;
        out->axes[own] = (int8_t)axis;
        out->steps[own] = step;
        out->start[axis] -= step * low_of(read, own);
    }
    return true;
}

void clr_address_compose(clr_address *out, const clr_domain *reader, const clr_index_map *map,
                         const clr_domain *writer, const clr_address *address)
{
    out->offset = address->offset;
    for (int axis = 0; axis < writer->ndim; axis++)
        out->offset += map->start[axis] * address->strides[axis];
    for (int own = 0; own < reader->ndim; own++)
        out->strides[own] =
            map->steps[own] ? map->steps[own] * address->strides[map->axes[own]] : 0;
}

static bool add_stride(clr_frame *frame, int64_t stride)
{
    int place = 0;
    while (place < frame->count && frame->strides[place] > stride)
        place++;
    if (!stride || (place < frame->count && frame->strides[place] == stride)) return true;
    if (frame->count == CLR_MOST_AXES) return false;
    memmove(frame->strides + place + 1, frame->strides + place,
            (frame->count++ - place) * sizeof stride);
    frame->strides[place] = stride;
    return true;
}

bool clr_frame_add(clr_frame *frame, clr_region region)
{
    for (int axis = 0; axis < region.domain->ndim; axis++)
        if (!add_stride(frame, llabs(stride_of(region, axis)))) return false;
    return add_stride(frame, region.item);
}

bool clr_frame_cover(clr_domain *domain, clr_address *address, const clr_frame *frame,
                     int64_t bytes)
{
    domain->ndim = 0;
    domain->reduced = 0;
    address->offset = 0;
    for (int level = 0; level < frame->count; bytes = frame->strides[level++]) {
        if (bytes % frame->strides[level]) return false;
        if (bytes == frame->strides[level]) continue;
        domain->extents[domain->ndim] = bytes / frame->strides[level];
        address->strides[domain->ndim++] = frame->strides[level];
    }
    return true;
}

/* A region as a box in a frame, where each of its axes runs along one level. */
typedef struct framed {
    int64_t low[CLR_MOST_AXES], length[CLR_MOST_AXES], rest;
    int axes[CLR_MOST_AXES];
} framed;

/* False if the region runs from one row of the frame into the next. */
static bool place_in_frame(framed *out, const clr_frame *frame, clr_region region)
{
    out->rest = clr_region_span(region).low;
    for (int level = 0; level < frame->count; level++) {
        out->low[level] = out->rest / frame->strides[level];
        out->rest %= frame->strides[level];
        out->length[level] = 1;
        out->axes[level] = -1;
        for (int axis = 0; axis < region.domain->ndim; axis++) {
            if (llabs(stride_of(region, axis)) != frame->strides[level]) continue;
            if (out->axes[level] >= 0) return false;
            out->axes[level] = axis;
            out->length[level] = length_of(region, axis);
        }
    }
    int64_t reach = region.item;
    for (int level = frame->count; level-- > 0;) {
        if (reach > frame->strides[level]) return false;
        reach += (out->low[level] + out->length[level] - 1) * frame->strides[level];
    }
    return !out->rest;
}

clr_intersection clr_region_intersect(clr_bounds *out, clr_region read, clr_region written)
{
    if (!clr_regions_overlap(read, written)) return CLR_APART;
    clr_frame frame = {0};
    framed own, other;
    if (read.item != written.item || !clr_frame_add(&frame, read) ||
        !clr_frame_add(&frame, written) || !place_in_frame(&own, &frame, read) ||
        !place_in_frame(&other, &frame, written))
        return CLR_IRREGULAR;
    for (int axis = 0; axis < read.domain->ndim; axis++) {
        out->low[axis] = low_of(read, axis);
        out->high[axis] = out->low[axis] + length_of(read, axis);
    }
    for (int level = 0; level < frame.count; level++) {
        int64_t below = CLR_MAX(other.low[level] - own.low[level], 0);
        int64_t above =
            CLR_MAX(own.low[level] + own.length[level] - other.low[level] - other.length[level], 0);
        if (below + above >= own.length[level]) return CLR_APART;
        int axis = own.axes[level];
        if (axis < 0) continue;
        bool is_forward = stride_of(read, axis) > 0;
        out->low[axis] += is_forward ? below : above;
        out->high[axis] -= is_forward ? above : below;
    }
    return CLR_IN_A_BOX;
}
