/* Remembers the launch of a recent elementwise call, so that a loop can repeat it cheaply. */
#include "ops/memo.h"

#include "base/alloc.h"
#include "patterns/skeleton.h"
#include "program/kernel.h"

enum { MEMOS = 16, MOST_OPERANDS = 3, MOST_DIMS = 3, RESULT = MOST_OPERANDS };

typedef struct memo_key {
    size_t length;
    int64_t words[3 + MOST_OPERANDS * (4 + 2 * MOST_DIMS)];
} memo_key;

typedef struct memo {
    memo_key request;
    clr_launch_record launch;
    uint8_t sources[CLR_RECORDED_BUFFERS]; /* the operand that each buffer is from, or RESULT */
    claret_dtype dtype;
    size_t ndim;
    int64_t shape[MOST_DIMS], strides[MOST_DIMS];
} memo;

/* They hold no references: a kernel is found again by its key. */
static _Thread_local struct {
    memo items[MEMOS];
    unsigned oldest;
} memos;

static const claret_array *array_at(claret_values operands, size_t index)
{
    const claret_value *value = &operands.items[index];
    return value->kind == CLARET_VALUE_ARRAY ? value->as.array : NULL;
}

/* The first operand in this buffer's memory, or RESULT. */
static uint8_t source_of(claret_values operands, const claret_buffer *buffer)
{
    for (size_t i = 0; i < operands.count; i++)
        if (array_at(operands, i) && array_at(operands, i)->buffer->root == buffer->root)
            return (uint8_t)i;
    return RESULT;
}

/* Returns the end of the words, or NULL for an operand that is not remembered. */
static int64_t *describe_operand(int64_t *word, claret_values operands, size_t index,
                                 const claret_queue *queue)
{
    const claret_value *value = &operands.items[index];
    const claret_array *array = array_at(operands, index);
    *word++ = (int64_t)value->kind << 32 | (array ? array->dtype : value->dtype);
    if (value->kind >= CLARET_VALUE_BOOL && value->kind <= CLARET_VALUE_COMPLEX) {
        size_t parts = value->kind == CLARET_VALUE_COMPLEX ? 2 : 1;
        memcpy(word, value->as.parts, parts * sizeof *word);
        return word + parts;
    }
    if (!array || array->layout.ndim > MOST_DIMS ||
        array->buffer->resource.context != queue->context)
        return NULL;
    *word++ = (int64_t)source_of(operands, array->buffer) << 32 | array->layout.ndim;
    *word++ = (int64_t)array->buffer->origin;
    *word++ = array->layout.offset;
    for (int axis = 0; axis < array->layout.ndim; axis++) {
        *word++ = array->layout.shape[axis];
        *word++ = array->layout.strides[axis];
    }
    return word;
}

static bool describe(memo_key *asked, const claret_queue *queue, claret_op op,
                     claret_values operands)
{
    int64_t *word = asked->words;
    *word++ = op;
    *word++ = (int64_t)(intptr_t)queue->device;
    *word++ = clr_tuning_changes;
    for (size_t i = 0; i < operands.count && word; i++)
        word = describe_operand(word, operands, i, queue);
    asked->length = word ? (size_t)(word - asked->words) : 0;
    return word != NULL;
}

static memo *find(const memo_key *asked)
{
    for (memo *known = memos.items; known < memos.items + MEMOS; known++)
        if (known->request.length == asked->length && known->request.words[0] == asked->words[0] &&
            memcmp(known->request.words, asked->words, asked->length * sizeof(int64_t)) == 0)
            return known;
    return NULL;
}

/* The memo is a copy, since a pool that is short may wait, and a wait may call back here. */
static claret_status repeat(claret_array **out, claret_queue *queue, clr_kernel *kernel, memo known,
                            claret_values operands)
{
    CLR_TRY(
        clr_array_allocate(out, queue, known.dtype, (claret_shape){known.ndim, known.shape}, NULL));
    memcpy((*out)->layout.strides, known.strides, sizeof known.strides);
    clr_argument arguments[1 + CLR_RECORDED_BUFFERS];
    arguments[0] = (clr_argument){.value = known.launch.words, .size = known.launch.bytes};
    for (size_t i = 0; i < known.launch.buffer_count; i++) {
        bool is_result = known.sources[i] == RESULT;
        const claret_array *array = is_result ? *out : array_at(operands, known.sources[i]);
        arguments[1 + i] = (clr_argument){.buffer = array->buffer, .write = is_result};
    }
    clr_launch launch = {
        .grid = {.dims = 1, .global = {known.launch.global}, .local = {known.launch.local}},
        .arguments = arguments,
        .argument_count = 1 + known.launch.buffer_count};
    return clr_array_keep_if_ok(out, clr_kernel_launch(kernel, queue, &launch));
}

static void remember(const memo_key *asked, const clr_launch_record *launch,
                     const claret_array *result, claret_values operands)
{
    memo fresh = {*asked, *launch, .dtype = result->dtype, .ndim = (size_t)result->layout.ndim};
    for (size_t i = 0; i < launch->buffer_count; i++)
        fresh.sources[i] = source_of(operands, launch->buffers[i]);
    memcpy(fresh.shape, result->layout.shape, fresh.ndim * sizeof(int64_t));
    memcpy(fresh.strides, result->layout.strides, fresh.ndim * sizeof(int64_t));
    memo *place = find(asked);
    *(place ? place : &memos.items[memos.oldest++ % MEMOS]) = fresh;
}

claret_status clr_apply_by_memo(claret_array **out, claret_queue *queue, claret_op op,
                                claret_values operands, clr_applier *apply)
{
    bool is_short = operands.items && operands.count <= MOST_OPERANDS;
    claret_queue *chosen = queue;
    for (size_t i = 0; is_short && !chosen && i < operands.count; i++)
        if (array_at(operands, i)) chosen = array_at(operands, i)->queue;
    /* An allocator's memory may start anywhere, and overlap the operands'. */
    memo_key asked;
    if (!is_short || !chosen || !chosen->pool || !describe(&asked, chosen, op, operands))
        return apply(out, queue, op, operands);

    CLR_TRY(clr_check_fork());
    const memo *known = find(&asked);
    clr_kernel *kernel = known ? (clr_kernel *)clr_memory_cache_find(
                                     chosen->context, chosen->device, known->launch.key)
                               : NULL;
    if (kernel) {
        claret_status status = repeat(out, chosen, kernel, *known, operands);
        clr_kernel_release(kernel);
        return status;
    }
    clr_launch_record launch = {0}, *outer = clr_recording;
    clr_recording = &launch;
    claret_status status = apply(out, queue, op, operands);
    clr_recording = outer;
    if (outer) outer->launches += launch.launches;
    if (!status && launch.launches == 1 && launch.bytes &&
        launch.buffers[launch.buffer_count - 1] == (*out)->buffer)
        remember(&asked, &launch, *out, operands);
    return status;
}
