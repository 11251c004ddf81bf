/* Planning for patterns whose loops come in two parts: the kept ones select a row, and the others
 * run along it. Packs run along the last of either. */
#ifndef CLR_PATTERNS_ROWS_H
#define CLR_PATTERNS_ROWS_H

#include "patterns/skeleton.h"

enum {
    CLR_SHORT_LOOP = 16,
    CLR_LEAST_CPU_SHARE = 32768, /* elements; less is not worth waking a core */
    CLR_INPUT_PER_SCRATCH = 128, /* keeps scratch under 1% */
};

/* Whether packs should run down columns, with a row in each lane. */
bool clr_rows_lie_in_columns(const clr_skeleton *skeleton, int kept);

/* Works as clr_skeleton_choose_lanes does, but in the GPU shape only a row's last pack may be
 * partly filled. */
void clr_rows_choose_lanes(clr_skeleton *skeleton, int kept, int most, size_t count);

/* The steps that the loops from `first` up to `end` take. */
int64_t clr_count_packs(const clr_skeleton *skeleton, int first, int end);
bool clr_has_ragged_pack(const clr_skeleton *skeleton);

/* The fewest steps along a row that may share one partial total, if scratch is to stay under 1% of
 * the input. */
int64_t clr_rows_least_span(const clr_skeleton *skeleton, int kept, int64_t total_bytes);

#endif
