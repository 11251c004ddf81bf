/* The search of `claret tune`, over a made-up device whose speeds and faults are known. */
#include "support/support.h"

#include "tune/search.h"

enum { ITEMS, WINDOW };

static const tune_pattern pattern = {
    "sort", .parameters = {{"sort_items", .gpu = {5, 6, 7}}, {"sort_window", .gpu = {3, 4}}}};

static struct {
    double seconds[8][5]; /* by items and window; 0 stands for 10 */
    int wrong_items, refused_items;
    bool is_luck; /* a choice beats the built-in one only once */
    int wins_over_built_in;
    tune_choice applied;
} model;

static double seconds_of(const tune_choice *choice)
{
    double seconds = model.seconds[choice->values[ITEMS]][choice->values[WINDOW]];
    return seconds > 0 ? seconds : 10;
}

claret_status tune_apply(const tune_trial *trial, const tune_choice *choice)
{
    (void)trial;
    model.applied = *choice;
    return CLARET_OK;
}

claret_status tune_warm_up(tune_trial *trial, const tune_choice *choice)
{
    if (model.refused_items && choice->values[ITEMS] == model.refused_items)
        return claret_error_set(CLARET_ERROR_DRIVER, "refused");
    return tune_apply(trial, choice);
}

claret_status tune_check(tune_trial *trial, const tune_choice *choice)
{
    if (model.wrong_items && choice->values[ITEMS] == model.wrong_items)
        return claret_error_set(CLARET_ERROR_VALUE, "wrong result");
    return tune_apply(trial, choice);
}

claret_status tune_race(double *gain, tune_trial *trial, const tune_choice *holder,
                        const tune_choice *challenger)
{
    double ratio = seconds_of(holder) / seconds_of(challenger);
    *gain = ratio > 1 ? ratio : 0;
    bool over_built_in = ratio > 1 && !holder->values[ITEMS] && !holder->values[WINDOW];
    if (over_built_in && model.wins_over_built_in++ && model.is_luck) *gain = 0;
    return tune_apply(trial, challenger);
}

static void assert_finds(int items, int window, double expected_gain)
{
    tune_trial trial = {&pattern, .gpu_shape = true, .timed.queue = shared_queue()};
    cli_progress progress = {.total = tune_steps(&pattern, true)};
    tune_choice best;
    double gain;
    OK(tune_search(&best, &gain, &trial, &progress));
    assert_int_equal(best.values[ITEMS], items);
    assert_int_equal(best.values[WINDOW], window);
    assert_true(gain == expected_gain);
    assert_memory_equal(&model.applied, &best, sizeof best);
    assert_int_equal(progress.done, progress.total);
    memset(&model, 0, sizeof model);
}

TEST(equal_values_leave_the_built_in_ones)
{
    assert_finds(0, 0, 0);
}

TEST(a_second_sweep_finds_what_the_first_made_better)
{
    model.seconds[0][4] = 8;
    model.seconds[6][4] = 5;
    assert_finds(6, 4, 2);
}

TEST(wrong_and_refused_values_are_passed_over)
{
    model.seconds[model.wrong_items = 5][0] = 1;
    model.seconds[6][0] = 8;
    model.seconds[model.refused_items = 7][0] = 2;
    assert_finds(6, 0, 1.25);
}

TEST(a_win_that_does_not_repeat_is_dropped)
{
    model.seconds[7][0] = 9;
    model.is_luck = true;
    assert_finds(0, 0, 0);
}

int main(int argc, char **argv)
{
    unsetenv("CLARET_TUNE");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_values_leave_the_built_in_ones),
        cmocka_unit_test(a_second_sweep_finds_what_the_first_made_better),
        cmocka_unit_test(wrong_and_refused_values_are_passed_over),
        cmocka_unit_test(a_win_that_does_not_repeat_is_dropped),
    };
    return RUN_TESTS(tests, argc, argv);
}
