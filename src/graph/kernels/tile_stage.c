/* Writes one stage of a mesh for halo_tiles.cl. */
#include "graph/kernels/tile_stage.h"

#include "base/alloc.h"
#include "expr/code.h"
#include "graph/kernels/instructions.h"

#include <stdio.h>

static const char *cell_along(const clr_tile_writer *w, int axis)
{
    int place = axis + !w->pipeline;
    return place == 0 ? "plane" : place == 1 ? "cell0[l]" : "cell1";
}

/* The registers that hold a field before the stage, so many planes beyond the stage's own. */
static const char *field_name(clr_code_name out, const clr_tile_writer *w, int field, int plane)
{
    if (w->pipeline) {
        int line = w->piped->before[field];
        snprintf(out, sizeof(clr_code_name), "d%d[%d]", line,
                 w->piped->lag - plane - w->pipeline->lines[line].lag);
    } else {
        snprintf(out, sizeof(clr_code_name), "f%d", field);
    }
    return out;
}

size_t clr_add_tile_word(const clr_tile_writer *w, int64_t value)
{
    clr_add_word(w->lists, value);
    return w->lists->word_count - 1;
}

size_t clr_add_tile_block(const clr_tile_writer *w, int block, bool write)
{
    for (size_t i = 0; i < w->lists->block_count; i++)
        if (w->lists->blocks[i].block == block) return i;
    clr_add_block_use(w->lists, block, write);
    return w->lists->block_count - 1;
}

/* Equal ranges share their words, so that the compiler sees their tests as one. */
static size_t add_range(clr_tile_writer *w, int axis, int64_t low, int64_t length)
{
    for (size_t i = 0; i < w->range_count && !w->lists->failed; i++) {
        const int64_t *known = w->lists->words + w->ranges[i].word;
        if (w->ranges[i].axis == axis && known[0] == low && known[1] == length)
            return w->ranges[i].word;
    }
    size_t word = clr_add_tile_word(w, low);
    clr_add_tile_word(w, length);
    if (w->range_count < CLR_COUNT(w->ranges))
        w->ranges[w->range_count++] = (clr_cell_range){axis, word};
    return word;
}

/* Whether the cell is within the bounds, or without any within the stage. A cell that is known to
 * be in the stage needs fewer tests. */
static void write_inside(clr_text *text, clr_tile_writer *w, int bounds, bool is_in_stage)
{
    const clr_mesh_stage *placed = w->placed;
    clr_text_add(text, "(1");
    for (int axis = 0; axis < w->mesh->rank; axis++) {
        int own = placed->axes[axis];
        const clr_bounds *box = bounds < 0 || own < 0 ? NULL : &placed->stage->bounds[bounds];
        int64_t low = box ? box->low[own] : 0,
                length = box ? box->high[own] - low : placed->lengths[axis];
        if (length == (is_in_stage ? placed->lengths[axis] : w->mesh->extents[axis])) continue;
        clr_text_printf(text, " & IS_BETWEEN(%s, %zu)", cell_along(w, axis),
                        add_range(w, axis, placed->corner[axis] + low, length));
    }
    clr_text_add(text, ")");
}

static void write_offset(clr_text *text, const clr_tile_writer *w, const clr_reference *reference)
{
    clr_reference from_origin = *reference;
    for (int axis = 0; axis < w->mesh->rank; axis++) {
        int own = w->placed->axes[axis];
        if (own < 0 || !reference->address.strides[own]) continue;
        from_origin.address.offset -= w->placed->corner[axis] * reference->address.strides[own];
        clr_text_printf(text, "%s * words[%zu] + ", cell_along(w, axis),
                        clr_add_tile_word(w, reference->address.strides[own]));
    }
    clr_text_printf(text, "words[%zu]", w->lists->word_count);
    clr_add_offset_word(w->lists, w->mesh->planner, &from_origin);
}

/* What is loaded early is kept in the registers kN. A pipeline loads it a step ahead, after the
 * stage; its first step, which then has nothing, lies outside the halo. */
static void write_memory_load(clr_tile_writer *w, const clr_reference *load)
{
    const char *type = clr_compute_type(load->dtype);
    bool is_early = w->pipeline || !clr_is_in_a_window(w->mesh->planner, load);
    clr_text *text = w->pipeline ? &w->ahead : is_early ? &w->before : &w->turn;
    if (is_early) {
        size_t name = w->lists->word_count;
        clr_text_printf(&w->turn, "k%zu[l]", name);
        clr_text_printf(&w->before, "    %s k%zu[width] = {0};\n", type, name);
        clr_text_printf(text, "    EACH(l) k%zu[l] = ", name);
    }
    write_inside(text, w, load->bounds, false);
    clr_text_printf(text, " ? *(global %s *)(block%zu + (", type,
                    clr_add_tile_block(w, clr_block_of(w->mesh->planner, load), false));
    write_offset(text, w, load);
    clr_text_printf(text, ")) : (%s)(0)%s", type, is_early ? ";\n" : "");
}

static void write_load(clr_tile_writer *w, int index)
{
    const clr_cell_access *access = &w->placed->accesses[index];
    const clr_reference *load = &w->placed->stage->references[index];
    if (access->field < 0) {
        write_memory_load(w, load);
        return;
    }
    int shift[CLR_MESH_AXES];
    for (int axis = 0; axis < CLR_MESH_AXES; axis++)
        shift[axis] = access->shift[clr_mesh_axis_of_tile(w->mesh, axis)];
    const char *name = field_name((clr_code_name){0}, w, access->field, shift[2]);
    const clr_offer *offer = clr_find_offer(&w->exchange, w->mesh, access);
    if (offer)
        clr_text_printf(&w->turn, "NEIGHBOUR(%s, %s, %d, %d, %d)", name,
                        clr_compute_type(load->dtype), offer->byte, shift[0], shift[1]);
    else
        clr_text_printf(&w->turn, "%s[l]", name);
}

static void write_operation(clr_tile_writer *w, int index, bool is_wide)
{
    const clr_stage *stage = w->placed->stage;
    const clr_instruction *instruction = &stage->instructions[index];
    clr_code_name operands[CLR_MOST_ARITY];
    for (int i = 0; i < instruction->arity; i++)
        snprintf(operands[i], sizeof *operands, is_wide ? "(&v%d)" : "v%d", instruction->args[i]);
    for (int i = 0; instruction->kind == CLR_DO_NUMBER && i <= clr_is_complex(instruction->dtype);
         i++) {
        snprintf(operands[i], sizeof *operands, "(ulong)words[%zu]", w->lists->word_count);
        clr_add_number_word(w->lists, instruction->args[0] + i);
    }
    clr_write_instruction(&w->turn, w->support, stage, instruction, operands, "y");
}

static void write_value(clr_tile_writer *w, int index)
{
    const clr_stage *stage = w->placed->stage;
    const clr_instruction *instruction = &stage->instructions[index];
    const char *type = clr_compute_type(instruction->dtype);
    bool is_wide = clr_code_is_wide(clr_instruction_code(stage, instruction));
    if (is_wide)
        clr_text_printf(&w->turn, "        %s v%d;\n        { %s *y = &v%d; ", type, index, type,
                        index);
    else
        clr_text_printf(&w->turn, "        %s v%d = ", type, index);
    if (instruction->kind == CLR_DO_LOAD)
        write_load(w, instruction->args[0]);
    else if (instruction->kind == CLR_DO_POSITION)
        write_offset(&w->turn, w, &stage->references[instruction->args[0]]);
    else if (instruction->kind == CLR_DO_INSIDE)
        write_inside(&w->turn, w, instruction->args[0], true);
    else
        write_operation(w, index, is_wide);
    clr_text_add(&w->turn, is_wide ? "; }\n" : ";\n");
    if (clr_needs_rounding(w->support, instruction))
        clr_text_printf(&w->turn, "        v%d = clr_half_round(v%d);\n", index, index);
}

static void write_exchange(clr_tile_writer *w)
{
    clr_plan_exchange(&w->exchange, w->mesh, w->placed);
    if (!w->exchange.count) return;
    /* With two halves of local memory in turn, the last exchange's barrier has freed this one. */
    int half = w->exchanges % w->tiling->halves;
    if (w->tiling->halves == 1 || !w->exchanges)
        clr_text_add(&w->turn, "    barrier(CLK_LOCAL_MEM_FENCE);\n");
    w->exchanges++;
    for (int i = 0; i < w->exchange.count; i++) {
        clr_offer *offer = &w->exchange.offers[i];
        offer->byte += half * w->tiling->exchanged;
        clr_text_printf(&w->turn, "    OFFER_FIELD(%s, %s, %d, %d)\n",
                        field_name((clr_code_name){0}, w, offer->field, offer->plane),
                        clr_compute_type(w->mesh->fields[offer->field].dtype), offer->byte,
                        CLR_MIN(offer->lanes, w->tiling->lanes));
    }
    clr_text_add(&w->turn, "    barrier(CLK_LOCAL_MEM_FENCE);\n");
}

/* In a pipeline, a store to part of a field starts from a copy of it. */
static void write_store(clr_text *text, clr_tile_writer *w, size_t index)
{
    int field = w->placed->accesses[index].field;
    bool is_partial =
        clr_is_in_place(&w->mesh->planner->versions[w->placed->stage->references[index].version]);
    if (w->pipeline && is_partial && w->piped->before[field] >= 0)
        clr_text_printf(&w->turn, "    EACH(l) d%d[0][l] = %s[l];\n", w->piped->after[field],
                        field_name((clr_code_name){0}, w, field, 0));
    clr_text_add(text, "    EACH(l) if ");
    if (is_partial)
        write_inside(text, w, -1, false);
    else
        clr_text_add(text, "(1)");
    clr_text_printf(text, w->pipeline ? " d%d[0][l] = n%zu[l];\n" : " f%d[l] = n%zu[l];\n",
                    w->pipeline ? w->piped->after[field] : field, index);
}

/* All lanes are computed before any is stored, since they may be one another's neighbours. */
void clr_write_tile_stage(clr_tile_writer *w)
{
    const clr_stage *stage = w->placed->stage;
    bool *is_needed = clr_alloc_zeroed(stage->instruction_count, sizeof *is_needed);
    w->lists->failed |= !is_needed;
    if (!is_needed) return;
    clr_text stores = {0}, kept = {0};
    write_exchange(w);
    clr_text_add(&w->turn, "    {\n");
    for (size_t i = 0; i < stage->reference_count; i++) {
        const clr_reference *store = &stage->references[i];
        if (!store->is_used || !clr_is_store(store)) continue;
        is_needed[store->value] = true;
        clr_text_printf(&w->turn, "    %s n%zu[width];\n", clr_compute_type(store->dtype), i);
        clr_text_printf(&kept, "        n%zu[l] = v%d;\n", i, store->value);
        write_store(&stores, w, i);
    }
    clr_stage_mark_operands(stage, is_needed);
    clr_text_add(&w->turn, "    EACH(l) {\n");
    for (int i = 0; i < (int)stage->instruction_count; i++)
        if (is_needed[i]) write_value(w, i);
    clr_text_printf(&w->turn, "%s    }\n%s    }\n", clr_text_string(&kept),
                    clr_text_string(&stores));
    w->turn.failed |= stores.failed || kept.failed;
    clr_text_free(&stores);
    clr_text_free(&kept);
    free(is_needed);
}
