/* Reads a batch's statements as versions of its buffers, and finds those that a result needs. */
#include "base/alloc.h"
#include "graph/plan/order.h"
#include "graph/plan/planner.h"
#include "graph/plan/product_tiles.h"
#include "patterns/blas_product.h"

/* A target or an input, read from the tape. */
typedef struct decoded {
    clr_taped_input head;
    int source; /* a version, or a number's place */
    clr_layout layout;
} decoded;

static void decode(decoded *out, const int64_t *word)
{
    out->head = clr_input_at(word);
    clr_taped_layout(&out->layout, word);
}

static claret_status add_version(clr_version **out, clr_planner *p, clr_version_kind kind,
                                 int buffer)
{
    CLR_TRY(clr_reserve(&p->versions, &p->version_room, p->version_count + 1, sizeof **out));
    *out = &p->versions[p->version_count++];
    memset(*out, 0, offsetof(clr_version, domain.extents));
    (*out)->kind = kind;
    (*out)->buffer = buffer;
    (*out)->bytes = buffer < 0 ? 0 : p->traits[buffer].bytes;
    (*out)->address.offset = 0;
    return CLARET_OK;
}

/* The loops of a statement, which follow one layout through memory. */
typedef struct nest {
    int rank;                  /* of that layout */
    int axes[CLARET_MAX_DIMS]; /* that each loop runs along */
} nest;

static void follow_layout(nest *loops, clr_domain *domain, const clr_layout *layout,
                          uint32_t reduced)
{
    int order[CLARET_MAX_DIMS];
    clr_layout_order(order, layout->ndim, &layout, 1);
    loops->rank = layout->ndim;
    domain->ndim = 0;
    domain->reduced = 0;
    for (int place = 0; place < layout->ndim; place++) {
        int axis = order[place];
        if (layout->shape[axis] == 1) continue;
        domain->reduced |= (uint64_t)(reduced >> axis & 1) << domain->ndim;
        loops->axes[domain->ndim] = axis;
        domain->extents[domain->ndim++] = layout->shape[axis];
    }
}

static void address_of(clr_address *out, const nest *loops, const clr_domain *domain,
                       const clr_layout *layout)
{
    out->offset = layout->offset;
    for (int loop = 0; loop < domain->ndim; loop++)
        out->strides[loop] = clr_layout_stride_in(layout, loops->axes[loop], loops->rank);
}

/* Passes over the patches that lie elsewhere. */
static int find_writer(const clr_planner *p, int index, clr_region region)
{
    clr_span span = clr_region_span(region);
    for (;; index = p->versions[index].previous) {
        const clr_version *version = &p->versions[index];
        if (version->kind != CLR_PATCHED ||
            (clr_spans_meet(span, version->span) &&
             clr_regions_overlap(region, clr_written_region(version))))
            return index;
    }
}

static void add_read(clr_planner *p, clr_version *reader, const nest *loops, const decoded *input)
{
    clr_read *read = &reader->reads[reader->arity++];
    read->kind = input->head.kind;
    read->dtype = input->head.dtype;
    read->source = input->source;
    address_of(&read->address, loops, &reader->domain, &input->layout);
    if (read->kind != CLR_INPUT_ARRAY) return;
    if (reader->operation.kind != CLR_NODE_GATHER || reader->arity > 1)
        read->source =
            find_writer(p, read->source,
                        (clr_region){&reader->domain, &read->address, NULL, input->layout.item});
    p->versions[read->source].is_needed = true; /* for now, this says only that it has a reader */
}

static void set_target(clr_version *version, const nest *loops, const decoded *target)
{
    version->dtype = target->head.dtype;
    version->item = target->layout.item;
    address_of(&version->address, loops, &version->domain, &target->layout);
    version->span = clr_layout_span(&target->layout);
    if (version->buffer < 0) version->bytes = version->span.high;
}

/* Gives a reduction's target every axis of its operand. */
static void keep_reduced_axes(clr_layout *target, int rank, uint32_t axes)
{
    if (target->ndim == rank) return;
    for (int axis = rank; axis-- > 0;) {
        bool is_reduced = axes >> axis & 1;
        if (!is_reduced) target->ndim--;
        target->shape[axis] = is_reduced ? 1 : target->shape[target->ndim];
        target->strides[axis] = is_reduced ? 0 : target->strides[target->ndim];
    }
    target->ndim = rank;
}

/* Each element's place among the reduced axes, in C order. */
static void count_positions(decoded *out, const clr_layout *operand, uint32_t axes)
{
    out->head = (clr_taped_input){CLR_INPUT_POSITION, CLARET_I64, 0, 0};
    out->source = 0;
    int64_t dims[CLARET_MAX_DIMS];
    for (int axis = 0; axis < operand->ndim; axis++)
        dims[axis] = axes >> axis & 1 ? operand->shape[axis] : 1;
    clr_layout_dense(&out->layout, (claret_shape){(size_t)operand->ndim, dims}, 1, NULL);
}

/* Makes the newest version give partial totals, and adds the one that combines those. */
static claret_status split_reduction(clr_planner *p, clr_reduce_order order)
{
    clr_version *rest;
    CLR_TRY(add_version(&rest, p, CLR_COMPUTED, -1));
    clr_version *first = rest - 1;
    *rest = *first;
    rest->total.takes_totals = true;
    rest->total.product = CLR_NO_PRODUCT;
    rest->operation.arity = 1;
    first->total.is_partial = true;
    first->buffer = -1;
    first->dtype = 0;
    first->item = clr_total_bytes(first->total.reducer);
    first->bytes = order.results * order.splits * first->item;
    first->split_stride = first->item * (order.down_columns ? order.results : 1);
    first->span = (clr_span){0, first->bytes};

    /* The partial totals lie as the elements did: in columns, or in rows. */
    int kept = first->domain.ndim - __builtin_popcountll(first->domain.reduced);
    int split_axis = order.down_columns ? 0 : kept, place = kept + order.down_columns;
    clr_read *read = &rest->reads[0];
    *read = (clr_read){CLR_INPUT_ARRAY, 0, (int)p->version_count - 2, {0}};
    int64_t stride = first->item * (order.down_columns ? 1 : order.splits);
    for (int axis = first->domain.ndim; axis-- > 0;) {
        if (first->domain.reduced >> axis & 1) continue;
        rest->domain.extents[--place] = first->domain.extents[axis];
        rest->address.strides[place] = first->address.strides[axis];
        read->address.strides[place] = first->address.strides[axis] = stride;
        stride *= first->domain.extents[axis];
    }
    rest->domain.ndim = kept + 1;
    rest->domain.reduced = UINT64_C(1) << split_axis;
    rest->domain.extents[split_axis] = order.splits;
    rest->address.strides[split_axis] = 0;
    read->address.strides[split_axis] = first->split_stride;
    rest->arity = 1;
    return CLARET_OK;
}

static claret_status split_while_long(clr_planner *p)
{
    for (;;) {
        const clr_domain *domain = &p->versions[p->version_count - 1].domain;
        clr_reduce_order order = clr_reduce_order_of(domain, &p->tuning);
        if (order.splits == 1) return CLARET_OK;
        CLR_TRY(split_reduction(p, order));
    }
}

static claret_status finish_reduction(clr_planner *p, decoded *target, const decoded *operand,
                                      uint32_t axes)
{
    clr_version *version = &p->versions[p->version_count - 1];
    nest loops;
    follow_layout(&loops, &version->domain, &operand->layout, axes);
    keep_reduced_axes(&target->layout, loops.rank, axes);
    set_target(version, &loops, target);
    add_read(p, version, &loops, operand);
    version->total.reducer = clr_reducer_kind_of(
        (clr_reduction){version->operation.combiner, version->operation.finish, 0, axes},
        operand->head.dtype, version->dtype, clr_layout_shape(&operand->layout));
    if (clr_total_form_of(version->total.reducer) == CLR_TOTAL_PLACED) {
        decoded positions;
        count_positions(&positions, &operand->layout, axes);
        add_read(p, version, &loops, &positions);
    }
    version->is_unrolled = clr_is_short_reduction(&version->domain, version->total.reducer);
    return split_while_long(p);
}

static clr_product_kind choose_multiplier(const clr_planner *p, const clr_version *version)
{
    int rows = version->domain.ndim - 3, terms = rows + 2;
    const int64_t *extents = version->domain.extents;
    const clr_address *left = &version->reads[CLR_LEFT].address;
    clr_address right = version->reads[CLR_RIGHT].address;
    if (!clr_blas_multiplies(p->device, &p->tuning, version->dtype) ||
        !clr_blas_reads(extents[rows], extents[terms], left->strides[rows], left->strides[terms],
                        version->item) ||
        !clr_blas_reads(extents[rows + 1], extents[terms], right.strides[rows + 1],
                        right.strides[terms], version->item))
        return CLR_OWN_PRODUCT;
    right.strides[rows] = right.strides[rows + 1];
    right.strides[rows + 1] = 0;
    bool is_gram = version->reads[CLR_LEFT].source == version->reads[CLR_RIGHT].source &&
                   extents[rows] == extents[rows + 1] &&
                   clr_same_address(left, &right, version->domain.ndim);
    return is_gram ? CLR_BLAS_GRAM : CLR_BLAS_PRODUCT;
}

/* No axis of its operands has a length of 1, and its target is dense in C order. */
static claret_status finish_product(clr_planner *p, decoded *target, const decoded *operands)
{
    clr_version *version = &p->versions[p->version_count - 1];
    clr_domain *domain = &version->domain;
    const clr_layout *whole = &operands->layout;
    nest loops = {.rank = domain->ndim = whole->ndim};
    for (int axis = 0; axis < whole->ndim; axis++)
        domain->extents[loops.axes[axis] = axis] = whole->shape[axis];
    domain->reduced = UINT64_C(1) << (whole->ndim - 1);
    keep_reduced_axes(&target->layout, loops.rank, (uint32_t)domain->reduced);
    set_target(version, &loops, target);
    add_read(p, version, &loops, &operands[CLR_LEFT]);
    add_read(p, version, &loops, &operands[CLR_RIGHT]);

    const int64_t *last = whole->shape + whole->ndim - 3;
    int64_t results = clr_domain_count(domain, ~domain->reduced);
    clr_product_shape shape = {results / last[0] / last[1], last[0], last[1], last[2]};
    clr_total *total = &version->total;
    total->reducer =
        (clr_reducer_kind){CLARET_SUM, CLR_AS_IT_IS, version->dtype, version->dtype, false};
    total->product = choose_multiplier(p, version);
    total->span = total->product == CLR_OWN_PRODUCT
                      ? clr_product_span(shape, version->dtype, p->device, &p->tuning)
                      : shape.depth;
    if (total->span >= shape.depth) return CLARET_OK;
    CLR_TRY(
        split_reduction(p, (clr_reduce_order){.results = results,
                                              .down_columns = true,
                                              .splits = clr_divide_up(shape.depth, total->span)}));
    return split_while_long(p);
}

/* Only one place along an axis of a reduction's operand and of its target, or all if that is -1. */
typedef struct column {
    int axis;
    int64_t place;
} column;

static void keep_column(clr_layout *layout, column only)
{
    if (only.axis < 0) return;
    layout->offset += only.place * layout->strides[only.axis];
    layout->shape[only.axis] = 1;
}

static claret_status add_computed(clr_planner *p, size_t index, int buffer, decoded *target,
                                  column only)
{
    const int64_t *words[1 + CLR_MOST_ARITY],
        *first = p->batch->words + p->batch->marks[index].word;
    size_t count = clr_tape_inputs(words, p->batch, index);
    clr_version *version;
    CLR_TRY(add_version(&version, p, CLR_COMPUTED, buffer));
    version->operation = clr_statement_at(first);
    int number = (int)p->batch->marks[index].number;
    bool reduces = version->operation.kind == CLR_NODE_REDUCE;
    if (reduces) version->total.divisor = number++;

    nest loops;
    follow_layout(&loops, &version->domain, &target->layout, 0);
    set_target(version, &loops, target);
    decoded inputs[CLR_MOST_ARITY];
    for (size_t i = 1; i < count; i++) {
        decoded *input = &inputs[i - 1];
        decode(input, words[i]);
        input->source =
            input->head.kind == CLR_INPUT_ARRAY ? p->results[input->head.buffer] : number;
        if (input->head.kind == CLR_INPUT_NUMBER) number += 1 + clr_is_complex(input->head.dtype);
        keep_column(&input->layout, only);
        if (!reduces) add_read(p, version, &loops, input);
        if (reduces && count == 2) return finish_reduction(p, target, input, (uint32_t)first[1]);
        if (reduces && i == 2) return finish_product(p, target, inputs);
    }
    return CLARET_OK;
}

static claret_status add_patch(clr_planner *p, const decoded *target, const decoded *value)
{
    clr_version *patch;
    CLR_TRY(add_version(&patch, p, CLR_PATCHED, target->head.buffer));
    nest loops;
    follow_layout(&loops, &patch->domain, &target->layout, 0);
    set_target(patch, &loops, target);
    add_read(p, patch, &loops, value);
    patch->previous = p->results[patch->buffer];
    /* A window's gaps may belong to another. */
    patch->stays_in_place = p->traits[patch->buffer].is_window;
    const clr_version *under = &p->versions[patch->previous];
    bool is_dead = under->kind == CLR_PATCHED && !under->is_needed && under->item == patch->item &&
                   clr_same_extents(&under->domain, &patch->domain) &&
                   clr_same_address(&under->address, &patch->address, patch->domain.ndim);
    if (is_dead) patch->previous = under->previous;
    p->results[patch->buffer] = (int)p->version_count - 1;
    return CLARET_OK;
}

/* A write to part of a buffer is a value of its own, and then a patch with that value. */
static claret_status add_value(decoded *value, clr_planner *p, size_t index, const decoded *target,
                               column only)
{
    const clr_layout *layout = &target->layout;
    int order[CLARET_MAX_DIMS];
    clr_layout_order(order, layout->ndim, &layout, 1);
    value->head = target->head;
    clr_layout_dense(&value->layout, clr_layout_shape(layout), layout->item, order);
    CLR_TRY(add_computed(p, index, -1, value, only));
    clr_layout_dense(&value->layout, clr_layout_shape(layout), layout->item, order);
    value->source = (int)p->version_count - 1;
    return CLARET_OK;
}

static claret_status add_write(clr_planner *p, size_t index, decoded *target)
{
    const clr_layout *layout = &target->layout;
    const column all = {.axis = -1};
    int order[CLARET_MAX_DIMS], buffer = target->head.buffer;
    clr_layout_order(order, layout->ndim, &layout, 1);
    if (clr_layout_dense_bytes(layout, order) == p->traits[buffer].bytes) {
        CLR_TRY(add_computed(p, index, buffer, target, all));
        p->results[buffer] = (int)p->version_count - 1;
        return CLARET_OK;
    }
    decoded value;
    CLR_TRY(add_value(&value, p, index, target, all));
    return add_patch(p, target, &value);
}

/* The few columns of a tall array, such as the three of positions, are sibling reductions. They
 * share one pass, and whatever their elements have in common. */
static claret_status add_reduction(clr_planner *p, size_t index, decoded *target,
                                   const int64_t *operand_word)
{
    decoded operand;
    decode(&operand, operand_word);
    uint32_t axes = (uint32_t)p->batch->words[p->batch->marks[index].word + 1];
    nest loops;
    clr_domain domain;
    follow_layout(&loops, &domain, &operand.layout, axes);
    if (operand.head.kind != CLR_INPUT_ARRAY || !clr_has_few_columns(&domain))
        return add_write(p, index, target);
    keep_reduced_axes(&target->layout, loops.rank, axes);
    /* All columns are read before any is written, since the target may be part of the operand. */
    decoded parts[CLR_MOST_SIBLING_COLUMNS], values[CLR_MOST_SIBLING_COLUMNS];
    int64_t count = domain.extents[domain.ndim - 1];
    for (column only = {loops.axes[domain.ndim - 1], 0}; only.place < count; only.place++) {
        parts[only.place] = *target;
        keep_column(&parts[only.place].layout, only);
        CLR_TRY(add_value(&values[only.place], p, index, &parts[only.place], only));
    }
    for (int64_t place = 0; place < count; place++)
        CLR_TRY(add_patch(p, &parts[place], &values[place]));
    return CLARET_OK;
}

static claret_status add_statement(clr_planner *p, size_t index)
{
    const int64_t *words[1 + CLR_MOST_ARITY];
    size_t count = clr_tape_inputs(words, p->batch, index);
    decoded target;
    decode(&target, words[0]);
    if (clr_tape_statement(p->batch, index).kind == CLR_NODE_REDUCE && count == 2)
        return add_reduction(p, index, &target, words[1]);
    return add_write(p, index, &target);
}

static void count_reader(clr_version *version, double evaluations)
{
    version->is_needed = true;
    version->read_count++;
    version->evaluations += evaluations;
}

/* About how many of a product's results share each evaluation of an operand's element. */
static double count_sharers(const clr_version *product, int side)
{
    enum { TILE = 128 };
    return (double)CLR_MIN(product->domain.extents[product->domain.ndim - 2 - side], TILE);
}

static void find_needed(clr_planner *p)
{
    for (size_t i = 0; i < p->version_count; i++)
        p->versions[i].is_needed = false;
    for (size_t buffer = 0; buffer < p->batch->buffer_count; buffer++) {
        clr_version *last = &p->versions[p->results[buffer]];
        last->is_needed = last->is_result = p->traits[buffer].is_result;
    }
    for (size_t i = p->version_count; i-- > 0;) {
        const clr_version *version = &p->versions[i];
        if (!version->is_needed) continue;
        double points = (double)clr_domain_count(&version->domain, UINT64_MAX);
        for (int k = 0; k < version->arity; k++)
            if (version->reads[k].kind == CLR_INPUT_ARRAY)
                count_reader(&p->versions[version->reads[k].source],
                             version->total.product ? points / count_sharers(version, k) : points);
        if (version->kind == CLR_PATCHED)
            count_reader(&p->versions[version->previous],
                         (double)version->bytes / (double)version->item);
    }
}

claret_status clr_make_versions(clr_planner *p)
{
    size_t buffers = p->batch->buffer_count;
    if (!(p->results = clr_alloc(buffers * sizeof *p->results))) return CLARET_ERROR_MEMORY;
    /* All buffers without memory share the first version. */
    clr_version *first;
    CLR_TRY(add_version(&first, p, CLR_UNDEFINED, -1));
    for (size_t buffer = 0; buffer < buffers; buffer++) {
        p->results[buffer] = p->traits[buffer].has_memory ? (int)p->version_count : 0;
        if (p->results[buffer]) CLR_TRY(add_version(&first, p, CLR_INITIAL, (int)buffer));
    }
    for (size_t index = 0; index < p->batch->count; index++)
        CLR_TRY(add_statement(p, index));
    find_needed(p);
    return CLARET_OK;
}
