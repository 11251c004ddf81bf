/* Turns expression trees into the list of steps that one kernel computes. */
#include "expr/lower.h"

#include "base/alloc.h"

enum { NO_STEP = -1 };

void clr_lower_start(clr_lowered *kernel, const clr_known *known, size_t known_count)
{
    kernel->known = known;
    kernel->known_count = known_count;
    kernel->count = (clr_lowered_counts){0};
    kernel->blocker = NULL;
}

static int append(clr_lowered *kernel, clr_step step)
{
    /* The last place is kept for the step that takes the result. */
    bool is_result = step.kind == CLR_STEP_OUTPUT || step.kind == CLR_STEP_TOTAL;
    if (kernel->count.steps + !is_result >= CLR_MOST_STEPS) return NO_STEP;
    kernel->steps[kernel->count.steps] = step;
    return (int)kernel->count.steps++;
}

/* Equal work on equal values is done once. */
static int find_or_append(clr_lowered *kernel, clr_step step)
{
    for (size_t i = 0; i < kernel->count.steps; i++)
        if (memcmp(&kernel->steps[i], &step, sizeof step) == 0) return (int)i;
    return append(kernel, step);
}

/* Unlike clr_array_is_same_view, this ignores leading axes of length 1, and compares dtypes. */
static bool holds_same_values(const claret_array *a, const claret_array *b)
{
    return a == b ||
           (a->dtype == b->dtype && clr_array_coincides(a, b) && clr_array_coincides(b, a));
}

static int lower_array(clr_lowered *kernel, const claret_array *array)
{
    size_t index = 0;
    while (index < kernel->count.inputs && !holds_same_values(kernel->inputs[index], array))
        index++;
    if (index == kernel->count.inputs) {
        if (index + 1 == CLR_MOST_ARRAYS) return NO_STEP;
        kernel->inputs[kernel->count.inputs++] = array;
    }
    return find_or_append(kernel,
                          (clr_step){CLR_STEP_INPUT, (uint8_t)array->dtype, 0, {(uint16_t)index}});
}

static int lower_number(clr_lowered *kernel, const claret_expr *node)
{
    size_t word = kernel->count.scalars;
    if (word + 2 > CLR_MOST_SCALARS) return NO_STEP;
    const clr_number *number = &node->as.number;
    kernel->scalars[word] = clr_is_inexact(node->dtype) ? clr_float_bits(number->real, node->dtype)
                                                        : (uint64_t)number->integer;
    kernel->scalars[word + 1] = clr_float_bits(number->imag, node->dtype);
    kernel->count.scalars += 1 + clr_is_complex(node->dtype);
    return append(kernel, (clr_step){CLR_STEP_SCALAR, (uint8_t)node->dtype, 0, {(uint16_t)word}});
}

static const claret_array *find_known(const clr_lowered *kernel, const claret_expr *node)
{
    for (size_t i = 0; i < kernel->known_count; i++)
        if (kernel->known[i].node == node) return kernel->known[i].array;
    return NULL;
}

static int lower(clr_lowered *kernel, const claret_expr *node);

static int lower_operation(clr_lowered *kernel, const claret_expr *node)
{
    clr_step step = {.kind = node->kind == CLR_NODE_CAST ? CLR_STEP_CAST : CLR_STEP_APPLY,
                     .dtype = (uint8_t)node->dtype,
                     .op = (uint16_t)node->op};
    /* The deepest operand goes first, so that a tree too large for one kernel has a whole branch
     * lowered by the time it overflows. That branch is the one to set aside. */
    size_t first = 0;
    for (size_t i = 1; i < node->arity; i++)
        if (node->operands[i]->depth > node->operands[first]->depth) first = i;
    for (size_t turn = 0; turn < node->arity; turn++) {
        size_t i = (first + turn) % node->arity;
        int operand = lower(kernel, node->operands[i]);
        if (operand == NO_STEP) return NO_STEP;
        step.args[i] = (uint16_t)operand;
    }
    return find_or_append(kernel, step);
}

static int lower_unseen(clr_lowered *kernel, const claret_expr *node)
{
    if (node->kind == CLR_NODE_NUMBER) return lower_number(kernel, node);
    const claret_array *known = find_known(kernel, node);
    if (known) return lower_array(kernel, known);
    if (node->kind != CLR_NODE_REDUCE) return lower_operation(kernel, node);
    kernel->blocker = node;
    return NO_STEP;
}

static int lower(clr_lowered *kernel, const claret_expr *node)
{
    if (node->kind == CLR_NODE_ARRAY) return lower_array(kernel, node->as.array);
    for (size_t i = 0; i < kernel->count.seen; i++)
        if (kernel->seen[i].node == node) return kernel->seen[i].step;
    int step = lower_unseen(kernel, node);
    if (step == NO_STEP || kernel->count.seen == CLR_MOST_STEPS) return NO_STEP;
    if (node->arity && kernel->steps[step].kind >= CLR_STEP_CAST &&
        (!kernel->blocker || node->depth >= kernel->blocker->depth))
        kernel->blocker = node;
    kernel->seen[kernel->count.seen].node = node;
    kernel->seen[kernel->count.seen++].step = (uint16_t)step;
    return step;
}

bool clr_lower_total(clr_lowered *kernel, const claret_expr *reduction)
{
    const claret_expr *operand = reduction->operands[0];
    int step = lower(kernel, operand);
    return step != NO_STEP &&
           append(kernel, (clr_step){CLR_STEP_TOTAL,
                                     (uint8_t)operand->dtype,
                                     clr_total_form_of(clr_node_reducer(reduction)),
                                     {(uint16_t)step}}) != NO_STEP;
}

bool clr_lower_values(clr_lowered *kernel, const claret_expr *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int step = lower(kernel, nodes[i]);
        clr_step output = {
            CLR_STEP_OUTPUT, (uint8_t)nodes[i]->dtype, 0, {(uint16_t)step, (uint16_t)i}};
        if (step == NO_STEP || append(kernel, output) == NO_STEP) return false;
    }
    return true;
}
