/* Which shape of kernel a device gets, and the numbers that go with it. */
#ifndef CLR_PATTERNS_TUNING_TUNING_H
#define CLR_PATTERNS_TUNING_TUNING_H

#include "runtime/device.h"

/* The work-items that warp.cl treats as one warp, on any device. */
enum { CLR_WARP = 32, CLR_LEAST_GPU_GROUP = CLR_WARP };

/* Name, GPU value, CPU value, largest value, and what it is a multiple of; 0 for a power of two.
 * A group is a number of work-items. The GPU values are cautious ones, for any vendor; see
 * defaults.c for those of particular GPUs. */
#define CLR_TUNING_GROUPS(X)                                                                       \
    X(map_group, 256, 1, 1024, 0)                                                                  \
    X(tile_group, 256, 1, 1024, 0)                                                                 \
    X(reduce_group, 256, 1, 1024, 0)                                                               \
    X(long_row_group, 256, 1, 1024, 0)                                                             \
    X(scan_group, 256, 1, 1024, 0)                                                                 \
    X(select_group, 256, 1, 1024, 0)                                                               \
    X(histogram_group, 256, 1, 1024, 0)                                                            \
    X(sort_group, 256, 1, 1024, 32)                                                                \
    X(pair_sort_group, 256, 1, 1024, 32)                                                           \
    X(sparse_group, 256, 1, 1024, 0)                                                               \
    X(short_sort_group, 256, 1, 1024, 0)
#define CLR_TUNING_COUNTS(X)                                                                       \
    X(map_lanes, 16, 32, 256, 0) /* the most elements in a pack */                                 \
    X(map_packs, 1, 1, 16, 0)    /* packs for each work-item, on a GPU */                          \
    X(tile, 64, 64, 128, 0)      /* the side of a tile, where layouts cross */                     \
    X(reduce_lanes, 16, 32, 256, 0)                                                                \
    X(reduce_batch, 4, 1, 16, 0)      /* packs that a work-item loads at once, on a GPU */         \
    X(row_run, 16, 4096, 4096, 0)     /* the most packs that a work-item adds up along a row */    \
    X(column_run, 32, 4096, 4096, 0)  /* and down columns */                                       \
    X(column_width, 32, 128, 1024, 0) /* packs side by side across columns */                      \
    X(scan_lanes, 16, 8, 64, 0)                                                                    \
    X(scan_packs, 4, 1, 32, 0)                                                                     \
    X(select_lanes, 4, 32, 64, 0)                                                                  \
    X(select_items, 8, 1, 64, 0)         /* elements for each work-item, on a GPU */               \
    X(histogram_slots, 4096, 1, 8192, 0) /* bins in a group's local memory */                      \
    X(sort_items, 12, 1, 64, 1)          /* keys for each work-item, on a GPU */                   \
    X(pair_sort_items, 12, 1, 64, 1)                                                               \
    X(sort_window, 2, 1, 32, 1)     /* tiles that a digit looks back over at once */               \
    X(product_rows, 64, 64, 256, 0) /* of a GPU's largest tile of a product, in float32 */         \
    X(product_columns, 64, 64, 256, 0)                                                             \
    X(product_depth, 8, 8, 32, 0)          /* terms that a tile of 128 takes at a time */          \
    X(sparse_items, 8, 1, 32, 0)           /* 4-byte entries for a GPU's work-item */              \
    X(sequence_elements, 8192, 1, 8192, 0) /* of small work, which one group runs, on a GPU */     \
    X(groups_per_unit, 8, 8, 256, 0)       /* enough to keep a compute unit busy */
#define CLR_TUNING_VALUES(X) CLR_TUNING_GROUPS(X) CLR_TUNING_COUNTS(X)

typedef struct clr_tuning {
    /* Many work-items that each take a little, against a few that take long runs. */
    bool gpu_shape;
    bool looks_back; /* groups may wait for earlier ones, which makes a scan one pass */
    bool inline_ptx, matrix_units;
    bool stale_local_ids; /* see prelude.cl */
#define CLR_DECLARE(name, gpu, cpu, largest, multiple) int name;
    CLR_TUNING_VALUES(CLR_DECLARE)
#undef CLR_DECLARE
    int64_t busy_groups; /* groups_per_unit, over the device */
    int64_t local_bytes;
    /* The most that are launched to meet between stages, or 0 if groups cannot be sure to see what
     * others write. */
    int64_t meeting_groups;
} clr_tuning;

/* The families of kernels, each of which is checked on its own. See verdicts.h. */
#define CLR_PATTERNS(X)                                                                            \
    X(ARITHMETIC, "arithmetic")                                                                    \
    X(PRODUCT, "product")                                                                          \
    X(MAP, "map")                                                                                  \
    X(SCAN, "scan")                                                                                \
    X(SELECT, "select")                                                                            \
    X(HISTOGRAM, "histogram")                                                                      \
    X(SORT, "sort")                                                                                \
    X(RANK, "rank")                                                                                \
    X(FILTER, "filter")                                                                            \
    X(SPARSE, "sparse")                                                                            \
    X(MATRICES, "matrices")                                                                        \
    X(FFT, "fft")
#define CLR_MEMBER(member, name) CLR_PATTERN_##member,
typedef enum clr_pattern_kind { CLR_PATTERNS(CLR_MEMBER) CLR_PATTERN_COUNT } clr_pattern_kind;
#undef CLR_MEMBER

/* The values of the shape that the pattern runs in. On a driver that has not been tested, the first
 * call checks the pattern, and waits for that. CLARET_KERNEL_SHAPE (cpu, gpu or gpu-lookback) and
 * CLARET_TUNE (name=value,...) override the built-in and the stored values. */
CLARET_MUST_USE claret_status clr_tuning_for(clr_tuning *tuning, const claret_queue *queue,
                                             clr_pattern_kind pattern);

/* Grows whenever any device's values change. */
extern _Atomic int64_t clr_tuning_changes;

static inline int64_t clr_divide_up(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

/* The least power of two that reaches `count`, up to `most`. */
static inline int clr_power_of_two(int64_t count, int most)
{
    int power = 1;
    while (power < count && power < most)
        power *= 2;
    return power;
}

static inline int clr_halve_to_fit(int count, int64_t bytes_each, int64_t room)
{
    while (count > 1 && count * bytes_each > room)
        count /= 2;
    return count;
}

#endif
