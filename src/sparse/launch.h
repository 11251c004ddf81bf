/* Writes and launches the kernels of this layer. csr.cl is the device's side. */
#ifndef CLR_SPARSE_LAUNCH_H
#define CLR_SPARSE_LAUNCH_H

#include "array/array.h"
#include "patterns/tuning/tuning.h"

enum { CLR_SPARSE_MOST_ARRAYS = 20, CLR_SPARSE_MOST_NUMBERS = 16 };

/* What a kernel's text depends on. */
typedef struct clr_sparse_variant {
    claret_dtype index, entry, operand, scalar; /* 0 for a type that the kernel lacks */
    int32_t group, items;
    int32_t batch;         /* columns of the operand that a group takes in turn */
    int32_t fetches_ahead; /* of a CPU's reads of the operand */
    int32_t is_whole;      /* one work-item does a solver's iterations, products included */
} clr_sparse_variant;

typedef struct clr_sparse_kernel {
    const char *name;       /* its function's. Kernels of one name have the same sources. */
    const char *sources[3]; /* up to the first NULL */
    clr_sparse_variant variant;
    int64_t groups;
    /* The parameters are these arrays, each an ARRAY, and then these longs. An array may be NULL.
     */
    const claret_array *const *arrays;
    size_t array_count, output_count; /* the outputs come first */
    const int64_t *numbers;
    size_t number_count;
} clr_sparse_kernel;

#define CLR_SPARSE_LIST(items, count, type, ...)                                                   \
    .items = (type const[]){__VA_ARGS__}, .count = sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define CLR_SPARSE_ARRAYS(outputs, ...)                                                            \
    .output_count = (outputs),                                                                     \
    CLR_SPARSE_LIST(arrays, array_count, const claret_array *, __VA_ARGS__)
#define CLR_SPARSE_NUMBERS(...) CLR_SPARSE_LIST(numbers, number_count, int64_t, __VA_ARGS__)

CLARET_MUST_USE claret_status clr_sparse_launch(claret_queue *queue, const clr_tuning *tuning,
                                                const clr_sparse_kernel *kernel);
/* For a kernel that strides over its work, and so may be given smaller groups than it asks for. */
CLARET_MUST_USE claret_status clr_sparse_launch_striding(claret_queue *queue,
                                                         const clr_tuning *tuning,
                                                         const clr_sparse_kernel *kernel);

/* The groups for a kernel that goes over so many places with EACH_PLACE. */
int64_t clr_sparse_groups(const clr_tuning *tuning, int group, int64_t places);
/* Launches such a kernel, whose group and groups are left to this call. */
CLARET_MUST_USE claret_status clr_sparse_launch_over(claret_queue *queue, int64_t places,
                                                     clr_sparse_kernel *kernel);

#endif
