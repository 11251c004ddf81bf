/* What each row must give. Each takes time in proportion to the length, so sorts are checked by
 * their properties. */
#ifndef CLI_BENCH_REFERENCES_H
#define CLI_BENCH_REFERENCES_H

#include "bench/check.h"

enum { BENCH_SEED = 2026 };

bench_reference expect_add, expect_norm, expect_sum, expect_distance, expect_axis0, expect_axis1,
    expect_transpose, expect_cumsum, expect_kept, expect_sorted, expect_sorted_pairs,
    expect_bincount, expect_uniform, expect_a;

#endif
