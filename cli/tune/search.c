/* Searches for a pattern's fastest tuning values, changing one parameter at a time. */
#include "tune/search.h"

#include "common/report.h"

#include <stdio.h>
#include <string.h>

/* Parameters depend on each other, so a sweep that changed any is followed by another. */
enum { SWEEPS = 2 };

typedef struct search_state {
    tune_trial *trial;
    cli_progress *progress;
    tune_choice best;
    bool improved;
} search_state;

/* Gives 0 for an index past the last value. */
static int value_at(const tune_parameter *parameter, bool gpu_shape, int index)
{
    return index < TUNE_MOST_VALUES ? (gpu_shape ? parameter->gpu : parameter->cpu)[index] : 0;
}

int tune_steps(const tune_pattern *pattern, bool gpu_shape)
{
    int steps = 0;
    for (int i = 0; i < TUNE_MOST_PARAMETERS; i++)
        for (int j = 0; value_at(&pattern->parameters[i], gpu_shape, j); j++)
            steps += SWEEPS;
    return steps;
}

/* Checking takes longer than a race, so only a winner is checked. */
static claret_status challenge(search_state *s, const tune_choice *challenger)
{
    double gain;
    BENCH_TRY(tune_warm_up(s->trial, challenger));
    BENCH_TRY(tune_race(&gain, s->trial, &s->best, challenger));
    if (gain == 0) return CLARET_OK;
    BENCH_TRY(tune_check(s->trial, challenger));
    s->best = *challenger;
    s->improved = true;
    return CLARET_OK;
}

/* A value that the device refuses or gets wrong is passed over, if the device still works. */
static claret_status try_value(search_state *s, int index, int value)
{
    const char *name = s->trial->pattern->parameters[index].name;
    claret_tuning_parameter now = {.size = sizeof now};
    BENCH_TRY(claret_tuning_get(&now, claret_queue_device(s->trial->timed.queue), name));
    char label[64];
    snprintf(label, sizeof label, "%s=%d", name, value);
    cli_progress_step(s->progress, label);
    tune_choice challenger = s->best;
    challenger.values[index] = value == now.built_in ? 0 : value;
    if (now.overridden || challenger.values[index] == s->best.values[index] ||
        !challenge(s, &challenger))
        return CLARET_OK;
    cli_progress_clear(s->progress);
    const char *cause = claret_error_message();
    cli_complain("passing over %s: %.*s", label, (int)strcspn(cause, "\n"), cause);
    return tune_warm_up(s->trial, &s->best);
}

static claret_status sweep_parameters(search_state *s)
{
    const tune_parameter *parameters = s->trial->pattern->parameters;
    s->improved = false;
    for (int i = 0; i < TUNE_MOST_PARAMETERS; i++)
        for (int j = 0, value; (value = value_at(&parameters[i], s->trial->gpu_shape, j)); j++)
            BENCH_TRY(try_value(s, i, value));
    return CLARET_OK;
}

claret_status tune_search(tune_choice *best, double *gain, tune_trial *trial,
                          cli_progress *progress)
{
    static const tune_choice built_in;
    search_state s = {trial, progress, built_in, true};
    int end = progress->done + tune_steps(trial->pattern, trial->gpu_shape);
    BENCH_TRY(tune_warm_up(trial, &built_in));
    for (int i = 0; i < SWEEPS && s.improved; i++)
        BENCH_TRY(sweep_parameters(&s));
    progress->done = end;
    /* Of many races one may be won by luck, but hardly a second time. */
    *gain = 0;
    if (memcmp(&s.best, &built_in, sizeof built_in) != 0)
        BENCH_TRY(tune_race(gain, trial, &built_in, &s.best));
    *best = *gain > 0 ? s.best : built_in;
    return tune_apply(trial, best);
}
