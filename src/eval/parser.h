/* The expression parser. It builds typed trees as it reads, so an error has its place in the text.
 */
#ifndef CLR_EVAL_PARSER_H
#define CLR_EVAL_PARSER_H

#include "eval/eval.h"

enum { CLR_MOST_INDICES = 2 * CLARET_MAX_DIMS + 1 };

/* base[...], with the items between the brackets. */
typedef struct clr_subscripted {
    claret_expr *base;
    size_t count;
    claret_index basic[CLR_MOST_INDICES];
    claret_expr *by[CLR_MOST_INDICES]; /* an index array or a mask, in place of a basic index */
    bool has_arrays;
} clr_subscripted;

typedef struct clr_parser {
    clr_script script;
    clr_eval_rules rules;
    const clr_token *next;
    const char *fault; /* the place of the first failure */
    int nesting;
    const clr_token *target_end;   /* the = of the assignment whose target is being read */
    clr_subscripted *scattered;    /* receives that target, if it has index arrays or masks */
    const clr_token *bare_start;   /* of the statement being read, if it assigns nothing */
    bool wrote_in_place;           /* that statement turned out to be name.sort() */
    struct clr_term_block *blocks; /* the items of every tuple */
} clr_parser;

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
static inline claret_status clr_blame(clr_parser *p, const clr_token *token, claret_status status)
{
    if (status && !p->fault) p->fault = token->text;
    return status;
}

#define clr_fail_at(p, token, status, ...)                                                         \
    (clr_blame(p, token, clr_fail(status, __VA_ARGS__)), status)
/* The arguments for "%.*s". */
#define CLR_SPELLING(token) (int)((token)->length < 80 ? (token)->length : 80), (token)->text

static inline bool clr_ends_statement(const clr_token *token)
{
    return token->kind == CLR_TOKEN_END || token->kind == CLR_TOKEN_BREAK;
}

bool clr_accept(clr_parser *p, const char *text);
CLARET_MUST_USE claret_status clr_expect(clr_parser *p, const char *text);
/* Records that the next token is not `wanted`. */
void clr_record_unexpected(clr_parser *p, const char *wanted);
#define clr_fail_unexpected(p, wanted) (clr_record_unexpected(p, wanted), CLARET_ERROR_SYNTAX)

CLARET_MUST_USE claret_status clr_require_node(clr_parser *p, const clr_term *term);
/* One that is on the device is waited for. */
CLARET_MUST_USE claret_status clr_require_integer(int64_t *out, clr_parser *p,
                                                  const clr_term *term);
/* Makes the term a plain integer. */
CLARET_MUST_USE claret_status clr_term_set_integer(clr_term *term, clr_parser *p, int64_t value);

/* Starts after the opening bracket. Brackets around one item give that item. */
CLARET_MUST_USE claret_status clr_parse_tuple(clr_term *out, clr_parser *p, const char *closer);
void clr_term_set_tuple(clr_term *term);
CLARET_MUST_USE claret_status clr_tuple_append(clr_term *tuple, clr_parser *p,
                                               const clr_term *item);
void clr_free_tuples(clr_parser *p);
/* As clr_require_node, but a tuple becomes an array. */
CLARET_MUST_USE claret_status clr_require_array(clr_parser *p, clr_term *term);
/* The same for indices, of which an empty list holds integers. */
CLARET_MUST_USE claret_status clr_require_indices(clr_parser *p, clr_term *term);
/* The items as operands of a stage. The caller frees them, also after a failure. */
CLARET_MUST_USE claret_status clr_tuple_operands(claret_value **out, clr_parser *p,
                                                 const clr_term *tuple);

/* The operation that a binary operator's symbol stands for, or 0. */
claret_op clr_operator_for(const clr_token *symbol);
/* Applies an operator, which unlike a function keeps plain numbers plain. */
CLARET_MUST_USE claret_status clr_operate(claret_expr **out, clr_parser *p, const clr_token *place,
                                          claret_op op, claret_expr *const *operands, size_t arity);

CLARET_MUST_USE claret_status clr_parse_expression(clr_term *out, clr_parser *p);
/* An atom with its attributes, indices and calls. */
CLARET_MUST_USE claret_status clr_parse_primary(clr_term *out, clr_parser *p);
/* These two start after the opening bracket. A method's receiver is in `term`. */
CLARET_MUST_USE claret_status clr_parse_subscript(clr_term *term, clr_parser *p);
CLARET_MUST_USE claret_status clr_parse_call(clr_term *term, clr_parser *p, const clr_token *name,
                                             bool is_method);
/* Makes a view of one number a value, which later writes do not change, unless it is the target. */
CLARET_MUST_USE claret_status clr_take_element(clr_term *term, clr_parser *p);
/* A field of a struct, a vector or a complex array, as a view. */
CLARET_MUST_USE claret_status clr_take_field(clr_term *term, clr_parser *p, const char *name,
                                             size_t length);
/* The real or imaginary part of numbers, which `name` spells. */
CLARET_MUST_USE claret_status clr_take_part(clr_term *term, clr_parser *p, const clr_token *name,
                                            claret_op op);

/* These two are for index arrays and masks. `op` is that of a sign such as +=, or 0. */
CLARET_MUST_USE claret_status clr_read_selected(claret_expr **out, clr_parser *p,
                                                const clr_subscripted *selected);
CLARET_MUST_USE claret_status clr_write_selected(clr_parser *p, clr_subscripted *selected,
                                                 claret_op op, claret_expr *value);

/* Applies the caller's rule to a write in place. */
static inline claret_status clr_approve_write(clr_parser *p, const claret_expr *target,
                                              claret_op op, const claret_expr *value)
{
    return p->rules.write ? p->rules.write(&p->script, value, target->dtype, op != 0) : CLARET_OK;
}

/* The statement's = or +=, outside any brackets, or NULL. */
const clr_token *clr_find_assignment(const clr_token *start);
/* Gives the value of the name that is assigned, or of the first of several. */
CLARET_MUST_USE claret_status clr_parse_assignment(claret_expr **out, clr_parser *p,
                                                   const clr_token *sign);
/* An expression that reaches to the end of its statement. */
CLARET_MUST_USE claret_status clr_parse_to_end(clr_term *out, clr_parser *p);

bool clr_is_function(const clr_token *name);
/* By NumPy's name or Python's; 0 for anything else. */
claret_dtype clr_dtype_named(const char *name, size_t length);
bool clr_is_keyword(const clr_token *token);

#endif
