/* numpy.fft's transforms. One pass casts, cuts, pads and scales the input into a dense array, which
 * is then transformed in place, an axis at a time. */
#include "base/alloc.h"
#include "base/options.h"
#include "fft/plan.h"
#include "graph/trees/trees.h"
#include "linalg/operands.h"

#include <claret/expr.h>
#include <claret/fft.h>
#include <claret/ops.h>
#include <inttypes.h>
#include <math.h>

/* VkFFT reads reals from other memory in the kernels that take a whole line at once. */
enum { LONGEST_DIRECT_REAL = 1024 };

typedef struct transform {
    claret_queue *queue;
    claret_dtype dtype; /* complex */
    size_t count, ndim;
    int axes[CLARET_MAX_DIMS];
    int64_t dims[CLARET_MAX_DIMS]; /* with the lengths along those axes */
    bool inverse, conjugate;
    double scale;
    bool divides; /* the scale is that of a plain inverse */
} transform;

static int real_axis(const transform *t)
{
    return t->axes[t->count - 1];
}

static int64_t half_length(const transform *t)
{
    return t->dims[real_axis(t)] / 2 + 1;
}

/* target[...] = scale * source, or its conjugate, in the target's precision. */
static claret_status write_scaled(const claret_array *target, const clr_layout *part,
                                  const claret_array *source, const clr_layout *source_part,
                                  double scale, bool conjugate)
{
    enum { CAST, CONJUGATE, SCALED, NODES };
    claret_expr *nodes[NODES] = {0};
    claret_array *to = NULL, *from = NULL;
    bool is_complex = clr_is_complex(source->dtype);
    claret_status status = clr_array_view(&to, target, target->dtype, part);
    if (!status) status = clr_array_view(&from, source, source->dtype, source_part);
    if (!status)
        status = claret_expr_cast(&nodes[CAST], claret_value_array(from),
                                  is_complex ? target->dtype : clr_real_dtype(target->dtype));
    claret_value value = claret_value_expr(nodes[CAST]);
    if (!status && conjugate && is_complex) {
        status = claret_expr_apply(&nodes[CONJUGATE], CLARET_OP_CONJ, CLARET_VALUES(value));
        value = claret_value_expr(nodes[CONJUGATE]);
    }
    if (!status && scale != 1) {
        status = claret_expr_apply(&nodes[SCALED], CLARET_OP_MULTIPLY,
                                   CLARET_VALUES(value, claret_value_float(scale)));
        value = claret_value_expr(nodes[SCALED]);
    }
    if (!status) status = claret_assign(to, value);
    for (size_t i = 0; i < NODES; i++)
        claret_expr_release(nodes[i]);
    claret_array_release(to);
    claret_array_release(from);
    return status;
}

/* Takes at most `most` elements along the last of the axes. `work` has the memory of `target`. */
static claret_status load(const transform *t, claret_array *work, const claret_array *target,
                          const claret_array *input, int64_t most, double scale)
{
    clr_layout to = target->layout, from = input->layout;
    if (t->count) from.shape[real_axis(t)] = CLR_MIN(from.shape[real_axis(t)], most);
    bool is_padded = false;
    for (size_t axis = 0; axis < t->ndim; axis++) {
        is_padded |= from.shape[axis] < to.shape[axis];
        to.shape[axis] = from.shape[axis] = CLR_MIN(from.shape[axis], to.shape[axis]);
    }
    if (is_padded) CLR_TRY(claret_fill(work, (double[2]){0}, (size_t)work->layout.item));
    return write_scaled(target, &to, input, &from, scale, t->conjugate);
}

/* For half of a spectrum, the real axis is the fastest. */
static claret_status allocate_work(claret_array **out, const transform *t, bool half)
{
    int64_t dims[CLARET_MAX_DIMS];
    int order[CLARET_MAX_DIMS];
    for (int axis = 0; axis < (int)t->ndim; axis++) {
        bool is_halved = half && axis == real_axis(t), moves_up = half && axis > real_axis(t);
        dims[axis] = is_halved ? half_length(t) : t->dims[axis];
        order[is_halved ? (int)t->ndim - 1 : axis - moves_up] = axis;
    }
    claret_shape shape = {t->ndim, dims};
    clr_layout layout;
    clr_layout_dense(&layout, shape, (int64_t)claret_dtype_size(t->dtype), order);
    claret_array *memory;
    CLR_TRY(clr_allocate_alone(&memory, t->queue, t->dtype, clr_shape_count(shape)));
    claret_status status = clr_array_view(out, memory, t->dtype, &layout);
    claret_array_release(memory);
    return status;
}

/* The reals that a half spectrum starts or ends as; or, with `step` 2, the real parts. */
static claret_status view_reals(claret_array **out, const transform *t, const claret_array *work,
                                int step)
{
    clr_layout layout = work->layout;
    layout.item /= 2;
    layout.shape[real_axis(t)] = t->dims[real_axis(t)];
    if (step == 1) layout.strides[real_axis(t)] = layout.item;
    return clr_array_view(out, work, clr_real_dtype(t->dtype), &layout);
}

static claret_status run_axis(const transform *t, const claret_array *work, int axis, bool real,
                              bool divide, const claret_array *input)
{
    const clr_layout *layout = &work->layout;
    int64_t size = claret_array_size(work), inner = layout->strides[axis] / layout->item;
    if (!size || t->dims[axis] == 1) return CLARET_OK;
    clr_fft_axis plan = {size / inner / layout->shape[axis],
                         t->dims[axis],
                         inner,
                         t->dtype,
                         real,
                         t->inverse,
                         divide,
                         input != NULL};
    return clr_fft_run(t->queue, &plan, work, input);
}

static claret_status run_complex_axes(const transform *t, const claret_array *work, size_t count)
{
    for (size_t k = count; k-- > 0;)
        CLR_TRY(run_axis(t, work, t->axes[k], false, false, NULL));
    return CLARET_OK;
}

/* Whether the first axis's kernel can read the input as it lies, which saves a pass. */
static bool needs_no_loading(const transform *t, const claret_array *input, claret_dtype dtype)
{
    return t->count && t->dims[real_axis(t)] > 1 && (t->scale == 1 || t->divides) &&
           input->dtype == dtype && !input->buffer->origin && !input->layout.offset &&
           clr_shape_equal(claret_array_shape(input), (claret_shape){t->ndim, t->dims}) &&
           clr_layout_is_dense(&input->layout, NULL);
}

static claret_status complex_to_complex(claret_array **out, const transform *t,
                                        const claret_array *input)
{
    CLR_TRY(allocate_work(out, t, false));
    if (!needs_no_loading(t, input, t->dtype)) {
        CLR_TRY(load(t, *out, *out, input, INT64_MAX, t->scale));
        return run_complex_axes(t, *out, t->count);
    }
    for (size_t k = t->count; k-- > 0; input = NULL)
        CLR_TRY(run_axis(t, *out, t->axes[k], false, t->divides, input));
    return CLARET_OK;
}

/* VkFFT lacks real transforms of long odd lengths, so odd ones are complex in between. */
static bool is_odd(const transform *t)
{
    return t->dims[real_axis(t)] % 2;
}

/* `temporary` is for the caller to release. */
static claret_status real_to_complex(claret_array **out, claret_array **temporary,
                                     const transform *t, const claret_array *input)
{
    CLR_TRY(allocate_work(out, t, true));
    const clr_layout *half = &(*out)->layout;
    if (is_odd(t)) {
        CLR_TRY(complex_to_complex(temporary, t, input));
        clr_layout kept = (*temporary)->layout;
        kept.shape[real_axis(t)] = half_length(t);
        return write_scaled(*out, half, *temporary, &kept, 1, t->conjugate);
    }
    bool is_direct = real_axis(t) == (int)t->ndim - 1 &&
                     t->dims[real_axis(t)] <= LONGEST_DIRECT_REAL &&
                     needs_no_loading(t, input, clr_real_dtype(t->dtype));
    if (!is_direct) {
        CLR_TRY(view_reals(temporary, t, *out, 1));
        CLR_TRY(load(t, *out, *temporary, input, INT64_MAX, t->scale));
    }
    CLR_TRY(run_axis(t, *out, real_axis(t), true, false, is_direct ? input : NULL));
    CLR_TRY(run_complex_axes(t, *out, t->count - 1));
    return t->conjugate ? write_scaled(*out, half, *out, half, 1, true) : CLARET_OK;
}

/* Like NumPy, it ignores the imaginary parts of the first and last frequencies. */
static claret_status invert_even(const transform *t, claret_array *work, const claret_array *input)
{
    CLR_TRY(load(t, work, work, input, INT64_MAX, t->scale));
    CLR_TRY(run_complex_axes(t, work, t->count - 1));
    clr_layout ends = work->layout;
    ends.item /= 2;
    ends.offset += ends.item;
    ends.strides[real_axis(t)] *= half_length(t) - 1;
    ends.shape[real_axis(t)] = 2;
    claret_array *ignored;
    CLR_TRY(clr_array_view(&ignored, work, clr_real_dtype(t->dtype), &ends));
    claret_status status = claret_fill(ignored, &(double){0}, (size_t)ends.item);
    claret_array_release(ignored);
    return status ? status : run_axis(t, work, real_axis(t), true, false, NULL);
}

/* Each frequency but the first adds to the real parts what its missing mirror image would. */
static claret_status invert_odd(const transform *t, claret_array *work, const claret_array *input)
{
    CLR_TRY(load(t, work, work, input, half_length(t), 2 * t->scale));
    clr_layout first = work->layout;
    first.shape[real_axis(t)] = 1;
    CLR_TRY(write_scaled(work, &first, work, &first, 0.5, false));
    return run_complex_axes(t, work, t->count);
}

static claret_status complex_to_real(claret_array **out, claret_array **work, const transform *t,
                                     const claret_array *input)
{
    CLR_TRY(clr_array_defer(out, t->queue, clr_real_dtype(t->dtype),
                            (claret_shape){t->ndim, t->dims}, NULL));
    if (!claret_array_size(*out)) return CLARET_OK;
    CLR_TRY(allocate_work(work, t, !is_odd(t)));
    CLR_TRY(is_odd(t) ? invert_odd(t, *work, input) : invert_even(t, *work, input));
    claret_array *reals;
    CLR_TRY(view_reals(&reals, t, *work, is_odd(t) ? 2 : 1));
    claret_status status = claret_assign(*out, claret_value_array(reals));
    claret_array_release(reals);
    return status;
}

static claret_status read_axes(transform *t, const claret_fft_options *options)
{
    uint32_t mask;
    CLR_TRY(clr_axes_mask(&mask, options->axes, t->ndim));
    claret_shape lengths = options->lengths;
    if (lengths.ndim) CLR_REQUIRE(lengths.dims);
    t->count = options->axes.items ? options->axes.count : lengths.dims ? lengths.ndim : t->ndim;
    if (t->count > t->ndim || (lengths.dims && lengths.ndim != t->count))
        return clr_fail(CLARET_ERROR_VALUE, "fft: %zu lengths were given for %zu axes",
                        lengths.ndim, CLR_MIN(t->count, t->ndim));
    for (size_t k = 0; k < t->count; k++) {
        t->axes[k] = (int)(t->ndim - t->count + k);
        if (options->axes.items)
            CLR_TRY(clr_axis_resolve(&t->axes[k], options->axes.items[k], t->ndim));
    }
    return CLARET_OK;
}

static claret_status read_lengths(transform *t, claret_shape lengths, bool to_real)
{
    for (size_t k = 0; k < t->count; k++) {
        int64_t *length = &t->dims[t->axes[k]];
        if (lengths.dims && lengths.dims[k] != -1) *length = lengths.dims[k];
        if (!lengths.dims && to_real && k + 1 == t->count) *length = 2 * (*length - 1);
        if (*length < 1)
            return clr_fail(
                CLARET_ERROR_VALUE,
                "fft: a transform's length must be positive, and along axis %d it is %" PRId64,
                t->axes[k], *length);
    }
    return clr_shape_check((claret_shape){t->ndim, t->dims}, (int64_t)claret_dtype_size(t->dtype));
}

static void choose_scale(transform *t, claret_fft_kind kind, claret_fft_norm norm)
{
    double points = 1;
    for (size_t k = 0; k < t->count; k++)
        points *= (double)t->dims[t->axes[k]];
    bool is_backward = kind == CLARET_IFFT || kind == CLARET_IRFFT || kind == CLARET_IHFFT;
    bool divides = norm == (is_backward ? CLARET_NORM_BACKWARD : CLARET_NORM_FORWARD);
    t->scale = norm == CLARET_NORM_ORTHO ? 1 / sqrt(points) : divides ? 1 / points : 1;
    t->divides = divides && kind == CLARET_IFFT;
}

static claret_status describe(transform *t, claret_fft_kind kind, const claret_array *array,
                              const claret_fft_options *options)
{
    if ((unsigned)kind > CLARET_IHFFT || (unsigned)options->norm > CLARET_NORM_FORWARD)
        return clr_fail(CLARET_ERROR_VALUE, "fft: there is no such kind of transform, or norm");
    CLR_TRY(clr_check_operand(array, t->queue, "fft"));
    bool to_real = kind == CLARET_IRFFT || kind == CLARET_HFFT;
    if ((kind == CLARET_RFFT || kind == CLARET_IHFFT) && clr_is_complex(array->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "this transform takes real numbers, not %s",
                        claret_dtype_name(array->dtype));
    bool is_single = clr_is_inexact(array->dtype) && clr_real_dtype(array->dtype) != CLARET_F64;
    t->dtype = is_single ? CLARET_C64 : CLARET_C128;
    CLR_TRY(clr_check_precision(t->queue, t->dtype, "transform"));
    t->inverse = kind == CLARET_IFFT || to_real;
    t->conjugate = kind == CLARET_HFFT || kind == CLARET_IHFFT;
    t->ndim = (size_t)array->layout.ndim;
    memcpy(t->dims, array->layout.shape, t->ndim * sizeof *t->dims);
    CLR_TRY(read_axes(t, options));
    if (!t->count && kind > CLARET_IFFT)
        return clr_fail(CLARET_ERROR_INDEX, "a real transform needs an axis");
    CLR_TRY(read_lengths(t, options->lengths, to_real));
    choose_scale(t, kind, options->norm);
    return CLARET_OK;
}

/* Makes the transform that of the input with its axes in `order`. `back` receives the way back. */
static void turn(transform *t, int *back, const int *order)
{
    transform given = *t;
    for (size_t place = 0; place < t->ndim; place++) {
        t->dims[place] = given.dims[order[place]];
        back[order[place]] = (int)place;
    }
    for (size_t k = 0; k < t->count; k++)
        t->axes[k] = back[given.axes[k]];
}

claret_status claret_fft(claret_array **out, claret_queue *queue, claret_fft_kind kind,
                         const claret_array *array, const claret_fft_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    claret_fft_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    transform t = {.queue = queue ? queue : array->queue};
    CLR_TRY(describe(&t, kind, array, &given));
    /* As in NumPy, the result's axes lie in memory in the order of the input's. */
    int order[CLARET_MAX_DIMS], back[CLARET_MAX_DIMS];
    turn(&t, back, clr_copy_order(order, &array->layout));
    enum { INPUT, TEMPORARY, RESULT, DENSE, ARRAYS };
    claret_array *made[ARRAYS] = {0};
    claret_status status = claret_transpose(&made[INPUT], array, (claret_axes){t.ndim, order});
    if (!status)
        status = kind <= CLARET_IFFT ? complex_to_complex(&made[RESULT], &t, made[INPUT])
                 : t.inverse ? complex_to_real(&made[RESULT], &made[TEMPORARY], &t, made[INPUT])
                             : real_to_complex(&made[RESULT], &made[TEMPORARY], &t, made[INPUT]);
    if (!status) status = clr_reorder(&made[DENSE], made[RESULT], NULL);
    if (!status) status = claret_transpose(out, made[DENSE], (claret_axes){t.ndim, back});
    for (size_t i = 0; i < ARRAYS; i++)
        claret_array_release(made[i]);
    return status;
}
