/* claret_einsum: reads the subscripts, sums what only one operand has, and contracts the rest in
 * pairs. */
#include "base/alloc.h"
#include "base/options.h"
#include "linalg/einsum/contraction.h"
#include "linalg/einsum/ordering.h"
#include "linalg/operands.h"

#include <claret/einsum.h>
#include <claret/ops.h>

typedef struct einsum {
    clr_work work;
    clr_equation equation;
    size_t count;
    clr_tensor *tensors;
    clr_label_set *labels;
    clr_pair *pairs;
} einsum;

/* Starting from a float keeps int8, uint8 and float16 at float16 in any order, as in NumPy. */
static claret_dtype promote_all(claret_arrays operands)
{
    claret_dtype dtype = CLARET_BOOL;
    for (size_t i = 0; i < operands.count; i++)
        if (clr_is_inexact(operands.items[i]->dtype)) dtype = operands.items[i]->dtype;
    for (size_t i = 0; i < operands.count; i++)
        dtype = clr_promote(dtype, operands.items[i]->dtype);
    return dtype;
}

/* The labels that the result has, or any tensor but these two. */
static clr_label_set needed_elsewhere(const einsum *e, size_t first, size_t second)
{
    clr_label_set labels = e->equation.result;
    for (size_t i = 0; i < e->count; i++)
        if (i != first && i != second) labels |= e->tensors[i].labels;
    return labels;
}

/* Makes the work hold the tensor's array, in the dtype that it is summed in. */
static claret_status convert(clr_tensor *tensor, einsum *e, claret_dtype dtype)
{
    claret_dtype working = dtype == CLARET_F16 ? CLARET_F32 : dtype;
    tensor->array = clr_steps_cast(&e->work, tensor->array, tensor->array->dtype);
    CLR_TRY(e->work.status);
    CLR_TRY(clr_tensor_cast(tensor, &e->work, &e->equation, dtype));
    return clr_tensor_cast(tensor, &e->work, &e->equation, working);
}

/* Leaves the result in the first tensor. */
static claret_status contract_all(einsum *e, claret_dtype dtype)
{
    for (size_t i = 0; i < e->count; i++) {
        clr_tensor *tensor = &e->tensors[i];
        CLR_TRY(convert(tensor, e, dtype));
        CLR_TRY(clr_tensor_sum(tensor, &e->work, &e->equation, needed_elsewhere(e, i, i)));
        e->labels[i] = tensor->labels;
    }
    CLR_TRY(clr_order_tensors(e->pairs, e->labels, e->count, &e->equation));
    for (const clr_pair *pair = e->pairs; pair < e->pairs + e->count - 1; pair++)
        CLR_TRY(clr_tensor_contract(&e->tensors[pair->left], &e->tensors[pair->right], &e->work,
                                    &e->equation, needed_elsewhere(e, pair->left, pair->right)));
    return CLARET_OK;
}

static void lay_out_result(clr_layout *out, const clr_tensor *tensor, const clr_equation *equation)
{
    clr_layout_copy(out, &tensor->array->layout);
    out->ndim = equation->result_ndim;
    for (int axis = 0; axis < out->ndim; axis++) {
        int label = equation->result_labels[axis];
        out->shape[axis] = label == CLR_UNIT_LABEL ? 1 : equation->lengths[label];
        out->strides[axis] = label == CLR_UNIT_LABEL ? 0 : tensor->strides[label];
    }
}

static bool has_empty_label(const clr_equation *equation)
{
    for (int label = 0; label < equation->label_count; label++)
        if (!equation->lengths[label]) return true;
    return false;
}

static claret_array *evaluate(einsum *e, claret_dtype dtype)
{
    clr_work *work = &e->work;
    const clr_tensor *first = e->tensors;
    const claret_buffer *operand = first->array->buffer;
    bool only_views = e->count == 1 && !e->equation.has_sum;
    clr_layout layout;
    if (!only_views && has_empty_label(&e->equation)) {
        lay_out_result(&layout, first, &e->equation);
        return CLR_STEP(work, claret_zeros, work->queue, dtype, clr_layout_shape(&layout), NULL);
    }
    if (!only_views && !CLR_STEP_DO(work, contract_all(e, dtype))) return NULL;
    lay_out_result(&layout, first, &e->equation);
    claret_array *result = clr_steps_view(work, first->array, &layout);
    /* A sum of one term, and a single number, are values that later writes must not change. */
    if (first->array->buffer == operand && (!only_views || !layout.ndim))
        return clr_steps_copy(work, result, dtype);
    return clr_steps_cast(work, result, dtype);
}

static claret_status choose_dtype(claret_dtype *out, const claret_queue *queue,
                                  claret_arrays operands, const claret_einsum_options *given)
{
    claret_einsum_options options;
    CLR_TRY(clr_options_read(&options, sizeof options, given));
    *out = options.dtype ? options.dtype : promote_all(operands);
    CLR_TRY(clr_dtype_check(*out));
    if (clr_is_number(*out)) return clr_check_precision(queue, *out, "einsum");
    return clr_fail(CLARET_ERROR_TYPE, "einsum gives numbers, not %s", claret_dtype_name(*out));
}

static claret_status prepare(einsum *e, const char *subscripts, claret_arrays operands)
{
    e->count = operands.count;
    if (!(e->tensors = clr_alloc_zeroed(e->count, sizeof *e->tensors)) ||
        !(e->labels = clr_alloc_zeroed(e->count, sizeof *e->labels)) ||
        !(e->pairs = clr_alloc_zeroed(e->count, sizeof *e->pairs)))
        return CLARET_ERROR_MEMORY;
    claret_status status = clr_read_subscripts(&e->equation, e->tensors, subscripts, operands);
    if (status) clr_error_prefix("einsum \"%.200s\": ", subscripts);
    return status;
}

claret_status claret_einsum(claret_array **out, claret_queue *queue, const char *subscripts,
                            claret_arrays operands, const claret_einsum_options *options)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(subscripts);
    einsum e = {0};
    claret_dtype dtype;
    CLR_TRY(clr_steps_start(&e.work, queue, operands, "einsum"));
    CLR_TRY(choose_dtype(&dtype, e.work.queue, operands, options));
    bool is_ready = CLR_STEP_DO(&e.work, prepare(&e, subscripts, operands));
    claret_array *result = is_ready ? evaluate(&e, dtype) : NULL;
    free(e.tensors);
    free(e.labels);
    free(e.pairs);
    return clr_steps_finish(out, &e.work, result);
}
