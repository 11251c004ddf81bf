/* Writes the loop over a kernel's turns, with what changes from one to the next: numbers, the
 * offsets of windows, and which block is which. */
#include "graph/kernels/turns.h"

void clr_declare_turns(clr_text *text, clr_parameter_lists *lists, clr_loop_plan *loop)
{
    loop->turns_word = lists->word_count;
    clr_add_word(lists, 0);
    clr_add_word(lists, 0);
    clr_text_printf(text, "    int turns = given[%zu];\n", loop->turns_word);
}

void clr_write_words_of_turn(clr_text *text, clr_parameter_lists *lists, clr_loop_plan *loop,
                             const clr_planner *planner, size_t first_offset, size_t first_number)
{
    for (size_t i = first_offset; i < lists->offset_count; i++) {
        int64_t step = clr_block_step(planner, lists->offsets[i].block);
        if (!step) continue;
        clr_text_printf(text, "    words[%u] = given[%u] + turn * given[%zu];\n",
                        lists->offsets[i].word, lists->offsets[i].word, lists->word_count);
        clr_add_word(lists, step);
    }
    for (size_t i = first_number; i < lists->number_count; i++) {
        clr_number_use use = lists->numbers[i];
        if (!planner->varies[use.number]) continue;
        loop->reads_numbers = true;
        clr_text_printf(text, "    words[%u] = NUMBER_OF_TURN(given[%zu] + turn, %zu, %u);\n",
                        use.word, loop->turns_word + 1, planner->batch->number_count, use.number);
    }
}

static size_t find_block(const clr_block_use *uses, size_t count, int block)
{
    size_t place = 0;
    while (place < count && uses[place].block != block)
        place++;
    return place;
}

void clr_write_turn_memory(clr_text *text, clr_parameter_lists *lists, const clr_loop_plan *loop,
                           const clr_planner *planner)
{
    /* The distinct blocks are gathered after the stages' own, and then take their place. */
    size_t stage_uses = lists->block_count;
    for (int block = 0; block < (int)(planner->batch->buffer_count + planner->temporary_count);
         block++) {
        bool is_used = false, is_written = false;
        for (size_t i = 0; loop->next_blocks[block] >= 0 && i < stage_uses; i++) {
            if (!clr_blocks_take_turns(loop->next_blocks, block, lists->blocks[i].block)) continue;
            is_used = true;
            is_written |= lists->blocks[i].write;
        }
        if (is_used) clr_add_block_use(lists, block, is_written);
    }
    if (lists->failed) return;
    const clr_block_use *distinct = lists->blocks + stage_uses;
    size_t count = lists->block_count - stage_uses;
    clr_text_add(text, "    global uchar *const memory[] = {");
    for (size_t i = 0; i < stage_uses; i++)
        clr_text_printf(text, "block%zu, ", find_block(distinct, count, lists->blocks[i].block));
    clr_text_add(text, "};\n");
    memmove(lists->blocks, distinct, count * sizeof *distinct);
    lists->block_count = count;
}

void clr_write_next_blocks(clr_text *text, const clr_parameter_lists *lists,
                           const clr_loop_plan *loop)
{
    if (lists->failed) return;
    size_t count = lists->block_count;
    clr_text_add(text, "    global uchar *const next[] = {");
    for (size_t i = 0; i < count; i++)
        clr_text_printf(
            text, "block%zu, ",
            find_block(lists->blocks, count, loop->next_blocks[lists->blocks[i].block]));
    clr_text_add(text, "};\n");
    for (size_t i = 0; i < count; i++)
        clr_text_printf(text, "    block%zu = next[%zu];\n", i, i);
}

bool clr_write_turns_entry(clr_text *text, clr_parameter_lists *lists, const clr_loop_plan *loop,
                           const clr_planner *planner, const clr_text *body, bool meets)
{
    size_t blocks = lists->block_count;
    if (loop->reads_numbers)
        clr_add_block_use(lists, (int)(planner->batch->buffer_count + planner->temporary_count),
                          false);
    bool in_memory =
        clr_write_entry(text, planner->device, lists->word_count, lists->block_count, meets);
    if (loop->reads_numbers)
        clr_text_printf(text, "    global const long *numbers = (global const long *)block%zu;\n",
                        blocks);
    clr_text_printf(
        text,
        "    long words[%zu];\n    UNROLLED (int k = 0; k < %zu; k++) words[k] = given[k];\n%s}\n",
        lists->word_count, lists->word_count, clr_text_string(body));
    text->failed |= body->failed;
    return in_memory;
}
