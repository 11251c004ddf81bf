/* Runs one pattern in one shape on a queue of its own, and compares the result with its answer. */
#include "base/alloc.h"
#include "base/options.h"
#include "check/answers.h"
#include "patterns/tuning/verdicts.h"
#include "runtime/queue.h"
#include "runtime/wait.h"
#include "runtime/worker.h"

#include <claret/claret.h>
#include <inttypes.h>
#include <math.h>

enum { USUAL_ELEMENTS = 1 << 22, MOST_ELEMENTS = 1 << 26 };

typedef struct pattern_check {
    const claret_queue *parent;
    clr_pattern_kind pattern;
    int shape;
    clr_check_input input;
    claret_status status;
    clr_error_detail error;
} pattern_check;

const char *claret_check_name(size_t index)
{
    return index < CLR_PATTERN_COUNT ? clr_pattern_names[index] : NULL;
}

bool claret_driver_is_tested(const claret_device *device)
{
    return device->capabilities.is_tested;
}

static uint32_t next_number(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 40);
}

static claret_status upload_input(claret_array **out, claret_queue *queue, clr_check_input *input,
                                  const clr_known_answer *known)
{
    uint64_t state = 1;
    bool spreads = known->operand == CLR_OF_SPREAD_NUMBERS;
    if (known->operand == CLR_OF_MATRIX) {
        for (int i = 0; i < CLR_CHECK_ROWS * CLR_CHECK_COLUMNS; i++)
            input->matrix[i / CLR_CHECK_COLUMNS][i % CLR_CHECK_COLUMNS] =
                (float)(next_number(&state) % 8);
        input->count = (int64_t)CLR_CHECK_ROWS * CLR_CHECK_COLUMNS;
        return claret_upload(out, queue, CLARET_F32,
                             CLARET_SHAPE(CLR_CHECK_ROWS, CLR_CHECK_COLUMNS), input->matrix);
    }
    if (!(input->numbers = clr_alloc((size_t)input->count * sizeof *input->numbers)))
        return CLARET_ERROR_MEMORY;
    for (int64_t i = 0; i < input->count; i++)
        input->numbers[i] = (int32_t)(next_number(&state) % CLR_CHECK_VALUES);
    for (int64_t i = 0; spreads && i < input->count; i++)
        input->numbers[i] = (input->numbers[i] >> 1) * (CLR_CHECK_VALUES + 1);
    claret_status status =
        claret_upload(out, queue, CLARET_I32, CLARET_SHAPE(input->count), input->numbers);
    /* The low half is a >> 1, and the answer does not depend on the bit that was dropped. */
    for (int64_t i = 0; spreads && i < input->count; i++)
        input->numbers[i] = input->numbers[i] % CLR_CHECK_VALUES << 1;
    return status;
}

static double number_at(const void *values, claret_dtype dtype, int64_t index)
{
    if (dtype == CLARET_I64) return (double)((const int64_t *)values)[index];
    if (dtype == CLARET_I32) return ((const int32_t *)values)[index];
    return ((const float *)values)[index];
}

static claret_status compare(const void *got, const claret_array *result, const double *expected,
                             int64_t count, double tolerance)
{
    claret_dtype dtype = claret_array_dtype(result);
    int64_t size = claret_array_size(result) * (dtype == CLARET_C64 ? 2 : 1);
    if (size != count)
        return clr_fail(CLARET_ERROR_DRIVER, "it gives %" PRId64 " values, not %" PRId64, size,
                        count);
    for (int64_t i = 0; i < count; i++)
        if (!(fabs(number_at(got, dtype, i) - expected[i]) <= tolerance))
            return clr_fail(CLARET_ERROR_DRIVER,
                            "value %" PRId64 " of %" PRId64 " is %.15g, not %.15g", i, count,
                            number_at(got, dtype, i), expected[i]);
    return CLARET_OK;
}

static claret_status judge(const claret_array *result, const clr_known_answer *known,
                           const clr_check_input *input)
{
    size_t bytes = claret_array_bytes(result);
    void *got = clr_alloc(bytes + 1);
    double *expected = clr_alloc_zeroed((size_t)input->count + CLR_CHECK_VALUES, sizeof *expected);
    claret_status status =
        got && expected ? claret_download(result, got, bytes) : CLARET_ERROR_MEMORY;
    if (!status)
        status = compare(got, result, expected, known->answer(expected, input), known->tolerance);
    free(got);
    free(expected);
    return status;
}

static claret_status run_on(claret_queue *queue, pattern_check *check)
{
    const clr_known_answer *known = &clr_known_answers[check->pattern];
    claret_array *input = NULL, *value = NULL, *result = NULL;
    claret_status status = upload_input(&input, queue, &check->input, known);
    if (!status)
        status = claret_eval(
            &value, queue, known->text,
            CLARET_ARGS(CLARET_ARG(known->operand == CLR_OF_MATRIX ? "m" : "a", input)));
    if (!status && known->then) status = known->then(&result, value);
    if (!status) status = judge(result ? result : value, known, &check->input);
    claret_array_release(result);
    claret_array_release(value);
    claret_array_release(input);
    free(check->input.numbers);
    return status;
}

static void *run_check(void *argument)
{
    pattern_check *check = argument;
    const claret_queue *parent = check->parent;
    clr_skips_handlers = true;
    claret_queue *queue;
    check->status =
        claret_queue_open(&queue, CLARET_OPTIONS(claret_queue_options, .context = parent->context,
                                                 .device_handle = parent->device));
    if (!check->status) {
        queue->trials = clr_with_trial(parent->trials, check->pattern, check->shape);
        check->status = run_on(queue, check);
    }
    clr_error_save(&check->error);
    claret_queue_release(queue);
    return NULL;
}

static claret_status read_request(pattern_check *check, const char *pattern,
                                  const claret_check_options *options)
{
    claret_check_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    size_t index = 0, shape = 0;
    while (index < CLR_PATTERN_COUNT && strcmp(clr_pattern_names[index], pattern) != 0)
        index++;
    if (index == CLR_PATTERN_COUNT)
        return clr_fail(CLARET_ERROR_VALUE, "there is no pattern \"%.80s\" to check", pattern);
    for (const char *name; given.shape; shape++) {
        if (!(name = claret_check_shape(check->parent->device, shape)))
            return clr_fail(CLARET_ERROR_VALUE, "the device has no shape \"%.80s\"", given.shape);
        if (!strcmp(name, given.shape)) break;
    }
    if (given.elements < 0 || given.elements > MOST_ELEMENTS)
        return clr_fail(CLARET_ERROR_VALUE, "a check has 1 to 2^26 elements, not %" PRId64,
                        given.elements);
    check->pattern = (clr_pattern_kind)index;
    check->shape = CLR_USUAL_SHAPE + (int)shape;
    check->input.count = given.elements ? given.elements : USUAL_ELEMENTS;
    return CLARET_OK;
}

claret_status claret_check(claret_queue *queue, const char *pattern,
                           const claret_check_options *options)
{
    CLR_REQUIRE(queue);
    CLR_REQUIRE(pattern);
    CLR_TRY(clr_check_fork());
    pattern_check *check = clr_alloc_zeroed(1, sizeof *check);
    if (!check) return CLARET_ERROR_MEMORY;
    check->parent = queue;
    claret_status status = read_request(check, pattern, options);
    /* The caller may be in the middle of planning a kernel, so the check gets a thread's clean
     * state. */
    pthread_t thread;
    if (!status && !clr_thread_start(&thread, run_check, check))
        status = clr_fail(CLARET_ERROR_MEMORY, "cannot start a thread to check the driver");
    if (!status) {
        pthread_join(thread, NULL);
        if ((status = check->status)) clr_error_restore(&check->error);
    }
    free(check);
    return status;
}
