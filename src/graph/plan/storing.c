/* Chooses between storing a version and computing it again wherever it is read, by the bytes and
 * the operations that each would take. A version that is stored here may still stay in registers,
 * if all its readers join its stage. */
#include "base/alloc.h"
#include "graph/plan/planner.h"

enum {
    LOAD_COST = 2,
    GATHER_COST = 12,
    CHEAP = 6, /* not worth storing, unless it is broadcast widely */
    MOST_CHEAP_REPEATS = 32,
    /* Writing an element and reading it back, and one more launch, in additions. */
    GPU_STORE_COST = 48,
    CPU_STORE_COST = 16,
    GPU_LAUNCH_COST = 30000000,
    CPU_LAUNCH_COST = 300000,
    MOST_REPEATED_WEIGHT = 72,
    MOST_WASTE = 24,
    /* For one version, so that it fits a kernel, and so that expanding it takes little stack. */
    MOST_WEIGHT = 200,
    MOST_LOADS = 48,
    MOST_DEPTH = 32,
};

static bool is_in_memory(const clr_version *version)
{
    return version->kind == CLR_INITIAL || version->reason;
}

static double part_written(const clr_version *patch)
{
    return (double)(clr_domain_count(&patch->domain, UINT64_MAX) * patch->item) /
           (double)patch->bytes;
}

bool clr_cover_version(clr_domain *domain, clr_address *address, const clr_planner *p, int index)
{
    const clr_version *top = &p->versions[index], *version = top;
    clr_frame frame = {0};
    for (;; version = &p->versions[version->previous]) {
        if (version->kind == CLR_UNDEFINED || (version != top && is_in_memory(version))) break;
        if (version->dtype != top->dtype || !clr_frame_add(&frame, clr_written_region(version)))
            return false;
        if (version->kind != CLR_PATCHED) break;
    }
    return frame.strides[frame.count - 1] == top->item &&
           clr_frame_cover(domain, address, &frame, top->bytes);
}

static bool can_cover(const clr_planner *p, int index)
{
    clr_domain domain;
    clr_address address;
    return !p->versions[index].stays_in_place && clr_cover_version(&domain, &address, p, index);
}

bool clr_move_out_of_place(clr_planner *p, int index)
{
    clr_version *patch = &p->versions[index];
    patch->is_out_of_place =
        !p->traits[patch->buffer].is_fixed && part_written(patch) >= 0.5 && can_cover(p, index);
    return patch->is_out_of_place;
}

void clr_store_version(clr_planner *p, int index, clr_store_reason reason)
{
    for (;; index = p->versions[index].previous, reason = CLR_IS_PATCHED) {
        clr_version *version = &p->versions[index];
        if (version->kind == CLR_UNDEFINED || is_in_memory(version)) return;
        version->reason = reason;
        if (version->kind != CLR_PATCHED) return;
        version->is_out_of_place = version->is_inlinable && version->covered >= 0.5 &&
                                   !is_in_memory(&p->versions[version->previous]);
        if (version->is_out_of_place) return;
    }
}

static clr_expense expense_of(const clr_version *version)
{
    return is_in_memory(version) ? (clr_expense){LOAD_COST, LOAD_COST, 2, 1, 0} : version->expense;
}

static void add_expense(clr_expense *sum, clr_expense part, int times)
{
    sum->cost += part.cost * times;
    sum->weight += part.weight * times;
    sum->loads += part.loads * times;
    sum->depth = CLR_MAX(sum->depth, part.depth + 1);
}

static clr_expense measure(const clr_planner *p, const clr_version *version)
{
    int times = 1, cost = 0;
    if (version->is_unrolled)
        cost = times = (int)clr_domain_count(&version->domain, version->domain.reduced);
    if (version->operation.kind == CLR_NODE_APPLY)
        cost = clr_operation_cost(version->operation.op, version->reads[version->arity - 1].dtype);
    if (version->operation.kind == CLR_NODE_GATHER) cost = GATHER_COST;
    if (version->operation.kind == CLR_NODE_DRAW) cost = clr_draw_cost(version->operation.op);
    clr_expense sum = {cost, 0, version->is_unrolled ? times + 4 : clr_code_weight(cost), 0, 1};
    for (int i = 0; i < version->arity; i++) {
        const clr_read *read = &version->reads[i];
        if (read->kind == CLR_INPUT_ARRAY)
            add_expense(&sum, expense_of(&p->versions[read->source]), times);
        else if (read->kind == CLR_INPUT_POSITION)
            add_expense(&sum, (clr_expense){1, 1, 1, 1, 0}, times);
    }
    sum.useful = sum.cost;
    return sum;
}

static bool fits_a_kernel(clr_expense expense)
{
    return expense.weight <= MOST_WEIGHT && expense.loads <= MOST_LOADS &&
           expense.depth <= MOST_DEPTH;
}

/* Stores the heaviest operands until the rest fits. */
static void measure_and_fit(clr_planner *p, clr_version *version)
{
    for (;;) {
        version->expense = measure(p, version);
        if (fits_a_kernel(version->expense)) return;
        int heaviest = -1;
        for (int i = 0; i < version->arity; i++) {
            int source = version->reads[i].source;
            if (version->reads[i].kind != CLR_INPUT_ARRAY || is_in_memory(&p->versions[source]) ||
                p->versions[source].kind == CLR_UNDEFINED)
                continue;
            if (heaviest < 0 ||
                p->versions[source].expense.weight > p->versions[heaviest].expense.weight)
                heaviest = source;
        }
        if (heaviest < 0) return;
        clr_store_version(p, heaviest, CLR_FILLS_A_KERNEL);
    }
}

/* Computed with what lies under it, a patch costs every element of the buffer the work of both. */
static void measure_patch(clr_planner *p, int index)
{
    clr_version *patch = &p->versions[index];
    const clr_version *under = &p->versions[patch->previous];
    double part = part_written(patch);
    clr_expense own = patch->expense, rest = expense_of(under);
    add_expense(&patch->expense, rest, 1);
    patch->expense.weight += 2;
    patch->expense.cost += 1;
    patch->covered = is_in_memory(under) ? 1 : CLR_MIN(under->covered + part, 1);
    patch->expense.useful = own.cost * part + rest.useful * (under->covered < 1 ? 1 : 1 - part);
    double waste = patch->expense.cost * patch->covered - patch->expense.useful / patch->covered;
    patch->is_inlinable = !is_in_memory(under) && fits_a_kernel(patch->expense) &&
                          CLR_MAX(waste, own.cost * (1 - part)) <= MOST_WASTE &&
                          can_cover(p, index);
}

static bool is_worth_storing(const clr_planner *p, const clr_version *version)
{
    clr_expense expense = version->expense;
    double elements = (double)version->bytes / (double)version->item;
    if (version->evaluations <= elements) return false;
    if (expense.cost <= CHEAP && version->evaluations <= MOST_CHEAP_REPEATS * elements)
        return false;
    if ((version->read_count - 1) * expense.weight > MOST_REPEATED_WEIGHT) return true;
    double saved = p->tuning.gpu_shape ? elements * GPU_STORE_COST + GPU_LAUNCH_COST
                                       : elements * CPU_STORE_COST + CPU_LAUNCH_COST;
    return (version->evaluations - elements) * (expense.cost - LOAD_COST) > saved;
}

static clr_store_reason find_reason(const clr_planner *p, const clr_version *version)
{
    if (version->is_result) return CLR_IS_REFERRED_TO;
    if (version->kind == CLR_PATCHED && !version->is_inlinable) return CLR_IS_PATCHED;
    if (version->operation.kind == CLR_NODE_REDUCE && !version->is_unrolled) return CLR_IS_A_TOTAL;
    return is_worth_storing(p, version) ? CLR_IS_REUSED : CLR_NOT_STORED;
}

/* Each tile along an operand computes it again, which is worth it only if that adds few loads. */
static void store_factors(clr_planner *p, const clr_version *product)
{
    enum { MOST_REPEATS = 4 };
    for (int side = 0; side < product->arity; side++) {
        int source = product->reads[side].source;
        const clr_version *factor = &p->versions[source];
        if (product->total.product >= CLR_BLAS_PRODUCT)
            clr_store_version(p, source, CLR_GOES_TO_BLAS);
        else if (factor->expense.loads > 1 &&
                 factor->evaluations * (double)factor->item > MOST_REPEATS * (double)factor->bytes)
            clr_store_version(p, source, CLR_IS_REUSED);
    }
}

void clr_choose_stored(clr_planner *p)
{
    for (int index = 0; index < (int)p->version_count; index++) {
        clr_version *version = &p->versions[index];
        if (!version->is_needed || version->kind < CLR_COMPUTED) continue;
        version->covered = 1;
        if (version->operation.kind == CLR_NODE_GATHER)
            clr_store_version(p, version->reads[0].source, CLR_IS_GATHERED);
        if (version->total.product) store_factors(p, version);
        measure_and_fit(p, version);
        if (version->kind == CLR_PATCHED) measure_patch(p, index);
        clr_store_reason reason = find_reason(p, version);
        if (reason) clr_store_version(p, index, reason);
    }
}
