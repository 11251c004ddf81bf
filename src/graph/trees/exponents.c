/* Refusing to raise integers to negative powers, which takes a look at the exponents' values. */
#include "base/alloc.h"
#include "graph/trees/trees.h"
#include "memory/transfer/commands.h"

static claret_status find_any_negative(claret_expr **out, const claret_expr *exponents)
{
    claret_expr *negative;
    CLR_TRY(claret_expr_apply(&negative, CLARET_OP_LESS,
                              CLARET_VALUES(claret_value_expr(exponents), claret_value_int(0))));
    claret_status status = claret_expr_reduce(out, CLARET_ANY, claret_value_expr(negative), NULL);
    claret_expr_release(negative);
    return status;
}

static claret_status check_power(claret_queue *queue, const claret_expr *power)
{
    clr_store store = {0};
    uint8_t is_negative = 0;
    claret_status status = find_any_negative(&store.value, power->operands[1]);
    if (!status) status = clr_allocate_result(&store.target, queue, store.value);
    if (!status) status = clr_run_unchecked(queue, &store, 1);
    if (!status) status = clr_buffer_read(store.target->buffer, queue, 0, &is_negative, 1);
    clr_store_free(&store);
    return status || !is_negative ? status : clr_fail_negative_power();
}

typedef struct exponent_search {
    claret_queue *queue;
    const claret_expr **seen;
    size_t count, capacity;
} exponent_search;

/* Shared nodes are remembered, or a tree that doubles at each level would take exponential time. */
static claret_status check_below(exponent_search *s, const claret_expr *node)
{
    if (!node->has_exponents) return CLARET_OK;
    for (size_t i = 0; i < s->count; i++)
        if (s->seen[i] == node) return CLARET_OK;
    CLR_TRY(clr_reserve(&s->seen, &s->capacity, s->count + 1, sizeof(claret_expr *)));
    s->seen[s->count++] = node;
    for (size_t i = 0; i < node->arity; i++)
        CLR_TRY(check_below(s, node->operands[i]));
    return clr_is_doubtful_power(node) ? check_power(s->queue, node) : CLARET_OK;
}

claret_status clr_check_exponents(claret_queue *queue, const claret_expr *node)
{
    exponent_search s = {.queue = queue};
    claret_status status = check_below(&s, node);
    free(s.seen);
    return status;
}
