/* Writes the instructions for one stored version. Whatever it reads that is not stored is computed
 * on the spot, at the index that the read asks for. storing.c bounds the depth of this recursion.
 *
 * Where that cannot be done, the operand is marked to be stored, and the plan is made again. */
#include "base/alloc.h"
#include "expr/table.h"
#include "graph/plan/planner.h"

/* The versions that are being computed on the spot, innermost first. */
typedef struct trail {
    int version;
    const struct trail *outer;
} trail;

typedef struct expander {
    clr_planner *planner;
    clr_stage *stage;
    int root;
    bool must_repeat; /* the root has changed between writing in place and out of place */
} expander;

/* The points at which a value is wanted, and the versions through which it was reached. */
typedef struct demand {
    const clr_bounds *bounds;
    const trail *trail;
} demand;

static int add_leaf(expander *e, clr_instruction_kind kind, claret_dtype dtype, int operand)
{
    return clr_stage_add(e->stage, (clr_instruction){kind, (uint8_t)dtype, .args = {operand}});
}

static int add_unary(expander *e, clr_instruction_kind kind, claret_dtype dtype, int operand)
{
    return clr_stage_add(e->stage, (clr_instruction){kind, (uint8_t)dtype, 1, .args = {operand}});
}

static int add_binary(expander *e, int op, claret_dtype dtype, int left, int right)
{
    return clr_stage_add(e->stage,
                         (clr_instruction){CLR_DO_APPLY, (uint8_t)dtype, 2, 0, op, {left, right}});
}

static claret_dtype stored_dtype(claret_dtype dtype)
{
    return dtype == CLARET_BOOL ? CLARET_U8 : dtype == CLARET_F16 ? CLARET_U16 : dtype;
}

static int decode(expander *e, claret_dtype dtype, int bits)
{
    return stored_dtype(dtype) == dtype ? bits : add_unary(e, CLR_DO_DECODE, dtype, bits);
}

static int encode(expander *e, claret_dtype dtype, int value)
{
    claret_dtype stored = stored_dtype(dtype);
    return stored == dtype ? value : add_unary(e, CLR_DO_ENCODE, stored, value);
}

static int demand_store(expander *e, int index, clr_store_reason reason, claret_dtype dtype)
{
    clr_store_version(e->planner, index, reason);
    e->planner->must_restart = true;
    return add_leaf(e, CLR_DO_ZERO, dtype, 0);
}

/* A patch has overwritten what a load wants. So either the patch goes elsewhere, or the last value
 * that was made from the old contents before it is kept. */
static void avoid_overwrite(expander *e, int patch, const trail *path)
{
    clr_planner *p = e->planner;
    if (p->versions[patch].is_out_of_place) return; /* It has just been moved. */
    if (clr_move_out_of_place(p, patch)) {
        *(patch == e->root ? &e->must_repeat : &p->must_restart) = true;
        return;
    }
    p->must_restart = true;
    if (p->versions[path->version].head >= 0 && path->version != e->root) {
        p->versions[path->version].outlasts_original = true;
        return;
    }
    while (path->outer && path->outer->version < patch)
        path = path->outer;
    clr_store_version(p, path->version, CLR_IS_OVERWRITTEN);
}

/* Without a region, the load may touch any of the version. */
static void check_not_overwritten(expander *e, int index, const clr_region *region,
                                  const trail *path)
{
    const clr_planner *p = e->planner;
    const clr_version *root = &p->versions[e->root];
    int head = p->versions[index].head;
    clr_span span = region ? clr_region_span(*region) : (clr_span){0};
    for (int at = p->versions[head].storage.last_store; at >= 0; at = p->touches[at].next) {
        const clr_stage *stage = &p->stages[p->touches[at].stage];
        const clr_reference *store = &stage->references[p->touches[at].reference];
        /* A read passes over only those patches before it that are known to lie elsewhere. */
        if (store->version <= index || store->version < path->version) continue;
        if (!region || (clr_spans_meet(span, store->span) &&
                        clr_regions_overlap(*region, clr_reference_region(stage, store))))
            avoid_overwrite(e, store->version, path);
    }
    if (!clr_is_in_place(root) || root->head != head) return;
    /* A work-item loads an element before it stores that same element. */
    if (!region || (clr_regions_overlap(*region, clr_written_region(root)) &&
                    (region->item != root->item ||
                     !clr_same_address(region->address, &root->address, root->domain.ndim))))
        avoid_overwrite(e, e->root, path);
}

/* Keeps only the sides of a box that the address could cross. Gives -1 if there are none. */
static int add_guard(expander *e, const clr_address *address, const clr_bounds *bounds)
{
    const clr_domain *domain = &e->stage->domain;
    clr_bounds guard;
    clr_bounds_whole(&guard, domain);
    bool is_whole = true;
    for (int axis = 0; axis < domain->ndim; axis++) {
        if (!address->strides[axis] && !e->planner->keeps_places) continue;
        guard.low[axis] = bounds->low[axis];
        guard.high[axis] = bounds->high[axis];
        is_whole &= guard.high[axis] - guard.low[axis] == domain->extents[axis];
    }
    return is_whole ? -1 : clr_stage_add_bounds(e->stage, &guard);
}

static int load(expander *e, int index, claret_dtype dtype, clr_region region, demand at)
{
    const clr_version *version = &e->planner->versions[index];
    check_not_overwritten(e, index, &region, at.trail);
    clr_reference reference = {.head = version->head,
                               .value = -1,
                               .bounds = add_guard(e, region.address, at.bounds),
                               .dtype = stored_dtype(dtype),
                               .item = region.item,
                               .address = *region.address};
    clr_instruction instruction = {CLR_DO_LOAD, (uint8_t)reference.dtype,
                                   .op = dtype ? 0 : clr_reducer_code(version->total.reducer),
                                   .args = {clr_stage_add_reference(e->stage, &reference)}};
    return decode(e, dtype, clr_stage_add(e->stage, instruction));
}

static int value_of(expander *e, int index, claret_dtype dtype, const clr_address *address,
                    demand at);

static int operand_of(expander *e, const clr_version *reader, int which, const clr_index_map *map,
                      demand at)
{
    const clr_read *read = &reader->reads[which];
    if (read->kind == CLR_INPUT_NUMBER)
        return add_leaf(e, CLR_DO_NUMBER, read->dtype, read->source);
    clr_reference position = {
        .head = -1, .value = -1, .bounds = -1, .dtype = CLARET_I64, .item = 1};
    clr_address_compose(&position.address, &e->stage->domain, map, &reader->domain, &read->address);
    if (read->kind == CLR_INPUT_ARRAY)
        return value_of(e, read->source, read->dtype, &position.address, at);
    int reference = clr_stage_add_reference(e->stage, &position);
    if (reader->operation.kind != CLR_NODE_DRAW)
        return add_leaf(e, CLR_DO_POSITION, CLARET_I64, reference);
    /* A draw sees the position's strides, so that neighbours can share a block of the stream. */
    return clr_stage_add(e->stage, (clr_instruction){CLR_DO_DRAW,
                                                     (uint8_t)reader->dtype,
                                                     0,
                                                     0,
                                                     reader->operation.op,
                                                     {reference, read->source}});
}

static int cast(expander *e, int value, claret_dtype from, claret_dtype to)
{
    return from == to ? value : add_unary(e, CLR_DO_CAST, to, value);
}

/* Moves to a reduction's next element. False after the last. */
static bool advance_reduced(clr_index_map *map, const clr_domain *domain)
{
    for (int axis = domain->ndim; axis-- > 0;) {
        if (!(domain->reduced >> axis & 1)) continue;
        if (++map->start[axis] < domain->extents[axis]) return true;
        map->start[axis] = 0;
    }
    return false;
}

static int unroll_reduction(expander *e, const clr_version *version, clr_index_map *map, demand at)
{
    clr_reducer_kind reducer = version->total.reducer;
    claret_dtype dtype = reducer.total;
    int op = clr_combining_op(reducer.combiner), total = operand_of(e, version, 0, map, at);
    /* Like every other sum, it starts from a zero that is positive. */
    if (op == CLARET_OP_ADD && clr_is_inexact(dtype))
        total = add_binary(e, op, dtype, add_leaf(e, CLR_DO_ZERO, dtype, 0), total);
    while (advance_reduced(map, &version->domain))
        total = add_binary(e, op, dtype, total, operand_of(e, version, 0, map, at));
    if (reducer.finish != CLR_AS_IT_IS)
        total = add_binary(e, CLARET_OP_DIVIDE, dtype, total,
                           add_leaf(e, CLR_DO_NUMBER, dtype, version->total.divisor));
    if (reducer.finish == CLR_DIVIDE_AND_ROOT)
        total = clr_stage_add(
            e->stage,
            (clr_instruction){CLR_DO_APPLY, (uint8_t)dtype, 1, 0, CLARET_OP_SQRT, {total}});
    return cast(e, total, dtype, version->dtype);
}

static int gather(expander *e, const clr_version *version, const clr_index_map *map, demand at)
{
    const clr_read *read = &version->reads[0];
    int offset = operand_of(e, version, 1, map, at), head = e->planner->versions[read->source].head;
    if (head < 0) return add_leaf(e, CLR_DO_ZERO, version->dtype, 0);
    check_not_overwritten(e, read->source, NULL, at.trail);
    clr_reference reference = {.head = head,
                               .value = -1,
                               .dtype = stored_dtype(version->dtype),
                               .item = version->item,
                               .is_gathered = true};
    clr_address_compose(&reference.address, &e->stage->domain, map, &version->domain,
                        &read->address);
    reference.bounds = add_guard(e, &reference.address, at.bounds);
    clr_instruction instruction = {CLR_DO_GATHER,
                                   (uint8_t)reference.dtype,
                                   1,
                                   0,
                                   clr_stage_add_reference(e->stage, &reference),
                                   {offset}};
    return decode(e, version->dtype, clr_stage_add(e->stage, instruction));
}

/* For a patch, this is the value within it. */
static int compute(expander *e, const clr_version *version, clr_index_map *map, demand at)
{
    if (version->is_unrolled) return unroll_reduction(e, version, map, at);
    if (version->operation.kind == CLR_NODE_GATHER) return gather(e, version, map, at);
    if (version->operation.kind == CLR_NODE_DRAW) return operand_of(e, version, 0, map, at);
    clr_instruction instruction = {CLR_DO_APPLY, (uint8_t)version->dtype, (uint8_t)version->arity,
                                   .op = version->operation.op};
    for (int i = 0; i < version->arity; i++)
        instruction.args[i] = operand_of(e, version, i, map, at);
    if (version->operation.kind == CLR_NODE_APPLY) return clr_stage_add(e->stage, instruction);
    return cast(e, instruction.args[0], version->reads[0].dtype, version->dtype);
}

/* `test` gets only the sides of `inside` that cut `all`. `rest` is what lies outside it, where that
 * is a box, and otherwise all. */
static void split_bounds(clr_bounds *test, clr_bounds *rest, const clr_domain *domain,
                         const clr_bounds *inside, const clr_bounds *all)
{
    clr_bounds_whole(test, domain);
    *rest = *all;
    int sides = 0;
    for (int axis = 0; axis < domain->ndim; axis++) {
        if (inside->low[axis] > all->low[axis]) {
            rest->high[axis] = test->low[axis] = inside->low[axis];
            sides++;
        }
        if (inside->high[axis] < all->high[axis]) {
            rest->low[axis] = test->high[axis] = inside->high[axis];
            sides++;
        }
    }
    if (sides != 1) *rest = *all;
}

/* Gives -1 if the read and the patch do not meet in a box. */
static int choose_by_place(expander *e, const clr_version *patch, clr_region read, demand at)
{
    clr_bounds inside, test, rest;
    clr_index_map map;
    clr_intersection found = clr_region_intersect(&inside, read, clr_written_region(patch));
    if (found == CLR_APART) return value_of(e, patch->previous, patch->dtype, read.address, at);
    read.bounds = &inside;
    if (found == CLR_IRREGULAR || !clr_region_locate(&map, read, clr_written_region(patch)))
        return -1;
    int value = compute(e, patch, &map, (demand){&inside, at.trail});
    if (e->planner->versions[patch->previous].kind == CLR_UNDEFINED) return value;
    split_bounds(&test, &rest, read.domain, &inside, at.bounds);
    int other = value_of(e, patch->previous, patch->dtype, read.address, (demand){&rest, at.trail});
    int is_inside = add_leaf(e, CLR_DO_INSIDE, CLARET_BOOL, clr_stage_add_bounds(e->stage, &test));
    /* The choice is between stored forms, so that what the patch leaves alone keeps its bits. */
    clr_instruction choice = {CLR_DO_APPLY,    (uint8_t)stored_dtype(patch->dtype),        3, 0,
                              CLARET_OP_WHERE, {is_inside, encode(e, patch->dtype, value)}};
    choice.args[2] = encode(e, patch->dtype, other);
    return decode(e, patch->dtype, clr_stage_add(e->stage, choice));
}

/* Reading the original lets the copy be made in the same stage, as in a sweep that keeps the old
 * field. */
static bool is_plain_copy(const clr_planner *p, const clr_version *version)
{
    const clr_read *read = &version->reads[0];
    return version->kind == CLR_COMPUTED && version->operation.kind == CLR_NODE_CAST &&
           version->reason == CLR_IS_REFERRED_TO && !version->outlasts_original &&
           read->kind == CLR_INPUT_ARRAY && read->dtype == version->dtype &&
           p->versions[read->source].head >= 0 &&
           clr_same_address(&read->address, &version->address, version->domain.ndim);
}

static int compute_at(expander *e, const clr_version *version, clr_region read, demand at)
{
    clr_index_map map;
    if (clr_region_locate(&map, read, clr_written_region(version)))
        return compute(e, version, &map, at);
    return version->kind == CLR_PATCHED ? choose_by_place(e, version, read, at) : -1;
}

static int value_of(expander *e, int index, claret_dtype dtype, const clr_address *address,
                    demand at)
{
    const clr_version *version = &e->planner->versions[index];
    const clr_domain *domain = &e->stage->domain;
    if (version->kind == CLR_UNDEFINED || !clr_domain_count(domain, UINT64_MAX))
        return add_leaf(e, CLR_DO_ZERO, dtype, 0);
    clr_region read = {domain, address, at.bounds,
                       dtype ? (int64_t)claret_dtype_size(dtype) : version->item};
    if (version->head >= 0 && is_plain_copy(e->planner, version))
        return load(e, version->reads[0].source, dtype, read,
                    (demand){at.bounds, &(trail){index, at.trail}});
    if (version->head >= 0) return load(e, index, dtype, read, at);
    int value = version->dtype == dtype && !version->reason
                    ? compute_at(e, version, read, (demand){at.bounds, &(trail){index, at.trail}})
                    : -1;
    return value >= 0 ? value : demand_store(e, index, CLR_IS_RESHAPED, dtype);
}

static void map_to_itself(clr_index_map *map, int ndim)
{
    for (int axis = 0; axis < ndim; axis++) {
        map->start[axis] = 0;
        map->steps[axis] = 1;
        map->axes[axis] = (int8_t)axis;
    }
}

static int reduce(expander *e, const clr_version *version, demand at)
{
    clr_index_map map;
    map_to_itself(&map, version->domain.ndim);
    clr_total total = version->total;
    total.value = operand_of(e, version, 0, &map, at);
    total.position = version->arity > 1 ? operand_of(e, version, 1, &map, at) : -1;
    clr_instruction result = {CLR_DO_TOTAL, (uint8_t)stored_dtype(version->dtype),
                              .op = clr_reducer_code(total.reducer),
                              .args = {clr_stage_add_total(e->stage, &total)}};
    return clr_stage_add(e->stage, result);
}

static void keep_unreduced_axes(clr_domain *domain, clr_address *address)
{
    int kept = 0;
    for (int axis = 0; axis < domain->ndim; axis++) {
        if (domain->reduced >> axis & 1) continue;
        domain->extents[kept] = domain->extents[axis];
        address->strides[kept++] = address->strides[axis];
    }
    domain->ndim = kept;
    domain->reduced = 0;
}

static void keep_in_place(expander *e, clr_version *root)
{
    root->is_out_of_place = false;
    root->stays_in_place = true;
    clr_store_version(e->planner, root->previous, CLR_IS_PATCHED);
    e->planner->must_restart = true;
}

static void expand_root(expander *e)
{
    clr_planner *p = e->planner;
    clr_stage *stage = e->stage;
    clr_version *root = &p->versions[e->root];
    clr_stage_clear(stage);
    stage->domain = root->domain;
    clr_reference store = {.version = e->root,
                           .bounds = -1,
                           .dtype = stored_dtype(root->dtype),
                           .item = root->item,
                           .split_stride = root->split_stride,
                           .address = root->address};
    if (root->is_unrolled) keep_unreduced_axes(&stage->domain, &store.address);
    if (root->is_out_of_place && !clr_cover_version(&stage->domain, &store.address, p, e->root)) {
        keep_in_place(e, root);
        stage->domain = root->domain;
        store.address = root->address;
    }
    int under = clr_is_in_place(root) ? p->versions[root->previous].head : -1;
    store.head = root->head = under >= 0 ? under : e->root;

    clr_bounds all;
    clr_bounds_whole(&all, &stage->domain);
    demand at = {&all, &(trail){e->root, NULL}};
    store.is_per_row = root->operation.kind == CLR_NODE_REDUCE && !root->is_unrolled;
    if (store.is_per_row) {
        store.value = reduce(e, root, at);
    } else {
        clr_region whole = {&stage->domain, &store.address, &all, root->item};
        int value = compute_at(e, root, whole, at);
        if (value < 0) keep_in_place(e, root);
        store.value =
            encode(e, root->dtype, value < 0 ? add_leaf(e, CLR_DO_ZERO, root->dtype, 0) : value);
    }
    clr_stage_add_reference(stage, &store);
}

void clr_expand_version(clr_stage *stage, clr_planner *planner, int index)
{
    expander e = {planner, stage, index, false};
    expand_root(&e);
    if (e.must_repeat) expand_root(&e);
}
