/* Groups the stored versions into stages, by dependence and not by adjacency. A version may join
 * any stage with the same loops that comes after all it depends on. It may join the last of those
 * too, if each point needs only what that same point wrote, which then stays in a register. */
#include "base/alloc.h"
#include "graph/plan/order.h"
#include "graph/plan/planner.h"

enum {
    MOST_WEIGHT = 640,
    MOST_LOADS = 64,
    MOST_REFERENCES = 120, /* every driver takes that many pointers */
    MOST_PHASES = 4,
    MOST_TOTAL_BYTES = 64,
    MOST_TRIED = 16,
    LAUNCH_BOUND = 1 << 20, /* elements; smaller work shares a launch even if it shares no data */
};

/* One version's instructions, on their way into a stage. */
typedef struct newcomer {
    clr_planner *planner;
    const clr_stage *own;
    int earliest;    /* the last stage that it must not come before, or -1 */
    bool is_per_row; /* it would work on the results of the stage's reduction */
} newcomer;

static bool references_overlap(const clr_stage *a, const clr_reference *x, const clr_stage *b,
                               const clr_reference *y)
{
    if (x->is_gathered || y->is_gathered || !x->dtype || !y->dtype) return true;
    return clr_spans_meet(x->span, y->span) &&
           clr_regions_overlap(clr_reference_region(a, x), clr_reference_region(b, y));
}

static int last_conflict(const newcomer *n, const clr_reference *own, int list, int last)
{
    const clr_planner *p = n->planner;
    for (int at = list; at >= 0; at = p->touches[at].next) {
        clr_touch touch = p->touches[at];
        const clr_stage *stage = &p->stages[touch.stage];
        if (touch.stage > last &&
            references_overlap(n->own, own, stage, &stage->references[touch.reference]))
            last = touch.stage;
    }
    return last;
}

static int find_earliest(const newcomer *n)
{
    int last = -1;
    for (size_t i = 0; i < n->own->reference_count; i++) {
        const clr_reference *own = &n->own->references[i];
        if (own->head < 0) continue;
        const clr_storage *storage = &n->planner->versions[own->head].storage;
        last = last_conflict(n, own, storage->last_store, last);
        if (clr_is_store(own)) last = last_conflict(n, own, storage->last_load, last);
    }
    return last;
}

/* Spreads a row's values over the stage's axes, with `fill` along those that are reduced. */
static void spread(int64_t *out, const int64_t *given, const newcomer *n, const clr_stage *stage,
                   const int64_t *fill)
{
    for (int axis = 0; axis < stage->domain.ndim; axis++) {
        bool is_reduced = n->is_per_row && stage->domain.reduced >> axis & 1;
        out[axis] = !is_reduced ? *given++ : fill ? fill[axis] : 0;
    }
}

/* The bounds are left as they are. */
static clr_reference translate(const newcomer *n, const clr_stage *stage, const clr_reference *own)
{
    clr_reference reference = *own;
    spread(reference.address.strides, own->address.strides, n, stage, NULL);
    reference.is_per_row |= n->is_per_row;
    return reference;
}

static bool is_same_element(const clr_stage *stage, const clr_reference *a, const clr_reference *b)
{
    return a->head == b->head && a->dtype && a->dtype == b->dtype && !a->is_gathered &&
           !b->is_gathered && clr_same_address(&a->address, &b->address, stage->domain.ndim);
}

/* The stage's store whose value this load would read, or NULL. */
static clr_reference *find_store(const clr_stage *stage, const clr_reference *load)
{
    for (size_t i = stage->reference_count; i-- > 0;) {
        clr_reference *store = &stage->references[i];
        if (clr_is_store(store) && is_same_element(stage, store, load)) return store;
    }
    return NULL;
}

/* Whether the two can be in one stage. Work-items of a team share a row, so none may overwrite what
 * the row's elements read. */
static bool can_share_stage(const newcomer *n, const clr_reference *own, const clr_stage *stage,
                            const clr_reference *other)
{
    if (own->head != other->head || (!clr_is_store(own) && !clr_is_store(other)) ||
        !references_overlap(n->own, own, stage, other))
        return true;
    clr_reference moved = translate(n, stage, own);
    return is_same_element(stage, &moved, other) && (!moved.is_per_row || clr_is_store(other));
}

/* A CPU concludes its rows one at a time, so a costly function of short ones needs its own loop. */
static bool is_better_apart(const newcomer *n, const clr_stage *stage)
{
    enum { COSTLY = 20, SHORT_ROW = 512, MANY_ROWS = 256 };
    const clr_stage *own = n->own;
    clr_reduce_order order = clr_reduce_order_of(&stage->domain, &n->planner->tuning);
    if (n->planner->tuning.gpu_shape || order.down_columns || order.length > SHORT_ROW ||
        order.results < MANY_ROWS)
        return false;
    for (const clr_instruction *at = own->instructions;
         at < own->instructions + own->instruction_count; at++)
        if (at->kind == CLR_DO_APPLY && clr_operation_cost(at->op, at->dtype) >= COSTLY)
            return true;
    return false;
}

static bool has_same_loops(newcomer *n, int index)
{
    const clr_stage *stage = &n->planner->stages[index], *own = n->own;
    n->is_per_row = false;
    clr_product_kind product = clr_product_of(stage);
    if (clr_same_extents(&own->domain, &stage->domain))
        return !product && !clr_product_of(own) &&
               (!own->reduces || !stage->reduces || own->domain.reduced == stage->domain.reduced);
    if (own->reduces || !stage->reduces || index != n->earliest ||
        (product ? product != CLR_OWN_PRODUCT : is_better_apart(n, stage)))
        return false;
    int kept = 0;
    for (int axis = 0; axis < stage->domain.ndim; axis++)
        if (!(stage->domain.reduced >> axis & 1) &&
            (kept == own->domain.ndim ||
             own->domain.extents[kept++] != stage->domain.extents[axis]))
            return false;
    n->is_per_row =
        kept == own->domain.ndim &&
        (product ? !stage->totals->is_partial
                 : clr_reduce_order_of(&stage->domain, &n->planner->tuning).splits == 1);
    return n->is_per_row;
}

static int64_t count_total_bytes(const clr_stage *stage)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < stage->total_count; i++)
        bytes += clr_total_bytes(stage->totals[i].reducer);
    return bytes;
}

/* To go on with a row after its total, one team must have all of it. */
static bool has_room(const newcomer *n, const clr_stage *stage, int phase, int new_loads)
{
    const clr_tuning *tuning = &n->planner->tuning;
    int loads = new_loads;
    for (size_t i = 0; i < stage->reference_count; i++)
        loads += !clr_is_store(&stage->references[i]);
    int64_t total_bytes = count_total_bytes(stage) + count_total_bytes(n->own);
    if (stage->weight + n->own->weight > MOST_WEIGHT || loads > MOST_LOADS ||
        stage->reference_count + (size_t)new_loads >= MOST_REFERENCES)
        return false;
    clr_reduce_order order = clr_reduce_order_of(&stage->domain, tuning);
    if (n->own->reduces && stage->reduces &&
        (total_bytes > MOST_TOTAL_BYTES ||
         (tuning->gpu_shape && total_bytes * order.group > tuning->local_bytes / 2)))
        return false;
    if (!phase || n->is_per_row) return true;
    return phase < MOST_PHASES && !order.down_columns;
}

static bool is_all_of_its_storage(const clr_planner *p, const clr_stage *stage,
                                  const clr_reference *store)
{
    return clr_domain_count(&stage->domain, UINT64_MAX) * store->item ==
           p->versions[store->head].bytes;
}

/* A stage's last reference is a store. */
static bool stores_in_line(const newcomer *n, const clr_stage *stage)
{
    const clr_reference *own = &n->own->references[n->own->reference_count - 1];
    const clr_reference *other = &stage->references[stage->reference_count - 1];
    return clr_same_address(&own->address, &other->address, stage->domain.ndim) ||
           (is_all_of_its_storage(n->planner, n->own, own) &&
            is_all_of_its_storage(n->planner, stage, other));
}

static bool can_join(newcomer *n, int index)
{
    const clr_stage *stage = &n->planner->stages[index];
    if (!has_same_loops(n, index) || (n->planner->keeps_places && !stores_in_line(n, stage)))
        return false;
    bool shares_data = false;
    int phase = 0, new_loads = 0;
    for (size_t i = 0; i < n->own->reference_count; i++) {
        const clr_reference *own = &n->own->references[i];
        for (size_t k = 0; own->head >= 0 && k < stage->reference_count; k++) {
            shares_data |= own->head == stage->references[k].head;
            if (index == n->earliest && !can_share_stage(n, own, stage, &stage->references[k]))
                return false;
        }
        if (clr_is_store(own)) continue;
        clr_reference load = translate(n, stage, own);
        const clr_reference *store = find_store(stage, &load);
        if (store) phase = CLR_MAX(phase, stage->instructions[store->value].phase);
        new_loads += !store && (load.bounds >= 0 || clr_stage_find_load(stage, &load) < 0);
    }
    bool is_small = clr_domain_count(&stage->domain, UINT64_MAX) <= LAUNCH_BOUND &&
                    stage->reduces == n->own->reduces;
    return (shares_data || is_small) && has_room(n, stage, phase, new_loads);
}

static int move_bounds(const newcomer *n, clr_stage *stage, int index)
{
    if (index < 0) return index;
    clr_bounds bounds;
    spread(bounds.low, n->own->bounds[index].low, n, stage, NULL);
    spread(bounds.high, n->own->bounds[index].high, n, stage, stage->domain.extents);
    return clr_stage_add_bounds(stage, &bounds);
}

static int move_instruction(const newcomer *n, clr_stage *stage, clr_instruction instruction,
                            const int *moved)
{
    int *first = &instruction.args[0];
    for (int i = 0; i < instruction.arity; i++)
        instruction.args[i] = moved[instruction.args[i]];
    if (instruction.kind == CLR_DO_INSIDE) *first = move_bounds(n, stage, *first);
    if (instruction.kind == CLR_DO_TOTAL) {
        clr_total total = n->own->totals[*first];
        total.value = moved[total.value];
        if (total.position >= 0) total.position = moved[total.position];
        *first = clr_stage_add_total(stage, &total);
    }
    if (clr_reference_of(&instruction) >= 0) {
        if (instruction.kind == CLR_DO_GATHER) first = &instruction.op;
        clr_reference load = translate(n, stage, &n->own->references[*first]);
        const clr_reference *store = find_store(stage, &load);
        if (store) return store->value;
        load.bounds = move_bounds(n, stage, load.bounds);
        *first = clr_stage_add_reference(stage, &load);
    }
    return clr_stage_add(stage, instruction);
}

static claret_status note_touches(clr_planner *p, int index, size_t first)
{
    const clr_stage *stage = &p->stages[index];
    CLR_TRY(clr_reserve(&p->touches, &p->touch_room, p->touch_count + stage->reference_count,
                        sizeof *p->touches));
    for (size_t i = first; i < stage->reference_count; i++) {
        const clr_reference *reference = &stage->references[i];
        if (reference->head < 0) continue;
        clr_storage *storage = &p->versions[reference->head].storage;
        int *list = clr_is_store(reference) ? &storage->last_store : &storage->last_load;
        p->touches[p->touch_count] = (clr_touch){index, (int)i, *list};
        *list = (int)p->touch_count++;
    }
    return CLARET_OK;
}

static claret_status join(const newcomer *n, int index)
{
    const clr_stage *own = n->own;
    clr_stage *stage = &n->planner->stages[index];
    size_t first = stage->reference_count;
    int *moved = clr_alloc(own->instruction_count * sizeof *moved);
    if (!moved) return CLARET_ERROR_MEMORY;
    if (own->reduces) stage->domain.reduced = own->domain.reduced;
    for (size_t i = 0; i < own->instruction_count; i++)
        moved[i] = move_instruction(n, stage, own->instructions[i], moved);
    clr_reference store = translate(n, stage, &own->references[own->reference_count - 1]);
    store.value = moved[store.value];
    free(moved);
    clr_reference *overwritten = find_store(stage, &store);
    if (overwritten) overwritten->is_used = false;
    clr_stage_add_reference(stage, &store);
    return stage->failed ? CLARET_ERROR_MEMORY : note_touches(n->planner, index, first);
}

static claret_status place_version(clr_planner *p, const clr_stage *own)
{
    newcomer n = {p, own, -1, false};
    n.earliest = find_earliest(&n);
    int count = (int)p->stage_count;
    if (n.earliest >= 0 && can_join(&n, n.earliest)) return join(&n, n.earliest);
    for (int index = CLR_MAX(n.earliest + 1, count - MOST_TRIED); index < count; index++)
        if (can_join(&n, index)) return join(&n, index);
    CLR_TRY(clr_reserve(&p->stages, &p->stage_room, p->stage_count + 1, sizeof *p->stages));
    p->stages[p->stage_count++] = (clr_stage){.domain = own->domain};
    n.is_per_row = false;
    return join(&n, count);
}

static void free_stages(clr_planner *p)
{
    while (p->stage_count)
        clr_stage_free(&p->stages[--p->stage_count]);
}

static claret_status place_versions(clr_planner *p, clr_stage *scratch)
{
    free_stages(p);
    p->touch_count = 0;
    p->must_restart = false;
    for (int index = 0; index < (int)p->version_count; index++) {
        clr_version *version = &p->versions[index];
        version->head = version->kind == CLR_INITIAL ? index : -1;
        version->storage = (clr_storage){-1, -1, -1, -1, -1, false, false};
    }
    for (int index = 0; index < (int)p->version_count; index++) {
        if (!p->versions[index].reason) continue;
        clr_expand_version(scratch, p, index);
        CLR_TRY(scratch->failed ? CLARET_ERROR_MEMORY : place_version(p, scratch));
    }
    return CLARET_OK;
}

claret_status clr_partition(clr_planner *p)
{
    clr_stage scratch = {0};
    claret_status status;
    /* Each pass settles one of four things about some version, so more would never end. */
    size_t passes_left = 4 * p->version_count;
    do {
        clr_choose_stored(p);
        status = passes_left-- ? place_versions(p, &scratch)
                               : clr_fail(CLARET_ERROR_LIMIT, "no order of kernels was found");
    } while (!status && p->must_restart);
    clr_stage_free(&scratch);
    return status;
}

claret_status clr_plan_batch(clr_planner *p)
{
    CLR_TRY(clr_make_versions(p));
    CLR_TRY(clr_partition(p));
    return clr_allocate_blocks(p);
}

void clr_planner_free(clr_planner *p)
{
    free_stages(p);
    free(p->stages);
    free(p->versions);
    free(p->results);
    free(p->touches);
    free(p->temporaries);
}
