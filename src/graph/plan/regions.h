/* Index arithmetic for fusion: which of one array's elements another's loops reach. A view of a
 * computed value is pushed into that value's own reads with these, so that it needs no memory. */
#ifndef CLR_GRAPH_PLAN_REGIONS_H
#define CLR_GRAPH_PLAN_REGIONS_H

#include "array/layout.h"

/* The partial totals of a reduction have an axis of their own. */
enum { CLR_MOST_AXES = CLARET_MAX_DIMS + 1 };

/* Nested loops, outermost first. None has a length of 1. */
typedef struct clr_domain {
    int ndim;
    uint64_t reduced; /* a bit for each axis that a reduction runs along */
    int64_t extents[CLR_MOST_AXES];
} clr_domain;

/* The byte that each point of a domain touches. */
typedef struct clr_address {
    int64_t offset;
    int64_t strides[CLR_MOST_AXES];
} clr_address;

/* A box within a domain. It holds `low`, and not `high`. */
typedef struct clr_bounds {
    int64_t low[CLR_MOST_AXES], high[CLR_MOST_AXES];
} clr_bounds;

/* The elements at an address, over a domain or only within its bounds. */
typedef struct clr_region {
    const clr_domain *domain;
    const clr_address *address;
    const clr_bounds *bounds; /* NULL for all of the domain */
    int64_t item;
} clr_region;

/* A writer's coordinates, as a function of a reader's. The reader's axis d moves along the writer's
 * axis `axes[d]` by `steps[d]`, which may be 0. */
typedef struct clr_index_map {
    int64_t start[CLR_MOST_AXES], steps[CLR_MOST_AXES];
    int8_t axes[CLR_MOST_AXES];
} clr_index_map;

/* Counts the points along the axes in the mask. */
int64_t clr_domain_count(const clr_domain *domain, uint64_t axes);
bool clr_same_extents(const clr_domain *a, const clr_domain *b);
bool clr_same_address(const clr_address *a, const clr_address *b, int ndim);
void clr_bounds_whole(clr_bounds *bounds, const clr_domain *domain);

clr_span clr_region_span(clr_region region);
/* True may be cautious. */
bool clr_regions_overlap(clr_region a, clr_region b);

bool clr_region_overlaps_itself(clr_region region);

/* Finds the map, if every element that is read is one of those written. Axes along which the writer
 * does not move stay at 0. */
bool clr_region_locate(clr_index_map *out, clr_region read, clr_region written);
/* The address over the reader's domain of what the writer reads at `address`. */
void clr_address_compose(clr_address *out, const clr_domain *reader, const clr_index_map *map,
                         const clr_domain *writer, const clr_address *address);

typedef enum clr_intersection { CLR_APART, CLR_IN_A_BOX, CLR_IRREGULAR } clr_intersection;

/* Finds the part of the reader's domain that reads written elements. */
clr_intersection clr_region_intersect(clr_bounds *out, clr_region read, clr_region written);

/* The strides of the axes that a buffer has in its users' eyes, longest first. */
typedef struct clr_frame {
    int count;
    int64_t strides[CLR_MOST_AXES];
} clr_frame;

/* False if there are too many. */
bool clr_frame_add(clr_frame *frame, clr_region region);
/* Makes loops over a whole buffer, if its bytes are a whole number of steps along each axis. */
bool clr_frame_cover(clr_domain *domain, clr_address *address, const clr_frame *frame,
                     int64_t bytes);

#endif
