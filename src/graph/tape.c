/* Writes statements on a tape, and copies some of them to another. */
#include "graph/tape.h"

#include "base/alloc.h"
#include "expr/lower.h"
#include "expr/reducer.h"
#include "expr/table.h"

enum {
    MOST_ARRAYS = 1 + CLR_MOST_ARITY,
    MOST_WORDS = 2 + MOST_ARRAYS * (2 + 2 * CLARET_MAX_DIMS),
};

static claret_status reserve(clr_tape *tape, size_t words, size_t numbers, size_t count,
                             size_t buffers)
{
    tape->safe_count = 0;
    if (words > tape->word_room)
        CLR_TRY(clr_reserve(&tape->words, &tape->word_room, words, sizeof *tape->words));
    if (numbers > tape->number_room)
        CLR_TRY(clr_reserve(&tape->numbers, &tape->number_room, numbers, sizeof *tape->numbers));
    if (count > tape->room)
        CLR_TRY(clr_reserve(&tape->marks, &tape->room, count, sizeof *tape->marks));
    if (buffers > tape->buffer_room)
        CLR_TRY(clr_reserve(&tape->buffers, &tape->buffer_room, buffers, sizeof *tape->buffers));
    tape->marks[0] = (clr_tape_mark){0};
    return CLARET_OK;
}

claret_status clr_tape_grow(clr_tape *tape)
{
    enum { AHEAD = 16 };
    /* There is a mark after the last statement too. */
    CLR_TRY(reserve(tape, tape->word_count + (size_t)AHEAD * MOST_WORDS,
                    tape->number_count + (size_t)AHEAD * CLR_MOST_NUMBERS, tape->count + AHEAD + 1,
                    tape->buffer_count + (size_t)AHEAD * MOST_ARRAYS));
    tape->safe_count = tape->count + AHEAD;
    return CLARET_OK;
}

static inline int64_t *append_input(int64_t *word, clr_tape *tape, const clr_input *input)
{
    clr_taped_input head = {(uint8_t)input->kind, (uint8_t)input->dtype, 0, 0};
    if (input->kind == CLR_INPUT_NUMBER) {
        tape->numbers[tape->number_count++] = input->bits[0];
        if (clr_is_complex(input->dtype)) tape->numbers[tape->number_count++] = input->bits[1];
        memcpy(word, &head, sizeof head);
        return word + 1;
    }
    const clr_layout *layout = input->layout;
    const claret_buffer *buffer = input->buffer;
    int ndim = layout->ndim;
    head.ndim = (uint16_t)ndim;
    head.buffer = buffer ? buffer->root->pending_index : 0;
    memcpy(word, &head, sizeof head);
    word[1] = layout->offset + (buffer ? (int64_t)buffer->origin : 0);
    for (int axis = 0; axis < ndim; axis++) {
        word[2 + axis] = layout->shape[axis];
        word[2 + ndim + axis] = layout->strides[axis];
    }
    return word + 2 + 2 * (size_t)ndim;
}

static void end_statement(clr_tape *tape)
{
    tape->marks[++tape->count] = (clr_tape_mark){
        (uint32_t)tape->word_count, (uint32_t)tape->number_count, (uint32_t)tape->buffer_count};
}

void clr_tape_append(clr_tape *tape, const clr_statement *statement)
{
    int64_t *first = tape->words + tape->word_count, *word = first + 1;
    clr_taped_statement head = {(uint8_t)statement->kind, (uint8_t)statement->arity, 0, 0,
                                statement->op};
    if (statement->kind == CLR_NODE_REDUCE) {
        const clr_reduction *how = &statement->reduction;
        head.finish = (uint8_t)how->finish;
        head.combiner = (uint8_t)how->combiner;
        *word++ = how->axes;
        tape->numbers[tape->number_count++] =
            clr_float_bits(how->divisor, statement->inputs[0].dtype);
    }
    for (int i = 0; statement->kind == CLR_NODE_DRAW && i < CLR_DRAW_NUMBERS; i++)
        tape->numbers[tape->number_count++] = statement->draw[i];
    memcpy(first, &head, sizeof head);
    word = append_input(word, tape, &statement->target);
    for (size_t i = 0; i < statement->arity; i++)
        word = append_input(word, tape, &statement->inputs[i]);
    tape->has_trees |= statement->is_of_a_tree;
    tape->word_count = (size_t)(word - tape->words);
    end_statement(tape);
}

const char *clr_statement_name(clr_taped_statement statement)
{
    if (clr_is_product(statement)) return "matmul";
    if (statement.kind == CLR_NODE_REDUCE) return clr_combiner_name(statement.combiner);
    if (statement.kind == CLR_NODE_APPLY) return clr_operator_at(statement.op)->name;
    if (statement.kind == CLR_NODE_DRAW) return clr_draw_name(statement.op);
    return statement.kind == CLR_NODE_GATHER ? "gather" : "copy";
}

void clr_taped_layout(clr_layout *out, const int64_t *word)
{
    clr_taped_input head = clr_input_at(word);
    out->ndim = head.ndim;
    out->item = (int64_t)claret_dtype_size(head.dtype);
    out->offset = head.kind == CLR_INPUT_NUMBER ? 0 : word[1];
    for (int axis = 0; axis < out->ndim; axis++) {
        out->shape[axis] = word[2 + axis];
        out->strides[axis] = word[2 + out->ndim + axis];
    }
}

void clr_tape_truncate(clr_tape *tape, size_t count)
{
    if (count == tape->count) return;
    clr_tape_mark end = tape->marks[count];
    tape->count = count;
    tape->word_count = end.word;
    tape->number_count = end.number;
    tape->buffer_count = end.buffer;
    tape->safe_count = 0;
    for (size_t i = 0; i < tape->buffer_count; i++)
        tape->buffers[i].is_written = false;
    for (size_t index = 0; index < count; index++)
        tape->buffers[clr_tape_target(tape, index).buffer].is_written = true;
}

void clr_tape_clear(clr_tape *tape)
{
    tape->word_count = tape->number_count = tape->count = tape->buffer_count = 0;
    tape->safe_count = 0;
    tape->has_trees = false;
}

void clr_tape_free(clr_tape *tape)
{
    free(tape->words);
    free(tape->numbers);
    free(tape->marks);
    free(tape->buffers);
    *tape = (clr_tape){0};
}

/* The statement that is being added to `out` still has the numbers of the tape it came from. */
static void renumber_buffers(clr_tape *out, int32_t *places, const clr_tape *tape)
{
    const int64_t *inputs[MOST_ARRAYS];
    for (size_t i = 0, count = clr_tape_inputs(inputs, out, out->count); i < count; i++) {
        clr_taped_input input = clr_input_at(inputs[i]);
        if (input.kind != CLR_INPUT_ARRAY) continue;
        int32_t *place = &places[input.buffer];
        if (*place < 0) {
            *place = (int32_t)out->buffer_count++;
            out->buffers[*place] = tape->buffers[input.buffer];
            out->buffers[*place].is_written = false;
        }
        out->buffers[*place].is_written |= i == 0;
        input.buffer = *place;
        memcpy((int64_t *)inputs[i], &input, sizeof input);
    }
}

static void copy_statement(clr_tape *out, int32_t *places, const clr_tape *tape, size_t index)
{
    clr_tape_mark from = tape->marks[index], to = tape->marks[index + 1];
    memcpy(out->words + out->word_count, tape->words + from.word,
           (to.word - from.word) * sizeof *out->words);
    out->word_count += to.word - from.word;
    for (uint32_t number = from.number; number < to.number; number++)
        out->numbers[out->number_count++] = tape->numbers[number];
    renumber_buffers(out, places, tape);
    end_statement(out);
}

static claret_status start_copy(clr_tape *out, int32_t *places, const clr_tape *tape, size_t first,
                                size_t end)
{
    clr_tape_mark from = tape->marks[first], to = tape->marks[end];
    memset(places, -1, tape->buffer_count * sizeof *places);
    out->has_trees = tape->has_trees;
    return reserve(out, to.word - from.word, to.number - from.number + 1, end - first + 1,
                   CLR_MIN(tape->buffer_count, (end - first) * MOST_ARRAYS));
}

claret_status clr_tape_select(clr_tape *out, int32_t *places, const clr_tape *tape,
                              const bool *chosen, bool wanted)
{
    CLR_TRY(start_copy(out, places, tape, 0, tape->count));
    for (size_t index = 0; index < tape->count; index++)
        if (chosen[index] == wanted) copy_statement(out, places, tape, index);
    return CLARET_OK;
}

claret_status clr_tape_copy(clr_tape *out, int32_t *places, const clr_tape *tape, size_t first,
                            size_t end)
{
    CLR_TRY(start_copy(out, places, tape, first, end));
    for (size_t index = first; index < end; index++)
        copy_statement(out, places, tape, index);
    return CLARET_OK;
}

static int32_t find_leader(int32_t *links, int32_t buffer)
{
    while (links[buffer] != buffer)
        buffer = links[buffer] = links[links[buffer]];
    return buffer;
}

void clr_tape_choose_connected(bool *chosen, int32_t *links, const clr_tape *tape, int32_t buffer)
{
    const int64_t *inputs[MOST_ARRAYS];
    for (size_t i = 0; i < tape->buffer_count; i++)
        links[i] = (int32_t)i;
    for (size_t index = 0; index < tape->count; index++) {
        size_t count = clr_tape_inputs(inputs, tape, index);
        for (size_t i = 1; i < count; i++) {
            clr_taped_input input = clr_input_at(inputs[i]);
            if (input.kind != CLR_INPUT_ARRAY) continue;
            int32_t leader = find_leader(links, input.buffer);
            links[find_leader(links, clr_input_at(inputs[0]).buffer)] = leader;
        }
    }
    int32_t wanted = find_leader(links, buffer);
    for (size_t index = 0; index < tape->count; index++)
        chosen[index] = find_leader(links, clr_tape_target(tape, index).buffer) == wanted;
}
