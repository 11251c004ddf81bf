/* Builds the plan for one time step of smoothed particle hydrodynamics. */
#include "step.h"

#include "drop.h"
#include "team.h"

#include <math.h>

extern const char clr_sph_cl[];

#define SMOOTHING 1.5 /* h, in particle spacings */
#define COURANT 0.6   /* the step, as a part of the time in which sound crosses h */

#define ON_FLUID(...) CLARET_OPTIONS(claret_step_options, .table = "fluid", __VA_ARGS__)

static void prepare_table(claret_table *fluid, double h)
{
    static const char *const working[] = {"ax",    "ay",    "drho",  "change",  "mid_x",
                                          "mid_y", "mid_u", "mid_v", "mid_rho", "mid_p"};
    for (size_t i = 0; i < COUNT(working); i++)
        check(claret_table_add_column(fluid, working[i], 0, CLARET_VALUE(0)));

    /* Cells are a little wider than the kernel's reach, since particles move after binning. */
    double width = 2.04 * h;
    check(claret_table_set_grid(fluid,
                                CLARET_OPTIONS(claret_grid, .positions = CLARET_STRINGS("x", "y"),
                                               .origin = {-1.25, -2.5}, .width = {width, width},
                                               .cells = {ceil(2.5 / width), ceil(5 / width)})));
}

int64_t step_prepare(claret_workspace *workspace, int64_t count)
{
    double mass = M_PI / count, h = SMOOTHING * sqrt(mass);
    int64_t steps = ceil(END_TIME / (COURANT * h / SOUND_SPEED));
    check(claret_workspace_set(workspace, "mass", CLARET_VALUE(mass)));
    check(claret_workspace_set(workspace, "h", CLARET_VALUE(h)));
    check(claret_workspace_set(workspace, "sound", CLARET_VALUE(SOUND_SPEED)));
    check(claret_workspace_set(workspace, "dt", CLARET_VALUE(END_TIME / steps)));
    prepare_table(claret_workspace_find_table(workspace, "fluid"), h);
    return steps;
}

/* Its parameters find their columns and numbers by name. */
static void add_kernel(claret_plan *plan, const char *name)
{
    claret_workspace *workspace = claret_plan_workspace(plan);
    claret_dtype real = claret_table_real(claret_workspace_find_table(workspace, "fluid"));
    claret_kernel *kernel;
    check(claret_workspace_kernel_from_text(&kernel, workspace, clr_sph_cl, name,
                                            CLARET_OPTIONS(claret_program_options, .real = real)));
    check(claret_plan_add_kernel(plan, kernel, ON_FLUID(.name = name)));
    claret_kernel_release(kernel);
}

/* The implicit midpoint rule: from the last step's rates, iterate until they are those of the
 * midpoint that they lead to. */
static void add_solver(claret_plan *step)
{
    claret_plan *iteration;
    check(claret_plan_create(&iteration, claret_plan_workspace(step)));
    add_kernel(iteration, "midpoint");
    add_kernel(iteration, "rates");
    team_add_residual(iteration);
    check(claret_plan_add_group(step, iteration,
                                CLARET_OPTIONS(claret_group_options, .name = "solve",
                                               .until = "residual < 1e-5", .least = 2, .most = 20,
                                               .counter = "iterations", .must_converge = true)));
    claret_plan_release(iteration);
}

claret_plan *step_create(claret_workspace *workspace)
{
    claret_plan *step;
    check(claret_plan_create(&step, workspace));
    team_add_meeting(step);
    check(claret_plan_add_bin(step, ON_FLUID(.name = "bin")));
    add_solver(step);
    team_add_parting(step);
    check(claret_plan_add_eval(step,
                               "x += dt * (u + dt / 2 * ax); u += dt * ax\n"
                               "y += dt * (v + dt / 2 * ay); v += dt * ay\n"
                               "rho += dt * drho",
                               ON_FLUID(.name = "advance")));
    return step;
}
