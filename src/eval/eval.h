/* Running a text whose outputs have to meet further conditions. */
#ifndef CLR_EVAL_EVAL_H
#define CLR_EVAL_EVAL_H

#include "eval/script.h"

#include <claret/bundle.h>

/* Sees the outputs' names, dtypes and shapes. Their contents are not there yet. */
typedef claret_status clr_approval(claret_bundle *outputs, void *user);

/* Sees each `name = value` as it is read, and may put another of the script's nodes in its place.
 */
typedef claret_status clr_assignment_rule(claret_expr **value, clr_script *script, const char *name,
                                          void *user);
/* Sees what each write in place would store in an array of that dtype. An update is one like +=. */
typedef claret_status clr_write_rule(clr_script *script, const claret_expr *value,
                                     claret_dtype dtype, bool is_update);

/* Each may be NULL. */
typedef struct clr_eval_rules {
    clr_assignment_rule *assign;
    clr_write_rule *write;
    clr_approval *approve;
    void *user;
} clr_eval_rules;

/* As claret_eval_all. A refusal counts as a mistake in the text, so the arguments stay as they
 * were.
 */
CLARET_MUST_USE claret_status clr_eval_approved(claret_bundle **out, claret_queue *queue,
                                                const char *text, claret_args args,
                                                clr_eval_rules rules);

#endif
