/* Parses a text's tokens into a syntax tree, by Python's grammar and precedence. */
#include "eval/parser.h"

#include "base/alloc.h"

enum { MOST_BYTES = 1 << 18, MOST_NESTING = 200 };

enum { OR = 1, AND, NOT, COMPARE, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, UNARY, POWER };

typedef struct operator_syntax {
    const char *symbol;
    claret_op op;
    int level;
} operator_syntax;

static const operator_syntax binary_operators[] = {
    {"+", CLARET_OP_ADD, SUM},
    {"-", CLARET_OP_SUBTRACT, SUM},
    {"*", CLARET_OP_MULTIPLY, PRODUCT},
    {"/", CLARET_OP_DIVIDE, PRODUCT},
    {"//", CLARET_OP_FLOOR_DIVIDE, PRODUCT},
    {"%", CLARET_OP_REMAINDER, PRODUCT},
    {"@", CLR_MATRIX_PRODUCT, PRODUCT},
    {"**", CLARET_OP_POWER, POWER},
    {"<<", CLARET_OP_LEFT_SHIFT, SHIFT},
    {">>", CLARET_OP_RIGHT_SHIFT, SHIFT},
    {"&", CLARET_OP_BITWISE_AND, BIT_AND},
    {"^", CLARET_OP_BITWISE_XOR, BIT_XOR},
    {"|", CLARET_OP_BITWISE_OR, BIT_OR},
    {"==", CLARET_OP_EQUAL, COMPARE},
    {"!=", CLARET_OP_NOT_EQUAL, COMPARE},
    {"<", CLARET_OP_LESS, COMPARE},
    {"<=", CLARET_OP_LESS_EQUAL, COMPARE},
    {">", CLARET_OP_GREATER, COMPARE},
    {">=", CLARET_OP_GREATER_EQUAL, COMPARE},
    {"and", CLARET_OP_LOGICAL_AND, AND},
    {"or", CLARET_OP_LOGICAL_OR, OR},
    {0},
};

static const operator_syntax prefix_operators[] = {
    {"-", CLARET_OP_NEGATIVE, UNARY},
    {"+", CLARET_OP_POSITIVE, UNARY},
    {"~", CLARET_OP_INVERT, UNARY},
    {"not", CLARET_OP_LOGICAL_NOT, NOT},
    {0},
};

/* The list's last entry, of level 0, stands for no operator. */
static const operator_syntax *syntax_of(const clr_token *token, const operator_syntax *list)
{
    while (list->symbol && !clr_token_is(token, list->symbol))
        list++;
    return list;
}

typedef struct parser {
    clr_parsed_text *text;
    char *names; /* a second copy of the source, in which each variable's name is terminated */
    const clr_token *next;
    const char *fault;
    int nesting;
} parser;

#define fail_at(p, token, status, ...) ((p)->fault = (token)->text, clr_fail(status, __VA_ARGS__))

static bool ends_statement(const clr_token *token)
{
    return token->kind == CLR_TOKEN_END || token->kind == CLR_TOKEN_BREAK;
}

static claret_status fail_unexpected(parser *p, const char *wanted)
{
    const clr_token *token = p->next;
    if (ends_statement(token))
        return fail_at(p, token, CLARET_ERROR_SYNTAX, "expected %s, but the %s ends", wanted,
                       token->kind == CLR_TOKEN_END ? "text" : "statement");
    return fail_at(p, token, CLARET_ERROR_SYNTAX, "expected %s, not %.*s", wanted,
                   CLR_SPELLING(token));
}

static bool take(parser *p, const char *text)
{
    bool found = clr_token_is(p->next, text);
    p->next += found;
    return found;
}

static claret_status expect(parser *p, const char *text)
{
    return take(p, text) ? CLARET_OK : fail_unexpected(p, text);
}

/* There is always room: see parse_source. */
static clr_syntax *add_node(parser *p, clr_syntax_kind kind, const clr_token *token)
{
    clr_syntax *node = &p->text->nodes[p->text->node_count++];
    *node = (clr_syntax){.kind = kind, .token = token};
    return node;
}

static clr_syntax *last_in_chain(clr_syntax *node)
{
    while (node->suffix)
        node = node->suffix;
    return node;
}

static bool is_operator_word(const clr_token *token)
{
    return clr_token_is_among(token, CLR_WORDS("and", "or", "not", "if", "else"));
}

bool clr_is_keyword(const clr_token *token)
{
    return is_operator_word(token) || clr_token_is_among(token, CLR_WORDS("True", "False", "None"));
}

static claret_status parse_name(clr_syntax **out, parser *p)
{
    clr_parsed_text *text = p->text;
    const clr_token *token = p->next++;
    clr_variable *variable;
    HASH_FIND(hh, text->by_name, token->text, token->length, variable);
    if (!variable) {
        char *name = p->names + (token->text - text->source);
        name[token->length] = '\0';
        variable = &text->variables[text->variable_count++];
        *variable = (clr_variable){.name = name};
        HASH_ADD_KEYPTR(hh, text->by_name, name, token->length, variable);
        if (!variable->hh.tbl) return clr_fail(CLARET_ERROR_MEMORY, "out of host memory");
    }
    variable->last_mention = *out = add_node(p, CLR_SYNTAX_NAME, token);
    (*out)->variable = variable;
    return CLARET_OK;
}

static claret_status parse_level(clr_syntax **out, parser *p, int level);

static claret_status parse_expression(clr_syntax **out, parser *p)
{
    return parse_level(out, p, 0);
}

/* This, parse_tuple and parse_indices start after the opening bracket. */
static claret_status parse_arguments(clr_syntax **item, parser *p)
{
    for (bool named = false; !take(p, ")"); item = &(*item)->next) {
        if (p->next->kind == CLR_TOKEN_NAME && clr_token_is(p->next + 1, "=")) {
            *item = add_node(p, CLR_SYNTAX_KEYWORD, p->next);
            p->next += 2;
            CLR_TRY(parse_expression((*item)->operands, p));
            named = true;
        } else if (named || ends_statement(p->next)) {
            return fail_unexpected(p, named ? "NAME=VALUE or )" : "a value or )");
        } else {
            CLR_TRY(parse_expression(item, p));
        }
        if (!take(p, ",") && !clr_token_is(p->next, ")")) return fail_unexpected(p, ", or )");
    }
    return CLARET_OK;
}

static claret_status parse_tuple(clr_syntax *tuple, parser *p)
{
    const char *closer = tuple->kind == CLR_SYNTAX_LIST ? "]" : ")";
    for (clr_syntax **item = tuple->operands; !take(p, closer); item = &(*item)->next) {
        CLR_TRY(parse_expression(item, p));
        if (take(p, ",")) continue;
        if (item == tuple->operands && *closer == ')') tuple->kind = CLR_SYNTAX_BRACKETS;
        return expect(p, closer);
    }
    return CLARET_OK;
}

static claret_status parse_index(clr_syntax **out, parser *p)
{
    const clr_token *start = p->next;
    if (take(p, "...")) {
        *out = add_node(p, CLR_SYNTAX_ELLIPSIS, start);
        return CLARET_OK;
    }
    if (clr_token_is_among(start, CLR_WORDS(",", "]"))) return fail_unexpected(p, "an index");
    if (!clr_token_is(start, ":")) CLR_TRY(parse_expression(out, p));
    if (!clr_token_is(p->next, ":")) return CLARET_OK;
    clr_syntax *slice = add_node(p, CLR_SYNTAX_SLICE, start);
    slice->operands[0] = *out;
    *out = slice;
    for (size_t i = 1; i < 3 && take(p, ":"); i++)
        if (!clr_token_is_among(p->next, CLR_WORDS(":", ",", "]")))
            CLR_TRY(parse_expression(&slice->operands[i], p));
    return CLARET_OK;
}

static claret_status parse_indices(clr_syntax **item, parser *p)
{
    /* The name of a field stands alone. */
    if (p->next->kind == CLR_TOKEN_STRING) {
        *item = add_node(p, CLR_SYNTAX_STRING, p->next++);
        return expect(p, "]");
    }
    do {
        CLR_TRY(parse_index(item, p));
        (*item)->is_before_comma = clr_token_is(p->next, ",");
        item = &(*item)->next;
    } while (take(p, ",") && !clr_token_is(p->next, "]"));
    return expect(p, "]");
}

/* A name before a bracket is always a function, so a column may be called "sum" or "real". */
static claret_status parse_atom(clr_syntax **out, parser *p)
{
    const clr_token *token = p->next;
    if (token->kind == CLR_TOKEN_NAME && !is_operator_word(token)) {
        if (!clr_token_is(token + 1, "(")) return parse_name(out, p);
        *out = add_node(p, CLR_SYNTAX_CALL, token);
        p->next += 2;
        return parse_arguments((*out)->operands, p);
    }
    if (token->kind == CLR_TOKEN_NUMBER) {
        *out = add_node(p, CLR_SYNTAX_NUMBER, p->next++);
        claret_status status = clr_token_number(&(*out)->number, token);
        if (status) p->fault = token->text;
        return status;
    }
    if (token->kind == CLR_TOKEN_STRING) {
        *out = add_node(p, CLR_SYNTAX_STRING, p->next++);
        return CLARET_OK;
    }
    if (!take(p, "(") && !take(p, "[")) return fail_unexpected(p, "a value");
    *out = add_node(p, *token->text == '[' ? CLR_SYNTAX_LIST : CLR_SYNTAX_TUPLE, token);
    return parse_tuple(*out, p);
}

/* An atom with its attributes, indices and methods. */
static claret_status parse_primary(clr_syntax **out, parser *p)
{
    CLR_TRY(parse_atom(out, p));
    for (clr_syntax *last = *out;; last = last->suffix) {
        if (take(p, "[")) {
            last->suffix = add_node(p, CLR_SYNTAX_SUBSCRIPT, p->next - 1);
            CLR_TRY(parse_indices(last->suffix->operands, p));
            continue;
        }
        if (!take(p, ".")) return CLARET_OK;
        if (p->next->kind != CLR_TOKEN_NAME) return fail_unexpected(p, "a name");
        last->suffix = add_node(p, CLR_SYNTAX_ATTRIBUTE, p->next++);
        if (!take(p, "(")) continue;
        last->suffix->kind = CLR_SYNTAX_METHOD;
        CLR_TRY(parse_arguments(last->suffix->operands, p));
    }
}

static claret_status parse_prefixed(clr_syntax **out, parser *p, int level)
{
    const operator_syntax *syntax = syntax_of(p->next, prefix_operators);
    if (!syntax->level || syntax->level < level) return parse_primary(out, p);
    *out = add_node(p, CLR_SYNTAX_UNARY, p->next++);
    (*out)->op = syntax->op;
    return parse_level((*out)->operands, p, syntax->level);
}

static claret_status parse_operators(clr_syntax **out, parser *p, int level)
{
    CLR_TRY(parse_prefixed(out, p, level));
    clr_syntax *last = last_in_chain(*out);
    bool has_compared = false;
    for (const operator_syntax *syntax;
         (syntax = syntax_of(p->next, binary_operators))->level >= level;) {
        bool compares = syntax->level == COMPARE;
        last = last->suffix = add_node(
            p, has_compared && compares ? CLR_SYNTAX_CHAINED : CLR_SYNTAX_BINARY, p->next++);
        last->op = syntax->op;
        has_compared = compares;
        CLR_TRY(parse_level(last->operands, p, syntax->level == POWER ? UNARY : syntax->level + 1));
    }
    return CLARET_OK;
}

static claret_status parse_conditional(clr_syntax **out, parser *p)
{
    CLR_TRY(parse_operators(out, p, OR));
    if (!take(p, "if")) return CLARET_OK;
    clr_syntax *choice = add_node(p, CLR_SYNTAX_CONDITIONAL, p->next - 1);
    last_in_chain(*out)->suffix = choice;
    CLR_TRY(parse_level(&choice->operands[0], p, OR));
    CLR_TRY(expect(p, "else"));
    return parse_expression(&choice->operands[1], p);
}

/* Every recursion of the parser passes here. */
static claret_status parse_level(clr_syntax **out, parser *p, int level)
{
    if (p->nesting > MOST_NESTING)
        return fail_at(p, p->next, CLARET_ERROR_LIMIT, "the text nests over %d levels deep",
                       MOST_NESTING);
    p->nesting++;
    claret_status status = level ? parse_operators(out, p, level) : parse_conditional(out, p);
    p->nesting--;
    return status;
}

/* The operation of a symbol such as +=, or 0. */
static claret_op update_op(const clr_token *token)
{
    if (token->kind != CLR_TOKEN_SYMBOL || token->length < 2 ||
        token->text[token->length - 1] != '=')
        return 0;
    const operator_syntax *syntax =
        syntax_of(&(clr_token){token->kind, token->text, token->length - 1}, binary_operators);
    return syntax->level > COMPARE ? syntax->op : 0;
}

/* The statement's = or +=, outside any brackets, or NULL. */
static const clr_token *find_sign(const clr_token *start)
{
    int brackets = 0;
    for (const clr_token *token = start; !ends_statement(token); token++) {
        brackets += clr_token_is(token, "(") + clr_token_is(token, "[") - clr_token_is(token, ")") -
                    clr_token_is(token, "]");
        if (!brackets && (clr_token_is(token, "=") || update_op(token))) return token;
    }
    return NULL;
}

static claret_status check_assignable(parser *p)
{
    const clr_token *name = p->next;
    if (name->kind == CLR_TOKEN_NAME && !clr_is_keyword(name) && !clr_token_is(name + 1, "("))
        return CLARET_OK;
    return fail_at(p, name, CLARET_ERROR_SYNTAX, "only a name or a view of one can be assigned");
}

/* A name alone is bound, unless the sign is one such as +=. Anything else is written in place. */
static claret_status parse_target(clr_syntax **out, parser *p, claret_op op)
{
    CLR_TRY(check_assignable(p));
    CLR_TRY(parse_primary(out, p));
    clr_variable *variable = (*out)->variable;
    *((*out)->suffix || op ? &variable->is_written : &variable->is_bound) = true;
    for (clr_syntax *at = (*out)->suffix; at; at = at->suffix)
        at->role = at->suffix ? CLR_IS_IN_TARGET : CLR_ENDS_TARGET;
    return CLARET_OK;
}

/* Takes the sign too. Several targets may be in brackets. */
static claret_status parse_targets(clr_syntax *statement, parser *p)
{
    const clr_token *sign = statement->token;
    claret_op op = statement->op = update_op(sign);
    const char *closer = op ? NULL : take(p, "(") ? ")" : take(p, "[") ? "]" : NULL;
    bool has_comma = closer && *closer == ']';
    clr_syntax **target = &statement->operands[1];
    do {
        CLR_TRY(parse_target(target, p, op));
        target = &(*target)->next;
        if (op || !take(p, ",")) break;
        has_comma = true;
    } while (p->next != sign && !(closer && clr_token_is(p->next, closer)));
    if (closer) CLR_TRY(expect(p, closer));
    if (p->next != sign) return fail_unexpected(p, has_comma ? "," : "=");
    p->next++;
    statement->kind = has_comma                              ? CLR_SYNTAX_UNPACK
                      : op || statement->operands[1]->suffix ? CLR_SYNTAX_WRITE
                                                             : CLR_SYNTAX_BIND;
    return CLARET_OK;
}

/* Makes `*value` the first item of a tuple without brackets. */
static claret_status parse_more_values(clr_syntax **value, parser *p)
{
    clr_syntax *item = *value;
    *value = add_node(p, CLR_SYNTAX_TUPLE, item->token);
    (*value)->operands[0] = item;
    for (; take(p, ",") && !ends_statement(p->next); item = item->next)
        CLR_TRY(parse_expression(&item->next, p));
    return CLARET_OK;
}

static claret_status parse_assignment(clr_syntax *statement, parser *p)
{
    CLR_TRY(parse_targets(statement, p));
    CLR_TRY(parse_expression(statement->operands, p));
    bool has_more = statement->kind == CLR_SYNTAX_UNPACK && clr_token_is(p->next, ",");
    return has_more ? parse_more_values(statement->operands, p) : CLARET_OK;
}

static claret_status parse_bare(clr_syntax *statement, parser *p)
{
    CLR_TRY(parse_expression(statement->operands, p));
    clr_syntax *head = statement->operands[0], *last = last_in_chain(head);
    if (head->variable && last->kind == CLR_SYNTAX_METHOD && clr_token_is(last->token, "sort")) {
        last->role = CLR_SORTS_IN_PLACE;
        head->variable->is_written = true;
    }
    return CLARET_OK;
}

static claret_status parse_statements(parser *p)
{
    for (clr_syntax *last = NULL;;) {
        while (p->next->kind == CLR_TOKEN_BREAK)
            p->next++;
        if (p->next->kind == CLR_TOKEN_END)
            return last ? CLARET_OK : fail_unexpected(p, "an expression");
        const clr_token *sign = find_sign(p->next);
        clr_syntax *statement = add_node(p, CLR_SYNTAX_BARE, sign ? sign : p->next);
        if (last) last->next = statement;
        last = statement;
        CLR_TRY(sign ? parse_assignment(statement, p) : parse_bare(statement, p));
        if (!ends_statement(p->next)) return fail_unexpected(p, "an operator");
    }
}

static claret_status parse_source(parser *p, const char *source)
{
    clr_parsed_text *text = p->text;
    size_t size = strnlen(source, MOST_BYTES + 1) + 1, names = 0;
    if (size > MOST_BYTES + 1)
        return clr_fail(CLARET_ERROR_LIMIT, "a text may have %d bytes", MOST_BYTES);
    if (!(text->source = clr_alloc(2 * size))) return CLARET_ERROR_MEMORY;
    memcpy(text->source, source, size);
    p->names = memcpy(text->source + size, source, size);
    CLR_TRY(clr_tokenize(&text->tokens, text->source, &p->fault));
    p->next = text->tokens.items;
    for (size_t i = 0; i < text->tokens.count; i++)
        names += text->tokens.items[i].kind == CLR_TOKEN_NAME;
    /* Each node has a token to itself. A bare statement has the one that ends it. */
    text->nodes = clr_alloc(text->tokens.count * sizeof(clr_syntax) + names * sizeof(clr_variable));
    if (!text->nodes) return CLARET_ERROR_MEMORY;
    text->variables = (clr_variable *)(text->nodes + text->tokens.count);
    return parse_statements(p);
}

claret_status clr_parse(clr_parsed_text *out, const char *source)
{
    *out = (clr_parsed_text){0};
    parser p = {.text = out};
    claret_status status = parse_source(&p, source);
    if (status && p.fault) clr_error_point_at(out->source, p.fault);
    if (status) clr_parsed_text_free(out);
    return status;
}

void clr_parsed_text_free(clr_parsed_text *text)
{
    HASH_CLEAR(hh, text->by_name);
    for (size_t i = 0; i < text->node_count; i++)
        claret_expr_release(text->nodes[i].number);
    free(text->nodes);
    free(text->tokens.items);
    free(text->source);
    *text = (clr_parsed_text){0};
}

const clr_variable *clr_find_variable(const clr_parsed_text *text, const char *name)
{
    clr_variable *variable;
    HASH_FIND(hh, text->by_name, name, strlen(name), variable);
    return variable;
}
