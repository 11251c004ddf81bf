/* A sequence: small stages that one work-group runs in turn, with a barrier after each, because a
 * launch for each would take longer than the work. */
#ifndef CLR_GRAPH_KERNELS_SEQUENCE_H
#define CLR_GRAPH_KERNELS_SEQUENCE_H

#include "graph/kernels/nest.h"

enum { CLR_LONGEST_SEQUENCE = 24 };

typedef struct clr_sequence {
    clr_nest nests[CLR_LONGEST_SEQUENCE];
    size_t count;
} clr_sequence;

bool clr_nest_is_small(const clr_nest *nest);
/* False if the nest has to start another launch. Any nest can be the first. */
bool clr_sequence_takes(const clr_sequence *sequence, const clr_nest *nest);

#endif
