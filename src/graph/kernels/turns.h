/* The outside of a kernel that runs several turns of a loop. */
#ifndef CLR_GRAPH_KERNELS_TURNS_H
#define CLR_GRAPH_KERNELS_TURNS_H

#include "graph/kernels/source.h"
#include "graph/loops/forms.h"

/* Such a kernel is its schedule's only one, so the lists are all its own. It has a private copy of
 * its words, `words`, which each turn brings up to date. */

/* Opens the loop over the turns. It adds the words that this needs. */
void clr_open_turns(clr_text *text, clr_parameter_lists *lists, clr_loop_plan *loop,
                    const clr_planner *planner);
/* Within that loop, declares the stages' `memory`, and has the blocks trade places for the next
 * turn. The lists are left with each block once. */
void clr_write_turn_memory(clr_text *text, clr_parameter_lists *lists, const clr_loop_plan *loop,
                           const clr_planner *planner);
/* Writes the kernel, with this body. Returns whether its words have to be in a buffer. */
bool clr_write_turns_entry(clr_text *text, clr_parameter_lists *lists, const clr_loop_plan *loop,
                           const clr_planner *planner, const clr_text *body);

#endif
