/* scipy.signal.fftconvolve: the product of two spectra, at lengths that transform quickly. A small
 * kernel is summed directly instead, which is quicker and builds no transform. */
#include "base/alloc.h"
#include "ndimage/filters/window.h"
#include "patterns/tuning/tuning.h"

#include <claret/arrange.h>
#include <claret/fft.h>
#include <claret/ops.h>
#include <claret/signal.h>

/* Up to so many elements in a kernel, direct sums beat three transforms. */
enum { MOST_DIRECT_IN_A_LINE = 1024, MOST_DIRECT_ON_GPU = 128, MOST_DIRECT_ON_CPU = 400 };
/* With few products in all, the number of launches matters more. */
enum { FEW_PRODUCTS = 1 << 24 };

typedef struct convolution_shapes {
    size_t count; /* of the axes to transform along */
    int axes[CLARET_MAX_DIMS];
    int64_t lengths[CLARET_MAX_DIMS];
    bool pairs_up;                      /* the two run side by side along another axis */
    claret_index kept[CLARET_MAX_DIMS]; /* of the result, along every axis */
} convolution_shapes;

/* The least even length of at least `least` with no prime factor above 5. */
static int64_t fast_length(int64_t least)
{
    int64_t best = INT64_MAX;
    for (int64_t fives = 2; fives < 2 * least; fives *= 5)
        for (int64_t threes = fives; threes < 2 * least; threes *= 3) {
            int64_t length = threes;
            while (length < least)
                length *= 2;
            best = CLR_MIN(best, length);
        }
    return best;
}

static claret_status choose_shapes(convolution_shapes *s, const claret_array *a,
                                   const claret_array *b, claret_overlap overlap, uint32_t axes)
{
    bool a_is_longer = false, b_is_longer = false, broadcasts = true;
    s->count = 0;
    s->pairs_up = false;
    for (int axis = 0; axis < a->layout.ndim; axis++) {
        int64_t n = a->layout.shape[axis], m = b->layout.shape[axis];
        bool is_convolved = axes >> axis & 1 && n > 1 && m > 1;
        int64_t full = is_convolved ? n + m - 1 : CLR_MAX(n, m), kept = full;
        if (overlap == CLARET_OVERLAP_SAME) kept = n;
        if (overlap == CLARET_OVERLAP_VALID && is_convolved) kept = llabs(n - m) + 1;
        int64_t start = (full - kept) / 2;
        s->kept[axis] = claret_slice(start, start + kept, 1);
        broadcasts &= is_convolved || n == m || n == 1 || m == 1;
        s->pairs_up |= !is_convolved && n > 1 && m > 1;
        if (!is_convolved) continue;
        a_is_longer |= n > m;
        b_is_longer |= m > n;
        s->axes[s->count] = axis;
        /* What wraps around a shorter period falls only on results that are dropped. */
        s->lengths[s->count++] = fast_length(CLR_MAX(full - start, CLR_MAX(n, m)));
    }
    if (broadcasts && !(overlap == CLARET_OVERLAP_VALID && a_is_longer && b_is_longer))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "fftconvolve: of the shapes %s and %s, %s",
                    clr_shape_format(claret_array_shape(a)).text,
                    clr_shape_format(claret_array_shape(b)).text,
                    broadcasts ? "one must hold the other for a valid overlap"
                               : "the axes that are not convolved must broadcast");
}

static claret_array *transform(clr_work *work, claret_fft_kind kind, const claret_array *array,
                               const convolution_shapes *s)
{
    return CLR_STEP(work, claret_fft, work->queue, kind, array,
                    CLARET_OPTIONS(claret_fft_options, .axes = {s->count, s->axes},
                                   .lengths = {s->count, s->lengths}));
}

static claret_array *multiply_spectra(clr_work *work, const claret_array *a, const claret_array *b,
                                      const convolution_shapes *s)
{
    bool is_real = !clr_is_complex(a->dtype) && !clr_is_complex(b->dtype);
    claret_array *first = transform(work, is_real ? CLARET_RFFT : CLARET_FFT, a, s);
    claret_array *second = transform(work, is_real ? CLARET_RFFT : CLARET_FFT, b, s);
    claret_array *product = CLR_STEP2(work, MULTIPLY, first, second);
    clr_steps_drop(work, first);
    clr_steps_drop(work, second);
    return transform(work, is_real ? CLARET_IRFFT : CLARET_IFFT, product, s);
}

/* Its results start with the first that is kept, so `kept` is moved to suit. */
static claret_array *slide_window(clr_work *work, const claret_array *image,
                                  const claret_array *kernel, claret_index *kept)
{
    clr_window_pass pass = {.mode = CLARET_BOUNDARY_GRID_CONSTANT,
                            .ndim = image->layout.ndim,
                            .count = claret_array_size(kernel),
                            .weights = kernel};
    int64_t widths[CLARET_MAX_DIMS][2] = {{0}}, widest = 0;
    for (int axis = 0; axis < pass.ndim; axis++) {
        pass.axes[axis] = axis;
        pass.extents[axis] = kernel->layout.shape[axis];
        pass.before[axis] = pass.extents[axis] - 1 - kept[axis].start;
        kept[axis] = claret_slice(0, kept[axis].stop - kept[axis].start, 1);
        widest |= widths[axis][1] = CLR_MAX(kept[axis].stop - image->layout.shape[axis], 0);
    }
    if (widest)
        image = CLR_STEP(work, claret_pad, work->queue, CLARET_VALUE(image),
                         (claret_shape){2 * (size_t)pass.ndim, widths[0]}, NULL);
    claret_array *sums =
        CLR_STEP(work, clr_array_allocate, work->queue, clr_promote(image->dtype, kernel->dtype),
                 claret_array_shape(image), NULL);
    if (CLR_STEP_DO(work, clr_window_pass_list(&pass, &(claret_window){0}, false))) {
        clr_window_pass_turn_weights(&pass);
        clr_steps_note(work, clr_window_run(work, sums, image, &pass));
    }
    free(pass.taps);
    return work->status ? NULL : sums;
}

static claret_array *as_inexact(clr_work *work, const claret_array *array)
{
    return clr_steps_cast(work, array,
                          clr_is_inexact(array->dtype) ? clr_without_half(array->dtype)
                                                       : clr_widest_real(work));
}

static claret_array *convolve(clr_work *work, const claret_array *a, const claret_array *b,
                              claret_overlap overlap, convolution_shapes *s)
{
    if (!s->count) return CLR_STEP2(work, MULTIPLY, a, b);
    clr_tuning tuning;
    a = as_inexact(work, a);
    b = as_inexact(work, b);
    if (!CLR_STEP_DO(work, clr_tuning_for(&tuning, work->queue, CLR_PATTERN_FILTER))) return NULL;
    bool swaps = claret_array_size(b) > claret_array_size(a) && overlap != CLARET_OVERLAP_SAME;
    const claret_array *image = swaps ? b : a, *kernel = swaps ? a : b;
    int64_t taps = claret_array_size(kernel);
    if (a->layout.ndim == 1 && taps <= MOST_DIRECT_IN_A_LINE)
        return CLR_STEP(work, claret_convolve_vectors, work->queue, a, b, CLARET_OVERLAP_FULL);
    bool has_few_products = taps <= FEW_PRODUCTS / claret_array_size(image);
    if (taps <= (tuning.gpu_shape && !has_few_products ? MOST_DIRECT_ON_GPU : MOST_DIRECT_ON_CPU) &&
        !s->pairs_up && !clr_is_complex(a->dtype) && !clr_is_complex(b->dtype) &&
        a->layout.ndim <= 3)
        return slide_window(work, image, kernel, s->kept);
    return multiply_spectra(work, a, b, s);
}

claret_status claret_fftconvolve(claret_array **out, claret_queue *queue, const claret_array *a,
                                 const claret_array *b, claret_overlap overlap, claret_axes axes)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_steps_start(&work, queue, CLARET_ARRAYS((claret_array *)a, (claret_array *)b),
                            "fftconvolve"));
    size_t ndim = claret_array_ndim(a);
    if (ndim != claret_array_ndim(b))
        return clr_fail(CLARET_ERROR_VALUE,
                        "fftconvolve takes arrays with as many dimensions, not %zu and %zu", ndim,
                        claret_array_ndim(b));
    if ((unsigned)overlap > CLARET_OVERLAP_VALID)
        return clr_fail(CLARET_ERROR_VALUE, "fftconvolve: %d is not an overlap", (int)overlap);
    if (!claret_array_size(a) || !claret_array_size(b))
        return claret_empty(out, work.queue, clr_widest_real(&work), CLARET_SHAPE(0), NULL);
    if (ndim && axes.items && !axes.count)
        return clr_fail(CLARET_ERROR_VALUE, "fftconvolve needs at least one axis");
    uint32_t mask;
    CLR_TRY(clr_axes_mask(&mask, axes, ndim));
    convolution_shapes s;
    CLR_TRY(choose_shapes(&s, a, b, overlap, mask));
    claret_array *whole = convolve(&work, a, b, overlap, &s);
    if (!whole) return clr_steps_finish(out, &work, NULL);
    claret_array *kept = clr_steps_index(&work, whole, (claret_indices){ndim, s.kept});
    return clr_steps_finish(out, &work, clr_steps_dense(&work, kept, whole->dtype));
}
