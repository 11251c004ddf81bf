/* A sequence: stages that one launch runs in turn, because a launch for each would take longer than
 * the work. One work-group runs small stages, with a barrier after each. On a device whose groups
 * can meet, they share larger stages too; see fused_meeting.cl. */
#ifndef CLR_GRAPH_KERNELS_SEQUENCE_H
#define CLR_GRAPH_KERNELS_SEQUENCE_H

#include "graph/kernels/nest.h"

enum { CLR_LONGEST_SEQUENCE = 24 };

typedef struct clr_sequence {
    clr_nest nests[CLR_LONGEST_SEQUENCE];
    size_t count;
} clr_sequence;

bool clr_nest_is_small(const clr_nest *nest);
bool clr_nest_suits_a_meeting(const clr_nest *nest);
/* False if the nest has to start another launch. Any nest can be the first. */
bool clr_sequence_takes(const clr_sequence *sequence, const clr_nest *nest);
bool clr_sequence_is_small(const clr_nest *nests, size_t count);
/* Divides each nest, and gives the groups to launch. */
int64_t clr_divide_sequence(clr_nest *nests, size_t count);

#endif
