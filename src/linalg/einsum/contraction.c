/* Lowers the contraction of two tensors to a stack of matrix products, copying an operand only if
 * no view of it is a large enough matrix, or else to a fused multiplication and sum. */
#include "linalg/einsum/contraction.h"

#include "base/alloc.h"

#include <claret/ops.h>

enum {
    /* A matrix product runs well with this many rows, or columns, and the others in its stack. */
    ENOUGH_ROWS = 64,
    /* With no more rows or columns than this, a copy would cost as much as the fused sum. */
    FEW_ROWS = 4
};

typedef struct label_list {
    int count;
    int items[CLR_MOST_LABELS];
} label_list;

static void append_set(label_list *list, clr_label_set labels)
{
    for (; labels; labels &= labels - 1)
        list->items[list->count++] = __builtin_ctzll(labels);
}

static void append_list(label_list *list, const label_list *more)
{
    for (int i = 0; i < more->count; i++)
        list->items[list->count++] = more->items[i];
}

static label_list list_of(clr_label_set labels)
{
    label_list list = {0};
    append_set(&list, labels);
    return list;
}

static clr_label_set set_of(const label_list *list)
{
    clr_label_set labels = 0;
    for (int i = 0; i < list->count; i++)
        labels |= clr_label_bit(list->items[i]);
    return labels;
}

/* From the slowest in the tensor's memory to the fastest. */
static label_list in_memory_order(const clr_tensor *tensor, clr_label_set labels)
{
    label_list list = list_of(labels);
    for (int i = 1; i < list.count; i++) {
        int label = list.items[i], j = i;
        for (; j && llabs(tensor->strides[list.items[j - 1]]) < llabs(tensor->strides[label]); j--)
            list.items[j] = list.items[j - 1];
        list.items[j] = label;
    }
    return list;
}

/* Where the labels that end at `end`, and that can be viewed as one axis, start in the list. */
static int start_of_run(const clr_tensor *tensor, const int64_t *lengths, const label_list *list,
                        int end)
{
    int start = end - 1;
    for (; start > 0; start--) {
        int outer = list->items[start - 1], inner = list->items[start];
        if (tensor->strides[outer] != tensor->strides[inner] * lengths[inner]) break;
    }
    return start;
}

static bool is_one_axis(const clr_tensor *tensor, const int64_t *lengths, const label_list *list)
{
    return start_of_run(tensor, lengths, list, list->count) == 0;
}

/* An axis for each label, which has length 1 if the tensor lacks it. */
static claret_status lay_out(clr_layout *out, const clr_tensor *tensor, const int64_t *lengths,
                             const label_list *list)
{
    out->ndim = 0;
    out->item = tensor->array->layout.item;
    out->offset = tensor->array->layout.offset;
    for (int i = 0; i < list->count; i++) {
        int label = list->items[i];
        bool has = tensor->labels & clr_label_bit(label);
        CLR_TRY(clr_layout_append(out, has ? lengths[label] : 1, has ? tensor->strides[label] : 0));
    }
    return CLARET_OK;
}

static claret_array *view_as(clr_work *work, const clr_tensor *tensor, const int64_t *lengths,
                             const label_list *list)
{
    clr_layout layout;
    if (!CLR_STEP_DO(work, lay_out(&layout, tensor, lengths, list))) return NULL;
    return clr_steps_view(work, tensor->array, &layout);
}

/* Makes the tensor that of an array whose first axes have these labels. */
static claret_status replace(clr_tensor *tensor, clr_work *work, const claret_array *array,
                             const label_list *list)
{
    CLR_TRY(work->status);
    clr_steps_drop(work, tensor->array);
    tensor->array = array;
    tensor->labels = set_of(list);
    for (int i = 0; i < list->count; i++)
        tensor->strides[list->items[i]] = array->layout.strides[i];
    return CLARET_OK;
}

claret_status clr_tensor_cast(clr_tensor *tensor, clr_work *work, const clr_equation *equation,
                              claret_dtype dtype)
{
    if (tensor->array->dtype == dtype) return CLARET_OK;
    label_list list = list_of(tensor->labels);
    claret_array *source = view_as(work, tensor, equation->lengths, &list);
    claret_array *cast = clr_steps_cast(work, source, dtype);
    clr_steps_drop(work, source);
    return replace(tensor, work, cast, &list);
}

/* Sums in the operand's own dtype, over the axes from `first` up to `end`. */
static claret_array *sum_axes(clr_work *work, claret_value terms, claret_dtype dtype, int first,
                              int end)
{
    int axes[CLR_MOST_LABELS];
    for (int axis = first; axis < end; axis++)
        axes[axis - first] = axis;
    bool is_bool = dtype == CLARET_BOOL;
    return CLR_STEP(work, claret_reduce, work->queue, is_bool ? CLARET_ANY : CLARET_SUM, terms,
                    CLARET_OPTIONS(claret_reduce_options, .axes = {(size_t)(end - first), axes},
                                   .dtype = is_bool ? 0 : dtype));
}

claret_status clr_tensor_sum(clr_tensor *tensor, clr_work *work, const clr_equation *equation,
                             clr_label_set kept)
{
    if (!(tensor->labels & ~kept)) return CLARET_OK;
    label_list outer = list_of(tensor->labels & kept), all = outer;
    append_set(&all, tensor->labels & ~kept);
    claret_array *terms = view_as(work, tensor, equation->lengths, &all);
    claret_array *sum =
        sum_axes(work, claret_value_array(terms), tensor->array->dtype, outer.count, all.count);
    clr_steps_drop(work, terms);
    return replace(tensor, work, sum, &outer);
}

static claret_status multiply_and_sum(clr_tensor *a, const clr_tensor *b, clr_work *work,
                                      const int64_t *lengths, clr_label_set summed)
{
    label_list outer = list_of((a->labels | b->labels) & ~summed), all = outer;
    append_set(&all, summed);
    claret_array *left = view_as(work, a, lengths, &all), *right = view_as(work, b, lengths, &all);
    claret_array *result;
    if (summed) {
        /* The products are a tree, as they may be too many for any array. */
        claret_expr *terms = NULL;
        (void)CLR_STEP_DO(work,
                          claret_expr_apply(&terms, CLARET_OP_MULTIPLY,
                                            CLARET_VALUES(CLARET_VALUE(left), CLARET_VALUE(right))));
        result = sum_axes(work, claret_value_expr(terms), a->array->dtype, outer.count, all.count);
        claret_expr_release(terms);
    } else {
        result = CLR_STEP2(work, MULTIPLY, left, right);
    }
    clr_steps_drop(work, left);
    clr_steps_drop(work, right);
    return replace(a, work, result, &outer);
}

/* One operand of a matrix product. */
typedef struct factor {
    clr_tensor *tensor;
    label_list side; /* the labels of its rows if it is on the left, and else of its columns */
    bool needs_copy;
} factor;

/* Of the labels that only this operand has, picks those that make the side of its matrices. The
 * rest go into the stack, along which the other operand is broadcast. */
static factor choose_side(clr_tensor *tensor, const int64_t *lengths, clr_label_set own,
                          const label_list *inner)
{
    label_list list = in_memory_order(tensor, own);
    for (int end = is_one_axis(tensor, lengths, inner) ? list.count : 0, start; end; end = start) {
        start = start_of_run(tensor, lengths, &list, end);
        label_list run = {0};
        for (int i = start; i < end; i++)
            run.items[run.count++] = list.items[i];
        if (run.count == list.count || clr_label_volume(lengths, set_of(&run)) >= ENOUGH_ROWS)
            return (factor){tensor, run, false};
    }
    return (factor){tensor, list_of(own), true};
}

/* Puts the summed labels last in memory, or first, as they most nearly were. */
static claret_status copy_as_matrices(const factor *f, clr_work *work, const int64_t *lengths,
                                      const label_list *inner)
{
    clr_label_set in_matrix = set_of(&f->side) | set_of(inner);
    label_list old = in_memory_order(f->tensor, in_matrix);
    bool ends_with_inner = set_of(inner) & clr_label_bit(old.items[old.count - 1]);
    label_list list = list_of(f->tensor->labels & ~in_matrix);
    append_list(&list, ends_with_inner ? &f->side : inner);
    append_list(&list, ends_with_inner ? inner : &f->side);
    claret_array *source = view_as(work, f->tensor, lengths, &list);
    claret_array *copy = clr_steps_copy(work, source, f->tensor->array->dtype);
    clr_steps_drop(work, source);
    return replace(f->tensor, work, copy, &list);
}

static claret_status append_merged(clr_layout *layout, const clr_tensor *tensor,
                                   const int64_t *lengths, const label_list *list)
{
    int64_t length = 1;
    for (int i = 0; i < list->count; i++)
        length *= lengths[list->items[i]];
    return clr_layout_append(layout, length, tensor->strides[list->items[list->count - 1]]);
}

static claret_array *view_as_matrices(clr_work *work, const clr_tensor *tensor,
                                      const int64_t *lengths, const label_list *stack,
                                      const label_list *rows, const label_list *columns)
{
    clr_layout layout;
    bool fits = CLR_STEP_DO(work, lay_out(&layout, tensor, lengths, stack)) &&
                CLR_STEP_DO(work, append_merged(&layout, tensor, lengths, rows)) &&
                CLR_STEP_DO(work, append_merged(&layout, tensor, lengths, columns));
    return fits ? clr_steps_view(work, tensor->array, &layout) : NULL;
}

/* Undoes the merging of labels into an axis with this stride. */
static void split_axis(clr_tensor *tensor, const int64_t *lengths, const label_list *list,
                       int64_t stride)
{
    tensor->labels |= set_of(list);
    for (int i = list->count; i-- > 0;) {
        tensor->strides[list->items[i]] = stride;
        stride *= lengths[list->items[i]];
    }
}

static claret_status multiply_matrices(clr_tensor *out, clr_work *work, const int64_t *lengths,
                                       const factor *left, const factor *right,
                                       const label_list *inner)
{
    if (left->needs_copy) CLR_TRY(copy_as_matrices(left, work, lengths, inner));
    if (right->needs_copy) CLR_TRY(copy_as_matrices(right, work, lengths, inner));
    label_list stack = list_of((left->tensor->labels | right->tensor->labels) &
                               ~(set_of(&left->side) | set_of(&right->side) | set_of(inner)));
    claret_array *a = view_as_matrices(work, left->tensor, lengths, &stack, &left->side, inner);
    claret_array *b = view_as_matrices(work, right->tensor, lengths, &stack, inner, &right->side);
    claret_array *product = clr_steps_matmul(work, a, b);
    clr_steps_drop(work, a);
    clr_steps_drop(work, b);
    CLR_TRY(replace(out, work, product, &stack));
    split_axis(out, lengths, &left->side, product->layout.strides[stack.count]);
    split_axis(out, lengths, &right->side, product->layout.strides[stack.count + 1]);
    return CLARET_OK;
}

/* Both operands need the summed labels in one order. The larger one's, if it has one, spares the
 * larger copy. */
static label_list order_inner(const clr_tensor *a, const clr_tensor *b, const int64_t *lengths,
                              clr_label_set summed)
{
    bool a_is_larger = clr_label_volume(lengths, a->labels) >= clr_label_volume(lengths, b->labels);
    const clr_tensor *larger = a_is_larger ? a : b, *smaller = a_is_larger ? b : a;
    label_list inner = in_memory_order(larger, summed);
    return is_one_axis(larger, lengths, &inner) ? inner : in_memory_order(smaller, summed);
}

static claret_status contract(clr_tensor *a, clr_tensor *b, clr_work *work, const int64_t *lengths,
                              clr_label_set summed)
{
    clr_label_set of_a = a->labels & ~b->labels, of_b = b->labels & ~a->labels;
    if (!summed || !of_a || !of_b) return multiply_and_sum(a, b, work, lengths, summed);
    label_list inner = order_inner(a, b, lengths, summed);
    factor first = choose_side(a, lengths, of_a, &inner);
    factor second = choose_side(b, lengths, of_b, &inner);
    if ((first.needs_copy && clr_label_volume(lengths, of_b) <= FEW_ROWS) ||
        (second.needs_copy && clr_label_volume(lengths, of_a) <= FEW_ROWS))
        return multiply_and_sum(a, b, work, lengths, summed);
    /* The operand with the later label gives the columns, so that a result tends to be in C order. */
    return of_a < of_b ? multiply_matrices(a, work, lengths, &first, &second, &inner)
                       : multiply_matrices(a, work, lengths, &second, &first, &inner);
}

claret_status clr_tensor_contract(clr_tensor *a, clr_tensor *b, clr_work *work,
                                  const clr_equation *equation, clr_label_set kept)
{
    CLR_TRY(contract(a, b, work, equation->lengths, a->labels & b->labels & ~kept));
    clr_steps_drop(work, b->array);
    b->array = NULL;
    b->labels = 0;
    return CLARET_OK;
}
