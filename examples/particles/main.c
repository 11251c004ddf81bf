/* Follows a drop of liquid as it stretches, and compares it with the exact solution. */
#include "drop.h"
#include "step.h"
#include "team.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: particles [COUNT] [OPTION...]\n"
                            "Runs the SPH elliptical drop with COUNT particles; default: 5000.\n"
                            "  --real float32|float64  default: float64 where the device has it\n"
                            "  --save FILE.npz         the particles at the end\n"
                            "  --picture FILE.png      default: particles.png\n";

#define TOLERANCE 0.03

static void simulate(claret_workspace *workspace, int64_t count)
{
    int64_t steps = step_prepare(workspace, count);
    claret_plan *step = step_create(workspace);
    double total = 0, iterations;
    for (int64_t done = 1; done <= steps; done++) {
        check(claret_plan_run(step, 1));
        check(claret_workspace_get_number(&iterations, workspace, "iterations"));
        total += iterations;
        if (!team_rank() && (done % 16 == 0 || done == steps))
            show_progress(claret_workspace_queue(workspace), "step", done, steps);
    }
    if (!team_rank())
        printf("%" PRId64 " steps, of %.2f iterations on average\n", steps, total / steps);
    claret_plan_release(step);
}

static double measure(claret_table *fluid, const char *text)
{
    claret_array *result;
    check(claret_table_eval(&result, fluid, text, CLARET_NO_ARGS));
    double value;
    check(claret_read_double(&value, result));
    claret_array_release(result);
    return value;
}

/* The tips show a stray particle, and the second moment shows the bulk. */
static void judge(claret_table *fluid, double exact)
{
    int64_t outside;
    check(claret_table_bin(fluid, NULL));
    check(claret_table_count_outside(&outside, fluid));
    double tips = measure(fluid, "max(abs(y))"), bulk = 2 * sqrt(measure(fluid, "mean(y * y)"));
    printf("long semi-axis at t = %g: %.4f to the tip (%+.2f%%), %.4f by moments (%+.2f%%), "
           "exact %.4f\n",
           END_TIME, tips, 100 * (tips / exact - 1), bulk, 100 * (bulk / exact - 1), exact);
    if (outside) fail("%" PRId64 " particles have left the grid", outside);
    if (!(fabs(tips / exact - 1) < TOLERANCE && fabs(bulk / exact - 1) < TOLERANCE))
        fail("the long axis is not within %g%% of the exact one", 100 * TOLERANCE);
}

static claret_dtype parse_real(const char *name)
{
    if (!strcmp(name, "float32")) return CLARET_F32;
    if (!strcmp(name, "float64")) return CLARET_F64;
    fail("--real is float32 or float64, not '%s'", name);
}

int main(int argc, char **argv)
{
    const char *number = "5000", *real_name = NULL, *saved = NULL, *picture = "particles.png";
    option options[] = {
        {"", &number}, {"--real", &real_name}, {"--save", &saved}, {"--picture", &picture}};
    parse_options(argc, argv, usage, options, COUNT(options));
    int64_t count = parse_whole("the number of particles", number, 1, 1000000000);

    claret_workspace *workspace;
    claret_queue *queue = team_start();
    check(claret_workspace_open(&workspace,
                                CLARET_OPTIONS(claret_workspace_options, .queue = queue)));
    claret_dtype real = real_name ? parse_real(real_name) : best_precision(queue);
    int rank = team_rank(), size = team_size();
    if (!rank)
        printf("%" PRId64 " particles in %s on %s\n", count, claret_dtype_name(real),
               claret_device_describe(claret_queue_device(queue))->name);
    claret_table *fluid =
        drop_create(queue, real, count * rank / size, count * (rank + 1) / size, count);
    check(claret_workspace_set_table(workspace, "fluid", fluid));

    simulate(workspace, count);

    team_finish(fluid);
    if (!rank) {
        double exact = drop_exact_axis(END_TIME);
        if (saved) check(claret_table_save(saved, fluid, NULL));
        drop_draw(picture, fluid, exact);
        judge(fluid, exact);
    }
    claret_table_release(fluid);
    claret_workspace_release(workspace);
    claret_queue_release(queue);
    return 0;
}
