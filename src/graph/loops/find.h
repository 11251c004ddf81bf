/* Finds the loops on a tape, which holds them unrolled. */
#ifndef CLR_GRAPH_LOOPS_FIND_H
#define CLR_GRAPH_LOOPS_FIND_H

#include "graph/tape.h"

/* Turns of `period` statements each, that differ only in these ways:
 *
 * - Numbers may be any.
 * - A view of a buffer that all turns share may move by a fixed step.
 * - A turn may make new buffers, which are dropped by the end of the next turn.
 *
 * If a turn writes a shared buffer before it reads it, one more such turn follows the last. */
typedef struct clr_loop {
    size_t start, period, turns; /* no turns for no loop */
} clr_loop;

/* Gives a loop that is long enough to be worth running as one. `period` is that of a loop that may
 * go on from the start of the tape, or 0. */
clr_loop clr_tape_find_loop(const clr_tape *tape, size_t period);

/* period.c: for a tape that ends in statements that repeat only roughly, such as on views that
 * shrink. Gives the number of statements before a good place to cut them, or 0. */
size_t clr_tape_find_rough_cut(size_t *period, const clr_tape *tape);

#endif
