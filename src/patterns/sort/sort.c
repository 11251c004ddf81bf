/* Short rows are sorted in one launch. On a GPU, others take a pass for each digit, back and forth
 * between two arrays, and on a CPU they are dealt into buckets. A table tells each tile of a row
 * where its keys of each digit go. */
#include "patterns/sort/sort.h"

#include "base/alloc.h"
#include "patterns/map.h"
#include "patterns/rows.h"
#include "patterns/scan.h"
#include "program/launch/group_limit.h"

extern const char clr_warp_cl[], clr_look_back_cl[], clr_atomics_cl[], clr_sort_keys_cl[],
    clr_sort_short_cl[], clr_sort_count_cl[], clr_sort_tiles_cl[], clr_sort_network_cl[],
    clr_sort_scatter_cl[], clr_sort_buckets_cl[];

enum {
    RADIX_BITS = 8,
    LEAST_RADIX_BITS = 5,
    TICKETS = 64,
    NARROW_ROW = (1 << 30) - (1 << 16), /* a count, with a tile's padding, leaves two bits free */
    CPU_SHORT_ROW = 32,
    CPU_RADIX_BITS = 9,
    CPU_BLOCK = 1024, /* keys that a network sorts, without scratch */
    GPU_SHORT_ROW = 2048,
    GPU_SHORT_SHARE = 1024, /* elements */
    MOST_COUNTED_TILES = 1024,
};

/* Plan, in sort_keys.cl. */
typedef struct sort_plan {
    int64_t rows, length;
    int64_t tiles, span;
    int64_t share;
    int64_t pass, passes, digit_bits;
    int64_t generates, widens;
    uint64_t flip, key_mask;
} sort_plan;

enum { KEYS, SORTED_KEYS, VALUES, SORTED_VALUES, TABLE, SCRATCH_KEYS, SCRATCH_VALUES, WORKSPACES };

/* A CPU's passes, as in sort_buckets.cl. */
enum { COUNTING, SCATTERING, FINISHING };

typedef struct sorter {
    clr_skeleton skeleton;
    const clr_sort_job *job;
    int key_bytes, value_bytes, offset_bytes;
    int radix_bits, group, items;
    bool looks_back;
    sort_plan plan;
    clr_pointer workspaces[WORKSPACES];
} sorter;

bool clr_sort_can_carry(claret_dtype dtype)
{
    size_t bytes = claret_dtype_size(dtype);
    return (bytes == 4 || bytes == 8) && claret_dtype_alignment(dtype) == bytes;
}

static void write_types(clr_text *source, const void *details)
{
    const sorter *s = details;
    clr_code adder = clr_adder(s->offset_bytes == 4 ? "uint2" : "ulong2");
    adder.write(source, adder.details);
    clr_text_printf(
        source,
        "typedef %1$s Key;\ntypedef %1$s16 SixteenKeys;\n#define AS_KEYS as_%1$s16\n"
        "typedef %2$s Value;\ntypedef %3$s Offset;\n#define PEEK_OFFSET clr_peek_%3$s\n"
        "#define PUBLISH_OFFSET clr_publish_%3$s\n#define ADD_OFFSET claret_atomic_add_%3$s\n"
        "#define element(unused)\n",
        clr_unsigned_type(s->key_bytes), clr_unsigned_type(s->value_bytes),
        clr_unsigned_type(s->offset_bytes));
}

static void describe_types(clr_text *name, const void *details)
{
    const sorter *s = details;
    clr_text_printf(name, " %d-bit keys%s", 8 * s->key_bytes, s->value_bytes ? " and values" : "");
}

static bool has_buckets(const sorter *s)
{
    return s->plan.tiles && !s->skeleton.tuning.gpu_shape;
}

/* `own` is a constant that only this kernel depends on. */
static claret_status launch(const sorter *s, clr_kernel_shape shape, clr_constant own)
{
    const clr_tuning *tuning = &s->skeleton.tuning;
    clr_constant constants[] = {
        own,
        {"RADIX_BITS", s->radix_bits},
        {"EXPONENT_BITS", clr_exponent_bits(s->job->keys->dtype)},
        {"CARRIES", s->value_bytes != 0},
        {"LOOKS_BACK", s->looks_back},
        {"PREFIXES", 1},
        {"WINDOW", tuning->sort_window},
        /* A CPU's compiler takes minutes over a hundred barriers. */
        {"UNROLLS_RANKING", s->skeleton.queue->device->capabilities.info.type != CLARET_DEVICE_CPU},
    };
    shape.constants = constants;
    shape.constant_count = CLR_COUNT(constants);
    shape.plan = &s->plan;
    shape.plan_bytes = sizeof s->plan;
    shape.workspaces = s->workspaces;
    shape.workspace_count = has_buckets(s) ? WORKSPACES : SCRATCH_KEYS;
    return clr_skeleton_launch(&s->skeleton, &shape);
}

int clr_sort_short_row(const clr_tuning *tuning, int key_bytes)
{
    if (!tuning->gpu_shape) return CPU_BLOCK;
    return clr_halve_to_fit(GPU_SHORT_ROW, key_bytes + 2, tuning->local_bytes * 7 / 8);
}

/* The longest row for sort_short.cl. */
static int short_capacity(const sorter *s)
{
    const clr_tuning *tuning = &s->skeleton.tuning;
    return tuning->gpu_shape ? clr_sort_short_row(tuning, s->key_bytes) : CPU_SHORT_ROW;
}

static claret_status sort_short_rows(sorter *s)
{
    const clr_tuning *tuning = &s->skeleton.tuning;
    sort_plan *plan = &s->plan;
    int capacity = short_capacity(s);
    plan->span = clr_power_of_two(plan->length, capacity);
    plan->share = tuning->gpu_shape ? CLR_MAX(CLR_MIN(GPU_SHORT_SHARE, capacity) / plan->span, 1)
                                    : CLR_MAX(clr_divide_up(plan->rows, tuning->busy_groups),
                                              CLR_LEAST_CPU_SHARE / plan->span / 4);
    return launch(s,
                  (clr_kernel_shape){.entry = "sort_short",
                                     .helpers = (const char *[]){clr_sort_keys_cl, NULL},
                                     .source = clr_sort_short_cl,
                                     .groups = clr_divide_up(plan->rows, plan->share),
                                     .group_size = tuning->short_sort_group},
                  (clr_constant){"CAPACITY", capacity});
}

static claret_status count_on_gpu(sorter *s)
{
    sort_plan *plan = &s->plan;
    int64_t share = clr_divide_up(plan->rows * plan->tiles, s->skeleton.tuning.busy_groups);
    plan->share = s->looks_back ? CLR_MIN(CLR_MIN(share, plan->tiles), MOST_COUNTED_TILES) : 1;
    return launch(
        s,
        (clr_kernel_shape){.entry = "sort_count",
                           .helpers = (const char *[]){clr_atomics_cl, clr_sort_keys_cl, NULL},
                           .source = clr_sort_count_cl,
                           .groups = plan->rows * clr_divide_up(plan->tiles, plan->share),
                           .group_size = 1 << s->radix_bits},
        (clr_constant){"PASSES", s->looks_back ? plan->passes : 1});
}

static claret_status pass_on_gpu(sorter *s, const claret_array *table)
{
    if (!s->looks_back || s->plan.pass == 0) CLR_TRY(count_on_gpu(s));
    if (!s->looks_back && s->plan.tiles > 1) CLR_TRY(clr_scan_counts(s->skeleton.queue, table, 1));
    const char *helpers[] = {clr_warp_cl, clr_look_back_cl, clr_sort_keys_cl, NULL};
    return launch(s,
                  (clr_kernel_shape){.entry = "sort_pass",
                                     .helpers = helpers,
                                     .source = clr_sort_tiles_cl,
                                     .groups = s->plan.rows * s->plan.tiles,
                                     .group_size = s->group},
                  (clr_constant){"ITEMS", s->items});
}

/* Room, in sort_tiles.cl, without the staged elements. */
static int64_t bookkeeping_bytes(const sorter *s)
{
    int64_t counters = (int64_t)sizeof(uint32_t) * (s->group / CLR_WARP) << s->radix_bits;
    int64_t shifts = (int64_t)s->offset_bytes << s->radix_bits, total = 2L * s->offset_bytes;
    if (s->skeleton.tuning.inline_ptx) return counters + shifts + total * 2 * CLR_WARP;
    return 2 * counters + shifts + total * (s->group + 2 * CLR_WARP);
}

static bool lacks_room(const sorter *s)
{
    return 3 * bookkeeping_bytes(s) > 2 * s->skeleton.tuning.local_bytes;
}

static void plan_gpu_tiles(sorter *s)
{
    const clr_tuning *tuning = &s->skeleton.tuning;
    s->group = s->value_bytes ? tuning->pair_sort_group : tuning->sort_group;
    if (!tuning->inline_ptx) s->group = CLR_MIN(s->group, 1 << RADIX_BITS);
    while (1 << s->radix_bits > s->group || (s->radix_bits > LEAST_RADIX_BITS && lacks_room(s)))
        s->radix_bits--;
    while (s->group > CLR_WARP && lacks_room(s))
        s->group = (s->group / CLR_WARP / 2) * CLR_WARP;
    int widest = CLR_MAX(CLR_MAX(s->key_bytes, s->value_bytes), 4);
    int64_t fit = (tuning->local_bytes - bookkeeping_bytes(s)) / s->group / widest;
    int items = s->value_bytes ? tuning->pair_sort_items : tuning->sort_items;
    s->items = (int)CLR_MAX(CLR_MIN(items, fit), 1);
    s->looks_back = tuning->looks_back;
    s->plan.span = (int64_t)s->group * s->items;
}

static void plan_cpu_tiles(sorter *s)
{
    sort_plan *plan = &s->plan;
    int64_t busy = s->skeleton.tuning.busy_groups;
    int64_t tiles = CLR_MAX(CLR_MIN(busy / plan->rows, plan->length / CLR_LEAST_CPU_SHARE), 1);
    plan->span = clr_divide_up(plan->length, tiles);
    plan->share =
        CLR_MAX(plan->rows * tiles / busy, clr_divide_up(CLR_LEAST_CPU_SHARE, plan->span));
    plan->tiles = clr_divide_up(plan->length, plan->span);
    s->radix_bits = CLR_MIN(CPU_RADIX_BITS, 8 * s->key_bytes);
    /* With no second pass, there is no second array. */
    plan->passes = plan->length > CPU_BLOCK ? FINISHING + 1 : 1;
}

static void plan_passes(sorter *s, int key_bits)
{
    sort_plan *plan = &s->plan;
    plan_gpu_tiles(s);
    plan->tiles = clr_divide_up(plan->length, plan->span);
    plan->passes = clr_divide_up(key_bits, s->radix_bits);
    plan->digit_bits = clr_divide_up(key_bits, plan->passes);
}

static claret_status allocate_table(claret_array **out, const sorter *s)
{
    const sort_plan *plan = &s->plan;
    claret_queue *queue = s->skeleton.queue;
    claret_dtype dtype = s->offset_bytes == 4 ? CLARET_U32 : CLARET_U64;
    int64_t radix = 1 << s->radix_bits;
    if (s->looks_back)
        return clr_allocate_zeroed(
            out, queue, dtype,
            CLARET_SHAPE(TICKETS + plan->rows * (plan->passes + plan->tiles) * radix));
    bool is_needed = s->skeleton.tuning.gpu_shape || plan->tiles > 1;
    return clr_array_allocate(out, queue, dtype,
                              CLARET_SHAPE(is_needed ? plan->rows : 0, plan->tiles, radix), NULL);
}

/* The results come first, and the last pass writes them. */
typedef struct sort_arrays {
    claret_array *keys[2], *values[2], *table;
} sort_arrays;

static claret_status allocate_arrays(sort_arrays *arrays, const sorter *s)
{
    const clr_sort_job *job = s->job;
    claret_queue *queue = s->skeleton.queue;
    claret_shape shape = claret_array_shape(job->keys);
    int64_t passes = s->plan.passes;
    claret_dtype dtypes[] = {job->values ? job->values->dtype : job->positions,
                             s->value_bytes == 4 ? CLARET_U32 : CLARET_U64};
    for (int i = 0; i < CLR_MIN(passes, 2); i++) {
        if (job->keys_are_spare && i == passes % 2)
            arrays->keys[i] = claret_array_retain(job->keys);
        else
            CLR_TRY(clr_array_allocate(&arrays->keys[i], queue, job->keys->dtype, shape, NULL));
        if (s->value_bytes)
            CLR_TRY(clr_array_allocate(&arrays->values[i], queue, dtypes[i], shape, NULL));
    }
    return s->plan.tiles ? allocate_table(&arrays->table, s) : CLARET_OK;
}

static clr_pointer pointer_or_none(const claret_array *array, bool write)
{
    return array ? clr_pointer_to(array, write) : (clr_pointer){0};
}

static claret_status run_passes(sorter *s, const sort_arrays *arrays)
{
    sort_plan *plan = &s->plan;
    const claret_array *keys = s->job->keys, *values = s->job->values;
    s->workspaces[TABLE] = pointer_or_none(arrays->table, true);
    for (plan->pass = 0; plan->pass < plan->passes; plan->pass++) {
        int64_t left = plan->passes - 1 - plan->pass;
        plan->generates = !values;
        plan->widens = !left && s->job->positions == CLARET_I64;
        s->workspaces[KEYS] = pointer_or_none(keys, false);
        s->workspaces[VALUES] = pointer_or_none(values, false);
        keys = arrays->keys[left % 2];
        values = arrays->values[left % 2];
        s->workspaces[SORTED_KEYS] = pointer_or_none(keys, true);
        s->workspaces[SORTED_VALUES] = pointer_or_none(values, true);
        CLR_TRY(plan->tiles ? pass_on_gpu(s, arrays->table) : sort_short_rows(s));
    }
    return CLARET_OK;
}

static claret_status sort_in_buckets(sorter *s, const sort_arrays *arrays)
{
    sort_plan *plan = &s->plan;
    plan->generates = !s->job->values;
    s->workspaces[KEYS] = pointer_or_none(s->job->keys, false);
    s->workspaces[VALUES] = pointer_or_none(s->job->values, false);
    s->workspaces[SORTED_KEYS] = pointer_or_none(arrays->keys[0], true);
    s->workspaces[SORTED_VALUES] = pointer_or_none(arrays->values[0], true);
    s->workspaces[TABLE] = pointer_or_none(arrays->table, true);
    s->workspaces[SCRATCH_KEYS] = pointer_or_none(arrays->keys[1], true);
    s->workspaces[SCRATCH_VALUES] = pointer_or_none(arrays->values[1], true);
    const char *helpers[] = {clr_sort_keys_cl, clr_sort_scatter_cl, clr_sort_network_cl, NULL};
    clr_kernel_shape shape = {.entry = "sort_buckets",
                              .helpers = helpers,
                              .source = clr_sort_buckets_cl,
                              .groups = clr_divide_up(plan->rows * plan->tiles, plan->share),
                              .group_size = 1};
    for (plan->pass = plan->tiles > 1 ? COUNTING : FINISHING; plan->pass <= FINISHING; plan->pass++)
        CLR_TRY(launch(s, shape, (clr_constant){"BLOCK", CPU_BLOCK}));
    return CLARET_OK;
}

static void plan_sort(sorter *s)
{
    const clr_sort_job *job = s->job;
    const clr_layout *layout = &job->keys->layout;
    int64_t length = layout->shape[layout->ndim - 1];
    s->key_bytes = (int)layout->item;
    s->offset_bytes = length <= NARROW_ROW ? 4 : 8;
    s->value_bytes = job->values ? (int)job->values->layout.item : 0;
    /* A CPU's positions come and go between the result and the scratch, so both have one width. */
    bool widens_last = s->skeleton.tuning.gpu_shape && length <= UINT32_MAX;
    if (job->positions) s->value_bytes = widens_last ? 4 : (int)claret_dtype_size(job->positions);
    s->radix_bits = RADIX_BITS;
    s->looks_back = false;

    int bits = job->key_bits ? job->key_bits : 8 * s->key_bytes;
    bool has_sign =
        !job->key_bits && (clr_is_signed(job->keys->dtype) || clr_is_float(job->keys->dtype));
    s->plan =
        (sort_plan){.rows = length ? claret_array_size(job->keys) / length : 0,
                    .length = length,
                    .passes = 1,
                    .flip = (job->descending ? UINT64_MAX : 0) ^ (uint64_t)has_sign << (bits - 1),
                    .key_mask = UINT64_MAX >> (64 - bits)};
    if (!s->plan.rows || length <= short_capacity(s)) return;
    if (s->skeleton.tuning.gpu_shape)
        plan_passes(s, bits);
    else
        plan_cpu_tiles(s);
}

static claret_status plan_and_launch(claret_array **keys, claret_array **values,
                                     claret_queue *queue, const clr_sort_job *job)
{
    sorter s;
    clr_snippet types = {.code = {.write = write_types, .details = &s, .describe = describe_types}};
    *keys = *values = NULL;
    CLR_TRY(clr_skeleton_start_bare(&s.skeleton, queue, CLR_PATTERN_SORT, &types));
    s.job = job;
    plan_sort(&s);
    types.code.key.low =
        (uint64_t)s.key_bytes << 16 | (uint64_t)s.value_bytes << 8 | (uint64_t)s.offset_bytes;

    sort_arrays arrays = {0};
    claret_status status = allocate_arrays(&arrays, &s);
    if (!status && s.plan.rows)
        status = (has_buckets(&s) ? sort_in_buckets : run_passes)(&s, &arrays);
    claret_array_release(arrays.keys[1]);
    claret_array_release(arrays.values[1]);
    claret_array_release(arrays.table);
    *keys = arrays.keys[0];
    *values = arrays.values[0];
    return clr_array_keep_if_ok(values, clr_array_keep_if_ok(keys, status));
}

claret_status clr_sort(claret_array **keys, claret_array **values, claret_queue *queue,
                       const clr_sort_job *job)
{
    CLR_RETURN_FITTED(plan_and_launch(keys, values, queue, job));
}
