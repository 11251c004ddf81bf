/* Works out the limits of an integer result from those of its operands. A result that could wrap
 * around has none. */
#include "graph/limits.h"

#include "base/alloc.h"
#include "memory/deferred.h"

/* A buffer's limits are one word, so that any thread may read them. */
enum { DTYPE_BITS = 7, END_SHIFT = 8 };
static const int64_t LARGEST_END = INT64_C(1) << 55;

static bool covers_buffer(const clr_input *array)
{
    const clr_layout *layout = array->layout;
    return (size_t)(clr_shape_count(clr_layout_shape(layout)) * layout->item) ==
               array->buffer->root->bytes &&
           !clr_layout_may_self_overlap(layout);
}

static void keep(const clr_input *array, clr_limits limits)
{
    uint64_t word = (uint64_t)limits.end << END_SHIFT |
                    (uint64_t)limits.may_be_negative << DTYPE_BITS | (uint64_t)array->dtype;
    bool is_known = limits.end > 0 && limits.end < LARGEST_END && covers_buffer(array);
    atomic_store_explicit(&array->buffer->root->resource.limits, is_known ? word : 0,
                          memory_order_relaxed);
}

static clr_limits kept_limits(const clr_input *array)
{
    const claret_buffer *root = array->buffer->root;
    uint64_t word = atomic_load_explicit(&root->resource.limits, memory_order_relaxed);
    if ((claret_dtype)(word % (1U << DTYPE_BITS)) != array->dtype || clr_buffer_is_exposed(root))
        return (clr_limits){0};
    return (clr_limits){(int64_t)(word >> END_SHIFT), word >> DTYPE_BITS & 1};
}

static clr_limits limits_of(const clr_input *input)
{
    if (input->dtype == CLARET_BOOL) return (clr_limits){2, false};
    if (!clr_is_integer(input->dtype)) return (clr_limits){0};
    if (input->kind == CLR_INPUT_NUMBER)
        return (clr_limits){
            input->bits[0] < (uint64_t)LARGEST_END ? (int64_t)input->bits[0] + 1 : 0, false};
    if (input->kind == CLR_INPUT_POSITION) {
        clr_span span = clr_layout_span(input->layout);
        return (clr_limits){span.low < 0 ? 0 : span.high - input->layout->item + 1, false};
    }
    return kept_limits(input);
}

/* The end of an operand that is known not to be negative, and otherwise 0. */
static clr_integer end_of(const clr_input *input)
{
    clr_limits limits = limits_of(input);
    return limits.may_be_negative ? 0 : limits.end;
}

static clr_integer end_of_operation(const clr_statement *statement)
{
    const clr_input *inputs = statement->inputs;
    clr_integer a = end_of(&inputs[0]), b = statement->arity > 1 ? end_of(&inputs[1]) : 0;
    clr_integer c = statement->arity > 2 ? end_of(&inputs[2]) : 0;
    switch (statement->op) {
    case CLARET_OP_REMAINDER: return b ? CLR_MAX(b - 1, 1) : 0; /* a divisor of 0 gives 0 */
    case CLARET_OP_BITWISE_AND: return a && b ? CLR_MIN(a, b) : a + b;
    case CLARET_OP_CLIP: return b && c ? c : 0;
    case CLARET_OP_WHERE: return b && c ? CLR_MAX(b, c) : 0;
    default: break;
    }
    if (!a || !b) return 0;
    switch (statement->op) {
    case CLARET_OP_ADD: return a + b - 1;
    case CLARET_OP_MULTIPLY: return (a - 1) * (b - 1) + 1;
    case CLARET_OP_SUBTRACT:
        return inputs[0].kind == CLR_INPUT_NUMBER && b <= a
                   ? a - (inputs[1].kind == CLR_INPUT_NUMBER ? b - 1 : 0)
                   : 0;
    case CLARET_OP_FLOOR_DIVIDE:
        return inputs[1].kind == CLR_INPUT_NUMBER && b > 1 ? (a - 1) / (b - 1) + 1 : a;
    case CLARET_OP_MINIMUM: return CLR_MIN(a, b);
    case CLARET_OP_MAXIMUM: return CLR_MAX(a, b);
    default: return 0;
    }
}

/* The parameters of random integers start with the least, and the greatest less that. */
static clr_integer end_of_draw(const clr_statement *statement)
{
    const uint64_t *parameters = statement->draw + CLR_DRAW_NUMBERS - CLR_DRAW_PARAMETERS;
    if (clr_draw_distribution(statement->op) != CLR_RANDOM_INTEGERS) return 0;
    return (clr_integer)parameters[0] + parameters[1] + 1;
}

static clr_integer end_of_result(const clr_statement *statement)
{
    if (statement->kind == CLR_NODE_APPLY) return end_of_operation(statement);
    if (statement->kind == CLR_NODE_DRAW) return end_of_draw(statement);
    if (statement->kind != CLR_NODE_REDUCE) return end_of(&statement->inputs[0]);
    claret_reduction combiner = statement->reduction.combiner;
    if (combiner != CLARET_ARGMIN && combiner != CLARET_ARGMAX) return 0;
    const clr_layout *operand = statement->inputs[0].layout;
    int64_t length = 1;
    for (int axis = 0; operand && axis < operand->ndim; axis++)
        if (statement->reduction.axes >> axis & 1) length *= operand->shape[axis];
    return length;
}

void clr_follow_integer_limits(const clr_statement *statement)
{
    clr_integer end = end_of_result(statement);
    bool is_known = end && end < LARGEST_END && clr_integer_fits(end - 1, statement->target.dtype);
    keep(&statement->target, (clr_limits){is_known ? (int64_t)end : 0, false});
}

clr_limits clr_array_limits(const claret_array *array)
{
    clr_input input = clr_array_input(array);
    return limits_of(&input);
}

void clr_array_set_limits(const claret_array *array, clr_limits limits)
{
    clr_input input = clr_array_input(array);
    if (clr_is_integer(array->dtype) && covers_buffer(&input)) keep(&input, limits);
}

/* A mask's limits go without saying, so its count, plus one, takes their place. */
int64_t clr_mask_count(const claret_array *mask)
{
    clr_input input = clr_array_input(mask);
    return covers_buffer(&input) ? kept_limits(&input).end - 1 : -1;
}

void clr_mask_set_count(const claret_array *mask, int64_t count)
{
    clr_input input = clr_array_input(mask);
    if (covers_buffer(&input)) keep(&input, (clr_limits){count + 1, false});
}
