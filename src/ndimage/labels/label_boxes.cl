/* Widens each label's box to hold its elements. Few elements lie outside the box so far, so few
 * need an atomic operation. A work-item takes RUN elements. */

typedef struct {
    long labels_start, boxes_start; /* in bytes */
    long count, boxes, extents[AXES];
} Plan;

kernel void widen_label_boxes(Plan plan, global const char *labels_bytes, global char *boxes_bytes)
{
    global const LABEL *labels = (global const LABEL *)(labels_bytes + plan.labels_start);
    /* Long runs are taken from both ends inwards, since in order each would widen the boxes. */
    Index run = get_global_id(0), runs = (plan.count + RUN - 1) / RUN;
    if (RUN > 1 && run < runs) run = run % 2 ? runs - 1 - run / 2 : run / 2;
    Index first = run * RUN, end = LESSER(first + RUN, (Index)plan.count);
    int places[AXES];
    UnsignedIndex rest = first;
    UNROLLED (int a = AXES - 1; a >= 0; a--) {
        places[a] = rest % (UnsignedIndex)plan.extents[a];
        rest /= (UnsignedIndex)plan.extents[a];
    }
    for (Index i = first; i < end; i++) {
        ulong number = (ulong)labels[i] - 1;
        if (number < plan.boxes) {
            volatile global int *box =
                (global int *)(boxes_bytes + plan.boxes_start) + number * 2 * AXES;
            UNROLLED (int a = 0; a < AXES; a++) {
                if (box[2 * a] > places[a]) atomic_min(box + 2 * a, places[a]);
                if (box[2 * a + 1] <= places[a]) atomic_max(box + 2 * a + 1, places[a] + 1);
            }
        }
        UNROLLED (int a = AXES - 1; a >= 0; a--) {
            if (++places[a] < (int)plan.extents[a]) break;
            places[a] = 0;
        }
    }
}
