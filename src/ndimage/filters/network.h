/* Selection networks: fixed lists of comparisons that put one rank of a few keys in its place. */
#ifndef CLR_NDIMAGE_FILTERS_NETWORK_H
#define CLR_NDIMAGE_FILTERS_NETWORK_H

#include "base/text.h"

enum { CLR_MOST_NETWORK_INPUTS = 64 };

/* Defines the macro NETWORK as a list of ORDER(i, j), each of which leaves the lesser key at i. */
void clr_write_network(clr_text *source, int inputs, int rank);

#endif
