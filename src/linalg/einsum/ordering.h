/* Chooses the order in which to multiply several operands, two at a time. */
#ifndef CLR_LINALG_EINSUM_ORDERING_H
#define CLR_LINALG_EINSUM_ORDERING_H

#include "linalg/einsum/subscripts.h"

enum {
    CLR_MOST_SEARCHED = 10, /* the search of every order takes 3^n steps */
    CLR_LONGEST_CHAIN = 256 /* that of a chain's orders takes n^3 */
};

/* The product of two operands takes the place of the left, which is the earlier. So an order for n
 * operands is n - 1 pairs, and leaves the result in place 0. */
typedef struct clr_pair {
    size_t left, right;
} clr_pair;

/* For operands with these labels: the order of fewest multiplications up to CLR_MOST_SEARCHED of
 * them, and a greedy one for more. */
CLARET_MUST_USE claret_status clr_order_tensors(clr_pair *out, const clr_label_set *operands, size_t count,
                                                const clr_equation *equation);

/* The order of fewest multiplications for matrices of which the i-th is lengths[i] by
 * lengths[i + 1]. There are from one to CLR_LONGEST_CHAIN. */
CLARET_MUST_USE claret_status clr_order_chain(clr_pair *out, const int64_t *lengths, size_t count);

#endif
