/* A plan is a list of steps on a workspace, built and checked once and run many times. Steps refer
 * to things by name, and get what the name means each time they run: see claret_workspace_get.
 * Use a plan, its workspace and their tables from one thread at a time. */
#ifndef CLARET_PLAN_H
#define CLARET_PLAN_H

#include <claret/pattern.h>
#include <claret/workspace.h>

CLARET_BEGIN_DECLS

typedef struct claret_plan claret_plan;

CLARET_CALL claret_plan_create(claret_plan **out, claret_workspace *workspace);
CLARET_API claret_plan *claret_plan_retain(claret_plan *plan);
CLARET_API void claret_plan_release(claret_plan *plan);

CLARET_API claret_workspace *claret_plan_workspace(const claret_plan *plan);
CLARET_API size_t claret_plan_step_count(const claret_plan *plan);

/* A parameter, or a name in a text, is looked for in `args`, `bind`, the table, and the workspace;
 * last come a kernel's own defaults. A name that the table and the workspace both have is an error.
 * Everything is copied or kept alive. An option that does not
 * apply to the step is an error. */
typedef struct claret_step_options {
    size_t size;
    const char *name;    /* in failures and profiles; default: the kernel's name, the text, ... */
    const char *table;   /* the name of a table in the workspace */
    claret_args args;    /* fixed values, by name */
    claret_strings bind; /* other names: "dt=half_dt", "wall_x=walls.x", "wall_count=walls" */

    /* For kernels. One to three extents, each a whole number, or the name of one, of an array or of
     * a table: "nx, 16". Default: the table's length, or else the first array's size; it is
     * refused where it may be wrong, as claret_launch does. A pattern that is not a sort takes one
     * extent, as its length. */
    const char *global;
    claret_shape local;
    bool round_up;

    /* For patterns: the name that a reduction's number gets, or that of a histogram's bins. */
    const char *result;

    bool keep_order; /* for binning */
    bool descending; /* these two for sorting */
    int key_bits;

    void (*free_user)(void *user); /* for a host function: called when the plan goes */
} claret_step_options;

CLARET_CALL claret_plan_add_kernel(claret_plan *plan, claret_kernel *kernel,
                                   const claret_step_options *options);
/* A map, a reduction, a scan or a histogram; or a sort, which reorders the step's table. */
CLARET_CALL claret_plan_add_pattern(claret_plan *plan, claret_pattern *pattern,
                                    const claret_step_options *options);
/* Statements, as in eval.h. What is assigned to a column, or to an array of its shape, is stored
 * there. A number of the workspace stays one, which waits. Any other name that is assigned becomes
 * an array of the workspace, unless it starts with an underscore. An array that is made row by
 * row from a table, here or by a kernel or a pattern, follows the rows when they are reordered or
 * removed. Once rows are added, a step must assign it before any reads it. */
CLARET_CALL claret_plan_add_eval(claret_plan *plan, const char *text,
                                 const claret_step_options *options);
/* Waits for the text's value, such as "max(abs(v))", and makes it the workspace's number `result`.
 */
CLARET_CALL claret_plan_add_reduce(claret_plan *plan, const char *result, const char *text,
                                   const claret_step_options *options);

/* claret_table_bin, claret_table_sort and claret_table_remove, on the step's table. */
CLARET_CALL claret_plan_add_bin(claret_plan *plan, const claret_step_options *options);
CLARET_CALL claret_plan_add_sort(claret_plan *plan, const char *key,
                                 const claret_step_options *options);
CLARET_CALL claret_plan_add_remove(claret_plan *plan, const char *condition,
                                   const claret_step_options *options);

/* Runs on the thread that runs the plan, when the steps before it are queued. It may use the whole
 * library, and change the workspace and its tables. A status other than zero ends the run. */
typedef claret_status claret_step_function(claret_workspace *workspace, void *user);

CLARET_CALL claret_plan_add_host(claret_plan *plan, claret_step_function *function, void *user,
                                 const claret_step_options *options);

typedef struct claret_group_options {
    size_t size;
    const char *name;
    const char *table;   /* whose columns `until` sees */
    const char *until;   /* a text that is true once converged: "error < 1e-6"; default: never */
    int64_t least, most; /* iterations; defaults: 1, and `least` or with `until` 1000 */
    const char *counter; /* a number of the workspace that holds the iterations done so far */
    /* Fail when `until` is still false after `most` iterations, as it always does without `most`.
     */
    bool must_converge;
} claret_group_options;

/* Repeats another plan of the same workspace. Groups nest up to 32 deep. */
CLARET_CALL claret_plan_add_group(claret_plan *plan, claret_plan *body,
                                  const claret_group_options *options);

/* Checks every step's names and types, and changes nothing. A name must have a meaning by now, or
 * get one from an earlier step other than a host function. The first run does this by itself. */
CLARET_CALL claret_plan_check(claret_plan *plan);

/* Returns once the last step is queued. A failure names its step, and earlier steps stay done. */
CLARET_CALL claret_plan_run(claret_plan *plan, int64_t times);

CLARET_END_DECLS

#endif
