/* Takes each job of support/tour.h through every failure it can meet. A run then either reports the
 * failure or gives the right answer, and keeps nothing, and the next run works. */
#include "support/tour.h"

#include "base/clock.h"
#include "memory/block.h"

typedef struct fault {
    const char *name;
    void (*arm)(long number); /* 0 disarms */
    bool (*has_struck)(void);
    const char *words; /* of its error */
} fault;

static atomic_long allocations_left, blocks_left, builds_left = LONG_MAX;
static clr_opencl driver;

static bool at_zero(void)
{
    return --allocations_left == 0;
}

static bool from_zero_on(void)
{
    return --allocations_left <= 0;
}

static void arm_one_allocation(long number)
{
    if (number) allocations_left = number;
    clr_alloc_should_fail = number ? at_zero : NULL;
}

static void arm_all_allocations(long number)
{
    if (number) allocations_left = number;
    clr_alloc_should_fail = number ? from_zero_on : NULL;
}

static bool allocation_has_failed(void)
{
    return allocations_left <= 0;
}

static bool call_has_failed(void)
{
    return failed_opencl_call() != NULL;
}

static cl_mem create_scarce_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                                   cl_int *code)
{
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return --blocks_left > 0 ? driver.CreateBuffer(context, flags, bytes, host, code) : NULL;
}

static void arm_full_device(long number)
{
    if (number) blocks_left = number;
    clr_cl.CreateBuffer = number ? create_scarce_buffer : driver.CreateBuffer;
}

static bool device_was_full(void)
{
    return blocks_left <= 0;
}

static const fault faults[] = {
    {"host allocation", arm_one_allocation, allocation_has_failed, "out of host memory"},
    {"host allocations from", arm_all_allocations, allocation_has_failed, "out of host memory"},
    {"OpenCL call", fail_opencl_call, call_has_failed, "CL_OUT_OF_RESOURCES"},
    {"device allocations from", arm_full_device, device_was_full, "ALLOCATION_FAILURE"},
};

static uint64_t table_bytes; /* of the plans of transforms, which are cached */

/* A fault in queued work may surface only at the next wait. */
static void settle(void)
{
    claret_queue *queue = shared_queue();
    double deadline = clr_seconds() + 60;
    while (claret_queue_finish(queue) || clr_blocks_are_returning() ||
           claret_queue_device(queue)->allocated_bytes > table_bytes) {
        if (clr_seconds() > deadline) FAIL("device memory is kept");
        clr_sleep_briefly();
    }
}

static claret_status run_under(const job *chosen, const fault *kind, long number)
{
    kind->arm(number);
    claret_status status = run_job(chosen, shared_queue());
    kind->arm(0);
    bool is_clear = (status == CLARET_ERROR_MEMORY || status == CLARET_ERROR_DRIVER) &&
                    strstr(claret_error_message(), kind->words);
    if (status && !is_clear && builds_left >= 0)
        FAIL("%s, with %s %ld failing (%s): %s: %s", chosen->name, kind->name, number,
             call_has_failed() ? failed_opencl_call() : "", claret_status_name(status),
             claret_error_message());
    return status;
}

static int sweep(const job *chosen, const fault *kind)
{
    enum { MOST_TRIES = 4 };
    int failures = 0;
    for (long number = 1; number == 1 || kind->has_struck(); number++) {
        uint64_t built = programs_built();
        failures += run_under(chosen, kind, number) != CLARET_OK;
        settle();
        /* A batch that fails is run in parts, whose new kernels the cache rightly keeps. */
        for (int tries = 0; tries < MOST_TRIES && programs_built() > built; tries++) {
            built = programs_built();
            start_spying();
            run_under(chosen, kind, number);
            settle();
        }
        assert_nothing_is_kept();
    }
    if (!failures) FAIL("%s never failed with %s", chosen->name, kind->name);
    return failures;
}

static bool has_reached_build; /* before the allocation that is to fail */

static cl_program create_rationed_program(cl_context context, cl_uint count, const char **texts,
                                          const size_t *lengths, cl_int *code)
{
    *code = CL_OUT_OF_HOST_MEMORY;
    has_reached_build |= !allocation_has_failed();
    if (--builds_left < 0) return NULL;
    return driver.CreateProgramWithSource(context, count, texts, lengths, code);
}

/* Writing a kernel's source allocates too. Each round sweeps up to the next kernel that is not yet
 * built, and then builds it; so each is compiled once. Returns false if the device lacks the job.
 */
static bool sweep_until_warm(const job *chosen)
{
    enum { MOST_KERNELS = 40 };
    claret_status status = CLARET_OK;
    for (int round = 0; round < MOST_KERNELS; round++) {
        has_reached_build = false;
        for (long number = 1; number == 1 || (allocation_has_failed() && !has_reached_build);
             number++) {
            builds_left = 0;
            run_under(chosen, &faults[0], number);
        }
        builds_left = 1;
        status = run_job(chosen, shared_queue());
        if (builds_left == 1) break;
    }
    builds_left = LONG_MAX;
    if (status && !job_is_excused(chosen, status))
        FAIL("%s: %s", chosen->name, claret_error_message());
    return !status;
}

static void survives_each_failure(void **state)
{
    const job *chosen = *state;
    if (!sweep_until_warm(chosen)) skip_because(claret_error_message());
    OK(run_job(chosen, shared_queue()));
    bool makes_tables = chosen->needs && strcmp(chosen->needs, "VkFFT") == 0;
    if (makes_tables) table_bytes = 4 * KIB;
    settle();
    if (makes_tables) table_bytes = claret_queue_device(shared_queue())->allocated_bytes;
    start_spying();
    int failures = 0;
    for (size_t i = 0; i < CLR_COUNT(faults); i++)
        failures += sweep(chosen, &faults[i]);
    print_message("%d failures\n", failures);
}

static int prepare(void **state)
{
    (void)state;
    claret_pool_stop_holding(claret_queue_pool(shared_queue()));
    start_spying();
    if (driver.Flush) return 0;
    driver = clr_cl;
    clr_cl.CreateProgramWithSource = create_rationed_program;
    return 0;
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[64];
    size_t count = 0;
    for (const job *next = tour; next->name; next++)
        tests[count++] =
            (struct CMUnitTest){next->name, survives_each_failure, prepare, NULL, (void *)next};
    return run_tests_of(tests, count, argc, argv);
}
