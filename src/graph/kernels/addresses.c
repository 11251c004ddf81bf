/* Writes where a stage's loads and stores go. Those whose strides are alike share an index, so
 * shifted views of one array differ only by a constant. */
#include "base/alloc.h"
#include "expr/code.h"
#include "graph/kernels/body.h"
#include "graph/kernels/interior.h"

#include <stdio.h>

static int next_word(const clr_body *b)
{
    return (int)(b->writer->lists->word_count - b->writer->first_word);
}

static int add_word(const clr_body *b, int64_t value)
{
    int word = next_word(b);
    clr_add_word(b->writer->lists, value);
    return word;
}

int clr_number_word(const clr_body *b, int *word, int number, int count)
{
    if (*word != CLR_NO_WORD) return *word;
    *word = next_word(b);
    for (int part = 0; part < count; part++)
        clr_add_number_word(b->writer->lists, number + part);
    return *word;
}

/* The splits of a reduction count as a loop after the last. */
static int64_t stride_along(const clr_body *b, int index, int loop)
{
    const clr_reference *reference = &b->stage->references[index];
    return loop == b->nest->ndim ? reference->split_stride
                                 : clr_nest_stride(b->nest, reference, loop);
}

int64_t clr_lane_stride(const clr_body *b, int index)
{
    return b->has_lanes ? stride_along(b, index, b->nest->lane_loop) : 0;
}

static int find_leader(const clr_body *b, int index)
{
    for (int other = 0;; other++) {
        bool is_alike = b->stage->references[other].is_used;
        for (int loop = 0; is_alike && loop <= b->nest->ndim; loop++)
            is_alike = stride_along(b, other, loop) == stride_along(b, index, loop);
        if (is_alike) return other;
    }
}

/* Each storage has a pointer, even if two share a block, so that the text is the same either way.
 */
static int find_pointer(const clr_body *b, int index)
{
    const clr_reference *own = &b->stage->references[index];
    clr_parameter_lists *lists = b->writer->lists;
    for (int other = 0; other < index && !lists->failed; other++) {
        if (!b->stage->references[other].is_used || b->stage->references[other].head != own->head)
            continue;
        lists->blocks[b->writer->first_block + b->references[other].block].write |=
            clr_is_store(own);
        return b->references[other].block;
    }
    int pointer = (int)(lists->block_count - b->writer->first_block);
    clr_add_block_use(lists, clr_block_of(b->nest->planner, own), clr_is_store(own));
    return pointer;
}

void clr_note_reference(const clr_body *b, int index)
{
    const clr_reference *reference = &b->stage->references[index];
    clr_reference_notes *notes = &b->references[index];
    notes->word = next_word(b);
    clr_add_offset_word(b->writer->lists, b->nest->planner, reference);
    notes->leader = find_leader(b, index);
    if (reference->head >= 0) notes->block = find_pointer(b, index);
    for (int loop = 0; notes->leader == index && loop <= b->nest->ndim; loop++) {
        int64_t stride = stride_along(b, index, loop);
        notes->stride_words[loop] =
            !stride || stride == reference->item ? CLR_NO_WORD : add_word(b, stride);
    }
}

static const char *stride_text(clr_code_name out, const clr_body *b, int index, int loop)
{
    int word = b->references[b->references[index].leader].stride_words[loop];
    if (word == CLR_NO_WORD)
        snprintf(out, sizeof(clr_code_name), "%d", (int)stride_along(b, index, loop));
    else
        snprintf(out, sizeof(clr_code_name), "(Index)w[%d]", word);
    return out;
}

static void write_address(const clr_body *b, int index)
{
    const clr_reference_notes *notes = &b->references[index];
    if (!b->references[notes->leader].is_indexed) {
        b->references[notes->leader].is_indexed = true;
        clr_text_printf(b->text, "    const Index i%d = 0", notes->leader);
        for (int loop = 0; loop <= b->nest->ndim; loop++)
            if (stride_along(b, index, loop))
                clr_text_printf(b->text, " + at[%d] * %s", loop,
                                stride_text((clr_code_name){0}, b, index, loop));
        clr_text_add(b->text, ";\n");
    }
    if (b->stage->references[index].head < 0)
        clr_text_printf(b->text, "    const long p%d = w[%d] + i%d;\n", index, notes->word,
                        notes->leader);
    else
        clr_text_printf(b->text, "    global uchar *const p%d = memory[%d] + w[%d] + i%d;\n", index,
                        notes->block, notes->word, notes->leader);
}

void clr_write_lane_offset(const clr_body *b, int index)
{
    if (clr_lane_stride(b, index))
        clr_text_printf(b->text, " + l * LANE_STEP * %s",
                        stride_text((clr_code_name){0}, b, index, b->nest->lane_loop));
}

/* `beyond` names a gather's offset, and is otherwise NULL. */
void clr_write_element(const clr_body *b, int index, const char *type, const char *beyond)
{
    if (b->stage->references[index].is_in_a_tile) {
        clr_text_printf(b->text, "sum->tiles->of%d[get_local_id(0)][sum->column]", index);
        return;
    }
    bool is_dense = clr_lane_stride(b, index) == b->stage->references[index].item;
    clr_text_printf(b->text, "((global %s *)(p%d%s%s", type, index, beyond ? " + " : "",
                    beyond ? beyond : "");
    if (!is_dense) clr_write_lane_offset(b, index);
    clr_text_add(b->text, is_dense ? "))[l * LANE_STEP]" : "))[0]");
}

bool clr_cuts_lanes(const clr_body *b, int bounds)
{
    return b->has_lanes && clr_nest_is_cut(b->nest, bounds, b->nest->lane_loop);
}

void clr_write_inside(const clr_body *b, int bounds)
{
    const clr_nest *nest = b->nest;
    bool is_new = b->bounds_words[bounds] == CLR_NO_WORD;
    if (is_new) b->bounds_words[bounds] = next_word(b);
    clr_text_printf(b->text, "(IS_INTERIOR ? %d : 1",
                    !b->is_gpu && clr_holds_interior(b->stage, bounds));
    for (int loop = 0, word = b->bounds_words[bounds]; loop < nest->ndim; loop++) {
        if (!clr_nest_is_cut(nest, bounds, loop)) continue;
        const clr_bounds *box = &b->stage->bounds[bounds];
        if (is_new) add_word(b, box->low[nest->axes[loop]]);
        if (is_new) add_word(b, box->high[nest->axes[loop]] - box->low[nest->axes[loop]]);
        clr_text_printf(b->text, " & WITHIN(at[%d]%s, %d)", loop,
                        b->has_lanes && loop == nest->lane_loop ? " + l * LANE_STEP" : "", word);
        word += 2;
    }
    clr_text_add(b->text, ")");
}

bool clr_is_vector(const clr_body *b, int reference)
{
    return clr_nest_is_vector(b->nest, &b->stage->references[reference], b->width);
}

void clr_write_guard(const clr_body *b, int index, bool uniform)
{
    clr_text_add(b->text, uniform ? "true" : "EXISTS(l)");
    if (b->stage->references[index].bounds < 0) return;
    clr_text_add(b->text, " & ");
    clr_write_inside(b, b->stage->references[index].bounds);
}

/* ---- Columns: on a GPU, views that are shifted along the lanes share their loads ---- */

static bool suits_a_column(const clr_body *b, int index)
{
    const clr_reference *load = &b->stage->references[index];
    return b->is_gpu && b->references[index].is_used && !clr_is_store(load) && load->head >= 0 &&
           load->dtype && !load->is_gathered && !load->carrier && !load->is_in_a_tile &&
           clr_lane_stride(b, index) && !clr_is_vector(b, index);
}

static void find_column(const clr_body *b, int index)
{
    const clr_reference *own = &b->stage->references[index];
    clr_reference_notes *notes = &b->references[index];
    notes->column = -1;
    for (int first = 0; first < index && suits_a_column(b, index); first++) {
        const clr_reference *other = &b->stage->references[first];
        clr_reference_notes *leading = &b->references[first];
        int64_t apart = own->address.offset - other->address.offset;
        int64_t lane = clr_lane_stride(b, index) * b->nest->lane_step;
        if (!suits_a_column(b, first) || (leading->column >= 0 && leading->column != first) ||
            other->head != own->head || other->dtype != own->dtype ||
            leading->leader != notes->leader || apart % lane ||
            llabs(apart / lane) > CLR_MIN(CLR_FARTHEST_SHIFT, b->width - 1))
            continue;
        notes->column = leading->column = first;
        notes->shift = (int)(apart / lane);
        leading->shift = 0;
        return;
    }
}

/* An element is loaded if any of the views wants it. */
static void write_column(const clr_body *b, int first)
{
    const char *type = clr_compute_type(b->stage->references[first].dtype);
    clr_text_printf(b->text, "    %s c%d[width + %d];\n", type, first, 2 * CLR_FARTHEST_SHIFT);
    clr_text_printf(b->text, "    UNROLLED (int l = -%d; l < width + %d; l++) {\n",
                    CLR_FARTHEST_SHIFT, CLR_FARTHEST_SHIFT);
    clr_text_add(b->text, "        const int own = l;\n        bool is_wanted = false;\n");
    for (int i = first; i < (int)b->stage->reference_count; i++) {
        if (b->references[i].column != first) continue;
        clr_text_printf(b->text, "        WANT(%d, ", b->references[i].shift);
        clr_write_guard(b, i, false);
        clr_text_add(b->text, ")\n");
    }
    clr_text_printf(b->text, "        c%d[l + %d] = is_wanted ? ", first, CLR_FARTHEST_SHIFT);
    clr_write_element(b, first, type, NULL);
    clr_text_printf(b->text, " : (%s)(0);\n    }\n", type);
}

void clr_write_addresses(const clr_body *b)
{
    const clr_stage *stage = b->stage;
    for (int i = 0; i < (int)stage->reference_count; i++)
        if (b->references[i].is_used) write_address(b, i);
    for (int i = 0; i < (int)stage->reference_count; i++)
        find_column(b, i);
    for (int i = 0; i < (int)stage->reference_count; i++)
        if (b->references[i].column == i) write_column(b, i);
}

/* ---- Tiles: on a GPU, a walk moves its contiguous lines through local memory ---- */

void clr_write_tile_mover(const clr_body *b)
{
    const clr_stage *stage = b->stage;
    clr_text_add(b->text,
                 "INLINE void OWN(move_element)(Words w, MEMORY, const Index *at, "
                 "local OWN(Tiles) *tiles, int row, int column, int turn, bool stores)\n{\n");
    for (size_t i = 0; i < stage->reference_count; i++)
        b->references[i].is_indexed = false;
    for (int i = 0; i < (int)stage->reference_count; i++) {
        const clr_reference *own = &stage->references[i];
        if (!own->is_in_a_tile) continue;
        write_address(b, i);
        clr_text_printf(
            b->text, "    %s_TILE(tiles->of%d, ((global %s *)p%d)[%sturn])\n",
            clr_is_store(own) ? "STORE" : "LOAD", i, clr_compute_type(own->dtype), i,
            clr_block_step(b->nest->planner, clr_block_of(b->nest->planner, own)) < 0 ? "-" : "");
    }
    clr_text_add(b->text, "}\n");
}
