/* Transforms along one axis of dense memory, as lists of kernel launches. */
#ifndef CLR_FFT_PLAN_H
#define CLR_FFT_PLAN_H

#include "array/array.h"
#include "program/kernel.h"

/* Memory of shape (outer, length, inner). The struct has no padding, so that it can be hashed. */
typedef struct clr_fft_axis {
    int64_t outer, length, inner;
    claret_dtype dtype; /* complex */
    /* In place, between rows of length / 2 + 1 complex numbers and the reals at their starts. The
     * length is even, and `inner` is 1. */
    bool real;
    bool inverse;
    bool divide; /* an inverse's results by the length */
    bool apart;  /* the input is other memory, where reals lie densely */
} clr_fft_axis;

/* Both arrays start their cl_mem. `input` is NULL unless the axis is `apart`. */
CLARET_MUST_USE claret_status clr_fft_run(claret_queue *queue, const clr_fft_axis *axis,
                                          const claret_array *data, const claret_array *input);

enum { CLR_MOST_FFT_STEPS = 12, CLR_MOST_FFT_ARGUMENTS = 8, CLR_MOST_FFT_TABLES = 16 };

/* The memory that a launch can name. A plan's tables come after these. */
enum { CLR_FFT_VALUE = -1, CLR_FFT_DATA, CLR_FFT_INPUT, CLR_FFT_SCRATCH, CLR_FFT_TABLE };

typedef struct clr_fft_argument {
    int memory;
    size_t size;
    uint64_t words[12];
} clr_fft_argument;

typedef struct clr_fft_step {
    clr_kernel *kernel;
    clr_grid grid;
    size_t argument_count;
    clr_fft_argument arguments[CLR_MOST_FFT_ARGUMENTS];
} clr_fft_step;

/* It owns its kernels and tables, and never changes once it is made. */
typedef struct clr_fft_plan {
    clr_cached cached;
    clr_fft_axis axis;
    size_t step_count, table_count, scratch_bytes;
    clr_fft_step steps[CLR_MOST_FFT_STEPS];
    clr_block tables[CLR_MOST_FFT_TABLES];
} clr_fft_plan;

/* Fills in a plan that has only its axis. After a failure the plan holds what was made so far. This
 * is in vkfft.c, or in no_vkfft.c for a build without VkFFT. */
CLARET_MUST_USE claret_status clr_fft_generate(clr_fft_plan *plan, const claret_queue *queue);

#endif
