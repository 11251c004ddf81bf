/* The tape: the statements that a queue has recorded, in order, and the buffers that they mention.
 *
 * Its words hold operations, dtypes, layouts and which buffer is which, but no number and no
 * address. So a loop's turns give the same words, and those are the key of a schedule. */
#ifndef CLR_GRAPH_TAPE_H
#define CLR_GRAPH_TAPE_H

#include "expr/draw.h"
#include "expr/tree.h"

typedef enum clr_input_kind {
    CLR_INPUT_ARRAY,
    CLR_INPUT_NUMBER,
    CLR_INPUT_POSITION /* an int64: each element's offset in the layout */
} clr_input_kind;

typedef struct clr_input {
    clr_input_kind kind;
    claret_dtype dtype;
    claret_buffer *buffer; /* NULL unless it is an array */
    const clr_layout *layout;
    uint64_t bits[2]; /* a number, as a kernel receives it */
} clr_input;

/* target[...] = operation(inputs), typed and checked. The inputs broadcast to the target, but for
 * a reduction's, whose target has the other axes with or without the reduced ones. A sum of two
 * inputs of one shape is a matrix product: its last axes are rows, columns and terms. A gather
 * reads each element of its first input from as many bytes further on as its second input says. A
 * draw's input is its position in the stream, and its `op` is a clr_draw_code. */
typedef struct clr_statement {
    clr_node_kind
        kind; /* a cast, which may be a copy; an operation; a reduction; a gather; or a draw */
    int op;
    union {
        clr_reduction reduction;
        uint64_t draw[CLR_DRAW_NUMBERS];
    };
    size_t arity;
    bool is_of_a_tree; /* that a caller has built, or written as text, in order to have it fused */
    clr_input target, inputs[CLR_MOST_ARITY];
} clr_statement;

/* Sets only what every statement has. An initialiser would take longer to clear the rest. */
static inline void clr_statement_start(clr_statement *statement, clr_node_kind kind, int op,
                                       size_t arity)
{
    statement->kind = kind;
    statement->op = op;
    statement->arity = arity;
    statement->is_of_a_tree = false;
}

static inline clr_input clr_array_input(const claret_array *array)
{
    return (clr_input){CLR_INPUT_ARRAY, array->dtype, array->buffer, &array->layout, {0}};
}

/* A root buffer, as the tape knows it. */
typedef struct clr_taped_buffer {
    claret_buffer *buffer; /* NULL for a result that was dropped before it had memory */
    size_t bytes;
    bool has_memory; /* as far as the tape knows, before its first statement */
    bool is_written;
    bool is_dropped; /* nothing but the tape refers to it */
} clr_taped_buffer;

/* Where a statement starts. Buffers are numbered in the order of their first mention, and those
 * from `buffer` on are mentioned by no earlier statement. */
typedef struct clr_tape_mark {
    uint32_t word, number, buffer;
} clr_tape_mark;

typedef struct clr_tape {
    int64_t *words;
    uint64_t *numbers;
    clr_tape_mark *marks;
    clr_taped_buffer *buffers;
    size_t word_count, number_count, count, buffer_count;
    bool has_trees;
    size_t word_room, number_room, room, buffer_room;
    size_t safe_count; /* up to which statements of any size are known to fit */
} clr_tape;

enum { CLR_MOST_NUMBERS = 1 + 2 * CLR_MOST_ARITY }; /* of one statement */

CLARET_MUST_USE claret_status clr_tape_grow(clr_tape *tape);

/* Makes room for one more statement with new buffers, so that adding it cannot fail. */
CLARET_MUST_USE static inline claret_status clr_tape_reserve(clr_tape *tape)
{
    return tape->count < tape->safe_count ? CLARET_OK : clr_tape_grow(tape);
}

/* The roots of its arrays must be among the tape's buffers, at their `pending_index`. */
void clr_tape_append(clr_tape *tape, const clr_statement *statement);
/* Leaves only the first statements, and the buffers that they mention. */
void clr_tape_truncate(clr_tape *tape, size_t count);
void clr_tape_clear(clr_tape *tape);
void clr_tape_free(clr_tape *tape);

/* One statement's first word. A reduction's second holds its axes, and its first number is its
 * divisor. A draw has its own numbers. The target and the inputs follow. */
typedef struct clr_taped_statement {
    uint8_t kind, arity, finish, combiner;
    int32_t op;
} clr_taped_statement;

/* An input's first word. Unless it is a number, its offset, shape and strides follow. */
typedef struct clr_taped_input {
    uint8_t kind, dtype;
    uint16_t ndim;
    int32_t buffer;
} clr_taped_input;

static inline clr_taped_statement clr_statement_at(const int64_t *word)
{
    clr_taped_statement statement;
    memcpy(&statement, word, sizeof statement);
    return statement;
}

static inline clr_taped_statement clr_tape_statement(const clr_tape *tape, size_t index)
{
    return clr_statement_at(tape->words + tape->marks[index].word);
}

static inline bool clr_is_product(clr_taped_statement statement)
{
    return statement.kind == CLR_NODE_REDUCE && statement.arity == 2;
}

const char *clr_statement_name(clr_taped_statement statement);

static inline clr_taped_input clr_input_at(const int64_t *word)
{
    clr_taped_input input;
    memcpy(&input, word, sizeof input);
    return input;
}

static inline size_t clr_input_words(clr_taped_input input)
{
    return input.kind == CLR_INPUT_NUMBER ? 1 : 2 + 2 * (size_t)input.ndim;
}

void clr_taped_layout(clr_layout *out, const int64_t *word);

static inline clr_taped_input clr_tape_target(const clr_tape *tape, size_t index)
{
    const int64_t *word = tape->words + tape->marks[index].word;
    return clr_input_at(word + 1 + (clr_statement_at(word).kind == CLR_NODE_REDUCE));
}

/* Lists the words at which a statement's target and inputs start, and returns how many. */
static inline size_t clr_tape_inputs(const int64_t *found[1 + CLR_MOST_ARITY], const clr_tape *tape,
                                     size_t index)
{
    const int64_t *word = tape->words + tape->marks[index].word;
    clr_taped_statement statement = clr_statement_at(word);
    word += 1 + (statement.kind == CLR_NODE_REDUCE);
    for (size_t i = 0; i <= statement.arity; i++) {
        found[i] = word;
        word += clr_input_words(clr_input_at(word));
    }
    return 1 + statement.arity;
}

/* Copies the statements whose mark in `chosen` is `wanted` to an empty tape, with their buffers
 * numbered afresh. `places` receives each old buffer's new number, or -1. */
CLARET_MUST_USE claret_status clr_tape_select(clr_tape *out, int32_t *places, const clr_tape *tape,
                                              const bool *chosen, bool wanted);

/* The same for the statements from `first` up to `end`. */
CLARET_MUST_USE claret_status clr_tape_copy(clr_tape *out, int32_t *places, const clr_tape *tape,
                                            size_t first, size_t end);

/* Chooses the statements that are joined to this buffer by any chain of shared buffers. `links` is
 * room for a number for each buffer. */
void clr_tape_choose_connected(bool *chosen, int32_t *links, const clr_tape *tape, int32_t buffer);

#endif
