/* Connected regions, by union and find. An element's link is the distance back to its parent: 0 for
 * a root, and -1 for the background. A region's root ends as its first element, so counting the
 * roots numbers the regions as SciPy does.
 *
 * A work-item takes RUN elements. Links are read and shortened while others change them. That is
 * safe, because each link always leads to an ancestor, and a root changes only by an atomic
 * exchange. */

#if LABEL_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define EXCHANGE atom_cmpxchg
#else
#define EXCHANGE atomic_cmpxchg
#endif

/* A GPU's work-item looks for the start of its stretch within a segment of this length. */
#define SEGMENT 32

typedef struct {
    long mask_start, links_start, labels_start; /* in bytes */
    long count, width, joins_rows;              /* whether neighbours in a row are connected */
    long neighbours, outer_axes, extents[MOST_AXES];
} Plan;

/* An earlier element, in another row. */
typedef struct {
    long distance, sideways;
    long needs_before, needs_after; /* a bit for each outer axis that it steps along */
    long has_straight;              /* the one at `sideways` 0 in that row is a neighbour too */
} Neighbour;

INLINE Index find_root(volatile global LABEL *links, Index at)
{
    LABEL link = links[at];
    while (link) {
        LABEL next = links[at - link];
        if (next) links[at] = link + next;
        at -= link;
        link = next;
    }
    return at;
}

INLINE void unite(volatile global LABEL *links, Index a, Index b)
{
    for (;;) {
        a = find_root(links, a);
        b = find_root(links, b);
        Index later = GREATER(a, b), earlier = LESSER(a, b);
        if (a == b) return;
        LABEL link = EXCHANGE(links + later, 0, (LABEL)(later - earlier));
        if (!link) return;
        a = later - link;
        b = earlier;
    }
}

/* Links each element to the start of its stretch in the row, or towards it. */
INLINE void link_row(global LABEL *links, global const uchar *mask, Index from, Index to,
                     const Plan *plan)
{
    LABEL link = -1;
    if (plan->joins_rows && mask[from])
        for (Index x = from; x > 0 && mask[x - 1]; x--) {
            link++;
            if (x % SEGMENT == 0) break;
        }
    LABEL keeps = plan->joins_rows ? 0 : -1;
    for (Index x = from; x < to; x++)
        links[x] = link = ((link | keeps) + 1) | -(LABEL)!mask[x];
}

/* Whether an element and its neighbour are to be united. Often the pair to their left, or the
 * straight neighbour, joins the same two stretches. A CPU looks at eight elements at once. */
#define NEW_PAIRS(load, has_left)                                                                  \
    (load(own) & load(other) & ~(has_straight & load(other - side)) &                              \
     ~(has_left ? joins_rows & load(own - 1) & load(other - 1) : (uchar)0))
#define EIGHT(pointer) vload8(0, pointer)

INLINE void unite_row(volatile global LABEL *links, global const uchar *mask,
                      global const Neighbour *neighbours, UnsignedIndex row, Index from, Index to,
                      const Plan *plan)
{
    Index width = plan->width, start = row * width;
    long is_first = 0, is_last = 0;
    UNROLLED (int a = MOST_AXES - 1; a >= 0; a--) {
        if (a >= plan->outer_axes) continue;
        UnsignedIndex extent = plan->extents[a], outer = a ? row / extent : 0;
        is_first |= (long)(row == outer * extent) << a;
        is_last |= (long)(row == outer * extent + extent - 1) << a;
        row = outer;
    }
    for (int k = 0; k < (int)plan->neighbours; k++) {
        Neighbour n = neighbours[k];
        if (n.needs_before & is_first || n.needs_after & is_last) continue;
        Index side = n.sideways, distance = n.distance, leftmost = side < 0;
        Index at = start + GREATER(from, leftmost), end = start + LESSER(to, width - (side > 0));
        uchar joins_rows = plan->joins_rows, has_straight = n.has_straight;
        while (at < end) {
            global const uchar *own = mask + at, *other = own - distance;
            bool has_left = at > start + leftmost;
#if RUN > 1
            if (has_left && at + 8 <= end) {
                for (ulong pairs = as_ulong(NEW_PAIRS(EIGHT, true)); pairs; pairs &= pairs - 1) {
                    Index found = at + 7 - clz(pairs & -pairs) / 8;
                    unite(links, found, found - distance);
                }
                at += 8;
                continue;
            }
#endif
            if (NEW_PAIRS(*, has_left)) unite(links, at, at - distance);
            at++;
        }
    }
}

/* Before this, `labels` counts the roots up to each element. Those of the roots stay. */
INLINE void number(global LABEL *labels, volatile global LABEL *links, Index first, Index end)
{
    for (Index at = first; at < end; at++) {
        LABEL link = links[at];
        /* A parent within this run has its number already. */
        Index source = link > at - first ? find_root(links, at) : at - GREATER(link, 0);
        labels[at] = labels[source] & -(LABEL)(link >= 0);
    }
}

/* The three steps are one kernel, so that they are built together. */
kernel void label_regions(Plan plan, int step, global const uchar *mask, global char *links_bytes,
                          global char *labels_bytes, global const Neighbour *neighbours)
{
    global LABEL *links = (global LABEL *)(links_bytes + plan.links_start);
    Index first = (Index)get_global_id(0) * RUN, end = LESSER(first + RUN, (Index)plan.count);
    if (step == 2) {
        number((global LABEL *)(labels_bytes + plan.labels_start), links, first, end);
        return;
    }
    mask += plan.mask_start;
    Index width = plan.width;
    for (Index row = (UnsignedIndex)first / (UnsignedIndex)width; first < end; row++) {
        Index start = row * width, to = LESSER(width, end - start);
        if (step == 0)
            link_row(links + start, mask + start, first - start, to, &plan);
        else
            unite_row(links, mask, neighbours, row, first - start, to, &plan);
        first = start + to;
    }
}
