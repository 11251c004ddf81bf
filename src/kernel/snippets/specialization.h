/* The form of one kernel: all that its text depends on, besides the pattern. */
#ifndef CLR_KERNEL_SNIPPETS_SPECIALIZATION_H
#define CLR_KERNEL_SNIPPETS_SPECIALIZATION_H

#include "kernel/snippets/pattern.h"
#include "patterns/reduce.h"

/* Past this many, the registers that values take would cost more than they gain. */
enum { CLR_MOST_VALUES = 24 };

typedef enum clr_pattern_job_kind {
    CLR_JOB_MAP,
    CLR_JOB_STORE, /* keeps each element's result in memory, and whether a segment starts there */
    CLR_JOB_REDUCE,
    CLR_JOB_ORDERED_REDUCE,
    CLR_JOB_SCAN,
    CLR_JOB_HISTOGRAM
} clr_pattern_job_kind;

typedef enum clr_role_kind { CLR_UNUSED, CLR_AS_POINTER, CLR_AS_VALUE } clr_role_kind;

/* Of an array parameter. Those that are given the same elements share a value. */
typedef struct clr_role {
    uint8_t kind;
    uint8_t number; /* among the pointers, or the values */
    bool writes;
} clr_role;

typedef struct clr_lane_value {
    uint8_t parameter; /* the first that has it */
    bool loaded, stored;
} clr_lane_value;

/* Bytes only, so that it can be hashed. */
typedef struct clr_form {
    uint8_t job;
    bool from_store; /* the results come from a CLR_JOB_STORE, in inputs after the values */
    bool literal;
    bool with_position;
    bool consecutive; /* the lanes of a pack have neighbouring values of i */
    uint8_t value_count, pointer_count;
    clr_lane_value values[CLR_MOST_VALUES];
    clr_role roles[CLR_MOST_ARGUMENTS];
} clr_form;

/* What the functions that write a kernel are given. */
typedef struct clr_instance {
    const claret_pattern *pattern;
    const clr_uses *uses; /* one for each phase */
    clr_form form;
} clr_instance;

static inline bool clr_form_runs(const clr_form *form, clr_snippet_phase phase)
{
    return phase == CLR_ELEMENT_PHASE ? !form->from_store : form->job == CLR_JOB_SCAN;
}

/* Whether the phase's function has this parameter. */
static inline bool clr_stage_takes(const clr_instance *instance, clr_snippet_phase phase,
                                   size_t index)
{
    return !clr_is_pointer(&instance->pattern->parameters.items[index]) ||
           instance->uses[phase].of[index];
}

/* guest.c: the caller's text. */

/* The preamble, and the snippets as the functions clr_element, clr_output, clr_combine and
 * clr_neutral. Parameter k has the type clr_typek, and a result clr_total. */
void clr_write_callers_text(clr_text *source, const clr_instance *instance);
/* The same, with its names and macros kept from those of `host`. */
void clr_write_guest(clr_text *source, const char *host, const void *instance);

/* glue.c: from the skeletons to those functions. Both borrow the instance. */

clr_code clr_instance_code(const clr_instance *instance);
/* `guest` is room for its use. */
clr_reducer clr_instance_reducer(const clr_instance *instance, clr_guest *guest);

#endif
