/* Evaluating a syntax tree's expressions. Each gives a term, which is most often a typed tree. */
#ifndef CLR_EVAL_TERMS_H
#define CLR_EVAL_TERMS_H

#include "eval/script.h"

enum { CLR_MOST_INDICES = 2 * CLARET_MAX_DIMS + 1 };

/* base[...], with the items between the brackets. */
typedef struct clr_subscripted {
    claret_expr *base;
    size_t count;
    claret_index basic[CLR_MOST_INDICES];
    claret_expr *by[CLR_MOST_INDICES]; /* an index array or a mask, in place of a basic index */
    bool has_arrays;
} clr_subscripted;

typedef enum clr_term_kind {
    CLR_TERM_NODE,
    CLR_TERM_DTYPE,
    CLR_TERM_NONE,
    CLR_TERM_TUPLE, /* or a list */
    CLR_TERM_STRING /* one that names no dtype; the term starts with it */
} clr_term_kind;

/* What a piece of text stands for. */
typedef struct clr_term {
    clr_term_kind kind;
    const clr_token *start;
    claret_expr *node;
    claret_dtype dtype;
    size_t count;
    struct clr_term *items;
    bool is_list;
    bool first_suffices; /* as a text's result, this tuple gives its first item */
} clr_term;

/* Passes `status` on, noting `token` as the place of a failure that has none yet. */
static inline claret_status clr_blame(clr_script *s, const clr_token *token, claret_status status)
{
    if (status && !s->fault) s->fault = token->text;
    return status;
}

#define clr_fail_at(s, token, status, ...)                                                         \
    (clr_blame(s, token, clr_fail(status, __VA_ARGS__)), status)

CLARET_MUST_USE claret_status clr_evaluate(clr_term *out, clr_script *s, const clr_syntax *head);
/* The same, where an array or a number is needed. */
CLARET_MUST_USE claret_status clr_evaluate_node(claret_expr **out, clr_script *s,
                                                const clr_syntax *head);
/* These two act on `term`. The second takes a function's call too, and then only sets it. */
CLARET_MUST_USE claret_status clr_evaluate_subscript(clr_term *term, clr_script *s,
                                                     const clr_syntax *subscript);
CLARET_MUST_USE claret_status clr_evaluate_call(clr_term *term, clr_script *s,
                                                const clr_syntax *call, bool is_method);
/* Sets `term` to what a method of the generator gives. */
CLARET_MUST_USE claret_status clr_evaluate_draw(clr_term *term, clr_script *s,
                                                const clr_syntax *call,
                                                claret_generator *generator);

CLARET_MUST_USE claret_status clr_require_node(clr_script *s, const clr_term *term);
/* One that is on the device is waited for. */
CLARET_MUST_USE claret_status clr_require_integer(int64_t *out, clr_script *s,
                                                  const clr_term *term);
/* Makes the term a plain integer. */
CLARET_MUST_USE claret_status clr_term_set_integer(clr_term *term, clr_script *s, int64_t value);

void clr_term_set_tuple(clr_term *term);
CLARET_MUST_USE claret_status clr_tuple_append(clr_term *tuple, clr_script *s,
                                               const clr_term *item);
void clr_free_tuples(clr_script *s);
/* As clr_require_node, but a tuple becomes an array. */
CLARET_MUST_USE claret_status clr_require_array(clr_script *s, clr_term *term);
/* The same for indices, of which an empty list holds integers. */
CLARET_MUST_USE claret_status clr_require_indices(clr_script *s, clr_term *term);
/* The items as operands of a call. The caller frees them, also after a failure. */
CLARET_MUST_USE claret_status clr_tuple_operands(claret_value **out, clr_script *s,
                                                 const clr_term *tuple);

/* The node as the operand of a public call. */
static inline claret_value clr_node_as_value(const claret_expr *node)
{
    return node->kind == CLR_NODE_ARRAY ? claret_value_array(node->as.array)
                                        : claret_value_expr(node);
}

/* Applies an operator, which unlike a function keeps plain numbers plain. */
CLARET_MUST_USE claret_status clr_operate(claret_expr **out, clr_script *s, const clr_token *place,
                                          claret_op op, claret_expr *const *operands, size_t arity);

/* Makes `*value` the result of old op= value. */
CLARET_MUST_USE claret_status clr_update(claret_expr **value, clr_script *s, claret_expr *old,
                                         claret_op op);

/* Makes a view of one number a value, which later writes do not change, unless it is the target. */
CLARET_MUST_USE claret_status clr_take_element(clr_term *term, clr_script *s, clr_suffix_role role);
/* A field of a struct, a vector or a complex array, as a view. */
CLARET_MUST_USE claret_status clr_take_field(clr_term *term, clr_script *s, const char *name,
                                             size_t length, clr_suffix_role role);
/* The real or imaginary part of numbers, which `name` spells. */
CLARET_MUST_USE claret_status clr_take_part(clr_term *term, clr_script *s, const clr_token *name,
                                            claret_op op);

/* These two are for index arrays and masks. `op` is that of a sign such as +=, or 0. */
CLARET_MUST_USE claret_status clr_read_selected(claret_expr **out, clr_script *s,
                                                const clr_subscripted *selected);
CLARET_MUST_USE claret_status clr_write_selected(clr_script *s, clr_subscripted *selected,
                                                 claret_op op, claret_expr *value);

/* Applies the caller's rule to a write in place. */
static inline claret_status clr_approve_write(clr_script *s, const claret_expr *target,
                                              claret_op op, const claret_expr *value)
{
    return s->options.write ? s->options.write(s, value, target->dtype, op != 0) : CLARET_OK;
}

bool clr_is_function(const clr_token *name);
/* Whether it names a distribution. A bare name has no generator before it. */
bool clr_is_draw(const clr_token *name, bool is_bare);
/* By NumPy's name or Python's; 0 for anything else. */
claret_dtype clr_dtype_named(const char *name, size_t length);

#endif
