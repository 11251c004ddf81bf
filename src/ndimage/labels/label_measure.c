/* Statistics by label. Each wanted label gets a slot, and sums are then histograms over the slots.
 */
#include "base/alloc.h"
#include "graph/trees/trees.h"
#include "linalg/operands.h"
#include "ndimage/image_call.h"
#include "ndimage/launch.h"
#include "patterns/histogram/histogram.h"

#include <claret/arrange.h>
#include <claret/index.h>
#include <claret/ops.h>
#include <math.h>

extern const char clr_label_slots_cl[], clr_label_extremes_cl[];

enum { MOST_WANTED = 1 << 29 };
/* Up to so many pairs of an element and a wanted label, comparing them all in one fused reduction
 * is quicker than the several launches that slots take. */
enum { FEW_PAIRS_ON_GPU = 1 << 23, FEW_PAIRS_ON_CPU = 1 << 16 };

typedef struct measurement {
    clr_work work;
    clr_tuning tuning;
    claret_array *image;  /* broadcast to the shape of `slots` */
    claret_array *slots;  /* of the image's elements */
    claret_array *wanted; /* the slots of the index's elements, which differ where it repeats one */
    claret_dtype real;    /* of sums */
    claret_shape index_shape;
    claret_value
        matches; /* in place of all slots: for each wanted label, the elements that have it */
} measurement;

/* Gives the slots of the keys as it inserts them, or else those of the labels. */
static claret_array *use_table(measurement *m, claret_array *table, const claret_array *keys,
                               const claret_array *labels, bool inserts)
{
    clr_work *work = &m->work;
    claret_array *slots = CLR_STEP(work, clr_array_allocate, work->queue, CLARET_I32,
                                   claret_array_shape(inserts ? keys : labels), NULL);
    if (!slots || !claret_array_size(slots)) return slots;
    /* Plan, in label_slots.cl. */
    int64_t plan[] = {clr_array_first_byte(keys),
                      clr_array_first_byte(table),
                      clr_array_first_byte(labels),
                      clr_array_first_byte(slots),
                      claret_array_size(slots),
                      claret_array_size(keys),
                      __builtin_ctzll((uint64_t)claret_array_size(table)),
                      inserts};
    clr_ndimage_kernel kernel = {.entry = "find_label_slots",
                                 .sources = {clr_label_slots_cl},
                                 .dtypes = {{"LABEL", labels->dtype}, {"KEY", keys->dtype}}};
    clr_argument arguments[] = {{.value = plan, .size = sizeof plan},
                                {.buffer = keys->buffer},
                                {.buffer = table->buffer, .write = inserts},
                                {.buffer = (inserts ? keys : labels)->buffer},
                                {.buffer = slots->buffer, .write = true}};
    CLR_STEP_DO(work, clr_ndimage_launch_runs(work->queue, &kernel, claret_array_size(slots),
                                              arguments, CLR_COUNT(arguments)));
    return slots;
}

static claret_status find_slots(measurement *m, const claret_array *labels,
                                const claret_array *index)
{
    clr_work *work = &m->work;
    bool are_floats = clr_is_float(labels->dtype) || clr_is_float(index->dtype);
    claret_array *keys =
        clr_steps_dense(work, index, are_floats ? clr_widest_real(work) : CLARET_I64);
    labels = clr_steps_dense(work, labels, clr_without_half(labels->dtype));
    /* A table that is mostly free ends most searches at their first entry. */
    int64_t entries = 4 * (int64_t)clr_power_of_two(claret_array_size(index), MOST_WANTED);
    claret_array *table =
        CLR_STEP(work, claret_zeros, work->queue, CLARET_I32, CLARET_SHAPE(entries), NULL);
    m->wanted = use_table(m, table, keys, labels, true);
    m->slots = use_table(m, table, keys, labels, false);
    m->slots = CLR_STEP(work, claret_broadcast_to, m->slots, claret_array_shape(m->image));
    return work->status;
}

static claret_status find_matches(measurement *m, const claret_array *labels,
                                  const claret_array *index)
{
    clr_work *work = &m->work;
    int64_t dims[CLARET_MAX_DIMS] = {claret_array_size(index)};
    size_t ndim = claret_array_ndim(m->image);
    for (size_t axis = 1; axis <= ndim; axis++)
        dims[axis] = 1;
    claret_array *column = clr_steps_reshape(work, index, (claret_shape){ndim + 1, dims});
    labels = CLR_STEP(work, claret_broadcast_to, labels, claret_array_shape(m->image));
    m->matches = CLR_OP2(work, EQUAL, labels, column);
    return work->status;
}

/* The sums keep an axis of length 1 for each of the image's. */
static claret_array *sum_matches(measurement *m, claret_value terms)
{
    clr_work *work = &m->work;
    int axes[CLARET_MAX_DIMS];
    for (int axis = 0; axis < m->image->layout.ndim; axis++)
        axes[axis] = axis + 1;
    claret_value addends = clr_work_cast(work, terms.kind ? terms : m->matches, m->real);
    if (terms.kind) addends = CLR_WHERE(work, m->matches, addends, 0);
    return CLR_STEP(work, claret_reduce, work->queue, CLARET_SUM, addends,
                    CLARET_OPTIONS(claret_reduce_options,
                                   .axes = {claret_array_ndim(m->image), axes}, .keepdims = true));
}

static claret_status add_to_slots(claret_queue *queue, const clr_elements *elements, void *sums)
{
    return clr_histogram(queue, sums, elements, clr_is_float(claret_array_dtype(sums)));
}

/* Each slot's sum of the terms, or its count if there are none. */
static claret_array *sum_by_slot(measurement *m, claret_value terms)
{
    if (m->matches.kind) return sum_matches(m, terms);
    clr_work *work = &m->work;
    claret_array *sums =
        CLR_STEP(work, claret_zeros, work->queue, terms.kind ? m->real : CLARET_I64,
                 CLARET_SHAPE(claret_array_size(m->wanted)), NULL);
    claret_expr *nodes[2];
    CLR_STEP_DO(work, clr_work_node(&nodes[0], work,
                                    clr_work_cast(work, CLARET_VALUE(m->slots), CLARET_I64)));
    if (terms.kind)
        CLR_STEP_DO(work, clr_work_node(&nodes[1], work, clr_work_cast(work, terms, m->real)));
    CLR_STEP_DO(work, clr_run_fused(work->queue, (const claret_expr *const *)nodes,
                                    terms.kind ? 2 : 1, add_to_slots, sums));
    return work->status ? NULL : sums;
}

static claret_array *take(clr_work *work, const claret_array *by_slot, const claret_array *slots)
{
    return CLR_STEP(work, claret_take, work->queue, CLARET_VALUE(by_slot), CLARET_VALUE(slots),
                    CLARET_OPTIONS(claret_take_options, .bounds = CLARET_BOUNDS_CLIP));
}

static claret_array *in_index_order(measurement *m, const claret_array *by_slot)
{
    return m->matches.kind ? clr_steps_reshape(&m->work, by_slot, m->index_shape)
                           : take(&m->work, by_slot, m->wanted);
}

static claret_array *find_moment(measurement *m, claret_label_statistic statistic)
{
    clr_work *work = &m->work;
    claret_array *sums = sum_by_slot(m, CLARET_VALUE(m->image));
    if (statistic == CLARET_LABEL_SUM) return sums;
    claret_array *counts = clr_steps_cast(work, sum_by_slot(m, (claret_value){0}), m->real);
    claret_array *means = CLR_STEP2(work, DIVIDE, sums, counts);
    if (statistic == CLARET_LABEL_MEAN) return means;
    claret_array *own_means = m->matches.kind ? means : take(work, means, m->slots);
    claret_value deviations = CLR_OP2(work, SUBTRACT, m->image, own_means);
    claret_array *squares = sum_by_slot(m, CLR_OP2(work, MULTIPLY, deviations, deviations));
    return CLR_STEP2(work, DIVIDE, squares, counts);
}

static claret_array *find_centres(measurement *m)
{
    clr_work *work = &m->work;
    claret_shape shape = claret_array_shape(m->image);
    claret_array *masses = sum_by_slot(m, CLARET_VALUE(m->image));
    claret_value coordinates[CLARET_MAX_DIMS];
    for (size_t axis = 0; axis < shape.ndim && !work->status; axis++) {
        int64_t dims[CLARET_MAX_DIMS];
        for (size_t a = axis; a < shape.ndim; a++)
            dims[a - axis] = a == axis ? shape.dims[axis] : 1;
        clr_layout counting;
        clr_layout_dense(&counting, (claret_shape){shape.ndim - axis, dims}, 1, NULL);
        claret_array *places = CLR_STEP(work, clr_array_defer, work->queue, m->real,
                                        clr_layout_shape(&counting), NULL);
        CLR_STEP_DO(work, clr_work_assign(work, places, clr_work_position(work, &counting)));
        claret_array *moments = sum_by_slot(m, CLR_OP2(work, MULTIPLY, m->image, places));
        claret_array *centres = CLR_STEP2(work, DIVIDE, moments, masses);
        coordinates[axis] = claret_value_array(in_index_order(m, centres));
    }
    return CLR_STEP(work, claret_stack, work->queue, (claret_values){shape.ndim, coordinates},
                    CLARET_OPTIONS(claret_join_options, .axis = CLARET_AXES(-1)));
}

static claret_array *find_extremes(measurement *m, bool wants_greatest)
{
    clr_work *work = &m->work;
    claret_dtype dtype = clr_without_half(m->image->dtype);
    if (claret_dtype_size(dtype) < 4) dtype = CLARET_I32;
    if (claret_dtype_size(dtype) == 8 && !work->queue->device->capabilities.info.int64_atomics)
        clr_steps_note(work, clr_fail(CLARET_ERROR_UNSUPPORTED,
                                      "extremes of %s by label need 64-bit atomics",
                                      claret_dtype_name(dtype)));
    int64_t start = clr_number_bits(wants_greatest        ? -INFINITY
                                    : clr_is_float(dtype) ? NAN
                                                          : INFINITY,
                                    dtype);
    claret_array *values = clr_steps_dense(work, m->image, dtype);
    claret_array *slots = clr_steps_dense(work, m->slots, CLARET_I32);
    claret_array *extremes = CLR_STEP(work, clr_array_allocate, work->queue, dtype,
                                      CLARET_SHAPE(claret_array_size(m->wanted)), NULL);
    if (!CLR_STEP_DO(work, claret_fill(extremes, &start, claret_dtype_size(dtype)))) return NULL;
    /* Plan, in label_extremes.cl. */
    int64_t plan[] = {clr_array_first_byte(values), clr_array_first_byte(slots),
                      clr_array_first_byte(extremes), claret_array_size(values), wants_greatest};
    clr_ndimage_kernel kernel = {.entry = "keep_label_extremes",
                                 .sources = {clr_label_extremes_cl},
                                 .dtypes = {{"VALUE", dtype}}};
    clr_argument arguments[] = {{.value = plan, .size = sizeof plan},
                                {.buffer = values->buffer},
                                {.buffer = slots->buffer},
                                {.buffer = extremes->buffer, .write = true}};
    CLR_STEP_DO(work, clr_ndimage_launch_runs(work->queue, &kernel, claret_array_size(values),
                                              arguments, CLR_COUNT(arguments)));
    claret_array *counts = sum_by_slot(m, (claret_value){0});
    return clr_steps_cast(work, CLR_STEP3(work, WHERE, counts, extremes, 0), m->image->dtype);
}

static claret_status prepare(measurement *m, claret_label_statistic statistic, claret_arrays given)
{
    const claret_device_info *info = &m->work.queue->device->capabilities.info;
    for (size_t i = 0; i < given.count; i++) {
        CLR_TRY(clr_check_precision(m->work.queue, given.items[i]->dtype, "statistic by label"));
        if (clr_is_complex(given.items[i]->dtype))
            return clr_fail(CLARET_ERROR_TYPE, "statistics by label take real numbers, not %s",
                            claret_dtype_name(given.items[i]->dtype));
    }
    if ((unsigned)statistic > CLARET_LABEL_MAXIMUM)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a statistic", (int)statistic);
    if (claret_array_size(given.items[2]) > MOST_WANTED)
        return clr_fail(CLARET_ERROR_LIMIT, "an index may list %d labels", MOST_WANTED);
    CLR_TRY(clr_tuning_for(&m->tuning, m->work.queue, CLR_PATTERN_FILTER));
    m->real = info->int64_atomics || !m->tuning.gpu_shape ? clr_widest_real(&m->work) : CLARET_F32;
    int64_t dims[CLARET_MAX_DIMS];
    size_t ndim = 0;
    for (size_t i = 0; i < 2; i++)
        CLR_TRY(clr_shape_broadcast(dims, &ndim, claret_array_shape(given.items[i])));
    CLR_HOLD(&m->work, claret_broadcast_to, &m->image, given.items[0], (claret_shape){ndim, dims});
    return CLARET_OK;
}

static claret_array *measure_none(measurement *m, claret_label_statistic statistic,
                                  const claret_array *index)
{
    clr_layout layout;
    clr_layout_copy(&layout, &index->layout);
    if (statistic == CLARET_LABEL_CENTER_OF_MASS)
        CLR_STEP_DO(&m->work, clr_layout_append(&layout, m->image->layout.ndim, 0));
    return CLR_STEP(&m->work, clr_array_allocate, m->work.queue,
                    statistic >= CLARET_LABEL_MINIMUM ? m->image->dtype : m->real,
                    clr_layout_shape(&layout), NULL);
}

static claret_array *measure(measurement *m, claret_label_statistic statistic,
                             const claret_array *labels, const claret_array *index)
{
    if (!claret_array_size(index)) return measure_none(m, statistic, index);
    m->index_shape = claret_array_shape(index);
    int64_t few = m->tuning.gpu_shape ? FEW_PAIRS_ON_GPU : FEW_PAIRS_ON_CPU;
    bool matches = statistic < CLARET_LABEL_MINIMUM && m->image->layout.ndim < CLARET_MAX_DIMS &&
                   claret_array_size(m->image) <= few / claret_array_size(index);
    if (!CLR_STEP_DO(&m->work, (matches ? find_matches : find_slots)(m, labels, index)))
        return NULL;
    if (statistic == CLARET_LABEL_CENTER_OF_MASS) return find_centres(m);
    claret_array *by_slot = statistic >= CLARET_LABEL_MINIMUM
                                ? find_extremes(m, statistic == CLARET_LABEL_MAXIMUM)
                                : find_moment(m, statistic);
    return in_index_order(m, by_slot);
}

claret_status claret_label_measure(claret_array **out, claret_queue *queue,
                                   claret_label_statistic statistic, const claret_array *image,
                                   const claret_array *labels, const claret_array *index)
{
    CLR_OUTPUT(out);
    measurement m = {0};
    claret_arrays given =
        CLARET_ARRAYS((claret_array *)image, (claret_array *)labels, (claret_array *)index);
    CLR_TRY(clr_steps_start(&m.work, queue, given, "a statistic by label"));
    bool is_ready = CLR_STEP_DO(&m.work, prepare(&m, statistic, given));
    return clr_steps_finish(out, &m.work, is_ready ? measure(&m, statistic, labels, index) : NULL);
}
