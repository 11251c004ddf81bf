/* What body.c and addresses.c share while they write one stage's functions. */
#ifndef CLR_GRAPH_KERNELS_BODY_H
#define CLR_GRAPH_KERNELS_BODY_H

#include "graph/kernels/instructions.h"

enum { CLR_NO_WORD = -1, CLR_FARTHEST_SHIFT = 4 };

typedef struct clr_value_notes {
    int word;        /* of a number */
    int loop;        /* of lanes, in which it is computed */
    bool is_uniform; /* the same in all lanes */
    bool is_kept;    /* in an array */
} clr_value_notes;

typedef struct clr_reference_notes {
    int word, block;
    int leader; /* the first reference with the same strides */
    int stride_words[CLR_MOST_NESTED + 1];

    /* The rest hold for one function. */
    bool is_used, is_indexed;
    int column,
        shift; /* the first load of its column, or -1; and how many lanes it is beyond that */
} clr_reference_notes;

typedef struct clr_body {
    const clr_stage_writer *writer;
    const clr_nest *nest;
    const clr_stage *stage;
    clr_text *text;
    bool is_gpu;
    int phases;
    clr_value_notes *values;
    clr_reference_notes *references;
    int *bounds_words, *divisor_words;

    /* Of the function that is being written. */
    int phase, width;
    bool has_lanes; /* that lie along the lane loop; a row's conclusion has one */
    bool *is_needed;
    int open_loop, last_loop;
} clr_body;

/* addresses.c. An `index` is that of a reference. */

int clr_number_word(const clr_body *b, int *word, int number, int count);
int64_t clr_lane_stride(const clr_body *b, int index);
void clr_note_reference(const clr_body *b, int index);
void clr_write_lane_offset(const clr_body *b, int index);
void clr_write_element(const clr_body *b, int index, const char *type, const char *beyond);
bool clr_cuts_lanes(const clr_body *b, int bounds);
void clr_write_inside(const clr_body *b, int bounds);
bool clr_is_vector(const clr_body *b, int reference);
void clr_write_guard(const clr_body *b, int index, bool uniform);
/* Declares the pointers of the references that the function uses, and loads their columns. */
void clr_write_addresses(const clr_body *b);
/* Writes OWN(move_element), which fused_lines.cl calls. */
void clr_write_tile_mover(const clr_body *b);

#endif
