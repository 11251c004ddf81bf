/* A text as a syntax tree. It is parsed once, and may be evaluated any number of times. */
#ifndef CLR_EVAL_PARSER_H
#define CLR_EVAL_PARSER_H

#include "eval/lexer.h"
#include "expr/table.h"

/* An expression is a head with a chain of suffixes, each of which acts on the value so far. So
 * `a.T + b + c` is one level deep, and a walk of the tree recurses no deeper than the parser did.
 */
typedef enum clr_syntax_kind {
    /* Heads. */
    CLR_SYNTAX_NUMBER,
    CLR_SYNTAX_STRING,
    CLR_SYNTAX_NAME,
    CLR_SYNTAX_CALL,     /* name(items) */
    CLR_SYNTAX_BRACKETS, /* (items), with one item and no comma */
    CLR_SYNTAX_TUPLE,    /* (items), whose brackets may be left out */
    CLR_SYNTAX_LIST,     /* [items] */
    CLR_SYNTAX_UNARY,    /* op operand */
    /* Suffixes. */
    CLR_SYNTAX_ATTRIBUTE,   /* .name */
    CLR_SYNTAX_METHOD,      /* .name(items) */
    CLR_SYNTAX_SUBSCRIPT,   /* [items] */
    CLR_SYNTAX_BINARY,      /* op operand */
    CLR_SYNTAX_CHAINED,     /* op operand, a comparison that follows another */
    CLR_SYNTAX_CONDITIONAL, /* if operand else operand */
    /* Items that are not expressions. */
    CLR_SYNTAX_KEYWORD, /* name=operand */
    CLR_SYNTAX_SLICE,   /* operand:operand:operand, of which any may be NULL */
    CLR_SYNTAX_ELLIPSIS,
    /* Statements. The first operand is the value, and the second is what is assigned. */
    CLR_SYNTAX_BARE,
    CLR_SYNTAX_BIND,   /* name = value */
    CLR_SYNTAX_UNPACK, /* name, name[...] = value */
    CLR_SYNTAX_WRITE   /* name[...] = value, or target op= value */
} clr_syntax_kind;

/* Stands for @ among the operations of the tree. It is not elementwise, so the table lacks it. */
#define CLR_MATRIX_PRODUCT ((claret_op)CLR_OP_END)

/* Where a suffix stands in its statement. */
typedef enum clr_suffix_role {
    CLR_IS_READ,
    CLR_IS_IN_TARGET,
    CLR_ENDS_TARGET,
    CLR_SORTS_IN_PLACE /* the statement is name.sort(), perhaps of a view */
} clr_suffix_role;

typedef struct clr_syntax {
    clr_syntax_kind kind;
    clr_suffix_role role;
    claret_op op;
    bool is_before_comma;   /* an index, as in a[(i, j),] */
    const clr_token *token; /* where a mistake is shown; for a head, the expression's first */
    claret_expr *number;
    struct clr_variable *variable;
    struct clr_syntax *operands[3]; /* the first also starts a list of items */
    struct clr_syntax *suffix;
    struct clr_syntax *next; /* in a list of items, names or statements */
} clr_syntax;

/* A name that may stand for a value: not a function, an attribute or a keyword argument. */
typedef struct clr_variable {
    const char *name;
    const clr_syntax *last_mention;
    bool is_bound;   /* by `name = value` */
    bool is_written; /* in place, if it is an array */
    UT_hash_handle hh;
} clr_variable;

typedef struct clr_parsed_text {
    char *source;
    clr_tokens tokens;
    /* In the order of the text, so a statement's own nodes lie between it and the next. The first
     * is the first statement. */
    clr_syntax *nodes;
    size_t node_count;
    clr_variable *variables, *by_name; /* in the order of their first mentions; as a hash table */
    size_t variable_count;
} clr_parsed_text;

/* After a failure there is nothing to free. */
CLARET_MUST_USE claret_status clr_parse(clr_parsed_text *out, const char *source);
void clr_parsed_text_free(clr_parsed_text *text);
/* NULL for a name that the text does not have. */
const clr_variable *clr_find_variable(const clr_parsed_text *text, const char *name);

static inline size_t clr_count_items(const clr_syntax *item)
{
    size_t count = 0;
    for (; item; item = item->next)
        count++;
    return count;
}

/* Whether a head is the np of np.pi or np.sin(x), unless an operand has that name. */
static inline bool clr_names_numpy(const clr_syntax *head)
{
    const clr_syntax *member = head->suffix;
    return head->kind == CLR_SYNTAX_NAME && member &&
           (member->kind == CLR_SYNTAX_ATTRIBUTE || member->kind == CLR_SYNTAX_METHOD) &&
           clr_token_is_among(head->token, CLR_WORDS("np", "numpy"));
}

bool clr_is_keyword(const clr_token *token);

/* The arguments for "%.*s". */
#define CLR_SPELLING(token) (int)((token)->length < 80 ? (token)->length : 80), (token)->text

#endif
