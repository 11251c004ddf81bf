/* The work that checks each pattern, and plain loops that give its answer. */
#include "check/answers.h"

#include "base/alloc.h"

#include <claret/claret.h>
#include <math.h>

enum { ROWS = CLR_CHECK_ROWS, COLUMNS = CLR_CHECK_COLUMNS, VALUES = CLR_CHECK_VALUES };

static int64_t arithmetic(double *out, const clr_check_input *in)
{
    int64_t total = 0;
    for (int64_t i = 0; i < in->count; i++)
        total += in->numbers[i] & 7;
    for (int64_t i = 0; i < in->count; i++)
        out[i] = (double)((int64_t)in->numbers[i] * 3 + total);
    return in->count;
}

static double row_product(const clr_check_input *in, int first, int second)
{
    double total = 0;
    for (int k = 0; k < COLUMNS; k++)
        total += in->matrix[first][k] * in->matrix[second][k];
    return total;
}

static int64_t product(double *out, const clr_check_input *in)
{
    for (int i = 0; i < ROWS * ROWS; i++)
        out[i] = row_product(in, i / ROWS, i % ROWS) + 1;
    return (int64_t)ROWS * ROWS;
}

static int64_t places(double *out, const clr_check_input *in)
{
    for (int64_t i = 0; i < in->count; i++)
        out[i] = (in->numbers[in->numbers[i] % in->count] + 15) >> 4;
    return in->count;
}

static int64_t running_sums(double *out, const clr_check_input *in)
{
    for (int64_t i = 0; i < in->count; i++)
        out[i] = (i ? out[i - 1] : 0) + in->numbers[i];
    return in->count;
}

static int64_t selected(double *out, const clr_check_input *in)
{
    int64_t count = 0;
    for (int64_t i = 0; i < in->count; i++)
        if ((in->numbers[i] & 3) == 1) out[count++] = in->numbers[i];
    return count;
}

static int64_t counts(double *out, const clr_check_input *in)
{
    for (int64_t i = 0; i < in->count; i++)
        out[in->numbers[i] >> 6]++;
    return VALUES >> 6;
}

/* By counting. Each key is written twice over, so that every digit of a radix sort is at work. */
static int64_t sorted(double *out, const clr_check_input *in)
{
    double *tally = out + in->count;
    for (int64_t i = 0; i < in->count; i++)
        tally[in->numbers[i] >> 1]++;
    for (int64_t value = 0, next = 0; value < VALUES / 2; value++)
        for (int64_t k = 0; k < (int64_t)tally[value]; k++)
            out[next++] = (double)value * (VALUES + 1);
    return in->count;
}

static claret_status run_median(claret_array **out, const claret_array *value)
{
    return claret_median(out, NULL, claret_value_array(value), NULL);
}

static int64_t median(double *out, const clr_check_input *in)
{
    sorted(out, in);
    *out = (out[(in->count - 1) / 2] + out[in->count / 2]) / (2 * (VALUES + 1));
    return 1;
}

static claret_status run_filter(claret_array **out, const claret_array *value)
{
    return claret_uniform_filter(out, NULL, value, CLARET_SHAPE(3, 3), NULL);
}

static int64_t filtered(double *out, const clr_check_input *in)
{
    for (int i = 0; i < ROWS * COLUMNS; i++)
        for (int k = 0; k < 9; k++) {
            int row = CLR_MIN(CLR_MAX(i / COLUMNS + k / 3 - 1, 0), ROWS - 1);
            int column = CLR_MIN(CLR_MAX(i % COLUMNS + k % 3 - 1, 0), COLUMNS - 1);
            out[i] += in->matrix[row][column] / 9.0;
        }
    return (int64_t)ROWS * COLUMNS;
}

static claret_status run_sparse(claret_array **out, const claret_array *value)
{
    claret_sparse *matrix = NULL;
    claret_array *row = NULL;
    claret_status status = claret_sparse_from_dense(&matrix, NULL, value);
    if (!status) status = claret_eval(&row, NULL, "m[0]", CLARET_ARGS(CLARET_ARG("m", value)));
    if (!status) status = claret_sparse_matmul(out, NULL, matrix, row);
    claret_array_release(row);
    claret_sparse_release(matrix);
    return status;
}

static int64_t sparse_product(double *out, const clr_check_input *in)
{
    for (int i = 0; i < ROWS; i++)
        out[i] = row_product(in, i, 0);
    return ROWS;
}

static claret_status run_determinants(claret_array **out, const claret_array *value)
{
    return claret_det(out, NULL, value);
}

static int64_t determinants(double *out, const clr_check_input *in)
{
    enum { COUNT = ROWS * COLUMNS / 9 };
    for (int i = 0; i < COUNT; i++) {
        double m[9];
        for (int k = 0; k < 9; k++)
            m[k] = in->matrix[(9 * i + k) / COLUMNS][(9 * i + k) % COLUMNS];
        for (int k = 0; k < 3; k++)
            out[i] += m[k] * (m[3 + (k + 1) % 3] * m[6 + (k + 2) % 3] -
                              m[3 + (k + 2) % 3] * m[6 + (k + 1) % 3]);
    }
    return COUNT;
}

enum { TRANSFORM_LENGTH = 600 };

static claret_status run_transform(claret_array **out, const claret_array *value)
{
    return claret_fft(out, NULL, CLARET_FFT, value, NULL);
}

static int64_t transformed(double *out, const clr_check_input *in)
{
    for (int i = 0; i < TRANSFORM_LENGTH; i++, out += 2)
        for (int k = 0; k < TRANSFORM_LENGTH; k++) {
            double angle = -2 * M_PI * (i * k % TRANSFORM_LENGTH) / TRANSFORM_LENGTH;
            out[0] += in->matrix[k / COLUMNS][k % COLUMNS] * cos(angle);
            out[1] += in->matrix[k / COLUMNS][k % COLUMNS] * sin(angle);
        }
    return (int64_t)2 * TRANSFORM_LENGTH;
}

const clr_known_answer clr_known_answers[CLR_PATTERN_COUNT] = {
    [CLR_PATTERN_ARITHMETIC] = {CLR_OF_NUMBERS, "a * 3 + sum(a & 7)", NULL, arithmetic, 0},
    [CLR_PATTERN_PRODUCT] = {CLR_OF_MATRIX, "m @ m.T + (1 + sum(m) - sum(m.T))", NULL, product, 0},
    [CLR_PATTERN_MAP] = {CLR_OF_NUMBERS, "searchsorted(arange(0, 65536, 16), a)[a % a.size]", NULL,
                         places, 0},
    [CLR_PATTERN_SCAN] = {CLR_OF_NUMBERS, "cumsum(a)", NULL, running_sums, 0},
    [CLR_PATTERN_SELECT] = {CLR_OF_NUMBERS, "a[(a & 3) == 1]", NULL, selected, 0},
    [CLR_PATTERN_HISTOGRAM] = {CLR_OF_NUMBERS, "bincount(a >> 6, minlength=1024)", NULL, counts, 0},
    [CLR_PATTERN_SORT] = {CLR_OF_SPREAD_NUMBERS, "sort(a)", NULL, sorted, 0},
    [CLR_PATTERN_RANK] = {CLR_OF_NUMBERS, "float32(a >> 1)", run_median, median, 0},
    [CLR_PATTERN_FILTER] = {CLR_OF_MATRIX, "m", run_filter, filtered, 1e-5},
    [CLR_PATTERN_SPARSE] = {CLR_OF_MATRIX, "m", run_sparse, sparse_product, 0},
    [CLR_PATTERN_MATRICES] = {CLR_OF_MATRIX, "m.reshape(-1, 3, 3)", run_determinants, determinants,
                              1e-2},
    [CLR_PATTERN_FFT] = {CLR_OF_MATRIX, "m.reshape(-1)[:600]", run_transform, transformed, 1e-2},
};
