/* The box around a stage's middle that lies wholly inside or wholly outside each of its bounds. */
#ifndef CLR_GRAPH_KERNELS_INTERIOR_H
#define CLR_GRAPH_KERNELS_INTERIOR_H

#include "graph/kernels/nest.h"

/* Gives its span along each loop, or false if it is not worth code of its own. */
bool clr_find_interior(clr_span *spans, const clr_nest *nest);
bool clr_holds_interior(const clr_stage *stage, int bounds);

#endif
