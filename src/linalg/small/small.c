/* Chooses the teams and groups for a stack of small matrices, and launches the kernel. */
#include "linalg/small/small.h"

#include "base/alloc.h"
#include "linalg/scalars.h"
#include "patterns/plain_kernel.h"
#include "program/launch/group_limit.h"

extern const char clr_small_team_cl[], clr_small_kernel_cl[];

enum { CPU_LANES = 8, GPU_GROUP = 128 };
/* Local memory for the group's vote, and for what a driver keeps there itself. */
enum { SPARE_BYTES = 256 };

/* Operand and Plan, in small_team.cl. */
typedef struct small_operand {
    int64_t offset, strides[CLR_STACK_AXES];
    int32_t rows, columns;
} small_operand;

typedef struct small_plan {
    small_operand operands[CLR_SMALL_MOST_OPERANDS];
    int64_t count;
} small_plan;

typedef struct small_variant {
    int lanes, team, teams;
    int complex_operands, double_operands; /* a bit for each */
} small_variant;

/* An odd length spreads neighbouring teams over the banks of local memory. */
static int padded(int count)
{
    return count | 1;
}

static int64_t workspace_bytes(const clr_small_job *job)
{
    return padded(job->scalars) * (int64_t)claret_dtype_size(job->dtype) +
           padded(job->reals) * (int64_t)claret_dtype_size(clr_real_dtype(job->dtype));
}

bool clr_small_fits(const clr_small_job *job, const clr_tuning *tuning)
{
    return !tuning->gpu_shape || workspace_bytes(job) + SPARE_BYTES <= tuning->local_bytes;
}

static small_variant choose_variant(const clr_small_job *job, const clr_tuning *tuning,
                                    const claret_device *device)
{
    small_variant v = {.lanes = tuning->gpu_shape ? 1 : CPU_LANES, .team = 1, .teams = 1};
    if (!tuning->gpu_shape) return v;
    int group = clr_halve_to_fit(GPU_GROUP, 1, (int64_t)clr_most_in_group(device));
    v.team = CLR_MIN(job->team ? job->team : job->capacity, group);
    v.teams =
        clr_halve_to_fit(group / v.team, workspace_bytes(job), tuning->local_bytes - SPARE_BYTES);
    return v;
}

static clr_plain_kernel kernel_of(const clr_small_job *job, const small_variant *v)
{
    return (clr_plain_kernel){.entry = "small_matrices",
                              .name = job->name,
                              .dtype = job->dtype,
                              .capacity = job->capacity,
                              .group = v->team * v->teams,
                              .lanes = v->lanes,
                              .constants = {CLR_SCALAR_CONSTANTS(job->dtype),
                                            {"CAPACITY", job->capacity},
                                            {"TEAM", v->team},
                                            {"TEAMS", v->teams},
                                            {"SCALARS", padded(job->scalars)},
                                            {"REALS", padded(job->reals)},
                                            {"COMPLEX_OPERANDS", v->complex_operands},
                                            {"DOUBLE_OPERANDS", v->double_operands},
                                            {"OPERANDS", CLR_SMALL_MOST_OPERANDS}},
                              .sources = {job->defines, clr_scalars_cl, clr_small_team_cl,
                                          job->sources[0], job->sources[1], job->sources[2],
                                          job->sources[3], clr_small_kernel_cl}};
}

static small_operand operand_of(const claret_array *array)
{
    const clr_layout *layout = &array->layout;
    small_operand operand = {.offset = clr_array_first_byte(array),
                             .rows = (int32_t)layout->shape[CLR_STACK_ROWS],
                             .columns = (int32_t)layout->shape[CLR_STACK_COLUMNS]};
    memcpy(operand.strides, layout->strides, sizeof operand.strides);
    return operand;
}

static claret_status plan_and_launch(claret_queue *queue, const clr_small_job *job)
{
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, queue, CLR_PATTERN_MATRICES));
    if (!clr_small_fits(job, &tuning))
        return clr_fail(CLARET_ERROR_LIMIT, "%s needs more local memory than %s has", job->name,
                        queue->device->capabilities.info.name);
    small_variant v = choose_variant(job, &tuning, queue->device);
    small_plan plan = {.count = job->operands[0]->layout.shape[CLR_STACK_MATRICES]};
    /* The first input stands in for the parameters that this kernel does not use. */
    clr_argument unused = {.buffer = job->operands[0]->buffer};
    clr_argument arguments[2 + CLR_SMALL_MOST_OPERANDS] = {
        {.value = &plan, .size = sizeof plan},
        job->flag ? (clr_argument){.buffer = job->flag->buffer, .write = true} : unused};
    for (int k = 0; k < CLR_SMALL_MOST_OPERANDS; k++) {
        const claret_array *array = job->operands[k];
        arguments[2 + k] = unused;
        if (!array) continue;
        arguments[2 + k] = (clr_argument){.buffer = array->buffer, .write = k >= job->input_count};
        plan.operands[k] = operand_of(array);
        v.complex_operands |= clr_is_complex(array->dtype) << k;
        v.double_operands |= (clr_real_dtype(array->dtype) == CLARET_F64) << k;
    }
    clr_plain_kernel kernel = kernel_of(job, &v);
    return clr_plain_launch(queue, &tuning, &kernel,
                            clr_divide_up(plan.count, (int64_t)v.teams * v.lanes), arguments,
                            CLR_COUNT(arguments));
}

claret_status clr_small_launch(claret_queue *queue, const clr_small_job *job)
{
    CLR_RETURN_FITTED(plan_and_launch(queue, job));
}

claret_status clr_small_launch_checked(clr_work *work, const clr_stack *stack, clr_small_job *job,
                                       const char *problem)
{
    claret_array *flag;
    CLR_TRY(clr_failure_flag_create(&flag, work));
    job->flag = flag;
    CLR_TRY(clr_small_launch(work->queue, job));
    return clr_failure_flag_check(flag, stack, problem);
}
