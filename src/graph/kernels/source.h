/* Writes a fused kernel. Its text holds only the structure of the work. Extents, offsets, strides
 * and numbers are its first argument, a list of words, so that other sizes reuse the kernel. */
#ifndef CLR_GRAPH_KERNELS_SOURCE_H
#define CLR_GRAPH_KERNELS_SOURCE_H

#include "base/text.h"
#include "graph/loops/forms.h"
#include "program/special.h"

/* A word that is one of the tape's numbers. */
typedef struct clr_number_use {
    uint32_t word, number;
} clr_number_use;

/* A word that is an offset into a window. */
typedef struct clr_offset_use {
    uint32_t word;
    int block;
} clr_offset_use;

typedef struct clr_block_use {
    int block;
    bool write;
} clr_block_use;

/* What launches are given, one launch after another. */
typedef struct clr_parameter_lists {
    int64_t *words;
    clr_number_use *numbers;
    clr_offset_use *offsets;
    clr_block_use *blocks;
    size_t word_count, number_count, offset_count, block_count;
    size_t word_room, number_room, offset_room, block_room;
    bool failed; /* for lack of memory */
} clr_parameter_lists;

void clr_add_word(clr_parameter_lists *lists, int64_t word);
void clr_add_number_word(clr_parameter_lists *lists, int number);
void clr_add_offset_word(clr_parameter_lists *lists, const clr_planner *planner,
                         const clr_reference *reference);
void clr_add_block_use(clr_parameter_lists *lists, int block, bool write);
void clr_parameter_lists_free(clr_parameter_lists *lists);

/* The code that a program's kernels call, which it has once. */
typedef struct clr_support {
    clr_special_parts special;
    uint32_t helpers;  /* a bit for each dtype */
    uint32_t variates; /* the same, for their two precisions */
    bool draws[CLR_DRAW_CODES];
    bool meets;
    clr_reducer_kind *reducers;
    size_t reducer_count, reducer_room;
} clr_support;

/* One stage's text, and where its parameters start. */
typedef struct clr_stage_writer {
    const clr_nest *nest;
    clr_text *text;
    clr_parameter_lists *lists;
    clr_support *support;
    size_t first_word, first_block;
} clr_stage_writer;

/* body.c: the functions OWN(phase0) and so on, and OWN(conclude), which the .cl files call. */
void clr_write_bodies(const clr_stage_writer *writer);
/* Gives the number of passes over the elements, and of those that have totals. */
int clr_count_phases(int *with_totals, const clr_stage *stage);

/* Appends a kernel, named KERNEL_NAME, that runs these stages in turn. Returns whether its words
 * are too many for a parameter, and have to be in a buffer. With a loop, it runs them for many
 * turns. */
bool clr_write_kernel(clr_text *text, clr_parameter_lists *lists, clr_support *support,
                      const clr_nest *nests, size_t count, clr_loop_plan *loop);
/* Opens a kernel of GROUP work-items, with its words in `given` and its blocks in block0 and so on.
 * If its groups meet, `counter_block` follows. Returns the same. */
bool clr_write_entry(clr_text *text, const claret_device *device, size_t words, size_t blocks,
                     bool meets);
void clr_write_support(clr_text *text, const clr_support *support, const clr_tuning *tuning);
/* As "reduce sum: subtract square (float32)". */
void clr_describe_stage(clr_text *name, const clr_nest *nest);

#endif
