/* Writes a turn's stages for halo_tiles.cl. Field k is the registers fk. What the loop does not
 * change is loaded once, before the turns, unless it is in a window. */
#include "graph/kernels/halo_tiles.h"

#include "base/alloc.h"
#include "expr/code.h"
#include "graph/kernels/instructions.h"
#include "graph/kernels/turns.h"

#include <stdio.h>

extern const char clr_halo_tiles_cl[];

typedef struct cell_range {
    int axis;
    size_t word;
} cell_range;

typedef struct tile_writer {
    const clr_mesh *mesh;
    const clr_halo_tiling *tiling;
    clr_parameter_lists *lists;
    clr_support *support;
    clr_text before, turn;
    int64_t most_exchanged;
    cell_range ranges[64];
    size_t range_count;

    /* Of the stage that is being written. */
    const clr_mesh_stage *placed;
    int64_t exchanged_at[CLR_MOST_FIELDS];
} tile_writer;

static const char *const cells[CLR_MESH_AXES] = {"cell0[l]", "cell1", "cell2"};

static size_t add_word(const tile_writer *w, int64_t value)
{
    clr_add_word(w->lists, value);
    return w->lists->word_count - 1;
}

static size_t add_block(const tile_writer *w, int block, bool write)
{
    for (size_t i = 0; i < w->lists->block_count; i++)
        if (w->lists->blocks[i].block == block) return i;
    clr_add_block_use(w->lists, block, write);
    return w->lists->block_count - 1;
}

/* Equal ranges share their words, so that the compiler sees their tests as one. */
static size_t add_range(tile_writer *w, int axis, int64_t low, int64_t length)
{
    for (size_t i = 0; i < w->range_count && !w->lists->failed; i++) {
        const int64_t *known = w->lists->words + w->ranges[i].word;
        if (w->ranges[i].axis == axis && known[0] == low && known[1] == length)
            return w->ranges[i].word;
    }
    size_t word = add_word(w, low);
    add_word(w, length);
    if (w->range_count < CLR_COUNT(w->ranges))
        w->ranges[w->range_count++] = (cell_range){axis, word};
    return word;
}

/* Whether the cell is within the bounds, or without any within the stage. A cell that is known to
 * be in the stage needs fewer tests. */
static void write_inside(clr_text *text, tile_writer *w, int bounds, bool is_in_stage)
{
    const clr_mesh_stage *placed = w->placed;
    clr_text_add(text, "(1");
    for (int axis = 0; axis < w->mesh->rank; axis++) {
        int own = placed->axes[axis];
        const clr_bounds *box = bounds < 0 || own < 0 ? NULL : &placed->stage->bounds[bounds];
        int64_t low = box ? box->low[own] : 0,
                length = box ? box->high[own] - low : placed->lengths[axis];
        if (length == (is_in_stage ? placed->lengths[axis] : w->mesh->extents[axis])) continue;
        clr_text_printf(text, " & IS_BETWEEN(%s, %zu)", cells[axis],
                        add_range(w, axis, placed->corner[axis] + low, length));
    }
    clr_text_add(text, ")");
}

static void write_offset(clr_text *text, const tile_writer *w, const clr_reference *reference)
{
    clr_reference from_origin = *reference;
    for (int axis = 0; axis < w->mesh->rank; axis++) {
        int own = w->placed->axes[axis];
        if (own < 0 || !reference->address.strides[own]) continue;
        from_origin.address.offset -= w->placed->corner[axis] * reference->address.strides[own];
        clr_text_printf(text, "%s * words[%zu] + ", cells[axis],
                        add_word(w, reference->address.strides[own]));
    }
    clr_text_printf(text, "words[%zu]", w->lists->word_count);
    clr_add_offset_word(w->lists, w->mesh->planner, &from_origin);
}

static void write_memory_load(tile_writer *w, const clr_reference *load)
{
    const char *type = clr_compute_type(load->dtype);
    bool moves = clr_is_in_a_window(w->mesh->planner, load);
    clr_text *text = moves ? &w->turn : &w->before;
    if (!moves) {
        size_t name = w->lists->word_count;
        clr_text_printf(&w->turn, "k%zu[l]", name);
        clr_text_printf(text, "    %s k%zu[width];\n    EACH(l) k%zu[l] = ", type, name, name);
    }
    write_inside(text, w, load->bounds, false);
    clr_text_printf(text, " ? *(global %s *)(block%zu + (", type,
                    add_block(w, clr_block_of(w->mesh->planner, load), false));
    write_offset(text, w, load);
    clr_text_printf(text, ")) : (%s)(0)%s", type, moves ? "" : ";\n");
}

static void write_load(tile_writer *w, int index)
{
    const clr_cell_access *access = &w->placed->accesses[index];
    const clr_reference *load = &w->placed->stage->references[index];
    const int *items = w->tiling->items;
    if (access->field < 0)
        write_memory_load(w, load);
    else if (!access->shift[0] && !access->shift[1] && !access->shift[2])
        clr_text_printf(&w->turn, "f%d[l]", access->field);
    else
        clr_text_printf(&w->turn, "NEIGHBOUR(f%d, %s, %d, %d, %d, %d)", access->field,
                        clr_compute_type(load->dtype), (int)w->exchanged_at[access->field],
                        access->shift[0], access->shift[1] * items[2] + access->shift[2],
                        items[1] * items[2]);
}

static void write_operation(tile_writer *w, int index, bool is_wide)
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

static void write_value(tile_writer *w, int index)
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

/* The widest fields come first, so that each is aligned. */
static void write_exchange(tile_writer *w)
{
    int64_t bytes = 0;
    for (int64_t item = 16; item; item /= 2) {
        for (int field = 0; field < w->mesh->field_count; field++) {
            int lanes = CLR_MIN(clr_exchanged_lanes(w->placed, field), w->tiling->lanes);
            if (!lanes || w->mesh->fields[field].item != item) continue;
            clr_text_printf(&w->turn, "%s    OFFER_FIELD(f%d, %s, %d, %d)\n",
                            bytes ? "" : "    barrier(CLK_LOCAL_MEM_FENCE);\n", field,
                            clr_compute_type(w->mesh->fields[field].dtype), (int)bytes, lanes);
            w->exchanged_at[field] = bytes;
            bytes += item;
        }
    }
    if (bytes) clr_text_add(&w->turn, "    barrier(CLK_LOCAL_MEM_FENCE);\n");
    w->most_exchanged = CLR_MAX(w->most_exchanged, bytes);
}

/* All lanes are computed before any is stored, since they may be one another's neighbours. */
static void write_stage(tile_writer *w)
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
        clr_text_add(&stores, "    EACH(l) if ");
        if (clr_is_in_place(&w->mesh->planner->versions[store->version]))
            write_inside(&stores, w, -1, false);
        else
            clr_text_add(&stores, "(1)");
        clr_text_printf(&stores, " f%d[l] = n%zu[l];\n", w->placed->accesses[i].field, i);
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

static void write_transfer(clr_text *text, const tile_writer *w, int index, int block, bool stores)
{
    const clr_field *field = &w->mesh->fields[index];
    size_t word = w->lists->word_count;
    for (int axis = 0; axis < CLR_MESH_AXES; axis++)
        add_word(w, field->extents[axis]);
    clr_text_printf(text, "    %s_FIELD(f%d, %s, block%zu, %zu)\n", stores ? "STORE" : "LOAD",
                    index, clr_compute_type(field->dtype), add_block(w, block, stores), word);
}

static void write_fields(tile_writer *w)
{
    const clr_mesh *mesh = w->mesh;
    for (int index = 0; index < mesh->field_count; index++) {
        const clr_field *field = &mesh->fields[index];
        clr_text_printf(&w->before, "    %s f%d[width] = {0};\n", clr_compute_type(field->dtype),
                        index);
        if (field->source < 0) continue;
        write_transfer(&w->before, w, index, mesh->planner->versions[field->head].buffer, false);
        if (field->source != index)
            clr_text_printf(&w->turn, "    if (turn) EACH(l) f%d[l] = f%d[l];\n", index,
                            field->source);
    }
}

bool clr_write_halo_kernel(clr_text *text, clr_parameter_lists *lists, clr_support *support,
                           const clr_mesh_plan *plan, clr_loop_plan *loop)
{
    const clr_mesh *mesh = &plan->mesh;
    const clr_halo_tiling *tiling = &plan->tiling;
    tile_writer w = {mesh, tiling, lists, support, .most_exchanged = 1};
    for (int axis = 0; axis < CLR_MESH_AXES; axis++) {
        add_word(&w, mesh->extents[axis]);
        add_word(&w, tiling->core[axis]);
        add_word(&w, tiling->below[axis]);
        add_word(&w, clr_divide_up(mesh->extents[axis], tiling->core[axis]));
    }
    write_fields(&w);
    for (w.placed = mesh->stages; w.placed < mesh->stages + mesh->stage_count; w.placed++)
        write_stage(&w);

    clr_text body = {0};
    clr_text_printf(&body,
                    "    enum { width = %d };\n    local ulong2 shared[(%d * GROUP * width + 15) / "
                    "16];\n    PLACE_CELLS(%d, %d, %d)\n%s",
                    tiling->lanes, (int)w.most_exchanged, mesh->rank, tiling->items[1],
                    tiling->items[2], clr_text_string(&w.before));
    clr_open_turns(&body, lists, loop, mesh->planner);
    clr_text_printf(&body, "%s    }\n", clr_text_string(&w.turn));
    for (int state = 0; state < mesh->state_count; state++)
        write_transfer(&body, &w, mesh->states[state].field,
                       loop->next_blocks[mesh->states[state].buffer], true);
    body.failed |= w.before.failed || w.turn.failed;
    clr_text_printf(text, "#define GROUP %d\n%s",
                    tiling->items[0] * tiling->items[1] * tiling->items[2], clr_halo_tiles_cl);
    bool in_memory = clr_write_turns_entry(text, lists, loop, mesh->planner, &body);
    clr_text_add(text, "#undef GROUP\n#undef KERNEL_NAME\n");
    clr_text_free(&body);
    clr_text_free(&w.before);
    clr_text_free(&w.turn);
    return in_memory;
}
