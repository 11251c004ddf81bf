/* One turn of a loop, as a batch that is planned once and stands for all the turns. */
#ifndef CLR_GRAPH_LOOPS_TURN_H
#define CLR_GRAPH_LOOPS_TURN_H

#include "graph/loops/find.h"
#include "graph/plan/planner.h"

/* Where one of the turn's buffers lies among those of the whole loop. */
typedef struct clr_turn_origin {
    int32_t first,
        last;      /* that has its value before the loop, and that is to have it after; or -1 */
    int64_t shift; /* of a window, in the first turn */
} clr_turn_origin;

typedef struct clr_turn {
    clr_tape tape;
    clr_buffer_traits *traits;
    clr_turn_origin *origins;
    bool *varies;  /* for each number */
    bool is_sound; /* false if the turns cannot share a plan after all */
} clr_turn;

/* The turn is to be freed, after a failure too. */
CLARET_MUST_USE claret_status clr_turn_create(clr_turn *turn, const clr_tape *tape,
                                              const clr_buffer_traits *traits, clr_loop loop);
void clr_turn_free(clr_turn *turn);

#endif
