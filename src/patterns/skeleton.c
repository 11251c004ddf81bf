/* The host code that all patterns share: it classifies operands, builds the kernel and launches it.
 */
#include "patterns/skeleton.h"

#include "base/alloc.h"
#include "memory/transfer/commands.h"
#include "program/kernel.h"

enum {
    VECTOR_BYTES = 16,
    MOST_PLAN_WORDS = 16,
    MOST_WORDS = MOST_PLAN_WORDS + CLR_MOST_LOOPS + CLR_MOST_OPERANDS * (1 + CLR_MOST_LOOPS) +
                 CLR_MOST_SCALARS + CLR_MOST_POINTERS + CLR_MOST_WORKSPACES + 1,
    MOST_ARGUMENTS = 1 + CLR_MOST_OPERANDS + CLR_MOST_POINTERS + CLR_MOST_WORKSPACES,
    /* Leaves room for the coordinates of work-items past the end. */
    NARROW_LIMIT = INT32_MAX - (1 << 24),
};

const char *clr_storage_type(claret_dtype dtype)
{
    return dtype == CLARET_F16 ? "ushort" : claret_dtype_c_name(dtype);
}

clr_operand clr_operand_of(const claret_array *array)
{
    return (clr_operand){array->buffer, &array->layout, clr_storage_type(array->dtype)};
}

size_t clr_list_inputs(clr_operand *operands, clr_layout *position, const clr_elements *elements)
{
    size_t count = 0;
    for (; count < elements->input_count; count++)
        operands[count] = clr_operand_of(elements->inputs[count]);
    if (!elements->with_position) return count;
    clr_layout_dense(position, elements->shape, 1, NULL);
    position->item = sizeof(int64_t);
    operands[count] = (clr_operand){NULL, position, "long"};
    return count + 1;
}

static void write_identity(clr_text *source, const void *unused)
{
    (void)unused;
    clr_text_add(source, "#define element(scalars_and_lanes) COPY_LANES(scalars_and_lanes)\n"
                         "#define COPY_LANES(scalars, in, out) EACH_LANE(l)(out)[l] = (in)[l]\n");
}

static void describe_identity(clr_text *name, const void *unused)
{
    (void)unused;
    clr_text_add(name, " copy");
}

const clr_snippet clr_identity_snippet = {
    .code = {.write = write_identity, .describe = describe_identity}};

claret_status clr_skeleton_start(clr_skeleton *skeleton, claret_queue *queue,
                                 clr_pattern_kind pattern, const clr_snippet *snippet,
                                 const clr_operand *operands, size_t input_count)
{
    skeleton->queue = queue;
    skeleton->snippet = snippet;
    skeleton->extra = NULL;
    skeleton->operands = operands;
    skeleton->input_count = input_count;
    skeleton->crossed = 0;
    return clr_tuning_for(&skeleton->tuning, queue, pattern);
}

claret_status clr_skeleton_consume(clr_skeleton *skeleton, clr_operand_table *table,
                                   claret_queue *queue, clr_pattern_kind pattern,
                                   const clr_elements *elements, const claret_dtype *results,
                                   bool in_c_order)
{
    size_t inputs = clr_list_inputs(table->operands, &table->position, elements), count = inputs;
    CLR_TRY(
        clr_skeleton_start(skeleton, queue, pattern, elements->snippet, table->operands, inputs));
    for (clr_layout *layout = table->results; *results; results++, layout++) {
        clr_layout_dense(layout, CLARET_SHAPE_0D, (int64_t)claret_dtype_size(*results), NULL);
        table->operands[count++] = (clr_operand){NULL, layout, clr_storage_type(*results)};
    }
    int order[CLARET_MAX_DIMS];
    const clr_layout *layouts[CLR_MOST_OPERANDS];
    for (size_t i = 0; i < count; i++)
        layouts[i] = table->operands[i].layout;
    clr_layout_order(order, (int)elements->shape.ndim, layouts, in_c_order ? 0 : inputs);
    clr_iteration_start(&skeleton->loops, count);
    clr_iteration_add(&skeleton->loops, elements->shape, UINT32_MAX, order, layouts);
    skeleton->lane_axis = skeleton->loops.ndim - 1;
    return CLARET_OK;
}

claret_status clr_skeleton_start_bare(clr_skeleton *skeleton, claret_queue *queue,
                                      clr_pattern_kind pattern, const clr_snippet *declarations)
{
    /* Device code has no empty arrays, so there is one operand and one loop. */
    static const clr_layout point = {.item = sizeof(int64_t)};
    static const clr_operand unused = {NULL, &point, "long"};
    CLR_TRY(clr_skeleton_start(skeleton, queue, pattern, declarations, &unused, 1));
    clr_iteration_start(&skeleton->loops, 1);
    clr_iteration_add(&skeleton->loops, CLARET_SHAPE_0D, 0, NULL, &unused.layout);
    skeleton->lane_axis = 0;
    clr_skeleton_choose_lanes(skeleton, 1, 1);
    return CLARET_OK;
}

static int64_t first_byte(const clr_operand *operand)
{
    return operand->layout->offset + (operand->buffer ? (int64_t)operand->buffer->origin : 0);
}

static int pack_axis(const clr_skeleton *skeleton, size_t operand)
{
    return skeleton->lane_axis - (int)(skeleton->crossed >> operand & 1);
}

static clr_lane_access access_of(const clr_skeleton *skeleton, size_t index)
{
    const clr_operand *operand = &skeleton->operands[index];
    int64_t stride = skeleton->loops.strides[pack_axis(skeleton, index)][index];
    if (!operand->buffer) return CLR_POSITION;
    if (!stride && index < skeleton->input_count) return CLR_REPEATED;
    return stride == operand->layout->item ? CLR_PACKED : CLR_STRIDED;
}

static bool packs_are_aligned(const clr_skeleton *skeleton, size_t index, int lanes)
{
    const clr_operand *operand = &skeleton->operands[index];
    const clr_iteration *loops = &skeleton->loops;
    int64_t bits = operand->layout->offset + (int64_t)clr_buffer_address(operand->buffer);
    for (int loop = 0; loop < loops->ndim; loop++)
        if (loop != pack_axis(skeleton, index) && loops->extents[loop] > 1)
            bits |= loops->strides[loop][index];
    return bits % (operand->layout->item * lanes) == 0;
}

static int vector_lanes(const clr_skeleton *skeleton, int lanes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        while (skeleton->access[i] == CLR_PACKED && lanes > 1 &&
               skeleton->operands[i].layout->item * lanes > VECTOR_BYTES)
            lanes /= 2;
    bool any_packed = false;
    for (size_t i = 0; i < count; i++) {
        bool packed = skeleton->access[i] == CLR_PACKED;
        if (skeleton->access[i] == CLR_STRIDED ||
            (packed && !packs_are_aligned(skeleton, i, lanes)))
            return 1;
        any_packed |= packed;
    }
    return any_packed ? lanes : 1;
}

/* Over all operands. Some compilers take many minutes over a pack of two thousand elements. */
enum { MOST_IN_CPU_PACK = 256 };

void clr_skeleton_choose_lanes(clr_skeleton *skeleton, int most, size_t count)
{
    size_t all = skeleton->loops.operand_count;
    for (size_t i = 0; i < all; i++)
        skeleton->access[i] = i < count ? access_of(skeleton, i) : CLR_STRIDED;
    skeleton->lanes = skeleton->tuning.gpu_shape
                          ? vector_lanes(skeleton, most, count)
                          : clr_halve_to_fit(most, (int64_t)count, MOST_IN_CPU_PACK);
    /* With one lane the accesses are all alike, and one kernel serves them. */
    for (size_t i = 0; i < all && skeleton->lanes == 1; i++)
        if (skeleton->access[i] != CLR_POSITION) skeleton->access[i] = CLR_STRIDED;
}

static bool needs_wide_index(const clr_skeleton *skeleton, const clr_kernel_shape *shape)
{
    const clr_iteration *loops = &skeleton->loops;
    if (!skeleton->tuning.gpu_shape || shape->groups > NARROW_LIMIT / shape->group_size ||
        clr_shape_count((claret_shape){(size_t)loops->ndim, loops->extents}) > NARROW_LIMIT)
        return true;
    for (size_t i = 0; i < loops->operand_count; i++) {
        clr_span span = clr_layout_span(skeleton->operands[i].layout);
        if (span.high - span.low > NARROW_LIMIT) return true;
    }
    return false;
}

static const clr_pointer *pointer_at(const clr_variant *variant, size_t index)
{
    const clr_snippet *snippet = variant->skeleton->snippet;
    return index < snippet->pointer_count
               ? &snippet->pointers[index]
               : &variant->shape->workspaces[index - snippet->pointer_count];
}

/* In the order of Arguments, in operands.cl. Returns the bytes. */
static size_t pack_arguments(int64_t *words, const clr_variant *variant)
{
    const clr_skeleton *skeleton = variant->skeleton;
    const clr_kernel_shape *shape = variant->shape;
    const clr_iteration *loops = &skeleton->loops;
    memcpy(words, shape->plan, shape->plan_bytes);
    int64_t *next = words + shape->plan_bytes / sizeof *words;
    for (int loop = 0; loop < loops->ndim; loop++)
        *next++ = loops->extents[loop];
    for (size_t i = 0; i < loops->operand_count; i++)
        *next++ = first_byte(&skeleton->operands[i]);
    for (size_t i = 0; i < loops->operand_count; i++)
        for (int loop = 0; loop < loops->ndim; loop++)
            *next++ = loops->strides[loop][i];
    for (size_t i = 0; i < skeleton->snippet->scalar_count; i++)
        *next++ = (int64_t)skeleton->snippet->scalars[i];
    for (size_t i = 0; i < variant->pointer_count; i++) {
        const clr_pointer *pointer = pointer_at(variant, i);
        *next++ = (int64_t)(pointer->offset + (pointer->buffer ? pointer->buffer->origin : 0));
    }
    *next++ = 0; /* C has no empty arrays */
    return (size_t)(next - words) * sizeof *words;
}

/* Replaces the first argument, whose bytes are too many for a parameter, by a buffer. */
static claret_status launch_from_memory(clr_kernel *kernel, claret_queue *queue,
                                        const clr_launch *launch, clr_argument *first)
{
    claret_buffer *stored;
    CLR_TRY(clr_queue_allocate(&stored, queue, first->size));
    claret_status status = clr_buffer_write(stored, queue, 0, first->value, first->size);
    *first = (clr_argument){.buffer = stored};
    if (!status) status = clr_kernel_launch(kernel, queue, launch);
    claret_buffer_release(stored);
    return status;
}

static uint64_t count_bytes(const clr_skeleton *skeleton)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < skeleton->loops.operand_count; i++) {
        const clr_layout *layout = skeleton->operands[i].layout;
        if (skeleton->operands[i].buffer)
            bytes += (uint64_t)(clr_shape_count(clr_layout_shape(layout)) * layout->item);
    }
    return bytes;
}

claret_status clr_skeleton_launch(const clr_skeleton *skeleton, const clr_kernel_shape *shape)
{
    static cl_mem no_memory;
    int64_t words[MOST_WORDS];
    clr_argument arguments[MOST_ARGUMENTS];
    clr_variant variant = {skeleton, shape,
                           skeleton->snippet->pointer_count + shape->workspace_count,
                           needs_wide_index(skeleton, shape), false};
    arguments[0] = (clr_argument){.value = words, .size = pack_arguments(words, &variant)};
    size_t count = 1, group = (size_t)shape->group_size;
    for (size_t i = 0; i < skeleton->loops.operand_count; i++)
        if (skeleton->operands[i].buffer)
            arguments[count++] = (clr_argument){.buffer = skeleton->operands[i].buffer,
                                                .write = i >= skeleton->input_count};
    for (size_t i = 0; i < variant.pointer_count; i++) {
        const clr_pointer *pointer = pointer_at(&variant, i);
        arguments[count++] =
            pointer->buffer ? (clr_argument){.buffer = pointer->buffer, .write = pointer->write}
                            : (clr_argument){.value = &no_memory, .size = sizeof(cl_mem)};
    }
    clr_launch launch = {
        .grid = {.dims = 1, .global = {(size_t)shape->groups * group}, .local = {group}},
        .arguments = arguments,
        .argument_count = count,
        .bytes = count_bytes(skeleton)};

    claret_queue *queue = skeleton->queue;
    size_t parameter_bytes = arguments[0].size + (count - 1) * sizeof(uint64_t);
    variant.arguments_in_memory = parameter_bytes > queue->device->capabilities.max_parameter_bytes;
    const clr_code *code = clr_skeleton_guest_code(skeleton);
    clr_recipe recipe = {.key = clr_variant_key(&variant),
                         .entry = shape->entry,
                         .describe = clr_variant_describe,
                         .write = clr_variant_write,
                         .details = &variant,
                         .flags = code ? code->guest->flags : NULL,
                         .uncacheable = code && code->guest->uncacheable};
    clr_kernel *kernel;
    CLR_TRY(clr_kernel_get(&kernel, queue, &recipe));
    claret_status status = variant.arguments_in_memory
                               ? launch_from_memory(kernel, queue, &launch, arguments)
                               : clr_kernel_launch(kernel, queue, &launch);
    clr_kernel_release(kernel);
    return status;
}
