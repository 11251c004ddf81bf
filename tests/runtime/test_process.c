/* The library stays sound when threads race to start it, and across fork and exit. */
#include "support/support.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, COUNT = 64, ROUNDS = 1000 };

/* LLVM replaces the signal stack of the thread that loads it, and AddressSanitizer would try to
 * unmap that one when the thread ends. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "use_sigaltstack=0";
}

typedef struct worker {
    pthread_t thread;
    int number;
    claret_array *common;
    int64_t wrong;
} worker;

static void run_workers(void *(*work)(void *), claret_array *common)
{
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.number = i, .common = common};
        REQUIRE(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(workers[i].wrong, 0);
}

static void *add_on_own_queue(void *argument)
{
    worker *self = argument;
    int32_t ramp[COUNT];
    for (int i = 0; i < COUNT; i++)
        ramp[i] = i;
    claret_queue *queue = NULL;
    claret_array *array = NULL;
    self->wrong = claret_queue_open(&queue, NULL) ||
                  claret_upload(&array, queue, CLARET_I32, CLARET_SHAPE(COUNT), ramp);
    for (int round = 0; round < ROUNDS && !self->wrong; round++) {
        int amount = round * THREADS + self->number;
        claret_array *sum;
        self->wrong =
            claret_binary(&sum, NULL, CLARET_OP_ADD, array, amount) || count_off_ramp(sum, amount);
        claret_array_release(sum);
    }
    claret_array_release(array);
    claret_queue_release(queue);
    return NULL;
}

/* In a new process, so that they also race to find the device and to build the kernel. */
TEST(threads_with_their_own_queues_get_their_own_answers)
{
    IN_NEW_PROCESS(NULL);
    run_workers(add_on_own_queue, NULL);
}

static void *add_to_common(void *argument)
{
    worker *self = argument;
    for (int round = 0; round < ROUNDS / 4 && !self->wrong; round++) {
        claret_queue *queue = NULL;
        claret_array *mine = NULL, *copy = NULL;
        cl_mem lent;
        self->wrong = claret_queue_open(&queue, NULL) ||
                      claret_array_with_queue(&mine, self->common, queue) ||
                      claret_eval(NULL, NULL, "a += 1",
                                  CLARET_ARGS(CLARET_ARG("a", round % 2 ? mine : self->common))) ||
                      claret_copy(&copy, mine, NULL) ||
                      claret_buffer_cl(&lent, claret_array_buffer(copy), queue);
        if (round % 16 == 0) claret_pool_free_held(claret_queue_pool(shared_queue()));
        RELEASE(mine, copy);
        claret_queue_release(queue);
    }
    return NULL;
}

TEST(threads_that_share_an_array_lose_no_update)
{
    claret_array *common = new_ramp(shared_queue(), COUNT, 0);
    run_workers(add_to_common, common);
    assert_ramp(common, THREADS * (ROUNDS / 4));
    claret_array_release(common);
}

static void assert_true_in_fork(bool (*check)(claret_array *), claret_array *array)
{
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        alarm(120);
        _exit(!check(array));
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    assert_int_equal(status, 0);
}

static bool is_refused(claret_array *array)
{
    claret_queue *queue = claret_array_queue(array), *another;
    claret_pool *pool;
    claret_array *sum;
    int32_t host[COUNT];
    bool refused =
        names_fork(claret_queue_open(&another, NULL)) &&
        names_fork(claret_binary(&sum, NULL, CLARET_OP_ADD, array, 1)) &&
        names_fork(claret_download(array, host, sizeof host)) &&
        names_fork(claret_queue_finish(queue)) &&
        names_fork(claret_pool_create(&pool, claret_queue_context(queue), NULL)) &&
        names_fork(claret_pool_get_stats(&(claret_pool_stats){.size = sizeof(claret_pool_stats)},
                                         claret_queue_pool(queue))) &&
        names_fork(claret_queue_get_stats(&(claret_queue_stats){.size = sizeof(claret_queue_stats)},
                                          queue));
    claret_array_release(array);
    close_shared_queue();
    return refused;
}

TEST(a_fork_after_use_gets_an_error_and_spares_the_parent)
{
    claret_array *array = new_ramp(shared_queue(), COUNT, 0);
    add_to(array, 1);
    assert_true_in_fork(is_refused, array);
    add_to(array, 1);
    assert_ramp(array, 2);
    claret_array_release(array);
}

static bool can_compute(claret_array *unused)
{
    worker alone = {.common = unused};
    add_on_own_queue(&alone);
    return !alone.wrong;
}

TEST(a_fork_before_use_works)
{
    IN_NEW_PROCESS(NULL);
    assert_true_in_fork(can_compute, NULL);
}

/* Returns while a CPU driver's own thread is still compiling. */
static void *leave_work_queued(void *unused)
{
    claret_array *array = new_ramp(shared_queue(), COUNT, 0);
    add_to(array, 1);
    OK(claret_queue_flush(shared_queue()));
    claret_array_release(array);
    return unused;
}

static void *exit_with_work_queued(void *unused)
{
    leave_work_queued(unused);
    exit(EXIT_SUCCESS);
}

TEST(exit_with_work_queued_and_cold_caches_is_clean)
{
    static const char *const roles[] = {"main", "ended thread", "exit from a thread"};
    for (size_t i = 0; i < CLR_COUNT(roles) && !child_role(); i++) {
        string cache = scratch_path(formatted("cold%zu", i).text);
        setenv("CLARET_CACHE_DIR", cache.text, 1);
        unsetenv("CLARET_CACHE_MB");
        run_child(__func__, roles[i], ENV(formatted("POCL_CACHE_DIR=%s", cache.text).text));
        if (i < 2) assert_int_equal(cache_info().entries, 1);
    }
    if (!child_role()) return;
    pthread_t thread;
    if (strcmp(child_role(), roles[0]) == 0) exit_with_work_queued(NULL);
    bool ends = strcmp(child_role(), roles[1]) == 0;
    REQUIRE(!pthread_create(&thread, NULL, ends ? leave_work_queued : exit_with_work_queued, NULL));
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_with_their_own_queues_get_their_own_answers),
        cmocka_unit_test(threads_that_share_an_array_lose_no_update),
        cmocka_unit_test(a_fork_after_use_gets_an_error_and_spares_the_parent),
        cmocka_unit_test(a_fork_before_use_works),
        cmocka_unit_test(exit_with_work_queued_and_cold_caches_is_clean),
    };
    return RUN_TESTS(tests, argc, argv);
}
