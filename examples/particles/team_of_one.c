/* The particles example on one process: what team_mpi.c does over MPI, without MPI. */
#include "team.h"

claret_queue *team_start(void)
{
    claret_queue *queue;
    check(claret_queue_open(&queue, NULL));
    return queue;
}

int team_rank(void)
{
    return 0;
}

int team_size(void)
{
    return 1;
}

void team_add_meeting(claret_plan *step)
{
    (void)step;
}

void team_add_parting(claret_plan *step)
{
    (void)step;
}

void team_add_residual(claret_plan *iteration)
{
    check(claret_plan_add_reduce(
        iteration, "residual", "max(change)",
        CLARET_OPTIONS(claret_step_options, .table = "fluid", .name = "residual")));
}

void team_finish(claret_table *fluid)
{
    (void)fluid;
}
