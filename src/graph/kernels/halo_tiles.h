/* The kernel that takes a mesh through several turns, in tiles with a halo. */
#ifndef CLR_GRAPH_KERNELS_HALO_TILES_H
#define CLR_GRAPH_KERNELS_HALO_TILES_H

#include "graph/kernels/source.h"

/* As clr_write_kernel. */
bool clr_write_halo_kernel(clr_text *text, clr_parameter_lists *lists, clr_support *support,
                           const clr_mesh_plan *plan, clr_loop_plan *loop);

#endif
