/* Indices and slices. */
#include "eval/terms.h"

#include <inttypes.h>

static claret_status evaluate_bound(int64_t *out, clr_script *s, const clr_syntax *bound)
{
    clr_term term = {.kind = CLR_TERM_NONE};
    if (bound) CLR_TRY(clr_evaluate(&term, s, bound));
    *out = CLARET_NONE;
    return term.kind == CLR_TERM_NONE ? CLARET_OK : clr_require_integer(out, s, &term);
}

static claret_status add_index(clr_subscripted *list, claret_index basic, claret_expr *by)
{
    if (list->count == CLR_MOST_INDICES) return clr_fail(CLARET_ERROR_INDEX, "too many indices");
    list->basic[list->count] = basic;
    list->by[list->count++] = by;
    list->has_arrays |= by != NULL;
    return CLARET_OK;
}

static claret_status add_term(clr_subscripted *list, clr_script *s, clr_term *term)
{
    if (term->kind == CLR_TERM_NONE) return add_index(list, claret_new_axis(), NULL);
    CLR_TRY(clr_require_indices(s, term));
    if (!clr_node_is_scalar(term->node) || term->node->dtype == CLARET_BOOL)
        return add_index(list, claret_whole(), term->node);
    int64_t index;
    CLR_TRY(clr_require_integer(&index, s, term));
    return add_index(list, claret_at(index), NULL);
}

static claret_status add_item(clr_subscripted *list, clr_script *s, const clr_syntax *item)
{
    if (item->kind == CLR_SYNTAX_ELLIPSIS) return add_index(list, claret_ellipsis(), NULL);
    if (item->kind == CLR_SYNTAX_SLICE) {
        claret_index slice = claret_whole();
        CLR_TRY(evaluate_bound(&slice.start, s, item->operands[0]));
        CLR_TRY(evaluate_bound(&slice.stop, s, item->operands[1]));
        if (item->operands[2]) CLR_TRY(evaluate_bound(&slice.step, s, item->operands[2]));
        return add_index(list, slice, NULL);
    }
    clr_term term;
    CLR_TRY(clr_evaluate(&term, s, item));
    if (term.kind != CLR_TERM_TUPLE || term.is_list || list->count || item->is_before_comma)
        return add_term(list, s, &term);
    /* a[(i, j)] is a[i, j]. */
    for (size_t i = 0; i < term.count; i++)
        CLR_TRY(add_term(list, s, &term.items[i]));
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

static claret_status index_by_arrays(clr_term *term, clr_script *s, clr_subscripted *list,
                                     clr_suffix_role role)
{
    list->base = term->node;
    if (role == CLR_IS_READ) return clr_read_selected(&term->node, s, list);
    if (role == CLR_IS_IN_TARGET)
        return clr_fail(CLARET_ERROR_TYPE, "index arrays and masks give a copy, so a write to part "
                                           "of it would be lost; put them last in the target");
    *s->scattered = *list;
    return CLARET_OK;
}

claret_status clr_take_element(clr_term *term, clr_script *s, clr_suffix_role role)
{
    claret_expr *element = term->node;
    if (element->layout.ndim || !clr_is_number(element->dtype) || role == CLR_ENDS_TARGET)
        return CLARET_OK;
    return clr_script_keep(
        s, &term->node,
        clr_node_elementwise(&term->node, CLR_NODE_CAST, 0, element->dtype, &element, 1));
}

static claret_status index_array(clr_term *term, clr_script *s, claret_indices indices,
                                 clr_suffix_role role)
{
    CLR_TRY(clr_script_settle_to_view(s, &term->node));
    claret_array *view;
    CLR_TRY(clr_script_keep_view(&term->node, s, &view,
                                 claret_view(&view, term->node->as.array, indices)));
    for (size_t i = 0; i < indices.count; i++)
        if (indices.items[i].kind != CLARET_INDEX_AT) return CLARET_OK;
    return clr_take_element(term, s, role);
}

claret_status clr_evaluate_subscript(clr_term *term, clr_script *s, const clr_syntax *subscript)
{
    const clr_syntax *item = subscript->operands[0];
    if (item->kind == CLR_SYNTAX_STRING) {
        CLR_TRY(clr_require_node(s, term));
        return clr_take_field(term, s, item->token->text + 1, item->token->length - 2,
                              subscript->role);
    }
    clr_subscripted list;
    list.count = 0;
    list.has_arrays = false;
    for (; item; item = item->next)
        CLR_TRY(add_item(&list, s, item));
    claret_indices indices = {list.count, list.basic};
    if (term->kind == CLR_TERM_TUPLE) return index_tuple(term, indices);
    CLR_TRY(clr_require_node(s, term));
    return list.has_arrays ? index_by_arrays(term, s, &list, subscript->role)
                           : index_array(term, s, indices, subscript->role);
}
