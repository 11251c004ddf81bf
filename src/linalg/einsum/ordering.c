/* Orders of contraction: dynamic programming over subsets or over a chain's intervals, and greedy
 * rules for the operands that are too many for that. */
#include "linalg/einsum/ordering.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

/* The best way found to multiply some of the operands: a subset, or an interval of a chain. */
typedef struct subproblem {
    double cost;
    clr_label_set labels; /* that the subset's product has */
    size_t split;         /* the left part of a subset, or where an interval's right part starts */
} subproblem;

/* One of the given operands, or a product that has taken its place. */
typedef struct operand {
    size_t place;
    clr_label_set labels;
} operand;

static clr_pair *list_subset(clr_pair *out, const subproblem *best, const operand *operands,
                             size_t subset)
{
    size_t left = best[subset].split, right = subset ^ left;
    if (!left) return out;
    out = list_subset(list_subset(out, best, operands, left), best, operands, right);
    *out = (clr_pair){operands[__builtin_ctzll(left)].place, operands[__builtin_ctzll(right)].place};
    return out + 1;
}

static void split_subset(subproblem *best, size_t subset, const int64_t *lengths)
{
    size_t first = subset & -subset, rest = subset ^ first;
    subproblem *own = &best[subset];
    for (size_t right = rest; right; right = (right - 1) & rest) {
        const subproblem *a = &best[subset ^ right], *b = &best[right];
        double cost = a->cost + b->cost;
        if (own->split && cost >= own->cost) continue;
        cost += clr_label_volume(lengths, a->labels | b->labels);
        if (!own->split || cost < own->cost) {
            own->cost = cost;
            own->split = subset ^ right;
        }
    }
}

/* An order in the making. */
typedef struct draft {
    const clr_equation *equation;
    size_t count; /* of the operands that are left */
    operand *operands;
    clr_pair *next;
    double cost;
} draft;

static claret_status search_subsets(draft *d)
{
    size_t all = ((size_t)1 << d->count) - 1;
    subproblem *best = clr_alloc_zeroed(all + 1, sizeof *best);
    if (!best) return CLARET_ERROR_MEMORY;
    for (size_t subset = 1; subset <= all; subset++) {
        clr_label_set inside = 0, outside = d->equation->result;
        for (size_t i = 0; i < d->count; i++)
            *(subset >> i & 1 ? &inside : &outside) |= d->operands[i].labels;
        best[subset].labels = inside & outside;
        split_subset(best, subset, d->equation->lengths);
    }
    list_subset(d->next, best, d->operands, all);
    d->cost += best[all].cost;
    free(best);
    return CLARET_OK;
}

/* Neither rule is always the better: the first would multiply the matrices of a chain that ends in
 * a vector, and the second does not see what a cheap step leaves to later ones. */
typedef enum greedy_rule { FREE_MOST_MEMORY, DO_LEAST_WORK } greedy_rule;

static double score_pair(greedy_rule rule, const int64_t *lengths, clr_label_set a, clr_label_set b,
                         clr_label_set product)
{
    /* Nothing is cheaper than to multiply two operands that have the same labels. */
    if (a == b) return -INFINITY;
    if (rule == DO_LEAST_WORK) return clr_label_volume(lengths, a | b);
    return clr_label_volume(lengths, product) - clr_label_volume(lengths, a) -
           clr_label_volume(lengths, b);
}

/* Finds the pair of least score, among those that share a label if any do. Gives indices of the
 * draft's operands, and the labels of their product. */
static clr_pair choose_greedily(clr_label_set *product, const draft *d, greedy_rule rule)
{
    /* The labels that occur at least once, twice and three times, counting the result. */
    clr_label_set once = d->equation->result, twice = 0, thrice = 0;
    for (size_t i = 0; i < d->count; i++) {
        thrice |= twice & d->operands[i].labels;
        twice |= once & d->operands[i].labels;
        once |= d->operands[i].labels;
    }
    clr_pair best = {0, 0};
    bool best_shares = false;
    double least = INFINITY;
    for (size_t i = 0; i < d->count && least > -INFINITY; i++) {
        for (size_t j = i + 1; j < d->count; j++) {
            clr_label_set a = d->operands[i].labels, b = d->operands[j].labels;
            clr_label_set kept = (a & b & thrice) | ((a ^ b) & twice);
            bool shares = (a & b) || a == b;
            if (best_shares && !shares) continue;
            double score = score_pair(rule, d->equation->lengths, a, b, kept);
            if (best.right && shares == best_shares && !(score < least)) continue;
            best = (clr_pair){i, j};
            best_shares = shares;
            least = score;
            *product = kept;
        }
    }
    return best;
}

static void contract_greedily(draft *d, greedy_rule rule)
{
    clr_label_set product = 0;
    clr_pair pair = choose_greedily(&product, d, rule);
    operand *left = &d->operands[pair.left], *right = &d->operands[pair.right];
    *d->next++ = (clr_pair){left->place, right->place};
    d->cost += clr_label_volume(d->equation->lengths, left->labels | right->labels);
    left->labels = product;
    memmove(right, right + 1, (--d->count - pair.right) * sizeof *right);
}

static claret_status find_order(clr_pair *out, double *cost, const clr_label_set *labels,
                                size_t count, const clr_equation *equation, greedy_rule rule)
{
    draft d = {equation, count, clr_alloc_zeroed(count, sizeof(operand)), out, 0};
    if (!d.operands) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        d.operands[i] = (operand){i, labels[i]};
    while (d.count > CLR_MOST_SEARCHED)
        contract_greedily(&d, rule);
    claret_status status = search_subsets(&d);
    free(d.operands);
    *cost = d.cost;
    return status;
}

claret_status clr_order_tensors(clr_pair *out, const clr_label_set *operands, size_t count,
                                const clr_equation *equation)
{
    if (count == 2) *out = (clr_pair){0, 1};
    if (count <= 2) return CLARET_OK;
    double cost, other_cost;
    CLR_TRY(find_order(out, &cost, operands, count, equation, FREE_MOST_MEMORY));
    if (count <= CLR_MOST_SEARCHED) return CLARET_OK;
    clr_pair *other = clr_alloc_zeroed(count - 1, sizeof *other);
    if (!other) return CLARET_ERROR_MEMORY;
    claret_status status = find_order(other, &other_cost, operands, count, equation, DO_LEAST_WORK);
    if (!status && other_cost < cost) memcpy(out, other, (count - 1) * sizeof *out);
    free(other);
    return status;
}

/* The interval from `first` to `last`, inclusive, is best[first * count + last]. */
static clr_pair *list_interval(clr_pair *out, const subproblem *best, size_t count, size_t first,
                               size_t last)
{
    if (first == last) return out;
    size_t split = best[first * count + last].split;
    out = list_interval(list_interval(out, best, count, first, split - 1), best, count, split, last);
    *out = (clr_pair){first, split};
    return out + 1;
}

claret_status clr_order_chain(clr_pair *out, const int64_t *lengths, size_t count)
{
    subproblem *best = clr_alloc_zeroed(count * count, sizeof *best);
    if (!best) return CLARET_ERROR_MEMORY;
    for (size_t last = 1; last < count; last++) {
        for (size_t first = last; first-- > 0;) {
            subproblem *own = &best[first * count + last];
            double result = (double)lengths[first] * (double)lengths[last + 1];
            for (size_t split = first + 1; split <= last; split++) {
                double cost = best[first * count + split - 1].cost +
                              best[split * count + last].cost + result * (double)lengths[split];
                if (!own->split || cost < own->cost) *own = (subproblem){cost, 0, split};
            }
        }
    }
    list_interval(out, best, count, 0, count - 1);
    free(best);
    return CLARET_OK;
}
