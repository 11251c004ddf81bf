/* The least box that holds each label. See label_boxes.cl. */
#include "base/alloc.h"
#include "ndimage/image_call.h"
#include "ndimage/launch.h"

#include <claret/ops.h>

extern const char clr_label_boxes_cl[];

enum { PLAN_HEAD_WORDS = 4 };

static claret_status widen_boxes(claret_queue *queue, claret_array *boxes,
                                 const claret_array *labels)
{
    int ndim = labels->layout.ndim;
    /* Plan, in label_boxes.cl. */
    int64_t plan[PLAN_HEAD_WORDS + CLARET_MAX_DIMS] = {
        clr_array_first_byte(labels), clr_array_first_byte(boxes), claret_array_size(labels),
        boxes->layout.shape[0]};
    for (int a = 0; a < ndim; a++)
        plan[PLAN_HEAD_WORDS + a] = labels->layout.shape[a];
    clr_ndimage_kernel kernel = {.entry = "widen_label_boxes",
                                 .sources = {clr_label_boxes_cl},
                                 .dtypes = {{"LABEL", labels->dtype}},
                                 .constants = {{"AXES", ndim}},
                                 .wide_index = clr_needs_wide_index(labels)};
    clr_argument arguments[] = {
        {.value = plan, .size = (size_t)(PLAN_HEAD_WORDS + ndim) * sizeof *plan},
        {.buffer = labels->buffer},
        {.buffer = boxes->buffer, .write = true}};
    return clr_ndimage_launch_runs(queue, &kernel, claret_array_size(labels), arguments,
                                   CLR_COUNT(arguments));
}

claret_status claret_label_boxes(claret_array **out, claret_queue *queue,
                                 const claret_array *labels, int64_t count)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue, CLARET_ARRAYS((claret_array *)labels), "find_objects"));
    if (clr_is_inexact(labels->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "labels are integers, not %s",
                        claret_dtype_name(labels->dtype));
    int ndim = labels->layout.ndim;
    for (int a = 0; a < ndim; a++)
        if (labels->layout.shape[a] >= INT32_MAX)
            return clr_fail(CLARET_ERROR_LIMIT, "find_objects: axis %d is too long for int32", a);
    /* Each start and stop are filled in as one element. */
    const int32_t empty[] = {INT32_MAX, 0};
    claret_array *pairs = CLR_STEP(&work, clr_array_allocate, work.queue, CLARET_I64,
                                   CLARET_SHAPE(count, ndim, 1), NULL);
    CLR_STEP_DO(&work, claret_fill(pairs, empty, sizeof empty));
    claret_array *boxes = CLR_STEP(&work, claret_view_as, pairs, CLARET_I32);
    claret_array *dense = clr_steps_dense(&work, labels, labels->dtype);
    if (boxes && dense && claret_array_size(boxes))
        clr_steps_note(&work, widen_boxes(work.queue, boxes, dense));
    return clr_steps_finish(out, &work, boxes);
}
