/* One pattern compiles to different kernels, by the job and by how each array is passed. A
 * specialization is all that a kernel's text depends on, besides the pattern. */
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

/* How an array parameter is passed: as a pointer, or as a value, which is its element at i. Those
 * that are given the same elements share a value. */
typedef struct clr_role {
    uint8_t kind;
    uint8_t number; /* among the pointers, or the values */
    bool writes;
} clr_role;

/* One value, which the skeleton loads for each lane before the snippets, or stores after them. */
typedef struct clr_lane_value {
    uint8_t parameter; /* the first that has it */
    bool loaded, stored;
} clr_lane_value;

/* It consists of bytes only, so that it can be hashed. */
typedef struct clr_specialization {
    uint8_t job;
    bool from_store;    /* the results come from a CLR_JOB_STORE, in inputs after the values */
    bool as_written;    /* nothing is assumed of how the snippets use the arrays */
    bool with_position; /* the snippets need the value of i */
    bool consecutive;   /* the lanes of a pack have neighbouring values of i */
    uint8_t value_count, pointer_count;
    clr_lane_value values[CLR_MOST_VALUES];
    clr_role roles[CLR_MOST_ARGUMENTS];
} clr_specialization;

/* What the functions that write a kernel are given. */
typedef struct clr_instance {
    const claret_pattern *pattern;
    const clr_uses *uses; /* one for each phase */
    clr_specialization specialization;
} clr_instance;

static inline bool clr_runs_phase(const clr_specialization *specialization, clr_snippet_phase phase)
{
    return phase == CLR_ELEMENT_PHASE ? !specialization->from_store
                                      : specialization->job == CLR_JOB_SCAN;
}

/* Whether the phase's function has this parameter. */
static inline bool clr_phase_takes(const clr_instance *instance, clr_snippet_phase phase,
                                   size_t index)
{
    return !clr_is_pointer(&instance->pattern->parameters.items[index]) ||
           instance->uses[phase].of[index];
}

/* name_isolation.c writes the user's text. */

/* Writes the preamble, and the snippets as the functions clr_element, clr_output, clr_combine and
 * clr_neutral. Parameter k has the type clr_spelled_typek, and a result has clr_total. */
void clr_write_callers_text(clr_text *source, const clr_instance *instance);
/* Writes the same, with its names and macros kept apart from those of the skeleton's text, `host`.
 */
void clr_write_isolated_text(clr_text *source, const char *host, const void *instance);

/* snippet_wrappers.c writes the code through which the skeletons call those functions. Both results
 * borrow the instance. */

clr_code clr_instance_code(const clr_instance *instance);
/* The reducer points to `guest`, which this fills in. */
clr_reducer clr_instance_reducer(const clr_instance *instance, clr_guest *guest);

#endif
