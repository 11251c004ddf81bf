/* numpy.convolve and numpy.correlate, as direct sums. */
#include "base/alloc.h"
#include "linalg/operands.h"
#include "ndimage/image_call.h"
#include "ndimage/launch.h"
#include "program/launch/group_limit.h"

#include <claret/arrange.h>
#include <claret/ops.h>
#include <claret/signal.h>

extern const char clr_sliding_dot_cl[];

enum {
    PACKS = 7,
    GPU_GROUP = 128,
    CPU_BLOCKS = 32,
    /* With fewer results than this, most of a tile would be idle. */
    FEW_RESULTS = 32,
    /* So many true products cannot overflow their count. */
    LARGEST_SHARE = 1 << 30,
};

/* Plan, in sliding_dot.cl. */
typedef struct sliding_plan {
    int64_t signal_start, signal_stride, length;
    int64_t taps_start, taps_stride, taps;
    int64_t target_start, results, before;
    int64_t tiles, share;
} sliding_plan;

typedef struct sliding_sizes {
    int parts, lanes, group, blocks, chunk;
    claret_dtype value;
} sliding_sizes;

static sliding_sizes choose_sizes(const claret_queue *queue, const clr_tuning *tuning,
                                  claret_dtype dtype)
{
    sliding_sizes s = {.parts = 1 + clr_is_complex(dtype), .value = clr_real_dtype(dtype)};
    /* Unsigned sums wrap as NumPy's do. */
    if (!clr_is_inexact(dtype)) s.value = claret_dtype_size(dtype) == 8 ? CLARET_U64 : CLARET_U32;
    int64_t bytes = s.parts * (int64_t)claret_dtype_size(s.value);
    s.lanes = tuning->gpu_shape ? 1 : bytes > 4 ? 8 : 16;
    s.group = clr_ndimage_group(queue, tuning, GPU_GROUP);
    /* The totals take a tile, and the values another. Two chunks, of half a tile at most, follow.
     */
    s.blocks = clr_halve_to_fit(tuning->gpu_shape ? s.group : CPU_BLOCKS,
                                3 * PACKS * s.lanes * bytes, tuning->local_bytes);
    s.group = CLR_MIN(s.group, s.blocks);
    s.chunk = CLR_MAX(s.blocks / 2, 1) * PACKS * s.lanes;
    return s;
}

/* Adds up the axis of the terms or of the partial sums, in their own dtype. */
static claret_array *add_along(clr_work *work, const claret_array *terms, int axis)
{
    return CLR_STEP(work, claret_reduce, work->queue,
                    terms->dtype == CLARET_BOOL ? CLARET_ANY : CLARET_SUM, CLARET_VALUE(terms),
                    CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(axis),
                                   .dtype = terms->dtype == CLARET_BOOL ? 0 : terms->dtype));
}

/* The valid results, as a reduction that the graph fuses with its products. */
static claret_array *reduce_windows(clr_work *work, const claret_array *signal,
                                    const claret_array *taps, int64_t results)
{
    clr_layout windows = {.ndim = 2,
                          .item = signal->layout.item,
                          .offset = signal->layout.offset,
                          .shape = {results, taps->layout.shape[0]},
                          .strides = {signal->layout.strides[0], signal->layout.strides[0]}};
    claret_array *terms = CLR_STEP2(work, MULTIPLY, clr_steps_view(work, signal, &windows), taps);
    claret_array *sums = terms ? add_along(work, terms, 1) : NULL;
    clr_steps_drop(work, terms);
    return sums;
}

/* Gives the results, or a row of them for each share of the taps. */
static claret_status plan_and_launch(claret_array **sums, clr_work *work,
                                     const claret_array *signal, const claret_array *taps,
                                     int64_t results, int64_t before)
{
    clr_tuning tuning;
    CLR_TRY(work->status);
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_FILTER));
    claret_dtype dtype = signal->dtype;
    sliding_sizes s = choose_sizes(work->queue, &tuning, dtype);
    int64_t part_bytes = signal->layout.item / s.parts;
    sliding_plan plan = {.signal_start = clr_array_first_byte(signal),
                         .signal_stride = signal->layout.strides[0] / part_bytes,
                         .length = signal->layout.shape[0],
                         .taps_start = clr_array_first_byte(taps),
                         .taps_stride = taps->layout.strides[0] / part_bytes,
                         .taps = taps->layout.shape[0],
                         .results = results,
                         .before = before,
                         .tiles = clr_divide_up(results, (int64_t)s.blocks * PACKS * s.lanes)};
    /* Where the tiles are too few to fill the device, groups share the taps too. */
    int64_t share = clr_divide_up(plan.taps, CLR_MAX(tuning.busy_groups / plan.tiles, 1));
    plan.share = clr_divide_up(CLR_MIN(share, LARGEST_SHARE), s.chunk) * s.chunk;
    int64_t shares = clr_divide_up(plan.taps, plan.share);
    *sums = CLR_STEP(work, clr_array_allocate, work->queue, dtype,
                     shares > 1 ? CLARET_SHAPE(shares, results) : CLARET_SHAPE(results), NULL);
    if (!*sums) return work->status;
    plan.target_start = clr_array_first_byte(*sums);
    clr_ndimage_kernel kernel = {.entry = "sliding_dot",
                                 .sources = {clr_sliding_dot_cl},
                                 .dtypes = {{"ELEMENT", clr_real_dtype(dtype)}, {"VALUE", s.value}},
                                 .constants = {{"PARTS", s.parts},
                                               {"PACKS", PACKS},
                                               {"BLOCKS", s.blocks},
                                               {"CHUNK", s.chunk}},
                                 .lanes = s.lanes,
                                 .group = s.group};
    clr_argument arguments[] = {{.value = &plan, .size = sizeof plan},
                                {.buffer = signal->buffer},
                                {.buffer = taps->buffer},
                                {.buffer = (*sums)->buffer, .write = true}};
    return clr_ndimage_launch(work->queue, &tuning, &kernel, plan.tiles * shares, arguments,
                              CLR_COUNT(arguments));
}

static claret_status launch_fitted(claret_array **sums, clr_work *work, const claret_array *signal,
                                   const claret_array *taps, int64_t results, int64_t before)
{
    CLR_RETURN_FITTED(plan_and_launch(sums, work, signal, taps, results, before));
}

static claret_array *launch_tiles(clr_work *work, const claret_array *signal,
                                  const claret_array *taps, int64_t results, int64_t before)
{
    claret_array *sums = NULL;
    if (!CLR_STEP_DO(work, launch_fitted(&sums, work, signal, taps, results, before)) || !sums)
        return NULL;
    return claret_array_ndim(sums) > 1 ? add_along(work, sums, 0) : sums;
}

static claret_array *reversed(clr_work *work, const claret_array *vector)
{
    return CLR_STEP(work, claret_flip, vector, CLARET_AXES_DEFAULT);
}

static claret_status check_vectors(const claret_array *a, const claret_array *v,
                                   claret_overlap overlap, const char *call)
{
    if (a->layout.ndim != 1 || v->layout.ndim != 1 || !a->layout.shape[0] || !v->layout.shape[0])
        return clr_fail(CLARET_ERROR_VALUE,
                        "%s takes two vectors that are not empty, not the shapes %s and %s", call,
                        clr_shape_format(claret_array_shape(a)).text,
                        clr_shape_format(claret_array_shape(v)).text);
    if ((unsigned)overlap <= CLARET_OVERLAP_VALID) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s: %d is not an overlap", call, (int)overlap);
}

static claret_status slide(claret_array **out, claret_queue *queue, const claret_array *a,
                           const claret_array *v, claret_overlap overlap, bool convolves)
{
    const char *call = convolves ? "convolve" : "correlate";
    clr_work work;
    CLR_TRY(
        clr_steps_start(&work, queue, CLARET_ARRAYS((claret_array *)a, (claret_array *)v), call));
    CLR_TRY(check_vectors(a, v, overlap, call));
    claret_dtype dtype = clr_promote(a->dtype, v->dtype);
    claret_dtype working = clr_without_half(dtype);
    CLR_TRY(clr_check_precision(work.queue, dtype, call));
    bool swaps = v->layout.shape[0] > a->layout.shape[0];
    int64_t n = (swaps ? v : a)->layout.shape[0], m = (swaps ? a : v)->layout.shape[0];
    int64_t results = (int64_t[]){n + m - 1, n, n - m + 1}[overlap];
    /* NumPy centres a correlation with a longer `v` from the other end. */
    int64_t before = (int64_t[]){m - 1, (m - (swaps && !convolves)) / 2, 0}[overlap];

    if (!convolves && clr_is_complex(v->dtype)) v = CLR_STEP1(&work, CONJ, v);
    claret_array *signal = clr_steps_cast(&work, swaps ? v : a, working);
    claret_array *taps = clr_steps_cast(&work, swaps ? a : v, working);
    if (swaps && !convolves) signal = reversed(&work, signal);
    if (swaps || convolves) taps = reversed(&work, taps);
    if (work.status) return clr_steps_finish(out, &work, NULL);
    claret_array *sums = overlap == CLARET_OVERLAP_VALID && results < FEW_RESULTS
                             ? reduce_windows(&work, signal, taps, results)
                             : launch_tiles(&work, signal, taps, results, before);
    return clr_steps_finish(out, &work, clr_steps_cast(&work, sums, dtype));
}

claret_status claret_convolve_vectors(claret_array **out, claret_queue *queue,
                                      const claret_array *a, const claret_array *v,
                                      claret_overlap overlap)
{
    CLR_OUTPUT(out);
    return slide(out, queue, a, v, overlap, true);
}

claret_status claret_correlate_vectors(claret_array **out, claret_queue *queue,
                                       const claret_array *a, const claret_array *v,
                                       claret_overlap overlap)
{
    CLR_OUTPUT(out);
    return slide(out, queue, a, v, overlap, false);
}
