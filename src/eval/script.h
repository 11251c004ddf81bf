/* What a text means so far: its names, and the stores that will run once all of it is checked.
 *
 * A name is bound to a tree, which is computed where it is used. It gets an array only when it is
 * an output, is indexed, or would be changed by a write to something that it reads.
 *
 * A stage is a call that cannot be a tree, such as a sort. It runs as soon as it is read, since the
 * rest of the text may depend on its shape. Stores that it needs run early too, and what those
 * overwrite in the caller's arrays is saved, to be put back if the text turns out to be faulty. */
#ifndef CLR_EVAL_SCRIPT_H
#define CLR_EVAL_SCRIPT_H

#include "eval/lexer.h"
#include "graph/trees/trees.h"

typedef struct clr_binding {
    claret_expr *node; /* NULL for a name that is mentioned and not bound */
    const clr_token *last_mention;
    const claret_value *argument;
    bool ambiguous; /* several arguments have this name */
    bool assigned;
    struct clr_binding *next_assigned;
    UT_hash_handle hh; /* the key is the name, within the text */
} clr_binding;

typedef struct clr_backup {
    claret_array *target, *contents;
} clr_backup;

typedef struct clr_script {
    claret_queue *queue;
    bool all_outputs; /* every assigned name is one */
    clr_binding *names, *storage;
    clr_binding *first_assigned, *last_assigned;
    claret_expr **nodes; /* it owns every node, so that the parser owns none */
    size_t node_count, node_capacity;
    clr_store *stores;
    size_t stores_run, store_count, store_capacity;
    clr_backup *backups;
    size_t backup_count, backup_capacity;
} clr_script;

CLARET_MUST_USE claret_status clr_script_start(clr_script *script, const clr_tokens *tokens,
                                               claret_args args);
void clr_script_free(clr_script *script);

/* Takes over `*node`, just made by a call that returned `status`, and passes that on. */
CLARET_MUST_USE claret_status clr_script_keep(clr_script *script, claret_expr **node,
                                              claret_status status);
/* The same for a view, which becomes a node. */
CLARET_MUST_USE claret_status clr_script_keep_view(claret_expr **out, clr_script *script,
                                                   claret_array **view, claret_status status);

clr_binding *clr_script_binding(const clr_script *script, const clr_token *name);
/* Leaves `*out` NULL for a name that is not bound. */
CLARET_MUST_USE claret_status clr_script_look_up(claret_expr **out, clr_script *script,
                                                 const clr_token *name);
void clr_script_mark_assigned(clr_script *script, clr_binding *binding);
bool clr_script_is_output(const clr_script *script, const clr_binding *binding);

/* Makes `*node` an array, as are all names bound to it from now on. */
CLARET_MUST_USE claret_status clr_script_settle(clr_script *script, claret_expr **node);
/* The same before a view is taken. A scalar is copied, so that the view cannot change it. */
CLARET_MUST_USE claret_status clr_script_settle_to_view(clr_script *script, claret_expr **node);
CLARET_MUST_USE claret_status clr_script_settle_outputs(clr_script *script);
/* name = node */
CLARET_MUST_USE claret_status clr_script_bind(clr_script *script, clr_binding *binding,
                                              claret_expr *node);
/* A new array with the node's value, and its axes in `order`, as for clr_layout_dense. */
CLARET_MUST_USE claret_status clr_script_copy(claret_expr **out, clr_script *script,
                                              claret_expr *node, const int *order);
/* Comes before a write in the statement that ends at `end`: names keep their present values. */
CLARET_MUST_USE claret_status clr_script_detach(clr_script *script, const claret_array *target,
                                                const clr_token *end);
/* target[...] = value, in such a statement. */
CLARET_MUST_USE claret_status clr_script_write(clr_script *script, const claret_array *target,
                                               claret_expr *value, const clr_token *end);

/* stages.c */

/* The node as a stage's operand, with every store that it depends on run. */
CLARET_MUST_USE claret_status clr_script_operand(claret_value *out, clr_script *script,
                                                 const claret_expr *node);
/* The same for a node of one real number, which is brought to the host. */
CLARET_MUST_USE claret_status clr_script_number(clr_number *out, clr_script *script,
                                                const claret_expr *node);
/* As clr_script_keep_view, but as in NumPy one number is a value, which no write changes. */
CLARET_MUST_USE claret_status clr_script_keep_result(claret_expr **out, clr_script *script,
                                                     claret_array **result, claret_status status);
/* Runs the stores so far, undoably. */
CLARET_MUST_USE claret_status clr_script_catch_up(clr_script *script);
/* Saves the target's contents, if it is the caller's. */
CLARET_MUST_USE claret_status clr_script_back_up(clr_script *script, const claret_array *target);
/* Runs the remaining stores, or after a failure undoes the earlier ones. Returns the outcome. */
CLARET_MUST_USE claret_status clr_script_conclude(clr_script *script, claret_status status);

#endif
