/* Runs a pattern's workloads under given tuning values, to check their results and to compare
 * the speeds of two choices. */
#include "tune/trial.h"

#include "bench/timing.h"
#include "tune/rows.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A challenger must take 13 of 15 rounds, which an equal does less than once in 250 races. */
enum { ROUNDS = 15, MOST_LOSSES = 2, CHECKED_SIZE = 20 };
static const double LEAST_GAIN = 1.02, WORST_ROW = 0.95, BATCH_SECONDS = 0.004;

tune_trial tune_trial_of_size(claret_queue *queue, bool gpu_shape, int size)
{
    tune_trial trial = {.gpu_shape = gpu_shape,
                        .timed = bench_data_of_size(queue, CLARET_F32, size)};
    bool fp64 = claret_device_describe(claret_queue_device(queue))->fp64;
    const claret_dtype dtypes[TUNE_CHECKS] = {CLARET_I8, fp64 ? CLARET_F64 : CLARET_F32};
    for (int i = 0; i < TUNE_CHECKS; i++) {
        trial.checked[i] =
            bench_data_of_size(queue, dtypes[i], size < CHECKED_SIZE ? size : CHECKED_SIZE);
        trial.checked[i].height -= 3;
        trial.checked[i].width += 7;
    }
    return trial;
}

void tune_trial_release(tune_trial *trial)
{
    bench_data_release(&trial->timed);
    for (int i = 0; i < TUNE_CHECKS; i++)
        bench_data_release(&trial->checked[i]);
}

/* Gives NULL for an index past the last workload. */
static const bench_row *workload_at(const tune_trial *trial, int index)
{
    const tune_pattern *pattern = trial->pattern;
    const char *const *names =
        trial->gpu_shape || !*pattern->cpu_rows ? pattern->rows : pattern->cpu_rows;
    return index < TUNE_MOST_ROWS && names[index] ? tune_find_row(names[index]) : NULL;
}

claret_status tune_apply(const tune_trial *trial, const tune_choice *choice)
{
    const tune_parameter *parameters = trial->pattern->parameters;
    const claret_device *device = claret_queue_device(trial->timed.queue);
    for (int i = 0; i < TUNE_MOST_PARAMETERS && parameters[i].name; i++)
        BENCH_TRY(claret_tuning_set(device, parameters[i].name, choice->values[i]));
    return CLARET_OK;
}

static claret_status time_row(double *seconds, const bench_row *row, const bench_data *data,
                              int calls)
{
    return bench_time_batch(
        seconds, (bench_job){data->queue, bench_row_enqueue, &(bench_row_work){row, data}}, calls);
}

claret_status tune_warm_up(tune_trial *trial, const tune_choice *choice)
{
    BENCH_TRY(tune_apply(trial, choice));
    const bench_row *row;
    for (int i = 0; (row = workload_at(trial, i)); i++) {
        double seconds;
        BENCH_TRY(bench_data_prepare(&trial->timed, row->inputs));
        BENCH_TRY(time_row(&seconds, row, &trial->timed, 1));
    }
    return CLARET_OK;
}

static claret_status check_row(const bench_row *row, bench_data *data)
{
    BENCH_TRY(bench_data_prepare(data, row->inputs));
    bench_check check = {.input = row->inputs[0], .epsilons = row->epsilons};
    bench_result result = {0};
    claret_status status = bench_row_run(&result, row, data);
    if (!status) status = bench_check_result(&check, data, &result, row->reference);
    bench_result_release(&result);
    if (status || !check.fault[0]) return status;
    char message[256];
    snprintf(message, sizeof message, "wrong result for %s: %s", row->work, check.fault);
    return claret_error_set(CLARET_ERROR_VALUE, message);
}

claret_status tune_check(tune_trial *trial, const tune_choice *choice)
{
    BENCH_TRY(tune_apply(trial, choice));
    const bench_row *row;
    for (int i = 0; (row = workload_at(trial, i)); i++) {
        for (int other = 0; other < TUNE_CHECKS; other++)
            BENCH_TRY(check_row(row, &trial->checked[other]));
        BENCH_TRY(check_row(row, &trial->timed));
    }
    return CLARET_OK;
}

typedef struct race {
    tune_trial *trial;
    const tune_choice *sides[2]; /* the holder, and the challenger */
    int rows, calls[TUNE_MOST_ROWS];
} race;

/* The gain is the rows' geometric mean, or 0 if any of them is much slower. */
static claret_status run_round(double *gain, const race *r, int first_side)
{
    double product = 1;
    for (int i = 0; i < r->rows; i++) {
        double seconds[2];
        for (int turn = 0; turn < 2; turn++) {
            int side = turn ^ first_side;
            BENCH_TRY(tune_apply(r->trial, r->sides[side]));
            BENCH_TRY(
                time_row(&seconds[side], workload_at(r->trial, i), &r->trial->timed, r->calls[i]));
        }
        double ratio = seconds[0] / seconds[1];
        product *= ratio < WORST_ROW ? 0 : ratio;
    }
    *gain = pow(product, 1.0 / r->rows);
    return CLARET_OK;
}

claret_status tune_race(double *gain, tune_trial *trial, const tune_choice *holder,
                        const tune_choice *challenger)
{
    race r = {trial, .sides = {holder, challenger}};
    BENCH_TRY(tune_apply(trial, holder));
    for (const bench_row *row; (row = workload_at(trial, r.rows)); r.rows++) {
        bench_job job = {trial->timed.queue, bench_row_enqueue,
                         &(bench_row_work){row, &trial->timed}};
        BENCH_TRY(bench_size_batch(&r.calls[r.rows], job, BATCH_SECONDS));
    }
    double gains[ROUNDS];
    *gain = 0;
    for (int round = 0, losses = 0; round < ROUNDS; round++) {
        BENCH_TRY(run_round(&gains[round], &r, round % 2));
        if (gains[round] < LEAST_GAIN && ++losses > MOST_LOSSES) return CLARET_OK;
    }
    *gain = bench_median(gains, ROUNDS);
    return CLARET_OK;
}
