/* Tuples and lists, and the arrays that they stand for. */
#include "base/alloc.h"
#include "eval/terms.h"

#include <claret/arrange.h>
#include <claret/transfer.h>

typedef struct clr_term_block {
    struct clr_term_block *next;
    clr_term items[];
} block;

void clr_term_set_tuple(clr_term *term)
{
    *term = (clr_term){.kind = CLR_TERM_TUPLE, .start = term->start};
}

claret_status clr_tuple_append(clr_term *tuple, clr_script *s, const clr_term *item)
{
    /* The room is the least power of two that holds the items. */
    size_t count = tuple->count;
    if (!(count & (count - 1))) {
        block *larger = clr_alloc(sizeof *larger + CLR_MAX(2 * count, 1) * sizeof(clr_term));
        if (!larger) return CLARET_ERROR_MEMORY;
        if (count) memcpy(larger->items, tuple->items, count * sizeof(clr_term));
        larger->next = s->blocks;
        s->blocks = larger;
        tuple->items = larger->items;
    }
    tuple->items[tuple->count++] = *item;
    return CLARET_OK;
}

void clr_free_tuples(clr_script *s)
{
    for (block *next; s->blocks; s->blocks = next) {
        next = s->blocks->next;
        free(s->blocks);
    }
}

claret_status clr_tuple_operands(claret_value **out, clr_script *s, const clr_term *tuple)
{
    *out = clr_alloc_zeroed(tuple->count, sizeof **out);
    if (!*out) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < tuple->count; i++) {
        CLR_TRY(clr_require_array(s, &tuple->items[i]));
        (*out)[i] = clr_node_as_value(tuple->items[i].node);
    }
    return CLARET_OK;
}

/* The dtype for a tuple of plain numbers alone; otherwise 0. */
static claret_dtype plain_dtype(const clr_term *tuple)
{
    claret_dtype dtype = CLARET_BOOL;
    for (size_t i = 0; i < tuple->count; i++) {
        const clr_term *item = &tuple->items[i];
        if (item->kind != CLR_TERM_NODE || !item->node->plain) return 0;
        dtype = clr_promote(dtype, item->node->dtype);
    }
    return tuple->count ? dtype : CLARET_F64;
}

/* Plain numbers are bool, or of 64-bit parts. */
static claret_status write_plain(char *element, claret_expr *plain, claret_dtype dtype)
{
    claret_expr *typed;
    CLR_TRY(clr_convert(&typed, plain, dtype));
    const double parts[] = {typed->as.number.real, typed->as.number.imag};
    const void *bytes = clr_is_inexact(dtype) ? (const void *)parts : &typed->as.number.integer;
    memcpy(element, bytes, claret_dtype_size(dtype));
    claret_expr_release(typed);
    return CLARET_OK;
}

static claret_status upload_items(claret_array **out, clr_script *s, const clr_term *tuple,
                                  claret_dtype dtype)
{
    size_t size = claret_dtype_size(dtype);
    char *host = clr_alloc_zeroed(tuple->count, size);
    if (!host) return CLARET_ERROR_MEMORY;
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < tuple->count && !status; i++)
        status = write_plain(host + i * size, tuple->items[i].node, dtype);
    if (!status)
        status = claret_upload(out, s->queue, dtype, CLARET_SHAPE((int64_t)tuple->count), host);
    free(host);
    return status;
}

static claret_status stack_items(claret_array **out, clr_script *s, const clr_term *tuple)
{
    claret_value *parts;
    claret_status status = clr_tuple_operands(&parts, s, tuple);
    if (!status) status = claret_stack(out, s->queue, (claret_values){tuple->count, parts}, NULL);
    free(parts);
    return status;
}

static claret_status become_array(clr_script *s, clr_term *tuple, claret_dtype plain)
{
    claret_array *array;
    claret_status status =
        plain ? upload_items(&array, s, tuple, plain) : stack_items(&array, s, tuple);
    tuple->kind = CLR_TERM_NODE;
    return clr_blame(s, tuple->start, clr_script_keep_view(&tuple->node, s, &array, status));
}

claret_status clr_require_array(clr_script *s, clr_term *term)
{
    if (term->kind != CLR_TERM_TUPLE) return clr_require_node(s, term);
    return become_array(s, term, plain_dtype(term));
}

claret_status clr_require_indices(clr_script *s, clr_term *term)
{
    bool is_empty = term->kind == CLR_TERM_TUPLE && !term->count;
    return is_empty ? become_array(s, term, CLARET_I64) : clr_require_array(s, term);
}
