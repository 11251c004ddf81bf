/* Statements, and running a whole text. */
#include "eval/eval.h"

#include "base/alloc.h"
#include "eval/parser.h"

#include <claret/bundle.h>
#include <claret/eval.h>

typedef struct evaluation {
    clr_parser parser;
    clr_tokens tokens;
    claret_expr *last; /* the last statement's value */
    bool last_is_bare;
} evaluation;

static claret_status parse_bare(evaluation *e)
{
    clr_parser *p = &e->parser;
    const clr_token *start = p->bare_start = p->next;
    clr_term term;
    p->wrote_in_place = false;
    CLR_TRY(clr_parse_to_end(&term, p));
    p->bare_start = NULL;
    if (term.kind == CLR_TERM_TUPLE && term.first_suffices) term = term.items[0];
    CLR_TRY(clr_require_node(p, &term));
    e->last = term.node;
    e->last_is_bare = !p->wrote_in_place;
    if (e->last_is_bare) return CLARET_OK;
    clr_binding *binding = clr_script_binding(&p->script, start);
    clr_script_mark_assigned(&p->script, binding);
    e->last = binding->node;
    return CLARET_OK;
}

static claret_status parse_statements(evaluation *e)
{
    clr_parser *p = &e->parser;
    for (const clr_token *start = NULL;;) {
        while (p->next->kind == CLR_TOKEN_BREAK)
            p->next++;
        if (p->next->kind == CLR_TOKEN_END)
            return start ? CLARET_OK : clr_fail_unexpected(p, "an expression");
        if (start && e->last_is_bare)
            return clr_fail_at(p, start, CLARET_ERROR_SYNTAX,
                               "this value is not used; only the last statement may be bare");
        start = p->next;
        const clr_token *sign = clr_find_assignment(start);
        CLR_TRY(sign ? clr_blame(p, sign, clr_parse_assignment(&e->last, p, sign)) : parse_bare(e));
    }
}

static claret_status read_text(evaluation *e, const char *text, claret_args args)
{
    clr_parser *p = &e->parser;
    claret_status status = clr_tokenize(&e->tokens, text, &p->fault);
    if (!status) status = clr_script_start(&p->script, &e->tokens, args);
    p->next = e->tokens.items;
    if (!status) status = parse_statements(e);
    if (status && p->fault) clr_error_point_at(text, p->fault);
    return status;
}

/* Runs the stores unless something has failed, and frees everything. */
static claret_status finish(evaluation *e, claret_status status)
{
    clr_script *script = &e->parser.script;
    status = clr_script_conclude(script, status);
    clr_free_tuples(&e->parser);
    clr_script_free(script);
    free(e->tokens.items);
    return status;
}

claret_status claret_eval(claret_array **out, claret_queue *queue, const char *text,
                          claret_args args)
{
    if (out) *out = NULL;
    CLR_REQUIRE(text);
    evaluation e = {.parser.script.queue = queue};
    claret_status status = read_text(&e, text, args);
    if (!out) return finish(&e, status);
    if (!status) status = clr_script_settle(&e.parser.script, &e.last);
    if (!status) *out = claret_array_retain(e.last->as.array);
    return clr_array_keep_if_ok(out, finish(&e, status));
}

static claret_status collect_outputs(claret_bundle *bundle, evaluation *e)
{
    clr_script *script = &e->parser.script;
    for (clr_binding *binding = script->first_assigned; binding; binding = binding->next_assigned) {
        if (!clr_script_is_output(script, binding)) continue;
        bool is_last = binding->node == e->last;
        CLR_TRY(clr_script_settle(script, &binding->node));
        if (is_last) e->last = binding->node;
        char *name = clr_strndup(binding->hh.key, binding->hh.keylen);
        if (!name) return CLARET_ERROR_MEMORY;
        claret_status status = claret_bundle_set(bundle, name, binding->node->as.array);
        free(name);
        CLR_TRY(status);
    }
    if (!e->last_is_bare) return CLARET_OK;
    CLR_TRY(clr_script_settle(script, &e->last));
    return claret_bundle_set(bundle, "", e->last->as.array);
}

claret_status clr_eval_approved(claret_bundle **out, claret_queue *queue, const char *text,
                                claret_args args, clr_eval_rules rules)
{
    *out = NULL;
    claret_bundle *bundle;
    CLR_TRY(claret_bundle_create(&bundle));
    evaluation e = {.parser = {.script = {.queue = queue, .all_outputs = true}, .rules = rules}};
    claret_status status = read_text(&e, text, args);
    if (!status) status = collect_outputs(bundle, &e);
    if (!status && rules.approve) status = rules.approve(bundle, rules.user);
    status = finish(&e, status);
    if (status)
        claret_bundle_release(bundle);
    else
        *out = bundle;
    return status;
}

claret_status claret_eval_all(claret_bundle **out, claret_queue *queue, const char *text,
                              claret_args args)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(text);
    return clr_eval_approved(out, queue, text, args, (clr_eval_rules){0});
}
