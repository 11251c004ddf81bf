/* Each rank owns a slab across the drop's long axis, and borrows a halo for each step. A rank that
 * fails exits, and MPI then ends the others. */
#include "team.h"

#include <claret/mpi.h>
#include <math.h>
#include <stdlib.h>

#define REACH 2.5 /* in h: the kernel's 2, and room to move within half a step */
enum { STEPS_BETWEEN_BALANCING = 16 };

static claret_mpi_group *group;
static claret_mpi_slabs slabs = {sizeof slabs, .position = "y"};
static claret_mpi_halo *halo;
static int64_t steps;

claret_queue *team_start(void)
{
    int granted;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
    check(claret_mpi_open(&group, MPI_COMM_WORLD, NULL));
    slabs.edges = allocate(team_size() + 1, sizeof *slabs.edges);
    slabs.edges[0] = -INFINITY;
    slabs.edges[team_size()] = INFINITY;
    return claret_queue_retain(claret_mpi_queue(group));
}

int team_rank(void)
{
    return claret_mpi_rank(group);
}

int team_size(void)
{
    return claret_mpi_size(group);
}

static claret_status meet(claret_workspace *workspace, void *unused)
{
    (void)unused;
    claret_table *fluid = claret_workspace_find_table(workspace, "fluid");
    double h;
    check(claret_workspace_get_number(&h, workspace, "h"));
    check(steps++ % STEPS_BETWEEN_BALANCING ? claret_mpi_migrate_slabs(group, fluid, &slabs)
                                            : claret_mpi_rebalance_slabs(group, fluid, &slabs));
    return claret_mpi_halo_add(&halo, group, fluid, &slabs, REACH * h);
}

static claret_status part(claret_workspace *workspace, void *unused)
{
    (void)workspace, (void)unused;
    claret_status status = claret_mpi_halo_remove(halo);
    claret_mpi_halo_release(halo);
    return status;
}

/* A copy lacks some of its neighbours here, so it takes its rates from its owner. Its next
 * midpoint then comes out as the owner's does. */
static claret_status share_rates(claret_workspace *workspace, void *unused)
{
    (void)unused;
    claret_table *fluid = claret_workspace_find_table(workspace, "fluid");
    claret_array *greatest;
    check(claret_mpi_halo_update(halo, CLARET_STRINGS("ax", "ay", "drho", "change")));
    check(claret_mpi_reduce(&greatest, group, CLARET_MAX,
                            CLARET_VALUE(claret_table_find(fluid, "change")), NULL));
    double residual;
    check(claret_read_double(&residual, greatest));
    claret_array_release(greatest);
    return claret_workspace_set(workspace, "residual", CLARET_VALUE(residual));
}

static void add_host(claret_plan *plan, claret_step_function *function, const char *name)
{
    check(claret_plan_add_host(plan, function, NULL,
                               CLARET_OPTIONS(claret_step_options, .name = name)));
}

void team_add_meeting(claret_plan *step)
{
    add_host(step, meet, "meet");
}

void team_add_parting(claret_plan *step)
{
    add_host(step, part, "part");
}

void team_add_residual(claret_plan *iteration)
{
    check(claret_workspace_set(claret_plan_workspace(iteration), "residual", CLARET_VALUE(0.0)));
    add_host(iteration, share_rates, "residual");
}

void team_finish(claret_table *fluid)
{
    check(claret_mpi_migrate(group, fluid, "0", CLARET_NO_ARGS));
    claret_mpi_group_release(group);
    group = NULL;
    free(slabs.edges);
    MPI_Finalize();
}
