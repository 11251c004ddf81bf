/* A plan is a list of steps that run on a workspace. A step reaches each name through a link, which
 * is made once and costs a comparison to follow. Checking a plan walks it as running does, with
 * placeholders for what earlier steps would make. */
#ifndef CLR_SIM_PLAN_H
#define CLR_SIM_PLAN_H

#include "runtime/wait.h"
#include "sim/workspace.h"

#include <claret/plan.h>

typedef struct clr_link {
    char *name; /* of the parameter, or in the text */
    /* Both are NULL for a fixed value. `owner` holds the table in which `key` is looked for first.
     */
    clr_slot *owner, *slot;
    char *key;
    bool is_renamed;
    claret_value value; /* the fixed one, owned; or else what that table gave at `version` */
    uint64_t version;
    const char *other_meaning; /* of that column's name, to the table */
    bool is_by_row;            /* the table's value has an element for each row */
    /* These three are set while a text runs. */
    claret_table *rows; /* whose rows the name's value was made for */
    bool is_output;
    claret_value result; /* owned: an output's value, if that takes the name and is not stored */
} clr_link;

/* In a text, what is assigned to one link is made row by row from another. */
typedef struct clr_row_flow {
    size_t source, target;
    bool is_in_range; /* the source sets the length of an arange, a linspace or a draw */
} clr_row_flow;

/* One call that runs or checks a plan. */
typedef struct clr_pass {
    claret_workspace *workspace;
    claret_workspace *promised; /* only in a check: the placeholders */
    bool is_unsure;             /* some step's results were not known without the data */
    int depth;
    clr_wait wait;
} clr_pass;

typedef struct clr_plan_step clr_plan_step;
typedef claret_status clr_step_action(clr_plan_step *step, clr_pass *pass);

/* The options that only some steps take. */
enum {
    CLR_TAKES_NAMES = 1,
    CLR_TAKES_GLOBAL = 2,
    CLR_TAKES_RESULT = 4,
    CLR_TAKES_KEEP_ORDER = 8,
    CLR_TAKES_SORTING = 16,
    CLR_TAKES_USER = 32,
    CLR_TAKES_GROUPS = 64,
    CLR_NEEDS_TABLE = 128
};

typedef struct clr_plan_step_kind {
    unsigned takes;
    clr_step_action *check, *run;
} clr_plan_step_kind;

struct clr_plan_step {
    const clr_plan_step_kind *kind;
    char *name;
    clr_parsed_text text; /* its variables are the step's arguments, in order */
    char *faulty_text;    /* in place of that, one whose syntax the plan's check will refuse */
    clr_slot *table, *result;
    clr_link *links; /* the first `arg_count` are the arguments */
    size_t link_count, link_capacity, arg_count;
    claret_arg *args; /* room for those, and an empty one after them */

    clr_row_flow *flows; /* in the order of the statements */
    size_t flow_count, flow_capacity;

    claret_kernel *kernel;
    size_t global_dims, local_dims; /* the global extents are the links after the arguments */
    int64_t local[3];
    bool round_up;

    claret_pattern *pattern;
    bool keep_order, descending;
    int key_bits;

    claret_step_function *function;
    void *user, (*free_user)(void *user);

    claret_plan *body;
    int64_t least, most;
    bool must_converge;
};

struct claret_plan {
    clr_refs refs;
    claret_workspace *workspace;
    clr_plan_step **steps;
    size_t count, capacity;
    bool is_checked, is_running;
};

enum { CLR_DEEPEST_GROUP = 32 };

/* plan.c: runs or checks each step. */
CLARET_MUST_USE claret_status clr_plan_walk(claret_plan *plan, clr_pass *pass);

/* step.c */

/* A step that is being made. */
typedef struct clr_step_draft {
    claret_plan *plan;
    clr_plan_step *step;
    claret_step_options options;
} clr_step_draft;

/* After a failure too, the draft is to be finished. */
CLARET_MUST_USE claret_status clr_step_start(clr_step_draft *draft, claret_plan *plan,
                                             const clr_plan_step_kind *kind, const char *name,
                                             const claret_step_options *options);
/* Adds the step to the plan, unless `status` or this fails. */
claret_status clr_step_finish(clr_step_draft *draft, claret_status status);
void clr_step_free(clr_plan_step *step);
/* NULL for a step without one. */
CLARET_MUST_USE claret_status clr_step_table(claret_table **out, const clr_plan_step *step);

/* links.c */

/* Links a parameter or a name as the options say. */
CLARET_MUST_USE claret_status clr_link_argument(clr_step_draft *draft, const char *name,
                                                size_t length);
/* Links a whole number or a name that is not an argument, after those that are. */
CLARET_MUST_USE claret_status clr_link_extra(clr_step_draft *draft, const char *text,
                                             size_t length);
/* Refuses what the options give for a name that the step does not have. */
CLARET_MUST_USE claret_status clr_check_all_linked(const clr_step_draft *draft);
void clr_link_free(clr_link *link);
/* Says why the link leads nowhere. */
claret_status clr_fail_link(const clr_link *link);
/* The link's value, in a check with what was promised; of kind CLARET_VALUE_NONE when the name
 * means nothing. A name with two meanings is an error, and so is an old column. */
CLARET_MUST_USE claret_status clr_link_foresee(claret_value *out, clr_link *link,
                                               const clr_pass *pass);
/* Sets a name of the workspace, or in a check promises to. */
CLARET_MUST_USE claret_status clr_pass_set(const clr_pass *pass, clr_slot *slot,
                                           claret_value value);

/* Whether it is fixed or in a table, and so not the workspace's. */
static inline bool clr_link_is_settled(clr_link *link)
{
    const claret_table *table = link->owner ? link->owner->table : NULL;
    if (table && table->version != link->version) {
        link->value = clr_particles_value(table, link->key);
        link->other_meaning = clr_particles_other_meaning(table, link->key);
        link->is_by_row = clr_particles_is_by_row(table, link->key);
        link->version = table->version;
    }
    return (table || !link->key) && link->value.kind;
}

/* The table for each of whose rows it has a value, or NULL. */
static inline claret_table *clr_link_rows(clr_link *link)
{
    if (clr_link_is_settled(link)) return link->is_by_row ? link->owner->table : NULL;
    return link->slot ? link->slot->followed : NULL;
}

/* row_dataflow.c */

CLARET_MUST_USE claret_status clr_step_find_flows(clr_plan_step *step);
/* Sets each link's `rows`, as they will be once the text has run. */
void clr_step_trace_rows(clr_plan_step *step);

/* step_texts.c */

static inline bool clr_step_has_text(const clr_plan_step *step)
{
    return step->text.source || step->faulty_text;
}

/* Parses the text, and links each name in it. */
CLARET_MUST_USE claret_status clr_step_take_text(clr_step_draft *draft, const char *text);
/* The text's value; in a check a placeholder, or of kind CLARET_VALUE_NONE when that is not known.
 */
CLARET_MUST_USE claret_status clr_step_number(claret_value *out, clr_plan_step *step,
                                              clr_pass *pass);

#endif
