/* The cost of a launch, beside that of the same launch in plain OpenCL. */
#include "bench/measure.h"
#include "bench/timing.h"

#include <claret/opencl.h>

/* Each way is timed by the round, which is as many launches as the plan has steps. */
enum { ITEMS = 64, ROUND = 8 };

/* The kernel works in integers, so that a single lost launch shows in the result. */
static const char source[] =
    "kernel void accumulate(global const uint *x, global uint *y, uint a)\n"
    "{ size_t i = get_global_id(0); y[i] += a * x[i]; }\n";

typedef struct launches {
    claret_queue *queue;
    claret_kernel *kernel, *lent; /* two, so that neither way disturbs the other's arguments */
    claret_array *x, *y;          /* the same in each launch, as in a loop over time steps */
    claret_launch_options options;
    claret_plan *plan;
    uint32_t rounds;
    struct {
        __typeof__(clSetKernelArg) *set;
        __typeof__(clEnqueueNDRangeKernel) *enqueue;
        cl_command_queue queue;
        cl_kernel kernel;
    } raw;
} launches;

/* In a round, `a` goes from 1 to ROUND, so that each launch has an argument to set. */
static launches *begin_round(const void *work)
{
    launches *run = (launches *)work;
    run->rounds++;
    return run;
}

/* Sets only what changes, as Claret does, so that the difference is all Claret's own cost. */
static claret_status launch_raw(const void *work)
{
    launches *run = begin_round(work);
    const size_t items = ITEMS;
    cl_int code = CL_SUCCESS;
    for (uint32_t a = 1; a <= ROUND && !code; a++) {
        code = run->raw.set(run->raw.kernel, 2, sizeof a, &a);
        if (!code)
            code = run->raw.enqueue(run->raw.queue, run->raw.kernel, 1, NULL, &items, &items, 0,
                                    NULL, NULL);
    }
    return code ? bench_check_driver(code, "a plain OpenCL launch") : CLARET_OK;
}

static claret_status launch_by_position(const void *work)
{
    launches *run = begin_round(work);
    for (uint32_t a = 1; a <= ROUND; a++)
        BENCH_TRY(claret_launch(
            run->kernel, run->queue,
            CLARET_ARGS(CLARET_NEXT(run->x), CLARET_NEXT(run->y), CLARET_NEXT(a)), &run->options));
    return CLARET_OK;
}

static claret_status launch_by_name(const void *work)
{
    launches *run = begin_round(work);
    for (uint32_t a = 1; a <= ROUND; a++)
        BENCH_TRY(claret_launch(
            run->kernel, run->queue,
            CLARET_ARGS(CLARET_ARG("x", run->x), CLARET_ARG("y", run->y), CLARET_ARG("a", a)),
            &run->options));
    return CLARET_OK;
}

static claret_status launch_by_plan(const void *work)
{
    return claret_plan_run(begin_round(work)->plan, 1);
}

static claret_status prepare_launches(launches *run)
{
    claret_program *program;
    BENCH_TRY(claret_program_from_text(&program, run->queue, source, NULL));
    claret_status status = claret_kernel_create(&run->kernel, program, NULL, NULL);
    if (!status) status = claret_kernel_create(&run->lent, program, NULL, NULL);
    claret_program_release(program);
    if (status) return status;
    uint32_t x[ITEMS], y[ITEMS] = {0};
    for (uint32_t i = 0; i < ITEMS; i++)
        x[i] = i + 1;
    BENCH_TRY(claret_upload(&run->x, run->queue, CLARET_U32, CLARET_SHAPE(ITEMS), x));
    BENCH_TRY(claret_upload(&run->y, run->queue, CLARET_U32, CLARET_SHAPE(ITEMS), y));
    claret_shape items = claret_array_shape(run->x);
    run->options = *CLARET_OPTIONS(claret_launch_options, .global = items, .local = items);
    return CLARET_OK;
}

static claret_status prepare_plan(launches *run)
{
    claret_workspace *space;
    BENCH_TRY(claret_workspace_open(&space,
                                    CLARET_OPTIONS(claret_workspace_options, .queue = run->queue)));
    claret_status status = claret_workspace_set(space, "x", CLARET_VALUE(run->x));
    if (!status) status = claret_workspace_set(space, "y", CLARET_VALUE(run->y));
    if (!status) status = claret_plan_create(&run->plan, space);
    claret_workspace_release(space);
    for (uint32_t a = 1; a <= ROUND && !status; a++)
        status = claret_plan_add_kernel(run->plan, run->kernel,
                                        CLARET_OPTIONS(claret_step_options,
                                                       .args = CLARET_ARGS(CLARET_ARG("a", a)),
                                                       .local = run->options.local));
    return status;
}

/* The handles stay good to use, because every batch ends with a finish. */
static claret_status prepare_raw(launches *run)
{
    *(void **)&run->raw.set = bench_driver_function("clSetKernelArg");
    *(void **)&run->raw.enqueue = bench_driver_function("clEnqueueNDRangeKernel");
    if (!run->raw.set || !run->raw.enqueue)
        return claret_error_set(CLARET_ERROR_UNSUPPORTED,
                                "the row 'launch' needs the OpenCL loader, libOpenCL.so.1");
    run->raw.queue = claret_queue_cl(run->queue);
    run->raw.kernel = claret_kernel_cl(run->lent);
    const claret_array *arrays[] = {run->x, run->y};
    for (cl_uint i = 0; i < 2; i++) {
        cl_mem memory;
        BENCH_TRY(claret_buffer_cl(&memory, claret_array_buffer(arrays[i]), run->queue));
        BENCH_TRY(bench_check_driver(run->raw.set(run->raw.kernel, i, sizeof(cl_mem), &memory),
                                     "clSetKernelArg"));
    }
    return CLARET_OK;
}

static claret_status check_result(json_t *figures, const launches *run)
{
    uint32_t y[ITEMS], i = 0, sum_of_a = run->rounds * (ROUND * (ROUND + 1) / 2);
    BENCH_TRY(claret_download(run->y, y, sizeof y));
    while (i < ITEMS && y[i] == sum_of_a * (i + 1))
        i++;
    json_object_set_new(
        figures, "wrong",
        i == ITEMS ? json_null()
                   : json_sprintf("element %u is %u, not %u", i, y[i], sum_of_a * (i + 1)));
    return CLARET_OK;
}

static claret_status time_launches(json_t *figures, launches *run)
{
    BENCH_TRY(prepare_launches(run));
    BENCH_TRY(prepare_plan(run));
    BENCH_TRY(prepare_raw(run));
    const bench_job jobs[] = {{run->queue, launch_raw, run},
                              {run->queue, launch_by_position, run},
                              {run->queue, launch_by_name, run},
                              {run->queue, launch_by_plan, run}};
    double seconds[BENCH_MOST_JOBS];
    BENCH_TRY(bench_time_in_turns(seconds, jobs, sizeof jobs / sizeof *jobs));
    json_object_update_new(
        figures, json_pack("{ss sf sf sf sf sI}", "label", BENCH_LAUNCH_LABEL, "floor_seconds",
                           seconds[0] / ROUND, "by_position_seconds", seconds[1] / ROUND,
                           "by_name_seconds", seconds[2] / ROUND, "by_plan_seconds",
                           seconds[3] / ROUND, "launches", (json_int_t)run->rounds * ROUND));
    return check_result(figures, run);
}

claret_status bench_measure_launch(json_t *figures, claret_queue *queue)
{
    launches run = {0};
    BENCH_TRY(bench_open_raw_queue(&run.queue, queue));
    claret_status status = time_launches(figures, &run);
    claret_plan_release(run.plan);
    claret_array_release(run.x);
    claret_array_release(run.y);
    claret_kernel_release(run.kernel);
    claret_kernel_release(run.lent);
    claret_queue_release(run.queue);
    return status;
}
