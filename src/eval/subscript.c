/* Indices and slices. */
#include "eval/parser.h"

#include <inttypes.h>

static bool ends_bound(const clr_token *token)
{
    return clr_token_is(token, ":") || clr_token_is(token, ",") || clr_token_is(token, "]");
}

static claret_status read_bound(int64_t *out, clr_parser *p, const clr_term *term)
{
    *out = CLARET_NONE;
    return term->kind == CLR_TERM_NONE ? CLARET_OK : clr_require_integer(out, p, term);
}

static claret_status parse_bound(int64_t *out, clr_parser *p)
{
    clr_term term = {.kind = CLR_TERM_NONE};
    if (!ends_bound(p->next)) CLR_TRY(clr_parse_expression(&term, p));
    return read_bound(out, p, &term);
}

static claret_status add_index(clr_subscripted *s, claret_index basic, claret_expr *by)
{
    if (s->count == CLR_MOST_INDICES) return clr_fail(CLARET_ERROR_INDEX, "too many indices");
    s->basic[s->count] = basic;
    s->by[s->count++] = by;
    s->has_arrays |= by != NULL;
    return CLARET_OK;
}

static claret_status add_term(clr_subscripted *s, clr_parser *p, clr_term *term)
{
    if (term->kind == CLR_TERM_NONE) return add_index(s, claret_new_axis(), NULL);
    CLR_TRY(clr_require_indices(p, term));
    if (!clr_node_is_scalar(term->node) || term->node->dtype == CLARET_BOOL)
        return add_index(s, claret_whole(), term->node);
    int64_t index;
    CLR_TRY(clr_require_integer(&index, p, term));
    return add_index(s, claret_at(index), NULL);
}

/* Starts after the first colon. */
static claret_status parse_slice(clr_subscripted *s, clr_parser *p, const clr_term *start)
{
    claret_index slice = claret_whole();
    CLR_TRY(read_bound(&slice.start, p, start));
    CLR_TRY(parse_bound(&slice.stop, p));
    if (clr_accept(p, ":")) CLR_TRY(parse_bound(&slice.step, p));
    return add_index(s, slice, NULL);
}

static claret_status parse_index(clr_subscripted *s, clr_parser *p)
{
    if (clr_accept(p, "...")) return add_index(s, claret_ellipsis(), NULL);
    if (clr_token_is(p->next, ",") || clr_token_is(p->next, "]"))
        return clr_fail_unexpected(p, "an index");
    clr_term term = {.kind = CLR_TERM_NONE};
    if (!clr_token_is(p->next, ":")) CLR_TRY(clr_parse_expression(&term, p));
    if (clr_accept(p, ":")) return parse_slice(s, p, &term);
    if (term.kind != CLR_TERM_TUPLE || term.is_list || s->count || !clr_token_is(p->next, "]"))
        return add_term(s, p, &term);
    /* a[(i, j)] is a[i, j]. */
    for (size_t i = 0; i < term.count; i++)
        CLR_TRY(add_term(s, p, &term.items[i]));
    return CLARET_OK;
}

static claret_status index_tuple(clr_term *term, claret_indices indices)
{
    if (indices.count != 1 || indices.items->kind != CLARET_INDEX_AT)
        return clr_fail(CLARET_ERROR_TYPE, "a tuple takes one integer as its index");
    int64_t index = indices.items->start, count = (int64_t)term->count;
    if (index < -count || index >= count)
        return clr_fail(CLARET_ERROR_INDEX,
                        "index %" PRId64 " is out of range for %" PRId64 " items", index, count);
    *term = term->items[index < 0 ? index + count : index];
    return CLARET_OK;
}

static claret_status index_by_arrays(clr_term *term, clr_parser *p, clr_subscripted *s)
{
    s->base = term->node;
    if (!p->target_end || p->nesting) return clr_read_selected(&term->node, p, s);
    if (p->next != p->target_end)
        return clr_fail(CLARET_ERROR_TYPE, "index arrays and masks give a copy, so a write to part "
                                           "of it would be lost; put them last in the target");
    *p->scattered = *s;
    return CLARET_OK;
}

claret_status clr_take_element(clr_term *term, clr_parser *p)
{
    claret_expr *element = term->node;
    if (element->layout.ndim || !clr_is_number(element->dtype) || p->next == p->target_end)
        return CLARET_OK;
    return clr_script_keep(
        &p->script, &term->node,
        clr_node_elementwise(&term->node, CLR_NODE_CAST, 0, element->dtype, &element, 1));
}

static claret_status index_array(clr_term *term, clr_parser *p, claret_indices indices)
{
    CLR_TRY(clr_script_settle_to_view(&p->script, &term->node));
    claret_array *view;
    CLR_TRY(clr_script_keep_view(&term->node, &p->script, &view,
                                 claret_view(&view, term->node->as.array, indices)));
    for (size_t i = 0; i < indices.count; i++)
        if (indices.items[i].kind != CLARET_INDEX_AT) return CLARET_OK;
    return clr_take_element(term, p);
}

claret_status clr_parse_subscript(clr_term *term, clr_parser *p)
{
    if (p->next->kind == CLR_TOKEN_STRING) {
        const clr_token *name = p->next++;
        CLR_TRY(clr_expect(p, "]"));
        CLR_TRY(clr_require_node(p, term));
        return clr_take_field(term, p, name->text + 1, name->length - 2);
    }
    clr_subscripted s = {0};
    do
        CLR_TRY(parse_index(&s, p));
    while (clr_accept(p, ",") && !clr_token_is(p->next, "]"));
    CLR_TRY(clr_expect(p, "]"));
    claret_indices indices = {s.count, s.basic};
    if (term->kind == CLR_TERM_TUPLE) return index_tuple(term, indices);
    CLR_TRY(clr_require_node(p, term));
    return s.has_arrays ? index_by_arrays(term, p, &s) : index_array(term, p, indices);
}
