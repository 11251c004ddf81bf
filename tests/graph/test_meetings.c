/* Work-groups that meet between stages, at sizes that a simulator can run. Where they cannot meet,
 * the same work takes several launches, and must give the same values. */
#include "support/support.h"

#include "patterns/tuning/tuning.h"

enum { COUNT = 9001, TURNS = 17, MODULUS = 1009 };

static uint64_t count_kernels(claret_queue *queue)
{
    claret_queue_stats stats = {.size = sizeof stats};
    OK(claret_queue_get_stats(&stats, queue));
    return stats.kernels;
}

/* Each turn needs all of the one before, and elements that another group wrote. */
static void take_turn(claret_array *x)
{
    claret_array *reversed;
    OK(claret_flip(&reversed, x, CLARET_AXES(0)));
    claret_array *next;
    OK(claret_eval(&next, NULL, "(y + sum(x)) % 1009",
                   CLARET_ARGS(CLARET_ARG("x", x), CLARET_ARG("y", reversed))));
    OK(claret_assign(x, CLARET_VALUE(next)));
    claret_array_release(next);
    claret_array_release(reversed);
}

static void take_turn_on_host(int64_t *x)
{
    int64_t total = 0;
    for (int i = 0; i < COUNT; i++)
        total += x[i];
    for (int i = 0; i <= COUNT / 2; i++) {
        int64_t low = x[i], high = x[COUNT - 1 - i];
        x[i] = (high + total) % MODULUS;
        x[COUNT - 1 - i] = (low + total) % MODULUS;
    }
}

/* Gives the launches of the last round. Each must leave the counters fit for the next. */
static uint64_t check_turns(claret_queue *queue, int turns)
{
    static int64_t wanted[COUNT], got[COUNT];
    for (int i = 0; i < COUNT; i++)
        wanted[i] = i * 7919 % MODULUS;
    claret_array *x;
    OK(claret_upload(&x, queue, CLARET_I64, CLARET_SHAPE(COUNT), wanted));
    uint64_t before = 0;
    for (int round = 0; round < 2; round++) {
        before = count_kernels(queue);
        for (int turn = 0; turn < turns; turn++) {
            take_turn(x);
            take_turn_on_host(wanted);
        }
        OK(claret_download(x, got, sizeof got));
        assert_memory_equal(got, wanted, sizeof got);
    }
    claret_array_release(x);
    return count_kernels(queue) - before;
}

static bool groups_meet(const claret_queue *queue)
{
    clr_tuning tuning;
    OK(clr_tuning_for(&tuning, queue, CLR_PATTERN_ARITHMETIC));
    return tuning.meeting_groups;
}

static void stages_share_a_launch(void **state)
{
    (void)state;
    claret_queue *queue;
    OK(claret_queue_open(&queue, NULL));
    uint64_t launches = check_turns(queue, 1);
    if (groups_meet(queue)) assert_int_equal(launches, 1);
    claret_queue_release(queue);
}

static void turns_share_a_launch(void **state)
{
    (void)state;
    claret_queue *queue;
    OK(claret_queue_open(&queue, NULL));
    uint64_t launches = check_turns(queue, TURNS);
    if (groups_meet(queue)) assert_in_range(launches, 1, 3);
    claret_queue_release(queue);
}

/* Two of its launches could run at once, and would then share the counters. */
static void groups_do_not_meet_on_a_queue_that_is_out_of_order(void **state)
{
    (void)state;
    claret_queue *queue;
    OK(claret_queue_open(&queue, CLARET_OPTIONS(claret_queue_options, .out_of_order = true)));
    uint64_t launches = check_turns(queue, 1);
    if (groups_meet(queue) && claret_queue_is_out_of_order(queue)) assert_true(launches > 1);
    claret_queue_release(queue);
}

int main(int argc, char **argv)
{
    unsetenv("CLARET_DEFER");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_share_a_launch),
        cmocka_unit_test(turns_share_a_launch),
        cmocka_unit_test(groups_do_not_meet_on_a_queue_that_is_out_of_order),
    };
    return RUN_TESTS(tests, argc, argv);
}
