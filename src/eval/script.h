/* One evaluation of a parsed text: what its names stand for, and the writes that it could undo.
 *
 * Each statement is recorded in the graph as it is evaluated. Trees last only for their statement,
 * and a name is bound to an array, which is usually deferred, or to a number. */
#ifndef CLR_EVAL_SCRIPT_H
#define CLR_EVAL_SCRIPT_H

#include "eval/parser.h"
#include "eval/transaction.h"

typedef struct clr_script clr_script;

/* What one of the text's variables stands for. */
typedef struct clr_binding {
    const clr_variable *variable;
    claret_expr *node; /* NULL until it is used, and once it is no longer needed */
    const claret_value *argument;
    bool is_ambiguous; /* several arguments have this name */
    bool is_assigned;  /* or written in place */
    bool is_rebound;   /* it is no longer its argument */
    struct clr_binding *next_output;
} clr_binding;

/* Sees each `name = value`, and may put another of the script's nodes in the value's place. */
typedef claret_status clr_assignment_rule(claret_expr **value, clr_script *script,
                                          const clr_binding *binding);
/* Sees what each write in place would store in an array of that dtype. An update is one like +=. */
typedef claret_status clr_write_rule(clr_script *script, const claret_expr *value,
                                     claret_dtype dtype, bool is_update);

/* All may be zero. */
typedef struct clr_script_options {
    bool has_outputs; /* each assigned name that does not start with an underscore is one */
    /* The text writes to copies of its arguments, and the caller wants only the types and shapes of
     * its results. They are never computed unless a later call in the text needs their values. */
    bool on_stand_ins;
    clr_assignment_rule *assign; /* a caller that has one may still refuse what was assigned */
    clr_write_rule *write;
    void *user;
} clr_script_options;

struct clr_script {
    const clr_parsed_text *text;
    clr_script_options options;
    claret_queue *queue;
    clr_transaction transaction;
    size_t writes;
    clr_binding *bindings;                   /* one for each of the text's variables */
    clr_binding *first_output, *last_output; /* in the order of their first assignments */
    const char *fault;                       /* the place of the first failure */

    /* These are of the statement that is being evaluated, or in the end of the last. */
    const clr_syntax *statement;
    claret_expr *value;  /* its own, or that of the first name that it assigns */
    bool is_bare;        /* it assigns nothing */
    claret_expr **nodes; /* the script owns every node, so that the evaluator owns none */
    size_t node_count, node_capacity;
    struct clr_term_block *blocks;     /* the items of every tuple */
    struct clr_subscripted *scattered; /* receives a target that has index arrays or masks */
};

/* statements.c. After a failure too, the script is to be ended. */
CLARET_MUST_USE claret_status clr_script_run(clr_script *s, claret_queue *queue,
                                             const clr_parsed_text *text, claret_args args,
                                             clr_script_options options);
/* eval.c: as claret_eval. */
CLARET_MUST_USE claret_status clr_eval_parsed(claret_array **out, claret_queue *queue,
                                              const clr_parsed_text *text, claret_args args);

/* The first part of clr_script_run. */
CLARET_MUST_USE claret_status clr_script_start(clr_script *s, claret_args args);
/* Lets go of the statement's nodes, and of the names that no later one mentions, so that the graph
 * need not store them. */
void clr_script_end_statement(clr_script *s);
/* Puts the arguments back as they were if `status` is a failure, and returns the outcome. */
CLARET_MUST_USE claret_status clr_script_end(clr_script *s, claret_status status);

/* Takes over `*node`, just made by a call that returned `status`, and passes that on. */
CLARET_MUST_USE claret_status clr_script_keep(clr_script *s, claret_expr **node,
                                              claret_status status);
/* The same for an array, which becomes a node. */
CLARET_MUST_USE claret_status clr_script_keep_view(claret_expr **out, clr_script *s,
                                                   claret_array **view, claret_status status);
/* The same, but as in NumPy one number is a value, which no write changes. */
CLARET_MUST_USE claret_status clr_script_keep_result(claret_expr **out, clr_script *s,
                                                     claret_array **result, claret_status status);

static inline clr_binding *clr_script_binding(const clr_script *s, const clr_variable *variable)
{
    return &s->bindings[variable - s->text->variables];
}

/* Leaves `*out` NULL for a name that is not bound. */
CLARET_MUST_USE claret_status clr_script_look_up(claret_expr **out, clr_script *s,
                                                 clr_binding *binding);
void clr_script_mark_assigned(clr_script *s, clr_binding *binding);
/* name = node */
CLARET_MUST_USE claret_status clr_script_bind(clr_script *s, clr_binding *binding,
                                              claret_expr *node);
/* Whether an argument holds some of the array's memory. */
bool clr_script_is_argument(const clr_script *s, const claret_array *array);

/* A new array with the node's value, and its axes in `order`, as for clr_layout_dense. */
CLARET_MUST_USE claret_status clr_script_copy(claret_expr **out, clr_script *s, claret_expr *node,
                                              const int *order);
/* Makes `*node` an array. */
CLARET_MUST_USE claret_status clr_script_settle(clr_script *s, claret_expr **node);
/* The same before a view is taken. A scalar is copied, so that the view cannot change it. */
CLARET_MUST_USE claret_status clr_script_settle_to_view(clr_script *s, claret_expr **node);
/* Lends the node's value as an array that the caller may keep. */
CLARET_MUST_USE claret_status clr_script_result(claret_array **out, clr_script *s,
                                                claret_expr *node);

/* Whether a write by the present statement might have to be undone. */
bool clr_script_may_undo(const clr_script *s, const claret_array *target);
/* target[...] = value, as the present statement's last step. */
CLARET_MUST_USE claret_status clr_script_write(clr_script *s, const claret_array *target,
                                               claret_expr *value);

#endif
