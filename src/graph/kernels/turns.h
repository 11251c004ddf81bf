/* The outside of a kernel that runs several turns of a loop. */
#ifndef CLR_GRAPH_KERNELS_TURNS_H
#define CLR_GRAPH_KERNELS_TURNS_H

#include "graph/kernels/source.h"
#include "graph/loops/forms.h"

/* Such a kernel is its schedule's only one, so the lists are all its own. It has a private copy of
 * its words, `words`, which each turn brings up to date. */

/* These two add the words that they need. The first declares `turns`. */
void clr_declare_turns(clr_text *text, clr_parameter_lists *lists, clr_loop_plan *loop);
/* Gives the offsets and numbers, from these on in the lists, their values in `turn`. */
void clr_write_words_of_turn(clr_text *text, clr_parameter_lists *lists, clr_loop_plan *loop,
                             const clr_planner *planner, size_t first_offset, size_t first_number);
/* Declares the stages' `memory`. The lists are left with each block once. */
void clr_write_turn_memory(clr_text *text, clr_parameter_lists *lists, const clr_loop_plan *loop,
                           const clr_planner *planner);
/* After that, has the blocks trade places for the next turn. */
void clr_write_next_blocks(clr_text *text, const clr_parameter_lists *lists,
                           const clr_loop_plan *loop);
/* Writes the kernel, with this body. Returns whether its words have to be in a buffer. */
bool clr_write_turns_entry(clr_text *text, clr_parameter_lists *lists, const clr_loop_plan *loop,
                           const clr_planner *planner, const clr_text *body, bool meets);

#endif
