/* Numbers an image's connected regions. See label.cl. */
#include "base/alloc.h"
#include "ndimage/constants.h"
#include "ndimage/image_call.h"
#include "ndimage/launch.h"
#include "ops/readback.h"

#include <claret/scan.h>

extern const char clr_label_cl[];

enum { FEW_AXES = 3 };
typedef enum label_step { LINK_ROWS, UNITE_ROWS, NUMBER_REGIONS } label_step;

/* Plan and Neighbour, in label.cl. */
typedef struct label_plan {
    int64_t mask_start, links_start, labels_start;
    int64_t count, width, joins_rows;
    int64_t neighbours, outer_axes, extents[CLARET_MAX_DIMS];
} label_plan;

typedef struct label_neighbour {
    int64_t distance, sideways;
    int64_t needs_before, needs_after;
    int64_t has_straight;
} label_neighbour;

typedef struct labelling {
    clr_image_call call;
    label_plan plan;
    claret_array *mask, *links, *labels;
    claret_buffer *neighbours;
} labelling;

/* The neighbour in another row at this place of a structure. */
static label_neighbour neighbour_at(const label_plan *plan, const bool *structure, int64_t place)
{
    int64_t sideways = place % 3 - 1, stride = plan->width;
    label_neighbour n = {.distance = -sideways,
                         .sideways = sideways,
                         .has_straight =
                             sideways && plan->joins_rows && structure[place - sideways]};
    for (int64_t a = plan->outer_axes - 1; a >= 0; a--) {
        place /= 3;
        n.distance -= (place % 3 - 1) * stride;
        n.needs_before |= (int64_t)(place % 3 == 0) << a;
        n.needs_after |= (int64_t)(place % 3 == 2) << a;
        stride *= plan->extents[a];
    }
    return n;
}

static claret_status list_neighbours(labelling *l, const bool *structure)
{
    label_plan *plan = &l->plan;
    int64_t places = 3, stride = plan->width;
    for (int a = 0; structure && a < plan->outer_axes; a++)
        places *= 3;
    for (int64_t place = 0; structure && place < places / 2; place++)
        if (structure[place] != structure[places - 1 - place])
            return clr_fail(CLARET_ERROR_VALUE, "label: the structure is not symmetric");
    plan->joins_rows = !structure || structure[places / 2 - 1];
    label_neighbour *list = clr_alloc_zeroed((size_t)(places / 2 + plan->outer_axes), sizeof *list);
    if (!list) return CLARET_ERROR_MEMORY;
    for (int64_t place = 0; structure && place < places / 2 - 1; place++)
        if (structure[place]) list[plan->neighbours++] = neighbour_at(plan, structure, place);
    for (int64_t a = plan->outer_axes - 1; !structure && a >= 0; stride *= plan->extents[a--])
        list[plan->neighbours++] = (label_neighbour){stride, .needs_before = (int64_t)1 << a};
    claret_status status = clr_constant_buffer(&l->neighbours, l->call.work.queue, list,
                                               (size_t)CLR_MAX(plan->neighbours, 1) * sizeof *list);
    free(list);
    return status;
}

static claret_status run_step(const labelling *l, label_step step)
{
    claret_queue *queue = l->call.work.queue;
    int32_t number = step;
    size_t axes = l->plan.outer_axes <= FEW_AXES ? FEW_AXES : CLARET_MAX_DIMS;
    clr_ndimage_kernel kernel = {.entry = "label_regions",
                                 .sources = {clr_label_cl},
                                 .dtypes = {{"LABEL", l->links->dtype}},
                                 .constants = {{"MOST_AXES", (int64_t)axes}},
                                 .wide_index = clr_needs_wide_index(l->links)};
    clr_argument arguments[] = {
        {.value = &l->plan, .size = offsetof(label_plan, extents) + axes * sizeof(int64_t)},
        {.value = &number, .size = sizeof number},
        {.buffer = l->mask->buffer},
        {.buffer = l->links->buffer, .write = true},
        {.buffer = (l->labels ? l->labels : l->links)->buffer, .write = true},
        {.buffer = l->neighbours}};
    return clr_ndimage_launch_runs(queue, &kernel, l->plan.count, arguments, CLR_COUNT(arguments));
}

static claret_status count_roots(labelling *l, int64_t *count)
{
    clr_work *work = &l->call.work;
    CLR_HOLD(work, claret_cumsum, &l->labels, work->queue, CLR_OP2(work, EQUAL, l->links, 0),
             CLARET_OPTIONS(claret_cumulative_options, .dtype = l->links->dtype));
    l->plan.labels_start = clr_array_first_byte(l->labels);
    if (!count) return CLARET_OK;
    claret_array *last;
    clr_number total;
    CLR_TRY(clr_work_part(&last, work, l->labels, 0, l->plan.count - 1, 1));
    CLR_TRY(clr_read_numbers(&total, last));
    *count = (int64_t)total.integer;
    return CLARET_OK;
}

static claret_status label(labelling *l, int64_t *count, const bool *structure)
{
    clr_image_call *call = &l->call;
    clr_work *work = &call->work;
    CLR_TRY(clr_image_call_check_real(call));
    claret_shape shape = claret_array_shape(call->image);
    label_plan *plan = &l->plan;
    plan->count = clr_shape_count(shape);
    claret_dtype dtype = plan->count < INT32_MAX - 1 ? CLARET_I32 : CLARET_I64;
    if (dtype == CLARET_I64 && !work->queue->device->capabilities.info.int64_atomics)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "label: so large an image needs 64-bit atomics");
    if (!plan->count) return clr_work_empty(&call->output, work, dtype, shape);
    plan->width = shape.ndim ? shape.dims[shape.ndim - 1] : 1;
    for (; plan->outer_axes + 1 < (int64_t)shape.ndim; plan->outer_axes++)
        plan->extents[plan->outer_axes] = shape.dims[plan->outer_axes];
    CLR_TRY(list_neighbours(l, shape.ndim ? structure : NULL));
    l->mask = clr_steps_dense(work, call->image, CLARET_BOOL);
    CLR_TRY(work->status);
    CLR_HOLD(work, clr_array_allocate, &l->links, work->queue, dtype, CLARET_SHAPE(plan->count),
             NULL);
    plan->mask_start = clr_array_first_byte(l->mask);
    plan->links_start = clr_array_first_byte(l->links);
    CLR_TRY(run_step(l, LINK_ROWS));
    if (plan->neighbours) CLR_TRY(run_step(l, UNITE_ROWS));
    CLR_TRY(count_roots(l, count));
    CLR_TRY(run_step(l, NUMBER_REGIONS));
    call->output = clr_steps_reshape(work, l->labels, shape);
    return work->status;
}

claret_status claret_label(claret_array **out, int64_t *count, claret_queue *queue,
                           const claret_array *image, const bool *structure)
{
    CLR_OUTPUT(out);
    if (count) *count = 0;
    labelling l = {0};
    CLR_TRY(clr_image_call_start(&l.call, "label", queue, image, NULL, CLARET_BOUNDARY_CONSTANT));
    clr_steps_note(&l.call.work, label(&l, count, structure));
    claret_buffer_release(l.neighbours);
    return clr_steps_finish(out, &l.call.work, l.call.output);
}
