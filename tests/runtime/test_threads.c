/* Many threads over shared and private queues, pools, kernels and generators. ThreadSanitizer runs
 * this too. */
#include "support/events.h"
#include "support/kernels.h"
#include "support/patterns.h"
#include "support/tour.h"

#include <pthread.h>

enum { THREADS = 6, ROUNDS = 40 };

typedef claret_status task(int number);

typedef struct worker {
    pthread_t thread;
    task *run;
    int number;
    string failure;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    if (self->run(self->number)) self->failure = formatted("%.1000s", claret_error_message());
    return NULL;
}

static void run_together(task *run)
{
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.run = run, .number = i};
        REQUIRE(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_string_equal(workers[i].failure.text, "");
}

/* The shared queue, or one of the thread's own: plain, with a pool, out of order or profiled. */
static claret_status open_queue(claret_queue **out, int number)
{
    if (number < 2) {
        *out = claret_queue_retain(shared_queue());
        return CLARET_OK;
    }
    claret_queue_options options = {sizeof options, .out_of_order = number == 4,
                                    .profile = number == 5};
    if (number == 3)
        CLR_TRY(claret_pool_create(&options.pool, claret_queue_context(shared_queue()), NULL));
    claret_status status = claret_queue_open(out, &options);
    claret_pool_release(options.pool);
    return status;
}

/* Each thread starts elsewhere, so that some build kernels while others launch. */
static claret_status take_the_tour(int number)
{
    int count = 0;
    while (tour[count].name)
        count++;
    claret_queue *queue;
    CLR_TRY(open_queue(&queue, number));
    claret_status status = CLARET_OK;
    for (int step = 0; step < 4 * count && !status; step++) {
        const job *next = &tour[(step + number * count / THREADS) % count];
        status = run_job(next, queue);
        if (job_is_excused(next, status)) status = CLARET_OK;
        if (step % 7 == number) claret_pool_free_held(claret_queue_pool(shared_queue()));
    }
    claret_queue_release(queue);
    return status;
}

TEST(every_kind_of_work_runs_beside_every_other)
{
    shared_queue();
    run_together(take_the_tour);
}

static struct {
    claret_array *array;
    claret_kernel *kernel;
    claret_pattern *pattern;
    claret_generator *generator;
    atomic_int ends;
} common;

static claret_status use_common_once(claret_queue *queue, claret_array *own, int amount)
{
    claret_args args = ARGS(ARG("x", common.array), ARG("amount", amount));
    CLR_TRY(claret_pattern_map(common.pattern, queue, args, NULL));
    CLR_TRY(claret_random_bits(own, common.generator));
    claret_event *event;
    CLR_TRY(claret_launch(common.kernel, queue, args, LAUNCH_OPTIONS(.event = &event)));
    claret_status status = claret_event_on_end(event, count_end, &common.ends);
    claret_event_release(event);
    return status;
}

static claret_status use_common_handles(int number)
{
    claret_queue *queue;
    claret_array *own;
    CLR_TRY(open_queue(&queue, number));
    claret_status status = claret_empty(&own, queue, CLARET_I32, CLARET_SHAPE(ITEMS), NULL);
    for (int round = 0; round < ROUNDS && !status; round++)
        status = use_common_once(queue, own, number + 1);
    claret_array_release(own);
    claret_queue_release(queue);
    return status;
}

TEST(a_shared_kernel_pattern_and_generator_lose_nothing)
{
    claret_program *program = new_program(
        "kernel void add(global int *x, int amount) { x[get_global_id(0)] += amount; }", NULL);
    common.kernel = new_kernel(program, NULL);
    common.pattern =
        new_pattern(SPEC(.parameters = "int *x, int amount", .operation = "x[i] += amount"));
    common.array = new_ramp(shared_queue(), ITEMS, 0);
    OK(claret_generator_create(&common.generator, CLARET_PHILOX, 1));
    run_together(use_common_handles);
    assert_ramp(common.array, ROUNDS * THREADS * (THREADS + 1));
    assert_int_equal(claret_generator_state(common.generator).counter,
                     THREADS * ROUNDS * ITEMS / 4);
    await_count(&common.ends, THREADS * ROUNDS);
    claret_generator_release(common.generator);
    claret_pattern_release(common.pattern);
    claret_kernel_release(common.kernel);
    claret_program_release(program);
    RELEASE(common.array);
}

static claret_status fail_in_own_words(int number)
{
    string name = formatted("missing%d", number);
    for (int round = 0; round < ROUNDS; round++) {
        claret_status status = claret_eval(NULL, shared_queue(), name.text, CLARET_NO_ARGS);
        if (status != CLARET_ERROR_NAME || !strstr(claret_error_message(), name.text))
            return claret_error_set(CLARET_ERROR_CALLER, "the error is not this thread's");
    }
    return CLARET_OK;
}

TEST(each_thread_has_its_own_error)
{
    shared_queue();
    run_together(fail_in_own_words);
}

enum { MANY_ROUNDS = 2000 };
static claret_array *counted[THREADS];

static claret_status count_and_wait(int number)
{
    claret_array *y = counted[number];
    claret_queue *queue = claret_array_queue(y);
    int32_t host[ITEMS];
    for (int round = 0; round < MANY_ROUNDS; round++) {
        CLR_TRY(mix(queue, y, y, (mixture){1, 0, 1}, NOTHING, NULL));
        CLR_TRY(round % 2 ? claret_queue_finish(queue) : claret_download(y, host, sizeof host));
    }
    return CLARET_OK;
}

TEST(threads_may_wait_on_out_of_order_queues_at_once)
{
    for (int i = 0; i < THREADS; i++) {
        claret_queue *queue = new_out_of_order_queue();
        counted[i] = new_ramp(queue, ITEMS, 0);
        claret_event_release(add_after(queue, counted[i], 1, NOTHING)); /* builds the kernel */
        claret_queue_release(queue);
    }
    run_together(count_and_wait);
    for (int i = 0; i < THREADS; i++) {
        assert_ramp(counted[i], 1 + MANY_ROUNDS);
        RELEASE(counted[i]);
    }
}

TEST(an_out_of_order_queue_may_be_released_while_it_works)
{
    claret_array *y = new_ramp(shared_queue(), ITEMS, 0);
    for (int round = 0; round < MANY_ROUNDS; round++) {
        claret_queue *queue = new_out_of_order_queue();
        OK(mix(queue, y, y, (mixture){1, 0, 1}, NOTHING, NULL));
        claret_queue_release(queue);
    }
    assert_ramp(y, MANY_ROUNDS);
    RELEASE(y);
}

static pthread_barrier_t start_line;

static claret_status multiply_at_once(int number)
{
    enum { SIDE = 24 };
    claret_queue *queue;
    claret_array *a, *product = NULL;
    float host[SIDE * SIDE];
    for (size_t i = 0; i < CLR_COUNT(host); i++)
        host[i] = (float)number;
    CLR_TRY(claret_queue_open(&queue, NULL));
    claret_status status = claret_upload(&a, queue, CLARET_F32, CLARET_SHAPE(SIDE, SIDE), host);
    pthread_barrier_wait(&start_line);
    if (!status) status = claret_matmul(&product, NULL, a, a);
    if (!status) status = claret_download(product, host, sizeof host);
    if (!status && host[SIDE] != (float)(SIDE * number * number))
        status = claret_error_set(CLARET_ERROR_CALLER, "the product is wrong");
    RELEASE(a, product);
    claret_queue_release(queue);
    return status;
}

TEST(threads_may_all_make_the_first_product_at_once)
{
    IN_NEW_PROCESS(NULL);
    pthread_barrier_init(&start_line, NULL, THREADS);
    run_together(multiply_at_once);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_work_runs_beside_every_other),
        cmocka_unit_test(a_shared_kernel_pattern_and_generator_lose_nothing),
        cmocka_unit_test(each_thread_has_its_own_error),
        cmocka_unit_test(threads_may_wait_on_out_of_order_queues_at_once),
        cmocka_unit_test(an_out_of_order_queue_may_be_released_while_it_works),
        cmocka_unit_test(threads_may_all_make_the_first_product_at_once),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
