/* The kernels that follow a selection's indices, and the check of those indices. */
#include "ops/index/selection.h"

#include "base/alloc.h"
#include "expr/table.h"
#include "graph/graph.h"
#include "graph/limits.h"
#include "graph/trees/trees.h"
#include "memory/pressure.h"
#include "patterns/map.h"
#include "patterns/walk.h"

#include <claret/ops.h>
#include <claret/transfer.h>
#include <inttypes.h>

extern const char clr_selection_cl[];

void clr_selection_start(clr_selection *selection, const claret_array *array)
{
    *selection = (clr_selection){.array = array, .layout = array->layout};
}

claret_status clr_selection_add(clr_selection *selection, clr_work *work, clr_picker picker,
                                int trailing)
{
    clr_layout layout = picker.indices->layout;
    for (int i = 0; i < trailing; i++)
        CLR_TRY(clr_layout_append(&layout, 1, 0));
    claret_array *aligned;
    CLR_HOLD(work, clr_array_view, &aligned, picker.indices, picker.indices->dtype, &layout);
    picker.indices = aligned;
    selection->pickers[selection->count++] = picker;
    return CLARET_OK;
}

clr_layout clr_selection_varying(const clr_selection *selection)
{
    clr_layout varying = selection->layout;
    for (int back = 1; back <= varying.ndim; back++) {
        bool varies = false;
        for (size_t k = 0; k < selection->count; k++) {
            const clr_layout *own = &selection->pickers[k].indices->layout;
            varies |= back <= own->ndim && own->shape[own->ndim - back] != 1;
        }
        if (!varies) varying.shape[varying.ndim - back] = 1;
    }
    return varying;
}

claret_status clr_selection_fits(const clr_selection *selection, const claret_expr *value)
{
    claret_shape shape = clr_layout_shape(&selection->layout);
    CLR_TRY(clr_array_check_target(selection->array, CLARET_SHAPE_0D));
    if (clr_shape_fits(clr_node_shape(value), shape)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "a value of shape %s does not fit a selection of shape %s",
                    clr_shape_format(clr_node_shape(value)).text, clr_shape_format(shape).text);
}

enum { LONGEST_STRETCH = 128 }; /* bytes */

typedef enum action { CHECK, PLACES, READ, STORE } action;

/* One launch. Its layouts start as the selection's, and may then be cut into other units. */
typedef struct selection_pass {
    action action;
    const clr_selection *selection;
    const claret_array *data; /* what is stored, or receives the results */
    const char *type;         /* of its units, in device code */
    const claret_array *failed;
    bool in_order;
    clr_layout position, data_layout, indices[CLARET_MAX_DIMS];
    int64_t first, strides[CLARET_MAX_DIMS];
} selection_pass;

static void start_pass(selection_pass *p, action what, const clr_selection *selection,
                       const claret_array *data)
{
    p->action = what;
    p->selection = selection;
    p->data = data;
    p->type = "long";
    p->failed = NULL;
    p->in_order = false;
    p->position = selection->layout;
    p->first = selection->layout.offset;
    if (data) p->data_layout = data->layout;
    for (size_t k = 0; k < selection->count; k++) {
        p->indices[k] = selection->pickers[k].indices->layout;
        p->strides[k] = selection->pickers[k].stride;
    }
}

/* An element that is wider than its alignment becomes a last axis of units. */
static claret_status split_into_units(selection_pass *p)
{
    int64_t unit = (int64_t)CLR_MIN(claret_dtype_alignment(p->data->dtype), CLR_WIDEST_UNIT);
    int64_t units = p->position.item / unit;
    p->type = clr_unit_type(unit);
    if (units == 1) return CLARET_OK;
    p->position.item = p->data_layout.item = unit;
    CLR_TRY(clr_layout_append(&p->position, units, unit));
    CLR_TRY(clr_layout_append(&p->data_layout, units, unit));
    for (size_t k = 0; k < p->selection->count; k++)
        CLR_TRY(clr_layout_append(&p->indices[k], 1, 0));
    return CLARET_OK;
}

/* Whether the last axis is contiguous on both sides, with no index changing along it. */
static bool has_whole_rows(const selection_pass *p)
{
    int ndim = p->position.ndim, last = ndim - 1;
    for (size_t k = 0; k < p->selection->count; k++)
        if (clr_layout_stride_in(&p->indices[k], last, ndim)) return false;
    return clr_layout_stride_in(&p->position, last, ndim) == p->position.item &&
           clr_layout_stride_in(&p->data_layout, last, ndim) == p->position.item;
}

/* A number whose factors of two are those that every row's address has. */
static int64_t row_starts(const clr_layout *layout, const claret_buffer *buffer)
{
    int64_t bits = layout->offset + (int64_t)buffer->origin;
    for (int axis = 0; axis < layout->ndim - 1; axis++)
        if (layout->shape[axis] > 1) bits |= layout->strides[axis];
    return bits;
}

static int64_t widest_aligned_unit(const selection_pass *p, int64_t row)
{
    int64_t bits = CLR_WIDEST_UNIT | row | row_starts(&p->position, p->selection->array->buffer) |
                   row_starts(&p->data_layout, p->data->buffer);
    for (size_t k = 0; k < p->selection->count; k++)
        bits |= p->strides[k]; /* NOLINT(clang-analyzer-core.uninitialized.Assign): each is set. */
    return bits & -bits;
}

/* A short row goes whole, and a long one in powers of two. */
static int64_t widest_stretch(int64_t row)
{
    return row <= LONGEST_STRETCH ? row : CLR_MIN(row & -row, LONGEST_STRETCH);
}

static void cut_rows(clr_layout *layout, int64_t row, int64_t unit)
{
    layout->item = layout->strides[layout->ndim - 1] = unit;
    layout->shape[layout->ndim - 1] = row / unit;
}

/* Chooses the pieces in which elements move. Wider ones pay for their kernel only in a long walk.
 */
static claret_status choose_units(selection_pass *p, const claret_queue *queue)
{
    CLR_TRY(split_into_units(p));
    if (clr_shape_count(clr_layout_shape(&p->position)) <= CLR_SHORT_WALK || !has_whole_rows(p))
        return CLARET_OK;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, queue, CLR_PATTERN_MAP));
    int64_t row = p->position.shape[p->position.ndim - 1] * p->position.item;
    int64_t unit = tuning.gpu_shape ? widest_aligned_unit(p, row) : widest_stretch(row);
    if (unit == p->position.item) return CLARET_OK;
    p->type = tuning.gpu_shape ? clr_unit_type(unit) : "Stretch";
    cut_rows(&p->position, row, unit);
    cut_rows(&p->data_layout, row, unit);
    return CLARET_OK;
}

static void write_pass(clr_text *source, const void *details)
{
    static const char *const macros[] = {"CHECK", "PLACES", "READ", "STORE_VALUE"};
    const selection_pass *p = details;
    clr_text_printf(source, "\n#define %s\n#define UNIT %s\n#define UNIT_BYTES %" PRId64 "\n",
                    macros[p->action], p->type, p->data ? p->data_layout.item : 1);
    clr_text_add(source, "#define INDICES(X)");
    for (size_t k = 0; k < p->selection->count; k++)
        clr_text_printf(source, " X(%zu, %s)", k,
                        clr_storage_type(p->selection->pickers[k].indices->dtype));
    clr_text_add(source, clr_selection_cl);
}

static void describe_pass(clr_text *name, const void *details)
{
    static const char *const names[] = {" check indices", " find places", " gather", " scatter"};
    clr_text_add(name, names[((const selection_pass *)details)->action]);
}

static claret_status launch(claret_queue *queue, const selection_pass *p)
{
    const clr_selection *selection = p->selection;
    uint64_t scalars[2 + 2 * CLARET_MAX_DIMS] = {selection->bounds, (uint64_t)p->first};
    clr_operand operands[CLARET_MAX_DIMS + 2];
    size_t count = 0;
    for (; count < selection->count; count++) {
        operands[count] = clr_operand_of(selection->pickers[count].indices);
        operands[count].layout = &p->indices[count];
        scalars[2 + 2 * count] = (uint64_t)selection->pickers[count].extent;
        scalars[3 + 2 * count] = (uint64_t)p->strides[count];
    }
    operands[count++] = (clr_operand){NULL, &p->position, "long"};
    size_t inputs = count + (p->action == STORE);
    if (p->data) operands[count++] = (clr_operand){p->data->buffer, &p->data_layout, p->type};

    clr_pointer pointers[2] = {{0}};
    if (p->action >= READ)
        pointers[0] = (clr_pointer){selection->array->buffer, 0, p->action == STORE};
    if (p->failed) pointers[1] = clr_pointer_to(p->failed, true);
    /* The types are part of every kernel's key already. */
    clr_code code = {.key = {(uintptr_t)clr_selection_cl, p->action},
                     .write = write_pass,
                     .details = p,
                     .describe = describe_pass};
    clr_snippet snippet = {code, scalars, 2 + 2 * selection->count, pointers, CLR_COUNT(pointers)};
    return clr_walk(queue, &(clr_walk_job){&snippet, operands, inputs, count,
                                           clr_layout_shape(&p->position), p->in_order});
}

static clr_integer integer_at(const void *items, int64_t place, claret_dtype dtype)
{
    size_t size = claret_dtype_size(dtype);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)items + place * size, size);
    bool negative = clr_is_signed(dtype) && bits >> (8 * size - 1);
    return bits - ((clr_integer)negative << (8 * size));
}

static claret_status fail_out_of_range(clr_integer index, const clr_picker *picker)
{
    return clr_fail(
        CLARET_ERROR_INDEX, "index %s%" PRIu64 " is out of range for axis %d, of length %" PRId64,
        index < 0 ? "-" : "", (uint64_t)(index < 0 ? -index : index), picker->axis, picker->extent);
}

/* Only a failure comes here, so it may be slow. */
static claret_status check_on_host(const clr_picker *picker)
{
    const claret_array *indices = picker->indices;
    void *host = clr_alloc_with_room(claret_array_bytes(indices), 1, "a copy of the indices");
    if (!host) return CLARET_ERROR_MEMORY;
    claret_status status = claret_download(indices, host, claret_array_bytes(indices));
    for (int64_t i = 0, count = claret_array_size(indices); i < count && !status; i++) {
        clr_integer index = integer_at(host, i, indices->dtype);
        if (index < -picker->extent || index >= picker->extent)
            status = fail_out_of_range(index, picker);
    }
    free(host);
    return status;
}

static claret_status name_the_bad_index(const clr_selection *selection)
{
    for (size_t k = 0; k < selection->count; k++)
        CLR_TRY(check_on_host(&selection->pickers[k]));
    return clr_fail(CLARET_ERROR_INDEX, "an index was out of range, and has changed since");
}

static bool can_fail(const clr_selection *selection)
{
    if (selection->in_range || selection->bounds != CLARET_BOUNDS_RAISE) return false;
    for (size_t k = 0; k < selection->count; k++) {
        int64_t end = clr_array_limits(selection->pickers[k].indices).end;
        if (!end || end > selection->pickers[k].extent) return true;
    }
    return false;
}

/* Loops often use the same indices again. */
static void remember_check(const clr_selection *selection)
{
    for (size_t k = 0; k < selection->count; k++) {
        const clr_picker *picker = &selection->pickers[k];
        int64_t end = clr_array_limits(picker->indices).end;
        if (!end || end > picker->extent)
            clr_array_set_limits(picker->indices, (clr_limits){picker->extent, true});
    }
}

static claret_status launch_checked(clr_work *work, selection_pass *p)
{
    const clr_selection *selection = p->selection;
    if (!clr_shape_count(clr_layout_shape(&p->position))) return CLARET_OK;
    for (size_t k = 0; k < selection->count; k++)
        if (!selection->pickers[k].extent) return check_on_host(&selection->pickers[k]);
    if (!can_fail(selection)) return p->data ? launch(work->queue, p) : CLARET_OK;

    claret_array *flag;
    CLR_HOLD(work, claret_zeros, &flag, work->queue, CLARET_U32, CLARET_SHAPE_0D, NULL);
    p->failed = flag;
    CLR_TRY(launch(work->queue, p));
    uint32_t failed;
    CLR_TRY(claret_download(flag, &failed, sizeof failed));
    if (failed) return name_the_bad_index(selection);
    remember_check(selection);
    return CLARET_OK;
}

claret_status clr_selection_check(clr_work *work, const clr_selection *selection)
{
    clr_layout varying = clr_selection_varying(selection);
    if (!clr_shape_count(clr_layout_shape(&varying))) return CLARET_OK;
    for (size_t k = 0; k < selection->count; k++) {
        clr_selection one = *selection;
        one.pickers[0] = selection->pickers[k];
        one.count = 1;
        clr_layout_dense(&one.layout, claret_array_shape(one.pickers[0].indices), 1, NULL);
        selection_pass p;
        start_pass(&p, CHECK, &one, NULL);
        CLR_TRY(launch_checked(work, &p));
    }
    return CLARET_OK;
}

claret_status clr_selection_places(claret_array **out, clr_work *work,
                                   const clr_selection *selection, const clr_layout *layout,
                                   int64_t origin, int64_t unit)
{
    CLR_TRY(clr_work_empty(out, work, CLARET_I64, clr_layout_shape(layout)));
    selection_pass p;
    start_pass(&p, PLACES, selection, *out);
    p.position = *layout;
    p.first = (layout->offset - origin) / unit;
    for (int axis = 0; axis < layout->ndim; axis++)
        p.position.strides[axis] /= unit;
    for (size_t k = 0; k < selection->count; k++)
        p.strides[k] /= unit;
    return launch_checked(work, &p);
}

static claret_value bring_within(clr_work *work, const clr_picker *picker, claret_bounds bounds)
{
    claret_value indices = CLARET_VALUE(picker->indices);
    int64_t last = picker->extent - 1;
    /* The cast would make the largest of these negative. */
    if (bounds == CLARET_BOUNDS_CLIP && picker->indices->dtype == CLARET_U64)
        indices = CLR_OP2(work, MINIMUM, indices, last);
    indices = clr_work_cast(work, indices, CLARET_I64);
    if (bounds == CLARET_BOUNDS_WRAP) return CLR_OP2(work, REMAINDER, indices, picker->extent);
    if (bounds == CLARET_BOUNDS_RAISE) return indices;
    return CLR_OP2(work, MINIMUM, CLR_OP2(work, MAXIMUM, indices, 0), last);
}

static claret_value offsets_of(clr_work *work, const clr_picker *picker, claret_bounds bounds)
{
    claret_value indices = bring_within(work, picker, bounds);
    return clr_work_apply(
        work, (claret_op)CLR_OP_INDEX_TO_OFFSET,
        CLARET_VALUES(indices, CLARET_VALUE(picker->extent), CLARET_VALUE(picker->stride)));
}

/* With nothing to check, a gather is index arithmetic in the graph. */
static claret_status record_gather(const claret_array *target, clr_work *work,
                                   const clr_selection *selection)
{
    claret_value sum = offsets_of(work, &selection->pickers[0], selection->bounds);
    for (size_t k = 1; k < selection->count; k++)
        sum = CLR_OP2(work, ADD, sum, offsets_of(work, &selection->pickers[k], selection->bounds));
    claret_array *offsets;
    CLR_TRY(clr_array_check_queue(selection->array, work->queue));
    CLR_TRY(clr_work_array(&offsets, work, sum));
    clr_statement gather = {
        CLR_NODE_GATHER, .arity = 2, .target = clr_array_input(target),
        .inputs = {clr_array_input(selection->array), clr_array_input(offsets)}};
    gather.inputs[0].layout = &selection->layout;
    return clr_graph_record_call(work->queue, &gather);
}

claret_status clr_selection_read(claret_array **out, clr_work *work, const clr_selection *selection)
{
    CLR_TRY(
        clr_work_empty(out, work, selection->array->dtype, clr_layout_shape(&selection->layout)));
    if (!claret_array_size(*out)) return clr_selection_check(work, selection);
    if (selection->count && !can_fail(selection) && claret_array_size(selection->array) &&
        clr_is_recordable(work->queue, (*out)->dtype))
        return record_gather(*out, work, selection);
    selection_pass p;
    start_pass(&p, READ, selection, *out);
    CLR_TRY(choose_units(&p, work->queue));
    return launch_checked(work, &p);
}

claret_status clr_selection_store(clr_work *work, const clr_selection *selection,
                                  const claret_array *values, bool in_order)
{
    selection_pass p;
    start_pass(&p, STORE, selection, values);
    p.in_order = in_order;
    CLR_TRY(choose_units(&p, work->queue));
    return launch(work->queue, &p);
}
