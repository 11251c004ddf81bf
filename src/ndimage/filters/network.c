/* Batcher's merge exchange sort, less the comparisons that a rank does not depend on. */
#include "ndimage/filters/network.h"

/* The sort of CLR_MOST_NETWORK_INPUTS keys has 543. */
enum { MOST_COMPARISONS = 543 };

typedef struct key_comparison {
    uint8_t low, high;
    bool is_needed;
} key_comparison;

static int list_comparisons(key_comparison *list, int inputs)
{
    int count = 0;
    for (int run = 1; run < inputs; run *= 2)
        for (int distance = run; distance; distance /= 2)
            for (int start = distance % run; start + distance < inputs; start += 2 * distance)
                for (int i = start; i < start + distance && i + distance < inputs; i++)
                    if (i / (2 * run) == (i + distance) / (2 * run))
                        list[count++] =
                            (key_comparison){(uint8_t)i, (uint8_t)(i + distance), false};
    return count;
}

void clr_write_network(clr_text *source, int inputs, int rank)
{
    key_comparison list[MOST_COMPARISONS];
    int count = list_comparisons(list, inputs);
    uint64_t needed = (uint64_t)1 << rank;
    for (int k = count - 1; k >= 0; k--) {
        uint64_t pair = (uint64_t)1 << list[k].low | (uint64_t)1 << list[k].high;
        list[k].is_needed = needed & pair;
        if (list[k].is_needed) needed |= pair;
    }
    clr_text_add(source, "#define NETWORK");
    for (int k = 0; k < count; k++)
        if (list[k].is_needed) clr_text_printf(source, " ORDER(%d, %d)", list[k].low, list[k].high);
    clr_text_add(source, "\n");
}
